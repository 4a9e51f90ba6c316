; The index of a running maximum gets a branch, and so does a division that is seldom wanted. A search by halves does not.
define i64 @largest(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 1, %entry ], [ %next, %loop ]
  %best = phi i64 [ 0, %entry ], [ %chosen, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %at
  %atBest = getelementptr i32, ptr %p, i64 %best
  %y = load i32, ptr %atBest
  %greater = icmp sgt i32 %x, %y
  %chosen = select i1 %greater, i64 %i, i64 %best
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %chosen
}

define double @rescale(double %step, double %limit, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = phi double [ 1.0, %entry ], [ %chosen, %loop ]
  %grown = fmul double %x, %step
  %shrunk = fdiv double %x, %limit
  %large = fcmp ogt double %x, %limit
  %chosen = select i1 %large, double %shrunk, double %grown
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret double %chosen
}

define i64 @search(ptr %p, i64 %n, i32 %key) {
entry:
  br label %loop
loop:
  %count = phi i64 [ %n, %entry ], [ %rest, %loop ]
  %low = phi i64 [ 0, %entry ], [ %chosen, %loop ]
  %half = lshr i64 %count, 1
  %middle = add i64 %low, %half
  %at = getelementptr i32, ptr %p, i64 %middle
  %x = load i32, ptr %at
  %greater = icmp sgt i32 %x, %key
  %chosen = select i1 %greater, i64 %low, i64 %middle
  %rest = sub i64 %count, %half
  %done = icmp ult i64 %rest, 2
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %chosen
}
