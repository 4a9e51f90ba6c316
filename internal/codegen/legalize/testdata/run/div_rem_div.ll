; Four divisions of the same operands.
define i32 @f(i32 %a, i32 %b) noinline {
  %q = sdiv i32 %a, %b
  %r = srem i32 %a, %b
  %q2 = sdiv i32 %a, %b
  %r2 = srem i32 %a, %b
  %s = add i32 %q, %r
  %u = add i32 %q2, %r2
  %t = add i32 %s, %u
  ret i32 %t
}
define i32 @main() {
  %v = call i32 @f(i32 17, i32 5)
  %d = sub i32 %v, 10
  ret i32 %d
}
