// Package evolution says how integers and pointers change from one iteration of a loop to the next, how
// many iterations there are, and which comparisons always hold.
//
// A value is an [Affine] function of the iteration's number, whose coefficients are sums of values that
// the loop does not change. Extensions are pushed down to those values wherever nothing wraps:
//
//	%i = phi i32 [ 0, %before ], [ %next, %loop ]
//	%j = add nsw i32 %i, %offset
//	%x = sext i32 %j to i64                          ; sext(%offset) + k
//	%p = getelementptr float, ptr %a, i64 %x         ; %a + 4*sext(%offset) + 4*k
//
// The answers rest on flags such as nsw, so each holds only where the value is not poison.
// The package changes no IR, except through an [Expander].
package evolution

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// A Reading says how a value's bits are taken as a number.
type Reading uint8

const (
	// Wrapping asks only for the right result modulo the size of the type.
	Wrapping Reading = iota
	// Signed and Unsigned ask for the very number.
	Signed
	Unsigned
)

// ReadingOf returns how an integer comparison orders its operands. Equality does not order them.
func ReadingOf(p ir.Predicate) Reading {
	switch {
	case p.IsEquality():
		return Wrapping
	case p.IsSigned():
		return Signed
	}
	return Unsigned
}

const (
	maxDepth  = 12
	wordBits  = 64
	cacheSize = 128
)

// An Analysis answers questions about one loop at a time. The zero value is ready for Enter.
type Analysis struct {
	loop   *Loop
	layout *ir.DataLayout
	terms  []Term

	cache      [cacheSize]cached
	generation uint32
	depth      int
	assuming   bool
	assumed    []assumption

	prover
	counts []Count
	exits  []Exit
	// counted says that counts has an exact entry for each way out of the loop.
	counted bool
	outer   *Analysis // for the loop around this one
}

// A form is congruent to a value, modulo the size of its type. If it is exact, it is the very number.
type form struct {
	Affine
	exact bool
}

var unknown = form{Affine: Affine{Start: Sum{flaws: lost}}}

func (f *form) isKnown() bool { return f.flaws()&lost == 0 }

type cached struct {
	value      *ir.Value
	generation uint32
	reading    Reading
	form
}

// Enter turns to a loop, which must be simple, and forgets the previous one. Call it again after editing the loop.
func (a *Analysis) Enter(l *Loop, layout *ir.DataLayout) {
	a.loop, a.layout, a.assuming = l, layout, false
	a.terms, a.assumed, a.counts = a.terms[:0], a.assumed[:0], a.counts[:0]
	a.generation++
	a.reset()
}

// Assume says whether an extension may be taken as affine although its operand might wrap. The answers then hold only
// for as many iterations as [Analysis.AppendAssumptions] allows.
func (a *Analysis) Assume(on bool) {
	a.prepare()
	a.assuming = on
	a.generation++
}

// Of returns the evolution of an integer or pointer, as seen inside the loop.
func (a *Analysis) Of(v *ir.Value, reading Reading) (Affine, bool) {
	f := a.eval(v, reading)
	return f.Affine, f.isKnown() && (f.exact || reading == Wrapping)
}

// bitsOf returns the width of a type that can have an evolution, or 0.
func (a *Analysis) bitsOf(t *ir.Type) int {
	switch {
	case t.IsInt() && t.Bits() <= wordBits:
		return t.Bits()
	case t == ir.Ptr || t.IsPointer() && a.layout.IndexBits(t.AddrSpace()) == wordBits:
		return wordBits
	}
	return 0
}

func (a *Analysis) eval(v *ir.Value, reading Reading) form {
	if x, ok := v.IntValue(); ok && v.Type().Bits() <= wordBits {
		if reading == Unsigned {
			unsigned, _ := v.UintValue()
			x = int64(unsigned)
		}
		return form{Affine{Start: Number(x)}, x >= 0 || reading != Unsigned}
	}
	width := a.bitsOf(v.Type())
	if width == 0 || v.IsUndefOrPoison() {
		return unknown
	}
	inst := v.AsInstruction()
	if inst == nil {
		return a.atom(v, reading)
	}
	slot := &a.cache[(3*v.ID()+int(reading))%cacheSize]
	if slot.value == v && slot.generation == a.generation && slot.reading == reading {
		return slot.form
	}
	f := unknown
	if a.depth < maxDepth {
		a.depth++
		if f = a.decompose(inst, reading); reading != Wrapping && f.isKnown() {
			f = a.makeExact(v, f, width, reading)
		}
		a.depth--
	}
	if (!f.isKnown() || reading != Wrapping && !f.exact) && !a.loop.Contains(inst.Block()) {
		f = a.atom(v, reading)
	}
	*slot = cached{v, a.generation, reading, f}
	return f
}

// makeExact tries to show that f, which is congruent to v, is its very number.
func (a *Analysis) makeExact(v *ir.Value, f form, width int, reading Reading) form {
	if f.exact = f.exact && f.flaws() == 0; f.exact {
		return f
	}
	if reading == Unsigned && v.Type().IsInt() {
		if signed := a.eval(v, Signed); signed.exact && a.IsNonNegative(signed.Affine) {
			return signed
		}
	}
	f.exact = a.Fits(f.Affine, width, reading)
	return f
}

// atom returns the form of a value from outside the loop that is not taken apart. One that cannot be
// negative is always read as signed, so that its two extensions are alike.
func (a *Analysis) atom(v *ir.Value, reading Reading) form {
	if v.Type().IsPointer() {
		base, offset := v, int64(0)
		if v.Kind() == ir.KindExpr {
			if base, offset = v.StripAndAccumulateConstantOffsets(a.layout, reading == Wrapping); base.Type() != v.Type() {
				base, offset = v, 0
			}
		}
		return form{Affine{Start: a.single(Atom{base, true}).Plus(offset), Base: base}, reading != Signed}
	}
	signed := Affine{Start: a.single(Atom{Value: v})}
	if reading != Unsigned || a.IsNonNegative(signed) {
		return form{signed, true}
	}
	return form{Affine{Start: a.single(Atom{v, true})}, true}
}

// keepsExact reports whether an instruction's flags say that it does not wrap.
func keepsExact(inst *ir.Instruction, reading Reading) bool {
	flags := inst.Flags()
	if reading == Signed {
		return flags&(ir.FlagNSW|ir.FlagDisjoint) != 0
	}
	return flags&(ir.FlagNUW|ir.FlagDisjoint) != 0
}

// arithmetic returns the operation of inst and the instruction that holds its operands. The two differ for
// the result of an intrinsic that also reports overflow.
func arithmetic(inst *ir.Instruction) (ir.Opcode, *ir.Instruction) {
	switch op := inst.Opcode(); {
	case op == ir.OpOr && inst.Flags().Has(ir.FlagDisjoint):
		return ir.OpAdd, inst
	case op == ir.OpExtractValue && inst.Indices()[0] == 0 && inst.Operand(0).AsInstruction() != nil:
		call := inst.Operand(0).AsInstruction()
		op, _ = checkedOperation(call.Intrinsic())
		return op, call
	}
	return inst.Opcode(), inst
}

// checkedOperation returns what an intrinsic that reports overflow computes, and ir.OpInvalid for any other.
func checkedOperation(id ir.Intrinsic) (ir.Opcode, Reading) {
	switch id {
	case ir.IntrinsicSAddWithOverflow:
		return ir.OpAdd, Signed
	case ir.IntrinsicUAddWithOverflow:
		return ir.OpAdd, Unsigned
	case ir.IntrinsicSSubWithOverflow:
		return ir.OpSub, Signed
	case ir.IntrinsicUSubWithOverflow:
		return ir.OpSub, Unsigned
	case ir.IntrinsicSMulWithOverflow:
		return ir.OpMul, Signed
	case ir.IntrinsicUMulWithOverflow:
		return ir.OpMul, Unsigned
	}
	return ir.OpInvalid, Wrapping
}

func (a *Analysis) decompose(inst *ir.Instruction, reading Reading) form {
	switch op, holder := arithmetic(inst); op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return a.binary(op, holder, reading, keepsExact(inst, reading))
	case ir.OpXor:
		if mask, ok := inst.Operand(1).IntValue(); ok && mask == -1 {
			x := a.eval(inst.Operand(0), reading)
			return form{a.combine(Affine{Start: Number(-1)}, x.Affine, -1), x.exact && reading == Signed}
		}
	case ir.OpSExt, ir.OpZExt:
		return a.extension(inst, reading)
	case ir.OpTrunc:
		// An invariant is best left whole unless the flags say that nothing is cut off.
		if exact := keepsExact(inst, reading); exact || a.loop.Contains(inst.Block()) {
			x := a.eval(inst.Operand(0), reading)
			return form{x.Affine, x.exact && exact}
		}
	case ir.OpPtrToInt:
		if inst.Type() == ir.I64 {
			x := a.eval(inst.Operand(0), reading)
			x.Base = nil
			return x
		}
	case ir.OpGetElementPtr:
		return a.offset(a.eval(inst.Pointer(), reading), inst, reading)
	case ir.OpPhi:
		if inst.Block() == a.loop.Header {
			return a.recurrence(inst, reading)
		}
	}
	return unknown
}

// operand is eval for an operand of arithmetic. Unless that is known not to wrap, -1 is better read as -1.
func (a *Analysis) operand(v *ir.Value, reading Reading, exact bool) form {
	if v.Kind() == ir.KindInt && !exact {
		reading = Signed
	}
	return a.eval(v, reading)
}

func (a *Analysis) binary(op ir.Opcode, inst *ir.Instruction, reading Reading, exact bool) form {
	x := a.operand(inst.Operand(0), reading, exact)
	if !x.isKnown() {
		return unknown
	}
	y := a.operand(inst.Operand(1), reading, exact)
	exact = exact && x.exact && y.exact
	switch {
	case !y.isKnown():
		return unknown
	case op == ir.OpAdd:
		return form{a.combine(x.Affine, y.Affine, 1), exact}
	case op == ir.OpSub:
		return form{a.combine(x.Affine, y.Affine, -1), exact}
	case op == ir.OpShl:
		if count, ok := inst.Operand(1).UintValue(); ok && count < uint64(min(inst.Type().Bits(), wordBits-1)) {
			return form{a.combine(Affine{}, x.Affine, 1<<count), exact}
		}
		return unknown
	case x.Step.IsZero():
		x, y = y, x
	}
	if !y.Step.IsZero() {
		return unknown
	}
	return form{Affine{Start: a.Multiply(x.Start, y.Start), Step: a.Multiply(x.Step, y.Start)}, exact}
}

func (a *Analysis) extension(inst *ir.Instruction, reading Reading) form {
	source := inst.Operand(0)
	if inst.Opcode() == ir.OpSExt {
		x := a.exactly(source, Signed)
		x.exact = x.exact && reading != Unsigned
		return x
	}
	if inst.Flags().Has(ir.FlagNNeg) {
		if x := a.eval(source, Signed); x.exact {
			return x
		}
	}
	return a.exactly(source, Unsigned)
}

// An assumption is that a form of a narrow value stays within its type.
type assumption struct {
	Affine
	width   int
	reading Reading
}

// exactly returns the very number that v is, or unknown.
func (a *Analysis) exactly(v *ir.Value, reading Reading) form {
	// Narrower values often wrap on purpose.
	const leastAssumedBits = 32
	x, width := a.eval(v, reading), v.Type().Bits()
	if x.exact {
		return x
	}
	if step, steady := x.Step.Number(); !a.assuming || !x.isKnown() || !steady || step == 0 || width < leastAssumedBits || width > wordBits-2 {
		return unknown
	}
	a.assumed = append(a.assumed, assumption{x.Affine, width, reading})
	return form{x.Affine, true}
}

// offset returns base plus what a getelementptr adds.
func (a *Analysis) offset(base form, gep *ir.Instruction, reading Reading) form {
	base.exact = base.exact && reading == Unsigned && gep.Flags()&(ir.FlagInBounds|ir.FlagNUSW) != 0
	for index, stride := range analysis.Terms(a.layout, gep) {
		var x form
		switch {
		case !base.isKnown():
			return unknown
		case index == nil:
			base.Start = base.Start.Plus(stride)
			continue
		case index.Type() != ir.I64:
			x = a.exactly(index, Signed)
		case base.exact:
			x = a.eval(index, Signed)
		default:
			x = a.eval(index, Wrapping)
		}
		base = form{a.combine(base.Affine, x.Affine, stride), base.exact && x.exact}
	}
	return base
}

// recurrence returns the form of a header phi to which each iteration adds the same amount.
func (a *Analysis) recurrence(phi *ir.Instruction, reading Reading) form {
	step := form{exact: true}
	link := phi.IncomingFor(a.loop.Latch).AsInstruction()
	for length := 0; link != phi; length++ {
		if link == nil || length == maxDepth || !a.loop.Contains(link.Block()) {
			return unknown
		}
		if step, link = a.stepBack(step, link, reading); !step.isKnown() {
			return unknown
		}
	}
	start := a.eval(phi.IncomingFor(a.loop.Preheader), reading)
	return form{Affine{start.Start, step.Start, start.Base}, start.exact && step.exact}
}

// stepBack adds to step the invariant that link adds to its other operand, and returns that operand.
func (a *Analysis) stepBack(step form, link *ir.Instruction, reading Reading) (form, *ir.Instruction) {
	op, holder := arithmetic(link)
	switch op {
	case ir.OpGetElementPtr:
		for i := 1; i < link.NumOperands(); i++ {
			if a.loop.Defines(link.Operand(i)) {
				return unknown, nil
			}
		}
		return a.offset(step, link, reading), link.Pointer().AsInstruction()
	case ir.OpAdd, ir.OpSub:
		previous, amount, sign := holder.Operand(0), holder.Operand(1), int64(1)
		if op == ir.OpSub {
			sign = -1
		} else if a.loop.Defines(amount) {
			previous, amount = amount, previous
		}
		if !a.loop.Defines(amount) {
			exact := keepsExact(link, reading)
			x := a.operand(amount, reading, exact)
			return form{a.combine(step.Affine, x.Affine, sign), step.exact && x.exact && exact}, previous.AsInstruction()
		}
	}
	return unknown, nil
}

// NeverOverflows reports whether inst calls an intrinsic that reports overflow, and has none to report.
// If so, it returns the plain operation and the flag that says as much.
func (a *Analysis) NeverOverflows(inst *ir.Instruction) (ir.Opcode, ir.Flags, bool) {
	op, reading := checkedOperation(inst.Intrinsic())
	if op == ir.OpInvalid {
		return op, 0, false
	}
	flag := ir.FlagNSW
	if reading == Unsigned {
		flag = ir.FlagNUW
	}
	f := a.binary(op, inst, reading, true)
	return op, flag, f.exact && a.Fits(f.Affine, inst.Operand(0).Type().Bits(), reading)
}
