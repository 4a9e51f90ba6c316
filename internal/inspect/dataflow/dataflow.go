// Package dataflow follows values through a function's machine code, and so finds out what the code does
// not say: the type of the data that is only moved, which integer work only steers a loop, and how far
// each address moves in an iteration.
//
// It needs a routine.Code of any target. It puts registers and stack slots into SSA form, with one value
// for all the results of an instruction, and answers from that graph.
package dataflow

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Value names what an instruction makes, and is then the instruction's index. Higher numbers are phis,
// and values that come from outside: arguments and the results of calls.
type Value int32

// Function analyses one function after another, and keeps its memory between them.
type Function struct {
	Graph graph.Graph[Block]
	Loops *graph.Loops[Block]
	// Guessed says that the graph takes unresolved jumps to lead to code that nothing else reaches.
	Guessed bool

	code    *routine.Code
	machine *routine.Machine

	starts   []Value // by block
	blockOf  []Block // by instruction
	strayHub Block
	hubs     map[routine.Span]Block
	followed map[routine.Span]bool
	tables   []*routine.Inst // a jump through each hub after the stray one
	reach    []reach
	stack    []Block

	nodes    []node // by value
	inputs   []input
	accesses []Access
	queue    []Value
	// depth counts the calls of a search that are open.
	depth int

	joiner  joiner
	scanner scanner
	linker  linker
	types   types
	strides strides
}

// maxDepth bounds the stack of a search. What lies further off is taken to be unknown.
const maxDepth = 100_000

// node is what is known of a value.
type node struct {
	// With the linear flag, the value is constant plus the sum of its scaled data inputs.
	constant         int64
	inputs, accesses span
	block            Block
	flags            nodeFlags
}

type span struct{ start, end int32 }

type nodeFlags uint16

const (
	moves        nodeFlags = 1 << iota // its data inputs pass through it, and keep their type
	linear                             // see node.constant
	idiom                              // it is a constant, whatever its operands hold
	wasRead                            // a later instruction of its block reads it
	escapes                            // it is stored outside the stack frame, or passed to a call
	feedsControl                       // it leads to an address or an exit test of its loop
	feedsData                          // it leads to anything else there
	steady                             // it is a phi for a location that its loop does not change
	computed                           // it is the result of arithmetic, whose type no use can change
)

// input is one use of a value.
type input struct {
	value Value
	scale int32
	// want is the type that the user takes it for, or zero.
	want    mc.Type
	role    role
	operand int8 // or implicit
}

// implicit stands for the operand of a register or of memory that an instruction does not name.
const implicit = -1

type role uint8

const (
	asData role = iota
	asAddress
	asCondition // flags, masks and lane numbers
)

// Access is a read or a write of memory.
type Access struct {
	Bytes uint16
	// Operand is negative if the instruction does not name the memory, as with a push.
	Operand int8
	Store   bool
	// Stack says that it is at a fixed place in the stack frame.
	Stack bool
}

// Analyze takes a function, which has at least one instruction, and reports whether it has a loop. Only
// then may the other methods be called, and only for the instructions of loops.
func (f *Function) Analyze(code *routine.Code) bool {
	if f.hubs == nil {
		f.hubs, f.followed, f.scanner.slots = map[routine.Span]Block{}, map[routine.Span]bool{}, map[int64]location{}
	}
	f.code, f.machine = code, code.Machine
	if f.findBlocks(); len(f.Loops.All) == 1 {
		return false
	}
	f.scan()
	f.link()
	f.inferTypes()
	f.findControl()
	f.strides.memos = graph.Filled(f.strides.memos, len(f.nodes), memo{})
	return true
}

// Accesses returns what an instruction reads from memory and writes to it.
func (f *Function) Accesses(inst Value) []Access {
	s := f.nodes[inst].accesses
	return f.accesses[s.start:s.end]
}

// IsIdiom reports whether an instruction makes a constant whatever its operands hold, as xor does of one register.
func (f *Function) IsIdiom(inst Value) bool { return f.is(inst, idiom) }

// IsStored reports whether an instruction's own loop stores its result outside the stack frame.
func (f *Function) IsStored(inst Value) bool {
	return slices.ContainsFunc(f.types.flow.Preds(inst), func(user Value) bool {
		return f.is(user, escapes) && f.Loops.Of(f.nodes[user].block) == f.Loops.Of(f.nodes[inst].block)
	})
}

func (f *Function) inputsOf(v Value) []input {
	s := f.nodes[v].inputs
	return f.inputs[s.start:s.end]
}

func (f *Function) isInst(v Value) bool { return int(v) < len(f.code.Insts) }

func (f *Function) is(v Value, flags nodeFlags) bool { return f.nodes[v].flags&flags != 0 }

// newValue returns a value that no instruction stands for. It has no inputs yet.
func (f *Function) newValue(b Block) Value {
	f.nodes = append(f.nodes, node{block: b, flags: moves})
	return Value(len(f.nodes) - 1)
}
