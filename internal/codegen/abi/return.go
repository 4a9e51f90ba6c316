package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// Exits selects the ways out of a function that do not unwind: a return, or a tail call in its place.
type Exits struct {
	sel       *isel.Selector
	target    Target
	special   SpecialPlaces
	machine   *Machine
	fn        *function
	placer    *placer
	transfer  *transfer
	slots     *Slots
	parts     *Parts
	protector *protector
	entry     *Entry
	caller    *caller

	ownResults []Piece
}

func (x *Exits) ret(ret *ir.Instruction) {
	var value *ir.Value
	if ret.NumOperands() > 0 {
		value = ret.Operand(0)
	}
	if x.tailCallReturning(ret, value) {
		return
	}
	x.protector.check()
	popped := int64(0)
	if x.entry.Parameters.calleePops() {
		popped = x.placer.area(&x.entry.Parameters)
	}
	op, operands := x.target.Return(x.transfer.operands[:0], popped)
	if value != nil {
		operands = x.appendResult(operands, value)
	} else if unit, ok := x.entry.Parameters.StructAddress.Get(); ok && x.entry.structResult != nil {
		operands = append(operands, PassIn(unit, x.sel.Reg(x.entry.structResult)))
	}
	x.transfer.emit(op, mir.Terminator|mir.Exit, operands)
}

// appendResult appends a use for each piece of the function's result that goes in a register.
func (x *Exits) appendResult(operands []mir.Operand, value *ir.Value) []mir.Operand {
	fn := x.sel.Body.Function()
	results := x.placer.assignResults(value.Type(), fn.CallConv)
	for i := len(results) - 1; i >= 0; i-- {
		switch p, part := &results[i], JoinedPart(value, results[i].Part); {
		case p.Special:
			x.special.ReturnSpecial(part, p)
		case (x.machine.ExtendsResults || x.sel.Linkage.System == linkage.Darwin) && !part.IsUndefOrPoison(): // where callers count on the extension
			operands = append(operands, PassIn(p.Unit, x.parts.extended(part, fn.Attributes.Return())))
		case part.Type() == ir.I1 && fn.Attributes.Return().Has(ir.AttrSExt):
			operands = append(operands, PassIn(p.Unit, x.target.Extend(part, true)))
		case !part.IsUndefOrPoison():
			operands = append(operands, PassIn(p.Unit, x.target.Passed(part)))
		}
	}
	return operands
}
