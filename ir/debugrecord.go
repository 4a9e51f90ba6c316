package ir

import (
	"iter"
	"slices"
)

// RecordOperand names an operand of a [DebugRecord].
type RecordOperand uint8

// The operands of debug records.
const (
	RecordValue             RecordOperand = iota // a value, an argument list or an empty node
	RecordVariable                               // a DILocalVariable, or the DILabel of a label
	RecordExpression                             // a DIExpression
	RecordAssignID                               // of an assign only, as are the next two
	RecordAddress                                // a value
	RecordAddressExpression                      // a DIExpression
	RecordLocation                               // a DILocation
)

// Operands returns the operands that a kind of record has, in the order in which they are written.
func (k RecordKind) Operands() []RecordOperand {
	switch k {
	case DebugLabel:
		return labelOperands[:]
	case DebugAssign:
		return assignOperands[:]
	}
	return variableOperands[:]
}

var (
	labelOperands    = [...]RecordOperand{RecordVariable, RecordLocation}
	variableOperands = [...]RecordOperand{RecordValue, RecordVariable, RecordExpression, RecordLocation}
	assignOperands   = [...]RecordOperand{
		RecordValue, RecordVariable, RecordExpression, RecordAssignID, RecordAddress, RecordAddressExpression, RecordLocation,
	}
)

// A DebugRecord says where a source variable or label is, just before the instruction that holds it.
// The values that it names do not count it among their uses.
type DebugRecord struct {
	Kind     RecordKind
	body     *Body
	next     *DebugRecord
	operands [RecordLocation + 1]MetadataRef
}

// Operand returns one of the record's operands, or nil if its kind has no such operand.
func (r *DebugRecord) Operand(which RecordOperand) *Metadata {
	return r.body.Module().Resolve(r.operands[which])
}

// OperandRef is [DebugRecord.Operand], but reads nothing.
func (r *DebugRecord) OperandRef(which RecordOperand) MetadataRef { return r.operands[which] }

// SetOperand sets one of the record's operands.
func (r *DebugRecord) SetOperand(which RecordOperand, ref MetadataRef) {
	if r.operands[which] = ref; which != RecordValue {
		return
	}
	r.own(ref.node)
	if ref.node.is(MetadataArgList) {
		for _, value := range ref.node.operands() {
			r.own(value)
		}
	}
}

// own lets the record be found from a local value. Metadata that wraps a constant may be shared, so it is not written to.
func (r *DebugRecord) own(md *Metadata) {
	if md.is(MetadataValue) && md.watcher().value != nil && md.watcher().value.IsLocal() {
		md.watcher().record = r
	}
}

// Value returns the one value that the record describes, or nil if it has none or several.
func (r *DebugRecord) Value() *Value { return r.operands[RecordValue].node.Value() }

// AddDebugRecord appends an empty record to those before the instruction.
func (inst *Instruction) AddDebugRecord(kind RecordKind) *DebugRecord {
	r, d := inst.body.records.one(), inst.edit()
	r.Kind, r.body, inst.body.hasRecords = kind, inst.body, true
	if d.records == nil {
		d.records = r
	} else {
		d.newest.next = r
	}
	d.newest = r
	return r
}

// copyRecord appends a record like r, which names the images of r's values.
func (inst *Instruction) copyRecord(r *DebugRecord, image func(*Value) *Value) {
	twin := inst.AddDebugRecord(r.Kind)
	for i, operand := range r.operands {
		operand.node = inst.body.mapLocalMetadata(operand.node, image)
		twin.SetOperand(RecordOperand(i), operand)
	}
}

// HasRecords reports whether the body has, or has had, any debug record.
func (b *Body) HasRecords() bool { return b.hasRecords }

// AddDebugRecord adds an empty record at the insertion point. At the end of a block, the builder keeps it for
// the next instruction that it puts there.
func (b *Builder) AddDebugRecord(kind RecordKind) *DebugRecord {
	if b.before != nil {
		return b.before.AddDebugRecord(kind)
	}
	return b.recordHolder().AddDebugRecord(kind)
}

// waitingRecords are those at the end of a block. An instruction that is in no block holds them.
type waitingRecords struct {
	block  *Block
	holder *Instruction
}

func (b *Builder) waitingIn(block *Block) int {
	return slices.IndexFunc(b.waiting, func(w waitingRecords) bool { return w.block == block })
}

func (b *Builder) recordHolder() *Instruction {
	if b.waitingIn(b.Block()) < 0 {
		b.waiting = append(b.waiting, waitingRecords{b.Block(), b.Body().NewInstruction(OpUnreachable, Void, 0)})
	}
	return b.waiting[b.waitingIn(b.Block())].holder
}

func (b *Builder) placeRecords(inst *Instruction) {
	if i := b.waitingIn(inst.block); i >= 0 {
		inst.TakeDebugRecords(b.waiting[i].holder)
		b.waiting = slices.Delete(b.waiting, i, i+1)
	}
}

// DebugRecords iterates over the records just before the instruction.
func (inst *Instruction) DebugRecords() iter.Seq[*DebugRecord] {
	return func(yield func(*DebugRecord) bool) {
		if inst.detail() != nil {
			for r := inst.detail().records; r != nil && yield(r); {
				r = r.next
			}
		}
	}
}

// TakeDebugRecords moves the records of from, in the same body, to before the instruction's own.
func (inst *Instruction) TakeDebugRecords(from *Instruction) {
	source := from.detail()
	if source == nil || source.records == nil || inst == from {
		return
	}
	d := inst.edit()
	if d.records == nil {
		d.newest = source.newest
	}
	source.newest.next = d.records
	d.records, source.records, source.newest = source.records, nil, nil
}

// DeleteDebugRecords removes the instruction's records for which del returns true.
func (inst *Instruction) DeleteDebugRecords(del func(*DebugRecord) bool) {
	d := inst.detail()
	if d == nil {
		return
	}
	d.newest = nil
	for link := &d.records; *link != nil; {
		if r := *link; del(r) {
			*link = r.next
		} else {
			d.newest, link = r, &r.next
		}
	}
}
