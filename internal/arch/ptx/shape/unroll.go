package shape

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/ir"
)

// ForbidsUnrolling reports whether a loop's closing branch says that it must stay rolled.
func ForbidsUnrolling(branch *ir.Instruction) bool {
	return loop.HintsOf(branch).Unroll == loop.Forbidden
}

// Unroll lets the loads of several iterations of a grid-stride loop be in flight at once. ptxas does
// that only where it can count the iterations.
func (s *Shaper) Unroll() {
	if !s.body.Function().Attributes.Has(ir.AttrOptNone) {
		s.loops.UnrollAhead(s.editing(), readsGlobalMemory)
	}
}

func readsGlobalMemory(load *ir.Instruction) bool {
	return analysis.IsPlainAccess(load) && machine.SpaceOf(load.Pointer()).Writable() == machine.Global
}

// editing returns the body as the optimiser's passes take it. It folds nothing, since a folded constant might not be legal.
func (s *Shaper) editing() *edit.Function {
	s.function.Begin(s.body)
	s.function.B.NoFold = true
	return &s.function
}
