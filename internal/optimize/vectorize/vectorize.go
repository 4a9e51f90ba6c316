// Package vectorize turns loops, and straight-line code, into vector operations. It knows no target: it makes the code
// for each width that might suit, has package estimate price it, and keeps the cheapest.
//
// A vectorised loop gets a chain of new loops in front of it, each narrower than the last:
//
//	if enough iterations are sure to run, and the arrays do not overlap {
//		for ; i+32 <= n; i += 32 { ... }     // four registers at a time
//		for ; i+8 <= n; i += 8 { ... }       // or one masked iteration
//	}
//	for ; i < n; i++ { ... }                 // the loop as it was
//
// n is the number of iterations in which no exit is taken. So the new loops test no bounds, and an iteration that fails a
// check runs in the old loop, after just the stores that came before it. Interleaving is a vector of several registers,
// which the legaliser splits.
//
// It needs rotated loops from which the invariants have been hoisted, and leaves code for the scalar passes to tidy.
package vectorize

import (
	"fmt"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// These bound the loops that are considered.
const (
	maxLoopSize   = 600
	maxLoopBlocks = 48
	maxAccesses   = 96
)

// An obstacle is the one thing that keeps a loop scalar, as a remark gives it. The empty one is none.
type obstacle string

// Loops is loop-vectorize. The zero value is ready.
type Loops struct {
	passes    *loop.Passes
	estimator estimate.Estimator
	visit     func(*loop.Passes, *loop.Loop) loop.Outcome

	f     *edit.Function
	l     *loop.Loop
	a     *evolution.Analysis
	hints loop.Hints

	nodes    []node  // the loop's instructions in order, but for its branches
	places   []int32 // by value ID, into nodes
	accesses []access
	carried  []carry
	trips    loop.Trips
	// unitStrides are the variables that the vector loops take to be 1.
	unitStrides []*ir.Value
	// needsScalar says that the old loop must run the last iteration.
	needsScalar bool
	dependences
	emitter
	work   []*node
	listed []*ir.Instruction
}

// A role says how an instruction becomes a vector.
type role uint8

const (
	widened    role = iota // the same operation on vectors
	induction              // a vector that steps by itself
	reduction              // a phi that accumulates in each lane apart
	recurrence             // a phi that is another value, one lane later
	accessed               // a load or a store
)

// A node is what is known of one instruction of the loop.
type node struct {
	inst     *ir.Instruction
	role     role
	isAffine bool
	affine   evolution.Affine
	// escapes says that its value may be used once the loop has ended at its latch.
	escapes bool
	// chain is the phi of the reduction that it is a step of, or nil.
	chain *node
	// demand is how many of its low bits the vector code needs, and width how many it computes.
	demand, width int
	// laneWise says that only the addresses of single lanes are made from it.
	laneWise bool
	access   *access
	// ready is the latest access that it needs, or -1, once visit is done.
	ready int
	visit visitState
	emitted
}

// Run vectorises the innermost loops of a function.
func (v *Loops) Run(passes *loop.Passes, f *edit.Function) bool {
	if !passes.Target.HasVectors() || f.Body.Function().Attributes.Has(ir.AttrNoImplicitFloat) {
		return false
	}
	if v.passes, v.f = passes, f; v.visit == nil {
		v.visit = v.try
	}
	return v.passes.Sweep(f, v.visit)
}

func (v *Loops) try(_ *loop.Passes, l *loop.Loop) loop.Outcome {
	if !l.Innermost {
		v.passes.Report(l, "loop not vectorised: it holds another loop")
		return loop.Unchanged
	}
	v.l, v.hints = l, loop.Hints{}
	if l.Latch != nil {
		if v.hints = loop.HintsOf(l.Latch.Last()); v.hints.IsVectorized {
			return loop.Unchanged
		}
	}
	var best plan
	why := v.examine()
	if why == "" {
		best, why = v.choose()
	}
	if why == "" && (!v.f.Allow() || !v.passes.Close(l)) {
		why = "a value leaves it along an edge that cannot be split"
	}
	if why != "" {
		if v.passes.Remark != nil {
			v.passes.Report(l, "loop not vectorised: "+string(why))
		}
		return loop.Unchanged
	}
	if v.passes.Remark != nil {
		v.passes.Report(l, fmt.Sprintf("loop vectorised: width %d, interleaved %d", best.width, best.interleave))
	}
	v.build(&best)
	return loop.Restructured
}

// examine fills in the nodes, and says what makes vector code wrong or impossible.
func (v *Loops) examine() obstacle {
	switch {
	case v.hints.Vectorize == loop.Forbidden:
		return "a pragma forbids it"
	case v.f.Body.Function().Attributes.Has(ir.AttrMinSize) && v.hints.Vectorize != loop.Forced:
		return "the function is compiled for size"
	case v.l.Latch == nil || len(v.l.Blocks) > maxLoopBlocks:
		return "its control flow is too complex"
	}
	for _, step := range [...]func(*Loops) obstacle{
		(*Loops).listNodes, (*Loops).countTrips, (*Loops).classifyPhis, (*Loops).classifyAccesses, (*Loops).findDependences, (*Loops).orderRecurrences,
	} {
		if why := step(v); why != "" {
			return why
		}
	}
	v.trips.Counts = v.a.AppendAssumptions(v.trips.Counts)
	v.a.Assume(false)
	v.narrow()
	return ""
}

func (v *Loops) listNodes() obstacle {
	v.nodes = v.nodes[:0]
	for inst := range loop.Instructions(v.l) {
		if why := v.admit(inst); why != "" {
			return why
		} else if len(v.nodes) == maxLoopSize {
			return "it is too long"
		} else if !inst.Opcode().IsTerminator() && !analysis.IsHint(inst) {
			*graph.Extend(&v.nodes) = node{inst: inst}
		}
	}
	v.places = graph.Sized(v.places, v.f.Body.NumValues())
	for i := range v.nodes {
		v.places[v.nodes[i].inst.ID()] = int32(i)
	}
	return ""
}

// nodeOf returns the node of a value, or nil if it comes from outside the loop.
func (v *Loops) nodeOf(x *ir.Value) *node {
	if inst := x.AsInstruction(); inst != nil && inst.ID() < len(v.places) {
		if i := v.places[inst.ID()]; int(i) < len(v.nodes) && v.nodes[i].inst == inst {
			return &v.nodes[i]
		}
	}
	return nil
}

// isLane reports whether vectors of t are worth making.
func isLane(t *ir.Type) bool {
	return t == ir.Ptr || t == ir.Float || t == ir.Double || t.IsInt() && (t == ir.I1 || ir.IsDataElement(t))
}

func (v *Loops) admit(inst *ir.Instruction) obstacle {
	const unsuitedType = "it has a value of a type that vectors do not hold"
	switch op := inst.Opcode(); {
	case op == ir.OpBr || op == ir.OpSwitch && inst.NumCases() <= 8:
		return ""
	case op == ir.OpLoad || op == ir.OpStore:
		if !analysis.IsPlainAccess(inst) {
			return "it has a volatile or atomic access"
		} else if t := analysis.AccessedType(inst); !isLane(t) || t == ir.I1 || inst.Pointer().Type() != ir.Ptr {
			return unsuitedType
		}
		return ""
	case inst.IsCall():
		if analysis.IsHint(inst) && !inst.IsLifetimeMarker() {
			return ""
		} else if inst.Type().IsStruct() && loop.IsArithmeticCall(inst) {
			return "it checks arithmetic for overflow"
		} else if op != ir.OpCall || !isLaneWise(inst.Intrinsic()) {
			return "it calls a function"
		}
	case op != ir.OpPhi && (!analysis.IsComputation(op) || op >= ir.OpExtractElement || op == ir.OpAddrSpaceCast):
		return "it has an instruction with no vector form"
	}
	if !isLane(inst.Type()) || inst.NumOperands() > 0 && !isLane(inst.Operand(0).Type()) {
		return unsuitedType
	}
	return ""
}

// isLaneWise reports whether an intrinsic has a vector form that is named by its result alone. An argument of type i1 stays scalar.
func isLaneWise(id ir.Intrinsic) bool {
	return id >= ir.IntrinsicAbs && id <= ir.IntrinsicUShlSat || id >= ir.IntrinsicSqrt && id <= ir.IntrinsicFMulAdd
}

func (v *Loops) countTrips() obstacle {
	const dependsOnData = "one of its exits depends on the data"
	for _, block := range v.l.Blocks {
		if loop.TestsData(v.l, block) {
			return dependsOnData
		}
	}
	v.a = v.passes.Analyze(v.l)
	v.a.Assume(true)
	var storage [4]*ir.Block
	var uncounted []*ir.Block
	v.trips, uncounted = v.passes.FindTrips(v.l, storage[:0])
	switch {
	case len(uncounted) > 0 && len(v.a.Exits()) > 1:
		return dependsOnData
	case len(uncounted) > 0 || len(v.a.Exits()) == 0:
		return "its trip count is not known before it starts"
	}
	v.needsScalar = v.trips.Latch == nil
	if !v.needsScalar {
		stay, _ := v.l.ExitTest(v.l.Latch)
		end := v.l.Latch.Last().Successor(1 - stay)
		for i := range v.nodes {
			for use := v.nodes[i].inst.FirstUse(); use != nil; use = use.Next() {
				block := use.User().AsInstruction().Block()
				trapped := block != end && block.Last().NumSuccessors() == 0 && block.SolePredecessor() != nil && v.l.Contains(block.SolePredecessor())
				v.nodes[i].escapes = v.nodes[i].escapes || !v.l.Contains(block) && !trapped
			}
		}
	}
	return ""
}
