; A 32-bit operation clears the upper half, so its extension is dropped. A parameter's is not.
define i64 @f(i32 %a, i32 %b) {
  %x = xor i32 %a, %b
  %known = zext i32 %x to i64
  %unknown = zext i32 %b to i64
  %r = mul i64 %known, %unknown
  ret i64 %r
}
