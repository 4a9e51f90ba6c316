; The start of a program, from the entry code to main. The definition of @lathe.main is added to this.

%relocation = type {i64, i32, i32, i64} ; place, type, symbol, addend
%symbol = type {i32, i32, i64, i64}     ; name first

@__ehdr_start = external global i8
@__start_.dynstr = external global i8
@__start_.dynsym = external global %symbol
@__start_.rela.dyn = external global %relocation
@__stop_.rela.dyn = external global %relocation
@__start_.init_array = external global ptr
@__stop_.init_array = external global ptr

declare i32 @__libc_start_main(ptr, i32, ptr, ptr, ptr, ptr, ptr)
declare ptr @dlsym(ptr, ptr)
declare ptr @dlerror()

define hidden void @lathe.start(ptr %stack, ptr %loaderExit) {
  %argc = load i32, ptr %stack
  %argv = getelementptr ptr, ptr %stack, i64 1
  call i32 @__libc_start_main(ptr @lathe.main, i32 %argc, ptr %argv, ptr @lathe.initialize, ptr null, ptr %loaderExit, ptr %stack)
  unreachable
}

; Given this function, the C library leaves the constructors to it.
define internal void @lathe.initialize(i32 %argc, ptr %argv, ptr %environment) {
entry:
  call void @lathe.rebind()
  br label %test
test:
  %slot = phi ptr [@__start_.init_array, %entry], [%next, %construct]
  %more = icmp ult ptr %slot, @__stop_.init_array
  br i1 %more, label %construct, label %done
construct:
  %constructor = load ptr, ptr %slot
  call void %constructor(i32 %argc, ptr %argv, ptr %environment)
  %next = getelementptr ptr, ptr %slot, i64 1
  br label %test
done:
  ret void
}

; The image names no symbol versions, so the loader has bound the oldest of each. For realpath, pthread_cond_wait
; and others that is not what today's headers describe. This binds the current ones, which dlsym finds.
define internal void @lathe.rebind() {
entry:
  br label %test
test:
  %r = phi ptr [@__start_.rela.dyn, %entry], [%next, %advance]
  %more = icmp ult ptr %r, @__stop_.rela.dyn
  br i1 %more, label %examine, label %done
examine:
  %relocation = load %relocation, ptr %r
  %type = extractvalue %relocation %relocation, 1
  %isAddress = icmp eq i32 %type, 1 ; R_X86_64_64
  br i1 %isAddress, label %find, label %advance
find:
  %index = extractvalue %relocation %relocation, 2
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
