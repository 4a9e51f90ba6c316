; The last dynamic alloca lies above the room for outgoing arguments, and llvm.get.dynamic.area.offset says how far.
@size = global i64 40
@sink = global ptr null

define void @many(ptr %p, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64) noinline optnone {
  store volatile ptr %p, ptr @sink
  ret void
}

define i32 @main() {
  %size = load volatile i64, ptr @size
  %p = alloca i8, i64 %size, align 16
  call void @many(ptr %p, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10)
  %stack = call ptr @llvm.stacksave()
  %offset = call i64 @llvm.get.dynamic.area.offset()
  %bottom = ptrtoint ptr %stack to i64
  %found = add i64 %bottom, %offset
  %wanted = ptrtoint ptr %p to i64
  %wrong = icmp ne i64 %found, %wanted
  %status = zext i1 %wrong to i32
  ret i32 %status
}
