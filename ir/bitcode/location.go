package bitcode

import (
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/reading"
)

// A location is the operands of the record that gives an instruction its DILocation.
// Most instructions have their own, so no node is made for one until somebody asks.
type location [7]uint64

const (
	locationLine = iota
	locationColumn
	locationScope // this and the next count from 1
	locationInlinedAt
)

func isLocation(number int) bool { return number&1 != 0 }

// locationRef checks the current record, so that it can be read again with no fault.
func (d *bodyDecoder) locationRef() ir.MetadataRef {
	at := d.take(locationInlinedAt + 1)
	if d.nodes.holder(&d.stream, at[locationScope]-1); at[locationInlinedAt] != 0 {
		d.nodes.holder(&d.stream, at[locationInlinedAt]-1)
	}
	if len(d.abbreviations) > len(d.def.head) { // the record may need one that will not be known later
		var whole location
		copy(whole[:], d.ops)
		return d.file.nodeFor(d.def, whole).Ref()
	}
	ref := internal.LazyRef(int(d.start)<<1 | 1)
	if at[locationInlinedAt] == 0 {
		return internal.NotInlined(ref)
	}
	return ref
}

// recordLocationRef takes the ID of a debug record's location.
func (d *bodyDecoder) recordLocationRef() ir.MetadataRef {
	id := d.uint()
	t := d.nodes.holder(&d.stream, id)
	ref := internal.LazyRef(t.number(id))
	if t.entries[id-t.first]&(stringEntry|notInlinedEntry) == notInlinedEntry && t.made[id-t.first].Load() == nil {
		return internal.NotInlined(ref)
	}
	return ref
}

func (l *nodeLoader) readLocation(number int) (def *definition, at location) {
	pos := uint64(number >> 1)
	def = l.file.definitionAt(pos)
	block := def.body
	block.abbreviations = def.head
	l.seek(&block, pos)
	copy(at[:], l.ops)
	return def, at
}

// Location is part of the module's lazy source.
func (f *file) Location(number int) (ir.Location, bool) {
	if !isLocation(number) {
		return f.numberedLocation(number)
	}
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	def, at := l.readLocation(number)
	l.table = f.nodesOf(def)
	return ir.Location{
		Line: int(uint32(at[locationLine])), Column: int(uint32(at[locationColumn])),
		Scope: l.optionalMetadata(at[locationScope]), InlinedAt: l.optionalMetadata(at[locationInlinedAt]),
	}, true
}

// numberedLocation reads one that has an ID, as the place of each inlined call has.
func (f *file) numberedLocation(number int) (at ir.Location, ok bool) {
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	defer reading.Catch(new(error)) // a fault is met again, and reported, when the node is loaded
	var id uint64
	if l.table, id = f.locate(number); l.table.made[id-l.table.first].Load().IsLoaded() {
		return at, false // it may have been changed since
	}
	if _, isString := l.table.seek(&l.stream, id); isString || l.code != debugLocation {
		return at, false
	}
	fields := l.take(2 + locationInlinedAt)[1:]
	return ir.Location{
		Line: int(fields[locationLine]), Column: int(fields[locationColumn]),
		Scope: l.metadata(fields[locationScope]), InlinedAt: l.optionalMetadata(fields[locationInlinedAt]),
	}, true
}

func (f *file) locationNode(number int) *ir.Metadata {
	l := f.loaders.Get().(*nodeLoader)
	defer f.loaders.Put(l)
	return f.nodeFor(l.readLocation(number))
}

// nodeFor returns the one node for all of a function's locations that are alike.
func (f *file) nodeFor(def *definition, at location) *ir.Metadata {
	def.locating.Lock()
	defer def.locating.Unlock()
	node := def.locations[at]
	if node == nil {
		l := f.loaders.Get().(*nodeLoader)
		defer f.loaders.Put(l)
		// A DILocation's own record starts with flags, and counts its scope from 0.
		l.table, l.code, l.ops = f.nodesOf(def), debugLocation, l.room(0, 1+len(at))
		l.ops[0] = 0
		copy(l.ops[1:], at[:])
		l.ops[1+locationScope]--
		if node = new(l.specialized()); def.locations == nil {
			def.locations = map[location]*ir.Metadata{}
		}
		def.locations[at] = node
	}
	return node
}
