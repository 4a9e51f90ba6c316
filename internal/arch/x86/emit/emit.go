// Package emit turns an allocated x86-64 function into machine code or assembly text.
//
// It needs a unit in every register operand, and no flags alive from one block to the next. It
// improves the instructions now that their registers are known, lays out the frame and the blocks, and
// then makes one stream of labels, mc.Insts and call-frame rules. The encoder, the printer and any
// Listener all take that same stream, though the encoder alone has a short cut (direct.go). It changes the
// function as it goes.
package emit

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Options says how to emit one function.
type Options struct {
	Set *mc.Set
	// Extension, if not nil, is what Set has beyond the built-in instructions. Emulator, if not nil, replaces those.
	Extension *extension.Extension
	Emulator  Emulator
	// AVX and AVX2 say that the function may use those extensions.
	AVX, AVX2 bool
	// BranchProtection marks the targets of indirect branches with endbr64.
	BranchProtection bool
	// OptimizeSize leaves out padding and copies of blocks.
	OptimizeSize bool
	// Debuggable leaves the code as it is and in its order, with a place of its own for every slot.
	Debuggable bool
	// Marks asks for the function's Marks.
	Marks bool
	// Text asks for assembly in Dialect, with the module's symbols spelled by Names.
	Text    bool
	Dialect mc.Dialect
	Names   object.Names
	// MarkAsm adds to the text the position of each inline assembly statement.
	MarkAsm bool
	// Listener, if not nil, sees the stream as well.
	Listener Listener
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

// Emitter emits one function after another, and keeps its memory between them.
type Emitter struct {
	Options
	// NeedsAssembler says that the last function lacks the code of some inline assembly, which can
	// be assembled only with the text of its whole module.
	NeedsAssembler bool

	f   *mir.Func
	g   *mir.Graph
	out *object.Function
	err error

	layout layout.Layout
	slots  layout.Slots
	frame  frame
	blocks []blockFacts
	// masks and upperVectors are the units that the function gives to the registers of AVX-512.
	masks, upperVectors mir.UnitSet
	// usesUpper says that some value is in a vector register of more than 128 bits.
	usesUpper bool

	// The state at the current point of the stream.
	block       mir.BlockID
	framed      bool
	upperDirty  bool
	unwind      unwindState
	silent      bool // whether there is no instruction yet
	origin      int32
	startsBlock bool       // whether there is no mark in the node yet
	labels      mc.LabelID // the next unused one; a node's label is its number
	inst        mc.Inst
	// direct says that only the encoder takes the stream.
	direct bool

	printer syntax.Printer
	inliner inliner
	code    assembler
	marked  []bool // by node: whether an indirect branch may land there
	stack   []mir.BlockID
	forms   plainForms
}

// blockFacts is what the passes before emission find out about a block.
type blockFacts struct {
	// flagsIn says that it reads its predecessor's flags.
	flagsIn bool
	// upperIn says that the upper halves of the vector registers may be in use at its start.
	upperIn bool
	// upperOut is the same for its end.
	upperOut upperState
	// unwind is the edge to the landing pad of its invoke, or -1, and action what the pad is for.
	unwind mir.EdgeID
	action mir.Action
}

// Run emits f, whose graph is g, into out.
func (e *Emitter) Run(f *mir.Func, g *mir.Graph, options *Options, out *object.Function) error {
	e.Options, e.f, e.g, e.out, e.err = *options, f, g, out, nil
	e.forms.use(e.Set)
	e.findRegisters()
	e.blocks = graph.Filled(e.blocks, len(f.Blocks), blockFacts{unwind: -1})
	if e.Extension != nil {
		e.reserveCopySlot()
	}
	if !e.Debuggable {
		e.improve()
	}
	e.findUpperStates()
	if err := e.planFrame(); err != nil {
		return err
	}
	places := e.arrange()

	e.begin()
	for i, place := range places {
		next := layout.None
		if i+1 < len(places) {
			next = places[i+1].Node
		}
		e.place(place, next, i == 0)
	}
	e.finish()
	return e.err
}

// arrange decides where the code goes.
func (e *Emitter) arrange() []layout.Place {
	if e.Debuggable {
		return e.layout.InOrder(e.f, e.g, !e.frame.isEmpty())
	}
	e.layout.Build(e.f, e.g)
	if len(e.f.Blocks) > 1 && !e.f.Frame.ReturnsTwice {
		e.layout.ShareTails()
	}
	e.placePrologue()
	return e.layout.Place(layout.Costs{Epilogue: e.frame.epilogueLength(), Small: e.OptimizeSize})
}

func (e *Emitter) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

// place emits a node, which next follows.
func (e *Emitter) place(place layout.Place, next layout.NodeID, first bool) {
	node := &e.layout.Nodes[place.Node]
	if place.Align {
		e.align()
	}
	e.framed, e.origin, e.startsBlock = node.Framed, 0, !first
	if !place.Copy {
		e.label(mc.LabelID(place.Node))
	}
	if e.framed != e.unwind.framed || e.unwind.changed {
		e.describeFrame()
	}
	if e.BranchProtection && (first || e.marked[place.Node] && !place.Copy) {
		e.put(isa.ENDBR64)
	}
	switch node.Kind {
	case layout.Code:
		e.upperDirty = e.usesUpper
		if b, ok := e.layout.BlockOf(place.Node); ok {
			e.block, e.upperDirty = b, e.blocks[b].upperIn
		}
		e.insts(node.Insts, next)
		if e.Listener != nil && !node.Straight {
			e.tellLeaving(e.f.InstsIn(node.Insts))
		}
	case layout.Prologue:
		e.prologue(e.keepsFlags(place.Node))
	case layout.Epilogue:
		e.epilogue(0, e.keepsFlags(place.Node))
	}
	if node.Straight {
		e.jumpUnlessNext(e.layout.Successor(place.Node), next)
	}
}

// tellLeaving tells the Listener where a block leads, unless the stream has shown it.
func (e *Emitter) tellLeaving(insts []mir.Inst) {
	var labels []mc.LabelID
	if len(insts) > 0 {
		last := &insts[len(insts)-1]
		if last.Op == mir.OpJump {
			return
		}
		if last.Flags&mir.Exit == 0 && e.Set.Desc(last.Op).Is(mc.IndirectBranch) {
			for edge := e.f.Blocks[e.block].Succs.Start; edge < e.f.Blocks[e.block].Succs.End; edge++ {
				labels = append(labels, mc.LabelID(e.layout.Target(mir.EdgeID(edge))))
			}
		}
	}
	e.Listener.Leave(labels)
}

// Printer returns what prints the instructions of the latest function that was emitted as text.
func (e *Emitter) Printer() *syntax.Printer { return &e.printer }

// keepsFlags reports whether the code after a straight node may read the flags from before it.
func (e *Emitter) keepsFlags(n layout.NodeID) bool {
	after := e.layout.Successor(n)
	if b, ok := e.layout.BlockOf(after); ok {
		return e.blocks[b].flagsIn
	}
	// This is a shared tail, which may have started anywhere in its blocks.
	for _, inst := range e.f.InstsIn(e.layout.Nodes[after].Insts) {
		if e.readsFlags(&inst) || e.writesFlags(&inst) {
			return e.readsFlags(&inst)
		}
	}
	return e.layout.Nodes[after].Straight && e.keepsFlags(after)
}

// insts emits a node's instructions.
func (e *Emitter) insts(span mir.Span, next layout.NodeID) {
	insts := e.f.InstsIn(span)
	for i := range insts {
		inst := &insts[i]
		operands := e.f.OperandsOf(inst)
		if e.origin = inst.Origin; e.direct && inst.Flags&^(mir.Commutable|mir.NoFold) == 0 {
			if inst.Op >= mc.FirstTargetOpcode {
				if form := e.forms.of(inst.Op); form.final && e.putDirect(form, operands) {
					continue
				}
			} else if inst.Op == mir.OpNop || len(operands) == 2 && e.putMove(inst.Op, operands) {
				continue
			}
		}
		if inst.Flags&(mir.Call|mir.Exit) != 0 {
			e.transfer(inst, operands)
			continue
		}
		if e.usesUpper && !e.upperDirty {
			e.upperDirty = e.hasWideOperand(operands, mir.KindDef) || e.hasWideOperand(operands, mir.KindUse)
		}
		switch {
		case inst.Op == isa.JCC_1 && insts[i+1].Op == mir.OpJump:
			e.twoWay(operands, edgeOf(e.f.OperandsOf(&insts[i+1])), next)
			return
		case inst.Op == isa.JCC_1:
			e.branch(machine.Cond(operands[1].Value), mc.LabelID(e.layout.Target(edgeOf(operands))))
		case inst.Op == mir.OpJump:
			e.jumpUnlessNext(e.layout.Target(edgeOf(operands)), next)
		default:
			e.expand(inst, operands)
		}
	}
}

func edgeOf(branch []mir.Operand) mir.EdgeID { return mir.EdgeID(branch[0].Value) }

// transfer emits a call, a return or a tail call.
func (e *Emitter) transfer(inst *mir.Inst, operands []mir.Operand) {
	if inst.Flags&mir.Exit != 0 && e.framed {
		e.epilogue(mir.Units(machine.RCX)&^e.f.CalleeSaved&^e.touched(operands), false)
	}
	shift := stackShift(operands)
	if inst.Flags&mir.Exit != 0 {
		e.moveStack(int64(e.f.Frame.Headroom)+shift, wordSize)
	}
	if e.upperDirty && e.clearsUpper(inst, operands) {
		e.put(isa.VZEROUPPER)
		e.upperDirty = false
	}
	if len(e.out.CallSites) > 0 && inst.Flags&mir.Exit == 0 {
		e.coverCall(inst, operands)
	} else {
		e.expand(inst, operands)
	}
	e.upperDirty = e.upperDirty || e.usesUpper && e.hasWideOperand(operands, mir.KindDef)
	if e.BranchProtection && e.f.Frame.ReturnsTwice && inst.Flags&mir.Exit == 0 {
		e.put(isa.ENDBR64)
	}
	if depth := e.frame.pushDepth + e.frame.size; shift != 0 && inst.Flags&mir.Exit == 0 {
		e.stackAt(depth - shift)
		e.moveStack(-shift, depth)
	}
}

// twoWay emits a conditional branch and the jump after it.
func (e *Emitter) twoWay(branch []mir.Operand, jump mir.EdgeID, next layout.NodeID) {
	cond, edge := machine.Cond(branch[1].Value), edgeOf(branch)
	taken, other := e.layout.Target(edge), e.layout.Target(jump)
	if taken == next || other != next && e.f.Edges[jump].Probability > e.f.Edges[edge].Probability {
		cond, taken, other = cond.Not(), other, taken
	}
	if taken != other {
		e.branch(cond, mc.LabelID(taken))
	}
	e.jumpUnlessNext(other, next)
}

func (e *Emitter) jumpUnlessNext(target, next layout.NodeID) {
	if target != next {
		e.branch(always, mc.LabelID(target))
	}
}

// markIndirectTargets finds the nodes that need an endbr64.
func (e *Emitter) markIndirectTargets() {
	e.marked = graph.Filled(e.marked, len(e.layout.Nodes), false)
	for _, label := range e.f.Labels {
		e.marked[e.layout.Start(label.Block)] = true
	}
	for _, ref := range e.f.Refs {
		if ref.Kind == mir.RefBlock {
			e.marked[e.layout.Start(mir.BlockID(ref.Index))] = true
		}
	}
	for _, edge := range e.f.TableEdges {
		e.marked[e.tableTarget(edge)] = true
	}
	for _, invoke := range e.f.Exceptions.Invokes {
		e.marked[e.tableTarget(invoke.Unwind)] = true
	}
}

// tableTarget returns the node of a jump table's entry. A table that is never used leads to the entry.
func (e *Emitter) tableTarget(edge mir.EdgeID) layout.NodeID {
	if !e.g.Reachable(e.f.Edges[edge].From) {
		return 0
	}
	return e.layout.Target(edge)
}
