// Package compiled makes routine.Code out of the stream of instructions that any target emits.
package compiled

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Printer spells a target's instructions.
type Printer interface {
	Append(dst []byte, in *mc.Inst) []byte
	AppendOperand(dst []byte, in *mc.Inst, operand int) []byte
}

// A Recorder is an emit.Listener that keeps one function after another.
type Recorder struct {
	code    routine.Code
	origins []int32 // by instruction
	// starts gives each label's instruction, and labels each instruction's first label.
	starts map[mc.LabelID]int32
	labels map[int32]mc.LabelID
	tables []routine.Span

	body    *ir.Body
	pools   *mir.Pools
	printer Printer
	label   *func(dst []byte, label mc.LabelID) []byte
	lines   routine.Lines
}

// Reset starts a function. The printer will know its symbols, and *label its labels, once it has been emitted.
func (r *Recorder) Reset(machine *routine.Machine, body *ir.Body, pools *mir.Pools, printer Printer, label *func([]byte, mc.LabelID) []byte) {
	*r = Recorder{
		code:    routine.Code{Machine: machine, Symbol: body.Function().Name(), Typed: true, Source: r, Insts: r.code.Insts[:0]},
		origins: r.origins[:0], starts: map[mc.LabelID]int32{}, labels: map[int32]mc.LabelID{},
		body: body, lines: routine.Lines{Body: body}, pools: pools, printer: printer, label: label,
	}
}

// Label implements emit.Listener.
func (r *Recorder) Label(label mc.LabelID) {
	next := int32(len(r.code.Insts))
	r.starts[label], r.labels[next] = next, label
}

// Inst implements emit.Listener. Until Finish, the code's targets are labels.
func (r *Recorder) Inst(in *mc.Inst, origin int32) {
	inst := routine.Inst{Inst: *in, Stops: r.code.Machine.Stops(in), Doubt: r.code.Machine.DoubtOf(in)}
	if target := routine.TargetOf(in); target.Kind() == mc.Label {
		inst.Jumps = r.code.AddTargets(int32(target.Label()))
	}
	r.code.Insts, r.origins = append(r.code.Insts, inst), append(r.origins, origin)
}

// Leave implements emit.Listener.
func (r *Recorder) Leave(labels []mc.LabelID) {
	if _, labelled := r.labels[int32(len(r.code.Insts))]; labelled || len(r.code.Insts) == 0 {
		// A block with no code, which cannot be reached, still must not seem to run into the next.
		r.code.Insts, r.origins = append(r.code.Insts, routine.Inst{Inst: r.code.Machine.Set.NewInst(0)}), append(r.origins, 0)
	}
	last := &r.code.Insts[len(r.code.Insts)-1]
	if last.Stops = true; len(labels) == 0 {
		return
	}
	targets := make([]int32, len(labels))
	for i, label := range labels {
		targets[i] = int32(label)
	}
	slices.Sort(targets)
	targets = slices.Compact(targets)
	// The copies of an interpreter's dispatch are few tables many times over, and near each other.
	const recent = 8
	for _, table := range r.tables[max(0, len(r.tables)-recent):] {
		if slices.Equal(r.code.Targets[table.Start:table.End], targets) {
			last.Jumps = table
			return
		}
	}
	last.Jumps = r.code.AddTargets(targets...)
	r.tables = append(r.tables, last.Jumps)
}

// Finish returns the code, which is valid until the next Reset.
func (r *Recorder) Finish() *routine.Code {
	r.Leave(nil)
	for i, label := range r.code.Targets {
		r.code.Targets[i] = r.starts[mc.LabelID(label)]
	}
	// The order of a table decides the header of an irreducible loop, so it is the one that a Reader gives.
	for _, table := range r.tables {
		slices.Sort(r.code.Targets[table.Start:table.End])
	}
	return &r.code
}

// Place implements routine.Source.
func (r *Recorder) Place(inst int32) (uint64, string) {
	if label, ok := r.labels[inst]; ok {
		return 0, string((*r.label)(nil, label))
	}
	return 0, ""
}

// Line implements routine.Source.
func (r *Recorder) Line(inst int32) (string, int) { return r.lines.Of(r.origins[inst]) }

// UserLine implements routine.Inlining.
func (r *Recorder) UserLine(inst int32) (string, int) { return r.lines.UserLine(r.origins[inst]) }

// Callee implements routine.Source.
func (r *Recorder) Callee(inst int32) string {
	target := routine.TargetOf(&r.code.Insts[inst].Inst)
	if target.Symbol() == 0 || target.Kind() == mc.Memory && target.Variant() != mc.GOTPCREL {
		return ""
	}
	switch ref := r.pools.Refs[target.Symbol()-1]; ref.Kind {
	case mir.RefGlobal:
		return r.body.Module().Globals()[ref.Index].Name()
	case mir.RefExternal:
		return r.pools.Externals[ref.Index]
	}
	return ""
}

// Text implements routine.Source.
func (r *Recorder) Text(inst int32) string {
	if in := &r.code.Insts[inst].Inst; in.Opcode() != 0 {
		return string(r.printer.Append(nil, in))
	}
	return "<inline assembly>"
}

// OperandText implements routine.Source.
func (r *Recorder) OperandText(inst int32, operand int) string {
	return string(r.printer.AppendOperand(nil, &r.code.Insts[inst].Inst, operand))
}
