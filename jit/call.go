package jit

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/lathe-ir/lathe/ir"
)

// function calls native code through a thunk, which loads the arguments from a Go struct.
type function[Args, R any] struct {
	module *Module
	thunk  uintptr
	frames sync.Pool
}

// frame is the memory of one call. It is on the heap and has Go's types, so what its arguments point to is
// on the heap too, where nothing moves, and stays alive.
type frame[Args, R any] struct {
	// words are the thunk's arguments: the addresses of the function, args and result.
	words  [3]uintptr
	args   Args
	result R
}

func newFunction[Args, R any](m *Module, name string) (*function[Args, R], error) {
	e, address, err := m.find(name)
	if err != nil {
		return nil, err
	}
	text, err := thunkText(e.signature, reflect.TypeFor[Args](), reflect.TypeFor[R]())
	if err != nil {
		return nil, fmt.Errorf("cannot call @%s: %w", ir.QuoteName(name), err)
	}
	f := &function[Args, R]{module: m}
	f.frames.New = func() any {
		fr := new(frame[Args, R])
		fr.words = [3]uintptr{address, uintptr(unsafe.Pointer(&fr.args)), uintptr(unsafe.Pointer(&fr.result))}
		return fr
	}
	f.thunk, err = thunkFor(text)
	return f, err
}

func (f *function[Args, R]) call(args Args) (result R, err error) {
	if err := f.module.hold(); err != nil {
		return result, err
	}
	defer f.module.release() // a callback may panic
	fr := f.frames.Get().(*frame[Args, R])
	fr.args = args
	callNative(f.thunk, fr.words[:])
	var noArgs Args
	result, fr.result, fr.args = fr.result, result, noArgs
	f.frames.Put(fr)
	return result, nil
}

const thunkName = "lathe.thunk"

// thunkText checks the Go types against the signature, and returns the IR of the thunk between them.
func thunkText(s signature, args, result reflect.Type) (string, error) {
	if args.Kind() != reflect.Struct {
		return "", fmt.Errorf("the arguments must be the fields of a struct, and %s is not one", args)
	}
	var params []reflect.Type
	for field := range args.Fields() {
		if field.Type != reflect.TypeFor[absent]() {
			params = append(params, field.Type)
		}
	}
	if err := s.check(params, result, true); err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("define void @" + thunkName + "(ptr %function, ptr %args, ptr %result) {\n")
	for i, t := range s.typ.Params() {
		fmt.Fprintf(&text, "%%p%[1]d = getelementptr i8, ptr %%args, i64 %[2]d\n%%a%[1]d = load %[3]s, ptr %%p%[1]d\n", i, args.Field(i).Offset, t)
	}
	if call := "call " + s.header("%function", params, nil) + "\n"; s.typ.Result().IsVoid() {
		text.WriteString(call)
	} else {
		text.WriteString("%r = " + call + store(s.typ.Result(), "%r", "%result"))
	}
	return text.String() + "ret void\n}", nil
}

// thunks holds each loadedThunk by its IR. All modules share them and none is freed: a program has
// only as many as it has Go signatures.
var thunks sync.Map

func thunkFor(text string) (uintptr, error) {
	if shared, ok := thunks.Load(text); ok {
		return shared.(loadedThunk).address, nil
	}
	m, err := CompileSource(context.Background(), "<thunk>", []byte(text), Options{})
	if err != nil {
		return 0, err
	}
	shared, lost := thunks.LoadOrStore(text, loadedThunk{m, m.lookup(thunkName)})
	if lost {
		err = m.Close()
	}
	return shared.(loadedThunk).address, err
}

// loadedThunk keeps its module, whose file a debugger may want.
type loadedThunk struct {
	module  *Module
	address uintptr
}
