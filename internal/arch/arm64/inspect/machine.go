// Package inspect tells the loop analysis what it must know of AArch64, for binaries and for compiled code.
package inspect

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/costs"
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// Machine describes the instruction set under the standard calling convention.
func Machine() *routine.Machine { return described.Get() }

var described = lazy.Value[*routine.Machine]{Make: func() *routine.Machine {
	m := &routine.Machine{
		Set: &isa.Set, StackPointer: isa.SP, FramePointer: isa.X29, Flags: isa.NZCV,
		Arguments: []mc.Reg{isa.X0, isa.X1, isa.X2, isa.X3, isa.X4, isa.X5, isa.X6, isa.X7},
		Results:   []mc.Reg{isa.X0, isa.X1, isa.V0, isa.V1, isa.V2, isa.V3},
		Traits:    make([]routine.Trait, len(isa.Set.Descs)), Costs: &costs.Table,
	}
	for op := mc.FirstTargetOpcode; int(op) < len(m.Traits); op++ {
		trait, desc := &m.Traits[op], isa.Set.Desc(op)
		if desc.MovesBitsOnly() {
			*trait = moveTrait(op)
		} else if desc.Type.Kind() == mc.KindInt && !desc.Type.IsVector() {
			trait.Form = formOf(isa.Set.Name(op))
		}
		trait.Writeback, trait.Traps = writebackOf(op), op == isa.BRK
	}
	return m
}}

func writebackOf(op mc.Opcode) routine.Writeback {
	if operands := isa.Set.Operands(op); len(operands) > 0 && operands[len(operands)-1].Kind == mc.Memory {
		switch format.Style(operands[len(operands)-1].Style) {
		case format.PreIndex:
			return routine.BeforeAccess
		case format.PostIndex, format.PostSize, format.PostRegister:
			return routine.AfterAccess
		}
	}
	return routine.NoWriteback
}

// formOf takes the name of a record of scalar integer arithmetic, such as SUBSXrlsl: an operation, a width, and operands.
func formOf(name string) routine.Form {
	width := strings.LastIndexAny(name, "WX")
	sum, difference := routine.Opaque, routine.Opaque
	switch name[width+1:] {
	case "rr", "ri":
		sum, difference = routine.Sum, routine.Difference
	case "ri12":
		sum, difference = routine.HighSum, routine.HighDifference
	case "rlsl", "ruxtw", "rsxtw", "ruxtx", "rsxtx":
		sum, difference = routine.ShiftedSum, routine.ShiftedDifference
	}
	switch name[:max(0, width)] {
	case "ADD", "ADDS":
		return sum
	case "SUB", "SUBS", "NEG", "NEGS":
		return difference
	case "LSL", "SBFIZ", "UBFIZ":
		return routine.ShiftLeft
	case "MUL", "SMULL", "UMULL":
		return routine.Product
	case "MADD", "SMADDL", "UMADDL":
		return routine.ProductSum
	}
	return routine.Opaque
}

// moveTrait takes a shuffle or a select, with a name such as UZP1_8h.
func moveTrait(op mc.Opcode) routine.Trait {
	mnemonic, shape, _ := strings.Cut(isa.Set.Name(op), "_")
	last := table.Some(int32(max(1, isa.Set.Desc(op).NumOperands()) - 1))
	var lane mc.Type
	if shape = strings.TrimLeft(shape, "12468"); shape != "" {
		lane = map[byte]mc.Type{'b': mc.I8, 'h': mc.I16, 's': mc.I32}[shape[0]]
	}
	switch {
	case mnemonic == "UZP1" || mnemonic == "UZP2":
		return routine.Trait{Lane: lane}
	case mnemonic == "ZIP1" || mnemonic == "ZIP2":
		return routine.Trait{Lane: lane, Shuffle: routine.Interleaving}
	case strings.HasPrefix(mnemonic, "TBL"), strings.HasPrefix(mnemonic, "TBX"):
		return routine.Trait{Selector: last, Indices: mc.I8}
	case mnemonic == "BSL":
		return routine.Trait{Selector: table.Some[int32](1)}
	case mnemonic == "BIT" || mnemonic == "BIF":
		return routine.Trait{Selector: last}
	}
	return routine.Trait{}
}
