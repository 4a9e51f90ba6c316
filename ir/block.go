package ir

import (
	"iter"
	"sync/atomic"
)

// A Block is a list of instructions that ends in a terminator. Its uses are the edges that lead to it.
type Block struct {
	Value
	body        *Body
	first, last *Instruction
	prev, next  *Block
	address     *Constant
	index       int32 // -1 while it has no place
	marked      bool  // scratch for replaceInSuccessorPhis
}

// Body returns the body that the block belongs to.
func (b *Block) Body() *Body { return b.body }

// Index returns the block's position in [Body.Blocks], or -1 if it has none.
func (b *Block) Index() int {
	if atomic.LoadUint32(&b.body.stale.set) != 0 {
		b.body.refreshOrder()
	}
	return int(b.index)
}

// Next returns the following block, or nil.
func (b *Block) Next() *Block { return b.next }

// Prev returns the preceding block, or nil.
func (b *Block) Prev() *Block { return b.prev }

// First returns the first instruction, or nil.
func (b *Block) First() *Instruction { return b.first }

// Last returns the last instruction, or nil.
func (b *Block) Last() *Instruction { return b.last }

// Terminator returns the last instruction if it is a terminator, or nil.
func (b *Block) Terminator() *Instruction {
	if b.last != nil && b.last.op.IsTerminator() {
		return b.last
	}
	return nil
}

// FirstNonPhi returns the first instruction after the phis, or nil.
func (b *Block) FirstNonPhi() *Instruction {
	inst := b.first
	for inst != nil && inst.op == OpPhi {
		inst = inst.next
	}
	return inst
}

// IsLandingPad reports whether the block starts, after its phis, with a landingpad.
func (b *Block) IsLandingPad() bool {
	inst := b.FirstNonPhi()
	return inst != nil && inst.op == OpLandingPad
}

// Instructions iterates over the block. The loop may erase or move the current instruction.
func (b *Block) Instructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for inst := b.first; inst != nil; {
			next := inst.next
			if !yield(inst) {
				return
			}
			inst = next
		}
	}
}

// Phis iterates over the block's phis. The loop may erase the current one.
func (b *Block) Phis() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for inst := range b.Instructions() {
			if inst.op != OpPhi || !yield(inst) {
				return
			}
		}
	}
}

// Predecessors iterates over the blocks that lead here, once for each edge.
func (b *Block) Predecessors() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for use := range b.Uses() {
			inst := use.user.AsInstruction()
			if inst != nil && inst.block != nil && inst.op.IsTerminator() && !yield(inst.block) {
				return
			}
		}
	}
}

// SolePredecessor returns the block that the only edge into b comes from, or nil if there are none or several.
func (b *Block) SolePredecessor() *Block {
	if !b.HasOneUse() {
		return nil
	}
	return b.uses.Block()
}

// Successors iterates over the blocks that this one leads to, once for each edge.
func (b *Block) Successors() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		if last := b.last; last != nil {
			for i := range last.NumSuccessors() {
				if !yield(last.Successor(i)) {
					return
				}
			}
		}
	}
}

// Append moves inst to the end of the block.
func (b *Block) Append(inst *Instruction) { b.insert(inst, nil) }

// insert moves inst before next, or to the end if next is nil.
func (b *Block) insert(inst, next *Instruction) {
	inst.state &^= settled
	if inst.block != nil {
		if inst == next {
			return
		}
		inst.Remove()
	}
	inst.block, inst.next = b, next
	if next == nil {
		inst.prev, b.last = b.last, inst
	} else {
		inst.prev, next.prev = next.prev, inst
	}
	if inst.prev == nil {
		b.first = inst
	} else {
		inst.prev.next = inst
	}
	if b.body.names != nil {
		b.body.keepNameUnique(&inst.Value)
	}
}

// TakeInstructions moves all of from's instructions, with their debug records, to the end of b. It does not update phis.
func (b *Block) TakeInstructions(from *Block) {
	if from == b || from.first == nil {
		return
	}
	for inst := from.first; inst != nil; inst = inst.next {
		inst.block = b
	}
	if from.first.prev = b.last; b.last == nil {
		b.first = from.first
	} else {
		b.last.next = from.first
	}
	b.last, from.first, from.last = from.last, nil, nil
}

// MoveAfter places the block after prev, or at the start of the body if prev is nil.
func (b *Block) MoveAfter(prev *Block) {
	if b == prev {
		return
	}
	b.unplace()
	body := b.body
	b.prev, b.index = prev, int32(len(body.order))
	if prev == nil {
		b.next, body.first = body.first, b
	} else {
		b.next, prev.next = prev.next, b
	}
	if b.next == nil {
		body.last = b
		body.order = append(body.order, b)
	} else {
		b.next.prev = b
		body.stale.mark()
	}
	body.keepNameUnique(&b.Value)
}

// MoveBefore places the block before next.
func (b *Block) MoveBefore(next *Block) {
	if b != next {
		b.MoveAfter(next.prev)
	}
}

func (b *Block) unplace() {
	if b.index < 0 {
		return
	}
	if b.prev == nil {
		b.body.first = b.next
	} else {
		b.prev.next = b.next
	}
	if b.next == nil {
		b.body.last = b.prev
	} else {
		b.next.prev = b.prev
	}
	b.prev, b.next, b.index = nil, nil, -1
	b.body.stale.mark()
}

// Erase removes the block and its instructions from the body. It leaves the edges that lead
// to it, and its entries in other blocks' phis, to the caller.
func (b *Block) Erase() {
	for b.last != nil {
		b.last.Erase()
	}
	if b.address != nil && b.body.resident {
		// The address of a block that is gone is only known not to be null.
		b.address.ReplaceAllUsesWith(ConstExpr(OpIntToPtr, b.address.typ, 0, ConstInt(I32, 1)))
		b.address.detail.block = nil
	}
	b.notifyErased()
	b.body.names.remove(&b.Value)
	b.unplace()
}

// SplitBefore moves inst and all that follows it to a new block, placed after b, and
// ends b with a branch to it. The successors' phis are updated.
func (b *Block) SplitBefore(inst *Instruction) *Block {
	tail := b.body.NewBlock()
	tail.MoveAfter(b)
	tail.first, tail.last, b.last = inst, b.last, inst.prev
	if inst.prev == nil {
		b.first = nil
	} else {
		inst.prev.next, inst.prev = nil, nil
	}
	for moved := inst; moved != nil; moved = moved.next {
		moved.block = tail
	}
	tail.replaceInSuccessorPhis(b, tail)
	branch := b.body.NewInstruction(OpBr, Void, 1)
	branch.SetOperand(0, &tail.Value)
	branch.CopyLocation(inst)
	b.Append(branch)
	return tail
}

func (b *Block) replaceInSuccessorPhis(from, to *Block) {
	// A switch may have many edges to one block.
	for successor := range b.Successors() {
		if !successor.marked {
			successor.marked = true
			successor.ReplacePhiPredecessor(from, to)
		}
	}
	for successor := range b.Successors() {
		successor.marked = false
	}
}

// ReplacePhiPredecessor makes the entries for from in the block's phis be for to.
func (b *Block) ReplacePhiPredecessor(from, to *Block) {
	for phi := range b.Phis() {
		for i, block := range phi.extra.detail.blocks {
			if block == from {
				phi.extra.detail.blocks[i] = to
			}
		}
	}
}

// Address returns the block's blockaddress constant, or nil if its address is not taken.
func (b *Block) Address() *Constant { return b.address }

// TakeAddress returns the blockaddress constant of a block in a resident body, making it if need be.
func (b *Block) TakeAddress() *Value {
	if b.address == nil {
		b.SetAddress(b.body.function.NewBlockAddress())
	}
	return &b.address.Value
}

// SetAddress says that a constant from [Function.NewBlockAddress] names this block.
func (b *Block) SetAddress(address *Constant) {
	b.address = address
	if b.body.resident && address != nil {
		address.detail.block = b
	}
}

// NewBlockAddress makes the blockaddress constant for a block that may not have been read yet.
// A reader makes one for each such block with the skeleton, and calls [Block.SetAddress] when it reads the body.
func (f *Function) NewBlockAddress() *Constant {
	c := newConstant(KindBlockAddress, f.typ, &f.Value)
	c.bits, c.detail = uint64(len(f.blockAddresses)), &constantDetail{}
	f.blockAddresses = append(f.blockAddresses, c)
	return c
}

// BlockAddresses returns one constant for each block whose address is taken. It needs no body.
func (f *Function) BlockAddresses() []*Constant { return f.blockAddresses }

// BlockAddress returns the function of a blockaddress constant, and the constant's index in its
// [Function.BlockAddresses]. In any body of that function, [Block.Address] of the block is c.
func (c *Constant) BlockAddress() (fn *Function, index int) {
	return c.ops[0].value.AsFunction(), int(c.bits)
}

// Block returns the block of a blockaddress constant, or nil if its function's body is not resident.
func (c *Constant) Block() *Block { return c.detail.block }
