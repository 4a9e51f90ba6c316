package isa

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// Variants links an instruction that has no write mask to its other forms. A form that it lacks is zero.
type Variants struct {
	// EVEX does what a VEX instruction does, on any of the 32 registers. The other fields are those of an EVEX instruction.
	EVEX mc.Opcode
	// Masked takes the mask before the sources. It takes the old lanes before that, unless its result is already
	// tied, or is a mask or memory.
	Masked mc.Opcode
	// Zeroing takes the mask before the sources that are not tied.
	Zeroing mc.Opcode
	// Broadcast reads one element in place of the last source.
	Broadcast mc.Opcode
	// Rounding raises no exception, and takes a rounding mode as its last input if it rounds.
	Rounding mc.Opcode
	// Relaned gives the same bits, but a mask or a broadcast sees lanes of another width. These links make a ring.
	Relaned mc.Opcode
}

// VariantsOf returns the other forms of an instruction.
func VariantsOf(op mc.Opcode) Variants {
	if int(op) < len(variants) {
		return variants[op]
	}
	return Variants{}
}

// An Intrinsic is a function that one instruction does. td/AVX512Intrinsics.td explains the roles of its arguments.
type Intrinsic struct {
	Name, Roles string
	Form        mc.Opcode
}

// Intrinsics returns them all, in the order of their names.
func Intrinsics() []Intrinsic { return intrinsics[:] }

// LookupIntrinsic returns the first intrinsic of that name that a processor with those features has.
func LookupIntrinsic(name string, features mc.Features) (*Intrinsic, bool) {
	i, _ := slices.BinarySearchFunc(intrinsics[:], name, func(in Intrinsic, name string) int { return strings.Compare(in.Name, name) })
	for ; i < len(intrinsics) && intrinsics[i].Name == name; i++ {
		if features.HasAll(Set.Needs(intrinsics[i].Form)) {
			return &intrinsics[i], true
		}
	}
	return nil, false
}
