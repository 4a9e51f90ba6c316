package jit

import (
	"context"
	"reflect"

	"github.com/lathe-ir/lathe/internal/loader/binding"
)

// Void is the result type of a function that returns nothing.
type Void struct{}

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

func kindOf(t reflect.Type) binding.Kind {
	switch t.Kind() {
	case reflect.Bool:
		return binding.Bool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return binding.Signed
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return binding.Unsigned
	case reflect.Uintptr:
		return binding.Uintptr
	case reflect.Float32, reflect.Float64:
		return binding.Float
	case reflect.Pointer, reflect.UnsafePointer:
		return binding.Pointer
	case reflect.String:
		return binding.String
	case reflect.Slice:
		return binding.Slice
	case reflect.Struct:
		return binding.Record
	case reflect.Array:
		if t.Len() <= binding.MaxScalars {
			return binding.Record
		}
	}
	return binding.Unsupported
}

func describe(t reflect.Type) *binding.Type {
	d := &binding.Type{Name: t.String(), Kind: kindOf(t), Size: int64(t.Size())}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			d.Fields = append(d.Fields, binding.Field{Type: describe(field.Type), Offset: int64(field.Offset)})
		}
	} else if d.Kind == binding.Record {
		d.Fields = binding.Elements(describe(t.Elem()), t.Len())
	}
	return d
}
