package bitcode

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A valueReader holds the values that records name by number, and reads blocks of constants into them.
type valueReader struct {
	stream
	shared  []*ir.Value // the module's, while a function is being read
	own     []*ir.Value // those that follow on from them
	extents []extent    // of own, as far as the last constant
	ints    ir.ConstantCache

	// A compound constant may refer to later ones, so it waits for the end of its block.
	waiting  []waitingConstant
	saved    []uint64 // their operands
	building extent
	depth    int
	stack    []*ir.Value
}

type waitingConstant struct {
	index      int // in own
	code       code
	started    bool
	typ        *ir.Type
	start      uint64
	from, upto int
}

// readConstants reads the block that the stream has just stepped over.
func (r *valueReader) readConstants(blockAddress func() *ir.Constant) {
	r.waiting, r.saved, r.stack, r.depth = r.waiting[:0], r.saved[:0], r.stack[:0], 0
	t, outer := typeEntry{Type: ir.I32}, r.scope
	for r.scope = r.inner; r.next(); {
		var v *ir.Value
		switch {
		case r.code == constInt && t.Scalar().IsInt():
			v = r.ints.Int(t.Type, signed(r.uint()))
		case r.code == constSetType:
			t = *r.typeEntry()
			continue
		case r.code == constBlockAddress:
			v = blockAddress().AsValue()
		case r.code == constAsm || r.code == constAsmV1 || r.code == constAsmV2 || r.code == constAsmV3:
			v = r.inlineAsm(&t)
		default:
			if v = r.simpleConstant(t.Type); v == nil {
				r.postpone(t.Type)
			}
		}
		if len(r.own) == cap(r.own) {
			r.own = slices.Grow(r.own, len(r.own))
		}
		r.own = append(r.own, v)
	}
	r.scope = outer
	r.measureAll()
	for i := range r.waiting {
		if w := &r.waiting[i]; !w.started {
			r.build(w)
		}
	}
}

// measureAll gives each value an extent, which is zero for all but compound constants.
func (r *valueReader) measureAll() {
	r.extents = append(r.extents, make([]extent, len(r.own)-len(r.extents))...)
}

func (r *valueReader) postpone(t *ir.Type) {
	r.waiting = table.AppendDoubling(r.waiting, waitingConstant{len(r.own), r.code, false, t, r.start, len(r.saved), len(r.saved) + len(r.ops)})
	if cap(r.saved)-len(r.saved) < len(r.ops) {
		r.saved = slices.Grow(r.saved, len(r.saved)+len(r.ops))
	}
	r.saved = append(r.saved, r.ops...)
}

// checked returns v if it is well formed and has type t.
func (r *valueReader) checked(v *ir.Value, t *ir.Type) *ir.Value {
	if c := v.AsConstant(); c != nil {
		r.check(c.Check())
	}
	if v.Type() != t {
		r.fail("a constant has type %s, but %s is expected", v.Type(), t)
	}
	return v
}

func (r *valueReader) require(ok bool, t *ir.Type) {
	if !ok {
		r.fail("a constant with the code %d cannot have type %s", r.code, t)
	}
}

// simpleConstant returns nil for a constant that has operands.
func (r *valueReader) simpleConstant(t *ir.Type) *ir.Value {
	switch r.code {
	case constInt:
		r.require(false, t) // readConstants has taken those that are integers
	case constZero:
		if t.IsInt() || t.IsPointer() {
			return ir.Zero(t)
		}
		return r.checked(ir.Zero(t), t)
	case constUndef:
		return r.checked(ir.Undef(t), t)
	case constPoison:
		return r.checked(ir.Poison(t), t)
	case constWideInt:
		r.require(t.Scalar().IsInt(), t)
		return wideInt(t, r.ops)
	case constFloat:
		r.require(t.Scalar().IsFloat(), t)
		low, high := r.uint(), r.optional()
		if t.Scalar() == ir.X86FP80 { // the top 64 bits come first
			low, high = low<<16|high&0xFFFF, low>>48
		}
		return ir.ConstFloatBits(t, low, high)
	case constString, constCString:
		r.require(t.Elem() == ir.I8 && t.IsArray() && len(r.ops) == 0, t)
		if r.code == constCString {
			return r.checked(ir.ConstData(t, append(r.bytes(), 0)), t)
		}
		return r.checked(ir.ConstData(t, r.bytes()), t)
	case constData:
		return r.packedElements(t)
	}
	return nil
}

// wideInt makes an integer from rotated words, which it overwrites.
func wideInt(t *ir.Type, words []uint64) *ir.Value {
	for i, word := range words {
		words[i] = uint64(signed(word))
	}
	return ir.ConstWords(t, words)
}

func (r *valueReader) packedElements(t *ir.Type) *ir.Value {
	r.require((t.IsArray() || t.Kind() == ir.TypeVector) && ir.IsDataElement(t.Elem()), t)
	size := t.Elem().Bits() / 8
	data := make([]byte, size*len(r.ops)+8)
	for i, x := range r.ops {
		binary.LittleEndian.PutUint64(data[i*size:], x)
	}
	return asSplat(r.checked(ir.ConstData(t, data[:size*len(r.ops)]), t))
}

// asSplat gives a vector of one number the form that it has when it is read from text.
func asSplat(v *ir.Value) *ir.Value {
	if lane := v.SplatValue(); lane != nil && (lane.Kind() == ir.KindInt || lane.Kind() == ir.KindFloat) {
		return ir.ConstSplat(v.Type(), lane)
	}
	return v
}

func (r *valueReader) inlineAsm(pointer *typeEntry) *ir.Value {
	signature := r.file.pointee(pointer)
	if r.code == constAsm {
		signature = r.signature()
	}
	r.require(signature != nil && signature.Kind() == ir.TypeFunction, pointer.Type)
	flags := r.uint()
	asm := ir.NewInlineAsm(signature.Type, text(r.take(r.uint())), text(r.take(r.uint())))
	asm.SideEffect, asm.AlignStack, asm.IntelDialect, asm.Unwind = flags&1 != 0, flags&2 != 0, flags&4 != 0, flags&8 != 0
	return asm.AsValue()
}

// build makes a waiting constant, in the middle of any other record.
func (r *valueReader) build(w *waitingConstant) {
	if r.depth++; w.started || r.depth > ir.MaxNesting {
		r.fail("a constant holds itself, or nests over the limit of %d levels", ir.MaxNesting)
	}
	w.started = true
	start, code, ops, taken, building := r.start, r.code, r.ops, r.taken, r.building
	r.start, r.code, r.ops, r.taken, r.building = w.start, w.code, r.saved[w.from:w.upto], 0, extent{}
	r.own[w.index] = r.checked(r.compoundConstant(w.typ), w.typ)
	r.extents[w.index] = r.building
	r.start, r.code, r.ops, r.taken, r.building = start, code, ops, taken, building
	r.depth--
}

// constant takes the number of an operand of the constant that is being built.
func (r *valueReader) constant() (v *ir.Value) {
	var size extent
	if id := r.uint(); id < uint64(len(r.shared)) {
		v, size = r.shared[id], r.file.extents[id]
	} else {
		i := id - uint64(len(r.shared))
		if pick(&r.stream, r.own, i, "constant") == nil {
			at, _ := slices.BinarySearchFunc(r.waiting, int(i), func(w waitingConstant, i int) int { return w.index - i })
			r.build(&r.waiting[at])
		}
		v, size = r.own[i], r.extents[i]
	}
	if !v.IsConstant() {
		r.fail("a constant can refer only to constants and the addresses of globals")
	}
	r.include(&r.building, size, maxConstantSize)
	return v
}

// typedConstant takes a type, which is known anyway, and a constant.
func (r *valueReader) typedConstant() *ir.Value {
	r.typ()
	return r.constant()
}

// constants takes the rest of the record's operands. They are valid until the next constant is built.
func (r *valueReader) constants(take func(*valueReader) *ir.Value) []*ir.Value {
	base := len(r.stack)
	for r.more() {
		v := take(r)
		r.stack = append(r.stack, v)
	}
	return reading.Pop(&r.stack, base)
}

func (r *valueReader) compoundConstant(t *ir.Type) *ir.Value {
	switch r.code {
	case constAggregate:
		return asSplat(r.checked(ir.ConstAggregate(t, r.constants((*valueReader).constant)...), t))
	case constGEP, constInRangeGEP, constOldGEP, constOldInBoundsGEP, constOldInRangeGEP:
		return r.constantGEP()
	case constCast:
		op, x := r.castOpcode(), r.typedConstant()
		if op == ir.OpBitCast && x.Type() == t { // between typed pointers
			return x
		}
		return ir.ConstExpr(op, t, 0, x)
	case constBinary:
		op, x, y := r.binaryOpcode(t), r.constant(), r.constant()
		return ir.ConstExpr(op, t, flagsOf(op, r.optional()), x, y)
	case constUnary:
		return ir.ConstExpr(r.unaryOpcode(), t, 0, r.constant())
	case constSelect:
		return ir.ConstExpr(ir.OpSelect, t, 0, r.constant(), r.constant(), r.constant())
	case constExtractElement:
		return ir.ConstExpr(ir.OpExtractElement, t, 0, r.typedConstant(), r.typedConstant())
	case constInsertElement:
		return ir.ConstExpr(ir.OpInsertElement, t, 0, r.constant(), r.constant(), r.typedConstant())
	case constShuffle, constResizingShuffle:
		if r.code == constResizingShuffle {
			r.typ()
		}
		x, y := r.constant(), r.constant()
		r.require(x.Type().IsVector(), x.Type())
		return ir.ConstShuffle(x, y, r.mask(nil, r.constant()))
	case constCompare:
		x, y := r.typedConstant(), r.constant()
		return ir.ConstCompare(r.predicate(), x, y)
	case constDSOLocalEquivalent:
		return ir.ConstDSOLocalEquivalent(r.global())
	case constNoCFI:
		return ir.ConstNoCFI(r.global())
	case constPtrAuth, constPtrAuthV2:
		r.require(r.left() == 4 || r.left() == 5, t)
		return ir.ConstPtrAuth(r.constants((*valueReader).constant)...)
	}
	r.failUnknown("kind of constant", uint64(r.code))
	return nil
}

func (r *valueReader) global() *ir.Value {
	v := r.typedConstant()
	if v.AsGlobal() == nil {
		r.fail("expected a global")
	}
	return v
}

func (s *stream) mask(lanes []int32, v *ir.Value) []int32 {
	lanes, err := reading.AppendMask(lanes, v)
	s.check(err)
	return lanes
}

func (r *valueReader) constantGEP() *ir.Value {
	if r.code == constOldGEP || r.code == constOldInBoundsGEP {
		if len(r.ops)%2 == 0 {
			r.failUnknown("form of getelementptr", uint64(r.code))
		}
	}
	source := r.typ()
	var flags ir.Flags
	var bounds []*ir.Value
	switch r.code {
	case constOldInBoundsGEP:
		flags = ir.FlagInBounds
	case constOldInRangeGEP: // the other bits name an index, which was only a hint
		flags = flagsOf(ir.OpGetElementPtr, r.uint()&1)
	case constGEP, constInRangeGEP:
		if flags = flagsOf(ir.OpGetElementPtr, r.uint()); r.code == constInRangeGEP {
			bounds = r.appendRange(nil, r.rangeType())
		}
	}
	operands := r.constants((*valueReader).typedConstant)
	if len(operands) == 0 {
		panic(shortRecord{&r.stream})
	}
	v := ir.ConstGEP(source, flags, operands[0], operands[1:]...)
	if bounds != nil {
		low, _ := bounds[0].IntValue()
		high, _ := bounds[1].IntValue()
		v.AsConstant().SetInRange(low, high)
	} else if r.file.typedPointers && v.Type() == operands[0].Type() && allZero(operands[1:]) {
		return operands[0] // it only changed the type of the pointer
	}
	return v
}

func allZero(values []*ir.Value) bool {
	for _, v := range values {
		if !v.IsZero() {
			return false
		}
	}
	return true
}
