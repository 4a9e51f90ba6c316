; Rotation leaves an invariant of the loop's test outside, and makes no phi of it.
; passes: loop-rotate
; want: add i32 %row, %
; gone: phi i32 [ %row
declare void @use(i32)

define i32 @f(i32 %i, i32 %n) {
entry:
  br label %test
test:
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %row = mul i32 %i, %n
  %more = icmp slt i32 %k, %n
  br i1 %more, label %body, label %done
body:
  %at = add i32 %row, %k
  call void @use(i32 %at)
  %next = add i32 %k, 1
  br label %test
done:
  ret i32 %row
}
