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
	report, err := loopstats.Analyze(context.Background(), "sum.s", []byte(source), loopstats.Options{Listing: true})
	if err != nil {
		log.Fatal(err)
	}
	if err := render.Annotate(os.Stdout, report); err != nil {
		log.Fatal(err)
	}
	// Output:
	// sum: loop at 0x0, depth 1
	//   0x0  addsd (%rdi), %xmm0  f64, f64  loaded 8 f64; processed 8 f64; flops 1 f64
	//   0x4  addq $8, %rdi        i64       processed 8 control
	//   0x8  cmpq %rsi, %rdi      i64, i64  processed 8 control
	//   0xb  jne 0x0
	//
	//   loaded     8 (f64 8)
	//   stored     0
	//   processed  8 (f64 8), and control 16
	//   flops      1 (f64 1), 0.12 for each data byte
	//   elements   1
	//   stream     (%rdi): f64, stride +8, loads 8
}
