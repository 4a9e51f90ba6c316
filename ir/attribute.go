package ir

import (
	"cmp"
	"slices"
	"strings"
)

// An Attribute is a property of a function, result or parameter.
//
// Int holds the argument of an integer attribute in the encoding of LLVM's bitcode: bytes for
// align, alignstack and dereferenceable; bit sets for memory, captures, nofpclass and allockind;
// two 32-bit halves for allocsize and vscale_range; 1 (sync) or 2 (async) for uwtable.
type Attribute struct {
	Kind       AttrKind
	Int        uint64
	Type       *Type    // of byval, sret and the like
	Bounds     []*Value // of range and initializes: integer constants, in pairs
	Key, Value string   // of AttrString
}

// A kindSet has a bit for each kind of attribute. Its last word has the keyBit of each string attribute.
type kindSet [3]uint64

// keyBit hashes a string attribute's key to one of 64 bits.
func keyBit(key string) uint64 {
	if key == "" {
		return 1
	}
	return 1 << ((uint(key[0]) + 5*uint(key[len(key)-1]) + 3*uint(len(key))) % 64)
}

func (s *kindSet) meets(other *kindSet) bool { return s[0]&other[0]|s[1]&other[1]|s[2]&other[2] != 0 }

func (s *kindSet) add(set *AttributeSet) {
	if set != nil {
		s[0], s[1], s[2] = s[0]|set.present[0], s[1]|set.present[1], s[2]|set.present[2]
	}
}

// An AttributeSet is an immutable set of attributes. Nil is the empty set.
type AttributeSet struct {
	present kindSet
	list    []Attribute // by kind, and then by key

	// A summary, so that the verifier seldom has to look at the list.
	misplaced attrPlaces
	needs     attrNeeds
}

// NewAttributeSet makes a set. Of two attributes of one kind or key, the later counts.
func NewAttributeSet(attrs ...Attribute) *AttributeSet {
	if len(attrs) == 0 {
		return nil
	}
	// Attributes are large, so it is their positions that are sorted.
	order := make([]int32, 0, 32)
	for i := range attrs {
		order = append(order, int32(i))
	}
	compare := func(i, j int32) int {
		if a, b := &attrs[i], &attrs[j]; a.Kind != b.Kind {
			return int(a.Kind) - int(b.Kind)
		}
		return strings.Compare(attrs[i].Key, attrs[j].Key)
	}
	slices.SortFunc(order, func(i, j int32) int { return cmp.Or(compare(i, j), int(j-i)) })
	order = slices.CompactFunc(order, func(i, j int32) bool { return compare(i, j) == 0 })
	s := &AttributeSet{list: make([]Attribute, len(order))}
	for i, from := range order {
		s.list[i] = attrs[from]
	}
	for i := range s.list {
		kind := s.list[i].Kind
		if s.present[kind>>6&1] |= 1 << (kind & 63); kind == AttrString {
			s.present[2] |= keyBit(s.list[i].Key)
		}
		s.misplaced |= ^kind.places()
		s.needs |= kind.needs()
	}
	if s.Has(AttrSExt) && s.Has(AttrZExt) {
		s.needs |= needsLook
	}
	return s
}

// Has reports whether the set has an attribute of that kind.
func (s *AttributeSet) Has(kind AttrKind) bool {
	return s != nil && s.present[kind>>6&1]&(1<<(kind&63)) != 0
}

// Get returns the attribute of that kind.
func (s *AttributeSet) Get(kind AttrKind) (Attribute, bool) {
	if s.Has(kind) {
		for i := range s.list {
			if s.list[i].Kind == kind {
				return s.list[i], true
			}
		}
	}
	return Attribute{}, false
}

// Int returns the argument of an integer attribute, or 0 if it is absent.
func (s *AttributeSet) Int(kind AttrKind) uint64 {
	a, _ := s.Get(kind)
	return a.Int
}

// Type returns the argument of a type attribute, or nil if it is absent.
func (s *AttributeSet) Type(kind AttrKind) *Type {
	a, _ := s.Get(kind)
	return a.Type
}

// Lookup returns the value of the string attribute "key"="value".
func (s *AttributeSet) Lookup(key string) (value string, ok bool) {
	if s == nil || s.present[2]&keyBit(key) == 0 {
		return "", false
	}
	list := s.list
	for i := len(list) - 1; i >= 0 && list[i].Kind == AttrString; i-- {
		if list[i].Key == key {
			return list[i].Value, true
		}
	}
	return "", false
}

// All returns the attributes, which the caller must not change.
func (s *AttributeSet) All() []Attribute {
	if s == nil {
		return nil
	}
	return s.list
}

// With returns the set with more attributes.
func (s *AttributeSet) With(attrs ...Attribute) *AttributeSet {
	if len(attrs) == 0 {
		return s
	}
	return NewAttributeSet(slices.Concat(s.All(), attrs)...)
}

// Without returns the set less the attributes of that kind.
func (s *AttributeSet) Without(kind AttrKind) *AttributeSet {
	if !s.Has(kind) {
		return s
	}
	return NewAttributeSet(slices.DeleteFunc(slices.Clone(s.list), func(a Attribute) bool { return a.Kind == kind })...)
}

// An AttributeList holds the attributes of a function or call, of its result and of each parameter.
// It is immutable. Nil is the empty list.
type AttributeList struct {
	fn, result *AttributeSet
	params     []*AttributeSet
	anywhere   kindSet
}

// NewAttributeList makes a list. Any of the sets may be nil.
func NewAttributeList(fn, result *AttributeSet, params ...*AttributeSet) *AttributeList {
	for len(params) > 0 && params[len(params)-1] == nil {
		params = params[:len(params)-1]
	}
	if fn == nil && result == nil && len(params) == 0 {
		return nil
	}
	l := &AttributeList{fn: fn, result: result, params: slices.Clone(params)}
	l.anywhere.add(fn)
	l.anywhere.add(result)
	for _, set := range params {
		l.anywhere.add(set)
	}
	return l
}

// Fn returns the attributes of the function as a whole.
func (l *AttributeList) Fn() *AttributeSet {
	if l == nil {
		return nil
	}
	return l.fn
}

// Has reports whether the function as a whole has an attribute.
func (l *AttributeList) Has(kind AttrKind) bool { return l.Fn().Has(kind) }

// Return returns the attributes of the result.
func (l *AttributeList) Return() *AttributeSet {
	if l == nil {
		return nil
	}
	return l.result
}

// Params returns the parameters' attributes, up to the last that has any. The caller must not change them.
func (l *AttributeList) Params() []*AttributeSet {
	if l == nil {
		return nil
	}
	return l.params
}

// Param returns the attributes of parameter i.
func (l *AttributeList) Param(i int) *AttributeSet {
	if params := l.Params(); i < len(params) {
		return params[i]
	}
	return nil
}

// WithFn returns the list with other attributes for the function as a whole.
func (l *AttributeList) WithFn(s *AttributeSet) *AttributeList {
	return NewAttributeList(s, l.Return(), l.Params()...)
}

// WithReturn returns the list with other attributes for the result.
func (l *AttributeList) WithReturn(s *AttributeSet) *AttributeList {
	return NewAttributeList(l.Fn(), s, l.Params()...)
}

// WithParam returns the list with other attributes for parameter i.
func (l *AttributeList) WithParam(i int, s *AttributeSet) *AttributeList {
	params := make([]*AttributeSet, max(i+1, len(l.Params())))
	copy(params, l.Params())
	params[i] = s
	return NewAttributeList(l.Fn(), l.Return(), params...)
}
