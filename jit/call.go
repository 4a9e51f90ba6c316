package jit

import (
	"context"
	"fmt"
	"reflect"
	"runtime"
	"sync"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/ir"
)

// function calls native code through a thunk, which loads the arguments from a Go struct.
type function[Args, R any] struct {
	entry gate.Entry
	// takesContext says that Args starts with one.
	takesContext, onSystemStack bool
	// frames holds a *frame for calls on a system stack.
	frames sync.Pool
}

// frame is the memory of a call on a system stack, where the goroutine's own may move at any callback.
type frame[Args, R any] struct {
	args   Args
	result R
}

func newFunction[Args, R any](m *Module, name string) (*function[Args, R], error) {
	e, err := m.find(name)
	if err != nil {
		return nil, err
	}
	f, err := functionAt[Args, R](m, e.Signature, e.address)
	if err != nil {
		return nil, fmt.Errorf("cannot call @%s: %w", ir.QuoteName(name), err)
	}
	return f, nil
}

func functionAt[Args, R any](m *Module, s binding.Signature, address uintptr) (*function[Args, R], error) {
	t, err := thunkFor(s, reflect.TypeFor[Args](), reflect.TypeFor[R]())
	if err != nil {
		return nil, err
	}
	return &function[Args, R]{takesContext: t.takesContext, onSystemStack: m.traits.has(runsC) && hasC || !gate.HasOwnStacks, entry: gate.Entry{
		Module: &m.code, Lifetime: &m.lifetime, Thunk: t.address, Function: address,
		ChangesFloatMode: m.traits.has(changesFloatMode), Code: m.code.ranges, Flush: m.flush,
	}}, nil
}

func (f *function[Args, R]) call(args Args) (result R, err error) {
	var ctx context.Context
	if f.takesContext {
		ctx = *(*context.Context)(unsafe.Pointer(&args))
	}
	if f.onSystemStack {
		// This also makes the compiler put all that the arguments point to on the heap, where nothing moves.
		return f.callOnSystemStack(ctx, args)
	}
	err = f.entry.Call(ctx, unsafe.Pointer(&args), unsafe.Pointer(&result))
	runtime.KeepAlive(&args)
	return result, err
}

func (f *function[Args, R]) callOnSystemStack(ctx context.Context, args Args) (R, error) {
	fr, ok := f.frames.Get().(*frame[Args, R])
	if !ok {
		fr = new(frame[Args, R])
	}
	fr.args = args
	err := f.entry.CallOnSystemStack(ctx, unsafe.Pointer(&fr.args), unsafe.Pointer(&fr.result))
	result := fr.result
	*fr = frame[Args, R]{}
	f.frames.Put(fr)
	return result, err
}
