package assembler

import (
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/asm/gas"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
)

// section gathers bytes. Those whose number depends on where things end up are kept apart as gaps.
type section struct {
	object.SectionHeader
	id    object.SectionID
	align uint64
	// group is its group's signature, and linked the symbol that it goes with.
	group, linked *symbol
	comdat        bool
	relax.Code
	// base is the offset in the file's section at which these bytes go.
	base int64
	// gaps says what each of the Code's gaps holds, by its relax.GapID.
	gaps   []gap
	fixups []fixup
	rows   []row
	where  int
}

type sectionKey struct {
	name          string
	group, linked *symbol
	unique        int32
}

type sectionTable struct {
	sections          []*section
	byKey             map[sectionKey]*section
	current, previous *section
	// stack holds the current and previous sections at each .pushsection.
	stack [][2]*section
}

// addGap describes the gap that has just been added to the Code.
func (s *section) addGap(id relax.GapID, g gap) { s.gaps = append(roomy(s.gaps[:id]), g) }

// addFixup adds a field that starts at that index of Bytes, with no gap after it yet.
func (s *section) addFixup(f Field, at, where int) {
	s.fixups = append(roomy(s.fixups), fixup{f, relax.Position{Fixed: uint32(at), Gaps: s.Here().Gaps}, where})
}

// usualHeader returns what a section's name implies.
func usualHeader(name string) object.SectionHeader {
	const data = object.Loaded | object.Writable
	h := object.SectionHeader{Name: name}
	family := name
	if dot := strings.IndexByte(name[1:], '.'); dot >= 0 {
		family = name[:dot+1]
	}
	switch family {
	case ".text", ".init", ".fini":
		h.Flags = object.Loaded | object.Executable
	case ".data", ".data1", ".ctors", ".dtors":
		h.Flags = data
	case ".rodata", ".rodata1":
		h.Flags = object.Loaded
	case ".bss":
		h.Type, h.Flags = object.Zeros, data
	case ".tdata":
		h.Flags = data | object.ThreadLocal
	case ".tbss":
		h.Type, h.Flags = object.Zeros, data|object.ThreadLocal
	case ".init_array", ".fini_array", ".preinit_array":
		h.Type, _ = gas.SectionTypeNamed(family[1:])
		h.Flags = data
	case ".eh_frame":
		h.Type, h.Flags = object.Unwind, object.Loaded
	case ".note":
		h.Type = object.Note
	}
	return h
}

func (a *Assembler) sectionNamed(name string) *section {
	return a.sectionLike(&section{SectionHeader: usualHeader(name)})
}

// sectionLike returns the section that s describes, which is s if there is none yet.
func (a *Assembler) sectionLike(s *section) *section {
	key := sectionKey{s.Name, s.group, s.linked, s.Unique}
	if old := a.byKey[key]; old != nil {
		old.Flags |= s.Flags & object.Retained
		return old
	}
	if a.byKey == nil {
		a.byKey = map[sectionKey]*section{}
	}
	s.align, s.gaps, s.where = 1, make([]gap, 1), a.place()
	s.Reset(a.Machine.Branches, 0)
	a.byKey[key], a.sections = s, append(a.sections, s)
	return s
}

func (a *Assembler) enter(s *section) { a.current, a.previous = s, a.current }

func (a *Assembler) sectionDirective(name string) bool {
	switch name {
	case ".text", ".data", ".bss":
		if a.enter(a.sectionNamed(name)); !a.AtEnd() && a.Constant() != 0 {
			a.Fail("subsections are not supported")
		}
	case ".pushsection":
		a.stack = append(a.stack, [2]*section{a.current, a.previous})
		fallthrough
	case ".section":
		a.enter(a.sectionLike(a.describedSection()))
	case ".popsection":
		if len(a.stack) == 0 {
			a.Fail("this .popsection has no .pushsection")
		}
		last := len(a.stack) - 1
		a.current, a.previous, a.stack = a.stack[last][0], a.stack[last][1], a.stack[:last]
	case ".previous":
		if a.previous == nil {
			a.Fail("there is no previous section")
		}
		a.enter(a.previous)
	case ".ident":
		comment := object.SectionHeader{Name: ".comment", Flags: object.Mergeable | object.Strings, EntrySize: 1}
		s := a.sectionLike(&section{SectionHeader: comment})
		s.Bytes = append(append(s.Bytes, a.quoted()...), 0)
	default:
		return false
	}
	return true
}

// describedSection reads the arguments of .section.
func (a *Assembler) describedSection() *section {
	name := a.field()
	if name == "" || strings.Contains(name, "\x00") {
		a.Fail("expected the name of a section")
	}
	s := &section{SectionHeader: usualHeader(name)}
	if !a.Accept(',') {
		return s
	}
	letters := a.quoted()
	for _, letter := range letters {
		if bit := strings.IndexRune(gas.SectionLetters, letter); bit >= 0 {
			s.Flags |= 1 << bit
		} else if letter == '?' {
			s.group, s.comdat = a.current.group, a.current.comdat
		} else if letter != 'G' && letter != 'o' {
			a.Fail("%q is not a flag of a section", letter)
		}
	}
	if a.Accept(',') {
		typeName := a.typeName()
		typ, ok := gas.SectionTypeNamed(typeName)
		if s.Type = typ; !ok {
			a.Fail("the section type %q is not supported", typeName)
		}
	}
	if s.Flags&object.Mergeable != 0 {
		a.Expect(',')
		s.EntrySize = uint32(a.between(1, math.MaxInt32, "the size of an entry"))
	}
	if strings.Contains(letters, "o") {
		a.Expect(',')
		s.linked = a.symbolNamed(a.Name())
	}
	if strings.Contains(letters, "G") {
		a.Expect(',')
		s.group = a.symbolNamed(a.Name())
	}
	for a.Accept(',') {
		switch word := a.Word(); word {
		case "comdat":
			s.comdat = true
		case "unique":
			a.Expect(',')
			s.Unique = 1 + int32(a.between(0, math.MaxInt32-1, "a section's number"))
		default:
			a.Fail("expected comdat or unique")
		}
	}
	return s
}

// nameSections makes a section's name, if it has no other meaning, stand for its start.
func (a *Assembler) nameSections() {
	for _, s := range a.sections {
		if start := a.symbols.Get(s.Name); start != nil && start.referenced && !start.defined() && !start.bound {
			start.section, start.at, start.Binding = s, sectionStart, object.Temporary
		}
	}
}

// fillFile puts the symbols and the finished sections in the file.
func (a *Assembler) fillFile() {
	for _, s := range a.sections {
		a.placeSection(s)
	}
	a.addSymbols()
	groups := map[*symbol]object.GroupID{}
	for _, s := range a.sections {
		if s.group != nil && groups[s.group] == 0 {
			groups[s.group] = a.group(object.Group{Signature: a.symbolID(s.group), Comdat: s.comdat})
			if g := s.group; !g.defined() && !g.referenced && !g.bound {
				a.file.Symbols[g.id].Binding = object.Local
			}
		}
		if s.Group = groups[s.group]; s.linked != nil {
			s.Linked = a.symbolID(s.linked)
		}
		out := a.file.Sections[s.id]
		s.Flags |= out.Flags
		out.SectionHeader, out.Align, out.Size = s.SectionHeader, max(out.Align, s.align), s.base
		out.Relocs = slices.Grow(out.Relocs, len(s.fixups))
		a.render(s, func(piece []byte, zeros int64) {
			size := int64(len(piece)) + zeros
			out.Pieces, out.Size = append(out.Pieces, object.Piece{Offset: out.Size, Size: size, Data: piece}), out.Size+size
			if s.Type == object.Zeros && strings.Trim(string(piece), "\x00") != "" {
				failAt(s.where, "the section %s can hold only zeros", s.Name)
			}
		}, func(r object.Reloc, target *symbol) {
			if s.Type == object.Zeros {
				failAt(s.where, "the section %s cannot hold an address", s.Name)
			}
			r.Symbol, r.Offset = a.symbolID(target), s.base+r.Offset
			if isThreadLocal(r.Variant) && !target.defined() {
				a.file.Symbols[r.Symbol].Type = object.TLS
			}
			out.Relocs = append(out.Relocs, r)
		})
		a.file.Sections[s.id] = out
	}
	a.redirectEarlierRelocs()
}
