package ir

import (
	"cmp"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/support/di"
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
	class    di.Class
	// state is read atomically. Until it is ready, so may be none of the fields above, nor size and data.
	state uint32
	// data is a string's bytes, a value's watcher, a list's operands, or a specialised node's content. See debugnode.go.
	data unsafe.Pointer
	size uint32
	// These are for a node from a module's source. The serial numbers of its nodes are small, and so can index a table.
	serial uint32
	module *Module
	number int
}

// The states of a node.
const (
	nodeReady = iota
	nodeUnread
	nodeFilling
)

// valueMetadata is the memory of metadata that wraps a value.
type valueMetadata struct {
	Metadata
	watcher watcher
}

func (both *valueMetadata) init() *Metadata {
	both.kind, both.data = MetadataValue, unsafe.Pointer(&both.watcher)
	return &both.Metadata
}

// These give the content of metadata that is in memory, and of the right kind.

func (md *Metadata) text() string          { return unsafe.String((*byte)(md.data), md.size) }
func (md *Metadata) watcher() *watcher     { return (*watcher)(md.data) }
func (md *Metadata) operands() []*Metadata { return unsafe.Slice((**Metadata)(md.data), md.size) }

func holding[T any](kind MetadataKind, items []T) Metadata {
	return Metadata{kind: kind, data: unsafe.Pointer(unsafe.SliceData(items)), size: uint32(len(items))}
}

func (md *Metadata) isFromSource() bool { return md != nil && md.module != nil }

// is reports whether md is of a kind that the source never leaves unread.
func (md *Metadata) is(kind MetadataKind) bool {
	return md != nil && md.module == nil && md.kind == kind
}

// NewString makes a metadata string.
func NewString(text string) *Metadata {
	return &Metadata{kind: MetadataString, data: unsafe.Pointer(unsafe.StringData(text)), size: uint32(len(text))}
}

// NewTuple makes the node !{operands}. A nil operand is null. It keeps the slice.
func NewTuple(operands ...*Metadata) *Metadata { return new(holding(MetadataTuple, operands)) }

// NewArgList makes !DIArgList(values). It keeps the slice.
func NewArgList(values ...*Metadata) *Metadata { return new(holding(MetadataArgList, values)) }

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
	md := new(valueMetadata).init()
	md.watcher().watch(v)
	return md
}

// NewValueMetadata is like the function of that name, but the result lives only as long as the body's instructions.
func (b *Body) NewValueMetadata(v *Value) *Metadata {
	md := b.metadata.one().init()
	if md.watcher().value = v; b.resident || v.IsLocal() {
		md.watcher().watch(v)
	}
	return md
}

// mapLocalMetadata copies a value or argument list into the body. Other metadata is shared.
func (b *Body) mapLocalMetadata(md *Metadata, image func(*Value) *Value) *Metadata {
	switch {
	case md == nil || md.isFromSource():
	case md.kind == MetadataValue:
		if v := image(md.watcher().value); v != nil {
			return b.NewValueMetadata(v)
		}
		return b.NewValueMetadata(Poison(md.watcher().value.typ))
	case md.kind == MetadataArgList:
		values := make([]*Metadata, len(md.operands()))
		for i, value := range md.operands() {
			values[i] = b.mapLocalMetadata(value, image)
		}
		return NewArgList(values...)
	}
	return md
}

// watchGlobals makes a detached body's value or argument list follow the globals that it names.
func (md *Metadata) watchGlobals() {
	if md == nil || md.isFromSource() {
		return
	}
	if md.kind == MetadataArgList {
		for _, value := range md.operands() {
			value.watchGlobals()
		}
	} else if md.kind == MetadataValue && md.watcher().prev == nil && md.watcher().value.state&hasUseList != 0 {
		md.watcher().watch(md.watcher().value)
	}
}

// leaveUnread makes md a node whose content the module's source gives when it is first needed.
func (md *Metadata) leaveUnread(m *Module, number int, serial uint32) {
	md.state, md.module, md.number, md.serial = nodeUnread, m, number, serial
}

// nullMetadata stands in for a nil receiver. Nothing writes to it.
var nullMetadata Metadata

func (md *Metadata) loaded() *Metadata {
	if md == nil {
		return &nullMetadata
	}
	if atomic.LoadUint32(&md.state) != nodeReady {
		md.load()
	}
	return md
}

// load holds no lock while it reads. If two goroutines read a node at once, the first to finish fills it.
func (md *Metadata) load() {
	content, err := md.module.lazy.LoadNode(md.number)
	if err != nil {
		content = Metadata{kind: MetadataTuple}
		md.module.noteLazyError(err)
	}
	if atomic.CompareAndSwapUint32(&md.state, nodeUnread, nodeFilling) {
		md.kind, md.distinct, md.class, md.data, md.size = content.kind, content.distinct, content.class, content.data, content.size
		atomic.StoreUint32(&md.state, nodeReady)
	}
	for !md.IsLoaded() {
		runtime.Gosched()
	}
}

// IsLoaded reports whether md is in memory. It is false for nil, and for a node that nobody has looked into yet.
func (md *Metadata) IsLoaded() bool { return md != nil && atomic.LoadUint32(&md.state) == nodeReady }

// Kind returns the kind of metadata.
func (md *Metadata) Kind() MetadataKind { return md.loaded().kind }

// IsNode reports whether md is a tuple or specialised node.
func (md *Metadata) IsNode() bool {
	return md != nil && (md.isFromSource() || md.kind == MetadataTuple || md.kind == MetadataSpecialized)
}

// IsDistinct reports whether the node is never merged with an equal one.
func (md *Metadata) IsDistinct() bool { return md.loaded().distinct }

// SetDistinct says whether the node is never merged with an equal one.
func (md *Metadata) SetDistinct(distinct bool) { md.loaded().distinct = distinct }

// Text returns the text of a metadata string.
func (md *Metadata) Text() string {
	if md.Kind() == MetadataString {
		return md.text()
	}
	return ""
}

// Value returns the value that md wraps, or nil.
func (md *Metadata) Value() *Value {
	if md.Kind() == MetadataValue {
		return md.watcher().value
	}
	return nil
}

// IntValue returns the sign-extended integer constant that md wraps.
func (md *Metadata) IntValue() (int64, bool) {
	if v := md.Value(); v != nil {
		return v.IntValue()
	}
	return 0, false
}

// Operands returns the operands of a tuple or argument list, which the caller must not change.
func (md *Metadata) Operands() []*Metadata {
	if kind := md.Kind(); kind == MetadataTuple || kind == MetadataArgList {
		return md.operands()
	}
	return nil
}

// Operand returns operand i of a tuple or argument list, or nil if there is none.
func (md *Metadata) Operand(i int) *Metadata {
	if operands := md.Operands(); i < len(operands) {
		return operands[i]
	}
	return nil
}

// SetOperand changes operand i of a tuple.
func (md *Metadata) SetOperand(i int, operand *Metadata) { md.Operands()[i] = operand }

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
	// number is made from the source's, or is 0 if node is the answer. With both, the reference is to the
	// source's DILocation as it is in an inlined copy, and node is its inlinedAt.
	number int
}

// notInlined is a bit of a reference's number. It says that the source's node is a DILocation with no inlinedAt,
// which is the first thing asked of each that is copied into a caller.
const notInlined = 1

func (ref MetadataRef) sourceNumber() int { return ref.number>>1 - 1 }

// Ref returns a reference to md.
func (md *Metadata) Ref() MetadataRef { return MetadataRef{node: md} }

// lazyRef returns a reference to what the module's source gives for number.
func lazyRef(number int) MetadataRef { return MetadataRef{number: (number + 1) << 1} }

// Resolve returns the metadata that a reference made in this module names.
func (m *Module) Resolve(ref MetadataRef) *Metadata {
	if ref.number == 0 {
		return ref.node
	} else if ref.node != nil {
		return m.inlinedLocation(ref)
	}
	return m.lazy.Node(ref.sourceNumber())
}
