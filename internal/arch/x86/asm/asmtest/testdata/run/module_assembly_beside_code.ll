; Module-level assembly is assembled into the compiled object. It may call, alias and add to what was compiled,
; define what the IR declares, and describe its own frames.
module asm "viaAssembly: .cfi_startproc; pushq %rax; .cfi_def_cfa_offset 16; call seven; popq %rcx; .cfi_def_cfa_offset 8; ret; .cfi_endproc"
module asm ".set otherName, seven"
module asm ".set length, strlen"
module asm ".section mine, \22aw\22; .long 30"
module asm ".data; .p2align 3; pointer: .quad own+4"

@own = internal global [2 x i32] [i32 1, i32 2]
@first = internal global i32 12, section "mine"
@text = private constant [4 x i8] c"abc\00"
@pointer = external global ptr
@__start_mine = external global [2 x i32]
@llvm.compiler.used = appending global [3 x ptr] [ptr @seven, ptr @own, ptr @first], section "llvm.metadata"

declare i32 @viaAssembly()
declare i32 @otherName()
declare i32 @length(ptr)

define internal i32 @seven() noinline { ret i32 7 }

define i32 @main() {
  %a = call i32 @viaAssembly()
  %b = call i32 @otherName()
  %c = call i32 @length(ptr @text)
  %p = load ptr, ptr @pointer
  %d = load i32, ptr %p
  %e = load i32, ptr @__start_mine
  %f = load i32, ptr getelementptr (i32, ptr @__start_mine, i64 1)
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %ef = add i32 %e, %f
  %abcd = add i32 %ab, %cd
  %sum = add i32 %abcd, %ef
  %wrong = sub i32 %sum, 61
  ret i32 %wrong
}
