; The addresses in an unrolled loop over a column are made from each other.
@cells = global [60 x i8] c"............................................................"
@expected = constant [60 x i8] c"e.....a..b........c........d..e.....a..b........c........d.."

declare i32 @memcmp(ptr, ptr, i64)

define void @mark(ptr %base, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [2, %entry], [%next, %loop]
  %row0 = add i64 %i, 0
  %index0 = mul i64 %row0, %stride
  %place0 = getelementptr i8, ptr %base, i64 %index0
  store i8 97, ptr %place0
  %row1 = add i64 %i, 1
  %index1 = mul i64 %row1, %stride
  %place1 = getelementptr i8, ptr %base, i64 %index1
  store i8 98, ptr %place1
  %row2 = add i64 %i, 4
  %index2 = mul i64 %row2, %stride
  %place2 = getelementptr i8, ptr %base, i64 %index2
  store i8 99, ptr %place2
  %row3 = add i64 %i, 7
  %index3 = mul i64 %row3, %stride
  %place3 = getelementptr i8, ptr %base, i64 %index3
  store i8 100, ptr %place3
  %row4 = add i64 %i, -2
  %index4 = mul i64 %row4, %stride
  %place4 = getelementptr i8, ptr %base, i64 %index4
  store i8 101, ptr %place4
  %next = add i64 %i, 10
  %more = icmp ult i64 %next, 20
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  call void @mark(ptr @cells, i64 3)
  %order = call i32 @memcmp(ptr @cells, ptr @expected, i64 60)
  %wrong = icmp ne i32 %order, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
