package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (e *Emitter) loadExclusive(access machine.Access, to, pointer int64) {
	op := isa.LDXRB
	if access&machine.Acquires != 0 {
		op = isa.LDAXRB
	}
	e.put(op+access&machine.SizeBits, to, pointer, 0)
}

// storeExclusive goes back to a label if the store fails.
func (e *Emitter) storeExclusive(access machine.Access, from, pointer int64, again mc.LabelID) {
	op := isa.STXRB
	if access&machine.Releases != 0 {
		op = isa.STLXRB
	}
	e.put(op+access&machine.SizeBits, reg(machine.Scratch2), from, pointer, 0)
	e.branch(isa.CBNZW, again, reg(machine.Scratch2))
}

// compareNarrow compares an extended value with one of the access's size.
func (e *Emitter) compareNarrow(access machine.Access, extended, narrow int64, signed bool) {
	switch size := access & machine.SizeBits; {
	case size == 3:
		e.put(isa.CMPXrr, extended, narrow)
	case size == 2:
		e.put(isa.CMPWrr, extended, narrow)
	case signed:
		e.put(isa.CMPWrsxtb+size, extended, narrow, 0)
	default:
		e.put(isa.CMPWruxtb+size, extended, narrow, 0)
	}
}

func (e *Emitter) updateLoop(operands []mir.Operand) {
	access, operation := machine.Access(operands[0].Value), ir.AtomicOp(operands[1].Value)
	old, pointer, x, updated := reg(operands[2].Unit), reg(operands[3].Unit), reg(operands[4].Unit), reg(machine.Scratch)
	again := e.LabelHere()
	e.loadExclusive(access, old, pointer)
	switch operation {
	case ir.AtomicXchg:
		updated = x
	case ir.AtomicMax, ir.AtomicMin, ir.AtomicUMax, ir.AtomicUMin:
		replaces := [...]machine.Cond{ir.AtomicMax: machine.GT, ir.AtomicMin: machine.LT, ir.AtomicUMax: machine.HI, ir.AtomicUMin: machine.LO}
		e.compareNarrow(access, x, old, operation == ir.AtomicMax || operation == ir.AtomicMin)
		e.put(isa.CSELX, updated, x, old, int64(replaces[operation]))
	default:
		e.put([...]mc.Opcode{
			ir.AtomicAdd: isa.ADDXrr, ir.AtomicSub: isa.SUBXrr, ir.AtomicAnd: isa.ANDXrr, ir.AtomicNand: isa.ANDXrr,
			ir.AtomicOr: isa.ORRXrr, ir.AtomicXor: isa.EORXrr,
		}[operation], updated, old, x)
		if operation == ir.AtomicNand {
			e.put(isa.MVNXrr, updated, updated)
		}
	}
	e.storeExclusive(access, updated, pointer, again)
}

// exchangeLoop leaves the flags saying whether the old value was the expected one.
func (e *Emitter) exchangeLoop(operands []mir.Operand) {
	access := machine.Access(operands[0].Value)
	old, pointer, expected, replacement := reg(operands[1].Unit), reg(operands[2].Unit), reg(operands[3].Unit), reg(operands[4].Unit)
	again, done := e.LabelHere(), e.NewLabel()
	e.loadExclusive(access, old, pointer)
	e.compareNarrow(access, expected, old, false)
	e.branch(isa.BCC, done, int64(machine.NE))
	e.storeExclusive(access, replacement, pointer, again)
	e.Label(done)
}

// exchangePairLoop stores even when the comparison fails, since only a store proves that both words were read at once.
func (e *Emitter) exchangePairLoop(operands []mir.Operand) {
	r := func(i int) int64 { return reg(operands[i].Unit) }
	low, high, pointer, status := r(0), r(1), r(2), reg(machine.Scratch)
	again, differs, stored := e.LabelHere(), e.NewLabel(), e.NewLabel()
	e.put(isa.LDAXPX, low, high, pointer, 0)
	e.put(isa.CMPXrr, low, r(3))
	e.put(isa.CCMPXrr, high, r(4), 0, int64(machine.EQ))
	e.branch(isa.BCC, differs, int64(machine.NE))
	e.put(isa.STLXPX, status, r(5), r(6), pointer, 0)
	e.branch(isa.B, stored)
	e.Label(differs)
	e.put(isa.STLXPX, status, low, high, pointer, 0)
	e.Label(stored)
	e.branch(isa.CBNZW, again, status)
}
