package format

// The values of mc.OperandDesc.Field: where an operand is encoded.
const (
	FieldNone      = iota // nowhere: a tied input, or the operand of a string instruction
	FieldReg              // ModRM.reg
	FieldRM               // ModRM.rm, as a register
	FieldMemory           // ModRM.rm, with any SIB byte and displacement
	FieldVVVV             // the prefix's vvvv
	FieldOpcode           // the opcode's low three bits
	FieldCondition        // the opcode's low four bits
	FieldMask             // EVEX.aaa
	FieldRounding         // EVEX.L'L
	FieldIs4              // the high half of the immediate byte
	FieldImm4             // the low half of that byte
	FieldImmediate        // the next Bytes bytes
	FieldRelative         // the next Bytes bytes, as a distance from the instruction's end
	FieldOffset           // the next eight bytes, as an address
)

// NumFields exceeds every field's number.
const NumFields = 16

// The values of mc.OperandDesc.Style: how an operand is spelled. X86Operands.td
// uses the same numbers.
const (
	StylePlain       = iota
	StyleUnsigned    // an immediate that is decoded without its sign
	StyleByte        // one that is also printed without its sign
	StyleCondition   // o, no, b, ae...
	StyleSSECompare  // eq, lt, le, unord...
	StyleAVXCompare  // those and eq_uq, nge...
	StyleIntCompare  // eq, lt, le, neq...
	StyleXOPCompare  // lt, le, gt, ge...
	StyleRounding    // {rn-sae}...
	StyleUnsized     // memory that Intel syntax gives no size
	StyleSource      // (%rsi)
	StyleDestination // %es:(%rdi)
	StyleOffset      // an absolute 64-bit address
)

// Places sums up the operands of a plain form, so that the encoder need not look
// at their descriptors. A plain form is a legacy one with at most an operand in
// ModRM.reg, one in ModRM.rm or the opcode, an input tied to the first, and a last immediate.
type Places uint8

// The flags of Places. Below them are the two indexes.
const (
	Plain         Places = 16 << iota
	SecondIsTied         // to the first
	LastImmediate        // the last operand is an immediate
)

// Nowhere is the index of an operand that a plain form lacks.
const Nowhere = 3

// PlainPlaces returns the Places of a plain form with these operands in ModRM.reg and ModRM.rm.
func PlainPlaces(reg, rm int) Places { return Plain | Places(reg|rm<<2) }

// Reg returns the index of the operand in ModRM.reg.
func (p Places) Reg() int { return int(p & 3) }

// RM returns the index of the operand in ModRM.rm or in the opcode.
func (p Places) RM() int { return int(p >> 2 & 3) }
