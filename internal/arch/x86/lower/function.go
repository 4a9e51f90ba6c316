package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// functionState is what lowering knows about the function as a whole.
type functionState struct {
	convention *convention
	requests   requests
	// arguments has placed the named arguments.
	arguments assigner
	// structResult is the sret argument, and hiddenResult the pointer to a result too large for registers.
	structResult *ir.Value
	hiddenResult mir.VReg
	// guard and savedRegisters are one more than the slots of the stack protector and of va_start.
	guard, savedRegisters mir.SlotID
	// forwarded holds the argument registers that a variadic musttail call passes on unseen.
	forwarded      []mir.Operand
	entryAddresses []entryAddress
	undefined      []mir.VReg
	// tailCall is the latest call that a terminator has made.
	tailCall *ir.Instruction
	indices  [4]computedIndex
	// joinedUpTo is the first of the stores that the latest one has taken in.
	joinedUpTo *ir.Instruction
	// argumentsChange says that a musttail call writes over the stack arguments.
	argumentsChange bool
	// connecting says that constants are now wanted as the arguments of edges.
	connecting bool
}

func (l *Lowerer) beginFunction() {
	fn := l.Body.Function()
	signature := fn.FunctionType()
	l.function = functionState{
		convention:     conventionOf(fn.CallConv, signature.IsVariadic()),
		entryAddresses: l.function.entryAddresses[:0], undefined: l.function.undefined[:0],
	}
	l.constants.generation++
	l.slots = graph.Cleared(l.slots, l.Body.NumValues())
	l.Func.Classes = l.files.free
	l.Root = l.Body.Entry().First()
	switch {
	case l.function.convention == nil:
		panic(refusal{fn.Errorf("the calling convention %s is not supported", fn.CallConv)})
	case !l.has(isa.FeatureSSE2):
		panic(refusal{fn.Errorf("code without SSE2 is not supported")})
	}
	l.function.requests = l.requestsIn(fn.Attributes.Fn())
	l.assignParameters(fn)
	l.assignAllocas()
	l.reserveStackGuard()
}

func (l *Lowerer) assignParameters(fn *ir.Function) {
	a := &l.function.arguments
	a.start(fn.CallConv, fn.FunctionType())
	if l.options.Legalizer.ReturnsInMemory(fn.FunctionType(), fn.CallConv) {
		a.place(&piece{typ: mc.I64})
		l.function.hiddenResult = l.NewVReg(mc.I64)
	}
	l.params = l.params[:0]
	for i, arg := range l.Body.Args() {
		attributes := fn.Attributes.Param(i)
		l.assign(a, &l.params, i, arg.Type(), attributes)
		if attributes.Has(ir.AttrSRet) {
			l.function.structResult = arg.AsValue()
		}
		if attributes.Has(ir.AttrByVal) && l.params[len(l.params)-1].place == byValue {
			l.slots[arg.ID()] = l.incomingSlot(&l.params[len(l.params)-1]) + 1
		}
	}
	l.checkArea(a)
}

func (l *Lowerer) incomingSlot(p *piece) mir.SlotID {
	return l.Func.Frame.NewSlot(mir.Slot{Kind: mir.IncomingSlot, Offset: p.offset, Size: p.size, Align: wordSize})
}

// enterFunction emits the start of the entry block. It runs last, so it knows which arguments are used.
func (l *Lowerer) enterFunction() {
	received := append(l.operands[:0], l.function.forwarded...)
	if l.function.hiddenResult != 0 {
		received = append(received, mir.Def(l.function.hiddenResult).In(l.function.convention.integers[0]))
	}
	first := len(received)
	for i := range l.params {
		if p := &l.params[i]; p.place == inRegister && l.Wanted(l.Body.Arg(int(p.owner))) {
			received = append(received, mir.Def(l.NewVReg(p.carried())).In(p.unit))
		}
	}
	named := len(received)
	if l.function.savedRegisters != 0 && l.function.forwarded == nil {
		received = append(received, l.unnamedRegisters()...)
	}
	l.EmitRaw(mir.OpReceive, 0, received...)
	if l.function.savedRegisters != 0 {
		l.saveRegisters(append(l.function.forwarded, received[named:]...))
	}
	defs := received[first:]
	for i := range l.params {
		p := &l.params[i]
		arg := l.Body.Arg(int(p.owner))
		if !l.Wanted(arg) {
			continue
		}
		var reg mir.VReg
		if p.place == inRegister {
			reg, defs = defs[0].VReg(), defs[1:]
		}
		l.receiveParameter(arg, p, reg)
	}
	l.operands = received
	l.setStackGuard()
	l.makeEntryConstants()
}

// receiveParameter defines one piece of an argument, which came in reg or else on the stack.
func (l *Lowerer) receiveParameter(arg *ir.Value, p *piece, reg mir.VReg) {
	if p.place == byValue {
		l.Define(arg, l.slotAddress(l.slotOf(arg)))
		return
	}
	var source mir.Address
	if p.place == onStack {
		source = mir.At(mir.InSlot(l.incomingSlot(p)), 0)
		if p.carried() != mc.F80 {
			reg = l.loadFrom(source, p.carried())
			if !l.function.argumentsChange && p.carried().Bits() >= 32 {
				l.Remakable()
			}
		}
	}
	if p.copied != 0 && !p.attributes.Has(ir.AttrByVal) {
		if source = mir.At(mir.Use(reg), 0); p.typ != mc.F80 {
			reg = l.loadFrom(source, p.typ)
		}
	}
	if p.typ == mc.F80 {
		l.x87At(isa.LD_F80m, source, mc.F80)
		l.receiveX87(arg, p)
	} else {
		l.receive(arg, p, reg, p.attributes.Has(ir.AttrZExt))
	}
}

// finishFunction settles what the frame needs, now that all the code is known.
func (l *Lowerer) finishFunction() {
	f, fn := l.Func, l.Body.Function()
	frame, attributes := &f.Frame, fn.Attributes.Fn()
	l.placeOtherLabels()
	if attributes.Has(ir.AttrNaked) {
		// Its assembly is all there is: it saves what it changes and makes its own frame.
		if len(frame.Slots) > 0 || frame.Dynamic || frame.OutgoingSize > 0 {
			panic(refusal{fn.Errorf("a naked function cannot have anything on the stack")})
		}
		*frame = mir.Frame{Slots: frame.Slots}
		return
	}
	asked, policy := l.function.requests, l.options.FramePointer
	if asked.statesFramePointer {
		policy = asked.framePointer
	}
	frame.Realign = asked.realign
	if align := attributes.Int(ir.AttrAlignStack); align != 0 {
		frame.Realign, frame.OutgoingAlign = true, max(frame.OutgoingAlign, uint32(align))
	}
	frame.NoRedZone = attributes.Has(ir.AttrNoRedZone) || l.function.convention.positional
	frame.ProbeInterval = asked.probeInterval
	frame.FramePointer = frame.FramePointer || frame.Dynamic || frame.Realign || frame.OutgoingAlign > machine.StackAlign ||
		policy == FramePointerAll || policy == FramePointerNonLeaf && frame.HasCalls
	if frame.FramePointer || policy == FramePointerNonLeaf {
		f.Classes = l.files.framed
	}
	f.CalleeSaved = l.function.convention.saved
	// A convention that saves rax does so even when it would return the address of the result there.
	if l.function.convention != &systemV && l.function.hiddenResult == 0 {
		for _, p := range l.assignResults(fn.FunctionType().Result(), fn.CallConv) {
			if p.place == inRegister {
				f.CalleeSaved &^= 1 << p.unit
			}
		}
	}
}

// stackGuardOffset is where glibc and musl keep the stack protector's value in the thread's block.
const stackGuardOffset = 0x28

// reserveStackGuard protects at least the functions that LLVM would.
func (l *Lowerer) reserveStackGuard() {
	attributes := l.Body.Function().Attributes
	if attributes.Has(ir.AttrNaked) {
		return
	}
	strong := attributes.Has(ir.AttrStackProtectStrong)
	needed := attributes.Has(ir.AttrStackProtectReq)
	if !needed && (strong || attributes.Has(ir.AttrStackProtect)) {
		for inst := range l.Body.Instructions() {
			if inst.Opcode() == ir.OpAlloca && inst.HasUses() {
				count, _ := inst.Operand(0).IntValue()
				needed = needed || count != 1 || inst.SourceType().IsAggregate() || strong && addressEscapes(inst)
			}
		}
	}
	if needed {
		l.function.guard = l.Func.Frame.NewSlot(mir.Slot{Kind: mir.GuardSlot, Size: wordSize, Align: wordSize}) + 1
	}
}

func addressEscapes(alloca *ir.Instruction) bool {
	for use := range alloca.Uses() {
		user := use.User().AsInstruction()
		accesses := user.Opcode() == ir.OpLoad || user.Opcode() == ir.OpStore && use.Index() == 1
		if id := user.Intrinsic(); !accesses && id != ir.IntrinsicLifetimeStart && id != ir.IntrinsicLifetimeEnd {
			return true
		}
	}
	return false
}

func (l *Lowerer) setStackGuard() {
	if l.function.guard != 0 {
		value := l.loadFrom(threadWord(stackGuardOffset), mc.I64)
		l.storeTo(mir.At(mir.InSlot(l.function.guard-1), 0), mc.I64, isel.Register(value, mc.I64))
	}
}

// checkStackGuard goes on in a new block if the guard is whole.
func (l *Lowerer) checkStackGuard() {
	if l.function.guard == 0 {
		return
	}
	kept := isel.Memory{Address: mir.At(mir.InSlot(l.function.guard-1), 0), Type: mc.I64}
	l.EmitAt(isa.CMP64rm, 0, &kept, mir.Use(l.loadFrom(threadWord(stackGuardOffset), mc.I64)))
	smashed, whole := isel.Exit{Inner: l.NewBlock()}, isel.Exit{Inner: l.NewBlock()}
	l.jumpIf(machine.NotEqual, smashed, whole, 1.0/(1<<20))
	l.StartBlock(smashed.Inner)
	l.callLibrary("__stack_chk_fail")
	l.EmitRaw(mir.OpUnreachable, mir.Terminator)
	l.StartBlock(whole.Inner)
}
