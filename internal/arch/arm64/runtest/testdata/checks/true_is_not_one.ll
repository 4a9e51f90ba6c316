; An i1 that is signext, or that comes out of inline assembly, has other bits set beside its own.
@minusOne = global i8 -1

define i32 @parameter(i1 signext %x) noinline {
  %wide = zext i1 %x to i32
  ret i32 %wide
}

define signext i1 @result() noinline {
  %byte = load volatile i8, ptr @minusOne
  %x = icmp ne i8 %byte, 0
  ret i1 %x
}

define i32 @main() {
  %x = call signext i1 @result()
  %a = zext i1 %x to i32
  %b = call i32 @parameter(i1 signext %x)
  %y = call i1 asm sideeffect "mov ${0:w}, #7", "=r"()
  %c = zext i1 %y to i32
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  %wrong = icmp ne i32 %sum, 3
  %status = zext i1 %wrong to i32
  ret i32 %status
}
