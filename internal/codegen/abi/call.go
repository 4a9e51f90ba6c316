package abi

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Call selects a call instruction.
func (l *Lowerer) Call(call *ir.Instruction) {
	switch {
	case call == l.made:
		// A return that only this call led to may still name its result.
		l.Result(l.NewVReg(mc.I64))
	case call.Intrinsic() != ir.NotIntrinsic:
		l.target.Intrinsic(call)
	case call.Callee().Kind() == ir.KindInlineAsm:
		l.target.InlineAsm(call)
	case call.TailKind() == ir.MustTail:
		l.Refuse("this musttail call cannot be made a tail call")
	default:
		op, operands := l.prepareCall(call)
		l.receiveResults(call, op, mir.Call|l.tracking(call), operands)
	}
}

// assignArguments puts the places of a call's arguments in l.args.
func (l *Lowerer) assignArguments(call *ir.Instruction) *Assigner {
	a := &l.call
	if !l.start(a, call.CallConv(), call.FunctionType()) {
		l.Refuse("the calling convention %s is not supported", call.CallConv())
	}
	if bundles := call.Bundles(); len(bundles) > 0 {
		l.Refuse("the operand bundle %q is not supported", bundles[0].Tag)
	}
	var declared []*ir.AttributeSet
	if callee := call.CalledFunction(); callee != nil {
		declared = callee.Attributes.Params()
	}
	l.args = l.args[:0]
	for i := range call.NumArgs() {
		attributes := call.Attributes().Param(i)
		if i < len(declared) && declared[i] != attributes && placesArgument(declared[i]) && !placesArgument(attributes) {
			attributes = declared[i]
		}
		l.assign(a, &l.args, i, call.Arg(i).Type(), attributes)
	}
	if a.StackSize > 0 {
		l.checkArea(a)
	}
	return a
}

func placesArgument(attributes *ir.AttributeSet) bool {
	return attributes.Has(ir.AttrZExt) || attributes.Has(ir.AttrSExt) || attributes.Has(ir.AttrByVal) ||
		attributes.Has(ir.AttrNest) || attributes.Has(ir.AttrSRet)
}

// prepareCall stores the stack arguments, and returns the call's opcode and all its operands except the results.
func (l *Lowerer) prepareCall(call *ir.Instruction) (op mc.Opcode, operands []mir.Operand) {
	a, frame := l.assignArguments(call), &l.Func.Frame
	frame.HasCalls = true
	frame.ReturnsTwice = frame.ReturnsTwice || call.HasFnAttr(ir.AttrReturnsTwice)
	area := l.area(a)
	frame.OutgoingSize = max(frame.OutgoingSize, int32(area))
	if a.StackAlign > l.Machine.StackAlign {
		frame.OutgoingAlign = max(frame.OutgoingAlign, uint32(a.StackAlign))
	}
	l.copyArguments(call)
	if a.StackSize > 0 {
		l.storeArguments(call, mir.Reserved(l.Machine.StackPointer))
	}
	if global := call.Callee().AsGlobal(); global != nil && !global.IsThreadLocal() {
		op, operands = l.directCall(global, global.Name(), false)
	} else {
		op, operands = l.target.IndirectCall(l.operands[:0], call.Callee())
	}
	l.reportForbidden(call)
	if l.Function.HasSource {
		l.noteCall(call, false)
	}
	kept := a.Kept
	if l.savesNothing(call) {
		if kept, frame.CallsClobberAll = 0, true; call.Opcode() == ir.OpInvoke {
			l.Refuse("an invoke of a function that preserves no register is not supported")
		}
	}
	l.operands = append(l.appendArguments(operands, call, a), l.Func.NewClobbers(l.Allocatable&^kept))
	if a.calleePops() {
		l.operands = append(l.operands, mir.Imm(int32(area)).With(mir.Implicit))
	}
	return op, l.operands
}

// copyArguments makes the copies that are passed by address. That may take a call, so it comes before the stores.
func (l *Lowerer) copyArguments(call *ir.Instruction) {
	for i := range l.args {
		if p := &l.args[i]; p.Copied != 0 {
			p.copy = l.copyArgument(JoinedPart(call.Arg(int(p.Owner)), p.Part), p)
		}
	}
}

// copyArgument returns the address of a temporary copy of an argument.
func (l *Lowerer) copyArgument(v *ir.Value, p *Piece) mir.VReg {
	align := max(l.Machine.StackAlign, p.Align, int64(p.Attributes.Int(ir.AttrAlign)))
	if p.Type.IsVector() {
		align = max(align, p.Copied)
	}
	l.checkStackAlign(align)
	copied := l.target.AlignUp(mir.InSlot(l.Temporary(round.Up(p.Copied, align)+align)), align)
	if address := mir.At(mir.Use(copied), 0); p.Attributes.Has(ir.AttrByVal) {
		l.copyBytes(address, l.target.Address(v), p.Copied)
	} else {
		l.target.StoreValue(address, v)
	}
	return copied
}

// storeArguments writes the arguments that go on the stack, which starts at base.
func (l *Lowerer) storeArguments(call *ir.Instruction, base mir.Operand) {
	for i := range l.args {
		p := &l.args[i]
		if p.Place == InRegister {
			continue
		}
		address, value := l.target.Offset(mir.At(base, 0), p.Offset), JoinedPart(call.Arg(int(p.Owner)), p.Part)
		switch {
		case p.Copied != 0:
			l.target.Store(address, mc.I64, isel.Register(p.copy, mc.I64))
		case p.Place == ByValue:
			l.copyBytes(address, l.target.Address(value), p.Size)
		case value.IsUndefOrPoison():
		case isel.IsInteger(p.Type) && p.Packed && p.Size < 4:
			l.target.Store(address, IntegerOfSize(p.Size), isel.Register(l.extended(value, p.Attributes), IntegerOfSize(p.Size)))
		case isel.IsInteger(p.Type) && p.Type.Bits() < 32:
			l.target.Store(address, mc.I32, isel.Register(l.extended(value, p.Attributes), mc.I32))
		default:
			l.target.StoreValue(address, value)
		}
	}
}

// extended returns an argument, widened to 32 bits if its attributes ask for that.
func (l *Lowerer) extended(v *ir.Value, attributes *ir.AttributeSet) mir.VReg {
	if signed := attributes.Has(ir.AttrSExt); (signed || attributes.Has(ir.AttrZExt)) && v.Type().IsInt() {
		return l.target.Extend(v, signed)
	}
	if v.IsLocal() {
		return l.Reg(v)
	}
	return l.target.Passed(v)
}

// appendArguments appends a use for each argument that goes in a register.
func (l *Lowerer) appendArguments(operands []mir.Operand, call *ir.Instruction, a *Assigner) []mir.Operand {
	for i := range l.args {
		p := &l.args[i]
		switch value := JoinedPart(call.Arg(int(p.Owner)), p.Part); {
		case p.Place != InRegister:
		case p.Copied != 0:
			operands = append(operands, PassIn(p.Unit, p.copy))
		case !value.IsUndefOrPoison() || value.Type() == ir.I1:
			operands = append(operands, PassIn(p.Unit, l.extended(value, p.Attributes)))
			if a.Variadic && a.Positional && slices.Contains(a.VectorUnits, p.Unit) {
				// A variadic callee may look for a float in either register.
				bits := l.Must(l.OpFor(ir.OpBitCast), mc.I64, isel.Register(l.target.Passed(value), mc.F64))
				operands = append(operands, PassIn(a.IntegerUnits[slices.Index(a.VectorUnits, p.Unit)], bits))
			}
		}
	}
	if unit, ok := a.VectorCount.Get(); ok && a.Variadic {
		operands = append(operands, PassIn(unit, l.target.Number(int64(a.Vectors), mc.I32)))
	}
	return operands
}

// PassIn returns the operand by which a call or return takes reg in a unit.
func PassIn(unit mir.Unit, reg mir.VReg) mir.Operand { return mir.Use(reg).In(unit).With(mir.Implicit) }

// directCall calls a global. If that is nil or belongs to no module, it calls the library function of that name.
func (l *Lowerer) directCall(global *ir.Global, name string, tail bool) (mc.Opcode, []mir.Operand) {
	var ref mir.Ref
	if global != nil && global.Index() >= 0 {
		ref = mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index())}
	} else {
		global, ref = nil, l.Func.NewExternal(name, mc.NoVariant)
	}
	return l.target.DirectCall(l.operands[:0], ref, l.Linkage.Access(global), tail)
}

// CallLibrary calls a function of integers whose result is not needed.
func (l *Lowerer) CallLibrary(name string, args ...mir.VReg) {
	op, operands := l.directCall(nil, name, false)
	for i, arg := range args {
		operands = append(operands, PassIn(l.library.IntegerUnits[i], arg))
	}
	frame := &l.Func.Frame
	frame.HasCalls, frame.OutgoingSize = true, max(frame.OutgoingSize, int32(l.area(&Assigner{Convention: l.library})))
	l.emitCall(op, mir.Call, append(operands, l.LibraryClobbers()))
}

// LibraryClobbers returns the operand for what a call with the C convention destroys.
func (l *Lowerer) LibraryClobbers() mir.Operand {
	return l.Func.NewClobbers(l.Allocatable &^ l.library.Kept)
}

func (l *Lowerer) emitCall(op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	l.EmitRaw(op, flags, operands...)
	if len(operands) > 0 && operands[0].Flags&mir.InAddress != 0 {
		l.Last().Type = mc.I64
	}
	l.operands = operands
}

// receiveResults emits an instruction with those operands, which also defines the results of call.
func (l *Lowerer) receiveResults(call *ir.Instruction, op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	results, first := l.assignResults(call.Type(), call.CallConv()), len(operands)
	for i := range results {
		if p := &results[i]; p.Place == InRegister {
			operands = append(operands, mir.Def(l.NewVReg(p.Type)).In(p.Unit).With(mir.Implicit))
		}
	}
	l.emitCall(op, flags, operands)
	defs := operands[first:]
	for i := range results {
		if p := &results[i]; p.Special {
			l.special.ReceiveSpecial(call.AsValue(), p, nil)
		} else {
			l.Receive(call.AsValue(), p, defs[0].VReg(), l.isExtendedBoolean(call.AsValue(), call.HasReturnAttr))
			defs = defs[1:]
		}
	}
}
