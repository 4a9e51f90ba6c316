package dwarf

import (
	"encoding/binary"
	"math"
)

// rangeList encodes lists of ranges: in version 5 as tagged items, and in version 4 as pairs of addresses.
type rangeList struct {
	*fragment
	version byte
}

func (l rangeList) word(n uint64) { l.bytes = binary.LittleEndian.AppendUint64(l.bytes, n) }

// setBase makes later offsets count from a place in the function.
func (l rangeList) setBase(place uint32) {
	if l.version >= 5 {
		l.put(rangesBase)
	} else {
		l.word(math.MaxUint64)
	}
	l.numberFixup(fixupCode, place)
}

func (l rangeList) addOffsets(start, end uint32) {
	switch {
	case l.version >= 5:
		l.put(rangeOffsets)
		l.unsigned(uint64(start))
		l.unsigned(uint64(end))
	case start < end: // two zeros would end the list
		l.word(uint64(start))
		l.word(uint64(end))
	}
}

// addPlaces adds a range that needs no base.
func (l rangeList) addPlaces(start, end uint32) {
	if l.version >= 5 {
		l.put(rangeStartEnd)
	}
	l.numberFixup(fixupCode, start)
	l.numberFixup(fixupCode, end)
}

func (l rangeList) end() {
	if l.version >= 5 {
		l.put(rangesEnd)
	} else {
		l.put(make([]byte, 2*addressSize)...)
	}
}
