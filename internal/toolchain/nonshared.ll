; What glibc and GCC link into each program or library, so that handlers know which one they belong to.

@__dso_handle = weak hidden global ptr @__dso_handle
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @lathe.finalize, ptr null}]

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare i32 @__cxa_at_quick_exit(ptr, ptr)
declare i32 @__register_atfork(ptr, ptr, ptr, ptr)
declare void @__cxa_finalize(ptr)

define weak hidden i32 @atexit(ptr %handler) {
  %status = tail call i32 @__cxa_atexit(ptr %handler, ptr null, ptr @__dso_handle)
  ret i32 %status
}

define weak hidden i32 @at_quick_exit(ptr %handler) {
  %status = tail call i32 @__cxa_at_quick_exit(ptr %handler, ptr @__dso_handle)
  ret i32 %status
}

define weak hidden i32 @pthread_atfork(ptr %prepare, ptr %parent, ptr %child) {
  %status = tail call i32 @__register_atfork(ptr %prepare, ptr %parent, ptr %child, ptr @__dso_handle)
  ret i32 %status
}

; Runs or forgets the handlers before the code goes.
define internal void @lathe.finalize() {
  tail call void @__cxa_finalize(ptr @__dso_handle)
  ret void
}
