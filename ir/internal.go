package ir

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// Internal is for Lathe's own readers and passes. It is not part of the API.
func Internal(access.Key) internals { return internals{} } //nolint:revive // the unexported type keeps its methods out of the API

// internals holds operations that skip the checks of the public ones, or that only a reader needs. All are inlined.
type internals struct{}

// AppendNew makes an instruction at the end of a block. No operand may be nil or belong to another body.
func (internals) AppendNew(b *Block, op Opcode, t *Type, operands []*Value) *Instruction {
	return b.appendNew(op, t, operands)
}

// InitName names a new local value with no check that the name is free.
func (internals) InitName(v *Value, name string) { v.initName(name) }

// InitGlobalName is [Value.SetName] for a reader that is still making the skeleton: it reads no bodies.
func (internals) InitGlobalName(g *Global, name string) { g.rename(name) }

// SetSource tells a module where its unread parts are. Text, which is nil for bitcode, is what positions refer to.
func (internals) SetSource(m *Module, source lazySource, text []byte) {
	m.lazy, m.source = source, text
}

// SetLazyBody says that the module's source holds a function's body. The key is the source's own, and the size is positive.
func (internals) SetLazyBody(f *Function, key, size int) { f.bodyKey, f.bodySize = key, size }

// LeaveUnread makes md, which is zero, a node whose content the module's source loads when it is first needed.
// The serial number is one that no other node of the source has, and should be small.
func (internals) LeaveUnread(md *Metadata, m *Module, number int, serial uint32) {
	md.leaveUnread(m, number, serial)
}

// SerialOf returns the module whose source a node is from and its serial number there, or nil. It reads nothing.
func (internals) SerialOf(md *Metadata) (*Module, uint32) {
	if md == nil {
		return nil, 0
	}
	return md.module, md.serial
}

// PackNode returns the content of a specialised node, and what [Metadata.Check] would say of it. It does not keep the slice.
func (internals) PackNode(class string, fields []Field) (Metadata, error) {
	if class == "DIExpression" {
		fields = slices.Clone(fields)
	}
	return specialized(class, fields), checkFields(class, fields)
}

// NodeOf returns the content of a node of any class but DIExpression. It keeps the record.
func (internals) NodeOf(class di.Class, record debugRecord) Metadata { return withClass(class, record) }

// ClassOf is [Metadata.Class] as a number.
func (internals) ClassOf(md *Metadata) di.Class { return md.debugClass() }

// RecordOf is [Metadata.Fields] with nothing spelled out. It is empty for a DIExpression.
func (internals) RecordOf(md *Metadata) debugRecord { return md.record() }

// LazyRef returns a reference to the node that the module's source has for a number.
func (internals) LazyRef(number int) MetadataRef { return lazyRef(number) }

// NotInlined returns a reference from LazyRef with a note that it names a DILocation that has no inlinedAt.
func (internals) NotInlined(ref MetadataRef) MetadataRef {
	return MetadataRef{number: ref.number | notInlined}
}

// HasSimpleOperands reports whether it is known, without looking, that every operand is a block or has one of
// the types i8, i16, i32, i64, ptr, float and double, and that none is a constant made of other constants.
func (internals) HasSimpleOperands(inst *Instruction) bool { return inst.hasSimpleOperands() }

// Settle marks an instruction until it is moved or has an operand set.
func (internals) Settle(inst *Instruction) { inst.state |= settled }

// IsSettled reports whether every instruction of a block still has the mark of Settle.
func (internals) IsSettled(b *Block) bool {
	for inst := b.first; inst != nil; inst = inst.next {
		if inst.state&settled == 0 {
			return false
		}
	}
	return true
}

// TakeMemory gives an empty body the memory of a detached one, which nothing may use again.
func (internals) TakeMemory(b, from *Body) {
	from.reset()
	b.arena, *from = from.arena, Body{}
}

// ElementBits returns the bits of element i of a KindData constant, without making a constant of them.
func (internals) ElementBits(c *Constant, i int) uint64 { return c.elementBits(i) }

// MayHaveAny is false only if a list has none of a set's kinds and keys, in any place. It is quick.
func (internals) MayHaveAny(l *AttributeList, set *AttributeSet) bool {
	if l == nil || set == nil {
		return false
	}
	wanted := set.present
	wanted[AttrString>>6&1] &^= 1 << (AttrString & 63)
	return l.anywhere.meets(&wanted)
}

// MayAttach is false only if none of a body's instructions has an attachment of that kind. It looks at none of them.
func (internals) MayAttach(b *Body, kind AttachmentKind) bool { return b.attached.has(kind) }

// SkipAliasing lets a reader leave out the attachments that only alias analysis needs.
func (internals) SkipAliasing(r *BodyReader) {
	r.skipped = 1<<AttachTBAA | 1<<AttachTBAAStruct | 1<<AttachAliasScope | 1<<AttachNoAlias
}

// MayMakeVectors is false only if none of a body's instructions has a vector for its result.
func (internals) MayMakeVectors(b *Body) bool { return b.hasVectors }

// HasSimpleTypes is HasSimpleOperands for an instruction that is not atomic, and whose result is of one of those types or void.
func (internals) HasSimpleTypes(inst *Instruction) bool {
	return inst.hasSimpleOperands() && inst.ordering == NotAtomic && (inst.typ.simple || inst.typ.kind == TypeVoid)
}

// IsArithmetic reports whether an intrinsic only computes a value, whatever its declaration says.
func (internals) IsArithmetic(id Intrinsic) bool { return id.isArithmetic() }

// CloneWith is [Instruction.Clone] into any body of the module, with the images of the operands, and with the debug records.
func (internals) CloneWith(inst *Instruction, into *Body, image func(*Value) *Value) *Instruction {
	twin := into.copyShell(inst)
	twin.copyReferences(inst, image)
	return twin
}

// CloneSkeleton returns a copy of the module in which each function is a declaration, and the images of its globals.
// The copy shares the source and the metadata. It only reads m.
func (internals) CloneSkeleton(m *Module) (*Module, *Mapper) { return m.cloneSkeleton() }

// SupplyBody replaces a function's body by one that fill makes in an empty body, each time that it is read. The addresses of
// its blocks stay valid. The size is positive.
func (internals) SupplyBody(f *Function, size int, fill func(*Body)) {
	if f.body != nil {
		for block := f.body.first; block != nil; block = block.next {
			block.address = nil
		}
	}
	f.DeleteBody()
	f.fill, f.bodySize = fill, size
}

// OwnNodes returns a test, for [Mapper.CopyNode], of the metadata that a copy of a function cannot share with it.
func (internals) OwnNodes(f *Function) func(*Metadata) bool { return f.ownNodes() }

// AppendRecords appends the debug records that have been given v for a value. Some may have another by now, or come twice.
func (internals) AppendRecords(records []*DebugRecord, v *Value) []*DebugRecord {
	for w := v.watchers(); w != nil; w = w.next {
		if w.record != nil {
			records = append(records, w.record)
		}
	}
	return records
}

// CopyRecord appends to an instruction's debug records one like r, which names the images of r's values.
func (internals) CopyRecord(r *DebugRecord, to *Instruction, image func(*Value) *Value) {
	to.copyRecord(r, image)
}

// RepeatRecords puts copies of all of a block's debug records before those of an instruction. It takes no ID.
func (internals) RepeatRecords(from *Block, to *Instruction) {
	holder := &Instruction{body: to.body}
	holder.kind = KindInstruction
	for inst := range from.Instructions() {
		for r := range inst.DebugRecords() {
			holder.copyRecord(r, (*Value).AsValue)
		}
	}
	to.TakeDebugRecords(holder)
}

// NewLocation makes a DILocation.
func (internals) NewLocation(at Location) *Metadata { return at.newNode() }

// InlinedAt returns that field of a location, at less cost than [Module.Location].
func (internals) InlinedAt(m *Module, ref MetadataRef) *Metadata { return m.inlinedAt(ref) }

// MadeCallSite is like InlinedAt, but gives nil for a call that the module's source describes. It costs still less.
func (internals) MadeCallSite(m *Module, ref MetadataRef) *Metadata { return m.madeCallSite(ref) }

// WithInlinedAt returns a location like another but for that field.
func (internals) WithInlinedAt(m *Module, ref MetadataRef, call *Metadata) MetadataRef {
	return m.withInlinedAt(ref, call)
}

// SpellOperation returns the name of an operation of a DIExpression.
func (internals) SpellOperation(code uint64) string { return spelling.Operations.Spell(code) }

// CallsOf returns the calls, invokes and callbrs of the body that v checked last.
func (internals) CallsOf(v *Verifier) []*Instruction { return v.calls }

// GraphOf returns the control flow of the body that v checked last, which a code generator may go on to use.
func (internals) GraphOf(v *Verifier) *graph.Graph[int32] { return &v.graph }
