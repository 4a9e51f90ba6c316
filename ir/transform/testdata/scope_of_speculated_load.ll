; A load's alias scopes hold only where the program makes it.
; passes: default<O2>
; want: select i1 %c
; gone: !alias.scope
; gone: !noalias

define i32 @either(ptr align 4 dereferenceable(4) %p, i1 %c) {
entry:
  br i1 %c, label %read, label %join
read:
  %x = load i32, ptr %p, !alias.scope !0, !noalias !3
  br label %join
join:
  %result = phi i32 [ %x, %read ], [ 7, %entry ]
  ret i32 %result
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
!3 = !{!4}
!4 = distinct !{!4, !2}
