; A base, a scaled index and an offset fold into one operand, and the load into its user.
define i64 @f(ptr %p, i64 %i, i64 %x) {
  %element = getelementptr [4 x i64], ptr %p, i64 1, i64 %i
  %v = load i64, ptr %element
  %sum = add i64 %x, %v
  ret i64 %sum
}
