// Package psabi says how AArch64 code is held in object files: its kinds of field, its branches, the frame that a
// call leaves, and the numbers that the processor's supplement to the System V ABI gives them.
package psabi

import (
	"encoding/binary"
	"math/bits"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

// The kinds of field in instructions. A relocation's offset is that of the instruction, and a relative one counts
// from there. Its variant says which address is meant: Page21 and Load64 with mc.GOT are :got: and :got_lo12:, and
// likewise with mc.GOTTPOFF and mc.TLSDESC. AddHigh12 and Add12 with mc.TPOFF are :tprel_hi12: and :tprel_lo12_nc:.
const (
	Call26    = object.Rel32 | (1+iota)*object.TargetForm // bl
	Jump26                                                // b
	Branch19                                              // b.cond, cbz
	Branch14                                              // tbz
	Literal19                                             // ldr from a label
	Adr21                                                 // adr
	Page21                                                // adrp
	// Add12 takes the low 12 bits of an address, and AddHigh12 the next 12.
	Add12 = object.Abs32 | (1+iota)*object.TargetForm
	AddHigh12
	// Load8 to Load128 take the low 12 bits, for a load or store of that many bits.
	Load8
	Load16
	Load32
	Load64
	Load128
	// Move0 to Move3 take 16 bits each, for movz or movk.
	Move0
	Move1
	Move2
	Move3
)

// Load returns the kind of field in a load or store of 1, 2, 4, 8 or 16 bytes.
func Load(bytes int) object.RelocKind {
	return Load8 + object.RelocKind(bits.TrailingZeros(uint(bytes)))*object.TargetForm
}

type runs = [2]object.BitRun

// Arch describes those fields. Its trap is the zero word, which is udf.
var Arch = &object.Arch{Fields: []object.Field{
	Call26 / object.TargetForm:    {Parts: runs{{At: 0, Width: 26}}, Shift: 2, Aligned: true},
	Jump26 / object.TargetForm:    {Parts: runs{{At: 0, Width: 26}}, Shift: 2, Aligned: true},
	Branch19 / object.TargetForm:  {Parts: runs{{At: 5, Width: 19}}, Shift: 2, Aligned: true},
	Branch14 / object.TargetForm:  {Parts: runs{{At: 5, Width: 14}}, Shift: 2, Aligned: true},
	Literal19 / object.TargetForm: {Parts: runs{{At: 5, Width: 19}}, Shift: 2, Aligned: true},
	Adr21 / object.TargetForm:     {Parts: runs{{At: 29, Width: 2}, {At: 5, Width: 19}}},
	Page21 / object.TargetForm:    {Parts: runs{{At: 29, Width: 2}, {At: 5, Width: 19}}, Shift: 12, Paged: true},
	Add12 / object.TargetForm:     {Parts: runs{{At: 10, Width: 12}}, Range: object.Truncated},
	AddHigh12 / object.TargetForm: {Parts: runs{{At: 10, Width: 12}}, Shift: 12, Range: object.Unsigned},
	Load8 / object.TargetForm:     {Parts: runs{{At: 10, Width: 12}}, Range: object.Truncated},
	Load16 / object.TargetForm:    {Parts: runs{{At: 10, Width: 11}}, Shift: 1, Aligned: true, Range: object.Truncated},
	Load32 / object.TargetForm:    {Parts: runs{{At: 10, Width: 10}}, Shift: 2, Aligned: true, Range: object.Truncated},
	Load64 / object.TargetForm:    {Parts: runs{{At: 10, Width: 9}}, Shift: 3, Aligned: true, Range: object.Truncated},
	Load128 / object.TargetForm:   {Parts: runs{{At: 10, Width: 8}}, Shift: 4, Aligned: true, Range: object.Truncated},
	Move0 / object.TargetForm:     {Parts: runs{{At: 5, Width: 16}}, Range: object.Truncated},
	Move1 / object.TargetForm:     {Parts: runs{{At: 5, Width: 16}}, Shift: 16, Range: object.Truncated},
	Move2 / object.TargetForm:     {Parts: runs{{At: 5, Width: 16}}, Shift: 32, Range: object.Truncated},
	Move3 / object.TargetForm:     {Parts: runs{{At: 5, Width: 16}}, Shift: 48, Range: object.Truncated},
}}

// The DWARF numbers of the link register and the stack pointer.
const linkRegister, stackPointer = 30, 31

// Frames says that a call leaves the stack alone, and the return address in x30.
var Frames = &unwind.Convention{DataFactor: -4, ReturnAddress: linkRegister, Initial: []unwind.Event{
	{Op: unwind.DefineCFA, Register: stackPointer},
}}

// The forms of relax.Branch. Its Code is the instruction with a distance of zero.
const (
	JumpForm        = iota // b
	ConditionalForm        // b.cond
	CompareForm            // cbz, cbnz
	TestForm               // tbz, tbnz
)

const (
	instSize = 4
	jump     = 0x14000000
	nop      = 0xd503201f
)

// Branches describes them. A conditional branch that does not reach becomes its opposite over a b, which reaches 128 MB.
var Branches = relax.ISA{
	Forms: []relax.Form{
		JumpForm:        {ShortSize: instSize, Least: -1 << 27, Most: 1<<27 - 1, LongSize: instSize, Kind: Jump26},
		ConditionalForm: {ShortSize: instSize, Least: -1 << 20, Most: 1<<20 - 1, LongSize: 2 * instSize, Kind: Jump26, FieldOffset: instSize, Origin: instSize},
		CompareForm:     {ShortSize: instSize, Least: -1 << 20, Most: 1<<20 - 1, LongSize: 2 * instSize, Kind: Jump26, FieldOffset: instSize, Origin: instSize},
		TestForm:        {ShortSize: instSize, Least: -1 << 15, Most: 1<<15 - 1, LongSize: 2 * instSize, Kind: Jump26, FieldOffset: instSize, Origin: instSize},
	},
	AppendBranch: appendBranch,
	AppendNops:   appendNops,
}

func appendBranch(dst []byte, b relax.Branch, long bool, distance int64) []byte {
	kind := [...]object.RelocKind{JumpForm: Jump26, ConditionalForm: Branch19, CompareForm: Branch19, TestForm: Branch14}[b.Form]
	if long && b.Form != JumpForm {
		opposite := b.Code ^ [...]uint32{ConditionalForm: 1, CompareForm: 1 << 24, TestForm: 1 << 24}[b.Form]
		dst = appendWithDistance(dst, opposite, kind, 2*instSize)
		return appendWithDistance(dst, jump, Jump26, distance-instSize)
	}
	return appendWithDistance(dst, b.Code, kind, distance)
}

func appendWithDistance(dst []byte, inst uint32, kind object.RelocKind, distance int64) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, inst)
	if !Arch.Fill(dst[len(dst)-instSize:], kind, distance, 0) {
		panic("a branch within a function is misaligned or longer than 128 MB")
	}
	return dst
}

// appendNops first appends zeros, if data has left the code misaligned.
func appendNops(dst []byte, n int) []byte {
	dst = append(dst, make([]byte, n%instSize)...)
	for range n / instSize {
		dst = binary.LittleEndian.AppendUint32(dst, nop)
	}
	return dst
}
