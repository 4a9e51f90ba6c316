package vector

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// accesses rewrites the operations on vectors in memory. None touches a byte that the original does not.
type accesses struct{ *elements }

// inMemoryAs returns the type whose bits are in memory for t, if t is neither packed nor simply its elements.
func (l *accesses) inMemoryAs(t *ir.Type) *ir.Type {
	switch elem := t.Elem(); {
	case elem.IsPointer() && l.formOf(t) == wrapped:
		return l.innerType(t)
	case elem.Bits()%8 != 0:
		return ir.IntType(t.Bits())
	}
	return nil
}

func (l *accesses) elementSize(t *ir.Type) int64 { return l.Layout.StoreSize(t.Elem()) }

func (l *accesses) loadVector(load *ir.Instruction) *ir.Value {
	t := load.Type()
	switch as := l.inMemoryAs(t); {
	case l.isRegister(t):
		return &load.Value
	case as != nil && as.IsVector():
		return l.Compose(t, l.LoadAt(load, as, 0))
	case as != nil:
		return l.B.BitCast(l.LoadAt(load, as, 0), t)
	case l.formOf(t) != packed:
		elements := l.Values(t.Len())
		for i := range elements {
			elements[i] = l.LoadAt(load, t.Elem(), int64(i)*l.elementSize(t))
		}
		return l.build(t, elements)
	}
	register := l.registerFor(t)
	regs, size := l.Values(len(l.PieceTypes(t))), register.Bits()/8
	for r := range regs {
		regs[r] = l.loadRegister(load, register, r*size, min(size, t.Bits()/8-r*size))
	}
	return l.assemble(t, regs)
}

// largestAccess returns the most of size bytes that one access can cover.
func largestAccess(size int) int { return 1 << (bits.Len(uint(size)) - 1) }

// accessType returns the type with which to move size bytes that hold elements of a register.
func accessType(register *ir.Type, size int, leading bool) *ir.Type {
	switch elem := register.Elem(); {
	case size*8 == elem.Bits():
		return elem
	case leading && size >= 4:
		return ir.VectorType(size*8/elem.Bits(), elem)
	}
	return ir.IntType(size * 8)
}

// loadRegister reads the first size bytes of a register.
func (l *accesses) loadRegister(load *ir.Instruction, t *ir.Type, offset, size int) *ir.Value {
	if small := t.Bits() / 16; size < t.Bits()/8 && t.Bits() > l.segmentBits {
		halves := l.Values(2)
		halves[0], halves[1] = l.loadRegister(load, halfOf(t), offset, min(size, small)), ir.Poison(halfOf(t))
		if size > small {
			halves[1] = l.loadRegister(load, halfOf(t), offset+small, size-small)
		}
		return l.permute(t, wholeRegisters(halves, t.Len()).ref)
	}
	reg := ir.Poison(t)
	for done := 0; done < size; {
		n := largestAccess(size - done)
		part := l.LoadAt(load, accessType(t, n, done == 0), int64(offset+done))
		if part.Type().IsVector() {
			reg = l.lowPart(l.Settle(part), t.Len())
		} else {
			reg = l.B.InsertElement(l.recast(reg, l.segmentOf(part.Type())), part, l.index(done/n))
		}
		done += n
	}
	return l.recast(reg, t)
}

func (l *accesses) storeVector(store *ir.Instruction) *ir.Value {
	v := store.Operand(0)
	t := v.Type()
	switch as := l.inMemoryAs(t); {
	case l.isRegister(t):
		return &store.Value
	case as != nil && as.IsVector():
		l.StoreAt(store, l.inner(v), 0)
	case as != nil:
		l.StoreAt(store, l.B.BitCast(v, as), 0)
	case l.formOf(t) != packed:
		for i := range t.Len() {
			l.StoreAt(store, l.lane(v, i), int64(i)*l.elementSize(t))
		}
	default:
		for r, reg := range l.split(v) {
			size := reg.Type().Bits() / 8
			l.storeRegister(store, reg, r*size, min(size, t.Bits()/8-r*size))
		}
	}
	return nil
}

// storeRegister writes the first size bytes of a register.
func (l *accesses) storeRegister(store *ir.Instruction, reg *ir.Value, offset, size int) {
	t := reg.Type()
	if small := t.Bits() / 16; size < t.Bits()/8 && t.Bits() > l.segmentBits {
		l.storeRegister(store, l.half(reg, 0), offset, min(size, small))
		if size > small {
			l.storeRegister(store, l.half(reg, 1), offset+small, size-small)
		}
		return
	}
	for done := 0; done < size; {
		n := largestAccess(size - done)
		var part *ir.Value
		switch as := accessType(t, n, done == 0); {
		case reg.IsConstant() && n <= 8:
			part = l.registerLane(l.as(reg, n*8), done/n)
		case as.IsVector():
			part = l.lowPart(reg, as.Len())
		default:
			part = l.registerLane(l.recast(reg, l.segmentOf(as)), done/n)
		}
		at := int64(offset + done)
		piece := l.B.AlignedStore(part, l.B.PtrAdd(store.Pointer(), at), analysis.AlignAt(store.Align(), at))
		piece.SetFlags(store.Flags())
		l.State(&piece.Value).Settled = part.Type().IsVector() && !l.isRegister(part.Type())
		done += n
	}
}

// vectorAddresses does the arithmetic of a getelementptr on vectors.
func (l *accesses) vectorAddresses(gep *ir.Instruction) *ir.Value {
	t, base := gep.Type(), gep.Pointer()
	if l.formOf(t) == scattered {
		return l.scalarize(gep)
	}
	words := l.innerType(t)
	offsets, common := ir.Zero(words), ir.Zero(ir.I64)
	if base.Type().IsVector() {
		offsets = l.inner(base)
	} else {
		common = l.B.PtrToInt(base, ir.I64)
	}
	indexed, vectors := gep.SourceType(), 0
	var scaled vectorNotes
	for i := 1; i < gep.NumOperands(); i++ {
		index := gep.Operand(i)
		if index.IsConstant() && index.SplatValue() != nil {
			index = index.SplatValue()
		}
		if i > 1 && indexed.IsStruct() {
			field, _ := index.IntValue()
			common = l.Add(common, l.index(int(l.Layout.FieldOffset(indexed, int(field)))))
			indexed = indexed.Member(int(field))
			continue
		}
		if i > 1 {
			indexed = indexed.Elem()
		}
		if size := l.Layout.AllocSize(indexed); index.Type().IsVector() {
			vectors, scaled.x, scaled.scale = vectors+1, index, size
			offsets = l.Add(l.Mul(l.B.SExtOrTrunc(index, words), l.B.Int(words, size)), offsets)
		} else {
			common = l.Add(l.Mul(l.SExt(index, ir.I64), l.B.Int(ir.I64, size)), common)
		}
	}
	if n, known := rewrite.SmallConstant(common); known {
		return l.Compose(t, l.Add(offsets, l.B.Int(words, n)))
	}
	addresses := l.Compose(t, l.Add(l.B.Splat(t.Len(), common), offsets))
	if scaled.base = common; vectors == 1 && !base.Type().IsVector() && l.isPacked(scaled.x.Type()) {
		*l.notes(addresses) = scaled
	}
	return addresses
}

// A maskedAccess is a call of one of the llvm.masked intrinsics.
type maskedAccess struct {
	t                   *ir.Type
	data, pointer, mask *ir.Value // a load's data fills the lanes that are off
	align               int
	stores              bool
	compact             bool // only the lanes that are on have a place in memory
}

func (l *accesses) maskedMemory(call *ir.Instruction) *ir.Value {
	id := call.Intrinsic()
	a, pointer := maskedAccess{data: call.Arg(2), mask: call.Arg(1), align: 1}, 0
	if call.Type().IsVoid() {
		a.data, a.mask, a.stores, pointer = call.Arg(0), call.Arg(2), true, 1
	}
	a.t, a.pointer = a.data.Type(), call.Arg(pointer)
	a.compact = id == ir.IntrinsicMaskedExpandLoad || id == ir.IntrinsicMaskedCompressStore
	if align, ok := call.ParamAttr(pointer, ir.AttrAlign); ok {
		a.align = int(align.Int)
	}
	contiguous := !a.pointer.Type().IsVector()
	switch {
	case contiguous && isAllOnes(a.mask) && a.stores:
		l.B.AlignedStore(a.data, a.pointer, a.align)
		return nil
	case contiguous && isAllOnes(a.mask):
		return l.B.AlignedLoad(a.t, a.pointer, a.align)
	case l.formOf(a.t) == scattered || a.mask.IsZero() || !l.fillsLanes(a.t):
	case contiguous && l.target.MaskLanes != 0 && l.selectsVector(a.loadOperation(), l.registerFor(l.packedType(a.t)), ir.Ptr):
		return l.predicatedAccess(id, a)
	case !contiguous && l.target.MaskLanes != 0 && l.selectsIndexed(a):
		return l.indexedAccess(a)
	case a.compact:
	case contiguous && l.selectsVector(rewrite.ByInternal(rewrite.MaskedLoad), l.registerFor(l.packedType(a.t)), ir.Ptr):
		return l.maskedRegisters(a)
	case !contiguous && !a.stores && !a.mask.IsConstant() &&
		l.selectsVector(rewrite.ByInternal(rewrite.Gather), l.segmentOf(l.packedType(a.t).Elem()), l.segmentOf(ir.I64)):
		return l.gatherRegisters(a)
	}
	return l.maskedLaneByLane(a)
}

// maskedOperands returns the data of an access, and its mask with the padding turned off, in registers of that type.
func (l *accesses) maskedOperands(a maskedAccess, register *ir.Type, per int) (data, masks laneSet) {
	v := a.data
	if !l.isPacked(a.t) {
		v = l.inner(v)
	}
	all, lanes := l.lanesIn(v), wholeRegisters(l.maskRegisters(a.mask, register), a.t.Len())
	count, off := (a.t.Len()+per-1)/per, ir.Zero(lanes.regs[0].Type())
	data, masks = laneSet{l.Values(count), per, all.n}, laneSet{l.Values(count), per, all.n}
	for r := range count {
		data.regs[r] = l.pick(register, per, func(i int) laneRef { return all.ref(r*per + i) }).regs[0]
		masks.regs[r] = l.permute(off.Type(), func(i int) laneRef {
			if i < per && r*per+i < lanes.n {
				return lanes.ref(r*per + i)
			}
			return laneRef{off, 0}
		})
	}
	return data, masks
}

func (l *accesses) maskedResult(t *ir.Type, lanes laneSet) *ir.Value {
	if l.isPacked(t) {
		return l.vectorOf(lanes)
	}
	return l.Compose(t, l.vectorOf(lanes))
}

func (l *accesses) maskedRegisters(a maskedAccess) *ir.Value {
	register := l.registerFor(l.packedType(a.t))
	data, masks := l.maskedOperands(a, register, register.Len())
	for r, mask := range masks.regs {
		at := l.B.PtrAdd(a.pointer, int64(r*register.Bits()/8))
		switch old := data.regs[r]; {
		case a.stores:
			l.CallInternal(rewrite.MaskedStore, ir.Void, old, at, mask)
		case old.IsZero() || old.IsUndefOrPoison():
			data.regs[r] = l.CallInternal(rewrite.MaskedLoad, register, at, mask)
		default:
			data.regs[r] = l.blend(mask, l.CallInternal(rewrite.MaskedLoad, register, at, mask), old)
		}
	}
	if a.stores {
		return nil
	}
	return l.maskedResult(a.t, data)
}

func (l *accesses) gatherRegisters(a maskedAccess) *ir.Value {
	addresses := l.lanesIn(l.inner(a.pointer))
	register := l.registerOf(addresses.per, l.packedType(a.t).Elem())
	data, masks := l.maskedOperands(a, register, addresses.per)
	for r, mask := range masks.regs {
		data.regs[r] = l.CallInternal(rewrite.Gather, register, addresses.regs[r], mask, data.regs[r])
	}
	return l.maskedResult(a.t, data)
}

// maskedLaneByLane branches round the access of each lane that may be off.
func (l *accesses) maskedLaneByLane(a maskedAccess) *ir.Value {
	elem, size := a.t.Elem(), l.Layout.AllocSize(a.t.Elem())
	if !a.pointer.Type().IsVector() {
		if int64(elem.Bits()) != size*8 && !elem.IsPointer() {
			l.Fail("a masked access to %s is not supported: its elements do not fill their bytes", a.t)
		}
		a.align = analysis.AlignAt(a.align, size)
	}
	rest := l.Current.Block()
	if !a.mask.IsConstant() {
		first := rest
		rest = l.SplitBefore(l.Current)
		first.Last().Erase()
		l.B.SetInsertAtEnd(first)
	}
	elements, next := l.Values(a.t.Len()), a.pointer
	for i := range elements {
		on := l.lane(a.mask, i)
		if !a.stores {
			elements[i] = l.lane(a.data, i)
		}
		if on.IsConstant() && laneIsOff(on) {
			continue
		}
		skipping, joined := l.B.Block(), (*ir.Block)(nil)
		if !on.IsConstant() {
			taken := l.BlockAfter(skipping)
			joined = l.BlockAfter(taken)
			l.B.CondBr(on, taken, joined)
			l.B.SetInsertAtEnd(taken)
		}
		at := next
		if a.pointer.Type().IsVector() {
			at = l.lane(a.pointer, i)
		} else if !a.compact {
			at = l.B.PtrAdd(a.pointer, int64(i)*size)
		}
		old := elements[i]
		if a.stores {
			l.B.AlignedStore(l.lane(a.data, i), at, a.align)
		} else {
			elements[i] = l.B.AlignedLoad(elem, at, a.align)
		}
		if joined != nil {
			taken := l.B.Block()
			l.B.Br(joined)
			if l.B.SetInsertAtEnd(joined); !a.stores {
				phi := l.B.Phi(elem)
				phi.AddIncoming(old, skipping)
				phi.AddIncoming(elements[i], taken)
				elements[i] = &phi.Value
			}
		}
		if a.compact {
			next = l.B.GEP(elem, next, l.ZExt(on, ir.I64))
		}
	}
	if !a.mask.IsConstant() {
		l.B.Br(rest)
		l.B.SetInsertBefore(l.Current)
	}
	if a.stores {
		return nil
	}
	return l.build(a.t, elements)
}

func laneIsOff(on *ir.Value) bool { return on.IsZero() || on.IsUndefOrPoison() }
