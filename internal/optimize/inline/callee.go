// Package inline replaces calls by copies of their callees.
//
// The callee is frozen, and is simplified as it is copied, so the arms that constant arguments cut off are never made.
// Exceptions, byval copies, lifetimes, alias scopes and debug locations stay right. A callee that looks at its own frame
// is never inlined.
package inline

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/frozen"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Header is the part of a function's declaration that inlining into it may change.
type Header struct {
	Attributes  *ir.AttributeSet
	Personality *ir.Value
}

// HeaderOf returns a function's header as it was written.
func HeaderOf(fn *ir.Function) Header { return Header{fn.Attributes.Fn(), fn.Personality()} }

// Callee is a function's code, and what the inliner needs to know of it.
type Callee struct {
	Function *ir.Function
	Code     *frozen.Body
	Header
	// Depth is the longest chain of calls that has been inlined into it.
	Depth int
	// Obstacle says why it can never be inlined.
	Obstacle string

	cost, vectorCost int
	// decisive holds the parameters that alone decide a branch or a callee, so that constants for them may save much.
	decisive analysis.Params
	// savings is what the accesses through each of the first parameters cost. They go if it is given a variable of the caller's.
	savings    [8]uint16
	frameBytes int64

	dynamicAllocas, hasLoops bool
	// passesVectors says that it makes a call whose registers depend on the target's features.
	passesVectors bool
}

// The costs are in LLVM's units, so that its thresholds keep their meaning.
const (
	instructionCost = 5
	callCost        = 25
)

func costOf(inst *ir.Instruction) int {
	switch inst.Opcode() {
	case ir.OpPhi, ir.OpAlloca, ir.OpRet, ir.OpUnreachable, ir.OpTrunc, ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpFreeze,
		ir.OpExtractValue, ir.OpInsertValue, ir.OpLandingPad:
		return 0
	case ir.OpBr:
		if !inst.IsConditional() {
			return 0
		}
	case ir.OpGetElementPtr:
		if inst.NumOperands() == 2 && (inst.Operand(1).IsConstant() || !inst.SourceType().IsAggregate()) {
			return 0
		}
	case ir.OpZExt, ir.OpSExt:
		if edit.Made(inst.Operand(0), ir.OpLoad) != nil {
			return 0
		}
	case ir.OpSwitch:
		return instructionCost * min(2*inst.NumCases(), inst.NumCases()+4)
	case ir.OpICmp:
		if inst.HasOneUse() && inst.FirstUse().User().IsDroppable() {
			return 0
		}
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		switch id := inst.Intrinsic(); {
		case analysis.IsHint(inst):
			return 0
		case id == ir.NotIntrinsic && inst.Callee().AsInlineAsm() == nil:
			return costOfCall(inst)
		case id >= ir.IntrinsicMemcpy && id <= ir.IntrinsicMemset && !inst.Arg(2).IsConstant():
			return callCost
		}
	}
	return instructionCost
}

func costOfCall(call *ir.Instruction) int { return callCost + instructionCost*(1+call.NumArgs()) }

// Describer makes Callees. The zero value is ready to use.
type Describer struct {
	// sources gives, by ID, the parameters that a value is computed from. It has notFromParams if anything else goes into it.
	sources []analysis.Params
	costs   []int // by block ID
}

const notFromParams analysis.Params = 1 << 31

// Describe fills in all of a callee but its code and depth.
func (d *Describer) Describe(f *edit.Function, header Header) Callee {
	fn := f.Body.Function()
	c := Callee{Function: fn, Header: header, hasLoops: f.CFG().Cyclic()}
	if fn.Attributes.Has(ir.AttrNaked) || fn.Attributes.Has(ir.AttrPresplitCoroutine) || fn.Prologue() != nil {
		c.Obstacle = "it is naked, is a coroutine or has prologue data"
	} else if len(fn.BlockAddresses()) > 0 {
		c.Obstacle = "it uses the addresses of its blocks"
	}
	d.sources = graph.Filled(d.sources, f.Body.NumValues(), notFromParams)
	for i := range min(len(f.Body.Args()), 31) {
		d.sources[i] = analysis.Param(i)
	}
	d.costs = graph.Sized(d.costs, f.Body.NumBlockIDs())
	for _, block := range f.CFG().Order() {
		before := c.cost
		for inst := block.First(); inst != nil; inst = inst.Next() {
			cost := costOf(inst)
			if c.cost += cost; inst.Type().IsVector() {
				c.vectorCost += cost
			}
			d.note(f, &c, inst)
		}
		d.costs[block.ID()] = c.cost - before
	}
	if c.hasLoops && c.cost < 2*hintThreshold {
		c.cost += d.costOfUnrolling(f.CFG())
	}
	return c
}

// costOfUnrolling returns what the loops will add that plainly count a few iterations, since each copy of them will be unrolled.
func (d *Describer) costOfUnrolling(cfg *analysis.CFG) (total int) {
	const mostTrips, mostCost = 8, 400 * instructionCost
	loops := cfg.Loops()
	for id, l := range loops.All[1:] {
		trips, cost := plainTrips(cfg.Block(l.Header)), 0
		for _, node := range loops.Blocks(graph.LoopID(id + 1)) {
			cost += d.costs[cfg.Block(node).ID()]
		}
		if l.Innermost && trips > 1 && trips <= mostTrips && int(trips)*cost <= mostCost {
			total += int(trips-1) * max(cost-3*instructionCost, 0) // the copies lose the step, the test and the branch
		}
	}
	return total
}

// plainTrips returns n for a loop that a front end wrote as for (i = 0; i < n; i++), and otherwise 0.
func plainTrips(header *ir.Block) int64 {
	if !header.Last().IsConditional() {
		return 0
	}
	test := edit.Made(header.Last().Condition(), ir.OpICmp)
	if test == nil || test.Predicate().Unsigned() != ir.IntULT {
		return 0
	}
	limit, _ := test.Operand(1).IntValue()
	if phi := edit.Made(test.Operand(0), ir.OpPhi); phi == nil || phi.Block() != header || !phi.IncomingValue(0).IsZero() && !phi.IncomingValue(phi.NumIncoming()-1).IsZero() {
		return 0
	}
	return limit
}

func (d *Describer) sourceOf(v *ir.Value) analysis.Params {
	if v.Kind() <= ir.KindArgument {
		return d.sources[v.ID()]
	}
	return 0
}

func (d *Describer) note(f *edit.Function, c *Callee, inst *ir.Instruction) {
	decides := func(v *ir.Value) {
		if source := d.sourceOf(v); source&notFromParams == 0 {
			c.decisive |= source
		}
	}
	switch op := inst.Opcode(); {
	case analysis.IsComputation(op):
		var source analysis.Params
		for i := range inst.NumOperands() {
			source |= d.sourceOf(inst.Operand(i))
		}
		if d.sources[inst.ID()] = source; inst.Type() == ir.I1 {
			decides(inst.AsValue())
		}
	case op == ir.OpLoad || op == ir.OpStore:
		if root, _ := analysis.StripOffsets(f.Layout, inst.Pointer()); root.Kind() == ir.KindArgument && root.ID() < len(c.savings) {
			c.savings[root.ID()] = min(c.savings[root.ID()], 1<<15) + instructionCost
		}
	case op == ir.OpSwitch || inst.IsConditional():
		decides(inst.Condition())
	case op == ir.OpAlloca:
		if bytes, _ := inst.AllocationSize(f.Layout); analysis.IsStaticAlloca(inst) {
			c.frameBytes = min(c.frameBytes+bytes, ir.MaxTypeSize)
		} else {
			c.dynamicAllocas = true
		}
	case op == ir.OpIndirectBr:
		c.Obstacle = "it uses the addresses of its blocks"
	case op.IsPad() && op != ir.OpLandingPad:
		c.Obstacle = "it handles exceptions with funclets"
	case inst.IsCall():
		decides(inst.Callee())
		if inst.Intrinsic() == ir.IntrinsicIsConstant {
			decides(inst.Arg(0))
		}
		if c.passesVectors = c.passesVectors || passesVectors(inst); c.Obstacle == "" {
			c.Obstacle = obstacleIn(inst)
		}
	}
}

func passesVectors(call *ir.Instruction) bool {
	if call.Intrinsic() != ir.NotIntrinsic || call.Callee().AsInlineAsm() != nil {
		return false
	}
	for _, operand := range call.Operands() {
		if holdsWideVector(operand.Type()) {
			return true
		}
	}
	return holdsWideVector(call.Type())
}

// holdsWideVector counts masks too, which have registers of their own with some features.
func holdsWideVector(t *ir.Type) bool {
	const everywhere = 128 // bits
	switch {
	case t.IsVector():
		return !t.Elem().IsInt() && !t.Elem().IsFloat() || t.Elem() == ir.I1 || t.Len()*t.Elem().Bits() > everywhere
	case t.IsArray():
		return holdsWideVector(t.Elem())
	}
	return t.IsStruct() && slices.ContainsFunc(t.Fields(), holdsWideVector)
}

func obstacleIn(call *ir.Instruction) string {
	switch {
	case call.Callee() == call.Body().Function().AsValue():
		return "it calls itself"
	case call.ReturnsTwice():
		return "it calls a function that returns twice"
	case call.Opcode() == ir.OpCall && call.TailKind() == ir.MustTail:
		return "it makes a musttail call"
	case call.HasFnAttr(ir.AttrNoDuplicate):
		return "it makes a noduplicate call"
	}
	switch call.Intrinsic() {
	case ir.IntrinsicVAStart:
		return "it reads variadic arguments"
	case ir.IntrinsicReturnAddress, ir.IntrinsicAddressOfReturnAddress, ir.IntrinsicFrameAddress, ir.IntrinsicSpOnEntry, ir.IntrinsicStackAddress,
		ir.IntrinsicEHDwarfCFA, ir.IntrinsicEHReturn32, ir.IntrinsicEHReturn64, ir.IntrinsicEHUnwindInit, ir.IntrinsicEHSjLjLongjmp,
		ir.IntrinsicStackProtector, ir.IntrinsicInitTrampoline:
		return "it depends on its own frame"
	case ir.IntrinsicOther:
		if call.Callee().Name() == "llvm.localescape" {
			return "it depends on its own frame"
		}
	}
	return ""
}
