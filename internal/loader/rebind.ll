%relocation = type {i64, i32, i32, i64} ; place, type, symbol, addend
%symbol = type {i32, i32, i64, i64}     ; name first

@__ehdr_start = external global i8
@__start_.dynstr = external global i8
@__start_.gnu.version = extern_weak global i16
@__start_.dynsym = external global %symbol
@__start_.rela.dyn = external global %relocation
@__stop_.rela.dyn = external global %relocation

declare ptr @dlsym(ptr, ptr)
declare ptr @dlerror()

; Unless the image names a symbol's version, the loader has bound the oldest. For realpath, pthread_cond_wait
; and others that is not what today's headers describe. This binds the current ones, which dlsym finds.
define hidden void @lathe.prepare() {
entry:
  br label %test
test:
  %r = phi ptr [@__start_.rela.dyn, %entry], [%next, %advance]
  %more = icmp ult ptr %r, @__stop_.rela.dyn
  br i1 %more, label %examine, label %done
examine:
  %relocation = load %relocation, ptr %r
  %type = extractvalue %relocation %relocation, 1
  %isAddress = icmp eq i32 %type, ADDRESS_RELOCATION
  %index = extractvalue %relocation %relocation, 2
  br i1 %isAddress, label %anyVersions, label %advance
anyVersions:
  br i1 NAMES_VERSIONS, label %ownVersion, label %find
ownVersion:
  %entry.version = getelementptr i16, ptr @__start_.gnu.version, i32 %index
  %version = load i16, ptr %entry.version
  %isNamed = icmp ugt i16 %version, 1
  br i1 %isNamed, label %advance, label %find
find:
  %symbol = getelementptr %symbol, ptr @__start_.dynsym, i32 %index
  %nameOffset = load i32, ptr %symbol
  %name = getelementptr i8, ptr @__start_.dynstr, i32 %nameOffset
  %address = call ptr @dlsym(ptr null, ptr %name)
  %found = icmp ne ptr %address, null
  br i1 %found, label %bind, label %advance
bind:
  %offset = extractvalue %relocation %relocation, 0
  %addend = extractvalue %relocation %relocation, 3
  %place = getelementptr i8, ptr @__ehdr_start, i64 %offset
  %value = getelementptr i8, ptr %address, i64 %addend
  store ptr %value, ptr %place
  br label %advance
advance:
  %next = getelementptr %relocation, ptr %r, i64 1
  br label %test
done:
  call ptr @dlerror() ; forgets the weak symbols that were not found
  ret void
}
