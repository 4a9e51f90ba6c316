package transform

import (
	"sync"

	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/ir"
)

var idlePasses = sync.Pool{New: func() any { return new(optimize.Passes) }}

func run(body *ir.Body, pass *optimize.Pass) bool {
	p := idlePasses.Get().(*optimize.Passes)
	p.KeepNames = body.IsResident()
	p.Begin(body)
	changed := p.Run(pass)
	idlePasses.Put(p)
	return changed
}

// PromoteAllocas turns the allocas that are only loaded and stored, always as one type, into SSA values.
// It leaves a function that calls setjmp as it is, and some variables where thousands are live across thousands of blocks.
// A variable's #dbg_declare becomes a #dbg_value at each new definition.
func PromoteAllocas(body *ir.Body) bool { return run(body, optimize.FindPass("mem2reg")) }

// A Promoter does the work of [PromoteAllocas], and keeps its memory from one body to the next.
// The zero value is ready to use, by one goroutine.
type Promoter struct{ passes optimize.Passes }

// Run is [PromoteAllocas]. With nothing to promote, it looks only at the allocas and some of their uses.
func (p *Promoter) Run(body *ir.Body) bool { return p.passes.Promote(body) }

// FoldConstants folds constants, loads of constant variables and identities, then removes dead code.
func FoldConstants(body *ir.Body) bool {
	folded := RemoveCommonSubexpressions(body)
	return RemoveDeadCode(body) || folded
}

// RemoveCommonSubexpressions replaces repeated operations and loads, and forwards stores. The same walk folds and simplifies.
func RemoveCommonSubexpressions(body *ir.Body) bool { return run(body, optimize.FindPass("gvn")) }

// RemoveDeadCode erases the instructions on which no side effect or terminator depends, cycles of phis included, and the
// variables that are never read. A debug record of an erased value holds poison.
func RemoveDeadCode(body *ir.Body) bool { return run(body, optimize.FindPass("adce")) }

// SimplifyCFG folds branches, erases unreachable blocks, joins blocks and bypasses empty ones, threads jumps, and makes
// selects and switches. An unreachable block whose address is taken is left empty.
func SimplifyCFG(body *ir.Body) bool { return run(body, optimize.FindPass("simplifycfg")) }
