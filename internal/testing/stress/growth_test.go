package stress

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

// TestShapesCompile uses so small a stack that a pass which recurses along a shape overflows it.
func TestShapesCompile(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	for _, sh := range shapes() {
		t.Run(sh.name, func(t *testing.T) {
			if err := lathe.CompileSource(t.Context(), io.Discard, sh.name, sh.module(min(sh.size/10, 3000)), lathe.Options{}); err != nil {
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

// TestPromotionStopsHalfWay has so many variables live across so many blocks that some stay in memory.
func TestPromotionStopsHalfWay(t *testing.T) {
	const variables = 4000
	module := shape{write: repeating("define i64 @f(i1 %c, i64 %x0) {", "%a# = alloca i64\nstore i64 0, ptr %a#", "br label %b0",
		"b#: br i1 %c, label %t#, label %b^\nt#: store i64 ^, ptr %a#\nbr label %b^",
		"b#:", "%v# = load i64, ptr %a#\n%x^ = add i64 %x#, %v#", finish)}.module(variables)
	m, err := text.Parse("variables.ll", module)
	if err != nil {
		t.Fatal(err)
	}
	body := m.Functions()[0].Body()
	transform.PromoteAllocas(body)
	left := len(slices.Collect(body.Allocas()))
	if phis := strings.Count(body.String(), " = phi "); left == 0 || phis == 0 || left+phis != variables {
		t.Errorf("there are %d allocas and %d phis, want some of each and %d in all", left, phis, variables)
	}
	if err := body.Verify(); err != nil {
		t.Error(err)
	}
}
