package psabi

import (
	"debug/elf"

	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

var linking = link.Machine{
	Arch: Arch, Number: elf.EM_AARCH64, Interpreter: "/lib/ld-linux-aarch64.so.1", Multiarch: "aarch64-linux-gnu", PageSize: 64 << 10,
	Relocs: link.DynamicRelocs{
		Address: uint32(elf.R_AARCH64_ABS64), Relative: uint32(elf.R_AARCH64_RELATIVE), Indirect: uint32(elf.R_AARCH64_IRELATIVE),
		ThreadOffset: uint32(elf.R_AARCH64_TLS_TPREL64), ThreadModule: uint32(elf.R_AARCH64_TLS_DTPMOD64),
		BlockOffset: uint32(elf.R_AARCH64_TLS_DTPREL64), ThreadDescriptor: uint32(elf.R_AARCH64_TLSDESC),
	},
	// adrp x16, slot; ldr x17, [x16, :lo12:slot]; br x17; udf #0
	Stub: link.Routine{
		Code:   "\x10\x00\x00\x90\x11\x02\x40\xf9\x20\x02\x1f\xd6\x00\x00\x00\x00",
		Relocs: []object.Reloc{{Kind: Page21}, {Offset: instSize, Kind: Load64}},
	},
	Branches:    []object.RelocKind{Call26, Jump26, Branch19, Branch14},
	ThreadBlock: threadBlock,
	// mov x29, #0; mov x30, #0; mov x1, x0; mov x0, sp; bl start; udf #0
	Start: link.Routine{
		Code:   "\x1d\x00\x80\xd2\x1e\x00\x80\xd2\xe1\x03\x00\xaa\xe0\x03\x00\x91\x00\x00\x00\x94\x00\x00\x00\x00",
		Relocs: []object.Reloc{{Offset: 4 * instSize, Kind: Call26}},
	},
	// mov x8, #SYS_exit_group; svc #0; udf #0
	Exit: link.Routine{Code: "\xc8\x0b\x80\xd2\x01\x00\x00\xd4\x00\x00\x00\x00"},
	// msr tpidr_el0, x0; ret
	SetThreadPointer: link.Routine{Code: "\x40\xd0\x1b\xd5\xc0\x03\x5f\xd6"},
}

// threadBlock puts the variables after the two words at the thread pointer.
func threadBlock(_ int64, align uint64) int64 { return round.Up(int64(16), align) }
