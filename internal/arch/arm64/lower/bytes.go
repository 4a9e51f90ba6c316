package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// loadJoined selects one load in place of several, as a value of that type. Its bits above the bytes are zero.
func (l *accesses) loadJoined(joined abi.Joined, typ mc.Type) mir.VReg {
	address, mode := l.address(joined.Pointer, machine.LogSize(joined.Type))
	reg := l.EmitAt(machine.Load(true, machine.LogSize(joined.Type))+mode, typ, &isel.Memory{Address: address, Type: joined.Type})
	if joined.Swapped {
		reg = l.Emit(byteSwap(joined.Type), typ, mir.Use(reg))
	}
	return l.multiplyBy(reg, 1<<joined.Shift, typ)
}

func byteSwap(typ mc.Type) mc.Opcode {
	return pick(typ == mc.I16, isa.REV16W, bySize(typ, isa.REVW, isa.REVX))
}

// isCheaperStore leaves two words to become an stp, unless they are as quick to make together.
func isCheaperStore(joined abi.Joined, stores int) bool {
	bits := uint64(joined.Number)
	return stores > 2 || joined.Type != mc.I64 || machine.RecipeFor(bits).Length(bits) <= 2
}

// joinStores selects the Root together with the stores just before it, if they fill a wider place.
func (l *accesses) joinStores(store *ir.Instruction) bool {
	joined, ok := l.Joiner.Stores(store, isCheaperStore)
	if !ok {
		return false
	}
	typ, source := joined.Type, zero
	address, mode := l.address(joined.Pointer, machine.LogSize(typ))
	if joined.Source != nil {
		source = l.Use(joined.Source)
		if wide := isel.TypeOf(joined.Source.Type()); joined.Shift != 0 {
			source = mir.Use(l.Emit(bySize(wide, isa.LSRWri, isa.LSRXri), wide, source, imm(joined.Shift)))
		}
		if joined.Swapped {
			source = mir.Use(l.Emit(byteSwap(typ), typ, source))
		}
	} else if joined.Number != 0 {
		source = l.number(joined.Number, max(typ, mc.I32))
	}
	l.EmitAt(machine.Store(true, machine.LogSize(typ))+mode, 0, &isel.Memory{Address: address, Type: typ}, source)
	return true
}
