# Strides, stack slots and masks. The figures are model-labelled.

	.text

# One stream goes backwards, one by a row's length, one by data, and one stays.
# expect strides 0 streams.0.stride=-16 streams.1.pattern=variable streams.2.pattern=unknown streams.3.pattern=invariant elements=2
	.type	strides, @function
strides:
1:	movupd	(%rdi), %xmm0
	movslq	(%rsi), %rax
	addsd	(%r8,%rax,8), %xmm0
	mulsd	(%r9), %xmm0
	subq	$16, %rdi
	leaq	(%rsi,%rdx,4), %rsi
	decq	%rcx
	jne	1b
	ret
	.size	strides, .-strides

# Unoptimised code keeps its counter in the frame, and it is still control.
# expect unoptimised 0 streams.0.stride=4 streams.0.type=f32 elements=1 processed.int=0 loaded.stack=24 stored.stack=8 data_bytes=4 intensity=0.25
	.type	unoptimised, @function
unoptimised:
	pushq	%rbp
	movq	%rsp, %rbp
	movq	%rdi, -24(%rbp)
	movl	$0, -4(%rbp)
	jmp	2f
1:	movl	-4(%rbp), %eax
	cltq
	leaq	(,%rax,4), %rdx
	movq	-24(%rbp), %rax
	addq	%rdx, %rax
	movss	(%rax), %xmm0
	addss	-8(%rbp), %xmm0
	movss	%xmm0, -8(%rbp)
	addl	$1, -4(%rbp)
2:	cmpl	$99, -4(%rbp)
	jle	1b
	popq	%rbp
	ret
	.size	unoptimised, .-unoptimised

# The type comes back through a slot, although the stack pointer moves in between.
# expect through_slot 0 loaded.by_type.i16=32 stored.by_type.i16=16 loaded.untyped=8
	.type	through_slot, @function
through_slot:
1:	movups	(%rdi), %xmm0
	movups	%xmm0, 16(%rsp)
	pushq	%r8
	movups	24(%rsp), %xmm1
	popq	%r8
	paddw	%xmm1, %xmm2
	addq	$16, %rdi
	cmpq	%rsi, %rdi
	jne	1b
	ret
	.size	through_slot, .-through_slot

# A comparison of floats chooses between integers, and lane numbers are integers among floats.
# expect selectors 0 loaded.by_type.f32=64 loaded.by_type.i32=64 stored.by_type.i32=32 stored.by_type.f32=32 vector_bits=256 vector_share=1
	.type	selectors, @function
selectors:
1:	vcmpltps	(%rdi,%rax), %ymm7, %ymm0
	vmovups	(%rsi,%rax), %ymm1
	vblendvps	%ymm0, %ymm1, %ymm6, %ymm1
	vpaddd	%ymm1, %ymm1, %ymm1
	vmovups	%ymm1, (%rsi,%rax)
	vmovups	(%r8,%rax), %ymm2
	vpermps	(%r9,%rax), %ymm2, %ymm3
	vmulps	%ymm3, %ymm3, %ymm3
	vmovups	%ymm3, (%r9,%rax)
	addq	$32, %rax
	cmpq	%rcx, %rax
	jne	1b
	ret
	.size	selectors, .-selectors

# The same instruction is work on integers, and none on floats.
# expect logic 0 processed.int=32 processed.fp=16 flops_by_precision.f32=4 fma_share=0
	.type	logic, @function
logic:
1:	paddd	(%rdi), %xmm0
	pand	%xmm7, %xmm0
	addps	(%rsi), %xmm1
	pand	%xmm6, %xmm1
	decq	%rcx
	jne	1b
	ret
	.size	logic, .-logic

	.section	.note.GNU-stack,"",@progbits
