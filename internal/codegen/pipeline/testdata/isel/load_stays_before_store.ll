; A load is not folded into a user that comes after a store.
define i32 @f(ptr %p, ptr %q, i32 %x) {
  %v = load i32, ptr %p
  store i32 0, ptr %q
  %sum = add i32 %x, %v
  ret i32 %sum
}
