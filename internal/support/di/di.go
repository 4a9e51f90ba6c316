// Package di is the compact form of a debug node: a class, and a record of fields that are found by number.
//
// Debug information is most of a module that has it, and fresh memory is most of what reading costs. So a field takes
// 16 bytes, and holds a string as a view of the source. The readers fill records, package ir spells them out for its
// users, and the DWARF writer reads them as they are. N is the type of a node, which this package cannot import.
package di

import (
	"math"
	"unsafe"
)

// Kind tells what a field holds. The kinds are those of ir.FieldKind.
type Kind uint8

// The kinds.
const (
	HoldsNode Kind = iota
	HoldsUint
	HoldsInt
	HoldsBool
	HoldsString
	HoldsSymbol
	HoldsList
)

// Content is all that a field can say.
type Content[N any] struct {
	Name string
	Int  uint64
	Text string
	Node *N
}

// Field is one field of a record. The zero value is a null node.
type Field[N any] struct {
	// pointer is a node, the bytes of a string or symbol, or a Content for the rare field that fits no other way.
	pointer unsafe.Pointer
	// number is the length of a string, or else the field's own.
	number uint32
	Key    Key
	Kind   Kind
	layout layout
	// small is the length of a symbol's text, or the family of one that has not been spelled.
	small uint8
}

type layout uint8

const (
	asNode layout = iota
	asNumber
	asString
	asSymbol
	asUnspelled
	asContent
)

// NewField packs any field.
func NewField[N any](key Key, kind Kind, c Content[N]) Field[N] {
	f := Field[N]{Key: key, Kind: kind, number: uint32(c.Int)}
	text, hasText := unsafe.Pointer(unsafe.StringData(c.Text)), c.Text != ""
	switch {
	case key == Unnamed || c.Int > math.MaxUint32 || c.Node != nil && (c.Int != 0 || hasText):
		f.layout, f.pointer = asContent, unsafe.Pointer(new(c))
	case c.Int == 0 && !hasText:
		f.pointer = unsafe.Pointer(c.Node)
	case !hasText:
		f.layout = asNumber
	case c.Int == 0 && uint64(len(c.Text)) <= math.MaxUint32:
		f.layout, f.pointer, f.number = asString, text, uint32(len(c.Text))
	case len(c.Text) <= math.MaxUint8:
		f.layout, f.pointer, f.small = asSymbol, text, uint8(len(c.Text))
	default:
		f.layout, f.pointer = asContent, unsafe.Pointer(new(c))
	}
	return f
}

// NewNode is NewField for a node.
func NewNode[N any](key Key, node *N) Field[N] {
	return Field[N]{pointer: unsafe.Pointer(node), Key: key}
}

// NewNumber is NewField for a small number.
func NewNumber[N any](key Key, kind Kind, n uint32) Field[N] {
	return Field[N]{number: n, Key: key, Kind: kind, layout: asNumber}
}

// NewUnspelled makes a named constant whose name is left to be looked up in a family, since a compile never needs it.
func NewUnspelled[N any](key Key, family uint8, n uint32) Field[N] {
	return Field[N]{number: n, Key: key, Kind: HoldsSymbol, layout: asUnspelled, small: family}
}

// Unspelled returns the family that NewUnspelled was given, if that made the field.
func (f *Field[N]) Unspelled() (family uint8, ok bool) { return f.small, f.layout == asUnspelled }

// Name returns the field's name, which may be one that has no key.
func (f *Field[N]) Name() string {
	if f.Key == Unnamed && f.layout == asContent {
		return (*Content[N])(f.pointer).Name
	}
	return f.Key.String()
}

// Node returns the field's node, or nil.
func (f *Field[N]) Node() *N {
	switch f.layout {
	case asNode:
		return (*N)(f.pointer)
	case asContent:
		return (*Content[N])(f.pointer).Node
	}
	return nil
}

// Int returns the field's number, or zero.
func (f *Field[N]) Int() uint64 {
	switch f.layout {
	case asString:
		return 0
	case asContent:
		return (*Content[N])(f.pointer).Int
	}
	return uint64(f.number)
}

// Text returns a string, a symbol that has been spelled, or "".
func (f *Field[N]) Text() string {
	switch f.layout {
	case asString:
		return unsafe.String((*byte)(f.pointer), f.number)
	case asSymbol:
		return unsafe.String((*byte)(f.pointer), f.small)
	case asContent:
		return (*Content[N])(f.pointer).Text
	}
	return ""
}

// Record is the fields that a node has, in the order in which they were written. One that is absent reads as zero.
type Record[N any] []Field[N]

// Find returns a field, or nil.
func (r Record[N]) Find(key Key) *Field[N] {
	for i := range r {
		if r[i].Key == key {
			return &r[i]
		}
	}
	return nil
}

// Node returns the node of a field.
func (r Record[N]) Node(key Key) *N {
	if f := r.Find(key); f != nil {
		return f.Node()
	}
	return nil
}

// Int returns the number of a field.
func (r Record[N]) Int(key Key) uint64 {
	if f := r.Find(key); f != nil {
		return f.Int()
	}
	return 0
}

// Text returns the text of a field.
func (r Record[N]) Text(key Key) string {
	if f := r.Find(key); f != nil {
		return f.Text()
	}
	return ""
}
