package image

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// File is an ELF file for x86-64 or AArch64, or a Mach-O or COFF file in ELF's terms. Its headers have been checked, so
// that reading all of it takes time and memory in proportion to its size.
type File struct {
	Sections    []*elf.Section
	Relocatable bool
	Machine     elf.Machine
	data        []byte
	foreign     *foreign
}

// Is reports whether data starts as an ELF, Mach-O or COFF file does.
func Is(data []byte) bool {
	return bytes.HasPrefix(data, []byte(elf.ELFMAG)) || isMachO(data) || coffHeader(data) != nil
}

// maxGrowth bounds, as a multiple of a file's size, its names written out and its sections uncompressed.
const maxGrowth = 256

func damaged(cause error) error { return damagedAs("ELF", cause) }

func damagedAs(format string, cause error) error {
	return fmt.Errorf("the %s file is damaged: %w", format, cause)
}

var errNames = errors.New("its names are far longer than itself")

// Open reads a file's headers, and keeps data without changing it.
func Open(data []byte) (*File, error) {
	if isMachO(data) {
		return openMachO(data)
	} else if coffHeader(data) != nil {
		return openCOFF(data)
	}
	var header elf.Header64
	if _, err := binary.Decode(data, binary.LittleEndian, &header); err != nil || !Is(data) {
		return nil, damaged(errors.New("it has no whole header"))
	}
	machine, class := elf.Machine(header.Machine), elf.Class(header.Ident[elf.EI_CLASS])
	if elf.Data(header.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return nil, errors.New("the file is for a big-endian machine, and only x86-64 and AArch64 can be read")
	} else if machine != elf.EM_X86_64 && machine != elf.EM_AARCH64 || class != elf.ELFCLASS64 {
		return nil, fmt.Errorf("the file is for %v (%v), and only x86-64 and AArch64 can be read", machine, class)
	}
	if err := checkSectionNames(data, &header); err != nil {
		return nil, damaged(err)
	}
	parsed, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, damaged(err)
	}
	f := &File{parsed.Sections, parsed.Type == elf.ET_REL, machine, data, nil}
	if err := f.checkSections(); err != nil {
		return nil, damaged(err)
	}
	return f, nil
}

// checkSectionNames looks at what debug/elf trusts: it copies each name, from a table that it would uncompress.
func checkSectionNames(data []byte, header *elf.Header64) error {
	const entrySize = 64
	if header.Shoff == 0 {
		return nil
	}
	errHeaders := errors.New("its section headers run past its end")
	entries, ok := span(data, header.Shoff, uint64(len(data))-header.Shoff)
	var first, names elf.Section64
	if _, err := binary.Decode(entries, binary.LittleEndian, &first); !ok || err != nil || header.Shentsize != entrySize {
		return errHeaders
	}
	count, index := uint64(header.Shnum), uint64(header.Shstrndx)
	if count == 0 {
		count = first.Size
	}
	if index == uint64(elf.SHN_XINDEX) {
		index = uint64(first.Link)
	}
	if count > uint64(len(entries))/entrySize || index >= count {
		return errHeaders
	}
	_, _ = binary.Decode(entries[index*entrySize:], binary.LittleEndian, &names) // it has just been found to be there
	table, ok := span(data, names.Off, names.Size)
	if index != 0 && (!ok || elf.SectionFlag(names.Flags)&elf.SHF_COMPRESSED != 0) {
		return errors.New("the names of its sections cannot be read")
	}
	if !namesFit(data, entries[:count*entrySize], entrySize, table, binary.LittleEndian.Uint32) {
		return errNames
	}
	return nil
}

// namesFit reports whether the names that some entries have in a table are, written out, in proportion to the file.
func namesFit(file, entries []byte, entrySize int, table []byte, offsetIn func(entry []byte) uint32) bool {
	room := maxGrowth * uint64(len(file))
	for entry := range slices.Chunk(entries, entrySize) {
		name, _, _ := bytes.Cut(table[min(uint64(offsetIn(entry)), uint64(len(table))):], []byte{0})
		if uint64(len(name)) > room {
			return false
		}
		room -= uint64(len(name))
	}
	return true
}

func span(data []byte, offset, size uint64) ([]byte, bool) {
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, false
	}
	return data[offset : offset+size : offset+size], true
}

func hasContent(s *elf.Section) bool { return s.Type != elf.SHT_NOBITS && s.Type != elf.SHT_NULL }

func (f *File) checkSections() error {
	stored, uncompressed := uint64(len(f.data)), maxGrowth*uint64(len(f.data))
	for _, s := range f.Sections {
		if !hasContent(s) {
			continue
		}
		switch _, ok := span(f.data, s.Offset, s.FileSize); {
		case !ok || s.Addr+s.Size < s.Addr:
			return fmt.Errorf("section %q runs past its end", s.Name)
		case s.FileSize > stored:
			return errors.New("its sections overlap")
		case s.Flags&elf.SHF_COMPRESSED != 0 && (s.Flags&elf.SHF_ALLOC != 0 || s.Type != elf.SHT_PROGBITS):
			return fmt.Errorf("section %q cannot be compressed", s.Name)
		case s.Size > uncompressed:
			return fmt.Errorf("section %q would grow to more than %d times the size of the file", s.Name, maxGrowth)
		}
		stored, uncompressed = stored-s.FileSize, uncompressed-s.Size
	}
	return nil
}

// Content returns a section's bytes as they lie in the file, or nil.
func (f *File) Content(s *elf.Section) []byte {
	if !hasContent(s) {
		return nil
	}
	return f.data[s.Offset:][:s.FileSize:s.FileSize]
}

// Symbol is an entry of a symbol table.
type Symbol struct {
	Name        string
	Value, Size uint64
	// Section indexes File.Sections, unless it is Outside or Absolute.
	Section int
	Type    elf.SymType
	Local   bool
}

// The places of the symbols that are in no section.
const Outside, Absolute = 0, -1

// Symbols returns the table of a type, by number, or just its null entry if there is none.
func (f *File) Symbols(typ elf.SectionType) ([]Symbol, error) {
	if f.foreign != nil && typ == elf.SHT_SYMTAB {
		return f.foreign.static, nil
	} else if f.foreign != nil {
		return f.foreign.dynamic, nil
	}
	le := binary.LittleEndian
	at := slices.IndexFunc(f.Sections, func(s *elf.Section) bool { return s.Type == typ })
	if at < 0 {
		return make([]Symbol, 1), nil
	}
	table, link := f.Content(f.Sections[at]), f.Sections[at].Link
	if len(table)%elf.Sym64Size != 0 || uint64(link) >= uint64(len(f.Sections)) {
		return nil, damaged(errors.New("a symbol table cannot be read"))
	}
	var extended []byte
	for _, s := range f.Sections {
		if s.Type == elf.SHT_SYMTAB_SHNDX && int(s.Link) == at {
			extended = f.Content(s)
		}
	}
	names, room := string(f.Content(f.Sections[link])), maxGrowth*int64(len(f.data))
	symbols := make([]Symbol, max(1, len(table)/elf.Sym64Size))
	for i := 1; i < len(symbols); i++ {
		entry, s := table[i*elf.Sym64Size:], &symbols[i]
		s.Name, _, _ = strings.Cut(names[min(uint64(le.Uint32(entry)), uint64(len(names))):], "\x00")
		if room -= int64(len(s.Name)); room < 0 {
			return nil, damaged(errNames)
		}
		s.Type, s.Local, s.Value, s.Size = elf.ST_TYPE(entry[4]), elf.ST_BIND(entry[4]) == elf.STB_LOCAL, le.Uint64(entry[8:]), le.Uint64(entry[16:])
		switch index := elf.SectionIndex(le.Uint16(entry[6:])); {
		case index == elf.SHN_XINDEX && 4*i+4 <= len(extended):
			s.Section = int(le.Uint32(extended[4*i:]))
		case index < elf.SHN_LORESERVE:
			s.Section = int(index)
		case index != elf.SHN_COMMON:
			s.Section = Absolute
		}
		if uint(s.Section) >= uint(len(f.Sections)) {
			s.Section = Absolute
		}
	}
	return symbols, nil
}

// Relocation is an entry of a section of type SHT_RELA.
type Relocation struct {
	// Kind must be converted if the file is for AArch64.
	Kind   elf.R_X86_64
	Offset uint64
	Symbol uint32
	Addend int64
}

// Relocations yields the entries of a section.
func (f *File) Relocations(table *elf.Section) iter.Seq[Relocation] {
	const entrySize = 3 * wordSize
	if f.foreign != nil {
		return slices.Values(f.foreign.relocations[table])
	}
	return func(yield func(Relocation) bool) {
		le := binary.LittleEndian
		for data := f.Content(table); len(data) >= entrySize; data = data[entrySize:] {
			if !yield(Relocation{elf.R_X86_64(le.Uint32(data[8:])), le.Uint64(data), le.Uint32(data[12:]), int64(le.Uint64(data[16:]))}) {
				return
			}
		}
	}
}

// Format returns "ELF", "Mach-O" or "COFF".
func (f *File) Format() string {
	switch {
	case f.foreign == nil:
		return "ELF"
	case isMachO(f.data):
		return "Mach-O"
	}
	return "COFF"
}
