; A shift of two words moves no whole word if its amount is masked to less than one.
define i128 @shl63(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 63
  %amount = zext i32 %masked to i128
  %r = shl i128 %x, %amount
  ret i128 %r
}

define i128 @shl95(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 95
  %amount = zext i32 %masked to i128
  %r = shl i128 %x, %amount
  ret i128 %r
}

define i128 @lshr63(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 63
  %amount = zext i32 %masked to i128
  %r = lshr i128 %x, %amount
  ret i128 %r
}

define i128 @lshr95(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 95
  %amount = zext i32 %masked to i128
  %r = lshr i128 %x, %amount
  ret i128 %r
}

define i128 @ashr63(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 63
  %amount = zext i32 %masked to i128
  %r = ashr i128 %x, %amount
  ret i128 %r
}

define i128 @ashr95(i128 %x, i32 %n) noinline {
  %masked = and i32 %n, 95
  %amount = zext i32 %masked to i128
  %r = ashr i128 %x, %amount
  ret i128 %r
}

define i32 @main() {
  %r0 = call i128 @shl63(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad0 = icmp ne i128 %r0, u0x65432100123456789ABCDEF000000000
  %any0 = or i1 false, %bad0
  %r1 = call i128 @shl95(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad1 = icmp ne i128 %r1, u0x123456789ABCDEF00000000000000000
  %any1 = or i1 %any0, %bad1
  %r2 = call i128 @lshr63(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad2 = icmp ne i128 %r2, u0xFEDCBA98765432100123456
  %any2 = or i1 %any1, %bad2
  %r3 = call i128 @lshr95(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad3 = icmp ne i128 %r3, u0xFEDCBA987654321
  %any3 = or i1 %any2, %bad3
  %r4 = call i128 @ashr63(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad4 = icmp ne i128 %r4, u0xFFFFFFFFFFEDCBA98765432100123456
  %any4 = or i1 %any3, %bad4
  %r5 = call i128 @ashr95(i128 u0xFEDCBA98765432100123456789ABCDEF, i32 100)
  %bad5 = icmp ne i128 %r5, u0xFFFFFFFFFFFFFFFFFFEDCBA987654321
  %any5 = or i1 %any4, %bad5
  %r = zext i1 %any5 to i32
  ret i32 %r
}
