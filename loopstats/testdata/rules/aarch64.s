# AArch64: addresses that move as they are used, pairs, and frames.
	.text

# expect axpy 0 loaded.fp=64 stored.fp=32 flops=16 elements=8 streams.0.stride=32 streams.1.stride=32 processed.control=8 cycles=3 bound=port
	.globl	axpy
axpy:	ldp	q1, q2, [x0], #32
	ldp	q3, q4, [x1]
	fmla	v3.4s, v1.4s, v0.4s
	fmla	v4.4s, v2.4s, v0.4s
	stp	q3, q4, [x1], #32
	subs	x2, x2, #8
	b.ne	axpy
	ret

# The addend is wanted later than the factors.
# expect dot 0 bounds.chain=2 streams.0.stride=8 streams.1.pattern=variable processed.int=0
	.globl	dot
dot:	ldr	d1, [x0, #8]!
	ldr	d2, [x1]
	add	x1, x1, x3, lsl #3
	fmadd	d0, d1, d2, d0
	sub	x2, x2, #1
	cbnz	x2, dot
	ret

# expect framed 0 loaded.stack=8 stored.stack=8 loaded.fp=8 callees.0=axpy streams.0.stride=4096
	.globl	framed
framed:	stp	x29, x30, [sp, #-32]!
	mov	x29, sp
1:	ldr	d0, [x29, #24]
	fadd	d0, d0, d0
	str	d0, [sp, #24]
	strb	wzr, [x19]
	add	x19, x19, #1, lsl #12
	bl	axpy
	cbnz	w0, 1b
	ldp	x29, x30, [sp], #32
	ret

# expect narrows 0 stored.by_type.i16=16 elements=8
	.globl	narrows
narrows:
	ld1	{v0.4s, v1.4s}, [x0], #32
	fcvtzs	v0.4s, v0.4s
	fcvtzs	v1.4s, v1.4s
	uzp1	v0.8h, v0.8h, v1.8h
	str	q0, [x1], #16
	cmp	x0, x2
	b.ne	narrows
	ret
