package emit

import (
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/internal/target/x86/machine"
	"github.com/lathe-ir/lathe/mc"
)

// flagsState says which instruction the flags came from. The zero state knows nothing.
type flagsState struct {
	setter mir.InstID
	// units hold what the flags describe: a compare's inputs, or another instruction's result.
	units mir.UnitSet
}

// mirrors tracks the registers that are known to equal another register or a spill slot.
type mirrors struct {
	ofUnit, ofSlot mir.UnitSet
	// sources holds at least the units that others equal.
	sources mir.UnitSet
	unit    [mc.MaxUnits]mir.Unit
	slot    [mc.MaxUnits]mir.SlotID
	// How many of the low bytes are equal.
	unitBytes, slotBytes [mc.MaxUnits]uint16
}

// dropRedundant walks forwards and deletes the compares and moves whose result is already there. It also
// settles the conditions of commuted moves.
func (e *Emitter) dropRedundant() {
	var known mirrors
	for _, b := range e.g.ReversePostorder() {
		var flags flagsState
		if preds := e.g.Preds(b); len(preds) == 1 && e.f.Blocks[b].Params.Len() == 0 {
			flags = e.blocks[preds[0]].flagsOut
		}
		known.ofUnit, known.ofSlot, known.sources = 0, 0, 0
		span := e.f.Blocks[b].Insts
		for i := span.Start; i < span.End; i++ {
			inst := &e.f.Insts[i]
			operands := e.f.OperandsOf(inst)
			if inst.Op < mc.FirstTargetOpcode {
				e.trackMove(inst, operands, &known, &flags)
				continue
			}
			desc := e.Set.Desc(inst.Op)
			if inst.Flags&mir.Commuted != 0 && desc.Is(mc.ReadsFlags) && desc.Operation == mc.OpSelect {
				e.conditionOf(inst).Value ^= 1
			}
			if flags.units != 0 && desc.Operation == mc.OpCompare && e.flagsHold(flags, inst, mir.Span{Start: i + 1, End: span.End}) {
				*inst = mir.Inst{}
				continue
			}
			e.trackWrites(operands, &known, &flags)
			if desc.Is(mc.WritesFlags) || inst.Flags&mir.Call != 0 {
				flags = flagsState{mir.InstID(i), e.describedUnits(inst, desc, operands)}
			}
			if known.ofSlot != 0 && desc.Is(mc.MayStore) && e.namesSpillSlot(operands) {
				known.ofSlot = 0
			}
		}
		e.blocks[b].flagsOut = flags
	}
}

func (e *Emitter) namesSpillSlot(operands []mir.Operand) bool {
	for _, operand := range operands {
		if operand.Kind == mir.KindSlot && e.f.Frame.Slots[operand.Value].Kind == mir.SpillSlot {
			return true
		}
	}
	return false
}

// trackWrites forgets what was known of the units that an instruction writes.
func (e *Emitter) trackWrites(operands []mir.Operand, known *mirrors, flags *flagsState) {
	written := e.written(operands)
	if flags.units&written != 0 {
		flags.units = 0
	}
	known.ofUnit &^= written
	known.ofSlot &^= written
	if known.sources&written == 0 {
		return
	}
	known.sources &^= written
	for unit := range mir.Each(known.ofUnit) {
		if written.Has(known.unit[unit]) {
			known.ofUnit &^= 1 << unit
		}
	}
}

// trackMove follows a pseudo-instruction, and deletes or cheapens it if it moves what is already there.
func (e *Emitter) trackMove(inst *mir.Inst, operands []mir.Operand, known *mirrors, flags *flagsState) {
	switch inst.Op {
	case mir.OpCopy:
		def, use := &operands[0], &operands[1]
		if !def.IsReg() || !use.IsReg() {
			break
		}
		to, from, bytes := def.Unit, use.Unit, uint16(min(e.typeOf(def).Bytes(), e.typeOf(use).Bytes()))
		if to == from {
			return
		}
		if known.isCopy(to, from, bytes) || known.isCopy(from, to, bytes) {
			*inst = mir.Inst{}
			return
		}
		e.trackWrites(operands, known, flags)
		known.ofUnit, known.sources = known.ofUnit|1<<to, known.sources|1<<from
		known.unit[to], known.unitBytes[to] = from, bytes
		return
	case mir.OpSpill:
		slot, unit, bytes := mir.SlotID(operands[0].Value), operands[1].Unit, uint16(e.typeOf(&operands[1]).Bytes())
		holders := known.holders(slot, 0)
		if holders.Has(unit) && known.slotBytes[unit] >= bytes {
			*inst = mir.Inst{}
			return
		}
		known.ofSlot &^= holders
		known.noteSlot(unit, slot, bytes)
		return
	case mir.OpReload:
		unit, slot, bytes := operands[0].Unit, mir.SlotID(operands[1].Value), uint16(e.typeOf(&operands[0]).Bytes())
		holders := known.holders(slot, bytes)
		if holders.Has(unit) {
			*inst = mir.Inst{}
			return
		}
		for from := range mir.Each(holders) {
			if isGeneral(from) && isGeneral(unit) || isVector(from) && isVector(unit) {
				inst.Op, operands[1] = mir.OpCopy, mir.Use(operands[0].VReg()).Given(from)
			}
		}
		e.trackWrites(operands, known, flags)
		known.noteSlot(unit, slot, bytes)
		return
	case mir.OpInlineAsm, mir.OpTarget:
		flags.units, known.ofSlot = 0, 0
	}
	e.trackWrites(operands, known, flags)
}

func (m *mirrors) isCopy(to, from mir.Unit, bytes uint16) bool {
	return m.ofUnit.Has(to) && m.unit[to] == from && m.unitBytes[to] >= bytes
}

// holders returns the units that hold at least that many bytes of a slot.
func (m *mirrors) holders(slot mir.SlotID, bytes uint16) (units mir.UnitSet) {
	for unit := range mir.Each(m.ofSlot) {
		if m.slot[unit] == slot && m.slotBytes[unit] >= bytes {
			units |= 1 << unit
		}
	}
	return units
}

func (m *mirrors) noteSlot(unit mir.Unit, slot mir.SlotID, bytes uint16) {
	m.ofSlot, m.slot[unit], m.slotBytes[unit] = m.ofSlot|1<<unit, slot, bytes
}

// describedUnits returns the units whose values an instruction leaves described in the flags, if any.
func (e *Emitter) describedUnits(inst *mir.Inst, desc *mc.Desc, operands []mir.Operand) (units mir.UnitSet) {
	if desc.Operation != mc.OpCompare {
		if resultFlagsOf(inst.Op, operands) == unrelated || operands[0].Kind != mir.KindDef {
			return 0
		}
		return 1 << operands[0].Unit
	}
	if desc.Is(mc.MayLoad | mc.MayStore | mc.SideEffects | mc.ReadsFlags) {
		return 0
	}
	for _, operand := range operands {
		if operand.Kind == mir.KindUse {
			units |= 1 << operand.Unit
		} else if operand.Kind != mir.KindImm {
			return 0
		}
	}
	return units
}

// resultFlags says how the flags that an instruction sets agree with a test of its result.
type resultFlags uint8

const (
	unrelated resultFlags = iota
	zeroAndSign
	allFlags
)

func resultFlagsOf(op mc.Opcode, operands []mir.Operand) resultFlags {
	switch op {
	case isa.AND32rr, isa.AND32rm, isa.AND32ri, isa.AND32ri8, isa.AND64rr, isa.AND64rm, isa.AND64ri32, isa.AND64ri8,
		isa.OR32rr, isa.OR32rm, isa.OR32ri, isa.OR32ri8, isa.OR64rr, isa.OR64rm, isa.OR64ri32, isa.OR64ri8,
		isa.XOR32rr, isa.XOR32rm, isa.XOR32ri, isa.XOR32ri8, isa.XOR64rr, isa.XOR64rm, isa.XOR64ri32, isa.XOR64ri8,
		isa.AND8rr, isa.AND8rm, isa.AND8ri, isa.OR8rr, isa.OR8rm, isa.OR8ri, isa.XOR8rr, isa.XOR8rm, isa.XOR8ri:
		return allFlags
	case isa.ADD32rr, isa.ADD32rm, isa.ADD32ri, isa.ADD32ri8, isa.ADD64rr, isa.ADD64rm, isa.ADD64ri32, isa.ADD64ri8,
		isa.SUB32rr, isa.SUB32rm, isa.SUB32ri, isa.SUB32ri8, isa.SUB64rr, isa.SUB64rm, isa.SUB64ri32, isa.SUB64ri8,
		isa.INC32r, isa.INC64r, isa.DEC32r, isa.DEC64r, isa.NEG32r, isa.NEG64r,
		isa.ANDN32rr, isa.ANDN64rr, isa.BLSR32rr, isa.BLSR64rr:
		return zeroAndSign
	case isa.SHL32ri, isa.SHL64ri, isa.SHR32ri, isa.SHR64ri, isa.SAR32ri, isa.SAR64ri:
		// A shift by nothing leaves the flags alone.
		if operands[2].Value%32 != 0 {
			return zeroAndSign
		}
	}
	return unrelated
}

// flagsHold reports whether a compare tells the instructions after it nothing that the flags do not.
func (e *Emitter) flagsHold(flags flagsState, compare *mir.Inst, after mir.Span) bool {
	setter := &e.f.Insts[flags.setter]
	old, operands := e.f.OperandsOf(setter), e.f.OperandsOf(compare)
	if setter.Op == compare.Op {
		for i, operand := range operands {
			if i >= len(old) || operand.Kind != old[i].Kind || operand.IsReg() && operand.Unit != old[i].Unit ||
				!operand.IsReg() && operand.Value != old[i].Value {
				return false
			}
		}
		return true
	}
	if !testsForZero(compare.Op, operands) || !flags.units.Has(operands[0].Unit) ||
		e.Set.Operands(setter.Op)[0].Class != e.Set.Operands(compare.Op)[0].Class {
		return false
	}
	switch resultFlagsOf(setter.Op, old) {
	case allFlags:
		return true
	case zeroAndSign:
		return e.readOnlyZeroAndSign(after)
	}
	return false
}

func testsForZero(op mc.Opcode, operands []mir.Operand) bool {
	switch op {
	case isa.TEST8rr, isa.TEST32rr, isa.TEST64rr:
		return operands[0].IsReg() && operands[1].IsReg() && operands[0].Unit == operands[1].Unit
	case isa.CMP8ri, isa.CMP32ri, isa.CMP32ri8, isa.CMP64ri32, isa.CMP64ri8:
		return operands[0].IsReg() && operands[1].Kind == mir.KindImm && operands[1].Value == 0
	}
	return false
}

// readOnlyZeroAndSign reports whether the readers of a test for zero, which come first in span, need no
// other flags. It respells their conditions in ways that mean the same after such a test.
func (e *Emitter) readOnlyZeroAndSign(span mir.Span) bool {
	for i := span.Start; i < span.End; i++ {
		inst := &e.f.Insts[i]
		if e.readsFlags(inst) {
			cond := e.conditionOf(inst)
			if cond == nil {
				return false
			}
			switch machine.Cond(cond.Value) &^ 1 {
			case machine.Less:
				cond.Value += int32(machine.Sign - machine.Less)
			case machine.Equal, machine.Sign:
			default:
				return false
			}
		}
		if e.writesFlags(inst) {
			break
		}
	}
	return true
}

// conditionOf returns the condition code of an instruction that reads the flags, or nil if it has none.
func (e *Emitter) conditionOf(inst *mir.Inst) *mir.Operand {
	operands := e.f.OperandsOf(inst)
	switch {
	case inst.Op == mir.OpTarget:
		return &operands[4]
	case inst.Op != isa.JCC_1 && inst.Op != isa.SETCCr && inst.Op != isa.SETCCm && e.Set.Desc(inst.Op).Operation != mc.OpSelect:
		return nil
	}
	for i := len(operands) - 1; i >= 0; i-- {
		if operands[i].Kind == mir.KindImm && operands[i].Flags&(mir.Implicit|mir.InAddress) == 0 {
			return &operands[i]
		}
	}
	return nil
}

func (e *Emitter) readsFlags(inst *mir.Inst) bool {
	if inst.Op == mir.OpTarget {
		return machine.Pseudo(e.f.Operands[inst.First].Value) == machine.VectorSelect
	}
	return e.Set.Desc(inst.Op).Is(mc.ReadsFlags)
}

// writesFlags reports whether nothing after an instruction can count on the flags from before it.
func (e *Emitter) writesFlags(inst *mir.Inst) bool {
	return e.Set.Desc(inst.Op).Is(mc.WritesFlags) || inst.Flags&mir.Call != 0
}
