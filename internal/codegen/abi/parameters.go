package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) assignParameters(fn *ir.Function) {
	a := &l.Parameters
	if l.Signatures.ReturnsInMemory(fn.FunctionType(), fn.CallConv) {
		l.params = append(l.params[:0], Piece{Type: mc.I64, StructResult: true})
		l.target.PlaceArgument(a, l.params, ir.Ptr)
		l.hiddenResult, l.hiddenUnit = l.NewVReg(mc.I64), l.params[0].Unit
	}
	l.params = l.params[:0]
	for i, arg := range l.Body.Args() {
		attributes := fn.Attributes.Param(i)
		l.assign(a, &l.params, i, arg.Type(), attributes)
		if attributes.Has(ir.AttrSRet) {
			l.structResult = arg.AsValue()
		}
		if attributes.Has(ir.AttrByVal) && l.params[len(l.params)-1].Place == ByValue {
			l.slots[arg.ID()] = table.Some(l.incomingSlot(&l.params[len(l.params)-1]))
		}
	}
	l.checkArea(a)
}

// Enter emits the start of the entry block. It runs after all other code is selected, so it knows which
// parameters are used.
func (l *Lowerer) Enter() {
	l.Connect()
	received := append(l.operands[:0], l.forwarded...)
	if l.hiddenResult != 0 {
		received = append(received, mir.Def(l.hiddenResult).In(l.hiddenUnit))
	}
	first := len(received)
	for i := range l.params {
		if p := &l.params[i]; p.Place == InRegister && l.Wanted(l.Body.Arg(int(p.Owner))) {
			received = append(received, mir.Def(l.NewVReg(p.Carried())).In(p.Unit))
		}
	}
	named := len(received)
	if l.SaveArea.IsSome() && l.forwarded == nil {
		received = append(received, l.unnamedRegisters()...)
	}
	l.EmitRaw(mir.OpReceive, 0, received...)
	if l.SaveArea.IsSome() {
		l.target.SaveVariadic(append(l.forwarded, received[named:]...))
	}
	defs := received[first:]
	for i := range l.params {
		p := &l.params[i]
		arg := l.Body.Arg(int(p.Owner))
		if !l.Wanted(arg) {
			continue
		}
		var reg mir.VReg
		if p.Place == InRegister {
			reg, defs = defs[0].VReg(), defs[1:]
		}
		l.receiveParameter(arg, p, reg)
	}
	l.operands = received
	if l.Function.HasSource {
		l.noteParameters()
	}
	l.setStackGuard()
	l.Constants.DefineAtEntry(l.target)
}

// receiveParameter defines one piece of a parameter, which came in reg or else on the stack.
func (l *Lowerer) receiveParameter(arg *ir.Value, p *Piece, reg mir.VReg) {
	if p.Place == ByValue {
		l.Define(arg, l.SlotPointer(l.SlotOf(arg)))
		return
	}
	var source mir.Address
	if p.Place == OnStack {
		if source = mir.StartOf(l.incomingSlot(p)); !p.Special || p.Copied != 0 {
			reg = l.target.Load(source, p.Carried())
			if !l.argumentsChange && p.Carried().Bits() >= 32 {
				l.Remakable()
			}
		}
	}
	if p.Copied != 0 && !p.Attributes.Has(ir.AttrByVal) {
		if source = mir.At(mir.Use(reg), 0); !p.Special {
			reg = l.target.Load(source, p.Type)
		}
	}
	if p.Special {
		from := source // only this copy escapes
		l.special.ReceiveSpecial(arg, p, &from)
	} else {
		l.Receive(arg, p, reg, l.isExtendedBoolean(arg, p.Attributes.Has))
	}
}

// unnamedRegisters returns a definition for each argument register that the named parameters leave.
func (l *Lowerer) unnamedRegisters() (defs []mir.Operand) {
	named := &l.Parameters
	for _, unit := range named.IntegerUnits[min(named.Integers, len(named.IntegerUnits)):] {
		defs = append(defs, mir.Def(l.NewVReg(mc.I64)).In(unit))
	}
	for i := named.Vectors; i < len(named.VectorUnits) && !named.Positional && !l.NoImplicitFloat; i++ {
		defs = append(defs, mir.Def(l.NewVReg(mc.F64.WithLanes(2))).In(named.VectorUnits[i]))
	}
	return defs
}

// forwardVariadicRegisters passes the unnamed argument registers, and their count, on to a musttail call.
func (l *Lowerer) forwardVariadicRegisters(operands []mir.Operand) []mir.Operand {
	if l.forwarded == nil {
		l.forwarded = l.unnamedRegisters()
		if unit, ok := l.Parameters.VectorCount.Get(); ok {
			l.forwarded = append(l.forwarded, mir.Def(l.NewVReg(mc.I32)).In(unit))
		}
	}
	for _, def := range l.forwarded {
		operands = append(operands, PassIn(def.Unit, def.VReg()))
	}
	return operands
}

func (l *Lowerer) ret(ret *ir.Instruction) {
	var value *ir.Value
	if ret.NumOperands() > 0 {
		value = ret.Operand(0)
	}
	if l.tailCallReturning(ret, value) {
		return
	}
	l.checkStackGuard()
	popped := int64(0)
	if l.Parameters.calleePops() {
		popped = l.area(&l.Parameters)
	}
	op, operands := l.target.Return(l.operands[:0], popped)
	if value != nil {
		operands = l.appendResult(operands, value)
	} else if unit, ok := l.Parameters.StructAddress.Get(); ok && l.structResult != nil {
		operands = append(operands, PassIn(unit, l.Reg(l.structResult)))
	}
	l.emitCall(op, mir.Terminator|mir.Exit, operands)
}

// appendResult appends a use for each piece of the function's result that goes in a register.
func (l *Lowerer) appendResult(operands []mir.Operand, value *ir.Value) []mir.Operand {
	fn := l.Body.Function()
	results := l.assignResults(value.Type(), fn.CallConv)
	for i := len(results) - 1; i >= 0; i-- {
		switch p, part := &results[i], JoinedPart(value, results[i].Part); {
		case p.Special:
			l.special.ReturnSpecial(part, p)
		case (l.Machine.ExtendsResults || l.Linkage.System == linkage.Darwin) && !part.IsUndefOrPoison(): // where callers count on the extension
			operands = append(operands, PassIn(p.Unit, l.extended(part, fn.Attributes.Return())))
		case part.Type() == ir.I1 && fn.Attributes.Return().Has(ir.AttrSExt):
			operands = append(operands, PassIn(p.Unit, l.target.Extend(part, true)))
		case !part.IsUndefOrPoison():
			operands = append(operands, PassIn(p.Unit, l.target.Passed(part)))
		}
	}
	return operands
}
