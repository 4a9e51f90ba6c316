package lower

import "github.com/lathe-ir/lathe/mc"

// This file does the shuffles of bytes and words for which SSE2 has no general instruction.

// twoShifts does the work of palignr with SSE2, if that is what m is.
func (s shuffler) twoShifts(m *byteMask, x, y vector) (vector, bool) {
	found, ok := s.alignment(*m)
	if !ok || m.hasZeros() {
		return vector{}, false
	}
	inputs, n := [...]vector{s.shared(x), s.shared(y)}, &s.packed
	low := s.apply(unaryMove(n.shiftRight[4], 0, found.imm), m.size, inputs[found.inputs[1]], y)
	high := s.apply(unaryMove(n.shiftLeft[4], 0, halfBytes-found.imm), m.size, inputs[found.inputs[0]], y)
	return s.logic(n.or, m.size, low, high), true
}

// packThenPermute drops the even or the odd bytes, if m reads none of them.
func (s shuffler) packThenPermute(m *byteMask, x, y vector) (vector, bool) {
	for odd := range 2 {
		if !m.all(func(_ int, from source) bool { return from.place()%2 == odd }) {
			continue
		}
		if v, ok := s.pack(m, x, y); ok {
			return v, true
		}
		// A byte that is spread over several has a cheaper way.
		if !m.reads(1) && m.all(func(i int, from source) bool { return m.from[i^1] < 0 || m.from[i^1] == from }) {
			break
		}
		kept := maskOf(m.size, func(i int) source { return sourceAt(i/8, i%8*2+odd) })
		if !m.reads(1) {
			kept = kept.only(0, anything)
		}
		packed, _ := s.pack(&kept, x, y)
		return s.permute(m.mapped(func(_ int, from source) source { return source(from.input()*8 + from.place()/2) }), packed), true
	}
	return vector{}, false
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
