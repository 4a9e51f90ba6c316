; Both counters go down by one, and both steps are nuw. But the first is poison after one iteration, and is then not used.
; passes: indvars
; want: br i1 %small
@count = global i32 8
@seen = global i32 0

define i32 @main() {
entry:
  %loaded = load volatile i32, ptr @count
  %n = or i32 %loaded, 8
  br label %loop
loop:
  %other = phi i32 [ %n, %entry ], [ %other.next, %latch ]
  %i = phi i32 [ %n, %entry ], [ %next, %latch ]
  %old = load volatile i32, ptr @seen
  %unseen = icmp eq i32 %old, 0
  br i1 %unseen, label %note, label %latch
note:
  store volatile i32 %other, ptr @seen
  br label %latch
latch:
  %small = icmp ult i32 %i, 8
  %other.next = add nuw i32 %other, -1
  %next = sub nuw i32 %i, 1
  br i1 %small, label %done, label %loop
done:
  %status = xor i32 %i, 7
  ret i32 %status
}
