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

// Linux returns the target of AArch64 with ELF.
func Linux() *objfile.Target { return &linux }

var linux = objfile.Target{
	Target:   placing.Target{Arch: Arch, Frames: Frames, Format: elffile.Policy{}},
	Branches: &Branches, WriteObject: writeELF, WriteAssembly: gas.Write, Linking: &linking,
}

func writeELF(w io.Writer, f *object.File) error {
	return elffile.Write(w, f, &elffile.Machine{Number: elf.EM_AARCH64, UnwindType: elf.SHT_PROGBITS, RelocType: relocType})
}

// relocPLT32 is R_AARCH64_PLT32, which debug/elf lacks.
const relocPLT32 elf.R_AARCH64 = 314

// relocs gives the relocation for a variant in each kind of field.
var relocs = [mc.SIZE + 1][]elf.R_AARCH64{
	mc.NoVariant: {
		object.Abs16: elf.R_AARCH64_ABS16, object.Abs32: elf.R_AARCH64_ABS32, object.Abs64: elf.R_AARCH64_ABS64,
		object.Rel16: elf.R_AARCH64_PREL16, object.Rel32: elf.R_AARCH64_PREL32, object.Rel64: elf.R_AARCH64_PREL64,
		Call26: elf.R_AARCH64_CALL26, Jump26: elf.R_AARCH64_JUMP26, Branch19: elf.R_AARCH64_CONDBR19, Branch14: elf.R_AARCH64_TSTBR14,
		Literal19: elf.R_AARCH64_LD_PREL_LO19, Adr21: elf.R_AARCH64_ADR_PREL_LO21, Page21: elf.R_AARCH64_ADR_PREL_PG_HI21,
		Add12: elf.R_AARCH64_ADD_ABS_LO12_NC, Load8: elf.R_AARCH64_LDST8_ABS_LO12_NC, Load16: elf.R_AARCH64_LDST16_ABS_LO12_NC,
		Load32: elf.R_AARCH64_LDST32_ABS_LO12_NC, Load64: elf.R_AARCH64_LDST64_ABS_LO12_NC, Load128: elf.R_AARCH64_LDST128_ABS_LO12_NC,
		Move0: elf.R_AARCH64_MOVW_UABS_G0_NC, Move1: elf.R_AARCH64_MOVW_UABS_G1_NC, Move2: elf.R_AARCH64_MOVW_UABS_G2_NC,
		Move3: elf.R_AARCH64_MOVW_UABS_G3,
	},
	mc.PLT:      {object.Rel32: relocPLT32, Call26: elf.R_AARCH64_CALL26, Jump26: elf.R_AARCH64_JUMP26},
	mc.GOT:      {Page21: elf.R_AARCH64_ADR_GOT_PAGE, Load64: elf.R_AARCH64_LD64_GOT_LO12_NC, Literal19: elf.R_AARCH64_GOT_LD_PREL19},
	mc.GOTTPOFF: {Page21: elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, Load64: elf.R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC},
	mc.TPOFF:    {AddHigh12: elf.R_AARCH64_TLSLE_ADD_TPREL_HI12, Add12: elf.R_AARCH64_TLSLE_ADD_TPREL_LO12_NC},
	mc.TLSDESC: {
		Page21: elf.R_AARCH64_TLSDESC_ADR_PAGE21, Load64: elf.R_AARCH64_TLSDESC_LD64_LO12_NC, Add12: elf.R_AARCH64_TLSDESC_ADD_LO12_NC,
	},
}

func relocType(kind object.RelocKind, variant mc.Variant) uint32 {
	switch {
	case kind == object.Marker && variant == mc.TLSCALL:
		return uint32(elf.R_AARCH64_TLSDESC_CALL)
	case variant > mc.SIZE || int(kind) >= len(relocs[variant]):
		return 0
	}
	return uint32(relocs[variant][kind])
}
