; The load of a constant leaves the loop. It is no part of the variable that the store, which never runs, would make of it.
; passes: licm
; want: add i32 %mixed, %x
define i32 @sum(ptr noalias readonly dereferenceable(4) align 4 %p, ptr noalias %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %total = phi i32 [ 0, %entry ], [ %more, %latch ]
  %y = load i32, ptr %q
  %x = load i32, ptr %p
  %due = icmp eq i32 %y, %i
  br i1 %due, label %write, label %latch
write:
  store i32 %i, ptr %p
  br label %latch
latch:
  %mixed = mul i32 %total, 3
  %more = add i32 %mixed, %x
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}
