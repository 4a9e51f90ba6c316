package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// location is the address base + disp.
type location struct {
	base mir.Unit
	disp int64
}

func (at location) plus(bytes int64) location { return location{at.base, at.disp + bytes} }

func isGeneral(unit mir.Unit) bool { return unit < machine.V0 }

// expand emits an instruction of the machine IR that does not end its block with a branch.
func (e *Emitter) expand(inst *mir.Inst, operands []mir.Operand) {
	switch op := inst.Op; {
	case op < mc.FirstTargetOpcode:
		e.expandGeneric(inst, operands)
	case op == isa.MakeInteger:
		e.makeNumber(operands[0].Unit, e.Func.ImmValue(operands[1]))
	case op == isa.MakeAddress && operands[1].Kind == mir.KindPC:
		e.putRef(isa.ADRP, &operands[3], reg(operands[0].Unit), 0)
		e.putRef(isa.ADDXri, &operands[3], reg(operands[0].Unit), reg(operands[0].Unit), 0)
	case op == isa.MakeAddress:
		e.makeAddress(operands[0].Unit, e.locationOf(operands[1:]))
	case machine.IsScaled(op) && operands[1].Kind == mir.KindPC:
		e.loadSymbol(op, operands[0].Unit, &operands[3])
	case machine.IsScaled(op) && operands[3].Kind == mir.KindImm:
		e.access(op, e.valueOf(&operands[0]), e.locationOf(operands[1:]))
	case machine.IsPair(op):
		e.accessPair(op, e.valueOf(&operands[0]), e.valueOf(&operands[1]), e.locationOf(operands[2:]))
	default:
		e.translate(op, operands)
	}
}

func (e *Emitter) expandGeneric(inst *mir.Inst, operands []mir.Operand) {
	switch inst.Op {
	case mir.OpCopy:
		e.copy(operands[0].Unit, operands[1].Unit)
	case mir.OpSwap:
		e.swap(operands[0].Unit, operands[1].Unit)
	case mir.OpSpill:
		from := &operands[1]
		e.access(machine.Store(isGeneral(from.Unit), machine.LogSize(e.TypeOf(from))), reg(from.Unit), e.slotAddress(mir.SlotID(operands[0].Value)))
	case mir.OpReload:
		to := &operands[0]
		e.access(machine.Load(isGeneral(to.Unit), machine.LogSize(e.TypeOf(to))), reg(to.Unit), e.slotAddress(mir.SlotID(operands[1].Value)))
	case mir.OpInlineAsm:
		e.inlineAsm(operands)
	case mir.OpTarget:
		e.expandTarget(machine.Pseudo(operands[0].Value), operands[1:])
	default:
		if !layout.IsSilent(e.Func, inst) {
			e.Fail("cannot emit pseudo-instruction %d", inst.Op)
		}
	}
}

func (e *Emitter) expandTarget(pseudo machine.Pseudo, operands []mir.Operand) {
	switch pseudo {
	case machine.DynamicAlloca:
		e.allocate(operands[0].Unit, operands[1].Unit, int64(operands[2].Value))
	case machine.DynamicOffset:
		e.makeNumber(operands[0].Unit, e.frame.outgoing)
	case machine.TLSCall:
		e.callDescriptor(&operands[0])
	case machine.UpdateLoop:
		e.updateLoop(operands)
	case machine.ExchangeLoop:
		e.exchangeLoop(operands)
	case machine.ExchangePairLoop:
		e.exchangePairLoop(operands)
	}
}

func (e *Emitter) copy(to, from mir.Unit) {
	switch {
	case to == from:
	case isGeneral(to):
		e.word(isa.MOVXrr, fixedBits(isa.MOVXrr)|uint32(reg(to)|reg(from)<<format.IndexShift), nil)
	default:
		e.put(isa.MOV_16b, reg(to), reg(from))
	}
}

func (e *Emitter) swap(x, y mir.Unit) {
	if isGeneral(x) {
		e.copy(machine.Scratch, x)
		e.copy(x, y)
		e.copy(y, machine.Scratch)
		return
	}
	for _, to := range [...]mir.Unit{x, y, x} {
		e.put(isa.EOR_16b, reg(to), reg(x), reg(y))
	}
}

func (e *Emitter) makeNumber(to mir.Unit, number int64) {
	recipe := machine.RecipeFor(uint64(number))
	e.put(recipe.Op, reg(to), int64(recipe.Start))
	for shift := int64(0); int64(recipe.Start) != number && shift < 64; shift += 16 {
		if halfword := number >> shift & 0xffff; halfword != int64(recipe.Start>>shift&0xffff) {
			e.put(isa.MOVKX, reg(to), halfword, shift)
		}
	}
}

// makeAddress puts an address in a register or in the stack pointer. It may overwrite Scratch2.
func (e *Emitter) makeAddress(to mir.Unit, at location) {
	const low = 1<<12 - 1
	small, big, whole, size := isa.ADDXri, isa.ADDXri12, isa.ADDXruxtx, at.disp
	if size < 0 {
		small, big, whole, size = isa.SUBXri, isa.SUBXri12, isa.SUBXruxtx, -size
	}
	if size >= 1<<24 {
		e.makeNumber(machine.Scratch2, size)
		e.put(whole, reg(to), reg(at.base), reg(machine.Scratch2), 0)
		return
	}
	if size > low {
		e.put(big, reg(to), reg(at.base), size>>12)
		at.base = to
	}
	if size&low != 0 || at.base != to {
		e.put(small, reg(to), reg(at.base), size&low)
	}
}

// locationOf returns an address that has a number as its displacement, and no index.
func (e *Emitter) locationOf(address []mir.Operand) location {
	base, disp := &address[0], int64(address[2].Value)
	if base.Kind == mir.KindSlot {
		return e.slotAddress(mir.SlotID(base.Value)).plus(disp)
	}
	return location{e.UnitOf(base), disp}
}

// access emits a load or store, given in its Scaled mode, of any address.
func (e *Emitter) access(op mc.Opcode, data int64, at location) {
	logSize := machine.LogSizeOf(op)
	switch low := at.disp & (1<<12 - 1); {
	case machine.FitsScaled(at.disp, logSize):
		e.word(op, fixedBits(op)|uint32(data|reg(at.base)<<format.BaseShift|at.disp>>logSize<<format.OffsetShift), nil)
		return
	case machine.FitsUnscaled(at.disp):
		op += isa.Unscaled
	case machine.FitsSum(at.disp-low) && machine.FitsScaled(low, logSize):
		e.makeAddress(machine.Scratch, at.plus(-low))
		at = location{machine.Scratch, low}
	default:
		e.makeNumber(machine.Scratch, at.disp)
		op, at.disp = op+isa.Indexed, reg(machine.Scratch)
	}
	e.put(op, data, reg(at.base), at.disp)
}

// accessPair emits a load or store of two registers, at any address.
func (e *Emitter) accessPair(op mc.Opcode, first, second int64, at location) {
	const offsetMask = 1<<7 - 1
	logSize := machine.LogSizeOf(op) - 1
	if !machine.FitsPair(at.disp, logSize) {
		e.makeAddress(machine.Scratch, at)
		at = location{base: machine.Scratch}
	}
	registers := first | second<<format.OffsetShift | reg(at.base)<<format.BaseShift
	e.word(op, fixedBits(op)|uint32(registers|at.disp>>logSize&offsetMask<<format.PairOffsetShift), nil)
}

// loadSymbol loads from a symbol's address. Linkers shorten that best when both instructions write one register.
func (e *Emitter) loadSymbol(op mc.Opcode, to mir.Unit, ref *mir.Operand) {
	page := to
	if !isGeneral(to) {
		page = machine.Scratch
	}
	e.putRef(isa.ADRP, ref, reg(page), 0)
	e.putRef(op, ref, reg(to), reg(page), 0)
}

// callDescriptor leaves in x0 the offset of a thread-local variable.
func (e *Emitter) callDescriptor(ref *mir.Operand) {
	e.putRef(isa.ADRP, ref, reg(machine.X0), 0)
	e.putRef(isa.LDRXui, ref, reg(machine.X1), reg(machine.X0), 0)
	e.putRef(isa.ADDXri, ref, reg(machine.X0), reg(machine.X0), 0)
	if e.Text {
		e.Out.Code = append(e.AppendSymbol(append(e.Out.Code, "\t.tlsdesccall\t"...), mc.Symbol(ref.Value+1)), '\n')
	}
	e.MarkDescriptorCall(ref)
	e.put(isa.BLR, reg(machine.X1))
}
