; The image's own atexit handlers, which run before its destructors. It needs handlers.ll.

@__dso_handle = weak hidden global ptr null
@lathe.exitHandlers = internal global ptr null
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @lathe.finalize, ptr null}]

define weak hidden i32 @__cxa_atexit(ptr %handler, ptr %argument, ptr %image) {
  %status = tail call i32 @lathe.addHandler(ptr @lathe.exitHandlers, ptr %handler, ptr %argument)
  ret i32 %status
}

define weak hidden i32 @atexit(ptr %handler) {
  %status = tail call i32 @lathe.addHandler(ptr @lathe.exitHandlers, ptr %handler, ptr null)
  ret i32 %status
}

define internal void @lathe.finalize() {
  tail call void @lathe.runHandlers(ptr @lathe.exitHandlers)
  ret void
}
