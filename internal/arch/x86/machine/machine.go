// Package machine is what x86 lowering and emission agree on: the units, the condition codes and the
// pseudo-instructions that pass through the allocator.
package machine

import "github.com/lathe-ir/lathe/internal/codegen/mir"

// The units, in the order of their encodings.
const (
	RAX mir.Unit = iota
	RCX
	RDX
	RBX
	RSP
	RBP
	RSI
	RDI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
	XMM0
)

// The register files. The upper vector registers and the mask registers take turns with an extension's.
const (
	GeneralUnits     mir.UnitSet = 0xffff
	VectorUnits      mir.UnitSet = 0xffff << XMM0
	UpperVectorUnits mir.UnitSet = 0xffff << 40
	MaskUnits        mir.UnitSet = 0x7f << 57
)

// The classes of virtual register.
const (
	General mir.Class = iota
	Vector
	Mask
	// These two are parts of General, for inline assembly: a to d, and the first eight.
	WithHighByte
	WithoutREX
	// WithoutEVEX is the first sixteen of Vector.
	WithoutEVEX
	// FirstExtension is the class of an extension's first file. Its other files follow, and then their parts.
	FirstExtension
)

// The segments that an address can name.
const (
	FS mir.AddressSpace = iota + 1
	GS
)

// StackAlign is the alignment of the stack pointer at a call.
const StackAlign = 16

// Cond is a condition code, as instructions encode it.
type Cond int32

// The conditions. Each odd one is the opposite of the one before.
const (
	Overflow Cond = iota
	NoOverflow
	Below
	AboveOrEqual
	Equal
	NotEqual
	BelowOrEqual
	Above
	Sign
	NoSign
	Parity
	NoParity
	Less
	GreaterOrEqual
	LessOrEqual
	Greater
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Operand returns the condition as an instruction's operand.
func (c Cond) Operand() mir.Operand { return mir.Imm(int32(c)) }

// Pseudo is the first operand of a mir.OpTarget instruction.
type Pseudo int32

const (
	// DynamicAlloca is: early def, use of a size that is a multiple of StackAlign, immediate
	// alignment. It lowers the stack pointer, with probes if the frame asks for them, and gives an
	// address above the outgoing arguments. It changes the flags.
	DynamicAlloca Pseudo = iota
	// DynamicOffset is: def. It gives the distance from the stack pointer up to the last DynamicAlloca.
	DynamicOffset
	// VectorSelect is: def tied to the next, use, use, condition. It copies the second use to the
	// def if the flags meet the condition, with a short branch.
	VectorSelect
	// TLSCall is: reference with the variant TLSGD, TLSLD or TLSDESC, clobbers, def in RAX. It is the call
	// of __tls_get_addr or of a descriptor's function, in the exact form that linkers rewrite.
	TLSCall
	// Setjmp is: immediate that asks to keep the shadow stack in step, use of a buffer in RDI, clobbers, def in RAX. It keeps the frame pointer, an address
	// and the stack pointer in the buffer and gives zero. A Longjmp comes back to it and gives one.
	Setjmp
	// Longjmp is: such an immediate, use of such a buffer in RDI.
	Longjmp
)

// Operand returns the first operand of the pseudo-instruction.
func (p Pseudo) Operand() mir.Operand { return mir.Imm(int32(p)) }
