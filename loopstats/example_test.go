package loopstats_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/loopstats"
)

func ExampleAnalyze() {
	const source = `
	.globl	add
add:	movups	(%rsi,%rax), %xmm0	# integers, whatever the mnemonic says
	paddd	(%rdi,%rax), %xmm0
	movups	%xmm0, (%rdi,%rax)
	addq	$16, %rax
	cmpq	%rdx, %rax
	jne	add
	ret`
	report, err := loopstats.Analyze(context.Background(), "add.s", []byte(source), loopstats.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, loop := range report.Loops {
		fmt.Println(loop.Function.Name, "loads", loop.Loaded.Int, "int and", loop.Loaded.FP, "fp bytes for", loop.Elements, "elements")
	}
	// Output: add loads 32 int and 0 fp bytes for 4 elements
}

func ExampleAnalyzeModule() {
	module, err := text.Parse("fill.ll", []byte(`
define void @fill(ptr %start, ptr %end, <2 x double> %value) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  store <2 x double> %value, ptr %p
  %next = getelementptr i8, ptr %p, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}`))
	if err != nil {
		log.Fatal(err)
	}
	report, err := loopstats.AnalyzeModule(context.Background(), module, loopstats.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Loops[0].Stored.ByElement.F64, "bytes of f64, stride", report.Loops[0].Streams[0].Stride)
	// Output: 16 bytes of f64, stride 16
}
