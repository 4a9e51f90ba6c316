package lower

import (
	"math"
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/isel"
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/pattern"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// vector selects an instruction that gives a vector, or a lane of one.
func (l *Lowerer) vector(inst *ir.Instruction) {
	s := shuffler{l, isel.TypeOf(inst.Type().Scalar())}
	switch inst.Opcode() {
	case ir.OpShuffleVector:
		s.define(s.shuffleVector(inst))
	case ir.OpInsertElement:
		s.define(s.insertElement(inst))
	case ir.OpExtractElement:
		s.extractElement(inst)
	case ir.OpFNeg:
		sign := ir.ConstFloat(inst.Type(), math.Copysign(0, -1))
		l.Result(l.Must(l.packed.flipSigns, isel.TypeOf(inst.Type()), isel.Shared(inst.Operand(0)), isel.Shared(sign)))
	default:
		if !l.contract(inst) {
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
	m := maskOfLanes(size, width, func(i int) source {
		if i >= len(mask) || mask[i] < 0 {
			return anything
		}
		switch input := inst.Operand(int(mask[i]) / n); {
		case input.IsUndefOrPoison():
			return anything
		case input.IsZero():
			return zeroed
		}
		return sourceAt(int(mask[i])/n, int(mask[i])%n)
	})
	if v, ok := s.splatOfScalar(&m, x, registerBytes(inst.Type())); ok {
		return v
	}
	if low := m.half(0); size > registerBytes(inst.Type()) && !m.crosses() {
		return s.fromHalves(low, vector{value: x}, vector{value: y})
	}
	return s.shuffle(m, vector{value: x}, vector{value: y})
}

// splatOfScalar broadcasts a scalar straight from memory, if that is what m does to v.
func (s shuffler) splatOfScalar(m *byteMask, v *ir.Value, size int) (vector, bool) {
	insert, width := v.AsInstruction(), s.elem.Bytes()
	if insert == nil || insert.Opcode() != ir.OpInsertElement || !insert.Operand(2).IsZero() || !s.CanCover(insert) ||
		m.hasZeros() || !m.all(func(i int, from source) bool { return int(from) == i%width }) {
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

// insertElement selects a whole chain of insertions at once.
func (s shuffler) insertElement(inst *ir.Instruction) vector {
	var storage [wideBytes]*ir.Value
	scalars, base := storage[:inst.Type().Len()], &inst.Value
	for link := inst; link != nil && link.Opcode() == ir.OpInsertElement && (link == inst || s.CanCover(link)); link = base.AsInstruction() {
		if i := laneIndex(link.Operand(2)); scalars[i] == nil {
			scalars[i] = link.Operand(1)
		}
		base = link.Operand(0)
	}
	per := halfBytes / s.elem.Bytes()
	var halves [2]vector
	replaced := 0
	for which := range len(scalars) / per {
		lanes, old := scalars[which*per:][:per], vector{}
		if !slices.ContainsFunc(lanes, func(x *ir.Value) bool { return x != nil }) {
			continue
		}
		if slices.Contains(lanes, nil) && !base.IsUndefOrPoison() {
			if old = s.zero(halfBytes); !base.IsZero() {
				old = s.granule(which, vector{value: base}, vector{})
			}
		}
		halves[which] = s.withLanes(old, lanes)
		replaced |= 1 << which
	}
	switch {
	case len(scalars) == per || replaced == 1 && base.IsUndefOrPoison():
		return halves[0]
	case replaced == 1:
		return s.shuffle(maskOf(wideBytes, func(i int) source { return sourceAt(i/halfBytes, i) }), halves[0], vector{value: base})
	case replaced == 2:
		halves[0] = vector{value: base}
	}
	return s.withHalf(halves[0], 1, halves[1])
}

// withLanes returns 16 bytes with the scalars that are not nil, and elsewhere the lanes of old, if there is one.
func (s shuffler) withLanes(old vector, scalars []*ir.Value) vector {
	width := s.elem.Bytes()
	inserts := s.elem == mc.I16 || s.has(isa.FeatureSSE41) && (s.elem == mc.F32 || !s.elem.IsFloat())
	if !inserts && width < 8 {
		built := s.byUnpacking(scalars)
		if old == (vector{}) {
			return built
		}
		return s.merged(old, built, func(i int) source {
			if scalars[i] != nil {
				return sourceAt(1, i)
			}
			return source(i)
		})
	}
	for i, x := range scalars {
		switch {
		case x == nil:
		case old == (vector{}) && i == 0:
			old = s.inFirstLane(x)
		default:
			old = s.withLane(old, i, x)
		}
	}
	return old
}

// merged is shuffle for lanes of the shuffler's type, where x may be known to be zero, or be absent.
func (s shuffler) merged(x, y vector, lane func(i int) source) vector {
	return s.shuffle(maskOfLanes(halfBytes, s.elem.Bytes(), func(i int) source {
		switch from := lane(i); {
		case from >= secondInput || from == anything:
			return from
		case x == (vector{}):
			return anything
		case x.value != nil && x.value.IsZero():
			return zeroed
		default:
			return from
		}
	}), x, y)
}

func (s shuffler) withLane(old vector, lane int, x *ir.Value) vector {
	if typ := (packedNode{elem: s.elem}).on(halfBytes); old != (vector{}) {
		node, imm := packedNode{s.OpFor(ir.OpInsertElement), s.elem}, lane
		if s.elem == mc.F32 {
			node, imm = s.packed.insertps, lane<<4
		}
		if reg, ok := s.Match(node.op, typ, isel.Register(s.register(old), typ), isel.Value(x), isel.Immediate(int64(imm))); ok {
			return vector{reg: reg}
		}
	}
	return s.merged(old, s.inFirstLane(x), func(i int) source {
		if i == lane {
			return secondInput
		}
		return source(i)
	})
}

// byUnpacking joins scalars in pairs, then the pairs, and so on. It returns nothing if all are nil.
func (s shuffler) byUnpacking(scalars []*ir.Value) vector {
	if len(scalars) == 1 {
		if scalars[0] == nil {
			return vector{}
		}
		return s.inFirstLane(scalars[0])
	}
	n := len(scalars) / 2
	low, high := s.byUnpacking(scalars[:n]), s.byUnpacking(scalars[n:])
	if high == (vector{}) {
		return low
	}
	return s.merged(low, high, func(i int) source {
		if i >= len(scalars) {
			return anything
		}
		return sourceAt(i/n, i%n)
	})
}

func (s shuffler) extractElement(inst *ir.Instruction) {
	per := halfBytes / s.elem.Bytes()
	lane := laneIndex(inst.Operand(1))
	v := s.granule(lane/per, vector{value: inst.Operand(0)}, vector{})
	lane %= per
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
