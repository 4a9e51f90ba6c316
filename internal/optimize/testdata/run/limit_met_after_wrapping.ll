; The counter steps past its limit, and meets it only after it has wrapped.
@limit = global i64 312475648

define i32 @main() {
entry:
  %n = load volatile i64, ptr @limit
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %part = lshr i32 %i, 20
  %more = xor i32 %total, %part
  %next = add i32 %i, 3145728
  %wide = zext i32 %next to i64
  %again = icmp ne i64 %wide, %n
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  %missed = icmp ne i32 %i, 309329920
  %status = zext i1 %missed to i32
  store volatile i32 %more, ptr @limit
  ret i32 %status
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
