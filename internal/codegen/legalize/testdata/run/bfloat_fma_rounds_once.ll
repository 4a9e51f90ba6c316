; Each product lies halfway between two bfloats, so an addend of 2^-100 decides which way it is rounded.

define i16 @fused(bfloat %x, bfloat %y, bfloat %z) noinline {
  %sum = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %y, bfloat %z)
  %bits = bitcast bfloat %sum to i16
  ret i16 %bits
}

define i32 @main() {
  ; 1.0625 * 1.0625 is between 0x3F90 and 0x3F91.
  %up = call i16 @fused(bfloat 0xR3F88, bfloat 0xR3F88, bfloat 0xR0D80)
  %tie = call i16 @fused(bfloat 0xR3F88, bfloat 0xR3F88, bfloat 0xR0000)
  ; 1.0625 * 1.1875 is between 0x3FA1 and 0x3FA2.
  %down = call i16 @fused(bfloat 0xR3F88, bfloat 0xR3F98, bfloat 0xR8D80)
  %infinite = call i16 @fused(bfloat 0xR7F80, bfloat 0xR3F88, bfloat 0xR0D80)
  %a = xor i16 %up, u0x3F91
  %b = xor i16 %tie, u0x3F90
  %c = xor i16 %down, u0x3FA1
  %d = xor i16 %infinite, u0x7F80
  %ab = or i16 %a, %b
  %cd = or i16 %c, %d
  %all = or i16 %ab, %cd
  %wrong = icmp ne i16 %all, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
