package dwarf

import (
	"cmp"
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/support/table"
)

// A function that is nowhere inlined has one entry in the output, and so has each of its blocks and variables:
// the node's attributes joined with the instance's. Any other has an abstract tree that its instances refer to.
// No worker can know which it will be, so that is settled here.

// placement is what the writer notes in an entry. The fields that end in "In" hold a unit's number.
type placement struct {
	reachedIn, instanceIn, inlinedIn, joinedIn uint32
	numberedIn                                 uint32
	fileNumber                                 uint32
	// Until the entry is written, offset heads a list of the fields that wait for it, linked through their own bytes.
	offset    uint32
	isWritten bool
	// isPart is not the writer's, but takes no room here.
	isPart bool
	// The children form a circular list, and child is the last of them.
	child, sibling *entry
	// code is the function that a joined subprogram stands for.
	code *function
}

// abbreviation is the number of one shape followed by another.
type abbreviation struct {
	rest        *shape
	hasChildren bool
	code        uint64
}

// gather builds the tree of the entries that a unit needs, and counts them.
func (w *writer) gather(u *unit) (t tally) {
	w.reached = append(w.reached[:0], &u.entry)
	for _, f := range u.functions {
		for i := range f.instances {
			in := &f.instances[i]
			if in.origin == nil {
				w.reachCallee(in)
				continue
			}
			w.reach(in.origin)
			if in.origin.instanceIn = w.unitNumber; in.shape.tag == tagInlined {
				in.origin.inlinedIn = w.unitNumber
			}
		}
	}
	const perEntry = 3                    // an abbreviation and the end of its children
	for i := 0; i < len(w.reached); i++ { // the list grows
		e := w.reached[i]
		w.reach(e.parent)
		t.bytes += perEntry + int(e.numBytes)
		for _, l := range e.fixups() {
			switch {
			case l.kind <= fixupEntry:
				if w.reach(l.target()); l.kind == fixupNeed && l.target().parent == e {
					e.adopt(l.target()) // members keep their order, whichever was reached first
				}
			case l.kind == fixupString:
				t.strings, t.relocs = t.strings+1, t.relocs+1
			case l.kind != fixupFile:
				t.relocs++
			}
		}
	}
	for _, e := range w.reached[1:] {
		cmp.Or(e.parent, &u.entry).adopt(e)
	}
	for _, f := range u.functions {
		if e := f.instances[0].origin; e.inlinedIn != w.unitNumber && e.code == nil {
			e.code = f
			w.join(f.instances)
		}
	}
	return t
}

func (w *writer) reach(e *entry) {
	if e != nil && e.reachedIn != w.unitNumber {
		e.reachedIn, e.offset, e.isWritten, e.child, e.sibling, e.code = w.unitNumber, 0, false, nil, nil, nil
		w.reached = table.AppendDoubling(w.reached, e)
	}
}

// adopt makes child the last of e's children, unless it is one already.
func (e *entry) adopt(child *entry) {
	if child.sibling != nil {
		return
	}
	if child.sibling = child; e.child != nil {
		child.sibling, e.child.sibling = e.child.sibling, child
	}
	e.child = child
}

func (e *entry) children(yield func(*entry) bool) {
	for child := e.child; child != nil; {
		if child = child.sibling; !yield(child) || child == e.child {
			return
		}
	}
}

// standsAlone reports whether e is written in its parent, and not with an instance. An empty block is not written.
func (w *writer) standsAlone(e *entry) bool {
	if e.code != nil {
		return true
	}
	return e.joinedIn != w.unitNumber && (e.shape.tag != tagBlock || e.instanceIn == w.unitNumber || w.hasChildren(e))
}

func (w *writer) hasChildren(e *entry) bool {
	for child := range e.children {
		if w.standsAlone(child) {
			return true
		}
	}
	return false
}

// join marks the entries of a function's own blocks and variables.
func (w *writer) join(instances []instance) {
	for i := 0; i < len(instances); i++ {
		if in := &instances[i]; in.shape.tag == tagInlined {
			i += int(in.size) - 1
		} else if in.origin != nil {
			in.origin.joinedIn = w.unitNumber
		}
	}
}

func (w *writer) writeContent(u *unit) {
	w.writeChildren(&u.entry)
	for _, f := range u.functions {
		if f.instances[0].origin.code != f {
			w.function = f
			w.writeInstance(f.instances, false)
		}
	}
	if u.hasContent() {
		w.info.put(0)
	}
}

func (u *unit) hasContent() bool { return u.entry.child != nil || len(u.functions) > 0 }

func (w *writer) writeChildren(parent *entry) {
	for e := range parent.children {
		if e.code != nil {
			outer := w.function
			w.function = e.code
			w.writeInstance(e.code.instances, true)
			w.function = outer
		} else if w.standsAlone(e) {
			w.writeEntry(e)
		}
	}
}

// addReference fills a field of .debug_info with an entry's offset, once that is known.
func (w *writer) addReference(at int, target *entry) {
	if binary.LittleEndian.PutUint32(w.info.bytes[at:], target.offset); target.isWritten {
		return
	} else if target.offset == 0 {
		w.awaited++
	}
	target.offset = uint32(at - w.unitStart)
}

func (w *writer) beginEntry(e *entry) {
	if !e.isWritten {
		w.fillReferences(e, uint32(len(w.info.bytes)-w.unitStart))
	}
}

func (w *writer) fillReferences(e *entry, offset uint32) {
	if e.offset != 0 {
		w.awaited--
	}
	for unit := w.info.bytes[w.unitStart:]; e.offset != 0; {
		field := unit[e.offset:]
		e.offset = binary.LittleEndian.Uint32(field)
		binary.LittleEndian.PutUint32(field, offset)
	}
	e.offset, e.isWritten = offset, true
}

func (w *writer) writeEntry(e *entry) {
	var rest attributes
	if e.inlinedIn == w.unitNumber {
		rest = w.inlined
	}
	w.beginEntry(e)
	hasChildren := w.hasChildren(e)
	w.abbreviate(e.shape, rest.shape, hasChildren)
	w.copy(&w.info, e.fragment())
	w.info.put(rest.bytes()...)
	if hasChildren {
		w.writeChildren(e)
		w.info.put(0)
	}
}

// writeInstance writes the tree that starts the list.
func (w *writer) writeInstance(list []instance, joined bool) {
	in := &list[0]
	joined = joined && in.shape.tag != tagInlined && in.origin != nil
	hasChildren := in.size > 1 || joined && w.hasChildren(in.origin)
	if joined {
		w.beginEntry(in.origin)
		w.abbreviate(in.origin.shape, in.shape, hasChildren)
		w.copy(&w.info, in.origin.fragment())
		w.copy(&w.info, in.fragment())
	} else if in.origin == nil {
		w.abbreviate(in.shape, nil, hasChildren)
		w.copy(&w.info, in.fragment())
	} else {
		w.abbreviate(in.shape, w.derived.shape, hasChildren)
		w.copy(&w.info, in.fragment())
		w.info.put(0, 0, 0, 0)
		w.addReference(len(w.info.bytes)-4, in.origin)
	}
	for i := int32(1); i < in.size; i += list[i].size {
		w.writeInstance(list[i:], joined)
	}
	if joined {
		w.writeChildren(in.origin)
	}
	if hasChildren {
		w.info.put(0)
	}
}

// abbreviate starts an entry that has the tag and attributes of first, and then the attributes of rest, if any.
func (w *writer) abbreviate(first, rest *shape, hasChildren bool) {
	for _, a := range first.abbreviations {
		if a.rest == rest && a.hasChildren == hasChildren {
			w.info.unsigned(a.code)
			return
		}
	}
	w.codes++
	first.abbreviations = append(first.abbreviations, abbreviation{rest, hasChildren, w.codes})
	w.info.unsigned(w.codes)
	w.abbreviations.addAbbreviation(w.codes, first, rest, hasChildren)
}

func (s *section) addAbbreviation(code uint64, first, rest *shape, hasChildren bool) {
	s.unsigned(code)
	s.unsigned(uint64(first.tag))
	if s.put(0); hasChildren {
		s.bytes[len(s.bytes)-1] = 1
	}
	if s.bytes = append(s.bytes, first.forms...); rest != nil {
		s.bytes = append(s.bytes, rest.forms...)
	}
	s.put(0, 0)
}
