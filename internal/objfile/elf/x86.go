package elf

import (
	"debug/elf"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// What the x86-64 supplement to the System V ABI defines.
const (
	machine       = elf.EM_X86_64
	unwindSection = elf.SectionType(0x70000001)
	largeSection  = elf.SectionFlag(0x10000000)
	trap          = 0xcc
)

// relocTypes gives the relocation for a variant in each kind of field, or R_X86_64_NONE.
var relocTypes = [mc.SIZE + 1][object.Marker + 1]elf.R_X86_64{
	mc.NoVariant: {
		object.Abs8: elf.R_X86_64_8, object.Abs16: elf.R_X86_64_16, object.Abs32: elf.R_X86_64_32,
		object.Abs64: elf.R_X86_64_64, object.Abs32Signed: elf.R_X86_64_32S,
		object.Rel8: elf.R_X86_64_PC8, object.Rel16: elf.R_X86_64_PC16, object.Rel32: elf.R_X86_64_PC32,
		object.Rel64: elf.R_X86_64_PC64,
	},
	mc.PLT: {object.Rel32: elf.R_X86_64_PLT32},
	mc.GOTPCREL: {
		object.Rel32: elf.R_X86_64_GOTPCREL, object.Rel64: elf.R_X86_64_GOTPCREL64,
		object.Rel32Relaxable: elf.R_X86_64_GOTPCRELX, object.Rel32RelaxableREX: elf.R_X86_64_REX_GOTPCRELX,
	},
	mc.GOT:      {object.Abs32: elf.R_X86_64_GOT32, object.Abs64: elf.R_X86_64_GOT64},
	mc.GOTOFF:   {object.Abs64: elf.R_X86_64_GOTOFF64},
	mc.TPOFF:    {object.Abs32: elf.R_X86_64_TPOFF32, object.Abs64: elf.R_X86_64_TPOFF64},
	mc.GOTTPOFF: {object.Rel32: elf.R_X86_64_GOTTPOFF},
	mc.TLSGD:    {object.Rel32: elf.R_X86_64_TLSGD},
	mc.TLSLD:    {object.Rel32: elf.R_X86_64_TLSLD},
	mc.DTPOFF:   {object.Abs32: elf.R_X86_64_DTPOFF32, object.Abs64: elf.R_X86_64_DTPOFF64},
	mc.TLSDESC:  {object.Rel32: elf.R_X86_64_GOTPC32_TLSDESC},
	mc.TLSCALL:  {object.Marker: elf.R_X86_64_TLSDESC_CALL},
	mc.PLTOFF:   {object.Abs64: elf.R_X86_64_PLTOFF64},
	mc.SIZE:     {object.Abs32: elf.R_X86_64_SIZE32, object.Abs64: elf.R_X86_64_SIZE64},
}

func relocType(kind object.RelocKind, variant mc.Variant) (uint32, bool) {
	types := &relocTypes[variant]
	if types[kind] == elf.R_X86_64_NONE {
		// Most variants do not tell the special kinds of field from the plain ones.
		if kind == object.Abs32Signed {
			kind = object.Abs32
		} else if kind.Relative() && kind.Size() == 4 {
			kind = object.Rel32
		}
	}
	return uint32(types[kind]), types[kind] != elf.R_X86_64_NONE
}
