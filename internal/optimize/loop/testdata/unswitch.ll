; passes: simple-loop-unswitch,simplifycfg,adce

define void @invariant_branch(ptr %a, i64 %n, i1 %clears) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = getelementptr i64, ptr %a, i64 %i
  br i1 %clears, label %clear, label %latch
clear:
  store i64 0, ptr %at
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
