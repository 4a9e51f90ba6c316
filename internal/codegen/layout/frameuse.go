package layout

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Code needs the frame in two ways. It may name a slot or a guarded register, or make a call. Or it may reach
// a slot through a pointer, which is possible anywhere after the slot's address was taken:
//
//	own:  call @fill(%buf)                      ; takes the address
//	join: %p = phi [%buf, %own], [%given, %entry]
//	      load %p                               ; names no slot, but needs the frame

// usesExposedFrame needs findExposed.
func (l *Layout) usesExposedFrame(n NodeID) bool {
	return l.wrapper.exposed[n] && l.anyInst(l.Nodes[n].Insts, (*Layout).followsPointer)
}

// followsPointerAfter reports whether code that comes after top's region may reach memory through a register.
// If none does, it cannot matter which addresses the region takes.
func (l *Layout) followsPointerAfter(top NodeID) bool {
	w, dominators := &l.wrapper, l.wrapper.graph.Dominators()
	w.exposed = graph.Cleared(w.exposed, len(l.Nodes))
	for _, n := range dominators.Subtree(top) {
		w.exposed[n] = true
	}
	l.expose(dominators.Subtree(top)...)
	return slices.ContainsFunc(w.graph.ReversePostorder(), func(n NodeID) bool { return !dominators.Dominates(top, n) && l.usesExposedFrame(n) })
}

func (l *Layout) anyInst(span mir.Span, test func(*Layout, *mir.Inst) bool) bool {
	for i := span.Start; i < span.End; i++ {
		if inst := &l.f.Insts[i]; inst.Op != mir.OpLifetimeStart && inst.Op != mir.OpLifetimeEnd && test(l, inst) {
			return true
		}
	}
	return false
}

// usesFrame reports whether any of the instructions needs the frame, whatever its registers hold.
func (l *Layout) usesFrame(span mir.Span) bool {
	return l.anyInst(span, func(l *Layout, inst *mir.Inst) bool {
		operands := l.f.OperandsOf(inst)
		return inst.Flags&(mir.Call|mir.Exit) == mir.Call || inst.Op == mir.OpInlineAsm ||
			(mir.Touched(l.wrapper.set, operands)|l.f.WrittenBy(operands))&l.wrapper.guarded != 0 ||
			slices.ContainsFunc(operands, l.isOwnSlot)
	})
}

func (l *Layout) isOwnSlot(operand mir.Operand) bool {
	return operand.Kind == mir.KindSlot && l.f.Frame.Slots[operand.Value].Kind != mir.IncomingSlot
}

// findExposed marks the nodes that control can reach from one that takes an address in the frame.
func (l *Layout) findExposed() {
	w := &l.wrapper
	w.exposed = graph.Cleared(w.exposed, len(l.Nodes))
	for _, n := range w.graph.ReversePostorder() {
		if !w.exposed[n] && l.anyInst(l.Nodes[n].Insts, (*Layout).takesFrameAddress) {
			l.expose(n)
		}
	}
}

// expose marks the nodes that come after some others.
func (l *Layout) expose(nodes ...NodeID) {
	w := &l.wrapper
	for w.pending = append(w.pending[:0], nodes...); len(w.pending) > 0; {
		from := w.pending[len(w.pending)-1]
		w.pending = w.pending[:len(w.pending)-1]
		for _, to := range w.graph.Succs(from) {
			if !w.exposed[to] {
				w.exposed[to], w.pending = true, append(w.pending, to)
			}
		}
	}
}

// takesFrameAddress reports whether an instruction may leave the address of a slot, or the value of the
// stack or frame pointer, in a register or in memory.
func (l *Layout) takesFrameAddress(inst *mir.Inst) bool {
	if inst.Op == mir.OpSpill || inst.Op == mir.OpReload {
		return false
	}
	w := &l.wrapper
	for _, operand := range l.f.OperandsOf(inst) {
		if !l.isOwnSlot(operand) && (operand.Kind != mir.KindReserved || !w.guarded.Has(operand.UnitIn(w.set))) {
			continue
		}
		if operand.Flags&mir.InAddress == 0 || inst.Op < mc.FirstTargetOpcode || !w.set.Desc(inst.Op).Is(mc.MayLoad|mc.MayStore) {
			return true
		}
	}
	return false
}

// followsPointer reports whether an instruction may reach memory through a register. A return does not,
// and a tail call promises to leave its caller's frame alone.
func (l *Layout) followsPointer(inst *mir.Inst) bool {
	if inst.Op < mc.FirstTargetOpcode || inst.Flags&mir.Exit != 0 {
		return inst.Op == mir.OpTarget
	}
	if inst.Type == 0 && !l.wrapper.set.Desc(inst.Op).Is(mc.MayLoad|mc.MayStore|mc.SideEffects) {
		return false
	}
	operands := l.f.OperandsOf(inst)
	at := slices.IndexFunc(operands, func(o mir.Operand) bool { return o.Flags&mir.InAddress != 0 })
	return at < 0 || operands[at].IsReg() || operands[at+1].IsReg()
}
