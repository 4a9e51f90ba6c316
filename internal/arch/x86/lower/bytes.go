package lower

// Portable code reads and writes numbers a byte at a time, and fills structures a field at a time.
// This file joins such neighbouring accesses into one.

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// access is a load or store of a few bytes, which are a field of some wider number.
type access struct {
	inst         *ir.Instruction
	offset, size int64
	// shift is the field's place in the number, in bits.
	shift int64
}

// accessRun is accesses at constant distances from one pointer.
type accessRun struct {
	base     origin
	accesses [wordSize]access
	count    int
}

// addAccess reports whether inst belongs to the run, and overlaps nothing in it.
func (l *accesses) addAccess(run *accessRun, inst *ir.Instruction, typ mc.Type, shift int64) bool {
	base, offset := l.splitOffset(inst.Pointer())
	next := access{inst, offset, int64(typ.Bytes()), shift}
	if run.count == len(run.accesses) || run.count > 0 && base != run.base {
		return false
	}
	for _, other := range run.accesses[:run.count] {
		if other.offset < next.offset+next.size && next.offset < other.offset+other.size {
			return false
		}
	}
	run.base, run.accesses[run.count] = base, next
	run.count++
	return true
}

// origin is pointer + index*stride. The index may be nil.
type origin struct {
	pointer, index *ir.Value
	stride         int64
}

// splitOffset takes the constant offsets off a pointer, and off one index.
func (l *accesses) splitOffset(pointer *ir.Value) (base origin, total int64) {
	base.pointer = pointer
	for range maxAddressDepth {
		gep := base.pointer.AsInstruction()
		if gep == nil || gep.Opcode() != ir.OpGetElementPtr {
			break
		}
		inner, sum := base, total
		for index, stride := range analysis.Terms(l.Layout, gep) {
			if !isSmallOffset(stride) || index != nil && inner.index != nil {
				return base, total
			}
			steps := int64(1)
			if index != nil {
				inner.stride = stride
				inner.index, steps = withoutAddend(index)
			}
			sum += steps * stride
		}
		base, total = origin{gep.Operand(0), inner.index, inner.stride}, sum
	}
	return base, total
}

func isSmallOffset(offset int64) bool { return -maxSymbolOffset <= offset && offset <= maxSymbolOffset }

// withoutAddend returns x and c if index is x + c and wraps as an address does, and otherwise index and zero.
func withoutAddend(index *ir.Value) (*ir.Value, int64) {
	sum := index.AsInstruction()
	if sum != nil && sum.Type() == ir.I64 && analysis.IsSum(sum) {
		if addend, ok := sum.Operand(1).IntValue(); ok && isSmallOffset(addend) {
			return sum.Operand(0), addend
		}
	}
	return index, 0
}

// byteOrder reports how accesses that fill size bytes from start make up a number, whose lowest bit is at shift.
func byteOrder(accesses []access, start, size, shift int64) (little, big bool) {
	little, big = true, true
	for _, a := range accesses {
		little = little && a.shift == shift+8*(a.offset-start)
		big = big && a.size == 1 && a.shift == shift+8*(start+size-1-a.offset)
	}
	return little, big
}

// extent returns the access with the lowest address, the least shift, and the bytes that they all take.
// It reports whether one access could take their place.
func extent(accesses []access) (first access, shift, size int64, whole bool) {
	first, shift = accesses[0], accesses[0].shift
	end := first.offset
	for _, a := range accesses {
		if a.offset < first.offset {
			first = a
		}
		shift, size, end = min(shift, a.shift), size+a.size, max(end, a.offset+a.size)
	}
	return first, shift, size, end == first.offset+size && size&(size-1) == 0 && size <= wordSize
}

// joinLoads selects an or of shifted bytes as one load, if that is what it is.
func (l *accesses) joinLoads(or *ir.Instruction) bool {
	if !mayBeField(or.Operand(0)) || !mayBeField(or.Operand(1)) {
		return false
	}
	var run accessRun
	if !l.gatherFields(&run, or.Operand(0), wordSize) || !l.gatherFields(&run, or.Operand(1), wordSize) {
		return false
	}
	first, shift, size, whole := extent(run.accesses[:run.count])
	little, big := byteOrder(run.accesses[:run.count], first.offset, size, shift)
	typ := isel.TypeOf(or.Type())
	if !whole || !little && !big || shift+8*size > int64(typ.Bits()) {
		return false
	}
	loaded := abi.IntegerOfSize(size)
	number := l.loadFrom(l.address(first.inst.Pointer()), loaded)
	if !little {
		number = l.Must(l.nodes.byteSwap, loaded, isel.Register(number, loaded))
	}
	if loaded != typ {
		number = l.Must(l.OpFor(ir.OpZExt), typ, isel.Register(number, loaded))
	}
	if shift != 0 {
		number = l.Must(l.OpFor(ir.OpShl), typ, isel.Register(number, typ), isel.Immediate(shift))
	}
	l.Result(number)
	return true
}

func mayBeField(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && (inst.Opcode() == ir.OpOr || inst.Opcode() == ir.OpShl || inst.Opcode() == ir.OpZExt)
}

func (l *accesses) gatherFields(run *accessRun, v *ir.Value, depth int) bool {
	if or := l.Covered(v, ir.OpOr); or != nil {
		return depth > 0 && l.gatherFields(run, or.Operand(0), depth-1) && l.gatherFields(run, or.Operand(1), depth-1)
	}
	v, shift := l.unshifted(v, ir.OpShl)
	extension := l.Covered(v, ir.OpZExt)
	if extension == nil {
		return false
	}
	load := l.Covered(extension.Operand(0), ir.OpLoad)
	return load != nil && load.Type() != ir.I1 && l.addAccess(run, load, isel.TypeOf(load.Type()), shift)
}

// unshifted returns what v is a shift of by a constant, and the count; or v and zero.
func (l *operands) unshifted(v *ir.Value, opcode ir.Opcode) (*ir.Value, int64) {
	if shift := v.AsInstruction(); shift != nil && shift.Opcode() == opcode && shift.HasOneUse() {
		if count, ok := shift.Operand(1).UintValue(); ok && count < uint64(v.Type().Bits()) {
			return shift.Operand(0), int64(count)
		}
	}
	return v, 0
}

// storedField says what a store writes: bits of source from shift up, or a constant if source is nil.
func (l *accesses) storedField(store *ir.Instruction) (source *ir.Value, shift int64, ok bool) {
	value := store.Operand(0)
	if typ := isel.TypeOf(value.Type()); typ.IsVector() || typ.Bits() > 32 || !isel.IsSimple(store) {
		return nil, 0, false
	}
	if _, isConstant := isel.ConstantBits(value); isConstant {
		return nil, 0, true
	}
	if cut := value.AsInstruction(); cut != nil && cut.Opcode() == ir.OpTrunc && value.Type() != ir.I1 {
		source, shift = l.unshifted(cut.Operand(0), ir.OpLShr)
		return source, shift, shift+int64(value.Type().Bits()) <= int64(source.Type().Bits())
	}
	return nil, 0, false
}

// maxStoreDistance bounds the instructions that a store may move down to join another.
const maxStoreDistance = 40

// joinStores selects the Root together with the stores just before it, if they fill a wider place.
func (l *accesses) joinStores(store *ir.Instruction) bool {
	source, shift, ok := l.storedField(store)
	if !ok {
		return false
	}
	var run accessRun
	inst := store
	for range maxStoreDistance {
		if inst.Opcode() == ir.OpStore {
			other := source
			if inst != store {
				other, shift, ok = l.storedField(inst)
			}
			if !ok || other != source || !l.addAccess(&run, inst, isel.TypeOf(inst.Operand(0).Type()), shift) {
				break
			}
		} else if inst.Opcode() == ir.OpLoad || isel.HasEffects(inst) {
			break
		}
		if inst = inst.Prev(); inst == nil {
			break
		}
	}
	for n := run.count; n > 1; n-- {
		if l.storeJoined(run.accesses[:n], source) {
			l.function.joinedUpTo = run.accesses[n-1].inst
			return true
		}
	}
	return false
}

func (l *accesses) storeJoined(stores []access, source *ir.Value) bool {
	first, shift, size, whole := extent(stores)
	little, big := byteOrder(stores, first.offset, size, shift)
	if !whole || source != nil && !little && !big {
		return false
	}
	typ, address := abi.IntegerOfSize(size), l.address(first.inst.Pointer())
	if source == nil {
		number := int64(0)
		for _, a := range stores {
			field, _ := isel.ConstantBits(a.inst.Operand(0))
			number |= field & (1<<(8*a.size) - 1) << (8 * (a.offset - first.offset))
		}
		l.storeNumber(address, typ, number)
		return true
	}
	reg := l.Reg(source)
	if shift != 0 {
		wide := isel.TypeOf(source.Type())
		reg = l.Emit(bySize(wide, isa.SHR32ri, isa.SHR64ri), wide, mir.Use(reg), mir.Imm(int32(shift)))
	}
	if !little {
		reg = l.Must(l.nodes.byteSwap, typ, isel.Register(reg, typ))
	}
	l.storeTo(address, typ, isel.Register(reg, typ))
	return true
}

// wasJoined reports whether a later store has done the work of this one.
func (l *accesses) wasJoined(store *ir.Instruction) bool {
	last := l.function.joinedUpTo
	if last == store {
		l.function.joinedUpTo = nil
	}
	return last != nil
}
