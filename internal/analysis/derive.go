package analysis

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// A FactSource tells the facts of operands.
type FactSource interface {
	Facts(*ir.Value) Facts
}

// Known returns the facts of a value, from the few instructions that lead to it.
func Known(v *ir.Value) Facts {
	const depth = 5
	return search(depth).Facts(v)
}

// Glance is Known with less effort.
func Glance(v *ir.Value) Facts { return search(2).Facts(v) }

// search is a FactSource that follows operands to this depth.
type search uint8

func (depth search) Facts(v *ir.Value) Facts {
	inst := v.AsInstruction()
	switch {
	case inst == nil:
		return OfLeaf(v)
	case depth == 0:
		return Anything(TrackedWidth(v.Type()))
	case inst.Opcode() == ir.OpPhi:
		depth = min(depth, 2) // a phi may have many operands, and lead back to itself
	}
	return Derive(inst, depth-1)
}

var nonNull = Facts{Min: -1 << 63, Max: 1<<63 - 1, UMin: 1, UMax: 1<<64 - 1, Width: 64}

// OfLeaf returns the facts of a constant or an argument.
func OfLeaf(v *ir.Value) Facts {
	width := TrackedWidth(v.Type())
	if width == 0 {
		return Facts{}
	}
	switch v.Kind() {
	case ir.KindInt:
		x, _ := v.IntValue()
		return Exactly(uint64(x), width)
	case ir.KindNull, ir.KindZero:
		return Exactly(0, width)
	case ir.KindSplat:
		return OfLeaf(v.AsConstant().Element(0))
	case ir.KindData, ir.KindAggregate:
		f := ofLane(v.AsConstant(), 0, width)
		for i := 1; i < v.Type().Len(); i++ {
			lane := ofLane(v.AsConstant(), i, width)
			f.Union(&lane)
		}
		return f
	case ir.KindArgument:
		return promised(v.AsArgument().Attributes(), v.Type(), v.AsArgument().Body())
	case ir.KindFunction, ir.KindVariable:
		if g := v.AsGlobal(); g.Linkage != ir.LinkageExternWeak && v.Type() == ir.Ptr && (!g.IsDeclaration() || g.Attachment(ir.AttachAbsoluteSymbol) == nil) {
			return nonNull
		}
	case ir.KindExpr:
		if c := v.AsConstant(); c.Opcode() == ir.OpGetElementPtr && c.Flags().Has(ir.FlagInBounds) && c.Operand(0).AsGlobal() != nil {
			return OfLeaf(c.Operand(0))
		}
	}
	return Anything(width)
}

// ofLane returns the facts of one lane of a constant vector. For a packed one it makes no constant.
func ofLane(c *ir.Constant, i, width int) Facts {
	if c.Kind() == ir.KindData {
		return Exactly(ir.Internal(access.Key{}).ElementBits(c, i), width)
	}
	return OfLeaf(c.Element(i))
}

// NullIsInvalid reports whether no object of the body's function can lie at the null pointer of type t.
func NullIsInvalid(t *ir.Type, body *ir.Body) bool {
	return t == ir.Ptr && !body.Function().Attributes.Has(ir.AttrNullPointerIsValid)
}

// promised returns what the attributes of a parameter or result say.
func promised(attributes *ir.AttributeSet, t *ir.Type, body *ir.Body) Facts {
	width := TrackedWidth(t)
	switch {
	case attributes.Has(ir.AttrNonNull):
		return nonNull
	case (attributes.Has(ir.AttrDereferenceable) || attributes.Has(ir.AttrByVal) || attributes.Has(ir.AttrSRet)) && NullIsInvalid(t, body):
		return nonNull
	case attributes.Has(ir.AttrRange):
		a, _ := attributes.Get(ir.AttrRange)
		return halfOpen(a.Bounds[0], a.Bounds[1], width)
	}
	return Anything(width)
}

func halfOpen(start, end *ir.Value, width int) Facts {
	if start == nil || end == nil || start.Kind() != ir.KindInt || end.Kind() != ir.KindInt || start.Type().Bits() != width {
		return Anything(width)
	}
	low, _ := start.UintValue()
	high, _ := end.UintValue()
	return Wrapped(low, high-1, width)
}

// annotated returns what the metadata of a load or call says.
func annotated(inst *ir.Instruction, width int) Facts {
	if inst.Type().IsPointer() {
		if inst.HasAttachment(ir.AttachNonNull) {
			return nonNull
		}
		return Anything(width)
	}
	bounds := inst.Attachment(ir.AttachRange).Operands()
	if len(bounds) < 2 {
		return Anything(width)
	}
	f := halfOpen(bounds[0].Value(), bounds[1].Value(), width)
	for i := 2; i+1 < len(bounds); i += 2 {
		more := halfOpen(bounds[i].Value(), bounds[i+1].Value(), width)
		f.Union(&more)
	}
	return f
}

// Derive returns the facts of an instruction's result, given those of its operands.
func Derive(inst *ir.Instruction, source FactSource) Facts {
	width := TrackedWidth(inst.Type())
	if width == 0 {
		return Facts{}
	}
	switch op := inst.Opcode(); op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor:
		x, y := source.Facts(inst.Operand(0)), source.Facts(inst.Operand(1))
		return Binary(op, inst.Flags(), &x, &y)
	case ir.OpZExt, ir.OpSExt, ir.OpTrunc:
		x := source.Facts(inst.Operand(0))
		return convert(op, inst.Flags(), &x, width)
	case ir.OpSelect:
		return deriveSelect(inst, source)
	case ir.OpPhi:
		return derivePhi(inst, source, width)
	case ir.OpLoad:
		return annotated(inst, width)
	case ir.OpCall, ir.OpInvoke:
		return deriveCall(inst, source, width)
	case ir.OpExtractElement:
		if !inst.Type().IsPointer() {
			return source.Facts(inst.Operand(0))
		}
	case ir.OpShuffleVector, ir.OpInsertElement:
		return unionOfLanes(inst, source)
	case ir.OpAlloca:
		if NullIsInvalid(inst.Type(), inst.Body()) {
			return nonNull
		}
	case ir.OpGetElementPtr:
		if inst.Flags().Has(ir.FlagInBounds) && NullIsInvalid(inst.Type(), inst.Body()) {
			if base := source.Facts(inst.Pointer()); base.IsNonZero() {
				return nonNull
			}
		}
	}
	return Anything(width)
}

func unionOfLanes(inst *ir.Instruction, source FactSource) Facts {
	x, y := inst.Operand(0), inst.Operand(1)
	if x.Kind() == ir.KindPoison {
		return source.Facts(y)
	}
	f := source.Facts(x)
	if y.Kind() != ir.KindPoison {
		other := source.Facts(y)
		f.Union(&other)
	}
	return f
}

// deriveSelect narrows each arm that the condition compares, as in select (x < 10), x, 10.
func deriveSelect(inst *ir.Instruction, source FactSource) Facts {
	arms := [2]Facts{source.Facts(inst.Operand(1)), source.Facts(inst.Operand(2))}
	if test := inst.Condition().AsInstruction(); test != nil && test.Opcode() == ir.OpICmp && !inst.Type().IsPointer() {
		for i, p := range [2]ir.Predicate{test.Predicate(), test.Predicate().Inverse()} {
			if arm := inst.Operand(1 + i); arm == test.Operand(0) && !arm.IsUndefOrPoison() {
				bound := source.Facts(test.Operand(1))
				arms[i].Assume(p, &bound)
			}
		}
	}
	arms[0].Union(&arms[1])
	return arms[0]
}

func derivePhi(phi *ir.Instruction, source FactSource, width int) Facts {
	const mostEntries = 16
	if phi.NumIncoming() > mostEntries {
		return Anything(width)
	}
	var f Facts
	var steps [mostEntries]*ir.Instruction
	numSteps, someNonNegative := 0, false
	for _, v := range phi.Operands() {
		if step := v.AsInstruction(); step != nil && (step.Opcode().IsBinary() || step.Opcode() == ir.OpGetElementPtr) && step.Operand(0) == phi.AsValue() {
			steps[numSteps] = step
			numSteps++
		} else if v == phi.AsValue() || v.Kind() == ir.KindPoison {
			continue
		} else if more := source.Facts(v); f.Width == 0 {
			f, someNonNegative = more, more.IsNonNegative()
		} else {
			someNonNegative = someNonNegative || more.IsNonNegative()
			f.Union(&more)
		}
	}
	if f.Width == 0 {
		return Anything(width)
	}
	if _, glancing := source.(search); !glancing && someNonNegative && f.IsAnything() && phi.Type().IsInt() && width > 1 {
		if proved, ok := nonNegativeRange(phi, width); ok {
			return proved
		}
	}
	// Each step widens the facts to all that repeating it can reach. With several, a second round must change nothing.
	for round := range min(numSteps, 2) {
		before := f
		for _, step := range steps[:numSteps] {
			f = repeat(step, &f)
		}
		if round == 1 && f != before {
			return Anything(width)
		}
	}
	return f
}

// repeat returns the facts of a value that starts with these and goes through a step any number of times.
func repeat(step *ir.Instruction, start *Facts) Facts {
	f, flags := Anything(start.Width), step.Flags()
	switch step.Opcode() {
	case ir.OpGetElementPtr:
		if flags.Has(ir.FlagInBounds) && start.IsNonZero() && NullIsInvalid(step.Type(), step.Body()) {
			return nonNull
		}
	case ir.OpAdd:
		by := search(0).Facts(step.Operand(1))
		if inst := step.Operand(1).AsInstruction(); inst != nil && inst.Opcode() != ir.OpPhi {
			by = Derive(inst, search(0))
		}
		f.Zeros = 1<<uint(min(start.TrailingZeros(), by.TrailingZeros())) - 1
		if flags.Has(ir.FlagNUW) {
			f.UMin = start.UMin
		}
		if flags.Has(ir.FlagNSW) && by.Min >= 0 {
			f.Min = start.Min
		} else if flags.Has(ir.FlagNSW) && by.Max <= 0 {
			f.Max = start.Max
		}
	case ir.OpLShr, ir.OpUDiv, ir.OpAnd, ir.OpURem:
		f.UMax = start.UMax
	case ir.OpAShr:
		f.Min, f.Max = min(start.Min, 0), max(start.Max, -1)
	case ir.OpShl:
		f.Zeros = 1<<uint(start.TrailingZeros()) - 1
	}
	f.tighten()
	return f
}

func deriveCall(call *ir.Instruction, source FactSource, width int) Facts {
	switch id := call.Intrinsic(); id {
	case ir.IntrinsicCtlz, ir.IntrinsicCttz, ir.IntrinsicCtpop:
		most := uint64(width)
		if x := source.Facts(call.Arg(0)); id == ir.IntrinsicCtpop {
			most = uint64(bits.OnesCount64(x.MayBeSet()))
		} else if x.IsNonZero() || !call.Arg(1).IsZero() {
			most--
		}
		return Unsigned(0, most, width)
	case ir.IntrinsicSMin, ir.IntrinsicSMax, ir.IntrinsicUMin, ir.IntrinsicUMax:
		x, y := source.Facts(call.Arg(0)), source.Facts(call.Arg(1))
		f := x
		f.Union(&y)
		switch id {
		case ir.IntrinsicSMin:
			f.Max = min(x.Max, y.Max)
		case ir.IntrinsicSMax:
			f.Min = max(x.Min, y.Min)
		case ir.IntrinsicUMin:
			f.UMax = min(x.UMax, y.UMax)
		default:
			f.UMin = max(x.UMin, y.UMin)
		}
		f.tighten()
		return f
	case ir.IntrinsicAbs:
		x := source.Facts(call.Arg(0))
		if !call.Arg(1).IsZero() {
			x.Min = max(x.Min, MinSigned(width)+1)
		}
		return Unsigned(0, max(magnitude(x.Min), magnitude(x.Max)), width)
	case ir.IntrinsicUSubSat:
		return Unsigned(0, source.Facts(call.Arg(0)).UMax, width)
	case ir.IntrinsicSCmp, ir.IntrinsicUCmp:
		return Signed(-1, 1, width)
	case ir.IntrinsicThreadLocalAddress:
		return source.Facts(call.Arg(0))
	}
	f := annotated(call, width)
	if set := call.Attributes().Return(); set != nil {
		more := promised(set, call.Type(), call.Body())
		f.Intersect(&more)
	}
	if callee := call.CalledFunction(); callee != nil && callee.Attributes.Return() != nil {
		more := promised(callee.Attributes.Return(), call.Type(), call.Body())
		f.Intersect(&more)
	}
	return f
}

func magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func convert(op ir.Opcode, flags ir.Flags, x *Facts, width int) (f Facts) {
	f.SetConverted(op, flags, x, width)
	return f
}

// SetConverted gives f the facts of an extension or truncation to a width. The operand may not be f.
func (f *Facts) SetConverted(op ir.Opcode, flags ir.Flags, x *Facts, width int) {
	if f.SetAnything(width); x.Width == 0 {
		return
	}
	mask := Mask(width)
	switch op {
	case ir.OpZExt:
		f.Zeros, f.Ones, f.UMin, f.UMax = x.Zeros|mask&^Mask(x.Width), x.Ones, x.UMin, x.UMax
		if flags.Has(ir.FlagNNeg) {
			f.UMax = min(f.UMax, uint64(MaxSigned(x.Width)))
		}
	case ir.OpSExt:
		f.Zeros, f.Ones = uint64(SignExtend(x.Zeros, x.Width))&mask, uint64(SignExtend(x.Ones, x.Width))&mask
		f.Min, f.Max = x.Min, x.Max
		f.UMin = min(x.UMin, 1)
	default:
		f.Zeros, f.Ones = x.Zeros&mask, x.Ones&mask
		if x.FitsUnsigned(width) || flags.Has(ir.FlagNUW) {
			f.UMin, f.UMax = x.UMin, min(x.UMax, mask)
		}
		if x.FitsSigned(width) || flags.Has(ir.FlagNSW) {
			f.Min, f.Max = max(f.Min, x.Min), min(f.Max, x.Max)
		}
	}
	f.tighten()
}
