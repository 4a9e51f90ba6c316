package lower

import "math/bits"

// A byteMask says where each byte of a shuffle's result comes from. Working in bytes lets any
// instruction do the job, whatever element type the IR gave.
type byteMask struct {
	from [wideBytes]source
	size int
}

// The sizes of the registers. Most wide instructions do the same to each half.
const (
	halfBytes = 16
	wideBytes = 32
)

// A source is a byte or a lane of the first input, or secondInput more than one of the second.
type source int8

const (
	anything    source = -1
	zeroed      source = -2
	secondInput source = wideBytes
)

func (s source) input() int { return int(s / secondInput) }
func (s source) place() int { return int(s % secondInput) }

// granule numbers the halves of the inputs from 0 to 3.
func (s source) granule() int { return int(s / halfBytes) }

func sourceAt(input, place int) source { return source(input)*secondInput + source(place) }

func maskOf(size int, from func(i int) source) byteMask {
	m := byteMask{size: size}
	for i := range size {
		m.from[i] = from(i)
	}
	return m
}

// maskOfLanes returns the mask that moves lanes of that many bytes.
func maskOfLanes(size, width int, from func(lane int) source) byteMask {
	return maskOf(size, func(i int) source {
		s := from(i / width)
		if s < 0 {
			return s
		}
		return sourceAt(s.input(), s.place()*width+i%width)
	})
}

func (m *byteMask) bytes() []source { return m.from[:m.size] }

// mapped returns the mask with each byte that comes from an input changed.
func (m *byteMask) mapped(change func(i int, s source) source) byteMask {
	return maskOf(m.size, func(i int) source {
		if m.from[i] < 0 {
			return m.from[i]
		}
		return change(i, m.from[i])
	})
}

// only returns a mask for one input alone, numbered as the first input. The bytes of the other input become others.
func (m *byteMask) only(input int, others source) byteMask {
	return m.mapped(func(_ int, s source) source {
		if s.input() != input {
			return others
		}
		return source(s.place())
	})
}

// half returns the mask of one half of the result.
func (m *byteMask) half(which int) byteMask {
	return maskOf(halfBytes, func(i int) source { return m.from[which*halfBytes+i] })
}

// granules returns the set of the inputs' halves that are read.
func (m *byteMask) granules() (set uint) {
	for _, s := range m.bytes() {
		if s >= 0 {
			set |= 1 << s.granule()
		}
	}
	return set
}

// twoLowest returns the two least members of a set, or its one member twice.
func twoLowest(set uint) (first, second int) {
	first = bits.TrailingZeros(set)
	if set &= set - 1; set == 0 {
		return first, first
	}
	return first, bits.TrailingZeros(set)
}

func (m *byteMask) reads(input int) bool { return m.granules()>>(2*input)&3 != 0 }

func (m *byteMask) all(holds func(i int, s source) bool) bool {
	for i, s := range m.bytes() {
		if s >= 0 && !holds(i, s) {
			return false
		}
	}
	return true
}

func (m *byteMask) hasZeros() bool {
	for _, s := range m.bytes() {
		if s == zeroed {
			return true
		}
	}
	return false
}

// inPlace reports whether no byte moves.
func (m *byteMask) inPlace() bool { return m.all(func(i int, s source) bool { return s.place() == i }) }

// crosses reports whether a byte moves from one half to the other.
func (m *byteMask) crosses() bool {
	return !m.all(func(i int, s source) bool { return s.place()/halfBytes == i/halfBytes })
}

// lanes returns the source of each lane of that many bytes, if whole lanes move.
func (m *byteMask) lanes(width int) (lanes [wideBytes]source, ok bool) {
	for lane := range m.size / width {
		lanes[lane] = anything
		for i, s := range m.from[lane*width:][:width] {
			if s >= 0 {
				if s.place()%width != i {
					return lanes, false
				}
				s = sourceAt(s.input(), s.place()/width)
			}
			if !lanes[lane].merge(s) {
				return lanes, false
			}
		}
	}
	return lanes, true
}

func (m *byteMask) moves(width int) bool {
	_, ok := m.lanes(width)
	return ok
}

// merge makes s also satisfy other, by filling in what s leaves undefined, and reports whether it can.
func (s *source) merge(other source) bool {
	if *s == anything {
		*s = other
	}
	return other == anything || other == *s
}

// repeated returns the mask of 16 bytes that both halves follow, each within itself.
func (m *byteMask) repeated() (byteMask, bool) {
	if m.size == halfBytes {
		return *m, true
	}
	within := m.mapped(func(_ int, s source) source { return s &^ halfBytes })
	low := within.half(0)
	for i, s := range within.from[halfBytes:] {
		if !low.from[i].merge(s) {
			return low, false
		}
	}
	return low, !m.crosses()
}

// An input is 0 or 1, or one of these.
const (
	zeroInput = 2
	noInput   = 3
)

// fits reports whether an instruction makes the mask, and from which inputs. The instruction takes
// each byte from its first or second operand, or zeroes it.
func (m *byteMask) fits(instruction func(i int) source) (inputs [2]int, ok bool) {
	inputs = [2]int{noInput, noInput}
	for i, s := range m.bytes() {
		if s == anything {
			continue
		}
		made, input := instruction(i), zeroInput
		if s >= 0 {
			if input = s.input(); made < 0 || made.place() != s.place() {
				return inputs, false
			}
		}
		if made >= 0 {
			if bound := inputs[made.input()]; bound != noInput && bound != input {
				return inputs, false
			}
			inputs[made.input()] = input
		}
	}
	for i := range inputs {
		if inputs[i] == noInput {
			inputs[i] = inputs[1-i]
		}
	}
	return inputs, inputs[0] != noInput
}

// selector packs the places of lanes into an immediate, in fields of that many bits.
func selector(lanes []source, fieldBits int) (imm int) {
	for i, s := range lanes {
		place := i
		if s >= 0 {
			place = s.place()
		}
		imm |= place & (1<<fieldBits - 1) << (i * fieldBits)
	}
	return imm
}
