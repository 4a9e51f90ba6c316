// Package inlineasm lowers inline assembly: it reads a statement's constraints, and gives each operand a
// register, an address or an immediate. The operands then go through the allocator like any others.
//
// A target says what its constraint letters mean, and handles the registers that the allocator does not know.
package inlineasm

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Target is what a machine knows about constraints.
type Target interface {
	// Register returns the register that one code, such as "r" or "{rax}", gives a value made of that
	// many parts of typ. Its Kind is None if it cannot hold that.
	Register(code string, typ mc.Type, parts int) Register
	// Clobbered returns the register that a clobber, such as "{rax}", names, or zero, and the unit that it takes
	// from the allocator or from the frame, if any.
	Clobbered(name string) (mc.Reg, mir.UnitSet)
	// Reinterpret moves bits between an integer register and one of another kind. If it returns zero, they go through memory.
	Reinterpret(reg mir.VReg, from, to mc.Type) mir.VReg
	// Immediate returns a constant as an operand, if one of the codes takes it.
	Immediate(codes Codes, constant Constant) (mir.Operand, bool)
	// BranchIfEqual ends the block with a test of an i32.
	BranchIfEqual(reg mir.VReg, number int32, yes, no isel.Exit, probability float32)

	// SpecialOutput and SpecialInput add an operand in a register of one of the target's own kinds.
	// If the input is tied to an output, that is given too.
	SpecialOutput(s *Statement, c *Constraint, out *Output)
	SpecialInput(s *Statement, c *Constraint, r Register, typ mc.Type, tied *Output)
	// Before and After emit what must come right before and after the statement. After must fill in the
	// Regs or the Temporary of each special output.
	Before(s *Statement)
	After(s *Statement)
}

// Machine holds the facts about a target that are not code.
type Machine struct {
	// ImmediateLetters allow only constants, and MemoryLetters allow an address.
	ImmediateLetters, MemoryLetters string
	StackPointer, FramePointer      mir.Unit
	// PlainAddresses says that a memory operand must be a register, with no index or offset.
	PlainAddresses bool
}

// Kind is a kind of register.
type Kind uint8

// The kinds. A target's own start at Special.
const (
	None Kind = iota
	// Allocated is a register that the allocator knows.
	Allocated
	Special
)

// Register is a register that a constraint allows.
type Register struct {
	Kind Kind
	// Class is the allocator's. Narrowed says that it is only part of the class that Type would get.
	Class    mir.Class
	Narrowed bool
	// Type is the type that the value has while it is in the register.
	Type mc.Type
	// Fixed is the register, if the constraint names one.
	Fixed mc.Reg
	// NeedsCodeAfter says that even as an input it needs code after the statement.
	NeedsCodeAfter bool
	// Detail is the target's.
	Detail int32
}

// Constrain returns a register operand with what r asks of it.
func (r *Register) Constrain(set *mc.Set, operand mir.Operand) mir.Operand {
	if r.Fixed != 0 {
		return operand.In(set.Reg(r.Fixed).Unit.Allocated())
	}
	if r.Narrowed {
		operand.Aux = uint8(r.Class)
		return operand.With(mir.Narrowed)
	}
	return operand
}

// Output is a value that a statement leaves in registers or a temporary.
type Output struct {
	Register Register
	// Type is that of each part.
	Type mc.Type
	// Regs holds the parts, unless the statement leaves the one part in Temporary.
	Regs      [2]mir.VReg
	Temporary table.Optional[mir.SlotID]

	// number is that of its constraint.
	number int
	// pointer is where it goes. Without one, it is the call's result from that part on.
	pointer *ir.Value
	part    int
}

// Statement is a statement whose operands are being gathered.
type Statement struct {
	mir.Asm
	Constraints []Constraint
	Clobbers    []mc.Reg
	// Args are the operands of its instruction.
	Args []mir.Operand
	// Outputs are by the number of their constraint. The entries of inputs and of memory are empty.
	Outputs []Output

	l       *abi.Lowerer
	values  abi.Values
	target  Target
	machine *Machine
	call    *ir.Instruction
	// parts counts the parts of the call's result so far, and labels holds the blocks of its labels.
	parts  int
	labels []mir.BlockID
}

// labelProbability is how likely a statement is thought to jump to any of its labels.
const labelProbability = 1.0 / 16

// Lower selects a call, invoke or callbr of inline assembly.
func Lower(l *abi.Lowerer, values abi.Values, target Target, m *Machine, call *ir.Instruction) {
	asm := call.Callee().AsInlineAsm()
	if asm == nil {
		l.Refuse("only inline assembly can be the target of a callbr")
	}
	s := &Statement{l: l, values: values, target: target, machine: m, call: call, Args: []mir.Operand{mir.Imm(int32(len(l.Func.Asms)))}}
	if s.Text, s.Pos = asm.Text, uint32(call.Pos()); asm.IntelDialect {
		s.Dialect = 1
	}
	clobbered := s.readConstraints(asm.Constraints)
	s.Outputs = make([]Output, len(s.Constraints))
	s.ClobbersFramePointer = clobbered.Has(m.FramePointer)
	// The stack is aligned, and has no red zone, in a function that makes calls.
	frame := &l.Func.Frame
	frame.HasCalls = frame.HasCalls || asm.AlignStack || asm.Unwind || s.ClobbersFramePointer || clobbered.Has(m.StackPointer)
	isGoto, isInvoke := call.Opcode() == ir.OpCallBr, call.Opcode() == ir.OpInvoke
	ends := (isGoto || isInvoke) && !s.needsCodeAfter()
	if isInvoke && !ends {
		l.Refuse("an invoke of inline assembly can have no output in a register, and cannot clobber the frame pointer")
	}
	for i := range s.Constraints {
		switch c := &s.Constraints[i]; {
		case c.Label:
			s.label(ends)
		case c.Output:
			s.output(i)
		default:
			s.input(c)
		}
	}
	target.Before(s)
	flags := mir.NoFold
	if ends {
		flags |= mir.Terminator
	} else if isGoto {
		s.Exit, s.Args = len(s.Args), append(s.Args, mir.Def(l.NewVReg(mc.I32)))
	}
	// Only a Call gets an entry in the table of call sites.
	if clobbered &= l.Allocatable; clobbered != 0 || asm.Unwind || isInvoke {
		flags, s.Args = flags|mir.Call, append(s.Args, l.Func.NewClobbers(clobbered))
	}
	l.Func.Asms = append(l.Func.Asms, s.Asm)
	l.EmitRaw(mir.OpInlineAsm, flags, s.Args...)
	target.After(s)
	s.deliverOutputs()
	if isGoto && ends {
		s.leaveDirectly()
	} else if isGoto {
		s.leaveByNumber()
	}
}

func (s *Statement) needsCodeAfter() bool {
	isInvoke := s.call.Opcode() == ir.OpInvoke
	return s.ClobbersFramePointer || slices.ContainsFunc(s.Constraints, func(c Constraint) bool {
		if c.Output {
			return !isInvoke || !c.Indirect || strings.Trim(string(c.Codes), s.machine.MemoryLetters) != ""
		}
		return c.Value != nil && s.registerFor(c.Codes, isel.TypeOf(c.Value.Type()), 1).NeedsCodeAfter
	})
}

// maxOperands keeps positions within the byte that a tie has for one.
const maxOperands = 250

// Add gives the template its next operand.
func (s *Statement) Add(place mir.AsmOperand, operands ...mir.Operand) {
	if len(operands) > 0 {
		place.Position = len(s.Args)
	}
	if len(s.Args)+len(operands) > maxOperands {
		s.l.Refuse("this inline assembly has too many operands")
	}
	s.Operands, s.Args = append(s.Operands, place), append(s.Args, operands...)
}

func (s *Statement) label(direct bool) {
	if !direct {
		s.labels = append(s.labels, 0)
		s.Add(mir.AsmOperand{Label: true}, mir.Imm(int32(len(s.labels))))
		return
	}
	block := s.l.NewBlock()
	s.labels = append(s.labels, block)
	s.Add(mir.AsmOperand{Label: true}, s.l.Func.NewRef(mir.Ref{Kind: mir.RefBlock, Index: int32(block)}))
}

// leaveDirectly gives each label a block of its own, since no moves can run on the way to it.
func (s *Statement) leaveDirectly() {
	l := s.l
	onward := l.Edge(s.call.Successor(0), 1-labelProbability)
	for _, block := range s.labels {
		l.InnerEdge(block, labelProbability/float32(len(s.labels)))
	}
	l.Jump(onward)
	for i, block := range s.labels {
		l.StartBlock(block)
		l.Jump(l.Edge(s.call.Successor(i+1), 1))
	}
}

func (s *Statement) leaveByNumber() {
	l := s.l
	for number := 1; number <= len(s.labels); number++ {
		next := isel.Exit{Inner: l.NewBlock()}
		s.target.BranchIfEqual(s.Args[s.Exit].VReg(), int32(number), isel.Exit{Block: s.call.Successor(number)}, next, labelProbability)
		l.StartBlock(next.Inner)
	}
	l.Jump(l.Edge(s.call.Successor(0), 1))
}
