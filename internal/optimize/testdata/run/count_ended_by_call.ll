; The counter steps over its limit, and a call ends the loop long before the counter would overflow.
@limit = global i32 9
@place = internal global [64 x i64] zeroinitializer, align 16
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)

define internal void @visit(i32 %i) noinline {
  %enough = icmp eq i32 %i, 20
  br i1 %enough, label %leave, label %stay
leave:
  call void @longjmp(ptr @place, i32 1)
  unreachable
stay:
  ret void
}

define internal void @walk() noinline {
entry:
  %limit = load volatile i32, ptr @limit
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @visit(i32 %i)
  %next = add nsw i32 %i, 2
  %again = icmp ne i32 %next, %limit
  br i1 %again, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define i32 @main() {
  %jumped = call i32 @_setjmp(ptr @place)
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %start, label %done
start:
  call void @walk()
  ret i32 1
done:
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 2}
