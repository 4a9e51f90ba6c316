package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// enter emits what a tracer or patcher wants before the prologue.
func (e *Emitter) enter() {
	for range e.EntryNops {
		e.put(isa.NOOP)
	}
	if e.CallsFentry {
		// It preserves the arguments, and needs no particular alignment.
		callee := e.External("__fentry__", mc.PLT)
		e.put(isa.CALL64pcrel32, e.WithSymbol(mc.ImmOp(0, 0), &callee))
	}
}

// wipe clears registers. The epilogue that follows writes only those that it restores.
func (e *Emitter) wipe(units mir.UnitSet) {
	for unit := range mir.Each(units) {
		switch {
		case isGeneral(unit):
			e.putUnits(isa.XOR32rr, mc.I32, unit, unit, unit)
		case e.isMask(unit):
			e.putUnits(isa.KXORWkk, mc.I1.WithLanes(16), unit, unit, unit)
		case e.isAnyVector(unit):
			e.zeroVector(unit, mc.F32.WithLanes(4))
		}
	}
}
