; One branch closes both loops, and its promise holds only of the inner one, which is folded away.
@a = global [300 x i32] zeroinitializer
@one = global i64 1

define internal void @innerParallel(ptr %to, ptr %from, i64 %n, i1 %again) noinline {
entry:
  br label %outer
outer:
  %i = phi i64 [ 0, %entry ], [ %next, %inner ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %inner, label %done
inner:
  %j = phi i64 [ %i, %outer ], [ %after, %inner ]
  %source = getelementptr i32, ptr %from, i64 %j
  %target = getelementptr i32, ptr %to, i64 %j
  %old = load i32, ptr %source, !llvm.access.group !2
  %new = add i32 %old, 1
  store i32 %new, ptr %target, !llvm.access.group !2
  %after = add i64 %j, 1
  %next = add i64 %i, 1
  br i1 %again, label %inner, label %outer, !llvm.loop !0
done:
  ret void
}

define i32 @main() {
  %rows = load volatile i64, ptr @one
  %n = mul i64 %rows, 200
  %secondA = getelementptr i32, ptr @a, i64 %rows
  call void @innerParallel(ptr %secondA, ptr @a, i64 %n, i1 false)
  %lastA = load i32, ptr getelementptr (i32, ptr @a, i64 200)
  %wrongA = icmp ne i32 %lastA, 200
  %status = zext i1 %wrongA to i32
  ret i32 %status
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_accesses", !2}
!2 = distinct !{}
