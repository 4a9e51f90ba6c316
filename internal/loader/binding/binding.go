// Package binding matches the parameters and results of a Go function with those of an IR function, and writes
// the IR that moves them between Go's memory and a call. The JIT and `lathe gen` share it.
//
// Both sides are flattened to scalars, which must then agree in order. A small struct may also be packed into
// words, as C compilers pass it.
package binding

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/ir"
)

// Kind is a kind of Go type.
type Kind uint8

// The kinds.
const (
	Unsupported Kind = iota
	Bool
	Signed
	Unsigned
	Uintptr
	Float
	Pointer
	String
	Slice
	// Record is a struct, an array, or the results of a function.
	Record
)

// Type describes a Go type, whether package reflect or go/types knows it.
type Type struct {
	Name   string
	Kind   Kind
	Size   int64
	Fields []Field
}

// Field is a value at an offset: a member of a record, or an argument.
type Field struct {
	Type   *Type
	Offset int64
}

// Elements returns the fields of an array.
func Elements(element *Type, count int) []Field {
	fields := make([]Field, count)
	for i := range fields {
		fields[i] = Field{element, int64(i) * element.Size}
	}
	return fields
}

// MaxScalars is the most that one argument or result may hold.
const MaxScalars = 64

// Signature is a global's type, and for a function how it is called.
type Signature struct {
	Type       *ir.Type
	Convention ir.CallConv
	Attributes *ir.AttributeList
	// OneWordStructs says that clang passes a struct in one integer or else by address, as it does for Windows.
	OneWordStructs bool
}

// Base returns the global that an alias leads into, or else g.
func Base(g *ir.Global) *ir.Global {
	for g.AsAlias() != nil {
		address, err := initialisers.Evaluate(g.Module().Layout, g.AsAlias().Aliasee())
		if err != nil || address.Plus.Global == nil {
			break
		}
		g = address.Plus.Global
	}
	return g
}

// SignatureOf returns that of a global.
func SignatureOf(g *ir.Global) Signature {
	s := Signature{Type: g.ValueType, OneWordStructs: linkage.IsWindows(g.Module().Triple)}
	if fn := Base(g).AsFunction(); fn != nil {
		s.Convention, s.Attributes = fn.CallConv, fn.Attributes
	}
	return s
}

// Direction says which side makes the call.
type Direction uint8

// The directions.
const (
	// FromGo lets a slice be passed as its data alone.
	FromGo Direction = iota
	IntoGo
)

// Binding is a match of the two sides.
type Binding struct {
	signature Signature
	params    []value
	// result is returned through the first parameter if its passing is byReturnSlot.
	result value
}

// passing says how an IR parameter or result carries its value.
type passing uint8

const (
	direct       passing = iota
	byValue              // byval
	byReturnSlot         // sret
	// byCopy is a pointer to a copy in Go's layout, as AArch64 and Windows pass large structs.
	byCopy
)

// value is an IR parameter or result, and the place of each of its scalars in Go's memory.
type value struct {
	passing    passing
	typ        *ir.Type
	attributes *ir.AttributeSet
	scalars    []scalar
	// oneWord is the signature's OneWordStructs.
	oneWord bool
}

// Match checks the Go parameters and result against the signature. A result with no scalars stands for void.
func Match(s Signature, direction Direction, params []Field, result Field) (*Binding, error) {
	switch {
	case s.Type.Kind() != ir.TypeFunction:
		return nil, errors.New("it is not a function")
	case s.Type.IsVariadic():
		return nil, errors.New("it is variadic")
	}
	values, err := parametersOf(s)
	if err != nil {
		return nil, err
	}
	b := &Binding{signature: s, result: value{typ: s.Type.Result(), attributes: s.Attributes.Return(), oneWord: s.OneWordStructs}}
	// The slot for a result may also be passed as a pointer.
	if len(values) > 0 && values[0].passing == byReturnSlot && !result.Type.isEmpty() && s.Type.Result().IsVoid() {
		b.result, values = values[0], values[1:]
	}
	for i := range values {
		if values[i].passing == byReturnSlot {
			values[i].passing, values[i].typ = direct, ir.Ptr
		}
	}
	m := matcher{direction: direction, goSide: params, irSide: values}
	if b.params, err = m.match(s.Type); err != nil {
		return nil, err
	}
	if b.result.typ.IsVoid() && result.Type.isEmpty() {
		return b, nil
	}
	if bound := bind(result, []value{b.result}); len(bound) == 1 {
		b.result = bound[0]
		return b, nil
	}
	return nil, fmt.Errorf("it returns %s, not %s", b.result.typ, result.Type.Name)
}

func (t *Type) isEmpty() bool { return t.Kind == Record && t.Size == 0 }

func parametersOf(s Signature) ([]value, error) {
	values := make([]value, len(s.Type.Params()))
	for i, t := range s.Type.Params() {
		attributes := s.Attributes.Param(i)
		for _, kind := range [...]ir.AttrKind{
			ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrInReg, ir.AttrNest, ir.AttrSwiftSelf, ir.AttrSwiftError, ir.AttrSwiftAsync,
		} {
			if attributes.Has(kind) {
				return nil, fmt.Errorf("its parameter %d is %s", i+1, kind)
			}
		}
		switch values[i] = (value{typ: t, attributes: attributes, oneWord: s.OneWordStructs}); {
		case attributes.Has(ir.AttrByVal):
			values[i].passing, values[i].typ = byValue, attributes.Type(ir.AttrByVal)
		case attributes.Has(ir.AttrSRet):
			values[i].passing, values[i].typ = byReturnSlot, attributes.Type(ir.AttrSRet)
		}
	}
	return values, nil
}

// matcher shares out the IR's parameters among Go's. A slice takes one or two, whichever lets the rest fit.
type matcher struct {
	direction Direction
	goSide    []Field
	irSide    []value
	// failed holds the positions from which the rest does not fit, and stuck is the furthest of them.
	failed map[position]bool
	stuck  position
}

type position struct{ goIndex, irIndex int }

func (m *matcher) match(function *ir.Type) ([]value, error) {
	m.failed = map[position]bool{}
	switch values, ok := m.matchFrom(position{}); {
	case ok:
		return values, nil
	case m.stuck.goIndex == len(m.goSide) || m.stuck.irIndex == len(m.irSide):
		return nil, fmt.Errorf("it is %s, with %d parameters and not %d", function, len(m.irSide), m.stuck.irIndex+len(m.goSide)-m.stuck.goIndex)
	}
	v, number := m.irSide[m.stuck.irIndex], m.stuck.irIndex+1+len(function.Params())-len(m.irSide)
	spelled := v.typ.String()
	if v.passing == byValue {
		spelled = "byval(" + spelled + ")"
	}
	return nil, fmt.Errorf("its parameter %d is %s, not %s", number, spelled, m.goSide[m.stuck.goIndex].Type.Name)
}

func (m *matcher) matchFrom(at position) ([]value, bool) {
	if at.goIndex == len(m.goSide) && at.irIndex == len(m.irSide) {
		return nil, true
	}
	if at.goIndex < len(m.goSide) && !m.failed[at] {
		for _, choice := range m.choices(m.goSide[at.goIndex], m.irSide[at.irIndex:]) {
			if rest, ok := m.matchFrom(position{at.goIndex + 1, at.irIndex + len(choice)}); ok {
				return append(choice, rest...), true
			}
		}
	}
	if m.failed[at] = true; at.goIndex > m.stuck.goIndex || at.goIndex == m.stuck.goIndex && at.irIndex > m.stuck.irIndex {
		m.stuck = at
	}
	return nil, false
}

// choices returns the ways in which a Go parameter can take the first few of the values.
func (m *matcher) choices(param Field, values []value) (choices [][]value) {
	if param.Type.Kind == Slice && m.direction == FromGo {
		if data := bind(Field{&Type{Kind: Pointer, Size: wordSize}, param.Offset}, values); data != nil {
			choices = append(choices, data)
		}
	}
	if whole := bind(param, values); whole != nil {
		choices = append(choices, whole)
	}
	return choices
}
