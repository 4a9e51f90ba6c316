package dwarf

import (
	"encoding/binary"
	"strings"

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
	isPart bool
	placement
}

// attributes are the encoded values of a shape.
type attributes struct {
	shape *shape
	fragment
}

// fragment is bytes with fields that are filled in later.
type fragment struct {
	bytes  []byte
	fixups []fixup
}

// shape is a tag with a list of attributes and their forms: the first or second half of a DWARF abbreviation.
// Equal shapes are one value.
type shape struct {
	tag   tag
	forms string
	// abbreviations are those that start with this shape. Only the writer uses them.
	abbreviations []abbreviation
}

// fixup is a field of a fragment that the writer fills: a reference to an entry, a file, a string or an address.
type fixup struct {
	at     uint32
	kind   fixupKind
	from   uint32 // a place in the function's code, an offset in its ranges, or a global's index
	to     uint32
	target *entry
	text   *[]byte
}

type fixupKind uint8

const (
	// fixupNeed has no bytes. It only says that the target must be in the unit.
	fixupNeed fixupKind = iota
	fixupEntry
	// fixupCallee refers to the declaration of the global whose index is from.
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

// string ends text at its first zero, as any reader would.
func (f *fragment) string(text string) {
	text, _, _ = strings.Cut(text, "\x00")
	f.bytes = append(append(f.bytes, text...), 0)
}

func (f *fragment) fixup(l fixup) {
	l.at = uint32(len(f.bytes))
	f.fixups, f.bytes = append(f.fixups, l), append(f.bytes, make([]byte, l.kind.size())...)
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
	values     fragment
	forms, key []byte
	// block is the expression being built.
	block       fragment
	knownShapes map[string]*shape
	// pending holds the entries that this encoder was first to ask for, and must encode, and parts those that have no node of their own.
	pending []*entry
	parts   []part
	spare   []entry

	keptBytes  table.Arena[byte]
	keptFixups table.Arena[fixup]
}

func (m *Module) newEncoder() encoder { return encoder{Module: m, knownShapes: map[string]*shape{}} }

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
		c.block.string(text)
		kept := c.keep(&c.block).bytes
		c.addFixup(at, formStringOffset, fixup{kind: fixupString, text: new(kept[:len(kept)-1])})
	} else if text != "" {
		c.add(at, formString)
		c.values.string(text)
	}
}

func (c *encoder) addFixup(at attribute, f form, l fixup) {
	c.add(at, f)
	c.values.fixup(l)
}

func (c *encoder) refer(at attribute, node *ir.Metadata) {
	if target := c.entryFor(node); target != nil {
		c.addFixup(at, formReference, fixup{kind: fixupEntry, target: target})
	}
}

func (c *encoder) file(at attribute, file *entry) {
	if file != nil {
		c.addFixup(at, formUnsigned, fixup{kind: fixupFile, target: file})
	}
}

func (c *encoder) need(e *entry) {
	if e != nil {
		c.values.fixup(fixup{target: e})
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
	return attributes{s, c.keep(&c.values)}
}

func (c *encoder) shapeOf(t tag, forms []byte) *shape {
	c.key = binary.LittleEndian.AppendUint16(append(c.key[:0], forms...), uint16(t))
	key := c.key
	s := c.knownShapes[string(key)]
	if s == nil {
		shared, _ := c.shapes.LoadOrStore(string(key), &shape{tag: t, forms: string(forms)})
		s = shared.(*shape)
		c.knownShapes[string(key)] = s
	}
	return s
}

// nextEntry returns the first unused entry. A caller that uses it must take it off spare.
func (c *encoder) nextEntry() *entry {
	const batch = 128
	if len(c.spare) == 0 {
		c.spare = make([]entry, batch)
		c.entryCount.Add(batch)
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
