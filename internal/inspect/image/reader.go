package image

import (
	"bytes"
	"encoding/binary"
)

// reader takes the fields of DWARF from some bytes. Once it has failed, all that it reads is zero.
type reader struct {
	rest []byte
	// end is the address at which rest ends.
	end    uint64
	failed bool
}

func (r *reader) address() uint64 { return r.end - uint64(len(r.rest)) }

func (r *reader) fail() { r.rest, r.failed = nil, true }

func (r *reader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

// part takes n bytes, to be read by themselves.
func (r *reader) part(n uint64) reader { return reader{r.take(n), r.address(), r.failed} }

func (r *reader) number(size uint64) uint64 {
	var word [wordSize]byte
	copy(word[:], r.take(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (r *reader) unsigned() uint64 {
	n, _ := r.leb()
	return n
}

func (r *reader) signed() int64 { return signExtend(r.leb()) }

func (r *reader) leb() (n, bits uint64) {
	for b := uint64(0x80); b >= 0x80; bits += 7 {
		b = r.number(1)
		n |= b & 0x7f << bits
	}
	return n, min(bits, 64)
}

func signExtend(n, bits uint64) int64 { return int64(n<<(64-bits)) >> (64 - bits) }

// text reads a string, and returns it without its last zero.
func (r *reader) text() []byte {
	text := r.take(uint64(bytes.IndexByte(r.rest, 0)))
	r.take(1)
	return text
}
