package simplify

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/rules"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// knowledge is what is known of each value at the point that the walk has reached.
type knowledge struct {
	states table.Sparse[valueState] // by ID
	// lessons is a stack of what the branches above have shown.
	lessons []lesson
	// weakened says that some instruction has lost a promise that facts may have been derived from.
	weakened bool
	// derived holds the facts of the instruction in hand.
	derived analysis.Facts
}

type valueState struct {
	// facts hold wherever the value is defined. They are empty if they would say nothing.
	facts analysis.Facts
	// latest is the newest lesson about it.
	latest table.Optional[int32]
	// offsets has a bit for each offset, roughly, at which memory has been accessed from the pointer.
	offsets uint32
}

// lesson is what a condition shows of a value: its facts from there on, and perhaps how it compares with another.
type lesson struct {
	subject, other *ir.Value
	facts          analysis.Facts
	previous       table.Optional[int32]
	predicate      ir.Predicate
	// fixed has the bit of each value, by a hash, that this lesson or an earlier one shows to be a constant.
	fixed uint64
}

func bitOf(v *ir.Value) uint64 { return 1 << (v.ID() & 63) }

// fixed returns that field of the newest lesson.
func (k *knowledge) fixed() uint64 {
	if len(k.lessons) == 0 {
		return 0
	}
	return k.lessons[len(k.lessons)-1].fixed
}

func (k *knowledge) begin() {
	k.states.Reset()
	k.lessons, k.weakened = k.lessons[:0], false
}

// find returns the state of an instruction or argument, or nil.
func (k *knowledge) find(v *ir.Value) *valueState {
	if v.Kind() > ir.KindArgument {
		return nil
	}
	return k.states.Find(v.ID())
}

// state is find, but makes one if need be. That moves the others.
func (k *knowledge) state(v *ir.Value) *valueState { return k.states.At(v.ID()) }

// Facts returns what is known of a value here.
func (k *knowledge) Facts(v *ir.Value) (facts analysis.Facts) { return *k.Look(v, &facts) }

// Look is Facts with no copy. The result may be scratch, and is valid until something is learnt.
func (k *knowledge) Look(v *ir.Value, scratch *analysis.Facts) *analysis.Facts {
	if s := k.find(v); s != nil && s.latest.IsSome() {
		return &k.lessons[s.latest.Index()].facts
	} else if s != nil && s.facts.Width != 0 {
		return &s.facts
	} else if v.Kind() == ir.KindInstruction {
		scratch.SetAnything(analysis.TrackedWidth(v.Type()))
	} else if n, ok := v.IntValue(); ok && v.Type().Bits() <= 64 {
		scratch.SetExactly(uint64(n), v.Type().Bits())
	} else {
		*scratch = analysis.OfLeaf(v)
	}
	return scratch
}

// derive works out and keeps the facts of an instruction. It returns nil if there are none.
func (k *knowledge) derive(inst *ir.Instruction) *analysis.Facts {
	width := analysis.TrackedWidth(inst.Type())
	if width == 0 {
		return nil
	}
	var x, y analysis.Facts
	facts, known := &k.derived, true
	switch op := inst.Opcode(); { // the first cases are only quicker than Derive
	case op == ir.OpICmp || op == ir.OpLoad && !inst.HasAttachment(ir.AttachRange) && !inst.HasAttachment(ir.AttachNonNull):
		known = false
	case op >= ir.OpAdd && op <= ir.OpXor:
		facts.SetBinary(op, inst.Flags(), k.Look(inst.Operand(0), &x), k.Look(inst.Operand(1), &y))
	case op >= ir.OpTrunc && op <= ir.OpSExt:
		facts.SetConverted(op, inst.Flags(), k.Look(inst.Operand(0), &x), width)
	case op == ir.OpGetElementPtr && isOnlyAccessed(inst):
		known = false
	default:
		*facts = analysis.Derive(inst, k)
	}
	if known && !facts.IsAnything() {
		k.state(inst.AsValue()).facts = *facts
		return facts
	} else if s := k.find(inst.AsValue()); s != nil {
		s.facts.Width = 0
	}
	return nil
}

// isOnlyAccessed reports whether a pointer's one use is as an address, so that nothing asks whether it is null.
func isOnlyAccessed(pointer *ir.Instruction) bool {
	if !pointer.HasOneUse() {
		return false
	}
	user := pointer.FirstUse().User().AsInstruction()
	return user.Opcode() == ir.OpLoad || user.Opcode() == ir.OpStore && user.Operand(0) != pointer.AsValue()
}

// forget drops the lessons after the first n.
func (k *knowledge) forget(n int) {
	for i := len(k.lessons) - 1; i >= n; i-- {
		k.find(k.lessons[i].subject).latest = k.lessons[i].previous
	}
	k.lessons = k.lessons[:n]
}

func (k *knowledge) push(subject *ir.Value, facts *analysis.Facts, predicate ir.Predicate, other *ir.Value) {
	fixed := k.fixed()
	if _, ok := facts.Constant(); ok {
		fixed |= bitOf(subject)
	}
	s, l := k.state(subject), graph.Extend(&k.lessons)
	l.subject, l.other, l.previous, l.predicate, l.fixed = subject, other, s.latest, predicate, fixed
	l.facts = *facts
	s.latest = table.Some(int32(len(k.lessons) - 1))
}

// substitute puts a constant in the place of each operand that a condition has fixed.
func (w *Walker) substitute(inst *ir.Instruction) {
	fixed := w.fixed()
	for i := 0; fixed != 0 && i < inst.NumOperands(); i++ {
		v := inst.Operand(i)
		if fixed&bitOf(v) == 0 {
			continue
		}
		if s := w.find(v); s != nil && s.latest.IsSome() {
			if n, ok := w.lessons[s.latest.Index()].facts.Constant(); ok && inst.Opcode() != ir.OpRet && w.f.Allow() {
				if w.changed = true; v.Type().IsPointer() {
					inst.SetOperand(i, ir.Zero(v.Type()))
				} else {
					inst.SetOperand(i, w.f.B.Int(v.Type(), n))
				}
			}
		}
	}
}

// learnEdge notes what taking the only edge from a terminator to a block shows.
func (k *knowledge) learnEdge(last *ir.Instruction, to *ir.Block) {
	if last.IsConditional() {
		k.learn(last.Condition(), last.Successor(0) == to, 0)
	} else if i := to.FirstUse().Index(); last.Opcode() == ir.OpSwitch && i > 1 {
		k.learnComparison(ir.IntEQ, last.Condition(), last.Operand(i-1))
	}
}

// learn notes that a condition is true or false.
func (k *knowledge) learn(condition *ir.Value, holds bool, depth int) {
	const deepest = 6
	if !condition.IsLocal() {
		return
	}
	inst := condition.AsInstruction()
	// A comparison that is made again is decided by what is learnt of its operands.
	if inst == nil || inst.Opcode() != ir.OpICmp || !inst.HasOneUse() {
		truth := analysis.Exactly(0, 1)
		if holds {
			truth = analysis.Exactly(1, 1)
		}
		k.narrow(condition, &truth)
	}
	if inst == nil || depth == deepest {
		return
	}
	if inst.Opcode() == ir.OpICmp {
		p := inst.Predicate()
		if !holds {
			p = p.Inverse()
		}
		k.learnComparison(p, inst.Operand(0), inst.Operand(1))
	} else if x, y, conjunction := edit.Junction(inst); x != nil && conjunction == holds {
		k.learn(x, holds, depth+1)
		k.learn(y, holds, depth+1)
	}
}

func (k *knowledge) learnComparison(p ir.Predicate, x, y *ir.Value) {
	first, second := k.Facts(x), k.Facts(y)
	if x.Type().IsPointer() && (y.Kind() != ir.KindNull || !p.IsEquality()) {
		if x.IsLocal() && y.IsLocal() {
			k.push(x, &first, p, y)
			k.push(y, &second, p.Swapped(), x)
		}
		return
	}
	first.Assume(p, &second)
	if !y.IsLocal() && x.IsLocal() {
		k.push(x, &first, p, y)
		k.narrowSource(x, p, y, &first)
	} else if x.IsLocal() {
		second.Assume(p.Swapped(), &first)
		k.push(x, &first, p, y)
		k.push(y, &second, p.Swapped(), x)
		k.narrowSource(x, p, y, &first)
	}
}

func (k *knowledge) narrow(v *ir.Value, more *analysis.Facts) {
	if v.IsLocal() {
		facts := k.Facts(v)
		facts.Intersect(more)
		k.push(v, &facts, 0, nil)
	}
}

// narrowSource passes what a comparison shows of v on to the value that v was made from.
func (k *knowledge) narrowSource(v *ir.Value, p ir.Predicate, bound *ir.Value, facts *analysis.Facts) {
	inst := v.AsInstruction()
	if inst == nil || facts.Width == 0 {
		return
	}
	constant, isConstant := bound.IntValue()
	var more analysis.Facts
	switch width := analysis.TrackedWidth(inst.Type()); {
	case inst.Opcode() == ir.OpAdd && isConstant:
		if subject, in, ok := rules.IntervalOf(p, v, constant); ok && subject != v {
			more = analysis.Wrapped(in.Start, in.Start+in.Span, width)
		}
	case inst.Opcode() == ir.OpAnd && inst.Operand(1).Kind() == ir.KindInt:
		mask, _ := inst.Operand(1).UintValue()
		more = analysis.Anything(width)
		more.Zeros, more.Ones = facts.Zeros&mask, facts.Ones&mask
	case inst.Opcode() == ir.OpZExt && facts.FitsUnsigned(inst.Operand(0).Type().Bits()):
		more = analysis.Unsigned(facts.UMin, facts.UMax, inst.Operand(0).Type().Bits())
	case inst.Opcode() == ir.OpSExt && facts.FitsSigned(inst.Operand(0).Type().Bits()):
		more = analysis.Signed(facts.Min, facts.Max, inst.Operand(0).Type().Bits())
	}
	if more.Width != 0 {
		k.narrow(inst.Operand(0), &more)
	}
}

// mostLessons bounds the search through what is known of one value.
const mostLessons = 8

// Decide says whether icmp p x, y holds here.
func (k *knowledge) Decide(p ir.Predicate, x, y *ir.Value) analysis.Truth {
	if x == y {
		return analysis.Implies(ir.IntEQ, p)
	}
	var scratch [2]analysis.Facts
	first, second := k.Look(x, &scratch[0]), k.Look(y, &scratch[1])
	if !x.Type().IsPointer() || p.IsEquality() {
		if truth := analysis.Compare(p, first, second); truth != analysis.Maybe {
			return truth
		}
	}
	signless := first.IsNonNegative() && second.IsNonNegative() && !x.Type().IsPointer()
	known := k.relation(p, x, y, signless, true)
	if known != analysis.Maybe || !y.IsLocal() {
		return known
	}
	if known = k.decideByOrigin(p, x, y, signless); known == analysis.Maybe {
		known = k.decideByOrigin(p.Swapped(), y, x, signless)
	}
	return known
}

// relation looks for a lesson that compares x with y or, if it may, with a third value that is compared with y.
func (k *knowledge) relation(p ir.Predicate, x, y *ir.Value, signless, transitive bool) analysis.Truth {
	s := k.find(x)
	if s == nil {
		return analysis.Maybe
	}
	at := s.latest
	for n := 0; at.IsSome() && n < mostLessons; n++ {
		l := &k.lessons[at.Index()]
		if at = l.previous; l.other == nil {
			continue
		}
		known, asked := l.predicate, p
		if ir.SameValue(l.other, y) {
			if signless {
				known, asked = known.Unsigned(), asked.Unsigned()
			}
			if truth := analysis.Implies(known, asked); truth != analysis.Maybe {
				return truth
			}
		} else if transitive && y.IsLocal() && !known.IsEquality() && analysis.Implies(known, asked) != analysis.Maybe {
			// From x < z and z <= y follows x < y.
			if k.relation(orEqual(known), l.other, y, false, false) == analysis.Always {
				return analysis.Implies(known, asked)
			}
		}
	}
	return analysis.Maybe
}

func orEqual(p ir.Predicate) ir.Predicate {
	weaker, _ := analysis.Either(p, ir.IntEQ)
	return weaker
}

// decideByOrigin uses how x was made: as a remainder or a minimum of y, say, or as one more than something below y.
func (k *knowledge) decideByOrigin(p ir.Predicate, x, y *ir.Value, signless bool) analysis.Truth {
	inst := x.AsInstruction()
	if inst == nil || !inst.Opcode().IsBinary() && inst.Intrinsic() == ir.NotIntrinsic || inst.NumOperands() < 2 {
		return analysis.Maybe
	}
	first, second := inst.Operand(0), inst.Operand(1)
	step, isStep := second.IntValue()
	isOperand := first == y || second == y
	var known ir.Predicate
	switch op, id := inst.Opcode(), inst.Intrinsic(); {
	case op == ir.OpURem && second == y:
		known = ir.IntULT
	case isOperand && (op == ir.OpAnd || id == ir.IntrinsicUMin),
		first == y && (op == ir.OpLShr || op == ir.OpUDiv || op == ir.OpSub && inst.Flags().Has(ir.FlagNUW)):
		known = ir.IntULE
	case isOperand && (op == ir.OpOr || id == ir.IntrinsicUMax):
		known = ir.IntUGE
	case isOperand && id == ir.IntrinsicSMin:
		known = ir.IntSLE
	case isOperand && id == ir.IntrinsicSMax:
		known = ir.IntSGE
	case op == ir.OpAdd && isStep && inst.Type() != ir.I1:
		known = k.relateStep(first, step, y, p.IsSigned())
	case op == ir.OpLShr || op == ir.OpUDiv || op == ir.OpAnd || op == ir.OpSub && inst.Flags().Has(ir.FlagNUW):
		if k.relation(ir.IntULT, first, y, false, false) == analysis.Always {
			known = ir.IntULT
		}
	}
	if known == 0 {
		return analysis.Maybe
	} else if signless {
		known, p = known.Unsigned(), p.Unsigned()
	}
	return analysis.Implies(known, p)
}

// relateStep returns how base+step compares with y, or 0.
func (k *knowledge) relateStep(base *ir.Value, step int64, y *ir.Value, signed bool) ir.Predicate {
	less, facts := ir.IntULT, k.Facts(base)
	room := facts.Width != 0 && facts.UMin >= uint64(-step)
	if signed {
		less, room = ir.IntSLT, facts.Width != 0 && step < 0 && facts.Min >= analysis.MinSigned(facts.Width)-step
	}
	switch {
	case step == 1 && k.relation(less, base, y, false, false) == analysis.Always:
		return orEqual(less)
	case step < 0 && room && (base == y || k.relation(orEqual(less), base, y, false, false) == analysis.Always):
		return less
	}
	return 0
}
