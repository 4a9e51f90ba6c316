; Two words are divided by a constant word with no call, whatever the signs.
define i128 @thousands(i128 %x) nounwind {
  %r = sdiv i128 %x, -1000
  ret i128 %r
}
