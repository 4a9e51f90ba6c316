package transform

import (
	"github.com/lathe-ir/lathe/internal/arch/baseline"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/flow"
	"github.com/lathe-ir/lathe/internal/optimize/frozen"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/ir"
)

// Inline inlines the calls that are worth it, callees first. It simplifies each caller that it changes, and erases the local functions that it leaves with no use.
// It first reads any body that is still unread, and does nothing if that fails: see [ir.Module.MetadataError].
func Inline(m *ir.Module) bool { return inlineAll(m, false) }

// InlineAlways is like [Inline], but inlines only what is marked alwaysinline.
func InlineAlways(m *ir.Module) bool { return inlineAll(m, true) }

// InlineCall replaces one call or invoke, in a resident body, with a copy of the function that it calls,
// whatever its size and its noinline attribute. If that could change what the program does, it changes
// nothing and says why.
func InlineCall(call *ir.Instruction) error {
	if !call.IsCall() || call.CalledFunction() == nil || call.CalledFunction().IsDeclaration() || !call.Body().IsResident() {
		return call.Errorf("only a direct call of a definition, in a resident body, can be inlined")
	}
	callee := call.CalledFunction()
	if err := callee.Materialize(); err != nil {
		return err
	}
	r := newResidentInliner(call.Body().Module())
	c, _ := r.Callee(callee, true)
	r.begin(call.Body())
	if obstacle := r.inliner.Obstacle(call, c); obstacle != "" {
		return call.Errorf("cannot inline %s: %s", callee.OperandString(false), obstacle)
	}
	r.inliner.Prepare()
	r.inliner.Expand(call, c)
	r.end()
	return nil
}

// residentInliner inlines into bodies where they are, so that the rest of their instructions stay the same objects.
type residentInliner struct {
	inliner        inline.Inliner
	caller, callee edit.Function
	describer      inline.Describer
	freezer        frozen.Freezer
	callees        map[*ir.Function]*inline.Callee
	depths         map[*ir.Function]int
	inlined        []*ir.Function
}

func newResidentInliner(m *ir.Module) *residentInliner {
	r := &residentInliner{callees: map[*ir.Function]*inline.Callee{}, depths: map[*ir.Function]int{}}
	r.inliner.Catalog, r.freezer.KeepNames = r, true
	if r.inliner.Processors = baseline.Compare(""); m != nil {
		r.inliner.Processors = baseline.Compare(m.Triple)
	}
	return r
}

func (r *residentInliner) begin(body *ir.Body) {
	r.caller.Begin(body)
	flow.ShortenPhis(&r.caller)
	r.inliner.Begin(&r.caller, inline.HeaderOf(body.Function()))
}

func (r *residentInliner) end() {
	fn := r.caller.Body.Function()
	fn.Attributes, r.depths[fn] = fn.Attributes.WithFn(r.inliner.Header.Attributes), r.inliner.Depth
	fn.SetPersonality(r.inliner.Header.Personality)
	delete(r.callees, fn)
}

// Callee implements inline.Catalog.
func (r *residentInliner) Callee(fn *ir.Function, insist bool) (c *inline.Callee, sole bool) {
	if fn.IsInterposable() && !insist || r.caller.Body != nil && fn == r.caller.Body.Function() {
		return nil, false
	}
	if c = r.callees[fn]; c == nil {
		r.callee.Begin(fn.Body())
		described := r.describer.Describe(&r.callee, inline.HeaderOf(fn))
		described.Code, described.Depth = r.freezer.Freeze(fn.Body(), r.callee.CFG(), true), r.depths[fn]
		c, r.callees[fn] = &described, &described
	}
	return c, fn.Linkage.IsLocal() && fn.HasOneUse()
}

// Inlined implements inline.Catalog.
func (r *residentInliner) Inlined(c *inline.Callee) { r.inlined = append(r.inlined, c.Function) }

func inlineAll(m *ir.Module, onlyAlways bool) (changed bool) {
	if m.MaterializeAll() != nil {
		return false
	}
	r := newResidentInliner(m)
	for _, fn := range calleesFirst(m) {
		r.begin(fn.Body())
		r.inliner.OnlyAlways = onlyAlways || fn.Attributes.Has(ir.AttrOptNone)
		if r.inliner.Run(&r.caller) {
			r.end()
			if changed = true; !fn.Attributes.Has(ir.AttrOptNone) {
				FoldConstants(fn.Body())
				SimplifyCFG(fn.Body())
			}
		}
		for len(r.inlined) > 0 {
			if callee := edit.Pop(&r.inlined); callee.Module() != nil && !callee.HasUses() && callee.Linkage.IsDiscardable() && callee.Comdat == nil {
				callee.Erase()
			}
		}
	}
	return changed
}

// calleesFirst returns the definitions in a postorder of the calls.
func calleesFirst(m *ir.Module) (order []*ir.Function) {
	type visit struct {
		fn      *ir.Function
		entered bool
	}
	seen := map[*ir.Function]bool{}
	for _, root := range m.Functions() {
		for stack := []visit{{fn: root}}; len(stack) > 0; {
			top := edit.Pop(&stack)
			if top.entered {
				order = append(order, top.fn)
			} else if !seen[top.fn] && top.fn.Body() != nil {
				seen[top.fn], stack = true, append(stack, visit{top.fn, true})
				for inst := range top.fn.Body().Instructions() {
					if inst.IsCall() && inst.CalledFunction() != nil {
						stack = append(stack, visit{fn: inst.CalledFunction()})
					}
				}
			}
		}
	}
	return order
}
