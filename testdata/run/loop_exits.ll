; Each loop runs four times, whichever counter its test comes to use.
@sink = global i64 0

define i64 @old_value(i64 %start, i64 %limit) {
entry:
  br label %loop
loop:
  %trips = phi i64 [1, %entry], [%more, %loop]
  %a = phi i64 [5, %entry], [%a.next, %loop]
  %b = phi i64 [%start, %entry], [%b.next, %loop]
  %more = shl i64 %trips, 1
  %a.next = add nsw i64 %a, 3
  %b.next = add i64 %b, 3
  store volatile i64 %a, ptr @sink
  %test = icmp eq i64 %b, %limit
  br i1 %test, label %done, label %loop
done:
  ret i64 %trips
}

define i64 @wraps(i32 %start, i32 %limit) {
entry:
  br label %loop
loop:
  %trips = phi i64 [1, %entry], [%more, %loop]
  %a = phi i32 [2147483641, %entry], [%a.next, %loop]
  %b = phi i32 [%start, %entry], [%b.next, %loop]
  %more = shl i64 %trips, 1
  %a.next = add nsw i32 %a, 2
  %b.next = add i32 %b, 2
  store volatile i32 %a, ptr @sink
  %test = icmp ne i32 %b.next, %limit
  br i1 %test, label %loop, label %done
done:
  ret i64 %trips
}

define i64 @undefined_neighbour(i64 %start, i64 %limit) {
entry:
  br label %loop
loop:
  %trips = phi i64 [1, %entry], [%more, %loop]
  %a = phi i64 [undef, %entry], [%a.next, %loop]
  %b = phi i64 [%start, %entry], [%b.next, %loop]
  %more = shl i64 %trips, 1
  %a.next = add nsw i64 %a, -1
  %b.next = add i64 %b, -1
  store volatile i64 %a, ptr @sink
  %test = icmp eq i64 %b.next, %limit
  br i1 %test, label %done, label %loop
done:
  ret i64 %trips
}

define i64 @other_step(i64 %start, i64 %limit) {
entry:
  br label %loop
loop:
  %trips = phi i64 [1, %entry], [%more, %loop]
  %a = phi i64 [0, %entry], [%a.next, %loop]
  %b = phi i64 [%start, %entry], [%b.next, %loop]
  %more = shl i64 %trips, 1
  %a.next = add nsw i64 %a, 2
  %b.next = add i64 %b, 1
  store volatile i64 %a, ptr @sink
  %test = icmp eq i64 %b, %limit
  br i1 %test, label %done, label %loop
done:
  ret i64 %trips
}

define i32 @main() {
  %a = call i64 @old_value(i64 -10, i64 -1)
  %b = call i64 @wraps(i32 -5, i32 3)
  %c = call i64 @undefined_neighbour(i64 4, i64 0)
  %d = call i64 @other_step(i64 7, i64 10)
  %ab = and i64 %a, %b
  %cd = and i64 %c, %d
  %all = and i64 %ab, %cd
  %wrong = icmp ne i64 %all, 8
  %status = zext i1 %wrong to i32
  ret i32 %status
}
