package object

import (
	"encoding/binary"
	"math/bits"

	"github.com/lathe-ir/lathe/mc"
)

// Reloc asks for Symbol - Minus + Addend in a field, whose bits are zero.
type Reloc struct {
	Offset int64
	Addend int64
	Symbol SymbolID
	// Minus is zero, or lies in the section of Symbol or of the field. Only plain absolute kinds have one.
	Minus   SymbolID
	Kind    RelocKind
	Variant mc.Variant
}

// RelocKind is the shape of a field that holds an address: one of the plain kinds below, or a kind that a target
// makes from one of them, such as Rel32 | 3*TargetForm.
type RelocKind uint8

// The plain kinds, which fill whole bytes. A relative one has its own address subtracted.
const (
	Abs8 RelocKind = iota
	Abs16
	Abs32
	Abs64
	Rel8
	Rel16
	Rel32
	Rel64
	// TargetForm, times an index in Arch.Fields, turns a plain kind into one of the target's.
	TargetForm
	// Marker changes no bytes: it only tells the linker about an instruction.
	Marker = 31 * TargetForm
)

// FieldKind returns the plain kind for a field of 1, 2, 4 or 8 bytes.
func FieldKind(size int, relative bool) RelocKind {
	kind := RelocKind(bits.TrailingZeros(uint(size)))
	if relative {
		kind |= Rel8
	}
	return kind
}

// Size returns the number of bytes that hold the field.
func (k RelocKind) Size() int {
	if k == Marker {
		return 0
	}
	return 1 << (k % Rel8)
}

// Relative reports whether the field's own address is subtracted.
func (k RelocKind) Relative() bool { return k&Rel8 != 0 }

// Plain returns the plain kind of the same size and relativity. A Marker stays one.
func (k RelocKind) Plain() RelocKind {
	if k == Marker {
		return k
	}
	return k % TargetForm
}

// IsPlain reports whether k is one of the kinds that all targets have.
func (k RelocKind) IsPlain() bool { return k < TargetForm }

// Arch is what the neutral layer must know of an instruction set. A nil one has only the plain kinds.
type Arch struct {
	// Fields describes the target's kinds of field. Its first entry is unused.
	Fields []Field
	// Trap fills the gaps in code.
	Trap byte
	// Nop is the shortest instruction that does nothing.
	Nop string
	// DescribesThreadLocals says that debug information can hold the offset of a thread-local variable.
	DescribesThreadLocals bool
}

// Field says how a value is packed into an instruction.
type Field struct {
	// Parts are the runs of bits that hold the value, its lowest bits first.
	Parts [2]BitRun
	// Shift is the number of the value's low bits that are left out. With Aligned, they must be zero.
	Shift   uint8
	Aligned bool
	// Paged says that the address and the field's place are each rounded down by Shift before they are subtracted.
	Paged bool
	Range Range
}

// BitRun is Width bits of an instruction, from bit At up.
type BitRun struct{ At, Width uint8 }

// Range says which values fit in a field.
type Range uint8

// The ranges.
const (
	Signed Range = iota
	Unsigned
	SignedOrUnsigned
	Truncated // any value, since another field holds its higher bits
)

// Field returns the description of any kind of field.
func (a *Arch) Field(kind RelocKind) Field {
	switch {
	case kind == Marker:
		return Field{Range: Truncated}
	case !kind.IsPlain():
		return a.Fields[kind/TargetForm]
	case kind.Relative():
		return Field{Parts: [2]BitRun{{Width: uint8(8 * kind.Size())}}, Range: Signed}
	}
	return Field{Parts: [2]BitRun{{Width: uint8(8 * kind.Size())}}, Range: SignedOrUnsigned}
}

// Fill puts a value in the field that starts code, whose own address is place, and reports whether it fits.
func (a *Arch) Fill(code []byte, kind RelocKind, value, place int64) bool {
	f := a.Field(kind)
	low := int64(1)<<f.Shift - 1
	if f.Paged {
		value, place = value&^low, place&^low
	}
	if kind.Relative() {
		value -= place
	}
	if f.Aligned && value&low != 0 || !f.Range.holds(value>>f.Shift, f.Parts[0].Width+f.Parts[1].Width) {
		return false
	}
	var bytes [8]byte
	code = code[:kind.Size()]
	copy(bytes[:], code)
	word, rest := binary.LittleEndian.Uint64(bytes[:]), uint64(value>>f.Shift)
	for _, part := range f.Parts {
		mask := uint64(1)<<part.Width - 1
		word, rest = word&^(mask<<part.At)|rest&mask<<part.At, rest>>part.Width
	}
	binary.LittleEndian.PutUint64(bytes[:], word)
	copy(code, bytes[:])
	return true
}

func (r Range) holds(value int64, width uint8) bool {
	signed, unsigned := value<<(64-width)>>(64-width) == value, uint64(value)>>width == 0
	return r == Truncated || signed && r != Unsigned || unsigned && r != Signed
}
