package elf

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// significantSymbols returns, by SymbolID, the symbols whose addresses the program may compare: all that it refers to
// other than by calling them, unless they say that any address will do. A linker may fold the sections of the rest into
// identical ones. It must run before the file is resolved, which drops the references within a section.
func significantSymbols(f *object.File) []bool {
	significant := make([]bool, len(f.Symbols))
	for i := range f.Sections {
		s := &f.Sections[i]
		if s.Flags&object.Loaded == 0 || s.Type == object.Unwind || s.Name == ".eh_frame" {
			continue
		}
		for _, r := range s.Relocs {
			symbol := &f.Symbols[r.Symbol]
			calls := r.Variant == mc.PLT && s.Flags&object.Executable != 0
			if !calls && !symbol.AnyAddress && (symbol.Binding != object.Temporary || !f.Symbols[symbol.Base].AnyAddress) {
				significant[r.Symbol] = true
			}
		}
	}
	return significant
}

// addSignificanceTable adds the section of type SHT_LLVM_ADDRSIG. A symbol that is not in the table of symbols is
// reached through its section's, which then stands for it.
func (e *writer) addSignificanceTable(significant []bool) {
	const sectionType, exclude = 0x6fff4c03, 0x80000000
	listed := make([]bool, len(e.symbols)/symbolSize)
	var table []byte
	for id, is := range significant {
		if index := e.indexOf(object.SymbolID(id)); is && index != 0 && !listed[index] {
			table, listed[index] = binary.AppendUvarint(table, uint64(index)), true
		}
	}
	s := e.addTable(e.addName(".llvm_addrsig"), sectionType, symbolsIndex, 1, 0)
	s.table, s.Flags = table, exclude
}

func (e *writer) indexOf(id object.SymbolID) uint32 {
	if e.symbolIndex[id] != 0 {
		return e.symbolIndex[id]
	}
	return e.sectionSymbol[e.file.Symbols[id].Section]
}

// keepSignificant makes sure that each significant symbol has an entry, or a section that has one.
func (e *writer) keepSignificant(significant []bool) {
	for id, is := range significant {
		if s := &e.file.Symbols[id]; is && s.Binding == object.Temporary && s.Section != 0 && e.symbolIndex[id] == 0 {
			e.sectionSymbol[s.Section] = 1
		}
	}
}
