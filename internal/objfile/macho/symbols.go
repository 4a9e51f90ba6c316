package macho

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strconv"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

type symbolTable struct {
	symbols, names []byte
	// The local symbols come first, then the exported ones, and then the undefined ones.
	firstExternal, firstUndefined uint32
	// indexes and startsAtom are by object.SymbolID.
	indexes    []uint32
	startsAtom []bool
}

func (t *symbolTable) symbolCount() uint32 { return uint32(len(t.symbols) / symbolSize) }

// findAtoms makes an atom of each piece that has a symbol, and of whatever comes before the first.
func (m *writer) findAtoms() {
	f := m.file
	for id := 1; id < len(f.Sections); id++ {
		s, p := &f.Sections[id], &m.parts[id]
		if m.sectionOf(object.SectionID(id)).flags&debugAttribute != 0 {
			continue
		}
		if len(s.Pieces) > 0 && s.Pieces[0].Symbol == 0 {
			p.atoms = append(p.atoms, f.AddSymbol(object.Symbol{Section: object.SectionID(id)}))
		}
		for i := range s.Pieces {
			if symbol := s.Pieces[i].Symbol; symbol != 0 {
				p.atoms = append(p.atoms, symbol)
			}
		}
	}
	m.startsAtom = make([]bool, len(f.Symbols))
	for _, p := range m.parts {
		for _, atom := range p.atoms {
			m.startsAtom[atom] = true
		}
	}
}

// atomAt returns the symbol of the atom that holds an offset of a section, and the offset within that.
func (m *writer) atomAt(section object.SectionID, offset int64) (object.SymbolID, int64) {
	atoms := m.parts[section].atoms
	atom := atoms[sort.Search(len(atoms)-1, func(i int) bool { return m.file.Symbols[atoms[i+1]].Offset > offset })]
	return atom, offset - m.file.Symbols[atom].Offset
}

// listed returns a symbol of the table, and an addend, for the same address as any symbol and addend.
func (m *writer) listed(id object.SymbolID, addend int64) (object.SymbolID, int64) {
	switch s := &m.file.Symbols[id]; {
	case s.Binding != object.Temporary || s.Section == 0 || m.startsAtom[id]:
		return id, addend
	case s.Name == "": // the start of a section, from which the addend tells the place
		return m.atomAt(s.Section, s.Offset+addend)
	default:
		atom, offset := m.atomAt(s.Section, s.Offset)
		return atom, offset + addend
	}
}

func (m *writer) addSymbols() {
	f := m.file
	var locals, externals, undefined []object.SymbolID
	for id, referenced := range f.Referenced() {
		switch s, id := &f.Symbols[id], object.SymbolID(id); {
		case id == 0:
		case s.Section == 0 && !s.Absolute:
			if referenced || s.Kept || s.Type == object.Common {
				undefined = append(undefined, id)
			}
		case s.Binding > object.Local:
			externals = append(externals, id)
		case s.Binding == object.Local || m.startsAtom[id]:
			locals = append(locals, id)
		}
	}
	byName := func(a, b object.SymbolID) int { return cmp.Compare(f.Symbols[a].Name, f.Symbols[b].Name) }
	slices.SortFunc(externals, byName)
	slices.SortFunc(undefined, byName)
	m.firstExternal, m.firstUndefined = uint32(len(locals)), uint32(len(locals)+len(externals))
	m.indexes, m.names = make([]uint32, len(f.Symbols)), []byte{0}
	for _, id := range slices.Concat(locals, externals, undefined) {
		m.addSymbol(id)
	}
	m.names = append(m.names, make([]byte, -len(m.names)&7)...)
}

// The bits of a symbol's type and of its description.
const (
	external, absolute, inSection, privateExternal         = 0x01, 0x02, 0x0e, 0x10
	noDeadStrip, weakReference, weakDefinition, otherEntry = 0x20, 0x40, 0x80, 0x200
	commonAlignShift                                       = 8
)

func (m *writer) addSymbol(id object.SymbolID) {
	s, nameAt := &m.file.Symbols[id], uint32(len(m.names))
	if s.Binding == object.Temporary && s.Section != 0 { // the linker leaves names that start with l out of its output
		m.names = strconv.AppendInt(append(m.names, 'l'), int64(id), 10)
	} else {
		m.names = append(m.names, s.Name...)
	}
	var typ uint8
	var description uint16
	value := s.Offset
	switch {
	case s.Section != 0:
		typ, value = inSection, m.address(s.Section, s.Offset)
		if len(m.parts[s.Section].atoms) > 0 {
			if _, within := m.atomAt(s.Section, s.Offset); within != 0 {
				description |= otherEntry
			}
		}
		if s.Binding == object.Weak {
			description |= weakDefinition
		}
	case s.Absolute:
		typ = absolute
	case s.Type == object.Common:
		value, description = s.Size, uint16(bits.TrailingZeros64(uint64(s.Offset)))<<commonAlignShift
	case s.Binding == object.Weak:
		description = weakReference
	}
	if s.Binding > object.Local || !s.Defined() {
		if typ |= external; s.Visibility == object.Hidden && s.Defined() {
			typ |= privateExternal
		}
	}
	if s.Retained && s.Defined() {
		description |= noDeadStrip
	}
	m.indexes[id], m.names = m.symbolCount(), append(m.names, 0)
	m.symbols = binary.LittleEndian.AppendUint16(append(appendWords(m.symbols, nameAt), typ, m.parts[s.Section].number), description)
	m.symbols = appendLongs(m.symbols, value)
}
