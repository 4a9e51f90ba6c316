package isel

import (
	"cmp"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Range is the numbers from Low to High, inclusive.
type Range struct{ Low, High int64 }

// Span returns High - Low.
func (r Range) Span() uint64 { return uint64(r.High - r.Low) }

// Case is a run of a switch's values that have one target.
type Case struct {
	Range
	Target *ir.Block
	weight float32
}

// Exit is where a test leads: an IR block or, if that is nil, a machine block from NewBlock.
type Exit struct {
	Block *ir.Block
	Inner mir.BlockID
}

// EdgeTo adds an edge from the machine block being filled to an exit.
func (s *Selector) EdgeTo(exit Exit, probability float32) mir.EdgeID {
	if exit.Block != nil {
		return s.Edge(exit.Block, probability)
	}
	return s.InnerEdge(exit.Inner, probability)
}

// SwitchTests emits the tests from which a switch is built. Each ends the machine block being filled.
// Values narrower than 32 bits are compared as unsigned, and the others as signed.
type SwitchTests interface {
	// BranchIfBelow goes to yes if the value is less than limit.
	BranchIfBelow(limit int64, yes, no Exit, probability float32)
	// BranchIfWithin goes to yes if the value lies in r.
	BranchIfWithin(r Range, yes, no Exit, probability float32)
	// Rebase makes the value less base the index for the tests below. It does not end the block.
	Rebase(base int64)
	// BranchIfIndexAbove goes to yes if the index, as an unsigned number, is above limit.
	BranchIfIndexAbove(limit uint64, yes, no Exit, probability float32)
	// BranchIfBitSet goes to yes if mask has the bit that the index names.
	BranchIfBitSet(mask uint64, yes, no Exit, probability float32)
	// JumpThroughTable takes the edge at the index in that jump table.
	JumpThroughTable(table int32)
}

const (
	minTableCases = 4
	// maxTableEntriesPerCase bounds how sparse a jump table may be.
	maxTableEntriesPerCase = 10
	maxBitTestTargets      = 3
	maxLinearCases         = 3
	wordBits               = 64
)

// switcher is the state of the switch being selected.
type switcher struct {
	cases []Case
	tests SwitchTests
	// fallback is the default target, or nil if it is unreachable.
	fallback *ir.Block
	// tableEdges is, by IR block, its latest edge from a jump table.
	tableEdges []table.Optional[mir.EdgeID]
}

// SelectSwitch builds the Root, a switch, from jump tables, bit tests and a search tree.
func (s *Selector) SelectSwitch(tests SwitchTests) {
	inst := s.Root
	s.tests, s.fallback = tests, inst.DefaultBlock()
	bounds, fallbackWeight := s.gatherCases(inst)
	if len(s.cases) > 0 && s.fallback.First().Opcode() == ir.OpUnreachable {
		s.fallback, fallbackWeight = nil, 0
	}
	s.testCases(s.cases, bounds, fallbackWeight)
}

// gatherCases sorts and merges the cases. It returns the value's bounds, and the default's weight.
func (s *Selector) gatherCases(inst *ir.Instruction) (bounds Range, fallbackWeight float32) {
	bits := inst.Condition().Type().Bits()
	mask := int64(-1)
	if bounds = (Range{math.MinInt64 >> (64 - bits), math.MaxInt64 >> (64 - bits)}); bits < 32 {
		mask = 1<<bits - 1
		bounds = Range{0, mask}
	}
	stated := s.statedWeights(inst)
	weight := func(successor int) float32 {
		if stated != nil {
			return float32(stated[successor]) + coldWeight
		}
		return s.edgeWeight(inst.Successor(successor))
	}
	cases := s.cases[:0]
	for i := range inst.NumCases() {
		if value, _ := inst.CaseValue(i).IntValue(); inst.CaseBlock(i) != s.fallback {
			cases = append(cases, Case{Range{value & mask, value & mask}, inst.CaseBlock(i), weight(i + 1)})
		}
	}
	slices.SortFunc(cases, func(a, b Case) int { return cmp.Compare(a.Low, b.Low) })
	s.cases = cases[:0]
	for _, c := range cases {
		if n := len(s.cases) - 1; n >= 0 && s.cases[n].Target == c.Target && s.cases[n].High+1 == c.Low {
			s.cases[n].High = c.High
			s.cases[n].weight += c.weight
		} else {
			s.cases = append(s.cases, c)
		}
	}
	return bounds, weight(0)
}

func totalWeight(cases []Case) (total float32) {
	for _, c := range cases {
		total += c.weight
	}
	return total
}

// testCases dispatches a value that is known to lie within bounds.
func (s *Selector) testCases(cases []Case, bounds Range, fallbackWeight float32) {
	if len(cases) == 0 {
		s.Jump(s.Edge(s.fallback, 1))
		return
	}
	covered := Range{cases[0].Low, cases[len(cases)-1].High}
	switch {
	case suitsBitTests(cases, covered):
		if covered.Low > 0 && covered.High < wordBits {
			covered.Low = 0
		}
		s.testBits(cases, covered.Low, s.index(cases, covered, bounds, fallbackWeight))
	case !s.NoJumpTables && len(cases) >= minTableCases && covered.Span()/maxTableEntriesPerCase < uint64(len(cases)):
		if covered.Low == 1 {
			covered.Low = 0
		}
		s.jumpThroughTable(cases, covered, s.index(cases, covered, bounds, fallbackWeight))
	case len(cases) <= maxLinearCases:
		s.testInTurn(cases, bounds, fallbackWeight)
	default:
		s.bisect(cases, bounds, fallbackWeight)
	}
}

func suitsBitTests(cases []Case, covered Range) bool {
	if covered.Span() >= wordBits {
		return false
	}
	targets, compares := make([]*ir.Block, 0, maxBitTestTargets), 0
	for _, c := range cases {
		if !slices.Contains(targets, c.Target) {
			if len(targets) == maxBitTestTargets {
				return false
			}
			targets = append(targets, c.Target)
		}
		compares += 1 + int(min(c.Span(), 1))
	}
	return len(cases) > len(targets) && compares > 2*len(targets)
}

// index makes the value an index into covered, and sends what is outside to the default. It returns the
// weight that the default keeps for the gaps.
func (s *Selector) index(cases []Case, covered, bounds Range, fallbackWeight float32) float32 {
	s.tests.Rebase(covered.Low)
	if s.fallback == nil || covered.Low <= bounds.Low && bounds.High <= covered.High {
		return fallbackWeight
	}
	inside := s.NewBlock()
	outside := fallbackWeight / 2
	s.tests.BranchIfIndexAbove(covered.Span(), Exit{Block: s.fallback}, Exit{Inner: inside}, outside/(fallbackWeight+totalWeight(cases)))
	s.StartBlock(inside)
	return outside
}

func (s *Selector) testBits(cases []Case, base int64, fallbackWeight float32) {
	remaining := totalWeight(cases) + fallbackWeight
	for len(cases) > 0 {
		target, mask, weight := cases[0].Target, uint64(0), float32(0)
		cases = slices.DeleteFunc(cases, func(c Case) bool {
			if c.Target == target {
				mask |= (2<<c.Span() - 1) << (c.Low - base)
				weight += c.weight
			}
			return c.Target == target
		})
		s.testOrMoveOn(target, len(cases) == 0, func(yes, no Exit) {
			s.tests.BranchIfBitSet(mask, yes, no, weight/max(remaining, weight))
		})
		remaining -= weight
	}
}

func (s *Selector) testInTurn(cases []Case, bounds Range, fallbackWeight float32) {
	if len(cases) == 1 && cases[0].Range == bounds {
		s.Jump(s.Edge(cases[0].Target, 1))
		return
	}
	slices.SortStableFunc(cases, func(a, b Case) int { return cmp.Compare(b.weight, a.weight) })
	for i, c := range cases {
		s.testOrMoveOn(c.Target, i == len(cases)-1, func(yes, no Exit) {
			s.tests.BranchIfWithin(c.Range, yes, no, c.weight/(totalWeight(cases[i:])+fallbackWeight))
		})
	}
}

// testOrMoveOn emits one test of a chain, and starts the block for the next. When the last test fails, the default
// is taken.
func (s *Selector) testOrMoveOn(target *ir.Block, last bool, test func(yes, no Exit)) {
	switch {
	case !last:
		next := s.NewBlock()
		test(Exit{Block: target}, Exit{Inner: next})
		s.StartBlock(next)
	case s.fallback == nil:
		s.Jump(s.Edge(target, 1))
	default:
		test(Exit{Block: target}, Exit{Block: s.fallback})
	}
}

func (s *Selector) jumpThroughTable(cases []Case, covered Range, fallbackWeight float32) {
	f := s.Func
	if grow := len(s.blocks) - len(s.tableEdges); grow > 0 {
		s.tableEdges = append(s.tableEdges, make([]table.Optional[mir.EdgeID], grow)...)
	}
	total, firstEdge := totalWeight(cases)+fallbackWeight, len(f.Edges)
	edgeTo := func(target *ir.Block, weight float32) mir.EdgeID {
		known := &s.tableEdges[target.Index()]
		if e := int(known.Index()); e < firstEdge || e >= len(f.Edges) || f.Edges[e].To != s.blocks[target.Index()].id {
			*known = table.Some(s.Edge(target, 0))
		}
		f.Edges[known.Index()].Probability += weight / total
		return known.Index()
	}
	start := len(f.TableEdges)
	for _, c := range cases {
		edge := edgeTo(c.Target, c.weight)
		gap, gapEnd := edge, start+int(c.Low-covered.Low)
		if len(f.TableEdges) < gapEnd && s.fallback != nil {
			gap, fallbackWeight = edgeTo(s.fallback, fallbackWeight), 0
		}
		for len(f.TableEdges) < gapEnd {
			f.TableEdges = append(f.TableEdges, gap)
		}
		for range c.Span() + 1 {
			f.TableEdges = append(f.TableEdges, edge)
		}
	}
	f.JumpTables = append(f.JumpTables, mir.Span{Start: int32(start), End: int32(len(f.TableEdges))})
	s.tests.JumpThroughTable(int32(len(f.JumpTables) - 1))
}

// bisect splits the cases at a wide gap, which leaves dense runs whole, or else near the middle.
func (s *Selector) bisect(cases []Case, bounds Range, fallbackWeight float32) {
	gap := func(i int) uint64 { return uint64(cases[i].Low - cases[i-1].High) }
	split, margin := len(cases)/2, max(1, len(cases)/16)
	for i := margin; i <= len(cases)-margin; i++ {
		if gap(i)/maxTableEntriesPerCase > gap(split) {
			split = i
		}
	}
	halves := [2][]Case{cases[:split], cases[split:]}
	limits := [2]Range{{bounds.Low, cases[split].Low - 1}, {cases[split].Low, bounds.High}}
	exits := [2]Exit{{Inner: s.NewBlock()}, {Inner: s.NewBlock()}}
	below := (totalWeight(halves[0]) + fallbackWeight/2) / (totalWeight(cases) + fallbackWeight)
	s.tests.BranchIfBelow(cases[split].Low, exits[0], exits[1], below)
	for i, half := range halves {
		s.StartBlock(exits[i].Inner)
		s.testCases(half, limits[i], fallbackWeight/2)
	}
}
