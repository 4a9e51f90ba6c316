package jit

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/ir"
)

// thunk is the code between a Go signature and an IR one.
type thunk struct {
	address      uintptr
	takesContext bool
}

const thunkName = "lathe.thunk"

// plainThunks saves matching the types again, for signatures that have no attributes and no named types.
var plainThunks sync.Map

type plainSignature struct {
	args, result reflect.Type
	function     string
	convention   ir.CallConv
	oneWord      bool
}

func isPlain(s binding.Signature) bool {
	if s.Type.Kind() != ir.TypeFunction || s.Type.Result().IsAggregate() || len(s.Attributes.Return().All()) > 0 {
		return false
	}
	for i, t := range s.Type.Params() {
		if t.IsAggregate() || len(s.Attributes.Param(i).All()) > 0 {
			return false
		}
	}
	return true
}

// thunkFor checks the Go types against the signature, and returns the thunk between them.
func thunkFor(s binding.Signature, args, result reflect.Type) (thunk, error) {
	if !isPlain(s) {
		return newThunk(s, args, result)
	}
	key := plainSignature{args, result, s.Type.String(), s.Convention, s.OneWordStructs}
	if known, ok := plainThunks.Load(key); ok {
		return known.(thunk), nil
	}
	t, err := newThunk(s, args, result)
	if err == nil {
		plainThunks.Store(key, t)
	}
	return t, err
}

func newThunk(s binding.Signature, args, result reflect.Type) (t thunk, err error) {
	if args.Kind() != reflect.Struct {
		return t, fmt.Errorf("the arguments must be the fields of a struct, and %s is not one", args)
	}
	var params []binding.Field
	for field := range args.Fields() {
		if field.Type == contextType && field.Index[0] == 0 {
			t.takesContext = true
		} else if field.Type != reflect.TypeFor[absent]() {
			params = append(params, binding.Field{Type: describe(field.Type), Offset: int64(field.Offset)})
		}
	}
	b, err := binding.Match(s, binding.FromGo, params, binding.Field{Type: describe(result)})
	if err != nil {
		return t, err
	}
	shared, err := sharedModule(thunkText(b), nil)
	if err != nil {
		return t, err
	}
	t.address = shared.exports[thunkName].address
	return t, nil
}

// thunkText returns the IR of a thunk as package gate describes it.
func thunkText(b *binding.Binding) string {
	w := &binding.Writer{Volatile: true}
	w.Line("define void @%s(ptr %%call, ptr %%function, ptr %%args) {", thunkName)
	operands := b.LoadArguments(w, "%args")
	running := w.Offset("%call", int64(gate.RunningOffset))
	w.Line("store volatile i8 1, ptr %s", running)
	result := b.Call(w, "%function", operands)
	w.Line("store volatile i8 0, ptr %s", running)
	b.StoreResult(w, result, w.Value("load volatile ptr, ptr %s", w.Offset("%call", int64(gate.ResultOffset))))
	w.Line("ret void\n}")
	return w.String()
}
