package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// fold folds a reload into an instruction. It does so for one value that is in no register, if the instruction has
// a memory form and the value would gain nothing from a register. It reports whether it did.
func (a *scanner) fold(inst *mir.Inst) bool {
	if !mayFold(inst) {
		return false
	}
	operands := a.f.OperandsOf(inst)
	for i := len(operands) - 1; i >= 0; i-- {
		o := &operands[i]
		if o.Flags&(mir.Fixed|mir.Implicit|mir.InAddress) != 0 || !reads(o) {
			continue
		}
		reg := a.original(o)
		if v := &a.values[reg]; v.where != 0 || a.countUses(operands, reg) > 1 {
			continue
		}
		if operands[0].Flags&mir.Tied != 0 && int(operands[0].Aux) == i {
			if form, ok := a.updatable(inst, reg); ok {
				a.rewrite(inst, form, i, a.addressOf(reg), a.f.VRegs[operands[0].Value].Type)
				return true
			}
		} else if form, ok := a.foldable(inst, i, reg); ok && !a.worthLoading(&a.values[reg]) {
			a.rewrite(inst, form, -1, a.addressOf(reg), a.f.VRegs[o.Value].Type)
			return true
		}
	}
	return false
}

// mayFold leaves out exits, since the frame is gone by the time that they run.
func mayFold(inst *mir.Inst) bool {
	return inst.Op >= mc.FirstTargetOpcode && inst.Flags&(mir.NoFold|mir.Exit) == 0
}

func (a *scanner) countUses(operands []mir.Operand, reg mir.VReg) (count int) {
	for i := range operands {
		if o := &operands[i]; o.Kind == mir.KindUse && a.original(o) == reg {
			count++
		}
	}
	return count
}

// worthLoading reports whether a value that is loaded now is likely to be used again from its register.
func (a *scanner) worthLoading(v *value) bool {
	if v.origin >= floating || !a.survives(v) {
		return false
	}
	next, home := a.nextUse(v), a.home(v)
	if next >= a.block.end && home == noUnit || a.classes[v.class].units&^a.held == 0 {
		return false
	}
	if a.block.loop != graph.NoLoop {
		next = min(next, a.loops[a.block.loop].end)
	}
	return next != never && (a.f.CalleeSaved.Has(home) || a.points[next-1].calls == a.points[a.at-1].calls)
}

// foldable returns the form of an instruction that can read the value from where it is kept, in place
// of operand i.
func (a *scanner) foldable(inst *mir.Inst, i int, reg mir.VReg) (mc.Fold, bool) {
	if !mayFold(inst) {
		return mc.Fold{}, false
	}
	form, ok := a.set.Desc(inst.Op).MemoryForm(i)
	if !ok || a.set.Operands(inst.Op)[i].Tie >= 0 {
		return form, false
	}
	var bytes, align int32
	switch a.values[reg].origin {
	case stored:
		bytes, align = storedBytes(a.f.VRegs[reg].Type), slotAlign(a.webOf(reg).bytes)
	case remade, floating:
		bytes, align = plainLoad(a.f, a.set, a.recipe(reg))
	}
	return form, memoryBytes(a.set, form.Opcode) <= bytes && int32(form.Align) <= align
}

// updatable returns the read-modify-write form of a tied instruction, which changes a value in its spill slot, if
// the result would only be spilled back there.
func (a *scanner) updatable(inst *mir.Inst, reg mir.VReg) (mc.Fold, bool) {
	def := a.f.Operands[inst.First].VReg()
	result := &a.values[def]
	if result.web != a.values[reg].web || !mayFold(inst) || a.points[a.at].shape&constrained != 0 || a.home(result) != noUnit {
		return mc.Fold{}, false
	}
	form, ok := a.set.Desc(inst.Op).MemoryForm(0)
	for r := &a.refs[result.next]; ok && r.at < a.block.end; r = &a.refs[r.next] {
		ok = r.argument
	}
	bytes := memoryBytes(a.set, form.Opcode)
	return form, ok && result.global && int32(form.Align) <= slotAlign(bytes) &&
		bytes == storedBytes(a.f.VRegs[def].Type) && bytes == storedBytes(a.f.VRegs[reg].Type)
}

// rewrite gives an instruction its memory form, and leaves out the operand at index without.
func (a *scanner) rewrite(inst *mir.Inst, form mc.Fold, without int, address mir.Address, typ mc.Type) {
	f, first := a.f, len(a.f.Operands)
	for i, o := range f.OperandsOf(inst) {
		switch {
		case i == int(form.Operand):
			f.Operands = address.AppendTo(f.Operands)
		case i != without:
			if o.Flags&mir.Tied != 0 && o.Aux > form.Operand {
				o.Aux += 2
			}
			f.Operands = append(f.Operands, o)
		}
	}
	inst.Op, inst.Type, inst.Flags = form.Opcode, partOf(typ, memoryBytes(a.set, form.Opcode)), inst.Flags&^mir.Commutable
	inst.First, inst.NumOperands = int32(first), uint16(len(f.Operands)-first)
}

// partOf returns the type of the first bytes of a value.
func partOf(typ mc.Type, bytes int32) mc.Type {
	switch bits := 8 * int(bytes); {
	case typ.Bytes() <= int(bytes):
		return typ
	case bits >= typ.Bits():
		return typ.WithLanes(bits / typ.Bits())
	default:
		return mc.MakeType(mc.KindInt, bits, 1)
	}
}

// addressOf returns the memory that holds a value: its slot, or what its recipe loads.
func (a *scanner) addressOf(reg mir.VReg) mir.Address {
	if a.values[reg].origin == stored {
		return mir.At(mir.InSlot(a.slotOf(reg)), 0)
	}
	operands := a.f.OperandsOf(a.recipe(reg))
	return mir.Address{Base: operands[1], Index: operands[2], Disp: operands[3]}
}

// memoryBytes returns the size of an opcode's memory operand.
func memoryBytes(set *mc.Set, op mc.Opcode) int32 {
	for _, o := range set.Operands(op) {
		if o.Kind == mc.Memory {
			return int32(o.Bytes)
		}
	}
	return 0
}

// plainLoad returns the size and alignment of the constant or the stack argument that a recipe copies
// to its register, or zeros if it does something else.
func plainLoad(f *mir.Func, set *mc.Set, recipe *mir.Inst) (bytes, align int32) {
	operands, desc := f.OperandsOf(recipe), set.Desc(recipe.Op)
	if len(operands) != 4 || !desc.Is(mc.MayLoad) || desc.Operation != mc.OpMove {
		return 0, 0
	}
	var offset int64
	switch base, disp := operands[1], operands[3]; {
	case base.Kind == mir.KindSlot && disp.Kind == mir.KindImm:
		align, offset = int32(f.Frame.Slots[base.Value].Align), int64(disp.Value)
	case disp.Kind == mir.KindRef && f.Refs[disp.Value].Kind == mir.RefConstant:
		align, offset = int32(f.Constants[f.Refs[disp.Value].Index].Align), f.Refs[disp.Value].Addend
	default:
		return 0, 0
	}
	offset |= int64(max(align, 1))
	return memoryBytes(set, recipe.Op), int32(offset & -offset)
}
