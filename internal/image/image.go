// Package image reads an x86-64 ELF file as if it were loaded: code and data at addresses, with their
// relocations applied, the functions among them, and their names and source lines.
//
// The sections of a relocatable file are given addresses one after another, and every undefined symbol gets
// an address of its own, so that objects, executables and shared libraries all look alike.
package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"sort"
)

// Image is a loaded file. Many goroutines may share it.
type Image struct {
	// Functions cover all the code but the linker's stubs, in address order.
	Functions []Function

	relocatable bool
	sections    []*section // by index
	loaded      []*section // by address
	symbols     []symbol   // by address, the best name first
	// pointers holds the words that the dynamic loader would fill in.
	pointers map[uint64]uint64
	// free is the lowest address that nothing has.
	free  uint64
	lines []lineRow
}

type section struct {
	*elf.Section
	address uint64
	data    []byte
}

// Is reports whether data starts as an ELF file does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Load reads a file, and keeps data without changing it.
func Load(data []byte) (m *Image, err error) {
	// The readers of ELF and DWARF do not promise to survive damaged input.
	defer func() {
		if cause := recover(); cause != nil {
			m, err = nil, damaged(fmt.Errorf("%v", cause))
		}
	}()
	file, err := elf.NewFile(bytes.NewReader(data))
	switch {
	case err != nil:
		return nil, damaged(err)
	case file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64:
		return nil, fmt.Errorf("the file is for %v (%v), and only x86-64 can be analysed", file.Machine, file.Class)
	case len(file.Sections) == 0:
		return nil, errors.New("the file has no section headers, so its code cannot be told from its data")
	}
	m = &Image{relocatable: file.Type == elf.ET_REL, pointers: map[uint64]uint64{}}
	if err := m.placeSections(file, data); err != nil {
		return nil, damaged(err)
	}
	for _, read := range []func(*elf.File) error{m.link, m.findFunctions, m.readLines} {
		if err := read(file); err != nil {
			return nil, damaged(err)
		}
	}
	return m, nil
}

func damaged(cause error) error { return fmt.Errorf("the ELF file is damaged: %w", cause) }

func (m *Image) placeSections(file *elf.File, data []byte) (err error) {
	const firstAddress, maxEmptySize, gap = 1 << 16, 1 << 20, 16
	m.free = firstAddress
	for _, header := range file.Sections {
		s := &section{Section: header, address: header.Addr}
		m.sections = append(m.sections, s)
		size := s.Size
		switch {
		case s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL:
			size = min(size, maxEmptySize)
		case s.Offset > uint64(len(data)) || s.FileSize > uint64(len(data))-s.Offset || s.Addr+s.Size < s.Addr:
			return fmt.Errorf("section %q runs past its end", s.Name)
		case s.Flags&elf.SHF_ALLOC != 0:
			s.data = data[s.Offset : s.Offset+s.FileSize]
		case slices.Contains(debugSections[:], s.Name):
			if s.data, err = s.Data(); err != nil {
				return fmt.Errorf("section %q: %w", s.Name, err)
			}
		}
		if s.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		if m.relocatable {
			s.address, s.data = m.free, slices.Clone(s.data)
		}
		if m.free = max(m.free, s.address+size+gap); len(s.data) > 0 {
			m.loaded = append(m.loaded, s)
		}
	}
	slices.SortFunc(m.loaded, func(a, b *section) int { return cmp.Compare(a.address, b.address) })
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
	for _, s := range m.sections {
		if s.Name == name {
			return s.data, s.address
		}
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
	if s := m.sectionAt(address); s != nil && m.relocatable {
		return address - s.address
	}
	return address
}
