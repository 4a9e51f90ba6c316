package transform

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Limits on inlining, in instructions.
const (
	inlineSize        = 45      // of any callee
	inlineHintSize    = 65      // of one marked inlinehint
	inlineOptSizeSize = 10      // of any callee, when the caller is optsize or the call is cold
	inlineSoleSize    = 1500    // of a local callee that has no other use
	callerSize        = 20_000  // of a caller that may still grow
	callerAlwaysSize  = 500_000 // of one that may still grow by alwaysinline
)

// maxNesting bounds how often one instruction is copied along a chain of callees with one use each.
const maxNesting = 16

// Inline replaces the calls of small functions, of local functions with one use, and of those marked alwaysinline
// with their bodies. It works from callees to callers, simplifies each caller that it changes, and erases local functions
// that it leaves unused. It first reads any part of the module that is still unread, and does nothing if that fails.
func Inline(m *ir.Module) bool { return inlineModule(m, false) }

// InlineAlways is [Inline] for only the calls and functions that are marked alwaysinline.
func InlineAlways(m *ir.Module) bool { return inlineModule(m, true) }

type moduleInliner struct {
	onlyAlways, changed bool
	// summaries holds nil for a function whose callees are being worked on, so a cycle of calls is never unrolled.
	summaries map[*ir.Function]*summary
}

func inlineModule(m *ir.Module, onlyAlways bool) bool {
	if m.MaterializeAll() != nil {
		return false
	}
	in := moduleInliner{onlyAlways: onlyAlways, summaries: map[*ir.Function]*summary{}}
	for _, f := range m.Functions() {
		in.visit(f)
	}
	return in.changed
}

func (in *moduleInliner) visit(f *ir.Function) {
	if _, visited := in.summaries[f]; visited || f.Body() == nil {
		return
	}
	in.summaries[f] = nil
	var calls []*ir.Instruction
	for inst := range f.Body().Instructions() {
		if inst.IsCall() && inst.CalledFunction() != nil {
			calls = append(calls, inst)
			in.visit(inst.CalledFunction())
		}
	}
	nesting := 0
	// Going backwards leaves little to move when a block is split.
	for _, call := range slices.Backward(calls) {
		callee := call.CalledFunction()
		if s := in.summaries[callee]; s != nil && in.isWorthwhile(call, s) && s.obstacleAt(call) == "" {
			if nesting == 0 {
				shortenPhis(f.Body())
			}
			expand(call, s)
			nesting, in.changed = max(nesting, s.nesting+1), true
			if !callee.HasUses() && callee.Linkage.IsDiscardable() && callee.Comdat == nil {
				callee.Erase()
			}
		}
	}
	if nesting > 0 && !f.Attributes.Has(ir.AttrOptNone) {
		FoldConstants(f.Body())
		SimplifyCFG(f.Body())
	}
	in.summaries[f] = summarize(f)
	in.summaries[f].nesting = nesting
}

func (in *moduleInliner) isWorthwhile(call *ir.Instruction, s *summary) bool {
	caller, callee, size := call.Body().Function(), s.function, call.Body().NumValues()
	switch {
	case call.HasFnAttr(ir.AttrNoInline) && !call.Attributes().Has(ir.AttrAlwaysInline), callee.IsInterposable():
		return false
	case call.HasFnAttr(ir.AttrAlwaysInline):
		return size < callerAlwaysSize
	case in.onlyAlways || caller.Attributes.Has(ir.AttrOptNone) || s.dynamicAllocas || size >= callerSize:
		return false
	case s.frameBytes > maxInlinedFrame:
		return false // a recursive caller would pay for it at every level
	case callee.Linkage.IsLocal() && callee.HasOneUse() && s.nesting < maxNesting:
		return s.size <= inlineSoleSize
	case caller.Attributes.Has(ir.AttrOptSize) || caller.Attributes.Has(ir.AttrMinSize) || call.HasFnAttr(ir.AttrCold):
		return s.size <= inlineOptSizeSize
	case callee.Attributes.Has(ir.AttrInlineHint):
		return s.size <= inlineHintSize
	}
	return s.size <= inlineSize
}

const maxInlinedFrame = 1024
