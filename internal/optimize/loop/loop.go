// Package loop holds the optimiser's scalar loop passes, and what the loop vectoriser shares with them.
//
// Each pass is a sweep over the loops, inner ones first. It needs valid IR, and works best on IR that has been
// simplified. It leaves valid IR, with dead instructions and empty blocks for the scalar passes to remove.
package loop

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Loop is a loop of the function in hand.
type Loop = evolution.Loop

const (
	// maxRounds bounds how often a sweep finds the loops again, and so how many levels of a nest it can restructure.
	maxRounds = 6
	// maxBlocks bounds the loops that are looked at, which keeps the work on a deep nest linear.
	maxBlocks = 600
	// maxMergedLatches bounds the back edges that are joined. A loop with more is most likely an interpreter's.
	maxMergedLatches = 8
)

// Passes runs loop passes on one function after another. The zero value is ready.
type Passes struct {
	// Target is the processor that the function is for. Without one, nothing is vectorised or unrolled in part.
	Target *estimate.Target
	// Remark, if set, is told what became of each loop.
	Remark func(at *ir.Instruction, message string)

	// Rotated is set whenever a loop is rotated, and Searches whenever the best value of a search is forwarded.
	Rotated, Searches bool

	F      *edit.Function
	Forest evolution.Forest
	// Evolution answers for the loop that was last given to Analyze.
	Evolution evolution.Analysis

	// found is the edition of F's control flow that Forest describes.
	found   edit.Edition
	current *Loop
	spans   func(*ir.Instruction) bool
	visited []bool // by the header's ID
	stale   []bool // by the loop's index
	cloner  edit.Cloner
	repair  edit.Repairer

	exits   []evolution.Exit
	counts  []evolution.Count
	targets []*ir.Block
	insts   []*ir.Instruction
	uses    []*ir.Use
	values  []*ir.Value
	marks   []uint32 // by value ID: a value is marked if it has the latest stamp
	stamp   uint32
	// escaping is for Close.
	escaping []mention
	hoister
	// grown counts the instructions that the sweep has added by copying loops.
	grown int
}

// An Outcome is what a pass did to one loop.
type Outcome uint8

// The outcomes.
const (
	Unchanged Outcome = iota
	Edited
	Restructured // the control flow has changed
)

// Sweep shows visit each loop that has a preheader, and reports whether anything changed. A loop around one that was
// restructured waits for the next round, when the loops have been found again.
func (p *Passes) Sweep(f *edit.Function, visit func(*Passes, *Loop) Outcome) bool {
	if !f.CFG().Cyclic() {
		return false
	}
	if p.spans == nil {
		p.spans = func(declaration *ir.Instruction) bool { return p.current.Contains(declaration.Block()) }
	}
	if p.F != f {
		p.F, p.found = f, 0
	}
	p.grown, p.visited = 0, p.visited[:0]
	changed := false
	for round, waiting := 0, true; waiting && round < maxRounds; round++ {
		changed = p.findLoops() || changed
		p.visited = append(p.visited, make([]bool, f.Body.NumBlockIDs()-len(p.visited))...)
		p.stale, waiting = graph.Cleared(p.stale, len(p.Forest.All)), false
		f.Spans = p.spans
		for i := len(p.Forest.All) - 1; i >= 0; i-- {
			l := &p.Forest.All[i]
			if p.stale[i] {
				waiting = waiting || len(l.Blocks) <= maxBlocks
			} else if !p.visited[l.Header.ID()] && l.Preheader != nil && len(l.Blocks) <= maxBlocks {
				p.visited[l.Header.ID()], p.current = true, l
				outcome := visit(p, l)
				p.cloner.Reset()
				if changed, p.stale[i] = changed || outcome != Unchanged, outcome == Restructured; p.stale[i] {
					f.EdgesChanged()
				}
			}
			if p.stale[i] && l.Parent != nil {
				p.stale[l.Parent.Index()] = true
			}
		}
		f.Spans = nil
	}
	if changed {
		f.RemoveUnreachable()
		f.Forget()
	}
	return changed
}

// Simplify is loop-simplify. It gives each loop a preheader and one latch, where it can.
func (p *Passes) Simplify(f *edit.Function) bool {
	return p.Sweep(f, func(*Passes, *Loop) Outcome { return Unchanged })
}

// findLoops fills the forest with simplified loops, and reports whether that changed the function.
func (p *Passes) findLoops() bool {
	if p.found == p.F.Edition() {
		return false
	}
	changed, split := p.F.RemoveUnreachable(), false
	cfg := p.F.CFG()
	p.Forest.Reset(&cfg.Graph, cfg.Block)
	for i := range p.Forest.All {
		l := &p.Forest.All[i]
		if l.IsSimple() || l.Irreducible || len(l.Blocks) > maxBlocks || edit.IsPad(l.Header) {
			continue
		}
		latches, movable := 0, true
		for pred := range l.Header.Predecessors() {
			if movable = movable && edit.CanRetarget(pred); l.Contains(pred) {
				latches++
			}
		}
		if movable && l.Preheader == nil {
			p.F.SplitPredecessors(l.Header, func(pred *ir.Block) bool { return !l.Contains(pred) })
			split = true
		}
		if movable && latches > 1 && latches <= maxMergedLatches {
			p.mergeLatches(l)
			split = true
		}
	}
	if split {
		cfg = p.F.CFG()
		p.Forest.Reset(&cfg.Graph, cfg.Block)
	}
	p.found = p.F.Edition()
	return changed || split
}

func (p *Passes) mergeLatches(l *Loop) {
	latch := p.F.SplitPredecessors(l.Header, l.Contains)
	latch.MoveAfter(l.Blocks[len(l.Blocks)-1])
	for pred := range latch.Predecessors() {
		moveHints(latch.Last(), pred.Last())
	}
}

// Report makes a remark on a loop, at its test, which is on the line of a for or a while.
func (p *Passes) Report(l *Loop, message string) {
	if p.Remark != nil {
		p.Remark(cmp.Or(l.Latch, l.Header).Last(), message)
	}
}

// Analyze turns Evolution to a simple loop.
func (p *Passes) Analyze(l *Loop) *evolution.Analysis {
	p.Evolution.Enter(l, p.F.Layout)
	return &p.Evolution
}

// clearMarks unmarks every value, in constant time.
func (p *Passes) clearMarks() {
	p.marks = append(p.marks, make([]uint32, max(p.F.Body.NumValues()-len(p.marks), 0))...)
	p.stamp++
}

func (p *Passes) mark(inst *ir.Instruction)          { p.marks[inst.ID()] = p.stamp }
func (p *Passes) isMarked(inst *ir.Instruction) bool { return p.marks[inst.ID()] == p.stamp }

// Expander emits the results of Evolution at the builder's place.
func (p *Passes) Expander() evolution.Expander {
	return evolution.Expander{Analysis: &p.Evolution, B: &p.F.B}
}

// Instructions iterates over the instructions of a loop, inner loops included. The caller may erase or move the current one.
func Instructions(l *Loop) func(func(*ir.Instruction) bool) {
	return func(yield func(*ir.Instruction) bool) {
		for _, block := range l.Blocks {
			for inst := range block.Instructions() {
				if !yield(inst) {
					return
				}
			}
		}
	}
}

// IsUsedOutside reports whether something beyond the loop, such as a phi at an exit, uses inst.
func IsUsedOutside(l *Loop, inst *ir.Instruction) bool {
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if !l.Contains(use.User().AsInstruction().Block()) {
			return true
		}
	}
	return false
}

// sizeOf returns about how many machine instructions inst becomes.
func sizeOf(inst *ir.Instruction) int {
	switch op := inst.Opcode(); {
	case op == ir.OpPhi || op == ir.OpTrunc || op == ir.OpBitCast || op == ir.OpFreeze || op == ir.OpPtrToInt || op == ir.OpIntToPtr ||
		op == ir.OpExtractValue || op == ir.OpBr && !inst.IsConditional() || analysis.IsHint(inst) || isFixedOffset(inst):
		return 0
	case op == ir.OpSwitch:
		return 1 + inst.NumCases()
	case inst.IsCall() && !IsArithmeticCall(inst):
		return 2 + inst.NumArgs()
	}
	return 1
}

// partsOf returns how many registers the vector that inst makes or stores is split into, or 1.
func (p *Passes) partsOf(inst *ir.Instruction) int {
	if t := analysis.AccessedType(inst); t.IsVector() && p.Target.HasVectors() {
		return max(int(p.F.Layout.SizeInBits(t))/p.Target.VectorBits, 1)
	}
	return 1
}

// IsArithmeticCall reports whether inst calls an intrinsic that only computes a value.
func IsArithmeticCall(inst *ir.Instruction) bool {
	id := inst.Intrinsic()
	return id >= ir.IntrinsicAbs && id <= ir.IntrinsicVectorExtractLastActive
}

// isFixedOffset reports whether inst adds a constant to a pointer, which an addressing mode does for nothing.
func isFixedOffset(inst *ir.Instruction) bool {
	if inst.Opcode() != ir.OpGetElementPtr {
		return false
	}
	for i := 1; i < inst.NumOperands(); i++ {
		if inst.Operand(i).Kind() != ir.KindInt {
			return false
		}
	}
	return true
}

// endsInTrap reports whether the program cannot go on past a block.
func endsInTrap(block *ir.Block) bool { return block.Last().Opcode() == ir.OpUnreachable }

// redirect makes the edges from one block to another lead to a third. It leaves the phis alone.
func redirect(from, old, to *ir.Block) { from.Last().ReplaceUsesOfWith(old.AsValue(), to.AsValue()) }
