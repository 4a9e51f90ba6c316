package image

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
)

type symbol struct {
	name          string
	address, size uint64
	rank          rank
}

// rank orders the names of one address, best first.
type rank uint8

const (
	globalFunction rank = iota
	localFunction
	globalLabel // hand-written assembly often gives its functions no type
	otherSymbol
)

const wordSize = 8

// link gives every symbol an address, and applies the relocations.
func (m *Image) link(staticSymbols, dynamicSymbols []Symbol) error {
	static, dynamic := m.placeSymbols(m.file, staticSymbols), m.placeSymbols(m.file, dynamicSymbols)
	for _, table := range m.sections {
		var err error
		switch {
		case table.Type != elf.SHT_RELA:
		case !m.file.Relocatable && table.Flags&elf.SHF_ALLOC != 0:
			err = m.eachRelocation(table, dynamic, m.noteDynamic)
		case m.file.Relocatable && uint64(table.Info) < uint64(len(m.sections)) && m.sections[table.Info].data != nil:
			err = m.eachRelocation(table, static, func(r relocation) error { return m.apply(m.sections[table.Info], r) })
		}
		if err != nil {
			return fmt.Errorf("section %q: %w", table.Name, err)
		}
	}
	m.sortSymbols()
	return nil
}

// sortSymbols keeps the best name of each address.
func (m *Image) sortSymbols() {
	slices.SortFunc(m.symbols, func(a, b symbol) int {
		return cmp.Or(cmp.Compare(a.address, b.address), cmp.Compare(a.rank, b.rank), cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
	m.symbols = slices.CompactFunc(m.symbols, func(a, b symbol) bool { return a.address == b.address })
}

// placeSymbols returns the address of each symbol of a table, by its number.
func (m *Image) placeSymbols(file *File, table []Symbol) []uint64 {
	addresses := make([]uint64, 1, len(table))
	for _, sym := range table[1:] {
		s, isCode := symbol{sym.Name, sym.Value, sym.Size, otherSymbol}, sym.Type == elf.STT_FUNC || sym.Type == elf.STT_GNU_IFUNC
		switch {
		case sym.Section == Outside:
			s.address, s.size = m.reserve(), 0
		case sym.Section == Absolute || sym.Type == elf.STT_TLS || isMappingSymbol(file, sym.Name) || file.Sections[sym.Section].Flags&elf.SHF_ALLOC == 0:
			s.name = ""
		case isCode && sym.Local:
			s.rank = localFunction
		case isCode:
			s.rank = globalFunction
		case sym.Type == elf.STT_NOTYPE && !sym.Local:
			s.rank = globalLabel
		}
		if sym.Section > Outside && m.file.Relocatable {
			s.address += m.sections[sym.Section].address
		}
		if addresses = append(addresses, s.address); s.name != "" && sym.Type != elf.STT_SECTION {
			m.symbols = append(m.symbols, s)
		}
	}
	return addresses
}

// reserve returns the address of a word that is not in the file.
func (m *Image) reserve() uint64 {
	m.free += wordSize
	return m.free - wordSize
}

type relocation struct {
	kind                   elf.R_X86_64
	offset, symbol, addend uint64
}

func (m *Image) eachRelocation(table *section, addresses []uint64, visit func(relocation) error) error {
	for r := range m.file.Relocations(table.Section) {
		if uint64(r.Symbol) >= uint64(len(addresses)) {
			return errors.New("a relocation names a symbol that does not exist")
		}
		if err := visit(relocation{r.Kind, r.Offset, addresses[r.Symbol], uint64(r.Addend)}); err != nil {
			return err
		}
	}
	return nil
}

func (m *Image) noteDynamic(r relocation) error {
	if m.file.Machine == elf.EM_AARCH64 {
		r.kind = asX86(elf.R_AARCH64(r.kind))
	}
	switch r.kind {
	case elf.R_X86_64_64, elf.R_X86_64_RELATIVE, elf.R_X86_64_IRELATIVE, elf.R_X86_64_GLOB_DAT, elf.R_X86_64_JMP_SLOT:
		m.pointers[r.offset] = r.symbol + r.addend
	}
	return nil
}

// apply makes one relocation of an object. Those that give no address, such as thread-local offsets, are left out.
func (m *Image) apply(s *section, r relocation) error {
	if m.file.Machine == elf.EM_AARCH64 {
		m.applyToInstruction(s, r)
		r.kind = asX86(elf.R_AARCH64(r.kind))
	}
	value, size := r.symbol+r.addend, uint64(4)
	switch place := s.address + r.offset; r.kind {
	case elf.R_X86_64_32, elf.R_X86_64_32S:
	case elf.R_X86_64_64:
		size = wordSize
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		value -= place
	case elf.R_X86_64_PC64:
		value, size = value-place, wordSize
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		slot := m.reserve()
		m.pointers[slot], value = r.symbol, slot+r.addend-place
	default:
		return nil
	}
	if r.offset > uint64(len(s.data)) || size > uint64(len(s.data))-r.offset {
		return errors.New("a relocation lies outside its section")
	}
	copy(s.data[r.offset:], binary.LittleEndian.AppendUint64(make([]byte, 0, wordSize), value)[:size])
	return nil
}

func isRelocatedConstant(section string) bool {
	return strings.HasPrefix(section, ".data.rel.ro") || strings.HasPrefix(section, ".got")
}

// Pointer returns the address that is stored at an address when the program starts.
func (m *Image) Pointer(address uint64) (uint64, bool) {
	if pointer, ok := m.pointers[address]; ok {
		return pointer, true
	}
	if data := m.Bytes(address); len(data) >= wordSize {
		return binary.LittleEndian.Uint64(data), true
	}
	return 0, false
}

// Symbol returns the symbol that starts at an address or holds it, and the address's offset from it, or "".
func (m *Image) Symbol(address uint64) (name string, offset uint64) {
	i := sort.Search(len(m.symbols), func(i int) bool { return m.symbols[i].address > address }) - 1
	if i < 0 || address-m.symbols[i].address >= max(1, m.symbols[i].size) {
		return "", 0
	}
	return m.symbols[i].name, address - m.symbols[i].address
}
