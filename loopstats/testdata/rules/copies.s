# Loops whose tests have been copied, or that have several entries.
	.text

# Both the latch and the header are in each arm, so no block is on every cycle.
# expect both_copied 0 depth=1 innermost=true instructions=8 min.instructions=6 elements=1 streams.0.pattern=strided irreducible=true
	.globl	both_copied
both_copied:
	xorl	%eax, %eax
	cmpw	$9, (%rdx)
	ja	2f
1:	xorl	$5, (%rsi,%rax,4)
	incq	%rax
	cmpq	%rcx, %rax
	jae	3f
	cmpw	$9, (%rdx,%rax,2)
	jbe	1b
2:	movsd	(%rdi,%rax,8), %xmm0
	addsd	%xmm0, %xmm0
	movsd	%xmm0, (%rdi,%rax,8)
	incq	%rax
	cmpq	%rcx, %rax
	jae	3f
	cmpw	$9, (%rdx,%rax,2)
	ja	2b
	jmp	1b
3:	ret

# expect two_entries 0 irreducible=true streams.0.stride=4 streams.1.pattern=variable elements=1
	.globl	two_entries
two_entries:
	testl	%r8d, %r8d
	je	1f
	movl	$8, %ecx
	jmp	2f
1:	addl	(%rdi,%rcx,4), %eax
	addl	(%rsi), %eax
	incq	%rcx
2:	addq	%r9, %rsi
	cmpq	%rcx, %rdx
	jne	1b
	ret

# expect padded 0 depth=1 flops=1
	.globl	padded
padded:	xorl	%eax, %eax
1:	nop
2:	incq	%rax
	cmpb	$0, (%rdi,%rax)
	je	2b
	addsd	%xmm1, %xmm0
	jns	1b
	ret
