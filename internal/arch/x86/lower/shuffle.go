package lower

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// A shuffle is done by one instruction if any fits. Otherwise it is taken apart into simpler
// shuffles, by the first rule that applies. The rules are ordered by what they cost, and the last
// of each list always applies, so every mask can be made from SSE2 alone.

// A shuffler moves the lanes of vectors of one element type.
type shuffler struct {
	*accesses
	elem mc.Type
}

func (s shuffler) floats() bool { return s.elem == mc.F32 || s.elem == mc.F64 }

// A vector is an IR value that has not been marked as used yet, and so may still be folded, or else a register.
type vector struct {
	value *ir.Value
	reg   mir.VReg
}

func (s shuffler) register(v vector) mir.VReg {
	if v.value != nil {
		return s.Reg(v.value)
	}
	return v.reg
}

// shared returns v in a form that no instruction takes from memory.
func (s shuffler) shared(v vector) vector { return vector{reg: s.register(v)} }

// arg returns v as an operand of that size, which may be read from memory if the IR loads just as much.
func (s shuffler) arg(v vector, size int) isel.Arg {
	if v.value != nil && v.value.Type().Bits() == 8*size {
		return isel.Value(v.value)
	}
	return isel.Register(s.register(v), 0)
}

// emit selects an operation by its pattern, and gives its result the type of the data.
func (s shuffler) emit(node packedNode, size int, args ...isel.Arg) vector {
	return s.typed(s.Must(node.op, node.on(size), args...), size)
}

func (s shuffler) typed(reg mir.VReg, size int) vector {
	s.Func.VRegs[reg].Type = s.elem.WithLanes(8 * size / s.elem.Bits())
	return vector{reg: reg}
}

// compute is emit for the operations that insist on their operands' types.
func (s shuffler) compute(node packedNode, size int, operands mc.Type, x vector, y isel.Arg) vector {
	return s.emit(node, size, isel.Register(s.register(x), packedNode{elem: operands}.on(size)), y)
}

func (s shuffler) combine(node packedNode, size int, operands mc.Type, x, y vector) vector {
	return s.compute(node, size, operands, x, isel.Register(s.register(y), packedNode{elem: operands}.on(size)))
}

func (s shuffler) shiftLanes(node packedNode, size int, x vector, count int) vector {
	return s.compute(node, size, node.elem, x, isel.Immediate(int64(count)))
}

func (s shuffler) logic(t twin, size int, x, y vector) vector {
	node, _ := s.either(t, size)
	return s.combine(node, size, node.elem, x, y)
}

func (s shuffler) vectorType(size int) *ir.Type {
	elem := ir.IntType(s.elem.Bits())
	switch s.elem {
	case mc.F32:
		elem = ir.Float
	case mc.F64:
		elem = ir.Double
	}
	return ir.VectorType(8*size/elem.Bits(), elem)
}

func (s shuffler) zero(size int) vector { return vector{value: ir.Zero(s.vectorType(size))} }

// control returns a constant with a lane of that many bytes for each of a mask's.
func (s shuffler) control(m *byteMask, width int, lane func(from source) uint32) vector {
	lanes, _ := m.lanes(width)
	data := make([]byte, 0, m.size+4)
	for i, from := range lanes[:m.size/width] {
		data = binary.LittleEndian.AppendUint32(data, lane(from))[:(i+1)*width]
	}
	return vector{value: ir.ConstData(ir.VectorType(m.size/width, ir.IntType(8*width)), data)}
}

// placeOrTop returns one lane of a shuffle's control vector: the index to read, or a set top bit to give zero.
func placeOrTop(from source) uint32 {
	if from < 0 {
		return 0x80
	}
	return uint32(from.place())
}

func (s shuffler) apply(found move, size int, x, y vector) vector {
	inputs := [...]vector{x, y, {}}
	if found.inputs[0] == zeroInput || found.inputs[1] == zeroInput {
		inputs[zeroInput] = s.zero(size)
	}
	first := inputs[found.inputs[0]]
	if found.inputs[1] == found.inputs[0] {
		first = s.shared(first)
		inputs[found.inputs[0]] = first
	}
	if op := found.node.op; op == s.packed.shiftLeft[1].op || op == s.packed.shiftRight[1].op {
		return s.shiftLanes(found.node, size, first, found.imm)
	}
	var storage [3]isel.Arg
	args := append(storage[:0], s.arg(first, size))
	if found.inputs[1] != noInput {
		args = append(args, s.arg(inputs[found.inputs[1]], size))
	}
	if found.imm != noImm {
		args = append(args, isel.Immediate(int64(found.imm)))
	}
	return s.emit(found.node, size, args...)
}

// shuffle returns a register with the bytes that m takes from x and y, which are no larger than it.
func (s shuffler) shuffle(m byteMask, x, y vector) vector {
	if x == y || !m.reads(0) {
		m, x = m.mapped(func(_ int, from source) source { return source(from.place()) }), y
	}
	unary := !m.reads(1)
	switch {
	case !m.reads(0):
		return s.zero(m.size)
	case unary && m.inPlace() && !m.hasZeros():
		return x
	case m.size == wideBytes && (m.crosses() || !s.has(isa.FeatureAVX2) && !m.moves(4) && !m.inPlace()):
		return s.acrossHalves(m, x, y)
	}
	if found, ok := s.oneMove(&m); ok {
		return s.apply(found, m.size, x, y)
	}
	if unary {
		return s.oneInput(m, x)
	}
	return s.twoInputs(m, x, y)
}

func (s shuffler) permute(m byteMask, x vector) vector { return s.shuffle(m, x, x) }

func (s shuffler) oneInput(m byteMask, x vector) vector {
	n := &s.packed
	if v, ok := s.broadcast(&m, x); ok {
		return v
	}
	switch {
	case m.inPlace():
		return s.clear(&m, x)
	case m.size == wideBytes && m.moves(4) && !m.hasZeros():
		return s.emit(n.permilps, m.size, s.arg(x, m.size), s.arg(s.control(&m, 4, placeOrTop), m.size))
	case s.offers(n.pshufb, m.size):
		return s.emit(n.pshufb, m.size, s.arg(x, m.size), s.arg(s.control(&m, 1, placeOrTop), m.size))
	case m.hasZeros():
		return s.thenClear(m, x, x)
	}
	if v, ok := s.twoShifts(&m, x, x); ok {
		return v
	}
	if m.moves(2) {
		return s.words(m, x)
	}
	if v, ok := s.packThenPermute(&m, x, x); ok {
		return v
	}
	return s.bytesAsWords(m, s.shared(x))
}

// broadcast copies the first lane of x to all, if that is what m does and one instruction can.
func (s shuffler) broadcast(m *byteMask, x vector) (vector, bool) {
	for log := 3; log >= 0 && s.has(isa.FeatureAVX2) && !m.hasZeros(); log-- {
		if m.all(func(i int, from source) bool { return int(from) == i&(1<<log-1) }) {
			node, _ := s.either(s.packed.broadcast[log], m.size)
			return s.emit(node, m.size, isel.Register(s.register(x), 0)), true
		}
	}
	return vector{}, false
}

// clear zeroes the bytes of x that m does.
func (s shuffler) clear(m *byteMask, x vector) vector {
	return s.logic(s.packed.and, m.size, x, s.control(m, 1, func(from source) uint32 {
		if from == zeroed {
			return 0
		}
		return 0xff
	}))
}

// thenClear shuffles as if the zero lanes were undefined, and then clears them.
func (s shuffler) thenClear(m byteMask, x, y vector) vector {
	moved := maskOf(m.size, func(i int) source { return max(m.from[i], anything) })
	return s.permute(m.mapped(func(i int, _ source) source { return source(i) }), s.shuffle(moved, x, y))
}

func (s shuffler) twoInputs(m byteMask, x, y vector) vector {
	if s.has(isa.FeatureVLX) {
		long := m.long()
		if v, ok := s.blendByMask(&long, x, y); ok {
			return v
		} else if v, ok := s.permutation512(long, m.size, x, y); ok {
			return v
		}
	}
	half, repeats := m.repeated()
	switch {
	case m.inPlace():
		return s.eitherOr(m, x, y)
	case m.moves(4) && m.hasZeros():
		return s.thenClear(m, x, y)
	case repeats && half.moves(4): // each half may move whole dwords, and yet not the same ones
		return s.twoShufps(&half, m.size, x, y)
	}
	if v, ok := s.pack(&m, x, y); ok {
		return v
	}
	// If the inputs' bytes are in different places, they can be blended first.
	blended, apart := maskOf(m.size, func(int) source { return anything }), true
	for _, from := range m.bytes() {
		apart = apart && (from < 0 || blended.from[from.place()].merge(from))
	}
	if _, ok := s.blend(&blended); ok && apart && s.has(isa.FeatureSSE41) {
		return s.permute(m.mapped(func(_ int, from source) source { return source(from.place()) }), s.shuffle(blended, x, y))
	}
	if s.isSimple(m.only(0, anything)) && s.isSimple(m.only(1, anything)) {
		return s.eachThenBlend(m, x, y)
	}
	if v, ok := s.unpackThenPermute(&m, x, y); ok {
		return v
	}
	if !s.has(isa.FeatureSSSE3) {
		if v, ok := s.twoShifts(&m, x, y); ok {
			return v
		}
		if v, ok := s.packThenPermute(&m, x, y); ok {
			return v
		}
	}
	if m.moves(4) {
		return s.eachThenBlend(m, x, y)
	}
	return s.eitherOr(m, x, y)
}

// unpackThenPermute brings both inputs' bytes into one register, if all come from the same 8 bytes of each.
func (s shuffler) unpackThenPermute(m *byteMask, x, y vector) (vector, bool) {
	for high := range 2 {
		if !m.all(func(_ int, from source) bool { return from.place()/8%2 == high }) {
			continue
		}
		for width := 1; ; width *= 2 {
			moved := m.mapped(func(_ int, from source) source {
				i := from.place()
				return source(i&halfBytes + i%8/width*2*width + from.input()*width + i%width)
			})
			if width == 8 || s.isSimple(moved) {
				return s.permute(moved, s.shuffle(maskOf(m.size, func(i int) source {
					return sourceAt(i/width%2, i&halfBytes+high*8+i%halfBytes/(2*width)*width+i%width)
				}), x, y)), true
			}
		}
	}
	return vector{}, false
}

// isSimple reports whether a shuffle of one input takes at most one instruction, and no constant.
func (s shuffler) isSimple(m byteMask) bool {
	_, ok := s.oneMove(&m)
	return ok || m.inPlace()
}

// eachThenBlend moves each input's bytes into place, and then blends them.
func (s shuffler) eachThenBlend(m byteMask, x, y vector) vector {
	moved := maskOf(m.size, func(i int) source { return max(m.from[i], anything) })
	x, y = s.permute(moved.only(0, anything), x), s.permute(moved.only(1, anything), y)
	return s.shuffle(m.mapped(func(i int, from source) source { return sourceAt(from.input(), i) }), x, y)
}

// eitherOr shuffles each input with zeros where the other's bytes go, and ors the two.
func (s shuffler) eitherOr(m byteMask, x, y vector) vector {
	return s.logic(s.packed.or, m.size, s.permute(m.only(0, zeroed), x), s.permute(m.only(1, zeroed), y))
}

// twoShufps does any shuffle of the dwords of two inputs.
func (s shuffler) twoShufps(half *byteMask, size int, x, y vector) vector {
	dwords, _ := half.lanes(4)
	shufps := func(x, y vector, lanes ...source) vector {
		return s.apply(move{s.packed.shufps, [2]int{0, 1}, selector(lanes, 2)}, size, x, y)
	}
	var taken [2][4]source // by input, the lanes of the result that it gives
	var counts [2]int
	for i, from := range dwords[:4] {
		if from >= 0 {
			taken[from.input()][counts[from.input()]] = source(i)
			counts[from.input()]++
		}
	}
	if counts[0] <= 2 && counts[1] <= 2 {
		gathered, final := [4]source{anything, anything, anything, anything}, [4]source{anything, anything, anything, anything}
		for input := range taken {
			for k, i := range taken[input][:counts[input]] {
				gathered[2*input+k], final[i] = dwords[i], source(2*input+k)
			}
		}
		return s.permute(maskOfLanes(size, 4, func(i int) source { return final[i%4] | source(i&4) }), shufps(x, y, gathered[:]...))
	}
	// One lane is the odd one out. It first joins its neighbour.
	odd := taken[1][0]
	if counts[0] == 1 {
		odd, x, y = taken[0][0], y, x
	}
	x = s.shared(x)
	pair := shufps(y, x, dwords[odd], anything, dwords[odd^1], anything)
	dwords[odd], dwords[odd^1] = 0, 2
	if odd < 2 {
		return shufps(pair, x, dwords[:4]...)
	}
	return shufps(x, pair, dwords[:4]...)
}
