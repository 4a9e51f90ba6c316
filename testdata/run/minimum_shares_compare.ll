; A minimum and the choice of its index share one compare, though the first move overwrites what was compared.

@numbers = constant [6 x i32] [i32 7, i32 -3, i32 9, i32 -8, i32 -8, i32 4]

define i64 @least(ptr %numbers, i64 %count) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %best = phi i32 [ 2147483647, %entry ], [ %lower, %loop ]
  %at = phi i64 [ -1, %entry ], [ %place, %loop ]
  %pointer = getelementptr i32, ptr %numbers, i64 %i
  %number = load i32, ptr %pointer
  %less = icmp slt i32 %number, %best
  %lower = call i32 @llvm.smin.i32(i32 %number, i32 %best)
  %place = select i1 %less, i64 %i, i64 %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  %wide = sext i32 %lower to i64
  %both = mul i64 %wide, %place
  ret i64 %both
}

define i32 @main() {
  %found = call i64 @least(ptr @numbers, i64 6)
  %wrong = icmp ne i64 %found, -24
  %status = zext i1 %wrong to i32
  ret i32 %status
}
