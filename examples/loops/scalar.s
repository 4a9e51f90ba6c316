scale:	vmulsd	(%rdi), %xmm0, %xmm1
	vmovsd	%xmm1, (%rdi)
	addq	$8, %rdi
	cmpq	%rsi, %rdi
	jne	scale
