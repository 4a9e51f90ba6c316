package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A flagForwarder removes the test of a byte that setcc made from flags which are still there:
//
//	add a, b; setb c; mov a, (p); test c, c; cmovne x, y   becomes   add a, b; mov a, (p); cmovb x, y
//
// It needs finished SSA machine IR, in which no flags pass from one block to another.
type flagForwarder struct {
	f   *mir.Func
	set *mc.Set
	// uses counts the readers of each virtual register. It may count too many.
	uses []int32
}

func (w *flagForwarder) run(f *mir.Func, set *mc.Set) {
	w.f, w.set, w.uses = f, set, graph.Cleared(w.uses, len(f.VRegs))
	for i := range f.Insts {
		for _, operand := range f.OperandsOf(&f.Insts[i]) {
			if operand.Kind == mir.KindUse {
				w.uses[operand.VReg()]++
			}
		}
	}
	for _, reg := range f.Lists {
		w.uses[reg]++
	}
	for _, block := range f.Blocks {
		insts := f.InstsIn(block.Insts)
		var saved *mir.Inst // the latest setcc, if the flags have not changed since
		for i := range insts {
			switch inst := &insts[i]; {
			case inst.Op == isa.SETCCr:
				saved = inst
			case saved == nil || !w.changesFlags(inst):
			case !w.forward(saved, inst, insts[i+1:]) || saved.Op == mir.OpNop:
				saved = nil
			}
		}
	}
}

func (w *flagForwarder) changesFlags(inst *mir.Inst) bool {
	return inst.Op == mir.OpInlineAsm || inst.Op == mir.OpTarget || inst.Flags&mir.Call != 0 || w.set.Desc(inst.Op).Is(mc.WritesFlags)
}

// forward removes test if it only recovers the condition that setcc saved, and reports whether it did.
func (w *flagForwarder) forward(setcc, test *mir.Inst, rest []mir.Inst) bool {
	saved, tested := w.f.OperandsOf(setcc), w.f.OperandsOf(test)
	flag, cond := mir.Use(saved[0].VReg()), machine.Cond(saved[1].Value)
	switch {
	case test.Op == isa.BT32ri8 && tested[0] == flag && tested[1] == mir.Imm(0) && cond == machine.Below:
		w.uses[flag.Value]--
	case test.Op == isa.TEST8rr && tested[0] == flag && tested[1] == flag && w.redirect(rest, cond):
		w.uses[flag.Value] -= 2
	default:
		return false
	}
	if *test = (mir.Inst{}); w.uses[flag.Value] == 0 {
		*setcc = mir.Inst{}
	}
	return true
}

// redirect makes the readers of the flags at the start of insts test cond in place of "not equal". It changes
// nothing, and returns false, if any of them needs more than that.
func (w *flagForwarder) redirect(insts []mir.Inst, cond machine.Cond) bool {
	var storage [8]*mir.Operand
	tests := storage[:0]
	for i := range insts {
		inst := &insts[i]
		if test := w.conditionOf(inst); test != nil && machine.Cond(test.Value)&^1 == machine.Equal {
			tests = append(tests, test)
		} else if inst.Op == mir.OpTarget || w.set.Desc(inst.Op).Is(mc.ReadsFlags) {
			return false
		} else if w.changesFlags(inst) {
			break
		}
	}
	for _, test := range tests {
		if machine.Cond(test.Value) == machine.Equal {
			*test = cond.Not().Operand()
		} else {
			*test = cond.Operand()
		}
	}
	return true
}

func (w *flagForwarder) conditionOf(inst *mir.Inst) *mir.Operand {
	switch inst.Op {
	case isa.JCC_1, isa.CMOV32rr, isa.CMOV64rr:
		return &w.f.OperandsOf(inst)[inst.NumOperands-1]
	}
	return nil
}
