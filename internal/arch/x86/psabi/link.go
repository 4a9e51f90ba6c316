package psabi

import (
	"debug/elf"

	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

var linking = link.Machine{
	Arch: Arch, Number: elf.EM_X86_64, Interpreter: "/lib64/ld-linux-x86-64.so.2", Multiarch: "x86_64-linux-gnu", PageSize: 4 << 10,
	Relocs: link.DynamicRelocs{
		Address: uint32(elf.R_X86_64_64), Relative: uint32(elf.R_X86_64_RELATIVE), Indirect: uint32(elf.R_X86_64_IRELATIVE),
		ThreadOffset: uint32(elf.R_X86_64_TPOFF64), ThreadModule: uint32(elf.R_X86_64_DTPMOD64),
		BlockOffset: uint32(elf.R_X86_64_DTPOFF64), ThreadDescriptor: uint32(elf.R_X86_64_TLSDESC),
	},
	// jmp *slot(%rip); int3; int3
	Stub:        link.Routine{Code: "\xff\x25\x00\x00\x00\x00\xcc\xcc", Relocs: []object.Reloc{{Offset: 2, Kind: object.Rel32, Addend: -4}}},
	BypassGOT:   bypassGOT,
	ThreadBlock: threadBlock,
	// xor %ebp, %ebp; mov %rsp, %rdi; mov %rdx, %rsi; and $-16, %rsp; call start; hlt
	Start: link.Routine{
		Code:   "\x31\xed\x48\x89\xe7\x48\x89\xd6\x48\x83\xe4\xf0\xe8\x00\x00\x00\x00\xf4",
		Relocs: []object.Reloc{{Offset: 13, Kind: object.Rel32, Addend: -4}},
	},
	// mov $SYS_exit_group, %eax; syscall; hlt
	Exit: link.Routine{Code: "\xb8\xe7\x00\x00\x00\x0f\x05\xf4"},
	// mov %rdi, %rsi; mov $ARCH_SET_FS, %edi; mov $SYS_arch_prctl, %eax; syscall; ret
	SetThreadPointer: link.Routine{Code: "\x48\x89\xfe\xbf\x02\x10\x00\x00\xb8\x9e\x00\x00\x00\x0f\x05\xc3"},
}

// threadBlock puts the variables just below the thread pointer.
func threadBlock(size int64, align uint64) int64 { return -round.Up(size, align) }

func bypassGOT(code []byte, kind object.RelocKind) bool {
	if kind != Rel32Relaxable && kind != Rel32RelaxableREX || len(code) < 2 {
		return false
	}
	switch opcode := code[len(code)-2:]; {
	case opcode[0] == 0x8b: // mov becomes lea
		opcode[0] = 0x8d
	case kind == Rel32Relaxable && string(opcode) == "\xff\x15": // call, with an idle prefix
		copy(opcode, "\x67\xe8")
	case kind == Rel32Relaxable && string(opcode) == "\xff\x25": // jmp, after a nop
		copy(opcode, "\x90\xe9")
	default:
		return false
	}
	return true
}
