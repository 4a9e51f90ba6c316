; Division of 128-bit integers by long division (Knuth's algorithm D), with nothing wider than a 64-bit divide.

define weak i128 @__udivti3(i128 %n, i128 %d) nounwind {
entry:
  %n.upper = lshr i128 %n, 64
  %d.upper = lshr i128 %d, 64
  %n.high = trunc i128 %n.upper to i64
  %n.low = trunc i128 %n to i64
  %d.high = trunc i128 %d.upper to i64
  %d.low = trunc i128 %d to i64
  %isNarrow = icmp eq i64 %d.high, 0
  br i1 %isNarrow, label %narrow, label %wide
narrow:
  %bothNarrow = icmp eq i64 %n.high, 0
  br i1 %bothNarrow, label %oneWord, label %twoWords
oneWord:
  %word = udiv i64 %n.low, %d.low
  %word.wide = zext i64 %word to i128
  ret i128 %word.wide
twoWords:
  %q.high = udiv i64 %n.high, %d.low
  %carried = urem i64 %n.high, %d.low
  %q.low = call i64 @lathe.divideWords(i64 %carried, i64 %n.low, i64 %d.low)
  %q.high.wide = zext i64 %q.high to i128
  %q.low.wide = zext i64 %q.low to i128
  %q.upper = shl i128 %q.high.wide, 64
  %q = or i128 %q.upper, %q.low.wide
  ret i128 %q
wide:
  ; Half the dividend over the divisor's top word gives the quotient or one more.
  %shift = call i64 @llvm.ctlz(i64 %d.high, i1 true)
  %top = call i64 @llvm.fshl(i64 %d.high, i64 %d.low, i64 %shift)
  %half.high = lshr i64 %n.high, 1
  %half.low = call i64 @llvm.fshr(i64 %n.high, i64 %n.low, i64 1)
  %scaled = call i64 @lathe.divideWords(i64 %half.high, i64 %half.low, i64 %top)
  %unshift = sub i64 63, %shift
  %estimate = lshr i64 %scaled, %unshift
  %below = call i64 @llvm.usub.sat(i64 %estimate, i64 1)
  %below.wide = zext i64 %below to i128
  %taken = mul i128 %below.wide, %d
  %rest = sub i128 %n, %taken
  %isShort = icmp uge i128 %rest, %d
  %correction = zext i1 %isShort to i128
  %exact = add i128 %below.wide, %correction
  ret i128 %exact
}

; Divides two words by one that is greater than the first.
define internal i64 @lathe.divideWords(i64 %high, i64 %low, i64 %d) nounwind {
  %shift = call i64 @llvm.ctlz(i64 %d, i1 true)
  %divisor = shl i64 %d, %shift
  %top = call i64 @llvm.fshl(i64 %high, i64 %low, i64 %shift)
  %bottom = shl i64 %low, %shift
  %third = lshr i64 %bottom, 32
  %fourth = and i64 %bottom, u0xffffffff
  %q.high = call i64 @lathe.divideDigit(i64 %top, i64 %third, i64 %divisor)
  %moved = call i64 @llvm.fshl(i64 %top, i64 %bottom, i64 32)
  %taken = mul i64 %q.high, %divisor
  %rest = sub i64 %moved, %taken
  %q.low = call i64 @lathe.divideDigit(i64 %rest, i64 %fourth, i64 %divisor)
  %q.upper = shl i64 %q.high, 32
  %q = or i64 %q.upper, %q.low
  ret i64 %q
}

; Divides a word and the 32-bit digit after it by a greater word whose top bit is set.
define internal i64 @lathe.divideDigit(i64 %word, i64 %digit, i64 %d) nounwind {
  %d.high = lshr i64 %d, 32
  %quotient = udiv i64 %word, %d.high
  %estimate = call i64 @llvm.umin(i64 %quotient, i64 u0xffffffff) ; at most two too large
  %word.wide = zext i64 %word to i128
  %digit.wide = zext i64 %digit to i128
  %d.wide = zext i64 %d to i128
  %estimate.wide = zext i64 %estimate to i128
  %upper = shl i128 %word.wide, 32
  %n = or i128 %upper, %digit.wide
  %taken = mul i128 %estimate.wide, %d.wide
  %rest = sub i128 %n, %taken
  %rest.once = add i128 %rest, %d.wide
  %over = lshr i128 %rest, 127
  %over.twice = lshr i128 %rest.once, 127
  %excess.wide = add i128 %over, %over.twice
  %excess = trunc i128 %excess.wide to i64
  %q = sub i64 %estimate, %excess
  ret i64 %q
}

define weak i128 @__umodti3(i128 %n, i128 %d) nounwind {
  %q = call i128 @__udivti3(i128 %n, i128 %d)
  %taken = mul i128 %q, %d
  %rest = sub i128 %n, %taken
  ret i128 %rest
}

define weak i128 @__divti3(i128 %n, i128 %d) nounwind {
  %n.magnitude = call i128 @llvm.abs(i128 %n, i1 false)
  %d.magnitude = call i128 @llvm.abs(i128 %d, i1 false)
  %positive = call i128 @__udivti3(i128 %n.magnitude, i128 %d.magnitude)
  %negative = sub i128 0, %positive
  %signs = xor i128 %n, %d
  %isNegative = icmp slt i128 %signs, 0
  %q = select i1 %isNegative, i128 %negative, i128 %positive
  ret i128 %q
}

define weak i128 @__modti3(i128 %n, i128 %d) nounwind {
  %q = call i128 @__divti3(i128 %n, i128 %d)
  %taken = mul i128 %q, %d
  %rest = sub i128 %n, %taken
  ret i128 %rest
}
