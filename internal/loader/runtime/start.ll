; The start of a program that runs on a thread of its own. The system's part defines @lathe.prepareThread.

@__fini_array_start = external global ptr
@__fini_array_end = external global ptr

declare void @exit(i32)

define void @lathe.start(ptr %arguments) {
  %all = load {i64, ptr, ptr}, ptr %arguments
  %count = extractvalue {i64, ptr, ptr} %all, 0
  %argc = trunc i64 %count to i32
  %argv = extractvalue {i64, ptr, ptr} %all, 1
  %environment = extractvalue {i64, ptr, ptr} %all, 2
  call void @lathe.prepareThread()
  call void @lathe.construct(ptr @__init_array_start, ptr @__init_array_end, i32 %argc, ptr %argv, ptr %environment)
  %status = call i32 @lathe.main(i32 %argc, ptr %argv, ptr %environment)
  call void @exit(i32 %status)
  unreachable
}

; The C library's exit calls this, which runs the destructors from last to first.
define void @lathe.finish() {
entry:
  br label %test
test:
  %end = phi ptr [@__fini_array_end, %entry], [%slot, %destroy]
  %more = icmp ugt ptr %end, @__fini_array_start
  br i1 %more, label %destroy, label %done
destroy:
  %slot = getelementptr ptr, ptr %end, i64 -1
  %destructor = load ptr, ptr %slot
  call void %destructor()
  br label %test
done:
  ret void
}
