package random

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Memory starts with a region of integers and one for each type of float, so that no NaN is ever
// read as anything else. The notes follow.
const (
	regionSize = 448
	inputSize  = 7 * regionSize
	// maxAccess is the most bytes that are read or written at one address.
	maxAccess = 128
	// pointerRange bounds how far into the integers any value of pointer type points.
	pointerRange = 128
)

// A place is a run of elements in memory.
type place struct {
	offset, count int
	element       *ir.Type
	source        string
}

func sizeOf(element *ir.Type) int {
	if element == ir.X86FP80 {
		return 16
	}
	return (width(element) + 7) / 8
}

func inputPlaces() []place {
	places := []place{{0, regionSize, ir.I8, "the integers"}}
	for i, t := range floatTypes() {
		places = append(places, place{(i + 1) * regionSize, regionSize / sizeOf(t), t, fmt.Sprint("the region of ", t)})
	}
	return places
}

// randomInput returns what the regions hold at the start of a call.
func randomInput(r *rand.Rand) (input []byte) {
	for len(input) < regionSize {
		size := 1 << r.IntN(4)
		for range 32 / size {
			word := ir.ConstBigInt(ir.I64, randomInteger(r, 8*size)).AsConstant().Word(0)
			input = append(input, binary.LittleEndian.AppendUint64(nil, word)[:size]...)
		}
	}
	for _, region := range inputPlaces()[1:] {
		for range region.count {
			low, high := randomFloat(r, region.element).AsConstant().FloatBits()
			input = append(input, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)[:sizeOf(region.element)]...)
		}
	}
	return input
}

func memoryAt(offset int) value {
	return value{ir.Ptr, fmt.Sprintf("getelementptr (i8, ptr @memory, i64 %d)", offset)}
}

// reserve returns the address of a new place.
func (g *generator) reserve(element *ir.Type, count int, source string) value {
	offset := g.test.size
	g.test.places = append(g.test.places, place{offset, count, element, source})
	g.test.size += count * sizeOf(element)
	if slices.Contains(g.bases, "%memory") && !g.oneIn(4) {
		return g.emit(ir.Ptr, "getelementptr i8, ptr %%memory, i64 %d", offset)
	}
	return memoryAt(offset)
}

// note stores v where it will be compared, in a form of which every bit is specified.
func (g *generator) note(v value) {
	source := v.String()
	switch element := v.Scalar(); {
	case v.IsAggregate():
		for i := range v.Len() {
			g.note(g.member(v, i))
		}
		return
	case element.IsPointer():
		v = g.offsetOf(v)
	case element == ir.X86FP80 && v.IsVector():
		for i := range v.Len() {
			g.note(g.emit(element, "extractelement %v, i64 %d", v, i))
		}
		return
	case width(element)%8 != 0:
		v = g.resize(v, v.WithScalar(ir.IntType(8*sizeOf(element))))
	}
	g.do("store %v, %v, align 1", v, g.reserve(v.Scalar(), lanes(v.Type), source))
}

func (g *generator) noteSome(values []value) {
	for _, v := range values {
		if !g.oneIn(4) {
			g.note(v)
		}
	}
}

// offsetOf returns how far pointers are from the start of memory.
func (g *generator) offsetOf(pointers value) value {
	words := pointers.WithScalar(ir.I64)
	return g.op("sub", g.cast("ptrtoint", pointers, words), splat(words, value{ir.I64, "ptrtoint (ptr @memory to i64)"}))
}

func (g *generator) pointerAt(offsets value) value {
	return g.emit(offsets.WithScalar(ir.Ptr), "getelementptr i8, ptr @memory, %v", g.op("and", offsets, number(offsets.Type, pointerRange-1)))
}

func (g *generator) pointer(t *ir.Type, depth int) value {
	words := t.WithScalar(ir.I64)
	switch g.IntN(3) {
	case 0:
		aligned := g.intrinsic(t, "ptrmask", g.operand(t, depth), number(words, -64))
		return g.emit(t, "getelementptr {i8, [3 x i16]}, %v, %v, i32 1, %v", aligned,
			g.below(pick(g, t, ir.Ptr).WithScalar(g.integerElement()), 7, depth), g.below(ir.I64, 3, 0))
	case 1:
		return g.cast("inttoptr", g.op("xor", g.cast("ptrtoint", g.operand(t, depth), words), g.below(words, 64, depth)), t)
	}
	return g.pointerAt(g.operand(g.like(t, pick(g, ir.I8, ir.I16, ir.I32, ir.I64)), depth))
}

// arrayIndex returns a number from 0 to 7.
func (g *generator) arrayIndex(depth int) value {
	if len(g.counters) > 0 && !g.oneIn(3) {
		return pick(g, g.counters...)
	}
	return g.below(g.integerElement(), 8, depth)
}

// regionOf returns the start of the region for an element type.
func (g *generator) regionOf(element *ir.Type) value {
	if element.IsFloat() {
		return memoryAt((1 + slices.Index(floatTypes(), element)) * regionSize)
	}
	return value{ir.Ptr, pick(g, g.bases...)}
}

// address returns a place for maxAccess bytes of an element type, and its alignment.
func (g *generator) address(element *ir.Type, depth int) (pointer value, align int) {
	pointer, align = g.regionOf(element), 16
	step := func(t *ir.Type, size int, index value) {
		pointer = g.emit(ir.Ptr, "getelementptr %s%v, %v, %v", pick(g, "", "inbounds "), t, pointer, index)
		if size != 0 {
			align = min(align, size&-size)
		}
	}
	if !element.IsFloat() && g.oneIn(8) {
		pointer, align = g.operand(ir.Ptr, depth), 1
	}
	for range g.IntN(3) {
		t, size := element, sizeOf(element)
		if !element.IsFloat() {
			size = pick(g, 0, 1, 2, 3, 4, 8, 12)
			t = ir.ArrayType(size, ir.I8)
		}
		if g.oneIn(8) {
			step(t, size, number(ir.I8, 1))
			step(t, size, g.operand(ir.I1, depth)) // zero or minus one
		} else {
			step(t, size, g.arrayIndex(depth))
		}
	}
	if !element.IsFloat() && g.oneIn(8) {
		pointer, align = g.cast("inttoptr", g.op("add", g.cast("ptrtoint", pointer, ir.I64), g.below(ir.I64, 16, depth)), ir.Ptr), 1
	}
	return pointer, align
}

// fitsMemory reports whether any bytes of its region are a value of type t.
func fitsMemory(t *ir.Type) bool {
	if t.IsVector() && (t.Elem() == ir.X86FP80 || width(t) > 1 && width(t)%8 != 0) { // llc misreads the latter
		return false
	}
	return !t.IsAggregate() && !t.Scalar().IsPointer() && t.Bits()%8 == 0 && t.Bits() <= 8*maxAccess
}

func (g *generator) load(t *ir.Type, depth int) value {
	switch element := t.Scalar(); {
	case t.IsAggregate():
		whole := value{t, "poison"}
		for i := range t.Len() {
			whole = g.emit(t, "insertvalue %v, %v, %d", whole, g.variable(t.Member(i)), i)
		}
		return whole
	case element.IsPointer():
		return g.pointerAt(g.load(t.WithScalar(ir.I8), depth))
	case width(t)%8 != 0 && !fitsMemory(t):
		return g.cast("trunc", g.load(t.WithScalar(ir.IntType(8*sizeOf(element))), depth), t)
	case !fitsMemory(t) && t.IsVector():
		return g.built(t, func() value { return g.load(element, 0) })
	case t.IsVector() && depth > 0 && ir.IsDataElement(element) && g.oneIn(3):
		return g.maskedAccess(g.operand(t, 0), false)
	}
	pointer, align := g.address(t.Scalar(), depth)
	return g.emit(t, "load %s%v, %v, align %d", pick(g, "", "", "", "", "", "volatile "), t, pointer, align)
}

// maskedAccess stores data, or loads with data for the lanes that are off.
func (g *generator) maskedAccess(data value, stores bool) value {
	mask := g.condition(maskFor(data.Type), 0)
	pointer, _ := g.address(data.Elem(), 0)
	form := g.IntN(3)
	if form == 2 {
		indices := g.below(data.WithScalar(pick(g, ir.I32, ir.I64)), 16, 0)
		pointer = g.emit(data.WithScalar(ir.Ptr), "getelementptr %v, %v, %v", data.Elem(), pointer, indices)
	}
	address := fmt.Sprintf("%v align 1 %s", pointer.Type, pointer.name)
	if stores {
		return g.intrinsic(ir.Void, [...]string{"masked.store", "masked.compressstore", "masked.scatter"}[form], data, address, mask)
	}
	return g.intrinsic(data.Type, [...]string{"masked.load", "masked.expandload", "masked.gather"}[form], address, mask, data)
}

func (g *generator) store() {
	t := g.scalarOrVector()
	switch {
	case !fitsMemory(t):
		g.note(g.operand(t, 2))
	case t.IsVector() && ir.IsDataElement(t.Elem()) && g.oneIn(2):
		g.maskedAccess(g.operand(t, 1), true)
	case t.Scalar().IsInt() && g.oneIn(2):
		pointer, align := g.address(t.Scalar(), 1)
		old := g.emit(t, "load %v, %v, align %d", t, pointer, align)
		g.do("store %v, %v, align %d", g.op(g.word("add sub and or xor"), old, g.operand(t, 1)), pointer, align)
	default:
		pointer, align := g.address(t.Scalar(), 1)
		g.do("store %v, %v, align %d", g.operand(t, 2), pointer, align)
	}
}

func (g *generator) atomic() {
	t := pick(g, ir.I8, ir.I16, ir.I32, ir.I32, ir.I64, ir.I64, ir.I128, ir.Float, ir.Double, ir.Half)
	pointer := g.emit(ir.Ptr, "getelementptr %v, %v, %v", t, g.regionOf(t), g.arrayIndex(0))
	x, align := g.operand(t, 1), fmt.Sprint("align ", sizeOf(t))
	order := g.word("monotonic acquire release acq_rel seq_cst")
	switch choice := g.IntN(8); {
	case choice == 0:
		g.keep(g.emit(t, "load atomic %v, %v %s, %s", t, pointer, g.word("unordered monotonic acquire seq_cst"), align))
	case choice == 1:
		g.do("store atomic %v, %v %s, %s", x, pointer, g.word("unordered monotonic release seq_cst"), align)
		g.do("fence %s%s", pick(g, "", `syncscope("singlethread") `), g.word("acquire release seq_cst"))
	case t.IsFloat() && choice < 4: // a zero may win with either sign
		g.keep(g.emit(t, "atomicrmw %s %v, %v %s, %s", g.word("fmax fmin"), pointer, number(t, 2), order, align))
	case t.IsFloat():
		g.keep(g.emit(t, "atomicrmw %s %v, %v %s, %s", g.word("xchg fadd fsub fmaximum fminimum"), pointer, x, order, align))
	case choice < 4:
		expected := g.choose(g.condition(ir.I1, 0), g.emit(t, "load %v, %v, %s", t, pointer, align), g.operand(t, 0))
		outcome := g.emit(ir.StructType(t, ir.I1), "cmpxchg %s %s monotonic, %s", list(pointer, expected, x), order, align)
		g.keep(g.member(outcome, g.IntN(2)))
	default:
		operation := g.word("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat")
		if old := g.emit(t, "atomicrmw %s %v, %v %s, %s", operation, pointer, x, order, align); g.oneIn(2) {
			g.keep(old)
		}
	}
}

// blockOperation copies, fills or compares bytes.
func (g *generator) blockOperation() {
	source, _ := g.address(ir.I8, 0)
	target, _ := g.address(ir.I8, 0)
	size := number64(pick(g, g.IntN(9), g.IntN(33), g.IntN(maxAccess+1)))
	length := pick(g, size, size, g.below(pick(g, ir.I32, ir.I64), maxAccess, 0))
	switch volatile := pick(g, "i1 false", "i1 false", "i1 true"); g.IntN(8) {
	case 0, 1:
		g.intrinsic(ir.Void, "memmove", target, source, length, volatile)
	case 2:
		g.intrinsic(ir.Void, "memcpy", g.reserve(ir.I8, maxAccess, "a copy"), source, length, volatile)
	case 3:
		g.intrinsic(ir.Void, "memcpy.inline", g.reserve(ir.I8, maxAccess, "a copy"), source, size, volatile)
	case 4:
		g.intrinsic(ir.Void, "memset", target, g.operand(ir.I8, 1), length, volatile)
	case 5:
		g.intrinsic(ir.Void, "memset.inline", target, g.operand(ir.I8, 1), size, volatile)
	case 6:
		g.intrinsic(ir.Void, "experimental.memset.pattern", target, g.operand(pick(g, ir.I16, ir.I64, ir.I128), 1), g.below(ir.I64, 8, 0), volatile)
	default:
		name, predicates := "bcmp", "eq ne"
		if g.oneIn(2) {
			name, predicates = "memcmp", "eq ne slt sgt"
		}
		g.keep(g.compare("icmp "+g.word(predicates), g.emit(ir.I32, "call i32 @%s(%s)", name, list(source, target, size)), number(ir.I32, 0)))
	}
}

// dynamicAlloca keeps a value in memory of variable size while other statements run.
func (g *generator) dynamicAlloca(depth int) {
	saved := g.intrinsic(ir.Ptr, "stacksave")
	v, index := g.operand(g.anyType(), 1), g.below(ir.I32, 4, 0)
	slots := g.emit(ir.Ptr, "alloca %v, %v, align %d", v.Type, g.op("add", index, number(ir.I32, 1)), pick(g, 1, 16, 64))
	slot := g.emit(ir.Ptr, "getelementptr %v, %v, %v", v.Type, slots, index)
	g.do("store %v, %v, align 1", v, slot)
	g.statements(3, depth)
	g.keep(g.emit(v.Type, "load %v, %v, align 1", v.Type, slot))
	g.intrinsic(ir.Void, "stackrestore", saved)
}
