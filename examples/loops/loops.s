	.globl	add, scale
add:	movups	(%rsi,%rax), %xmm0
	paddd	(%rdi,%rax), %xmm0
	movups	%xmm0, (%rdi,%rax)
	addq	$16, %rax
	cmpq	%rdx, %rax
	jne	add
	ret
scale:	vmulpd	(%rdi), %ymm0, %ymm1
	vmovdqu	%ymm1, (%rdi)
	addq	$32, %rdi
	cmpq	%rsi, %rdi
	jne	scale
	ret
