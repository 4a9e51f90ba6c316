// Package elf chooses the sections of an ELF object, and writes an object.File as one.
//
// It builds only the tables in memory. The sections' bytes go from their pieces to the writer.
package elf

import (
	"debug/elf"
	"encoding/binary"
	"io"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

const (
	fileHeaderSize    = 64
	sectionHeaderSize = 64
	symbolSize        = 24
	relocSize         = 24
	// maxFileAlign bounds the padding in the file: linkers copy sections, and need no more.
	maxFileAlign = 16
	relocsPrefix = ".rela"
	// These are SHT_LLVM_DEPENDENT_LIBRARIES, SHT_LLVM_OFFLOADING and SHT_LLVM_LTO.
	librariesSection, offloadingSection, linkTimeIRSection = 0x6fff4c04, 0x6fff4c0b, 0x6fff4c0c
)

// section is a section of the output. Its content is a table, or else the pieces of source.
type section struct {
	elf.Section64
	table  []byte
	source *object.Section
}

type writer struct {
	machine  *Machine
	file     *object.File
	sections []section
	// sectionIndex gives the output section of each of the file's. Its relocations' section is next.
	sectionIndex []uint32
	// names serves both sections and symbols.
	names []byte
	// usesGNU says that the file has something that only the GNU ABI defines.
	usesGNU bool
	symbolTable
}

// The tables at fixed places. The groups follow them, since each must precede its members.
const (
	namesIndex = 1 + iota
	symbolsIndex
	firstGroupIndex
)

// Write resolves f and writes it to w. It writes nothing if f cannot be expressed in ELF.
func Write(w io.Writer, f *object.File, machine *Machine) error {
	var significant []bool
	if f.ListSignificant {
		significant = significantSymbols(f)
	}
	if err := f.Resolve(); err != nil {
		return err
	}
	e := writer{machine: machine, file: f, names: make([]byte, 1, namesSize(f))}
	e.addSections()
	e.addSymbols(significant)
	if err := e.addRelocs(); err != nil {
		return err
	}
	if f.ListSignificant {
		e.addSignificanceTable(significant)
	}
	if f.CompressDebug {
		e.compressDebugSections()
	}
	e.sections[namesIndex].table = e.names
	return e.write(w)
}

// namesSize bounds the size of the table of names. Pages that stay unused cost nothing.
func namesSize(f *object.File) int {
	const fixedNames = 64
	size := fixedNames + len(f.Source)
	for i := range f.Sections {
		size += len(relocsPrefix) + len(f.Sections[i].Name) + 1
	}
	for i := range f.Symbols {
		size += len(f.Symbols[i].Name) + 1
	}
	return size
}

func (e *writer) addName(name string) uint32 {
	start := len(e.names)
	e.names = append(append(e.names, name...), 0)
	return uint32(start)
}

func (e *writer) addTable(name uint32, typ elf.SectionType, link uint32, align, entrySize uint64) *section {
	e.sections = append(e.sections, section{Section64: elf.Section64{
		Name: name, Type: uint32(typ), Link: link, Addralign: align, Entsize: entrySize,
	}})
	return &e.sections[len(e.sections)-1]
}

func (e *writer) group(id object.GroupID) *section { return &e.sections[firstGroupIndex+id-1] }

func (e *writer) addSections() {
	f := e.file
	e.sections = make([]section, 1, firstGroupIndex+len(f.Groups)+2*len(f.Sections))
	e.addTable(e.addName(".strtab"), elf.SHT_STRTAB, 0, 1, 0)
	e.addTable(e.addName(".symtab"), elf.SHT_SYMTAB, namesIndex, 8, symbolSize)
	groupName := e.addName(".group")
	for _, group := range f.Groups[1:] {
		const comdatFlag = 1
		words := make([]byte, 4, 16)
		if group.Comdat {
			words[0] = comdatFlag
		}
		e.addTable(groupName, elf.SHT_GROUP, symbolsIndex, 4, 4).table = words
	}

	e.sectionIndex = make([]uint32, len(f.Sections))
	for id := 1; id < len(f.Sections); id++ {
		source, index := &f.Sections[id], uint32(len(e.sections))
		e.sectionIndex[id] = index
		relocsName := uint32(len(e.names))
		if len(source.Relocs) > 0 {
			e.names = append(e.names, relocsPrefix...)
		}
		flags := e.sectionFlags(source)
		e.usesGNU = e.usesGNU || source.Flags&object.Retained != 0
		e.sections = append(e.sections, section{source: source, Section64: elf.Section64{
			Name: e.addName(source.Name), Type: uint32(e.sectionType(source.Type)), Flags: uint64(flags),
			Size: uint64(source.Size), Addralign: max(source.Align, 1), Entsize: uint64(source.EntrySize),
		}})
		if len(source.Relocs) > 0 {
			relocs := e.addTable(relocsName, elf.SHT_RELA, symbolsIndex, 8, relocSize)
			relocs.Info, relocs.Flags = index, uint64(elf.SHF_INFO_LINK|flags&elf.SHF_GROUP)
		}
		for ; source.Group != 0 && index < uint32(len(e.sections)); index++ {
			group := e.group(source.Group)
			group.table = binary.LittleEndian.AppendUint32(group.table, index)
		}
	}
	for id := range f.Sections {
		if linked := f.Sections[id].Linked; linked != 0 {
			e.sections[e.sectionIndex[id]].Link = e.sectionIndex[f.Symbols[linked].Section]
		}
	}
}

func (e *writer) sectionType(t object.SectionType) elf.SectionType {
	return [...]elf.SectionType{
		object.Content: elf.SHT_PROGBITS, object.Zeros: elf.SHT_NOBITS,
		object.Constructors: elf.SHT_INIT_ARRAY, object.Destructors: elf.SHT_FINI_ARRAY,
		object.EarlyConstructors: elf.SHT_PREINIT_ARRAY, object.Note: elf.SHT_NOTE, object.Unwind: e.machine.UnwindType,
		object.Libraries: librariesSection, object.Offloading: offloadingSection, object.LinkTimeIR: linkTimeIRSection,
	}[t]
}

func (e *writer) sectionFlags(s *object.Section) elf.SectionFlag {
	const retain, exclude = 0x200000, 0x80000000
	var flags elf.SectionFlag
	// These are in the order of the bits of object.SectionFlags.
	for bit, flag := range [...]elf.SectionFlag{
		elf.SHF_ALLOC, elf.SHF_WRITE, elf.SHF_EXECINSTR, elf.SHF_TLS, elf.SHF_MERGE, elf.SHF_STRINGS,
		retain, exclude, e.machine.LargeFlag,
	} {
		if s.Flags>>bit&1 != 0 {
			flags |= flag
		}
	}
	if s.Group != 0 {
		flags |= elf.SHF_GROUP
	}
	if s.Linked != 0 {
		flags |= elf.SHF_LINK_ORDER
	}
	return flags
}

func (s *section) inFile() bool { return s.Type != uint32(elf.SHT_NOBITS) }

// place gives each section its offset, and returns that of the section headers.
func (e *writer) place() uint64 {
	offset := uint64(fileHeaderSize)
	for i := 1; i < len(e.sections); i++ {
		s := &e.sections[i]
		if s.source == nil {
			s.Size = uint64(len(s.table))
		}
		s.Off = round.Up(offset, min(s.Addralign, maxFileAlign))
		if s.inFile() {
			offset = s.Off + s.Size
		}
	}
	return round.Up(offset, 8)
}

func (e *writer) write(w io.Writer) error {
	headersOffset := e.place()
	size := headersOffset + uint64(len(e.sections))*sectionHeaderSize
	out := object.NewOutput(w, int64(size))
	out.Put(e.fileHeader(headersOffset))
	for i := 1; i < len(e.sections); i++ {
		s := &e.sections[i]
		if !s.inFile() {
			continue
		}
		if out.PadTo(int64(s.Off), 0); s.source == nil {
			out.Put(s.table)
		} else {
			out.PutSection(s.source, e.file.Arch)
		}
	}
	out.PadTo(int64(headersOffset), 0)
	for i := range e.sections {
		out.Put(appendSectionHeader(out.AvailableBuffer(), &e.sections[i].Section64))
	}
	return out.Flush()
}

func (e *writer) fileHeader(headersOffset uint64) []byte {
	abi := elf.ELFOSABI_NONE
	if e.usesGNU {
		abi = elf.ELFOSABI_LINUX
	}
	count := len(e.sections)
	if count >= int(elf.SHN_LORESERVE) {
		e.sections[0].Size, count = uint64(count), 0
	}
	le := binary.LittleEndian
	h := make([]byte, fileHeaderSize)
	copy(h, elf.ELFMAG)
	h[elf.EI_CLASS], h[elf.EI_DATA] = byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB)
	h[elf.EI_VERSION], h[elf.EI_OSABI] = byte(elf.EV_CURRENT), byte(abi)
	le.PutUint16(h[16:], uint16(elf.ET_REL))
	le.PutUint16(h[18:], uint16(e.machine.Number))
	le.PutUint32(h[20:], uint32(elf.EV_CURRENT))
	le.PutUint64(h[40:], headersOffset)
	le.PutUint16(h[52:], fileHeaderSize)
	le.PutUint16(h[58:], sectionHeaderSize)
	le.PutUint16(h[60:], uint16(count))
	le.PutUint16(h[62:], namesIndex)
	return h
}

func appendSectionHeader(dst []byte, s *elf.Section64) []byte {
	for _, word := range [...]uint64{
		uint64(s.Name) | uint64(s.Type)<<32, s.Flags, s.Addr, s.Off, s.Size,
		uint64(s.Link) | uint64(s.Info)<<32, s.Addralign, s.Entsize,
	} {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}
