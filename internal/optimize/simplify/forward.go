package simplify

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// search is one load's look back for the value that its location holds. It never passes the definition of the
// address, so each value in the address means the same all the way, even round a loop.
type search struct {
	round int32
	typ   *ir.Type
	// steps is what is left of the bound on the search.
	steps int
	// seen lists the blocks reached, and blocked those among them whose end does not have the value on every path.
	seen, blocked []*ir.Block
	scratch       access
	// spans is the method spansDeclaration. metRepeatedScope says that it was asked about one in a loop, and goesRound is its answer.
	spans                       func(*ir.Instruction) bool
	metRepeatedScope, goesRound bool
}

// mostSteps bounds the accesses and blocks that one search looks at.
const mostSteps = 160

// blockVisit is what a search found, looking back from the end of a block.
type blockVisit struct {
	round   int32
	outcome outcome
	// first is the predecessor of the load's block by way of which the search came.
	first *ir.Block
	// root and offset are the address there.
	root   *ir.Value
	offset int64
	source source
}

type outcome uint8

const (
	transparent outcome = iota // nothing there matters
	defined
	clobbered
)

// source is an instruction that shows what a location holds, and the location's offset in what it accesses.
type source struct {
	inst   *ir.Instruction
	offset int64
}

// examine says what one access means for a location.
func (m *memory) examine(a *access, l *analysis.Location) (outcome, source) {
	f, inst, own := m.w.f, a.inst, &a.location
	if inst.Block() == nil {
		return transparent, source{}
	} else if inst.Opcode() == ir.OpPhi {
		if own.Root == l.Root && own.Offset == l.Offset && inst.Type() == m.typ && a.isTrueFor(l) {
			return defined, source{inst: inst}
		}
		return transparent, source{}
	} else if own.Root != nil && (own.IsStale() || inst.Opcode() == ir.OpLoad && own.Access != inst) {
		m.describe(a, inst)
	}
	if own.Root == l.Root {
		if found := (source{inst, l.Offset - own.Offset}); m.supplies(a, l, found.offset) {
			return defined, found
		}
	}
	var effect ir.Access
	switch op := inst.Opcode(); {
	case op == ir.OpAlloca || op == ir.OpLoad && inst.Ordering() <= ir.Unordered:
	case own.Root == nil && !inst.IsCall():
		effect = f.Touches(inst, l)
	case analysis.IsBlockOperation(inst) || inst.IsLifetimeMarker():
		if f.MayOverlap(own, l) {
			effect = ir.AccessWrite
		}
	case inst.IsCall():
		effect = f.CallTouches(inst, &a.summary, l)
	default:
		effect = f.AccessTouches(own, l)
	}
	if effect&ir.AccessWrite != 0 && (own.Root == l.Root || !f.IsConstant(l)) {
		return clobbered, source{inst: inst}
	}
	return transparent, source{}
}

// supplies reports whether the value at l can be had from an access with the same root.
func (m *memory) supplies(a *access, l *analysis.Location, offset int64) bool {
	f, inst := m.w.f, a.inst
	switch inst.Opcode() {
	case ir.OpLoad, ir.OpStore:
		t := analysis.AccessedType(inst)
		return analysis.IsPlainAccess(inst) && a.location.Covers(l) && (t == m.typ || f.IsPlainBits(t) && f.IsPlainBits(m.typ))
	case ir.OpAlloca:
		return true
	case ir.OpCall, ir.OpInvoke:
		if !analysis.IsBlockOperation(inst) {
			return inst.IsLifetimeMarker() || a.summary.Library.Allocates()
		} else if !a.location.Covers(l) {
			return false
		} else if analysis.IsCopy(inst) {
			return m.copiedConstant(inst, offset) != nil
		}
		return f.IsPlainBits(m.typ) && (inst.Arg(1).IsConstant() || m.typ.IsInt() && m.typ.Bits() <= 64)
	}
	return false
}

func (m *memory) copiedConstant(copying *ir.Instruction, offset int64) *ir.Value {
	f := m.w.f
	root, start := analysis.StripOffsets(f.Layout, copying.Arg(1))
	if contents := f.Contents(root); contents != nil {
		return analysis.ReadConstant(f.Layout, contents, start+offset, m.typ)
	}
	return nil
}

// valueOf makes the value that a source shows, at the builder's place.
func (m *memory) valueOf(s source, load *ir.Instruction) *ir.Value {
	f, inst := m.w.f, s.inst
	switch op := inst.Opcode(); {
	case op == ir.OpPhi:
		return inst.AsValue()
	case op == ir.OpLoad && inst.Type() == m.typ:
		m.w.merge(inst, load)
		return inst.AsValue()
	case op == ir.OpLoad:
		if !inst.HasAttachment(ir.AttachNoUndef) {
			edit.DropValuePromises(inst)
		}
		edit.ShareTypeTag(inst, load)
		return f.ExtractBytes(inst.AsValue(), s.offset, m.typ)
	case op == ir.OpStore && inst.Operand(0).Type() == m.typ:
		return inst.Operand(0)
	case op == ir.OpStore:
		return f.ExtractBytes(inst.Operand(0), s.offset, m.typ)
	case analysis.IsCopy(inst):
		return m.copiedConstant(inst, s.offset)
	case analysis.IsBlockOperation(inst):
		return f.Repeat(inst.Arg(1), m.typ)
	case inst.IsCall() && !inst.IsLifetimeMarker() && f.Call(inst).Library.Name() == "calloc":
		return ir.Zero(m.typ)
	}
	return ir.Undef(m.typ)
}

// scanListed looks back through accesses that the walk has listed.
func (m *memory) scanListed(start, end int32, l *analysis.Location) (outcome, source) {
	for i := end - 1; i >= start; i-- {
		if m.steps--; m.steps < 0 {
			return clobbered, source{}
		}
		a := &m.accesses[i]
		if a.onlyReads && a.location.Root != l.Root {
			continue
		}
		if found, s := m.examine(a, l); found != transparent {
			return found, s
		}
	}
	return transparent, source{}
}

// scanBlock looks back from the end of a block, which the walk may not have reached yet.
func (m *memory) scanBlock(block *ir.Block, l *analysis.Location) (outcome, source) {
	if b := &m.blocks[block.ID()]; b.visited {
		return m.scanListed(b.start, b.end, l)
	}
	for inst := block.Last(); inst != nil; inst = inst.Prev() {
		if op := inst.Opcode(); analysis.IsComputation(op) || op == ir.OpPhi || op == ir.OpBr {
			continue
		} else if m.steps -= 2; m.steps < 0 {
			return clobbered, source{}
		} else if !m.describe(&m.scratch, inst) {
			continue
		}
		if found, s := m.examine(&m.scratch, l); found != transparent {
			return found, s
		}
	}
	return transparent, source{}
}

// isWrittenSince reports whether anything may have written to a location since an access in the current block.
func (m *memory) isWrittenSince(earlier *ir.Instruction, l *analysis.Location) bool {
	start := m.blocks[m.block.ID()].start
	for i := int32(len(m.accesses)) - 1; i >= start && int(i) >= len(m.accesses)-mostSteps; i-- {
		inst := m.accesses[i].inst
		if inst == earlier {
			return false
		} else if inst.Block() != nil && inst.Opcode() != ir.OpAlloca && m.w.f.Touches(inst, l)&ir.AccessWrite != 0 {
			break
		}
	}
	return true
}

// holds reports whether a location already has a value, by what the current block has done.
func (m *memory) holds(l *analysis.Location, v *ir.Value) bool {
	if *m.offsetsOf(l.Root)&offsetBits(l) == 0 {
		return false
	}
	untyped := *l // the store may give the memory a new type
	untyped.Access = nil
	m.typ, m.steps = v.Type(), mostSteps/4
	found, s := m.scanListed(m.blocks[m.block.ID()].start, int32(len(m.accesses)), &untyped)
	if found != defined || s.inst.AttachmentRef(ir.AttachTBAA) != l.Access.AttachmentRef(ir.AttachTBAA) && s.inst.HasAttachment(ir.AttachTBAA) {
		return false
	}
	switch inst := s.inst; {
	case inst.Opcode() == ir.OpStore:
		return ir.SameValue(inst.Operand(0), v)
	case inst.Intrinsic() == ir.IntrinsicMemset:
		return inst.Arg(1).IsZero() && v.IsZero()
	default:
		return inst.AsValue() == v
	}
}

// findValue returns what a load reads, if earlier accesses show that. Where they differ by path it makes phis.
func (m *memory) findValue(load *ir.Instruction, l *analysis.Location) *ir.Value {
	f, block := m.w.f, m.block
	translatable := edit.Made(l.Root, ir.OpPhi) != nil && l.Root.AsInstruction().Block() == block
	if *m.offsetsOf(l.Root)&offsetBits(l) == 0 && !translatable && (block.HasOneUse() || !m.w.cfg.IsLoopHeader(block)) {
		return nil
	}
	m.typ, m.steps = load.Type(), mostSteps
	switch found, s := m.scanListed(m.blocks[block.ID()].start, int32(len(m.accesses)), l); {
	case found == defined:
		return m.valueOf(s, load)
	case found == clobbered:
		return m.readCopySource(s.inst, load, l)
	case load.Type().IsAggregate() || m.w.Early:
		return nil
	}
	if !m.explore(l) {
		return nil
	}
	missing, ok := m.findMissing()
	if !ok {
		return nil
	}
	// One source that is reached on every path dominates the load.
	if only := m.soleSource(); missing == nil && only.inst != nil && only.inst != load {
		return m.valueOf(only, load)
	}
	m.repairer.Begin(f, m.typ)
	for _, b := range m.seen {
		switch visit := &m.blocks[b.ID()].visit; {
		case b == missing:
			f.B.SetInsertBefore(b.Last())
			reload := f.B.AlignedLoad(m.typ, f.B.PtrAdd(visit.root, visit.offset), load.Align()).AsInstruction()
			reload.SetAttachment(ir.AttachTBAA, load.AttachmentRef(ir.AttachTBAA))
			m.repairer.Define(b, reload.AsValue())
		case visit.outcome == defined:
			f.B.SetInsertBefore(b.Last())
			m.repairer.Define(b, m.valueOf(visit.source, load))
		}
	}
	value := m.repairer.OnEntry(block)
	load.ReplaceAllUsesWith(value)
	m.repairer.Finish()
	m.noteForwarded(load, value, l)
	return erased
}

// noteForwarded lists the phi that has replaced a load, or each later load of the location would make phis of its own.
// The phi's sources still make the load's promises, which a later load may not share.
func (m *memory) noteForwarded(load *ir.Instruction, value *ir.Value, l *analysis.Location) {
	if phi := edit.Made(value, ir.OpPhi); phi != nil && !edit.MayGivePoison(load) {
		place := analysis.Location{Root: l.Root, Offset: l.Offset}
		m.accesses = append(m.accesses, access{inst: phi, onlyReads: true, typeTag: load.AttachmentRef(ir.AttachTBAA), location: place})
		*m.offsetsOf(l.Root) |= offsetBits(l)
	}
}

// isTrueFor reports whether a phi may serve another load. If the load that it replaced was speculated, its !tbaa may be
// false, and the phi may then miss a store of another type.
func (a *access) isTrueFor(l *analysis.Location) bool {
	return a.typeTag == ir.MetadataRef{} || l.Access != nil && l.Access.AttachmentRef(ir.AttachTBAA) == a.typeTag
}

func (m *memory) soleSource() (only source) {
	for _, b := range m.seen {
		if visit := &m.blocks[b.ID()].visit; visit.outcome == defined {
			if only.inst != nil || !m.blocks[b.ID()].visited || !m.w.cfg.Dominates(b, m.block) {
				return source{}
			}
			only = visit.source
		}
	}
	return only
}

// readCopySource makes a load of what a memcpy wrote read the original instead, which may leave the copy dead.
func (m *memory) readCopySource(copying, load *ir.Instruction, l *analysis.Location) *ir.Value {
	f := m.w.f
	if copying == nil || !analysis.IsCopy(copying) || copying.Intrinsic() == ir.IntrinsicMemmove || !l.IsLocal() || copying.Arg(1).Type() != load.Pointer().Type() {
		return nil
	}
	written, read := f.Argument(copying, 0), f.Argument(copying, 1)
	offset := l.Offset - written.Offset
	read.Offset, read.Size = read.Offset+offset, l.Size
	if !written.Covers(l) || read.Object == l.Object || m.isWrittenSince(copying, &read) {
		return nil
	}
	return f.B.AlignedLoad(m.typ, f.Offset(copying.Arg(1), offset), analysis.AlignAt(edit.ArgumentAlign(copying, 1), offset))
}

// explore looks back through the blocks before the current one, as far as accesses that settle the location. It reports
// whether it found the value anywhere.
func (m *memory) explore(l *analysis.Location) bool {
	f, steps := m.w.f, m.steps
	f.Spans, m.metRepeatedScope, m.goesRound = m.spans, false, false
	found := m.scanPredecessors(l)
	// Each block is scanned once. If the search went round a loop, that scan stands for earlier iterations too.
	if found && m.metRepeatedScope && (m.w.cfg.IsLoopHeader(m.block) || slices.ContainsFunc(m.seen, m.w.cfg.IsLoopHeader)) {
		m.steps, m.goesRound = steps, true
		found = m.scanPredecessors(l)
	}
	f.Spans = nil
	return found
}

func (m *memory) spansDeclaration(declaration *ir.Instruction) bool {
	if cfg := m.w.cfg; !cfg.Cyclic() || cfg.LoopOf(declaration.Block()) == graph.NoLoop {
		return false
	}
	m.metRepeatedScope = true
	return m.goesRound
}

func (m *memory) scanPredecessors(l *analysis.Location) (found bool) {
	f := m.w.f
	m.round++
	m.seen, m.blocked = m.seen[:0], m.blocked[:0]
	if !m.enqueuePredecessors(m.block, nil, l.Root, l.Offset) {
		return false
	}
	for i := 0; i < len(m.seen); i++ {
		block := m.seen[i]
		visit, at := &m.blocks[block.ID()].visit, *l
		if visit.root != l.Root {
			at = f.Bytes(visit.root, l.Size)
			at.Access = l.Access
		}
		at.Offset = visit.offset
		visit.outcome, visit.source = m.scanBlock(block, &at)
		if visit.outcome == defined && visit.source.inst.Opcode().IsTerminator() {
			visit.outcome = clobbered
		}
		if visit.outcome == transparent && !m.enqueuePredecessors(block, visit.first, visit.root, visit.offset) {
			visit.outcome = clobbered
		}
		if m.steps < 0 {
			return false
		} else if visit.outcome == clobbered {
			// Most searches fail, and this shows it soonest.
			if m.blocked = append(m.blocked, block); !m.canReloadIn(visit.first) || m.blocks[m.blocked[0].ID()].visit.first != visit.first {
				return false
			}
		}
		found = found || visit.outcome == defined
	}
	return found
}

// enqueuePredecessors goes on from the start of a block, and reports whether the address has a meaning before it.
func (m *memory) enqueuePredecessors(block, first *ir.Block, root *ir.Value, offset int64) bool {
	definition := root.AsInstruction()
	if definition != nil && definition.Block() != block {
		definition = nil
	}
	if !block.HasUses() || definition != nil && definition.Opcode() != ir.OpPhi {
		return false
	}
	for pred := range block.Predecessors() {
		if m.steps -= 2; m.steps < 0 {
			return false
		}
		there, more := root, int64(0)
		if definition != nil {
			there, more = analysis.StripOffsets(m.w.f.Layout, definition.IncomingFor(pred))
		}
		switch visit := &m.blocks[pred.ID()].visit; {
		case visit.round != m.round:
			*visit = blockVisit{round: m.round, first: cmp.Or(first, pred), root: there, offset: offset + more}
			m.seen = append(m.seen, pred)
		case visit.root != there || visit.offset != offset+more:
			m.steps = -1 // one block cannot have two values
			return false
		}
	}
	return true
}

// findMissing returns the one predecessor of the current block that lacks the value, or nil if none does. It fails if more
// do, or if loading there would add a load to some path.
func (m *memory) findMissing() (missing *ir.Block, ok bool) {
	for i := 0; i < len(m.blocked); i++ {
		for next := range m.blocked[i].Successors() {
			if visit := &m.blocks[next.ID()].visit; visit.round == m.round && visit.outcome == transparent {
				if next == m.block {
					return nil, false
				}
				visit.outcome, m.blocked = clobbered, append(m.blocked, next)
			}
		}
	}
	for pred := range m.block.Predecessors() {
		if m.blocks[pred.ID()].visit.outcome == clobbered {
			if missing != nil || !m.canReloadIn(pred) {
				return nil, false
			}
			missing = pred
		}
	}
	return missing, true
}

// canReloadIn reports whether the load may be made at the end of a predecessor of its block instead.
func (m *memory) canReloadIn(pred *ir.Block) bool {
	return m.continues && !m.w.f.ForSize && !m.block.HasOneUse() &&
		m.blocks[pred.ID()].visited && pred.Last().Opcode() == ir.OpBr && !pred.Last().IsConditional()
}
