package dataflow

import (
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// acrossShuffle returns the type that integers of type elem, on one side of instruction v, have on its other side.
// A shuffle that takes them apart works on narrower ones: it is how compilers truncate and extend vectors.
func (f *Function) acrossShuffle(v Value, elem mc.Type) mc.Type {
	if !f.isInst(v) || elem.Kind() != mc.KindInt {
		return elem
	}
	in := &f.code.Insts[v].Inst
	trait := &f.machine.Traits[in.Opcode()]
	if trait.Lane == 0 || trait.Lane.Bytes() >= elem.Bytes() {
		return elem
	}
	var picks []byte // the source lane of each lane
	switch trait.Shuffle {
	case routine.ByImmediate:
		control := byte(in.Operand(in.NumOperands() - 1).Imm())
		picks = []byte{control & 3, control >> 2 & 3, control >> 4 & 3, control >> 6}
	case routine.ByBytes:
		if picks = f.constantOf(v, int(trait.Selector.Index())); picks == nil {
			return elem
		}
	default:
		return trait.Lane
	}
	group := elem.Bytes() / trait.Lane.Bytes()
	for group > 1 && !keepsTogether(picks, group) {
		group /= 2
	}
	return mc.MakeType(mc.KindInt, group*trait.Lane.Bits(), 1)
}

// keepsTogether reports whether each group of lanes is made of all the lanes of one group, in any order, as in a
// byte swap. A group may also be all zeros, which a pick with its top bit set asks for.
func keepsTogether(picks []byte, group int) bool {
	const zero = 0x80
	for ; len(picks) >= group; picks = picks[group:] {
		seen, zeros := 0, 0
		for _, pick := range picks[:group] {
			if pick >= zero {
				zeros++
			} else if int(pick)/group == int(picks[0])/group {
				seen |= 1 << (int(pick) % group)
			}
		}
		if zeros != group && seen != 1<<group-1 {
			return false
		}
	}
	return true
}

// constantOf returns the first 16 bytes of the constant that an operand holds or was loaded from, or nil.
func (f *Function) constantOf(v Value, operand int) []byte {
	const maxCopies, length = 4, 16
	constants, ok := f.code.Source.(routine.Constants)
	for copies := 0; ok && copies < maxCopies; copies++ {
		if f.code.Insts[v].Operand(operand).Kind() == mc.Memory {
			data := constants.Constant(int32(v), operand)
			return data[:min(len(data), length, int(f.code.Insts[v].OperandDesc(operand).Bytes))]
		}
		if v = f.valueOf(v, operand); !f.isInst(v) {
			break
		}
		in := &f.code.Insts[v].Inst
		operation := in.Desc().Operation
		operand, ok = 1, (operation == mc.OpMove || operation == mc.OpBroadcast) && in.NumOperands() == 2
	}
	return nil
}

// valueOf returns the value that an instruction reads from a register operand, or else its own.
func (f *Function) valueOf(inst Value, operand int) Value {
	for _, use := range f.inputsOf(inst) {
		if int(use.operand) == operand {
			return use.value
		}
	}
	return inst
}

// madeThrough returns the type of the result of v, which moves bits of type elem.
func (f *Function) madeThrough(v Value, elem mc.Type) mc.Type {
	if !f.isInst(v) {
		return elem
	}
	trait := &f.machine.Traits[f.code.Insts[v].Opcode()]
	if trait.Shuffle != routine.Interleaving || elem != trait.Lane {
		return f.acrossShuffle(v, elem)
	}
	// Lanes that are interleaved with zeros or with their signs become twice as wide.
	if inputs := f.inputsOf(v); len(inputs) == 2 && f.isZerosOrSigns(inputs[1].value) {
		return mc.MakeType(mc.KindInt, 2*elem.Bits(), 1)
	}
	return elem
}

func (f *Function) isZerosOrSigns(v Value) bool {
	return f.isInst(v) && (f.is(v, idiom) || f.code.Insts[v].Desc().Operation == mc.OpCompare)
}
