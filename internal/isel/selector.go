// Package isel turns legalised IR into machine IR. It knows no target: a target's lowering drives it,
// and handles itself only what the patterns cannot say.
//
// Blocks are selected in postorder and each block from its end, so every use of a value is seen before
// its definition. An instruction that nobody has asked for by then is dead, or was folded into its
// user, and emits nothing. Until a value is selected its uses name a placeholder, which Finish replaces
// with the register that Define gave it. A cast that changes no bits therefore costs nothing.
//
// It needs a verified body with legal types, and its control-flow graph. It leaves SSA machine IR.
package isel

import (
	"iter"
	"slices"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Graph is the control flow of a body, by block index.
type Graph = graph.Graph[int32]

// FillGraph makes g the control flow of body.
// If g is that graph already, it keeps its analyses.
func FillGraph(g *Graph, body *ir.Body) {
	if isGraphOf(g, body) {
		g.ForgetProbabilities()
		return
	}
	g.Reset()
	for _, block := range body.Blocks() {
		g.AddBlock()
		terminator := block.Terminator()
		for i := range terminator.NumSuccessors() {
			g.AddEdge(int32(terminator.Successor(i).Index()))
		}
	}
}

func isGraphOf(g *Graph, body *ir.Body) bool {
	if g.Len() != len(body.Blocks()) {
		return false
	}
	for b, block := range body.Blocks() {
		terminator, targets := block.Terminator(), g.Succs(int32(b))
		if len(targets) != terminator.NumSuccessors() {
			return false
		}
		for i, target := range targets {
			if int(target) != terminator.Successor(i).Index() {
				return false
			}
		}
	}
	return true
}

// Target is what the selector needs to know of a machine.
type Target struct {
	Set      *mc.Set
	Patterns *pattern.Table
	// Allocatable is the units that hold virtual registers. Other implicit operands are left out.
	Allocatable mc.UnitSet
	// Predicates says that an i1 has registers and patterns of its own.
	Predicates bool
	// ClassOf gives the class of virtual register for an operand of each register class.
	ClassOf []mir.Class
	// PartOf gives, for a register class that is only part of that, the class of just its units. It is
	// otherwise zero. Only claimed patterns need it.
	PartOf []mir.Class
	// ClassFor returns the class of virtual register that holds a type.
	ClassFor func(mc.Type) mir.Class
	// Address returns the best addressing mode for a pointer.
	Address func(pointer *ir.Value) mir.Address
	// Constant returns a register for a constant or the address of a global, and emits nothing in place.
	Constant func(*ir.Value) mir.VReg
}

// Selector selects one function after another, and keeps its memory between them.
type Selector struct {
	Target
	Func     *mir.Func
	Body     *ir.Body
	Graph    *Graph
	Loops    *graph.Loops[int32]
	Features mc.Features
	// Root is the instruction being selected. Code is emitted in its place.
	Root *ir.Instruction

	operations
	matchers
	hoister
	switcher

	// forms is by opcode, and filled as they are met.
	forms []form
	// regs holds, by value id, zero, wanted, or the value's register, which may be a placeholder.
	regs []mir.VReg
	// defs and renamed are by virtual register.
	defs    []Definition
	renamed []mir.VReg

	blocks []blockState
	// edgeStates are by edge.
	edgeStates []edgeState
	incoming   []*ir.Value
	weights    []uint32
	renumbered []mir.BlockID

	// block is the IR block being selected, and current the machine block being filled: the block's
	// own, or one that its terminator added.
	block   int32
	current mir.BlockID
	// pending holds Root's instructions in order, and reversed those of the block's later roots.
	pending, reversed []mir.Inst
	origin            int32
}

type blockState struct {
	id mir.BlockID
	// cold says that every path from the block soon meets a cold call or an unreachable.
	cold bool
	// lastEdge is one more than the latest edge into the block that needs arguments.
	lastEdge mir.EdgeID
}

// Init prepares s for a target.
func (s *Selector) Init(target Target) {
	s.Target = target
	s.forms = make([]form, len(target.Set.Descs))
	s.nameOperations(target.Patterns, target.Predicates)
}

// Begin starts to select body into f, which must be empty.
func (s *Selector) Begin(body *ir.Body, g *Graph, f *mir.Func, features mc.Features) {
	s.matchers.reset(features != s.Features)
	s.Body, s.Graph, s.Loops, s.Func, s.Features = body, g, g.Loops(), f, features
	s.regs = graph.Filled(s.regs, body.NumValues(), 0)
	s.defs, s.renamed = append(s.defs[:0], Definition{}), append(s.renamed[:0], 0)
	s.blocks = graph.Filled(s.blocks, len(body.Blocks()), blockState{})
	s.edgeStates, s.pending, s.reversed = s.edgeStates[:0], s.pending[:0], s.reversed[:0]
	s.hoister.reset(len(s.blocks))
	for i, block := range body.Blocks() {
		if g.Reachable(int32(i)) {
			s.blocks[i].id = s.NewBlock()
			s.declareParams(block, s.blocks[i].id)
		}
	}
}

// Blocks yields the reachable blocks in postorder, each with its terminator as the Root. The caller
// selects that, and then what Needed yields.
func (s *Selector) Blocks() iter.Seq[*ir.Block] {
	return func(yield func(*ir.Block) bool) {
		blocks := s.Body.Blocks()
		for _, index := range slices.Backward(s.Graph.ReversePostorder()) {
			s.enter(blocks[index])
			if !yield(blocks[index]) {
				return
			}
			s.leave()
		}
	}
}

func (s *Selector) enter(block *ir.Block) {
	s.block = int32(block.Index())
	s.current = s.blocks[s.block].id
	s.startEdges()
	s.setRoot(block.Terminator())
	s.blocks[s.block].cold = s.leadsOnlyToColdBlocks(s.Root)
}

func (s *Selector) leave() {
	s.flush()
	f := s.Func
	start := len(f.Insts)
	f.Insts = append(f.Insts, s.reversed...)
	slices.Reverse(f.Insts[start:])
	f.Blocks[s.blocks[s.block].id].Insts = mir.Span{Start: int32(start), End: int32(len(f.Insts))}
	s.reversed = s.reversed[:0]
}

// Needed makes each instruction of the block that needs code the Root, last first, and yields it.
// It leaves out phis and the terminator. What the caller emits afterwards starts the block.
func (s *Selector) Needed(yield func(*ir.Instruction) bool) {
	s.StartBlock(s.blocks[s.block].id)
	s.placeHoisted()
	const checkInterval = 1024
	inst := s.Root.Prev()
	for ; inst != nil && inst.Opcode() != ir.OpPhi; inst = inst.Prev() {
		if inst.ID()%checkInterval == checkInterval-1 {
			s.Func.Checkpoint()
		}
		if s.regs[inst.ID()] == 0 && !HasEffects(inst) {
			continue
		}
		s.flush()
		s.setRoot(inst)
		if inst.Opcode() == ir.OpCall && inst.HasFnAttr(ir.AttrCold) {
			s.blocks[s.block].cold = true
		}
		if !yield(inst) {
			return
		}
	}
	s.flush()
}

func (s *Selector) setRoot(inst *ir.Instruction) {
	s.Root, s.origin = inst, int32(inst.ID())+1
}

// flush moves the pending instructions to the front of the IR block's own machine block.
func (s *Selector) flush() {
	for i := len(s.pending) - 1; i >= 0; i-- {
		s.reversed = append(s.reversed, s.pending[i])
	}
	s.pending = s.pending[:0]
}

// NewBlock adds a machine block, which the terminator being selected must go on to fill.
func (s *Selector) NewBlock() mir.BlockID {
	s.Func.Blocks = append(s.Func.Blocks, mir.Block{})
	return mir.BlockID(len(s.Func.Blocks) - 1)
}

// StartBlock ends the machine block being filled, and sends what follows to one from NewBlock.
func (s *Selector) StartBlock(next mir.BlockID) {
	f, own := s.Func, s.blocks[s.block].id
	f.Blocks[s.current].Succs.End = int32(len(f.Edges))
	if s.current == own {
		s.flush()
	} else {
		start := len(f.Insts)
		f.Insts = append(f.Insts, s.pending...)
		f.Blocks[s.current].Insts = mir.Span{Start: int32(start), End: int32(len(f.Insts))}
		s.pending = s.pending[:0]
	}
	if s.current = next; next != own {
		s.startEdges()
	}
}

func (s *Selector) startEdges() {
	s.Func.Blocks[s.current].Succs.Start = int32(len(s.Func.Edges))
}

// BlockIndex returns the index of the IR block being selected.
func (s *Selector) BlockIndex() int32 { return s.block }

// BlockOf returns the machine block that an IR block starts with: the entry, if it is unreachable.
func (s *Selector) BlockOf(block *ir.Block) mir.BlockID { return s.blocks[block.Index()].id }
