package mir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/mc"
)

// Verify checks the structure of a function before register allocation: its blocks and edges, its operands
// against their descriptors, and that it is in SSA form. g is its control flow.
func Verify(f *Func, g *Graph, set *mc.Set) error {
	v := verifier{f: f, g: g, set: set, defs: make([]site, len(f.VRegs))}
	if len(g.Preds(0)) > 0 {
		return errors.New("the entry block has a predecessor")
	}
	for _, check := range []func(BlockID) error{v.checkShape, v.findDefs, v.checkUses} {
		for _, b := range g.ReversePostorder() {
			if err := check(b); err != nil {
				return fmt.Errorf("invalid machine IR in block %d: %w", b, err)
			}
		}
	}
	return nil
}

type verifier struct {
	f    *Func
	g    *Graph
	set  *mc.Set
	defs []site // by register
}

// site is a place in a block. Its parameters come before instruction zero.
type site struct {
	block table.Optional[BlockID]
	inst  int32
}

func (v *verifier) checkShape(b BlockID) error {
	f, ended := v.f, false
	for i, inst := range f.InstsIn(f.Blocks[b].Insts) {
		if ended && inst.Flags&Terminator == 0 {
			return fmt.Errorf("instruction %d follows a terminator", i)
		}
		if err := v.checkOperands(b, &inst, ended); err != nil {
			return fmt.Errorf("instruction %d %w", i, err)
		}
		ended = inst.Flags&Terminator != 0
	}
	if !ended {
		return errors.New("it has no terminator")
	}
	for _, edge := range f.Succs(b) {
		if params := f.Blocks[edge.To].Params.Len(); edge.From != b || edge.Args.Len() != params {
			return fmt.Errorf("its edge from block %d passes %d values to block %d, which takes %d", edge.From, edge.Args.Len(), edge.To, params)
		}
	}
	return nil
}

func (v *verifier) checkOperands(b BlockID, inst *Inst, followsTerminator bool) error {
	operands, explicit := v.f.OperandsOf(inst), 0
	for i, o := range operands {
		switch {
		case !v.inRange(b, o):
			return fmt.Errorf("has %d out of range as operand %d", o.Value, i)
		case o.Kind == KindDef && inst.Flags&Terminator != 0, o.IsReg() && followsTerminator:
			return fmt.Errorf("is a terminator that cannot have the register %%%d", o.Value)
		case o.Flags&Tied != 0 && (o.Kind != KindDef || int(o.Aux) >= len(operands) || operands[o.Aux].Kind != KindUse):
			return fmt.Errorf("ties operand %d to something other than a use", i)
		case o.Flags&Implicit == 0:
			explicit++
		}
	}
	if inst.Op < mc.FirstTargetOpcode {
		return nil
	}
	at := 0
	for _, desc := range v.set.Operands(inst.Op) {
		width := 1
		if desc.Kind == mc.Memory {
			width = 3
		}
		misfits := func(o Operand) bool { return (o.Flags&InAddress != 0) != (desc.Kind == mc.Memory) }
		if at+width > explicit || slices.ContainsFunc(operands[at:at+width], misfits) {
			return fmt.Errorf("does not have the operands of %s", v.set.Name(inst.Op))
		}
		at += width
	}
	return nil
}

func (v *verifier) inRange(b BlockID, o Operand) bool {
	f := v.f
	var first, end int
	switch o.Kind {
	case KindUse, KindDef:
		first, end = 1, len(f.VRegs)
	case KindWideImm:
		end = len(f.WideImms)
	case KindRef:
		end = len(f.Refs)
	case KindSlot:
		end = len(f.Frame.Slots)
	case KindClobbers:
		end = len(f.Clobbers)
	case KindEdge:
		first, end = int(f.Blocks[b].Succs.Start), int(f.Blocks[b].Succs.End)
	default:
		return true
	}
	return first <= int(o.Value) && int(o.Value) < end
}

func (v *verifier) findDefs(b BlockID) (err error) {
	f := v.f
	define := func(reg VReg, inst int32) {
		if v.defs[reg].block.IsSome() || f.VRegs[reg].Floating {
			err = fmt.Errorf("%%%d is defined twice", reg)
		}
		v.defs[reg] = site{table.Some(b), inst}
	}
	for _, param := range f.List(f.Blocks[b].Params) {
		define(param, -1)
	}
	for i, inst := range f.InstsIn(f.Blocks[b].Insts) {
		for _, o := range f.OperandsOf(&inst) {
			if o.Kind == KindDef {
				define(o.VReg(), int32(i))
			}
		}
	}
	return err
}

func (v *verifier) checkUses(b BlockID) (err error) {
	f, insts := v.f, v.f.InstsIn(v.f.Blocks[b].Insts)
	use := func(reg VReg, inst int32) {
		from, defined := v.defs[reg].block.Get()
		if !f.VRegs[reg].Floating && (!defined || from == b && v.defs[reg].inst >= inst || !v.g.Dominators().Dominates(from, b)) {
			err = fmt.Errorf("%%%d is used where its definition does not reach", reg)
		}
	}
	for i, inst := range insts {
		for _, o := range f.OperandsOf(&inst) {
			if o.Kind == KindUse && o.Flags&Undefined == 0 {
				use(o.VReg(), int32(i))
			}
		}
	}
	for _, edge := range f.Succs(b) {
		for _, arg := range f.List(edge.Args) {
			use(arg, int32(len(insts)))
		}
	}
	return err
}
