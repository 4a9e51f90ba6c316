package ir

import "iter"

// An attachment is a link in a list of "!kind !node". Lists are shared, so they are never changed in place.
// The newest link comes first.
type attachment struct {
	kind string
	ref  MetadataRef
	next *attachment
}

const debugKind = "dbg"

func (a *attachment) find(kind string) MetadataRef {
	for ; a != nil; a = a.next {
		if a.kind == kind {
			return a.ref
		}
	}
	return MetadataRef{}
}

func (a *attachment) without(kind string) *attachment {
	if a == nil {
		return nil
	}
	rest := a.next.without(kind)
	switch {
	case a.kind == kind:
		return rest
	case rest == a.next:
		return a
	}
	return &attachment{a.kind, a.ref, rest}
}

// each visits the list oldest first.
func (a *attachment) each(m *Module, yield func(string, *Metadata) bool) bool {
	return a == nil || a.next.each(m, yield) && yield(a.kind, m.Resolve(a.ref))
}

// Metadata returns the node attached under a kind such as "tbaa", or nil.
func (inst *Instruction) Metadata(kind string) *Metadata {
	return inst.body.Module().Resolve(inst.attachments.find(kind))
}

// HasMetadata reports whether a node is attached under a kind. It reads nothing.
func (inst *Instruction) HasMetadata(kind string) bool {
	return inst.attachments.find(kind) != MetadataRef{}
}

// SetMetadata attaches a node under a kind, in place of any other. Nil erases the attachment.
func (inst *Instruction) SetMetadata(kind string, node *Metadata) {
	inst.SetMetadataRef(kind, node.Ref())
}

// SetMetadataRef is [Instruction.SetMetadata] for a node that may not have been made yet.
func (inst *Instruction) SetMetadataRef(kind string, ref MetadataRef) {
	if inst.attachments.find(kind) != (MetadataRef{}) {
		inst.attachments = inst.attachments.without(kind)
	}
	if ref != (MetadataRef{}) {
		a := inst.body.attachments.one()
		a.kind, a.ref, a.next = kind, ref, inst.attachments
		inst.attachments = a
	}
}

// AllMetadata iterates over the attachments, as kind and node.
func (inst *Instruction) AllMetadata() iter.Seq2[string, *Metadata] {
	return func(yield func(string, *Metadata) bool) { inst.attachments.each(inst.body.Module(), yield) }
}

// CopyMetadata gives the instruction each of from's attachments. Both must be in one module, or from resident.
func (inst *Instruction) CopyMetadata(from *Instruction) { inst.copyAttachments(from.attachments) }

func (inst *Instruction) copyAttachments(a *attachment) {
	if a != nil {
		inst.copyAttachments(a.next)
		inst.SetMetadataRef(a.kind, a.ref)
	}
}

// DebugLoc returns the instruction's DILocation, or nil.
func (inst *Instruction) DebugLoc() *Metadata { return inst.Metadata(debugKind) }

// DebugLocRef returns a comparable handle on the instruction's DILocation, and reads nothing.
// It is zero if there is none, and stays valid after the body is reset.
func (inst *Instruction) DebugLocRef() MetadataRef { return inst.attachments.find(debugKind) }

// CopyLocation gives the instruction from's debug location and source position.
func (inst *Instruction) CopyLocation(from *Instruction) {
	inst.pos = from.pos
	inst.SetMetadataRef(debugKind, from.DebugLocRef())
}

// BranchWeights appends to weights the !prof weight of each successor, or of a select's two values.
// It appends nothing if the instruction has none, or the wrong number.
func (inst *Instruction) BranchWeights(weights []uint32) []uint32 {
	prof := inst.Metadata("prof")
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
	if source, ok := f.module.lazy.(AttachmentSource); ok {
		f.module.noteLazyError(source.Attachments(f.bodyKey, func(kind string, node *Metadata) {
			f.attachments = &attachment{kind, node.Ref(), f.attachments}
		}))
	}
}

// Metadata returns the last node attached under a kind such as "dbg", or nil.
func (g *Global) Metadata(kind string) *Metadata { return g.attached().find(kind).node }

// AddMetadata attaches a node. A global may have several of one kind.
func (g *Global) AddMetadata(kind string, node *Metadata) {
	g.attachments = &attachment{kind, node.Ref(), g.attached()}
}

// SetMetadata attaches a node under a kind, in place of any others. Nil erases them.
func (g *Global) SetMetadata(kind string, node *Metadata) {
	g.attachments = g.attached().without(kind)
	if node != nil {
		g.AddMetadata(kind, node)
	}
}

// AllMetadata iterates over the attachments, as kind and node.
func (g *Global) AllMetadata() iter.Seq2[string, *Metadata] {
	return func(yield func(string, *Metadata) bool) { g.attached().each(g.module, yield) }
}
