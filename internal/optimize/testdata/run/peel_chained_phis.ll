; %recent is fixed after one iteration, but %older, which follows it, only after two.
define internal i32 @sum(i32 %n, i32 %k) noinline {
entry:
  br label %loop
loop:
  %recent = phi i32 [ 100, %entry ], [ %k, %loop ]
  %older = phi i32 [ 10000, %entry ], [ %recent, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %mixed = xor i32 %older, %i
  %more = add i32 %total, %mixed
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

@n = global i32 2

define i32 @main() {
  %n = load volatile i32, ptr @n
  %got = call i32 @sum(i32 %n, i32 %n)
  %wrong = icmp ne i32 %got, 10101
  %status = zext i1 %wrong to i32
  ret i32 %status
}
