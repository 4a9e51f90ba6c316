package backend

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/objfile/macho"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
)

// firstMacOS is the first version that ran on AArch64.
const firstMacOS macho.Version = 11 << 16

// ForTriple returns the target that a triple names, if it is one of this package's.
func ForTriple(triple string) (Target, bool) {
	parts := strings.Split(triple, "-")
	if len(parts) != 3 || parts[0] != "aarch64" && parts[0] != "arm64" || parts[1] != "apple" {
		return Target{}, Supports(triple)
	}
	name := strings.TrimRight(parts[2], "0123456789.")
	var numbers [3]uint64
	for i, digits := range strings.SplitN(parts[2][len(name):], ".", len(numbers)) {
		numbers[i], _ = strconv.ParseUint(digits, 10, 8)
	}
	if name == "darwin" {
		// The kernel's version 20 came with macOS 11, and its version 25 with macOS 26.
		major := max(numbers[0], 20)
		if numbers = [3]uint64{major - 9}; major >= 25 {
			numbers[0] = major + 1
		}
	}
	version := macho.Version(numbers[0]<<16 | numbers[1]<<8 | numbers[2])
	return Target{MacOS: max(version, firstMacOS)}, name == "darwin" || name == "macos" || name == "macosx"
}

var darwinLayout = lazy.Value[*ir.DataLayout]{Make: func() *ir.DataLayout {
	layout, _ := ir.TargetLayout("arm64-apple-macos")
	return layout
}}

func prepareForDarwin(m *machine.Module) error {
	// All code is position-independent there, and no Mac has an older processor.
	m.Policy.System, m.Policy.Static = linkage.Darwin, false
	m.Processor.CPU = cmp.Or(m.Processor.CPU, "apple-m1")
	if strings.TrimSpace(m.Assembly) != "" {
		return m.IR.Errorf(ir.NoPos, "module-level assembly is not supported on macOS")
	}
	m.Assembly = ""
	return nil
}
