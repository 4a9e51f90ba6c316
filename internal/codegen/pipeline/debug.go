package pipeline

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// anchor is an alloca that holds the address of a variable that has no slot of its own. Both are IDs.
type anchor struct{ address, holder int }

// anchorAddresses keeps in the frame the addresses of arrays of variable length and, if the user asks, of
// whatever is passed by address. It takes no notice of debug information, which must not change the code.
func (w *worker) anchorAddresses() {
	if w.Function.Attributes.Has(ir.AttrNaked) {
		return
	}
	for _, arg := range w.Body.Args() {
		if w.KeepVariables && arg.Type() == ir.Ptr && !arg.Attributes().Has(ir.AttrByVal) {
			w.addAnchor(arg.AsValue(), w.Body.Entry().First())
		}
	}
	for alloca := range w.Body.Allocas() {
		if alloca.Operand(0).IsLocal() && alloca.Type() == ir.Ptr {
			w.addAnchor(alloca.AsValue(), alloca.Next())
		}
	}
	slices.SortFunc(w.anchors, func(a, b anchor) int { return cmp.Compare(a.address, b.address) })
}

func (w *worker) addAnchor(address *ir.Value, before *ir.Instruction) {
	var b ir.Builder
	b.SetInsertBefore(w.Body.Entry().First())
	holder := b.Alloca(ir.Ptr)
	b.SetInsertBefore(before)
	b.SetDebugLoc(nil)
	b.Store(address, holder)
	w.anchors = append(w.anchors, anchor{address.ID(), holder.ID()})
}

// splitDebug prepares for split debug information, if the output asks for it.
func (c *compilation) splitDebug() error {
	output := &c.Output
	if output.SplitDebugName == "" {
		return nil
	} else if c.Policy.System != linkage.SystemV || output.Writer == nil {
		return c.IR.Errorf(ir.NoPos, "debug information can be split only from an object for Linux")
	}
	if output.SplitDebug != nil {
		c.split = object.NewFile(0, 0)
	}
	if c.debug == nil {
		return nil
	}
	return c.debug.Split(output.SplitDebugName)
}

// findVariables runs before the passes that would lose track of them.
func (w *worker) findVariables() {
	if w.debug != nil && w.describer == nil {
		w.describer = w.debug.NewDescriber()
	}
	w.fn.HasSource = w.debug != nil && w.describer.Begin(&w.Body)
}

func (w *worker) describe() error {
	if w.fn.HasSource {
		w.describer.Follow(&w.Body, w.result.Marks, w.ranks, w)
		if w.tracking {
			w.tracker.Describe(w.describer, w)
		}
		w.describer.End(w.Number)
	}
	return nil
}

// MakesTailCall implements dwarf.Frame.
func (w *worker) MakesTailCall() bool {
	return w.tracking && !w.fn.Debuggable && slices.ContainsFunc(w.fn.Calls, func(call machine.Call) bool { return call.IsTail })
}

// AddressOf implements dwarf.Frame.
func (w *worker) AddressOf(value int) (dwarf.Address, bool) {
	i, anchored := slices.BinarySearchFunc(w.anchors, value, func(a anchor, id int) int { return cmp.Compare(a.address, id) })
	if anchored {
		value = w.anchors[i].holder
	}
	if slot, ok := w.backend.SlotAt(value); ok {
		address, used := w.backend.SlotAddress(slot)
		address.Indirect = anchored
		return address, used
	}
	return dwarf.Address{}, false
}

// beginTracking and endTracking go around emission. A sink needs the instructions' own origins, and no variables.
func (w *worker) beginTracking() {
	w.tracking = w.fn.HasSource && w.Output.Sink == nil && w.describer.WantsVariables() && w.tracker.Begin(&w.fn, w.set)
}

func (w *worker) endTracking() {
	if w.ranks = nil; w.tracking {
		w.ranks = w.tracker.End(w.result.Marks)
	}
}

// SlotAddress implements variables.Frame.
func (w *worker) SlotAddress(slot mir.SlotID) (dwarf.Address, bool) {
	return w.backend.SlotAddress(slot)
}
