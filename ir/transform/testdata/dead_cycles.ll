; Phis that only feed each other go, with what only they need. One that leads to a store stays.
; passes: adce
; gone: %dead
; gone: %unread
; want: %kept = phi
define void @f(ptr %p, i32 %n) {
entry:
  %unread = load i32, ptr %p
  br label %loop
loop:
  %dead.a = phi i32 [ %unread, %entry ], [ %dead.b, %loop ]
  %dead.b = phi i32 [ 1, %entry ], [ %dead.sum, %loop ]
  %kept = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %kept, %n
  %dead.sum = add i32 %dead.a, %next
  %stop = load volatile i1, ptr %p
  br i1 %stop, label %exit, label %loop
exit:
  store i32 %next, ptr %p
  ret void
}
