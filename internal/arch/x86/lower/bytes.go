package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// joinLoads selects an or of shifted bytes as one load, if that is what it is.
func (l *accesses) joinLoads(or *ir.Instruction) bool {
	joined, ok := l.Joiner.Loads(or)
	if !ok {
		return false
	}
	typ, loaded := isel.TypeOf(or.Type()), joined.Type
	number := l.loadFrom(l.address(joined.Pointer), loaded)
	if joined.Swapped {
		number = l.Must(l.nodes.byteSwap, loaded, isel.Register(number, loaded))
	}
	if loaded != typ {
		number = l.Must(l.OpFor(ir.OpZExt), typ, isel.Register(number, loaded))
	}
	if joined.Shift != 0 {
		number = l.Must(l.OpFor(ir.OpShl), typ, isel.Register(number, typ), isel.Immediate(joined.Shift))
	}
	l.Result(number)
	return true
}

// joinStores selects the Root together with the stores just before it, if they fill a wider place.
func (l *accesses) joinStores(store *ir.Instruction) bool {
	joined, ok := l.Joiner.Stores(store, func(abi.Joined, int) bool { return true })
	if !ok {
		return false
	}
	typ, address := joined.Type, l.address(joined.Pointer)
	if joined.Source == nil {
		l.storeNumber(address, typ, joined.Number)
		return true
	}
	reg := l.Reg(joined.Source)
	if joined.Shift != 0 {
		wide := isel.TypeOf(joined.Source.Type())
		reg = l.Emit(bySize(wide, isa.SHR32ri, isa.SHR64ri), wide, mir.Use(reg), mir.Imm(int32(joined.Shift)))
	}
	if joined.Swapped {
		reg = l.Must(l.nodes.byteSwap, typ, isel.Register(reg, typ))
	}
	l.storeTo(address, typ, isel.Register(reg, typ))
	return true
}
