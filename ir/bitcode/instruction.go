package bitcode

import (
	"math"

	"github.com/lathe-ir/lathe/ir"
)

// create makes an instruction. Its types are checked once it is complete.
func (d *bodyDecoder) create(op ir.Opcode, t *ir.Type, operands ...*ir.Value) *ir.Instruction {
	return internal.AppendNew(d.filling, op, t, operands)
}

func (d *bodyDecoder) push(v *ir.Value) { d.operands = append(d.operands, v) }

// flagged takes the flags that may end a record.
func (d *bodyDecoder) flagged(inst *ir.Instruction) *ir.Instruction {
	if d.more() {
		inst.SetFlags(flagsOf(inst.Opcode(), d.uint()))
	}
	return inst
}

// instruction reads the current entry, and returns nil if it is no instruction.
func (d *bodyDecoder) instruction() *ir.Instruction {
	if d.filling == nil {
		if !d.annotation() {
			d.fail("an instruction is in no block")
		}
		return nil
	}
	d.operands = d.operands[:0]
	switch d.code {
	case funcLoad, funcAtomicLoad:
		pointer := d.typedValue()
		return d.access(d.create(ir.OpLoad, d.typ(), pointer))
	case funcStore, funcAtomicStore:
		pointer := d.typedValue()
		return d.access(d.create(ir.OpStore, ir.Void, d.typedValue(), pointer))
	case funcGEP:
		return d.getElementPtr()
	case funcBinary:
		x := d.typedValue()
		y := d.value(x.Type())
		return d.flagged(d.create(d.binaryOpcode(x.Type()), x.Type(), x, y))
	case funcCast:
		x, t := d.typedValue(), d.typ()
		return d.flagged(d.create(d.castOpcode(), t, x))
	case funcCompare:
		x := d.typedValue()
		y, predicate := d.value(x.Type()), d.predicate()
		inst := d.create(predicate.Opcode(), x.Type().WithScalar(ir.I1), x, y)
		inst.SetPredicate(predicate)
		return d.flagged(inst)
	case funcBr:
		if len(d.ops) == 1 {
			return d.create(ir.OpBr, ir.Void, d.target())
		}
		ifTrue, ifFalse := d.target(), d.target()
		return d.create(ir.OpBr, ir.Void, d.value(ir.I1), ifTrue, ifFalse)
	case funcPhi:
		return d.phi()
	case funcCall:
		return d.call()
	case funcInvoke:
		return d.invoke()
	case funcCallBr:
		return d.callBr()
	case funcAlloca:
		return d.alloca()
	case funcFence, funcCmpXchg, funcAtomicRMW, funcOldAtomicRMW:
		return d.atomic()
	case funcRet, funcSwitch, funcIndirectBr, funcResume, funcUnreachable:
		return d.create(d.terminator(), ir.Void, d.operands...)
	case funcLandingPad:
		return d.landingPad()
	case funcCatchPad, funcCleanupPad, funcCatchSwitch, funcCatchRet, funcCleanupRet:
		return d.funclet()
	}
	if d.annotation() {
		return nil
	}
	return d.computation()
}

func (d *bodyDecoder) computation() *ir.Instruction {
	switch d.code {
	case funcSelect:
		ifTrue := d.typedValue()
		ifFalse := d.value(ifTrue.Type())
		return d.flagged(d.create(ir.OpSelect, ifTrue.Type(), d.typedValue(), ifTrue, ifFalse))
	case funcUnary:
		x := d.typedValue()
		return d.flagged(d.create(d.unaryOpcode(), x.Type(), x))
	case funcFreeze:
		x := d.typedValue()
		return d.create(ir.OpFreeze, x.Type(), x)
	case funcVAArg:
		list := d.value(d.typ())
		return d.create(ir.OpVAArg, d.typ(), list)
	case funcExtractElement:
		x := d.typedValue()
		return d.create(ir.OpExtractElement, x.Type().Scalar(), x, d.typedValue())
	case funcInsertElement:
		x := d.typedValue()
		return d.create(ir.OpInsertElement, x.Type(), x, d.value(x.Type().Scalar()), d.typedValue())
	case funcShuffle:
		x := d.typedValue()
		y, mask := d.value(x.Type()), d.typedValue()
		d.indices = d.mask(d.indices[:0], mask)
		inst := d.create(ir.OpShuffleVector, mask.Type().WithScalar(x.Type().Scalar()), x, y)
		inst.SetMask(d.indices)
		return inst
	case funcExtractValue:
		x := d.typedValue()
		return d.memberIndices(d.create(ir.OpExtractValue, x.Type(), x))
	case funcInsertValue:
		x := d.typedValue()
		return d.memberIndices(d.create(ir.OpInsertValue, x.Type(), x, d.typedValue()))
	}
	d.failUnknown("instruction", uint64(d.code))
	return nil
}

func (d *bodyDecoder) memberIndices(inst *ir.Instruction) *ir.Instruction {
	for d.indices = d.indices[:0]; d.more(); {
		d.indices = append(d.indices, int32(d.atMost(math.MaxInt32, "an index")))
	}
	inst.SetIndices(d.indices)
	if member := inst.Type().MemberAt(d.indices); member != nil && inst.Opcode() == ir.OpExtractValue {
		inst.SetType(member)
	}
	return inst
}

func (d *bodyDecoder) getElementPtr() *ir.Instruction {
	flags, source := d.uint(), d.typ()
	for d.push(d.typedValue()); d.more(); {
		d.push(d.typedValue())
	}
	inst := d.create(ir.OpGetElementPtr, ir.GEPType(d.operands[0], d.operands[1:]), d.operands...)
	inst.SetSourceType(source)
	inst.SetFlags(flagsOf(ir.OpGetElementPtr, flags))
	return inst
}

func (d *bodyDecoder) phi() *ir.Instruction {
	t := d.typ()
	inst := d.body.NewInstruction(ir.OpPhi, t, d.left()/2)
	d.filling.Append(inst)
	for i := range inst.NumIncoming() {
		inst.SetOperand(i, d.valueOf(d.absolute(uint64(signed(d.uint()))), t))
		inst.SetIncomingBlock(i, d.block())
	}
	return d.flagged(inst)
}

// numberedValue takes an operand that is given by its own number, and not by its distance.
func (d *bodyDecoder) numberedValue(t *ir.Type) *ir.Value {
	return d.valueOf(uint32(d.atMost(math.MaxUint32, "a value's number")), t)
}

// The bits of an alloca's record that lie between the two parts of its alignment.
const allocaInAlloca, allocaExplicitType, allocaSwiftError = 5, 6, 7

func (d *bodyDecoder) alloca() *ir.Instruction {
	layout := d.file.module.Layout
	t, count, packed, space := d.typ(), d.numberedValue(d.typ()), d.uint(), layout.AllocaAddrSpace()
	if packed>>allocaExplicitType&1 == 0 {
		d.failUnknown("form of alloca", packed)
	}
	if d.more() {
		space = d.addrSpace(d.uint())
	}
	align := d.alignmentOf(packed&31 | packed>>8&7<<5)
	if align == 0 && t.IsSized() {
		align = layout.PreferredAlign(t)
	}
	inst := d.create(ir.OpAlloca, ir.PointerType(space), count)
	inst.SetSourceType(t)
	inst.SetAlign(align)
	inst.SetFlags(ir.Flags(packed>>allocaInAlloca&1)*ir.FlagInAlloca | ir.Flags(packed>>allocaSwiftError&1)*ir.FlagSwiftError)
	return inst
}

// access takes what follows the operands of a load or store.
func (d *bodyDecoder) access(inst *ir.Instruction) *ir.Instruction {
	if rest := d.ops[d.taken:]; len(rest) == 2 && rest[0]-1 <= maxAlignLog && rest[1] == 0 && (d.code == funcLoad || d.code == funcStore) {
		inst.SetAlign(1 << ((rest[0] - 1) & 63))
		return inst
	}
	align := d.alignment()
	if align == 0 {
		t := inst.Type()
		if inst.Opcode() == ir.OpStore {
			t = inst.Operand(0).Type()
		}
		if t.IsSized() {
			align = d.file.module.Layout.Align(t)
		}
	}
	inst.SetAlign(align)
	inst.SetFlags(d.flag(ir.FlagVolatile))
	if d.code == funcAtomicLoad || d.code == funcAtomicStore {
		d.orderingAndScope(inst)
	}
	return inst
}

// flag takes an operand that says whether an instruction has a flag.
func (d *bodyDecoder) flag(f ir.Flags) ir.Flags { return ir.Flags(min(d.uint(), 1)) * f }

func (d *bodyDecoder) ordering() ir.Ordering { return enumerated(&d.stream, ir.SeqCst, "ordering") }

func (d *bodyDecoder) orderingAndScope(inst *ir.Instruction) {
	inst.SetOrdering(d.ordering())
	inst.SetSyncScope(pick(&d.stream, d.file.scopeNames, d.uint(), "synchronisation scope"))
}

func (d *bodyDecoder) atomic() (inst *ir.Instruction) {
	if d.code == funcFence {
		inst = d.create(ir.OpFence, ir.Void)
		d.orderingAndScope(inst)
		return inst
	}
	// The old atomicrmw never gives its value's type, so it cannot be read if the value comes later in the file.
	pointer, x := d.typedValue(), d.typedValue()
	if d.code == funcCmpXchg {
		inst = d.create(ir.OpCmpXchg, ir.StructType(x.Type(), ir.I1), pointer, x, d.value(x.Type()))
	} else {
		if d.code == funcOldAtomicRMW && x.Kind() == ir.KindPlaceholder {
			d.refuse("this atomicrmw from before LLVM 13 cannot be read; %s", upgradeAdvice)
		}
		inst = d.create(ir.OpAtomicRMW, x.Type(), pointer, x)
		inst.SetAtomicOp(enumerated(&d.stream, ir.AtomicFMinimum, "atomic operation"))
	}
	inst.SetFlags(d.flag(ir.FlagVolatile))
	d.orderingAndScope(inst)
	if d.code == funcCmpXchg {
		inst.SetFailureOrdering(d.ordering())
		inst.SetFlags(inst.Flags() | d.flag(ir.FlagWeak))
	}
	align := d.alignment()
	if align == 0 && x.Type().IsSized() {
		align = int(d.file.module.Layout.StoreSize(x.Type()))
	}
	inst.SetAlign(align)
	return inst
}

const upgradeAdvice = "upgrade the file with: opt old.bc -o new.bc"

// terminator pushes the operands of a terminator that has nothing else, and returns its operation.
func (d *bodyDecoder) terminator() ir.Opcode {
	switch d.code {
	case funcRet:
		if d.more() {
			d.push(d.typedValue())
		}
		return ir.OpRet
	case funcResume:
		d.push(d.typedValue())
		return ir.OpResume
	case funcSwitch:
		t := d.typ()
		d.push(d.value(t))
		for d.push(d.target()); d.more(); d.push(d.target()) {
			d.push(d.numberedValue(t))
		}
		return ir.OpSwitch
	case funcIndirectBr:
		for d.push(d.value(d.typ())); d.more(); {
			d.push(d.target())
		}
		return ir.OpIndirectBr
	}
	return ir.OpUnreachable
}

func (d *bodyDecoder) landingPad() *ir.Instruction {
	t, flags := d.typ(), d.flag(ir.FlagCleanup)
	for range d.uint() {
		filter, clause := d.uint() != 0, d.typedValue()
		if filter != clause.Type().IsArray() {
			d.fail("a filter takes an array, and a catch takes a pointer")
		}
		d.push(clause)
	}
	inst := d.create(ir.OpLandingPad, t, d.operands...)
	inst.SetFlags(flags)
	return inst
}

// funclet reads one of the instructions of Windows-style exception handling.
func (d *bodyDecoder) funclet() *ir.Instruction {
	parent := d.value(ir.Token)
	switch d.code {
	case funcCatchRet:
		return d.create(ir.OpCatchRet, ir.Void, parent, d.target())
	case funcCleanupRet:
		if d.more() {
			return d.create(ir.OpCleanupRet, ir.Void, parent, d.target())
		}
		return d.create(ir.OpCleanupRet, ir.Void, parent)
	case funcCatchSwitch:
		return d.catchSwitch(parent)
	}
	for range d.uint() {
		d.push(d.typedValue())
	}
	if d.push(parent); d.code == funcCatchPad {
		return d.create(ir.OpCatchPad, ir.Token, d.operands...)
	}
	return d.create(ir.OpCleanupPad, ir.Token, d.operands...)
}

func (d *bodyDecoder) catchSwitch(parent *ir.Value) *ir.Instruction {
	d.operands = append(d.operands, parent, parent) // the second is room for an unwind target
	for range d.uint() {
		d.push(d.target())
	}
	if !d.more() {
		return d.create(ir.OpCatchSwitch, ir.Token, d.operands[1:]...)
	}
	d.operands[1] = d.target()
	inst := d.create(ir.OpCatchSwitch, ir.Token, d.operands...)
	inst.SetFlags(ir.FlagUnwindDest)
	return inst
}
