package decoded

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/inspect/image"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// calleeOf returns where a call or tail call that ends at an address leads, through any stub or GOT slot.
func (b *Binary) calleeOf(in *mc.Inst, end uint64) (address uint64, ok bool) {
	address, ok = directTarget(in, end)
	if !ok {
		slot := end + uint64(routine.TargetOf(in).Imm())
		if !b.isRelative(routine.TargetOf(in)) || b.IsWritable(slot) {
			return 0, false
		}
		address, ok = b.Pointer(slot)
		return address, ok && address != 0
	}
	if b.IsStub(address) {
		if slot, found := b.isa.StubSlot(b, address); found && !b.IsWritable(slot) {
			address, ok = b.Pointer(slot)
			ok = ok && address != 0
		}
	}
	return address, ok
}

// The answers that facts.returns holds.
const (
	notAsked = iota
	mayReturn
	neverReturns
)

// returns reports whether the function at an address may return. One that has no way out but calls does not.
func (b *Binary) returns(address uint64) bool {
	index, ok := b.FunctionAt(address)
	if !ok || b.Functions[index].Start != address {
		name, _ := b.Symbol(address)
		return !isKnownToStop(name)
	}
	f, known := b.Functions[index], &b.facts[index].returns
	if known.Load() == notAsked {
		answer := uint32(neverReturns)
		if !isKnownToStop(f.Symbol) && b.hasWayOut(f) {
			answer = mayReturn
		}
		known.Store(answer)
	}
	return known.Load() == mayReturn
}

func (b *Binary) hasWayOut(f image.Function) (found bool) {
	falls := false
	b.each(f, func(in *mc.Inst, _, end uint64) bool {
		desc := in.Desc()
		target, direct := directTarget(in, end)
		if found = desc.Is(mc.Return) || in.Opcode() == 0; desc.Is(mc.Branch) && (!direct || !f.Holds(target)) {
			callee, _ := b.calleeOf(in, end)
			name, _ := b.Symbol(callee)
			found = !isKnownToStop(name)
		}
		if desc.Operation != mc.OpNop && !b.isa.IsPadding(in) {
			falls = !desc.Is(mc.Barrier | mc.Call)
		}
		return !found
	})
	return found || falls
}

// isKnownToStop knows the functions of the C, C++, Fortran, Go and Rust libraries that never return.
func isKnownToStop(symbol string) bool {
	switch symbol, _, _ = strings.Cut(symbol, "@"); symbol {
	case "abort", "exit", "_exit", "_Exit", "quick_exit", "pthread_exit", "thrd_exit", "err", "errx", "verr", "verrx",
		"longjmp", "_longjmp", "siglongjmp", "__longjmp_chk", "__assert_fail", "__assert_perror_fail",
		"__stack_chk_fail", "__chk_fail", "__fortify_fail", "_Unwind_Resume", "_ZSt9terminatev",
		"__cxa_throw", "__cxa_rethrow", "__cxa_bad_cast", "__cxa_bad_typeid", "__cxa_call_unexpected",
		"__cxa_call_terminate", "__cxa_throw_bad_array_new_length", "__cxa_pure_virtual",
		"_gfortran_stop_string", "_gfortran_stop_numeric", "_gfortran_runtime_error", "_gfortran_runtime_error_at",
		"_gfortran_os_error", "_gfortran_os_error_at", "_gfortran_error_stop_string", "_gfortran_error_stop_numeric":
		return true
	}
	if name, ok := strings.CutPrefix(symbol, "runtime."); ok {
		return stopsInGo(strings.TrimSuffix(name, ".abi0"))
	}
	if !strings.HasPrefix(symbol, "_Z") && !strings.HasPrefix(symbol, "_R") {
		return false
	}
	if strings.HasPrefix(symbol, "_ZSt") || strings.HasPrefix(symbol, "_ZNSt3__1") {
		return strings.Contains(symbol, "__throw_") || strings.Contains(symbol, "__glibcxx_assert_fail")
	}
	for _, path := range [...]string{"4core9panicking", "4core6option13unwrap_failed", "4core6option13expect_failed", "4core6result13unwrap_failed", "5alloc18handle_alloc_error"} {
		if strings.Contains(symbol, path) {
			return true
		}
	}
	return strings.Contains(symbol, "4core5slice5index") && strings.Contains(symbol, "_fail")
}

// stopsInGo takes the name of a function of Go's runtime. Growing the stack counts, since the jump that follows it
// starts the caller afresh, and is no loop.
func stopsInGo(name string) bool {
	switch name {
	case "gopanic", "throw", "fatal", "Goexit", "morestack", "morestack_noctxt", "morestackc", "block", "panicwrap", "panicdivide",
		"panicshift", "panicmem", "panicmemAddr", "panicoverflow", "panicfloat", "panicrangestate":
		return true
	}
	return slices.ContainsFunc([]string{"panicIndex", "panicSlice", "panicBounds", "goPanic", "panicdottype", "panicnildottype", "panicunsafe", "panicmakeslice"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
