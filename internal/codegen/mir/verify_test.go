package mir_test

import (
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// diamond returns a function whose block 1 defines %2, and which joins in block 2 with the parameter %3.
func diamond() *mir.Func {
	f := new(mir.Func)
	f.Reset()
	a, b, joined := f.NewVReg(mc.I64, 0), f.NewVReg(mc.I64, 0), f.NewVReg(mc.I64, 0)
	add := func(op mc.Opcode, flags mir.InstFlags, operands ...mir.Operand) {
		inst := f.NewInst(op, operands...)
		inst.Flags = flags
		f.Insts = append(f.Insts, inst)
	}
	add(mir.OpReceive, 0, mir.Def(a))
	add(isa.JCC_1, mir.Terminator, mir.Target(0), mir.Imm(4))
	add(mir.OpJump, mir.Terminator, mir.Target(1))
	add(isa.ADD64rr, 0, mir.Def(b).TiedTo(1), mir.Use(a), mir.Use(a))
	add(mir.OpJump, mir.Terminator, mir.Target(2))
	add(isa.RET64, mir.Terminator|mir.Exit, mir.Use(joined).With(mir.Implicit))
	span := func(start, end int32) mir.Span { return mir.Span{Start: start, End: end} }
	f.Lists = []mir.VReg{joined, a, b}
	f.Blocks = []mir.Block{{Insts: span(0, 3), Succs: span(0, 2)}, {Insts: span(3, 5), Succs: span(2, 3)}, {Insts: span(5, 6), Params: span(0, 1)}}
	f.Edges = []mir.Edge{{To: 1, Probability: 0.5}, {To: 2, Args: span(1, 2), Probability: 0.5}, {From: 1, To: 2, Args: span(2, 3), Probability: 1}}
	return f
}

func TestVerify(t *testing.T) {
	operand := func(f *mir.Func, inst, i int) *mir.Operand { return &f.OperandsOf(&f.Insts[inst])[i] }
	for want, damage := range map[string]func(f *mir.Func){
		"":                              func(*mir.Func) {},
		"entry block has a predecessor": func(f *mir.Func) { f.Edges[2].To = 0 },
		"has no terminator":             func(f *mir.Func) { f.Insts[4].Flags = 0 },
		"follows a terminator":          func(f *mir.Func) { f.Insts[2].Flags = 0 },
		"passes 0 values":               func(f *mir.Func) { f.Edges[1].Args = mir.Span{} },
		"2 out of range":                func(f *mir.Func) { *operand(f, 2, 0) = mir.Target(2) },
		"something other than a use":    func(f *mir.Func) { *operand(f, 3, 1) = mir.Imm(1) },
		"the operands of ADD64rr":       func(f *mir.Func) { f.Insts[3].NumOperands-- },
		"cannot have the register":      func(f *mir.Func) { operand(f, 5, 0).Kind = mir.KindDef },
		"%1 is defined twice":           func(f *mir.Func) { operand(f, 3, 0).Value = 1 },
		"block 1: %2 is used where":     func(f *mir.Func) { operand(f, 3, 2).Value = 2 },
		"block 2: %2 is used where":     func(f *mir.Func) { operand(f, 5, 0).Value = 2 },
		"block 0: %2 is used where":     func(f *mir.Func) { f.Lists[1] = 2 },
	} {
		f, g := diamond(), new(mir.Graph)
		damage(f)
		f.FillGraph(g)
		if err := mir.Verify(f, g, &isa.Set); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
