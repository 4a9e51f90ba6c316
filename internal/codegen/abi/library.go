package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// Library calls the functions of the run-time library, which the IR does not name.
type Library struct {
	sel        *isel.Selector
	target     Values
	placer     *placer
	transfer   *transfer
	convention *Convention
}

// Call calls a function of integers whose result is not needed.
func (lib *Library) Call(name string, args ...mir.VReg) {
	op, operands := lib.transfer.direct(nil, name, false)
	for i, arg := range args {
		operands = append(operands, PassIn(lib.convention.IntegerUnits[i], arg))
	}
	frame := &lib.sel.Func.Frame
	frame.HasCalls, frame.OutgoingSize = true, max(frame.OutgoingSize, int32(lib.placer.area(&Assigner{Convention: lib.convention})))
	lib.transfer.emit(op, mir.Call, append(operands, lib.Clobbers()))
}

// Clobbers returns the operand for what a call with the C convention destroys.
func (lib *Library) Clobbers() mir.Operand {
	return lib.sel.Func.NewClobbers(lib.sel.Allocatable &^ lib.convention.Kept)
}

// CallTrapFunction selects llvm.trap, llvm.debugtrap or llvm.ubsantrap as a call of the function that its
// "trap-func-name" names. It reports whether there is one.
func (lib *Library) CallTrapFunction(trap *ir.Instruction) bool {
	name, _ := trap.Attributes().Fn().Lookup("trap-func-name")
	switch {
	case name == "":
		return false
	case trap.NumArgs() > 0:
		lib.Call(name, lib.target.Extend(trap.Arg(0), false))
	default:
		lib.Call(name)
	}
	return true
}
