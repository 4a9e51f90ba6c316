package flow

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/rules"
	"github.com/lathe-ir/lathe/ir"
)

// switchCase is a value, where it leads, and the block that led there.
type switchCase struct {
	value        int64
	target, from *ir.Block
}

// gatherTests adds a case for each constant that a condition compares the subject with. The condition is an || of
// equalities if equal is set, and else an && of inequalities.
func (s *Simplifier) gatherTests(condition *ir.Value, subject **ir.Value, equal bool, to switchCase, depth int) bool {
	const deepest, widestRange = 32, 4
	inst := condition.AsInstruction()
	if inst == nil || depth > deepest {
		return false
	} else if x, y, conjunction := edit.Junction(inst); x != nil {
		return conjunction != equal && s.gatherTests(x, subject, equal, to, depth+1) && s.gatherTests(y, subject, equal, to, depth+1)
	} else if inst.Opcode() != ir.OpICmp || !inst.Operand(0).Type().IsInt() || inst.Operand(0).Type().Bits() > 64 {
		return false
	}
	constant, isConstant := inst.Operand(1).IntValue()
	p := inst.Predicate()
	if !equal {
		p = p.Inverse()
	}
	v, in, ok := rules.IntervalOf(p, inst.Operand(0), constant)
	if !isConstant || !ok || in.Span >= widestRange || *subject != nil && *subject != v || !v.IsLocal() {
		return false
	}
	*subject = v
	for n := range in.Span + 1 {
		to.value, _ = s.f.B.Int(v.Type(), int64(in.Start+n)).IntValue()
		s.cases = append(s.cases, to)
	}
	return true
}

// gatherCases adds the cases of a terminator that only tests the subject against constants, and returns where all else leads.
func (s *Simplifier) gatherCases(last *ir.Instruction, subject **ir.Value) *ir.Block {
	before := len(s.cases)
	switch {
	case last.HasAttachment(ir.AttachProf) || last.HasAttachment(ir.AttachLoop):
	case last.Opcode() == ir.OpSwitch && (*subject == nil || *subject == last.Condition()) && last.Condition().Type().Bits() <= 64:
		*subject = last.Condition()
		for i := range last.NumCases() {
			value, _ := last.CaseValue(i).IntValue()
			s.cases = append(s.cases, switchCase{value, last.CaseBlock(i), last.Block()})
		}
		return last.DefaultBlock()
	case last.IsConditional():
		for i := range 2 {
			own := *subject
			if s.gatherTests(last.Condition(), &own, i == 0, switchCase{target: last.Successor(i), from: last.Block()}, 0) {
				*subject = own
				return last.Successor(1 - i)
			}
			s.cases = s.cases[:before]
		}
	}
	return nil
}

// holdsOnlyTests reports whether all of a block's code is for its terminator.
func holdsOnlyTests(block *ir.Block) bool {
	for inst := block.First(); inst != block.Last(); inst = inst.Next() {
		if op := inst.Opcode(); op != ir.OpICmp && op != ir.OpAdd && op != ir.OpAnd && op != ir.OpOr && op != ir.OpSelect ||
			!inst.HasOneUse() || inst.FirstUse().User().AsInstruction().Block() != block {
			return false
		}
	}
	return true
}

// formSwitch makes one switch of a chain of blocks that compare the same value with constants.
func (s *Simplifier) formSwitch(block *ir.Block) {
	const fewestTests = 3
	if s.canWait(block) {
		return
	}
	var subject *ir.Value
	s.cases, s.blocks = s.cases[:0], append(s.blocks[:0], block)
	rest := s.gatherCases(block.Last(), &subject)
	for rest != nil && len(s.cases) < crowdedSize/2 && rest.HasOneUse() && rest != block && rest.Address() == nil && holdsOnlyTests(rest) {
		before := len(s.cases)
		next := s.gatherCases(rest.Last(), &subject)
		if next == nil {
			s.cases = s.cases[:before]
			break
		}
		s.blocks, rest = append(s.blocks, rest), next
	}
	last := block.Last()
	if rest == nil || len(s.cases) < fewestTests || len(s.blocks) == 1 && (last.Opcode() == ir.OpSwitch || last.Condition().AsInstruction().Opcode() == ir.OpICmp) || !s.allow() {
		return
	}
	// A value that an earlier test has taken never reaches a later one.
	slices.SortStableFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	s.cases = slices.CompactFunc(s.cases, func(a, b switchCase) bool { return a.value == b.value })
	s.f.B.SetInsertBefore(last)
	// A phi has one value for all the edges from a block, so each old edge that leads to some gets a block of its own.
	type edge struct{ from, to *ir.Block }
	standIns := map[edge]*ir.Block{}
	enter := func(target, from *ir.Block) *ir.Block {
		if target.First().Opcode() != ir.OpPhi {
			return target
		}
		e := edge{from, target}
		if standIns[e] == nil {
			standIns[e] = s.f.NewBlockBefore(target)
			edit.CopyEntry(target, standIns[e], from)
		}
		return standIns[e]
	}
	inst := s.f.B.Switch(subject, enter(rest, s.blocks[len(s.blocks)-1]))
	for _, c := range s.cases {
		inst.AddCase(s.f.B.Int(subject.Type(), c.value), enter(c.target, c.from))
	}
	for i := range last.NumSuccessors() {
		edit.RemoveEntry(last.Successor(i), block)
	}
	s.f.Erase(last)
	for _, link := range s.blocks[1:] {
		edit.ObscureBefore(link, inst)
		s.f.Truncate(link.First())
	}
}

// shapeSwitch turns a switch into something simpler, if it can.
func (s *Simplifier) shapeSwitch(inst *ir.Instruction) bool {
	v := inst.Condition()
	if v.Type().Bits() > 64 || inst.NumCases() == 0 {
		return false
	}
	s.cases = s.cases[:0]
	oneTarget := true
	for i := range inst.NumCases() {
		value, _ := inst.CaseValue(i).IntValue()
		s.cases, oneTarget = append(s.cases, switchCase{value: value, target: inst.CaseBlock(i)}), oneTarget && inst.CaseBlock(i) == inst.CaseBlock(0)
	}
	slices.SortFunc(s.cases, func(a, b switchCase) int { return cmp.Compare(a.value, b.value) })
	low, span := s.cases[0].value, uint64(s.cases[len(s.cases)-1].value-s.cases[0].value)
	if !oneTarget || span != uint64(len(s.cases)-1) || span+1 == 1<<uint(v.Type().Bits()) {
		return s.Tables && s.makeTable(inst, low, span)
	} else if !s.allow() {
		return false
	}
	b, target := &s.f.B, inst.CaseBlock(0)
	b.SetInsertBefore(inst)
	mask := ^uint64(0) >> uint(64-v.Type().Bits())
	branch := b.CondBr(rules.Interval{Start: uint64(low) & mask, Span: span}.Test(b, v), target, inst.DefaultBlock())
	if weights := inst.BranchWeights(nil); len(weights) > 0 {
		edit.SetWeights(&s.f.B, branch, slices.Max(weights[1:]), weights[0])
	}
	for range span {
		edit.RemoveEntry(target, inst.Block())
	}
	inst.Erase()
	return true
}
