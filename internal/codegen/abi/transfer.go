package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// transfer emits the instructions that call, return or jump to a function, whose lists of operands are long.
type transfer struct {
	sel    *isel.Selector
	target Transfers
	// operands is the latest one's list, kept for its memory.
	operands []mir.Operand
}

// direct starts a call of a global. If that is nil or belongs to no module, it calls the library function of that name.
func (t *transfer) direct(global *ir.Global, name string, tail bool) (mc.Opcode, []mir.Operand) {
	var ref mir.Ref
	if global != nil && global.Index() >= 0 {
		ref = mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index())}
	} else {
		global, ref = nil, t.sel.Func.NewExternal(name, mc.NoVariant)
	}
	return t.target.DirectCall(t.operands[:0], ref, t.sel.Linkage.Access(global), tail)
}

func (t *transfer) emit(op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	t.sel.EmitRaw(op, flags, operands...)
	if len(operands) > 0 && operands[0].Flags&mir.InAddress != 0 {
		t.sel.Last().Type = mc.I64
	}
	t.operands = operands
}

// PassIn returns the operand by which a call or return takes reg in a unit.
func PassIn(unit mir.Unit, reg mir.VReg) mir.Operand { return mir.Use(reg).In(unit).With(mir.Implicit) }
