// Package text reads LLVM IR in its text form (.ll).
//
// It takes the syntax of LLVM 22, and what clang 15 to 22 and rustc write, laid out in any way.
// Typed pointers such as i8* are read as ptr.
// It checks types as it goes. Its errors are of type [*ir.Error].
//
// A module keeps its source: local names are slices of it, and bodies and metadata are read from it on
// demand. So the source must not change, or be unmapped, while the module is in use.
package text

import (
	"bytes"
	"math"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
)

// Parse reads a module with all its function bodies resident. The name is the one that errors give.
// Call [ir.Module.Verify] for the checks that go beyond types.
func Parse(name string, source []byte) (*ir.Module, error) {
	m, err := ParseLazy(name, source)
	if err != nil {
		return nil, err
	}
	if err := m.Materialize(); err != nil {
		return nil, err
	}
	return m, nil
}

// ParseLazy reads a module's skeleton: its types, globals, declarations and attributes, and where each
// function body and metadata node is. Read the bodies with [ir.Module.NewBodyReader] or [ir.Module.Materialize].
//
// Alignments that a body leaves out come from the module's layout as it is when the body is read.
func ParseLazy(name string, source []byte) (*ir.Module, error) {
	m := ir.NewModule(name)
	if what := describeForeign(source); what != "" {
		return nil, m.Errorf(ir.NoPos, "%s", what)
	}
	f := newFile(m, unsafe.String(unsafe.SliceData(source), len(source)))
	internal.SetSource(m, f, source)
	if err := f.readSkeleton(); err != nil {
		return nil, err
	}
	return m, nil
}

const byteOrderMark = "\uFEFF"

// describeForeign says why source cannot be IR text, if its size or first bytes show that.
func describeForeign(source []byte) string {
	if len(bytes.TrimSpace(bytes.TrimPrefix(source, []byte(byteOrderMark)))) == 0 {
		return "the file is empty"
	}
	if uint64(len(source)) >= math.MaxUint32 {
		return "the file is over the limit of 4 GB"
	}
	for _, known := range [...]struct{ magic, what string }{
		{"\x7FELF", "this is an ELF object or executable, not LLVM IR"},
		{"!<arch>\n", "this is an archive of objects, not LLVM IR"},
		{"BC\xC0\xDE", "this is LLVM bitcode, not IR text"},
		{"\x1F\x8B", "the file is compressed with gzip; decompress it first"},
		{"\xFF\xFE", "the file is UTF-16; save it as UTF-8"},
		{"\xFE\xFF", "the file is UTF-16; save it as UTF-8"},
	} {
		if bytes.HasPrefix(source, []byte(known.magic)) {
			return known.what
		}
	}
	return ""
}
