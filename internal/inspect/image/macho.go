package image

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func isMachO(data []byte) bool {
	return len(data) >= 4 && (binary.LittleEndian.Uint32(data) == macho.Magic64 || isUniversal(data))
}

func isUniversal(data []byte) bool { return binary.BigEndian.Uint32(data) == macho.MagicFat }

// The types of Mach-O's sections, and the attribute of those that hold only code.
const (
	machOTypeMask                                   = 0xff
	zeroFill, largeZeroFill, threadZeroFill         = 1, 12, 18
	symbolPointers, lazySymbolPointers, symbolStubs = 6, 7, 8
	pureInstructions                                = 1 << 31
)

// machOReader restates one file.
type machOReader struct {
	*File
	parsed *macho.File
	// sectionSymbols is the number of the symbol before that of the first section.
	sectionSymbols uint32
}

func openMachO(data []byte) (*File, error) {
	if isUniversal(data) {
		return nil, errors.New("the file is a universal binary: take one processor's part out of it with lipo -thin")
	}
	layouts, err := checkLoadCommands(data)
	if err != nil {
		return nil, damagedAs("Mach-O", err)
	}
	parsed, err := macho.NewFile(ration(data))
	if err != nil {
		return nil, damagedAs("Mach-O", err)
	}
	machine, known := map[macho.Cpu]elf.Machine{macho.CpuAmd64: elf.EM_X86_64, macho.CpuArm64: elf.EM_AARCH64}[parsed.Cpu]
	if !known {
		return nil, fmt.Errorf("the file is for %v, and only x86-64 and AArch64 can be read", parsed.Cpu)
	}
	r := machOReader{File: newForeignFile(data, machine, parsed.Type == macho.TypeObj), parsed: parsed}
	for _, s := range parsed.Sections {
		r.addSection(s)
	}
	if err := r.checkSections(); err != nil {
		return nil, damagedAs("Mach-O", err)
	}
	r.addSymbols()
	r.sizeFunctions()
	r.addDataInCode()
	if !r.Relocatable {
		r.addImports(layouts)
	}
	for i, s := range parsed.Sections {
		if r.Relocatable && len(s.Relocs) > 0 {
			r.addRelocations(i+1, r.restate(i+1, s.Relocs))
		}
	}
	return r.File, nil
}

// checkLoadCommands bounds the names that debug/macho would copy. It returns each section's whole header, of which that package keeps part.
func checkLoadCommands(data []byte) (sections []macho.Section64, err error) {
	const headerSize, symbolSize = 32, 16
	le := binary.LittleEndian
	if len(data) < headerSize {
		return nil, errors.New("it has no whole header")
	}
	commands, _ := span(data, headerSize, uint64(le.Uint32(data[20:])))
	for tables := 0; len(commands) >= 8 && le.Uint32(commands[4:]) >= 8; {
		command, _ := span(commands, 0, uint64(le.Uint32(commands[4:])))
		var symbols macho.SymtabCmd
		switch kind := macho.LoadCmd(le.Uint32(commands)); {
		case command == nil:
			return nil, errors.New("a load command runs past the others' end")
		case kind == macho.LoadCmdSegment64:
			var s macho.Section64
			for rest := command[min(binary.Size(macho.Segment64{}), len(command)):]; len(rest) >= binary.Size(s); rest = rest[binary.Size(s):] {
				_, _ = binary.Decode(rest, le, &s) // there is room
				sections = append(sections, s)
			}
		case kind == macho.LoadCmdSymtab:
			_, _ = binary.Decode(command, le, &symbols) // debug/macho reports one that is cut short
			entries, _ := span(data, uint64(symbols.Symoff), symbolSize*uint64(symbols.Nsyms))
			names, _ := span(data, uint64(symbols.Stroff), uint64(symbols.Strsize))
			if tables++; tables > 1 || !namesFit(data, entries, symbolSize, names, le.Uint32) {
				return nil, errNames
			}
		}
		commands = commands[len(command):]
	}
	return sections, nil
}

func (r *machOReader) addSection(s *macho.Section) {
	header := elf.SectionHeader{Name: s.Name, Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Offset: uint64(s.Offset), Size: s.Size, FileSize: s.Size}
	if !r.Relocatable {
		header.Addr = s.Addr
	}
	switch kind := s.Flags & machOTypeMask; {
	case kind == zeroFill || kind == largeZeroFill || kind == threadZeroFill:
		header.Type, header.Flags = elf.SHT_NOBITS, elf.SHF_ALLOC|elf.SHF_WRITE
	case s.Seg == "__DWARF" || s.Seg == "__LD":
		header.Name, header.Flags, header.Addr = strings.Replace(s.Name, "__", ".", 1), 0, 0
	case kind == symbolStubs || s.Name == "__stub_helper":
		header.Name, header.Flags = ".plt", elf.SHF_ALLOC|elf.SHF_EXECINSTR
	case s.Flags&pureInstructions != 0:
		header.Flags |= elf.SHF_EXECINSTR
	case s.Seg == "__DATA" && s.Name != "__const" && kind != symbolPointers && kind != lazySymbolPointers:
		header.Flags |= elf.SHF_WRITE
	}
	if name, differs := map[string]string{
		"__text": ".text", "__gopclntab": ".gopclntab", "__go_module": ".go.module", "__debug_str_offs": ".debug_str_offsets",
	}[s.Name]; differs {
		header.Name = name
	}
	r.Sections = append(r.Sections, &elf.Section{SectionHeader: header})
}

// sourceName takes off the underscore that compilers add. Package macho has already done that to a name with a dot.
func sourceName(symbol string) string {
	if strings.Contains(symbol, ".") {
		return symbol
	}
	return strings.TrimPrefix(symbol, "_")
}

func (r *machOReader) symbols() []macho.Symbol {
	if r.parsed.Symtab == nil {
		return nil
	}
	return r.parsed.Symtab.Syms
}

func (r *machOReader) addSymbols() {
	const external, typeMask, undefined, inSection = 1, 0xee, 0, 0xe
	for _, own := range r.symbols() {
		s := Symbol{Name: sourceName(own.Name), Value: own.Value, Section: Absolute, Local: own.Type&external == 0}
		if own.Type&typeMask == undefined {
			s.Section = Outside
		} else if own.Type&typeMask == inSection && own.Sect > 0 && int(own.Sect) < len(r.Sections) {
			s.Section = int(own.Sect)
			s.Value -= r.parsed.Sections[s.Section-1].Addr - r.Sections[s.Section].Addr
			if isLabel := s.Local && s.Name == own.Name && r.Relocatable && strings.HasPrefix(strings.ToLower(s.Name), "l") && !strings.Contains(s.Name, "."); isLabel {
				s.Name = ""
			} else if r.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0 && s.Value >= r.Sections[s.Section].Addr {
				s.Type = elf.STT_FUNC
			}
		}
		r.foreign.static = append(r.foreign.static, s)
	}
	r.sectionSymbols = uint32(len(r.foreign.static) - 1)
	for i := range r.parsed.Sections {
		r.foreign.static = append(r.foreign.static, Symbol{Section: i + 1, Type: elf.STT_SECTION, Local: true})
	}
}

func (r *machOReader) addDataInCode() {
	const dataInCode, commandSize, entrySize = 0x29, 16, 8
	le := binary.LittleEndian
	at := slices.IndexFunc(r.parsed.Loads, func(l macho.Load) bool { return len(l.Raw()) == commandSize && le.Uint32(l.Raw()) == dataInCode })
	if at < 0 || len(r.parsed.Sections) == 0 {
		return
	}
	command, base := r.parsed.Loads[at].Raw(), uint64(0)
	if first := r.parsed.Sections[0]; r.Relocatable { // where an entry has an address, and the sections lie as their addresses do
		base = uint64(first.Offset) - first.Addr
	}
	for list, _ := span(r.data, uint64(le.Uint32(command[8:])), uint64(le.Uint32(command[12:]))); len(list) >= entrySize; list = list[entrySize:] {
		r.foreign.dataInCode = append(r.foreign.dataInCode, fileRange{base + uint64(le.Uint32(list)), uint64(le.Uint16(list[4:]))})
	}
}

// addImports names the slots that stubs jump through.
func (r *machOReader) addImports(sections []macho.Section64) {
	var imports []Relocation
	for _, s := range sections {
		if kind := s.Flags & machOTypeMask; r.parsed.Dysymtab == nil || kind != symbolPointers && kind != lazySymbolPointers {
			continue
		}
		all := r.parsed.Dysymtab.IndirectSyms
		for i := uint64(0); i < s.Size/wordSize && uint64(s.Reserve1)+i < uint64(len(all)) && len(imports) < len(all); i++ {
			if number := all[uint64(s.Reserve1)+i]; uint64(number) < uint64(len(r.symbols())) {
				imports = append(imports, r.importAt(s.Addr+i*wordSize, sourceName(r.symbols()[number].Name)))
			}
		}
	}
	r.addRelocations(0, imports)
}

// restate keeps the relocations of instructions, and those of data that jump tables and line tables depend on.
func (r *machOReader) restate(section int, list []macho.Reloc) (restated []Relocation) {
	for i, own := range list {
		var before macho.Reloc // a pair's first half changes its second
		if i > 0 && list[i-1].Addr == own.Addr {
			before = list[i-1]
		}
		size, place := 1<<own.Len, uint64(own.Addr)
		reloc := Relocation{Offset: place, Symbol: own.Value + 1, Addend: r.storedAddend(section, place, size)}
		if !own.Extern {
			if own.Scattered || own.Value == 0 || int(own.Value) > len(r.parsed.Sections) {
				continue
			}
			// The field holds its value for the addresses that the file gave its sections.
			reloc.Symbol, reloc.Addend = r.sectionSymbols+own.Value, reloc.Addend-int64(r.parsed.Sections[own.Value-1].Addr)
			if own.Pcrel {
				reloc.Addend += int64(r.parsed.Sections[section-1].Addr+place) + int64(size)
			}
		}
		if r.Machine == elf.EM_AARCH64 {
			reloc.Kind = elf.R_X86_64(r.restateAArch64(section, own, before, &reloc))
		} else {
			reloc.Kind = r.restateX86(section, own, before, &reloc)
		}
		if reloc.Kind != 0 {
			restated = append(restated, reloc)
		}
	}
	return restated
}

// fromPlace turns the difference from a symbol into one from the field, if the two are in one section.
func (r *machOReader) fromPlace(section int, subtractor macho.Reloc, reloc *Relocation) bool {
	if !subtractor.Extern || subtractor.Value >= r.sectionSymbols || subtractor.Len != 2 {
		return false
	}
	base := r.foreign.static[subtractor.Value+1]
	reloc.Addend += int64(reloc.Offset - base.Value)
	return base.Section == section
}

func (r *machOReader) restateX86(section int, own, before macho.Reloc, reloc *Relocation) elf.R_X86_64 {
	const fieldSize = 4
	switch macho.RelocTypeX86_64(own.Type) {
	case macho.X86_64_RELOC_UNSIGNED:
		if isDifference := macho.RelocTypeX86_64(before.Type) == macho.X86_64_RELOC_SUBTRACTOR; !isDifference && own.Len == 3 {
			return elf.R_X86_64_64
		} else if isDifference && r.fromPlace(section, before, reloc) {
			return elf.R_X86_64_PC32
		}
	case macho.X86_64_RELOC_BRANCH, macho.X86_64_RELOC_SIGNED, macho.X86_64_RELOC_SIGNED_1, macho.X86_64_RELOC_SIGNED_2, macho.X86_64_RELOC_SIGNED_4:
		reloc.Addend -= fieldSize
		return elf.R_X86_64_PC32
	case macho.X86_64_RELOC_GOT, macho.X86_64_RELOC_GOT_LOAD:
		reloc.Addend -= fieldSize
		return elf.R_X86_64_GOTPCREL
	case macho.X86_64_RELOC_TLV:
		reloc.Addend -= fieldSize
		return elf.R_X86_64_GOTPC32_TLSDESC
	}
	return elf.R_X86_64_NONE
}

func (r *machOReader) restateAArch64(section int, own, before macho.Reloc, reloc *Relocation) elf.R_AARCH64 {
	kind, instruction := macho.RelocTypeARM64(own.Type), reloc.Addend
	if kind != macho.ARM64_RELOC_UNSIGNED {
		if reloc.Addend = 0; macho.RelocTypeARM64(before.Type) == macho.ARM64_RELOC_ADDEND {
			reloc.Addend = int64(int32(before.Value<<8) >> 8)
		}
	}
	switch isDifference := macho.RelocTypeARM64(before.Type) == macho.ARM64_RELOC_SUBTRACTOR; {
	case kind == macho.ARM64_RELOC_UNSIGNED && !isDifference && own.Len == 3:
		return elf.R_AARCH64_ABS64
	case kind == macho.ARM64_RELOC_UNSIGNED && isDifference && r.fromPlace(section, before, reloc):
		return elf.R_AARCH64_PREL32
	case kind == macho.ARM64_RELOC_BRANCH26:
		return elf.R_AARCH64_CALL26
	case kind == macho.ARM64_RELOC_PAGE21:
		return elf.R_AARCH64_ADR_PREL_PG_HI21
	case kind == macho.ARM64_RELOC_PAGEOFF12:
		return pageOffsetIn(uint32(instruction))
	case kind == macho.ARM64_RELOC_GOT_LOAD_PAGE21:
		return elf.R_AARCH64_ADR_GOT_PAGE
	case kind == macho.ARM64_RELOC_GOT_LOAD_PAGEOFF12:
		return elf.R_AARCH64_LD64_GOT_LO12_NC
	case kind == macho.ARM64_RELOC_TLVP_LOAD_PAGE21:
		return elf.R_AARCH64_TLSDESC_ADR_PAGE21
	case kind == macho.ARM64_RELOC_TLVP_LOAD_PAGEOFF12:
		return elf.R_AARCH64_TLSDESC_LD64_LO12_NC
	}
	return elf.R_AARCH64_NONE
}

// pageOffsetIn tells apart what Mach-O has one relocation for: an add, and a load or store of each size.
func pageOffsetIn(instruction uint32) elf.R_AARCH64 {
	const addMask, add, wholeVector, sizeShift = 0x7f800000, 0x11000000, 0x04800000, 30
	switch {
	case instruction&addMask == add:
		return elf.R_AARCH64_ADD_ABS_LO12_NC
	case instruction&wholeVector == wholeVector:
		return elf.R_AARCH64_LDST128_ABS_LO12_NC
	}
	return [...]elf.R_AARCH64{
		elf.R_AARCH64_LDST8_ABS_LO12_NC, elf.R_AARCH64_LDST16_ABS_LO12_NC, elf.R_AARCH64_LDST32_ABS_LO12_NC, elf.R_AARCH64_LDST64_ABS_LO12_NC,
	}[instruction>>sizeShift]
}
