package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// window is how far apart two instructions may be and still be joined.
const window = 12

// improve joins the instructions that only registers and frame offsets show to belong together.
func (e *Emitter) improve() {
	f := e.Func
	for b := range f.Blocks {
		e.improveInsts(f.InstsIn(f.Blocks[b].Insts))
	}
	for i := range f.Edges {
		if moves := f.Edges[i].Moves; moves.Len() > 1 {
			e.improveInsts(f.InstsIn(moves))
		}
	}
}

func (e *Emitter) improveInsts(insts []mir.Inst) {
	for i := range insts {
		switch insts[i].Op {
		case isa.ADDXri, isa.ADDXrineg:
			e.writeBack(insts, i)
		case mir.OpSpill, mir.OpReload:
			e.pairSlots(insts[i:min(len(insts), i+window)])
		}
	}
}

// rewrite gives inst another opcode and operands.
func (e *Emitter) rewrite(inst *mir.Inst, op mc.Opcode, operands []mir.Operand) {
	made := e.Func.NewInst(op, operands...)
	inst.Op, inst.First, inst.NumOperands = op, made.First, made.NumOperands
}

// reach is how far the step of a register may move to join an access.
const reach = 64

// writeBack makes the step of a register part of an access through it:
//
//	ldr x0, [x1]; add x1, x1, #8                    =>  ldr x0, [x1], #8
//	add x1, x1, #8; ldr x0, [x1]                    =>  ldr x0, [x1, #8]!
//	ldr x0, [x1]; ldr x2, [x1, #24]; add x1, x1, #8 =>  ldr x0, [x1], #8; ldr x2, [x1, #16]
//
// No instruction between the two may leave the block, or touch the register other than as the base of an access.
func (e *Emitter) writeBack(insts []mir.Inst, at int) {
	add := e.Func.OperandsOf(&insts[at])
	if !add[1].IsReg() || add[0].Unit != add[1].Unit || add[2].Kind != mir.KindImm {
		return
	}
	base, step := add[0], add[2].Value
	for _, direction := range [...]int{-1, 1} {
		// shift is what the accesses that the step passes must add to their displacements.
		shift, passed := int32(direction)*step, make([]int32, 0, 8)
		for i := at + direction; i >= max(0, at-reach) && i < min(len(insts), at+reach); i += direction {
			inst := &insts[i]
			if inst.Flags&(mir.Call|mir.Terminator) != 0 || inst.Op == mir.OpInlineAsm {
				break
			}
			operands := e.Func.OperandsOf(inst)
			if inst.Op == mir.OpNop || !mir.Touched(e.Set, operands).Has(base.Unit) {
				continue
			}
			data, ok := e.dataBefore(inst.Op, operands, base.Unit)
			if !ok {
				break
			}
			if e.stepWithin(inst, data, base, step, direction > 0) {
				for _, disp := range passed {
					e.Func.Operands[disp].Value += shift
				}
				insts[at] = mir.Inst{}
				return
			}
			if len(passed) == cap(passed) || !reaches(inst.Op, int64(operands[data+2].Value)+int64(shift)) {
				break
			}
			passed = append(passed, inst.First+int32(data)+2)
		}
	}
}

// dataBefore returns how many operands come before the address of an access that uses base only as its base.
func (e *Emitter) dataBefore(op mc.Opcode, operands []mir.Operand, base mir.Unit) (data int, ok bool) {
	if !machine.IsScaled(op) && !machine.IsPair(op) && !machine.IsStructure(op) {
		return 0, false
	}
	data = len(operands) - 3
	address := operands[data:]
	return data, address[0].Flags&mir.InAddress != 0 && address[0].IsReg() && address[0].Unit == base && address[2].Kind == mir.KindImm &&
		!mir.Touched(e.Set, operands[:data]).Has(base)
}

// reaches reports whether an access needs no other instruction for a displacement.
func reaches(op mc.Opcode, disp int64) bool {
	if machine.IsPair(op) {
		return machine.FitsPair(disp, machine.LogSizeOf(op)-1)
	}
	return machine.IsScaled(op) && (machine.FitsUnscaled(disp) || machine.FitsScaled(disp, machine.LogSizeOf(op)))
}

// stepWithin makes an access through base add step to it. If stepped, its displacement counts from the new value.
func (e *Emitter) stepWithin(inst *mir.Inst, data int, base mir.Operand, step int32, stepped bool) bool {
	operands := e.Func.OperandsOf(inst)
	address := mir.Address{Base: operands[data], Disp: mir.Imm(step)}
	disp := operands[data+2].Value
	if stepped {
		disp += step
	}
	pre, post, fits := isa.PreIndexed, isa.PostIndexed, inst.Op != isa.PRFMui && machine.FitsUnscaled(int64(step))
	if machine.IsPair(inst.Op) {
		pre, post, fits = isa.PairPreIndexed, isa.PairPostIndexed, reaches(inst.Op, int64(step))
	} else if machine.IsStructure(inst.Op) {
		post, fits = machine.PostSized, disp == 0 && int(step) == machine.BytesOf(inst.Op)
	}
	if !fits || disp != 0 && disp != step {
		return false
	}
	mode := pre
	if disp == 0 {
		mode = post
	}
	// The stepped base is the last result.
	var storage [9]mir.Operand
	defs := int(e.Set.Desc(inst.Op).NumDefs)
	rewritten := append(append(append(storage[:0], operands[:defs]...), base), operands[defs:data]...)
	e.rewrite(inst, inst.Op+mode, address.AppendTo(rewritten))
	return true
}

// slotAccess returns the register and the slot of a spill or reload.
func (e *Emitter) slotAccess(inst *mir.Inst) (register mir.Operand, slot mir.SlotID) {
	operands := e.Func.OperandsOf(inst)
	if inst.Op == mir.OpSpill {
		return operands[1], mir.SlotID(operands[0].Value)
	}
	return operands[0], mir.SlotID(operands[1].Value)
}

// pairSlots joins the first of insts, a spill or reload, with a later one of the next slot. The later one moves
// up, past instructions that touch neither its register nor any spill slot in the other direction.
func (e *Emitter) pairSlots(insts []mir.Inst) {
	slots, first := e.Func.Frame.Slots, &insts[0]
	x, xSlot := e.slotAccess(first)
	size, touched := int64(e.TypeOf(&x).Bytes()), mir.UnitSet(0)
	if size < 4 || slots[xSlot].Kind == mir.IncomingSlot {
		return
	}
	for i := 1; i < len(insts); i++ {
		inst := &insts[i]
		if inst.Flags&(mir.Call|mir.Terminator) != 0 || inst.Op == mir.OpInlineAsm || inst.Op == mir.OpSpill+mir.OpReload-first.Op {
			return
		}
		if inst.Op == first.Op {
			y, ySlot := e.slotAccess(inst)
			low, high, lowSlot := x, y, xSlot
			if slots[ySlot].Offset < slots[xSlot].Offset {
				low, high, lowSlot = y, x, ySlot
			}
			if distance := slots[ySlot].Offset - slots[xSlot].Offset; max(distance, -distance) == size && slots[ySlot].Kind != mir.IncomingSlot &&
				int64(e.TypeOf(&y).Bytes()) == size && isGeneral(x.Unit) == isGeneral(y.Unit) && x.Unit != y.Unit && !touched.Has(y.Unit) &&
				machine.FitsPair(e.frame.slots.disp+slots[lowSlot].Offset, machine.LogSize(e.TypeOf(&x))) {
				op := machine.Load(isGeneral(x.Unit), machine.LogSize(e.TypeOf(&x)))
				if first.Op == mir.OpSpill {
					op = machine.Store(isGeneral(x.Unit), machine.LogSize(e.TypeOf(&x)))
				}
				var storage [5]mir.Operand
				e.rewrite(first, machine.PairOf(op), mir.StartOf(lowSlot).AppendTo(append(storage[:0], low, high)))
				first.Type, *inst = e.TypeOf(&x), mir.Inst{}
				return
			}
			if first.Op == mir.OpSpill {
				return // it may write the slot of a later one
			}
		}
		touched |= mir.Touched(e.Set, e.Func.OperandsOf(inst))
	}
}
