package bitcode

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A nodeTable says where each piece of the module's metadata is, or each of one function's.
//
// The file's IDs for a function's metadata follow on from the module's, and so recur in every function.
// The numbers in an [ir.MetadataRef] must not. Those of the module are twice their ID, and those of a
// function are twice the sum of their ID and the position of its body. A debug location in a body
// has no ID: its number is odd, and made from the position of its record.
type nodeTable struct {
	outer   *nodeTable // the module's, for a function's
	first   uint64     // the ID of the first entry
	base    uint64     // what the numbers add to the IDs
	blocks  []scope
	entries []nodeEntry
	made    []atomic.Pointer[ir.Metadata]
	// firstSerial is the serial number of the first entry.
	firstSerial uint32
}

// A nodeEntry is the position of a record or, for a string, its offset and size in bytes.
type nodeEntry uint64

const (
	stringEntry     nodeEntry = 1 << 63
	notInlinedEntry nodeEntry = 1 << 62 // with a position: the record was seen to be a DILocation with no inlinedAt
	stringSizeShift           = 32
	maxStringSize             = 1<<31 - 1
)

// position is beyond all records for a string.
func (e nodeEntry) position() uint64 { return uint64(e &^ notInlinedEntry) }

// index notes the entries of the block that the stream has just stepped over. It gives other the records that have no ID.
func (t *nodeTable) index(s *stream, other func()) {
	outer := s.scope
	for s.scope = s.inner; s.next(); {
		switch s.code {
		case metadataStrings:
			t.indexStrings(s)
		case metadataIndexOffset:
			t.followIndex(s)
		case metadataName, metadataNamedNodes, metadataKind, metadataGlobalAttachment, metadataIndex:
			other()
		default:
			entry := nodeEntry(s.start)
			if s.code == debugLocation && len(s.ops) > 1+locationInlinedAt && s.ops[1+locationInlinedAt] == 0 {
				entry |= notInlinedEntry
			}
			t.entries = table.AppendDoubling(t.entries, entry)
		}
	}
	s.abbreviations = slices.Clip(s.abbreviations)
	t.blocks, s.scope = append(t.blocks, s.scope), outer
}

// indexStrings reads a blob that holds the sizes of many strings, and then their bytes.
func (t *nodeTable) indexStrings(s *stream) {
	const sizeWidth = 6
	count, offset, size := s.uint(), s.uint(), uint64(len(s.bytes()))
	if offset > size || count > offset*8/sizeWidth {
		s.fail("a list of %d metadata strings does not fit its record", count)
	}
	resume := s.pos
	start := s.pos/8 - (size+3)&^3
	s.pos, offset = 8*start, start+offset
	t.entries = slices.Grow(t.entries, int(count))
	for range count {
		n := s.variable(sizeWidth)
		if n > min(start+size-offset, maxStringSize) {
			s.fail("a metadata string does not fit its record")
		}
		t.entries = append(t.entries, stringEntry|nodeEntry(n<<stringSizeShift|offset))
		offset += n
	}
	s.pos = resume
}

// followIndex jumps over the nodes, to the record that says how far apart they are.
func (t *nodeTable) followIndex(s *stream) {
	distance, pos := s.uint()|s.uint()<<32, s.pos
	s.checkRoom(distance, 1)
	if s.pos += distance; !s.next() || s.code != metadataIndex {
		s.fail("the index of the metadata is missing")
	}
	t.entries = slices.Grow(t.entries, len(s.ops))
	for _, step := range s.ops {
		if pos += step; step > s.start || pos >= s.start {
			s.fail("the index of the metadata points outside it")
		}
		t.entries = append(t.entries, nodeEntry(pos))
	}
}

// nodesOf returns the table that a function's records refer to. It is built when it is first needed.
func (f *file) nodesOf(def *definition) *nodeTable {
	if def.metadata.end == 0 {
		return &f.nodes
	}
	def.indexing.Do(func() {
		defer reading.Catch(&def.fault)
		l := f.loaders.Get().(*nodeLoader)
		defer f.loaders.Put(l)
		both := &struct {
			nodeTable
			block [1]scope
		}{}
		t := &both.nodeTable
		t.outer, t.first, t.base, t.blocks, t.entries = &f.nodes, uint64(len(f.nodes.entries)), def.body.pos, both.block[:0], l.entries[:0]
		l.inner = def.metadata
		t.index(&l.stream, func() {})
		l.entries, t.entries = t.entries, slices.Clone(t.entries)
		if uint64(len(t.entries)) > def.body.end-def.body.pos {
			l.fail("a function has more metadata than it has room for")
		}
		f.finishTable(t)
		def.nodes = t
	})
	if def.fault != nil {
		fault := *def.fault.(*ir.Error) //nolint:errorlint // Catch never wraps
		reading.Fail(&fault)
	}
	return def.nodes
}

// finishTable makes a table ready for use, once it has all its entries.
func (f *file) finishTable(t *nodeTable) {
	count := uint32(len(t.entries))
	t.made, t.firstSerial = make([]atomic.Pointer[ir.Metadata], count), f.serials.Add(count)-count
}

// holder returns the table that has an ID, which is t or the module's.
func (t *nodeTable) holder(s *stream, id uint64) *nodeTable {
	if id < t.first {
		return t.outer
	}
	if id-t.first >= uint64(len(t.entries)) {
		s.fail("there is no metadata number %d", id)
	}
	return t
}

// ref returns a reference to the metadata of an ID, and reads nothing.
func (t *nodeTable) ref(s *stream, id uint64) ir.MetadataRef {
	return internal.LazyRef(t.holder(s, id).number(id))
}

func (t *nodeTable) number(id uint64) int { return int(t.base+id) << 1 }

// seek reads the record of one of the table's own IDs. If that is a string in a blob, it returns the string.
func (t *nodeTable) seek(s *stream, id uint64) (text string, isString bool) {
	entry := t.entries[id-t.first]
	if entry&stringEntry != 0 {
		return view(s.file.data[uint32(entry):][:entry&^stringEntry>>stringSizeShift]), true
	}
	s.seek(t.blockOf(entry), entry.position())
	if next := id - t.first + 1; next < uint64(len(t.entries)) && s.pos > t.entries[next].position() {
		s.fail("the index of the metadata makes two records overlap")
	}
	return "", false
}

func (t *nodeTable) blockOf(entry nodeEntry) *scope {
	if len(t.blocks) == 1 {
		return &t.blocks[0]
	}
	i, _ := slices.BinarySearchFunc(t.blocks, entry.position(), func(b scope, pos uint64) int { return cmp.Compare(b.end, pos+1) })
	return &t.blocks[min(i, len(t.blocks)-1)]
}

// mayBeLeaf is false if the start of an ID's record shows it to be a node, which saves reading that twice.
func (t *nodeTable) mayBeLeaf(data []byte, id uint64) bool {
	entry := t.entries[id-t.first]
	if entry&stringEntry != 0 {
		return true
	}
	c, known := t.blockOf(entry).peek(data, entry.position())
	return !known || c == metadataOldString || c == metadataValue
}

// stretchShift gives the size in bits of the stretches of the file for which file.firstDefinitions has an entry.
const stretchShift = 12

// indexDefinitions fills file.firstDefinitions.
func (f *file) indexDefinitions() {
	f.firstDefinitions = make([]int32, 0, 8*len(f.data)>>stretchShift+1)
	for i := range f.definitions {
		for uint64(len(f.firstDefinitions)) <= f.definitions[i].body.end>>stretchShift {
			f.firstDefinitions = append(f.firstDefinitions, int32(i))
		}
	}
}

// definitionAt returns the function whose body holds a position.
func (f *file) definitionAt(pos uint64) *definition {
	f.indexing.Do(f.indexDefinitions)
	i := int(f.firstDefinitions[min(pos>>stretchShift, uint64(len(f.firstDefinitions)-1))])
	for f.definitions[i].body.end <= pos && i < len(f.definitions)-1 {
		i++
	}
	return &f.definitions[i]
}

// locate returns the table and ID of an even number.
func (f *file) locate(number int) (*nodeTable, uint64) {
	x, shared := uint64(number>>1), uint64(len(f.nodes.entries))
	if x < shared {
		return &f.nodes, x
	}
	t := f.nodesOf(f.definitionAt(x - shared))
	return t, x - t.base
}
