package image

import (
	"debug/elf"
	"debug/gosym"
	"encoding/binary"
	"strings"
)

// readGoTable takes functions and lines from the table that Go's runtime uses, which stripping leaves. A table that
// cannot be read is passed over, since the code can still be counted.
func (m *Image) readGoTable() {
	const countAt, entrySize = 8, 8
	data, address := m.sectionData(".gopclntab")
	if data == nil {
		data, address = m.sectionData(".data.rel.ro.gopclntab")
	}
	// Package gosym allocates for as many functions as the header claims.
	if len(data) < countAt+wordSize || binary.LittleEndian.Uint64(data[countAt:]) > uint64(len(data)/entrySize) || m.file.Relocatable {
		return
	}
	if len(m.lines) > 0 && len(m.symbols) > 0 && m.file.section(".symtab") != nil {
		return
	}
	table, err := gosym.NewTable(nil, gosym.NewLineTable(data, m.goTextStart(address)))
	if err != nil {
		return
	}
	for _, f := range table.Funcs {
		if s := m.sectionAt(f.Entry); s != nil && s.Flags&elf.SHF_EXECINSTR != 0 && f.End > f.Entry {
			m.symbols = append(m.symbols, symbol{f.Name, f.Entry, f.End - f.Entry, localFunction})
		}
	}
	m.goTable = table
	m.sortSymbols()
}

// goTextStart returns the address from which the table at an address counts. C code may come before it.
func (m *Image) goTextStart(table uint64) uint64 {
	const inTable, inModule = 3 * wordSize, 22 * wordSize // the table has it before Go 1.26
	_, text := m.sectionData(".text")
	place := table + inTable
	if data, module := m.sectionData(".go.module"); data != nil {
		place = module + inModule
	}
	if start, _ := m.Pointer(place); m.sectionAt(start) == m.named[".text"] {
		return start
	}
	return text
}

// goLibrary returns the directory of Go's own sources, with its final slash, or "".
func (m *Image) goLibrary() string {
	for _, s := range m.symbols {
		if s.name == "runtime.main" {
			file, _ := m.Line(s.address)
			return strings.TrimSuffix(file, "runtime/proc.go")
		}
	}
	return ""
}
