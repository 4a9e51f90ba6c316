// Package format says where an operand lies in an AArch64 instruction, and how its bits give its value.
//
// An instruction's mc.Desc.Encoding is an Encoding, each operand's Field is an index in a table of
// Field, and its Style is a Style. The encoder, decoder, printer and parser all work from those.
package format

// Size is the number of bytes in every instruction.
const Size = 4

// Encoding is an instruction's fixed bits, and above them the mask of those bits.
type Encoding uint64

// NewEncoding returns the encoding of the words that have these bits under the mask.
func NewEncoding(bits, mask uint32) Encoding { return Encoding(bits) | Encoding(mask)<<32 }

// Bits returns the instruction with zero in every field.
func (e Encoding) Bits() uint32 { return uint32(e) }

// Mask returns the bits that belong to no field.
func (e Encoding) Mask() uint32 { return uint32(e >> 32) }

// The places that most registers have, and those of an address.
const (
	BaseShift, IndexShift = 5, 16
	// OffsetShift is the place of a scaled displacement, and of the second register of a pair.
	// PairOffsetShift is that of a pair's displacement.
	OffsetShift, PairOffsetShift = 10, 15
	// ScaledIndex is the bit that shifts an index by the size of the access.
	ScaledIndex = 1 << 12
	// RegisterMask covers a register's number. The highest is the zero register or the stack pointer.
	RegisterMask = 31
)

// Piece is a run of bits.
type Piece struct{ Shift, Width uint8 }

// Field is the place and the meaning of an operand's bits. A memory operand's is that of its displacement.
type Field struct {
	// Pieces runs from the highest bits of the number to the lowest.
	Pieces [3]Piece
	Rule   Rule
	// Limit, if not zero, is the most that the bits may hold.
	Limit uint8
	Scale int16
	// Bias is added to the value or, for the rules that depend on it, is the width of the register.
	Bias int16
}

// Rule says how a field's bits give its value.
type Rule uint8

// The rules. In the comments, n is the number in the field.
const (
	Absent         Rule = iota // the operand has no bits
	Register                   // register n of the operand's class
	Even                       // the same, if n is even
	Twice                      // register n, in each of two pieces
	Following                  // the register Bias after n, which another operand has put in the field
	Unsigned                   // n*Scale + Bias
	Signed                     // the same, with n in two's complement
	Reversed                   // Bias - n*Scale
	Opposite                   // the opposite of condition n
	Bitmask                    // a repeated run of ones
	InverseBitmask             // its complement
	MovedBitmask               // a run that no movz or movn gives
	Wide                       // a halfword and its place
	InverseWide                // its complement
	LeftShift                  // the count of the shift that a bit-field move amounts to
	InsertAt                   // the lowest bit that a bit-field move writes
	InsertWidth                // how many bits it writes there
	ClearWidth                 // the same, with bit zero allowed as the place
	ExtractWidth               // how many bits it reads, when it writes from bit zero up
)

// RuleNames gives each rule's name in the description.
var RuleNames = [...]string{
	Unsigned: "unsigned", Signed: "signed", Reversed: "reversed", Opposite: "opposite", Bitmask: "bitmask",
	InverseBitmask: "inverse-bitmask", MovedBitmask: "moved-bitmask", Wide: "wide", InverseWide: "inverse-wide",
	LeftShift: "left-shift", InsertAt: "insert-at", InsertWidth: "insert-width", ClearWidth: "clear-width",
	ExtractWidth: "extract-width",
}

// Width returns the number of bits in the field.
func (f *Field) Width() uint8 { return f.Pieces[0].Width + f.Pieces[1].Width + f.Pieces[2].Width }

// Mask returns the bits of the field.
func (f *Field) Mask() uint32 { return f.scatter(1<<f.Width() - 1) }

func (f *Field) gather(word uint32) (n uint32) {
	for _, p := range f.Pieces {
		n = n<<p.Width | word>>p.Shift&(1<<p.Width-1)
	}
	return n
}

func (f *Field) scatter(n uint32) (word uint32) {
	if f.Pieces[1].Width == 0 {
		return n << f.Pieces[0].Shift
	}
	for i := len(f.Pieces) - 1; i >= 0; i-- {
		p := f.Pieces[i]
		word, n = word|n&(1<<p.Width-1)<<p.Shift, n>>p.Width
	}
	return word
}

// rotation returns the first immediate of a bit-field move, on which the meaning of the second depends.
func rotation(word uint32) int64 { return int64(word >> 16 & 63) }

// Get returns the field's value in a word, and whether the bits are valid. A register's value is its number.
func (f *Field) Get(word uint32) (value int64, ok bool) {
	n, bias, width := int64(f.gather(word)), int64(f.Bias), f.Width()
	switch f.Rule {
	case Even:
		return n, n&1 == 0
	case Twice:
		return n & RegisterMask, n>>5 == n&RegisterMask
	case Following:
		return (n + bias) & RegisterMask, true
	case Unsigned:
		return n*int64(f.Scale) + bias, f.Limit == 0 || n <= int64(f.Limit)
	case Signed:
		return n << (64 - width) >> (64 - width) * int64(f.Scale), true
	case Reversed:
		return bias - n*int64(f.Scale), true
	case Opposite:
		return n ^ 1, n < firstAlways
	case Bitmask, InverseBitmask, MovedBitmask:
		mask, ok := DecodeBitmask(uint32(n), int(bias))
		if f.Rule == InverseBitmask {
			mask = ^mask
		}
		return signExtend(mask, bias), ok && (f.Rule != MovedBitmask || !isWide(mask, bias) && !isWide(^mask, bias))
	case Wide, InverseWide:
		halfword, place := uint64(n&0xffff), n>>16
		moved := halfword << (16 * place)
		ok = halfword != 0 || place == 0
		if f.Rule == InverseWide {
			moved, ok = ^moved, ok && !isWide(^moved, bias)
		}
		return signExtend(moved, bias), ok
	case LeftShift:
		last := n & (bias - 1)
		return bias - 1 - last, last+1 == rotation(word)
	case InsertAt:
		return -n & (bias - 1), true
	case InsertWidth, ClearWidth:
		return n + 1, n < rotation(word) || f.Rule == ClearWidth && rotation(word) == 0
	case ExtractWidth:
		return n - rotation(word) + 1, n >= rotation(word)
	}
	return n, true
}

// firstAlways is the lower of the two conditions that always hold, which have no opposite.
const firstAlways = 14

// Put returns a word with a value added to its empty field, and whether the field can hold the value.
// The fields of earlier operands must be in place.
func (f *Field) Put(word uint32, value int64) (_ uint32, ok bool) {
	n, bias, width := value, int64(f.Bias), f.Width()
	ok = true
	switch f.Rule {
	case Absent:
		return word, true
	case Even:
		ok = n&1 == 0
	case Twice:
		n |= n << 5
	case Following:
		held, _ := f.Get(word)
		return word, held == value
	case Unsigned:
		n, ok = f.unscale(value - bias)
		ok = ok && (f.Limit == 0 || n <= int64(f.Limit))
	case Signed:
		n, ok = f.unscale(value)
		ok = ok && (width == 0 && n == 0 || n<<(64-width)>>(64-width) == n)
		n &= 1<<width - 1
	case Reversed:
		n, ok = f.unscale(bias - value)
	case Opposite:
		n, ok = n^1, n < firstAlways
	case Bitmask, InverseBitmask, MovedBitmask:
		if f.Rule == InverseBitmask {
			value = ^value
		}
		bits, valid := EncodeBitmask(uint64(value), int(bias))
		n, ok = int64(bits), valid && fitsRegister(value, bias)
	case Wide, InverseWide:
		if f.Rule == InverseWide {
			value = ^value
		}
		n, ok = encodeWide(uint64(value), bias)
		ok = ok && fitsRegister(value, bias)
	case LeftShift:
		n, ok = (-value&(bias-1))*bias|(bias-1-value), uint64(value) < uint64(bias)
	case InsertAt:
		n, ok = -value&(bias-1), uint64(value) < uint64(bias)
	case InsertWidth, ClearWidth:
		n, ok = value-1, rotation(word) == 0 || value <= rotation(word)
	case ExtractWidth:
		n, ok = rotation(word)+value-1, value > 0
	}
	return word | f.scatter(uint32(n)), ok && uint64(n)>>width == 0
}

func (f *Field) unscale(value int64) (n int64, exact bool) {
	if f.Scale == 1 {
		return value, true
	}
	return value / int64(f.Scale), value%int64(f.Scale) == 0
}
