package stress

import (
	"fmt"
	"io"
	"runtime/debug"
	"testing"

	"github.com/lathe-ir/lathe"
)

// TestShapesCompile uses so small a stack that a pass which recurses along a shape overflows it.
func TestShapesCompile(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	for _, sh := range shapes() {
		t.Run(sh.name, func(t *testing.T) {
			if err := lathe.CompileSource(t.Context(), io.Discard, sh.name, sh.module(min(sh.size/10, 5000)), lathe.Options{}); err != nil {
				t.Error(err)
			}
			if err := lathe.CompileSource(t.Context(), io.Discard, sh.name, sh.module(100), lathe.Options{VerifyAllocation: true}); err != nil {
				t.Error(err)
			}
		})
	}
}

// BenchmarkGrowth compiles each shape at two sizes. Growth is linear where their ns/step agree.
func BenchmarkGrowth(b *testing.B) {
	for _, sh := range shapes() {
		for _, n := range []int{sh.size / 10, sh.size} {
			b.Run(fmt.Sprint(sh.name, "/", n), func(b *testing.B) {
				module := sh.module(n)
				b.ReportAllocs()
				for b.Loop() {
					if err := lathe.CompileSource(b.Context(), io.Discard, sh.name, module, lathe.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(n), "ns/step")
			})
		}
	}
}
