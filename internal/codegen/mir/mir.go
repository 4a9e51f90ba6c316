// Package mir is the machine IR: target instructions on typed virtual registers, in SSA form.
//
// A Func is a few flat arrays of integers, reused from one function to the next. Phis are block
// parameters, and branches name edges rather than blocks, so the allocator can put moves on any edge
// without changing the graph. Virtual registers stay in the operands after allocation, beside the
// units that they were given, which is how every operand keeps its type.
//
// A register has no width of its own. An instruction may read fewer bits than its operand's type has,
// or more: the bits above the type are then unspecified.
package mir

import (
	"context"

	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

type (
	// VReg is a virtual register. Zero is none.
	VReg int32
	// InstID indexes Func.Insts.
	InstID int32
	// BlockID indexes Func.Blocks. Block zero is the entry, and has no predecessor.
	BlockID int32
	// EdgeID indexes Func.Edges.
	EdgeID int32
	// Class indexes Func.Classes.
	Class uint8
)

// Span is a half-open range of one of a Func's arrays.
type Span struct{ Start, End int32 }

// Len returns the number of items.
func (s Span) Len() int { return int(s.End - s.Start) }

// Func is one function.
type Func struct {
	Blocks   []Block
	Edges    []Edge
	Insts    []Inst
	Operands []Operand
	VRegs    []VRegInfo
	// Lists holds blocks' parameters and edges' arguments.
	Lists []VReg
	// Recipes holds the instructions that rematerialise constants and addresses. See VRegInfo.Recipe.
	Recipes []Inst

	// Classes gives the units that may hold each class of register in this function. The list never changes.
	Classes []ClassInfo
	// CalleeSaved is the units that the function must preserve, so that the first use of each costs a save and a
	// restore.
	CalleeSaved UnitSet
	// Written is the units that allocated code writes or clobbers. The allocator fills it.
	Written UnitSet

	Frame Frame
	Pools

	// Values is set by selection.
	Values Values

	// Done is closed when the compile is cancelled. It outlasts Reset.
	Done <-chan struct{}
}

// Values tells which virtual register selection gave each value of the IR.
type Values interface {
	// RegisterOf returns zero if the value with that ID needed none.
	RegisterOf(id int) VReg
}

// Checkpoint panics if the compile is cancelled. The pipeline recovers, and reports the cancellation.
func (f *Func) Checkpoint() {
	select {
	case <-f.Done:
		panic(context.Canceled)
	default:
	}
}

// Block is a run of instructions that ends in one or more terminators.
type Block struct {
	Insts  Span
	Params Span // of Func.Lists
	Succs  Span // of Func.Edges
}

// Edge is a control-flow edge from one block to another. Two edges may join the same blocks.
//
// The allocator puts no moves on an edge into a block that has one predecessor and no parameters.
type Edge struct {
	From, To BlockID
	// Args gives a value to each parameter of To.
	Args Span
	// Moves is the instructions that run when the edge is taken. The allocator fills it.
	Moves Span
	// Probability is the share of From's runs that leave this way.
	Probability float32
}

// VRegInfo describes a virtual register.
type VRegInfo struct {
	Type  mc.Type
	Class Class
	// Floating says that no instruction defines the register: its recipe runs wherever it is used.
	Floating bool
	// Recipe indexes Func.Recipes. A recipe's first operand defines
	// the register. It reads no register and leaves the flags alone, so it can stand in for a reload.
	Recipe table.Optional[int32]
}

// ClassInfo is a set of interchangeable units.
type ClassInfo struct {
	// Order lists the units from most to least preferred.
	Order []Unit
	Units UnitSet
}

// Inst is an instruction. Its explicit operands come first, in its descriptor's order, with three
// for each memory reference. Implicit ones follow.
type Inst struct {
	Op mc.Opcode
	// Type is the type of the data in memory, if the instruction touches any.
	Type        mc.Type
	NumOperands uint16
	Flags       InstFlags
	First       int32
	// Origin is the id of the IR instruction that this one came from, plus one, or zero.
	Origin int32
}

// InstFlags are the facts about one instruction that passes test without its descriptor.
type InstFlags uint16

const (
	// Terminator marks the instructions that end a block. The allocator puts nothing after the
	// first, which alone may have register operands, and none of them defines a register.
	Terminator InstFlags = 1 << iota
	// Call marks an instruction with a Clobbers operand. If it or an Exit has an implicit immediate,
	// that is how far the callee, or the exit, leaves the stack pointer above its usual place.
	Call
	// Exit marks a return or tail call. The epilogue goes before it.
	Exit
	// Commutable says that operands 1 and 2 are registers that may be swapped.
	Commutable
	// Commuted says that the allocator swapped them. A conditional move must then invert its test.
	Commuted
	// Lock and Repeat ask for the prefixes of those names.
	Lock
	Repeat
	// NoFold keeps the allocator from turning a register operand into a memory one.
	NoFold
	// Untracked marks an indirect call that is exempt from branch protection, so its callee needs no landing marker.
	Untracked
	// Watched marks an instruction that the target's lowering will revisit once all blocks are selected. The flag is
	// cleared then.
	Watched
)

// The generic pseudo-instructions. Targets' opcodes start above them.
const (
	// OpNop does nothing. Passes leave it in place of what they delete.
	OpNop mc.Opcode = iota
	// OpCopy is: def, use. After allocation, both may name one virtual register.
	OpCopy
	// OpSwap exchanges two units of one class: def, def, naming what each holds afterwards.
	// Only the allocator makes it.
	OpSwap
	// OpSpill is: slot, use. OpReload is: def, slot. Only the allocator makes them.
	OpSpill
	OpReload
	// OpUndefined defines its one operand with no particular value.
	OpUndefined
	// OpReceive defines fixed registers that are live into a block from outside the function's code: arguments, a
	// landing pad's values, or the results of a call that ended the predecessor. It is first in its block.
	OpReceive
	// OpJump is: edge. Every block that does not exit or trap ends with one, or with an indirect
	// jump; layout drops those that fall through.
	OpJump
	// OpUnreachable ends a block that control never leaves.
	OpUnreachable
	// OpLifetimeStart and OpLifetimeEnd are: slot. Outside them, the slot's memory may be shared.
	OpLifetimeStart
	OpLifetimeEnd
	// OpInlineAsm is: immediate index of the statement, then the statement's operands.
	OpInlineAsm
	// OpTarget is: immediate, then operands. The immediate selects one of the target's own
	// pseudo-instructions, which it expands after allocation.
	OpTarget
)

// Reset empties f and keeps its memory.
func (f *Func) Reset() {
	f.Blocks, f.Edges, f.Insts, f.Operands = f.Blocks[:0], f.Edges[:0], f.Insts[:0], f.Operands[:0]
	f.VRegs, f.Lists, f.Recipes = append(f.VRegs[:0], VRegInfo{}), f.Lists[:0], f.Recipes[:0]
	f.Classes, f.CalleeSaved, f.Written, f.Frame = nil, 0, 0, Frame{Slots: f.Frame.Slots[:0]}
	f.emptyPools()
}

// Reserve makes room in an empty function for what is usual with so many IR values and blocks.
func (f *Func) Reserve(values, blocks int) {
	if insts := values + blocks/2; insts > cap(f.Insts) || blocks > cap(f.Blocks) {
		f.Insts, f.Operands = graph.Sized(f.Insts, insts)[:0], graph.Sized(f.Operands, 7*insts/2)[:0]
		f.Blocks, f.Edges = graph.Sized(f.Blocks, blocks)[:0], graph.Sized(f.Edges, 3*blocks/2)[:0]
		f.VRegs = append(graph.Sized(f.VRegs, 2*values/3)[:0], VRegInfo{})
	}
}

// NewVReg adds a virtual register.
func (f *Func) NewVReg(typ mc.Type, class Class) VReg {
	f.VRegs = append(f.VRegs, VRegInfo{Type: typ, Class: class})
	return VReg(len(f.VRegs) - 1)
}

// NewInst stores the operands and returns an instruction that has them. It is in no block yet.
func (f *Func) NewInst(op mc.Opcode, operands ...Operand) Inst {
	first := len(f.Operands)
	f.Operands = append(f.Operands, operands...)
	return Inst{Op: op, First: int32(first), NumOperands: uint16(len(operands))}
}

// OperandsOf returns inst's operands, which the caller may change in place.
func (f *Func) OperandsOf(inst *Inst) []Operand {
	return f.Operands[inst.First : inst.First+int32(inst.NumOperands)]
}

// InstsIn returns a block's instructions or an edge's moves.
func (f *Func) InstsIn(span Span) []Inst { return f.Insts[span.Start:span.End] }

// List returns a block's parameters or an edge's arguments.
func (f *Func) List(span Span) []VReg { return f.Lists[span.Start:span.End] }

// Succs returns the edges that leave b.
func (f *Func) Succs(b BlockID) []Edge {
	span := f.Blocks[b].Succs
	return f.Edges[span.Start:span.End]
}
