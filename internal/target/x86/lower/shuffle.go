package lower

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/isel"
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// A shuffle is done by one instruction if any fits. Otherwise it is taken apart into simpler
// shuffles, by the first rule that applies. The rules are ordered by what they cost, and the last
// of each list always applies, so every mask can be made from SSE2 alone.

// A shuffler moves the lanes of vectors of one element type.
type shuffler struct {
	*Lowerer
	elem mc.Type
}

func (s shuffler) floats() bool { return s.elem == mc.F32 || s.elem == mc.F64 }

// A vector is an IR value that has not been asked for yet, or else a register.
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

// emit asks for an operation, and gives its result the type of the data.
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

// placeOrTop is a control's lane: the place to read, or the top bit of a byte to give zero.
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
	case m.moves(2):
		return s.words(m, x)
	}
	if v, ok := s.pack(&m, x, x); ok {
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

// thenClear shuffles with no regard for the zeros, and then makes them.
func (s shuffler) thenClear(m byteMask, x, y vector) vector {
	moved := maskOf(m.size, func(i int) source { return max(m.from[i], anything) })
	return s.permute(m.mapped(func(i int, _ source) source { return source(i) }), s.shuffle(moved, x, y))
}

func (s shuffler) twoInputs(m byteMask, x, y vector) vector {
	half, repeats := m.repeated()
	switch {
	case m.inPlace():
		return s.eitherOr(m, x, y)
	case m.moves(4) && m.hasZeros():
		return s.thenClear(m, x, y)
	case repeats && m.moves(4):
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
	// If all come from the same 8 bytes of each input, one register can hold them.
	for high := range 2 {
		if m.all(func(_ int, from source) bool { return from.place()/8%2 == high }) {
			joined := maskOf(m.size, func(i int) source { return sourceAt(i/8%2, i&^8|high*8) })
			moved := m.mapped(func(_ int, from source) source { return source(from.place()&^8 | from.input()*8) })
			return s.permute(moved, s.shuffle(joined, x, y))
		}
	}
	if m.moves(4) {
		return s.eachThenBlend(m, x, y)
	}
	return s.eitherOr(m, x, y)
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

// eitherOr puts zeros where each input gives nothing, and joins them.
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

// pack keeps every other byte or word, if that is what m does.
func (s shuffler) pack(m *byteMask, x, y vector) (vector, bool) {
	n := &s.packed
	half, ok := m.repeated()
	if !ok || m.hasZeros() || !s.offers(n.packuswb, m.size) {
		return vector{}, false
	}
	for variant := range 4 {
		width, odd := 1+variant/2, variant%2
		inputs, ok := half.fits(func(i int) source { return sourceAt(i/8, (i%8/width*2+odd)*width+i%width) })
		if !ok {
			continue
		}
		prepare := func(input int) vector {
			switch v := [...]vector{x, y}[input]; {
			case width == 2 && odd == 0:
				return s.shiftLanes(n.psrad, m.size, s.shiftLanes(n.shiftLeft[2], m.size, v, 16), 16)
			case width == 2:
				return s.shiftLanes(n.psrad, m.size, v, 16)
			case odd == 1:
				return s.shiftLanes(n.shiftRight[1], m.size, v, 8)
			default:
				return s.permute(maskOf(m.size, func(i int) source { return [...]source{source(i), zeroed}[i%2] }), v)
			}
		}
		first := prepare(inputs[0])
		second := first
		if inputs[1] != inputs[0] {
			second = prepare(inputs[1])
		}
		if width == 2 {
			return s.combine(n.packssdw, m.size, mc.I32, first, second), true
		}
		return s.combine(n.packuswb, m.size, mc.I16, first, second), true
	}
	return vector{}, false
}

// withinQwords rearranges the words of each half of x, in at most two instructions.
func (s shuffler) withinQwords(words *[8]source, x vector) vector {
	const unchanged = 0b11_10_01_00
	for high, node := range s.packed.shuffleWords {
		if imm := selector(words[4*high:][:4], 2); imm != unchanged {
			x = s.apply(unaryMove(node, 0, imm), halfBytes, x, x)
		}
	}
	return x
}

// words rearranges words with SSE2, which moves them only within a qword or two at a time.
func (s shuffler) words(m byteMask, x vector) vector {
	words, _ := m.lanes(2)
	byDwords := func(dwords *[4]source, x vector) vector {
		return s.permute(maskOfLanes(halfBytes, 4, func(i int) source { return dwords[i] }), x)
	}
	if paired, dwords, ok := pairWordsFirst(words[:8]); ok {
		return byDwords(&dwords, s.withinQwords(&paired, x))
	}
	if dwords, placed, ok := moveDwordsFirst(words[:8]); ok {
		return s.withinQwords(&placed, byDwords(&dwords, x))
	}
	x = s.shared(x)
	return s.eachThenBlend(m.mapped(func(_ int, from source) source { return sourceAt(from.place()/8, from.place()) }), x, x)
}

// pairWordsFirst makes each dword of the result within the qword that has its words, and then moves it.
func pairWordsFirst(words []source) (paired [8]source, dwords [4]source, ok bool) {
	for i := range paired {
		paired[i], dwords[i/2] = anything, anything
	}
	for d := range dwords {
		low, high := words[2*d], words[2*d+1]
		if max(low, high) < 0 {
			continue
		}
		qword := max(low, high) / 4
		if min(low, high) >= 0 && min(low, high)/4 != qword {
			return paired, dwords, false
		}
		for slot := 2 * qword; slot < 2*qword+2 && dwords[d] < 0; slot++ {
			if a, b := paired[2*slot], paired[2*slot+1]; a.merge(low) && b.merge(high) {
				paired[2*slot], paired[2*slot+1], dwords[d] = a, b, slot
			}
		}
		if dwords[d] < 0 {
			return paired, dwords, false
		}
	}
	return paired, dwords, true
}

// moveDwordsFirst brings to each qword the two dwords that have its words, and then places them.
func moveDwordsFirst(words []source) (dwords [4]source, placed [8]source, ok bool) {
	dwords = [4]source{anything, anything, anything, anything}
	for i, from := range words {
		if placed[i] = from; from < 0 {
			continue
		}
		slot := i / 4 * 2
		if !dwords[slot].merge(from / 2) {
			if slot++; !dwords[slot].merge(from / 2) {
				return dwords, placed, false
			}
		}
		placed[i] = source(2*slot) + from%2
	}
	return dwords, placed, true
}

// bytesAsWords rearranges bytes with SSE2, which has to make words of them.
func (s shuffler) bytesAsWords(m byteMask, x vector) vector {
	doubled := true
	for i := 0; i < halfBytes; i += 2 {
		first := m.from[i]
		doubled = doubled && first.merge(m.from[i+1])
	}
	var unpacked [2]vector
	for high := range unpacked {
		if !m.all(func(_ int, from source) bool { return int(from)/8 != high }) {
			unpacked[high] = s.permute(maskOf(halfBytes, func(i int) source {
				if i%2 == 1 && !doubled {
					return zeroed
				}
				return source(8*high + i/2)
			}), x)
		}
	}
	words := func(byteOf func(word int) source) vector {
		return s.shuffle(maskOfLanes(halfBytes, 2, func(word int) source {
			if from := byteOf(word); from >= 0 {
				return sourceAt(int(from)/8, int(from)%8)
			}
			return anything
		}), unpacked[0], unpacked[1])
	}
	if doubled {
		return words(func(word int) source { return max(m.from[2*word], m.from[2*word+1]) })
	}
	low, high := words(func(word int) source { return m.from[word] }), words(func(word int) source { return m.from[8+word] })
	return s.combine(s.packed.packuswb, halfBytes, mc.I16, low, high)
}
