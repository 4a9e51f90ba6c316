package dwarf

// A split unit leaves in the object only what the linker must relocate: a skeleton, the lines, and a table of addresses.
// The rest is encoded as for any unit, with fields of the same sizes. Where one would have a relocation it gets an index.

import (
	"encoding/binary"
	"hash/fnv"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/ir"
)

// Split asks for a split unit, which a debugger will look for in the named file. It comes before anything is described.
func (m *Module) Split(name string) error {
	var with string
	switch m.splitName = name; {
	case m.version < 5:
		with = "before DWARF 5"
	case len(m.units) > 1:
		with = "for a module of several compile units"
	case m.text:
		with = "in assembly, or with inline assembly that takes the whole module through text"
	default:
		return nil
	}
	return m.module.Errorf(ir.NoPos, "split debug information is not supported %s", with)
}

// splitForm returns the form that an attribute has in a split unit.
func splitForm(at attribute, f form) form {
	switch {
	case f == formAddress:
		return formAddressIndex
	case f == formSectionOffset && at == atRanges:
		return formRangesIndex
	case f == formSectionOffset:
		return formLocationsIndex
	}
	return f
}

// splitTables holds what a split unit refers to by index.
type splitTables struct {
	addresses                     section
	addressIndex                  map[object.Reloc]uint32
	rangeOffsets, locationOffsets []uint32
}

// index fills the field that a relocation is for.
func (w *writer) index(s *section, kind fixupKind, r object.Reloc) {
	field := s.bytes[r.Offset:][:kind.size()]
	indexList := func(offsets *[]uint32) {
		putPadded(field, uint32(len(*offsets)))
		*offsets = append(*offsets, uint32(r.Addend))
	}
	// The code of the operation or range that an address belongs to comes just before it.
	switch code := &s.bytes[r.Offset-1]; {
	case kind == fixupRanges:
		indexList(&w.rangeOffsets)
		return
	case kind == fixupLocations:
		indexList(&w.locationOffsets)
		return
	case kind == fixupGlobal:
		*code = opAddressIndex
	case kind == fixupThreadLocal:
		*code = opConstantIndex
	case s == &w.ranges:
		*code = rangesBaseIndex
	}
	r.Offset = 0
	index, known := w.addressIndex[r]
	if !known {
		index = uint32(len(w.addressIndex))
		w.addressIndex[r], r.Offset = index, int64(len(w.addresses.bytes))
		w.addresses.relocs = append(w.addresses.relocs, r)
		w.addresses.put(make([]byte, addressSize)...)
	}
	putPadded(field, index)
}

func (s *section) addSplit(file *object.File, name string) {
	s.addTo(file, name+".dwo")
	s.isSplit, file.Sections[s.id].Flags = true, object.Excluded
}

// The kinds of unit, and the size of the header of the table of addresses.
const (
	skeletonUnit, splitUnit = 4, 5
	addressesHeaderSize     = 8
)

func (w *writer) writeSplitUnit(u *unit, split *object.File) {
	w.info.addSplit(split, ".debug_info")
	w.abbreviations.addSplit(split, ".debug_abbrev")
	w.ranges.addSplit(split, ".debug_rnglists")
	w.locations.addSplit(split, ".debug_loclists")
	w.addresses.addTo(w.out, ".debug_addr")
	w.addresses.put(0, 0, 0, 0, w.version, 0, addressSize, 0)
	w.addressIndex = map[object.Reloc]uint32{}
	w.writeLocations()

	w.beginUnit(u)
	w.info.put(0, 0, 0, 0, w.version, 0, splitUnit, addressSize, 0, 0, 0, 0)
	idOffset := len(w.info.bytes)
	w.info.put(make([]byte, 8)...)
	w.string(atSplitName, w.splitName)
	name := w.finish(0)
	w.abbreviate(u.entry.shape, name.shape, u.hasContent())
	w.copy(&w.info, u.entry.fragment())
	w.info.put(name.bytes()...)
	skeleton, skeletonID := w.writeSkeleton(u)
	w.endUnit(u)
	w.writePublicNames(u, skeleton, 0)

	// The identifier lets a debugger see that the two parts come from one compile.
	hash := fnv.New64a()
	hash.Write(w.info.bytes)
	hash.Write(w.locations.bytes)
	id := hash.Sum(nil)
	copy(w.info.bytes[idOffset:], id)
	copy(skeleton.bytes[skeletonID:], id)

	w.abbreviations.put(0)
	w.ranges.addOffsets(w.rangeOffsets)
	w.locations.addOffsets(w.locationOffsets)
	w.addresses.endCounted(0)
	w.addresses.finish()
}

// writeSkeleton returns the object's own .debug_info, and the offset there of the identifier, which is still to be filled in.
func (w *writer) writeSkeleton(u *unit) (info *section, idOffset int) {
	var abbreviations, ranges section
	info = &section{}
	info.addTo(w.out, ".debug_info")
	abbreviations.addTo(w.out, ".debug_abbrev")
	w.beginLists(&ranges, ".debug_rnglists", "")
	w.string(atCompDir, pathOf(fieldsOf(u.node).Node(di.File)).Directory)
	w.string(atSplitName, w.splitName)
	names := w.finish(tagSkeletonUnit)
	abbreviations.addAbbreviation(1, names.shape, w.shapeOf(0, u.appendLinkedForms(appendForm(nil, atAddressBase, formSectionOffset))), false)
	abbreviations.put(0)

	info.put(0, 0, 0, 0, w.version, 0, skeletonUnit, addressSize)
	info.offsetIn(&abbreviations, 0)
	idOffset = len(info.bytes)
	info.put(make([]byte, 8)...)
	info.unsigned(1)
	info.put(names.bytes()...)
	info.offsetIn(&w.addresses, addressesHeaderSize)
	w.writeLinked(u, info, &ranges)
	info.endCounted(0)
	w.endLists(&ranges)
	for _, s := range [...]*section{info, &abbreviations, &ranges} {
		s.finish()
	}
	return info, idOffset
}

// addOffsets puts a header before the lists of a split section, and the table of their offsets, which count from its own start.
func (s *section) addOffsets(offsets []uint32) {
	table := appendListsHeader(nil, len(offsets))
	for _, offset := range offsets {
		table = binary.LittleEndian.AppendUint32(table, offset+uint32(4*len(offsets)))
	}
	s.bytes = append(table, s.bytes...)
	s.endCounted(0)
}
