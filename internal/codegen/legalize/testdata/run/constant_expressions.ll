; Expressions inside aggregates and in phis whose predecessor is repeated.
@bytes = global [16 x i8] zeroinitializer

define {i72, ptr} @pick(i2 %key) {
entry:
  switch i2 %key, label %other [i2 1, label %join
                                i2 -2, label %join]
other:
  br label %join
join:
  %v = phi {i72, ptr}
    [{i72 sub (i72 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 9) to i72), i72 ptrtoint (ptr @bytes to i72)),
      ptr inttoptr (i64 add (i64 ptrtoint (ptr @bytes to i64), i64 3) to ptr)}, %entry],
    [zeroinitializer, %other],
    [{i72 sub (i72 ptrtoint (ptr getelementptr (i8, ptr @bytes, i64 9) to i72), i72 ptrtoint (ptr @bytes to i72)),
      ptr inttoptr (i64 add (i64 ptrtoint (ptr @bytes to i64), i64 3) to ptr)}, %entry]
  ret {i72, ptr} %v
}

define i32 @main() {
  %v = call {i72, ptr} @pick(i2 -2)
  %distance = extractvalue {i72, ptr} %v, 0
  %pointer = extractvalue {i72, ptr} %v, 1
  %bad1 = icmp ne i72 %distance, 9
  %bad2 = icmp ne ptr %pointer, getelementptr (i8, ptr @bytes, i32 3)
  %bad = or i1 %bad1, %bad2
  %status = zext i1 %bad to i32
  ret i32 %status
}
