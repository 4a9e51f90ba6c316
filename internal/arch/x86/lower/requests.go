package lower

import (
	"math/bits"
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/ir"
)

// requests is what a function's string attributes ask of lowering.
type requests struct {
	probeInterval                            int32
	framePointer                             FramePointer
	statesFramePointer, realign, noTailCalls bool
}

// requestsIn reads each set only once, since many functions share it.
func (l *Lowerer) requestsIn(attributes *ir.AttributeSet) requests {
	asked, known := l.requests[attributes]
	if known {
		return asked
	}
	asked.statesFramePointer = true
	switch stated, _ := attributes.Lookup("frame-pointer"); stated {
	case "all", "reserved":
		asked.framePointer = FramePointerAll
	case "non-leaf", "non-leaf-no-reserve":
		asked.framePointer = FramePointerNonLeaf
	case "none":
		asked.framePointer = FramePointerNone
	default:
		asked.statesFramePointer = false
	}
	_, asked.realign = attributes.Lookup("stackrealign")
	disabled, _ := attributes.Lookup("disable-tail-calls")
	asked.noTailCalls, asked.probeInterval = disabled == "true", l.probeInterval(attributes)
	const maxRemembered = 64
	if len(l.requests) == maxRemembered {
		clear(l.requests)
	}
	l.requests[attributes] = asked
	return asked
}

func (l *Lowerer) probeInterval(attributes *ir.AttributeSet) int32 {
	const page = 4096
	method, asked := attributes.Lookup("probe-stack")
	if !asked {
		return 0
	}
	// The routines of Rust and Zig do no more than inline probes do.
	if method != "inline-asm" && method != "__rust_probestack" && method != "__zig_probe_stack" {
		l.refuse("stack probes by a call to %q are not supported", method)
	}
	stated, _ := attributes.Lookup("stack-probe-size")
	if size, err := strconv.ParseUint(stated, 0, 31); err == nil && size >= machine.StackAlign {
		return min(page, int32(1)<<(bits.Len64(size)-1))
	}
	return page
}
