package ir

// appendNew makes an instruction at the end of the block. No operand may be nil or belong to another body.
func (b *Block) appendNew(op Opcode, t *Type, operands []*Value) *Instruction {
	body := b.body
	if !body.insts.has(1) || !body.uses.has(len(operands)) {
		body.insts.reserve(1)
		body.uses.reserve(len(operands))
		return b.appendNew(op, t, operands) // recursing keeps the common path free of calls, so it saves no registers
	}
	inst, uses := body.insts.takeOne(), body.uses.take(len(operands))
	inst.op, inst.id = op, body.numValues
	body.numValues++
	last := b.last
	link := &b.first
	if last != nil {
		link = &last.next
	}
	inst.typ, inst.ops, inst.body, inst.block, inst.prev, *link, b.last = t, uses, body, b, last, inst, inst
	summary := operandSummary
	for i, v := range operands {
		use := &uses[i]
		if !v.typ.simple {
			summary &^= simpleOperands
		}
		if !v.IsLocal() {
			use.value, use.user = v, &inst.User
			if v.kind >= KindAggregate {
				summary &^= simpleOperands
			} else if f := v.AsFunction(); f != nil && f.intrinsic != NotIntrinsic {
				summary &^= nearOperands
			}
			continue
		}
		// This is push, with no branch on whether the value has other uses, which is too random to predict.
		next := v.uses
		follower := use
		if next != nil {
			follower = next
		}
		follower.prev = &use.next
		use.value, use.user, use.next, use.prev, v.uses = v, &inst.User, next, &v.uses, use
		if def := v.AsInstruction(); v.kind == KindPlaceholder ||
			def != nil && def.block != b && (def.block != body.first || def.op == OpInvoke) {
			summary &^= nearOperands
		}
	}
	inst.state = summary
	if op == OpPhi || op == OpAlloca || t.kind == TypeVector {
		body.initInstruction(inst)
	}
	if body.resident {
		inst.makeResident()
	}
	return inst
}
