package link

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"slices"
	"strings"
)

// Dynamic is what an image tells the dynamic loader.
type Dynamic struct {
	// Needed lists the libraries in which to look for the unbound imports, in order.
	Needed []string
	// RunPaths lists folders in which to look for those before the system's.
	RunPaths []string
	// Name, if not empty, is what programs that link with a shared object will ask for.
	Name string
}

// dynamicTags returns the entries of the dynamic section that hold names, as pairs of a tag and a value.
func (w *writer) dynamicTags(d Dynamic) (tags []int64) {
	add := func(tag elf.DynTag, name string) {
		if name != "" {
			tags = append(tags, int64(tag), int64(w.exported.addName(name)))
		}
	}
	for _, library := range d.Needed {
		add(elf.DT_NEEDED, library)
	}
	add(elf.DT_RUNPATH, strings.Join(d.RunPaths, ":"))
	add(elf.DT_SONAME, d.Name)
	return tags
}

func (w *writer) writeDynamic(named []int64) {
	table := appendWords(w.bytes(w.dynamic)[:0], named...)
	add := func(tag elf.DynTag, value int64) { table = appendWords(table, int64(tag), value) }
	addRange := func(start, length elf.DynTag, s *section, size int64) {
		if size > 0 {
			add(start, s.address)
			add(length, size)
		}
	}
	add(elf.DT_HASH, w.hash.address)
	add(elf.DT_SYMTAB, w.dynamicSymbols.address)
	add(elf.DT_SYMENT, elf.Sym64Size)
	add(elf.DT_RELAENT, relocSize)
	addRange(elf.DT_STRTAB, elf.DT_STRSZ, w.dynamicNames, w.dynamicNames.size)
	addRange(elf.DT_RELA, elf.DT_RELASZ, w.relocs, int64(len(w.dynamicRelocs)))
	if !w.callerStarts {
		addRange(elf.DT_INIT_ARRAY, elf.DT_INIT_ARRAYSZ, w.constructors, w.constructors.size)
	}
	addRange(elf.DT_FINI_ARRAY, elf.DT_FINI_ARRAYSZ, w.destructors, w.destructors.size)
	addRange(elf.DT_PREINIT_ARRAY, elf.DT_PREINIT_ARRAYSZ, w.earlyConstructors, w.earlyConstructors.size)
	if addRange(elf.DT_VERNEED, elf.DT_VERNEEDNUM, w.versionNeeds, int64(w.versionNeeds.info)); w.versionNeeds.info > 0 {
		add(elf.DT_VERSYM, w.versions.address)
	}
	if w.executable() {
		add(elf.DT_FLAGS_1, int64(elf.DF_1_PIE))
		add(elf.DT_DEBUG, 0) // the loader leaves its list of libraries here for debuggers
	}
}

// symbolVersion is a version that some import asks of a library.
type symbolVersion struct{ library, name string }

// versionTables returns the version of each dynamic symbol, and the list of the versions by library. Both are empty
// if no import names one.
func (w *writer) versionTables() (versions, needs []byte) {
	const global, firstVersion, recordSize = 1, 2, 16
	var wanted []symbolVersion
	for _, s := range w.exported.entries {
		if i := s.imported; i != nil && i.Version != "" {
			wanted = append(wanted, symbolVersion{i.Library, i.Version})
		}
	}
	if wanted == nil {
		return nil, nil
	}
	compare := func(a, b symbolVersion) int {
		return cmp.Or(cmp.Compare(a.library, b.library), cmp.Compare(a.name, b.name))
	}
	slices.SortFunc(wanted, compare)
	wanted = slices.Compact(wanted)

	le := binary.LittleEndian
	versions = le.AppendUint16(versions, 0)
	for _, s := range w.exported.entries {
		number := global
		if i := s.imported; i != nil && i.Version != "" {
			number, _ = slices.BinarySearchFunc(wanted, symbolVersion{i.Library, i.Version}, compare)
			number += firstVersion
		}
		versions = le.AppendUint16(versions, uint16(number))
	}
	// A library's record is followed by one for each of its versions. Each ends in the distance to the next of its kind.
	for first, end := 0, 0; first < len(wanted); first = end {
		for end < len(wanted) && wanted[end].library == wanted[first].library {
			end++
		}
		needs = le.AppendUint32(le.AppendUint16(le.AppendUint16(needs, 1), uint16(end-first)), w.exported.addName(wanted[first].library))
		needs = le.AppendUint32(le.AppendUint32(needs, recordSize), uint32(min(len(wanted)-end, 1)*recordSize*(1+end-first)))
		for i := first; i < end; i++ {
			needs = le.AppendUint16(le.AppendUint16(le.AppendUint32(needs, elfHash(wanted[i].name)), 0), uint16(firstVersion+i))
			needs = le.AppendUint32(le.AppendUint32(needs, w.exported.addName(wanted[i].name)), uint32(min(end-1-i, 1)*recordSize))
		}
		w.versionNeeds.info++
	}
	return versions, needs
}
