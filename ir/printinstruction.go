package ir

func (p *printer) instruction(inst *Instruction) {
	if inst.typ != Void {
		p.operand(&inst.Value)
		p.text(" = ")
	}
	if inst.op == OpCall && inst.TailKind() != TailNone {
		p.text(inst.TailKind().String())
		p.text(" ")
	}
	p.text(inst.op.String())
	p.keywordIf((inst.op == OpLoad || inst.op == OpStore) && inst.ordering != NotAtomic, "atomic")
	p.out = (inst.flags &^ (FlagCleanup | FlagUnwindDest)).appendTo(p.out)
	if !inst.hasOperandsFor() {
		p.text(" <wrong number of operands>")
		return
	}
	switch inst.op {
	case OpCall, OpInvoke, OpCallBr:
		p.call(inst)
	case OpAlloca, OpLoad, OpStore, OpFence, OpCmpXchg, OpAtomicRMW:
		p.memoryAccess(inst)
	case OpLandingPad, OpCatchPad, OpCleanupPad, OpCatchSwitch, OpCatchRet, OpCleanupRet:
		p.exceptionHandling(inst)
	case OpRet, OpSwitch, OpIndirectBr, OpUnreachable:
		p.terminator(inst)
	default:
		p.computation(inst)
	}
	p.attachments(inst.attachments, ", ")
}

func (p *printer) computation(inst *Instruction) {
	compare := inst.op == OpICmp || inst.op == OpFCmp
	if compare {
		p.keyword(inst.Predicate().String())
	}
	p.text(" ")
	switch {
	case inst.op == OpPhi:
		p.phi(inst)
		return
	case compare || inst.op.IsBinary():
		p.typedOperand(inst.Operand(0))
		p.text(", ")
		p.operand(inst.Operand(1))
		return
	case inst.op == OpGetElementPtr:
		p.typ(inst.aux)
		p.text(", ")
	}
	p.typedOperands(inst.ops)
	switch {
	case inst.op.IsCast():
		p.text(" to ")
		p.typ(inst.typ)
	case inst.op == OpVAArg:
		p.text(", ")
		p.typ(inst.typ)
	case inst.op == OpShuffleVector:
		p.mask(inst.typ, inst.Mask())
	case inst.op == OpExtractValue || inst.op == OpInsertValue:
		for _, index := range inst.Indices() {
			p.text(", ")
			p.number(int64(index))
		}
	}
}

func (p *printer) phi(inst *Instruction) {
	p.typ(inst.typ)
	p.text(" ")
	for i, block := range inst.extra.detail.blocks {
		p.comma(i)
		p.text("[ ")
		p.operand(inst.Operand(i))
		if p.text(", "); block == nil {
			p.operand(nil)
		} else {
			p.operand(&block.Value)
		}
		p.text(" ]")
	}
}

func (p *printer) memoryAccess(inst *Instruction) {
	if inst.op == OpAtomicRMW {
		p.keyword(inst.AtomicOp().String())
	}
	if inst.op != OpFence {
		p.text(" ")
	}
	switch inst.op {
	case OpAlloca:
		p.typ(inst.aux)
		if count := inst.Operand(0); count == nil || count.typ != I32 || count.kind != KindInt || count.AsConstant().bits != 1 {
			p.text(", ")
			p.typedOperand(count)
		}
	case OpLoad:
		p.typ(inst.typ)
		p.text(", ")
		fallthrough
	default:
		p.typedOperands(inst.ops)
	}
	if scope := inst.SyncScope(); scope != "" {
		p.property(" syncscope(", scope)
		p.text(")")
	}
	p.keyword(inst.ordering.String())
	p.keyword(inst.failure.String())
	if inst.alignLog != 0 {
		p.text(", align ")
		p.number(int64(inst.Align()))
	}
	if inst.op == OpAlloca && inst.typ != Ptr {
		p.out = appendAddrSpace(append(p.out, ','), inst.typ.AddrSpace())
	}
}

func (p *printer) terminator(inst *Instruction) {
	if len(inst.ops) == 0 {
		p.keywordIf(inst.op == OpRet, "void")
		return
	}
	p.text(" ")
	p.typedOperand(inst.Operand(0))
	switch inst.op {
	case OpIndirectBr:
		p.text(",")
		p.bracketed(inst.ops[1:])
	case OpSwitch:
		p.text(", ")
		p.typedOperand(inst.Operand(1))
		p.text(" [")
		for i := range inst.NumCases() {
			p.text("\n    ")
			p.typedOperands(inst.ops[2*i+2 : 2*i+4])
		}
		p.text("\n  ]")
	}
}

func (p *printer) bracketed(uses []Use) {
	p.text(" [")
	p.typedOperands(uses)
	p.text("]")
}

const continuationLine = "\n          "

func (p *printer) exceptionHandling(inst *Instruction) {
	ops := inst.ops
	switch inst.op {
	case OpLandingPad:
		p.text(" ")
		p.typ(inst.typ)
		if inst.flags&FlagCleanup != 0 {
			p.text(continuationLine + "cleanup")
		}
		for i := range ops {
			if clause := ops[i].value; clause != nil && clause.typ.IsArray() {
				p.text(continuationLine + "filter ")
			} else {
				p.text(continuationLine + "catch ")
			}
			p.typedOperand(ops[i].value)
		}
	case OpCatchPad, OpCleanupPad:
		p.text(" within ")
		p.operand(ops[len(ops)-1].value)
		p.bracketed(ops[:len(ops)-1])
	case OpCatchSwitch:
		firstHandler := 1
		if inst.flags&FlagUnwindDest != 0 {
			firstHandler = 2
		}
		p.text(" within ")
		p.operand(ops[0].value)
		p.bracketed(ops[firstHandler:])
		p.unwindTarget(ops[1:firstHandler])
	default:
		p.text(" from ")
		if p.operand(ops[0].value); inst.op == OpCleanupRet {
			p.unwindTarget(ops[1:])
		} else {
			p.text(" to ")
			p.typedOperands(ops[1:])
		}
	}
}

func (p *printer) unwindTarget(target []Use) {
	p.text(" unwind ")
	if p.typedOperands(target); len(target) == 0 {
		p.text("to caller")
	}
}

func (p *printer) call(inst *Instruction) {
	if inst.callConv != CallConvC {
		p.keyword(inst.callConv.String())
	}
	p.attributes(inst.attrs.Return(), false)
	if callee := inst.Callee(); callee != nil {
		p.pointerSpace(callee.typ)
	}
	variadic := inst.aux != nil && inst.aux.variadic
	if p.text(" "); variadic {
		p.typ(inst.aux)
	} else {
		p.typ(inst.typ)
	}
	p.text(" ")
	p.operand(inst.Callee())
	p.arguments(inst)
	if variadic && inst.op == OpCall && inst.TailKind() == MustTail && inst.body.function.ValueType.variadic {
		p.comma(inst.NumArgs())
		p.text("...")
	}
	p.text(")")
	p.group(inst.attrs.Fn())
	p.bundles(inst)
	if n := inst.NumSuccessors(); n > 0 {
		targets := inst.ops[len(inst.ops)-1-n : len(inst.ops)-1]
		p.text(continuationLine + "to ")
		if p.typedOperands(targets[:1]); inst.op == OpInvoke {
			p.unwindTarget(targets[1:])
		} else {
			p.bracketed(targets[1:])
		}
	}
}

func (p *printer) arguments(call *Instruction) {
	p.text("(")
	for i := range call.NumArgs() {
		p.comma(i)
		if arg := call.Arg(i); arg != nil {
			p.typ(arg.typ)
		}
		p.attributes(call.attrs.Param(i), false)
		p.text(" ")
		p.operand(call.Arg(i))
	}
}

func (p *printer) bundles(call *Instruction) {
	if len(call.Bundles()) == 0 {
		return
	}
	p.text(" [ ")
	for i, bundle := range call.Bundles() {
		p.comma(i)
		p.quoted(bundle.Tag)
		p.text("(")
		p.typedOperands(call.ops[bundle.Start:bundle.End])
		p.text(")")
	}
	p.text(" ]")
}
