package loopstats

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/cycles"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/mc"
)

// Model describes the processor for which cycles are estimated.
type Model struct {
	// Name is that of the core, and CPU the -mcpu name that chooses it.
	Name string `json:"name"`
	CPU  string `json:"cpu"`
	// GHz is a typical clock under load. No figure in cycles depends on it.
	GHz float32 `json:"ghz"`
	// PeakFlops is the most f64 flops in a cycle, and half of the most f32 ones.
	PeakFlops float32 `json:"peak_flops_per_cycle"`
	// PeakLoadBytes is the most bytes that a cycle loads from the first-level cache.
	PeakLoadBytes float32 `json:"peak_load_bytes_per_cycle"`
}

// Timing estimates an iteration with its data in the first-level cache, its branches predicted, and no time spent in
// its callees or inner loops. With several paths, it is for the one with the most instructions. It is zero for a GPU.
type Timing struct {
	// Cycles is the largest of Bounds, and Bound says which that is.
	Cycles float32 `json:"cycles,omitzero"`
	Bound  Bound   `json:"bound,omitzero"`
	Bounds Bounds  `json:"bounds,omitzero"`
	// Ports names those that give Bounds.Ports, with spaces between them.
	Ports string `json:"ports,omitzero"`
	// BytesPerCycle counts what is loaded and stored outside the stack frame.
	BytesPerCycle float32 `json:"bytes_per_cycle,omitzero"`
	FlopsPerCycle float32 `json:"flops_per_cycle,omitzero"`
	// PeakShare is FlopsPerCycle over the model's peak at the same precision.
	PeakShare float32 `json:"peak_share,omitzero"`
	// Advice says what would make it faster, if the figures show that.
	Advice string `json:"advice,omitzero"`
}

// Bounds are the cycles that an iteration would take if only one thing held it back.
type Bounds struct {
	FrontEnd float32 `json:"front_end"`
	Ports    float32 `json:"ports"`
	Chain    float32 `json:"chain"`
}

// Bound says what limits a loop's speed.
type Bound string

// The bounds.
const (
	FrontEnd Bound = "front end"        // fetching and renaming its instructions
	Port     Bound = "port"             // an execution unit
	Chain    Bound = "dependency chain" // results that each iteration needs from an earlier one
)

// checkCPU refuses a name that the target does not know. The compiler does that for IR.
func (c *collector) checkCPU(set *mc.Set) error {
	name := c.Compile.Target.CPU
	if _, known := set.LookupCPU(name); !known && name != "" && name != "native" {
		return c.blame(fmt.Errorf("%q is not a processor that can run it", name))
	}
	return nil
}

// modelOf returns the model for a machine's code, or nil if it has none. The whole report has the same.
func (c *collector) modelOf(machine *routine.Machine) *cost.Model {
	c.chooseModel.Do(func() {
		if machine.Costs == nil {
			return
		}
		model, ok := machine.Costs.Lookup(c.Compile.Target.CPU)
		if !ok {
			model, _ = machine.Costs.Lookup(machine.HostCPU)
		}
		c.model = model
		c.report.Model = &Model{model.Name, model.CPU(), float32(model.Megahertz) / 1000, model.PeakFlops(mc.F64), model.PeakLoadBytes()}
	})
	return c.model
}

func hundredths(x float32) float32 { return float32(math.Round(100*float64(x)) / 100) }

// time fills in a loop's Timing, and returns the estimate for its longest path, or nil.
func (c *counter) time(loop *Loop, paths *extremes) *cycles.Estimate {
	model := c.collector.modelOf(c.code.Machine)
	if model == nil || paths.longest.IsNone() {
		return nil
	}
	e := c.estimator.Estimate(model, &c.flow, c.code, c.pathTo(paths.longest))
	t := &loop.Timing
	t.Cycles, t.Bounds = hundredths(e.Cycles()), Bounds{hundredths(e.FrontEnd), hundredths(e.Ports), hundredths(e.Chain)}
	t.Ports = c.portNames(model, e.Busiest)
	// On a tie, a chain of one cycle is only the counter, which nothing can shorten.
	switch {
	case t.Cycles == t.Bounds.Chain && t.Cycles > max(1, t.Bounds.Ports):
		t.Bound = Chain
	case t.Cycles == t.Bounds.Ports:
		t.Bound = Port
	default:
		t.Bound = FrontEnd
	}
	work := &loop.Figures
	if !loop.SinglePath {
		work = c.figuresOf(e.Steps)
	}
	t.BytesPerCycle, t.FlopsPerCycle = hundredths(float32(work.DataBytes)/e.Cycles()), hundredths(float32(work.Flops)/e.Cycles())
	for elem, flops := range work.FlopsByPrecision.All {
		if flops > 0 {
			t.PeakShare += float32(flops) / e.Cycles() / model.PeakFlops(elem)
		}
	}
	t.Advice = c.advise(loop, work, model, e)
	return e
}

func (c *counter) portNames(model *cost.Model, ports cost.Ports) string {
	if c.ports == nil {
		c.ports = map[cost.Ports]string{}
	}
	names, ok := c.ports[ports]
	if !ok {
		names = strings.Join(slices.Sorted(slices.Values(model.Names(ports))), " ")
		c.ports[ports] = names
	}
	return names
}

// figuresOf counts the work of one path.
func (c *counter) figuresOf(steps []cycles.Step) *Figures {
	var sum tally
	for _, s := range steps {
		in := &c.code.Insts[s.Inst].Inst
		c.charges = appendCharges(c.charges[:0], &c.flow, s.Inst, in)
		sum.add(c.charges, in.Desc().Is(mc.Call))
	}
	c.onePath = sum.figures()
	return &c.onePath
}

// advise names the one change that the figures speak for most, or returns "".
func (c *counter) advise(loop *Loop, work *Figures, model *cost.Model, e *cycles.Estimate) string {
	const worthwhile = 1.3 // the least gain
	if !loop.Innermost || work.Calls > 0 || loop.Incomplete != nil {
		return ""
	}
	seen := c.survey(model, e)
	others := max(e.FrontEnd, e.Ports)
	held := loop.Bound == Chain && e.Chain > worthwhile*others
	switch {
	case loop.Bound == Chain && seen.chainDivides, loop.Bound != Chain && seen.dividing > e.Cycles()/worthwhile:
		return "no division: multiply by a reciprocal, or divide outside the loop"
	case held && seen.chainStores:
		return "keep the carried value in a register: each iteration waits for a store of an earlier one"
	case held && seen.chainAccumulates:
		return fmt.Sprintf("more accumulators: %d times as many would hide the latency", int(math.Ceil(float64(e.Chain/others))))
	case loop.Bound == Chain:
		return ""
	case seen.spills > 1 && 4*seen.spills >= len(e.Steps):
		return fmt.Sprintf("fewer spills: %d of its %d instructions use the stack", seen.spills, len(e.Steps))
	case seen.gathers || slices.ContainsFunc(loop.Streams, func(s Stream) bool { return skips(s) && work.VectorBits == 0 }):
		return "unit strides: data that lies together could be moved a vector at a time"
	case loop.SinglePath && loop.Elements > 0 && work.Processed.Total > 0 && int(work.VectorBits) < model.VectorBits &&
		model.Interval(cost.VectorAdd, model.VectorBits) < float32(model.VectorBits)/float32(max(work.VectorBits, 64))*model.Interval(cost.VectorAdd, int(work.VectorBits)) &&
		!slices.ContainsFunc(loop.Streams, func(s Stream) bool { return s.Pattern == Unknown }):
		return fmt.Sprintf("wider vectors: this processor has %d bits", model.VectorBits)
	}
	return ""
}

// quietRemainders drops the advice for each loop that does the work of a wider one near it, and so runs only a few times.
func quietRemainders(loops []*Loop) {
	const near = 3
	for i, l := range loops {
		isMain := func(other *Loop) bool {
			return l.Elements > 0 && other.Elements > l.Elements && other.Depth == l.Depth && other.Line == l.Line &&
				int(other.Flops)*l.Elements == int(l.Flops)*other.Elements && int(other.Stored.Total)*l.Elements == int(l.Stored.Total)*other.Elements
		}
		if l.Advice != "" && l.SampleShare == 0 && slices.ContainsFunc(loops[max(0, i-near):min(len(loops), i+near+1)], isMain) {
			l.Advice = ""
		}
	}
}

// skips reports whether a stream passes over more than it touches.
func skips(s Stream) bool {
	return s.Pattern == Variable || s.Pattern == Strided && max(s.Stride, -s.Stride) > 2*int64(max(s.Loaded, s.Stored))
}

// symptoms is what advice is based on.
type symptoms struct {
	// chainAccumulates says that the chain does one kind of operation, whose order can be changed.
	chainAccumulates, chainDivides, chainStores bool
	gathers                                     bool
	// dividing is the cycles that the divisions take by themselves.
	dividing float32
	spills   int
}

func (c *counter) survey(model *cost.Model, e *cycles.Estimate) (seen symptoms) {
	var kinds uint32 // the operations on the chain, each a bit
	for _, s := range e.Steps {
		desc := c.code.Insts[s.Inst].Desc()
		if desc.Operation == mc.OpDiv {
			seen.dividing += model.Interval(s.Class, 8*desc.Type.Bytes())
		}
		if accesses := c.flow.Accesses(s.Inst); len(accesses) > 0 && accesses[0].Stack {
			seen.spills++
		}
		if seen.gathers = seen.gathers || s.Class == cost.GatherLane || s.Class == cost.ScatterLane; s.OnChain {
			seen.chainStores = seen.chainStores || s.ThroughMemory
			if desc.Operation != mc.OpMove || desc.Is(mc.MayLoad) {
				kinds |= 1 << desc.Operation
			}
			if !c.reassociates(s) {
				kinds |= 1 << mc.OpOther
			}
		}
	}
	const sums = 1<<mc.OpAdd | 1<<mc.OpSub | 1<<mc.OpFMA
	seen.chainDivides = kinds&(1<<mc.OpDiv) != 0
	seen.chainAccumulates = kinds&^sums == 0 || kinds == 1<<mc.OpMul || kinds == 1<<mc.OpMinMax || kinds == 1<<mc.OpLogic
	return seen
}

// reassociates reports whether a step of a chain only gathers a result. A value that is stored, as a prefix sum is, is
// wanted in every iteration, and a counter is not an accumulator.
func (c *counter) reassociates(s cycles.Step) bool {
	return !c.flow.IsControl(s.Inst) && !c.flow.IsStored(s.Inst)
}
