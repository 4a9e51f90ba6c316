; A chain of equalities must go on from whatever condition its first comparison leaves. A test for one bit leaves "hi".
define i32 @is_power(i32 %x) noinline {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %difference = xor i32 %count, 1
  %same = icmp eq i32 %difference, 0
  %result = zext i1 %same to i32
  ret i32 %result
}

define i32 @is_not_both(i32 %x, i32 %y) noinline {
  %count = call i32 @llvm.ctpop.i32(i32 %x)
  %first = xor i32 %count, 1
  %second = xor i32 %y, 5
  %either = or i32 %first, %second
  %differs = icmp ne i32 %either, 0
  %result = zext i1 %differs to i32
  ret i32 %result
}

define i32 @main() {
  %one = call i32 @is_power(i32 8)
  %a = xor i32 %one, 1
  %b = call i32 @is_power(i32 0)
  %c = call i32 @is_not_both(i32 8, i32 5)
  %differs = call i32 @is_not_both(i32 0, i32 5)
  %d = xor i32 %differs, 1
  %ab = or i32 %a, %b
  %cd = or i32 %c, %d
  %wrong = or i32 %ab, %cd
  ret i32 %wrong
}
