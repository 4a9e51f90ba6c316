package simplify

import (
	"math"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// memory lists the accesses that the walk has passed, so that a load can look back for its value.
type memory struct {
	w        *Walker
	accesses []access
	blocks   []blockMemory // by ID
	// block is the one being visited, and continues says that entering it leads to the instruction in hand for sure.
	block     *ir.Block
	continues bool
	// generation changes whenever memory may have.
	generation, generations int32
	// globalOffsets is valueState.offsets for globals, by a hash.
	globalOffsets [32]uint32

	// located saves locating the access in hand twice.
	located analysis.Location

	search
	repairer edit.Repairer
}

// access is an instruction that reads or writes memory, or that makes some. A phi stands for a load that it has replaced.
type access struct {
	inst *ir.Instruction
	// onlyReads says that it is a load that is not atomic, which matters only to a search with the same root.
	onlyReads bool
	// typeTag is the !tbaa of the load that a phi has replaced.
	typeTag ir.MetadataRef
	// location has no root for a call, unless that defines all of the location's bytes.
	location analysis.Location
	summary  analysis.Summary
}

type blockMemory struct {
	// start and end give its accesses, once it has been visited.
	start, end int32
	generation int32
	visited    bool
	visit      blockVisit
}

func (m *memory) begin(w *Walker) {
	m.w, m.accesses, m.blocks = w, m.accesses[:0], graph.Cleared(m.blocks, w.f.Body.NumBlockIDs())
	m.globalOffsets, m.generations, m.round, m.located.Access = [32]uint32{}, 0, 0, nil
	if m.spans == nil {
		m.spans = m.spansDeclaration
	}
}

func (m *memory) enter(block *ir.Block) {
	m.block, m.continues, m.blocks[block.ID()].start = block, true, int32(len(m.accesses))
	if pred := block.SolePredecessor(); pred != nil && m.blocks[pred.ID()].visited {
		m.generation = m.blocks[pred.ID()].generation
	} else {
		m.change()
	}
}

func (m *memory) change() {
	m.generations++
	m.generation = m.generations
}

func (m *memory) leave(block *ir.Block) {
	b := &m.blocks[block.ID()]
	b.end, b.generation, b.visited = int32(len(m.accesses)), m.generation, true
}

// describe fills in an access, and reports whether the instruction is one.
func (m *memory) describe(a *access, inst *ir.Instruction) bool {
	f := m.w.f
	a.inst, a.onlyReads = inst, inst.Opcode() == ir.OpLoad && inst.Ordering() == ir.NotAtomic
	switch inst.Opcode() {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		if m.located.Access == inst {
			a.location, m.located.Access = m.located, nil
		} else {
			f.LocateIn(&a.location, inst)
		}
	case ir.OpAlloca:
		a.location = f.Bytes(inst.AsValue(), analysis.Onward)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		switch a.summary = f.Call(inst); {
		case analysis.IsBlockOperation(inst):
			a.location = f.Argument(inst, 0)
		case inst.IsLifetimeMarker():
			a.location = f.Bytes(inst.Arg(0), analysis.Onward)
		case a.summary.Library.Allocates():
			a.location = f.Bytes(inst.AsValue(), analysis.Onward)
		default:
			a.location.Root = nil
			return a.summary.Memory.With(ir.MemoryInaccessible, ir.AccessNone).MayWrite() || a.summary.Traits&(analysis.ReturnsTwice|analysis.Convergent) != 0 ||
				inst.Intrinsic() == ir.IntrinsicStackRestore
		}
	default:
		a.location.Root = nil
		return inst.MemoryEffects().MayWrite()
	}
	return true
}

// note adds an instruction that stays. It reports whether that is a call whose result depends only on its
// arguments and on memory of the generation that it returns.
func (m *memory) note(inst *ir.Instruction) (generation int32, pure bool) {
	a := graph.Extend(&m.accesses)
	if !m.describe(a, inst) {
		m.accesses = m.accesses[:len(m.accesses)-1]
	} else if l := &a.location; l.Root != nil {
		*m.offsetsOf(l.Root) |= offsetBits(l)
	}
	switch op := inst.Opcode(); {
	case inst.IsCall():
		s := &a.summary
		if s.Traits.Has(analysis.ReturnsNonNull) && inst.Type().IsPointer() {
			m.w.state(inst.AsValue()).facts = analysis.Unsigned(1, math.MaxUint64, 64)
		}
		m.continues = m.continues && s.Traits.Has(analysis.NoUnwind|analysis.WillReturn)
		if s.Memory.MayWrite() {
			m.change()
		} else if s.Memory != 0 {
			generation = m.generation
		}
		return generation, op == ir.OpCall && !s.Memory.MayWrite() && inst.HasUses() && inst.TailKind() != ir.MustTail &&
			s.Traits&(analysis.Convergent|analysis.ReturnsTwice|analysis.ReturnsFresh) == 0 && inst.Callee().AsInlineAsm() == nil
	case op == ir.OpLoad && analysis.IsPlainAccess(inst), op == ir.OpAlloca:
	default:
		m.continues = m.continues && !inst.IsVolatile()
		m.change()
	}
	return 0, false
}

// offsetsOf returns the filter that saves searching for a load that nothing before it could supply.
func (m *memory) offsetsOf(root *ir.Value) *uint32 {
	if root.IsLocal() {
		return &m.w.state(root).offsets
	}
	return &m.globalOffsets[uint(root.ID())%uint(len(m.globalOffsets))]
}

func offsetBits(l *analysis.Location) uint32 {
	const unit = 4
	if l.Size > 31*unit || l.Size < 0 {
		return ^uint32(0)
	}
	first, last := l.Offset/unit, (l.Offset+max(l.Size, 1)-1)/unit
	run := (uint64(1)<<uint(last-first+1) - 1) << uint(first&31)
	return uint32(run | run>>32)
}

func (w *Walker) simplifyLoad(load *ir.Instruction) *ir.Value {
	f := w.f
	if !analysis.IsPlainAccess(load) {
		return nil
	}
	var l analysis.Location
	f.LocateIn(&l, load)
	if contents := f.Contents(l.Root); contents != nil {
		if v := analysis.ReadConstant(f.Layout, contents, l.Offset, load.Type()); v != nil {
			w.Devirtualized = w.Devirtualized || v.Kind() == ir.KindFunction
			return v
		}
	} else if contents = f.Contents(l.Object); contents != nil && contents.Kind() == ir.KindZero && load.Type().Kind() != ir.TypeScalableVector {
		return ir.Zero(load.Type())
	}
	if edit.IsSmallAggregate(load.Type()) {
		f.SplitAccess(load)
		return load.AsValue()
	}
	if w.ruleOutNull(load) {
		return load.AsValue()
	} else if v := w.loadEachWay(load, &l); v != nil {
		return v
	}
	v := w.memory.findValue(load, &l)
	if v == nil {
		w.learnAccessed(&l)
	} else if v.Kind() == ir.KindFunction {
		w.Devirtualized = true
	}
	return v
}

// learnAccessed notes that a pointer is not null, since memory has been reached through it.
func (w *Walker) learnAccessed(l *analysis.Location) {
	const firstPage = 4096
	w.memory.located = *l
	if l.Root.IsLocal() && !l.Root.HasOneUse() && !l.IsLocal() && uint64(l.Offset) < firstPage && analysis.NullIsInvalid(l.Root.Type(), w.f.Body) {
		gep := edit.Made(l.Access.Pointer(), ir.OpGetElementPtr)
		var facts analysis.Facts
		if known := w.Look(l.Root, &facts); !known.IsNonZero() && (l.Offset == 0 || gep != nil && gep.Pointer() == l.Root && gep.Flags().Has(ir.FlagInBounds)) {
			facts = *known
			facts.UMin = 1
			w.push(l.Root, &facts, 0, nil)
		}
	}
}

// ruleOutNull decides the condition of a select that gives a load either null or an address, which is what is left of an
// unchecked unwrap. The condition's other users gain too, if the load is sure to follow it.
func (w *Walker) ruleOutNull(load *ir.Instruction) bool {
	const farthest = 16
	choice := edit.Made(load.Pointer(), ir.OpSelect)
	if choice == nil || choice.Operand(1).IsZero() == choice.Operand(2).IsZero() || !analysis.NullIsInvalid(choice.Type(), w.f.Body) {
		return false
	}
	holds := choice.Operand(2).IsZero()
	address := choice.Operand(2)
	if holds {
		address = choice.Operand(1)
	}
	load.SetOperand(0, address)
	for inst, n := load.Prev(), 0; inst != nil && n < farthest && w.f.Continues(inst); inst, n = inst.Prev(), n+1 {
		if inst.AsValue() == choice.Condition() {
			inst.ReplaceAllUsesWith(ir.ConstBool(holds))
			w.Postponed = true // the users that the walk has passed
			break
		}
	}
	return true
}

// loadEachWay turns a load through a choice of variables into a choice of loads, which frees the variables from memory.
// It is how std::min and its like come out.
func (w *Walker) loadEachWay(load *ir.Instruction, l *analysis.Location) *ir.Value {
	if edit.Made(l.Root, ir.OpSelect) == nil || l.Offset < 0 || w.f.Sanitized || !w.memory.isReadable(l.Root, l.Offset, l.Size, 0) {
		return nil
	}
	return w.loadThrough(l.Root, l.Offset, load)
}

// loadThrough loads from each pointer that some selects choose among. All go at once, since a select of poison is no address.
func (w *Walker) loadThrough(pointer *ir.Value, offset int64, load *ir.Instruction) *ir.Value {
	f := w.f
	if choice := edit.Made(pointer, ir.OpSelect); choice != nil {
		return f.B.Select(choice.Condition(), w.loadThrough(choice.Operand(1), offset, load), w.loadThrough(choice.Operand(2), offset, load))
	}
	align := analysis.AlignAt(pointer.PointerAlignment(f.Layout), offset)
	if earlier := w.memory.lastAccess(pointer); earlier != nil && offset == 0 {
		align = max(align, earlier.Align())
	}
	one := f.B.AlignedLoad(load.Type(), f.Offset(pointer, offset), min(align, load.Align()))
	one.AsInstruction().SetAttachment(ir.AttachTBAA, load.AttachmentRef(ir.AttachTBAA))
	return one
}

// isReadable reports whether loading some bytes here cannot fault: they always exist, or the block has just accessed them.
func (m *memory) isReadable(pointer *ir.Value, offset, size int64, depth int) bool {
	const deepest = 3
	if choice := edit.Made(pointer, ir.OpSelect); choice != nil {
		return depth < deepest && m.isReadable(choice.Operand(1), offset, size, depth+1) && m.isReadable(choice.Operand(2), offset, size, depth+1)
	} else if m.w.f.IsDereferenceable(pointer, offset+size, 1) {
		return true
	}
	earlier := m.lastAccess(pointer)
	return earlier != nil && offset+size <= m.w.f.Layout.StoreSize(analysis.AccessedType(earlier))
}

// lastAccess returns a plain access of the pointer in this block, since which nothing can have freed the memory, or nil.
func (m *memory) lastAccess(pointer *ir.Value) *ir.Instruction {
	const mostAccesses = 16
	for i, first := len(m.accesses)-1, max(int(m.blocks[m.block.ID()].start), len(m.accesses)-mostAccesses); i >= first; i-- {
		switch inst := m.accesses[i].inst; {
		case inst.Block() == nil || inst.Opcode() == ir.OpPhi || inst.IsLifetimeMarker(): // a dead variable can still be read
		case !analysis.IsPlainAccess(inst):
			return nil
		case inst.Pointer() == pointer:
			return inst
		}
	}
	return nil
}

func (w *Walker) simplifyStore(store *ir.Instruction) *ir.Value {
	f, v := w.f, store.Operand(0)
	if !analysis.IsPlainAccess(store) {
		return nil
	} else if v.IsUndefOrPoison() {
		return erased
	} else if v.Type().IsAggregate() {
		return w.storeAggregate(store)
	}
	var l analysis.Location
	f.LocateIn(&l, store)
	if g := l.Object.AsVariable(); g != nil && f.Program != nil && f.Program.Variable(g)&(analysis.NeverRead|analysis.NeverWritten) != 0 {
		return erased
	}
	if cast := edit.Made(v, ir.OpBitCast); cast != nil && f.IsPlainBits(cast.Operand(0).Type()) && f.IsPlainBits(v.Type()) && v.HasOneUse() {
		store.SetOperand(0, cast.Operand(0))
		w.erase(cast)
		return store.AsValue()
	}
	if (v.IsConstant() || edit.Made(v, ir.OpLoad) != nil) && w.memory.holds(&l, v) {
		return erased
	}
	w.learnAccessed(&l)
	return nil
}

func (w *Walker) storeAggregate(store *ir.Instruction) *ir.Value {
	f, v := w.f, store.Operand(0)
	if edit.IsSmallAggregate(v.Type()) {
		f.SplitAccess(store)
		if whole := edit.Made(v, ir.OpInsertValue); whole != nil && !v.HasUses() {
			w.erase(whole)
		}
		return store.AsValue()
	}
	size := f.B.Int(ir.I64, f.Layout.StoreSize(v.Type()))
	if v.IsZero() {
		f.Fill(store.Pointer(), store.Align(), ir.Zero(ir.I8), size)
		return erased
	}
	load := edit.Made(v, ir.OpLoad)
	if load == nil || !analysis.IsPlainAccess(load) || load.Block() != store.Block() {
		return nil
	}
	if source := f.Locate(load); w.memory.isWrittenSince(load, &source) {
		return nil
	}
	f.Copy(ir.IntrinsicMemmove, store.Pointer(), store.Align(), load.Pointer(), load.Align(), size)
	return erased
}

// simplifyAlloca gives an array of constant length a type of its own.
func (w *Walker) simplifyAlloca(alloca *ir.Instruction) *ir.Value {
	count, ok := alloca.Operand(0).UintValue()
	if _, sized := alloca.AllocationSize(w.f.Layout); ok && sized && count != 1 {
		alloca.SetSourceType(ir.ArrayType(int(count), alloca.SourceType()))
		alloca.SetOperand(0, w.f.B.Int(ir.I32, 1))
	}
	return nil
}
