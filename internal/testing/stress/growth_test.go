package stress

import (
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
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

// promoted returns the body of a module's one function after mem2reg, and how many allocas are left.
func promoted(t *testing.T, module []byte) (body *ir.Body, allocas int) {
	t.Helper()
	m, err := text.Parse("variables.ll", module)
	if err != nil {
		t.Fatal(err)
	}
	body = m.Functions()[0].Body()
	transform.PromoteAllocas(body)
	if err := body.Verify(); err != nil {
		t.Fatal(err)
	}
	return body, len(slices.Collect(body.Allocas()))
}

// TestPromotionWithoutLiveRanges has so many variables live across so many blocks that most get their phis from the
// dominance frontiers. Every other one is overwritten, inside a loop that runs once.
func TestPromotionWithoutLiveRanges(t *testing.T) {
	const pairs = 2000
	body, allocas := promoted(t, shape{write: repeating("define i64 @f() {\n%x0 = add i64 0, 0",
		"%a# = alloca i64\nstore i64 1, ptr %a#\n%k# = alloca i64\nstore i64 1000, ptr %k#", "br label %b0",
		"b#: br i1 true, label %t#, label %m#\nt#: store i64 2, ptr %a#\nbr label %m#\n"+
			"m#: br i1 false, label %u#, label %l#\nu#: store i64 0, ptr %k#\nbr label %l#\nl#: br i1 false, label %b#, label %b^",
		"b#:", "%v# = load i64, ptr %a#\n%w# = load i64, ptr %k#\n%s# = add i64 %v#, %w#\n%x^ = add i64 %x#, %s#", finish)}.module(pairs))
	transform.SimplifyCFG(body)
	transform.FoldConstants(body)
	if want := fmt.Sprint("ret i64 ", 1002*pairs, "\n"); allocas != 0 || !strings.Contains(body.String(), want) {
		t.Errorf("there are %d allocas and %d blocks, want none and only %q", allocas, len(body.Blocks()), want)
	}
}

// TestPromotionStopsHalfWay stores to each variable under so many conditions that some stay in memory.
func TestPromotionStopsHalfWay(t *testing.T) {
	const variables = 1000
	_, allocas := promoted(t, shape{write: repeating("define i64 @f(i1 %c, i64 %x0) {", "%a# = alloca i64\nstore i64 0, ptr %a#", "br label %b0",
		"b#: br i1 %c, label %b^, label %j#\nk#: br label %j#\nj^: br label %k#", "b#:", "store i64 ^, ptr %a#",
		"br label %j#\nj0:", "%v# = load i64, ptr %a#\n%x^ = add i64 %x#, %v#", finish)}.module(variables))
	if allocas == 0 || allocas == variables {
		t.Errorf("there are %d allocas, want some of the %d", allocas, variables)
	}
}
