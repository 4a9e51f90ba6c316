package lower

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/inlineasm"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The operands of inline assembly that are on the x87 stack or in MMX registers, which the allocator does not
// know, are loaded just before the statement and stored just after it.

// The kinds of register that only x86 has.
const (
	inPair     = inlineasm.Special + iota // rdx:rax
	inHighByte                            // ah to dh
	inX87
	inMMX
	inFlags // Register.Detail is the condition
	inStackPointer
)

var asmMachine = inlineasm.Machine{
	ImmediateLetters: immediateLetters, MemoryLetters: "moV<>gX", StackPointer: machine.RSP, FramePointer: machine.RBP,
}

// asmLowerer implements inlineasm.Target for one statement.
type asmLowerer struct {
	*Lowerer
	stack []x87Input
	// mmx has a bit for each of those registers that is taken.
	mmx uint8
}

func (l *Lowerer) inlineAsm(call *ir.Instruction) {
	inlineasm.Lower(&l.Lowerer, hooks{l: l}, &asmLowerer{Lowerer: l}, &asmMachine, call)
}

func (l *asmLowerer) BranchIfEqual(reg mir.VReg, number int32, yes, no isel.Exit, probability float32) {
	l.Emit(isa.CMP32ri, 0, mir.Use(reg), mir.Imm(number))
	l.jumpIf(machine.Equal, yes, no, probability)
}

func (l *asmLowerer) Reinterpret(reg mir.VReg, from, to mc.Type) mir.VReg {
	switch {
	case isMask(to):
		return l.Emit(opcodesForMask(to.Lanes()).fromGeneral, to, mir.Use(reg))
	case isMask(from):
		return l.Emit(opcodesForMask(from.Lanes()).toGeneral, to, mir.Use(reg))
	}
	return 0
}

func (l *asmLowerer) SpecialOutput(s *inlineasm.Statement, c *inlineasm.Constraint, out *inlineasm.Output) {
	switch r, place := &out.Register, (mir.AsmOperand{Type: out.Type}); r.Kind {
	case inPair:
		s.Add(place, s.Define(c, out, 0, out.Type).In(machine.RAX), s.Define(c, out, 1, out.Type).In(machine.RDX))
	case inHighByte:
		place.HighByte = true
		s.Add(place, r.Constrain(l.Set, s.Define(c, out, 0, mc.I32)))
	case inFlags:
		s.Add(place)
	default:
		r.Fixed = l.unallocatedRegister(s, r)
		s.Add(place, mir.Reserved(r.Fixed))
	}
}

// unallocatedRegister returns the register that r names, or else the next free one of its kind for an output.
func (l *asmLowerer) unallocatedRegister(s *inlineasm.Statement, r *inlineasm.Register) mc.Reg {
	if r.Fixed != 0 {
		return r.Fixed
	}
	for n := range mc.Reg(8) {
		named := func(c inlineasm.Constraint) bool { return string(c.Codes) == "{"+l.Set.RegName(isa.MM0+n)+"}" }
		if r.Kind == inX87 && !hasOutputIn(s, isa.ST0+n) {
			return isa.ST0 + n
		} else if r.Kind == inMMX && l.mmx&(1<<n) == 0 && !slices.Contains(s.Clobbers, isa.MM0+n) && !slices.ContainsFunc(s.Constraints, named) {
			l.mmx |= 1 << n
			return isa.MM0 + n
		}
	}
	l.Refuse("this inline assembly needs more than eight x87 or MMX registers")
	return 0
}

func hasOutputIn(s *inlineasm.Statement, reg mc.Reg) bool {
	return slices.ContainsFunc(s.Outputs, func(o inlineasm.Output) bool { return o.Register.Kind != inlineasm.None && o.Register.Fixed == reg })
}

func (l *asmLowerer) SpecialInput(s *inlineasm.Statement, c *inlineasm.Constraint, r inlineasm.Register, typ mc.Type, tied *inlineasm.Output) {
	switch place := (mir.AsmOperand{Type: typ}); {
	case r.Kind == inPair:
		if s.Add(place, mir.Use(s.Value(c, typ, 0)).In(machine.RAX), mir.Use(s.Value(c, typ, 1)).In(machine.RDX)); tied != nil {
			s.Tie(tied, 2)
		}
	case r.Kind == inHighByte:
		place.HighByte = true
		shifted := l.Emit(isa.SHL32ri, mc.I32, mir.Use(s.Value(c, typ, 0)), mir.Imm(8))
		if s.Add(place, r.Constrain(l.Set, mir.Use(shifted))); tied != nil {
			s.Tie(tied, 1)
		}
	case r.Kind == inX87 && !c.Indirect:
		l.stack = append(l.stack, x87Input{c.Value, r.Fixed, len(s.Args), tied != nil || r.Fixed != 0 && slices.Contains(s.Clobbers, r.Fixed)})
		s.Add(place, mir.Reserved(isa.ST0))
	case r.Kind == inMMX:
		reg := mir.Reserved(l.unallocatedRegister(s, &r))
		l.EmitRaw(isa.MMX_MOVQ64rm, 0, s.Stored(s.Value(c, typ, 0), typ).AppendTo([]mir.Operand{reg})...)
		s.Add(place, reg)
	case r.Kind == inStackPointer:
		if inst := c.Value.AsInstruction(); inst == nil || inst.Intrinsic() != ir.IntrinsicReadRegister {
			l.Refuse("inline assembly cannot be given a new value in the stack pointer")
		}
		l.Func.Frame.HasCalls = true
		s.Add(place, mir.Reserved(isa.RSP))
	default:
		s.Refuse(c, cmp.Or(c.Element, c.Value.Type()))
	}
}

// Before fills the x87 stack. The inputs that name a register go on top, and so are pushed last.
func (l *asmLowerer) Before(s *inlineasm.Statement) {
	slices.SortStableFunc(l.stack, func(a, b x87Input) int { return int(a.wanted-1) - int(b.wanted-1) })
	for i, input := range slices.Backward(l.stack) {
		// An input in the register of an output is replaced by it.
		l.stack[i].popped = input.popped || input.wanted != 0 && hasOutputIn(s, input.wanted)
		if i >= 8 || input.wanted != 0 && input.wanted != isa.ST0+mc.Reg(i) {
			l.Refuse("the x87 inputs of inline assembly must be the top of the stack, each in its own register")
		}
		if s.Args[input.position] = mir.Reserved(isa.ST0 + mc.Reg(i)); input.value.Type() == ir.X86FP80 {
			l.pushX87(input.value, 0)
		} else {
			l.pushConverted(input.value)
		}
	}
}

// After takes the flags first, before anything can change them, and empties the x87 stack.
func (l *asmLowerer) After(s *inlineasm.Statement) {
	var stack []*inlineasm.Output
	for i := range s.Outputs {
		if out := &s.Outputs[i]; out.Register.Kind == inFlags {
			out.Regs[0] = l.setIf(machine.Cond(out.Register.Detail))
		} else if out.Register.Kind == inX87 {
			stack = append(stack, out)
		}
	}
	slices.SortFunc(stack, func(a, b *inlineasm.Output) int { return int(a.Register.Fixed) - int(b.Register.Fixed) })
	for i, out := range stack {
		if out.Register.Fixed != isa.ST0+mc.Reg(i) {
			l.Refuse("the x87 outputs of inline assembly must be the top of the stack, each in its own register")
		}
		_, store := x87Transfer(out.Type)
		if out.Temporary = table.Some(s.NewTemporary(out.Type)); out.Type == mc.F80 {
			store = isa.ST_FP80m
		}
		l.x87At(store, mir.StartOf(out.Temporary.Index()), out.Type)
	}
	for _, input := range l.stack {
		if !input.popped {
			l.Emit(isa.ST_FPrr, 0, mir.Reserved(isa.ST0))
		}
	}
	for i := range s.Outputs {
		l.fetchOutput(s, &s.Outputs[i])
	}
}

// fetchOutput leaves a special output in its own type.
func (l *asmLowerer) fetchOutput(s *inlineasm.Statement, out *inlineasm.Output) {
	switch kind, reg := out.Register.Kind, &out.Regs[0]; {
	case kind == inMMX:
		out.Temporary = table.Some(s.NewTemporary(out.Type))
		l.EmitRaw(isa.MMX_MOVQ64mr, 0, append(mir.StartOf(out.Temporary.Index()).AppendTo(nil), mir.Reserved(out.Register.Fixed))...)
	case kind == inStackPointer:
		*reg = l.Emit(isa.MOV64rr, out.Type, mir.Reserved(isa.RSP))
	case kind == inFlags && out.Type.Bits() > 8:
		*reg = l.Emit(isa.MOVZX32rr8, out.Type, mir.Use(*reg))
	case kind == inHighByte:
		*reg = l.Emit(isa.SHR32ri, mc.I8, mir.Use(*reg), mir.Imm(8))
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

// x87Input is a value that a statement finds on the x87 stack.
type x87Input struct {
	value *ir.Value
	// wanted is the register that the constraint names, or zero, and position is that of its operand.
	wanted   mc.Reg
	position int
	// popped says that the statement takes it off the stack or replaces it.
	popped bool
}
