package ir

// A specialised node's content is a di.Record, from which a Field is spelled out when a user asks for it.
// A DIExpression is the exception: there are few, and passes work on their lists of operations, so it keeps its Fields.

import (
	"slices"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir/internal/debugschema"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// FieldKind tells what a [Field] holds.
type FieldKind uint8

// The kinds of field.
const (
	FieldMetadata = FieldKind(di.HoldsNode)   // Node, which is nil for null
	FieldUint     = FieldKind(di.HoldsUint)   // Int
	FieldInt      = FieldKind(di.HoldsInt)    // Int, as a signed number
	FieldBool     = FieldKind(di.HoldsBool)   // Int
	FieldString   = FieldKind(di.HoldsString) // Text
	FieldSymbol   = FieldKind(di.HoldsSymbol) // Text as it is written (DW_TAG_member, DIFlagA | DIFlagB, a very wide integer), and its number in Int
	FieldList     = FieldKind(di.HoldsList)   // Node is a tuple that is written without its "!"
)

// A Field is one "name: value" of a specialised node. Those of a DIExpression have no names.
type Field struct {
	Name string
	Kind FieldKind
	Int  uint64
	Text string
	Node *Metadata
}

type (
	debugRecord = di.Record[Metadata]
	packedField = di.Field[Metadata]
)

// unknownNode is the content of a node whose class LLVM does not have, which [Metadata.Check] will refuse.
type unknownNode struct {
	class  string
	record debugRecord
}

// NewSpecialized makes a node of a class such as "DILocation". It may keep the slice.
func NewSpecialized(class string, fields ...Field) *Metadata {
	return new(specialized(class, fields))
}

func specialized(name string, fields []Field) Metadata {
	_, class := debugschema.Lookup(name)
	if class == di.ClassExpression {
		return withClass(class, fields)
	}
	record, at := make(debugRecord, len(fields)), -1
	for i := range fields {
		var known debugschema.Field
		at, known = debugschema.Classes[class].Find(fields[i].Name, at+1)
		record[i] = fields[i].pack(known.Key)
	}
	if class == 0 {
		return Metadata{kind: MetadataSpecialized, data: unsafe.Pointer(&unknownNode{name, record})}
	}
	return withClass(class, record)
}

func withClass[T Field | packedField](class di.Class, content []T) Metadata {
	md := holding(MetadataSpecialized, content)
	md.class = class
	return md
}

func (f *Field) pack(key di.Key) packedField {
	return di.NewField(key, di.Kind(f.Kind), di.Content[Metadata]{Name: f.Name, Int: f.Int, Text: f.Text, Node: f.Node})
}

func unpack(packed *packedField) Field {
	f := Field{packed.Name(), FieldKind(packed.Kind), packed.Int(), packed.Text(), packed.Node()}
	if family, ok := packed.Unspelled(); ok {
		if f.Text = spelling.Family(family).Spell(f.Int); f.Text == "" {
			f.Kind = FieldUint
		}
	}
	return f
}

// debugClass is zero for any other kind of metadata, and for an unknown class.
func (md *Metadata) debugClass() di.Class { return md.loaded().class }

// record is empty for a DIExpression.
func (md *Metadata) record() debugRecord {
	switch md = md.loaded(); {
	case md.kind != MetadataSpecialized || md.class == di.ClassExpression:
		return nil
	case md.class == 0:
		return (*unknownNode)(md.data).record
	}
	return unsafe.Slice((*packedField)(md.data), md.size)
}

func (md *Metadata) setContent(content Metadata) { md.data, md.size = content.data, content.size }

// Class returns a specialised node's class, such as "DISubprogram".
func (md *Metadata) Class() string {
	if md = md.loaded(); md.kind == MetadataSpecialized && md.class == 0 {
		return (*unknownNode)(md.data).class
	}
	return debugschema.Classes[md.class].Name
}

// Fields returns the fields written in a specialised node, which the caller must not change.
func (md *Metadata) Fields() []Field {
	if md.debugClass() == di.ClassExpression {
		return unsafe.Slice((*Field)(md.data), md.size)
	}
	return md.spellOut()
}

func (md *Metadata) spellOut() []Field {
	record := md.record()
	fields := slices.Grow([]Field(nil), len(record))
	for i := range record {
		fields = append(fields, unpack(&record[i]))
	}
	return fields
}

// Field returns a field of a specialised node. One that is absent is zero, with an empty name.
func (md *Metadata) Field(name string) Field {
	record := md.record()
	for i := range record {
		if record[i].Name() == name {
			return unpack(&record[i])
		}
	}
	return Field{}
}

// SetField adds or replaces a field of a specialised node.
func (md *Metadata) SetField(f Field) {
	if md.Kind() != MetadataSpecialized {
		return
	}
	fields := slices.Clone(md.Fields())
	if i := slices.IndexFunc(fields, func(old Field) bool { return old.Name == f.Name }); i >= 0 {
		fields[i] = f
	} else {
		fields = append(fields, f)
	}
	md.setContent(specialized(md.Class(), fields))
}

// references iterates over what a node's operands or fields name.
func (md *Metadata) references(yield func(*Metadata) bool) {
	for _, operand := range md.Operands() {
		if !yield(operand) {
			return
		}
	}
	record := md.record()
	for i := range record {
		if node := record[i].Node(); node != nil && !yield(node) {
			return
		}
	}
}

// mapReferences gives a node new content, in which each reference is replaced by its image. The old content may be shared.
func (md *Metadata) mapReferences(image func(*Metadata) *Metadata) {
	if md.kind == MetadataTuple {
		operands := slices.Clone(md.operands())
		for i, operand := range operands {
			operands[i] = image(operand)
		}
		md.setContent(holding(MetadataTuple, operands))
		return
	}
	fields := slices.Clone(md.Fields())
	for i := range fields {
		fields[i].Node = image(fields[i].Node)
	}
	md.setContent(specialized(md.Class(), fields))
}
