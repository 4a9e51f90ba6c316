package jit

import (
	"fmt"
	"reflect"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/ir"
)

// A Variable is one of a module's global variables. Using it while native code does is a data race.
type Variable[T any] struct {
	module    *Module
	name      string
	address   *T
	immutable bool
}

// Var returns the module's variable of that name. T is checked against the IR's type as in [FuncN]. An array or
// a vector is a Go array, and a struct is a Go struct whose fields lie at the same offsets.
func Var[T any](m *Module, name string) (*Variable[T], error) {
	e, err := m.find(name)
	if err != nil {
		return nil, err
	}
	if t := reflect.TypeFor[T](); !sameLayout(t, e.Type) {
		return nil, fmt.Errorf("@%s is %s, not %s", ir.QuoteName(name), e.Type, t)
	}
	return &Variable[T]{m, name, gate.At[T](e.address), e.immutable}, nil
}

func sameLayout(goType reflect.Type, t *ir.Type) bool {
	layout := loader.Layout()
	if !t.IsSized() || layout.AllocSize(t) != int64(goType.Size()) {
		return false
	}
	switch goType.Kind() {
	case reflect.Array:
		return (t.IsArray() || t.IsVector()) && t.Len() == goType.Len() && sameLayout(goType.Elem(), t.Elem())
	case reflect.Struct:
		same := t.IsStruct() && len(t.Fields()) == goType.NumField()
		for i := 0; same && i < goType.NumField(); i++ {
			field := goType.Field(i)
			same = int64(field.Offset) == layout.FieldOffset(t, i) && sameLayout(field.Type, t.Fields()[i])
		}
		return same
	}
	return binding.Fits(kindOf(goType), int64(goType.Size()), t)
}

// Get returns the variable's value.
func (v *Variable[T]) Get() (value T, err error) {
	if !v.module.lifetime.Hold() {
		return value, ErrClosed
	}
	defer v.module.lifetime.Release()
	return *v.address, nil
}

// Set changes the variable, unless it is a constant. The garbage collector does not see pointers that are
// stored there, so Go memory must be pinned.
func (v *Variable[T]) Set(value T) error {
	if !v.module.lifetime.Hold() {
		return ErrClosed
	}
	defer v.module.lifetime.Release()
	if v.immutable {
		return fmt.Errorf("@%s is a constant", ir.QuoteName(v.name))
	}
	*v.address = value
	return nil
}
