package lower

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
)

// This file does the shuffles that move bytes between the halves of 32-byte registers.

// granule returns one of the four halves of x and y, at the start of a register.
func (s shuffler) granule(number int, x, y vector) vector {
	v := [...]vector{x, y}[number/2]
	if number%2 == 0 {
		return v
	}
	node, _ := s.either(s.packed.extract, halfBytes)
	return s.emit(node, halfBytes, isel.Register(s.register(v), 0))
}

// fromHalves does a shuffle that gives 16 bytes from inputs of any size, in small registers.
func (s shuffler) fromHalves(m byteMask, x, y vector) vector {
	set := m.granules()
	if set == 0 {
		return s.zero(halfBytes)
	}
	if bits.OnesCount(set) > 2 {
		x, y = s.fromHalves(m.only(0, anything), x, x), s.fromHalves(m.only(1, anything), y, y)
		return s.shuffle(m.mapped(func(i int, from source) source { return sourceAt(from.input(), i) }), x, y)
	}
	first, second := twoLowest(set)
	a := s.granule(first, x, y)
	b := a
	if second != first {
		b = s.granule(second, x, y)
	}
	return s.shuffle(m.mapped(func(_ int, from source) source {
		return sourceAt(min(1, from.granule()-first), from.place()%halfBytes)
	}), a, b)
}

// withHalf returns x with one half replaced.
func (s shuffler) withHalf(x vector, which int, half vector) vector {
	node, _ := s.either(s.packed.insert, wideBytes)
	return s.emit(node, wideBytes, isel.Register(s.register(x), 0), s.arg(half, halfBytes), isel.Immediate(int64(which)))
}

// moveHalves does a shuffle of whole halves.
func (s shuffler) moveHalves(halves []source, x, y vector) vector {
	inputs, low, high := [...]vector{x, y}, halves[0], halves[1]
	if high >= 0 && high.place() == 0 && (low == anything || low >= 0 && low.place() == 0) {
		if low == anything || low == high {
			inputs[high.input()], low = s.shared(inputs[high.input()]), high
		}
		return s.withHalf(inputs[low.input()], 1, inputs[high.input()])
	}
	imm, second := 0, 0
	for i, from := range halves {
		if from < 0 {
			imm |= 8 << (4 * i)
		} else {
			imm, second = imm|(2*from.input()+from.place())<<(4*i), max(second, from.input())
		}
	}
	node, _ := s.either(s.packed.permuteHalves, wideBytes)
	return s.apply(move{node, [2]int{0, second}, imm}, wideBytes, x, y)
}

// acrossHalves does a shuffle of 32 bytes that the instructions for each half cannot.
func (s shuffler) acrossHalves(m byteMask, x, y vector) vector {
	n, avx2, unary := &s.packed, s.has(isa.FeatureAVX2), !m.reads(1)
	low, high := m.half(0), m.half(1)
	if v, ok := s.broadcast(&m, x); ok {
		return v
	}
	halves, wholeHalves := m.lanes(halfBytes)
	onlyLow := high.granules() == 0 && !high.hasZeros()
	granules := bits.OnesCount(m.granules())
	permutes := avx2 && unary && m.moves(4) && !m.hasZeros()
	switch {
	case onlyLow && (granules == 1 || granules == 2 && !permutes || !avx2):
		return s.fromHalves(low, x, y)
	case wholeHalves:
		return s.moveHalves(halves[:2], x, y)
	case permutes && m.moves(8):
		qwords, _ := m.lanes(8)
		node, _ := s.either(n.permuteQwords, m.size)
		return s.apply(unaryMove(node, 0, selector(qwords[:4], 2)), m.size, x, x)
	case permutes:
		node, _ := s.either(n.permuteDwords, m.size)
		return s.emit(node, m.size, s.arg(s.control(&m, 4, placeOrTop), m.size), s.arg(x, m.size))
	case low == high && granules <= 2:
		half := s.shared(s.fromHalves(low, x, y))
		return s.withHalf(half, 1, half)
	case !avx2 && !m.moves(4):
		return s.withHalf(s.fromHalves(low, x, y), 1, s.fromHalves(high, x, y))
	}
	if s.has(isa.FeatureVLX) {
		if v, ok := s.permutation512(m.long(), m.size, x, y); ok {
			return v
		}
	}
	// Instructions that take from two inputs leave the middle qwords exchanged.
	exchanged := func(i int) int { return [...]int{0, 2, 1, 3}[i/8]*8 + i%8 }
	if before := maskOf(m.size, func(i int) source { return m.from[exchanged(i)] }); avx2 && !before.crosses() {
		return s.permute(maskOf(m.size, func(i int) source { return source(exchanged(i)) }), s.shuffle(before, x, y))
	}
	if v, ok := s.splice(&m, x, y); ok {
		return v
	}
	most := max(bits.OnesCount(low.granules()), bits.OnesCount(high.granules()))
	if most > 1 && avx2 && !m.moves(4) {
		if v, ok := s.dwordsThenPermute(&m, x, y); ok {
			return v
		}
	}
	switch {
	case most == 1 || most == 2 && (unary || !avx2 || !m.moves(4)):
		return s.alignHalves(m, s.shared(x), s.shared(y))
	case m.moves(4):
		return s.eachThenBlend(m, x, y)
	}
	return s.eitherOr(m, x, y)
}

// dwordsThenPermute makes each dword of the result within the half that has its bytes, and then moves the dwords. It
// fails if a dword needs both halves, or if a half would have to make more than four.
func (s shuffler) dwordsThenPermute(m *byteMask, x, y vector) (vector, bool) {
	const size = 4
	before := maskOf(wideBytes, func(int) source { return anything })
	after, free := before, [2]int{0, halfBytes}
	for start := 0; start < wideBytes; start += size {
		dword := m.from[start:][:size]
		if slices.Max(dword) == anything && !slices.Contains(dword, zeroed) {
			continue
		}
		half := max(slices.Max(dword), 0).place() / halfBytes
		if free[half] == (half+1)*halfBytes || slices.ContainsFunc(dword, func(from source) bool { return from >= 0 && from.place()/halfBytes != half }) {
			return vector{}, false
		}
		for i, from := range dword {
			before.from[free[half]], after.from[start+i] = from, source(free[half])
			free[half]++
		}
	}
	return s.permute(after, s.shuffle(before, x, y)), true
}

// splice takes the end of one input and the start of the other, as a loop does that needs each lane's predecessor.
// Each half of the result is then one palignr, given a register with the two input halves that meet in the middle.
func (s shuffler) splice(m *byteMask, x, y vector) (vector, bool) {
	if !s.has(isa.FeatureAVX2) || m.hasZeros() || m.from[0] < 0 {
		return vector{}, false
	}
	first, skipped := m.from[0].input(), m.from[0].place()
	if !m.all(func(i int, from source) bool {
		return from == sourceAt(first^(skipped+i)/wideBytes, (skipped+i)%wideBytes)
	}) {
		return vector{}, false
	}
	if x, y = s.shared(x), s.shared(y); first == 1 {
		x, y = y, x
	}
	if middle := s.moveHalves([]source{sourceAt(0, 1), sourceAt(1, 0)}, x, y); skipped < halfBytes {
		y = middle
	} else {
		x = middle
	}
	return s.shuffle(maskOf(wideBytes, func(i int) source {
		from := skipped%halfBytes + i%halfBytes
		return sourceAt(from/halfBytes, i&halfBytes|from%halfBytes)
	}), x, y), true
}

// alignHalves moves the one or two halves that each half of the result reads to that half of two registers.
func (s shuffler) alignHalves(m byteMask, x, y vector) vector {
	slots := [2][2]source{{anything, anything}, {anything, anything}}
	for half := range 2 {
		part := m.half(half)
		if set := part.granules(); set != 0 {
			first, second := twoLowest(set)
			if first != second && second%2 == half && first%2 != half {
				first, second = second, first
			}
			if slots[0][half] = sourceAt(first/2, first%2); second != first {
				slots[1][half] = sourceAt(second/2, second%2)
			}
		}
	}
	var aligned [2]vector
	for i := range aligned {
		if max(slots[i][0], slots[i][1]) >= 0 {
			aligned[i] = s.shuffle(maskOfLanes(wideBytes, halfBytes, func(half int) source { return slots[i][half] }), x, y)
		}
	}
	return s.shuffle(m.mapped(func(i int, from source) source {
		slot := 1
		if slots[0][i/halfBytes] == sourceAt(from.input(), from.place()/halfBytes) {
			slot = 0
		}
		return sourceAt(slot, i&halfBytes|from.place()%halfBytes)
	}), aligned[0], aligned[1])
}
