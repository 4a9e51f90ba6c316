package ir

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// MetadataKind tells the kinds of [Metadata] apart.
type MetadataKind uint8

// The kinds of metadata.
const (
	MetadataNull        MetadataKind = iota // the kind of a nil *Metadata
	MetadataString                          // !"text"
	MetadataValue                           // i32 1, ptr %x
	MetadataTuple                           // !{...}
	MetadataSpecialized                     // !DILocation(...) and the like
	MetadataArgList                         // !DIArgList(...)
)

// Metadata is a string, a value, or a node: a tuple or a specialised debug node. Nodes are not uniqued.
//
// A node is read from the module's source when it is first looked into, which is safe from several
// goroutines. The accessors take a nil receiver, and give zero for what is absent, so they can be chained.
type Metadata struct {
	kind     MetadataKind
	distinct bool
	text     string // a string's text, or a specialised node's class
	operands []*Metadata
	fields   []Field
	watcher  watcher // holds a value
	lazy     *lazyNode
}

type lazyNode struct {
	once   sync.Once
	read   atomic.Bool
	module *Module
	number int
}

// FieldKind tells what a [Field] holds.
type FieldKind uint8

// The kinds of field.
const (
	FieldMetadata FieldKind = iota // Node, which is nil for null
	FieldUint                      // Int
	FieldInt                       // Int, as a signed number
	FieldBool                      // Int
	FieldString                    // Text
	FieldSymbol                    // Text as it is written (DW_TAG_member, DIFlagA | DIFlagB, a very wide integer), and its number in Int
	FieldList                      // Node is a tuple that is written without its "!"
)

// A Field is one "name: value" of a specialised node. Those of a DIExpression have no names.
type Field struct {
	Name string
	Kind FieldKind
	Int  uint64
	Text string
	Node *Metadata
}

// NewString makes a metadata string.
func NewString(text string) *Metadata { return &Metadata{kind: MetadataString, text: text} }

// NewTuple makes the node !{operands}. A nil operand is null. It keeps the slice.
func NewTuple(operands ...*Metadata) *Metadata {
	return &Metadata{kind: MetadataTuple, operands: operands}
}

// NewArgList makes !DIArgList(values). It keeps the slice.
func NewArgList(values ...*Metadata) *Metadata {
	return &Metadata{kind: MetadataArgList, operands: values}
}

// NewSpecialized makes a node of a class such as "DILocation". It keeps the slice.
func NewSpecialized(class string, fields ...Field) *Metadata {
	return &Metadata{kind: MetadataSpecialized, text: class, fields: fields}
}

// NewValueMetadata wraps a value. The metadata follows the value when it is replaced, and holds
// poison once it is erased.
func NewValueMetadata(v *Value) *Metadata {
	var m *Module
	for g := range v.Globals() {
		m = cmp.Or(m, g.module)
	}
	if m != nil {
		m.shared.Lock()
		defer m.shared.Unlock()
	}
	md := &Metadata{kind: MetadataValue}
	md.watcher.watch(v)
	return md
}

// NewValueMetadata is like the function of that name, but the result lives only as long as the body's instructions.
func (b *Body) NewValueMetadata(v *Value) *Metadata {
	md := b.metadata.one()
	md.kind, md.watcher.value = MetadataValue, v
	if b.resident || v.IsLocal() {
		md.watcher.watch(v)
	}
	return md
}

// mapLocalMetadata copies a value or argument list into the body. Other metadata is shared.
func (b *Body) mapLocalMetadata(md *Metadata, image func(*Value) *Value) *Metadata {
	switch {
	case md == nil || md.lazy != nil:
	case md.kind == MetadataValue:
		if v := image(md.watcher.value); v != nil {
			return b.NewValueMetadata(v)
		}
		return b.NewValueMetadata(Poison(md.watcher.value.typ))
	case md.kind == MetadataArgList:
		values := make([]*Metadata, len(md.operands))
		for i, value := range md.operands {
			values[i] = b.mapLocalMetadata(value, image)
		}
		return NewArgList(values...)
	}
	return md
}

// watchGlobals makes a detached body's value or argument list follow the globals that it names.
func (md *Metadata) watchGlobals() {
	if md == nil || md.lazy != nil {
		return
	}
	if md.kind == MetadataArgList {
		for _, value := range md.operands {
			value.watchGlobals()
		}
	} else if md.kind == MetadataValue && md.watcher.prev == nil && md.watcher.value.state&hasUseList != 0 {
		md.watcher.watch(md.watcher.value)
	}
}

// newLazyNode makes a node whose content the module's source gives when it is first needed.
func (m *Module) newLazyNode(number int) *Metadata {
	both := &struct {
		Metadata
		state lazyNode
	}{state: lazyNode{module: m, number: number}}
	both.lazy = &both.state
	return &both.Metadata
}

// nullMetadata stands in for a nil receiver. Nothing writes to it.
var nullMetadata Metadata

func (md *Metadata) loaded() *Metadata {
	if md == nil {
		return &nullMetadata
	}
	if md.lazy != nil {
		md.lazy.once.Do(md.load)
	}
	return md
}

func (md *Metadata) load() {
	md.lazy.read.Store(true)
	m := md.lazy.module
	content, err := m.lazy.LoadNode(md.lazy.number)
	if err != nil {
		content = *NewTuple()
		m.noteLazyError(err)
	}
	md.kind, md.distinct, md.text = content.kind, content.distinct, content.text
	md.operands, md.fields = content.operands, content.fields
}

// IsLoaded reports whether md is in memory. It is false for nil, and for a node that nobody has looked into yet.
func (md *Metadata) IsLoaded() bool { return md != nil && (md.lazy == nil || md.lazy.read.Load()) }

// Kind returns the kind of metadata.
func (md *Metadata) Kind() MetadataKind { return md.loaded().kind }

// IsNode reports whether md is a tuple or specialised node.
func (md *Metadata) IsNode() bool {
	return md != nil && (md.lazy != nil || md.kind == MetadataTuple || md.kind == MetadataSpecialized)
}

// IsDistinct reports whether the node is never merged with an equal one.
func (md *Metadata) IsDistinct() bool { return md.loaded().distinct }

// SetDistinct says whether the node is never merged with an equal one.
func (md *Metadata) SetDistinct(distinct bool) { md.loaded().distinct = distinct }

func (md *Metadata) textOf(kind MetadataKind) string {
	if md = md.loaded(); md.kind == kind {
		return md.text
	}
	return ""
}

// Text returns the text of a metadata string.
func (md *Metadata) Text() string { return md.textOf(MetadataString) }

// Class returns a specialised node's class, such as "DISubprogram".
func (md *Metadata) Class() string { return md.textOf(MetadataSpecialized) }

// Value returns the value that md wraps, or nil.
func (md *Metadata) Value() *Value { return md.loaded().watcher.value }

// IntValue returns the sign-extended integer constant that md wraps.
func (md *Metadata) IntValue() (int64, bool) {
	if v := md.Value(); v != nil {
		return v.IntValue()
	}
	return 0, false
}

// Operands returns the operands of a tuple or argument list, which the caller must not change.
func (md *Metadata) Operands() []*Metadata { return md.loaded().operands }

// Operand returns operand i of a tuple or argument list, or nil if there is none.
func (md *Metadata) Operand(i int) *Metadata {
	if operands := md.Operands(); i < len(operands) {
		return operands[i]
	}
	return nil
}

// SetOperand changes operand i of a tuple.
func (md *Metadata) SetOperand(i int, operand *Metadata) { md.loaded().operands[i] = operand }

// Fields returns the fields written in a specialised node, which the caller must not change.
func (md *Metadata) Fields() []Field { return md.loaded().fields }

func (md *Metadata) fieldIndex(name string) int {
	fields := md.Fields()
	for i := range fields {
		if fields[i].Name == name {
			return i
		}
	}
	return -1
}

// Field returns a field of a specialised node. One that is absent is zero, with an empty name.
func (md *Metadata) Field(name string) Field {
	if i := md.fieldIndex(name); i >= 0 {
		return md.fields[i]
	}
	return Field{}
}

// SetField adds or replaces a field of a specialised node.
func (md *Metadata) SetField(f Field) {
	if i := md.fieldIndex(f.Name); i >= 0 {
		md.fields[i] = f
	} else {
		md.fields = append(slices.Clip(md.fields), f)
	}
}

// metadataOperand is metadata as the argument of an intrinsic.
type metadataOperand struct {
	Value
	metadata *Metadata
}

// AsOperand returns a value of type metadata, to pass to an intrinsic.
func (md *Metadata) AsOperand() *Value {
	return &(&metadataOperand{Value{typ: MetadataType, kind: KindMetadata}, md}).Value
}

// A MetadataRef names metadata that may not have been made yet, so that reading an attachment costs no allocation.
type MetadataRef struct {
	node *Metadata
	// number is the source's, counted from 1, or 0 if node is the answer. With both, the reference is to the
	// source's DILocation as it is in an inlined copy, and node is its inlinedAt.
	number int
}

// Ref returns a reference to md.
func (md *Metadata) Ref() MetadataRef { return MetadataRef{node: md} }

// lazyRef returns a reference to what the module's source gives for number.
func lazyRef(number int) MetadataRef { return MetadataRef{number: number + 1} }

// Resolve returns the metadata that a reference made in this module names.
func (m *Module) Resolve(ref MetadataRef) *Metadata {
	if ref.number == 0 {
		return ref.node
	} else if ref.node != nil {
		return m.inlinedLocation(ref)
	}
	return m.lazy.Node(ref.number - 1)
}
