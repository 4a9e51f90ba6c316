package backend

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// CheckRunnable implements machine.Target.
func (Target) CheckRunnable(fn *ir.Function, features mc.Features) error {
	return machine.RefuseLacking(&isa.Set, fn, subtarget.HostLacks(features))
}
