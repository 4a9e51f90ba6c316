// Package reader reads LLVM IR in either of its forms, text (.ll) or bitcode (.bc).
//
// It tells them apart by their content, not by the file's name. Its errors are of type [*ir.Error].
// A module keeps its source, which must not change, or be unmapped, while the module is in use.
package reader

import (
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/bitcode"
	"github.com/lathe-ir/lathe/ir/text"
)

// Parse reads a module with all its function bodies resident. The name is the one that errors give.
// Call [ir.Module.Verify] for the checks that go beyond types.
func Parse(name string, source []byte) (*ir.Module, error) {
	if bitcode.Is(source) {
		return bitcode.Parse(name, source)
	}
	return text.Parse(name, source)
}

// ParseLazy reads a module's skeleton, and leaves its function bodies and metadata to be read on demand.
// Read the bodies with [ir.Module.NewBodyReader] or [ir.Module.Materialize].
func ParseLazy(name string, source []byte) (*ir.Module, error) {
	if bitcode.Is(source) {
		return bitcode.ParseLazy(name, source)
	}
	return text.ParseLazy(name, source)
}
