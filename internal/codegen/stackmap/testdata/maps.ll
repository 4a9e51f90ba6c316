; Each function calls @inspect just after its stack map, with the frame as the map describes it.
@__LLVM_StackMaps = external global i8
declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @inspect(i64)

define ptr @maps() {
  ret ptr @__LLVM_StackMaps
}

define void @fixed(i64 %x, double %y) noinline {
entry:
  %local = alloca i64
  store i64 77, ptr %local
  %z = add i64 %x, 1
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 1, i32 8, i64 %z, double %y, ptr %local, i32 -5, i64 81985529216486895)
  call void @inspect(i64 1)
  ret void
}

define void @varying(i64 %x, double %y) noinline {
entry:
  %local = alloca i64
  store i64 77, ptr %local
  %room = alloca i8, i64 %x
  store volatile i8 0, ptr %room
  %z = add i64 %x, 1
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 2, i32 8, i64 %z, double %y, ptr %local, i32 -5, i64 81985529216486895)
  call void @inspect(i64 2)
  ret void
}
