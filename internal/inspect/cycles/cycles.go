// Package cycles estimates how long one iteration of a loop takes, with its data in the first-level cache and its
// branches predicted.
//
// It needs a function that package dataflow has analysed, one path around a loop, and a processor's model. Like
// Facile (Abel, Sharma and Reineke, 2023) it simulates nothing: it works out a bound for the front end, one for
// the ports and one for the dependencies between iterations, and the estimate is the largest.
package cycles

import (
	"math"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// Estimate holds the bounds on the cycles of an iteration. Its slices are valid until the Estimator's next use.
type Estimate struct {
	FrontEnd, Ports, Chain float32
	// Busiest are the ports that give Ports.
	Busiest cost.Ports
	// Steps describes each instruction of the path.
	Steps []Step
}

// Cycles returns the largest bound.
func (e *Estimate) Cycles() float32 { return max(e.FrontEnd, e.Ports, e.Chain) }

// Step is an instruction on a path.
type Step struct {
	Inst  dataflow.Value
	Class cost.Class
	// Latency is from its slowest input to its result or, if it is on the chain, from the chain's previous step.
	Latency uint8
	// OnChain says that it is on the cycle of dependencies that gives Estimate.Chain, and ThroughMemory that
	// it gets there by loading what was stored.
	OnChain, ThroughMemory bool
}

// An Estimator takes one loop after another, and keeps its memory between them.
type Estimator struct {
	model   *cost.Model
	machine *routine.Machine
	flow    *dataflow.Function
	insts   []routine.Inst
	forms   []form // by opcode

	estimate   Estimate
	slots      int
	pressure   pressure
	graph      dependencies
	registers  registers
	memory     memory
	recurrence recurrence
}

// form caches the class of an opcode.
type form struct {
	cost.Form
	known bool
}

// Estimate returns the bounds for a path, which is the blocks of one iteration in the order in which they run.
func (e *Estimator) Estimate(model *cost.Model, flow *dataflow.Function, code *routine.Code, path []dataflow.Block) *Estimate {
	if e.machine != code.Machine {
		e.forms = make([]form, len(code.Machine.Set.Descs))
	}
	e.model, e.machine, e.flow, e.insts = model, code.Machine, flow, code.Insts
	e.estimate, e.slots = Estimate{Steps: e.estimate.Steps[:0]}, 0
	e.pressure.reset()
	e.graph.reset()
	e.registers.reset()
	e.memory.reset()
	for _, b := range path {
		for v, end := flow.Insts(b); v < end; v++ {
			e.addStep(v)
		}
	}
	e.registers.carry(&e.graph)
	e.followMemory()
	e.addBypasses()
	issue := float32(e.slots) / float32(model.IssueWidth)
	if model.IssuesWholeCycles {
		issue = float32(math.Ceil(float64(issue)))
	}
	e.estimate.FrontEnd = max(issue, e.fetchCycles(code.Source, path))
	e.estimate.Ports, e.estimate.Busiest = e.pressure.bound()
	if model.Imbalance > 0 {
		e.estimate.Ports += max(0, e.pressure.blind()-e.estimate.Ports) * float32(model.Imbalance) / 100
	}
	e.estimate.Chain = e.recurrence.find(&e.graph, e.estimate.Steps)
	return &e.estimate
}

func (e *Estimator) formOf(v dataflow.Value) cost.Form {
	in := &e.insts[v].Inst
	known := &e.forms[in.Opcode()]
	if !known.known {
		*known = form{e.machine.Costs.Classify(e.machine.Set, in.Opcode()), true}
	}
	f := known.Form
	switch {
	case e.flow.IsIdiom(v):
		if f.Class = cost.VectorCopy; f.Bank == cost.IntegerBank {
			f.Class = cost.IntCopy
		}
	case in.Desc().Operation == mc.OpAddress:
		if address := in.Operand(in.NumOperands() - 1); address.Kind() != mc.Memory || address.Index() == 0 {
		} else if address.Reg() != 0 && (address.Imm() != 0 || address.Symbol() != 0) {
			f.Class = cost.ThreePartAddress
		} else if address.Scale() > 1 {
			f.Class = cost.ScaledAddress
		}
	case f.Class == cost.IntCopy && (int(f.Bits) < e.machine.MergesBelow || in.Operand(0).Reg() == in.Operand(1).Reg()):
		f.Class = cost.IntALU // renaming cannot merge or truncate
	}
	return f
}

// timing is the cycles from each kind of input of an instruction to its result.
type timing struct{ data, address uint8 }

func (e *Estimator) addStep(v dataflow.Value) {
	in, f := &e.insts[v].Inst, e.formOf(v)
	own := e.model.Of(f.Class, int(f.Bits))
	desc := in.Desc()
	if desc.Latency != 0 {
		stated := own.WithTiming(desc.Latency, desc.Interval)
		own = &stated
	}
	t := timing{own.Latency, own.Latency}
	switch accesses := e.flow.Accesses(v); {
	case desc.Latency == 0 && (f.Class == cost.GatherLane || f.Class == cost.ScatterLane):
		for _, access := range accesses {
			e.charge(own, in.OperandDesc(int(access.Operand)).Type.Lanes())
		}
	case len(accesses) > 0 || in.Desc().Operation == mc.OpPrefetch:
		e.charge(own, 1)
		t = e.addAccesses(v, f, own.Latency)
	case !e.fusesWithPrevious(v):
		e.charge(own, 1)
	default:
		// The pair runs as the branch alone would.
		previous := e.formOf(v - 1)
		e.pressure.add(e.model.Of(previous.Class, 0), -1)
		e.pressure.add(own, 1)
	}
	e.addDependencies(v, f, t)
	e.estimate.Steps = append(e.estimate.Steps, Step{Inst: v, Class: f.Class, Latency: t.address})
}

// addBypasses lengthens the dependencies of multiplications on floating-point sums.
func (e *Estimator) addBypasses() {
	steps := e.estimate.Steps
	for i := range e.graph.edges {
		d := &e.graph.edges[i]
		if steps[d.from].Class == cost.FloatAdd && (steps[d.to].Class == cost.FloatMultiply || steps[d.to].Class == cost.FloatFMA) {
			d.latency += uint8(e.model.BypassLatency)
		}
	}
}

func (e *Estimator) charge(c *cost.Cost, times int) {
	e.slots += times * int(c.Slots)
	e.pressure.add(c, float32(times))
}

// fusesWithPrevious reports whether v is a branch that shares a slot with the instruction that sets its flags.
func (e *Estimator) fusesWithPrevious(v dataflow.Value) bool {
	steps := e.estimate.Steps
	if desc := e.insts[v].Desc(); !desc.Is(mc.Branch) || !desc.Is(mc.ReadsFlags) || len(steps) == 0 {
		return false
	}
	last, test := steps[len(steps)-1], &e.insts[max(v-1, 0)].Inst
	if last.Inst != v-1 || last.Class != cost.IntALU || !test.Desc().Is(mc.WritesFlags) || test.Desc().Is(mc.MayStore) {
		return false
	}
	if test.Desc().Is(mc.MayLoad) && test.Operand(test.NumOperands()-1).Kind() == mc.Immediate {
		return false
	}
	return e.model.FusesArithmetic || test.Desc().Operation == mc.OpCompare
}

// fetchCycles allows a cycle one taken branch, and as many pieces of code as the model fetches. A taken branch
// ends a piece, and so does the end of a fetch block.
func (e *Estimator) fetchCycles(source routine.Source, path []dataflow.Block) float32 {
	taken, pieces, blockBytes := 0, 0, uint64(e.model.FetchBytes)
	_, next := e.flow.Insts(path[len(path)-1])
	var address uint64
	for i, b := range path {
		start, end := e.flow.Insts(b)
		if start != next {
			taken, pieces = taken+1, pieces+1
		}
		if blockBytes > 0 && e.insts[start].Size > 0 {
			if start != next || i == 0 {
				address, _ = source.Place(int32(start))
			} else if address%blockBytes == 0 {
				pieces++
			}
			first := address
			for v := start; v < end; v++ {
				address += uint64(e.insts[v].Size)
			}
			pieces += int((address-1)/blockBytes - first/blockBytes)
		}
		next = end
	}
	return max(float32(taken), float32(pieces)/float32(e.model.FetchBlocks))
}
