package bitcode

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A nodeLoader reads metadata on demand, for one goroutine at a time.
type nodeLoader struct {
	stream
	table    *nodeTable // that the current record's IDs refer to
	fields   di.Record[ir.Metadata]
	lastNode ir.Metadata
	entries  []nodeEntry // scratch space for indexing
	leaves   stream      // for reading a string or constant in the middle of a record

	keptNodes    table.Arena[ir.Metadata]
	keptFields   table.Arena[di.Field[ir.Metadata]]
	keptOperands table.Arena[*ir.Metadata]
}

// Node is part of the module's lazy source.
func (f *file) Node(number int) *ir.Metadata {
	if isLocation(number) {
		return f.locationNode(number)
	}
	t, id := f.locate(number)
	if md := t.made[id-t.first].Load(); md != nil {
		return md
	}
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	return l.makeNode(t, id)
}

// makeNode returns the metadata of one of a table's own IDs. Strings and values are read at once, and nodes later.
func (l *nodeLoader) makeNode(t *nodeTable, id uint64) *ir.Metadata {
	var md *ir.Metadata
	if t.mayBeLeaf(l.file.data, id) {
		md, _ = l.leaf(t, id) // a fault is met again, and reported, when the node is loaded
	}
	if md == nil {
		md = l.keptNodes.New()
		internal.LeaveUnread(md, l.file.module, t.number(id), t.firstSerial+uint32(id-t.first))
	}
	if slot := &t.made[id-t.first]; !slot.CompareAndSwap(nil, md) {
		return slot.Load()
	}
	return md
}

// leaf returns nil for what is neither a string nor a constant.
func (l *nodeLoader) leaf(t *nodeTable, id uint64) (md *ir.Metadata, err error) {
	defer reading.Catch(&err)
	s := &l.leaves
	s.file = l.file
	if text, isString := t.seek(s, id); isString {
		return ir.NewString(text), nil
	}
	switch s.code {
	case metadataOldString:
		return ir.NewString(text(s.ops)), nil
	case metadataValue:
		return ir.NewValueMetadata(s.wrappedConstant()), nil
	}
	return nil, nil
}

func (s *stream) wrappedConstant() *ir.Value {
	t, v := s.typ(), pick(s, s.file.values, s.uint(), "constant")
	if v.Type() != t || !v.IsConstant() {
		s.fail("metadata holds the wrong kind of value")
	}
	return v
}

// LoadNode is part of the module's lazy source.
func (f *file) LoadNode(number int) (node ir.Metadata, err error) {
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	defer reading.Catch(&err)
	var id uint64
	l.table, id = f.locate(number)
	switch l.table.seek(&l.stream, id); l.code {
	case metadataTuple, metadataDistinctTuple:
		return l.finish(*ir.NewTuple(l.operands(l.ops)...), l.code == metadataDistinctTuple), nil
	case metadataValue, metadataArgList:
		l.fail("a metadata node can hold only constants, not a function's own values")
	}
	return l.specialized(), nil
}

// finish works in the loader, since a variable would have to be allocated.
func (l *nodeLoader) finish(node ir.Metadata, distinct bool) ir.Metadata {
	l.lastNode = node
	l.lastNode.SetDistinct(distinct)
	return l.lastNode
}

// metadata returns the metadata of an ID.
func (l *nodeLoader) metadata(id uint64) *ir.Metadata {
	t := l.table.holder(&l.stream, id)
	if md := t.made[id-t.first].Load(); md != nil {
		return md
	}
	return l.makeNode(t, id)
}

// optionalMetadata is for an ID that counts from 1, with 0 for null.
func (l *nodeLoader) optionalMetadata(id uint64) *ir.Metadata {
	if id == 0 {
		return nil
	}
	return l.metadata(id - 1)
}

// optionalString returns the text of a string that is among the blob's, and makes no metadata for it.
func (l *nodeLoader) optionalString(id uint64) (text string, ok bool) {
	if id == 0 {
		return "", true
	}
	t := l.table.holder(&l.stream, id-1)
	if t.entries[id-1-t.first]&stringEntry == 0 {
		return "", false
	}
	return t.seek(&l.stream, id-1)
}

func (l *nodeLoader) operands(ids []uint64) []*ir.Metadata {
	operands := l.keptOperands.Take(len(ids))[:len(ids)]
	for i, id := range ids {
		operands[i] = l.optionalMetadata(id)
	}
	return operands
}

type namedNodes struct {
	name string
	ids  []uint64
}

// moduleMetadata reads one of the records of metadata that have no ID.
func (s *skeleton) moduleMetadata() {
	const maxKinds = 1 << 20
	switch f := s.file; s.code {
	case metadataName:
		s.named = append(s.named, namedNodes{name: text(s.ops)})
	case metadataNamedNodes:
		if len(s.named) == 0 {
			s.fail("named metadata has no name")
		}
		s.named[len(s.named)-1].ids = slices.Clone(s.ops)
	case metadataGlobalAttachment:
		s.attachments = append(s.attachments, slices.Clone(s.ops))
	case metadataKind:
		id := int(s.atMost(maxKinds, "a number of metadata kinds"))
		if id >= len(f.kinds) {
			f.kinds = append(f.kinds, make([]attachmentKind, id+1-len(f.kinds))...)
		}
		name := text(s.rest())
		f.kinds[id] = attachmentKind{name, ir.LookupAttachmentKind(name)}
	}
}

type attachmentKind struct {
	name   string
	number ir.AttachmentKind
}

func (s *stream) attachmentKind() attachmentKind {
	id := s.uint()
	kind := pick(s, s.file.kinds, id, "metadata kind")
	if kind.name == "" {
		s.fail("there is no metadata kind number %d", id)
	}
	return kind
}

// attachModuleMetadata runs once the constants are known, as metadata may hold them.
func (s *skeleton) attachModuleMetadata() {
	f := s.file
	f.finishTable(&f.nodes)
	l := &nodeLoader{stream: stream{file: f, start: s.start}, table: &f.nodes}
	for _, named := range s.named {
		nodes := make([]*ir.Metadata, len(named.ids))
		for i, id := range named.ids {
			nodes[i] = l.metadata(id)
		}
		f.module.NamedMetadata = append(f.module.NamedMetadata, &ir.NamedMetadata{Name: named.name, Nodes: nodes})
	}
	for _, record := range s.attachments {
		l.ops, l.taken = record, 0
		for g := pick(&l.stream, s.globals, l.uint(), "global"); l.more(); {
			g.AddMetadata(l.attachmentKind().name, l.metadata(l.uint()))
		}
	}
}

// Attachments is part of the module's lazy source. A definition's attachments come after its instructions.
func (f *file) Attachments(key int, attach func(kind string, node *ir.Metadata)) (err error) {
	def := &f.definitions[key]
	pos := def.attachments.Load()
	if pos == def.body.end {
		return nil
	}
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	defer reading.Catch(&err)
	l.table, l.scope = f.nodesOf(def), def.body
	l.pos = max(l.pos, pos)
	for l.next() {
		if l.code != blockAttachments {
			continue
		}
		// The function's own record comes first. It is the one with no instruction number, and so is all pairs.
		if l.scope = l.inner; l.next() && l.code == metadataAttachment && len(l.ops)%2 == 0 {
			for l.more() {
				attach(l.attachmentKind().name, l.metadata(l.uint()))
			}
		}
		break
	}
	return nil
}

func (d *bodyDecoder) instructionAttachments() {
	if d.code != metadataAttachment || len(d.ops)%2 == 0 {
		return
	}
	number := d.uint()
	inst := pick(&d.stream, d.insts, number, "instruction")
	if number < d.unattached {
		d.fail("attachments are not in the order of their instructions")
	} else if d.left() > 2*reading.MaxAttachments {
		d.refuse("an instruction is over the limit of %d attachments", reading.MaxAttachments)
	}
	for d.unattached = number + 1; d.more(); {
		if kind := d.attachmentKind(); kind.number == ir.AttachOther {
			inst.SetMetadataRef(kind.name, d.nodeRef())
		} else {
			inst.SetAttachment(kind.number, d.nodeRef())
		}
	}
}

// nodeRef takes the ID of a node.
func (d *bodyDecoder) nodeRef() ir.MetadataRef { return d.nodes.ref(&d.stream, d.uint()) }

// describedValue returns metadata that may be, or list, values of this body.
func (d *bodyDecoder) describedValue(id uint64) ir.MetadataRef {
	if md := d.valueMetadata(id); md != nil {
		return md.Ref()
	}
	if d.side.code != metadataArgList {
		return d.nodes.ref(&d.stream, id)
	}
	ids := slices.Clone(d.side.ops)
	values := make([]*ir.Metadata, len(ids))
	for i, id := range ids {
		if values[i] = d.valueMetadata(id); values[i] == nil {
			d.fail("an argument list holds something that is not a value")
		}
	}
	return ir.NewArgList(values...).Ref()
}

// valueMetadata returns nil for an ID that is not that of a value, and leaves its record in the side stream.
func (d *bodyDecoder) valueMetadata(id uint64) *ir.Metadata {
	d.side.code = 0
	if d.nodes.holder(&d.stream, id).seek(&d.side, id); d.side.code != metadataValue {
		return nil
	}
	t := d.side.typ()
	return d.body.NewValueMetadata(d.valueOf(uint32(d.side.uint()), t))
}

// recordKinds are in the order of their codes, from funcDebugValue on.
var recordKinds = [...]ir.RecordKind{ir.DebugValue, ir.DebugDeclare, ir.DebugAssign, ir.DebugValue, ir.DebugLabel, ir.DebugDeclareValue}

func (d *bodyDecoder) debugRecord() {
	r := d.last().AddDebugRecord(recordKinds[d.code-funcDebugValue])
	r.SetOperand(ir.RecordLocation, d.recordLocationRef())
	if r.SetOperand(ir.RecordVariable, d.nodeRef()); d.code == funcDebugLabel {
		return
	}
	if r.SetOperand(ir.RecordExpression, d.nodeRef()); d.code == funcDebugSimpleValue {
		r.SetOperand(ir.RecordValue, d.body.NewValueMetadata(d.typedValue()).Ref())
		return
	}
	if r.SetOperand(ir.RecordValue, d.describedValue(d.uint())); d.code == funcDebugAssign {
		r.SetOperand(ir.RecordAssignID, d.nodeRef())
		r.SetOperand(ir.RecordAddressExpression, d.nodeRef())
		r.SetOperand(ir.RecordAddress, d.describedValue(d.uint()))
	}
}
