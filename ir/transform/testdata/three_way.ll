; Comparing two pairs with <=> needs no -1, 0 or 1.
; passes: instcombine,adce
; want: phi i1
; gone: i8 %

define i1 @less(i32 %a, i32 %b, i32 %x, i32 %y) noinline {
entry:
  %below = icmp slt i32 %a, %x
  %sign = select i1 %below, i8 -1, i8 1
  %same = icmp eq i32 %a, %x
  %first = select i1 %same, i8 0, i8 %sign
  %tie = icmp eq i8 %first, 0
  br i1 %tie, label %next, label %done
next:
  %second = call i8 @llvm.ucmp.i8.i32(i32 %b, i32 %y)
  br label %done
done:
  %order = phi i8 [ %first, %entry ], [ %second, %next ]
  %r = icmp slt i8 %order, 0
  ret i1 %r
}

define i32 @main() {
  %r0 = call i1 @less(i32 -1, i32 9, i32 1, i32 0)
  %bad0 = icmp ne i1 %r0, true
  %any0 = or i1 false, %bad0
  %r1 = call i1 @less(i32 1, i32 0, i32 -1, i32 9)
  %bad1 = icmp ne i1 %r1, false
  %any1 = or i1 %any0, %bad1
  %r2 = call i1 @less(i32 4, i32 1, i32 4, i32 -1)
  %bad2 = icmp ne i1 %r2, true
  %any2 = or i1 %any1, %bad2
  %r3 = call i1 @less(i32 4, i32 -1, i32 4, i32 1)
  %bad3 = icmp ne i1 %r3, false
  %any3 = or i1 %any2, %bad3
  %r4 = call i1 @less(i32 4, i32 2, i32 4, i32 2)
  %bad4 = icmp ne i1 %r4, false
  %any4 = or i1 %any3, %bad4
  %r = zext i1 %any4 to i32
  ret i32 %r
}
