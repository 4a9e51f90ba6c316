package profile

// The packages that read this format and protocol buffers both do work when a program starts, which every compile
// would pay for. Only seven fields are needed here.

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// message is a protocol buffer's fields by number. A number is kept as its encoding, as a packed list of one would be.
type message map[uint64][][]byte

var errNotPprof = errors.New("it is compressed, but is not a Go profile")

func parseMessage(data []byte) (message, error) {
	const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5
	const maxFields, maxNumber = 1 << 22, 64
	m := message{}
	for fields := 0; len(data) > 0; fields++ {
		key, n := binary.Uvarint(data)
		if n <= 0 || key>>3 > maxNumber {
			return nil, errNotPprof
		} else if fields == maxFields {
			return nil, fmt.Errorf("it has more than %d entries", maxFields)
		}
		data = data[n:]
		size, n := binary.Uvarint(data)
		switch key & 7 {
		case varint:
			size = uint64(max(n, 1))
		case fixed64:
			size = 8
		case fixed32:
			size = 4
		case delimited:
			data = data[max(n, 0):]
		default:
			return nil, errNotPprof
		}
		if size > uint64(len(data)) {
			return nil, errNotPprof
		}
		m[key>>3], data = append(m[key>>3], data[:size]), data[size:]
	}
	return m, nil
}

// number returns the first of a field's values, or zero if it has none.
func (m message) number(field uint64) uint64 {
	for _, packed := range m[field] {
		if x, n := binary.Uvarint(packed); n > 0 {
			return x
		}
	}
	return 0
}

func (m message) lastNumber(field uint64) (last uint64) {
	for _, packed := range m[field] {
		for x, n := binary.Uvarint(packed); n > 0; x, n = binary.Uvarint(packed) {
			last, packed = x, packed[n:]
		}
	}
	return last
}

// each visits the messages in a field.
func (m message) each(field uint64, visit func(message)) error {
	for _, data := range m[field] {
		inner, err := parseMessage(data)
		if err != nil {
			return err
		}
		visit(inner)
	}
	return nil
}

// readPprof weighs each sample by its last value, which in a CPU profile is its time.
func (p *Profile) readPprof(compressed []byte) error {
	const maxSize = 256 << 20
	const samples, mappings, locations, names = 2, 3, 4, 6 // the fields of profile.proto
	const id, mappingStart, mappingOffset, mappingName, locationMapping, locationAddress, sampleStack, sampleValues = 1, 2, 4, 5, 2, 3, 1, 2
	unzipped, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(unzipped, maxSize+1))
	if err != nil {
		return err
	} else if len(data) > maxSize {
		return fmt.Errorf("it is more than %d MB uncompressed", maxSize>>20)
	}
	whole, err := parseMessage(data)
	files, places := map[uint64]mapping{}, map[uint64]place{}
	return errors.Join(err, whole.each(mappings, func(m message) {
		if name := m.number(mappingName); name < uint64(len(whole[names])) && len(whole[names][name]) <= maxPath {
			files[m.number(id)] = mapping{file: string(whole[names][name]), start: m.number(mappingStart), offset: m.number(mappingOffset)}
		}
	}), whole.each(locations, func(m message) {
		in := files[m.number(locationMapping)]
		places[m.number(id)] = place{file: in.file, address: m.number(locationAddress) - in.start + in.offset, inFile: in.start != 0}
	}), whole.each(samples, func(m message) {
		p.add(places[m.number(sampleStack)], float64(int64(m.lastNumber(sampleValues))))
	}))
}
