package vectorize

// This file emits interleaved groups. Their members are taken apart and put together by shuffles, unless all are computed
// alike, as the fields of a point or a pixel often are. The work is then done on the vectors as they lie in memory.

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// members holds something for each element of a group's stride.
type members [maxFactor]*ir.Value

// emitGroup makes one wide access for an interleaved group.
func (v *Loops) emitGroup(lowest *access, on *ir.Value) {
	address, factor := v.addressOf(lowest, min(lowest.step, 0)*int64(v.lanes-1)), lowest.factor()
	if on != nil {
		on = v.interleave(lowest, on, ir.Poison(on.Type()), 0)
	}
	if !lowest.stores {
		lowest.wide = v.load(lowest, ir.VectorType(factor*v.lanes, lowest.inst.Type()), address, on)
		return
	}
	var values members
	for i := range v.accesses {
		if x := &v.accesses[i]; x.lowest == lowest {
			values[x.member()] = x.inst.Operand(0)
		}
	}
	if budget := maxFlatNodes; v.isFlat(lowest, values[:factor], &budget) {
		v.store(lowest, v.flatten(lowest, values[:factor], bitsOf(values[0].Type())), address, on)
		return
	}
	var parts [maxFactor + 1]*ir.Value
	for i, x := range values[:factor] {
		parts[i] = v.vector(x)
	}
	for count := factor; count > 2; count = (count + 1) / 2 {
		parts[count] = ir.Poison(parts[0].Type())
		for i := 0; i < count; i += 2 {
			parts[i/2] = v.f.B.ShuffleVector(parts[i], parts[i+1], v.stride(0, 1, 2*parts[i].Type().Len()))
		}
	}
	v.store(lowest, v.interleave(lowest, parts[0], parts[1], v.lanes), address, on)
}

// member returns an access's place in its group's stride.
func (x *access) member() int { return int((x.offset() - x.lowest.offset()) / x.size) }

// takeMember returns the lanes of one load of a group.
func (v *Loops) takeMember(x *access) *ir.Value {
	first, step, wide := x.member(), x.factor(), x.lowest.wide
	if x.step < 0 {
		first, step = first+step*(v.lanes-1), -step
	}
	return v.f.B.ShuffleVector(wide, ir.Poison(wide.Type()), v.stride(first, step, v.lanes))
}

// interleave spreads over a group's strides the lanes of vectors that lie so far apart in first and second.
func (v *Loops) interleave(group *access, first, second *ir.Value, apart int) *ir.Value {
	factor := group.factor()
	v.shuffle = v.shuffle[:0]
	for i := range factor * v.lanes {
		lane := i / factor
		if group.step < 0 {
			lane = v.lanes - 1 - lane
		}
		v.shuffle = append(v.shuffle, int32(i%factor*apart+lane))
	}
	return v.f.B.ShuffleVector(first, second, v.shuffle)
}

const maxFlatNodes = 32

// operandsAt returns operand i of each of some instructions.
func operandsAt(values []*ir.Value, i int) (operands members) {
	for j, x := range values {
		operands[j] = x.AsInstruction().Operand(i)
	}
	return operands
}

// numInputs returns the number of an instruction's operands, without a callee.
func numInputs(inst *ir.Instruction) int {
	if inst.IsCall() {
		return inst.NumArgs()
	}
	return inst.NumOperands()
}

// isFlat reports whether the values for the members of a group are the same operations, on invariants, on values that they
// all share, and on the members of like groups in the same order.
func (v *Loops) isFlat(group *access, values []*ir.Value, budget *int) bool {
	if *budget--; isSplat(values) || !slices.ContainsFunc(values, v.l.Defines) {
		return true
	}
	first := v.nodeOf(values[0])
	for i, x := range values {
		n := v.nodeOf(x)
		switch {
		case n == nil || *budget < 0 || n.role != first.role || n.width != first.width:
			return false
		case n.role == accessed:
			if load := n.access; load.pattern != interleaved || load.lowest != first.access.lowest || load.member() != i ||
				load.factor() != len(values) || load.step < 0 != (group.step < 0) {
				return false
			}
		case n.role != widened || n.chain != nil || !n.inst.IsSameOperationAs(first.inst) || n.inst.Intrinsic() != first.inst.Intrinsic() ||
			source(n.inst) != source(first.inst) || !v.f.IsSpeculatable(n.inst):
			return false
		}
	}
	if first.role == accessed {
		return true
	}
	for i := range numInputs(first.inst) {
		if operands := operandsAt(values, i); !v.isFlat(group, operands[:len(values)], budget) {
			return false
		}
	}
	return first.inst.Opcode() != ir.OpGetElementPtr
}

// flatten is resized for values that pass isFlat. It returns them interleaved.
func (v *Loops) flatten(group *access, values []*ir.Value, width int) *ir.Value {
	b, n, elem := &v.f.B, v.nodeOf(values[0]), values[0].Type()
	if elem.IsInt() {
		elem = ir.IntType(min(width, elem.Bits()))
	}
	t := ir.VectorType(len(values)*v.lanes, elem)
	operand := func(i, width int) *ir.Value {
		operands := operandsAt(values, i)
		return v.flatten(group, operands[:len(values)], width)
	}
	var flat *ir.Value
	switch {
	case n == nil:
		v.inSetup(func() { flat = v.repeat(values, t) })
		return flat
	case isSplat(values):
		flat = v.resized(values[0], width)
		return v.interleave(group, flat, ir.Poison(flat.Type()), 0)
	case n.role == accessed:
		flat = n.access.lowest.wide
	case isResize(n.inst):
		return v.convert(n.inst, operand(0, max(elem.Bits(), 8)), t)
	default:
		flags := n.inst.Flags()
		for _, x := range values {
			flags &= x.AsInstruction().Flags()
		}
		flat = v.operate(n, flags, t.Len(), operand)
	}
	if elem.IsInt() {
		return b.ZExtOrTrunc(flat, t)
	}
	return flat
}

// repeat returns a vector that has some invariants over and over.
func (v *Loops) repeat(values []*ir.Value, t *ir.Type) *ir.Value {
	b, once := &v.f.B, ir.Poison(ir.VectorType(len(values), t.Elem()))
	for i, x := range values {
		once = b.InsertElement(once, b.Trunc(x, t.Elem()), b.Int(ir.I32, int64(i)))
	}
	v.shuffle = v.shuffle[:0]
	for i := range t.Len() {
		v.shuffle = append(v.shuffle, int32(i%len(values)))
	}
	return b.ShuffleVector(once, ir.Poison(once.Type()), v.shuffle)
}
