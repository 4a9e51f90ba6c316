package lower

import (
	"math"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) call(call *ir.Instruction) {
	switch {
	case call == l.function.tailCall:
		// The terminator has made it. A return that only it led to may still name its result.
		l.Result(l.NewVReg(mc.I64))
	case call.Intrinsic() != ir.NotIntrinsic:
		l.intrinsic(call)
	case call.Callee().Kind() == ir.KindInlineAsm:
		l.inlineAsm(call)
	case call.TailKind() == ir.MustTail:
		l.refuse("this musttail call cannot be made a tail call")
	default:
		op, operands := l.prepareCall(call)
		l.receiveResults(call, op, mir.Call, operands)
	}
}

// assignArguments puts the places of a call's arguments in l.args.
func (l *Lowerer) assignArguments(a *assigner, call *ir.Instruction) {
	if a.start(call.CallConv(), call.FunctionType()); a.convention == nil {
		l.refuse("the calling convention %s is not supported", call.CallConv())
	}
	if bundles := call.Bundles(); len(bundles) > 0 {
		l.refuse("the operand bundle %q is not supported", bundles[0].Tag)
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
	if a.stackSize > 0 {
		l.checkArea(a)
	}
}

func (l *Lowerer) checkArea(a *assigner) {
	limit := int64(maxFoldedOffset)
	if a.calleePops {
		limit = math.MaxInt16
	}
	if a.area() > limit {
		l.refuse("the arguments take more than %d bytes of stack", limit)
	}
}

func placesArgument(attributes *ir.AttributeSet) bool {
	return attributes.Has(ir.AttrZExt) || attributes.Has(ir.AttrSExt) || attributes.Has(ir.AttrByVal) || attributes.Has(ir.AttrNest)
}

// prepareCall stores the stack arguments, and returns the call's opcode and its operands but for the results.
func (l *Lowerer) prepareCall(call *ir.Instruction) (mc.Opcode, []mir.Operand) {
	var a assigner
	l.assignArguments(&a, call)
	frame := &l.Func.Frame
	frame.HasCalls = true
	frame.ReturnsTwice = frame.ReturnsTwice || call.HasFnAttr(ir.AttrReturnsTwice)
	if a.area() > 0 || a.convention != &systemV {
		frame.OutgoingSize = max(frame.OutgoingSize, int32(a.area()))
		if a.stackAlign > machine.StackAlign {
			frame.OutgoingAlign = max(frame.OutgoingAlign, uint32(a.stackAlign))
		}
		l.storeArguments(call, mir.Reserved(isa.RSP))
	}
	op, operands := l.callTarget(call.Callee())
	l.operands = append(l.appendArguments(operands, call, &a), l.clobbersOf(a.convention))
	if a.calleePops {
		l.operands = append(l.operands, mir.Imm(int32(a.area())).With(mir.Implicit))
	}
	return op, l.operands
}

// storeArguments writes the arguments that go on the stack, which starts at base.
func (l *Lowerer) storeArguments(call *ir.Instruction, base mir.Operand) {
	// Copying may take a call, so it comes first.
	for i := range l.args {
		if p := &l.args[i]; p.copied != 0 {
			p.copy = l.copyArgument(pieceOf(call.Arg(int(p.owner)), p.part), p)
		}
	}
	for i := range l.args {
		p := &l.args[i]
		address, value := mir.At(base, int32(p.offset)), pieceOf(call.Arg(int(p.owner)), p.part)
		switch {
		case p.copied != 0 && p.place == onStack:
			l.storeTo(address, mc.I64, isel.Register(p.copy, mc.I64))
		case p.place == byValue:
			l.copyBytes(address, l.address(value), p.size)
		case p.place != onStack || value.IsUndefOrPoison():
		case isInteger(p.typ) && p.typ.Bits() < 32:
			l.storeTo(address, mc.I32, isel.Register(l.extended(value, p.attributes), mc.I32))
		default:
			l.storeValue(address, value)
		}
	}
}

// copyArgument returns the address of a temporary copy of an argument.
func (l *Lowerer) copyArgument(v *ir.Value, p *piece) mir.VReg {
	align := max(machine.StackAlign, int64(p.attributes.Int(ir.AttrAlign)))
	if p.typ.IsVector() {
		align = max(align, p.copied)
	}
	copied := l.roundUp(mir.InSlot(l.temporary(round.Up(p.copied, align)+align)), align)
	if address := mir.At(mir.Use(copied), 0); p.attributes.Has(ir.AttrByVal) {
		l.copyBytes(address, l.address(v), p.copied)
	} else {
		l.storeValue(address, v)
	}
	return copied
}

func (l *Lowerer) storeValue(address mir.Address, v *ir.Value) {
	if typ := isel.TypeOf(v.Type()); typ == mc.F80 {
		l.pushX87(v, maxX87Depth)
		l.x87At(isa.ST_FP80m, address, typ)
	} else {
		l.storeTo(address, typ, isel.Shared(v))
	}
}

// extended returns an argument, widened to 32 bits if its attributes ask for that.
func (l *Lowerer) extended(v *ir.Value, attributes *ir.AttributeSet) mir.VReg {
	if signed := attributes.Has(ir.AttrSExt); (signed || attributes.Has(ir.AttrZExt)) && v.Type().IsInt() {
		return l.extendTo32(v, signed)
	}
	return l.passed(v)
}

// appendArguments appends a use for each argument that goes in a register.
func (l *Lowerer) appendArguments(operands []mir.Operand, call *ir.Instruction, a *assigner) []mir.Operand {
	for i := range l.args {
		p := &l.args[i]
		switch value := pieceOf(call.Arg(int(p.owner)), p.part); {
		case p.place != inRegister:
		case p.copied != 0:
			operands = append(operands, passIn(p.unit, p.copy))
		case !value.IsUndefOrPoison() || value.Type() == ir.I1:
			reg := l.extended(value, p.attributes)
			operands = append(operands, passIn(p.unit, reg))
			if a.variadic && a.positional && p.unit >= machine.XMM0 {
				// The callee may look for it in either register.
				bits := l.Must(l.OpFor(ir.OpBitCast), mc.I64, isel.Register(l.passed(value), mc.F64))
				operands = append(operands, passIn(a.convention.integers[p.unit-machine.XMM0], bits))
			}
		}
	}
	if a.variadic && !a.positional {
		operands = append(operands, passIn(machine.RAX, l.integer(int64(a.vectors), mc.I32)))
	}
	return operands
}

func passIn(unit mir.Unit, reg mir.VReg) mir.Operand { return mir.Use(reg).In(unit).With(mir.Implicit) }

// callTarget returns the form of call that reaches callee, and its explicit operands.
func (l *Lowerer) callTarget(callee *ir.Value) (mc.Opcode, []mir.Operand) {
	operands := l.operands[:0]
	if global := callee.AsGlobal(); global != nil && !global.IsThreadLocal() {
		return l.directTarget(global, global.Name())
	}
	if load := l.covered(callee, ir.OpLoad); load != nil {
		return isa.CALL64m, l.address(load.Pointer()).AppendTo(operands)
	}
	return isa.CALL64r, append(operands, l.Use(callee))
}

// directTarget is callTarget for a global or, if that is nil or in no module, the library function of that name.
func (l *Lowerer) directTarget(global *ir.Global, name string) (mc.Opcode, []mir.Operand) {
	var ref mir.Ref
	if global != nil && global.Index() >= 0 {
		ref = mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index())}
	} else {
		global, ref = nil, l.Func.NewExternal(name, mc.NoVariant)
	}
	switch access := l.options.Linkage.Access(global); {
	case access.CallThroughGOT:
		ref.Variant = mc.GOTPCREL
		return isa.CALL64m, l.pcRelative(ref).AppendTo(l.operands[:0])
	case !access.Local:
		ref.Variant = mc.PLT
	}
	return isa.CALL64pcrel32, append(l.operands[:0], l.Func.NewRef(ref))
}

// callLibrary calls a function of integers whose result is not needed.
func (l *Lowerer) callLibrary(name string, args ...mir.VReg) {
	op, operands := l.directTarget(nil, name)
	for i, arg := range args {
		operands = append(operands, passIn(systemVIntegers[i], arg))
	}
	l.Func.Frame.HasCalls = true
	l.emitCall(op, mir.Call, append(operands, l.clobbersOf(&systemV)))
}

func (l *Lowerer) emitCall(op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	l.EmitRaw(op, flags, operands...)
	if op == isa.CALL64m || op == isa.JMP64m {
		l.Last().Type = mc.I64
	}
	l.operands = operands
}

// receiveResults emits an instruction with those operands, which also defines the results of call.
func (l *Lowerer) receiveResults(call *ir.Instruction, op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	results, first := l.assignResults(call.Type(), call.CallConv()), len(operands)
	for i := range results {
		if p := &results[i]; p.place == inRegister {
			operands = append(operands, mir.Def(l.NewVReg(p.typ)).In(p.unit).With(mir.Implicit))
		}
	}
	l.emitCall(op, flags, operands)
	defs := operands[first:]
	for i := range results {
		if p := &results[i]; p.place == onX87Stack {
			l.receiveX87(call.AsValue(), p)
		} else {
			l.receive(call.AsValue(), p, defs[0].VReg(), call.Type() == ir.I1 && call.HasReturnAttr(ir.AttrZExt))
			defs = defs[1:]
		}
	}
}

// receive says that reg holds one piece of an argument or result. Only the lowest bit of an i1 arrives,
// unless it is known to be extended.
func (l *Lowerer) receive(whole *ir.Value, p *piece, reg mir.VReg, extended bool) {
	for holder := range l.holders(whole, p) {
		if holder.Type() == ir.I1 && !extended && l.Wanted(holder) {
			reg, extended = l.Emit(isa.AND32ri8, mc.I8, mir.Use(reg), mir.Imm(1)), true
		}
		l.Define(holder, reg)
	}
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
	op, operands := isa.RET64, l.operands[:0]
	if popped := l.function.arguments.area(); l.function.convention.calleePops {
		op, operands = isa.RETI64, append(operands, mir.Imm(int32(popped)))
	}
	if value != nil {
		results := l.assignResults(value.Type(), l.Body.Function().CallConv)
		for i := len(results) - 1; i >= 0; i-- {
			switch part := pieceOf(value, results[i].part); {
			case results[i].typ == mc.F80:
				l.pushX87(part, maxX87Depth)
			case results[i].place == onX87Stack:
				l.pushConverted(part)
			case part.Type() == ir.I1 && l.Body.Function().Attributes.Return().Has(ir.AttrSExt):
				operands = append(operands, passIn(results[i].unit, l.extendTo32(part, true)))
			case !part.IsUndefOrPoison():
				operands = append(operands, passIn(results[i].unit, l.passed(part)))
			}
		}
	} else if l.function.structResult != nil {
		operands = append(operands, passIn(machine.RAX, l.Reg(l.function.structResult)))
	}
	l.emitCall(op, mir.Terminator|mir.Exit, operands)
}
