package tablegen

import "slices"

// A Kind says what a [Value] is.
type Kind uint8

// The kinds of value.
const (
	KindUnset Kind = iota // ?
	KindBit
	KindBits
	KindInt
	KindString // also code
	KindList
	KindDag
	KindRecord
	// KindExpr is an expression that still depends on something unknown. Classes hold them. A
	// finished record does only in a `field` declaration, or as a bit that names an unset field.
	KindExpr
)

func (k Kind) String() string {
	return [...]string{"?", "bit", "bits", "int", "string", "list", "dag", "record", "expression"}[k]
}

// A Value is an immutable TableGen value. Its methods take a nil Value as unset.
type Value struct {
	kind  Kind
	op    operator // of a KindExpr
	depth uint16
	size  uint32 // the nodes below this one, and the text of them all in units of eight bytes
	needs needs
	n     int64  // a number, a bit's index, or isCode for a string
	s     string // a string's text
	typ   *Type
	elems []*Value // bits from the lowest, list elements, a dag's operator and arguments, or operands
	rec   *Record  // a record, or the class that an opInstance calls
	sym   *symbol  // a variable's or a field's name
	extra *extra
}

// extra holds what few values have, and stays the same under substitution.
type extra struct {
	names  []string  // of a dag's operator and arguments
	bound  []*symbol // the variables that !foreach, !filter or !foldl binds
	tested *Type     // what !isa and !exists ask about
	params []param   // which template argument each operand of an opInstance is
	pos    Pos       // of an opInstance
}

const isCode = 1

// needs summarises what a value waits for, so that substitution can skip whole trees. Its low bits
// are a Bloom filter of the variables inside.
type needs uint64

const (
	needsFolding needs = 1 << 62 // there is an expression inside
	needsFinish  needs = 1 << 63 // something inside is decided when the record is finished
	needsAnyVar        = needsFolding - 1
)

func (v *Value) isConcrete() bool { return v.needs == 0 }

// isComplete reports whether v has no `?` in place of itself, a bit or an element.
func (v *Value) isComplete() bool {
	if v.kind == KindBits || v.kind == KindList {
		return !slices.ContainsFunc(v.elems, func(elem *Value) bool { return !elem.isComplete() })
	}
	return v.kind != KindUnset
}

// Kind returns what v is.
func (v *Value) Kind() Kind {
	if v == nil {
		return KindUnset
	}
	return v.kind
}

// Int returns the number in an int, a bit, or bits that are all known.
func (v *Value) Int() (n int64, ok bool) {
	switch v.Kind() {
	case KindInt, KindBit:
		return v.n, true
	case KindBits:
		for i, bit := range v.elems {
			if bit.kind != KindBit {
				return 0, false
			}
			n |= bit.n << i
		}
		return n, true
	}
	return 0, false
}

// Bool reports whether a number is other than zero.
func (v *Value) Bool() (truth, ok bool) {
	n, ok := v.Int()
	return n != 0, ok
}

// Text returns the text of a string or code.
func (v *Value) Text() (text string, ok bool) {
	if v.Kind() != KindString {
		return "", false
	}
	return v.s, true
}

// Record returns the record that v names.
func (v *Value) Record() (rec *Record, ok bool) {
	if v.Kind() != KindRecord {
		return nil, false
	}
	return v.rec, true
}

// List returns the elements of a list. The caller must not change the slice.
func (v *Value) List() (elems []*Value, ok bool) { return v.elemsOf(KindList) }

// Bits returns the bits of a bits value, lowest first. The caller must not change the slice.
func (v *Value) Bits() (bits []*Value, ok bool) { return v.elemsOf(KindBits) }

func (v *Value) elemsOf(kind Kind) ([]*Value, bool) {
	if v.Kind() != kind {
		return nil, false
	}
	return slices.Clip(v.elems), true
}

// BitOfField takes apart a bit that stands for a bit of an unset field, as in `let Inst{3} = rd{0}`.
func (v *Value) BitOfField() (field string, index int, ok bool) {
	if v.Kind() != KindExpr {
		return "", 0, false
	}
	if v.op == opBit {
		v, index = v.elems[0], int(v.n)
	}
	if v.op != opVar {
		return "", 0, false
	}
	return v.sym.name, index, true
}

// Dag returns v as a dag.
func (v *Value) Dag() (dag Dag, ok bool) {
	if v.Kind() != KindDag {
		return Dag{}, false
	}
	return Dag{v.elems[0], v.extra.names[0], slices.Clip(v.elems[1:]), slices.Clip(v.extra.names[1:])}, true
}

// A Dag is `(Operator:$Name Args[0]:$ArgNames[0], ...)`. Names have no dollar sign, and are empty
// where none is written. The caller must not change the slices.
type Dag struct {
	Operator *Value
	Name     string
	Args     []*Value
	ArgNames []string
}

// OperatorName returns the name of the record that is the operator, or "" if it is not a record.
func (d Dag) OperatorName() string {
	if rec, ok := d.Operator.Record(); ok {
		return rec.Name()
	}
	return ""
}
