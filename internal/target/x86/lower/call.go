package lower

import (
	"github.com/lathe-ir/lathe/internal/isel"
	"github.com/lathe-ir/lathe/internal/legalize"
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/internal/target/x86/machine"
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
func (l *Lowerer) assignArguments(call *ir.Instruction) assigner {
	variadic := call.FunctionType().IsVariadic()
	a := assigner{convention: conventionOf(call.CallConv(), variadic), variadic: variadic}
	if a.convention == nil {
		l.refuse("the calling convention %s is not supported", call.CallConv())
	}
	if bundles := call.Bundles(); len(bundles) > 0 {
		l.refuse("the operand bundle %q is not supported", bundles[0].Tag)
	}
	var declared *ir.AttributeList
	if callee := call.CalledFunction(); callee != nil {
		declared = callee.Attributes
	}
	l.args = l.args[:0]
	for i := range call.NumArgs() {
		attributes := call.Attributes().Param(i)
		if other := declared.Param(i); !placesArgument(attributes) && placesArgument(other) {
			attributes = other
		}
		l.args = l.assign(&a, l.args, i, call.Arg(i).Type(), attributes)
	}
	if a.stackSize > maxFoldedOffset {
		l.refuse("the arguments take more than %d bytes of stack", maxFoldedOffset)
	}
	return a
}

func placesArgument(attributes *ir.AttributeSet) bool {
	return attributes.Has(ir.AttrZExt) || attributes.Has(ir.AttrSExt) || attributes.Has(ir.AttrByVal) || attributes.Has(ir.AttrNest)
}

// prepareCall stores the stack arguments, and returns the call's opcode and its operands but for the results.
func (l *Lowerer) prepareCall(call *ir.Instruction) (mc.Opcode, []mir.Operand) {
	a, frame := l.assignArguments(call), &l.Func.Frame
	frame.HasCalls = true
	frame.ReturnsTwice = frame.ReturnsTwice || call.HasFnAttr(ir.AttrReturnsTwice)
	if a.stackSize > 0 {
		frame.OutgoingSize = max(frame.OutgoingSize, int32(a.stackSize))
		if a.stackAlign > machine.StackAlign {
			frame.OutgoingAlign = max(frame.OutgoingAlign, uint32(a.stackAlign))
		}
		l.storeArguments(call, mir.Reserved(isa.RSP))
	}
	op, operands := l.callTarget(call.Callee())
	l.operands = append(l.appendArguments(operands, call, &a), l.clobbersOf(a.convention))
	return op, l.operands
}

// storeArguments writes the arguments that go on the stack, which starts at base.
func (l *Lowerer) storeArguments(call *ir.Instruction, base mir.Operand) {
	for i := range l.args {
		p := &l.args[i]
		address, value := mir.At(base, int32(p.offset)), pieceOf(call.Arg(int(p.owner)), p.part)
		switch {
		case p.place == byValue:
			l.copyBytes(address, l.address(value), p.size)
		case p.place != onStack || value.IsUndefOrPoison():
		case p.typ == mc.F80:
			l.pushX87(value, maxX87Depth)
			l.x87At(isa.ST_FP80m, address, mc.F80)
		case isInteger(p.typ) && p.typ.Bits() < 32:
			l.storeTo(address, mc.I32, isel.Register(l.extended(value, p.attributes), mc.I32))
		default:
			l.storeTo(address, p.typ, isel.Shared(value))
		}
	}
}

// extended returns an argument, widened to 32 bits if its attributes ask for that.
func (l *Lowerer) extended(v *ir.Value, attributes *ir.AttributeSet) mir.VReg {
	if signed := attributes.Has(ir.AttrSExt); v.Type().IsInt() && (signed || attributes.Has(ir.AttrZExt)) {
		return l.extendTo32(v, signed)
	}
	return l.passed(v)
}

// appendArguments appends a use for each argument that goes in a register.
func (l *Lowerer) appendArguments(operands []mir.Operand, call *ir.Instruction, a *assigner) []mir.Operand {
	for i := range l.args {
		if p := &l.args[i]; p.place == inRegister {
			if value := pieceOf(call.Arg(int(p.owner)), p.part); !value.IsUndefOrPoison() || value.Type() == ir.I1 {
				operands = append(operands, passIn(p.unit, l.extended(value, p.attributes)))
			}
		}
	}
	if a.variadic {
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
	results, first := l.assignResults(call.Type()), len(operands)
	for _, p := range results {
		if p.place == inRegister {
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
	operands := l.operands[:0]
	if value != nil {
		results := l.assignResults(value.Type())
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
	l.emitCall(isa.RET64, mir.Terminator|mir.Exit, operands)
}

// tailCallBefore makes a tail call in place of an unconditional branch to a block that only returns.
func (l *Lowerer) tailCallBefore(branch *ir.Instruction) bool {
	if lastCall(branch) == nil {
		return false
	}
	const maxPredecessors = 512 // keeps the search of the phi from growing quadratic
	target := branch.Successor(0)
	ret := target.FirstNonPhi()
	for ret.Intrinsic() == ir.IntrinsicLifetimeEnd {
		ret = ret.Next()
	}
	if ret.Opcode() != ir.OpRet {
		return false
	}
	if ret.NumOperands() == 0 {
		return l.tailCallReturning(branch, nil)
	}
	value := ret.Operand(0)
	if phi := value.AsInstruction(); phi != nil && phi.Block() == target {
		if phi.NumIncoming() > maxPredecessors {
			return false
		}
		value = phi.IncomingFor(branch.Block())
	}
	return l.tailCallReturning(branch, value)
}

// lastCall returns the call marked tail that comes before a terminator with no work between them.
func lastCall(terminator *ir.Instruction) *ir.Instruction {
	for inst := terminator.Prev(); inst != nil && inst.Opcode() == ir.OpCall; inst = inst.Prev() {
		if inst.Intrinsic() == ir.NotIntrinsic {
			if kind := inst.TailKind(); (kind == ir.Tail || kind == ir.MustTail) && inst.Callee().Kind() != ir.KindInlineAsm {
				return inst
			}
			break
		}
		if internal := legalize.InternalCall(inst.AsValue()); internal != legalize.ReadPart && internal != legalize.JoinParts &&
			inst.Intrinsic() != ir.IntrinsicLifetimeEnd {
			break
		}
	}
	return nil
}

// tailCallReturning ends the block with a jump to the last call's callee, if that returns value for us.
func (l *Lowerer) tailCallReturning(terminator *ir.Instruction, value *ir.Value) bool {
	call := lastCall(terminator)
	if call == nil {
		return false
	}
	a := l.assignArguments(call)
	if call.TailKind() == ir.MustTail {
		l.checkStackGuard()
		l.overwriteArguments(call, &a)
	} else if a.stackSize > 0 || !l.mayBecomeTailCall(call, value) {
		return false
	}
	op, operands := isa.JMP64r, l.operands[:0]
	if global := call.Callee().AsGlobal(); global == nil || global.IsThreadLocal() {
		// The epilogue restores no register that is not preserved, and no argument is in this one.
		operands = append(operands, l.Use(call.Callee()).In(l.tailCallRegister(&a)))
	} else if op, operands = l.directTarget(global, global.Name()); op == isa.CALL64m {
		op = isa.JMP64m
	} else {
		op = isa.JMP_4
	}
	if call.TailKind() == ir.MustTail && a.variadic {
		a.variadic = false
		operands = l.forwardVariadicRegisters(operands)
	}
	l.emitCall(op, mir.Terminator|mir.Exit, l.appendArguments(operands, call, &a))
	l.function.tailCall = call
	return true
}

func (l *Lowerer) tailCallRegister(a *assigner) mir.Unit {
	if a.convention == &preserveNone {
		return machine.R10
	}
	if a.convention == &systemV && !a.variadic {
		return machine.RAX
	}
	return machine.R11
}

// mayBecomeTailCall reports whether the callee can return to our caller, who expects value, or nothing if nil.
func (l *Lowerer) mayBecomeTailCall(call *ir.Instruction, value *ir.Value) bool {
	caller := l.Body.Function()
	if disabled, _ := caller.Attributes.Fn().Lookup("disable-tail-calls"); disabled == "true" || l.function.guard != 0 ||
		l.function.structResult != nil || l.function.convention != &systemV || conventionOf(call.CallConv(), false) != &systemV ||
		call.HasFnAttr(ir.AttrReturnsTwice) || l.function.hiddenResult != 0 {
		return false
	}
	for _, p := range l.args {
		// The caller's own byval copies die with its frame.
		if value := call.Arg(int(p.owner)); l.isFrameAddress(value) {
			return false
		}
	}
	if value == nil || value.IsUndefOrPoison() {
		for _, p := range l.assignResults(call.Type()) {
			if p.place == onX87Stack {
				return false
			}
		}
		return value == nil || value.Type() != ir.X86FP80
	}
	for _, kind := range [...]ir.AttrKind{ir.AttrZExt, ir.AttrSExt} {
		if caller.Attributes.Return().Has(kind) && !call.HasReturnAttr(kind) {
			return false
		}
	}
	return legalize.Forwarded(value) == call.AsValue()
}

// overwriteArguments puts a musttail call's stack arguments in place of ours. They go by way of a
// temporary, since they may be made from ours.
func (l *Lowerer) overwriteArguments(call *ir.Instruction, a *assigner) {
	if a.convention != l.function.convention && !a.variadic || a.stackSize > l.function.arguments.stackSize || a.convention == &cold {
		l.refuse("this musttail call cannot be made a tail call")
	}
	if a.stackSize == 0 {
		return
	}
	l.function.argumentsChange = true
	temporary := mir.InSlot(l.temporary(a.stackSize))
	l.storeArguments(call, temporary)
	incoming := l.Func.Frame.NewSlot(mir.Slot{Kind: mir.IncomingSlot, Size: a.stackSize, Align: wordSize})
	for offset := int32(0); int64(offset) < a.stackSize; offset += wordSize {
		word := l.loadFrom(mir.At(temporary, offset), mc.I64)
		l.storeTo(mir.At(mir.InSlot(incoming), offset), mc.I64, isel.Register(word, mc.I64))
	}
}
