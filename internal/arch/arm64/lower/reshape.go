package lower

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	internal "github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Reshape finds what vectorisers write for NEON's loads and stores of structures and for its widening
// products. It must see them whole, before the legaliser cuts them into registers.
func Reshape(body *ir.Body) {
	if !ir.Internal(internal.Key{}).MayMakeVectors(body) {
		return
	}
	for _, block := range body.Blocks() {
		var next *ir.Instruction
		for inst := block.First(); inst != nil; inst = next {
			switch next = inst.Next(); inst.Opcode() {
			case ir.OpLoad:
				if inst.Type().IsVector() {
					next = loadStructures(inst)
				}
			case ir.OpStore:
				if shuffle := oneUse(inst.Operand(0), ir.OpShuffleVector); shuffle != nil && shuffle != next {
					storeStructures(inst, shuffle)
				}
			case ir.OpMul:
				if inst.Type().IsVector() {
					narrowFactors(inst)
				}
			}
		}
	}
}

func oneUse(v *ir.Value, opcode ir.Opcode) *ir.Instruction {
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == opcode && v.HasOneUse() {
		return inst
	}
	return nil
}

func builderBefore(inst *ir.Instruction) *ir.Builder {
	b := &ir.Builder{NoFold: true, Unchecked: true}
	b.SetInsertBefore(inst)
	return b
}

// lanesInRegister returns the lanes of each register, if a vector fills half a register or up to four. Otherwise it returns zero.
func lanesInRegister(lanes int, lane *ir.Type) int {
	bits := lane.Bits()
	if all := lanes * bits; lanes == 1 || bits < 8 || bits > 64 || lane == ir.BFloat || all < 64 || all > 512 || !isPowerOfTwo(int64(all)) {
		return 0
	}
	return min(lanes, 128/bits)
}

// callNEON calls an intrinsic that the module need not declare.
func callNEON(b *ir.Builder, name string, access ir.Access, result *ir.Type, args ...*ir.Value) *ir.Value {
	var params []*ir.Type
	for _, arg := range args {
		params = append(params, arg.Type())
	}
	callee := ir.NewFunction(ownPrefix+"neon."+name, ir.FunctionType(result, params...))
	callee.Attributes = rewrite.AttributesFor(access.Everywhere())
	return b.Call(callee, args...)
}

// follows reports whether each lane of a mask is poison or what index gives for it.
func follows(mask []int32, index func(lane int) int) bool {
	for lane, from := range mask {
		if from >= 0 && int(from) != index(lane) {
			return false
		}
	}
	return true
}

// loadStructures makes ld2, ld3 or ld4 of a load from which only fields are taken. It returns the next instruction to look at.
func loadStructures(load *ir.Instruction) *ir.Instruction {
	var fields []*ir.Instruction
	for use := range load.Uses() {
		user := use.User().AsInstruction()
		if user == nil || user.Opcode() != ir.OpShuffleVector || use.Index() != 0 || len(fields) > 0 && user.Type() != fields[0].Type() {
			return load.Next()
		}
		fields = append(fields, user)
	}
	if len(fields) == 0 || !isel.IsSimple(load) || load.Type().Kind() != ir.TypeVector {
		return load.Next()
	}
	member := fields[0].Type()
	count := load.Type().Len() / member.Len()
	lanes := lanesInRegister(member.Len(), member.Scalar())
	if count < 2 || count > 4 || count*member.Len() != load.Type().Len() || lanes == 0 {
		return load.Next()
	}
	for _, field := range fields {
		first := int(field.Mask()[0])
		if first < 0 || first >= count || !follows(field.Mask(), func(lane int) int { return first + lane*count }) {
			return load.Next()
		}
	}
	b, part := builderBefore(load), ir.VectorType(lanes, member.Scalar())
	members, loaded := [...]*ir.Type{part, part, part, part}, make([]*ir.Value, member.Len()/lanes)
	for i := range loaded {
		from := structuresAt(b, load.Pointer(), part, i*count)
		loaded[i] = callNEON(b, "ld"+strconv.Itoa(count), ir.AccessRead, ir.StructType(members[:count]...), from)
	}
	for _, field := range fields {
		field.ReplaceAllUsesWith(joinField(b, loaded, field.Mask()[0]))
		field.Erase()
	}
	next := load.Next()
	load.Erase()
	return next
}

// structuresAt returns the address that lies some registers after pointer.
func structuresAt(b *ir.Builder, pointer *ir.Value, register *ir.Type, registers int) *ir.Value {
	if registers == 0 {
		return pointer
	}
	return b.GEP(register, pointer, b.Int(ir.I64, int64(registers)))
}

// joinField returns one field of a power of two loads, as one vector.
func joinField(b *ir.Builder, loaded []*ir.Value, field int32) *ir.Value {
	if len(loaded) == 1 {
		return b.ExtractValue(loaded[0], field)
	}
	low, high := joinField(b, loaded[:len(loaded)/2], field), joinField(b, loaded[len(loaded)/2:], field)
	return b.ShuffleVector(low, high, laneRun(0, 2*low.Type().Len()))
}

func laneRun(first, count int) []int32 {
	run := make([]int32, count)
	for i := range run {
		run[i] = int32(first + i)
	}
	return run
}

// storeStructures makes st2, st3 or st4 of a store of interleaved fields.
func storeStructures(store, shuffle *ir.Instruction) {
	mask := shuffle.Mask()
	if !isel.IsSimple(store) || shuffle.Type().Kind() != ir.TypeVector || len(mask) > 2*shuffle.Operand(0).Type().Len() {
		return
	}
	for count := 2; count <= 4; count++ {
		length := len(mask) / count
		lanes := lanesInRegister(length, shuffle.Type().Scalar())
		if length*count != len(mask) || lanes == 0 || !follows(mask, func(lane int) int { return lane%count*length + lane/count }) {
			continue
		}
		b := builderBefore(store)
		for i := range length / lanes {
			var args []*ir.Value
			for field := range count {
				args = append(args, b.ShuffleVector(shuffle.Operand(0), shuffle.Operand(1), laneRun(field*length+i*lanes, lanes)))
			}
			callNEON(b, "st"+strconv.Itoa(count), ir.AccessWrite, ir.Void, append(args, structuresAt(b, store.Pointer(), args[0].Type(), i*count))...)
		}
		store.Erase()
		shuffle.Erase()
		return
	}
}

// narrowFactors gives a product of an extended vector the form of umull or smull, if the other factor is as narrow.
func narrowFactors(mul *ir.Instruction) {
	for i := range 2 {
		wide := mul.Operand(i).AsInstruction()
		if wide == nil || wide.Opcode() != ir.OpZExt && wide.Opcode() != ir.OpSExt {
			continue
		}
		narrow, extend := wide.Operand(0).Type(), wide.Opcode()
		bits := narrow.Scalar().Bits()
		if narrow.Kind() != ir.TypeVector || bits != 8 && bits != 16 && bits != 32 || narrow.Len()*bits%64 != 0 {
			continue
		}
		double, width := narrow.WithScalar(ir.IntType(2*bits)), mul.Type().Scalar().Bits()
		if other := mul.Operand(1 - i).AsInstruction(); width < 2*bits || width > 64 ||
			width == 2*bits && other != nil && other.Opcode() == extend {
			continue
		}
		if factor := narrowed(mul.Operand(1-i), narrow, extend); factor != nil {
			b := builderBefore(mul)
			if factor.IsConstant() {
				factor = b.Freeze(factor) // or its extension would be folded
			}
			product := b.Binary(ir.OpMul, b.Cast(extend, wide.Operand(0), double), b.Cast(extend, factor, double))
			if width > 2*bits {
				product = b.Cast(extend, product, mul.Type())
			}
			mul.ReplaceAllUsesWith(product)
			mul.Erase()
			return
		}
	}
}

// narrowed returns a vector of a narrow type that extends to v, or nil.
func narrowed(v *ir.Value, narrow *ir.Type, extend ir.Opcode) *ir.Value {
	bits, inst := narrow.Scalar().Bits(), v.AsInstruction()
	fits := func(scalar *ir.Value) bool {
		known := analysis.Known(scalar)
		return pick(extend == ir.OpZExt, known.UMax>>bits == 0, known.Min >= analysis.MinSigned(bits) && known.Max <= analysis.MaxSigned(bits))
	}
	switch {
	case inst == nil:
		// A power of two is left to be a shift.
		if lane := v.SplatValue(); lane != nil && lane.Kind() == ir.KindInt && fits(lane) {
			if number, _ := lane.IntValue(); !isPowerOfTwo(number) {
				return ir.ConstSplat(narrow, new(ir.Builder).Int(narrow.Scalar(), number))
			}
		}
	case inst.Opcode() == extend && inst.Operand(0).Type() == narrow:
		return inst.Operand(0)
	case inst.Opcode() == ir.OpShuffleVector && follows(inst.Mask(), func(int) int { return 0 }):
		if insert := inst.Operand(0).AsInstruction(); insert != nil && insert.Opcode() == ir.OpInsertElement {
			if lane, ok := insert.Operand(2).IntValue(); ok && lane == 0 && fits(insert.Operand(1)) {
				b := builderBefore(inst)
				return b.Splat(narrow.Len(), b.Cast(ir.OpTrunc, insert.Operand(1), narrow.Scalar()))
			}
		}
	}
	return nil
}
