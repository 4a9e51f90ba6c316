; A value that lives across a call gets a callee-saved register, and a float is spilled.
declare void @g()
define double @f(ptr %p, double %x) {
  call void @g()
  store i8 0, ptr %p
  ret double %x
}
