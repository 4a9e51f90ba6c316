package coff

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

type symbolTable struct {
	symbols []byte
	// indexes gives each object.SymbolID its record, or zero if it has none. Record zero is never one of those.
	indexes []uint32
	// weakSuffix keeps the defaults of weak symbols apart from those of other files.
	weakSuffix string
}

// The storage classes, the special section numbers and the one type of symbol that matters.
const (
	classExternal, classStatic, classFile, classWeak = 2, 3, 103, 105
	undefinedSection, absoluteSection, debugSection  = 0, -1, -2
	functionType                                     = 0x20
)

// record is an entry of the symbol table.
type record struct {
	name    string
	value   uint32
	section int32
	typ     uint16
	class   uint8
}

func (c *writer) recordSize() int {
	if c.big {
		return 20
	}
	return 18
}

func (c *writer) symbolCount() uint32 { return uint32(len(c.symbols) / c.recordSize()) }

// addRecord adds a record and room for the auxiliary bytes that follow it. It returns its index, and that room.
func (c *writer) addRecord(r record, auxiliarySize int) (index uint32, auxiliary []byte) {
	le, records := binary.LittleEndian, (auxiliarySize+c.recordSize()-1)/c.recordSize()
	var name [nameSize]byte
	if len(r.name) <= nameSize {
		copy(name[:], r.name)
	} else {
		le.PutUint32(name[4:], c.addString(r.name))
	}
	index, c.symbols = c.symbolCount(), le.AppendUint32(append(c.symbols, name[:]...), r.value)
	if c.big {
		c.symbols = le.AppendUint32(c.symbols, uint32(r.section))
	} else {
		c.symbols = le.AppendUint16(c.symbols, uint16(r.section))
	}
	c.symbols = append(le.AppendUint16(c.symbols, r.typ), r.class, byte(records))
	start := len(c.symbols)
	c.symbols = append(c.symbols, make([]byte, records*c.recordSize())...)
	return index, c.symbols[start:]
}

// throughSection reports whether a relocation names the symbol's section, so that the symbol need not be kept.
func throughSection(s *object.Symbol) bool { return s.Binding == object.Temporary && s.Section != 0 }

func (c *writer) addSymbols() error {
	f := c.file
	c.indexes = make([]uint32, len(f.Symbols))
	referenced := f.Referenced()
	for i := range f.Symbols {
		if s := &f.Symbols[i]; s.Binding == object.Global && s.Section != 0 && f.Sections[s.Section].Group == 0 {
			c.weakSuffix = "." + s.Name
			break
		}
	}
	if source := f.Source[:min(len(f.Source), math.MaxUint8)]; source != "" {
		_, name := c.addRecord(record{name: ".file", section: debugSection, class: classFile}, len(source))
		copy(name, source)
	}
	for i := range c.sections {
		s := &c.sections[i]
		s.symbol, _ = c.addRecord(record{name: s.Name, section: int32(i + 1), class: classStatic}, 1)
		if s.leader == s.id { // the symbol that follows a comdat's section names it
			c.addSymbol(f.Groups[s.Group].Signature)
		}
	}
	for id := 1; id < len(f.Symbols); id++ {
		s := &f.Symbols[id]
		if s.Type == object.IndirectFunc || s.Absolute && s.Offset != int64(uint32(s.Offset)) || s.Type == object.Common && s.Size > math.MaxUint32 {
			return fmt.Errorf("COFF cannot express the symbol %q", s.Name)
		}
		if c.indexes[id] == 0 && !throughSection(s) && (referenced[id] || s.Kept || s.Defined()) {
			c.addSymbol(object.SymbolID(id))
		}
	}
	return nil
}

func (c *writer) addSymbol(id object.SymbolID) {
	s := &c.file.Symbols[id]
	r := record{name: s.Name, value: uint32(s.Offset), section: c.numbers[s.Section], class: classExternal}
	switch {
	case s.Type == object.Func:
		r.typ = functionType
	case s.Type == object.Common && c.MinGW:
		r.value = uint32(s.Size)
	case s.Type == object.Common: // Microsoft's linker aligns it by its size
		r.value = uint32(round.Up(s.Size, s.Offset))
	}
	if s.Absolute {
		r.section = absoluteSection
	}
	if s.Binding <= object.Local {
		r.class = classStatic
	}
	if s.Binding != object.Weak || c.file.Sections[s.Section].Group != 0 {
		c.indexes[id], _ = c.addRecord(r, 0)
		return
	}
	// A weak symbol is undefined, and names another to use if nothing defines it.
	const searchAlias = 3
	index, fallback := c.addRecord(record{name: s.Name, class: classWeak}, 1)
	binary.LittleEndian.PutUint64(fallback, uint64(index+2)|searchAlias<<32)
	if r.name = ".weak." + s.Name + ".default" + c.weakSuffix; r.section == undefinedSection {
		r.section = absoluteSection
	}
	c.indexes[id] = index
	c.addRecord(r, 0)
}

// describeSections fills in the record that follows each section's symbol.
func (c *writer) describeSections() {
	le := binary.LittleEndian
	for i := range c.sections {
		s := &c.sections[i]
		auxiliary, number := c.symbols[int(s.symbol+1)*c.recordSize():], int32(i+1)
		if s.leader != 0 {
			number = c.numbers[s.leader]
		}
		le.PutUint32(auxiliary, uint32(s.Size))
		le.PutUint16(auxiliary[4:], uint16(min(len(s.Relocs), math.MaxUint16)))
		le.PutUint32(auxiliary[8:], c.checksum(s))
		le.PutUint16(auxiliary[12:], uint16(number))
		auxiliary[14] = s.selection
		le.PutUint16(auxiliary[16:], uint16(number>>16))
	}
}
