; A cold path pays for its own call: the hot one has no spill.
declare void @g() cold
define double @f(double %x, i1 zeroext %rare) {
entry:
  br i1 %rare, label %slow, label %join
slow:
  call void @g()
  br label %join
join:
  %r = fadd double %x, %x
  ret double %r
}
