package loop

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// maxPromoted bounds the variables that are tried in one loop. More would not fit in registers.
const maxPromoted = 16

// promote keeps in a register each variable at an invariant address that the loop writes only by name.
func (p *Passes) promote(l *Loop) {
	tried := 0
	for inst := range Instructions(l) {
		if inst.Opcode() == ir.OpStore && isInvariant(l, inst.Pointer()) {
			p.listAccesses(l)
			break
		}
	}
	for i := 0; i < len(p.accesses) && !p.tooMany && tried < maxPromoted; i++ {
		if store := p.accesses[i]; store.Block() != nil && store.Opcode() == ir.OpStore && analysis.IsPlainAccess(store) && isInvariant(l, store.Pointer()) {
			tried++
			p.promoteVariable(l, store)
		}
	}
}

// names reports whether inst is a plain load or store of just the bytes, and the type, of an access.
func (p *Passes) names(inst *ir.Instruction, location *analysis.Location) bool {
	if !analysis.IsPlainAccess(inst) || analysis.AccessedType(inst) != analysis.AccessedType(location.Access) {
		return false
	}
	root, offset := analysis.StripOffsets(p.F.Layout, inst.Pointer())
	return root == location.Root && offset == location.Offset
}

func (p *Passes) isStoredTo(location *analysis.Location) bool {
	return slices.ContainsFunc(p.accesses, func(inst *ir.Instruction) bool { return inst.Opcode() == ir.OpStore && p.names(inst, location) })
}

// promoteVariable removes the loads of what a store writes. It moves the stores to the exits too, if nothing can see
// the difference: nothing else reads the variable, and no path gains a store that another thread could race with.
func (p *Passes) promoteVariable(l *Loop, store *ir.Instruction) {
	t, location := analysis.AccessedType(store), p.F.Locate(store)
	if t.IsAggregate() || p.F.ReturnsTwice {
		return
	}
	group, align, alike := p.insts[:0], store.Align(), true
	for _, inst := range p.accesses {
		// A load of constant memory may have been hoisted since it was listed.
		if inst.Block() != nil && l.Contains(inst.Block()) && p.names(inst, &location) {
			group, align, alike = append(group, inst), min(align, inst.Align()), alike && sameAliasing(inst, store)
		}
	}
	if p.insts = group; !alike {
		location.Access = nil
	}
	var others ir.Access
	for _, inst := range p.accesses {
		if inst.Block() != nil && !slices.Contains(group, inst) {
			if others |= p.F.Touches(inst, &location); writes(others) {
				return
			}
		}
	}
	var loaded, readable, written bool
	for _, inst := range group {
		certain := slices.Contains(p.certain, inst)
		loaded, readable, written = loaded || inst.Opcode() == ir.OpLoad, readable || certain, written || certain && inst.Opcode() == ir.OpStore
	}
	private := location.IsLocal() && p.F.IsPrivate(&location)
	sinks := others == ir.AccessNone && (private || written && p.continues)
	if !readable && !p.F.IsDereferenceable(store.Pointer(), location.Size, align) || !sinks && !loaded || !p.F.Allow() {
		return
	}
	blocks := p.F.Body.NumBlockIDs()
	if sinks = sinks && p.dedicateExits(l, func(*ir.Block) bool { return true }); p.F.Body.NumBlockIDs() > blocks {
		p.outcome = Restructured
	}
	if sinks || loaded {
		p.rewriteVariable(l, store, group, align, alike, sinks)
	}
}

func sameAliasing(a, b *ir.Instruction) bool {
	for _, kind := range [...]ir.AttachmentKind{ir.AttachTBAA, ir.AttachAliasScope, ir.AttachNoAlias} {
		if a.AttachmentRef(kind) != b.AttachmentRef(kind) {
			return false
		}
	}
	return true
}

// rewriteVariable replaces a group of accesses, which are in the order of the loop. If sinks is set, p.targets are the exits.
func (p *Passes) rewriteVariable(l *Loop, store *ir.Instruction, group []*ir.Instruction, align int, alike, sinks bool) {
	b, t, pointer := &p.F.B, analysis.AccessedType(store), store.Pointer()
	describe := func(access *ir.Instruction) {
		if alike {
			access.SetAttachment(ir.AttachTBAA, store.AttachmentRef(ir.AttachTBAA))
		}
	}
	if l.Defines(pointer) {
		p.moveOut(l, pointer.AsInstruction())
	}
	b.SetInsertBefore(l.Preheader.Last())
	first := b.AlignedLoad(t, pointer, align)
	describe(first.AsInstruction())
	if sinks {
		p.F.ObscureObject(pointer, l.Preheader.Last())
	}
	p.repair.Begin(p.F, t)
	p.repair.Define(l.Preheader, first)
	for _, inst := range group {
		if inst.Opcode() == ir.OpStore {
			p.repair.Define(inst.Block(), inst.Operand(0))
		}
	}
	// Each load holds its value as its operand for now, where it follows the replacement of other loads.
	var latest *ir.Instruction
	for _, inst := range group {
		switch {
		case inst.Opcode() == ir.OpStore:
			latest = inst
		case latest != nil && latest.Block() == inst.Block():
			inst.SetOperand(0, latest.Operand(0))
		default:
			inst.SetOperand(0, p.repair.OnEntry(inst.Block()))
		}
	}
	for i := 0; sinks && i < len(p.targets); i++ {
		last, place := p.repair.OnEntry(p.targets[i]), p.targets[i].FirstNonPhi()
		if place.Opcode().IsPad() {
			place = place.Next()
		}
		b.SetInsertBefore(place)
		describe(b.AlignedStore(last, pointer, align))
	}
	for _, inst := range group {
		if inst.Opcode() == ir.OpLoad {
			edit.Replace(inst, inst.Operand(0))
		} else if sinks {
			inst.Erase()
		}
	}
	p.repair.Finish()
	p.F.ForgetObjects()
	p.outcome = max(p.outcome, Edited)
}
