# Cycles, worked out from the latencies and ports of the model.
# -mcpu=skylake-avx512
	.text

# expect one_accumulator 0 cycles=4 bound=dependency_chain listing.0.on_chain=true listing.0.latency=4 listing.1.on_chain= flops_per_cycle=1 bytes_per_cycle=8 peak_share=0.03125 advice=more_accumulators:_4_times_as_many_would_hide_the_latency
	.globl	one_accumulator
	.p2align 6
one_accumulator:
	vaddpd (%rdi), %ymm0, %ymm0
	addq $32, %rdi
	decq %rcx
	jne one_accumulator
	ret

# expect eight_accumulators 0 cycles=4 bound=port bounds.chain=4 peak_share=1 advice=
	.globl	eight_accumulators
	.p2align 6
eight_accumulators:
	vfmadd231pd %zmm8, %zmm9, %zmm0
	vfmadd231pd %zmm8, %zmm9, %zmm1
	vfmadd231pd %zmm8, %zmm9, %zmm2
	vfmadd231pd %zmm8, %zmm9, %zmm3
	vfmadd231pd %zmm8, %zmm9, %zmm4
	vfmadd231pd %zmm8, %zmm9, %zmm5
	vfmadd231pd %zmm8, %zmm9, %zmm6
	vfmadd231pd %zmm8, %zmm9, %zmm7
	decq %rcx
	jne eight_accumulators
	ret

# The decrement and the branch share a slot.
# expect front_end 0 cycles=2.25 bound=front_end
	.globl	front_end
	.p2align 6
front_end:
	nop
	nop
	nop
	nop
	nop
	nop
	nop
	nop
	decq %rcx
	jne front_end
	ret

# expect divides 0 cycles=8 ports=divider advice=no_division:_multiply_by_a_reciprocal,_or_divide_outside_the_loop
	.globl	divides
	.p2align 6
divides:
	vdivpd (%rdi), %ymm1, %ymm0
	addq $32, %rdi
	decq %rcx
	jne divides
	ret

# expect shuffles 0 cycles=3 ports=p5
	.globl	shuffles
	.p2align 6
shuffles:
	vpshufd $1, %xmm0, %xmm1
	vpshufd $2, %xmm0, %xmm2
	vpermq $3, %ymm0, %ymm3
	decq %rcx
	jne shuffles
	ret

# expect in_memory 0 cycles=10 bound=dependency_chain listing.0.on_chain=true listing.1.on_chain=true advice=keep_the_carried_value_in_a_register:_each_iteration_waits_for_a_store_of_an_earlier_one
	.globl	in_memory
	.p2align 6
in_memory:
	vaddsd (%rdi), %xmm1, %xmm0
	vmovsd %xmm0, (%rdi)
	decq %rcx
	jne in_memory
	ret

# Only the same address is a dependency, though both are relative to their instructions.
# expect global 0 cycles=6
	.globl	global
	.p2align 6
global:
	addq %rax, .Lfirst(%rip)
	movq .Lsecond(%rip), %rax
	decq %rcx
	jne global
	ret

# The load reads what was stored two iterations before.
# expect two_back 0 cycles=5 bound=dependency_chain
	.globl	two_back
	.p2align 6
two_back:
	vaddsd (%rdi), %xmm1, %xmm0
	addq $8, %rdi
	vmovsd %xmm0, 8(%rdi)
	decq %rcx
	jne two_back
	ret

# expect reads_ahead 0 bounds.chain=1
	.globl	reads_ahead
	.p2align 6
reads_ahead:
	vaddsd 8(%rdi), %xmm1, %xmm0
	vmovsd %xmm0, (%rdi)
	addq $8, %rdi
	decq %rcx
	jne reads_ahead
	ret

# The load needs halves of two stores.
# expect straddles 0 cycles=20
	.globl	straddles
	.p2align 6
straddles:
	vaddpd (%rdi), %xmm1, %xmm0
	vmovupd %xmm0, 8(%rdi)
	addq $16, %rdi
	decq %rcx
	jne straddles
	ret

# expect pointer_chase 0 cycles=5 bound=dependency_chain advice=
	.globl	pointer_chase
	.p2align 6
pointer_chase:
	movq (%rdi), %rdi
	decq %rcx
	jne pointer_chase
	ret

# The chain goes round in two iterations.
# expect swapped 0 cycles=1.5
	.globl	swapped
	.p2align 6
swapped:
	imulq $3, %rax, %rdx
	movq %rbx, %rax
	movq %rdx, %rbx
	decq %rcx
	jne swapped
	ret

# expect false_dependency 0 cycles=5
	.globl	false_dependency
	.p2align 6
false_dependency:
	cvtsi2sdq %rcx, %xmm0
	decq %rcx
	jne false_dependency
	ret

# expect broken_dependency 0 bounds.chain=1
	.globl	broken_dependency
	.p2align 6
broken_dependency:
	pxor %xmm0, %xmm0
	cvtsi2sdq %rcx, %xmm0
	decq %rcx
	jne broken_dependency
	ret

# expect prefix_sum 0 cycles=4 advice=
	.globl	prefix_sum
	.p2align 6
prefix_sum:
	addsd (%rdi), %xmm0
	movsd %xmm0, (%rsi)
	addq $8, %rdi
	addq $8, %rsi
	decq %rcx
	jne prefix_sum
	ret

# Only the sum is carried.
# expect x87 0 bounds.chain=4
	.globl	x87
	.p2align 6
x87:
	fldl (%rdi)
	fmul %st, %st
	faddp %st, %st(1)
	addq $8, %rdi
	decq %rcx
	jne x87
	ret

# expect column 0 advice=unit_strides:_data_that_lies_together_could_be_moved_a_vector_at_a_time
	.globl	column
	.p2align 6
column:
	vmulsd (%rdi), %xmm1, %xmm0
	vmovsd %xmm0, (%rdi)
	addq %rdx, %rdi
	decq %rcx
	jne column
	ret

# expect narrow 0 advice=wider_vectors:_this_processor_has_512_bits
	.globl	narrow
	.p2align 6
narrow:
	vmulps (%rdi), %xmm1, %xmm0
	vmovups %xmm0, (%rdi)
	addq $16, %rdi
	decq %rcx
	jne narrow
	ret

# expect spills 0 advice=fewer_spills:_3_of_its_6_instructions_use_the_stack
	.globl	spills
	.p2align 6
spills:
	movq 8(%rsp), %rax
	addq 16(%rsp), %rax
	movq %rax, 24(%rsp)
	addq $8, %rdi
	decq %rcx
	jne spills
	ret

# A table of factors does not tell the elements.
# expect twiddles 0 elements= streams.0.stride=48
	.globl	twiddles
	.p2align 6
twiddles:
	movupd (%rsi), %xmm0
	mulpd 16(%rsi), %xmm0
	mulpd 32(%rsi), %xmm0
	movupd %xmm0, (%rdi)
	addq $48, %rsi
	addq %rdx, %rdi
	decq %rcx
	jne twiddles
	ret

	.data
.Lfirst: .quad 0
.Lsecond: .quad 0

	.text
# expect with_remainder 0 elements=4 advice=wider_vectors:_this_processor_has_512_bits
# expect with_remainder 1 elements=1 advice=
	.globl	with_remainder
with_remainder:
1:	vmulps	(%rdi), %xmm1, %xmm0
	vmovups	%xmm0, (%rdi)
	addq	$16, %rdi
	decq	%rcx
	jne	1b
2:	vmulss	(%rdi), %xmm1, %xmm0
	vmovss	%xmm0, (%rdi)
	addq	$4, %rdi
	decq	%rdx
	jne	2b
	ret
