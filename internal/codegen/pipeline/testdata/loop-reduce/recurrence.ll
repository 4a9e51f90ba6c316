; The product becomes a shift and a difference, and the element is added while the shift is done.
define i32 @hash(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %product = mul nsw i32 %h, 31
  %sum = add nsw i32 %product, %x
  %mixed = add nsw i32 %sum, -48
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %mixed
}
