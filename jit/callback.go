package jit

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/ir"
)

// A callback is defined by a stub, which puts its arguments in words on the stack and calls dispatch with its
// number. The word after the arguments takes the result.
const (
	dispatcherName = "lathe.dispatch"
	wordSize       = 8
)

var (
	// callbacks holds the reflect.Value of each one by its number, while its module is loaded.
	callbacks    sync.Map
	lastCallback atomic.Uint64
)

func dispatch(number uint64, words unsafe.Pointer) {
	entry, _ := callbacks.Load(number)
	fn := entry.(reflect.Value)
	word := func(i int, t reflect.Type) reflect.Value {
		return reflect.NewAt(t, unsafe.Add(words, i*wordSize)).Elem()
	}
	args := make([]reflect.Value, fn.Type().NumIn())
	for i := range args {
		args[i] = word(i, fn.Type().In(i))
	}
	for _, result := range fn.Call(args) {
		word(len(args), result.Type()).Set(result)
	}
}

// addCallbacks registers those of the functions that source declares, and returns the IR of their stubs.
func (m *Module) addCallbacks(source *ir.Module, functions map[string]any) (string, error) {
	var text strings.Builder
	for _, g := range source.Globals() {
		function, given := functions[g.Name()]
		if !given || linkage.Defines(g) {
			continue
		}
		number, fn := lastCallback.Add(1), reflect.ValueOf(function)
		if err := writeStub(&text, g, fn, number); err != nil {
			return "", g.Errorf("the callback does not fit: %v", err)
		}
		callbacks.Store(number, fn)
		m.undo = append(m.undo, func() error { callbacks.Delete(number); return nil })
	}
	if text.Len() > 0 {
		text.WriteString("declare void @" + dispatcherName + "(i64, ptr)")
	}
	return text.String(), nil
}

func writeStub(text *strings.Builder, g *ir.Global, fn reflect.Value, number uint64) error {
	if fn.Kind() != reflect.Func || fn.IsNil() || fn.Type().NumOut() > 1 {
		return errors.New("it needs a Go function with at most one result")
	}
	var params []reflect.Type
	for t := range fn.Type().Ins() {
		params = append(params, t)
	}
	result, s := reflect.TypeFor[Void](), signatureOf(g)
	if fn.Type().NumOut() == 1 {
		result = fn.Type().Out(0)
	}
	if err := s.check(params, result, false); err != nil {
		return err
	}
	fmt.Fprintf(text, "define %s {\n%%words = alloca [%d x i64]\n", s.header("@"+ir.QuoteName(g.Name()), params, result), len(params)+1)
	for i := range len(params) + 1 {
		fmt.Fprintf(text, "%%p%[1]d = getelementptr i64, ptr %%words, i64 %[1]d\n", i)
	}
	for i, t := range s.typ.Params() {
		text.WriteString(store(t, fmt.Sprintf("%%a%d", i), fmt.Sprintf("%%p%d", i)))
	}
	// The collector may look at a word that Go overwrites with a pointer, so the result's starts as zero.
	fmt.Fprintf(text, "store i64 0, ptr %%p%d\ncall void @%s(i64 %d, ptr %%words)\n", len(params), dispatcherName, number)
	if t := s.typ.Result(); t.IsVoid() {
		text.WriteString("ret void\n}\n")
	} else {
		fmt.Fprintf(text, "%%r = load %[1]s, ptr %%p%[2]d\nret %[1]s %%r\n}\n", t, len(params))
	}
	return nil
}
