package bitcode

import (
	"math/bits"
	"slices"
)

// Most of a module's bits are in short records of a few usual forms, and this file reads those. Its loops make
// no call, so that they keep to registers. They stop at anything unusual, and leave it to the general code.

// maxQuickFields is the most fields, after the code, of an abbreviation that is read here.
const maxQuickFields = 8

// quickReach is more bits than the start of such a record, its fields and the length of its array can have.
const quickReach = (maxQuickFields + 3) * 64

// A quickRecord has room for those fields, and an array whose length is one chunk.
type quickRecord [maxQuickFields + 32]uint64

// prepare notes whether the abbreviation is a literal code, a few numbers, and perhaps an array of plain numbers.
func (a *abbreviation) prepare() {
	first, rest := a.fields[0], a.fields[1:]
	a.quick = first.form == formLiteral && first.literal < uint64(definedAbbreviation) && len(rest) <= maxQuickFields &&
		!slices.ContainsFunc(rest, func(e encoding) bool { return e.form == formChar6 }) &&
		(a.tail == formLiteral || a.tail == formArray && a.element.goesOn == plainGoesOn)
	a.code, a.operands = code(first.literal), rest
}

// next reads a record, or steps over a nested block. It returns false at the end of the block.
func (s *stream) next() bool {
	start := s.pos
	pos := start + uint64(s.width)
	if pos > s.end || !hasWindow(s.file.data, pos+quickReach) {
		return s.nextOfAnyForm()
	}
	s.start, s.taken = start, 0
	w := wholeWindow(s.file.data, start)
	id := w & (1<<(s.width&63) - 1)
	if id-firstAbbreviation < uint64(len(s.abbreviations)) {
		if a := &s.abbreviations[id-firstAbbreviation]; a.quick {
			s.code, s.ops = a.code, s.quick[:len(a.operands)]
			if pos = quickFields(&s.quick, a.operands, s.file.data, pos); pos != 0 && a.tail != formArray {
				s.pos = pos
				return true
			} else if pos != 0 {
				return s.quickArray(pos)
			}
		}
	} else if w >>= s.width & 63; id == unabbreviated && w&(1<<5|1<<11) != 1<<5|1<<11 {
		more := w >> 5 & 1
		s.code, s.ops = code(w&31|w>>1&(31<<5)&-more), s.quick[:0]
		return s.quickArray(pos + 6 + 6*more)
	}
	return s.nextOfAnyForm()
}

// peek returns the code of the record at a position in the block, if that takes no more than a look.
func (b *scope) peek(data []byte, pos uint64) (c code, known bool) {
	w := window(data, pos)
	id := w & (1<<(b.width&63) - 1)
	if id-firstAbbreviation < uint64(len(b.abbreviations)) {
		a := &b.abbreviations[id-firstAbbreviation]
		return a.code, a.code != 0 && a.fields[0].form == formLiteral && a.fields[0].literal == uint64(a.code)
	}
	w >>= b.width & 63
	return code(w&31 | w>>1&(31<<5)&-(w>>5&1)), id == unabbreviated && w&(1<<5|1<<11) != 1<<5|1<<11
}

// quickFields reads numbers that each have their own encoding, and returns where they end, or 0 if one is very long.
func quickFields(out *quickRecord, fields []encoding, data []byte, pos uint64) uint64 {
	for i := range fields {
		e, w := &fields[i], wholeWindow(data, pos)
		if w&e.firstGoesOn == 0 {
			out[i%maxQuickFields], pos = w&e.payload[0]|e.literal, pos+uint64(e.width)
		} else if end := e.end(w); end != 0 {
			out[i%maxQuickFields], pos = e.value(w, end), pos+uint64(bits.TrailingZeros64(end))
		} else {
			return 0
		}
	}
	return pos
}

// quickArray finishes a record that goes on, at a position, with an array of plain numbers.
func (s *stream) quickArray(pos uint64) bool {
	length, first := wholeWindow(s.file.data, pos)&63, len(s.ops)
	if length >= 32 || pos+6+6*length > s.end || s.isString(s.code) {
		return s.nextOfAnyForm()
	}
	s.pos, s.ops = pos+6, s.ops[:first+int(length)]
	if read := first + s.quickPlain(s.ops[first:]); read < len(s.ops) {
		s.elements(s.ops[read:], &plainEncoding)
	}
	return true
}

// quickPlain reads numbers of the plain encoding, up to one that is very long or near the end of the data.
// It returns how many it has read. Their lengths are too random to predict, so no branch depends on them.
func (s *stream) quickPlain(out []uint64) (i int) {
	const chunkTops = 0o404040404040404040 // of the nine in a window
	data, pos := s.file.data, s.pos
	for i < len(out) && hasWindow(data, pos) {
		w, start := wholeWindow(data, pos), uint(0)
		for ends := chunkTops &^ w; ends != 0; ends &= ends - 1 {
			x := w & (ends ^ (ends - 1)) >> (start & 63)
			if x >= 1<<24 {
				break
			}
			x = x&0o370037 | x>>1&(0o370037<<5)
			out[i], start = x&1023|x>>2&(1023<<10), uint(bits.TrailingZeros64(ends))+1
			if i++; i >= len(out) {
				break
			}
		}
		if start == 0 {
			break
		}
		pos += uint64(start)
	}
	s.pos = pos
	return i
}

// quickFixed is quickPlain for numbers of one fixed width.
func (s *stream) quickFixed(out []uint64, e *encoding) (i int) {
	data, pos := s.file.data, s.pos
	for mask, width := e.payload[0], uint64(e.width); i < len(out) && hasWindow(data, pos); i++ {
		out[i], pos = wholeWindow(data, pos)&mask, pos+width
	}
	s.pos = pos
	return i
}
