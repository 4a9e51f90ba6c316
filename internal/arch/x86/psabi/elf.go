package psabi

import (
	"debug/elf"
	"io"

	"github.com/lathe-ir/lathe/internal/asm/gas"
	"github.com/lathe-ir/lathe/internal/objfile"
	elffile "github.com/lathe-ir/lathe/internal/objfile/elf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/mc"
)

// Linux returns the target of x86-64 with ELF.
func Linux() *objfile.Target { return &linux }

var linux = objfile.Target{
	Target:   placing.Target{Arch: Arch, Frames: Frames, Format: elffile.Policy{}},
	Branches: &Branches, WriteObject: writeELF, WriteAssembly: gas.Write, Linking: &linking,
}

func writeELF(w io.Writer, f *object.File) error {
	const unwindType, largeFlag = 0x70000001, 0x10000000
	return elffile.Write(w, f, &elffile.Machine{Number: elf.EM_X86_64, UnwindType: unwindType, LargeFlag: largeFlag, RelocType: relocType})
}

// plainRelocs gives the relocation for a variant in each plain kind of field.
var plainRelocs = [mc.SIZE + 1][object.TargetForm]elf.R_X86_64{
	mc.NoVariant: {
		object.Abs8: elf.R_X86_64_8, object.Abs16: elf.R_X86_64_16, object.Abs32: elf.R_X86_64_32, object.Abs64: elf.R_X86_64_64,
		object.Rel8: elf.R_X86_64_PC8, object.Rel16: elf.R_X86_64_PC16, object.Rel32: elf.R_X86_64_PC32, object.Rel64: elf.R_X86_64_PC64,
	},
	mc.PLT:      {object.Rel32: elf.R_X86_64_PLT32},
	mc.GOTPCREL: {object.Rel32: elf.R_X86_64_GOTPCREL, object.Rel64: elf.R_X86_64_GOTPCREL64},
	mc.GOT:      {object.Abs32: elf.R_X86_64_GOT32, object.Abs64: elf.R_X86_64_GOT64},
	mc.GOTOFF:   {object.Abs64: elf.R_X86_64_GOTOFF64},
	mc.TPOFF:    {object.Abs32: elf.R_X86_64_TPOFF32, object.Abs64: elf.R_X86_64_TPOFF64},
	mc.GOTTPOFF: {object.Rel32: elf.R_X86_64_GOTTPOFF},
	mc.TLSGD:    {object.Rel32: elf.R_X86_64_TLSGD},
	mc.TLSLD:    {object.Rel32: elf.R_X86_64_TLSLD},
	mc.DTPOFF:   {object.Abs32: elf.R_X86_64_DTPOFF32, object.Abs64: elf.R_X86_64_DTPOFF64},
	mc.TLSDESC:  {object.Rel32: elf.R_X86_64_GOTPC32_TLSDESC},
	mc.PLTOFF:   {object.Abs64: elf.R_X86_64_PLTOFF64},
	mc.SIZE:     {object.Abs32: elf.R_X86_64_SIZE32, object.Abs64: elf.R_X86_64_SIZE64},
}

func relocType(kind object.RelocKind, variant mc.Variant) uint32 {
	var typ elf.R_X86_64
	switch {
	case kind == object.Marker && variant == mc.TLSCALL:
		typ = elf.R_X86_64_TLSDESC_CALL
	case kind == Abs32Signed && variant == mc.NoVariant:
		typ = elf.R_X86_64_32S
	case kind == Rel32Relaxable && variant == mc.GOTPCREL:
		typ = elf.R_X86_64_GOTPCRELX
	case kind == Rel32RelaxableREX && variant == mc.GOTPCREL:
		typ = elf.R_X86_64_REX_GOTPCRELX
	case kind != object.Marker && variant <= mc.SIZE:
		typ = plainRelocs[variant][kind.Plain()]
	}
	return uint32(typ)
}
