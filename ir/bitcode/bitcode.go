// Package bitcode reads and writes LLVM IR in its binary form (.bc).
//
// The reader takes what LLVM 3.7 to 22 write, bare or in the wrapper header, and upgrades older forms as it goes:
// typed pointers, modules with no string table, and old attributes and intrinsics. Debug info must be from
// LLVM 11 or later. It checks types as it reads. Its errors are of type [*ir.Error].
//
// A module keeps its source: names are slices of it, and bodies and metadata are read from it on
// demand. So the source must not change, or be unmapped, while the module is in use.
package bitcode

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/lathe-ir/lathe/ir"
)

const (
	magic        = "BC\xC0\xDE"
	wrapperMagic = "\xDE\xC0\x17\x0B"
)

// Is reports whether source starts as bitcode does.
func Is(source []byte) bool {
	return bytes.HasPrefix(source, []byte(magic)) || bytes.HasPrefix(source, []byte(wrapperMagic))
}

// Parse reads a module with all its function bodies resident. The name is the one that errors give.
// Call [ir.Module.Verify] for the checks that go beyond types.
func Parse(name string, source []byte) (*ir.Module, error) {
	m, err := ParseLazy(name, source)
	if err == nil {
		err = m.Materialize()
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// ParseLazy reads a module's skeleton: its types, globals, declarations and attributes, and where each
// function body and metadata node is. Read the bodies with [ir.Module.NewBodyReader] or [ir.Module.Materialize].
func ParseLazy(name string, source []byte) (*ir.Module, error) {
	m := ir.NewModule(name)
	source, fault := unwrap(source)
	if fault != "" {
		return nil, m.Errorf(ir.NoPos, "%s", fault)
	}
	f := &file{module: m, data: source, scopeNames: []string{"singlethread", ""}}
	f.loaders.New = func() any { return &nodeLoader{stream: stream{file: f}} }
	internal.SetSource(m, f, nil)
	if err := f.readSkeleton(); err != nil {
		return nil, err
	}
	return m, nil
}

// unwrap returns the bitstream in source, or says why there is none.
func unwrap(source []byte) (data []byte, fault string) {
	const wrapperSize = 20 // magic, version, offset, size, CPU type
	if bytes.HasPrefix(source, []byte(wrapperMagic)) {
		if len(source) < wrapperSize {
			return nil, "the bitcode's wrapper header is cut short"
		}
		offset, size := uint64(binary.LittleEndian.Uint32(source[8:])), uint64(binary.LittleEndian.Uint32(source[12:]))
		if offset+size > uint64(len(source)) {
			return nil, "the wrapper header claims more bitcode than the file holds"
		}
		source = source[offset : offset+size]
	}
	switch {
	case !bytes.HasPrefix(source, []byte(magic)):
		return nil, "this is not LLVM bitcode"
	case len(source) < 8: // which reading a word at a time relies on
		return nil, "the bitcode is cut short"
	case uint64(len(source)) >= min(math.MaxUint32, math.MaxInt/32): // metadata is numbered by bit position
		return nil, "the file is over the limit of 4 GB"
	}
	return source, ""
}
