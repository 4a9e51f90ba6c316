; Prefix data, and after it the words of !func_sanitize, end where the function starts.

@near = internal global i32 9

define internal i32 @before() {
  ret i32 0
}

define internal i32 @f() prefix <{ i32, i64 }> <{ i32 trunc (i64 sub (i64 ptrtoint (ptr @near to i64), i64 ptrtoint (ptr @f to i64)) to i32), i64 500 }> !func_sanitize !0 {
  ret i32 4000
}

define i32 @main() {
  %hash = load i32, ptr getelementptr (i8, ptr @f, i64 -4)
  %number = load i32, ptr getelementptr (i8, ptr @f, i64 -16)
  %distance = load i32, ptr getelementptr (i8, ptr @f, i64 -20)
  %address = getelementptr i8, ptr @f, i32 %distance
  %near = load i32, ptr %address
  %result = call i32 @f()
  %a = add i32 %hash, %number
  %b = add i32 %a, %near
  %sum = add i32 %b, %result
  %wrong = icmp ne i32 %sum, 4579
  %status = zext i1 %wrong to i32
  ret i32 %status
}

!0 = !{i32 -1056584962, i32 70}
