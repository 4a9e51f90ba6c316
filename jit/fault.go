package jit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/ir"
)

// FaultKind says why the processor stopped a call.
type FaultKind uint8

// The kinds of fault.
const (
	// BadAddress is a load, a store or a jump that its address does not allow.
	BadAddress = FaultKind(gate.BadAddress)
	// StackOverflow is a call that needs more than its stack.
	StackOverflow = FaultKind(gate.StackOverflow)
	// BadDivision is a division of integers by zero, or of the least by -1. AArch64 stops at neither.
	BadDivision = FaultKind(gate.BadDivision)
	// FloatException is one that the code has unmasked.
	FloatException = FaultKind(gate.FloatException)
	// Trap is llvm.trap, llvm.ubsantrap, llvm.debugtrap, an unreachable that is reached, or an illegal instruction.
	Trap = FaultKind(gate.Trap)
)

func (k FaultKind) String() string {
	if names := [...]string{
		BadAddress: "invalid memory address", StackOverflow: "stack overflow", BadDivision: "integer division by zero or overflow",
		FloatException: "floating-point exception", Trap: "trap",
	}; int(k) < len(names) {
		return names[k]
	}
	return fmt.Sprintf("FaultKind(%d)", uint8(k))
}

// A Fault is the error from a call that the processor stopped. The module can still be used, but memory is as
// the call left it.
type Fault struct {
	Kind FaultKind
	// Function is the module's function that was running, or "" if that cannot be told.
	Function string
	// File and Line are set if the module has debug information.
	File string
	Line int
	// Address is the one that a BadAddress was at, if the processor tells it.
	Address uintptr
}

func (f *Fault) Error() string {
	var text strings.Builder
	if f.Line != 0 {
		fmt.Fprintf(&text, "%s:%d: ", f.File, f.Line)
	}
	if text.WriteString(f.Kind.String()); f.Kind == BadAddress {
		fmt.Fprintf(&text, " %#x", f.Address)
	}
	if f.Function != "" {
		text.WriteString(" in @" + ir.QuoteName(f.Function))
	}
	return text.String()
}

// image is one module's code in memory.
type image struct {
	gate.Range
	// bias is what the loader added to the addresses in the file.
	bias    uintptr
	locator func() *loader.Locator
	// isSupport says that the code is Lathe's, and not the user's.
	isSupport bool
}

// reachable is all the code that a module's calls can be in: its own and that of the modules that it uses.
type reachable struct {
	images []*image
	ranges []gate.Range
}

func (r *reachable) add(images ...*image) {
	for _, i := range images {
		if r.at(i.Start) == nil {
			r.images, r.ranges = append(r.images, i), append(r.ranges, i.Range)
		}
	}
}

func (r *reachable) at(pc uintptr) *image {
	for _, i := range r.images {
		if i.Contains(pc) {
			return i
		}
	}
	return nil
}

// FunctionAt implements gate.Module.
func (r *reachable) FunctionAt(pc uintptr) string {
	var name string
	if i := r.at(pc); i != nil {
		name = i.locator().Function(uint64(pc - i.bias))
	}
	return cmp.Or(name, "(outside the module)")
}

// Explain implements gate.Module. A fault in memcpy, or at a wild address, is put down to the caller.
func (r *reachable) Explain(fault gate.Fault) error {
	err := &Fault{Kind: FaultKind(fault.Kind)}
	if err.Kind == BadAddress {
		err.Address = fault.Address
	}
	for n, pc := range append([]uintptr{fault.PC}, fault.Stack...) {
		if n > 0 {
			pc-- // a return address is past the call
		}
		if i := r.at(pc); i != nil && !i.isSupport {
			locator, address := i.locator(), uint64(pc-i.bias)
			if err.Function = locator.Function(address); err.Function != "" {
				err.File, err.Line = locator.Line(address)
				break
			}
		}
	}
	return err
}
