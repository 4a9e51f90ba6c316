package abi

import (
	"math/bits"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// requests is what a set of string attributes asks of lowering.
type requests struct {
	framePointer                                           machine.FramePointer
	statesFramePointer, realign, noTailCalls, noJumpTables bool
	probes                                                 bool
	// These two are asked of calls. dontCall covers both the error and the warning.
	noCalleeSaved, dontCall bool
}

// requestsIn reads each set only once, since many functions share it.
func (l *Lowerer) requestsIn(attributes *ir.AttributeSet) *requests {
	if attributes != l.latestSet || l.latest == nil {
		if l.latestSet, l.latest = attributes, l.requests[attributes]; l.latest == nil {
			l.latest = l.readRequests(attributes)
		}
	}
	return l.latest
}

func (l *Lowerer) readRequests(attributes *ir.AttributeSet) *requests {
	asked := &requests{}
	for _, a := range attributes.All() {
		switch a.Key {
		case "frame-pointer":
			asked.framePointer, asked.statesFramePointer = framePointerNamed(a.Value)
		case "stackrealign":
			asked.realign = true
		case "disable-tail-calls":
			asked.noTailCalls = a.Value == "true"
		case "no-jump-tables":
			asked.noJumpTables = a.Value == "true"
		case "probe-stack":
			asked.probes = true
		case "no_callee_saved_registers":
			asked.noCalleeSaved = true
		case "dontcall-error", "dontcall-warn":
			asked.dontCall = true
		}
	}
	const maxRemembered = 256
	if len(l.requests) == maxRemembered {
		clear(l.requests)
	}
	l.requests[attributes] = asked
	return asked
}

func hasStrings(attributes *ir.AttributeSet) bool {
	all := attributes.All()
	return len(all) > 0 && all[len(all)-1].Kind == ir.AttrString
}

func framePointerNamed(name string) (machine.FramePointer, bool) {
	switch name {
	case "all", "reserved":
		return machine.FramePointerAll, true
	case "non-leaf", "non-leaf-no-reserve":
		return machine.FramePointerNonLeaf, true
	}
	return machine.FramePointerNone, name == "none"
}

func (l *Lowerer) probeInterval() int32 {
	const page = 4096
	if !l.asked.probes {
		// The JIT reports an overflow as an error, so no frame may step over the guard page.
		if image := l.Function.Module.Output.Image; image != nil && !image.Executable {
			return page
		}
		return 0
	}
	attributes := l.Body.Function().Attributes.Fn()
	// The stack probe routines of Rust, Zig and macOS do no more than inline probes do, so those can replace them.
	if method, _ := attributes.Lookup("probe-stack"); method != "inline-asm" && method != "__rust_probestack" && method != "__zig_probe_stack" &&
		method != "__chkstk_darwin" {
		l.RefuseFunction("stack probes by a call to %q are not supported", method)
	}
	stated, _ := attributes.Lookup("stack-probe-size")
	if size, err := strconv.ParseUint(stated, 0, 31); err == nil && int64(size) >= l.Machine.StackAlign {
		return min(page, int32(1)<<(bits.Len64(size)-1))
	}
	return page
}

// calleeRequests returns what the attributes of a direct call's callee ask for, or nil.
func (l *Lowerer) calleeRequests(call *ir.Instruction) *requests {
	if callee := call.Callee().AsFunction(); callee != nil && hasStrings(callee.Attributes.Fn()) {
		return l.requestsIn(callee.Attributes.Fn())
	}
	return nil
}

// savesNothing reports whether a callee preserves no register.
func (l *Lowerer) savesNothing(call *ir.Instruction) bool {
	if own := call.Attributes().Fn(); hasStrings(own) && l.requestsIn(own).noCalleeSaved {
		return true
	}
	asked := l.calleeRequests(call)
	return asked != nil && asked.noCalleeSaved
}

// reportForbidden gives the error or warning that a callee asks for.
func (l *Lowerer) reportForbidden(call *ir.Instruction) {
	if asked := l.calleeRequests(call); asked == nil || !asked.dontCall {
		return
	}
	const format = "call to %s marked %q: %s"
	callee := call.Callee().AsFunction()
	if note, ok := callee.Attributes.Fn().Lookup("dontcall-error"); ok {
		l.RefuseAt(call, format, ir.QuoteName(callee.Name()), "dontcall-error", note)
	}
	note, _ := callee.Attributes.Fn().Lookup("dontcall-warn")
	l.Function.Warn(call.Errorf(format, ir.QuoteName(callee.Name()), "dontcall-warn", note))
}

// CallTrapFunction selects llvm.trap, llvm.debugtrap or llvm.ubsantrap as a call of the function that its
// "trap-func-name" names. It reports whether there is one.
func (l *Lowerer) CallTrapFunction(trap *ir.Instruction) bool {
	name, _ := trap.Attributes().Fn().Lookup("trap-func-name")
	switch {
	case name == "":
		return false
	case trap.NumArgs() > 0:
		l.CallLibrary(name, l.target.Extend(trap.Arg(0), false))
	default:
		l.CallLibrary(name)
	}
	return true
}
