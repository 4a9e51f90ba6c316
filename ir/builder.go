package ir

// A Builder makes instructions at an insertion point. The zero value is ready once it has been given one.
//
// Methods that compute a value return it as an operand. Those for instructions that have no result,
// or that are filled in afterwards, return the instruction. An operation on constants gives the constant
// that [Instruction.Fold] makes of it, and no instruction. No method returns an error: ask [Builder.Err] at the end.
type Builder struct {
	// NoFold makes an instruction even where the operands are constants.
	NoFold bool
	// Unchecked saves checking each instruction, for a caller whose instructions are known to be valid.
	Unchecked bool

	err       error
	block     *Block
	before    *Instruction // nil at the end of the block
	pos       Pos
	location  MetadataRef
	ints      ConstantCache
	lastLocal *Instruction
	waiting   []waitingRecords
}

// NewBuilder returns a builder that appends to block.
func NewBuilder(block *Block) *Builder { return &Builder{block: block} }

// SetInsertAtEnd makes new instructions go at the end of block. Their location stays as it was.
func (b *Builder) SetInsertAtEnd(block *Block) { b.block, b.before = block, nil }

// SetInsertBefore makes new instructions go before inst, with its source position and debug location.
func (b *Builder) SetInsertBefore(inst *Instruction) {
	if inst == nil {
		b.SetInsertAtEnd(nil)
		return
	}
	b.block, b.before, b.pos, b.location = inst.block, inst, inst.pos, inst.DebugLocRef()
}

// SetInsertAfter makes new instructions go after inst, in order, with its source position and debug location.
func (b *Builder) SetInsertAfter(inst *Instruction) {
	if b.SetInsertBefore(inst); inst != nil {
		b.before = inst.next
	}
}

// SetDebugLoc sets the DILocation of new instructions. Nil gives them none.
func (b *Builder) SetDebugLoc(location *Metadata) { b.location = location.Ref() }

// Block returns the block that new instructions go in.
func (b *Builder) Block() *Block {
	block := b.block
	if b.before != nil {
		block = b.before.block // the block may have been split since
	}
	if block == nil {
		return b.lostBlock()
	}
	return block
}

// Body returns the body that new instructions go in.
func (b *Builder) Body() *Body { return b.Block().body }

// Int is [ConstInt] through the builder's cache.
func (b *Builder) Int(t *Type, x int64) *Value { return b.ints.Int(t, x) }

// Insert puts an instruction of this body at the insertion point, and gives it the builder's location.
func (b *Builder) Insert(inst *Instruction) *Instruction {
	inst.pos = b.pos
	inst.SetAttachment(AttachDebug, b.location)
	b.Block().insert(inst, b.before)
	if len(b.waiting) > 0 && inst.next == nil && inst.op != OpPhi {
		b.placeRecords(inst)
	}
	return inst
}

// emit inserts an instruction whose operands are the groups, one after another.
func (b *Builder) emit(op Opcode, t *Type, groups ...[]*Value) *Instruction {
	n := 0
	for _, group := range groups {
		n += len(group)
	}
	inst := b.Body().NewInstruction(op, orVoid(t), n)
	n = 0
	for _, group := range groups {
		for _, v := range group {
			inst.SetOperand(n, v)
			n++
		}
	}
	return b.Insert(inst)
}

func operands(values ...*Value) []*Value { return values }

func blockOperands(blocks []*Block) []*Value {
	values := make([]*Value, len(blocks))
	for i, block := range blocks {
		values[i] = blockOperand(block)
	}
	return values
}

// Binary makes any two-operand arithmetic or bitwise instruction.
func (b *Builder) Binary(op Opcode, x, y *Value) *Value { return b.BinaryFlags(op, 0, x, y) }

// BinaryFlags is [Builder.Binary] with flags such as [FlagNSW].
func (b *Builder) BinaryFlags(op Opcode, flags Flags, x, y *Value) *Value {
	inst := b.emit(op, typeOf(x), operands(x, y))
	inst.flags = flags
	return b.result(inst)
}

// Neg makes 0 - x.
func (b *Builder) Neg(x *Value) *Value { return b.Sub(Zero(typeOf(x)), x) }

// Not makes x with every bit flipped.
func (b *Builder) Not(x *Value) *Value { return b.Xor(x, b.Int(typeOf(x), -1)) }

// FNeg makes an fneg.
func (b *Builder) FNeg(x *Value) *Value { return b.result(b.emit(OpFNeg, typeOf(x), operands(x))) }

// Freeze makes a freeze.
func (b *Builder) Freeze(x *Value) *Value { return b.result(b.emit(OpFreeze, typeOf(x), operands(x))) }

// Cast makes any conversion. If x already has type t, it returns x.
func (b *Builder) Cast(op Opcode, x *Value, t *Type) *Value {
	if x != nil && x.typ == t {
		return x
	}
	return b.result(b.emit(op, t, operands(x)))
}

// ZExtOrTrunc converts an integer to any width, filling with zeros.
func (b *Builder) ZExtOrTrunc(x *Value, t *Type) *Value { return b.resize(OpZExt, x, t) }

// SExtOrTrunc converts an integer to any width, filling with its sign.
func (b *Builder) SExtOrTrunc(x *Value, t *Type) *Value { return b.resize(OpSExt, x, t) }

func (b *Builder) resize(extend Opcode, x *Value, t *Type) *Value {
	if orVoid(t).Bits() < typeOf(x).Bits() {
		return b.Trunc(x, t)
	}
	return b.Cast(extend, x, t)
}

// ICmp compares integers or pointers.
func (b *Builder) ICmp(p Predicate, x, y *Value) *Value { return b.compare(OpICmp, p, x, y) }

// FCmp compares floating-point numbers.
func (b *Builder) FCmp(p Predicate, x, y *Value) *Value { return b.compare(OpFCmp, p, x, y) }

func (b *Builder) compare(op Opcode, p Predicate, x, y *Value) *Value {
	inst := b.emit(op, typeOf(x).WithScalar(I1), operands(x, y))
	inst.SetPredicate(p)
	return b.result(inst)
}

// Select makes a select.
func (b *Builder) Select(condition, ifTrue, ifFalse *Value) *Value {
	return b.result(b.emit(OpSelect, typeOf(ifTrue), operands(condition, ifTrue, ifFalse)))
}

// Phi makes a phi with no entries; add them with [Instruction.AddIncoming].
func (b *Builder) Phi(t *Type) *Instruction { return b.checked(b.emit(OpPhi, t)) }

// Alloca reserves stack space for one t.
func (b *Builder) Alloca(t *Type) *Value { return b.ArrayAlloca(t, b.Int(I32, 1)) }

// ArrayAlloca reserves stack space for count elements of type t.
func (b *Builder) ArrayAlloca(t *Type, count *Value) *Value {
	inst := b.emit(OpAlloca, PointerType(b.Body().Layout().allocaSpace), operands(count))
	inst.aux = t
	inst.SetAlign(b.Body().Layout().PreferredAlign(orVoid(t)))
	return b.result(inst)
}

// Load reads a t that has its ABI alignment.
func (b *Builder) Load(t *Type, pointer *Value) *Value {
	return b.AlignedLoad(t, pointer, b.Body().Layout().Align(orVoid(t)))
}

// AlignedLoad reads a t that has the given alignment.
func (b *Builder) AlignedLoad(t *Type, pointer *Value, align int) *Value {
	inst := b.emit(OpLoad, t, operands(pointer))
	inst.SetAlign(align)
	return b.result(inst)
}

// Store writes x to memory that has its ABI alignment.
func (b *Builder) Store(x, pointer *Value) *Instruction {
	return b.AlignedStore(x, pointer, b.Body().Layout().Align(typeOf(x)))
}

// AlignedStore writes x to memory that has the given alignment.
func (b *Builder) AlignedStore(x, pointer *Value, align int) *Instruction {
	inst := b.emit(OpStore, Void, operands(x, pointer))
	inst.SetAlign(align)
	return b.checked(inst)
}

// GEP makes a getelementptr.
func (b *Builder) GEP(source *Type, base *Value, indices ...*Value) *Value {
	return b.GEPFlags(source, 0, base, indices...)
}

// GEPFlags is [Builder.GEP] with flags such as [FlagInBounds].
func (b *Builder) GEPFlags(source *Type, flags Flags, base *Value, indices ...*Value) *Value {
	inst := b.emit(OpGetElementPtr, GEPType(base, indices), operands(base), indices)
	inst.aux, inst.flags = source, flags
	return b.result(inst)
}

// StructGEP makes the address of a field of the struct at base.
func (b *Builder) StructGEP(source *Type, base *Value, field int) *Value {
	return b.GEPFlags(source, FlagInBounds, base, Zero(I32), b.Int(I32, int64(field)))
}

// PtrAdd makes the address offset bytes after base. For 0 it returns base.
func (b *Builder) PtrAdd(base *Value, offset int64) *Value {
	if offset == 0 && base != nil {
		return base
	}
	return b.GEP(I8, base, b.Int(I64, offset))
}

// Fence makes a fence.
func (b *Builder) Fence(ordering Ordering) *Instruction {
	inst := b.emit(OpFence, Void)
	inst.ordering = ordering
	return b.checked(inst)
}

// AtomicRMW makes an atomicrmw on naturally aligned memory, and returns the old value.
func (b *Builder) AtomicRMW(op AtomicOp, pointer, x *Value, ordering Ordering) *Value {
	inst := b.emit(OpAtomicRMW, typeOf(x), operands(pointer, x))
	inst.sub, inst.ordering = uint8(op), ordering
	inst.SetAlign(int(b.Body().Layout().StoreSize(typeOf(x))))
	return b.result(inst)
}

// CmpXchg makes a cmpxchg on naturally aligned memory, and returns { old value, success }.
func (b *Builder) CmpXchg(pointer, expected, replacement *Value, success, failure Ordering) *Value {
	inst := b.emit(OpCmpXchg, StructType(typeOf(expected), I1), operands(pointer, expected, replacement))
	inst.ordering, inst.failure = success, failure
	inst.SetAlign(int(b.Body().Layout().StoreSize(typeOf(expected))))
	return b.result(inst)
}

// ExtractElement reads a lane of a vector.
func (b *Builder) ExtractElement(vector, index *Value) *Value {
	return b.result(b.emit(OpExtractElement, typeOf(vector).Scalar(), operands(vector, index)))
}

// InsertElement returns a vector with one lane replaced.
func (b *Builder) InsertElement(vector, element, index *Value) *Value {
	return b.result(b.emit(OpInsertElement, typeOf(vector), operands(vector, element, index)))
}

// ShuffleVector picks lanes from x followed by y. A mask element of -1 gives poison.
func (b *Builder) ShuffleVector(x, y *Value, mask []int32) *Value {
	inst := b.emit(OpShuffleVector, shuffleType(typeOf(x), len(mask)), operands(x, y))
	inst.SetMask(mask)
	return b.result(inst)
}

func shuffleType(source *Type, lanes int) *Type {
	if source.kind == TypeScalableVector {
		return ScalableVectorType(lanes, source.elem)
	}
	return VectorType(lanes, source.Scalar())
}

// Splat returns a vector with x in each of n lanes.
func (b *Builder) Splat(n int, x *Value) *Value {
	empty := Poison(VectorType(n, typeOf(x)))
	return b.ShuffleVector(b.InsertElement(empty, x, Zero(I64)), empty, b.Body().ints.many(n))
}

// ExtractValue reads a member of a struct or array.
func (b *Builder) ExtractValue(aggregate *Value, indices ...int32) *Value {
	t := typeOf(aggregate).MemberAt(indices)
	if t == nil {
		t = Void // the verifier reports the indices
	}
	inst := b.emit(OpExtractValue, t, operands(aggregate))
	inst.SetIndices(indices)
	return b.result(inst)
}

// InsertValue returns a struct or array with one member replaced.
func (b *Builder) InsertValue(aggregate, member *Value, indices ...int32) *Value {
	inst := b.emit(OpInsertValue, typeOf(aggregate), operands(aggregate, member))
	inst.SetIndices(indices)
	return b.result(inst)
}

// Call calls a function with its own signature and calling convention.
func (b *Builder) Call(callee *Function, args ...*Value) *Value {
	if callee == nil {
		return b.CallIndirect(nil, nil, args...)
	}
	return b.CallIndirect(callee.ValueType, &callee.Value, args...)
}

// CallIndirect calls any pointer, or inline assembly, with the given signature.
func (b *Builder) CallIndirect(signature *Type, callee *Value, args ...*Value) *Value {
	return b.result(b.call(OpCall, signature, callee, args, nil))
}

// Invoke makes a call that continues at normal, or at the landing pad unwind if it throws.
func (b *Builder) Invoke(signature *Type, callee *Value, normal, unwind *Block, args ...*Value) *Value {
	return b.result(b.call(OpInvoke, signature, callee, args, operands(blockOperand(normal), blockOperand(unwind))))
}

// CallBr calls inline assembly that continues at the first target, or jumps to one of the others.
func (b *Builder) CallBr(asm *InlineAsm, targets []*Block, args ...*Value) *Value {
	return b.result(b.call(OpCallBr, asm.Signature, &asm.Value, args, blockOperands(targets)))
}

func (b *Builder) call(op Opcode, signature *Type, callee *Value, args, targets []*Value) *Instruction {
	inst := b.emit(op, orVoid(signature).Result(), args, targets, operands(callee))
	if inst.aux = signature; callee == nil {
		return inst
	}
	if f := callee.AsFunction(); f != nil {
		inst.callConv = f.CallConv
	}
	if body := b.Body(); body.resident && body.Module() != nil {
		body.Module().adoptCallee(inst)
	}
	return inst
}

// VAArg takes the next variadic argument from a va_list.
func (b *Builder) VAArg(list *Value, t *Type) *Value {
	return b.result(b.emit(OpVAArg, t, operands(list)))
}

// Ret returns x, or nothing if x is nil.
func (b *Builder) Ret(x *Value) *Instruction {
	if x == nil {
		return b.checked(b.emit(OpRet, Void))
	}
	return b.checked(b.emit(OpRet, Void, operands(x)))
}

// Br jumps to target.
func (b *Builder) Br(target *Block) *Instruction {
	return b.checked(b.emit(OpBr, Void, operands(blockOperand(target))))
}

// CondBr branches on an i1.
func (b *Builder) CondBr(condition *Value, ifTrue, ifFalse *Block) *Instruction {
	return b.checked(b.emit(OpBr, Void, operands(condition, blockOperand(ifTrue), blockOperand(ifFalse))))
}

// Switch makes a switch with no cases; add them with [Instruction.AddCase].
func (b *Builder) Switch(x *Value, otherwise *Block) *Instruction {
	return b.checked(b.emit(OpSwitch, Void, operands(x, blockOperand(otherwise))))
}

// IndirectBr jumps to an address, which must be that of one of the targets.
func (b *Builder) IndirectBr(address *Value, targets ...*Block) *Instruction {
	return b.checked(b.emit(OpIndirectBr, Void, operands(address), blockOperands(targets)))
}

// Unreachable makes an unreachable.
func (b *Builder) Unreachable() *Instruction { return b.checked(b.emit(OpUnreachable, Void)) }

// LandingPad makes a landingpad. A clause of array type is a filter, and any other a catch.
func (b *Builder) LandingPad(t *Type, cleanup bool, clauses ...*Value) *Value {
	inst := b.emit(OpLandingPad, t, clauses)
	if cleanup {
		inst.flags = FlagCleanup
	}
	return b.result(inst)
}

// Resume continues to unwind with the result of a landingpad.
func (b *Builder) Resume(x *Value) *Instruction {
	return b.checked(b.emit(OpResume, Void, operands(x)))
}

// CatchSwitch makes a catchswitch. A nil unwind block means the caller.
func (b *Builder) CatchSwitch(parent *Value, unwind *Block, handlers ...*Block) *Value {
	if unwind == nil {
		return b.result(b.emit(OpCatchSwitch, Token, operands(parent), blockOperands(handlers)))
	}
	inst := b.emit(OpCatchSwitch, Token, operands(parent, blockOperand(unwind)), blockOperands(handlers))
	inst.flags = FlagUnwindDest
	return b.result(inst)
}

// CatchPad makes a catchpad within a catchswitch.
func (b *Builder) CatchPad(parent *Value, args ...*Value) *Value {
	return b.result(b.emit(OpCatchPad, Token, args, operands(parent)))
}

// CleanupPad makes a cleanuppad within another pad, or within the token none.
func (b *Builder) CleanupPad(parent *Value, args ...*Value) *Value {
	return b.result(b.emit(OpCleanupPad, Token, args, operands(parent)))
}

// CatchRet leaves a catchpad for target.
func (b *Builder) CatchRet(pad *Value, target *Block) *Instruction {
	return b.checked(b.emit(OpCatchRet, Void, operands(pad, blockOperand(target))))
}

// CleanupRet leaves a cleanuppad. A nil unwind block means the caller.
func (b *Builder) CleanupRet(pad *Value, unwind *Block) *Instruction {
	if unwind == nil {
		return b.checked(b.emit(OpCleanupRet, Void, operands(pad)))
	}
	return b.checked(b.emit(OpCleanupRet, Void, operands(pad, blockOperand(unwind))))
}
