package text

import (
	"math"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// build makes an instruction. Its types are checked once it is complete.
func (p *bodyParser) build(op ir.Opcode, t *ir.Type, operands ...*ir.Value) *ir.Instruction {
	return internal.AppendNew(p.current, op, t, operands)
}

func (p *bodyParser) push(v *ir.Value) { p.values = append(p.values, v) }

// buildPushed makes an instruction whose operands are those pushed.
func (p *bodyParser) buildPushed(op ir.Opcode, t *ir.Type) *ir.Instruction {
	return p.build(op, t, reading.Pop(&p.values, 0)...)
}

// nextOperand reads a comma and a typed operand.
func (p *bodyParser) nextOperand() *ir.Value {
	if x := p.window(p.pos); x<<16>>16 == commaSpace|ptrSpace<<16 && startsOperand(byteAt(x, 6)) {
		p.pos, p.ch = p.pos+len(", ptr "), byteAt(x, 6)
		return p.value(ir.Ptr)
	} else if uint16(x) == commaSpace {
		p.land(p.pos+2, byteAt(x, 2))
	} else {
		p.expect(',')
	}
	return p.typedValue()
}

func (p *bodyParser) instruction() *ir.Instruction {
	kw, tail := p.keyword(), ir.TailNone
	if kw.tail != ir.TailNone {
		tail = kw.tail
		p.take(kw.text)
		if kw = p.keyword(); kw.op != ir.OpCall {
			p.expected("'call'")
		}
	}
	op := kw.op
	if op == ir.OpInvalid || p.at(p.pos+len(kw.text)) == ':' {
		p.failInstruction()
	}
	p.take(kw.text)
	atomic := (op == ir.OpLoad || op == ir.OpStore) && p.acceptWord("atomic")
	flags := p.flags(op.AllowedFlags())
	var inst *ir.Instruction
	switch op {
	case ir.OpLoad, ir.OpStore:
		inst = p.loadOrStore(op, atomic)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		inst = p.call(op, tail)
	default:
		inst = p.operation(op)
	}
	inst.SetFlags(inst.Flags() | flags)
	return inst
}

func (p *bodyParser) failInstruction() {
	start := p.pos
	if _, labelled := p.label(); labelled || p.ch == '}' {
		p.failAt(start, "expected an instruction: each block must end in a terminator such as br or ret")
	}
	p.expected("an instruction")
}

func (p *bodyParser) operation(op ir.Opcode) *ir.Instruction {
	switch op {
	case ir.OpGetElementPtr:
		return p.getElementPtr()
	case ir.OpICmp, ir.OpFCmp:
		return p.compare(op, p.predicate(op))
	case ir.OpPhi:
		return p.phi()
	case ir.OpAlloca:
		return p.alloca()
	case ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		return p.atomic(op)
	case ir.OpLandingPad:
		return p.landingPad()
	case ir.OpCatchPad, ir.OpCleanupPad, ir.OpCatchSwitch, ir.OpCatchRet, ir.OpCleanupRet:
		return p.funclet(op)
	}
	if op.IsTerminator() {
		return p.terminator(op)
	}
	return p.computation(op, p.typedValue())
}

func (p *bodyParser) compare(op ir.Opcode, predicate ir.Predicate) *ir.Instruction {
	x := p.typedValue()
	p.expect(',')
	inst := p.build(op, x.Type().WithScalar(ir.I1), x, p.value(x.Type()))
	inst.SetPredicate(predicate)
	return inst
}

// computation reads the rest of an instruction that starts with the typed value x.
func (p *bodyParser) computation(op ir.Opcode, x *ir.Value) *ir.Instruction {
	t := x.Type()
	switch {
	case op.IsBinary():
		p.expect(',')
		return p.build(op, t, x, p.value(t))
	case op.IsCast():
		p.expectWord("to")
		return p.build(op, p.typ(), x)
	}
	switch op {
	case ir.OpSelect:
		ifTrue := p.nextOperand()
		return p.build(op, ifTrue.Type(), x, ifTrue, p.nextOperand())
	case ir.OpVAArg:
		p.expect(',')
		return p.build(op, p.typ(), x)
	case ir.OpExtractElement:
		return p.build(op, t.Scalar(), x, p.nextOperand())
	case ir.OpInsertElement:
		return p.build(op, t, x, p.nextOperand(), p.nextOperand())
	case ir.OpShuffleVector:
		y := p.nextOperand()
		p.expect(',')
		start := p.pos
		mask := p.typedValue()
		p.indices = p.maskOf(p.indices[:0], mask, start)
		inst := p.build(op, mask.Type().WithScalar(t.Scalar()), x, y)
		inst.SetMask(p.indices)
		return inst
	case ir.OpExtractValue:
		return p.memberIndices(p.build(op, t, x))
	case ir.OpInsertValue:
		return p.memberIndices(p.build(op, t, x, p.nextOperand()))
	}
	return p.build(op, t, x) // fneg and freeze
}

func (p *bodyParser) memberIndices(inst *ir.Instruction) *ir.Instruction {
	p.indices = p.indices[:0]
	for p.moreOperands() {
		p.indices = append(p.indices, int32(p.number(math.MaxInt32)))
	}
	inst.SetIndices(p.indices)
	if member := inst.Type().MemberAt(p.indices); member == nil {
		p.check(p.start, inst.Check())
	} else if inst.Opcode() == ir.OpExtractValue {
		inst.SetType(member)
	}
	return inst
}

func (p *bodyParser) getElementPtr() *ir.Instruction {
	source := p.typ()
	p.push(p.nextOperand())
	for p.ch == ',' {
		if p.at(p.pos+2) == 'i' && p.at(p.pos+1) == ' ' {
			p.push(p.nextOperand())
		} else if p.moreOperands() {
			p.push(p.typedValue())
		}
	}
	inst := p.buildPushed(ir.OpGetElementPtr, ir.GEPType(p.values[0], p.values[1:]))
	inst.SetSourceType(source)
	return inst
}

func (p *bodyParser) phi() *ir.Instruction {
	t := p.typ()
	p.blocks = p.blocks[:0]
	for more := p.ch == '['; more; more = p.moreOperands() {
		p.expect('[')
		p.push(p.value(t))
		p.expect(',')
		p.blocks = append(p.blocks, p.blockName().AsBlock())
		p.expect(']')
	}
	inst := p.buildPushed(ir.OpPhi, t)
	for i, block := range p.blocks {
		inst.SetIncomingBlock(i, block)
	}
	return inst
}

func (p *bodyParser) alloca() *ir.Instruction {
	t, count, align, space := p.typ(), p.ints.Int(ir.I32, 1), 0, 0
	for first := true; p.moreOperands(); first = false {
		switch {
		case p.acceptWord("align"):
			align = p.alignment()
		case p.atWord("addrspace"):
			space = p.addrSpace(0)
		case first:
			count = p.typedValue()
		default:
			p.expected("'align' or 'addrspace'")
		}
	}
	if align == 0 {
		align = p.module.Layout.PreferredAlign(t)
	}
	inst := p.build(ir.OpAlloca, ir.PointerType(space), count)
	inst.SetSourceType(t)
	inst.SetAlign(align)
	return inst
}

// optionalAlign reads ", align N" into inst, and reports whether it was there.
func (p *bodyParser) optionalAlign(inst *ir.Instruction) bool {
	if !p.moreOperands() {
		return false
	}
	p.expectWord("align")
	inst.SetAlign(p.alignment())
	return true
}

func (p *bodyParser) loadOrStore(op ir.Opcode, atomic bool) *ir.Instruction {
	var inst *ir.Instruction
	t := p.typ()
	if op == ir.OpLoad {
		inst = p.build(op, t, p.nextOperand())
	} else {
		inst = p.build(op, ir.Void, p.value(t), p.nextOperand())
	}
	if !atomic {
		return p.access(inst, t)
	}
	if p.scopeAndOrdering(inst); !p.optionalAlign(inst) {
		p.failAt(p.start, "an atomic %s must give its alignment", op)
	}
	return inst
}

// access reads what follows the operands of a load or store of type t that is not atomic.
func (p *bodyParser) access(inst *ir.Instruction, t *ir.Type) *ir.Instruction {
	const oneDigitAligns = 1<<1 | 1<<2 | 1<<4 | 1<<8
	if x := p.window(p.pos + 8); p.window(p.pos) == commaAlign && !isDigit(byteAt(x, 1)) && oneDigitAligns>>(byte(x)-'0')&1 != 0 {
		inst.SetAlign(int(byte(x) - '0'))
		p.land(p.pos+len(", align 8"), byteAt(x, 1))
	} else if !p.optionalAlign(inst) {
		inst.SetAlign(p.module.Layout.Align(t))
	}
	return inst
}

func (p *bodyParser) ordering() ir.Ordering {
	return expectKeyword(&p.scanner, ir.LookupOrdering, "an ordering such as 'seq_cst'")
}

func (p *bodyParser) scopeAndOrdering(inst *ir.Instruction) {
	if p.acceptWord("syncscope") {
		p.expect('(')
		inst.SetSyncScope(p.string())
		p.expect(')')
	}
	inst.SetOrdering(p.ordering())
}

func (p *bodyParser) atomic(op ir.Opcode) *ir.Instruction {
	var inst *ir.Instruction
	switch op {
	case ir.OpFence:
		inst = p.build(op, ir.Void)
		p.scopeAndOrdering(inst)
		return inst
	case ir.OpAtomicRMW:
		kind := expectKeyword(&p.scanner, ir.LookupAtomicOp, "an operation such as 'add' or 'xchg'")
		pointer, x := p.typedValue(), p.nextOperand()
		inst = p.build(op, x.Type(), pointer, x)
		inst.SetAtomicOp(kind)
		p.scopeAndOrdering(inst)
	default:
		pointer, expected := p.typedValue(), p.nextOperand()
		inst = p.build(op, ir.StructType(expected.Type(), ir.I1), pointer, expected, p.nextOperand())
		p.scopeAndOrdering(inst)
		inst.SetFailureOrdering(p.ordering())
	}
	if !p.optionalAlign(inst) {
		inst.SetAlign(int(p.module.Layout.StoreSize(inst.Operand(1).Type())))
	}
	return inst
}

func (p *bodyParser) terminator(op ir.Opcode) *ir.Instruction {
	switch op {
	case ir.OpBr:
		return p.branch()
	case ir.OpRet:
		if t := p.typ(); t != ir.Void {
			p.push(p.value(t))
		}
	case ir.OpResume:
		p.push(p.typedValue())
	case ir.OpSwitch:
		p.push(p.typedValue())
		p.push(p.nextTarget())
		for p.expect('['); !p.accept(']'); {
			p.push(p.typedValue())
			p.push(p.nextTarget())
		}
	case ir.OpIndirectBr:
		p.push(p.typedValue())
		p.expect(',')
		p.pushTargets()
	}
	return p.buildPushed(op, ir.Void)
}

func (p *bodyParser) branch() *ir.Instruction {
	if p.ch == 'l' {
		return p.build(ir.OpBr, ir.Void, p.target())
	}
	return p.build(ir.OpBr, ir.Void, p.typedValue(), p.nextTarget(), p.nextTarget())
}

func (p *bodyParser) nextTarget() *ir.Value {
	p.expect(',')
	return p.target()
}

// pushTargets reads "[label %a, ...]".
func (p *bodyParser) pushTargets() {
	p.expect('[')
	for first := true; p.more(']', first); first = false {
		p.push(p.target())
	}
}

func (p *bodyParser) landingPad() *ir.Instruction {
	t, cleanup := p.typ(), p.acceptWord("cleanup")
	for {
		start := p.pos
		filter := p.acceptWord("filter")
		if !filter && !p.acceptWord("catch") {
			break
		}
		clause := p.typedValue()
		if filter != clause.Type().IsArray() {
			p.failAt(start, "a filter takes an array, and a catch takes a pointer")
		}
		p.push(clause)
	}
	inst := p.buildPushed(ir.OpLandingPad, t)
	if cleanup {
		inst.SetFlags(ir.FlagCleanup)
	}
	return inst
}

// funclet reads one of the instructions of Windows-style exception handling.
func (p *bodyParser) funclet(op ir.Opcode) *ir.Instruction {
	if op == ir.OpCatchRet || op == ir.OpCleanupRet {
		p.expectWord("from")
	} else {
		p.expectWord("within")
	}
	parent := p.value(ir.Token)
	switch op {
	case ir.OpCatchRet:
		p.expectWord("to")
		return p.build(op, ir.Void, parent, p.target())
	case ir.OpCleanupRet:
		return p.build(op, ir.Void, p.withUnwindTarget(parent)...)
	case ir.OpCatchSwitch:
		p.pushTargets()
		head := p.withUnwindTarget(parent)
		inst := p.build(op, ir.Token, append(head, reading.Pop(&p.values, 0)...)...)
		if len(head) > 1 {
			inst.SetFlags(ir.FlagUnwindDest)
		}
		return inst
	}
	p.expect('[')
	return p.build(op, ir.Token, append(p.valuesUntil(']'), parent)...)
}

// withUnwindTarget reads "unwind to caller" or "unwind label %b", and returns parent and any target.
func (p *bodyParser) withUnwindTarget(parent *ir.Value) []*ir.Value {
	if p.expectWord("unwind"); !p.acceptWord("to") {
		return []*ir.Value{parent, p.target()}
	}
	p.expectWord("caller")
	return []*ir.Value{parent}
}
