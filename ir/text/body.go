package text

import (
	"math"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// A bodyParser reads function bodies for one goroutine.
type bodyParser struct {
	parser
	body       *ir.Body
	current    *ir.Block
	nextNumber int   // of an unnamed value
	forwards   []int // where each value or block that was used before its definition was first used
	unresolved int   // how many of those are still undefined
	start      int   // of the instruction being read
	hasComma   bool  // the instruction has taken the comma before its attachments
	outdated   bool  // some call needs upgrading
	records    []pendingRecord
	undeclared map[undeclaredIntrinsic]*ir.Function

	// Scratch space for one instruction.
	blocks  []*ir.Block
	indices []int32
	sets    []*ir.AttributeSet
	bundles []ir.Bundle
}

// A pendingRecord is a debug record whose instruction has not been read yet.
type pendingRecord struct {
	kind     ir.RecordKind
	operands [ir.RecordLocation + 1]ir.MetadataRef
}

func (p *bodyParser) decodeBody(key int, body *ir.Body) error {
	return reading.InFunction(body.Function(), p.decode(p.file.definitions[key], body))
}

func (p *bodyParser) decode(def definition, body *ir.Body) (err error) {
	defer reading.Catch(&err)
	p.body, p.nextNumber, p.unresolved, p.outdated = body, 0, 0, false
	p.forwards, p.records = p.forwards[:0], p.records[:0]
	p.locals.reset(int(def.end - def.open))
	p.restart(int(def.params))
	p.arguments(def)
	p.seek(int(def.open) + 1)
	for p.block(); p.ch != '}'; {
		if p.acceptWord("uselistorder") {
			p.skipUseListOrder()
		} else {
			p.block()
		}
	}
	if p.unresolved > 0 {
		p.failUndefined()
	}
	p.markAddresses(def)
	if p.outdated {
		upgrade.Body(body)
	}
	return nil
}

func (p *bodyParser) arguments(def definition) {
	if !def.hasNames {
		for i := range p.body.Args() {
			p.define(ident{number: i}, p.body.Arg(i), int(def.params))
		}
		return
	}
	next := 0
	p.parameters(ir.Void, func(_ *ir.AttributeSet, named bool) {
		start, id := p.pos, ident{number: p.nextNumber}
		if named {
			id = p.ident()
		}
		if next < len(p.body.Args()) {
			p.define(id, p.body.Arg(next), start)
		}
		next++
	})
}

func isDefined(v *ir.Value) bool {
	if block := v.AsBlock(); block != nil {
		return block.Index() >= 0
	}
	return v.Kind() != ir.KindPlaceholder
}

func (p *bodyParser) failUndefined() {
	for _, pos := range p.forwards {
		p.seek(pos)
		if id := p.ident(); !isDefined(*p.locals.slot(id)) {
			p.failAt(pos, "%%%s is not defined", id)
		}
	}
}

func (p *bodyParser) markAddresses(def definition) {
	var missing *ident
	for label, address := range p.file.addresses[p.body.Function()] {
		if v := *p.locals.slot(label); v != nil && v.AsBlock() != nil {
			v.AsBlock().SetAddress(address)
		} else if missing == nil || label.key() < missing.key() {
			missing = &ident{label.name, label.number}
		}
	}
	if missing != nil {
		p.failAt(int(def.open), "a blockaddress names %%%s, which is not a block of this function", missing)
	}
}

// definitionSlot returns the slot for a definition, which holds nil or what stood in for it.
func (p *bodyParser) definitionSlot(id ident, pos int) **ir.Value {
	if id.name == "" {
		if id.number < p.nextNumber {
			p.failAt(pos, "unnamed values must be numbered in order: expected %%%d or higher", p.nextNumber)
		}
		p.nextNumber = id.number + 1
	}
	slot := p.locals.slot(id)
	if *slot != nil {
		if isDefined(*slot) {
			p.failAt(pos, "%%%s is defined twice", id)
		}
		p.unresolved--
	}
	return slot
}

// defineNext is define for what is most common: the next number, which nothing has used yet.
func (p *bodyParser) defineNext(id ident, v *ir.Value) bool {
	numbered := p.locals.numbered
	if id.name != "" || id.number != p.nextNumber || id.number >= len(numbered) || numbered[id.number] != nil {
		return false
	}
	numbered[id.number] = v
	p.nextNumber++
	return true
}

func (p *bodyParser) define(id ident, v *ir.Value, pos int) {
	slot := p.definitionSlot(id, pos)
	if early := *slot; early != nil {
		if early.Type() != v.Type() {
			p.failAt(pos, "%%%s has type %s, but was used earlier as %s", id, v.Type(), early.Type())
		}
		early.ReplaceAllUsesWith(v)
	}
	if *slot = v; id.name != "" {
		internal.InitName(v, id.name)
	}
}

// local reads the use of a local value of type t.
func (p *bodyParser) local(t *ir.Type) *ir.Value {
	start := p.pos
	id := p.ident()
	slot := p.locals.slot(id)
	switch {
	case *slot == nil:
		p.forwards = append(p.forwards, start)
		p.unresolved++
		if t == ir.Label {
			*slot = p.body.NewBlock().AsValue()
		} else {
			*slot = p.body.NewPlaceholder(t)
		}
	case (*slot).Type() != t:
		p.failAt(start, "%%%s has type %s, but %s is expected", id, (*slot).Type(), t)
	}
	return *slot
}

// blockName reads "%name", which names a block.
func (p *bodyParser) blockName() *ir.Value {
	if p.ch != '%' {
		p.expected("a block such as %entry")
	}
	return p.value(ir.Label)
}

// target reads "label %name".
func (p *bodyParser) target() *ir.Value {
	if p.window(p.pos)<<8>>8 == labelSigil {
		p.pos, p.ch = p.pos+len("label "), '%'
		return p.value(ir.Label)
	}
	p.expectWord("label")
	return p.blockName()
}

// label takes "name:" if that is at the cursor.
func (p *bodyParser) label() (id ident, ok bool) {
	if n, count := leadingDigits(p.window(p.pos)); count > 0 && p.at(p.pos+count) == ':' {
		p.seek(p.pos + count + 1)
		return ident{number: int(n)}, true
	}
	start, end := p.pos, p.span(p.pos, nameByte)
	if p.ch == '"' {
		end = p.stringEnd(start)
	}
	if end == start || p.at(end) != ':' {
		return ident{}, false
	}
	if p.span(start, digitByte) == end {
		id.number = int(p.number(math.MaxInt32 - 1))
	} else {
		id.name = p.nameAt(start)
	}
	p.seek(end + 1)
	return id, true
}

func (p *bodyParser) block() {
	start := p.pos
	id, labelled := p.label()
	if !labelled {
		id.number = p.nextNumber
	}
	slot := p.definitionSlot(id, start)
	if *slot == nil {
		*slot = p.body.NewBlock().AsValue()
	}
	block := (*slot).AsBlock()
	if block == nil {
		p.failAt(start, "%%%s is a block, but was used earlier as %s", id, (*slot).Type())
	}
	internal.InitName(block.AsValue(), id.name)
	p.body.AppendBlock(block)
	for p.current = block; !p.statement().Opcode().IsTerminator(); {
	}
}

// statement reads an instruction, with the debug records before it, its name and its attachments.
func (p *bodyParser) statement() *ir.Instruction {
	for p.ch == '#' {
		p.debugRecord()
	}
	start, id, named := p.pos, ident{number: p.nextNumber}, p.ch == '%'
	if named {
		n, count := leadingDigits(p.window(start + 1))
		if x := p.window(start + 1 + count); count > 0 && x&0xFFFFFF == spaceEquals {
			id.number = int(n)
			p.land(start+1+count+len(" = "), byteAt(x, 3))
		} else {
			id = p.ident()
			p.expect('=')
		}
	}
	p.start, p.hasComma = start, false
	inst := p.commonInstruction()
	if inst == nil {
		inst = p.instruction()
	}
	inst.SetPos(position(start))
	if inst.Type() != ir.Void && !p.defineNext(id, inst.AsValue()) {
		p.define(id, inst.AsValue(), start)
	}
	if err := inst.Check(); err != nil {
		p.failAt(start, "%v", err)
	}
	if named && inst.Type() == ir.Void {
		p.failAt(start, "this %s has no result to name", inst.Opcode())
	}
	if p.hasComma || p.ch == ',' {
		p.attachments(inst)
	}
	if len(p.records) > 0 {
		p.attachRecords(inst)
	}
	return inst
}

func (p *bodyParser) attachments(inst *ir.Instruction) {
	for count, taken := 1, p.hasComma; taken || p.ch == ','; count, taken = count+1, false {
		if !taken {
			p.expect(',')
		}
		if count > reading.MaxAttachments {
			p.failAt(p.pos, "the instruction is over the limit of %d attachments", reading.MaxAttachments)
		}
		switch x := p.window(p.pos); {
		case x<<8>>8 == tbaaAttachment:
			p.pos += len("!tbaa ")
			inst.SetAttachment(ir.AttachTBAA, p.attachedNode())
		case x<<16>>16 == dbgAttachment:
			p.pos += len("!dbg ")
			inst.SetAttachment(ir.AttachDebug, p.attachedNode())
		case p.acceptAttachment("!noalias !"):
			inst.SetAttachment(ir.AttachNoAlias, p.attachedNode())
		case p.acceptAttachment("!alias.scope !"):
			inst.SetAttachment(ir.AttachAliasScope, p.attachedNode())
		case p.acceptAttachment("!noundef !"):
			inst.SetAttachment(ir.AttachNoUndef, p.attachedNode())
		default:
			name := p.metadataName()
			if kind := ir.LookupAttachmentKind(name); kind != ir.AttachOther {
				inst.SetAttachment(kind, p.attachedNode())
			} else {
				inst.SetMetadataRef(name, p.attachedNode())
			}
		}
	}
}

// acceptAttachment moves to the last byte of text, which starts the node, if text is at the cursor.
func (p *bodyParser) acceptAttachment(text string) bool {
	if !p.acceptText(text) {
		return false
	}
	p.pos--
	return true
}

func (p *bodyParser) attachedNode() ir.MetadataRef {
	if n, count := leadingDigits(p.window(p.pos + 1)); count > 0 && p.ch == '!' && p.file.hasNode(int(n)) {
		p.seek(p.pos + 1 + count)
		return internal.LazyRef(int(n))
	}
	p.expectNode()
	return p.metadataRef()
}

// moreOperands takes a comma, and reports whether it leads to an operand rather than an attachment.
func (p *bodyParser) moreOperands() bool {
	if p.hasComma || !p.accept(',') {
		return false
	}
	p.hasComma = p.ch == '!'
	return !p.hasComma
}

func (p *bodyParser) debugRecord() {
	p.seek(p.pos + 1)
	r := pendingRecord{kind: expectKeyword(&p.scanner, ir.LookupRecordKind, "a debug record such as dbg_value")}
	separator := byte('(')
	for _, which := range r.kind.Operands() {
		p.expect(separator)
		r.operands[which], separator = p.metadataRef(), ','
	}
	p.expect(')')
	p.records = append(p.records, r)
}

func (p *bodyParser) attachRecords(inst *ir.Instruction) {
	for i := range p.records {
		r := &p.records[i]
		record := inst.AddDebugRecord(r.kind)
		for _, which := range r.kind.Operands() {
			record.SetOperand(which, r.operands[which])
		}
	}
	p.records = p.records[:0]
}
