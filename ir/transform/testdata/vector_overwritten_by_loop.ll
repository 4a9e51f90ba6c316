; Unrolling shows that a vector is overwritten lane by lane.
; passes: default<O2>
; gone: store <2 x float>

define void @f(ptr %p, <2 x float> %v, float %x) {
entry:
  store <2 x float> %v, ptr %p
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds float, ptr %p, i64 %i
  store float %x, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}
