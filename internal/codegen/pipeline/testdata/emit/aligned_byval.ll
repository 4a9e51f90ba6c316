; alignstack moves a byval parameter to the next multiple of 16.
define i64 @f(i64, i64, i64, i64, i64, i64, i64 %first, ptr byval([2 x i64]) alignstack(16) %p) nounwind {
  %v = load i64, ptr %p
  ret i64 %v
}
