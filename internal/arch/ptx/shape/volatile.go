package shape

import "github.com/lathe-ir/lathe/ir"

// isWholeVolatile reports whether inst is a volatile load or store that the legaliser would split, and that one
// instruction can do.
func (s *Shaper) isWholeVolatile(inst *ir.Instruction) bool {
	if !isLoadOrStore(inst) || !inst.IsVolatile() || inst.Ordering() != ir.NotAtomic {
		return false
	}
	t := accessedType(inst)
	if !t.IsVector() && t != ir.I128 || t.Scalar().IsPointer() && s.layout.SizeInBits(t.Scalar()) != 64 {
		return false
	}
	bits := s.layout.SizeInBits(t)
	return bits >= 16 && bits <= 8*maxVectorBytes && bits&(bits-1) == 0 && 8*int64(inst.Align()) >= bits
}

// expandVolatile makes an integer of a volatile vector. One of 128 bits becomes two halves, for JoinVolatile.
func (s *Shaper) expandVolatile(inst *ir.Instruction) {
	t := accessedType(inst)
	bits := int(s.layout.SizeInBits(t))
	word, lanes := ir.IntType(min(bits, 64)), (bits+63)/64
	words := ir.VectorType(lanes, word)
	s.b.SetInsertBefore(inst)
	v := ir.Poison(words)
	if inst.Opcode() == ir.OpStore && t.Scalar().IsPointer() {
		v = s.b.PtrToInt(inst.Operand(0), words)
	} else if inst.Opcode() == ir.OpStore {
		v = s.b.BitCast(inst.Operand(0), words)
	}
	var halves [2]*ir.Instruction
	for lane := range lanes {
		offset, index := int64(8*lane), s.b.Int(ir.I32, int64(lane))
		if pointer, align := s.b.PtrAdd(inst.Pointer(), offset), alignAt(inst.Align(), offset); inst.Opcode() == ir.OpStore {
			halves[lane] = s.b.AlignedStore(s.b.ExtractElement(v, index), pointer, align)
		} else {
			halves[lane] = s.b.AlignedLoad(word, pointer, align).AsInstruction()
			v = s.b.InsertElement(v, halves[lane].AsValue(), index)
		}
		halves[lane].SetFlags(ir.FlagVolatile)
	}
	if inst.Opcode() == ir.OpLoad && t.Scalar().IsPointer() {
		inst.ReplaceAllUsesWith(s.b.IntToPtr(v, t))
	} else if inst.Opcode() == ir.OpLoad {
		inst.ReplaceAllUsesWith(s.b.BitCast(v, t))
	}
	if inst.Erase(); lanes == 2 {
		s.volatileHalves = append(s.volatileHalves, halves)
	}
}

// JoinVolatile makes one access again of each pair of halves. They are legal and volatile, so the passes since
// Expand have left them in order, with no other access between them, or have dropped their block.
func (s *Shaper) JoinVolatile() {
	words := ir.VectorType(2, ir.I64)
	for _, halves := range s.volatileHalves {
		low, high := halves[0], halves[1]
		if low.Block() == nil || high.Block() != low.Block() {
			continue
		}
		if low.Opcode() == ir.OpStore {
			s.b.SetInsertBefore(high)
			v := ir.Poison(words)
			for lane, half := range halves {
				v = s.b.InsertElement(v, half.Operand(0), s.b.Int(ir.I32, int64(lane)))
			}
			s.b.AlignedStore(v, low.Pointer(), low.Align()).SetFlags(ir.FlagVolatile)
		} else {
			s.b.SetInsertBefore(low)
			v := s.b.AlignedLoad(words, low.Pointer(), low.Align())
			v.AsInstruction().SetFlags(ir.FlagVolatile)
			for lane, half := range halves {
				half.ReplaceAllUsesWith(s.b.ExtractElement(v, s.b.Int(ir.I32, int64(lane))))
			}
		}
		low.Erase()
		high.Erase()
	}
}
