; Module assembly defines a function that calls the C library, and a symbol that is only a number.
module asm ".globl seven, number"
module asm ".set number, 42"
module asm "seven: mov $-7, %edi; jmp abs@PLT"

@number = external global i8
@pointer = global ptr @number
declare i32 @seven()

define i32 @main() {
  %seven = call i32 @seven()
  %pointer = load volatile ptr, ptr @pointer
  %stored = ptrtoint ptr %pointer to i32
  %sum = add i32 %stored, %seven
  %status = sub i32 %sum, 49
  ret i32 %status
}
