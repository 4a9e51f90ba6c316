package image

import "fmt"

// framedRanges returns the ranges of code that the .eh_frame section at an address describes.
func framedRanges(data []byte, address uint64) (ranges []Function, err error) {
	encodings := map[uint64]byte{} // of the addresses of functions, by the address of their common entry
	all := reader{rest: data, end: address + uint64(len(data))}
	for len(all.rest) > 0 {
		start := all.address()
		entry := all.part(all.number(4))
		if len(entry.rest) == 0 && !entry.failed {
			continue
		}
		if here, back := entry.address(), entry.number(4); back == 0 {
			encodings[start] = entry.commonEntry()
		} else if encoding, ok := encodings[here-back]; ok {
			const formatBits = 0x0f
			first := entry.pointer(encoding)
			ranges = append(ranges, Function{Start: first, End: first + entry.pointer(encoding&formatBits)})
		} else {
			entry.fail()
		}
		if entry.failed {
			return nil, fmt.Errorf("the entry at %#x cannot be read", start-address)
		}
	}
	return ranges, nil
}

// pointer reads an address in a DW_EH_PE encoding of fixed size.
func (r *reader) pointer(encoding byte) uint64 {
	const sizeBits, signed, baseBits, fromPC = 0x07, 0x08, 0x70, 0x10
	size, base := [...]uint64{0: 8, 2: 2, 3: 4, 4: 8, sizeBits: 0}[encoding&sizeBits], uint64(0)
	if encoding&baseBits == fromPC {
		base = r.address()
	} else if encoding&baseBits != 0 {
		size = 0
	}
	if size == 0 {
		r.fail()
	} else if encoding&signed != 0 {
		return base + uint64(signExtend(r.number(size), 8*size))
	}
	return base + r.number(size)
}

// commonEntry reads a CIE after its id, and returns the encoding of its functions' addresses.
func (r *reader) commonEntry() (encoding byte) {
	version := r.number(1)
	augmentation := r.text()
	r.unsigned()
	if r.unsigned(); version == 1 {
		r.take(1)
	} else {
		r.unsigned()
	}
	for _, letter := range augmentation {
		switch letter {
		case 'z':
			r.unsigned()
		case 'L':
			r.take(1)
		case 'P':
			r.pointer(byte(r.number(1)))
		case 'R':
			return byte(r.number(1))
		case 'S':
		default:
			r.fail()
		}
	}
	return 0
}
