package render_test

import (
	"context"
	"log"
	"os"

	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/loopstats/render"
)

func ExampleAnnotate() {
	const source = `
	.globl	sum
sum:	addsd	(%rdi), %xmm0
	addq	$8, %rdi
	cmpq	%rsi, %rdi
	jne	sum
	ret`
	options := loopstats.Options{Listing: true}
	options.Compile.Target.CPU = "znver5"
	report, err := loopstats.Analyze(context.Background(), "sum.s", []byte(source), options)
	if err != nil {
		log.Fatal(err)
	}
	if err := render.Annotate(os.Stdout, report); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sum: loop at 0x0, depth 1
	//   0x0   *2 addsd (%rdi), %xmm0  f64, f64  loaded 8 f64; processed 8 f64; flops 1 f64
	//   0x4    1 addq $8, %rdi        i64       processed 8 control
	//   0x8    1 cmpq %rsi, %rdi      i64, i64  processed 8 control
	//   0xb    1 jne 0x0
	//
	//   loaded      8 (f64 8)
	//   stored      0
	//   processed   8 (f64 8), and control 16
	//   flops       1 (f64 1), 0.12 for each data byte
	//   elements    1
	//   cycles      2, bound by dependency chain (front end 1, ports 0.5 on FP2 FP3, chain 2)
	//   each cycle  4 data bytes, 0.5 flops, 2% of the peak
	//   advice      more accumulators: 2 times as many would hide the latency
	//   stream      (%rdi): f64, stride +8, loads 8
	//
	// The number before an instruction is its latency, and * marks the slowest chain between iterations.
	// Cycles are for Zen 5 (-mcpu=znver5), with the data in the first-level cache.
}
