package ir

import (
	"iter"
	"slices"
	"sync/atomic"
)

// A Body is the code of one function: its arguments and blocks, and the memory that they live in.
// Arguments, blocks and instructions belong to the body that made them for as long as they live.
//
// The zero value is an empty detached body.
type Body struct {
	function     *Function
	args         []*Argument
	first, last  *Block
	order        []*Block // the blocks by position, unless stale
	stale        staleFlag
	resident     bool
	typesChecked bool // it is as a bodyDecoder left it
	hasRecords   bool
	hasVectors   bool            // some instruction has had such a result
	attached     attachmentKinds // those that an instruction has been given
	skipped      attachmentKinds // those that the reader at work is to leave out
	numValues    int32
	numBlockIDs  int32
	names        *symbolTable   // nil until it is needed
	allocas      []*Instruction // all that were made
	copies       []*Value       // CopyFrom's map from the other body's IDs
	arena
}

// An Argument is a formal parameter of a function body.
type Argument struct {
	Value
	body *Body
}

// Index returns the argument's position, which is also its ID.
func (a *Argument) Index() int { return int(a.id) }

// Body returns the body that the argument belongs to.
func (a *Argument) Body() *Body { return a.body }

// Attributes returns the parameter's attributes.
func (a *Argument) Attributes() *AttributeSet { return a.body.function.Attributes.Param(int(a.id)) }

// Reset empties a detached body and gives it the arguments of fn. The memory of
// its old arguments, blocks and instructions is reused, so nothing may keep them.
func (b *Body) Reset(fn *Function) {
	b.reset()
	b.begin(fn)
}

func (b *Body) begin(fn *Function) {
	b.function, b.first, b.last, b.names = fn, nil, nil, nil
	b.stale.set, b.skipped = 0, 0
	b.order, b.args, b.numBlockIDs, b.typesChecked = b.order[:0], b.args[:0], 0, false
	b.allocas, b.hasRecords, b.hasVectors, b.attached = b.allocas[:0], false, false, 0
	for i, t := range fn.ValueType.fields {
		arg := b.arguments.one()
		arg.typ, arg.kind, arg.id, arg.body = t, KindArgument, int32(i), b
		b.args = append(b.args, arg)
	}
	b.numValues = int32(len(b.args))
}

// Function returns the function whose code this is.
func (b *Body) Function() *Function { return b.function }

// Module returns the function's module, or nil.
func (b *Body) Module() *Module { return b.function.module }

// IsResident reports whether this is the function's own body, and not a detached one.
func (b *Body) IsResident() bool { return b.resident }

// Args returns the arguments, which the caller must not change.
func (b *Body) Args() []*Argument { return b.args }

// Arg returns argument i as an operand.
func (b *Body) Arg(i int) *Value { return &b.args[i].Value }

// NumValues returns a bound on the IDs of arguments and instructions. Each new instruction takes the next ID.
func (b *Body) NumValues() int { return int(b.numValues) }

// NumBlockIDs returns a bound on the IDs of blocks.
func (b *Body) NumBlockIDs() int { return int(b.numBlockIDs) }

// Entry returns the first block, or nil.
func (b *Body) Entry() *Block { return b.first }

// Blocks returns the blocks in order, which the caller must not change. The slice is a
// snapshot: a loop over it may add, move and erase blocks.
func (b *Body) Blocks() []*Block {
	if atomic.LoadUint32(&b.stale.set) != 0 {
		b.refreshOrder()
	}
	return b.order
}

//go:noinline
func (b *Body) refreshOrder() { b.stale.refresh(b.renumber) }

// renumber runs once after any number of edits to the block list, which are each O(1).
func (b *Body) renumber() {
	b.order = make([]*Block, 0, b.numBlockIDs)
	for block := b.first; block != nil; block = block.next {
		block.index = int32(len(b.order))
		b.order = append(b.order, block)
	}
}

// Instructions iterates over all the instructions. The loop may erase the current one.
func (b *Body) Instructions() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for block := b.first; block != nil; block = block.next {
			for inst := range block.Instructions() {
				if !yield(inst) {
					return
				}
			}
		}
	}
}

// Allocas iterates over the allocas that are in a block, oldest first. It looks at no other instruction.
func (b *Body) Allocas() iter.Seq[*Instruction] {
	return func(yield func(*Instruction) bool) {
		for _, inst := range b.allocas {
			if inst.block != nil && inst.op == OpAlloca && !yield(inst) {
				return
			}
		}
	}
}

// NewBlock makes an unnamed block that has no place in the body until [Block.MoveAfter] or
// [Body.AppendBlock] gives it one.
func (b *Body) NewBlock() *Block {
	block := b.blocks.one()
	block.typ, block.kind, block.id, block.index, block.body = Label, KindBlock, b.numBlockIDs, -1, b
	b.numBlockIDs++
	return block
}

// AddBlock makes a block at the end of the body. The name may be empty.
func (b *Body) AddBlock(name string) *Block {
	block := b.NewBlock()
	b.AppendBlock(block)
	block.SetName(name)
	return block
}

// AppendBlock moves one of the body's blocks to its end.
func (b *Body) AppendBlock(block *Block) { block.MoveAfter(b.last) }

// NewInstruction makes an instruction that is in no block yet, with n operands that are all nil.
// It is the layer below [Builder], for readers.
func (b *Body) NewInstruction(op Opcode, t *Type, n int) *Instruction {
	inst := b.insts.one()
	inst.typ, inst.op, inst.id, inst.body = t, op, b.numValues, b
	b.numValues++
	if b.resident {
		inst.state = resident
	}
	inst.adoptOperands(b.uses.many(n))
	b.initInstruction(inst)
	return inst
}

// initInstruction gives a new instruction what its operation needs, and notes it in the body's summaries.
func (b *Body) initInstruction(inst *Instruction) {
	b.noteType(inst.typ)
	switch inst.op {
	case OpPhi:
		inst.edit().blocks = b.blockLists.many(len(inst.ops))
	case OpAlloca:
		b.allocas = append(b.allocas, inst)
	}
}

func (b *Body) noteType(t *Type) {
	if t != nil && t.kind == TypeVector {
		b.hasVectors = true
	}
}

// NewInstructionOf is [Body.NewInstruction] with the operands given.
func (b *Body) NewInstructionOf(op Opcode, t *Type, operands []*Value) *Instruction {
	inst := b.NewInstruction(op, t, len(operands))
	for i, v := range operands {
		inst.ops[i].Set(v)
	}
	return inst
}

// NewPlaceholder makes a stand-in for a value that is used before it is defined.
// Replace all its uses once the value exists.
func (b *Body) NewPlaceholder(t *Type) *Value {
	p := b.arguments.one()
	p.typ, p.kind, p.id, p.body = t, KindPlaceholder, -1, b
	return &p.Value
}

// CopyFrom resets the detached body b to a copy of other, which it only reads.
// The copy's IDs are dense again, and so may differ from the original's.
func (b *Body) CopyFrom(other *Body) {
	b.Reset(other.function)
	n := int(other.numValues + other.numBlockIDs)
	b.copies = slices.Grow(b.copies[:0], n)[:n]
	clear(b.copies)
	for i, arg := range other.args {
		b.copies[i] = b.Arg(i)
		b.args[i].initName(arg.Name())
	}
	for from := other.first; from != nil; from = from.next {
		to := b.AddBlock("")
		to.address, b.copies[other.numValues+from.id] = from.address, &to.Value
		to.initName(from.Name())
		for inst := from.first; inst != nil; inst = inst.next {
			twin := b.copyShell(inst)
			b.copies[inst.id] = &twin.Value
			twin.initName(inst.Name())
			to.Append(twin)
		}
	}
	mapValue := func(v *Value) *Value {
		switch {
		case v == nil || v.kind > KindBlock || v.body() != other:
			return v
		case v.kind == KindBlock:
			return b.copies[other.numValues+v.id]
		}
		return b.copies[v.id]
	}
	for inst := range other.Instructions() {
		b.copies[inst.id].AsInstruction().copyReferences(inst, mapValue)
	}
}

// copyShell makes an instruction like from, but with no name, and no references to values yet.
func (b *Body) copyShell(from *Instruction) *Instruction {
	inst := b.NewInstruction(from.op, from.typ, len(from.ops))
	inst.sub, inst.instructionFields = from.sub, from.instructionFields
	if from.body.resident {
		inst.attachments = from.attachments // never changed in place, and never reused
		b.attached |= from.body.attached
	} else {
		inst.CopyMetadata(from)
	}
	if d := from.detail(); d != nil && (d.ints != nil || d.bundles != nil || d.scope != "") {
		inst.SetIndices(d.ints)
		inst.detail().bundles, inst.detail().scope = d.bundles, d.scope
	}
	return inst
}

// copyReferences fills in a shell's operands, incoming blocks and debug records with the images of from's.
func (inst *Instruction) copyReferences(from *Instruction, image func(*Value) *Value) {
	for i := range from.ops {
		v := from.ops[i].value
		if v != nil && v.kind == KindMetadata {
			if local := inst.body.mapLocalMetadata(v.AsMetadata(), image); local != v.AsMetadata() {
				v = local.AsOperand()
			}
		}
		inst.ops[i].Set(image(v))
	}
	if from.detail() == nil {
		return
	}
	for i, block := range from.extra.detail.blocks {
		if twin := image(&block.Value); twin != nil {
			inst.extra.detail.blocks[i] = twin.AsBlock()
		}
	}
	for r := from.detail().records; r != nil; r = r.next {
		inst.copyRecord(r, image)
	}
}
