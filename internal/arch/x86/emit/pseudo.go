package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// expand emits any instruction but a branch to an edge.
func (e *Emitter) expand(inst *mir.Inst, operands []mir.Operand) {
	switch inst.Op {
	case mir.OpCopy, mir.OpSwap:
		if len(operands) > 2 {
			e.moveThroughSlot(inst.Op, operands)
		} else if inst.Op == mir.OpCopy {
			e.copy(&operands[0], &operands[1])
		} else {
			e.swap(&operands[0], &operands[1])
		}
	case mir.OpSpill:
		e.store(e.slotAddress(mir.SlotID(operands[0].Value)), operands[1].Unit, e.TypeOf(&operands[1]))
	case mir.OpReload:
		e.load(operands[0].Unit, e.slotAddress(mir.SlotID(operands[1].Value)), e.TypeOf(&operands[0]))
	case mir.OpTarget:
		e.expandTarget(machine.Pseudo(operands[0].Value), operands[1:])
	case mir.OpInlineAsm:
		e.inlineAsm(operands)
	case isa.MOV64rr:
		if e.translate(inst, operands); e.PoisonStack && operands[0] == mir.Reserved(isa.RSP) {
			e.poison(e.frame.outgoing, e.frame.outgoing+2*redZone)
		}
	case isa.LEA64r:
		e.loadAddress(inst, operands)
	case isa.CMOV16rr, isa.CMOV32rr, isa.CMOV64rr, isa.CMOV16rm, isa.CMOV32rm, isa.CMOV64rm:
		e.improver.settleSelect(inst)
		e.translate(inst, operands)
	case isa.V_SET0:
		e.zeroVector(operands[0].Unit, e.TypeOf(&operands[0]))
	case isa.V_SETALLONES:
		e.fillVector(operands[0].Unit, e.TypeOf(&operands[0]))
	default:
		if inst.Op >= mc.FirstTargetOpcode {
			if len(operands) > 1 && operands[0].Kind == mir.KindDef && e.isAnyVector(operands[0].Unit) {
				e.breakDependency(inst, operands)
			}
			if e.upperVectors != 0 {
				e.reachOperands(inst, operands)
			}
			e.translate(inst, operands)
		} else if !layout.IsSilent(e.Func, inst) {
			e.Fail("cannot emit pseudo-instruction %d", inst.Op)
		}
	}
}

// loadAddress emits an lea, or a move if the slot that it names turned out to be at the stack pointer.
func (e *Emitter) loadAddress(inst *mir.Inst, operands []mir.Operand) {
	if def := &operands[0]; def.IsReg() && operands[1].Kind == mir.KindSlot {
		if e.slotAddress(mir.SlotID(operands[1].Value)).base == isa.RSP && e.memory(operands[1:], 0, 0) == address(isa.RSP, 0) {
			e.put(isa.MOV64rr, pointer(e.reg64(def.Unit)), pointer(isa.RSP))
			return
		}
	}
	e.translate(inst, operands)
}

func (e *Emitter) expandTarget(pseudo machine.Pseudo, operands []mir.Operand) {
	switch pseudo {
	case machine.DynamicAlloca:
		e.allocate(e.reg64(operands[0].Unit), e.reg64(operands[1].Unit), uint32(e.Func.ImmValue(operands[2])))
	case machine.DynamicOffset:
		e.put(isa.MOV64ri32, pointer(e.reg64(operands[0].Unit)), mc.ImmOp(e.frame.outgoing, mc.I64))
	case machine.VectorSelect:
		if operands[0].Unit != operands[2].Unit {
			done := e.NewLabel()
			e.branch(machine.Cond(operands[3].Value).Not(), done)
			e.copy(&operands[0], &operands[2])
			e.Label(done)
		}
	case machine.TLSCall:
		e.callTLS(&operands[0])
	case machine.Setjmp:
		e.setjmp(operands[0].Value != 0)
	case machine.Longjmp:
		e.longjmp(operands[0].Value != 0)
	default:
		e.Fail("cannot emit x86 pseudo-instruction %d", pseudo)
	}
}

// byAVX chooses between an instruction's legacy and VEX forms.
func (e *Emitter) byAVX(legacy, vex mc.Opcode) mc.Opcode {
	if e.AVX {
		return vex
	}
	return legacy
}

func isGeneral(unit mir.Unit) bool { return machine.GeneralUnits.Has(unit) }

func isVector(unit mir.Unit) bool { return machine.VectorUnits.Has(unit) }

// The sizes in bytes of the two kinds of vector register.
const (
	xmmBytes = 16
	ymmBytes = 32
)

// copy moves the bits that both operands' types have.
func (e *Emitter) copy(def, use *mir.Operand) {
	to, from := e.UnitOf(def), e.UnitOf(use)
	if to == from {
		return
	}
	toType, fromType := e.TypeOf(def), e.TypeOf(use)
	op := e.copyOpcode(to, from, min(toType.Bytes(), fromType.Bytes()))
	if op == 0 {
		e.Fail("cannot copy unit %d to unit %d", from, to)
		return
	}
	e.inst.Reset(e.Set, e.reaching(op, to, from))
	e.add(to, toType)
	e.add(from, fromType)
	e.flush()
}

func (e *Emitter) copyOpcode(to, from mir.Unit, bytes int) mc.Opcode {
	switch {
	case isGeneral(to) && isGeneral(from):
		if bytes <= 4 {
			return isa.MOV32rr
		}
		return isa.MOV64rr
	case e.isMask(to) && e.isMask(from):
		move, _, _, _ := maskMoves(bytes)
		return move
	case e.isAnyVector(to) && e.isAnyVector(from):
		if bytes > ymmBytes {
			return isa.VMOVAPSZrr
		} else if bytes > xmmBytes {
			return isa.VMOVAPSYrr
		}
		return e.byAVX(isa.MOVAPSrr, isa.VMOVAPSrr)
	}
	return e.customMove(to, from)
}

func (e *Emitter) swap(a, b *mir.Operand) {
	typ := e.TypeOf(a)
	if other := e.TypeOf(b); other.Bytes() > typ.Bytes() {
		typ = other
	}
	switch x, y := a.Unit, b.Unit; {
	case isGeneral(x) && typ.Bytes() <= 4:
		e.putUnits(isa.XCHG32rr, typ, x, y, x, y)
	case isGeneral(x):
		e.putUnits(isa.XCHG64rr, typ, x, y, x, y)
	case e.isAnyVector(x) || e.isMask(x):
		xor := e.byAVX(isa.XORPSrr, isa.VXORPSrr)
		if e.isMask(x) {
			_, _, _, xor = maskMoves(typ.Bytes())
		} else if typ.Bytes() > ymmBytes {
			xor = isa.VPXORQZrr
		} else if typ.Bytes() > xmmBytes {
			xor = isa.VXORPSYrr
		}
		e.putUnits(xor, typ, x, x, y)
		e.putUnits(xor, typ, y, y, x)
		e.putUnits(xor, typ, x, x, y)
	default:
		e.Fail("cannot swap units %d and %d", x, y)
	}
}

// slotOpcodes returns the instructions that move a register to and from a slot of any alignment.
func (e *Emitter) slotOpcodes(unit mir.Unit, typ mc.Type) (store, load mc.Opcode) {
	switch bytes := typ.Bytes(); {
	case isGeneral(unit) && bytes <= 4:
		return isa.MOV32mr, isa.MOV32rm
	case isGeneral(unit):
		return isa.MOV64mr, isa.MOV64rm
	case e.isMask(unit):
		_, store, load, _ = maskMoves(bytes)
		return store, load
	case !e.isAnyVector(unit):
		if file := e.fileOf(unit); file != nil {
			return file.Store, file.Load
		}
		e.Fail("cannot spill unit %d", unit)
	case bytes <= 4:
		return e.byAVX(isa.MOVSSmr, isa.VMOVSSmr), e.byAVX(isa.MOVSSrm, isa.VMOVSSrm)
	case bytes <= 8:
		return e.byAVX(isa.MOVSDmr, isa.VMOVSDmr), e.byAVX(isa.MOVSDrm, isa.VMOVSDrm)
	case bytes > ymmBytes:
		return isa.VMOVUPSZmr, isa.VMOVUPSZrm
	case bytes <= xmmBytes:
		return e.byAVX(isa.MOVUPSmr, isa.VMOVUPSmr), e.byAVX(isa.MOVUPSrm, isa.VMOVUPSrm)
	}
	return isa.VMOVUPSYmr, isa.VMOVUPSYrm
}

func (e *Emitter) store(to location, unit mir.Unit, typ mc.Type) {
	op, _ := e.slotOpcodes(unit, typ)
	e.inst.Reset(e.Set, e.reaching(op, unit))
	if e.inst.OperandDesc(0).Kind == mc.Register { // an extension's store may have either order
		e.add(unit, typ)
	}
	if e.inst.Add(to.holding(typ)); e.inst.NumOperands() == 1 {
		e.add(unit, typ)
	}
	e.flush()
}

func (e *Emitter) load(unit mir.Unit, from location, typ mc.Type) {
	_, op := e.slotOpcodes(unit, typ)
	e.inst.Reset(e.Set, e.reaching(op, unit))
	e.add(unit, typ)
	e.inst.Add(from.holding(typ))
	e.flush()
}

// zeroVector clears a whole register: a VEX form on its low half clears the upper one too.
func (e *Emitter) zeroVector(unit mir.Unit, typ mc.Type) {
	e.putUnits(e.byAVX(isa.XORPSrr, isa.VXORPSrr), typ, unit, unit, unit)
}

func (e *Emitter) fillVector(unit mir.Unit, typ mc.Type) {
	switch {
	case typ.Bytes() > ymmBytes || e.isUpper(unit):
		e.fillByTruthTable(unit, typ)
	case typ.Bytes() <= xmmBytes:
		e.putUnits(e.byAVX(isa.PCMPEQDrr, isa.VPCMPEQDrr), typ, unit, unit, unit)
	case e.AVX2:
		e.putUnits(isa.VPCMPEQDYrr, typ, unit, unit, unit)
	default:
		const alwaysTrue = 15
		e.zeroVector(unit, typ)
		reg := mc.RegOp(e.Set.Class(isa.VR256).Reg(unit), typ)
		e.put(isa.VCMPPSYrri, reg, reg, reg, mc.ImmOp(alwaysTrue, mc.I8))
	}
}

// breakDependency keeps an instruction that writes part of a vector register from waiting for a value
// that it does not need: the old result, or an undefined input.
func (e *Emitter) breakDependency(inst *mir.Inst, operands []mir.Operand) {
	def := &operands[0]
	if len(operands) > 2 && def.Flags&mir.Tied == 0 && operands[1].Flags&mir.Undefined != 0 && e.isAnyVector(operands[1].Unit) {
		const spare = machine.XMM0 + 15
		switch source := &operands[2]; {
		case source.Kind == mir.KindUse && e.isAnyVector(source.Unit):
			operands[1].Unit = source.Unit
			return
		case !e.Func.Written.Has(spare):
			operands[1].Unit = spare
			return
		}
		operands[1].Unit = def.Unit
	} else if !e.Set.Desc(inst.Op).Is(mc.FalseDependency) {
		return
	}
	if !e.OptimizeSize && !reads(operands, def.Unit) {
		e.zeroVector(def.Unit, e.TypeOf(def))
	}
}

// callDescriptor leaves in RAX the offset of a thread-local variable.
func (e *Emitter) callDescriptor(variable *mir.Operand) {
	e.put(isa.LEA64r, pointer(isa.RAX), e.WithSymbol(address(isa.RIP, 0), variable))
	e.MarkDescriptorCall(variable)
	e.put(isa.CALL64m, address(isa.RAX, 0).WithSymbol(mc.Symbol(variable.Value+1), mc.TLSCALL))
}

// callTLS emits the call of __tls_get_addr. The general form is padded to the 16 bytes that linkers replace.
func (e *Emitter) callTLS(variable *mir.Operand) {
	variant := e.Func.Refs[variable.Value].Variant
	if variant == mc.TLSDESC {
		e.callDescriptor(variable)
		return
	}
	padded := variant == mc.TLSGD
	if padded {
		e.put(isa.DATA16_PREFIX)
	}
	e.put(isa.LEA64r, pointer(isa.RDI), e.WithSymbol(address(isa.RIP, 0), variable))
	if padded {
		e.put(isa.DATA16_PREFIX)
		e.put(isa.DATA16_PREFIX)
		e.put(isa.REX64_PREFIX)
	}
	callee := e.External("__tls_get_addr", mc.PLT)
	e.put(isa.CALL64pcrel32, e.WithSymbol(mc.ImmOp(0, 0), &callee))
}
