// Package estimate tells the optimiser what a target has, and what code would cost there. It knows no target.
//
// Vector code is priced by trying it: a copy goes through the target's own legaliser, extensions included, and the
// operations that come out are looked up in the processor's model. So an operation that the target lacks costs what its
// expansion does, an idiom costs its one instruction, and no table here has to be kept in step with either.
package estimate

import (
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Target describes the processor that a function is compiled for. A nil Target is one of which nothing is known.
type Target struct {
	// VectorBits is the width of the vector registers that it is best to use, or 0, and VectorRegisters their number.
	VectorBits, VectorRegisters int
	// Extra lists the vector types that extensions add.
	Extra []*ir.Type
	// Masks says that a load or store of any vector can leave out lanes at little cost.
	Masks bool
	// ShufflesBytes says that any shuffle of one small register is cheap.
	ShufflesBytes bool
	// WidensOperands says that a vector add, sub or mul can take either half of a register, and double the width of its lanes.
	WidensOperands bool
	// NoLibrary says that there is no memset or memcpy to call.
	NoLibrary bool
	// UnrolledSize is how many instructions a small loop is best unrolled to.
	UnrolledSize int

	Model *cost.Model
	// Lower rewrites a body into the operations that the target selects.
	Lower func(*ir.Body) error
	// Stated gives the cycles of a call that Lower has made, if they are an extension's to say.
	Stated func(call *ir.Instruction) (cycles int, ok bool)
	// Classify gives the class of a call that Lower has made.
	Classify func(call *ir.Instruction) (cost.Class, bool)
}

// HasVectors reports whether vector code can be priced.
func (t *Target) HasVectors() bool { return t != nil && t.VectorBits > 0 }

// HasLibrary reports whether code may call memset and memcpy.
func (t *Target) HasLibrary() bool { return t == nil || !t.NoLibrary }

// Cycles is time on the processor, if no instruction has to wait for another.
type Cycles = float32

// An Estimate is the price of some code.
type Estimate struct {
	Cycles Cycles
	// Temporaries is the most vector registers that its own values hold at once, and Invariants those that its inputs hold.
	Temporaries, Invariants int
}

// An Estimator keeps its memory from one estimate to the next.
type Estimator struct {
	scratch ir.Body
	b       ir.Builder
	source  *ir.Body
	images  []*ir.Value // by ID in source
	mapped  []int
	image   func(*ir.Value) *ir.Value
	uses    []int32 // by ID in scratch
}

// Price returns the cost of the instructions in measured, each of which follows its operands unless it is a phi. Those in
// before and after cost nothing, but show where values come from and go. A phi takes its first entry from before, and
// its second from the last time round. It fails if the target cannot compile the code.
func (e *Estimator) Price(t *Target, before, measured, after []*ir.Instruction) (Estimate, bool) {
	if len(measured) == 0 {
		return Estimate{}, true
	}
	if e.source = measured[0].Body(); e.image == nil {
		e.image = e.imageOf
	}
	e.images = append(e.images, make([]*ir.Value, max(e.source.NumValues()-len(e.images), 0))...)
	e.scratch.Reset(e.source.Function())
	entry, body, exit := e.scratch.AddBlock(""), e.scratch.AddBlock(""), e.scratch.AddBlock("")
	e.b.NoFold, e.b.Unchecked = true, true
	e.b.SetInsertAtEnd(entry)
	e.b.SetInsertBefore(e.b.Br(body))
	for _, inst := range before {
		e.b.Insert(e.copy(inst))
	}
	for _, inst := range measured {
		body.Append(e.copy(inst))
	}
	for _, inst := range after {
		exit.Append(e.copy(inst))
	}
	for i, twin := 0, body.First(); twin != nil && twin.Opcode() == ir.OpPhi; i, twin = i+1, twin.Next() {
		twin.AddIncoming(e.imageOf(measured[i].IncomingValue(0)), entry)
		twin.AddIncoming(e.imageOf(measured[i].IncomingValue(1)), body)
	}
	again := e.input(ir.I1)
	e.b.SetInsertAtEnd(body)
	e.b.CondBr(again, body, exit)
	e.b.SetInsertAtEnd(exit)
	for _, list := range [...][]*ir.Instruction{measured, after} {
		for _, inst := range list {
			if twin := e.images[inst.ID()]; !twin.Type().IsVoid() && !twin.HasUses() {
				e.b.AlignedStore(twin, ir.Zero(ir.Ptr), 1)
			}
		}
	}
	e.b.Unreachable()
	for _, id := range e.mapped {
		e.images[id] = nil
	}
	e.mapped = e.mapped[:0]
	if t.Lower(&e.scratch) != nil {
		return Estimate{}, false
	}
	return e.total(t, body, exit), true
}

func (e *Estimator) copy(inst *ir.Instruction) *ir.Instruction {
	var twin *ir.Instruction
	if inst.Opcode() == ir.OpPhi {
		twin = e.scratch.NewInstruction(ir.OpPhi, inst.Type(), 0)
	} else {
		twin = ir.Internal(access.Key{}).CloneWith(inst, &e.scratch, e.image)
	}
	e.images[inst.ID()], e.mapped = twin.AsValue(), append(e.mapped, inst.ID())
	return twin
}

// imageOf returns the copy of v, or an unknown value in place of one that is not copied.
func (e *Estimator) imageOf(v *ir.Value) *ir.Value {
	if !v.IsLocal() {
		return v
	}
	if e.images[v.ID()] == nil {
		e.images[v.ID()], e.mapped = e.input(v.Type()), append(e.mapped, v.ID())
	}
	return e.images[v.ID()]
}

func (e *Estimator) input(t *ir.Type) *ir.Value { return e.b.AlignedLoad(t, ir.Zero(ir.Ptr), 1) }

// total prices the blocks from first up to end.
func (e *Estimator) total(t *Target, first, end *ir.Block) (sum Estimate) {
	e.uses = graph.Cleared(e.uses, e.scratch.NumValues())
	live := 0
	for block := first; block != nil && block != end; block = block.Next() {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if inst.NumSuccessors() != 2 || inst.Successor(1) != end {
				sum.Cycles += t.Cost(inst)
			}
			for i := 0; i < inst.NumOperands() && inst.Opcode() != ir.OpPhi; i++ {
				operand := inst.Operand(i).AsInstruction()
				switch {
				case operand == nil || !operand.Type().IsVector():
				case e.uses[operand.ID()] == 0:
					e.uses[operand.ID()], sum.Invariants = -1, sum.Invariants+1
				case e.uses[operand.ID()] == 1:
					live--
					fallthrough
				default:
					e.uses[operand.ID()]--
				}
			}
			if inst.Type().IsVector() && inst.HasUses() {
				e.uses[inst.ID()] = int32(inst.NumUses())
				live++
				sum.Temporaries = max(sum.Temporaries, live)
			}
		}
	}
	return sum
}
