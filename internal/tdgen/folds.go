package tdgen

import (
	"slices"

	"github.com/lathe-ir/lathe/mc"
)

// Kinship says how the encodings of a register form and a memory form are related.
type Kinship uint8

// The degrees of kinship, from none to the closest.
const (
	// Unrelated forms cannot stand in for each other.
	Unrelated Kinship = iota
	// Cousins have different opcodes. They pair up only if the memory is the size of the register.
	Cousins
	// Twins differ only in naming a register or memory.
	Twins
)

// deriveFolds finds, for each register operand, the instruction that is spelled
// the same with memory in its place.
func (b *builder) deriveFolds() {
	memoryForms := map[string][]*Instruction{}
	var registerForms []*Instruction
	for _, in := range b.added {
		switch {
		case in.Desc.Is(mc.Pseudo|mc.DecodeOnly) || !in.Bool("isMemoryFoldable"):
		case slices.ContainsFunc(in.Operands, func(o Operand) bool { return o.Kind == mc.Memory }):
			memoryForms[in.shape(-1)] = append(memoryForms[in.shape(-1)], in)
		default:
			registerForms = append(registerForms, in)
		}
	}
	for _, in := range registerForms {
		folds := b.set.Desc(in.Opcode).Folds[:]
		for i := len(in.Operands) - 1; i >= 0 && len(folds) > 0; i-- {
			if o := &in.Operands[i]; o.Kind != mc.Register || o.IsTiedInput() {
				continue
			}
			if fold := b.bestFold(in, i, memoryForms[in.shape(i)]); fold.Opcode != 0 {
				folds[0], folds = fold, folds[1:]
			}
		}
	}
}

// shape is the instruction's last dialect, which has no size suffixes, with each
// operand reduced to its kind. The operand `replaced` counts as memory.
func (in *Instruction) shape(replaced int) string {
	var shape []byte
	for _, c := range []byte(in.Syntax[1]) {
		if c < mc.OperandMark {
			shape = append(shape, c)
			continue
		}
		i := int(c - mc.OperandMark)
		kind := in.Operands[i].Kind
		if replaced >= 0 && (i == replaced || int(in.Operands[i].Tie) == replaced) {
			kind = mc.Memory
		}
		shape = append(shape, mc.OperandMark+byte(kind))
	}
	return string(shape)
}

func (b *builder) bestFold(in *Instruction, operand int, candidates []*Instruction) (best mc.Fold) {
	closest := Unrelated
	size := b.set.Class(in.Operands[operand].Class).Bytes
	for _, candidate := range candidates {
		kinship := b.target.Kinship(&in.Desc, &candidate.Desc)
		memory, ok := replaces(in, operand, candidate)
		if !ok || kinship <= closest || memory.Bytes > size || in.Desc.Implicit != candidate.Desc.Implicit {
			continue
		}
		// A load may take just the part of the register that matters. A store may not.
		if memory.Bytes == size || kinship == Twins && memory.Role == mc.Read {
			closest, best = kinship, mc.Fold{Opcode: candidate.Opcode, Operand: uint8(operand), Align: memory.Align}
		}
	}
	return best
}

// replaces reports whether candidate has in's operands with memory in place of one, and returns that memory.
func replaces(in *Instruction, operand int, candidate *Instruction) (memory mc.OperandDesc, ok bool) {
	register := in.Operands[operand]
	role := register.Role
	if register.Tie >= 0 {
		role = mc.ReadWrite
	}
	rest := candidate.Operands
	for i, o := range in.Operands {
		if i == int(register.Tie) {
			continue
		}
		if len(rest) == 0 {
			return memory, false
		}
		other := rest[0].OperandDesc
		rest = rest[1:]
		if i == operand {
			memory = other
		} else if o.Kind != other.Kind || o.Class != other.Class || o.Role != other.Role || o.Bytes != other.Bytes ||
			(o.Tie < 0) != (other.Tie < 0) || o.Kind == mc.Immediate && o.Type != other.Type {
			return memory, false
		}
	}
	// A mask keeps other lanes in memory than it does in a register.
	maskedStore := role != mc.Read && in.Desc.Predicate >= 0
	return memory, len(rest) == 0 && memory.Kind == mc.Memory && memory.Role == role && !maskedStore
}
