package cycles

import (
	"math"

	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// registers finds the dependencies through registers, as the processor's renamer does.
type registers struct {
	writer [math.MaxUint8 + 1]table.Optional[step] // by unit
	// early are the reads that come before any write, and so get the value of the iteration before.
	early []earlyRead
	// top is how far the register stack has been popped.
	top int
}

type earlyRead struct {
	unit    mc.Unit
	reader  step
	latency uint8
}

func (r *registers) reset() {
	clear(r.writer[:])
	r.early, r.top = r.early[:0], 0
}

func (r *registers) carry(g *dependencies) {
	for _, read := range r.early {
		if writer, ok := r.writer[read.unit].Get(); ok {
			g.add(dependency{from: writer, to: read.reader, latency: read.latency, distance: 1})
		}
	}
}

// unit returns where a register is kept. The names of a register stack move as it is pushed and popped.
func (e *Estimator) unit(reg mc.Reg) mc.Unit {
	if stack := e.machine.RegisterStack; len(stack) > 0 && reg >= stack[0] && reg <= stack[len(stack)-1] {
		reg = stack[(int(reg-stack[0])+e.registers.top)&(len(stack)-1)]
	}
	return e.machine.Set.Reg(reg).Unit
}

func (e *Estimator) read(reg mc.Reg, latency uint8) {
	if reg == 0 {
		return
	}
	r, unit, reader := &e.registers, e.unit(reg), step(len(e.estimate.Steps))
	if writer, ok := r.writer[unit].Get(); ok {
		e.graph.add(dependency{from: writer, to: reader, latency: latency})
	} else {
		r.early = append(r.early, earlyRead{unit, reader, latency})
	}
}

func (e *Estimator) write(reg mc.Reg) {
	e.registers.writer[e.unit(reg)] = table.Some(step(len(e.estimate.Steps)))
}

func (e *Estimator) addDependencies(v dataflow.Value, f cost.Form, t timing) {
	in := &e.insts[v].Inst
	descs, trait := in.Set().Operands(in.Opcode()), &e.machine.Traits[in.Opcode()]
	if trait.SwapsTop && in.NumOperands() > 0 {
		writer := &e.registers.writer
		a, b := e.unit(e.machine.RegisterStack[0]), e.unit(in.Operand(0).Reg())
		writer[a], writer[b] = writer[b], writer[a]
		return
	}
	if !e.flow.IsIdiom(v) && in.Desc().Operation != mc.OpNop && !in.Desc().Is(mc.Call) {
		e.readOperands(in, descs, f, t)
		for _, reg := range in.ImplicitUses() {
			if reg != e.machine.StackPointer && trait.Pops >= 0 {
				e.read(reg, t.data)
			}
		}
	}
	e.registers.top += min(int(trait.Pops), 0)
	for i := range descs {
		if descs[i].Role&mc.Write != 0 && descs[i].Kind == mc.Register && !isSideResult(in, f, trait, i) {
			e.write(in.Operand(i).Reg())
		}
	}
	for _, reg := range in.ImplicitDefs() {
		if reg != e.machine.StackPointer && (!trait.KeepsTop || reg != e.machine.RegisterStack[0]) {
			e.write(reg)
		}
	}
	e.registers.top += max(int(trait.Pops), 0)
	if in.Desc().Is(mc.Call) {
		for _, reg := range e.machine.Results {
			e.write(reg)
		}
	}
}

// isSideResult reports whether a result does not wait for what is loaded: a gather's cleared mask, or a base that is
// moved on. Such a base takes one cycle, which never bounds a loop by itself.
func isSideResult(in *mc.Inst, f cost.Form, trait *routine.Trait, operand int) bool {
	return f.Class == cost.GatherLane && operand > 0 || trait.Writeback != routine.NoWriteback && operand+1 == int(in.Desc().NumDefs)
}

func (e *Estimator) readOperands(in *mc.Inst, descs []mc.OperandDesc, f cost.Form, t timing) {
	for i := range descs {
		operand, d := in.Operand(i), &descs[i]
		switch {
		case d.Kind == mc.Memory && d.Role != mc.Write:
			e.read(operand.Reg(), t.address)
			e.read(operand.Index(), t.address)
		case d.Kind != mc.Register:
		case d.Role&mc.Read == 0:
			if e.waitsForResult(in, operand.Reg(), f) {
				e.read(operand.Reg(), t.data)
			}
		case e.model.AccumulatorLatency > 0 && e.isAddend(in, descs, i):
			e.read(operand.Reg(), min(t.data, uint8(e.model.AccumulatorLatency)))
		default:
			e.read(operand.Reg(), t.data)
		}
	}
}

// waitsForResult reports whether an instruction keeps part of a register that it writes, or acts as if it did.
func (e *Estimator) waitsForResult(in *mc.Inst, reg mc.Reg, f cost.Form) bool {
	if in.Desc().Is(mc.FalseDependency) && (f.Bank == cost.VectorBank || e.model.CountsWaitForResult) {
		return true
	}
	return int(e.machine.Set.Reg(reg).Bits) < e.machine.MergesBelow
}

// isAddend reports whether an operand is what a multiply-add adds to: the one tied to its result, or else its last.
func (e *Estimator) isAddend(in *mc.Inst, descs []mc.OperandDesc, operand int) bool {
	return in.Desc().Operation == mc.OpFMA && (descs[operand].Tie == 0 || descs[0].Tie < 0 && operand == len(descs)-1)
}
