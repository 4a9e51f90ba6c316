; A stack argument that is already in its place is left there. One that must be extended first is stored over it.
declare i64 @g(i64, i64, i64, i64, i64, i64, i8 zeroext)
define i64 @in_place(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i8 zeroext %g) {
  %r = tail call i64 @g(i64 0, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i8 zeroext %g)
  ret i64 %r
}
define i64 @extended(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i8 signext %g) {
  %r = tail call i64 @g(i64 0, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i8 zeroext %g)
  ret i64 %r
}
