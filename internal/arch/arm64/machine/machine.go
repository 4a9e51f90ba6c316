// Package machine is what AArch64 lowering and emission agree on: the units, the conditions, the
// pseudo-instructions that pass through the allocator, and how numbers are made.
//
// In the machine IR, a load or store in its Scaled mode may have any displacement, and any base: a
// register, a slot, or the program counter with a symbol. The emitter finds the instructions for it.
package machine

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// The units that have a part to play. Unit n is register xn, and unit V0+n is vn.
const (
	X0 mir.Unit = 0
	X1 mir.Unit = 1
	// StructResult points to a result in memory, and StaticChain is the nest argument.
	StructResult mir.Unit = 8
	StaticChain  mir.Unit = 15
	// The emitter may overwrite these two at any point, as may a linker's stub.
	Scratch, Scratch2 mir.Unit = 16, 17
	FP, LR, SP        mir.Unit = 29, 30, 31
	V0                mir.Unit = 32
)

// The two register files, and the vector registers whose low halves a callee preserves.
const (
	GeneralUnits mir.UnitSet = 1<<SP - 1
	VectorUnits  mir.UnitSet = 0xffffffff << V0
	HalfSaved    mir.UnitSet = 0xff00 << V0
)

// The classes of virtual register.
const (
	General mir.Class = iota
	Vector
	// LowVector is v0 to v15, and LowestVector v0 to v7.
	LowVector
	LowestVector
)

// StackAlign is the alignment that the stack pointer always has.
const StackAlign = 16

// Cond is a condition, as instructions encode it.
type Cond int32

// The conditions. Each odd one is the opposite of the one before.
const (
	EQ Cond = iota
	NE
	HS
	LO
	MI
	PL
	VS
	VC
	HI
	LS
	GE
	LT
	GT
	LE
)

// Not returns the opposite condition.
func (c Cond) Not() Cond { return c ^ 1 }

// Operand returns the condition as an instruction's operand.
func (c Cond) Operand() mir.Operand { return mir.Imm(int32(c)) }

// Flags returns a value of the flags under which the condition holds, as ccmp takes it.
func (c Cond) Flags() mir.Operand {
	const n, z, carry, v = 8, 4, 2, 1
	return mir.Imm([...]int32{EQ: z, HS: carry, MI: n, VS: v, HI: carry, LT: n, LE: z}[c])
}

// Pseudo is the first operand of a mir.OpTarget instruction. Each may change the flags.
type Pseudo int32

const (
	// DynamicAlloca is: early def, use of a size that is a multiple of StackAlign, immediate alignment.
	// It lowers the stack pointer, and gives an address above the outgoing arguments.
	DynamicAlloca Pseudo = iota
	// DynamicOffset is: def. It gives the distance from the stack pointer up to the last DynamicAlloca.
	DynamicOffset
	// TLSCall is: reference, clobbers, def in X0. It calls the variable's descriptor for its offset from
	// the thread pointer, in the exact form that linkers rewrite.
	TLSCall
	// UpdateLoop is: Access, ir.AtomicOp, early def of the old value, pointer, operand.
	UpdateLoop
	// ExchangeLoop is: Access, early def of the old value, pointer, expected value, new value.
	ExchangeLoop
	// ExchangePairLoop is the same with no Access, and two registers for each value. It is sequentially consistent.
	ExchangePairLoop
)

// Operand returns the first operand of the pseudo-instruction.
func (p Pseudo) Operand() mir.Operand { return mir.Imm(int32(p)) }

// Access is the size and ordering of an atomic operation, and so the distance of its form from the first of its family.
type Access = mc.Opcode

// An Access is the logarithm of its bytes, with these bits.
const (
	SizeBits Access = 3
	Releases Access = 4
	Acquires Access = 8
)
