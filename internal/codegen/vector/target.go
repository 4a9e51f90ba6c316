package vector

import "github.com/lathe-ir/lathe/ir"

// Target describes a target's vector registers. The zero value has none.
//
// On a legal type the selector must take load, store, phi, freeze, bitcast to another vector, select
// on one condition and shufflevector. It must take extractelement at a constant index in the first
// segment, and insertelement into one segment; Selects says whether that is one instruction. The low 2 to 8
// bytes of a register appear as a shorter vector, which a shufflevector makes or widens, as the operand
// or result of a conversion. Those of 4 or 8 bytes are loaded and stored too.
type Target struct {
	// Widths are the sizes in bits of the registers, which hold every integer and float of 8 to 64 bits. Each
	// is twice the one before. The selector must take add, sub, and, or and xor on a segment, and
	// [rewrite.CompareEqual] and [rewrite.CompareGreater] on its lanes of up to 32 bits.
	Widths []int
	// SegmentBits is the width within which lanes move cheaply. Zero means the least of Widths.
	// A narrower type is loaded, stored and passed as it is. Any other operation on it stays if Selects
	// takes it, and is otherwise done on a whole segment.
	SegmentBits int
	// ShufflesBytes says that any shuffle of one segment is cheap.
	ShufflesBytes bool
	// PermutesBits, if not zero, is the narrowest element for which any shuffle of two registers is cheap.
	PermutesBits int
	// ResizesByHalves says that lanes are best extended and truncated by a factor of two at a time, with the
	// conversion between half a register and a whole one.
	ResizesByHalves bool
	// MaskLanes, if not zero, is the most lanes of a mask register. An <N x i1> of a power of two lanes up to that
	// is then legal, and is passed as lanes all the same. The selector must take phi, freeze, and, or and xor on it,
	// bitcast to and from an integer of 8 bits or more, and a shufflevector that takes one run of lanes or
	// joins two halves. Selects must take icmp and select on the widest register of i32 and of i64.
	MaskLanes int
	// Extra lists further legal types. They need only load, store and phi.
	Extra []*ir.Type
	// Selects reports whether the selector takes an operation, named by its opcode or by its
	// intrinsic's base name, with a result and a first operand of those types. Any operation that
	// is not required above is optional. [rewrite.Internal] says which of its own come in groups.
	Selects func(operation string, result, first *ir.Type) bool
}

// MaxBits returns the size of the widest register, or zero if there is none.
func (t *Target) MaxBits() int {
	if len(t.Widths) == 0 {
		return 0
	}
	return t.Widths[len(t.Widths)-1]
}

// MinBits returns the size of a segment, which is the narrowest register that takes every operation.
func (t *Target) MinBits() int {
	if t.SegmentBits == 0 && len(t.Widths) > 0 {
		return t.Widths[0]
	}
	return t.SegmentBits
}
