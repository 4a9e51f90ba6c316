; Under preserve_most, a function that returns its result in memory or on the x87 stack still saves rax.
define preserve_mostcc void @declared(ptr sret(i64) %result) noinline {
  store i64 1, ptr %result
  ret void
}

define preserve_mostcc [9 x i64] @hidden() noinline {
  ret [9 x i64] zeroinitializer
}

define preserve_mostcc x86_fp80 @stacked() noinline {
  call void asm sideeffect "xorl %eax, %eax", "~{rax}"()
  ret x86_fp80 0xK3FFF8000000000000000
}

define i32 @main() {
  %slot = alloca [9 x i64]
  %first = call i32 asm sideeffect "movl $$7, %eax", "={eax}"()
  call preserve_mostcc void @declared(ptr sret(i64) %slot)
  %second = call i32 asm sideeffect "subl $$3, %eax", "={eax},0"(i32 %first)
  call preserve_mostcc [9 x i64] @hidden()
  call preserve_mostcc x86_fp80 @stacked()
  %status = call i32 asm sideeffect "subl $$4, %eax", "={eax},0"(i32 %second)
  %wrong = icmp ne i32 %status, 0
  %result = zext i1 %wrong to i32
  ret i32 %result
}
