package flow

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// resultPath returns the block that a switch's edge to target ends at, and the one from which it enters that.
func resultPath(from, target *ir.Block) (join, pred *ir.Block) {
	if last := target.Last(); target.First() == last && isJump(last) {
		return last.Successor(0), target
	}
	return target, from
}

func isTableEntry(v *ir.Value) bool {
	if g := v.AsGlobal(); g != nil {
		return !g.IsThreadLocal() && g.DLLStorage == 0 && g.Module() != nil
	}
	return v.Kind() == ir.KindInt || v.Kind() == ir.KindFloat || v.Kind() == ir.KindNull || v.IsUndefOrPoison() && !v.Type().IsAggregate() && !v.Type().IsVector()
}

// givesConstants reports whether each of join's phis takes a constant from pred.
func givesConstants(join, pred *ir.Block) bool {
	for phi := range join.Phis() {
		if !isTableEntry(phi.IncomingFor(pred)) {
			return false
		}
	}
	return true
}

// makeTable replaces a switch whose cases only choose constants by looking those up. s.cases is in order, from low to low+span.
func (s *Simplifier) makeTable(inst *ir.Instruction, low int64, span uint64) bool {
	const fewestCases, mostCases, leastDensityPercent = 3, crowdedSize, 40
	block, v, n := inst.Block(), inst.Condition(), uint64(len(s.cases))
	if off, _ := s.f.Body.Function().Attributes.Fn().Lookup("no-jump-tables"); off == "true" || n < fewestCases || n > mostCases ||
		span >= max(n*100/leastDensityPercent, 8) {
		return false
	}
	join, _ := resultPath(block, s.cases[0].target)
	for i := range s.cases {
		var own *ir.Block
		if own, s.cases[i].from = resultPath(block, s.cases[i].target); own != join || !givesConstants(join, s.cases[i].from) {
			return false
		}
	}
	// A gap takes the default's value, or any if the default is never reached.
	otherwise := inst.DefaultBlock()
	unreachable := otherwise.First().Opcode() == ir.OpUnreachable
	defaultJoin, gap := resultPath(block, otherwise)
	if unreachable {
		gap = s.cases[0].from
	} else if span >= n && (defaultJoin != join || !givesConstants(join, gap)) {
		return false
	}
	if join == block || join.First().Opcode() != ir.OpPhi || !s.allow() {
		return false
	}
	b, lookup := &s.f.B, s.f.NewBlockBefore(join)
	b.SetInsertBefore(inst)
	index := b.Sub(v, b.Int(v.Type(), low))
	branch := b.CondBr(b.ICmp(ir.IntULE, index, b.Int(v.Type(), int64(span))), lookup, otherwise)
	b.SetInsertBefore(lookup.Last())
	entries := make([]*ir.Value, span+1)
	for phi := range join.Phis() {
		for i := range entries {
			entries[i] = phi.IncomingFor(gap)
		}
		for _, c := range s.cases {
			entries[c.value-low] = phi.IncomingFor(c.from)
		}
		phi.AddIncoming(s.lookUp(entries, index), lookup)
	}
	for i := range inst.NumCases() {
		if inst.CaseBlock(i) != join {
			edit.ObscureBefore(inst.CaseBlock(i), lookup.Last())
		}
		edit.RemoveEntry(inst.CaseBlock(i), block)
	}
	if inst.Erase(); unreachable {
		s.f.Jump(branch.Block(), lookup)
	}
	return true
}

// lookUp returns entries[index]: by arithmetic if the entries allow, and else from a table.
func (s *Simplifier) lookUp(entries []*ir.Value, index *ir.Value) *ir.Value {
	b, t := &s.f.B, entries[0].Type()
	for i, entry := range entries {
		if entry.IsUndefOrPoison() {
			entries[i] = ir.Zero(t)
		}
	}
	if !slices.ContainsFunc(entries, func(v *ir.Value) bool { return !ir.SameValue(v, entries[0]) }) {
		return entries[0]
	}
	if t.IsInt() && t.Bits() <= 64 {
		if v := s.compute(entries, index); v != nil {
			return v
		}
	}
	array := ir.ArrayType(len(entries), t)
	contents := ir.ConstAggregate(array, entries...)
	if ir.IsDataElement(t) {
		var data []byte
		for _, entry := range entries {
			data = binary.LittleEndian.AppendUint64(data, entry.AsConstant().Word(0))[:len(data)+t.Bits()/8]
		}
		contents = ir.ConstData(array, data)
	}
	table := edit.NewConstant("switch.table", contents, s.f.Layout.Align(t))
	return b.Load(t, b.GEPFlags(t, ir.FlagInBounds|ir.FlagNUW, table.AsValue(), b.ZExtOrTrunc(index, s.f.IndexType(ir.Ptr))))
}

// compute returns entries[index] if the entries rise evenly, or fit into one word together.
func (s *Simplifier) compute(entries []*ir.Value, index *ir.Value) *ir.Value {
	b, t := &s.f.B, entries[0].Type()
	word := func(i int) uint64 { return entries[i].AsConstant().Word(0) }
	mask, step, even, packed := ^uint64(0)>>uint(64-t.Bits()), word(1)-word(0), true, uint64(0)
	for i := range entries {
		even = even && (word(0)+uint64(i)*step)&mask == word(i)
		packed |= word(i) << uint(i*t.Bits())
	}
	if even {
		return b.Add(b.Mul(b.ZExtOrTrunc(index, t), b.Int(t, int64(step))), entries[0])
	} else if len(entries)*t.Bits() > 64 {
		return nil
	}
	return b.Trunc(b.LShr(b.Int(ir.I64, int64(packed)), b.Mul(b.ZExtOrTrunc(index, ir.I64), b.Int(ir.I64, int64(t.Bits())))), t)
}
