; A select of floats by an integer is a blend if a branch would be hard to predict.
define double @byElement(ptr %table, i64 %i, double %x, double %y) {
  %at = getelementptr i32, ptr %table, i64 %i
  %hash = load i32, ptr %at
  %bit = and i32 %hash, 2
  %clear = icmp eq i32 %bit, 0
  %r = select i1 %clear, double %x, double %y
  ret double %r
}

define float @marked(i1 %c, float %x, float %y) {
  %r = select i1 %c, float %x, float %y, !unpredictable !{}
  ret float %r
}

define float @byFlag(i1 %c, float %x, float %y) {
  %r = select i1 %c, float %x, float %y
  ret float %r
}
