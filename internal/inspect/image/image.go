// Package image reads an ELF, Mach-O or COFF file as if it were loaded: code and data at addresses, with their
// relocations applied, the functions among them, and their names and source lines.
//
// The sections of a relocatable file are given addresses one after another, and every undefined symbol gets
// an address of its own, so that objects, executables and shared libraries all look alike.
package image

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"
)

// Image is a loaded file. Many goroutines may share it.
type Image struct {
	// Functions cover all the code but the linker's stubs, in address order.
	Functions []Function

	// debug has the symbols and lines. It is file itself unless those were put in a file of their own.
	file, debug *File
	sections    []*section // by index
	named       map[string]*section
	loaded      []*section // by address
	symbols     []symbol   // by address, the best name first
	// pointers holds the words that the dynamic loader would fill in.
	pointers map[uint64]uint64
	// free is the lowest address that nothing has.
	free uint64

	lines   []lineRow
	files   []sourceFile
	tables  []lineTable
	info    func() debugInfo
	goTable *gosym.Table
	goRoot  func() string
}

type section struct {
	*elf.Section
	address uint64
	data    []byte
}

// Load reads a file, and keeps data without changing it.
func Load(data []byte, search DebugSearch) (*Image, error) {
	file, err := Open(data)
	if err != nil {
		return nil, err
	} else if len(file.Sections) == 0 {
		return nil, errors.New("the file has no section headers, so its code cannot be told from its data")
	}
	m := &Image{file: file, debug: cmp.Or(search.find(file), file), named: map[string]*section{}, pointers: map[uint64]uint64{}}
	m.info, m.goRoot = sync.OnceValue(m.readUnits), sync.OnceValue(m.goLibrary)
	static, err := file.Symbols(elf.SHT_SYMTAB)
	dynamic, otherErr := file.Symbols(elf.SHT_DYNSYM)
	if err := cmp.Or(err, otherErr); err != nil {
		return nil, err
	}
	for _, read := range []func() error{m.placeSections, m.addDebugFile, func() error { return m.link(static, dynamic) }, m.readLines} {
		if err := read(); err != nil {
			return nil, damagedAs(file.Format(), err)
		}
	}
	m.readGoTable()
	if err := m.findFunctions(); err != nil {
		return nil, damagedAs(file.Format(), err)
	}
	return m, nil
}

// addDebugFile takes the symbols and the debugging sections of a separate file, if there is one.
func (m *Image) addDebugFile() error {
	if m.debug == m.file {
		return nil
	}
	symbols, err := m.debug.Symbols(elf.SHT_SYMTAB)
	if err == nil {
		m.placeSymbols(m.debug, symbols)
	}
	for _, header := range m.debug.Sections {
		if slices.Contains(debugSections[:], header.Name) && hasContent(header) && err == nil {
			m.named[header.Name] = &section{Section: header}
			m.named[header.Name].data, err = header.Data()
		}
	}
	if err != nil {
		return fmt.Errorf("its separate debug file: %w", err)
	}
	return nil
}

// Machine returns the processor that the file is for.
func (m *Image) Machine() elf.Machine { return m.file.Machine }

// IsRelocatable reports whether the file is an object, whose addresses were chosen here.
func (m *Image) IsRelocatable() bool { return m.file.Relocatable }

// AddressOfOffset returns the address of a byte of the file, or zero.
func (m *Image) AddressOfOffset(offset uint64) uint64 {
	for _, s := range m.loaded {
		if offset-s.Offset < uint64(len(s.data)) {
			return s.address + offset - s.Offset
		}
	}
	return 0
}

func (m *Image) placeSections() (err error) {
	const firstAddress, maxEmptySize, gap = 1 << 16, 1 << 20, 16
	m.free = firstAddress
	for _, header := range m.file.Sections {
		s := &section{Section: header, address: header.Addr}
		if m.sections = append(m.sections, s); m.named[s.Name] == nil {
			m.named[s.Name] = s
		}
		isLoaded := s.Flags&elf.SHF_ALLOC != 0
		switch {
		case !isLoaded && !slices.Contains(debugSections[:], s.Name):
		case s.Flags&elf.SHF_COMPRESSED != 0 && hasContent(header):
			if s.data, err = s.Data(); err != nil {
				return fmt.Errorf("section %q: %w", s.Name, err)
			}
		case m.file.Relocatable:
			s.data = slices.Clone(m.file.Content(header))
		default:
			s.data = m.file.Content(header)
		}
		if !isLoaded {
			continue
		}
		if m.file.Relocatable {
			s.address = (m.free + gap - 1) &^ (gap - 1)
		}
		if m.free = max(m.free, s.address+max(uint64(len(s.data)), min(s.Size, maxEmptySize))+gap); len(s.data) > 0 {
			m.loaded = append(m.loaded, s)
		}
	}
	slices.SortFunc(m.loaded, func(a, b *section) int { return cmp.Compare(a.address, b.address) })
	for i := 1; i < len(m.loaded); i++ {
		if a, b := m.loaded[i-1], m.loaded[i]; b.address-a.address < uint64(len(a.data)) {
			return fmt.Errorf("the sections %q and %q overlap", a.Name, b.Name)
		}
	}
	return nil
}

func (m *Image) sectionAt(address uint64) *section {
	i := sort.Search(len(m.loaded), func(i int) bool { return m.loaded[i].address > address }) - 1
	if i < 0 || address-m.loaded[i].address >= uint64(len(m.loaded[i].data)) {
		return nil
	}
	return m.loaded[i]
}

func (m *Image) sectionData(name string) (data []byte, address uint64) {
	if s := m.named[name]; s != nil {
		return s.data, s.address
	}
	return nil, 0
}

// Bytes returns what lies from an address to the end of its section, or nil.
func (m *Image) Bytes(address uint64) []byte {
	if s := m.sectionAt(address); s != nil {
		return s.data[address-s.address:]
	}
	return nil
}

// IsWritable reports whether the program may change what is at an address.
func (m *Image) IsWritable(address uint64) bool {
	s := m.sectionAt(address)
	return s != nil && s.Flags&elf.SHF_WRITE != 0 && !isRelocatedConstant(s.Name)
}

// Shown returns an address as disassemblers show it, which in a relocatable file is its offset in its section.
func (m *Image) Shown(address uint64) uint64 {
	if s := m.sectionAt(address); s != nil && m.file.Relocatable {
		return address - s.address
	}
	return address
}
