package emit

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// NewMachine describes PTX to the loop analysis.
func NewMachine() *routine.Machine {
	m := &routine.Machine{Set: &isa.Set, Traits: make([]routine.Trait, len(isa.Set.Descs))}
	for form, ops := range map[routine.Form][]mc.Opcode{
		routine.Sum:        {isa.ADD_S16, isa.ADD_S32, isa.ADD_S64},
		routine.Difference: {isa.SUB_S16, isa.SUB_S32, isa.SUB_S64},
		routine.ShiftLeft:  {isa.SHL_B16, isa.SHL_B32, isa.SHL_B64},
		routine.Product:    {isa.MUL_LO_S16, isa.MUL_LO_S32, isa.MUL_LO_S64, isa.MUL_WIDE_S32, isa.MUL_WIDE_U32},
	} {
		for _, op := range ops {
			m.Traits[op].Form = form
		}
	}
	for _, op := range [...]mc.Opcode{isa.SELP_B16, isa.SELP_B32, isa.SELP_B64} {
		m.Traits[op].Selector = table.Some[int32](1)
	}
	return m
}

// recorder is the Listener that keeps a function for the loop analysis, and the source of its text.
type recorder struct {
	code    routine.Code
	printer Printer
	lines   routine.Lines
	origins []int32
	// starts gives each label's instruction, and labels each instruction's label.
	starts map[mc.LabelID]int32
	labels map[int32]mc.LabelID
}

// Record emits the latest function again, for the loop analysis. Names are those of the module's globals.
func (e *Emitter) Record(m *routine.Machine, body *ir.Body, names []string) *routine.Code {
	r := &recorder{
		printer: Printer{Func: e.f, Names: names}, lines: routine.Lines{Body: body},
		starts: map[mc.LabelID]int32{}, labels: map[int32]mc.LabelID{},
	}
	r.code = routine.Code{Machine: m, Symbol: body.Function().Name(), Typed: true, Source: r}
	e.Run(e.f, e.g, r)
	for i, label := range r.code.Targets {
		r.code.Targets[i] = r.starts[mc.LabelID(label)]
	}
	return &r.code
}

func (r *recorder) Label(label mc.LabelID) {
	next := int32(len(r.code.Insts))
	r.starts[label], r.labels[next] = next, label
}

// Instruction leaves out directives. Until Record ends, the code's targets are labels.
func (r *recorder) Instruction(in *mc.Inst, origin int32) {
	if in.Desc().Operation == mc.OpNop {
		return
	}
	_, guarded := in.Predicate()
	inst, f := routine.Inst{Inst: *in, Stops: in.Desc().Is(mc.Barrier) && !guarded}, r.printer.Func
	switch {
	case in.Opcode() == isa.INLINE_PTX:
		inst.Doubt = routine.Undecoded
	case in.Desc().Is(mc.IndirectBranch):
		var targets []int32
		table := f.JumpTables[f.Refs[in.Operand(1).Symbol()-1].Index]
		for _, edge := range f.TableEdges[table.Start:table.End] {
			targets = append(targets, int32(f.Edges[edge].To))
		}
		inst.Jumps = r.code.AddTargets(targets...)
	case in.Desc().Is(mc.Branch):
		inst.Jumps = r.code.AddTargets(int32(in.Operand(0).Label()))
	}
	r.code.Insts, r.origins = append(r.code.Insts, inst), append(r.origins, origin)
}

func (r *recorder) Place(inst int32) (uint64, string) {
	if label, ok := r.labels[inst]; ok {
		return 0, string(appendLabel(nil, label))
	}
	return 0, ""
}

func (r *recorder) Line(inst int32) (string, int) { return r.lines.Of(r.origins[inst]) }

func (r *recorder) Callee(inst int32) string {
	if symbol := r.code.Insts[inst].Operand(1).Symbol(); symbol != 0 && r.printer.Func.Refs[symbol-1].Kind == mir.RefGlobal {
		return r.printer.Names[r.printer.Func.Refs[symbol-1].Index]
	}
	return ""
}

func (r *recorder) Text(inst int32) string {
	r.printer.Text = r.printer.Text[:0]
	r.printer.Instruction(&r.code.Insts[inst].Inst, 0)
	return strings.Join(strings.Fields(string(r.printer.Text)), " ")
}

func (r *recorder) OperandText(inst int32, operand int) string {
	return string(r.printer.appendOperand(nil, r.code.Insts[inst].Operand(operand), 0))
}
