; The start of a program that has no C library. It does the work of that and of the dynamic loader.

%relocation = type {ptr, i64, ptr} ; place, type, resolver

@__start_.rela.dyn = external global %relocation
@__stop_.rela.dyn = external global %relocation
@__start_.tdata = external global i8
@__stop_.tdata = external global i8
@__preinit_array_start = external global ptr
@__preinit_array_end = external global ptr
@__fini_array_start = external global ptr
@__fini_array_end = external global ptr
@lathe.thread.block = external global i8
@lathe.thread.pointer = external global ptr

declare void @lathe.exit(i32)
declare void @lathe.set_thread_pointer(ptr)

define hidden void @lathe.start(ptr %stack) {
  %argc = load i32, ptr %stack
  %argv = getelementptr ptr, ptr %stack, i64 1
  %last = getelementptr ptr, ptr %argv, i32 %argc
  %environment = getelementptr ptr, ptr %last, i64 1
  call void @lathe.make_thread()
  call void @lathe.resolve()
  call void @lathe.construct(ptr @__preinit_array_start, ptr @__preinit_array_end, i32 %argc, ptr %argv, ptr %environment)
  call void @lathe.construct(ptr @__init_array_start, ptr @__init_array_end, i32 %argc, ptr %argv, ptr %environment)
  %status = call i32 @lathe.main(i32 %argc, ptr %argv, ptr %environment)
  call void @lathe.destruct()
  call void @lathe.exit(i32 %status)
  unreachable
}

; The accesses are volatile so that the loop never becomes a call of memcpy.
define internal void @lathe.make_thread() {
entry:
  store ptr @lathe.thread.pointer, ptr @lathe.thread.pointer
  call void @lathe.set_thread_pointer(ptr @lathe.thread.pointer)
  br label %test
test:
  %i = phi i64 [0, %entry], [%next, %copy]
  %from = getelementptr i8, ptr @__start_.tdata, i64 %i
  %more = icmp ult ptr %from, @__stop_.tdata
  br i1 %more, label %copy, label %done
copy:
  %byte = load volatile i8, ptr %from
  %to = getelementptr i8, ptr @lathe.thread.block, i64 %i
  store volatile i8 %byte, ptr %to
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

; Gives each indirect function the address that its resolver returns.
define internal void @lathe.resolve() {
entry:
  br label %test
test:
  %r = phi ptr [@__start_.rela.dyn, %entry], [%next, %resolve]
  %more = icmp ult ptr %r, @__stop_.rela.dyn
  br i1 %more, label %resolve, label %done
resolve:
  %relocation = load %relocation, ptr %r
  %place = extractvalue %relocation %relocation, 0
  %resolver = extractvalue %relocation %relocation, 2
  %address = call ptr %resolver(i64 0, ptr null)
  store ptr %address, ptr %place
  %next = getelementptr %relocation, ptr %r, i64 1
  br label %test
done:
  ret void
}

define internal void @lathe.destruct() {
entry:
  br label %test
test:
  %end = phi ptr [@__fini_array_end, %entry], [%slot, %destruct]
  %more = icmp ugt ptr %end, @__fini_array_start
  br i1 %more, label %destruct, label %done
destruct:
  %slot = getelementptr ptr, ptr %end, i64 -1
  %destructor = load ptr, ptr %slot
  call void %destructor()
  br label %test
done:
  ret void
}
