package loopstats_test

import (
	"fmt"
	"testing"

	"github.com/lathe-ir/lathe/loopstats"
)

func TestMoreSectionsThanASymbolCanName(t *testing.T) {
	const source = ".macro m; .section .text.\\@; .globl f\\@; f\\@: ret; .endm; .rept 66000; m; .endr; .section .text.last; .globl last; last: jmp last"
	report, err := loopstats.Analyze(t.Context(), "many.s", []byte(source), loopstats.Options{})
	if err != nil || len(loopsOf(t, report, "last")) != 1 {
		t.Error(err)
	}
}

// nest returns loops that each hold the next, and load once. The innermost can go on to the next round of any.
func nest(depth int) []byte {
	text := []byte("f:\n")
	for i := range depth {
		text = fmt.Appendf(text, ".L%d: addsd (%%rdi), %%xmm0\n", i)
	}
	for i := range depth {
		text = fmt.Appendf(text, "jo .L%d\n", i)
	}
	for i := depth - 1; i >= 0; i-- {
		text = fmt.Appendf(text, "decq %%rsi; jne .L%d\n", i)
	}
	return append(text, "ret\n"...)
}

func TestEdgesOutOfManyLoops(t *testing.T) {
	const depth = 50
	report, err := loopstats.Analyze(t.Context(), "nest.s", nest(depth), loopstats.Options{})
	if err != nil || len(report.Loops) != depth {
		t.Fatal(report, err)
	}
	for i, loop := range report.Loops[:depth-1] {
		if loop.Depth != i+1 || loop.Min.Instructions != 1 || loop.Instructions != 3 || loop.Loaded.FP != 8 {
			t.Errorf("loop %d is %+v", i, loop)
		}
	}
}

func BenchmarkNest(b *testing.B) {
	for _, depth := range []int{1000, 10_000} {
		object := assemble(b, nest(depth))
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			for b.Loop() {
				if _, err := loopstats.Analyze(b.Context(), "nest.o", object, loopstats.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
