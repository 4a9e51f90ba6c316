; LLVM's callers read all 32 bits of a zeroext or signext result. These calls do the same.
@functions = global [2 x ptr] [ptr @unsigned, ptr @signed]

define zeroext i8 @unsigned(i32 %x) {
  %low = trunc i32 %x to i8
  ret i8 %low
}

define signext i16 @signed(i32 %x) {
  %low = trunc i32 %x to i16
  ret i16 %low
}

define i32 @main() {
  %first = load volatile ptr, ptr @functions
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @functions, i64 1)
  %a = call i32 %first(i32 u0x1fffe)
  %b = call i32 %second(i32 u0x1fffe)
  %sum = add i32 %a, %b
  %wrong = icmp ne i32 %sum, 252
  %status = zext i1 %wrong to i32
  ret i32 %status
}
