package loop

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// Trips says for how many iterations no counted exit is taken, but for the latch's in the last of them.
type Trips struct {
	// Counts come from the exits and from what Evolution has assumed.
	Counts []evolution.Count
	// Latch is the exact count of the latch's test, or nil.
	Latch *evolution.Count
}

// TestsData reports whether a block leaves the loop on a value that the loop loads. It is a cheap way to see that an exit has no count.
func TestsData(l *Loop, block *ir.Block) bool {
	if _, tests := l.ExitTest(block); !tests {
		return false
	}
	isLoaded := func(v *ir.Value) bool { return edit.Made(v, ir.OpLoad) != nil && l.Defines(v) }
	test := edit.Made(block.Last().Condition(), ir.OpICmp)
	return test != nil && (isLoaded(test.Operand(0)) || isLoaded(test.Operand(1)))
}

// FindTrips counts the exits of the loop that Evolution is on. It appends to uncounted the blocks that have any other exit.
func (p *Passes) FindTrips(l *Loop, uncounted []*ir.Block) (Trips, []*ir.Block) {
	p.counts = p.counts[:0]
	latch := -1
	for _, exit := range p.Evolution.Exits() {
		before, whole := len(p.counts), false
		if p.Forest.Of(exit.From) == l {
			p.counts, whole = p.Evolution.AppendCounts(p.counts, exit.From)
		}
		if !whole {
			p.counts, uncounted = p.counts[:before], append(uncounted, exit.From)
		} else if exit.From == l.Latch && len(p.counts) == before+1 && p.counts[before].Exact {
			latch = before
		}
	}
	trips := Trips{Counts: p.counts}
	if latch >= 0 {
		c := p.counts[latch]
		trips.Counts, trips.Latch = slices.Delete(p.counts, latch, latch+1), &c
	}
	return trips, uncounted
}

// Emit returns the number of those iterations, and the whole trip count if the latch has one. Neither is poison.
func (t *Trips) Emit(f *edit.Function, e evolution.Expander) (safe, whole *ir.Value) {
	if t.Latch != nil {
		// Unless its test is sure to be reached, the limit may be poison.
		if whole = e.Count(t.Latch, 1); len(e.Exits()) > 1 {
			whole = f.Freeze(whole)
		}
	}
	safe = whole
	for i := range t.Counts {
		if count := f.Freeze(e.Count(&t.Counts[i], 0)); safe == nil {
			safe = count
		} else {
			safe = f.Arithmetic(ir.IntrinsicUMin, safe, count)
		}
	}
	return safe, whole
}

// maxCheckedSize bounds the loops that get a copy only to be rid of their bounds checks.
const maxCheckedSize = 48

// unrollPartly puts before a loop another that runs several iterations at a time, and makes none of the tests that can
// be counted. The old loop does what remains, and so takes any exit that is due.
func (p *Passes) unrollPartly(l *Loop, hints *Hints) bool {
	forced := hints.Unroll == Forced
	if hints.Unroll == Forbidden || !forced && (p.F.ForSize || p.Target == nil || hints.RuntimeUnroll == Forbidden || len(l.Blocks) > maxCheckedSize ||
		TestsData(l, l.Latch) || hasCalls(l)) {
		return false
	}
	size, copyable := p.measure(l.Blocks)
	if !copyable || !forced && size > max(maxCheckedSize, p.Target.UnrolledSize) {
		return false
	}
	if !forced && len(l.Blocks) > 1 && p.onlyLatchLeaves(l) {
		return false // it branches, and has no check to be rid of
	}
	a := p.Analyze(l)
	var storage [4]*ir.Block
	trips, uncounted := p.FindTrips(l, storage[:0])
	checks := len(trips.Counts)
	factor := hints.UnrollCount
	if factor == 0 {
		const mostCopies = 4
		limit := maxUnrolledSize
		if !forced {
			limit = p.Target.UnrolledSize
		}
		// The copies share one step and one test.
		factor = min(1<<bits.Len(uint(limit/max(size-3-2*checks, 1)))>>1, mostCopies)
		if !forced && len(l.Blocks) > checks+1 {
			factor = 1 // it branches, and that costs more than going round
		}
		if !forced && factor > 1 && p.Target.HasVectors() && p.waitsOnItself(l, size) {
			factor = 1
		}
	}
	factor = max(min(factor, maxForcedSize/max(size, 1)), 1)
	if trips.Latch == nil || !trips.Latch.IsCheap() && !forced {
		return forced && factor > 1 && p.F.Allow() && p.repeatBody(l, factor)
	}
	if n, ok := trips.Latch.Number(); !forced && ok && checks == 0 && (n+1)%int64(factor) != 0 && (n+1)%2 == 0 {
		factor = min(factor, 2)
	}
	if !forced && (factor == 1 && checks == 0 || len(uncounted) > 0 && (checks == 0 || factor == 1) || a.MaxBackEdges() < int64(2*factor)) || !p.mayGrow(factor*size) || !p.Close(l) {
		return false
	}
	p.unrollCounted(l, &trips, uncounted, int64(factor))
	return true
}

func (p *Passes) onlyLatchLeaves(l *Loop) bool {
	p.exits = l.AppendExits(p.exits[:0])
	return len(p.exits) == 1 && p.exits[0].From == l.Latch
}

// waitsOnItself reports whether a chain from a phi to its next value takes longer than a processor that runs out of order
// needs to start all of an iteration. Unrolling would then save nothing.
func (p *Passes) waitsOnItself(l *Loop, size int) bool {
	const issueWidth, shortestChain = 4, 2
	steps := 4 * size
	var chain func(v *ir.Value, phi *ir.Instruction) int32 // the latency since phi, or -1
	chain = func(v *ir.Value, phi *ir.Instruction) int32 {
		inst, longest := v.AsInstruction(), int32(-1)
		if steps--; inst == phi {
			return 0
		} else if steps < 0 || !l.Defines(v) || inst.Opcode() == ir.OpPhi {
			return -1
		}
		for _, operand := range inst.Operands() {
			longest = max(longest, chain(operand, phi))
		}
		if longest >= 0 {
			longest += analysis.Latency(inst)
		}
		return longest
	}
	for phi := range l.Header.Phis() {
		next := phi.IncomingFor(l.Latch).AsInstruction()
		if next == nil || phi.Type().Scalar().IsFloat() && next.Flags().Has(ir.FlagReassoc) { // its copies can be added up first
			continue
		}
		if cycles := int(chain(next.AsValue(), phi)); cycles >= shortestChain && cycles*issueWidth >= size {
			return true
		}
	}
	return false
}

func (p *Passes) unrollCounted(l *Loop, trips *Trips, uncounted []*ir.Block, factor int64) {
	f, b, e := p.F, &p.F.B, p.Expander()
	exits := slices.Clone(e.Exits())
	b.SetInsertBefore(l.Preheader.Last())
	safe, whole := trips.Emit(f, e)
	end := b.And(safe, b.Int(ir.I64, -factor))
	if factor&(factor-1) != 0 {
		end = b.Sub(safe, b.URem(safe, b.Int(ir.I64, factor)))
	}
	skips := b.ICmp(ir.IntULT, safe, b.Int(ir.I64, factor))

	head := p.newHead(l)
	last := head
	for copied := range factor {
		last = p.peel(l, last)
		for _, exit := range exits {
			if !slices.Contains(uncounted, exit.From) && (exit.From != l.Latch || copied < factor-1) {
				p.settle(l, exit.From, true)
			}
		}
	}
	// The last copy's own test is made only once the new loop has ended.
	after := edit.SplitTerminator(last)
	p.closeHead(l, head, after, last)
	done := f.Phi(ir.I64, head)
	jump := last.Last()
	b.SetInsertBefore(jump)
	next := b.BinaryFlags(ir.OpAdd, ir.FlagNUW, done.AsValue(), b.Int(ir.I64, factor))
	done.AddIncoming(ir.Zero(ir.I64), l.Preheader)
	done.AddIncoming(next, last)
	AddHints(b.CondBr(b.ICmp(ir.IntEQ, next, end), after, head), NoUnrolling)
	jump.Erase()
	stay, _ := l.ExitTest(l.Latch)
	b.SetInsertBefore(after.Last())
	after.Last().SetOperand(0, b.ICmp([...]ir.Predicate{ir.IntNE, ir.IntEQ}[stay], end, whole))

	jump = l.Preheader.Last()
	b.SetInsertBefore(jump)
	b.CondBr(skips, l.Header, head)
	jump.Erase()
	carried := head.First().Next()
	for phi := range l.Header.Phis() {
		phi.AddIncoming(carried.IncomingFor(l.Preheader), l.Preheader)
		carried = carried.Next()
	}
	AddHints(l.Latch.Last(), NoUnrolling)
}

// newHead puts a block between the preheader and the header, with a phi for each of the header's, in the same order.
func (p *Passes) newHead(l *Loop) *ir.Block {
	head := p.F.SplitEdge(l.Preheader, 0)
	p.F.B.SetInsertBefore(head.Last())
	for phi := range l.Header.Phis() {
		carried := p.F.B.Phi(phi.Type())
		carried.AddIncoming(phi.IncomingFor(head), l.Preheader)
		for i := range phi.NumIncoming() {
			if phi.IncomingBlock(i) == head {
				phi.SetOperand(i, carried.AsValue())
			}
		}
	}
	return head
}

// closeHead gives the phis of a new head, for an edge from latch, the values that the old header takes from entry.
func (p *Passes) closeHead(l *Loop, head, entry, latch *ir.Block) {
	carried := head.First()
	for phi := range l.Header.Phis() {
		carried.AddIncoming(phi.IncomingFor(entry), latch)
		carried = carried.Next()
	}
}

// repeatBody unrolls a loop that cannot be counted. Each copy keeps its tests.
func (p *Passes) repeatBody(l *Loop, factor int) bool {
	if !p.Close(l) {
		return false
	}
	head := p.newHead(l)
	last := head
	for range factor {
		last = p.peel(l, last)
	}
	p.closeHead(l, head, last, last)
	redirect(last, l.Header, head)
	edit.RemoveEntry(l.Header, last)
	AddHints(last.Last(), NoUnrolling)
	return true
}
