package isel

import (
	"iter"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// edgeState links the edges that enter one block with phis.
type edgeState struct {
	// from is the IR block that the phis name for this edge.
	from int32
	// previous is the edge before.
	previous table.Optional[mir.EdgeID]
	// exception and selector are the registers that an edge to a landing pad passes.
	exception, selector mir.VReg
}

// Caught is an exception and its selector. A landing pad's block has them as its last parameters.
type Caught [2]mir.VReg

// CaughtBy returns the registers that hold them in a landing pad's block.
func (s *Selector) CaughtBy(pad *ir.Block) Caught {
	end := s.Func.Blocks[s.blocks[pad.Index()].id].Params.End
	return Caught(s.Func.Lists[end-int32(len(Caught{})):])
}

// UnwindEdge adds an edge to a landing pad, as the only edge from the machine block being filled.
func (s *Selector) UnwindEdge(pad *ir.Block, caught Caught) mir.EdgeID {
	edge := s.Edge(pad, 1)
	s.edgeStates[edge].exception, s.edgeStates[edge].selector = caught[0], caught[1]
	return edge
}

// Phis yields the phis of block that have uses. They are its machine block's parameters.
func Phis(block *ir.Block) iter.Seq[*ir.Instruction] {
	return func(yield func(*ir.Instruction) bool) {
		for phi := block.First(); phi.Opcode() == ir.OpPhi; phi = phi.Next() {
			if phi.HasUses() && !yield(phi) {
				return
			}
		}
	}
}

func (s *Selector) declareParams(block *ir.Block, id mir.BlockID) {
	f := s.Func
	start := int32(len(f.Lists))
	for phi := range Phis(block) {
		typ := s.MachineType(phi.Type())
		reg := s.newVReg(typ, s.ClassFor(typ), Definition{First: int32(len(f.Lists)) - start, Block: int32(block.Index())})
		f.Lists = append(f.Lists, reg)
		s.Define(phi.AsValue(), reg)
		for i := range phi.NumIncoming() {
			if value := phi.IncomingValue(i); value.IsLocal() {
				s.Want(value)
			}
		}
	}
	if block.IsLandingPad() {
		f.Lists = append(f.Lists, s.NewVReg(mc.I64), s.NewVReg(mc.I32))
	}
	s.joins = append(s.joins, block)
	f.Blocks[id].Params = mir.Span{Start: start, End: int32(len(f.Lists))}
}

// Edge adds an edge from the machine block being filled to a successor of the IR block.
func (s *Selector) Edge(to *ir.Block, probability float32) mir.EdgeID {
	target := &s.blocks[to.Index()]
	edge := s.InnerEdge(target.id, probability)
	s.edgeStates[edge] = edgeState{from: s.block, previous: target.lastEdge}
	target.lastEdge = table.Some(edge)
	return edge
}

// InnerEdge adds an edge from the machine block being filled to one from NewBlock.
func (s *Selector) InnerEdge(to mir.BlockID, probability float32) mir.EdgeID {
	edge := graph.Extend(&s.Func.Edges)
	edge.From, edge.To, edge.Args, edge.Moves, edge.Probability = s.current, to, mir.Span{}, mir.Span{}, probability
	s.edgeStates = append(s.edgeStates, edgeState{})
	return mir.EdgeID(len(s.edgeStates) - 1)
}

// Jump ends the machine block being filled with a jump.
func (s *Selector) Jump(edge mir.EdgeID) {
	first := s.reserve(1)
	s.Func.Operands[first] = mir.Target(edge)
	s.add(mir.OpJump, mir.Terminator, first, 1)
}

// Connect gives every edge its arguments, once all blocks are selected.
func (s *Selector) Connect() {
	f := s.Func
	s.connecting, s.incoming = true, graph.Sized(s.incoming, len(s.blocks))
	for _, block := range s.joins {
		state := s.blocks[block.Index()]
		params := f.Blocks[state.id].Params.Len()
		if params == 0 || state.lastEdge.IsNone() {
			continue
		}
		for e := state.lastEdge; e.IsSome(); e = s.edgeStates[e.Index()].previous {
			start := len(f.Lists)
			f.Lists = graph.Grown(f.Lists, params)[:start+params]
			f.Edges[e.Index()].Args = mir.Span{Start: int32(start), End: int32(len(f.Lists))}
			if edge := &s.edgeStates[e.Index()]; edge.exception != 0 {
				f.Lists[start+params-2], f.Lists[start+params-1] = edge.exception, edge.selector
			}
		}
		param := int32(0)
		for phi := range Phis(block) {
			for j := range phi.NumIncoming() {
				s.incoming[phi.IncomingBlock(j).Index()] = phi.IncomingValue(j)
			}
			for e := state.lastEdge; e.IsSome(); e = s.edgeStates[e.Index()].previous {
				f.Lists[f.Edges[e.Index()].Args.Start+param] = s.Reg(s.incoming[s.edgeStates[e.Index()].from])
			}
			param++
		}
	}
}

// Arguments yields the registers that edges pass to a block parameter. Connect must have run.
func (s *Selector) Arguments(param Definition) iter.Seq[mir.VReg] {
	return func(yield func(mir.VReg) bool) {
		f := s.Func
		for e := s.blocks[param.Block].lastEdge; e.IsSome(); e = s.edgeStates[e.Index()].previous {
			if !yield(s.Resolve(f.Lists[f.Edges[e.Index()].Args.Start+param.First])) {
				return
			}
		}
	}
}

// dropBypassedBlocks removes the blocks whose edges lowering left out: a switch's unreachable default,
// or a return that only tail calls led to. Neither has a successor.
func (s *Selector) dropBypassedBlocks() {
	f := s.Func
	var renumbered []mir.BlockID
	for _, index := range s.Graph.ReversePostorder()[1:] {
		if state := s.blocks[index]; state.lastEdge.IsNone() {
			if renumbered == nil {
				s.renumbered = graph.Filled(s.renumbered, len(f.Blocks), 0)
				renumbered = s.renumbered
			}
			renumbered[state.id] = graph.None
		}
	}
	if renumbered == nil {
		return
	}
	kept := f.Blocks[:0]
	for id, block := range f.Blocks {
		if renumbered[id] != graph.None {
			renumbered[id] = mir.BlockID(len(kept))
			kept = append(kept, block)
		}
	}
	f.Blocks = kept
	for i := range f.Edges {
		edge := &f.Edges[i]
		edge.From, edge.To = renumbered[edge.From], renumbered[edge.To]
	}
	for i := range f.Labels {
		f.Labels[i].Block = max(renumbered[f.Labels[i].Block], 0)
	}
	for i := range f.Refs {
		if ref := &f.Refs[i]; ref.Kind == mir.RefBlock {
			ref.Index = int32(renumbered[ref.Index])
		}
	}
}
