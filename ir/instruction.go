package ir

import "math/bits"

// An Instruction is an operation in a block. As a value it stands for its result.
//
// Operands are in the order of the text form, with these points to note:
//
//	store             value, pointer
//	alloca            count (a constant 1 if the text gives none)
//	br                target; or condition, true target, false target
//	switch            value, default, then a value and a target for each case
//	phi               the incoming values; the blocks are not operands
//	shufflevector     the two vectors; the mask is not an operand
//	call              arguments, bundle operands, callee
//	invoke            arguments, bundle operands, normal target, unwind target, callee
//	callbr            arguments, bundle operands, default target, indirect targets, callee
//	landingpad        the clauses; one of array type is a filter
//	catchpad          arguments, parent (and so for cleanuppad)
//	catchswitch       parent, the unwind target if it has FlagUnwindDest, handlers
type Instruction struct {
	User
	next        *Instruction
	block       *Block
	prev        *Instruction
	body        *Body
	attachments *attachment
	instructionFields
}

// instructionFields are those that a copy of the instruction takes as they are.
type instructionFields struct {
	aux      *Type // the source type or function type
	attrs    *AttributeList
	pos      Pos
	flags    Flags
	callConv CallConv
	alignLog uint8 // the alignment's length in bits; 0 for none
	ordering Ordering
	failure  Ordering
}

// instructionDetail holds what most instructions do without.
type instructionDetail struct {
	blocks  []*Block
	ints    []int32
	bundles []Bundle
	scope   string
	records *DebugRecord
	newest  *DebugRecord // the last of records
}

// detail returns nil if the instruction has none.
func (inst *Instruction) detail() *instructionDetail {
	if inst.extra == nil {
		return nil
	}
	return inst.extra.detail
}

func (inst *Instruction) edit() *instructionDetail {
	extra := inst.editExtra()
	if extra.detail == nil {
		extra.detail = inst.body.details.one()
	}
	return extra.detail
}

// Opcode returns the operation.
func (inst *Instruction) Opcode() Opcode { return inst.op }

// SetOpcode changes the operation to another with the same form of operands.
func (inst *Instruction) SetOpcode(op Opcode) { inst.op = op }

// SetType changes the type of the result in place. The caller must keep its users well typed.
func (inst *Instruction) SetType(t *Type) {
	inst.typ = t
	inst.body.noteType(t)
	for use := inst.uses; use != nil; use = use.next {
		use.user.state &^= operandSummary
	}
}

// hasSimpleOperands reports whether it is known, without looking, that every operand is a block or has one of
// the types i8, i16, i32, i64, ptr, float and double, and that none is a constant made of other constants.
func (inst *Instruction) hasSimpleOperands() bool { return inst.state&simpleOperands != 0 }

// Block returns the block that holds the instruction, or nil.
func (inst *Instruction) Block() *Block { return inst.block }

// Body returns the body that the instruction belongs to.
func (inst *Instruction) Body() *Body { return inst.body }

// Next returns the following instruction in the block, or nil.
func (inst *Instruction) Next() *Instruction { return inst.next }

// Prev returns the preceding instruction in the block, or nil.
func (inst *Instruction) Prev() *Instruction { return inst.prev }

// Pos returns where the instruction was written.
func (inst *Instruction) Pos() Pos { return inst.pos }

// SetPos records where the instruction was written.
func (inst *Instruction) SetPos(pos Pos) { inst.pos = pos }

// Errorf returns an error at the instruction that names its function.
func (inst *Instruction) Errorf(format string, args ...any) *Error {
	return inst.body.function.errorAt(inst.pos, format, args...)
}

// Flags returns the instruction's flags.
func (inst *Instruction) Flags() Flags { return inst.flags }

// SetFlags replaces the instruction's flags.
func (inst *Instruction) SetFlags(flags Flags) { inst.flags = flags }

// IsVolatile reports whether a memory operation is volatile.
func (inst *Instruction) IsVolatile() bool { return inst.flags&FlagVolatile != 0 }

// Predicate returns a comparison's predicate.
func (inst *Instruction) Predicate() Predicate { return Predicate(inst.sub) }

// SetPredicate changes a comparison's predicate.
func (inst *Instruction) SetPredicate(p Predicate) { inst.sub = uint8(p) }

// AtomicOp returns the operation of an atomicrmw.
func (inst *Instruction) AtomicOp() AtomicOp { return AtomicOp(inst.sub) }

// SetAtomicOp changes the operation of an atomicrmw.
func (inst *Instruction) SetAtomicOp(op AtomicOp) { inst.sub = uint8(op) }

// Align returns the alignment in bytes of an alloca or memory operation. The readers and the builder always set it.
func (inst *Instruction) Align() int { return 1 << inst.alignLog >> 1 }

// SetAlign sets the alignment, which must be a power of two.
func (inst *Instruction) SetAlign(align int) { inst.alignLog = uint8(bits.Len(uint(align))) }

// Ordering returns a memory operation's ordering; for cmpxchg, that on success.
func (inst *Instruction) Ordering() Ordering { return inst.ordering }

// SetOrdering sets a memory operation's ordering.
func (inst *Instruction) SetOrdering(o Ordering) { inst.ordering = o }

// FailureOrdering returns the ordering of a cmpxchg that fails.
func (inst *Instruction) FailureOrdering() Ordering { return inst.failure }

// SetFailureOrdering sets the ordering of a cmpxchg that fails.
func (inst *Instruction) SetFailureOrdering(o Ordering) { inst.failure = o }

// SyncScope returns an atomic operation's scope, such as "singlethread". That of the whole system is "".
func (inst *Instruction) SyncScope() string {
	if inst.detail() == nil {
		return ""
	}
	return inst.detail().scope
}

// SetSyncScope sets an atomic operation's scope.
func (inst *Instruction) SetSyncScope(scope string) {
	if scope != inst.SyncScope() {
		inst.edit().scope = scope
	}
}

// SourceType returns the type that a getelementptr indexes into, or that an alloca allocates.
func (inst *Instruction) SourceType() *Type { return inst.aux }

// SetSourceType sets the type that a getelementptr indexes into, or that an alloca allocates.
func (inst *Instruction) SetSourceType(t *Type) { inst.aux = t }

// Indices returns the indices of an extractvalue or insertvalue, which the caller must not change.
func (inst *Instruction) Indices() []int32 { return inst.extra.detail.ints }

// SetIndices copies in the indices of an extractvalue or insertvalue.
func (inst *Instruction) SetIndices(indices []int32) {
	own := inst.body.ints.many(len(indices))
	copy(own, indices)
	inst.edit().ints = own
}

// Mask returns a shufflevector's mask, with -1 for a poison lane. The caller must not change it.
func (inst *Instruction) Mask() []int32 { return inst.extra.detail.ints }

// SetMask copies in a shufflevector's mask.
func (inst *Instruction) SetMask(mask []int32) { inst.SetIndices(mask) }

// Pointer returns the address operand of a load, store, atomicrmw, cmpxchg or getelementptr.
func (inst *Instruction) Pointer() *Value {
	if inst.op == OpStore {
		return inst.ops[1].value
	}
	return inst.ops[0].value
}

// InsertBefore moves the instruction to just before next, from wherever it is.
func (inst *Instruction) InsertBefore(next *Instruction) { next.block.insert(inst, next) }

// InsertAfter moves the instruction to just after prev, from wherever it is.
func (inst *Instruction) InsertAfter(prev *Instruction) {
	if inst != prev {
		prev.block.insert(inst, prev.next)
	}
}

// Remove takes the instruction out of its block, and keeps its operands so that it can be put elsewhere.
// Its debug records stay behind, with the following instruction.
func (inst *Instruction) Remove() {
	b := inst.block
	if b == nil {
		return
	}
	if inst.prev == nil {
		b.first = inst.next
	} else {
		inst.prev.next = inst.next
	}
	if inst.next == nil {
		if b.last = inst.prev; b.last != nil && b.last.op.IsTerminator() {
			b.last.TakeDebugRecords(inst) // it has taken this terminator's place
		}
	} else {
		inst.next.prev = inst.prev
		inst.next.TakeDebugRecords(inst)
	}
	inst.block, inst.prev, inst.next = nil, nil, nil
}

// Erase removes the instruction for good and drops its operands. Its own uses must be gone, or go next.
func (inst *Instruction) Erase() {
	inst.notifyErased()
	inst.Remove()
	inst.DropAllReferences()
	inst.body.names.remove(&inst.Value)
}

// AddOperand appends an operand: a landingpad's clause, an indirectbr's target or a catchswitch's handler.
// Phis and switches have [Instruction.AddIncoming] and [Instruction.AddCase].
func (inst *Instruction) AddOperand(v *Value) {
	n := len(inst.ops)
	if n == cap(inst.ops) {
		inst.moveOperands(inst.body.uses.many(max(2*n, 2)))
	}
	inst.ops = inst.ops[:n+1]
	inst.ops[n].user = &inst.User
	inst.ops[n].Set(v)
}

// RemoveOperand removes one of the operands that [Instruction.AddOperand] can add, keeping the order of the rest.
func (inst *Instruction) RemoveOperand(i int) { inst.removeOperands(i, 1) }

// NumIncoming returns the number of a phi's entries.
func (inst *Instruction) NumIncoming() int { return len(inst.ops) }

// IncomingValue returns the value of a phi's entry i.
func (inst *Instruction) IncomingValue(i int) *Value { return inst.ops[i].value }

// IncomingBlock returns the predecessor of a phi's entry i.
func (inst *Instruction) IncomingBlock(i int) *Block { return inst.extra.detail.blocks[i] }

// SetIncomingBlock changes the predecessor of a phi's entry i.
func (inst *Instruction) SetIncomingBlock(i int, block *Block) { inst.extra.detail.blocks[i] = block }

// IncomingFor returns the value that a phi takes from a predecessor, or nil. It searches the entries.
func (inst *Instruction) IncomingFor(block *Block) *Value {
	for i, b := range inst.extra.detail.blocks {
		if b == block {
			return inst.ops[i].value
		}
	}
	return nil
}

// AddIncoming appends an entry to a phi.
func (inst *Instruction) AddIncoming(v *Value, block *Block) {
	inst.AddOperand(v)
	d := inst.detail()
	if len(d.blocks) == cap(d.blocks) {
		d.blocks = append(inst.body.blockLists.many(cap(inst.ops))[:0], d.blocks...)
	}
	d.blocks = append(d.blocks, block)
}

// RemoveIncoming removes a phi's entry i, keeping the order of the rest.
func (inst *Instruction) RemoveIncoming(i int) {
	inst.removeOperands(i, 1)
	inst.extra.detail.blocks = append(inst.extra.detail.blocks[:i], inst.extra.detail.blocks[i+1:]...)
}

// RemoveIncomingIf removes the entries of a phi that pass the test, in one pass, keeping the order of the rest.
func (inst *Instruction) RemoveIncomingIf(test func(*Value, *Block) bool) {
	blocks, kept := inst.extra.detail.blocks, 0
	for i, block := range blocks {
		if v := inst.ops[i].value; !test(v, block) {
			if kept < i {
				inst.ops[kept].Set(v)
				blocks[kept] = block
			}
			kept++
		}
	}
	inst.removeOperands(kept, len(blocks)-kept)
	inst.extra.detail.blocks = blocks[:kept]
}

// IsConditional reports whether the instruction is a br with a condition.
func (inst *Instruction) IsConditional() bool { return inst.op == OpBr && len(inst.ops) == 3 }

// Condition returns the first operand of a conditional br, a switch or a select.
func (inst *Instruction) Condition() *Value { return inst.ops[0].value }

// DefaultBlock returns a switch's default target.
func (inst *Instruction) DefaultBlock() *Block { return inst.ops[1].value.AsBlock() }

// NumCases returns the number of a switch's cases, not counting the default.
func (inst *Instruction) NumCases() int { return len(inst.ops)/2 - 1 }

// CaseValue returns the constant of a switch's case i.
func (inst *Instruction) CaseValue(i int) *Value { return inst.ops[2*i+2].value }

// CaseBlock returns the target of a switch's case i, which is successor i+1.
func (inst *Instruction) CaseBlock(i int) *Block { return inst.ops[2*i+3].value.AsBlock() }

// AddCase appends a case to a switch.
func (inst *Instruction) AddCase(v *Value, target *Block) {
	inst.AddOperand(v)
	inst.AddOperand(blockOperand(target))
}

// RemoveCase removes a switch's case i, keeping the order of the rest.
func (inst *Instruction) RemoveCase(i int) { inst.removeOperands(2*i+2, 2) }

// NumSuccessors returns the number of edges that leave a terminator, and 0 for any other instruction.
func (inst *Instruction) NumSuccessors() int {
	if inst.op == OpBr {
		return (len(inst.ops) + 1) / 2
	}
	return inst.numOtherSuccessors()
}

func (inst *Instruction) numOtherSuccessors() int {
	switch inst.op {
	case OpSwitch:
		return len(inst.ops) / 2
	case OpIndirectBr, OpCatchSwitch, OpCatchRet, OpCleanupRet:
		return len(inst.ops) - 1
	case OpInvoke:
		return 2
	case OpCallBr:
		return inst.numCallBrTargets()
	}
	return 0
}

func (inst *Instruction) numCallBrTargets() int {
	n := 0
	for i := len(inst.ops) - 2; i >= 0 && inst.ops[i].value != nil && inst.ops[i].value.kind == KindBlock; i-- {
		n++
	}
	return n
}

func (inst *Instruction) successorUse(i int) *Use {
	switch inst.op {
	case OpBr:
		return &inst.ops[len(inst.ops)/2+i]
	case OpSwitch:
		return &inst.ops[2*i+1]
	case OpInvoke:
		return &inst.ops[len(inst.ops)-3+i]
	case OpCallBr:
		return &inst.ops[len(inst.ops)-1-inst.numCallBrTargets()+i]
	}
	return &inst.ops[i+1]
}

// Successor returns the target of edge i. The true target, the default and the normal target come first.
func (inst *Instruction) Successor(i int) *Block { return inst.successorUse(i).value.AsBlock() }

// SetSuccessor changes the target of edge i. It does not update phis.
func (inst *Instruction) SetSuccessor(i int, target *Block) {
	inst.successorUse(i).Set(blockOperand(target))
}
