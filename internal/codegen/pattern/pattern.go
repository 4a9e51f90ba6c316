// Package pattern holds selection patterns as data: trees of IR operations, each with the machine
// instructions that replace it.
//
// tdgen makes the patterns from TableGen records, and isel matches them. A Table's slices hold no
// pointers, so a generated one costs nothing at start-up.
package pattern

import "github.com/lathe-ir/lathe/mc"

// Op names an operation. It indexes the table's names, each of which is an IR opcode ("add", "lshr",
// "load"), an intrinsic without its type suffixes ("llvm.ctpop"), or a node that only a target's
// lowering asks for ("x86.cmp").
type Op uint16

const (
	// NoOp is an operation that no pattern mentions.
	NoOp Op = iota
	// ConstantOp stands for an operand that is a constant.
	ConstantOp
	firstNamedOp
)

// MaxVariables bounds the operands that one pattern can name.
const MaxVariables = 8

// NodeKind says what a Node accepts.
type NodeKind uint8

const (
	// Operation accepts Op, and is followed by the trees of its Arity operands, in the IR's order.
	// A load's operand is its address; a store's are the value and the address.
	Operation NodeKind = iota
	// Register accepts any value, and binds it to Var.
	Register
	// Address accepts a pointer, and binds it to Var as an addressing mode.
	Address
	// Immediate accepts an integer constant, or a splat of one, whose signed value lies in
	// Min..Max, and binds it to Var. A literal has Min == Max. Floats compare as their bits.
	Immediate
	// Same accepts only the value that is already bound to Var.
	Same
)

// NoVariable is the Var of an Immediate that the result does not use.
const NoVariable = MaxVariables

// Node is one node of a source tree. Trees are laid out in prefix order.
type Node struct {
	Kind  NodeKind
	Arity uint8
	Var   uint8
	Op    Op
	// Type is the value's type, with pointers as integers. Zero accepts any type.
	Type mc.Type
	// Min and Max bound an Immediate. For a load or store, Min is the alignment that it needs.
	Min, Max int64
}

// Binds reports whether the node is the one that gives a variable its value.
func (n *Node) Binds() bool { return n.Kind != Operation && n.Kind != Same && n.Var != NoVariable }

// ArgKind says where an operand of a result instruction comes from.
type ArgKind uint8

const (
	// FromVariable is what the match bound to variable Value.
	FromVariable ArgKind = iota
	// FromLiteral is the immediate Value.
	FromLiteral
	// FromStep is the result of the pattern's earlier step number Value.
	FromStep
	// FromUndefined is a register whose content does not matter (IMPLICIT_DEF).
	FromUndefined
)

// Arg is an input of a result instruction.
type Arg struct {
	Kind  ArgKind
	Value int32
}

// Step is one instruction of a result. Its Args are its explicit inputs in order, tied ones
// included; any further ones fill its implicit inputs. Registers have no width of their own, so a
// value may feed an operand of any class that shares its register.
type Step struct {
	Opcode mc.Opcode
	// Type is the result's type. Zero means the type of the pattern's root.
	Type mc.Type
	Args Span
}

// Span is a range of one of a Table's slices.
type Span struct{ Start, End uint32 }

// Pattern replaces a tree of operations with instructions. The last step gives the root's value.
type Pattern struct {
	// The CPU must have all of Needs and none of Shuns.
	Needs, Shuns mc.Features
	Nodes, Steps Span
}

// Suits reports whether a processor with those features can use the pattern.
func (p *Pattern) Suits(features *mc.Features) bool {
	return features.HasAll(p.Needs) && !features.HasAny(p.Shuns)
}

// Group is the patterns with one root. Type is the root's type or, if it gives no value, that of its
// first operand.
type Group struct {
	Type     mc.Type
	Patterns Span
}
