; An i128 that does not fit the last register goes on the stack, and leaves it to the next argument.
declare { i64, double } @g(i64, i64, i64, i64, i64, i128, i8 signext, double)
define double @f(i128 %wide, i8 %byte) {
  %pair = call { i64, double } @g(i64 1, i64 2, i64 3, i64 4, i64 5, i128 %wide, i8 signext %byte, double 0.0)
  %r = extractvalue { i64, double } %pair, 1
  ret double %r
}
