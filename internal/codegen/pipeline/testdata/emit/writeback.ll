; A step joins the access at its pointer, and the accesses that it passes count from the new value.
target triple = "aarch64-unknown-linux-gnu"

define i64 @sum(ptr %p, i64 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %total, %loop ]
  %near = getelementptr i64, ptr %p, i64 %i
  %x = load i64, ptr %near
  %far = getelementptr i8, ptr %near, i64 24
  %y = load i64, ptr %far
  %product = mul i64 %x, %y
  %total = add i64 %sum, %product
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %total
}
