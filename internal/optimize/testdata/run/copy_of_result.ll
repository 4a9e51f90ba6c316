; The source of the copy is what a call returns, and that call is the last thing to write it.
@pair = global [2 x i64] [i64 3, i64 4]
@copy = global [2 x i64] zeroinitializer

define weak ptr @find() {
  ret ptr @pair
}

define i32 @main() {
  %found = call ptr @find()
  call void @llvm.memcpy.p0.p0.i64(ptr @copy, ptr %found, i64 16, i1 false)
  %first = load volatile i64, ptr @copy
  %wrong = icmp ne i64 %first, 3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
