; A mask that keeps every bit keeps the sign too, so it is no zero extension.
@x = global i32 -64

define i32 @main() {
  %x = load volatile i32, ptr @x
  %all = and i32 %x, -1
  %shifted = ashr i32 %all, 3
  %wrong = icmp ne i32 %shifted, -8
  %status = zext i1 %wrong to i32
  ret i32 %status
}
