package dwarf

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/internal/support/leb128"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// entry is the debugging information entry (DIE) of one metadata node, less what depends on where code lies.
// That of a DIFile is empty.
type entry struct {
	attributes
	node *ir.Metadata
	// parent is nil for the unit.
	parent *entry
	placement
}

// attributes are the encoded values of a shape. There are many, so they hold a fragment with no capacities.
type attributes struct {
	shape               *shape
	firstByte           *byte
	firstFixup          *fixup
	numBytes, numFixups uint32
}

func (a *attributes) bytes() []byte      { return unsafe.Slice(a.firstByte, a.numBytes) }
func (a *attributes) fixups() []fixup    { return unsafe.Slice(a.firstFixup, a.numFixups) }
func (a *attributes) fragment() fragment { return fragment{a.bytes(), a.fixups()} }

// fragment is bytes with fields that are filled in later.
type fragment struct {
	bytes  []byte
	fixups []fixup
}

// shape is a tag with a list of attributes and their forms: the first or second half of a DWARF abbreviation.
// Equal shapes are one value.
type shape struct {
	shapeKey
	// abbreviations are those that start with this shape. Only the writer uses them.
	abbreviations []abbreviation
}

type shapeKey struct {
	tag   tag
	forms string
}

// fixup is a field of a fragment that the writer fills: a reference to an entry, a file, a string or an address.
// Until then the field itself holds a number: a place in the function's code, an offset in its lists, a global's index
// or a string's length.
type fixup struct {
	// pointer is an entry, the bytes of a string, or an extent.
	pointer unsafe.Pointer
	at      uint32
	kind    fixupKind
}

func (l *fixup) target() *entry { return (*entry)(l.pointer) }

// number returns what the field holds in the bytes of its fragment.
func (l *fixup) number(bytes []byte) uint32 { return binary.LittleEndian.Uint32(bytes[l.at:]) }

type fixupKind uint8

const (
	// fixupNeed has no bytes. It only says that the target must be in the unit.
	fixupNeed fixupKind = iota
	fixupEntry
	// fixupCallee refers to the declaration of a global.
	fixupCallee
	fixupFile
	fixupString
	fixupCode
	fixupLength
	fixupRanges
	fixupLocations
	fixupGlobal
	fixupThreadLocal
)

// fileNumberSize is the bytes of a file's number, which is padded since it is not known at first.
const fileNumberSize = 3

func (k fixupKind) size() int {
	switch k {
	case fixupNeed:
		return 0
	case fixupFile:
		return fileNumberSize
	case fixupCode, fixupGlobal, fixupThreadLocal:
		return 8
	}
	return 4
}

func (f *fragment) put(bytes ...byte) { f.bytes = append(f.bytes, bytes...) }
func (f *fragment) unsigned(n uint64) { f.bytes = binary.AppendUvarint(f.bytes, n) }
func (f *fragment) reset()            { f.bytes, f.fixups = f.bytes[:0], f.fixups[:0] }

func (f *fragment) signed(n int64) { f.bytes = leb128.AppendSigned(f.bytes, n) }

// beforeZero ends text at its first zero, as any reader would.
func beforeZero(text string) string {
	if end := strings.IndexByte(text, 0); end >= 0 {
		return text[:end]
	}
	return text
}

func (f *fragment) string(text string) { f.bytes = append(append(f.bytes, beforeZero(text)...), 0) }

func (f *fragment) fixup(kind fixupKind, pointer unsafe.Pointer, number uint32) {
	at := len(f.bytes)
	f.fixups = append(f.fixups, fixup{pointer, uint32(at), kind})
	f.bytes = binary.LittleEndian.AppendUint64(f.bytes, uint64(number))[:at+kind.size()]
}

func (f *fragment) numberFixup(kind fixupKind, number uint32) { f.fixup(kind, nil, number) }
func (f *fragment) entryFixup(kind fixupKind, target *entry) {
	f.fixup(kind, unsafe.Pointer(target), 0)
}

// include appends some of another fragment, which started there at an offset.
func (f *fragment) include(bytes []byte, fixups []fixup, offset uint32) {
	for _, l := range fixups {
		l.at += uint32(len(f.bytes)) - offset
		f.fixups = append(f.fixups, l)
	}
	f.put(bytes...)
}

// encoder builds the attributes of one entry at a time.
type encoder struct {
	*Module
	values fragment
	forms  []byte
	// block is the expression being built.
	block fragment
	// recentShapes is by a hash, and saves most searches of the module's.
	recentShapes [256]*shape
	// pending holds the entries that this encoder was first to ask for, and must encode, and parts those that have no node of their own.
	pending []*entry
	parts   []part
	spare   []entry

	keptBytes  table.Arena[byte]
	keptFixups table.Arena[fixup]
}

func (c *encoder) add(at attribute, f form) {
	if c.splitName != "" {
		f = splitForm(at, f)
	}
	c.forms = appendForm(c.forms, at, f)
}

func appendForm(forms []byte, at attribute, f form) []byte {
	return append(binary.AppendUvarint(forms, uint64(at)), byte(f))
}

func (c *encoder) flag(at attribute, set bool) {
	if set {
		c.add(at, formPresent)
	}
}

func (c *encoder) number(at attribute, n uint64) {
	c.add(at, formUnsigned)
	c.values.unsigned(n)
}

func (c *encoder) numberUnlessZero(at attribute, n uint64) {
	if n != 0 {
		c.number(at, n)
	}
}

func (c *encoder) signedNumber(at attribute, n int64) {
	c.add(at, formSigned)
	c.values.signed(n)
}

// longString is the length from which a string is worth a relocation, so that the linker can share it.
const longString = 24

func (c *encoder) string(at attribute, text string) {
	if len(text) >= longString && c.splitName == "" {
		text = beforeZero(text)
		c.add(at, formStringOffset)
		c.values.fixup(fixupString, unsafe.Pointer(unsafe.StringData(text)), uint32(len(text)))
	} else if text != "" {
		c.add(at, formString)
		c.values.string(text)
	}
}

func (c *encoder) addFixup(at attribute, f form, kind fixupKind, number uint32) {
	c.add(at, f)
	c.values.numberFixup(kind, number)
}

func (c *encoder) referTo(at attribute, target *entry) {
	if target != nil {
		c.add(at, formReference)
		c.values.entryFixup(fixupEntry, target)
	}
}

func (c *encoder) refer(at attribute, node *ir.Metadata) { c.referTo(at, c.entryFor(node)) }

func (c *encoder) file(at attribute, file *entry) {
	if file != nil {
		c.add(at, formUnsigned)
		c.values.entryFixup(fixupFile, file)
	}
}

func (c *encoder) need(e *entry) {
	if e != nil {
		c.values.entryFixup(fixupNeed, e)
	}
}

// endBlock makes the block the value of an attribute.
func (c *encoder) endBlock(at attribute, f form) {
	c.add(at, f)
	c.values.unsigned(uint64(len(c.block.bytes)))
	c.values.include(c.block.bytes, c.block.fixups, 0)
	c.block.reset()
}

// keep returns a copy of f, and empties it.
func (c *encoder) keep(f *fragment) fragment {
	kept := fragment{c.keptBytes.Keep(f.bytes), c.keptFixups.Keep(f.fixups)}
	f.reset()
	return kept
}

// finish returns the attributes that have been added.
func (c *encoder) finish(t tag) attributes {
	s := c.shapeOf(t, c.forms)
	c.forms = c.forms[:0]
	kept := c.keep(&c.values)
	return attributes{s, unsafe.SliceData(kept.bytes), unsafe.SliceData(kept.fixups), uint32(len(kept.bytes)), uint32(len(kept.fixups))}
}

func (c *encoder) shapeOf(t tag, forms []byte) *shape {
	hash := uint32(t)
	for _, b := range forms {
		hash = 31*hash + uint32(b)
	}
	recent := &c.recentShapes[hash*0x9e3779b1>>24]
	if *recent == nil || (*recent).tag != t || (*recent).forms != string(forms) {
		*recent = c.sharedShape(shapeKey{t, string(forms)})
	}
	return *recent
}

func (m *Module) sharedShape(key shapeKey) *shape {
	m.shaping.Lock()
	defer m.shaping.Unlock()
	if m.shapes[key] == nil {
		m.shapes[key] = &shape{shapeKey: key}
	}
	return m.shapes[key]
}

// nextEntry returns the first unused entry. A caller that uses it must take it off spare.
func (c *encoder) nextEntry() *entry {
	const batch = 128
	if len(c.spare) == 0 {
		c.spare = make([]entry, batch)
	}
	return &c.spare[0]
}

// entryFor returns the entry of a node, or nil if it is no node. Another worker may still be encoding it, so its
// content may be read only once all workers have finished.
func (c *encoder) entryFor(node *ir.Metadata) *entry {
	if !node.IsNode() {
		return nil
	}
	place := c.entries.at(node)
	if e := place.Load(); e != nil {
		return e
	}
	e := c.nextEntry()
	if !place.CompareAndSwap(nil, e) {
		return place.Load()
	}
	e.node, c.spare, c.pending = node, c.spare[1:], append(c.pending, e)
	return e
}

// drain encodes the entries that are pending, and all that they lead to.
func (c *encoder) drain() {
	for len(c.pending) > 0 {
		last := len(c.pending) - 1
		e := c.pending[last]
		c.pending = c.pending[:last]
		if classOf(e.node) == di.ClassFile {
			e.attributes = c.finish(tagUnspecifiedType)
			continue
		}
		e.parent = c.parentOf(e.node)
		e.attributes = c.finish(c.describe(e))
		for i := 0; i < len(c.parts); i++ { // a part may add parts
			p := c.parts[i]
			p.attributes = c.finish(c.describePart(p))
		}
		c.parts = c.parts[:0]
	}
}
