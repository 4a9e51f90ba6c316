package simplify

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// lane is where an element of a vector comes from: a scalar, a lane of another vector, or nowhere if it is poison.
type lane struct {
	source *ir.Value
	// index is negative for a scalar.
	index int32
}

// traceLane follows one lane back through at most so many insertions and shuffles.
func traceLane(v *ir.Value, index int32, steps int) lane {
	for ; steps > 0; steps-- {
		inst := v.AsInstruction()
		if inst != nil && inst.Opcode() == ir.OpInsertElement && inst.Operand(2).Kind() == ir.KindInt {
			if at, _ := inst.Operand(2).UintValue(); at != uint64(index) {
				v = inst.Operand(0)
				continue
			}
			return lane{inst.Operand(1), -1}
		} else if inst == nil || inst.Opcode() != ir.OpShuffleVector {
			break
		}
		from, n := inst.Mask()[index], int32(inst.Operand(0).Type().Len())
		if from < 0 {
			return lane{}
		}
		v, index = inst.Operand(int(from/n)), from%n
	}
	if v.Kind() == ir.KindPoison {
		return lane{}
	}
	return lane{v, index}
}

// mostLanes bounds the vectors whose lanes are followed.
const mostLanes = 64

func (w *Walker) simplifyLanes(inst *ir.Instruction) *ir.Value {
	b, t := &w.f.B, inst.Operand(0).Type()
	if t.Kind() != ir.TypeVector || t.Len() > mostLanes || inst.Type().Len() > mostLanes {
		return nil
	}
	switch inst.Opcode() {
	case ir.OpShuffleVector:
		return w.simplifyShuffle(inst)
	case ir.OpInsertElement:
		return w.simplifyInsertions(inst)
	}
	index, ok := inst.Operand(1).UintValue()
	if !ok || index >= uint64(t.Len()) {
		return nil
	}
	switch from := traceLane(inst.Operand(0), int32(index), mostLanes); {
	case from.source == nil:
		return ir.Poison(inst.Type())
	case from.index < 0:
		return from.source
	case from.source != inst.Operand(0):
		return b.ExtractElement(from.source, b.Int(ir.I64, int64(from.index)))
	}
	// A lane of a small struct that travelled through a call as an integer.
	if cast := edit.Made(inst.Operand(0), ir.OpBitCast); cast != nil && cast.Operand(0).Type() == ir.I64 && w.f.IsPlainBits(t) && edit.Made(cast.Operand(0), ir.OpOr) != nil {
		return w.f.ExtractBytes(cast.Operand(0), int64(index)*w.f.Layout.StoreSize(t.Elem()), t.Elem())
	}
	return nil
}

// simplifyShuffle removes a shuffle, or a shuffle of shuffles, that leaves every lane where it was.
func (w *Walker) simplifyShuffle(shuffle *ir.Instruction) *ir.Value {
	for steps := 1; steps <= 3; steps++ {
		var original *ir.Value
		for i := range int32(len(shuffle.Mask())) {
			from := traceLane(shuffle.AsValue(), i, steps)
			if from.source == nil {
				continue
			} else if from.index != i || from.source.Type() != shuffle.Type() || original != nil && from.source != original {
				original = shuffle.AsValue()
				break
			}
			original = from.source
		}
		if original != shuffle.AsValue() && original != nil {
			return original
		}
	}
	return nil
}

// reverseAfterwards turns an operation on reversed vectors into a reversal of its result, which a loop that goes down through
// memory then undoes. Each lane keeps its operands, and so its poison. It asks for one use only to be sure of a gain.
func (w *Walker) reverseAfterwards(inst *ir.Instruction) *ir.Value {
	var reversal *ir.Instruction
	var operands [2]*ir.Value
	for i, v := range inst.Operands() {
		switch shuffle := edit.Made(v, ir.OpShuffleVector); {
		case v.IsConstant() && v.SplatValue() != nil, shuffle != nil && slices.Max(shuffle.Mask()) == 0 && slices.Min(shuffle.Mask()) == 0:
			operands[i] = v
		case shuffle != nil && v.HasOneUser() && isReversal(shuffle):
			reversal, operands[i] = shuffle, shuffle.Operand(0)
		default:
			return nil
		}
	}
	if reversal == nil {
		return nil
	}
	b := &w.f.B
	return b.ShuffleVector(b.BinaryFlags(inst.Opcode(), inst.Flags(), operands[0], operands[1]), ir.Poison(inst.Type()), reversal.Mask())
}

func isReversal(shuffle *ir.Instruction) bool {
	mask := shuffle.Mask()
	for i, from := range mask {
		if int(from) != len(mask)-1-i {
			return false
		}
	}
	return shuffle.Type() == shuffle.Operand(0).Type()
}

// simplifyInsertions turns a chain that sets every lane into a splat, or into a shuffle if the lanes come from two vectors.
func (w *Walker) simplifyInsertions(last *ir.Instruction) *ir.Value {
	b, t := &w.f.B, last.Type()
	if last.HasOneUse() && last.FirstUse().User().AsInstruction().Opcode() == ir.OpInsertElement || t.Len() < 2 || edit.Made(last.Operand(0), ir.OpInsertElement) == nil {
		return nil
	}
	var sources [2]*ir.Value
	mask, isSplat, isShuffle := make([]int32, t.Len()), true, true
	for i := range mask {
		from := traceLane(last.AsValue(), int32(i), mostLanes)
		if from.source == nil || from.index >= 0 {
			return nil
		}
		isSplat = isSplat && from.source == last.Operand(1)
		extract := edit.Made(from.source, ir.OpExtractElement)
		if isShuffle = isShuffle && extract != nil && extract.Operand(0).Type() == t; !isShuffle {
			continue
		}
		index, ok := extract.Operand(1).UintValue()
		which := 0
		if sources[0] != nil && sources[0] != extract.Operand(0) {
			which = 1
		}
		isShuffle = ok && index < uint64(t.Len()) && (sources[which] == nil || sources[which] == extract.Operand(0))
		sources[which], mask[i] = extract.Operand(0), int32(which*t.Len())+int32(index)
	}
	switch {
	case isShuffle && sources[1] == nil:
		return b.ShuffleVector(sources[0], ir.Poison(t), mask)
	case isShuffle:
		return b.ShuffleVector(sources[0], sources[1], mask)
	case isSplat:
		return b.Splat(t.Len(), last.Operand(1))
	}
	return nil
}
