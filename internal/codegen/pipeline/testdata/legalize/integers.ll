; A wide sum carries between words, and a narrow one is cleaned only for the comparison.
define i1 @sums(i128 %a, i128 %b, i7 %c, ptr %out) {
  %wide = add i128 %a, %b
  store i128 %wide, ptr %out
  %narrow = add i7 %c, 1
  %less = icmp ult i7 %narrow, 9
  ret i1 %less
}

; A quotient and a remainder by a constant share one product.
define i32 @digits(i32 %a) {
  %quotient = udiv i32 %a, 10
  %remainder = urem i32 %a, 10
  %sum = add i32 %quotient, %remainder
  ret i32 %sum
}
