// Package emit holds what every target needs to turn allocated machine IR into bytes or text: the walk
// over the layout, labels and branches, fixups, unwind events, call sites, source marks and inline assembly.
//
// A target's emitter embeds [Stream] and implements [Target]. For each function it calls Begin, improves
// the instructions and plans the frame, and then calls Run.
package emit

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Options says how to emit one function.
type Options struct {
	Set *mc.Set
	// BranchProtection marks the targets of indirect branches, and MarkEntry the function's entry.
	BranchProtection, MarkEntry bool
	// OptimizeSize leaves out padding and copies of blocks.
	OptimizeSize bool
	// Debuggable leaves the code as it is and in its order, with a place of its own for every slot.
	Debuggable bool
	// PoisonStack overwrites stack as it is freed, so that a test notices any later use.
	PoisonStack bool
	// EntryNops and CallsFentry are as in machine.Additions.
	EntryNops   int
	CallsFentry bool
	// Marks asks for the function's Marks.
	Marks bool
	// Text asks for assembly, with the module's symbols spelled by Names.
	Text  bool
	Names object.Names
	// MarkAsm adds to the text the position of each inline assembly statement.
	MarkAsm bool
	// Listener, if not nil, sees the stream as well.
	Listener Listener
}

// OptionsFor returns the options for a function of the pipeline, but for the Listener.
func OptionsFor(fn *machine.Function, set *mc.Set) Options {
	m := fn.Module
	return Options{
		Set: set, BranchProtection: m.BranchProtection, MarkEntry: m.BranchProtection && !fn.HasAttribute(ir.AttrNoCfCheck),
		OptimizeSize: fn.OptimizesSize(), Debuggable: fn.Debuggable, PoisonStack: m.PoisonStack, Marks: fn.HasSource || fn.HasStackMaps,
		EntryNops: fn.Additions.EntryNops, CallsFentry: fn.Additions.CallsFentry,
		Text: m.EmitsText, Names: m.Names, MarkAsm: m.EmitsText && !m.Text,
	}
}

// Listener follows a function's code in order. In its instructions, symbol n stands for Refs[n-1] of
// the function, whose addend is already in the operand.
type Listener interface {
	Label(label mc.LabelID)
	// Inst is given an instruction, which is valid only during the call, and its mir.Inst.Origin.
	// Opcode zero stands for the jumps and the data of inline assembly.
	Inst(inst *mc.Inst, origin int32)
	// Leave says that control goes on only to the given labels: the targets of an indirect jump, or none.
	Leave(labels []mc.LabelID)
}

// ErrUnsupported marks the errors that are the input's fault. Any other error is a bug.
var ErrUnsupported = errors.New("unsupported stack frame")

// Target emits a machine's instructions.
type Target interface {
	// Entry starts the function, before its prologue.
	Entry()
	// Prologue sets up the frame, and Epilogue takes it down on the way to code that does without it.
	// Both update Stream.Framed.
	Prologue(n layout.NodeID)
	Epilogue(n layout.NodeID)
	// Instructions emits a node of code, which next follows. It includes the epilogue of any exit.
	Instructions(n, next layout.NodeID)
	// Jump emits an unconditional branch.
	Jump(target mc.LabelID)
	// Landing marks a place that an indirect branch may lead to.
	Landing()
	// Trap emits an instruction that never completes.
	Trap()
	// DescribeFrame calls DefineCFA and SavedAt with the state after the prologue.
	DescribeFrame()
	// DwarfNumber returns the number by which unwind tables know a unit.
	DwarfNumber(unit mir.Unit) unwind.Register
}

// Machine holds the facts about a target that are not code.
type Machine struct {
	Branches     *relax.ISA
	StackPointer mc.Reg
	// EntryDepth is how far the stack pointer is below the canonical frame address on entry.
	EntryDepth int64
	// LoopAlign is the alignment of functions and hot loops.
	LoopAlign uint32
	// TightLoopAlign is that of an inner loop of one block, whose speed depends on how many fetch windows it spans.
	TightLoopAlign uint32
	// Comment starts a comment in assembly.
	Comment string
}

// Frame is what the layout needs to know of a planned stack frame.
type Frame struct {
	// Empty says that there is no prologue. Otherwise, AtEntry keeps it from being shrink-wrapped.
	Empty, AtEntry bool
	// Guarded is the units that code may touch only between the prologue and an epilogue: the saved ones, and the stack and
	// frame pointers.
	Guarded mir.UnitSet
	// EpilogueLength is the number of instructions that take the frame down.
	EpilogueLength int
}

// Stream emits one function after another, and keeps its memory between them.
type Stream struct {
	Options
	Func  *mir.Func
	Graph *mir.Graph
	Out   *object.Function
	// Err is the first failure. Emission goes on after it.
	Err error
	// NeedsAssembler says that the last function lacks the code of some inline assembly, which can
	// be assembled only with the text of its whole module.
	NeedsAssembler bool

	Layout layout.Layout
	Slots  layout.Slots
	// Code takes the bytes, unless Text is set: text is appended to Out.Code.
	Code relax.Code

	// Block is the latest block that a node began with, and Framed says that the frame is set up.
	Block  mir.BlockID
	Framed bool
	// Origin is the mir.Inst.Origin of what is being emitted.
	Origin int32
	// Empty says that the function has no instruction yet.
	Empty bool

	target   Target
	machine  *Machine
	unwind   unwindState
	hasFrame bool
	// startsBlock says that the node has no mark yet.
	startsBlock bool
	// ahead is the Ahead of the node's marks.
	ahead int32
	// labels is the next unused label. A node's label is its number.
	labels mc.LabelID
	// Until the code is relaxed, the offsets of fixups and unwind events count only the bytes outside
	// gaps. These give, for each, the number of gaps before it.
	fixupGaps, eventGaps []relax.GapID
	// landings says, by node, whether an indirect branch may land there.
	landings []bool
	// invokes holds, by block, the index in Exceptions.Invokes of the invoke that ends it.
	invokes []table.Optional[int32]
	// statements counts the inline assembly statements so far.
	statements int64
}

// Begin starts on f, whose graph is g. Nothing can be emitted until Run.
func (s *Stream) Begin(target Target, m *Machine, f *mir.Func, g *mir.Graph, options *Options, out *object.Function) {
	s.Options, s.Func, s.Graph, s.Out, s.Err = *options, f, g, out, nil
	s.target, s.machine, s.NeedsAssembler, s.statements = target, m, false, 0
}

// Fail notes an error, if it is the first.
func (s *Stream) Fail(format string, args ...any) {
	if s.Err == nil {
		s.Err = fmt.Errorf(format, args...)
	}
}

// Report passes on to the pipeline what came of a function. It gives err a place if it is the input's fault.
func (s *Stream) Report(fn *machine.Function, err error) error {
	if s.NeedsAssembler {
		fn.Module.NeedsAssembler.Store(true)
	}
	if fault, ok := errors.AsType[*AsmError](err); ok {
		return fn.Module.IR.Errorf(ir.Pos(fault.Pos), "in inline assembly of @%s: %s", ir.QuoteName(fn.Body.Function().Name()), fault.Message)
	} else if errors.Is(err, ErrUnsupported) {
		return fn.Body.Function().Errorf("%v", err)
	}
	return err
}
