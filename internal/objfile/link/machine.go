package link

import (
	"debug/elf"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// Machine is what a processor's supplement to the System V ABI, and GNU/Linux, say of programs and shared objects.
type Machine struct {
	Arch   *object.Arch
	Number elf.Machine
	// Interpreter is the path of the dynamic loader, and Multiarch names the folders of this processor's libraries.
	Interpreter, Multiarch string
	// PageSize is the largest that the system may have.
	PageSize uint64
	Relocs   DynamicRelocs

	// Stub jumps to the address in a slot of the GOT. Its size is a power of two, and its Relocs are to that slot.
	Stub Routine
	// Branches lists the target's kinds of field that may be led to a stub with no mc.PLT.
	Branches []object.RelocKind
	// BypassGOT, if not nil, may rewrite the instruction that ends code so that its field, which follows and was to
	// hold the distance to a slot, takes the distance to the address itself.
	BypassGOT func(code []byte, kind object.RelocKind) bool
	// ThreadBlock returns the distance from the thread pointer to an executable's thread-local variables.
	ThreadBlock func(size int64, align uint64) int64

	// Start is a program's first instructions. They call, through their Relocs, a function that takes the initial
	// stack pointer and the dynamic loader's exit handler.
	Start Routine
	// Exit and SetThreadPointer are functions of one argument, for programs that have no C library.
	Exit, SetThreadPointer Routine
}

// Routine is a few instructions that IR cannot express. Its Relocs name no symbol.
type Routine struct {
	Code   string
	Relocs []object.Reloc
}

// DynamicRelocs gives the numbers of the relocations that the dynamic loader applies.
type DynamicRelocs struct {
	Address, Relative, Indirect uint32
	// For thread-local variables, these give the distance from the thread pointer, the module's number, the offset in
	// the module's block, and a descriptor.
	ThreadOffset, ThreadModule, BlockOffset, ThreadDescriptor uint32
}

// isPageOffset reports whether a kind of field takes only bits that are the same wherever an image is loaded.
func (m *Machine) isPageOffset(kind object.RelocKind) bool {
	const pageBits = 12
	f := m.Arch.Field(kind)
	return f.Range == object.Truncated && f.Shift+f.Parts[0].Width+f.Parts[1].Width <= pageBits
}
