package lower

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// This file does the shuffles of 64-byte registers, and those of any size that AVX-512 makes one permutation.

const zmmBytes = 64

// A longMask is a byteMask for inputs of up to 64 bytes. Those of the second input are numbered from zmmBytes.
type longMask struct {
	from [zmmBytes]source
	size int
}

func longMaskOf(size int, from func(i int) source) (m longMask) {
	for m.size < size {
		m.from[m.size] = from(m.size)
		m.size++
	}
	return m
}

func (m *byteMask) long() longMask {
	return longMaskOf(m.size, func(i int) source {
		if s := m.from[i]; s >= 0 {
			return source(s.input()*zmmBytes + s.place())
		}
		return m.from[i]
	})
}

func (m *longMask) all(holds func(i, from int) bool) bool {
	for i, from := range m.from[:m.size] {
		if from >= 0 && !holds(i, int(from)) {
			return false
		}
	}
	return true
}

func (m *longMask) hasZeros() bool { return slices.Contains(m.from[:m.size], zeroed) }

// parts divides the inputs into parts of that many bytes, and returns the set of those that are read.
func (m *longMask) parts(size int) (set uint) {
	m.all(func(_, from int) bool {
		set |= 1 << (from / size)
		return true
	})
	return set
}

// lanes returns the source of each lane of that many bytes, if whole lanes move.
func (m *longMask) lanes(width int) (lanes [zmmBytes]source, ok bool) {
	for lane := range m.size / width {
		lanes[lane] = anything
		for i, s := range m.from[lane*width:][:width] {
			if s >= 0 && int(s)%width != i {
				return lanes, false
			} else if s >= 0 {
				s /= source(width)
			}
			if !lanes[lane].merge(s) {
				return lanes, false
			}
		}
	}
	return lanes, true
}

// part returns the mask of a part of the result.
func (m *longMask) part(start, size int) longMask {
	return longMaskOf(size, func(i int) source { return m.from[start+i] })
}

// shuffleLong selects a shufflevector that reads or gives 64 bytes.
func (s shuffler) shuffleLong(inst *ir.Instruction) vector {
	x, y, mask := inst.Operand(0), inst.Operand(1), inst.Mask()
	width, n := s.elem.Bytes(), x.Type().Len()
	m := longMaskOf(registerBytes(inst.Type()), func(i int) source {
		if i/width >= len(mask) || mask[i/width] < 0 {
			return anything
		}
		from := int(mask[i/width])
		if constant := laneOf(inst.Operand(from/n), 0, 0); constant < 0 {
			return constant
		}
		return source(from/n*zmmBytes + from%n*width + i%width)
	})
	if !m.hasZeros() && m.all(func(i, from int) bool { return from == i%width }) {
		if v, ok := s.splatOfScalar(x, m.size); ok {
			return v
		}
	}
	return s.long(m, vector{value: x}, vector{value: y})
}

// long returns a register with the bytes that m takes from x and y.
func (s shuffler) long(m longMask, x, y vector) vector {
	if x == y || m.parts(zmmBytes) == 0b10 {
		m, x = longMaskOf(m.size, func(i int) source { return m.from[i] % zmmBytes }), y
	}
	for m.size > halfBytes && !slices.ContainsFunc(m.from[m.size/2:m.size], func(s source) bool { return s != anything }) {
		m.size /= 2
	}
	inputs, inPlace := m.parts(zmmBytes), m.all(func(i, from int) bool { return from%zmmBytes == i })
	switch inputs {
	case 0:
		return s.zero(m.size)
	case 1:
		y = x
	}
	if inputs == 1 && inPlace && !m.hasZeros() {
		return x
	}
	if m.size < zmmBytes {
		// Parts at the start of a register cost nothing to take out.
		parts, first := m.parts(m.size), uint(1|1<<(zmmBytes/m.size))
		if bits.OnesCount(parts) > 1 && parts != first {
			if v, ok := s.permutation512(m, zmmBytes, x, y); ok {
				return v
			}
		}
		return s.fromParts(m, x, y)
	}
	if v, ok := s.oneLongMove(&m, x, y); ok {
		return v
	}
	if v, ok := s.blendByMask(&m, x, y); ok {
		return v
	}
	if v, ok := s.permutation512(m, zmmBytes, x, y); ok {
		return v
	}
	x, y = s.shared(x), s.shared(y)
	if s.has(isa.FeatureBWI) {
		return s.logic(s.packed.or, zmmBytes, s.everyOtherByte(&m, 0, x, y), s.everyOtherByte(&m, 1, x, y))
	}
	return s.withPart(s.fromParts(m.part(0, wideBytes), x, y), wideBytes, 1, s.fromParts(m.part(wideBytes, wideBytes), x, y))
}

// partOf returns one of the parts of that many bytes of x and y, at the start of a register.
func (s shuffler) partOf(number, size int, x, y vector) vector {
	v, place := [...]vector{x, y}[number*size/zmmBytes], number%(zmmBytes/size)
	switch {
	case place == 0 && v.value != nil && v.value.Type().Bits() <= 8*size:
		return v
	case place == 0:
		return s.shared(v)
	case place*size < wideBytes:
		return s.granule(1, v, v)
	}
	node, _ := s.either(s.masked.extractPart, size)
	return s.emit(node, size, isel.Register(s.register(v), 0), isel.Immediate(int64(place)))
}

// fromParts does a shuffle of at most 32 bytes in registers of that size. It takes in one more part at each step.
func (s shuffler) fromParts(m longMask, x, y vector) vector {
	parts := m.parts(m.size)
	if parts == 0 {
		return s.zero(m.size)
	}
	first := bits.TrailingZeros(parts)
	result, started := s.partOf(first, m.size, x, y), false
	for parts &= parts - 1; parts != 0 || !started; parts, started = parts&(parts-1), true {
		next, other := bits.TrailingZeros(parts), result
		if parts != 0 {
			other = s.partOf(next, m.size, x, y)
		}
		result = s.shuffle(maskOf(m.size, func(i int) source {
			switch from := int(m.from[i]); {
			case from >= 0 && from/m.size > next:
				return anything
			case from >= 0 && from/m.size == next:
				return sourceAt(1, from%m.size)
			case m.from[i] == anything || !started && from < 0:
				return m.from[i]
			case started:
				return source(i)
			default:
				return source(from % m.size)
			}
		}), result, other)
	}
	return result
}

// withPart returns x with a half or a quarter replaced.
func (s shuffler) withPart(x vector, size, place int, part vector) vector {
	nodes := s.packed.insert
	if size == wideBytes {
		nodes = s.masked.insertHalf
	}
	node, _ := s.either(nodes, zmmBytes)
	return s.emit(node, zmmBytes, isel.Register(s.register(x), 0), s.arg(part, size), isel.Immediate(int64(place)))
}

// oneLongMove does a shuffle of 64 bytes in one instruction that needs no mask, if there is one.
func (s shuffler) oneLongMove(m *longMask, x, y vector) (vector, bool) {
	if segment, ok := m.repeated(); ok {
		if found, ok := s.moveInSegments(segment, zmmBytes); ok {
			return s.apply(found, zmmBytes, x, y), true
		}
	}
	_, movesDwords := m.lanes(4)
	if m.all(func(i, from int) bool { return from/halfBytes == i/halfBytes }) && !movesDwords && s.offers(s.packed.pshufb, zmmBytes) {
		control := s.indices(1, zmmBytes, func(i int) source { return max(m.from[i], anything) })
		return s.emit(s.packed.pshufb, zmmBytes, s.arg(x, zmmBytes), s.arg(control, zmmBytes)), true
	}
	if m.hasZeros() {
		return vector{}, false
	}
	for log := 3; log >= 0; log-- {
		if node, ok := s.either(s.packed.broadcast[log], zmmBytes); ok && m.all(func(i, from int) bool { return from == i&(1<<log-1) }) {
			return s.emit(node, zmmBytes, isel.Register(s.register(x), 0)), true
		}
	}
	if x == y {
		x = s.shared(x)
		y = x
	}
	inputs := [...]vector{x, y}
	for size := wideBytes; size >= halfBytes; size /= 2 {
		for choice := range 4 * zmmBytes / size {
			whole, part, place := choice&1, choice>>1&1, choice>>2
			if m.all(func(i, from int) bool {
				return i/size == place && from == part*zmmBytes+i%size || i/size != place && from == whole*zmmBytes+i
			}) {
				return s.withPart(inputs[whole], size, place, inputs[part]), true
			}
		}
	}
	for choice := range 4 {
		low, high := choice&1, choice>>1
		if segments, ok := m.lanes(halfBytes); ok && m.all(func(i, from int) bool { return from/zmmBytes == [...]int{low, high}[i/wideBytes] }) {
			node, _ := s.either(s.masked.shuffleSegments, zmmBytes)
			return s.apply(move{node, [2]int{low, high}, selector(segments[:4], 2)}, zmmBytes, x, y), true
		}
		for skipped := 4; skipped < zmmBytes && movesDwords; skipped += 4 {
			if m.all(func(i, from int) bool {
				return from == [...]int{low, high}[(skipped+i)/zmmBytes]*zmmBytes+(skipped+i)%zmmBytes
			}) {
				return s.apply(move{s.masked.align, [2]int{high, low}, skipped / 4}, zmmBytes, x, y), true
			}
		}
	}
	return vector{}, false
}

// repeated returns the mask of 16 bytes that every segment follows within itself.
func (m *longMask) repeated() (byteMask, bool) {
	segment := maskOf(halfBytes, func(int) source { return anything })
	for i, s := range m.from[:m.size] {
		if s >= 0 && int(s)%zmmBytes/halfBytes != i/halfBytes {
			return segment, false
		} else if s >= 0 {
			s = sourceAt(int(s)/zmmBytes, int(s)%halfBytes)
		}
		if !segment.from[i%halfBytes].merge(s) {
			return segment, false
		}
	}
	return segment, true
}

// indices returns a constant with lanes of that many bytes.
func (s shuffler) indices(width, size int, lane func(i int) source) vector {
	data := make([]byte, size)
	for i := range size / width {
		data[i*width] = byte(lane(i))
	}
	return vector{value: ir.ConstData(ir.VectorType(size/width, ir.IntType(8*width)), data)}
}

// laneType returns the element by which to move lanes of that many bytes.
func (s shuffler) laneType(width int) mc.Type {
	if s.floats() && width >= 4 {
		return mc.MakeType(mc.KindFloat, 8*width, 1)
	}
	return mc.MakeType(mc.KindInt, 8*width, 1)
}

// blendByMask does a shuffle in which no byte moves, and that has zeros or a second input but not both.
func (s shuffler) blendByMask(m *longMask, x, y vector) (vector, bool) {
	if !m.all(func(i, from int) bool { return from%zmmBytes == i }) || m.hasZeros() && m.parts(zmmBytes) > 1 {
		return vector{}, false
	}
	for width := 8; width > 0; width /= 2 {
		if lanes, ok := m.lanes(width); ok && s.offers(packedNode{s.OpFor(ir.OpSelect), s.laneType(width)}, m.size) {
			if m.hasZeros() {
				y = vector{}
			}
			return s.chooseLanes(width, m.size, func(i int) bool { return lanes[i] >= 0 && int(lanes[i]) == i }, x, y), true
		}
	}
	return vector{}, false
}

// chooseLanes returns the lanes of x that are kept, and elsewhere those of y, or zeros if there is no y.
func (s shuffler) chooseLanes(width, size int, keeps func(lane int) bool, x, y vector) vector {
	var on uint64
	for i := range size / width {
		if keeps(i) {
			on |= 1 << i
		}
	}
	node := packedNode{s.OpFor(ir.OpSelect), s.laneType(width)}
	other := isel.Immediate(0)
	if y != (vector{}) {
		other = isel.Register(s.register(y), node.on(size))
	}
	mask := isel.Register(s.Hoist(s.maskConstant(on, size/width)), mc.I1.WithLanes(size/width))
	return s.emit(node, size, mask, isel.Register(s.register(x), node.on(size)), other)
}

// permutation512 does a shuffle by a vector of indices in registers of that size, if the processor can.
func (s shuffler) permutation512(m longMask, size int, x, y vector) (vector, bool) {
	for ; m.size < size; m.size++ {
		m.from[m.size] = anything
	}
	for width := 8; width > 0; width /= 2 {
		node := packedNode{s.masked.permuteTwo, s.laneType(width)}
		if m.parts(zmmBytes) == 1 {
			node.op = s.masked.permute
		}
		lanes, ok := m.lanes(width)
		if !ok || !s.offers(node, size) {
			continue
		}
		control := s.arg(s.indices(width, size, func(i int) source {
			from := max(0, int(lanes[i]))
			return source(from*width/zmmBytes*(size/width) + from%(zmmBytes/width))
		}), size)
		var v vector
		if node.op == s.masked.permute {
			v = s.emit(node, size, control, s.arg(x, size))
		} else {
			v = s.emit(node, size, isel.Register(s.register(x), 0), control, s.arg(y, size))
		}
		if m.hasZeros() {
			v = s.chooseLanes(width, size, func(i int) bool { return lanes[i] != zeroed }, v, vector{})
		}
		return v, true
	}
	return vector{}, false
}

// everyOtherByte returns the even (0) or odd (1) bytes of a shuffle, and zeros between them. It first brings the word
// that has each byte to the right word of the result.
func (s shuffler) everyOtherByte(m *longMask, parity int, x, y vector) vector {
	words := s.long(longMaskOf(zmmBytes, func(i int) source {
		if from := m.from[i&^1|parity]; from >= 0 {
			return from&^1 | source(i&1)
		}
		return anything
	}), x, y)
	control := s.indices(1, zmmBytes, func(i int) source {
		if i&1 != parity || m.from[i] < 0 {
			return anything // its top bit is set, which gives zero
		}
		return source(i%halfBytes&^1) | m.from[i]&1
	})
	return s.emit(s.packed.pshufb, zmmBytes, isel.Register(s.register(words), 0), s.arg(control, zmmBytes))
}
