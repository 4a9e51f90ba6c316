; Tells @note the numbers 1 to 7 in order, from the load through a call of @work to the unload.
@llvm.global_ctors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @second, ptr null}, {i32, ptr, ptr} {i32 200, ptr @first, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 200, ptr @last, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @destroy, ptr null}]
@event = thread_local global i32 4

declare void @note(i32)
declare i32 @atexit(ptr)

define internal void @first() {
  call void @note(i32 1)
  ret void
}

define internal void @second() {
  call void @note(i32 2)
  call i32 @atexit(ptr @handler)
  ret void
}

define void @work() {
  call void @note(i32 3)
  %event = load i32, ptr @event
  call void @note(i32 %event)
  ret void
}

define internal void @handler() {
  call void @note(i32 5)
  ret void
}

define internal void @destroy() {
  call void @note(i32 6)
  ret void
}

define internal void @last() {
  call void @note(i32 7)
  ret void
}
