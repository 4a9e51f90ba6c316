; Each kind of alias fact lets a stored value be forwarded past another store. An ordering or volatile access stops that.
; passes: gvn,dse
; want: ret i32 1
; want: ret i32 2
; want: ret i32 3
; want: ret i32 4
; want: ret i32 %fenced
; want: ret i32 %unknown
; want: store volatile i32 7
; gone: store i32 9
declare void @unknown()

define i32 @restricted(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 0, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @typed(ptr %p, ptr %q) {
  store i32 2, ptr %p, !tbaa !0
  store float 0.0, ptr %q, !tbaa !1
  %v = load i32, ptr %p, !tbaa !0
  ret i32 %v
}

define i32 @scoped(ptr %p, ptr %q) {
  store i32 3, ptr %p, !alias.scope !6
  store i32 0, ptr %q, !noalias !6
  %v = load i32, ptr %p, !alias.scope !6
  ret i32 %v
}

define i32 @unescaped(i1 %c) {
  %local = alloca i32
  store i32 4, ptr %local
  br i1 %c, label %call, label %done
call:
  call void @unknown()
  br label %done
done:
  %v = load i32, ptr %local
  ret i32 %v
}

define i32 @ordered(ptr %p) {
  store i32 5, ptr %p
  fence seq_cst
  %fenced = load i32, ptr %p
  ret i32 %fenced
}

define i32 @untyped(ptr %p, ptr %q) {
  store volatile i32 7, ptr %q
  store i32 9, ptr %q
  store i32 6, ptr %q, !tbaa !0
  store i32 8, ptr %p
  %unknown = load i32, ptr %q, !tbaa !0
  ret i32 %unknown
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"char", !5, i64 0}
!5 = !{!"root"}
!6 = !{!7}
!7 = distinct !{!7, !8}
!8 = distinct !{!8}
