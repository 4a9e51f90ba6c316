package lower

// The operands of inline assembly go through the allocator like any others. Those in registers that it
// does not know, the x87 stack and MMX, are loaded just before the statement and stored just after it.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// asmStatement is a statement whose operands are being gathered.
type asmStatement struct {
	mir.Asm
	selector    *isel.Selector
	call        *ir.Instruction
	constraints []constraint
	clobbers    []mc.Reg
	operands    []mir.Operand
	// outputs are by the number of their constraint. The entries of inputs and of memory are empty.
	outputs []asmOutput
	// parts counts the parts of the call's result so far, and targets holds the blocks of its labels.
	parts   int
	targets []mir.BlockID
	stack   []x87Input
	// mmx has a bit for each of those registers that is taken.
	mmx uint8
}

// asmOutput is a value that a statement leaves in a register or a temporary.
type asmOutput struct {
	asmRegister
	typ mc.Type
	// pointer is where it goes. Without one, it is a part of the call's result.
	pointer *ir.Value
	part    int
	regs    [2]mir.VReg
	// temporary is one more than the slot that holds it, if that is where the statement leaves it.
	temporary mir.SlotID
}

// x87Input is a value that a statement finds on the x87 stack.
type x87Input struct {
	value *ir.Value
	// wanted is the register that the constraint names, or zero, and position is that of its operand.
	wanted   mc.Reg
	position int
	// popped says that the statement takes it off the stack or replaces it.
	popped bool
}

// labelProbability is how likely a statement is thought to jump to any of its labels.
const labelProbability = 1.0 / 16

// inlineAsm selects a call or callbr of inline assembly.
func (l *Lowerer) inlineAsm(call *ir.Instruction) {
	asm := call.Callee().AsInlineAsm()
	if asm == nil {
		l.Refuse("only inline assembly can be the target of a callbr")
	}
	s := asmStatement{selector: &l.Selector, call: call, operands: []mir.Operand{mir.Imm(int32(len(l.Func.Asms)))}}
	if s.Text, s.Pos = asm.Text, uint32(call.Pos()); asm.IntelDialect {
		s.Dialect = isa.Intel
	}
	s.constraints, s.clobbers = l.readConstraints(call, asm.Constraints)
	s.outputs = make([]asmOutput, len(s.constraints))
	clobbered := l.clobberedUnits(&s)
	// The stack is aligned, and has no red zone, in a function that makes calls.
	l.Func.Frame.HasCalls = l.Func.Frame.HasCalls || asm.AlignStack || s.ClobbersFramePointer || clobbered.Has(machine.RSP)
	isGoto := call.Opcode() == ir.OpCallBr
	direct := isGoto && !s.ClobbersFramePointer && !l.needsCodeAfter(&s)
	for i := range s.constraints {
		switch c := &s.constraints[i]; {
		case c.label:
			l.asmLabel(&s, direct)
		case c.output:
			l.asmOutput(&s, i)
		default:
			l.asmInput(&s, c)
		}
	}
	l.pushAsmInputs(&s)
	flags := mir.NoFold
	if direct {
		flags |= mir.Terminator
	} else if isGoto {
		s.Exit, s.operands = len(s.operands), append(s.operands, mir.Def(l.NewVReg(mc.I32)))
	}
	if clobbered &= l.Allocatable; clobbered != 0 {
		flags, s.operands = flags|mir.Call, append(s.operands, l.Func.NewClobbers(clobbered))
	}
	l.Func.Asms = append(l.Func.Asms, s.Asm)
	l.EmitRaw(mir.OpInlineAsm, flags, s.operands...)
	l.receiveAsmOutputs(&s)
	if direct {
		l.leaveAsmDirectly(&s)
	} else if isGoto {
		l.leaveAsmByNumber(&s)
	}
}

func (l *Lowerer) clobberedUnits(s *asmStatement) (units mir.UnitSet) {
	for _, reg := range s.clobbers {
		if l.fixedRegister(reg).home == allocated {
			units |= 1 << l.Set.Reg(reg).Unit.Allocated()
		}
		if units |= 1 << l.Set.Reg(reg).Unit; isa.MM0 <= reg && reg <= isa.MM7 {
			s.mmx |= 1 << (reg - isa.MM0)
		}
	}
	s.ClobbersFramePointer = units.Has(machine.RBP)
	return units
}

func (l *Lowerer) needsCodeAfter(s *asmStatement) bool {
	return slices.ContainsFunc(s.constraints, func(c constraint) bool {
		return c.output || c.value != nil && l.asmRegisterFor(c.codes, isel.TypeOf(c.value.Type()), 1).home == inX87
	})
}

// add gives the template its next operand.
func (s *asmStatement) add(place mir.AsmOperand, operands ...mir.Operand) {
	if len(operands) > 0 {
		place.Position = len(s.operands)
	}
	if len(s.operands)+len(operands) > maxAsmOperands {
		s.selector.RefuseAt(s.call, "this inline assembly has too many operands")
	}
	s.Operands, s.operands = append(s.Operands, place), append(s.operands, operands...)
}

// maxAsmOperands keeps positions within the byte that a tie has for one.
const maxAsmOperands = 250

func (l *Lowerer) addAsmMemory(s *asmStatement, address mir.Address) {
	if s.ClobbersFramePointer && address.Base.Kind == mir.KindSlot {
		address = mir.At(mir.Use(l.lea(address, mc.I64)), 0)
	}
	s.add(mir.AsmOperand{}, address.AppendTo(nil)...)
}

func (l *Lowerer) asmLabel(s *asmStatement, direct bool) {
	if !direct {
		s.targets = append(s.targets, 0)
		s.add(mir.AsmOperand{Label: true}, mir.Imm(int32(len(s.targets))))
		return
	}
	s.targets = append(s.targets, l.NewBlock())
	s.add(mir.AsmOperand{Label: true}, l.Func.NewRef(mir.Ref{Kind: mir.RefBlock, Index: int32(s.targets[len(s.targets)-1])}))
}

// leaveAsmDirectly gives each label a block of its own, since no moves can run on the way to it.
func (l *Lowerer) leaveAsmDirectly(s *asmStatement) {
	onward := l.Edge(s.call.Successor(0), 1-labelProbability)
	for _, target := range s.targets {
		l.InnerEdge(target, labelProbability/float32(len(s.targets)))
	}
	l.Jump(onward)
	for i, target := range s.targets {
		l.StartBlock(target)
		l.Jump(l.Edge(s.call.Successor(i+1), 1))
	}
}

func (l *Lowerer) leaveAsmByNumber(s *asmStatement) {
	for number := 1; number <= len(s.targets); number++ {
		next := isel.Exit{Inner: l.NewBlock()}
		l.Emit(isa.CMP32ri, 0, mir.Use(s.operands[s.Exit].VReg()), mir.Imm(int32(number)))
		l.jumpIf(machine.Equal, isel.Exit{Block: s.call.Successor(number)}, next, labelProbability)
		l.StartBlock(next.Inner)
	}
	l.Jump(l.Edge(s.call.Successor(0), 1))
}

// asmType returns the type of the registers that hold a value of type t, and how many it takes.
func (l *Lowerer) asmType(t *ir.Type) (mc.Type, int) {
	if t == nil || !t.IsSized() || l.Layout.AllocSize(t) > 1<<12 {
		return 0, 0
	}
	parts := l.Signatures.OperandParts(t)
	if len(parts) == 0 {
		return 0, 0
	}
	return isel.TypeOf(parts[0].Type), len(parts)
}

func (l *Lowerer) refuseConstraint(c *constraint, t *ir.Type) {
	if c.allows(immediateLetters) && !c.output {
		l.Refuse("the inline assembly constraint %q needs a constant in its range", c.codes)
	}
	l.Refuse("the inline assembly constraint %q cannot hold a value of type %v", c.codes, t)
}

func (l *Lowerer) asmOutput(s *asmStatement, number int) {
	c, out, t := &s.constraints[number], &s.outputs[number], s.call.Type()
	switch {
	case c.indirect:
		t = c.element
	case t.IsStruct():
		t = t.Fields()[s.results(number)]
	}
	typ, parts := l.asmType(t)
	*out = asmOutput{asmRegister: l.asmRegisterFor(c.codes, typ, parts), typ: typ, pointer: c.value, part: s.parts}
	isTied := slices.ContainsFunc(s.constraints, func(input constraint) bool {
		output, ok := input.tie()
		return ok && output == number
	})
	if !c.indirect {
		s.parts += parts
	} else if out.home == nowhere || c.allows(memoryLetters) && !isTied || int64(typ.Bytes()*parts) > l.Layout.AllocSize(t) {
		if out.home = nowhere; !c.allows(memoryLetters) {
			l.refuseConstraint(c, t)
		}
		l.addAsmMemory(s, l.address(c.value))
		return
	}
	define := func(i int, typ mc.Type) mir.Operand {
		if out.regs[i] = l.NewVReg(typ); c.early {
			return mir.Def(out.regs[i]).With(mir.Early)
		}
		return mir.Def(out.regs[i])
	}
	place := mir.AsmOperand{Type: typ, HighByte: out.isHighByte()}
	switch out.home {
	case allocated:
		s.add(place, l.constrain(define(0, out.registerType()), out.asmRegister))
	case inPair:
		s.add(place, define(0, typ).In(machine.RAX), define(1, typ).In(machine.RDX))
	case inFlags:
		s.add(place)
	case inX87, inMMX, inStackPointer:
		out.fixed = l.unallocatedRegister(s, out.asmRegister)
		s.add(place, mir.Reserved(out.fixed))
	default:
		if !c.allows(memoryLetters) || parts != 1 {
			l.refuseConstraint(c, t)
		}
		out.temporary = l.asmTemporary(typ) + 1
		l.addAsmMemory(s, mir.StartOf(out.temporary-1))
	}
}

// results counts the fields of the call's result that come before a constraint's.
func (s *asmStatement) results(number int) (count int) {
	for _, c := range s.constraints[:number] {
		if !c.indirect {
			count++
		}
	}
	return count
}

func (out *asmOutput) registerType() mc.Type {
	if out.isHighByte() {
		return mc.I32
	}
	return out.typeIn(out.typ)
}

// unallocatedRegister returns the register that r names, or else the next free one of its kind for an output.
func (l *Lowerer) unallocatedRegister(s *asmStatement, r asmRegister) mc.Reg {
	if r.fixed != 0 {
		return r.fixed
	}
	for n := range mc.Reg(8) {
		named := func(c constraint) bool { return c.codes == "{"+l.Set.RegName(isa.MM0+n)+"}" }
		if r.home == inX87 && !slices.ContainsFunc(s.outputs, func(o asmOutput) bool { return o.fixed == isa.ST0+n }) {
			return isa.ST0 + n
		} else if r.home == inMMX && s.mmx&(1<<n) == 0 && !slices.ContainsFunc(s.constraints, named) {
			s.mmx |= 1 << n
			return isa.MM0 + n
		}
	}
	l.Refuse("this inline assembly needs more than eight x87 or MMX registers")
	return 0
}

func (l *Lowerer) asmTemporary(typ mc.Type) mir.SlotID {
	return l.Temporary(int64(max(wordSize, registerType(typ).Bytes())))
}

// stored puts a register's value in a new temporary.
func (l *Lowerer) stored(reg mir.VReg, typ mc.Type) mir.Address {
	temporary := mir.StartOf(l.asmTemporary(typ))
	l.storeTo(temporary, registerType(typ), isel.Register(reg, registerType(typ)))
	return temporary
}

// reinterpreted returns a register of another type with the same low bits.
func (l *Lowerer) reinterpreted(reg mir.VReg, from, to mc.Type) mir.VReg {
	switch {
	case isel.IsInteger(from) == isel.IsInteger(to):
		return reg
	case isMask(to):
		return l.Emit(opcodesForMask(to.Lanes()).fromGeneral, to, mir.Use(reg))
	case isMask(from):
		return l.Emit(opcodesForMask(from.Lanes()).toGeneral, to, mir.Use(reg))
	}
	return l.loadFrom(l.stored(reg, from), to)
}

// asmValue returns a register that holds a part of an input.
func (l *Lowerer) asmValue(c *constraint, typ mc.Type, part int32) mir.VReg {
	switch v := abi.JoinedPart(c.value, part); {
	case c.indirect:
		return l.loadFrom(l.offsetBy(l.address(c.value), int64(part)*wordSize), registerType(typ))
	case typ == mc.F80 && v.IsLocal():
		l.Want(v)
		return l.loadFrom(l.x87Home(v), mc.F128)
	default:
		return l.Reg(v)
	}
}

func (l *Lowerer) asmInput(s *asmStatement, c *constraint) {
	t := c.value.Type()
	if c.indirect {
		if t = c.element; c.allows(memoryLetters) {
			l.addAsmMemory(s, l.address(c.value))
			return
		}
	} else if immediate, ok := l.asmImmediate(c.codes, abi.JoinedPart(c.value, 0)); ok && (!t.IsInt() || t.Bits() <= 64) {
		s.add(mir.AsmOperand{}, immediate)
		return
	}
	typ, parts := l.asmType(t)
	if output, ok := c.tie(); ok {
		l.tiedAsmInput(s, c, output, t)
		return
	}
	switch r := l.asmRegisterFor(c.codes, typ, parts); {
	case r.home != nowhere && r.home != inFlags:
		l.asmInputIn(s, c, r, typ)
		// An early output that names the same register is the other half of one operand.
		for i := range s.outputs {
			if out := &s.outputs[i]; r.home == allocated && r.fixed != 0 && out.fixed == r.fixed && s.constraints[i].early {
				s.tie(i, 1)
			}
		}
	case c.allows(memoryLetters) && parts == 1:
		l.addAsmMemory(s, l.stored(l.asmValue(c, typ, 0), typ))
	case c.allows("p") && t.IsPointer():
		l.addAsmMemory(s, l.address(c.value))
	default:
		l.refuseConstraint(c, t)
	}
}

// tie makes an output share the registers of the latest input.
func (s *asmStatement) tie(output, count int) {
	for i := range count {
		def := &s.operands[s.Operands[output].Position+i]
		def.Flags &^= mir.Narrowed // which the input now says
		*def = def.TiedTo(len(s.operands) - count + i)
	}
}

func (l *Lowerer) tiedAsmInput(s *asmStatement, c *constraint, output int, t *ir.Type) {
	typ, parts := l.asmType(t)
	if output >= len(s.Operands) || !s.constraints[output].output {
		l.Refuse("the inline assembly constraint %q is not the number of an output", c.codes)
	}
	switch out := &s.outputs[output]; {
	case out.home == nowhere && parts == 1 && registerType(typ) == registerType(out.typ):
		at := s.operands[s.Operands[output].Position:]
		address := mir.Address{Base: at[0], Index: at[1], Disp: at[2]}
		l.storeTo(address, registerType(typ), isel.Register(l.asmValue(c, typ, 0), registerType(typ)))
		l.addAsmMemory(s, address)
	case out.home == inFlags || typ == 0 || !l.holds(out.asmRegister, typ, parts):
		l.Refuse("the inline assembly input %q of type %s does not suit the output that it is tied to", c.codes, t)
	default:
		if l.asmInputIn(s, c, out.asmRegister, typ); out.home == allocated || out.home == inPair {
			s.tie(output, parts)
		} else if out.home == inX87 {
			s.stack[len(s.stack)-1].popped = true
		}
	}
}

func (l *Lowerer) asmInputIn(s *asmStatement, c *constraint, r asmRegister, typ mc.Type) {
	place := mir.AsmOperand{Type: typ, HighByte: r.isHighByte()}
	switch r.home {
	case inPair:
		s.add(place, mir.Use(l.asmValue(c, typ, 0)).In(machine.RAX), mir.Use(l.asmValue(c, typ, 1)).In(machine.RDX))
	case inX87:
		if c.indirect {
			l.refuseConstraint(c, c.element)
		}
		s.stack = append(s.stack, x87Input{c.value, r.fixed, len(s.operands), r.fixed != 0 && slices.Contains(s.clobbers, r.fixed)})
		s.add(place, mir.Reserved(isa.ST0))
	case inMMX:
		reg := mir.Reserved(l.unallocatedRegister(s, r))
		l.EmitRaw(isa.MMX_MOVQ64rm, 0, l.stored(l.asmValue(c, typ, 0), typ).AppendTo([]mir.Operand{reg})...)
		s.add(place, reg)
	case inStackPointer:
		if inst := c.value.AsInstruction(); inst == nil || inst.Intrinsic() != ir.IntrinsicReadRegister {
			l.Refuse("inline assembly cannot be given a new value in the stack pointer")
		}
		l.Func.Frame.HasCalls = true
		s.add(place, mir.Reserved(isa.RSP))
	default:
		reg := l.reinterpreted(l.asmValue(c, typ, 0), typ, r.typeIn(typ))
		if r.isHighByte() {
			reg = l.Emit(isa.SHL32ri, mc.I32, mir.Use(reg), mir.Imm(8))
		}
		s.add(place, l.constrain(mir.Use(reg), r))
	}
}

// pushAsmInputs fills the x87 stack. The inputs that name a register go on top, and so are pushed last.
func (l *Lowerer) pushAsmInputs(s *asmStatement) {
	slices.SortStableFunc(s.stack, func(a, b x87Input) int { return int(a.wanted-1) - int(b.wanted-1) })
	for i, input := range slices.Backward(s.stack) {
		// An input in the register of an output is replaced by it.
		replaced := slices.ContainsFunc(s.outputs, func(o asmOutput) bool { return o.home == inX87 && o.fixed == input.wanted })
		s.stack[i].popped = input.popped || replaced
		if i >= 8 || input.wanted != 0 && input.wanted != isa.ST0+mc.Reg(i) {
			l.Refuse("the x87 inputs of inline assembly must be the top of the stack, each in its own register")
		}
		if s.operands[input.position] = mir.Reserved(isa.ST0 + mc.Reg(i)); input.value.Type() == ir.X86FP80 {
			l.pushX87(input.value, 0)
		} else {
			l.pushConverted(input.value)
		}
	}
}

// receiveAsmOutputs takes the flags first, before anything can change them, and empties the x87 stack.
func (l *Lowerer) receiveAsmOutputs(s *asmStatement) {
	var stack []*asmOutput
	for i := range s.outputs {
		if out := &s.outputs[i]; out.home == inFlags {
			out.regs[0] = l.setIf(out.cond)
		} else if out.home == inX87 {
			stack = append(stack, out)
		}
	}
	slices.SortFunc(stack, func(a, b *asmOutput) int { return int(a.fixed) - int(b.fixed) })
	for i, out := range stack {
		if out.fixed != isa.ST0+mc.Reg(i) {
			l.Refuse("the x87 outputs of inline assembly must be the top of the stack, each in its own register")
		}
		_, store := x87Transfer(out.typ)
		if out.temporary = l.asmTemporary(out.typ) + 1; out.typ == mc.F80 {
			store = isa.ST_FP80m
		}
		l.x87At(store, mir.StartOf(out.temporary-1), out.typ)
	}
	for _, input := range s.stack {
		if !input.popped {
			l.Emit(isa.ST_FPrr, 0, mir.Reserved(isa.ST0))
		}
	}
	for i := range s.outputs {
		if out := &s.outputs[i]; out.home != nowhere || out.temporary != 0 {
			if l.deliver(s, out, 0, l.asmResult(out)); out.home == inPair {
				l.deliver(s, out, 1, out.regs[1])
			}
		}
	}
}

// asmResult returns a register that holds an output in its own type.
func (l *Lowerer) asmResult(out *asmOutput) mir.VReg {
	switch {
	case out.home == inMMX:
		out.temporary = l.asmTemporary(out.typ) + 1
		l.EmitRaw(isa.MMX_MOVQ64mr, 0, append(mir.StartOf(out.temporary-1).AppendTo(nil), mir.Reserved(out.fixed))...)
		fallthrough
	case out.temporary != 0:
		return l.loadFrom(mir.StartOf(out.temporary-1), registerType(out.typ))
	case out.home == inStackPointer:
		return l.Emit(isa.MOV64rr, out.typ, mir.Reserved(isa.RSP))
	case out.home == inFlags && out.typ.Bits() > 8:
		return l.Emit(isa.MOVZX32rr8, out.typ, mir.Use(out.regs[0]))
	case out.isHighByte():
		return l.Emit(isa.SHR32ri, mc.I8, mir.Use(out.regs[0]), mir.Imm(8))
	}
	return l.reinterpreted(out.regs[0], out.typeIn(out.typ), out.typ)
}

// deliver puts one part of an output where it belongs.
func (l *Lowerer) deliver(s *asmStatement, out *asmOutput, part int, reg mir.VReg) {
	if typ := registerType(out.typ); out.pointer != nil {
		l.storeTo(l.offsetBy(l.address(out.pointer), int64(part)*wordSize), typ, isel.Register(reg, typ))
		return
	}
	p := abi.Piece{Part: int32(out.part + part), Type: out.typ}
	if l.Receive(s.call.AsValue(), &p, reg, false); p.Type == mc.F80 {
		for holder := range l.Holders(s.call.AsValue(), &p) {
			l.storeX87Home(holder, reg)
		}
	}
}

// readNamedRegister selects llvm.read_register, which a variable such as `register long sp asm("rsp")` becomes.
func (l *Lowerer) readNamedRegister(call *ir.Instruction) {
	name := call.Arg(0).AsMetadata().Operand(0).Text()
	reg := l.namedRegister(name)
	switch unit := l.Set.Reg(reg).Unit; {
	case reg != 0 && unit == machine.RSP:
		l.Result(l.readRegister(isa.RSP))
	case reg != 0 && unit == machine.RBP:
		l.Func.Frame.FramePointer = true
		l.Result(l.readRegister(isa.RBP))
	default:
		l.Refuse("only the stack and frame pointers can be read by name, not %q", name)
	}
}
