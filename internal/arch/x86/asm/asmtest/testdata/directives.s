	.file "directives.s"
	.text
	.globl entry
	.type entry, @function
entry:	.cfi_startproc
	push %rbp; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbp, 0
	.cfi_remember_state
1:	jz 1f /* a comment
	that goes on */
	.fill 126, 1, 0x90
	jmp 1b # one jump's growth pushes the other out of reach
1:	loop 1b
	jrcxz 2f
	jmp elsewhere
	jne elsewhere@PLT
2:	call local
	mov $.Lend - entry, %eax
	mov $later, %ecx
	movabs $table, %rax
	mov table+8(,%rax,4), %edx
	cmpl $1, table(%rip)
	mov elsewhere@GOTPCREL(%rip), %rax
	lea perthread@tlsdesc(%rip), %rax
	call *perthread@tlscall(%rax)
	.byte 0x66; lea perthread@tlsgd(%rip), %rdi
	.value 0x6666; rex64 call __tls_get_addr@PLT
	mov %fs:perthread@tpoff, %eax
	fstsw %ax
	finit
	call maybe
	.cfi_restore_state
	.cfi_register %rbx, %r12; .cfi_undefined 16; .cfi_same_value %r13; .cfi_offset %r14, 16; .cfi_escape 0x2e, 0x10
	.cfi_endproc
.Lend:	.size entry, .-entry
local:	ret
	.weakref maybe, perhaps
	.set alias, entry
	.weak alias
	.symver entry, entry@VERS_1
	.equ later, 0x1234

	.macro pair first:req, second=7, rest:vararg
	.byte \first, \second
	.ifnb \rest
	pair \rest
	.exitm
	.endif
label\@\()x: .ascii "\first"
	.endm

	.data
table:	.quad entry, table+4, elsewhere - .
	.long .Lend - entry, (.Lend - entry) / 2, local - table
	.short -1, 'a', '\n', 0x10 | 1 << 2, 2 + 3 * 4, -7 / 2, 7 % 4, ~0, !5, 3 > 2, 1 && 0, 6 & 3 + 1, 010, 0b101
	.uleb128 300, .Lend - entry, 3f - table, -1
	.sleb128 -129, 64, entry - .Lend
	.float 1.5, -2e10; .double 0.1
	.octa 0x0102030405060708090a0b0c0d0e0f10
	.string "a\101\x41\\\"#;", ""
	.balign 16, 0xcc
	.p2align 6,,3
	.skip 3, 1; .zero 1000; .fill 2, 4, 0x11223344
	.skip .Lend - entry, 2
3:	pair 1
	pair 2+1, second=4
	pair 5 6, 7, 8
	count = 0
	.rept 3
	.irp n, 1, 2
	.byte count * 16 + \n
	.endr
	count = count + 1
	.endr
	.rept 5; .byte 8; .exitm; .endr
	.irpc c, 123; .byte \c; .endr
	.if count == 2; .byte 1; .elseif count == 3; .if 0; .byte 2; .else; .byte 3; .endif; .else; .byte 4; .endif
	.ifdef table; .byte 5; .endif; .ifndef nothing; .byte 6; .endif; .ifc a,b; .byte 7; .endif
	.org table + 2000, 0x55
	.pushsection .rodata.str1.1, "aMS", @progbits, 1
"a name": .asciz "x"
	.section .text.shared, "axG", @progbits, shared, comdat
	.weak shared; .hidden shared
shared:	lea "a name"(%rip), %rax
	.previous
	.asciz "y"
	.popsection
	.byte 9
	.comm common, 24, 8
	.local private; .comm private, 100, 32
	.section .tbss, "awT", @nobits
perthread: .zero 4
