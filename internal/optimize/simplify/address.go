package simplify

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// simplifyAddress brings a getelementptr to one of two forms, so that equal addresses look alike: a constant number of
// bytes, or one variable index as wide as a pointer.
func (w *Walker) simplifyAddress(gep *ir.Instruction) *ir.Value {
	f, base := w.f, gep.Pointer()
	if gep.Type().IsVector() || gep.SourceType().Kind() == ir.TypeScalableVector {
		return nil
	} else if gep.NumOperands() == 1 || base.Kind() == ir.KindPoison {
		return base
	}
	indexType, index := f.IndexType(gep.Type()), gep.Operand(1)
	if offset, ok := analysis.ConstantOffset(f.Layout, gep); ok {
		flags := gep.Flags()
		if inner := edit.Made(base, ir.OpGetElementPtr); inner != nil && inner.SourceType() == ir.I8 && inner.NumOperands() == 2 {
			if more, isConstant := inner.Operand(1).IntValue(); isConstant {
				base, offset, flags = inner.Pointer(), offset+more, flags&inner.Flags()&(ir.FlagInBounds|ir.FlagNUW)
			}
		}
		if offset == 0 {
			return base
		} else if base == gep.Pointer() && gep.NumOperands() == 2 {
			// Most come here, and need no new instruction.
			if gep.SourceType() != ir.I8 || index.Type() != indexType {
				gep.SetSourceType(ir.I8)
				gep.SetOperand(1, f.B.Int(indexType, offset))
			}
			return nil
		}
		return f.B.GEPFlags(ir.I8, flags, base, f.B.Int(indexType, offset))
	}
	if gep.NumOperands() > 2 {
		return w.splitAddress(gep, indexType)
	}
	switch stride := f.Layout.AllocSize(gep.SourceType()); {
	case stride == 0:
		return base
	case index.Type() != indexType:
		return f.B.GEPFlags(gep.SourceType(), gep.Flags(), base, f.B.SExtOrTrunc(index, indexType))
	case stride == 1:
		gep.SetSourceType(ir.I8)
	}
	return w.simplifyIndex(gep)
}

// splitAddress makes one getelementptr for each variable index. Each partial sum was in bounds if the whole was.
func (w *Walker) splitAddress(gep *ir.Instruction, indexType *ir.Type) *ir.Value {
	f, v, t := w.f, gep.Pointer(), gep.SourceType()
	for i := 1; i < gep.NumOperands(); i++ {
		index := gep.Operand(i)
		if i > 1 && t.IsStruct() {
			field, _ := index.IntValue()
			v, t = f.B.GEPFlags(ir.I8, gep.Flags(), v, f.B.Int(indexType, f.Layout.FieldOffset(t, int(field)))), t.Member(int(field))
			continue
		} else if i > 1 {
			t = t.Elem()
		}
		if !index.IsZero() {
			v = f.B.GEPFlags(t, gep.Flags(), v, f.B.SExtOrTrunc(index, indexType))
		}
	}
	return v
}

// simplifyIndex moves a constant out of the index, so that a[i+1] is an offset from a[i].
func (w *Walker) simplifyIndex(gep *ir.Instruction) *ir.Value {
	f, index := w.f, gep.Operand(1)
	sum, extension := index.AsInstruction(), edit.Made(index, ir.OpSExt)
	if extension != nil {
		sum = extension.Operand(0).AsInstruction()
	}
	if sum == nil || sum.Opcode() != ir.OpAdd || sum.Operand(1).Kind() != ir.KindInt || !index.HasOneUse() || !sum.HasOneUse() ||
		extension != nil && !sum.Flags().Has(ir.FlagNSW) {
		return nil
	}
	step, _ := sum.Operand(1).IntValue()
	var flags ir.Flags // the element before the one named may be out of bounds
	if first := w.Facts(sum.Operand(0)); first.IsNonNegative() && step > 0 && sum.Flags().Has(ir.FlagNSW) {
		flags = gep.Flags()
	}
	element := f.B.GEPFlags(gep.SourceType(), flags, gep.Pointer(), f.B.SExtOrTrunc(sum.Operand(0), index.Type()))
	return f.B.GEPFlags(gep.SourceType(), flags, element, f.B.Int(index.Type(), step))
}

// offsetFrom returns the bytes from base to a pointer that is base itself, or is one getelementptr from it.
func (w *Walker) offsetFrom(base, pointer *ir.Value, t *ir.Type) *ir.Value {
	f := w.f
	if pointer == base {
		return ir.Zero(t)
	}
	gep := pointer.AsInstruction()
	var flags ir.Flags
	if gep.Flags().Has(ir.FlagInBounds) {
		flags = ir.FlagNSW
	}
	return f.B.BinaryFlags(ir.OpMul, flags, gep.Operand(1), f.B.Int(t, f.Layout.AllocSize(gep.SourceType())))
}

// commonBase returns the pointer that x and y each are, or are one getelementptr from, or nil. It reports whether those are in bounds.
func (w *Walker) commonBase(x, y *ir.Value) (base *ir.Value, inBounds bool) {
	step := func(v *ir.Value) (*ir.Value, bool) {
		if gep := edit.Made(v, ir.OpGetElementPtr); gep != nil && gep.NumOperands() == 2 && gep.Operand(1).Type() == ir.I64 && gep.Type() == ir.Ptr &&
			gep.SourceType().Kind() != ir.TypeScalableVector {
			return gep.Pointer(), gep.Flags().Has(ir.FlagInBounds)
		}
		return nil, false
	}
	xBase, xInBounds := step(x)
	yBase, yInBounds := step(y)
	switch {
	case w.f.Layout.IndexBits(0) != 64:
		return nil, false
	case xBase == y:
		return y, xInBounds
	case yBase == x:
		return x, yInBounds
	case xBase == yBase:
		return xBase, xInBounds && yInBounds
	}
	return nil, false
}

func (w *Walker) subtractPointers(inst *ir.Instruction) *ir.Value {
	x, y := edit.Made(inst.Operand(0), ir.OpPtrToInt), edit.Made(inst.Operand(1), ir.OpPtrToInt)
	if x == nil || y == nil || inst.Type() != ir.I64 {
		return nil
	}
	base, _ := w.commonBase(x.Operand(0), y.Operand(0))
	if base == nil {
		return nil
	}
	return w.f.B.Sub(w.offsetFrom(base, x.Operand(0), ir.I64), w.offsetFrom(base, y.Operand(0), ir.I64))
}

func (w *Walker) comparePointers(test *ir.Instruction) *ir.Value {
	f, p, x, y := w.f, test.Predicate(), test.Operand(0), test.Operand(1)
	if cast := edit.Made(x, ir.OpPtrToInt); cast != nil && cast.Operand(0).Type() == ir.Ptr && x.Type().Bits() == f.Layout.PointerBits(0) {
		if other := edit.Made(y, ir.OpPtrToInt); other != nil && other.Operand(0).Type() == ir.Ptr {
			return f.B.ICmp(p, cast.Operand(0), other.Operand(0))
		} else if y.IsZero() && p.IsEquality() {
			return f.B.ICmp(p, cast.Operand(0), ir.Zero(ir.Ptr))
		}
	}
	if !x.Type().IsPointer() {
		return nil
	}
	if cast := edit.Made(x, ir.OpIntToPtr); cast != nil && y.IsZero() && x.Type() == ir.Ptr && cast.Operand(0).Type().Bits() == f.Layout.PointerBits(0) {
		return f.B.ICmp(p, cast.Operand(0), ir.Zero(cast.Operand(0).Type()))
	}
	if gep := edit.Made(x, ir.OpGetElementPtr); gep != nil && y.IsZero() && p.IsEquality() && gep.Flags().Has(ir.FlagInBounds) && analysis.NullIsInvalid(x.Type(), f.Body) {
		return f.B.ICmp(p, gep.Pointer(), y)
	}
	// An object is smaller than half of memory, so its offsets are in the order of its addresses.
	if base, inBounds := w.commonBase(x, y); base != nil && (p.IsEquality() || inBounds && !p.IsSigned()) &&
		(base != x && base != y || x.HasOneUse() || y.HasOneUse() || w.areFixedApart(x, y)) {
		if !p.IsEquality() {
			p += ir.IntSGT - ir.IntUGT
		}
		return f.B.ICmp(p, w.offsetFrom(base, x, ir.I64), w.offsetFrom(base, y, ir.I64))
	}
	if p.IsEquality() && w.areInDistinctVariables(x, y) {
		return ir.ConstBool(p == ir.IntNE)
	}
	return nil
}

// areInDistinctVariables reports whether two pointers lie inside different globals, or a global and an alloca.
// Two allocas may share a place if their lives do not overlap.
func (w *Walker) areInDistinctVariables(x, y *ir.Value) bool {
	inside := func(pointer *ir.Value) *ir.Value {
		root, offset := analysis.StripOffsets(w.f.Layout, pointer)
		if g := root.AsGlobal(); g != nil && (g.UnnamedAddr == ir.GlobalUnnamedAddr || g.IsInterposable() || g.IsDeclaration()) {
			return nil
		} else if size, ok := w.f.ObjectSize(root); root.Kind() == ir.KindFunction && offset == 0 || ok && offset >= 0 && offset < size {
			return root
		}
		return nil
	}
	if !x.IsConstant() && !y.IsConstant() {
		return false
	}
	first, second := inside(x), inside(y)
	return first != nil && second != nil && first != second
}

// simplifyReinterpretation handles the casts that keep the bits.
func (w *Walker) simplifyReinterpretation(cast *ir.Instruction) *ir.Value {
	f, t, from := w.f, cast.Type(), cast.Operand(0).AsInstruction()
	if cast.Operand(0).Type() == t {
		return cast.Operand(0)
	} else if from == nil {
		return nil
	}
	switch op, inner := cast.Opcode(), from.Opcode(); {
	case op == ir.OpBitCast && inner == ir.OpBitCast:
		return f.B.BitCast(from.Operand(0), t)
	case op == ir.OpIntToPtr && inner == ir.OpPtrToInt && from.Operand(0).Type() == t && t == ir.Ptr && from.Type().Bits() >= f.Layout.PointerBits(0):
		return from.Operand(0)
	case op == ir.OpPtrToInt && inner == ir.OpIntToPtr && from.Type() == ir.Ptr && from.Operand(0).Type().Bits() <= f.Layout.PointerBits(0):
		return f.B.ZExtOrTrunc(from.Operand(0), t)
	case inner == ir.OpLoad && op == ir.OpBitCast && from.HasOneUse() && from.Next() == cast && analysis.IsPlainAccess(from) &&
		f.IsPlainBits(t) && f.IsPlainBits(from.Type()):
		load := f.B.AlignedLoad(t, from.Pointer(), from.Align()).AsInstruction()
		edit.CopyAccessPromises(load, from)
		return load.AsValue()
	}
	return nil
}

// areFixedApart reports whether two pointers differ by a constant, as the two ends of an array do.
func (w *Walker) areFixedApart(x, y *ir.Value) bool {
	first, _ := analysis.StripOffsets(w.f.Layout, x)
	second, _ := analysis.StripOffsets(w.f.Layout, y)
	return first == second
}
