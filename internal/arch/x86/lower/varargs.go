package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The layout of a va_list, and of the area where va_start finds the argument registers.
const (
	listIntegerOffset = 0
	listVectorOffset  = 4
	listStackPointer  = 8
	listSavedPointer  = 16
	listSize          = 24

	savedVectorSize  = 16
	savedIntegersEnd = 6 * wordSize
	savedVectorsEnd  = savedIntegersEnd + vectorArguments*savedVectorSize
)

func (l *Lowerer) startList(list *ir.Value) {
	if named := &l.Entry.Parameters; named.Positional {
		// The list is a pointer into the arguments, whose first four the callee puts in their own words.
		l.Entry.SaveArea = table.Some(l.Slots.IncomingAt(0))
		l.storeTo(l.address(list), mc.I64, isel.Register(l.Slots.Pointer(l.Slots.IncomingAt(named.StackSize)), mc.I64))
		return
	}
	if l.Entry.SaveArea.IsNone() {
		l.Entry.SaveArea = table.Some(l.Slots.Temporary(savedVectorsEnd))
	}
	named, at := &l.Entry.Parameters, l.address(list)
	l.storeTo(l.offsetBy(at, listIntegerOffset), mc.I32, isel.Immediate(int64(named.Integers*wordSize)))
	l.storeTo(l.offsetBy(at, listVectorOffset), mc.I32, isel.Immediate(int64(savedIntegersEnd+named.Vectors*savedVectorSize)))
	l.storeTo(l.offsetBy(at, listStackPointer), mc.I64, isel.Register(l.Slots.Pointer(l.Slots.IncomingAt(named.StackSize)), mc.I64))
	l.storeTo(l.offsetBy(at, listSavedPointer), mc.I64, isel.Register(l.Slots.Pointer(l.Entry.SaveArea.Index()), mc.I64))
}

func (l *Lowerer) copyList(to, from *ir.Value) {
	size := int64(listSize)
	if l.Entry.Parameters.Positional {
		size = wordSize
	}
	l.Copier.Inline(l.address(to), l.address(from), size, false)
}

// saveRegisters stores the unnamed argument registers where va_arg looks for them.
func (l *Lowerer) saveRegisters(defs []mir.Operand) {
	for _, def := range defs {
		offset := slices.Index(l.Entry.Parameters.IntegerUnits, def.Unit) * wordSize
		if def.Unit >= machine.XMM0 {
			offset = savedIntegersEnd + int(def.Unit-machine.XMM0)*savedVectorSize
		}
		if typ := l.Func.VRegs[def.VReg()].Type; offset >= 0 {
			l.storeTo(mir.At(mir.InSlot(l.Entry.SaveArea.Index()), int32(offset)), typ, isel.Register(def.VReg(), typ))
		}
	}
}

// fetchArgument emits IR for the address of the next variadic argument, and advances the list.
func fetchArgument(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	typ := isel.TypeOf(t)
	size := int64(max(isel.Carrier(typ).Bytes(), wordSize))
	if typ == 0 || size > savedVectorSize || b.Block().Body().Function().CallConv == ir.CallConvWin64 {
		return nil
	}
	field := func(offset int64) *ir.Value { return b.GEP(ir.I8, list, b.Int(ir.I64, offset)) }
	next := b.Load(ir.Ptr, field(listStackPointer))
	onStack := b.IntToPtr(b.And(b.Add(b.PtrToInt(next, ir.I64), b.Int(ir.I64, size-1)), b.Int(ir.I64, -size)), ir.Ptr)
	after := b.GEP(ir.I8, onStack, b.Int(ir.I64, size))
	if typ == mc.F80 {
		b.Store(after, field(listStackPointer))
		return onStack
	}
	counter, step, end := field(listVectorOffset), int64(savedVectorSize), int64(savedVectorsEnd)
	if isel.IsInteger(typ) {
		counter, step, end = field(listIntegerOffset), wordSize, savedIntegersEnd
	}
	offset := b.Load(ir.I32, counter)
	saved := b.ICmp(ir.IntULT, offset, b.Int(ir.I32, end))
	b.Store(b.Select(saved, b.Add(offset, b.Int(ir.I32, step)), offset), counter)
	b.Store(b.Select(saved, next, after), field(listStackPointer))
	return b.Select(saved, b.GEP(ir.I8, b.Load(ir.Ptr, field(listSavedPointer)), offset), onStack)
}
