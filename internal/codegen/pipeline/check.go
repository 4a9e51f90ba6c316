package pipeline

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// fitsLayout reports whether a module's layout is the target's, as some version of LLVM spelled it.
func fitsLayout(layout, own *ir.DataLayout) bool {
	if text := layout.String(); text == "" || text == own.String() {
		return true
	}
	differs := func(t *ir.Type) bool {
		return layout.Align(t) != own.Align(t) || layout.AllocSize(t) != own.AllocSize(t)
	}
	return !layout.BigEndian() && layout.AllocaAddrSpace() == 0 && layout.ProgramAddrSpace() == 0 &&
		!slices.ContainsFunc([]*ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.Ptr, ir.Float, ir.Double, ir.X86FP80, ir.FP128}, differs)
}

const smallModel, mediumModel = 1, 3

func codeModel(m *ir.Module) int64 {
	if model, stated := m.Flag("Code Model").IntValue(); stated {
		return model
	}
	return smallModel
}

// checkModule refuses what would change the meaning of a module's code and is not implemented.
func checkModule(target machine.Target, m *ir.Module) error {
	if !fitsLayout(m.Layout, target.Layout()) {
		err := m.Errorf(ir.NoPos, "the data layout %q is not that of %s", m.Layout, target.Name())
		err.Note = target.Name() + " has " + target.Layout().String()
		return err
	}
	if model := codeModel(m); model != smallModel && model != mediumModel {
		return m.Errorf(ir.NoPos, "the module asks for a code model other than small or medium, which is not supported")
	}
	if err := target.Attributes().CheckModule(m); err != nil {
		return err
	}
	return m.MetadataError()
}

// checkFunction does the same for a function.
func checkFunction(target machine.Target, body *ir.Body, calls []*ir.Instruction) error {
	switch fn := body.Function(); {
	case fn.Prologue() != nil:
		return fn.Errorf("prologue data is not supported")
	case fn.GC != "":
		return fn.Errorf("the garbage collector %q is not supported", fn.GC)
	}
	return target.Attributes().CheckBody(body, calls)
}
