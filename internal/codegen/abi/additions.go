package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// CallProfiler follows Entry.Emit, and calls the function that -pg asks for, if any.
func (l *Lowerer) CallProfiler() {
	if name := l.Function.Additions.Profiler; name != "" && !l.Function.HasAttribute(ir.AttrNaked) {
		// It finds both return addresses through the frame pointer.
		l.Func.Frame.FramePointer = true
		l.Library.Call(name)
	}
}

// wipeable returns the units that "zero-call-used-regs" may clear, given which of them the code uses.
// Class zero has the general registers.
func (l *Lowerer) wipeable() (units mir.UnitSet) {
	wipe, classes := l.Function.Additions.Wipe, l.Func.Classes
	if !wipe.Any {
		return 0
	}
	if wipe.OnlyGeneral || l.NoImplicitFloat {
		classes = classes[:1]
	}
	for _, class := range classes {
		units |= class.Units
	}
	if c := l.Entry.Parameters.Convention; wipe.OnlyArguments {
		arguments := mir.Units(c.IntegerUnits...) | mir.Units(c.VectorUnits...)
		if count, ok := c.VectorCount.Get(); ok {
			arguments |= 1 << count
		}
		units &= arguments
	}
	return units &^ l.Entry.Parameters.Saved
}
