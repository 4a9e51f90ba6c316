package jit

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// A callback is defined by a stub, which puts its arguments in memory on the stack, has package gate run the Go
// function on them, and takes the results from there.

// liveCallbacks holds each *gate.Callback while its module is loaded, since a stub has only its address.
var liveCallbacks sync.Map

// addCallbacks registers those of the functions that source declares, and returns the IR of their stubs.
func (m *Module) addCallbacks(source *ir.Module, functions map[string]any) (string, error) {
	if len(functions) == 0 {
		return "", nil
	}
	var w binding.Writer
	for _, g := range source.Globals() {
		function, given := functions[g.Name()]
		if !given || linkage.Defines(g) {
			continue
		}
		callback, err := writeStub(&w, g, reflect.ValueOf(function))
		if err != nil {
			return "", g.Errorf("the callback does not fit: %v", err)
		}
		liveCallbacks.Store(callback, nil)
		m.undo = append(m.undo, func() error { liveCallbacks.Delete(callback); return nil })
	}
	return w.String(), nil
}

// goFunction is a callback's Go function, and the places of its arguments and results in the stub's memory.
type goFunction struct {
	reflect.Value
	takesContext, returnsError bool
	// These leave out the context and the error.
	params, results []reflect.Type
	paramAt         []int64
	resultAt        []int64
	size            int64
}

func writeStub(w *binding.Writer, g *ir.Global, fn reflect.Value) (*gate.Callback, error) {
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().IsVariadic() {
		return nil, errors.New("it needs a Go function that is not variadic")
	}
	f := &goFunction{Value: fn, params: slices.Collect(fn.Type().Ins()), results: slices.Collect(fn.Type().Outs())}
	if f.takesContext = len(f.params) > 0 && f.params[0] == contextType; f.takesContext {
		f.params = f.params[1:]
	}
	if f.returnsError = len(f.results) > 0 && f.results[len(f.results)-1] == errorType; f.returnsError {
		f.results = f.results[:len(f.results)-1]
	}
	callback := &gate.Callback{Run: f.inRegisters()}
	if callback.Run == nil {
		f.layOut()
		callback.Run = f.reflectively
	}
	params := make([]binding.Field, len(f.params))
	for i, t := range f.params {
		params[i] = binding.Field{Type: describe(t), Offset: f.paramAt[i]}
	}
	b, err := binding.Match(binding.SignatureOf(g), binding.IntoGo, params, f.result())
	if err != nil {
		return nil, err
	}
	b.Define(w, "@"+ir.QuoteName(g.Name()), f.size, func(memory string) {
		w.Line("call void inttoptr (i64 %d to ptr)(i64 %d, ptr %s)", gate.CallbackRoutine(), callback.Address(), memory)
	})
	return callback, nil
}

// result describes all of the results as one value.
func (f *goFunction) result() binding.Field {
	switch len(f.results) {
	case 0:
		return binding.Field{Type: describe(reflect.TypeFor[Void]())}
	case 1:
		return binding.Field{Type: describe(f.results[0]), Offset: f.resultAt[0]}
	}
	all, names := &binding.Type{Kind: binding.Record, Size: f.size}, make([]string, len(f.results))
	for i, t := range f.results {
		all.Fields, names[i] = append(all.Fields, binding.Field{Type: describe(t), Offset: f.resultAt[i]}), t.String()
	}
	all.Name = "(" + strings.Join(names, ", ") + ")"
	return binding.Field{Type: all}
}

// layOut puts the values one after another.
func (f *goFunction) layOut() {
	place := func(types []reflect.Type) (offsets []int64) {
		for _, t := range types {
			offsets, f.size = append(offsets, f.size), round.Up(f.size+int64(t.Size()), wordSize)
		}
		return offsets
	}
	f.size = 0
	f.paramAt, f.resultAt = place(f.params), place(f.results)
}

func (f *goFunction) reflectively(ctx context.Context, memory unsafe.Pointer) error {
	args := make([]reflect.Value, 0, 1+len(f.params))
	if f.takesContext {
		args = append(args, reflect.ValueOf(orBackground(ctx)))
	}
	for i, t := range f.params {
		args = append(args, reflect.NewAt(t, unsafe.Add(memory, f.paramAt[i])).Elem())
	}
	results := f.Call(args)
	for i, t := range f.results {
		// The collector may look at a word that is overwritten with a pointer.
		place := unsafe.Add(memory, f.resultAt[i])
		clear(unsafe.Slice((*byte)(place), t.Size()))
		reflect.NewAt(t, place).Elem().Set(results[i])
	}
	if f.returnsError {
		err, _ := reflect.TypeAssert[error](results[len(f.results)])
		return err
	}
	return nil
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}
