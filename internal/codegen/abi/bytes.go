package abi

// Portable code reads and writes numbers a byte at a time, and fills structures a field at a time.
// This file finds such neighbouring accesses, for a little-endian target that lets any address be unaligned.

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Joiner finds the loads, or the stores, whose work one wider access can do. The target emits that.
type Joiner struct {
	sel *isel.Selector
	// joinedUpTo is the first of the stores that were merged into the latest one.
	joinedUpTo *ir.Instruction
}

// Joined is one load or store that does the work of several.
type Joined struct {
	Pointer *ir.Value
	Type    mc.Type
	// Swapped says that the bytes are in memory with the most significant first.
	Swapped bool
	// Shift is the place, in bits, that the bytes have in the result of a load or in the Source of a store.
	Shift int64
	// Source is nil for a store of Number.
	Source *ir.Value
	Number int64
}

const (
	// maxOffsetDepth bounds how many getelementptrs lie between an access and its run's origin.
	maxOffsetDepth = 6
	// maxSmallOffset keeps the sums of offsets far from wrapping.
	maxSmallOffset = 1 << 24
)

// narrowAccess is a load or store of a few bytes, which are a field of some wider number.
type narrowAccess struct {
	inst         *ir.Instruction
	offset, size int64
	// shift is the field's place in the number, in bits.
	shift int64
}

// accessRun is accesses at constant distances from one pointer.
type accessRun struct {
	base     origin
	accesses [WordSize]narrowAccess
	count    int
}

// addAccess reports whether inst belongs to the run, and overlaps nothing in it.
func (j *Joiner) addAccess(run *accessRun, inst *ir.Instruction, typ mc.Type, shift int64) bool {
	base, offset := j.splitOffset(inst.Pointer())
	next := narrowAccess{inst, offset, int64(typ.Bytes()), shift}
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
func (j *Joiner) splitOffset(pointer *ir.Value) (base origin, total int64) {
	base.pointer = pointer
	for range maxOffsetDepth {
		gep := base.pointer.AsInstruction()
		if gep == nil || gep.Opcode() != ir.OpGetElementPtr {
			break
		}
		inner, sum := base, total
		for index, stride := range analysis.Terms(j.sel.Layout, gep) {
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

func isSmallOffset(offset int64) bool { return -maxSmallOffset <= offset && offset <= maxSmallOffset }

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
func byteOrder(accesses []narrowAccess, start, size, shift int64) (little, big bool) {
	little, big = true, true
	for _, a := range accesses {
		little = little && a.shift == shift+8*(a.offset-start)
		big = big && a.size == 1 && a.shift == shift+8*(start+size-1-a.offset)
	}
	return little, big
}

// extent returns the access with the lowest address, the least shift, and the bytes that they all take.
// It reports whether one access could take their place.
func extent(accesses []narrowAccess) (first narrowAccess, shift, size int64, whole bool) {
	first, shift = accesses[0], accesses[0].shift
	end := first.offset
	for _, a := range accesses {
		if a.offset < first.offset {
			first = a
		}
		shift, size, end = min(shift, a.shift), size+a.size, max(end, a.offset+a.size)
	}
	return first, shift, size, end == first.offset+size && size&(size-1) == 0 && size <= WordSize
}

// Loads reports whether the Root, an or of shifted bytes, can be one load.
func (j *Joiner) Loads(or *ir.Instruction) (Joined, bool) {
	if !mayBeField(or.Operand(0)) || !mayBeField(or.Operand(1)) {
		return Joined{}, false
	}
	var run accessRun
	if !j.gatherFields(&run, or.Operand(0), WordSize) || !j.gatherFields(&run, or.Operand(1), WordSize) {
		return Joined{}, false
	}
	first, shift, size, whole := extent(run.accesses[:run.count])
	little, big := byteOrder(run.accesses[:run.count], first.offset, size, shift)
	typ := isel.TypeOf(or.Type())
	if !whole || !little && !big || shift+8*size > int64(typ.Bits()) {
		return Joined{}, false
	}
	return Joined{Pointer: first.inst.Pointer(), Type: IntegerOfSize(size), Swapped: !little, Shift: shift}, true
}

func mayBeField(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && (inst.Opcode() == ir.OpOr || inst.Opcode() == ir.OpShl || inst.Opcode() == ir.OpZExt)
}

func (j *Joiner) gatherFields(run *accessRun, v *ir.Value, depth int) bool {
	if or := j.sel.Covered(v, ir.OpOr); or != nil {
		return depth > 0 && j.gatherFields(run, or.Operand(0), depth-1) && j.gatherFields(run, or.Operand(1), depth-1)
	}
	v, shift := Unshifted(v, ir.OpShl)
	extension := j.sel.Covered(v, ir.OpZExt)
	if extension == nil {
		return false
	}
	load := j.sel.Covered(extension.Operand(0), ir.OpLoad)
	return load != nil && load.Type() != ir.I1 && j.addAccess(run, load, isel.TypeOf(load.Type()), shift)
}

// Unshifted returns what v is a shift of by a constant, and the count; or v and zero.
func Unshifted(v *ir.Value, opcode ir.Opcode) (*ir.Value, int64) {
	if shift := v.AsInstruction(); shift != nil && shift.Opcode() == opcode && shift.HasOneUse() {
		if count, ok := shift.Operand(1).UintValue(); ok && count < uint64(v.Type().Bits()) {
			return shift.Operand(0), int64(count)
		}
	}
	return v, 0
}

// storedField says what a store writes: bits of source from shift up, or a constant if source is nil.
func (j *Joiner) storedField(store *ir.Instruction) (source *ir.Value, shift int64, ok bool) {
	value := store.Operand(0)
	if typ := isel.TypeOf(value.Type()); typ.IsVector() || typ.Bits() > 32 || !isel.IsSimple(store) {
		return nil, 0, false
	}
	if _, isConstant := isel.ConstantBits(value); isConstant {
		return nil, 0, true
	}
	if cut := value.AsInstruction(); cut != nil && cut.Opcode() == ir.OpTrunc && value.Type() != ir.I1 {
		source, shift = Unshifted(cut.Operand(0), ir.OpLShr)
		return source, shift, shift+int64(value.Type().Bits()) <= int64(source.Type().Bits())
	}
	return nil, 0, false
}

// maxStoreDistance bounds the instructions that a store may move down to join another.
const maxStoreDistance = 40

// Stores reports whether the Root and the stores just before it fill a wider place, in a way that the target finds
// cheaper than that many stores. The target must then emit that store, and ask WasJoined of each store first.
func (j *Joiner) Stores(store *ir.Instruction, isCheaper func(joined Joined, stores int) bool) (Joined, bool) {
	if j.sel.Quick {
		return Joined{}, false
	}
	source, shift, ok := j.storedField(store)
	if !ok {
		return Joined{}, false
	}
	var run accessRun
	inst := store
	for range maxStoreDistance {
		if inst.Opcode() == ir.OpStore {
			other := source
			if inst != store {
				other, shift, ok = j.storedField(inst)
			}
			if !ok || other != source || !j.addAccess(&run, inst, isel.TypeOf(inst.Operand(0).Type()), shift) {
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
		if joined, ok := joinedStore(run.accesses[:n], source); ok && isCheaper(joined, n) {
			j.joinedUpTo = run.accesses[n-1].inst
			return joined, true
		}
	}
	return Joined{}, false
}

func joinedStore(stores []narrowAccess, source *ir.Value) (Joined, bool) {
	first, shift, size, whole := extent(stores)
	little, big := byteOrder(stores, first.offset, size, shift)
	if !whole || source != nil && !little && !big {
		return Joined{}, false
	}
	joined := Joined{Pointer: first.inst.Pointer(), Type: IntegerOfSize(size), Source: source}
	if source != nil {
		joined.Swapped, joined.Shift = !little, shift
		return joined, true
	}
	for _, a := range stores {
		field, _ := isel.ConstantBits(a.inst.Operand(0))
		joined.Number |= field & (1<<(8*a.size) - 1) << (8 * (a.offset - first.offset))
	}
	return joined, true
}

// WasJoined reports whether a later store has done the work of this one.
func (j *Joiner) WasJoined(store *ir.Instruction) bool {
	last := j.joinedUpTo
	if last == store {
		j.joinedUpTo = nil
	}
	return last != nil
}
