// Package routine holds one function's machine code in the form that the loop analysis takes: its
// instructions in order, with every jump resolved to an index. A decoder or a back end fills it in.
// It knows no target, and a Machine says the little that descriptors do not.
package routine

import (
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// Code is one function. Its first instruction is its entry.
type Code struct {
	Machine *Machine
	Symbol  string
	// Typed says that the operands carry the types of the IR, and not only those of their descriptors.
	Typed   bool
	Insts   []Inst
	Targets []int32 // indexes Insts
	Source  Source
}

// Inst is an instruction and the places that control goes to from it.
type Inst struct {
	mc.Inst
	// Jumps is where in the function it may jump. Jumps through the same table share one span.
	Jumps Span
	// Stops says that control never reaches the next instruction.
	Stops bool
	Doubt Doubt
	// Size is its length in bytes, or zero if it has not been encoded.
	Size uint8
}

// Span is a half-open range of Code.Targets.
type Span struct{ Start, End int32 }

// Len returns the number of targets.
func (s Span) Len() int { return int(s.End - s.Start) }

// Doubt is a set of reasons why not all that an instruction does is known.
type Doubt uint8

// The reasons.
const (
	Undecoded      Doubt = 1 << iota // its opcode is zero
	UnresolvedJump                   // it may jump to places that are not among its Jumps
	Repeated                         // it runs as often as a register says
)

// AddTargets appends to Targets and returns the new span.
func (c *Code) AddTargets(targets ...int32) Span {
	c.Targets = append(c.Targets, targets...)
	return Span{int32(len(c.Targets) - len(targets)), int32(len(c.Targets))}
}

// JumpsOf returns the instructions to which inst may jump.
func (c *Code) JumpsOf(inst *Inst) []int32 { return c.Targets[inst.Jumps.Start:inst.Jumps.End] }

// Source describes instructions, by index, to the user.
type Source interface {
	// Place returns the address of decoded code, or the label, if any, of compiled code.
	Place(inst int32) (address uint64, label string)
	// Line returns the place in the program's source, or a zero line.
	Line(inst int32) (file string, line int)
	// Callee returns the symbol that a call leads to, or "" if that is not known.
	Callee(inst int32) string
	Text(inst int32) string
	OperandText(inst int32, operand int) string
}

// Inlining is a Source that knows which calls were inlined.
type Inlining interface {
	// UserLine returns, for an instruction of a library that was inlined, the innermost call in the user's own
	// source that led to it. For any other it returns a zero line.
	UserLine(inst int32) (file string, line int)
}

// Constants is a Source that can read the program's constants.
type Constants interface {
	// Constant returns the read-only bytes from the address of a memory operand onwards, or nil.
	Constant(inst int32, operand int) []byte
}

// Machine describes a target. It does not change, so goroutines may share it.
type Machine struct {
	Set *mc.Set
	// Each of these is zero if the target has none.
	StackPointer, FramePointer, Flags, ProgramCounter mc.Reg
	// Arguments are the registers that may pass integers to a call, and Results all those that it may set.
	Arguments, Results []mc.Reg
	// Traits is indexed by opcode.
	Traits []Trait

	// Costs has the processors for which cycles can be estimated, or is nil. HostCPU names this machine's, or is "".
	Costs   *cost.Table
	HostCPU string
	// MergesBelow is the least width of a register whose writer does not keep the rest of its unit.
	MergesBelow int
	// RegisterStack has consecutive registers, a power of two of them, whose names count from the top of a stack.
	RegisterStack []mc.Reg
	// AtomicPrefix makes an instruction indivisible.
	AtomicPrefix mc.Prefixes
	// Repeats, if not nil, reports whether an instruction with prefixes runs as often as a register says.
	Repeats func(*mc.Inst) bool
}

// IsAtomic reports whether an instruction has the AtomicPrefix.
func (m *Machine) IsAtomic(in *mc.Inst) bool { return in.Prefixes&m.AtomicPrefix != 0 }

// Stops reports whether control never goes from an instruction to the next.
func (m *Machine) Stops(in *mc.Inst) bool {
	return in.Desc().Is(mc.Barrier) || m.Traits[in.Opcode()].Traps
}

// DoubtOf returns what is unknown of an instruction by itself.
func (m *Machine) DoubtOf(in *mc.Inst) Doubt {
	if in.Opcode() == 0 {
		return Undecoded
	} else if in.Prefixes != 0 && m.Repeats != nil && m.Repeats(in) {
		return Repeated
	}
	return 0
}

// TargetOf returns the operand of a jump or call, or an empty one.
func TargetOf(in *mc.Inst) *mc.Operand {
	if in.NumOperands() == 0 {
		return new(mc.Operand)
	}
	return in.Operand(0)
}

// Trait adds to a descriptor.
type Trait struct {
	Form Form
	// Selector is the input that only chooses among the others, as a blend's mask does.
	// ImplicitSelector says that an implicit register does so.
	Selector         table.Optional[int32]
	ImplicitSelector bool
	// Indices is the type of the selector's elements if they are lane numbers, or of a gather's or scatter's indices.
	Indices mc.Type
	// Lane is the integer as wide as the lanes that a shuffle rearranges, and Shuffle says how it picks them.
	Lane    mc.Type
	Shuffle Shuffle
	// Pops is how many registers it takes off the register stack, or -1 if it pushes one. KeepsTop says that it does
	// not write the top whatever its descriptor says, and SwapsTop that it exchanges the top with its operand.
	Pops               int8
	KeepsTop, SwapsTop bool
	// Traps says that control does not pass it, though its descriptor allows that.
	Traps bool
	// Writeback says how its last result, if at all, is the base of its last operand, moved on.
	Writeback Writeback
}

// Writeback says when an access adds its displacement or index to its base register.
type Writeback uint8

// The times.
const (
	NoWriteback Writeback = iota
	BeforeAccess
	AfterAccess
)

// Shuffle says what is known of the lanes that a shuffle picks.
type Shuffle uint8

// The kinds of shuffle.
const (
	AnyLanes     Shuffle = iota // a compiler would use wider lanes if it could
	Interleaving                // it takes lanes from its two inputs in turn
	ByImmediate                 // its last operand has two bits for each of four lanes
	ByBytes                     // its selector has a byte for each lane
)

// Selects reports whether an operand is the Selector.
func (t *Trait) Selects(operand int) bool {
	return t.Selector.IsSome() && int(t.Selector.Index()) == operand
}

// Form says how the result of scalar integer arithmetic follows from its inputs, immediates included.
type Form uint8

// The forms. Moves, extensions and address arithmetic need none.
const (
	Opaque Form = iota
	Sum
	Difference
	ShiftedSum // the immediate is how far the last input is shifted left
	ShiftedDifference
	HighSum // the immediate counts in units of 4,096
	HighDifference
	Increment
	Decrement
	Doubling
	ShiftLeft
	Product
	ProductSum // the product of two inputs, plus the third
)

// A Sink is given each function's code during a compile. Many goroutines call it at once.
type Sink interface {
	// Take is given code that is valid only during the call. It is function number index of count.
	Take(code *Code, index, count int)
	// Restart forgets what was taken, as the module is about to be compiled again.
	Restart()
}
