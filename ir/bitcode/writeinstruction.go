package bitcode

import "github.com/lathe-ir/lathe/ir"

func (w *functionWriter) push(operands ...uint64) { w.operands = append(w.operands, operands...) }

// pushValue pushes an operand whose type the reader knows, as its distance from the instruction.
func (w *functionWriter) pushValue(v *ir.Value) { w.push(uint64(uint32(w.next - w.valueID(v)))) }

// pushTyped pushes operands, each with its type if it is defined later.
func (w *functionWriter) pushTyped(values ...*ir.Value) {
	for _, v := range values {
		if w.pushValue(v); w.valueID(v) >= w.next {
			w.pushType(v.Type())
		}
	}
}

func (w *functionWriter) pushType(t *ir.Type) { w.push(w.typeID(t)) }

// pushTargets pushes the successors from the given one on.
func (w *functionWriter) pushTargets(inst *ir.Instruction, from int) {
	for i := from; i < inst.NumSuccessors(); i++ {
		w.pushBlock(inst.Successor(i))
	}
}

func (w *functionWriter) pushBlock(block *ir.Block) { w.push(uint64(block.Index())) }

func (w *functionWriter) pushTypedOperands(inst *ir.Instruction, from, upto int) {
	for i := from; i < upto; i++ {
		w.pushTyped(inst.Operand(i))
	}
}

// instruction pushes the operands of an instruction's record, and returns its code.
func (w *functionWriter) instruction(inst *ir.Instruction) code {
	switch op := inst.Opcode(); {
	case inst.IsCall():
		return w.call(inst)
	case op.IsPad() || op == ir.OpCatchRet || op == ir.OpCleanupRet:
		return w.exceptionHandling(inst)
	case op.IsTerminator():
		return w.terminator(inst)
	case op >= ir.OpAlloca && op <= ir.OpAtomicRMW:
		return w.memory(inst)
	}
	c := w.computation(inst)
	w.push(optionalFlags(inst.Opcode(), inst.Flags())...)
	return c
}

func (w *functionWriter) computation(inst *ir.Instruction) code {
	op := inst.Opcode()
	switch op {
	case ir.OpPhi:
		w.pushType(inst.Type())
		for i, v := range inst.Operands() {
			w.push(rotated(int64(w.next - w.valueID(v))))
			w.pushBlock(inst.IncomingBlock(i))
		}
		return funcPhi
	case ir.OpSelect:
		w.pushTyped(inst.Operand(1))
		w.pushValue(inst.Operand(2))
		w.pushTyped(inst.Operand(0))
		return funcSelect
	case ir.OpVAArg:
		w.pushType(inst.Operand(0).Type())
		w.pushValue(inst.Operand(0))
		w.pushType(inst.Type())
		return funcVAArg
	case ir.OpExtractValue, ir.OpInsertValue:
		w.pushTypedOperands(inst, 0, inst.NumOperands())
		for _, index := range inst.Indices() {
			w.push(uint64(index))
		}
		return funcExtractValue + code(bit(op == ir.OpInsertValue))
	}
	w.pushTyped(inst.Operand(0))
	switch {
	case op.IsCast():
		w.push(w.typeID(inst.Type()), numberIn(castOpcodes[:], op))
		return funcCast
	case op == ir.OpFreeze:
		return funcFreeze
	case op == ir.OpFNeg:
		w.push(numberIn(unaryOpcodes[:], op))
		return funcUnary
	case op == ir.OpExtractElement:
		w.pushTyped(inst.Operand(1))
		return funcExtractElement
	}
	w.pushValue(inst.Operand(1))
	switch op {
	case ir.OpInsertElement:
		w.pushTyped(inst.Operand(2))
		return funcInsertElement
	case ir.OpShuffleVector:
		w.pushValue(maskConstant(inst.Type(), inst.Mask()))
		return funcShuffle
	case ir.OpICmp, ir.OpFCmp:
		w.push(uint64(inst.Predicate()))
		return funcCompare
	}
	w.push(binaryNumber(op))
	return funcBinary
}

func (w *functionWriter) memory(inst *ir.Instruction) code {
	align, volatile, flags := alignmentNumber(inst.Align()), bit(inst.IsVolatile()), inst.Flags()
	ordering := func() { w.push(uint64(inst.Ordering()), w.scopes.number(inst.SyncScope())) }
	switch inst.Opcode() {
	case ir.OpAlloca:
		packed := align&31 | align>>5<<8 | 1<<allocaExplicitType |
			bit(flags.Has(ir.FlagInAlloca))<<allocaInAlloca | bit(flags.Has(ir.FlagSwiftError))<<allocaSwiftError
		w.push(w.typeID(inst.SourceType()), w.typeID(inst.Operand(0).Type()), w.valueID(inst.Operand(0)), packed)
		if space := inst.Type().AddrSpace(); space != w.module.Layout.AllocaAddrSpace() {
			w.push(uint64(space))
		}
		return funcAlloca
	case ir.OpGetElementPtr:
		w.push(flagBits(ir.OpGetElementPtr, flags), w.typeID(inst.SourceType()))
		w.pushTypedOperands(inst, 0, inst.NumOperands())
		return funcGEP
	case ir.OpFence:
		ordering()
		return funcFence
	case ir.OpCmpXchg:
		w.pushTypedOperands(inst, 0, 2)
		w.pushValue(inst.Operand(2))
		w.push(volatile)
		ordering()
		w.push(uint64(inst.FailureOrdering()), bit(flags.Has(ir.FlagWeak)), align)
		return funcCmpXchg
	case ir.OpAtomicRMW:
		w.pushTypedOperands(inst, 0, 2)
		w.push(uint64(inst.AtomicOp()), volatile)
		ordering()
		w.push(align)
		return funcAtomicRMW
	}
	plain, atomic := funcLoad, funcAtomicLoad
	if w.pushTyped(inst.Pointer()); inst.Opcode() == ir.OpLoad {
		w.pushType(inst.Type())
	} else {
		plain, atomic = funcStore, funcAtomicStore
		w.pushTyped(inst.Operand(0))
	}
	if w.push(align, volatile); inst.Ordering() == ir.NotAtomic {
		return plain
	}
	ordering()
	return atomic
}

func (w *functionWriter) terminator(inst *ir.Instruction) code {
	switch inst.Opcode() {
	case ir.OpRet:
		w.pushTypedOperands(inst, 0, inst.NumOperands())
		return funcRet
	case ir.OpResume:
		w.pushTyped(inst.Operand(0))
		return funcResume
	case ir.OpBr:
		if w.pushTargets(inst, 0); inst.IsConditional() {
			w.pushValue(inst.Condition())
		}
		return funcBr
	case ir.OpUnreachable:
		return funcUnreachable
	}
	w.pushType(inst.Operand(0).Type())
	if w.pushValue(inst.Operand(0)); inst.Opcode() == ir.OpIndirectBr {
		w.pushTargets(inst, 0)
		return funcIndirectBr
	}
	w.pushBlock(inst.DefaultBlock())
	for i := range inst.NumCases() {
		w.push(w.valueID(inst.CaseValue(i)))
		w.pushBlock(inst.CaseBlock(i))
	}
	return funcSwitch
}

func (w *functionWriter) exceptionHandling(inst *ir.Instruction) code {
	switch op, n := inst.Opcode(), inst.NumOperands(); op {
	case ir.OpLandingPad:
		w.push(w.typeID(inst.Type()), bit(inst.Flags().Has(ir.FlagCleanup)), uint64(n))
		for _, clause := range inst.Operands() {
			w.push(bit(clause.Type().IsArray()))
			w.pushTyped(clause)
		}
		return funcLandingPad
	case ir.OpCatchPad, ir.OpCleanupPad:
		w.pushValue(inst.Operand(n - 1))
		w.push(uint64(n - 1))
		w.pushTypedOperands(inst, 0, n-1)
		return funcCatchPad + code(bit(op == ir.OpCleanupPad))
	case ir.OpCatchSwitch:
		unwinds := int(bit(inst.Flags().Has(ir.FlagUnwindDest)))
		w.pushValue(inst.Operand(0))
		w.push(uint64(inst.NumSuccessors() - unwinds))
		if w.pushTargets(inst, unwinds); unwinds > 0 {
			w.pushBlock(inst.Successor(0))
		}
		return funcCatchSwitch
	default:
		w.pushValue(inst.Operand(0))
		w.pushTargets(inst, 0)
		return funcCleanupRet + code(bit(op == ir.OpCatchRet))
	}
}

func (w *functionWriter) call(inst *ir.Instruction) code {
	for _, bundle := range inst.Bundles() {
		w.writeBundle(inst, bundle)
	}
	c, convention, tail := funcCall, uint64(inst.CallConv()), inst.TailKind()
	w.push(w.attributeListID(inst.Attributes()))
	switch inst.Opcode() {
	case ir.OpInvoke:
		c = funcInvoke
		w.push(convention | invokeExplicitType)
		w.pushTargets(inst, 0)
	case ir.OpCallBr:
		c = funcCallBr
		w.push(convention<<callConvShift|callExplicitType, uint64(inst.Successor(0).Index()), uint64(inst.NumSuccessors()-1))
		w.pushTargets(inst, 1)
	default:
		w.push(convention<<callConvShift | callExplicitType | bit(inst.Flags() != 0)*callHasFlags |
			bit(tail == ir.Tail || tail == ir.MustTail)*callTail | bit(tail == ir.MustTail)*callMustTail | bit(tail == ir.NoTail)*callNoTail)
		w.push(optionalFlags(ir.OpCall, inst.Flags())...)
	}
	w.pushType(inst.FunctionType())
	w.pushTyped(inst.Callee())
	fixed := len(inst.FunctionType().Params())
	for i := range fixed {
		w.pushValue(inst.Arg(i))
	}
	w.pushTypedOperands(inst, fixed, inst.NumArgs())
	return c
}

func (w *functionWriter) writeBundle(call *ir.Instruction, bundle ir.Bundle) {
	w.push(w.bundleTags.number(bundle.Tag))
	for i := bundle.Start; i < bundle.End; i++ {
		if v := call.Operand(i); v.Kind() == ir.KindMetadata {
			w.push(metadataMarker)
			w.pushValue(v)
		} else {
			w.pushTyped(v)
		}
	}
	w.out.record(funcBundle, w.operands...)
	w.operands = w.operands[:0]
}
