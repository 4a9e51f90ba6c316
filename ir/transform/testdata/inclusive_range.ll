; A loop that ends by a flag gets a plain counter, and still reaches the greatest and least numbers.
; passes: loop-rotate,instcombine,simplifycfg,adce
; gone: %done
; want: add i8 %2, 1
; want: add i8 %2, -1

define i32 @up(i8 %first, i8 %last) noinline {
entry:
  br label %flag
flag:
  %i = phi i8 [ %first, %entry ], [ %next, %body ]
  %done = phi i8 [ 0, %entry ], [ %now, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %ended = trunc nuw i8 %done to i1
  br i1 %ended, label %exit, label %test
test:
  %within = icmp ule i8 %i, %last
  br i1 %within, label %body, label %exit
body:
  %more = icmp ult i8 %i, %last
  %now = select i1 %more, i8 %done, i8 1
  %step = zext i1 %more to i8
  %next = add i8 %i, %step
  %term = zext i8 %i to i32
  %total = add i32 %sum, %term
  br label %flag
exit:
  %stop = zext i8 %i to i32
  %high = shl i32 %stop, 16
  %r = or i32 %high, %sum
  ret i32 %r
}

define i32 @down(i8 %first, i8 %last) noinline {
entry:
  br label %flag
flag:
  %i = phi i8 [ %first, %entry ], [ %next, %body ]
  %done = phi i8 [ 0, %entry ], [ %now, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %ended = trunc nuw i8 %done to i1
  br i1 %ended, label %exit, label %test
test:
  %within = icmp sge i8 %i, %last
  br i1 %within, label %body, label %exit
body:
  %more = icmp sgt i8 %i, %last
  %now = select i1 %more, i8 %done, i8 1
  %step = sext i1 %more to i8
  %next = add i8 %i, %step
  %term = zext i8 %i to i32
  %total = add i32 %sum, %term
  br label %flag
exit:
  %stop = zext i8 %i to i32
  %high = shl i32 %stop, 16
  %r = or i32 %high, %sum
  ret i32 %r
}

define i32 @mixed(i8 %first, i8 %last) noinline {
entry:
  br label %flag
flag:
  %i = phi i8 [ %first, %entry ], [ %next, %body ]
  %done = phi i8 [ 0, %entry ], [ %now, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %ended = trunc nuw i8 %done to i1
  br i1 %ended, label %exit, label %test
test:
  %within = icmp sle i8 %i, %last
  br i1 %within, label %body, label %exit
body:
  %more = icmp ult i8 %i, %last
  %now = select i1 %more, i8 %done, i8 1
  %step = zext i1 %more to i8
  %next = add i8 %i, %step
  %term = zext i8 %i to i32
  %total = add i32 %sum, %term
  br label %flag
exit:
  %stop = zext i8 %i to i32
  %high = shl i32 %stop, 16
  %r = or i32 %high, %sum
  ret i32 %r
}

define i32 @short(i8 %first, i8 %last) noinline {
entry:
  br label %flag
flag:
  %i = phi i8 [ %first, %entry ], [ %next, %body ]
  %done = phi i8 [ 0, %entry ], [ %now, %body ]
  %sum = phi i32 [ 0, %entry ], [ %total, %body ]
  %ended = trunc nuw i8 %done to i1
  br i1 %ended, label %exit, label %test
test:
  %within = icmp ult i8 %i, %last
  br i1 %within, label %body, label %exit
body:
  %more = icmp ult i8 %i, %last
  %now = select i1 %more, i8 %done, i8 1
  %step = zext i1 %more to i8
  %next = add i8 %i, %step
  %term = zext i8 %i to i32
  %total = add i32 %sum, %term
  br label %flag
exit:
  %stop = zext i8 %i to i32
  %high = shl i32 %stop, 16
  %r = or i32 %high, %sum
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @up(i8 0, i8 -1)
  %bad0 = icmp ne i32 %r0, 16744320
  %any0 = or i1 false, %bad0
  %r1 = call i32 @up(i8 7, i8 7)
  %bad1 = icmp ne i32 %r1, 458759
  %any1 = or i1 %any0, %bad1
  %r2 = call i32 @up(i8 8, i8 7)
  %bad2 = icmp ne i32 %r2, 524288
  %any2 = or i1 %any1, %bad2
  %r3 = call i32 @down(i8 127, i8 -128)
  %bad3 = icmp ne i32 %r3, 8421248
  %any3 = or i1 %any2, %bad3
  %r4 = call i32 @down(i8 3, i8 4)
  %bad4 = icmp ne i32 %r4, 196608
  %any4 = or i1 %any3, %bad4
  %r5 = call i32 @mixed(i8 -6, i8 3)
  %bad5 = icmp ne i32 %r5, 16384250
  %any5 = or i1 %any4, %bad5
  %r6 = call i32 @mixed(i8 1, i8 127)
  %bad6 = icmp ne i32 %r6, 8331200
  %any6 = or i1 %any5, %bad6
  %r7 = call i32 @short(i8 1, i8 5)
  %bad7 = icmp ne i32 %r7, 327690
  %any7 = or i1 %any6, %bad7
  %r = zext i1 %any7 to i32
  ret i32 %r
}
