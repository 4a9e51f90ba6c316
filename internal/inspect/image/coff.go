package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// coffHeader returns the bytes from the COFF header on, of an x86-64 object or of any PE file, or else nil.
func coffHeader(data []byte) []byte {
	const signatureAt, headerSize = 0x3c, 20
	if len(data) >= headerSize && binary.LittleEndian.Uint16(data) == pe.IMAGE_FILE_MACHINE_AMD64 {
		return data
	} else if len(data) < signatureAt+4 || string(data[:2]) != "MZ" {
		return nil
	}
	rest, signed := bytes.CutPrefix(data[min(uint64(binary.LittleEndian.Uint32(data[signatureAt:])), uint64(len(data))):], []byte("PE\x00\x00"))
	if !signed || len(rest) < headerSize {
		return nil
	}
	return rest
}

// coffReader restates one file.
type coffReader struct {
	*File
	parsed *pe.File
	// base is the address at which a linked file would like to be loaded.
	base uint64
}

func openCOFF(data []byte) (*File, error) {
	if !coffNamesFit(data) {
		return nil, damagedAs("COFF", errNames)
	}
	parsed, err := pe.NewFile(ration(data))
	if err != nil {
		return nil, damagedAs("COFF", err)
	}
	machine, known := map[uint16]elf.Machine{pe.IMAGE_FILE_MACHINE_AMD64: elf.EM_X86_64, pe.IMAGE_FILE_MACHINE_ARM64: elf.EM_AARCH64}[parsed.Machine]
	linked, isLinked := parsed.OptionalHeader.(*pe.OptionalHeader64)
	if !known || !isLinked && machine != elf.EM_X86_64 {
		return nil, fmt.Errorf("the file is for the machine %#x, and only x86-64 and AArch64 can be read", parsed.Machine)
	}
	r := coffReader{File: newForeignFile(data, machine, !isLinked), parsed: parsed}
	if isLinked {
		r.base = linked.ImageBase
	}
	for _, s := range parsed.Sections {
		if s.Characteristics&extendedRelocations != 0 {
			return nil, fmt.Errorf("the section %q has more than 65,535 relocations, which cannot be read: link the object first", s.Name)
		}
		r.addSection(s)
	}
	if err := r.checkSections(); err != nil {
		return nil, damagedAs("COFF", err)
	}
	r.addSymbols()
	r.sizeFunctions()
	if isLinked {
		if err := r.addImports(linked.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress); err != nil {
			return nil, damagedAs("COFF", err)
		}
	}
	for i, s := range parsed.Sections {
		if !isLinked && len(s.Relocs) > 0 {
			r.addRelocations(i+1, r.restate(i+1, s.Relocs))
		}
	}
	return r.File, nil
}

// extendedRelocations marks a section whose count of them is too large for its header.
const extendedRelocations = 1 << 24

// coffNamesFit bounds the names that debug/pe would copy.
func coffNamesFit(data []byte) bool {
	const sectionSize = 40
	le, rest := binary.LittleEndian, coffHeader(data)
	var header pe.FileHeader
	size, _ := binary.Decode(rest, le, &header) // coffHeader has found room for it
	sections, _ := span(rest, uint64(size)+uint64(header.SizeOfOptionalHeader), sectionSize*uint64(header.NumberOfSections))
	symbols, _ := span(data, uint64(header.PointerToSymbolTable), pe.COFFSymbolSize*uint64(header.NumberOfSymbols))
	names := data[min(uint64(header.PointerToSymbolTable)+uint64(len(symbols)), uint64(len(data))):]
	return namesFit(data, symbols, pe.COFFSymbolSize, names, func(entry []byte) uint32 { return le.Uint32(entry[4:]) }) &&
		namesFit(data, sections, sectionSize, names, func(entry []byte) uint32 {
			offset, _ := strconv.Atoi(strings.Trim(string(entry[:8]), "/\x00"))
			return uint32(offset)
		})
}

func (r *coffReader) addSection(s *pe.Section) {
	const notLoaded = pe.IMAGE_SCN_MEM_DISCARDABLE | 1<<11 // or removed by the linker
	header := elf.SectionHeader{Name: s.Name, Type: elf.SHT_PROGBITS, Offset: uint64(s.Offset), Size: uint64(s.Size)}
	if !r.Relocatable {
		header.Size = min(header.Size, uint64(cmp.Or(s.VirtualSize, s.Size)))
	}
	if header.FileSize = header.Size; s.Offset == 0 {
		header.Type = elf.SHT_NOBITS
	}
	if s.Characteristics&notLoaded == 0 {
		if header.Flags = elf.SHF_ALLOC; !r.Relocatable {
			header.Addr = r.base + uint64(s.VirtualAddress)
		}
		if s.Characteristics&pe.IMAGE_SCN_MEM_EXECUTE != 0 {
			header.Flags |= elf.SHF_EXECINSTR
		} else if s.Characteristics&pe.IMAGE_SCN_MEM_WRITE != 0 && s.Name != ".idata" {
			header.Flags |= elf.SHF_WRITE
		}
	}
	r.Sections = append(r.Sections, &elf.Section{SectionHeader: header})
}

// addSymbols keeps the place of each auxiliary record, since relocations count those too.
func (r *coffReader) addSymbols() {
	const external, static, function = 2, 3, 0x20
	auxiliary := 0
	for i := range r.parsed.COFFSymbols {
		own, s := &r.parsed.COFFSymbols[i], Symbol{Section: Absolute}
		if auxiliary--; auxiliary < 0 {
			auxiliary = int(own.NumberOfAuxSymbols)
			s.Name, _ = own.FullName(r.parsed.StringTable) // package pe has read each name once already
			if s.Local = own.StorageClass != external; own.SectionNumber >= 0 && int(own.SectionNumber) < len(r.Sections) {
				s.Section = int(own.SectionNumber)
				s.Value = r.Sections[s.Section].Addr + uint64(own.Value)
			}
			if own.Type == function || !s.Local && s.Section > Outside && r.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0 && r.Relocatable {
				s.Type = elf.STT_FUNC
			} else if own.StorageClass == static && strings.HasPrefix(s.Name, ".") {
				s.Type = elf.STT_SECTION
			}
		}
		r.foreign.static = append(r.foreign.static, s)
	}
}

// at returns what lies at an offset from the base, to the end of its section.
func (r *coffReader) at(offset uint64) []byte {
	const mostSections = 96 // which is the loader's limit
	for _, s := range r.Sections[:min(len(r.Sections), mostSections+1)] {
		if content := r.Content(s); r.base+offset-s.Addr < uint64(len(content)) {
			return content[r.base+offset-s.Addr:]
		}
	}
	return nil
}

// addImports names the slots of the import address table.
func (r *coffReader) addImports(directory uint32) error {
	const descriptorSize, hintSize, longestName = 20, 2, 4096
	le := binary.LittleEndian
	var imports []Relocation
	for library := r.at(uint64(directory)); len(library) >= descriptorSize && le.Uint32(library[16:]) != 0; library = library[descriptorSize:] {
		slot := uint64(le.Uint32(library[16:]))
		for list := r.at(cmp.Or(uint64(le.Uint32(library)), slot)); len(list) >= wordSize && le.Uint64(list) != 0; list, slot = list[wordSize:], slot+wordSize {
			if len(imports) > len(r.data)/wordSize/hintSize {
				return errors.New("its lists of imports overlap")
			}
			text := r.at(le.Uint64(list) + hintSize) // nothing, for an import by number
			name, _, _ := bytes.Cut(text[:min(len(text), longestName)], []byte{0})
			imports = append(imports, r.importAt(r.base+slot, string(name)))
		}
	}
	r.addRelocations(0, imports)
	return nil
}

// restate leaves out the relocations that neither control flow nor line tables depend on.
func (r *coffReader) restate(section int, list []pe.Reloc) (restated []Relocation) {
	// The kinds after the first relative one are for a field that has 1 to 5 more bytes of its instruction after it.
	const address64, address32, relative, lastRelative, sectionRelative, fieldSize = 1, 2, 4, 9, 11, 4
	for _, own := range list {
		place := uint64(own.VirtualAddress)
		reloc := Relocation{Kind: elf.R_X86_64_32, Offset: place, Symbol: own.SymbolTableIndex + 1, Addend: r.storedAddend(section, place, fieldSize)}
		switch isDebug := r.Sections[section].Flags == 0; {
		case own.Type == address64:
			reloc.Kind, reloc.Addend = elf.R_X86_64_64, r.storedAddend(section, place, wordSize)
		case own.Type >= relative && own.Type <= lastRelative:
			reloc.Kind, reloc.Addend = elf.R_X86_64_PC32, reloc.Addend-fieldSize-int64(own.Type-relative)
		case own.Type == sectionRelative && !isDebug: // a thread-local variable's offset
			reloc.Kind = elf.R_X86_64_DTPOFF32
		case own.Type != address32 && own.Type != sectionRelative:
			continue
		}
		restated = append(restated, reloc)
	}
	return restated
}
