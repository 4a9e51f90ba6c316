; %least is poison when %a < %b, and is then not used. So it does not show that %a >= %b.
@a = global i64 3
@b = global i64 5
@sink = global i1 false

define internal i64 @count(i64 %a, i64 %b) noinline {
entry:
  %gap = sub nuw i64 %a, %b
  %least = call i64 @llvm.umin.i64(i64 %gap, i64 %b)
  %valid = icmp uge i64 %a, %b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %j = phi i64 [ %a, %entry ], [ %j.next, %loop ]
  %total = phi i64 [ 0, %entry ], [ %more, %loop ]
  %early = icmp ult i64 %i, %least
  %both = select i1 %valid, i1 %early, i1 false
  store volatile i1 %both, ptr @sink
  %below = icmp ult i64 %j, %b
  %one = zext i1 %below to i64
  %more = add i64 %total, %one
  %next = add nuw i64 %i, 1
  %j.next = add nuw i64 %j, 1
  %again = load volatile i64, ptr @b
  %goes = icmp ult i64 %next, %again
  br i1 %goes, label %loop, label %done
done:
  ret i64 %more
}

define i32 @main() {
  %a = load volatile i64, ptr @a
  %b = load volatile i64, ptr @b
  %got = call i64 @count(i64 %a, i64 %b)
  %wrong = icmp ne i64 %got, 2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
