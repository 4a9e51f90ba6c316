package lower

import (
	"math"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// vector selects an instruction that gives a vector, or a lane of one.
func (l *vectors) vector(inst *ir.Instruction) {
	s := shuffler{&l.accesses, isel.TypeOf(inst.Type().Scalar())}
	switch inst.Opcode() {
	case ir.OpICmp, ir.OpFCmp:
		l.Result(l.compareIntoMask(inst))
	case ir.OpShuffleVector:
		if inst.Type().Elem() == ir.I1 {
			l.Result(l.shuffleMasks(inst))
		} else {
			s.define(s.shuffleVector(inst))
		}
	case ir.OpInsertElement:
		s.define(s.insertElement(inst))
	case ir.OpExtractElement:
		s.extractElement(inst)
	case ir.OpFNeg:
		sign := ir.ConstFloat(inst.Type(), math.Copysign(0, -1))
		l.Result(l.Must(l.packed.flipSigns, isel.TypeOf(inst.Type()), isel.Shared(inst.Operand(0)), isel.Shared(sign)))
	default:
		if !l.contract(inst) && !l.ternaryLogic(inst) {
			l.byPattern()
		}
	}
}

// registerBytes returns the size of the register that holds a vector.
func registerBytes(t *ir.Type) int { return max(halfBytes, t.Bits()/8) }

// define makes v the Root's value. A small value that is part of a wide register gets one of its own,
// so that it is saved at its own size and outlives a vzeroupper.
func (s shuffler) define(v vector) {
	reg, t := s.register(v), s.Root.Type()
	size := registerBytes(s.Root.Operand(0).Type())
	if v.value == nil && reg > 0 {
		size = s.Func.VRegs[reg].Type.Bytes()
	}
	if size > registerBytes(t) {
		narrow := s.NewVReg(s.elem.WithLanes(max(1, t.Len())))
		s.EmitRaw(mir.OpCopy, 0, mir.Def(narrow), mir.Use(reg))
		reg = narrow
	}
	s.Result(reg)
}

func (s shuffler) shuffleVector(inst *ir.Instruction) vector {
	x, y, mask := inst.Operand(0), inst.Operand(1), inst.Mask()
	width, n := s.elem.Bytes(), x.Type().Len()
	size := max(registerBytes(inst.Type()), registerBytes(x.Type()))
	if size == zmmBytes {
		return s.shuffleLong(inst)
	}
	m := maskOfLanes(size, width, func(i int) source {
		if i >= len(mask) || mask[i] < 0 {
			return anything
		}
		return laneOf(inst.Operand(int(mask[i])/n), int(mask[i])/n, int(mask[i])%n)
	})
	if !m.hasZeros() && m.all(func(i int, from source) bool { return int(from) == i%width }) {
		if v, ok := s.splatOfScalar(x, registerBytes(inst.Type())); ok {
			return v
		}
	}
	if low := m.half(0); size > registerBytes(inst.Type()) && !m.crosses() {
		return s.fromHalves(low, vector{value: x}, vector{value: y})
	}
	return s.shuffle(m, vector{value: x}, vector{value: y})
}

// splatOfScalar broadcasts the first lane of v straight from memory or a general register, if that is where it comes from.
func (s shuffler) splatOfScalar(v *ir.Value, size int) (vector, bool) {
	insert, width := v.AsInstruction(), s.elem.Bytes()
	if insert == nil || insert.Opcode() != ir.OpInsertElement || !insert.Operand(2).IsZero() || !s.CanCover(insert) {
		return vector{}, false
	}
	if load := insert.Operand(1).AsInstruction(); load != nil && load.Opcode() == ir.OpLoad && s.CanCover(load) {
		nodes := s.packed.broadcast[bits.TrailingZeros(uint(width))]
		if s.floats() || !s.has(isa.FeatureAVX2) {
			nodes.ints = nodes.floats
		}
		if node := nodes.ints; node.op != pattern.NoOp {
			if reg, ok := s.Match(node.op, node.on(size), isel.Value(&load.Value)); ok {
				return s.typed(reg, size), true
			}
		}
	}
	if node := (packedNode{s.masked.broadcastGeneral, s.elem}); s.has(isa.FeatureAVX512) && s.offers(node, size) {
		return s.emit(node, size, isel.Shared(insert.Operand(1))), true
	}
	return vector{}, false
}

// inFirstLane returns a vector that starts with a scalar.
func (s shuffler) inFirstLane(x *ir.Value) vector {
	if x.Type().IsFloat() {
		return vector{reg: s.Reg(x)}
	}
	node := packedNode{s.packed.movd, mc.I32}
	if s.elem == mc.I64 {
		node.elem = mc.I64
	}
	return s.emit(node, halfBytes, isel.Value(x))
}

func laneIndex(index *ir.Value) int {
	i, _ := index.IntValue()
	return int(i)
}

// insertElement selects an insertion into 16 bytes.
func (s shuffler) insertElement(inst *ir.Instruction) vector {
	old, x, lane := inst.Operand(0), inst.Operand(1), laneIndex(inst.Operand(2))
	node, imm := packedNode{s.OpFor(ir.OpInsertElement), s.elem}, lane
	if s.elem == mc.F32 {
		node, imm = s.packed.insertps, lane<<4
	}
	// The move of a scalar to the first lane is cheaper than an insertion, and one from a general register clears the rest.
	clears := mayBeZero(old) && (s.elem == mc.I32 || s.elem == mc.I64)
	if lane == 0 && (clears || old.IsUndefOrPoison()) {
		return s.inFirstLane(x)
	}
	if reg, ok := s.Match(node.op, node.on(halfBytes), isel.Shared(old), isel.Value(x), isel.Immediate(int64(imm))); ok {
		return vector{reg: reg}
	}
	return s.shuffle(maskOfLanes(halfBytes, s.elem.Bytes(), func(i int) source {
		if i == lane {
			return secondInput
		}
		return laneOf(old, 0, i)
	}), vector{value: old}, s.inFirstLane(x))
}

// laneOf returns the source for a lane of v, which is that input of a shuffle.
func laneOf(v *ir.Value, input, lane int) source {
	switch {
	case v.IsUndefOrPoison():
		return anything
	case mayBeZero(v):
		return zeroed
	}
	return sourceAt(input, lane)
}

// mayBeZero reports whether every defined lane is zero. Optimisers poison the lanes that nothing reads.
func mayBeZero(v *ir.Value) bool {
	if v.Kind() != ir.KindAggregate {
		return v.IsZero()
	}
	for _, lane := range v.AsConstant().Operands() {
		if !lane.IsZero() && !lane.IsUndefOrPoison() {
			return false
		}
	}
	return true
}

// extractElement selects an extraction from the first 16 bytes.
func (s shuffler) extractElement(inst *ir.Instruction) {
	per := halfBytes / s.elem.Bytes()
	v, lane := vector{value: inst.Operand(0)}, laneIndex(inst.Operand(1))
	read := func(v vector, lane int) (mir.VReg, bool) {
		return s.Match(s.OpFor(ir.OpExtractElement), s.elem, isel.Register(s.register(v), s.elem.WithLanes(per)), isel.Immediate(int64(lane)))
	}
	reg, ok := read(v, lane)
	if !ok {
		v = s.permute(maskOfLanes(halfBytes, s.elem.Bytes(), func(i int) source {
			if i == 0 {
				return source(lane)
			}
			return anything
		}), v)
		if s.elem.IsFloat() {
			s.define(v)
			return
		}
		reg, _ = read(v, 0)
	}
	s.Result(reg)
}
