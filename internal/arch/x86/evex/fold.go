// Package evex makes use of what the EVEX encoding adds: write masks, broadcasts from memory, and sixteen
// more vector registers.
//
// It needs selected machine IR in SSA form, in which a select by a mask is an instruction of its own and every
// vector is in the first sixteen registers. It leaves the same form, with the classes of register settled.
package evex

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A Folder folds masks and broadcasts into the instructions next to them. It keeps its memory between functions.
//
// A fold moves an instruction down to the only user of its result, within one block. It never moves it past
// a call or anything with side effects, and moves no load past a store.
type Folder struct {
	f        *mir.Func
	set      *mc.Set
	features mc.Features
	// uses and definedAt are by virtual register. The latter is an instruction's index plus one.
	uses, definedAt []int32
	// An instruction may move if its index is at least movable, and a load if it is at least loadable too.
	movable, loadable int32
	inputs            []mir.Operand
}

// Run folds what it can in f.
func (p *Folder) Run(f *mir.Func, set *mc.Set, features mc.Features) {
	p.f, p.set, p.features = f, set, features
	p.uses, p.definedAt = graph.Cleared(p.uses, len(f.VRegs)), graph.Cleared(p.definedAt, len(f.VRegs))
	for i := range f.Insts {
		for _, operand := range f.OperandsOf(&f.Insts[i]) {
			switch operand.Kind {
			case mir.KindUse:
				p.uses[operand.Value]++
			case mir.KindDef:
				p.definedAt[operand.Value] = int32(i + 1)
			}
		}
	}
	for _, reg := range f.Lists {
		p.uses[reg]++
	}
	for _, block := range f.Blocks {
		p.movable, p.loadable = block.Insts.Start, block.Insts.Start
		for i := block.Insts.Start; i < block.Insts.End; i++ {
			p.visit(i)
		}
	}
	p.f = nil
}

func (p *Folder) visit(at int32) {
	inst := &p.f.Insts[at]
	if inst.Op == mir.OpNop && inst.Flags == 0 || inst.Op == mir.OpCopy {
		return
	}
	desc := p.set.Desc(inst.Op)
	switch {
	case inst.Op < mc.FirstTargetOpcode || inst.Flags&mir.Call != 0 || desc.Is(mc.SideEffects) || writesControl(inst.Op):
		p.movable = at + 1
	case desc.Is(mc.MayStore) || inst.Flags&mir.NoFold != 0:
		p.loadable = at + 1
	case desc.Is(mc.MayLoad):
	case desc.Predicate >= 0 && desc.Operation == mc.OpSelect && inst.Op < extensionStart():
		operands := p.f.OperandsOf(inst)
		p.foldMask(inst, operands[1], operands[3], &operands[2])
	case desc.Predicate >= 0 && desc.Operation == mc.OpMove && desc.Is(mc.ZeroMasked) && inst.Op < extensionStart():
		operands := p.f.OperandsOf(inst)
		p.foldMask(inst, operands[1], operands[2], nil)
	case inst.Op == isa.KANDWkk || inst.Op == isa.KANDDkk || inst.Op == isa.KANDQkk:
		if operands := p.f.OperandsOf(inst); !p.foldFilter(inst, operands[1], operands[2]) {
			p.foldFilter(inst, operands[2], operands[1])
		}
	default:
		p.foldBroadcast(inst)
	}
}

func extensionStart() mc.Opcode { return mc.Opcode(len(isa.Set.Descs)) }

func writesControl(op mc.Opcode) bool { return op == isa.LDMXCSR || op == isa.VLDMXCSR }

// asEVEX returns the EVEX form of a VEX instruction, or else op itself.
func asEVEX(op mc.Opcode) mc.Opcode { return cmp.Or(isa.VariantsOf(op).EVEX, op) }

// formWith returns the first form that fits and that the processor has, or zero. It tries the variants that pick
// gives for op, and then for the same operation on lanes of another width.
func (p *Folder) formWith(op mc.Opcode, pick func(isa.Variants) mc.Opcode, fits func(mc.Opcode) bool) mc.Opcode {
	broadcasts := slices.ContainsFunc(p.set.Operands(op), func(o mc.OperandDesc) bool { return o.Broadcast != 0 })
	for first, like := asEVEX(op), asEVEX(op); ; {
		variants := isa.VariantsOf(like)
		if form := pick(variants); form != 0 && p.features.HasAll(p.set.Needs(form)) && fits(form) {
			return form
		}
		if like = variants.Relaned; like == 0 || like == first || broadcasts {
			return 0
		}
	}
}

// soleDefinition returns the instruction that defines an operand, if the operand is its only use and it may sink
// there.
func (p *Folder) soleDefinition(use mir.Operand) *mir.Inst {
	if use.Kind != mir.KindUse || p.uses[use.Value] != 1 || p.definedAt[use.Value] <= p.movable {
		return nil
	}
	def := &p.f.Insts[p.definedAt[use.Value]-1]
	desc := p.set.Desc(def.Op)
	if def.Op < mc.FirstTargetOpcode || def.Flags&mir.NoFold != 0 || desc.NumDefs != 1 || desc.Predicate >= 0 ||
		p.f.VRegs[use.Value].Recipe.IsSome() || desc.Is(mc.MayLoad) && p.definedAt[use.Value] <= p.loadable {
		return nil
	}
	return def
}

func (p *Folder) maskLanes(op mc.Opcode) int {
	return p.set.Operands(op)[p.set.Desc(op).Predicate].Type.Lanes()
}

// foldMask turns select(mask, operation, old) into the operation under the mask. A nil old is zero.
func (p *Folder) foldMask(choice *mir.Inst, mask, chosen mir.Operand, old *mir.Operand) {
	def := p.soleDefinition(chosen)
	if def == nil {
		return
	}
	size := p.set.Class(p.set.Operands(choice.Op)[0].Class).Bytes
	form := p.formWith(def.Op, func(v isa.Variants) mc.Opcode {
		if old == nil {
			return v.Zeroing
		}
		return v.Masked
	}, func(form mc.Opcode) bool {
		// A conversion that fills only part of its register may have as many lanes, but narrower ones.
		result := p.set.Operands(form)[0]
		return p.maskLanes(form) == p.maskLanes(choice.Op) && p.set.Class(result.Class).Bytes == size &&
			(result.Type == 0 || result.Type.Bytes() == int(size))
	})
	if form == 0 {
		return
	}
	operands := p.f.OperandsOf(def)
	p.inputs = p.inputs[:0]
	if operands[0].Flags&mir.Tied != 0 { // the lanes that are off keep this input
		if old != nil && def.Flags&mir.Commutable != 0 && operands[2].Value == old.Value {
			operands[1], operands[2] = operands[2], operands[1]
		}
		if old != nil && operands[1].Value != old.Value {
			return
		}
		p.inputs, operands = append(p.inputs, operands[1]), operands[1:]
	} else if old != nil {
		p.inputs = append(p.inputs, *old)
	}
	p.inputs = append(append(p.inputs, mask), operands[1:]...)
	p.rebuild(choice, form, def.Type)
	*def = mir.Inst{}
}

// foldFilter turns mask & comparison into the comparison under the mask, and reports whether it could.
func (p *Folder) foldFilter(and *mir.Inst, mask, compared mir.Operand) bool {
	def := p.soleDefinition(compared)
	if def == nil || isa.VariantsOf(def.Op).Masked == 0 {
		return false
	}
	p.inputs = append(append(p.inputs[:0], mask), p.f.OperandsOf(def)[1:]...)
	p.rebuild(and, isa.VariantsOf(def.Op).Masked, def.Type)
	*def = mir.Inst{}
	return true
}

// foldBroadcast has an instruction read its last source from one element in memory, if that is where it comes from.
func (p *Folder) foldBroadcast(inst *mir.Inst) {
	if isa.VariantsOf(asEVEX(inst.Op)).Broadcast == 0 {
		return
	}
	operands := p.f.OperandsOf(inst)
	last := len(operands) - 1
	if operands[last].Kind != mir.KindUse {
		last--
	}
	load, isShared := p.broadcastOf(operands[last])
	if load == nil && last == 2 && inst.Flags&mir.Commutable != 0 {
		if load, isShared = p.broadcastOf(operands[1]); load != nil {
			operands[1], operands[2] = operands[2], operands[1]
		}
	}
	if load == nil {
		return
	}
	loaded := p.set.Operands(load.Op)
	form := p.formWith(inst.Op, func(v isa.Variants) mc.Opcode { return v.Broadcast }, func(form mc.Opcode) bool {
		memory := p.set.Operands(form)[last]
		return memory.Bytes == loaded[1].Bytes && memory.Bytes*uint16(memory.Broadcast) <= p.set.Class(loaded[0].Class).Bytes
	})
	if form == 0 {
		return
	}
	p.inputs = append(append(append(p.inputs[:0], operands[1:last]...), p.f.OperandsOf(load)[1:]...), operands[last+1:]...)
	if p.rebuild(inst, form, load.Type); !isShared {
		*load = mir.Inst{}
	}
}

// broadcastOf returns the broadcast from memory that makes an operand, or nil. A constant's may have other users.
func (p *Folder) broadcastOf(use mir.Operand) (load *mir.Inst, isShared bool) {
	if use.Kind != mir.KindUse {
		return nil, false
	}
	if info := p.f.VRegs[use.Value]; info.Floating {
		load, isShared = &p.f.Recipes[info.Recipe.Index()], true
	} else if load = p.soleDefinition(use); load == nil {
		return nil, false
	}
	if desc := p.set.Desc(load.Op); desc.Operation != mc.OpBroadcast || !desc.Is(mc.MayLoad) {
		return nil, false
	}
	return load, isShared
}

// rebuild gives inst another opcode and the inputs that have been listed. It keeps its result.
func (p *Folder) rebuild(inst *mir.Inst, op mc.Opcode, accessed mc.Type) {
	def, result := mir.Def(p.f.OperandsOf(inst)[0].VReg()), p.set.Operands(op)[0]
	if result.Tie >= 0 {
		def = def.TiedTo(int(result.Tie))
	}
	if result.EarlyClobber {
		def = def.With(mir.Early)
	}
	p.inputs = slices.Insert(p.inputs, 0, def)
	origin := inst.Origin
	*inst = p.f.NewInst(op, p.inputs...)
	inst.Type, inst.Origin = accessed, origin
}
