package jit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/binding"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/ir"
)

// The dynamic loader would run a module's resolvers, constructors and destructors under its lock, where a callback
// could neither panic nor wait for another load. So they are called from here, as any other function is.

// unending is the lifetime of those calls, which cannot wait for the module's own to end.
var unending gate.Lifetime

func runOnce[Args, R any](m *Module, t *ir.Type, address uintptr, args Args) (result R, err error) {
	f, err := functionAt[Args, R](m, binding.Signature{Type: t}, address)
	if err != nil {
		return result, err
	}
	f.entry.Lifetime = &unending
	return f.call(args)
}

// programArguments is what glibc passes to a constructor, after the context.
type programArguments struct {
	ctx         context.Context
	count       int32
	values      []*byte
	environment []*byte
}

// startedWith is never freed, since a constructor may keep it.
var startedWith = sync.OnceValue(func() programArguments {
	return programArguments{count: int32(len(os.Args)), values: loader.CStrings(os.Args), environment: loader.CStrings(os.Environ())}
})

// start runs the resolvers and constructors of a module that is in memory, and arranges for its destructors.
func (m *Module) start(ctx context.Context, linked *link.Module, bias uintptr) error {
	functions := func(r link.Range) []uintptr {
		return unsafe.Slice(gate.At[uintptr](bias+uintptr(r.Start)), r.Size/wordSize)
	}
	// The dynamic loader runs the destructors if the module calls exit. It must not run them a second time.
	var destructors []uintptr
	if linked.Destructors.Size > 0 {
		destructors = functions(linked.Destructors)
		m.undo = append(m.undo, func() error {
			for i := range destructors {
				destructors[i] = gate.EmptyRoutine()
			}
			return nil
		})
	}
	for _, r := range linked.Resolvers {
		address, err := runOnce[struct{ ctx context.Context }, uintptr](m, ir.FunctionType(ir.Ptr), bias+uintptr(r.Function), struct{ ctx context.Context }{ctx})
		if err != nil {
			return fmt.Errorf("a resolver failed: %w", err)
		}
		*gate.At[uintptr](bias + uintptr(r.Slot)) = address
	}
	if destructors != nil || m.flush != 0 {
		m.undo = append(m.undo, func() error { return m.destroy(destructors) })
	}
	if linked.Constructors.Size == 0 {
		return nil
	}
	args := startedWith()
	args.ctx = ctx
	for _, address := range functions(linked.Constructors) {
		if _, err := runOnce[programArguments, Void](m, ir.FunctionType(ir.Void, ir.I32, ir.Ptr, ir.Ptr), address, args); err != nil {
			return fmt.Errorf("a constructor failed: %w", err)
		}
	}
	return nil
}

func (m *Module) destroy(destructors []uintptr) (err error) {
	// A call of nothing still flushes what the module's threads have written.
	for _, address := range slices.Backward(append([]uintptr{gate.EmptyRoutine()}, destructors...)) {
		if _, failure := runOnce[struct{}, Void](m, ir.FunctionType(ir.Void), address, struct{}{}); failure != nil {
			err = errors.Join(err, fmt.Errorf("a destructor failed: %w", failure))
		}
	}
	return err
}
