; A load that is made ahead of its condition may have the wrong type, and miss a store. No other load may take its value.
@cell = global i32 0
@other = global i32 0
@pointer = global ptr @cell
@no = global i8 0

; The speculated load becomes a phi.
define i32 @forwarded(ptr dereferenceable(4) %p, ptr %alias, ptr dereferenceable(4) %q, i1 %c, i1 %d) noinline {
entry:
  br i1 %d, label %left, label %right
left:
  store i32 1, ptr %p, !tbaa !5
  br label %join
right:
  store i32 2, ptr %p, !tbaa !5
  store float 0.0, ptr %alias, !tbaa !6
  br label %join
join:
  store float 1.0, ptr %alias, !tbaa !6
  %chosen = select i1 %c, ptr %p, ptr %q
  %x = load i32, ptr %chosen, !tbaa !5
  %bits = load i32, ptr %p, !tbaa !4
  %sum = add i32 %x, %bits
  ret i32 %sum
}

; The speculated load covers a narrower one, and might then leave the loop.
define i32 @covered(ptr dereferenceable(4) %p, ptr %alias, ptr dereferenceable(4) %q, i32 %n) noinline {
entry:
  %top = getelementptr i8, ptr %p, i64 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %number = sitofp i32 %i to float
  store float %number, ptr %alias, !tbaa !6
  %flag = load volatile i8, ptr @no, !tbaa !8
  %never = trunc i8 %flag to i1
  %chosen = select i1 %never, ptr %p, ptr %q
  %whole = load i32, ptr %chosen, !tbaa !5
  %x = add i32 %total, %whole
  %byte = load i8, ptr %top, !tbaa !4
  %wide = zext i8 %byte to i32
  %more = add i32 %x, %wide
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %more
}

define i32 @main() {
  %p = load volatile ptr, ptr @pointer
  %alias = load volatile ptr, ptr @pointer
  %flag = load volatile i8, ptr @no
  %no = trunc i8 %flag to i1
  %one = call i32 @forwarded(ptr %p, ptr %alias, ptr @other, i1 %no, i1 %no)
  %first = icmp ne i32 %one, u0x3F800000
  %tops = call i32 @covered(ptr %p, ptr %alias, ptr @other, i32 3)
  %second = icmp ne i32 %tops, 127
  %low = zext i1 %first to i32
  %high = select i1 %second, i32 2, i32 0
  %status = or i32 %low, %high
  ret i32 %status
}

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = !{!"bool", !1, i64 0}
!8 = !{!7, !7, i64 0}
