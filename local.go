package lathe

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/analysis"
	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/backend"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

// runningHere returns the options for code that is to run on this machine. A module that names no target is
// compiled for this one, and one that names another is refused.
func (o *Options) runningHere(m *ir.Module) (*Options, error) {
	own, here := HostTriple(), *o
	here.Target.Triple = cmp.Or(o.Target.Triple, m.Triple, own)
	if triple := here.Target.triple(m); platformOf(triple) != platformOf(own) {
		return nil, m.Errorf(ir.NoPos, "code for %q cannot run on this machine, which is %s", triple, own)
	}
	return &here, nil
}

// platformOf returns Go's name for where a triple's code runs, or "".
func platformOf(triple string) string {
	if system, ok := x86.SystemOf(triple); ok && system.IsWindows() {
		return "windows/amd64"
	} else if ok {
		return "linux/amd64"
	}
	if target, ok := arm64.ForTriple(triple); ok && target.MacOS != 0 {
		return "darwin/arm64"
	} else if ok {
		return "linux/arm64"
	}
	return ""
}

// withoutBuiltins keeps the compiler from taking a function that is replaced for the C library's of the same name.
// If it must change a module that is shared, it returns a copy.
func withoutBuiltins(m *ir.Module, shared bool, replaced func(name string) bool) (*ir.Module, error) {
	if replaced == nil {
		return m, nil
	}
	for _, fn := range m.Functions() {
		if linkage.Defines(fn.AsGlobal()) || !replaced(fn.Name()) || analysis.Declared(fn).Library == analysis.NotLibrary {
			continue
		}
		if shared {
			if err := m.Verify(); err != nil {
				return nil, err
			}
			own, err := m.Clone()
			if err != nil {
				return nil, err
			}
			return withoutBuiltins(own, false, replaced)
		}
		fn.AddAttr(ir.AttrNoBuiltin)
	}
	return m, nil
}
