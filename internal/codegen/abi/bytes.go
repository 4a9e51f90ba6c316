package abi

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// A ByteRun is an unsigned integer that the program puts together from neighbouring bytes of memory.
type ByteRun struct {
	// Pointer is the address of the first byte. It may have any alignment.
	Pointer *ir.Value
	// Size is 2, 4 or 8.
	Size int
	// BigEndian says that the first byte is the most significant.
	BigEndian bool
}

// LoadedBytes reports whether the Root, an or, can be one load, as p[0]<<8 | p[1] can. Every instruction of the
// tree must have no other use, and no store or call may come between a load and the Root. One poison byte
// makes the whole or poison, so the wide load adds no poison.
func (l *Lowerer) LoadedBytes(or *ir.Instruction) (ByteRun, bool) {
	var loads [WordSize]*ir.Instruction
	size := or.Type().Bits() / 8
	if !l.placeBytes(or.Operand(0), 0, size, &loads) || !l.placeBytes(or.Operand(1), 0, size, &loads) {
		return ByteRun{}, false
	}
	for loads[size-1] == nil {
		size--
	}
	if size&(size-1) != 0 || loads[0] == nil {
		return ByteRun{}, false
	}
	base, lowest := analysis.StripOffsets(l.Layout, loads[0].Pointer())
	rising, falling := true, true
	for i, load := range loads[:size] {
		if load == nil {
			return ByteRun{}, false
		}
		root, offset := analysis.StripOffsets(l.Layout, load.Pointer())
		rising, falling = rising && root == base && offset == lowest+int64(i), falling && root == base && offset == lowest-int64(i)
	}
	if falling {
		return ByteRun{loads[size-1].Pointer(), size, true}, true
	}
	return ByteRun{loads[0].Pointer(), size, false}, rising
}

// placeBytes notes which load gives each byte of the result, for a value whose lowest byte goes to a place.
// A byte at limit or above would have been shifted out.
func (l *Lowerer) placeBytes(v *ir.Value, place, limit int, loads *[WordSize]*ir.Instruction) bool {
	inst := v.AsInstruction()
	if inst == nil || place >= limit {
		return false
	}
	switch limit = min(limit, place+v.Type().Bits()/8); inst.Opcode() {
	case ir.OpLoad:
		if v.Type() != ir.I8 || loads[place] != nil || !l.CanCover(inst) {
			return false
		}
		loads[place] = inst
		return true
	case ir.OpZExt:
		return l.CanCover(inst) && l.placeBytes(inst.Operand(0), place, limit, loads)
	case ir.OpShl:
		count, ok := inst.Operand(1).UintValue()
		return ok && count%8 == 0 && count < 64 && l.CanCover(inst) && l.placeBytes(inst.Operand(0), place+int(count/8), limit, loads)
	case ir.OpOr:
		return l.CanCover(inst) && l.placeBytes(inst.Operand(1), place, limit, loads) && l.placeBytes(inst.Operand(0), place, limit, loads)
	}
	return false
}
