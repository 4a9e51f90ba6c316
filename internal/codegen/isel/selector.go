// Package isel turns legalised IR into machine IR. It is the same for every target: a target's lowering drives it,
// and handles itself only what the patterns cannot say.
//
// Blocks are selected in postorder and each block from its end, so every use of a value is seen before its
// definition. An instruction that nobody has asked for by then is dead, or was folded into its user, and emits
// nothing. Until a value is selected its uses name a placeholder, which Finish replaces with the register that
// Define gave it. A cast that changes no bits therefore costs nothing.
//
// It needs a verified body with legal types, and its control-flow graph. It leaves SSA machine IR.
package isel

import (
	"iter"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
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
	// GuardPartOf is PartOf for an operand that is its instruction's predicate, for a class in which some registers
	// cannot be one.
	GuardPartOf []mir.Class
	// ClassFor returns the class of virtual register that holds a type.
	ClassFor func(mc.Type) mir.Class
	// PutAddress makes the function's three operands from index at the best addressing mode for a pointer.
	PutAddress func(pointer *ir.Value, at int32)
	// Watches, if not nil, says which opcodes get the flag mir.Watched.
	Watches func(mc.Opcode) bool
	// Constant returns a register for a constant or the address of a global, and emits no code at the Root.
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
	// Layout and Linkage are for Constants. NoJumpTables makes switches do without them. The target sets all three.
	Layout       *ir.DataLayout
	Linkage      linkage.Policy
	NoJumpTables bool
	// Quick is for an optnone function. It has no loops found, and no odds guessed for its branches.
	Quick bool
	// Root is the instruction being selected. Code is emitted in its place.
	Root *ir.Instruction

	operations
	hoister
	switcher

	// address is the one that At was last given.
	address mir.Address
	// regs holds, by value id, zero, wanted, or the value's register, which may be a placeholder.
	regs  []mir.VReg
	vregs []vregState

	noLoops graph.Loops[int32]
	blocks  []blockState
	// joins lists the blocks that may have parameters.
	joins []*ir.Block
	// edgeStates are by edge.
	edgeStates []edgeState
	incoming   []*ir.Value
	weights    []uint32
	renumbered []mir.BlockID

	// block is the IR block being selected, and current the machine block being filled: the block's
	// own, or one that its terminator added.
	block   int32
	current mir.BlockID
	// Until Finish, Func.Insts is in reverse order, except for the Root's own instructions, which start at rootStart.
	// Those of the machine block being filled start at blockStart.
	blockStart, rootStart int32
	// parked holds the end of the block's own code while its terminator fills other blocks.
	parked []mir.Inst
	origin int32
	// connecting says that Connect has begun, so constants are wanted as the arguments of edges.
	connecting bool
	// nextCheckpoint is the length of the code at which to see whether the compile is cancelled.
	nextCheckpoint int32

	forms [cachedForms]form
	book  ruleBook
}

type blockState struct {
	id mir.BlockID
	// cold says that every path from the block soon meets a cold call or an unreachable.
	cold bool
	// lastEdge is the latest edge into the block that needs arguments.
	lastEdge table.Optional[mir.EdgeID]
}

// Init prepares s for a target.
func (s *Selector) Init(target Target) {
	s.Target = target
	s.nameOperations(target.Patterns, target.Predicates)
}

// Begin starts to select body into f, which must be empty.
func (s *Selector) Begin(body *ir.Body, g *Graph, f *mir.Func, features mc.Features) {
	s.book.review(features != s.Features)
	s.Body, s.Graph, s.Func, s.Features = body, g, f, features
	if s.Quick {
		s.Loops = g.WithoutLoops(&s.noLoops)
	} else {
		s.Loops = g.Loops()
	}
	values, blocks := body.NumValues(), body.Blocks()
	s.regs, s.blocks = graph.Cleared(s.regs, values), graph.Cleared(s.blocks, len(blocks))
	f.Reserve(values, len(blocks))
	f.Values = s
	s.vregs = append(graph.Sized(s.vregs, cap(f.VRegs))[:0], vregState{})
	s.edgeStates = graph.Sized(s.edgeStates, cap(f.Edges))[:0]
	s.blockStart, s.rootStart, s.nextCheckpoint, s.joins = 0, 0, 0, s.joins[:0]
	s.connecting = false
	s.resetHoisted(len(s.blocks))
	for i, block := range blocks {
		if s.Loops.Index(int32(i)) == graph.None {
			continue
		}
		s.blocks[i].id = s.NewBlock()
		if first := block.First().Opcode(); first == ir.OpPhi || first == ir.OpLandingPad {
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
	s.Func.Blocks[s.current].Insts = mir.Span{Start: s.blockStart, End: s.rootStart}
	s.blockStart = s.rootStart
}

// Needed makes each instruction of the block that needs code the Root, last first, and yields it.
// It leaves out phis and the terminator. What the caller emits afterwards starts the block.
func (s *Selector) Needed(yield func(*ir.Instruction) bool) {
	s.StartBlock(s.blocks[s.block].id)
	if s.lastHoisted[s.block].IsSome() {
		s.placeHoisted()
	}
	inst := s.Root.Prev()
	for ; inst != nil && inst.Opcode() != ir.OpPhi; inst = inst.Prev() {
		if s.regs[inst.ID()] == 0 && (!mayHaveEffects[inst.Opcode()] || !HasEffects(inst)) {
			continue
		}
		s.flush()
		s.setRoot(inst)
		if s.rootStart >= s.nextCheckpoint {
			const interval = 1024
			s.nextCheckpoint = s.rootStart + interval
			s.Func.Checkpoint()
		}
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

// SetOrigin says that what the Root emits from now on comes from inst.
func (s *Selector) SetOrigin(inst *ir.Instruction) { s.origin = int32(inst.ID()) + 1 }

// flush reverses the Root's instructions, so that what is emitted next runs before them.
func (s *Selector) flush() {
	insts := s.Func.Insts
	for i, j := int(s.rootStart), len(insts)-1; i < j; i, j = i+1, j-1 {
		insts[i], insts[j] = insts[j], insts[i]
	}
	s.rootStart = int32(len(insts))
}

// NewBlock adds a machine block, which the terminator being selected must go on to fill.
func (s *Selector) NewBlock() mir.BlockID {
	*graph.Extend(&s.Func.Blocks) = mir.Block{}
	return mir.BlockID(len(s.Func.Blocks) - 1)
}

// StartBlock ends the machine block being filled, and sends what follows to one from NewBlock.
func (s *Selector) StartBlock(next mir.BlockID) {
	f, own := s.Func, s.blocks[s.block].id
	f.Blocks[s.current].Succs.End = int32(len(f.Edges))
	switch {
	case s.current != own:
		s.leave()
	case next == own:
		s.flush()
		return
	default:
		s.flush()
		s.parked = append(s.parked[:0], f.Insts[s.blockStart:]...)
		f.Insts = f.Insts[:s.blockStart]
	}
	if s.current = next; next == own {
		f.Insts = append(f.Insts, s.parked...)
	} else {
		s.startEdges()
	}
	s.rootStart = int32(len(f.Insts))
}

func (s *Selector) startEdges() {
	s.Func.Blocks[s.current].Succs.Start = int32(len(s.Func.Edges))
}

// BlockIndex returns the index of the IR block being selected.
func (s *Selector) BlockIndex() int32 { return s.block }

// BlockOf returns the machine block that an IR block starts with: the entry, if it is unreachable.
func (s *Selector) BlockOf(block *ir.Block) mir.BlockID { return s.blocks[block.Index()].id }
