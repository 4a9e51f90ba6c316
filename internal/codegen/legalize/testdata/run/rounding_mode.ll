; llvm.set.rounding reaches both SSE and the x87, and llvm.get.rounding reads it back.

@third = internal global float 3.0

; Gives the mode, and then the last bits of 1/3 and -1/3 as float and of 2/3 and -2/3 as x86_fp80.
define internal i32 @observe(i32 %mode) noinline strictfp {
  call void @llvm.set.rounding(i32 %mode)
  %three = load volatile float, ptr @third
  %long = fpext float %three to x86_fp80
  %a = fdiv float 1.0, %three
  %b = fdiv float -1.0, %three
  %c = fdiv x86_fp80 0xK40008000000000000000, %long
  %d = fdiv x86_fp80 0xKC0008000000000000000, %long
  %aBits = bitcast float %a to i32
  %bBits = bitcast float %b to i32
  %cBits = bitcast x86_fp80 %c to i80
  %dBits = bitcast x86_fp80 %d to i80
  %cLow = trunc i80 %cBits to i32
  %dLow = trunc i80 %dBits to i32
  %seen = call i32 @llvm.get.rounding()
  %1 = call i32 @append(i32 %seen, i32 %aBits)
  %2 = call i32 @append(i32 %1, i32 %bBits)
  %3 = call i32 @append(i32 %2, i32 %cLow)
  %4 = call i32 @append(i32 %3, i32 %dLow)
  ret i32 %4
}

define internal i32 @append(i32 %digits, i32 %bits) noinline {
  %moved = shl i32 %digits, 4
  %digit = and i32 %bits, 15
  %all = or i32 %moved, %digit
  ret i32 %all
}

define i32 @main() strictfp {
  %zero = call i32 @observe(i32 0)
  %up = call i32 @observe(i32 2)
  %down = call i32 @observe(i32 3)
  %nearest = call i32 @observe(i32 1)
  %1 = xor i32 %zero, u0x0AAAA
  %2 = xor i32 %up, u0x2BABA
  %3 = xor i32 %down, u0x3ABAB
  %4 = xor i32 %nearest, u0x1BBBB
  %5 = or i32 %1, %2
  %6 = or i32 %3, %4
  %7 = or i32 %5, %6
  %wrong = icmp ne i32 %7, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
