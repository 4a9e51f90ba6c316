package jit

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/objfile/initialisers"
	"github.com/lathe-ir/lathe/ir"
)

// Void is the result type of a function that returns nothing.
type Void struct{}

// signature is a global's type, and for a function how it is called.
type signature struct {
	typ        *ir.Type
	convention ir.CallConv
	attributes *ir.AttributeList
}

// baseOf returns the global that an alias leads into, or else g.
func baseOf(g *ir.Global) *ir.Global {
	for g.AsAlias() != nil {
		address, err := initialisers.Evaluate(loader.Layout(), g.AsAlias().Aliasee())
		if err != nil || address.Plus.Global == nil {
			break
		}
		g = address.Plus.Global
	}
	return g
}

func signatureOf(g *ir.Global) signature {
	s := signature{typ: g.ValueType}
	if fn := baseOf(g).AsFunction(); fn != nil {
		s.convention, s.attributes = fn.CallConv, fn.Attributes
	}
	return s
}

// matches reports whether a value of the Go type, in memory, starts with one of the IR type.
func matches(goType reflect.Type, t *ir.Type) bool {
	switch kind := goType.Kind(); {
	case kind == reflect.Bool:
		return t == ir.I1
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		return t == ir.IntType(goType.Bits()) || kind == reflect.Uintptr && t == ir.Ptr
	case kind == reflect.Float32:
		return t == ir.Float
	case kind == reflect.Float64:
		return t == ir.Double
	case kind == reflect.Pointer || kind == reflect.UnsafePointer:
		return t == ir.Ptr
	}
	return goType == reflect.TypeFor[Void]() && t.IsVoid()
}

// check returns an error unless the Go types can stand for the function's. If slices is set, a slice can
// be passed as a pointer.
func (s signature) check(params []reflect.Type, result reflect.Type, slices bool) error {
	switch {
	case s.typ.Kind() != ir.TypeFunction:
		return errors.New("it is not a function")
	case s.typ.IsVariadic():
		return errors.New("it is variadic")
	case len(params) != len(s.typ.Params()):
		return fmt.Errorf("it is %s, with %d parameters and not %d", s.typ, len(s.typ.Params()), len(params))
	case !matches(result, s.typ.Result()):
		return fmt.Errorf("it returns %s, not %s", s.typ.Result(), result)
	}
	for i, t := range s.typ.Params() {
		if !matches(params[i], t) && (!slices || params[i].Kind() != reflect.Slice || t != ir.Ptr) {
			return fmt.Errorf("its parameter %d is %s, not %s", i+1, t, params[i])
		}
		for _, kind := range [...]ir.AttrKind{
			ir.AttrByVal, ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrInReg, ir.AttrNest, ir.AttrSwiftSelf, ir.AttrSwiftError, ir.AttrSwiftAsync,
		} {
			if s.attributes.Param(i).Has(kind) {
				return fmt.Errorf("its parameter %d is %s", i+1, kind)
			}
		}
	}
	return nil
}

// extension spells how an integer fills its register: as the IR says, or else as C would for the Go type.
func extension(t *ir.Type, attributes *ir.AttributeSet, goType reflect.Type) string {
	switch signed := goType.Kind() >= reflect.Int && goType.Kind() <= reflect.Int64; {
	case attributes.Has(ir.AttrSExt):
		return "signext"
	case attributes.Has(ir.AttrZExt):
		return "zeroext"
	case !t.IsInt() || t.Bits() >= 32:
		return ""
	case signed:
		return "signext"
	}
	return "zeroext"
}

// header spells a call or a definition of the function under that name, whose arguments are %a0, %a1 and so on.
func (s signature) header(name string, params []reflect.Type, result reflect.Type) string {
	list := make([]string, len(params))
	for i, t := range s.typ.Params() {
		list[i] = fmt.Sprintf("%s %s %%a%d", t, extension(t, s.attributes.Param(i), params[i]), i)
	}
	var resultExtension string
	if result != nil {
		resultExtension = extension(s.typ.Result(), s.attributes.Return(), result)
	}
	return fmt.Sprintf("cc %d %s %s %s(%s)", uint16(s.convention), resultExtension, s.typ.Result(), name, strings.Join(list, ", "))
}

// store spells a store that Go can read. A bool must be a whole byte of 0 or 1.
func store(t *ir.Type, value, pointer string) string {
	if t == ir.I1 {
		return fmt.Sprintf("%[1]s.byte = zext i1 %[1]s to i8\nstore i8 %[1]s.byte, ptr %[2]s\n", value, pointer)
	}
	return fmt.Sprintf("store %s %s, ptr %s\n", t, value, pointer)
}
