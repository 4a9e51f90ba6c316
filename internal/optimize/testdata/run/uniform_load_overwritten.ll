; A vector loop loads a fixed address once, and so must not run if it would store there.
@a = global [64 x i32] zeroinitializer
@three = global i32 3

define i32 @fill(ptr %to, ptr %from, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  %at = getelementptr inbounds i32, ptr %to, i64 %i
  store i32 %y, ptr %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %probe = getelementptr i32, ptr %to, i64 40
  %r = load i32, ptr %probe
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @fill(ptr @a, ptr @three, i64 64)
  %bad0 = icmp ne i32 %r0, 4
  %any0 = or i1 false, %bad0
  %r1 = call i32 @fill(ptr @a, ptr getelementptr (i32, ptr @a, i64 20), i64 64)
  %bad1 = icmp ne i32 %r1, 6
  %any1 = or i1 %any0, %bad1
  %r = zext i1 %any1 to i32
  ret i32 %r
}
