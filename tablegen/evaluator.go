package tablegen

import (
	"cmp"
	"slices"
)

// An evaluator makes values and records. It knows nothing of syntax.
type evaluator struct {
	typeTable
	opts    Options
	records *Records
	errs    []error

	at        Pos    // the construct being parsed
	expanding *trail // the record being expanded or finished, if any
	steps     int    // left to spend
	recursion int
	bindings  stack[binding]
	operands  stack[*Value]
	hidden    []*symbol // the variables bound by the operators around the operand being rewritten

	unset      *Value
	bitValues  [2]*Value
	smallInts  [512]*Value
	knownBits  map[sizedInt]*Value
	noParents  *ancestry
	calls      map[string]*Value // the value of each Class<args>
	keyBuffer  []byte
	patterns   map[string]pattern
	defsets    []*defset
	recordIDs  int
	anonymous  int // anonymous names given out
	valueChunk []Value
}

type sizedInt struct {
	typ *Type
	n   int64
}

func newEvaluator(opts Options) *evaluator {
	e := &evaluator{
		typeTable: newTypeTable(),
		opts:      opts,
		records:   &Records{symbols: make(map[string]*symbol, 1024)},
		steps:     cmp.Or(opts.MaxSteps, DefaultMaxSteps),
		knownBits: map[sizedInt]*Value{},
		calls:     map[string]*Value{},
		patterns:  map[string]pattern{},
	}
	e.unset = &Value{kind: KindUnset, typ: e.unsetType}
	for n := range e.bitValues {
		e.bitValues[n] = &Value{kind: KindBit, typ: e.bitType, n: int64(n)}
	}
	e.noParents = &ancestry{typ: e.recordType()}
	return e
}

func (e *evaluator) intern(name string) *symbol {
	symbols := e.records.symbols
	sym := symbols[name]
	if sym == nil {
		sym = &symbol{name: name, bit: 1 << (len(symbols) % 62)}
		symbols[name] = sym
	}
	return sym
}

// spend charges work against the limit, before the work is done.
func (e *evaluator) spend(steps int) {
	if e.steps -= steps; e.steps < 0 {
		e.fail("expansion is too large: it takes more than %d steps", cmp.Or(e.opts.MaxSteps, DefaultMaxSteps))
	}
}

// newElems returns room for the elements of a value.
func (e *evaluator) newElems(count uint64) []*Value {
	e.checkSize(count)
	e.spend(int(count))
	return make([]*Value, count)
}

func (e *evaluator) checkSize(size uint64) {
	if size > maxValueSize {
		e.fail("value is too large: the limit is %d elements or bytes", maxValueSize)
	}
}

func (e *evaluator) newValue(kind Kind, typ *Type) *Value {
	const chunk, stepsPerValue = 64, 12
	if len(e.valueChunk) == 0 {
		e.spend(chunk * stepsPerValue)
		e.valueChunk = make([]Value, chunk)
	}
	v := &e.valueChunk[0]
	e.valueChunk = e.valueChunk[1:]
	v.kind, v.typ = kind, typ
	return v
}

// newTree returns a value that owns elems.
func (e *evaluator) newTree(kind Kind, typ *Type, elems []*Value) *Value {
	if kind == KindList && len(elems) == 0 {
		if typ.empty == nil {
			typ.empty = e.newValue(kind, typ)
		}
		return typ.empty
	}
	v := e.newValue(kind, typ)
	v.elems = elems
	size := uint64(len(elems))
	for _, elem := range elems {
		v.needs |= elem.needs
		v.depth = max(v.depth, elem.depth+1)
		size += uint64(elem.size)
	}
	e.spend(len(elems))
	e.checkSize(size)
	if v.depth > maxValueDepth {
		e.fail("value is nested more than %d deep", maxValueDepth)
	}
	v.size = uint32(size)
	return v
}

func (e *evaluator) newInt(n int64) *Value {
	small := uint64(n) < uint64(len(e.smallInts))
	if small && e.smallInts[n] != nil {
		return e.smallInts[n]
	}
	v := e.newValue(KindInt, e.intType)
	v.n = n
	if small {
		e.smallInts[n] = v
	}
	return v
}

func (e *evaluator) newBit(truth bool) *Value {
	if truth {
		return e.bitValues[1]
	}
	return e.bitValues[0]
}

// newFlag returns 0 or 1 as an int, which is the type that some tests have.
func (e *evaluator) newFlag(truth bool) *Value { return e.newInt(e.newBit(truth).n) }

func (e *evaluator) newString(s string) *Value { return e.newText(s, 0) }

// newText returns a string, or code if format is isCode.
func (e *evaluator) newText(s string, format int64) *Value {
	e.checkSize(uint64(len(s)))
	e.spend(len(s) / 8)
	v := e.newValue(KindString, e.stringType)
	v.s, v.n, v.size = s, format, uint32(len(s)/8)
	return v
}

func (e *evaluator) newList(elem *Type, elems []*Value) *Value {
	return e.newTree(KindList, e.listType(elem), elems)
}

func (e *evaluator) newBits(bits []*Value) *Value {
	return e.newTree(KindBits, e.bitsType(len(bits)), bits)
}

func (e *evaluator) newDag(elems []*Value, names []string) *Value {
	v := e.newTree(KindDag, e.dagType, elems)
	v.extra = &extra{names: names}
	e.addNames(v)
	return v
}

// addNames adds to the size of a dag or expression the names that it prints.
func (e *evaluator) addNames(v *Value) {
	length := 0
	if v.sym != nil {
		length += len(v.sym.name)
	}
	if v.kind == KindExpr {
		length += len(v.typ.name)
	}
	if x := v.extra; x != nil {
		for _, name := range x.names {
			length += len(name)
		}
		for _, name := range x.bound {
			length += len(name.name)
		}
		for _, which := range x.params {
			if which.named {
				length += len(v.rec.template.params[which.index].name.name)
			}
		}
		if x.tested != nil {
			length += len(x.tested.name)
		}
	}
	e.checkSize(uint64(v.size) + uint64(length/8))
	v.size += uint32(length / 8)
}

func (e *evaluator) newVar(name *symbol, typ *Type) *Value {
	v := e.newValue(KindExpr, typ)
	v.op, v.sym, v.needs = opVar, name, name.bit|needsFolding
	v.size = uint32(len(name.name) / 8)
	return v
}

// newExpr returns an expression like proto, which cannot be folded yet, with these operands.
func (e *evaluator) newExpr(proto *Value, operands []*Value) *Value {
	v := e.newTree(KindExpr, proto.typ, slices.Clone(operands))
	v.op, v.n, v.rec, v.sym, v.extra = proto.op, proto.n, proto.rec, proto.sym, proto.extra
	v.needs |= needsFolding
	e.addNames(v)
	if v.op.looksUpRecords() {
		v.needs |= needsFinish
	} else if (v.op == opAnd || v.op == opOr) && absorbs(v.op, operands[0]) {
		v.needs |= needsAnyVar | needsFinish // any substitution folds it
	}
	return v
}

func (e *evaluator) recordValue(r *Record) *Value {
	if r.value == nil {
		r.value = e.newValue(KindRecord, r.ancestry.typ)
		r.value.rec, r.value.size = r, uint32(len(r.name.s)/8)
	}
	return r.value
}

// bitOf returns bit i of a value that has a numeric type or is unset.
func (e *evaluator) bitOf(v *Value, i int) *Value {
	switch {
	case v.kind == KindInt || v.kind == KindBit:
		return e.bitValues[uint64(v.n)>>i&1]
	case v.kind == KindBits && i < len(v.elems):
		return v.elems[i]
	case v.kind == KindUnset || v.typ.kind == KindBit:
		return v
	case v.kind != KindExpr:
		e.fail("%s has no bit %d", v.brief(), i)
	}
	return e.newExpr(&Value{op: opBit, typ: e.bitType, n: int64(i)}, []*Value{v})
}

// splitBits returns v as a bits value of the given type, one element for each bit.
func (e *evaluator) splitBits(v *Value, typ *Type) *Value {
	key := sizedInt{typ, v.n}
	if v.kind == KindInt {
		if known := e.knownBits[key]; known != nil {
			return known
		}
	}
	bits := make([]*Value, typ.width)
	for i := range bits {
		bits[i] = e.bitOf(v, i)
	}
	result := e.newTree(KindBits, typ, bits)
	if v.kind == KindInt {
		e.knownBits[key] = result
	}
	return result
}

// convert returns v as a value of type to, or nil if that is impossible or cannot be known yet.
func (e *evaluator) convert(v *Value, to *Type) *Value {
	switch {
	case v.kind == KindUnset || v.typ.isA(to):
		return v
	case v.kind == KindList && to.kind == KindList:
		return e.convertList(v, to)
	case v.typ.kind == KindBit && to.kind == KindBits && to.width == 1:
		return e.splitBits(v, to)
	case v.kind == KindBits && to.kind == KindBit && len(v.elems) == 1:
		return v.elems[0]
	case to.kind == KindInt:
		if n, ok := v.Int(); ok {
			return e.newInt(n)
		}
	case v.kind == KindInt && to.kind == KindBit && uint64(v.n) <= 1:
		return e.bitValues[v.n]
	case v.kind == KindInt && to.kind == KindBits:
		if to.width >= 64 || v.n>>to.width == 0 || to.width > 0 && v.n>>(to.width-1) == -1 {
			return e.splitBits(v, to)
		}
	}
	return nil
}

func (e *evaluator) convertList(list *Value, to *Type) *Value {
	elems := e.newElems(uint64(len(list.elems)))
	for i, elem := range list.elems {
		if elems[i] = e.convert(elem, to.elem); elems[i] == nil {
			return nil
		}
	}
	if slices.Equal(elems, list.elems) {
		return list
	}
	return e.newTree(KindList, to, elems)
}

// coerce is like convert, but leaves a conversion that cannot be decided yet as a !cast.
func (e *evaluator) coerce(v *Value, to *Type) *Value {
	if converted := e.convert(v, to); converted != nil {
		return converted
	}
	if v.isConcrete() || !v.typ.convertsTo(to) {
		return nil
	}
	return e.newExpr(&Value{op: opCast, typ: to}, []*Value{v})
}
