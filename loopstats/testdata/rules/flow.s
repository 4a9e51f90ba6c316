# Control flow that has to be recovered. The figures are model-labelled.

	.text

# The call does not return, so the jump after it closes no loop through it.
# expect checked 0 single_path=true calls=0 loaded.total=8
	.globl	checked
	.type	checked, @function
checked:
1:	cmpq	$0, (%rdi)
	jns	2f
	call	abort@PLT
2:	addq	$8, %rdi
	cmpq	%rsi, %rdi
	jne	1b
	ret
	.size	checked, .-checked

	.type	die, @function
die:	call	report@PLT
	call	exit@PLT
	.size	die, .-die

# The same, with a function of this file that has no way out.
# expect checked_locally 0 single_path=true calls=0
	.type	checked_locally, @function
checked_locally:
1:	cmpq	$0, (%rdi)
	jns	2f
	call	die
2:	addq	$8, %rdi
	cmpq	%rsi, %rdi
	jne	1b
	ret
	.size	checked_locally, .-checked_locally

# A part in another section is still in the loop. A call stores its return address.
# expect with_cold 0 single_path=false calls=1 min.calls=0 stored.int=8 stored.stack=8 callees.0=complain flops=1
	.type	with_cold, @function
with_cold:
.Lwarm:	cmpl	$0, (%rdi)
	js	with_cold.cold
.Lback:	addq	$4, %rdi
	cmpq	%rsi, %rdi
	jne	.Lwarm
	ret
	.size	with_cold, .-with_cold
	.section	.text.unlikely,"ax",@progbits
	.type	with_cold.cold, @function
with_cold.cold:
	call	complain@PLT
	addsd	%xmm0, %xmm1
	jmp	.Lback
	.size	with_cold.cold, .-with_cold.cold
	.text

# expect two_entries 0 irreducible=true loaded.fp=8 flops=2
	.type	two_entries, @function
two_entries:
	testq	%rdx, %rdx
	jne	2f
1:	addsd	(%rdi), %xmm0
2:	mulsd	%xmm0, %xmm0
	decq	%rsi
	jne	1b
	ret
	.size	two_entries, .-two_entries

# A table of addresses whose bound is checked. The third entry is past the bound.
# expect absolute_table 0 flops=2 min.flops=1 incomplete=
	.type	absolute_table, @function
absolute_table:
.Lnext:	movzbl	(%rdi), %eax
	incq	%rdi
	cmpl	$1, %eax
	ja	.Ldone
	jmp	*.Ltable(,%rax,8)
.Lthree:
	addsd	%xmm0, %xmm0
.Ltwo:	addsd	%xmm0, %xmm0
.Lone:	addsd	%xmm0, %xmm0
	jmp	.Lnext
.Ldone:	ret
	.size	absolute_table, .-absolute_table
	.section	.rodata
.Ltable:
	.quad	.Lone, .Ltwo, .Lthree
	.text

# A threaded interpreter is one loop, however many copies of the dispatch it has.
# expect threaded 0 depth=1 innermost=true loaded.int=9 flops=2 min.flops=1 incomplete=
	.macro	dispatch
	movzbl	(%rdi), %eax
	incq	%rdi
	jmp	*(%r8,%rax,8)
	.endm
	.type	threaded, @function
threaded:
	leaq	.Lhandlers(%rip), %r8
	dispatch
.Ladd:	addsd	%xmm1, %xmm0
	dispatch
.Lfma:	vfmadd231sd	%xmm1, %xmm1, %xmm0
	dispatch
.Lhalt:	ret
	.size	threaded, .-threaded
	.section	.data.rel.ro,"aw"
.Lhandlers:
	.quad	.Ladd, .Lfma, .Lhalt
	.text

# expect lost_jump 0 incomplete.0=unresolved_jump flops=1
	.type	lost_jump, @function
lost_jump:
1:	movq	(%rdi), %rax
	jmp	*%rax
	addsd	%xmm0, %xmm0
	decq	%rsi
	jne	1b
	ret
	.size	lost_jump, .-lost_jump

# expect bad_byte 0 incomplete.0=undecoded_instruction flops=1
	.type	bad_byte, @function
bad_byte:
1:	.byte	0x06
	addsd	%xmm0, %xmm0
	decq	%rsi
	jne	1b
	ret
	.size	bad_byte, .-bad_byte

# expect repeats 0 incomplete.0=repeated_string_instruction
	.type	repeats, @function
repeats:
1:	movl	$64, %ecx
	rep movsb
	decq	%rdx
	jne	1b
	ret
	.size	repeats, .-repeats

# Data before the loop would swallow its first instruction.
# expect after_data 0 loaded.fp=8 flops=1 incomplete=
	.type	after_data, @function
after_data:
	jmp	1f
	.byte	0x48, 0xb8
1:	addsd	(%rdi), %xmm0
	addq	$8, %rdi
	decq	%rsi
	jne	1b
	ret
	.size	after_data, .-after_data

# 40 choices make a million million paths. The function has neither type nor size.
# expect many_paths 0 flops=40 min.flops=0
	.globl	many_paths
many_paths:
1:	.rept	40
	testq	%rdx, %rdx
	je	2f
	addsd	%xmm0, %xmm0
2:
	.endr
	decq	%rsi
	jne	1b
	ret

	.section	.note.GNU-stack,"",@progbits
