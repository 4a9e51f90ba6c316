package gen

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/goasm"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// A goroutine's stack may grow to 1 GB, by doubling.
	maxStack = 256 << 20
	// Go's linker allows so many calls of functions that do not check the stack.
	maxDepth = 80
)

// need is the most that a call of a function can take: bytes of stack below its return address, and nested calls.
type need struct{ bytes, depth int64 }

// stackWalk goes down the call graph.
type stackWalk struct {
	*version
	// pointedTo lists the functions that a call through a pointer may reach.
	pointedTo []*goasm.Item
	known     map[*goasm.Item]need
	path      []*goasm.Item
}

func (v *version) measureStacks() error {
	w := stackWalk{version: v, known: map[*goasm.Item]need{}}
	w.pointedTo = slices.DeleteFunc(v.program.Functions(), func(fn *goasm.Item) bool { return !fn.AddressTaken })
	for _, entry := range v.entries {
		n, err := w.measure(entry)
		switch {
		case err != nil:
			return err
		case n.bytes > maxStack:
			return v.errorAt(entry, "it needs %d bytes of stack, and the limit is 256 MB", n.bytes)
		case n.depth > maxDepth:
			return v.errorAt(entry, "its calls nest %d deep, and Go's linker allows %d", n.depth, maxDepth)
		}
		v.stacks = append(v.stacks, n.bytes+v.returnAddressSize())
	}
	return nil
}

func (w *stackWalk) measure(fn *goasm.Item) (need, error) {
	if n, known := w.known[fn]; known {
		return n, nil
	}
	if start := slices.Index(w.path, fn); start >= 0 {
		var cycle []string
		for _, caller := range append(w.path[start:], fn) {
			cycle = append(cycle, "@"+ir.QuoteName(caller.Name))
		}
		return need{}, w.unbounded(fn, "it may call itself ("+strings.Join(cycle, " calls ")+")")
	}
	facts, calls := w.factsOf(fn), fn.Calls
	switch {
	case !facts.compiled:
		return need{}, w.unbounded(fn, "it is written in assembly")
	case facts.varies:
		return need{}, w.unbounded(fn, "it has an alloca of a size that is not constant, or outside its entry block")
	case facts.callsByPointer && len(w.pointedTo) == 0:
		return need{}, w.unbounded(fn, "it calls through a pointer, which can be to none of the files' functions")
	case facts.callsByPointer:
		calls = slices.Concat(calls, w.pointedTo)
	}
	w.path = append(w.path, fn)
	n := need{facts.frame, 1}
	for i, callee := range slices.Concat(calls, fn.Jumps) {
		inner, err := w.measure(callee)
		if err != nil {
			return need{}, err
		}
		if i < len(calls) {
			inner.bytes += facts.frame + w.returnAddressSize()
		} else {
			inner.bytes += facts.headroom
		}
		n = need{max(n.bytes, inner.bytes), max(n.depth, inner.depth+1)}
	}
	w.path, w.known[fn] = w.path[:len(w.path)-1], n
	return n, nil
}

func (w *stackWalk) unbounded(fn *goasm.Item, reason string) error {
	err := w.errorAt(fn, "%s, so the stack that it needs has no bound", reason)
	err.Note = "a Go frame has a fixed size; package jit has no such limit"
	return err
}
