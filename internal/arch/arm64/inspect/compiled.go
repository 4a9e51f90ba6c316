package inspect

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/syntax"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/compiled"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/ir"
)

// A Recorder is a compiled.Recorder that prints with the target's syntax.
type Recorder struct{ compiled.Recorder }

// Reset starts a function.
func (r *Recorder) Reset(machine *routine.Machine, body *ir.Body, pools *mir.Pools, printer *syntax.Printer) {
	r.Recorder.Reset(machine, body, pools, printer, &printer.Label)
}
