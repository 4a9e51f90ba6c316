package elf

import (
	"debug/elf"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// Machine is what a processor's supplement to the System V ABI says of relocatable files.
type Machine struct {
	Number elf.Machine
	// UnwindType is the type of .eh_frame, and LargeFlag marks the sections that may lie far from the code.
	UnwindType elf.SectionType
	LargeFlag  elf.SectionFlag
	// RelocType returns the relocation for a variant in a kind of field, or zero if there is none.
	RelocType func(object.RelocKind, mc.Variant) uint32
}
