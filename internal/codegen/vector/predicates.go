package vector

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// This file keeps masks in mask registers, for a target that has them. Such a register is called a predicate here,
// to tell it from a mask that is lanes of all ones or zeros. Its bits beyond the mask's lanes hold anything.

// maxRuns is the most runs of lanes that a shuffle of masks moves as bits. One with more moves lanes.
const maxRuns = 4

// inPredicates reports whether t is a mask whose pieces are predicates.
func (l *Legalizer) inPredicates(t *ir.Type) bool { return l.target.MaskLanes != 0 && l.isMask(t) }

func (l *Legalizer) isPredicate(t *ir.Type) bool {
	return l.inPredicates(t) && t.Len() <= l.target.MaskLanes && isPowerOfTwo(t.Len())
}

// predicateOf returns the type of the predicates that hold n lanes.
func (l *Legalizer) predicateOf(n int) *ir.Type {
	return ir.VectorType(min(max(2, ceilPowerOfTwo(n)), l.target.MaskLanes), ir.I1)
}

func (l *Legalizer) selectsByPredicate(register *ir.Type) bool {
	return l.target.MaskLanes != 0 && l.selectsVector(rewrite.ByOpcode(ir.OpSelect), register, withWidth(register, 1))
}

// knownLanes returns the lanes that a mask was made from, or nil.
func (l *Legalizer) knownLanes(mask *ir.Value) *ir.Value {
	if mask = l.Resolve(mask); mask.IsConstant() || l.entry(mask).notes.IsNone() || l.notes(mask).lanes == nil {
		return nil
	}
	return l.Resolve(l.notes(mask).lanes)
}

// withPredicates rewrites what the target does on predicates directly. It returns nil for the rest, which is done on lanes.
func (l *Legalizer) withPredicates(inst *ir.Instruction) *ir.Value {
	t, op := inst.Type(), inst.Opcode()
	switch {
	case (op == ir.OpICmp || op == ir.OpFCmp) && l.isPacked(inst.Operand(0).Type()) && !l.isStrictFloat(inst):
		return l.compareIntoPredicates(inst)
	case op == ir.OpSelect && l.isPacked(t) && inst.Condition().Type().IsVector() && !inst.Condition().IsConstant():
		return l.selectByPredicates(inst)
	case op == ir.OpBitCast && l.inPredicates(t) && inst.Operand(0).Type().IsInt():
		return l.intToPredicates(inst)
	case op == ir.OpBitCast && t.IsInt() && l.inPredicates(inst.Operand(0).Type()):
		return l.predicatesToInt(inst)
	case maskLogic(op) == ir.OpInvalid || !l.inPredicates(t):
		return nil
	case l.isPredicate(t) && maskLogic(op) == op:
		return &inst.Value
	}
	return l.eachPair(t, inst.Operand(0), inst.Operand(1), func(x, y *ir.Value) *ir.Value { return l.B.Binary(maskLogic(op), x, y) })
}

func (l *Legalizer) compareIntoPredicates(inst *ir.Instruction) *ir.Value {
	x, y, known := inst.Operand(0), inst.Operand(1), l.knownLanes(&inst.Value)
	compares := func(t *ir.Type) bool { return l.selectsVector(rewrite.OperationOf(inst), withWidth(t, 1), t) }
	var a, b laneSet
	switch register := l.registerFor(x.Type()); {
	case compares(register) && x.Type() == register:
		return &inst.Value
	case compares(register):
		a, b = l.lanesIn(x), l.lanesIn(y)
	case known == nil:
		return nil
	default: // lanes that the target cannot compare have been compared some other way, and must now become a predicate
		if a = l.lanesIn(x); !compares(l.widestOf(a.elem())) {
			a = l.resizeLanes(x, 32, true)
		}
		a = l.regroup(a, l.widestOf(a.elem()))
		b = l.mapLanes(a, func(reg *ir.Value) *ir.Value { return ir.Zero(reg.Type()) })
	}
	regs := l.Values(len(a.regs))
	for r, reg := range a.regs {
		regs[r] = l.Settle(l.like(inst, withWidth(reg.Type(), 1), reg, b.regs[r]))
	}
	mask := l.vectorOf(wholeRegisters(regs, a.n))
	if known != nil && !mask.IsConstant() {
		l.notes(mask).lanes = known
	}
	return mask
}

func (l *Legalizer) selectByPredicates(inst *ir.Instruction) *ir.Value {
	t, register := inst.Type(), l.registerFor(inst.Type())
	switch {
	case !l.selectsByPredicate(register):
		return nil
	case t == register:
		return &inst.Value
	}
	masks := l.regroup(l.lanesIn(inst.Condition()), withWidth(register, 1)).regs
	return l.eachPair(t, inst.Operand(1), inst.Operand(2), func(x, y *ir.Value) *ir.Value {
		mask := masks[0]
		masks = masks[1:]
		return l.Settle(l.B.Select(mask, x, y))
	})
}

// lanesOfPredicates returns lanes of that width which are all ones where the mask is on, and otherwise zero.
func (l *Legalizer) lanesOfPredicates(mask *ir.Value, width int) laneSet {
	t := l.registerOf(mask.Type().Len(), ir.IntType(width))
	if !l.selectsByPredicate(t) {
		t = l.widestOf(t.Elem())
	}
	if !l.selectsByPredicate(t) {
		return l.truncateLanes(l.lanesOfPredicates(mask, 32), width, laneFacts{signs: 32})
	}
	return l.mapLanes(l.regroup(l.lanesIn(mask), withWidth(t, 1)), func(predicate *ir.Value) *ir.Value {
		return l.Settle(l.B.Select(predicate, l.B.Int(t, -1), ir.Zero(t)))
	})
}

// leastBits is the width of the narrowest integer that a predicate is moved to or from.
const leastBits = 8

func (l *Legalizer) intToPredicates(cast *ir.Instruction) *ir.Value {
	x, t := cast.Operand(0), cast.Type()
	if l.isPredicate(t) && t.Len() >= leastBits && !x.IsConstant() {
		return &cast.Value
	}
	piece := l.registerFor(t)
	regs := l.Values(len(l.TypesOfPieces(t)))
	for r := range regs {
		regs[r] = l.predicateOfBits(l.LShr(x, r*piece.Len()), piece)
	}
	return l.assemble(t, regs)
}

func (l *Legalizer) predicatesToInt(cast *ir.Instruction) *ir.Value {
	mask, t := cast.Operand(0), cast.Type()
	if known := l.knownLanes(mask); known != nil && !l.selectsByPredicate(l.registerFor(known.Type())) && l.hasSignBits() {
		return nil
	}
	if bits, _ := made(mask, rewrite.ByOpcode(ir.OpBitCast)); bits == nil && l.isPredicate(mask.Type()) && t.Bits() >= leastBits && !mask.IsConstant() {
		return &cast.Value
	}
	whole, predicates := ir.Zero(t), l.lanesIn(mask)
	for r, reg := range predicates.regs {
		whole = l.Or(l.Shl(l.ZExt(l.bitsOfPredicate(reg), t), r*predicates.per), whole)
	}
	return whole
}

// bitsOfPredicate returns an integer whose low bits are the lanes of a predicate.
func (l *Legalizer) bitsOfPredicate(reg *ir.Value) *ir.Value {
	t := ir.IntType(max(leastBits, reg.Type().Len()))
	if reg.IsConstant() {
		var bits uint64
		for i := range reg.Type().Len() {
			bits |= laneBits(reg, i) << i
		}
		return l.B.Int(t, int64(bits))
	}
	reg = l.lowPart(reg, t.Bits())
	if bits, _ := made(reg, rewrite.ByOpcode(ir.OpBitCast)); bits != nil && bits.Type() == t {
		return bits
	}
	return l.Settle(l.B.BitCast(reg, t))
}

// predicateOfBits is the inverse of bitsOfPredicate, for an integer of any width.
func (l *Legalizer) predicateOfBits(bits *ir.Value, t *ir.Type) *ir.Value {
	n := max(leastBits, t.Len())
	bits = l.ZExt(bits, ir.IntType(n))
	if known, ok := bits.UintValue(); ok {
		return l.constantPredicate(t, func(i int) bool { return known>>i&1 != 0 })
	}
	return l.lowPart(l.Settle(l.B.BitCast(bits, ir.VectorType(n, ir.I1))), t.Len())
}

func (l *Legalizer) constantPredicate(t *ir.Type, on func(lane int) bool) *ir.Value {
	lanes := l.Values(t.Len())
	for i := range lanes {
		lanes[i] = l.Boolean(on(i))
	}
	return ir.ConstAggregate(t, lanes...)
}

// countRuns returns how many runs of neighbouring lanes a shuffle takes.
func countRuns(mask []int32) (runs int) {
	for i, from := range mask {
		if from >= 0 && (i == 0 || mask[i-1] < 0 || mask[i-1] != from-1) {
			runs++
		}
	}
	return runs
}

// originOfLane follows a lane of a predicate back through the shuffles that split and joined it.
func originOfLane(ref laneRef) laneRef {
	for range maxLookBack {
		if ref.reg == nil || ref.reg.IsUndefOrPoison() {
			return laneRef{}
		}
		shuffle := ref.reg.AsInstruction()
		if shuffle == nil || shuffle.Opcode() != ir.OpShuffleVector {
			break
		}
		from, n := int(shuffle.Mask()[ref.lane]), shuffle.Operand(0).Type().Len()
		if from < 0 {
			return laneRef{}
		}
		ref = laneRef{shuffle.Operand(from / n), from % n}
	}
	return ref
}

// gatherPredicate is gather for a predicate.
func (l *Legalizer) gatherPredicate(t *ir.Type, refs []laneRef) *ir.Value {
	first, isRun, hasConstant := -1, true, false
	for i := range refs {
		if refs[i] = originOfLane(refs[i]); refs[i].reg == nil {
			continue
		}
		if first < 0 {
			first = i
		}
		isRun = isRun && refs[i] == laneRef{refs[first].reg, refs[first].lane + i - first}
		hasConstant = hasConstant || refs[i].reg.IsConstant()
	}
	var storage [maxLanes]int32
	mask, n := storage[:len(refs)], len(refs)/2
	switch {
	case first < 0:
		return ir.Zero(t)
	case hasConstant:
	case isRun && refs[first].lane >= first:
		source, skipped := refs[first].reg, refs[first].lane-first
		if skipped == 0 && source.Type() == t {
			return source
		}
		for i := range mask {
			if mask[i] = int32(skipped + i); skipped+i >= source.Type().Len() {
				mask[i] = -1
			}
		}
		return l.shuffle(source, ir.Poison(source.Type()), mask)
	case n > 1 && !sharesSource(refs[:n], refs[n:]):
		for i := range mask {
			mask[i] = int32(i)
		}
		return l.shuffle(l.gatherPredicate(halfOf(t), refs[:n]), l.gatherPredicate(halfOf(t), refs[n:]), mask)
	}
	return l.predicateOfBits(l.gatherBits(refs), t)
}

// gatherBits returns the lanes as the bits of an i64, which it moves a run at a time.
func (l *Legalizer) gatherBits(refs []laneRef) *ir.Value {
	whole := ir.Zero(ir.I64)
	var n int
	for i := 0; i < len(refs); i += n {
		ref := refs[i]
		for n = 1; i+n < len(refs) && refs[i+n] == (laneRef{ref.reg, ref.lane + n}); {
			n++
		}
		if ref.reg != nil {
			run := l.And(l.LShr(l.ZExt(l.bitsOfPredicate(ref.reg), ir.I64), ref.lane), l.LowBits(ir.I64, n))
			whole = l.Or(l.Shl(run, i), whole)
		}
	}
	return whole
}
