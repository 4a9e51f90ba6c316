// Package format gives meaning to the parts of an mc descriptor that are left
// to the target: an instruction's Encoding, and an operand's Field and Style.
//
// The spec package fills them in from the description. The encoder, decoder and
// printer read them.
package format

import "strconv"

// Space is the kind of prefix that an instruction's opcode comes after.
type Space uint8

// The opcode spaces.
const (
	Legacy Space = iota
	VEX
	XOP
	EVEX
)

func (s Space) String() string { return [...]string{"legacy", "VEX", "XOP", "EVEX"}[s&3] }

// Prefix is the prefix that is part of an opcode, numbered as in VEX.pp.
type Prefix uint8

// The mandatory prefixes.
const (
	NoPrefix Prefix = iota
	Prefix66
	PrefixF3
	PrefixF2
)

// Byte returns the prefix as legacy instructions spell it, or 0.
func (p Prefix) Byte() byte { return "\x00\x66\xf3\xf2"[p&3] }

// ModRM says what follows the opcode byte.
type ModRM uint8

// The uses of the ModRM byte.
const (
	NoModRM ModRM = iota
	RegisterModRM
	MemoryModRM
	FixedModRM
)

// Encoding is mc.Desc.Encoding: the fields of Parts, and the flags below.
type Encoding uint64

// The flags of an Encoding.
const (
	W             Encoding = 1 << (flagShift + iota) // REX.W, VEX.W or EVEX.W is set
	IgnoresW                                         // W may be either
	IgnoresLength                                    // the vector length may be any
	Data16                                           // 66 makes the operation 16 bits wide
	Address32                                        // 67 is part of the opcode
	ExtendsOpcode                                    // ModRM.reg is part of the opcode
	AddsRegister                                     // the opcode's low three bits name a register
	AddsCondition                                    // the opcode's low four bits are a condition
	UsesVVVV                                         // an operand is in vvvv
	UsesIs4                                          // an operand is in the immediate byte
	VSIB                                             // the memory operand has a vector index
	Masked                                           // EVEX.aaa names a write mask
	Zeroing                                          // EVEX.z is set
	EVEXB                                            // broadcast, rounding or no exceptions
	ExplicitVEX                                      // spelled with {vex}
	Fallback                                         // yields to any other instruction with its bytes
	Lenient                                          // decodes with prefixes that it does not need
)

const (
	mapShift         = 8
	prefixShift      = 12
	spaceShift       = 14
	modRMBitsShift   = 16
	modRMShift       = 24
	lengthShift      = 26
	disp8Shift       = 28
	accumulatorShift = 32
	flagShift        = 40
	placesShift      = 57
)

// Parts is an Encoding taken apart. Each field has a method of its name on Encoding.
type Parts struct {
	Opcode      byte
	Map         uint8
	Prefix      Prefix
	Space       Space
	ModRM       ModRM
	ModRMBits   byte
	Length      uint8
	Disp8Shift  uint8
	Accumulator byte
	Places      Places
	Flags       Encoding
}

// Encoding packs the parts.
func (p Parts) Encoding() Encoding {
	return p.Flags | Encoding(p.Opcode) | Encoding(p.Map)<<mapShift | Encoding(p.Prefix)<<prefixShift |
		Encoding(p.Space)<<spaceShift | Encoding(p.ModRMBits)<<modRMBitsShift | Encoding(p.ModRM)<<modRMShift |
		Encoding(p.Length)<<lengthShift | Encoding(p.Disp8Shift)<<disp8Shift | Encoding(p.Accumulator)<<accumulatorShift |
		Encoding(p.Places)<<placesShift
}

// Has reports whether any of the flags is set.
func (e Encoding) Has(flags Encoding) bool { return e&flags != 0 }

// Opcode returns the opcode byte, before any register or condition is added.
func (e Encoding) Opcode() byte { return byte(e) }

// WithOpcode returns the encoding with another opcode byte.
func (e Encoding) WithOpcode(opcode byte) Encoding { return e&^0xff | Encoding(opcode) }

// Map returns the opcode map: 0 for one byte, 1 for 0F, 2 for 0F 38, 3 for 0F 3A.
func (e Encoding) Map() uint8 { return uint8(e >> mapShift & 15) }

// MapName spells the opcode map as the bytes that choose it, or else by its number.
func (e Encoding) MapName() string {
	if names := [...]string{"", "0F", "0F 38", "0F 3A"}; int(e.Map()) < len(names) {
		return names[e.Map()]
	}
	return "MAP" + strconv.Itoa(int(e.Map()))
}

// Prefix returns the prefix that is part of the opcode.
func (e Encoding) Prefix() Prefix { return Prefix(e >> prefixShift & 3) }

// Space returns the kind of prefix that the opcode comes after.
func (e Encoding) Space() Space { return Space(e >> spaceShift & 3) }

// ModRM returns what follows the opcode byte.
func (e Encoding) ModRM() ModRM { return ModRM(e >> modRMShift & 3) }

// ModRMBits returns the bits of the ModRM byte that belong to the opcode, in their places.
func (e Encoding) ModRMBits() byte { return byte(e >> modRMBitsShift) }

// Length returns the vector length: 0 for 128 bits, 1 for 256, 2 for 512.
func (e Encoding) Length() uint8 { return uint8(e >> lengthShift & 3) }

// Disp8Shift returns the logarithm of the scale of an 8-bit displacement.
func (e Encoding) Disp8Shift() uint8 { return uint8(e >> disp8Shift & 15) }

// Accumulator returns the opcode of the shorter form for AL, AX, EAX or RAX, or 0.
func (e Encoding) Accumulator() byte { return byte(e >> accumulatorShift) }

// Places returns where the operands of a plain form are, or 0 if the form is not plain.
func (e Encoding) Places() Places { return Places(e >> placesShift) }

// SameOpcode reports whether two encodings differ at most in whether ModRM names
// a register or memory.
func (e Encoding) SameOpcode(other Encoding) bool {
	const ignored = 3<<modRMShift | 15<<disp8Shift | 0xff<<accumulatorShift | 0x7f<<placesShift
	return (e^other)&^ignored == 0
}
