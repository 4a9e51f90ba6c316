package transform

import (
	"context"
	"runtime"

	"github.com/lathe-ir/lathe/internal/arch/baseline"
	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/optimize/expand"
	"github.com/lathe-ir/lathe/ir"
)

// Optimize runs the whole optimiser on a valid module, as opt -O2 does. Every function gets a new body, and the globals
// that nothing needs are erased.
func Optimize(m *ir.Module) error {
	if lowering := (expand.Options{}); lowering.Needed(m) {
		if _, err := lowering.InPlace(m); err != nil {
			return err
		}
	}
	if err := m.MaterializeAll(); err != nil {
		return err
	}
	program, err := optimize.Run(m, optimize.Options{
		Context: context.Background(), Jobs: runtime.GOMAXPROCS(0), KeepNames: true, Processors: baseline.Compare(m.Triple),
		LibraryMaths: baseline.IsCPU(m.Triple),
	})
	if err != nil {
		return err
	}
	program.Install(true)
	if err := m.Materialize(); err != nil {
		return err
	}
	var finisher optimize.Finisher
	for _, f := range m.Functions() {
		if f.Body() != nil {
			finisher.Finish(f.Body(), program)
		}
	}
	RemoveDeadGlobals(m)
	return m.MetadataError()
}
