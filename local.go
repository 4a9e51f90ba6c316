package lathe

import (
	"cmp"
	"runtime"

	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/backend"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

// runningHere returns the options for code that is to run on this machine. A module that names no target is
// compiled for this one, and one that names another is refused.
func (o *Options) runningHere(m *ir.Module) (*Options, error) {
	own, supports := defaultTriple, x86.Supports
	if runtime.GOARCH == "arm64" {
		own, supports = arm64.Triple, arm64.Supports
	}
	here := *o
	here.Target.Triple = cmp.Or(o.Target.Triple, m.Triple, own)
	if triple := here.Target.triple(m); !supports(triple) || !linkage.IsLinux(triple) {
		return nil, m.Errorf(ir.NoPos, "code for %q cannot run on this machine, which is %s", triple, own)
	}
	return &here, nil
}
