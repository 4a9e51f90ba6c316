package tablegen

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// A Type is the type of a value or field. Equal types of one [Records] are the same pointer.
type Type struct {
	kind    Kind
	id      int
	name    string    // as it is written
	width   int       // of bits<n>
	elem    *Type     // of list<elem>
	depth   int       // of lists in lists
	classes []*Record // of a record type, sorted by name
	list    *Type     // list<this>, once it is needed
	empty   *Value    // the empty list of this type, once it is needed
}

// Kind returns the kind of the type's values.
func (t *Type) Kind() Kind { return t.kind }

// Width returns n for bits<n>, and otherwise 0.
func (t *Type) Width() int { return t.width }

// Elem returns the element type of a list, and otherwise nil.
func (t *Type) Elem() *Type { return t.elem }

// String returns the type as it is written.
func (t *Type) String() string { return t.name }

func (t *Type) spell() string {
	switch t.kind {
	case KindBits:
		return "bits<" + strconv.Itoa(t.width) + ">"
	case KindList:
		return "list<" + t.elem.String() + ">"
	case KindRecord:
		if len(t.classes) == 1 {
			return t.classes[0].Name()
		}
		names := make([]string, len(t.classes))
		for i, class := range t.classes {
			names[i] = class.Name()
		}
		return "{" + strings.Join(names, ", ") + "}"
	}
	return t.kind.String()
}

func (t *Type) isNumber() bool { return t.kind == KindBit || t.kind == KindBits || t.kind == KindInt }

func (t *Type) derivesFrom(class *Record) bool {
	for _, own := range t.classes {
		if own == class || own.derivesFrom(class) {
			return true
		}
	}
	return false
}

// isA reports whether every value of t is a value of u as it stands.
func (t *Type) isA(u *Type) bool {
	switch {
	case t == u:
		return true
	case t.kind != u.kind:
		return false
	case t.kind == KindList:
		return t.elem.isA(u.elem)
	}
	for _, class := range u.classes {
		if !t.derivesFrom(class) {
			return false
		}
	}
	return t.kind == KindRecord
}

// convertsTo reports whether some values of t can be turned into values of u.
func (t *Type) convertsTo(u *Type) bool {
	switch {
	case t.kind == KindList && u.kind == KindList:
		return t.elem.convertsTo(u.elem)
	case t.kind != u.kind && t.isNumber() && u.isNumber():
		return t.kind == KindInt || u.kind == KindInt || t.width+u.width == 1
	}
	return t.isA(u)
}

// A typeTable interns types.
type typeTable struct {
	unsetType, bitType, intType, stringType, dagType *Type

	count       int
	bitsTypes   map[int]*Type
	recordTypes map[string]*Type
}

func newTypeTable() typeTable {
	tt := typeTable{bitsTypes: map[int]*Type{}, recordTypes: map[string]*Type{}}
	tt.unsetType = tt.newType(Type{kind: KindUnset})
	tt.bitType = tt.newType(Type{kind: KindBit})
	tt.intType = tt.newType(Type{kind: KindInt})
	tt.stringType = tt.newType(Type{kind: KindString})
	tt.dagType = tt.newType(Type{kind: KindDag})
	return tt
}

func (tt *typeTable) newType(t Type) *Type {
	tt.count++
	t.id, t.name = tt.count, t.spell()
	return &t
}

func (tt *typeTable) bitsType(width int) *Type {
	t := tt.bitsTypes[width]
	if t == nil {
		t = tt.newType(Type{kind: KindBits, width: width})
		tt.bitsTypes[width] = t
	}
	return t
}

func (e *evaluator) listType(elem *Type) *Type {
	if elem.depth == maxNesting {
		e.fail("a list type is nested more than %d deep", maxNesting)
	}
	if elem.list == nil {
		e.spend(len(elem.name) / 8)
		elem.list = e.newType(Type{kind: KindList, elem: elem, depth: elem.depth + 1})
	}
	return elem.list
}

// recordType returns the type of the records that derive from all the classes.
func (tt *typeTable) recordType(classes ...*Record) *Type {
	classes = slices.Clone(classes)
	slices.SortFunc(classes, compareNames)
	classes = slices.Compact(classes)
	var key []byte
	for _, class := range classes {
		key = binary.AppendUvarint(key, uint64(class.id))
	}
	t := tt.recordTypes[string(key)]
	if t == nil {
		t = tt.newType(Type{kind: KindRecord, classes: classes})
		tt.recordTypes[string(key)] = t
	}
	return t
}

// commonType returns a type that both convert to, or nil. The type of `?` yields to any other.
func (e *evaluator) commonType(t, u *Type) *Type {
	switch {
	case t == u || u.kind == KindUnset:
		return t
	case t.kind == KindUnset:
		return u
	case t.kind == KindRecord && u.kind == KindRecord:
		e.spend(len(t.name) / 8)
		return e.recordType(sharedClasses(nil, t.classes, u)...)
	case t.convertsTo(u):
		return u
	case u.convertsTo(t):
		return t
	case t.kind == KindList && u.kind == KindList:
		if elem := e.commonType(t.elem, u.elem); elem != nil {
			return e.listType(elem)
		}
	}
	return nil
}

// sharedClasses appends the most derived of the classes and their ancestors that u derives from.
func sharedClasses(shared, classes []*Record, u *Type) []*Record {
	for _, class := range classes {
		if u.derivesFrom(class) {
			shared = append(shared, class)
		} else {
			shared = sharedClasses(shared, class.ancestry.parents, u)
		}
	}
	return shared
}
