package image

import (
	"debug/elf"
	"encoding/binary"
	"strings"
)

// isMappingSymbol reports whether a name only marks where code or data starts.
func isMappingSymbol(f *File, name string) bool {
	return f.Machine == elf.EM_AARCH64 && (strings.HasPrefix(name, "$x") || strings.HasPrefix(name, "$d"))
}

// asX86 returns the relocation of x86-64 that fills whole bytes in the same way, or none.
func asX86(kind elf.R_AARCH64) elf.R_X86_64 {
	switch kind {
	case elf.R_AARCH64_ABS64, elf.R_AARCH64_RELATIVE, elf.R_AARCH64_IRELATIVE, elf.R_AARCH64_GLOB_DAT, elf.R_AARCH64_JUMP_SLOT:
		return elf.R_X86_64_64
	case elf.R_AARCH64_ABS32:
		return elf.R_X86_64_32
	case elf.R_AARCH64_PREL32:
		return elf.R_X86_64_PC32
	case elf.R_AARCH64_PREL64:
		return elf.R_X86_64_PC64
	}
	return elf.R_X86_64_NONE
}

// applyToInstruction makes the relocations that control flow depends on: branches, and the addresses of jump tables.
func (m *Image) applyToInstruction(s *section, r relocation) {
	const size, pageShift = 4, 12
	if r.offset > uint64(len(s.data)) || size > uint64(len(s.data))-r.offset {
		return
	}
	address, place, word := r.symbol+r.addend, s.address+r.offset, binary.LittleEndian.Uint32(s.data[r.offset:])
	put := func(value uint64, at, width int) { word |= uint32(value) & (1<<width - 1) << at }
	switch distance := address - place; elf.R_AARCH64(r.kind) {
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		put(distance/size, 0, 26)
	case elf.R_AARCH64_CONDBR19:
		put(distance/size, 5, 19)
	case elf.R_AARCH64_TSTBR14:
		put(distance/size, 5, 14)
	case elf.R_AARCH64_ADR_PREL_PG_HI21:
		distance = address>>pageShift - place>>pageShift
		fallthrough
	case elf.R_AARCH64_ADR_PREL_LO21:
		put(distance, 29, 2)
		put(distance>>2, 5, 19)
	case elf.R_AARCH64_ADD_ABS_LO12_NC:
		put(address, 10, pageShift)
	}
	binary.LittleEndian.PutUint32(s.data[r.offset:], word)
}
