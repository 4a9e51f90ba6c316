package cabi

import "github.com/lathe-ir/lathe/ir"

// systemV is the convention of x86-64 everywhere but on Windows. See section 3.2.3 of its psABI.
type systemV struct{}

// A class says where one eightbyte of a value goes.
type class uint8

const (
	noClass class = iota
	integerClass
	sseClass
	sseUpClass // the upper half of a vector register
	x87Class
	x87UpClass
	memoryClass
)

const integerRegisters, sseRegisters = 6, 8

func merge(a, b class) class {
	switch {
	case a == b || a == noClass || b == noClass || a == memoryClass || b == memoryClass:
		return max(a, b)
	case a == integerClass || b == integerClass:
		return integerClass
	case max(a, b) >= x87Class:
		return memoryClass
	}
	return sseClass
}

var inMemory = [2]class{memoryClass, memoryClass}

// classify returns the classes that a part gives the two eightbytes of the whole, from its offset in bits.
func classify(l *layout, offset int) (classes [2]class) {
	switch t := l.memory; {
	case l.kind == bitFieldKind:
		if !l.unnamed {
			classes[offset/64], classes[(offset+l.count-1)/64] = integerClass, integerClass
		}
	case l.size > 16 || offset%(8*l.align) != 0:
		return inMemory
	case l.isAggregate():
		return classifyMembers(l, offset)
	case t == ir.X86FP80:
		return [2]class{x87Class, x87UpClass}
	case t.IsVector():
		return [2]class{sseClass, sseUpClass}
	case t.IsFloat():
		classes[offset/64] = sseClass
	default:
		classes[offset/64], classes[(offset/8+l.size-1)/8] = integerClass, integerClass
	}
	return classes
}

func classifyMembers(l *layout, offset int) (classes [2]class) {
	for i := range l.numMembers() {
		member, at := l.member(i)
		own := classify(member, offset+at)
		classes = [2]class{merge(classes[0], own[0]), merge(classes[1], own[1])}
	}
	switch {
	case classes[0] == memoryClass || classes[1] == memoryClass || classes[1] == x87UpClass && classes[0] != x87Class:
		return inMemory
	case classes[1] == sseUpClass && classes[0] != sseClass:
		classes[1] = sseClass
	}
	return classes
}

// registerPieces returns a piece for each register that an argument needs, or nil if it goes in memory.
func registerPieces(l *layout) (pieces []piece, integers, sses int) {
	for i, c := range classify(l, 0) {
		switch c {
		case integerClass:
			pieces, integers = append(pieces, piece{ir.I64, 8 * i}), integers+1
		case sseClass:
			pieces, sses = append(pieces, piece{ir.Double, 8 * i}), sses+1
		case sseUpClass:
			pieces[0].typ = ir.VectorType(2, ir.Double)
		case x87Class, memoryClass:
			return nil, 0, 0
		}
	}
	return pieces, integers, sses
}

func (s systemV) assign(result *layout, params []*layout) (passing, []passing) {
	returned, passed := s.result(result), make([]passing, len(params))
	freeIntegers, freeSSEs := integerRegisters, sseRegisters
	if returned.mode == indirect {
		freeIntegers--
	}
	for i, l := range params {
		pieces, integers, sses := registerPieces(l)
		fits := pieces != nil && integers <= freeIntegers && sses <= freeSSEs
		if fits {
			freeIntegers, freeSSEs = freeIntegers-integers, freeSSEs-sses
		}
		switch {
		case !l.isAggregate():
			passed[i] = extended(l)
		case fits:
			passed[i] = passing{mode: inPieces, pieces: pieces}
		default:
			passed[i] = passing{mode: indirect, attributes: []ir.Attribute{
				ir.TypeAttr(ir.AttrByVal, l.memory), ir.IntAttr(ir.AttrAlign, uint64(max(l.align, 8))),
			}}
		}
	}
	return returned, passed
}

func (systemV) result(l *layout) passing {
	switch {
	case l == nil, l.kind == complexKind && l.parts[0].memory == ir.X86FP80:
		return passing{}
	case !l.isAggregate():
		return extended(l)
	case classify(l, 0)[0] == x87Class:
		return whole(ir.X86FP80)
	}
	if pieces, _, _ := registerPieces(l); pieces != nil {
		return passing{mode: inPieces, pieces: pieces}
	}
	return structReturn(l)
}

// vaList has the offsets of the next integer and vector registers in the save area, the next argument on the stack, and that area.
func (systemV) vaList() *ir.Type { return ir.StructType(ir.I32, ir.I32, ir.Ptr, ir.Ptr) }

func (s systemV) vaArg(b *ir.Builder, list *ir.Value, l *layout) *ir.Value {
	field := func(i int) *ir.Value { return b.StructGEP(s.vaList(), list, i) }
	fromStack := func() *ir.Value { return takeFromStack(b, field(2), l.size, l.align) }
	pieces, integers, sses := registerPieces(l)
	if pieces == nil {
		return fromStack()
	}
	const integersEnd = 8 * integerRegisters
	below := func(cursor, limit int) *ir.Value {
		return b.ICmp(ir.IntULE, b.Load(ir.I32, field(cursor)), b.Int(ir.I32, int64(limit)))
	}
	return b.Choose(b.And(below(0, integersEnd-8*integers), below(1, integersEnd+16*(sseRegisters-sses))), func() *ir.Value {
		copied := temporary(b, l)
		for _, piece := range pieces {
			cursor, step := field(1), 16
			if piece.typ == ir.I64 {
				cursor, step = field(0), 8
			}
			offset := b.Load(ir.I32, cursor)
			b.Store(b.Load(piece.typ, b.GEP(ir.I8, b.Load(ir.Ptr, field(3)), offset)), b.PtrAdd(copied, int64(piece.offset)))
			b.Store(b.Add(offset, b.Int(ir.I32, int64(step))), cursor)
		}
		return copied
	}, fromStack)
}
