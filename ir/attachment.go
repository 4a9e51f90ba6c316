package ir

import "iter"

// An attachment is a link in a list of "!kind !node". Lists are shared, so they are never changed in place.
// The newest link comes first.
type attachment struct {
	attachmentKey
	ref  MetadataRef
	next *attachment
}

type attachmentKey struct {
	kind AttachmentKind
	name string // only for AttachOther
}

func keyOf(name string) attachmentKey {
	if kind := LookupAttachmentKind(name); kind != AttachOther {
		return attachmentKey{kind: kind}
	}
	return attachmentKey{AttachOther, name}
}

func (k attachmentKey) String() string {
	if k.kind == AttachOther {
		return k.name
	}
	return k.kind.String()
}

func (k attachmentKey) is(other attachmentKey) bool {
	return k.kind == other.kind && (k.kind != AttachOther || k.name == other.name)
}

func (a *attachment) find(key attachmentKey) MetadataRef {
	for ; a != nil; a = a.next {
		if a.is(key) {
			return a.ref
		}
	}
	return MetadataRef{}
}

func (a *attachment) findKind(kind AttachmentKind) MetadataRef {
	for ; a != nil; a = a.next {
		if a.kind == kind {
			return a.ref
		}
	}
	return MetadataRef{}
}

// keep returns the list of the links that pass the test. It shares what it can with a.
func (a *attachment) keep(test func(attachmentKey) bool) *attachment {
	if a == nil {
		return nil
	}
	rest := a.next.keep(test)
	switch {
	case !test(a.attachmentKey):
		return rest
	case rest == a.next:
		return a
	}
	return &attachment{a.attachmentKey, a.ref, rest}
}

func (a *attachment) without(key attachmentKey) *attachment {
	return a.keep(func(k attachmentKey) bool { return !k.is(key) })
}

// each visits the list oldest first.
func (a *attachment) each(m *Module, yield func(string, *Metadata) bool) bool {
	return a == nil || a.next.each(m, yield) && yield(a.String(), m.Resolve(a.ref))
}

// Attachment returns the node attached under a kind, or nil.
func (inst *Instruction) Attachment(kind AttachmentKind) *Metadata {
	return inst.body.Module().Resolve(inst.attachments.findKind(kind))
}

// AttachmentRef is [Instruction.Attachment], but reads nothing. It is zero if there is none. Equal references name
// one node, but a node may have two: one from before its body became resident, and one from after.
func (inst *Instruction) AttachmentRef(kind AttachmentKind) MetadataRef {
	return inst.attachments.findKind(kind)
}

// HasAttachment reports whether a node is attached under a kind. It reads nothing.
func (inst *Instruction) HasAttachment(kind AttachmentKind) bool {
	return inst.attachments.findKind(kind) != MetadataRef{}
}

// SetAttachment attaches a node under a kind other than [AttachOther], in place of any other. The zero reference,
// which is that of a nil node, erases the attachment.
func (inst *Instruction) SetAttachment(kind AttachmentKind, ref MetadataRef) {
	if !inst.body.skipped.has(kind) {
		inst.attach(attachmentKey{kind: kind}, ref)
	}
}

func (inst *Instruction) attach(key attachmentKey, ref MetadataRef) {
	if inst.attachments.find(key) != (MetadataRef{}) {
		inst.attachments = inst.attachments.without(key)
	}
	if ref != (MetadataRef{}) {
		a := inst.body.attachments.one()
		a.attachmentKey, a.ref, a.next = key, ref, inst.attachments
		inst.attachments = a
		inst.body.attached |= 1 << key.kind
	}
}

// Attachments iterates over the attachments, newest first, and reads nothing. The loop may change them.
func (inst *Instruction) Attachments() iter.Seq2[AttachmentKind, MetadataRef] {
	return func(yield func(AttachmentKind, MetadataRef) bool) {
		for a := inst.attachments; a != nil && yield(a.kind, a.ref); {
			a = a.next
		}
	}
}

// KeepAttachments erases the attachments whose kinds fail the test.
func (inst *Instruction) KeepAttachments(test func(AttachmentKind) bool) {
	inst.attachments = inst.attachments.keep(func(k attachmentKey) bool { return test(k.kind) })
}

// Metadata returns the node attached under a name such as "tbaa", or nil. [Instruction.Attachment] is quicker.
func (inst *Instruction) Metadata(kind string) *Metadata {
	if inst.attachments == nil {
		return nil
	}
	return inst.body.Module().Resolve(inst.attachments.find(keyOf(kind)))
}

// HasMetadata reports whether a node is attached under a name. It reads nothing.
func (inst *Instruction) HasMetadata(kind string) bool {
	return inst.attachments != nil && inst.attachments.find(keyOf(kind)) != MetadataRef{}
}

// SetMetadata attaches a node under a name, in place of any other. Nil erases the attachment.
func (inst *Instruction) SetMetadata(kind string, node *Metadata) {
	inst.SetMetadataRef(kind, node.Ref())
}

// SetMetadataRef is [Instruction.SetMetadata] for a node that may not have been made yet.
func (inst *Instruction) SetMetadataRef(kind string, ref MetadataRef) { inst.attach(keyOf(kind), ref) }

// AllMetadata iterates over the attachments, as name and node.
func (inst *Instruction) AllMetadata() iter.Seq2[string, *Metadata] {
	return func(yield func(string, *Metadata) bool) { inst.attachments.each(inst.body.Module(), yield) }
}

// CopyMetadata gives the instruction each of from's attachments. Both must be in one module, or from resident.
func (inst *Instruction) CopyMetadata(from *Instruction) { inst.copyAttachments(from.attachments) }

func (inst *Instruction) copyAttachments(a *attachment) {
	if a != nil {
		inst.copyAttachments(a.next)
		inst.attach(a.attachmentKey, a.ref)
	}
}

// DebugLoc returns the instruction's DILocation, or nil.
func (inst *Instruction) DebugLoc() *Metadata { return inst.Attachment(AttachDebug) }

// DebugLocRef returns a comparable handle on the instruction's DILocation, and reads nothing.
// It is zero if there is none, and stays valid after the body is reset.
func (inst *Instruction) DebugLocRef() MetadataRef { return inst.attachments.findKind(AttachDebug) }

// CopyLocation gives the instruction from's debug location and source position.
func (inst *Instruction) CopyLocation(from *Instruction) {
	inst.pos = from.pos
	inst.SetAttachment(AttachDebug, from.DebugLocRef())
}

// BranchWeights appends to weights the !prof weight of each successor, or of a select's two values.
// It appends nothing if the instruction has none, or the wrong number.
func (inst *Instruction) BranchWeights(weights []uint32) []uint32 {
	prof := inst.Attachment(AttachProf)
	if prof.Operand(0).Text() != "branch_weights" {
		return weights
	}
	operands := prof.Operands()[1:]
	if prof.Operand(1).Kind() == MetadataString { // "expected"
		operands = operands[1:]
	}
	want := inst.NumSuccessors()
	if inst.op == OpSelect {
		want = 2
	}
	if len(operands) == want {
		for _, operand := range operands {
			weight, _ := operand.IntValue()
			weights = append(weights, uint32(weight))
		}
	}
	return weights
}

// makeMetadataResident resolves the instruction's references, so that they mean the same in any module.
func (inst *Instruction) makeMetadataResident() {
	m := inst.body.Module()
	for a := inst.attachments; a != nil; a = a.next {
		if a.ref.number != 0 {
			a.ref = m.Resolve(a.ref).Ref()
		}
	}
	for r := range inst.DebugRecords() {
		for i, ref := range r.operands {
			ref.node.watchGlobals()
			r.operands[i] = m.Resolve(ref).Ref()
		}
	}
}

// attached returns the global's attachments, after reading any that are still in the module's source.
func (g *Global) attached() *attachment {
	if f := g.AsFunction(); f != nil && f.IsMaterializable() && f.module != nil {
		f.attaching.Do(f.readAttachments)
	}
	return g.attachments
}

func (f *Function) readAttachments() {
	if source, ok := f.module.lazy.(attachmentSource); ok {
		f.module.noteLazyError(source.Attachments(f.bodyKey, func(kind string, node *Metadata) {
			f.attachments = &attachment{keyOf(kind), node.Ref(), f.attachments}
		}))
	}
}

// Metadata returns the last node attached under a kind such as "dbg", or nil.
func (g *Global) Metadata(kind string) *Metadata {
	if a := g.attached(); a != nil {
		return a.find(keyOf(kind)).node
	}
	return nil
}

// Attachment is [Global.Metadata] for a kind that has a number.
func (g *Global) Attachment(kind AttachmentKind) *Metadata { return g.attached().findKind(kind).node }

// AddMetadata attaches a node. A global may have several of one kind.
func (g *Global) AddMetadata(kind string, node *Metadata) {
	g.attachments = &attachment{keyOf(kind), node.Ref(), g.attached()}
}

// SetMetadata attaches a node under a kind, in place of any others. Nil erases them.
func (g *Global) SetMetadata(kind string, node *Metadata) {
	g.attachments = g.attached().without(keyOf(kind))
	if node != nil {
		g.AddMetadata(kind, node)
	}
}

// AllMetadata iterates over the attachments, as kind and node.
func (g *Global) AllMetadata() iter.Seq2[string, *Metadata] {
	return func(yield func(string, *Metadata) bool) { g.attached().each(g.module, yield) }
}
