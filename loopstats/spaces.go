package loopstats

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// BySpace splits the traffic of one thread of a GPU by address space. It is zero for other code.
type BySpace struct {
	// Generic is traffic whose space is only known when it runs.
	Generic int32 `json:"generic,omitzero"`
	Global  int32 `json:"global,omitzero"`
	Shared  int32 `json:"shared,omitzero"`
	Const   int32 `json:"const,omitzero"`
	Local   int32 `json:"local,omitzero"`
	Param   int32 `json:"param,omitzero"`
}

const numSpaces = 6

// spaceNames is in the order of BySpace's fields.
var spaceNames = [numSpaces]string{"generic", "global", "shared", "const", "local", "param"}

func bySpace(n []int32) BySpace { return BySpace{n[0], n[1], n[2], n[3], n[4], n[5]} }

// All yields every address space and its figure, zero or not.
func (b BySpace) All(yield func(string, int32) bool) {
	for i, n := range [numSpaces]int32{b.Generic, b.Global, b.Shared, b.Const, b.Local, b.Param} {
		if !yield(spaceNames[i], n) {
			return
		}
	}
}

// Of returns the figure for the address space with that name.
func (b BySpace) Of(space string) int32 {
	for name, n := range b.All {
		if name == space {
			return n
		}
	}
	return 0
}

// addressSpace indexes spaceNames.
type addressSpace int32

// spaceOf returns the address space of a memory operand, if it is a GPU's.
func spaceOf(in *mc.Inst, operand int8) (none table.Optional[addressSpace]) {
	if operand < 0 || in.Operand(int(operand)).Segment() == 0 {
		return none
	}
	if i := slices.Index(spaceNames[:], in.Set().RegName(in.Operand(int(operand)).Segment())); i >= 0 {
		return table.Some(addressSpace(i))
	}
	return none
}
