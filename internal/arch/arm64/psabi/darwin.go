package psabi

import (
	"debug/macho"
	"io"

	"github.com/lathe-ir/lathe/internal/objfile"
	"github.com/lathe-ir/lathe/internal/objfile/inmemory"
	machofile "github.com/lathe-ir/lathe/internal/objfile/macho"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/placing"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
	"github.com/lathe-ir/lathe/mc"
)

// Darwin returns the target of AArch64 with Mach-O, for that version of macOS and later ones.
func Darwin(oldest machofile.Version) *objfile.Target {
	return &objfile.Target{
		Target: placing.Target{Arch: Arch, Frames: Frames, Format: machofile.Policy{}, CompactFrame: compactFrame}, Branches: &Branches,
		WriteObject: func(w io.Writer, f *object.File) error {
			return machofile.Write(w, f, &machofile.Machine{
				CPU: macho.CpuArm64, Reloc: machoReloc, Unsigned: uint8(macho.ARM64_RELOC_UNSIGNED),
				Subtractor: uint8(macho.ARM64_RELOC_SUBTRACTOR), Addend: uint8(macho.ARM64_RELOC_ADDEND),
			}, oldest)
		},
		InMemory: &darwinInMemory,
	}
}

var darwinInMemory = objfile.Target{
	Target: placing.Target{Arch: Arch, Frames: Frames, Format: inmemory.Policy{SymbolPrefix: "_"}}, Branches: &Branches,
}

// machoReloc takes mc.TLSDESC for the address of a thread-local variable's descriptor.
func machoReloc(kind object.RelocKind, variant mc.Variant) (uint8, bool) {
	var typ macho.RelocTypeARM64
	switch direct := variant == mc.NoVariant || variant == mc.PLT; {
	case direct && (kind == Call26 || kind == Jump26):
		typ = macho.ARM64_RELOC_BRANCH26
	case direct && kind == Page21:
		typ = macho.ARM64_RELOC_PAGE21
	case direct && (kind == Add12 || kind >= Load8 && kind <= Load128):
		typ = macho.ARM64_RELOC_PAGEOFF12
	case variant == mc.GOT && kind == Page21:
		typ = macho.ARM64_RELOC_GOT_LOAD_PAGE21
	case variant == mc.GOT && kind == Load64:
		typ = macho.ARM64_RELOC_GOT_LOAD_PAGEOFF12
	case variant == mc.GOT && kind == object.Rel32:
		typ = macho.ARM64_RELOC_POINTER_TO_GOT
	case variant == mc.TLSDESC && kind == Page21:
		typ = macho.ARM64_RELOC_TLVP_LOAD_PAGE21
	case variant == mc.TLSDESC && kind == Load64:
		typ = macho.ARM64_RELOC_TLVP_LOAD_PAGEOFF12
	default:
		return 0, false
	}
	return uint8(typ), true
}

// The modes of a compact unwind word.
const frameless, seeDWARF, framed = 0x02000000, 0x03000000, 0x04000000

// compactFrame returns the word for a frame as it stands once it is set up. Only two shapes have one: a frame record
// at the top, or no saved return address; and below that, whole pairs of saved registers in order.
func compactFrame(events []unwind.Event) (encoding uint32, complete bool) {
	const framePointer, firstVector, wordSize, stackUnit, maxStackUnits, stackShift = 29, 64, 8, 16, 0xfff, 12
	// saved holds the depth below the CFA of each saved register.
	var saved [firstVector + 32]int32
	base, offset, hasRecord, deepest, count := unwind.Register(stackPointer), int32(0), false, int32(0), 0
	for _, e := range events {
		switch e.Op {
		case unwind.DefineCFA:
			base, offset = e.Register, e.Value
		case unwind.SetCFARegister:
			base = e.Register
		case unwind.SetCFAOffset:
			offset = e.Value
		case unwind.Save:
			if int(e.Register) >= len(saved) || saved[e.Register] != 0 && saved[e.Register] != -e.Value {
				return seeDWARF, false
			} else if saved[e.Register] == 0 {
				saved[e.Register], count = -e.Value, count+1
			}
		case unwind.Restore, unwind.EndPrologue:
		default:
			return seeDWARF, false
		}
		if base == framePointer && offset == 2*wordSize {
			hasRecord = true
		} else if deepest = max(deepest, offset); base != stackPointer {
			return seeDWARF, false
		}
	}
	depth := int32(0)
	takePair := func(first, second unwind.Register) bool {
		if saved[first] != depth+wordSize || saved[second] != depth+2*wordSize {
			return false
		}
		depth, count = depth+2*wordSize, count-2
		return true
	}
	if encoding = framed; !hasRecord {
		encoding = frameless | uint32(deepest/stackUnit)<<stackShift
	}
	if hasRecord && !takePair(linkRegister, framePointer) || !hasRecord && deepest/stackUnit > maxStackUnits {
		return seeDWARF, false
	}
	// Bits 0 to 4 stand for x19 to x28, and bits 8 to 11 for d8 to d15.
	for pair := range unwind.Register(5) {
		if takePair(19+2*pair, 20+2*pair) {
			encoding |= 1 << pair
		}
	}
	for pair := range unwind.Register(4) {
		if takePair(firstVector+8+2*pair, firstVector+9+2*pair) {
			encoding |= 0x100 << pair
		}
	}
	if count != 0 {
		return seeDWARF, false
	}
	return encoding, true
}
