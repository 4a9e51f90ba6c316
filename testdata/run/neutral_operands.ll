; A step that changes nothing takes no instruction, so it clears no upper bits either.
@wide = global i64 -4294967289

define i32 @main() {
  %wide = load volatile i64, ptr @wide
  %low = trunc i64 %wide to i32
  %sum = add i32 %low, 0
  %product = mul i32 1, %sum
  %extended = zext i32 %product to i64
  %negated = sub i64 0, %extended
  %shifted = shl i64 0, %extended
  %total = or i64 %negated, %shifted
  %wrong = icmp ne i64 %total, -7
  %status = zext i1 %wrong to i32
  ret i32 %status
}
