package emit

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// translate emits one of the target's own instructions.
func (e *Emitter) translate(inst *mir.Inst, operands []mir.Operand) {
	if e.direct && inst.Flags&(mir.Lock|mir.Repeat|mir.Untracked) == 0 && e.putDirect(e.forms.of(inst.Op), operands) {
		return
	}
	in, descs := &e.inst, e.Set.Operands(inst.Op)
	in.Reset(e.Set, inst.Op)
	for i := range descs {
		if len(operands) == 0 || operands[0].Flags&mir.Implicit != 0 {
			e.Fail("%s lacks operand %d", in.Name(), i)
			return
		}
		desc, operand := &descs[i], &operands[0]
		switch {
		case operand.Flags&mir.InAddress != 0:
			in.Add(e.memory(operands, desc.Class, inst.Type))
			operands = operands[2:]
		case operand.IsReg():
			in.Add(mc.RegOp(e.Set.Class(desc.Class).Reg(operand.Unit), e.TypeOf(operand)))
		default:
			in.Add(e.plainOperand(operand, desc))
		}
		operands = operands[1:]
	}
	if inst.Flags&mir.Lock != 0 {
		in.Prefixes |= isa.Lock
	}
	if inst.Flags&mir.Untracked != 0 {
		in.Prefixes |= isa.NoTrack
	}
	if inst.Flags&mir.Repeat != 0 {
		in.Prefixes |= isa.Rep
	}
	e.flush()
}

// plainOperand translates an operand that is neither memory nor a virtual register.
func (e *Emitter) plainOperand(operand *mir.Operand, desc *mc.OperandDesc) mc.Operand {
	switch operand.Kind {
	case mir.KindImm, mir.KindWideImm:
		return mc.ImmOp(e.Func.ImmValue(*operand), desc.Type)
	case mir.KindReserved:
		return mc.RegOp(mc.Reg(operand.Value), desc.Type)
	case mir.KindRef:
		return e.WithSymbol(mc.ImmOp(e.Func.Refs[operand.Value].Addend, desc.Type), operand)
	case mir.KindNone:
		return mc.Operand{}
	}
	e.Fail("%s has an operand of kind %d", e.inst.Name(), operand.Kind)
	return mc.Operand{}
}

// memory translates an address's three operands. A vector index is of class indexClass.
func (e *Emitter) memory(address []mir.Operand, indexClass mc.ClassID, typ mc.Type) mc.Operand {
	base, index, disp := &address[0], &address[1], &address[2]
	var at location
	switch base.Kind {
	case mir.KindUse:
		at.base = e.reg64(base.Unit)
	case mir.KindSlot:
		at = e.slotAddress(mir.SlotID(base.Value))
	case mir.KindPC:
		at.base = isa.RIP
	case mir.KindReserved:
		at.base = mc.Reg(base.Value)
	}
	var indexReg, segment mc.Reg
	var scale uint8
	switch index.Kind {
	case mir.KindReserved:
		indexReg, scale = mc.Reg(index.Value), index.Aux
	case mir.KindUse:
		indexReg, scale = e.Set.Class(cmp.Or(indexClass, isa.GR64)).Reg(index.Unit), index.Aux
	}
	switch mir.AddressSpace(disp.Aux) {
	case machine.FS:
		segment = isa.FS
	case machine.GS:
		segment = isa.GS
	}
	if disp.Kind == mir.KindRef {
		at.disp += e.Func.Refs[disp.Value].Addend
	} else if at.disp += int64(disp.Value); at.disp != int64(int32(at.disp)) {
		e.Fail("%w: an offset from a stack slot is over 2 GB", stream.ErrUnsupported)
	}
	memory := mc.MemOp(mc.Mem{Disp: at.disp, Base: at.base, Index: indexReg, Segment: segment, Scale: scale}, typ)
	if disp.Kind == mir.KindRef {
		return e.WithSymbol(memory, disp)
	}
	return memory
}

// location is the address base + disp.
type location struct {
	base mc.Reg
	disp int64
}

func (at location) holding(typ mc.Type) mc.Operand { return address(at.base, at.disp).WithType(typ) }

func (e *Emitter) reg64(unit mir.Unit) mc.Reg { return e.Set.Class(isa.GR64).Reg(unit) }

// add appends the register in unit, at the width that the instruction being built has there.
func (e *Emitter) add(unit mir.Unit, typ mc.Type) {
	class := e.inst.OperandDesc(e.inst.NumOperands()).Class
	e.inst.Add(mc.RegOp(e.Set.Class(class).Reg(unit), typ))
}

// putUnits emits an instruction whose operands are all registers that hold one type.
func (e *Emitter) putUnits(op mc.Opcode, typ mc.Type, units ...mir.Unit) {
	e.inst.Reset(e.Set, e.reaching(op, units...))
	for _, unit := range units {
		e.add(unit, typ)
	}
	e.flush()
}

// put emits an instruction.
func (e *Emitter) put(op mc.Opcode, operands ...mc.Operand) {
	e.inst.Reset(e.Set, op)
	for _, operand := range operands {
		e.inst.Add(operand)
	}
	e.flush()
}

// pointer is a general register that holds an address or is saved whole.
func pointer(reg mc.Reg) mc.Operand { return mc.RegOp(reg, mc.I64) }

func address(base mc.Reg, disp int64) mc.Operand { return mc.MemOp(mc.Mem{Base: base, Disp: disp}, 0) }

// putImm emits an operation on a 64-bit register and a constant, in the shorter of its two forms.
func (e *Emitter) putImm(short, long mc.Opcode, reg mc.Reg, value int64) {
	if value != int64(int8(value)) {
		short = long
	}
	e.put(short, pointer(reg), pointer(reg), mc.ImmOp(value, mc.I64))
}

// reads reports whether an instruction needs the value in unit.
func reads(operands []mir.Operand, unit mir.Unit) bool {
	for _, operand := range operands {
		if operand.Kind == mir.KindUse && operand.Unit == unit && operand.Flags&mir.Undefined == 0 {
			return true
		}
	}
	return false
}
