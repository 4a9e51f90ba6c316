package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
)

// foreign holds the tables of a Mach-O or COFF file, restated in ELF's terms so that the rest of the package has one
// format to know. An import is a dynamic symbol, with a relocation of its slot.
type foreign struct {
	static, dynamic []Symbol
	relocations     map[*elf.Section][]Relocation
	// dataInCode lists the jump tables that lie among the functions.
	dataInCode []fileRange
}

type fileRange struct{ offset, size uint64 }

func newForeignFile(data []byte, machine elf.Machine, relocatable bool) *File {
	tables := &foreign{static: make([]Symbol, 1), dynamic: make([]Symbol, 1), relocations: map[*elf.Section][]Relocation{}}
	return &File{Sections: []*elf.Section{{}}, Relocatable: relocatable, Machine: machine, data: data, foreign: tables}
}

// addRelocations must come after all the file's own sections, which keep their numbers. Section 0 stands for the imports.
func (f *File) addRelocations(section int, list []Relocation) {
	table := &elf.Section{SectionHeader: elf.SectionHeader{Type: elf.SHT_RELA, Info: uint32(section)}}
	if section == 0 {
		table.Flags = elf.SHF_ALLOC
	}
	f.Sections, f.foreign.relocations[table] = append(f.Sections, table), list
}

// importAt returns the relocation that fills a slot with the address of another library's symbol.
func (f *File) importAt(slot uint64, name string) Relocation {
	f.foreign.dynamic = append(f.foreign.dynamic, Symbol{Name: name})
	kind := elf.R_X86_64_JMP_SLOT
	if f.Machine == elf.EM_AARCH64 {
		kind = elf.R_X86_64(elf.R_AARCH64_JUMP_SLOT)
	}
	return Relocation{Kind: kind, Offset: slot, Symbol: uint32(len(f.foreign.dynamic) - 1)}
}

// storedAddend returns the signed number in a field of 4 or 8 bytes, or 0 if the field is not all in the section.
func (f *File) storedAddend(section int, offset uint64, size int) int64 {
	field, ok := span(f.Content(f.Sections[section]), offset, uint64(size))
	switch {
	case ok && size == wordSize:
		return int64(binary.LittleEndian.Uint64(field))
	case ok && size == 4:
		return int64(int32(binary.LittleEndian.Uint32(field)))
	}
	return 0
}

// sizeFunctions makes each function reach to the next, since these formats give no sizes. A linked file with no local
// functions has been stripped, and may have others between them.
func (f *File) sizeFunctions() {
	var functions []*Symbol
	complete := f.Relocatable
	for i := range f.foreign.static {
		if s := &f.foreign.static[i]; s.Type == elf.STT_FUNC && s.Section > Outside {
			functions, complete = append(functions, s), complete || s.Local
		}
	}
	slices.SortFunc(functions, func(a, b *Symbol) int {
		return cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(a.Value, b.Value))
	})
	for i := len(functions) - 1; i >= 0 && complete; i-- {
		s, section := functions[i], f.Sections[functions[i].Section]
		s.Size = max(section.Addr+section.Size, s.Value) - s.Value
		if i+1 < len(functions) && functions[i+1].Section == s.Section {
			s.Size = cmp.Or(functions[i+1].Value-s.Value, functions[i+1].Size)
		}
	}
}

// leaveOutData cuts the data in code out of the functions.
func (m *Image) leaveOutData(ranges []fileRange) {
	whole := m.Functions
	m.Functions = nil
	for _, f := range whole {
		s := m.sectionAt(f.Start)
		for ; len(ranges) > 0 && ranges[0].offset < s.Offset+f.End-s.address; ranges = ranges[1:] {
			if start := s.address + ranges[0].offset - s.Offset; f.Holds(start) {
				before := f
				if before.End = start; start > f.Start {
					m.Functions = append(m.Functions, before)
				}
				f = Function{Start: min(start+ranges[0].size, f.End), End: f.End, Unclaimed: true}
			}
		}
		if f.Start < f.End {
			m.Functions = append(m.Functions, f)
		}
	}
}

// rationedReader keeps headers that all point at the same bytes from costing many times the file's size.
type rationedReader struct {
	*bytes.Reader
	left int
}

func ration(data []byte) *rationedReader {
	return &rationedReader{bytes.NewReader(data), 4*len(data) + 1<<16}
}

func (r *rationedReader) ReadAt(into []byte, offset int64) (int, error) {
	if r.left -= len(into); r.left < 0 {
		return 0, errors.New("its tables overlap")
	}
	return r.Reader.ReadAt(into, offset)
}
