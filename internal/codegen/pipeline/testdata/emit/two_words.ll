; Two-word numbers are compared with a borrow, added from memory, and multiplied with mulx.
define i1 @greater(i128 %x, i128 %y) nounwind {
  %r = icmp sgt i128 %x, %y
  ret i1 %r
}
define i128 @sum(i128 %x, ptr %p) nounwind {
  %y = load i128, ptr %p
  %r = add i128 %x, %y
  ret i128 %r
}
define i128 @product(i64 %a, i64 %b) nounwind "target-features"="+bmi2" {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %r = mul i128 %x, %y
  ret i128 %r
}
