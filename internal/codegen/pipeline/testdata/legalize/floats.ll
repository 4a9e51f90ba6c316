; A half is computed as a float, and an fp128 by a call.
define half @halves(half %a, half %b) {
  %sum = fadd half %a, %b
  ret half %sum
}

define fp128 @quads(fp128 %a, fp128 %b) {
  %product = fmul fp128 %a, %b
  ret fp128 %product
}
