// Package inspect tells the loop analysis what it must know of x86-64, for binaries and for compiled code.
package inspect

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/costs"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// NewMachine describes an x86-64 instruction set, which may be an extended one, under the System V ABI.
func NewMachine(set *mc.Set) *routine.Machine {
	if set == &isa.Set {
		return builtinMachine.Get()
	}
	return describe(set)
}

var builtinMachine = lazy.Value[*routine.Machine]{Make: func() *routine.Machine { return describe(&isa.Set) }}

func describe(set *mc.Set) *routine.Machine {
	m := &routine.Machine{
		Set: set, StackPointer: isa.RSP, FramePointer: isa.RBP, Flags: isa.EFLAGS, ProgramCounter: isa.RIP,
		Arguments: []mc.Reg{isa.RDI, isa.RSI, isa.RDX, isa.RCX, isa.R8, isa.R9},
		Results:   []mc.Reg{isa.RAX, isa.RDX, isa.XMM0, isa.XMM1},
		Traits:    make([]routine.Trait, len(set.Descs)),

		Costs: &costs.Table, HostCPU: subtarget.HostCore(), MergesBelow: 32,
		RegisterStack: []mc.Reg{isa.ST0, isa.ST1, isa.ST2, isa.ST3, isa.ST4, isa.ST5, isa.ST6, isa.ST7},
		AtomicPrefix:  isa.Lock, Repeats: repeats,
	}
	for op := mc.FirstTargetOpcode; int(op) < len(set.Descs); op++ {
		if desc := set.Desc(op); desc.MovesBitsOnly() {
			m.Traits[op] = moveTrait(set, op)
		} else if desc.Type.Kind() == mc.KindInt && !desc.Type.IsVector() {
			m.Traits[op].Form = formOf(set.Name(op))
		} else if desc.Type == mc.F80 {
			m.Traits[op] = stackTrait(set, op)
		}
	}
	return m
}

// formOf takes the name of a record of scalar integer arithmetic, such as ADD64ri8.
func formOf(name string) routine.Form {
	width := strings.IndexAny(name, "1368")
	switch operands := strings.TrimLeft(name[max(0, width):], "123468"); name[:max(0, width)] {
	case "ADD":
		return routine.Sum
	case "SUB", "NEG":
		return routine.Difference
	case "INC":
		return routine.Increment
	case "DEC":
		return routine.Decrement
	case "IMUL":
		if len(operands) > 1 {
			return routine.Product
		}
	case "SHL":
		if strings.HasSuffix(operands, "1") {
			return routine.Doubling
		}
		return routine.ShiftLeft
	}
	return routine.Opaque
}

// stackTrait says what an x87 instruction does to the register stack.
func stackTrait(set *mc.Set, op mc.Opcode) (trait routine.Trait) {
	mnemonic, _, _ := strings.Cut(set.Syntax(op, isa.Intel), "\t")
	switch {
	case strings.HasPrefix(mnemonic, "fld"), mnemonic == "fild", mnemonic == "fbld":
		return routine.Trait{Pops: -1}
	case strings.HasSuffix(mnemonic, "pp"):
		trait.Pops = 2
	case strings.HasSuffix(mnemonic, "p"), strings.HasSuffix(mnemonic, "compi"):
		trait.Pops = 1
	}
	trait.KeepsTop, trait.SwapsTop = strings.Contains(mnemonic, "st") || strings.Contains(mnemonic, "com"), mnemonic == "fxch"
	return trait
}

// moveTrait finds the input, if any, of a shuffle, blend or masked move that is not data.
func moveTrait(set *mc.Set, op mc.Opcode) routine.Trait {
	desc, operands := set.Desc(op), set.Operands(op)
	name := strings.TrimPrefix(set.Name(op), "V")
	is := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(name, prefix) {
				return true
			}
		}
		return false
	}
	count := int32(len(operands))
	if count < 2 {
		return routine.Trait{}
	}
	first, nextToLast, last := table.Some(int32(desc.NumDefs)), table.Some(count-2), table.Some(count-1)
	switch {
	case is("PSHUFD", "SHUFPS"), is("PERMILPS") && operands[count-1].Kind == mc.Immediate:
		return routine.Trait{Lane: mc.I32, Shuffle: routine.ByImmediate}
	case is("PSHUFLW", "PSHUFHW"):
		return routine.Trait{Lane: mc.I16, Shuffle: routine.ByImmediate}
	case operands[count-1].Kind == mc.Immediate:
	case is("PUNPCKLBW", "PUNPCKHBW"):
		return routine.Trait{Lane: mc.I8, Shuffle: routine.Interleaving}
	case is("PUNPCKLWD", "PUNPCKHWD"):
		return routine.Trait{Lane: mc.I16, Shuffle: routine.Interleaving}
	case is("PUNPCKLDQ", "PUNPCKHDQ", "UNPCKLPS", "UNPCKHPS"):
		return routine.Trait{Lane: mc.I32, Shuffle: routine.Interleaving}
	case is("PCOMPRESS", "PEXPAND"):
		return routine.Trait{Lane: indexType(name)}
	case desc.Operation == mc.OpGather || desc.Operation == mc.OpScatter:
		trait := routine.Trait{Indices: mc.I32}
		if strings.Contains(name, "ERQ") {
			trait.Indices = mc.I64
		}
		if desc.Predicate < 0 {
			trait.Selector = last
		}
		return trait
	case is("BLENDV", "PBLENDV") && len(set.ImplicitUses(op)) > 0:
		return routine.Trait{ImplicitSelector: true}
	case is("BLENDV", "PBLENDV", "MOVMSK", "PMOVMSK"):
		return routine.Trait{Selector: last}
	case is("MASKMOVP", "PMASKMOV"):
		return routine.Trait{Selector: nextToLast}
	case is("PSHUFB"):
		return routine.Trait{Selector: last, Indices: mc.I8, Lane: mc.I8, Shuffle: routine.ByBytes}
	case is("PERMILP"):
		return routine.Trait{Selector: last, Indices: indexType(name)}
	case is("PERMI2"):
		return routine.Trait{Selector: first, Indices: indexType(name), Lane: indexType(name)}
	case is("PERM"):
		return routine.Trait{Selector: nextToLast, Indices: indexType(name), Lane: indexType(name)}
	}
	return routine.Trait{}
}

// indexType returns the integer as wide as the elements of a permutation, from a name such as PERMT2PDZrr.
func indexType(name string) mc.Type {
	mnemonic := strings.TrimRight(name, "YZ12568bkmrz")
	switch {
	case strings.HasSuffix(mnemonic, "B"):
		return mc.I8
	case strings.HasSuffix(mnemonic, "W"):
		return mc.I16
	case strings.HasSuffix(mnemonic, "Q"), strings.HasSuffix(mnemonic, "PD"):
		return mc.I64
	}
	return mc.I32
}

// repeats reports whether an instruction is a string instruction with a repeat prefix.
func repeats(in *mc.Inst) bool {
	uses := in.ImplicitUses()
	return in.Prefixes&(isa.Rep|isa.RepNE) != 0 && len(uses) > 0 && uses[len(uses)-1] == isa.DF
}
