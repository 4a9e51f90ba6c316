; A sibling call stores its stack arguments over the caller's own, from which they may be made.
define i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i8 zeroext %i, i64 %j, i32 %k) noinline {
  %i64 = zext i8 %i to i64
  %k64 = zext i32 %k to i64
  %thousands = mul i64 %a, 1000
  %hundreds = mul i64 %i64, 100
  %tens = mul i64 %j, 10
  %x = add i64 %thousands, %hundreds
  %y = add i64 %tens, %k64
  %r = add i64 %x, %y
  ret i64 %r
}

define i64 @rotated(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i, i64 %j, i64 %k) noinline {
  %j8 = trunc i64 %j to i8
  %i32 = trunc i64 %i to i32
  %r = tail call i64 @digits(i64 %j, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i8 zeroext %j8, i64 %k, i32 %i32)
  ret i64 %r
}

; The parameters live across another call, and one stays in its place.
define i64 @afterCall(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i8 zeroext %i, i64 %j, i32 %k) noinline {
  %first = call i64 @digits(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i8 zeroext 0, i64 0, i32 %k)
  %j32 = trunc i64 %j to i32
  %r = musttail call i64 @digits(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i8 zeroext %i, i64 %first, i32 %j32)
  ret i64 %r
}

define i32 @main() {
  %rotated = call i64 @rotated(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 1, i64 2, i64 3)
  %rotatedError = xor i64 %rotated, 2231
  %afterCall = call i64 @afterCall(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i8 zeroext 4, i64 5, i32 6)
  %afterCallError = xor i64 %afterCall, 465
  %any = or i64 %rotatedError, %afterCallError
  %wrong = icmp ne i64 %any, 0
  %r = zext i1 %wrong to i32
  ret i32 %r
}
