package ir

import (
	"github.com/lathe-ir/lathe/internal/support/di"
)

// A Location is what a DILocation holds.
type Location struct {
	Line, Column     int
	Scope, InlinedAt *Metadata
}

// Location reads the DILocation that a reference names. It is much cheaper than resolving the
// reference, which matters because most instructions have their own. A zero reference gives a zero location.
//
// If it comes from the module's source and is not valid, [Module.MetadataError] says so from then on.
func (m *Module) Location(ref MetadataRef) Location {
	at := m.readLocation(ref)
	if fromSource := ref.number != 0 || ref.node.isFromSource(); fromSource && !isLocalScope(at.Scope) {
		m.noteLazyError(m.Errorf(NoPos, "a debug location must be a DILocation whose scope is a subprogram or lexical block"))
	}
	return at
}

func (m *Module) readLocation(ref MetadataRef) Location {
	if ref = m.unread(ref); ref.number != 0 && ref.node != nil {
		at := m.readLocation(MetadataRef{number: ref.number})
		at.InlinedAt = ref.node
		return at
	} else if ref.number != 0 {
		if location, ok := m.lazy.Location(ref.sourceNumber()); ok {
			return location
		}
	}
	var at Location
	record := m.Resolve(ref).record()
	for i := range record {
		switch f := &record[i]; f.Key {
		case di.Line:
			at.Line = int(f.Int())
		case di.Column:
			at.Column = int(f.Int())
		case di.Scope:
			at.Scope = f.Node()
		case di.InlinedAt:
			at.InlinedAt = f.Node()
		}
	}
	return at
}

// newNode keeps 32 bits of the line and column, as LLVM does.
func (at Location) newNode() *Metadata {
	both := &struct {
		Metadata
		fields [4]packedField
	}{fields: [...]packedField{
		di.NewNumber[Metadata](di.Line, di.HoldsUint, uint32(at.Line)), di.NewNumber[Metadata](di.Column, di.HoldsUint, uint32(at.Column)),
		di.NewNode(di.Scope, at.Scope), di.NewNode(di.InlinedAt, at.InlinedAt),
	}}
	if both.Metadata = withClass(di.ClassLocation, both.fields[:]); at.InlinedAt == nil {
		both.size--
	}
	return &both.Metadata
}

// inlinedAt returns what a location gives for that.
func (m *Module) inlinedAt(ref MetadataRef) *Metadata {
	if ref.number&notInlined != 0 || ref.number != 0 && ref.node != nil {
		return ref.node
	}
	return m.readLocation(ref).InlinedAt
}

// madeCallSite is like inlinedAt, but reads nothing from the source, and gives nil for a call that is described there.
func (m *Module) madeCallSite(ref MetadataRef) *Metadata {
	if m.unread(ref).node == nil {
		return nil
	} else if site := m.inlinedAt(ref); site != nil && !site.isFromSource() {
		return site
	}
	return nil
}

// withInlinedAt returns a location like another but for that field. One that comes from the source needs no node.
func (m *Module) withInlinedAt(ref MetadataRef, call *Metadata) MetadataRef {
	if ref = m.unread(ref); ref.number != 0 {
		return MetadataRef{call, ref.number}
	}
	at := m.Location(ref)
	at.InlinedAt = call
	return at.newNode().Ref()
}

// unread returns a reference by number for a node that is still only in the module's source.
func (m *Module) unread(ref MetadataRef) MetadataRef {
	if md := ref.node; ref.number == 0 && md != nil && !md.IsLoaded() && md.module == m {
		return lazyRef(md.number)
	}
	return ref
}

// inlinedLocation returns the one node for what withInlinedAt has given.
func (m *Module) inlinedLocation(ref MetadataRef) *Metadata {
	ref.number &^= notInlined
	node, known := m.inlinedLocations.Load(ref)
	if !known {
		node, _ = m.inlinedLocations.LoadOrStore(ref, m.Location(ref).newNode())
	}
	return node.(*Metadata)
}
