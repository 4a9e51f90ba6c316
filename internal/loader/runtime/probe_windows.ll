; Touches each page of the rax bytes below the stack pointer, in order. It changes only r10, r11 and the flags.

@__chkstk = weak alias void (), ptr @___chkstk_ms

define weak void @___chkstk_ms() naked {
  call void asm sideeffect "
    mov %rsp, %r10
    mov %rax, %r11
  1:
    sub $$4096, %r10
    test %eax, (%r10)
    sub $$4096, %r11
    ja 1b
    ret", ""()
  unreachable
}
