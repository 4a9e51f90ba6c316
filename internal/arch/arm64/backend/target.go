// Package backend answers for AArch64 what package machine asks of a target.
package backend

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/psabi"
	"github.com/lathe-ir/lathe/internal/arch/attributes"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/macho"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Triple is the usual name of the target.
const Triple = "aarch64-unknown-linux-gnu"

// Supports reports whether a target triple means little-endian AArch64 with ELF and 64-bit pointers, on Linux or on no system.
func Supports(triple string) bool {
	arch, _, _ := strings.Cut(triple, "-")
	return (arch == "aarch64" || arch == "arm64") && linkage.IsLinux(triple) &&
		!slices.ContainsFunc([]string{"ilp32", "android", "pauthtest"}, func(abi string) bool { return strings.Contains(triple, abi) })
}

// Target implements machine.Target.
type Target struct {
	// MacOS is the oldest version of that system that the code is for, or zero for Linux.
	MacOS macho.Version
}

// Name implements machine.Target.
func (Target) Name() string { return "AArch64" }

// Set implements machine.Target.
func (Target) Set() *mc.Set { return &isa.Set }

var layout = lazy.Value[*ir.DataLayout]{Make: func() *ir.DataLayout {
	layout, _ := ir.TargetLayout(Triple)
	return layout
}}

// Layout implements machine.Target.
func (t Target) Layout() *ir.DataLayout {
	if t.MacOS != 0 {
		return darwinLayout.Get()
	}
	return layout.Get()
}

// Attributes implements machine.Target.
func (t Target) Attributes() machine.AttributeChecker {
	if t.MacOS != 0 {
		return attributes.ARM64Darwin
	}
	return attributes.ARM64
}

// The module flags that say which protections all the code has.
const branchTargetsFlag, signedReturnsFlag = "branch-target-enforcement", "sign-return-address"

// Prepare implements machine.Target.
func (t Target) Prepare(m *machine.Module) error {
	if m.Medium {
		return m.IR.Errorf(ir.NoPos, "AArch64 has no medium code model")
	}
	if t.MacOS != 0 {
		if err := prepareForDarwin(m); err != nil {
			return err
		}
	}
	m.BranchProtection = linkage.FlagSet(m.IR, branchTargetsFlag)
	return CheckProcessor(m.Processor)
}

// CheckProcessor reports a processor or feature that is not known.
func CheckProcessor(r machine.Request) error { return processors.Check(&isa.Set, r) }

// Objects implements machine.Target.
func (t Target) Objects() *objfile.Target {
	if t.MacOS != 0 {
		return psabi.Darwin(t.MacOS)
	}
	return psabi.Linux()
}

// Notes implements machine.Target.
func (t Target) Notes(m *machine.Module) []placing.Note {
	if t.MacOS != 0 {
		return nil
	}
	const features = 0xc0000000 // GNU_PROPERTY_AARCH64_FEATURE_1_AND
	return elf.PropertyNotes(m.IR, features, branchTargetsFlag, signedReturnsFlag, "guarded-control-stack")
}

// NewAssembler implements machine.Target.
func (Target) NewAssembler(*machine.Module) *assembler.Assembler {
	return new(parse.Parser).NewAssembler()
}
