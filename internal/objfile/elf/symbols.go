package elf

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

type symbolTable struct {
	symbols []byte
	// extended holds the section indexes that do not fit in a symbol. It is nil if all do.
	extended []byte
	// symbolIndex and sectionSymbol give places in the table. Until it is built, they are 1 for
	// whatever a relocation needs.
	symbolIndex   []uint32
	sectionSymbol []uint32
}

// throughSection reports whether r can name its symbol's section, so that the symbol need not be kept.
func (e *writer) throughSection(r *object.Reloc) bool {
	symbol := &e.file.Symbols[r.Symbol]
	if symbol.Binding != object.Temporary || symbol.Section == 0 || symbol.Type == object.IndirectFunc {
		return false
	}
	// The linker finds a merged entry by the offset in the section, which an addend would move.
	if e.file.Sections[symbol.Section].Flags&object.Mergeable != 0 && r.Addend != 0 {
		return false
	}
	return r.Variant == mc.NoVariant || r.Variant == mc.PLT
}

func (e *writer) markNeeded() {
	f := e.file
	e.symbolIndex, e.sectionSymbol = make([]uint32, len(f.Symbols)), make([]uint32, len(f.Sections))
	for i := range f.Sections {
		for j := range f.Sections[i].Relocs {
			if r := &f.Sections[i].Relocs[j]; e.throughSection(r) {
				e.sectionSymbol[f.Symbols[r.Symbol].Section] = 1
			} else {
				e.symbolIndex[r.Symbol] = 1
			}
		}
	}
	for _, group := range f.Groups[1:] {
		e.symbolIndex[group.Signature] = 1
	}
}

func (e *writer) addSymbols(significant []bool) {
	f := e.file
	e.markNeeded()
	e.keepSignificant(significant)
	e.symbols = make([]byte, 0, symbolSize*(2+len(f.Symbols)+len(f.Sections)))
	if len(e.sections) >= int(elf.SHN_LORESERVE) {
		e.extended = []byte{}
	}
	e.addSymbol(elf.Sym64{}, 0)
	if f.Source != "" {
		e.addSymbol(elf.Sym64{Name: e.addName(f.Source), Info: byte(elf.STT_FILE), Shndx: uint16(elf.SHN_ABS)}, 0)
	}
	for id, needed := range e.sectionSymbol {
		if needed != 0 {
			e.sectionSymbol[id] = e.addSymbol(elf.Sym64{Info: byte(elf.STT_SECTION)}, e.sectionIndex[id])
		}
	}
	// A signature that names nothing else is defined in its group.
	signatureOf := make(map[object.SymbolID]uint32)
	for id, group := range f.Groups[1:] {
		if s := &f.Symbols[group.Signature]; !s.Defined() && s.Binding <= object.Local {
			signatureOf[group.Signature] = firstGroupIndex + uint32(id)
		}
	}
	e.addFileSymbols(true, signatureOf)
	e.sections[symbolsIndex].Info = uint32(len(e.symbols) / symbolSize)
	e.addFileSymbols(false, nil)

	e.sections[symbolsIndex].table = e.symbols
	for id := 1; id < len(f.Groups); id++ {
		e.group(object.GroupID(id)).Info = e.symbolIndex[f.Groups[id].Signature]
	}
	if e.extended != nil {
		e.addTable(e.addName(".symtab_shndx"), elf.SHT_SYMTAB_SHNDX, symbolsIndex, 4, 4).table = e.extended
	}
}

// addFileSymbols adds the file's local symbols, or all the others.
func (e *writer) addFileSymbols(local bool, signatureOf map[object.SymbolID]uint32) {
	for id := 1; id < len(e.file.Symbols); id++ {
		s := &e.file.Symbols[id]
		wanted := e.symbolIndex[id] != 0 || s.Kept || s.Defined() && s.Binding != object.Temporary
		if !wanted || local != (s.Binding <= object.Local) {
			continue
		}
		binding := [...]elf.SymBind{object.Global: elf.STB_GLOBAL, object.Weak: elf.STB_WEAK}[s.Binding]
		typ := [...]elf.SymType{
			object.Func: elf.STT_FUNC, object.Data: elf.STT_OBJECT, object.TLS: elf.STT_TLS,
			object.IndirectFunc: elf.STT_GNU_IFUNC, object.Common: elf.STT_OBJECT,
		}[s.Type]
		visibility := [...]elf.SymVis{object.Hidden: elf.STV_HIDDEN, object.Protected: elf.STV_PROTECTED}[s.Visibility]
		entry := elf.Sym64{
			Name: e.symbolName(s), Info: elf.ST_INFO(binding, typ), Other: byte(visibility),
			Value: uint64(s.Offset), Size: uint64(s.Size),
		}
		section := e.sectionIndex[s.Section]
		if s.Type == object.Common {
			entry.Shndx = uint16(elf.SHN_COMMON)
		} else if s.Absolute {
			entry.Shndx = uint16(elf.SHN_ABS)
		} else if section == 0 {
			section = signatureOf[object.SymbolID(id)]
		}
		e.usesGNU = e.usesGNU || s.Type == object.IndirectFunc
		e.symbolIndex[id] = e.addSymbol(entry, section)
	}
}

// symbolName finds s's name at the end of its section's, if it is there, and otherwise adds it.
func (e *writer) symbolName(s *object.Symbol) uint32 {
	if section := e.file.Sections[s.Section].Name; strings.HasSuffix(section, s.Name) {
		return e.sections[e.sectionIndex[s.Section]].Name + uint32(len(section)-len(s.Name))
	}
	return e.addName(s.Name)
}

// addSymbol adds s, in the section unless that is zero, and returns its index.
func (e *writer) addSymbol(s elf.Sym64, section uint32) uint32 {
	le := binary.LittleEndian
	var extended uint32
	if section >= uint32(elf.SHN_LORESERVE) {
		s.Shndx, extended = uint16(elf.SHN_XINDEX), section
	} else if section != 0 {
		s.Shndx = uint16(section)
	}
	if e.extended != nil {
		e.extended = le.AppendUint32(e.extended, extended)
	}
	e.symbols = le.AppendUint16(append(le.AppendUint32(e.symbols, s.Name), s.Info, s.Other), s.Shndx)
	e.symbols = le.AppendUint64(le.AppendUint64(e.symbols, s.Value), s.Size)
	return uint32(len(e.symbols)/symbolSize - 1)
}

func (e *writer) addRelocs() error {
	le, f := binary.LittleEndian, e.file
	total := 0
	for id := range f.Sections {
		total += len(f.Sections[id].Relocs)
	}
	table := make([]byte, 0, total*relocSize)
	for id := range f.Sections {
		relocs := f.Sections[id].Relocs
		if len(relocs) == 0 {
			continue
		}
		for i := range relocs {
			r := &relocs[i]
			symbol := &f.Symbols[r.Symbol]
			index, addend, variant := e.symbolIndex[r.Symbol], r.Addend, r.Variant
			if e.throughSection(r) {
				index, addend, variant = e.sectionSymbol[symbol.Section], addend+symbol.Offset, mc.NoVariant
			}
			typ := e.machine.RelocType(r.Kind, variant)
			if typ == 0 {
				return fmt.Errorf("ELF has no relocation for %s@%s in a field of %d bytes", symbol.Name, variant, r.Kind.Size())
			}
			table = le.AppendUint64(table, uint64(r.Offset))
			table = le.AppendUint64(le.AppendUint64(table, elf.R_INFO(index, typ)), uint64(addend))
		}
		e.sections[e.sectionIndex[id]+1].table, table = table, table[len(table):]
	}
	return nil
}
