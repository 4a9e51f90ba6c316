package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// requests is what a set of string attributes asks of lowering.
type requests struct {
	framePointer                                           machine.FramePointer
	statesFramePointer, realign, noTailCalls, noJumpTables bool
	probes, noCalleeSaved                                  bool
}

const noCalleeSaved, dontCallError, dontCallWarning = "no_callee_saved_registers", "dontcall-error", "dontcall-warn"

// requestCache holds what each set of attributes asks for. latest is its entry for latestSet.
type requestCache struct {
	bySet     map[*ir.AttributeSet]*requests
	latestSet *ir.AttributeSet
	latest    *requests
}

// in reads each set only once, since many functions share it.
func (r *requestCache) in(attributes *ir.AttributeSet) *requests {
	if attributes != r.latestSet || r.latest == nil {
		if r.latestSet, r.latest = attributes, r.bySet[attributes]; r.latest == nil {
			r.latest = r.read(attributes)
		}
	}
	return r.latest
}

func (r *requestCache) read(attributes *ir.AttributeSet) *requests {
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
		case noCalleeSaved:
			asked.noCalleeSaved = true
		}
	}
	const maxRemembered = 256
	if len(r.bySet) == maxRemembered {
		clear(r.bySet)
	}
	r.bySet[attributes] = asked
	return asked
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

// calleeAttributes returns those of a direct call's callee, or nil.
func calleeAttributes(call *ir.Instruction) *ir.AttributeSet {
	if callee := call.Callee().AsFunction(); callee != nil {
		return callee.Attributes.Fn()
	}
	return nil
}

// savesNothing reports whether a callee preserves no register.
func savesNothing(call *ir.Instruction) bool {
	_, stated := call.Attributes().Fn().Lookup(noCalleeSaved)
	if !stated {
		_, stated = calleeAttributes(call).Lookup(noCalleeSaved)
	}
	return stated
}
