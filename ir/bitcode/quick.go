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

// leastBuffer has room for those fields, and an array whose length is one chunk.
const leastBuffer = maxQuickFields + 32

// isQuick reports whether the abbreviation is a literal code, a few numbers, and perhaps an array of plain numbers.
func (a *abbreviation) isQuick() bool {
	return a.fields[0].form == formLiteral && a.fields[0].literal < uint64(definedAbbreviation) &&
		len(a.fields)-1 <= maxQuickFields && !slices.ContainsFunc(a.fields, func(e encoding) bool { return e.form == formChar6 }) &&
		(a.tail == formLiteral || a.tail == formArray && a.element.goesOn == plainGoesOn)
}

// next reads a record, or steps over a nested block. It returns false at the end of the block.
func (s *stream) next() bool {
	data, pos := s.file.data, s.pos
	if pos+uint64(s.width) > s.end || !hasWindow(data, pos+quickReach) || len(s.buffer) < leastBuffer {
		return s.nextOfAnyForm()
	}
	id := wholeWindow(data, pos) & (1<<(s.width&63) - 1)
	pos += uint64(s.width)
	var out []uint64
	var recordCode code
	if id-firstAbbreviation < uint64(len(s.abbreviations)) {
		a := &s.abbreviations[id-firstAbbreviation]
		if !a.quick {
			return s.nextOfAnyForm()
		}
		fields := a.fields[1:]
		recordCode, out = code(a.fields[0].literal), s.buffer[:len(fields)]
		for i := range fields {
			e, w := &fields[i], wholeWindow(data, pos)
			if w&e.firstGoesOn == 0 {
				out[i], pos = w&e.payload[0]|e.literal, pos+uint64(e.width)
			} else if end := e.end(w); end != 0 {
				out[i], pos = e.value(w, end), pos+uint64(bits.TrailingZeros64(end))
			} else {
				return s.nextOfAnyForm()
			}
		}
		if a.tail != formArray {
			s.start, s.pos, s.code, s.ops, s.taken = s.pos, pos, recordCode, out, 0
			return true
		}
	} else if w := wholeWindow(data, pos); id != unabbreviated || w&(1<<5|1<<11) == 1<<5|1<<11 {
		return s.nextOfAnyForm()
	} else {
		more := w >> 5 & 1
		recordCode, out, pos = code(w&31|w>>1&(31<<5)&-more), s.buffer[:0], pos+6+6*more
	}
	length := wholeWindow(data, pos) & 63
	if length >= 32 || pos+6+6*length > s.end || s.isString(recordCode) {
		return s.nextOfAnyForm()
	}
	first := len(out)
	s.start, s.pos, s.code, s.ops, s.taken = s.pos, pos+6, recordCode, out[:first+int(length)], 0
	if rest := s.ops[first:]; len(rest) > 0 {
		if read := s.quickPlain(rest); read < len(rest) {
			s.elements(rest[read:], &plainEncoding)
		}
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
