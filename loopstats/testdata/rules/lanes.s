# Types through gathers, scatters and shuffles that change the width of the lanes.
	.text

# expect scatter 0 stored.by_type.f64=64 stored.int=0 loaded.by_type.i32=32
	.globl	scatter
scatter:
	vaddpd	(%rsi,%rax,8), %zmm2, %zmm0
	vmovdqu	(%rdx,%rax,4), %ymm1
	kxnorb	%k0, %k0, %k1
	vpscatterdq %zmm0, (%rdi,%ymm1,8){%k1}
	addq	$8, %rax
	cmpq	%rcx, %rax
	jne	scatter
	ret

# The result's old value says nothing, and the two indices are 32 bits each.
# expect gather_copy 0 loaded.untyped=16 stored.untyped=16 loaded.by_type.i32=16
	.globl	gather_copy
gather_copy:
	vmovdqu	(%rdx,%rax,4), %xmm1
	vpaddw	%xmm4, %xmm5, %xmm0
	vpcmpeqd %xmm2, %xmm2, %xmm2
	vpgatherdq %xmm2, (%rsi,%xmm1,8), %xmm0
	vmovdqu	%xmm0, (%rdi,%rax,8)
	addq	$2, %rax
	cmpq	%rcx, %rax
	jne	gather_copy
	ret

# expect permute_words 0 stored.by_type.i16=64 elements=32
	.globl	permute_words
permute_words:
	vcvttps2dq (%rsi,%rax,2), %zmm0
	vcvttps2dq 64(%rsi,%rax,2), %zmm1
	vpermt2w %zmm1, %zmm3, %zmm0
	vmovdqu16 %zmm0, (%rdi,%rax)
	addq	$64, %rax
	cmpq	%rax, %rdx
	jne	permute_words
	ret

# The first shuffle truncates, and the second only swaps halves.
# expect by_immediate 0 stored.by_type.i32=16 stored.by_type.i64=16
	.globl	by_immediate
by_immediate:
	vpaddq	(%rsi,%rax,2), %xmm2, %xmm0
	vshufps	$0x88, %xmm0, %xmm0, %xmm1
	vmovups	%xmm1, (%rdi,%rax)
	vpshufd	$0x4e, %xmm0, %xmm1
	vmovups	%xmm1, (%rcx,%rax)
	addq	$16, %rax
	cmpq	%rax, %rdx
	jne	by_immediate
	ret

# The first shuffle truncates, and the second swaps the bytes of each lane.
# expect by_bytes 0 stored.by_type.i16=8 stored.by_type.i32=16
	.globl	by_bytes
by_bytes:
	vmovdqa	.Llow_halves(%rip), %xmm3
1:	vpaddd	(%rsi,%rax,2), %xmm2, %xmm0
	vpshufb	%xmm3, %xmm0, %xmm1
	vmovq	%xmm1, (%rdi,%rax)
	vpshufb	.Lswap(%rip), %xmm0, %xmm1
	vmovups	%xmm1, (%rcx,%rax,2)
	addq	$8, %rax
	cmpq	%rax, %rdx
	jne	1b
	ret

# expect with_zeros 0 stored.by_type.i64=16 loaded.by_type.i32=32
	.globl	with_zeros
with_zeros:
	pxor	%xmm3, %xmm3
1:	movdqu	(%rsi,%rax), %xmm0
	paddd	%xmm2, %xmm0
	punpckldq %xmm3, %xmm0
	movups	%xmm0, (%rdi,%rax,2)
	movdqu	(%rcx,%rax), %xmm1
	punpckldq %xmm3, %xmm1
	paddq	%xmm1, %xmm4
	addq	$16, %rax
	cmpq	%rax, %rdx
	jne	1b
	ret

	.section .rodata
.Llow_halves:
	.byte	0, 1, 4, 5, 8, 9, 12, 13, 128, 128, 128, 128, 128, 128, 128, 128
.Lswap:	.byte	3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12
