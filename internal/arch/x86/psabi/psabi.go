// Package psabi says how x86-64 code is held in object files: its kinds of field, its branches, the frame that a
// call leaves, and the numbers that the processor's supplement to the System V ABI gives them.
package psabi

import (
	"encoding/binary"
	"math"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/internal/objfile/unwind"
)

// The kinds of field beyond the plain ones.
const (
	// Abs32Signed is sign-extended to an address.
	Abs32Signed = object.Abs32 | 1*object.TargetForm
	// Rel32Relaxable is a Rel32 to a GOT entry, in an instruction that the linker may rewrite to use
	// the address itself. Rel32RelaxableREX is the same in one that has a REX prefix.
	Rel32Relaxable    = object.Rel32 | 1*object.TargetForm
	Rel32RelaxableREX = object.Rel32 | 2*object.TargetForm
)

// Arch describes those fields, all of which are 32 signed bits.
var Arch = &object.Arch{
	Fields: []object.Field{1: {Parts: [2]object.BitRun{{Width: 32}}}, 2: {Parts: [2]object.BitRun{{Width: 32}}}},
	Trap:   0xcc, Nop: "\x90", DescribesThreadLocals: true,
}

// The DWARF numbers of the stack pointer and the return address.
const stackPointer, returnAddress = 7, 16

// Frames says that a call leaves the return address on top of the stack.
var Frames = &unwind.Convention{DataFactor: -8, ReturnAddress: returnAddress, Initial: []unwind.Event{
	{Op: unwind.DefineCFA, Register: stackPointer, Value: 8},
	{Op: unwind.Save, Register: returnAddress, Value: -8},
}}

// The forms of relax.Branch. The Code of a conditional one is its condition.
const (
	JumpForm = iota
	ConditionalForm
)

const shortBranch, longJump, longConditional = 2, 5, 6

// Branches describes jmp and jcc, whose distances are 8 or 32 bits and count from their ends.
var Branches = relax.ISA{
	Forms: []relax.Form{
		JumpForm: {
			ShortSize: shortBranch, Least: shortBranch + math.MinInt8, Most: shortBranch + math.MaxInt8,
			LongSize: longJump, Kind: object.Rel32, FieldOffset: 1, Origin: longJump,
		},
		ConditionalForm: {
			ShortSize: shortBranch, Least: shortBranch + math.MinInt8, Most: shortBranch + math.MaxInt8,
			LongSize: longConditional, Kind: object.Rel32, FieldOffset: 2, Origin: longConditional,
		},
	},
	AppendBranch: appendBranch,
	AppendNops:   encode.AppendNops,
}

func appendBranch(dst []byte, b relax.Branch, long bool, distance int64) []byte {
	switch {
	case b.Form == JumpForm && !long:
		return append(dst, 0xeb, byte(distance-shortBranch))
	case !long:
		return append(dst, 0x70|byte(b.Code), byte(distance-shortBranch))
	case b.Form == JumpForm:
		return binary.LittleEndian.AppendUint32(append(dst, 0xe9), uint32(distance-longJump))
	}
	return binary.LittleEndian.AppendUint32(append(dst, 0x0f, 0x80|byte(b.Code)), uint32(distance-longConditional))
}
