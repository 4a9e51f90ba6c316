; %other is poison from the third iteration on, and is then not used. The index must not be worked out from it.
; passes: indvars,instcombine
; want: store volatile i32 %low
@count = global i32 8
@seen = global i64 0

define i32 @main() {
entry:
  %n = load volatile i32, ptr @count
  br label %loop
loop:
  %other = phi i64 [ -2, %entry ], [ %other.next, %latch ]
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %index = sext i32 %i to i64
  %half = lshr i64 %index, 1
  %old = load volatile i64, ptr @seen
  %unseen = icmp eq i64 %old, 0
  br i1 %unseen, label %note, label %latch
note:
  store volatile i64 %other, ptr @seen
  br label %latch
latch:
  %low = trunc i64 %half to i32
  store volatile i32 %low, ptr @count
  %other.next = add nuw i64 %other, 1
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  %last = load volatile i32, ptr @count
  %status = xor i32 %last, 3
  ret i32 %status
}
