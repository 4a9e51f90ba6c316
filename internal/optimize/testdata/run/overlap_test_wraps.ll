; The store runs only at the end. In the first iterations its address would be below zero, so its range is no guide to overlap.
@cells = global [64 x i32] zeroinitializer

define internal void @chain(ptr %to, ptr %from, i64 %first, i64 %n, i64 %stride) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %source = getelementptr i32, ptr %from, i64 %i
  %x = load i32, ptr %source
  %due = icmp eq i64 %i, %first
  br i1 %due, label %write, label %latch
write:
  %k = sub i64 %i, %first
  %at = mul i64 %k, %stride
  %target = getelementptr i8, ptr %to, i64 %at
  %y = add i32 %x, 1
  store i32 %y, ptr %target
  br label %latch
latch:
  store i32 %x, ptr @last
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

@last = internal global i32 0
@numbers = global [3 x i64] [i64 30, i64 32, i64 1125899906842624]

define i32 @main() {
  %first = load volatile i64, ptr @numbers
  %n = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 1)
  %stride = load volatile i64, ptr getelementptr (i64, ptr @numbers, i64 2)
  %to = getelementptr i32, ptr getelementptr (i32, ptr @cells, i64 1), i64 %first
  call void @chain(ptr %to, ptr @cells, i64 %first, i64 %n, i64 %stride)
  %got = load i32, ptr @last
  %status = xor i32 %got, 1
  ret i32 %status
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
