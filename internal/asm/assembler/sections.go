package assembler

import (
	"math"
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

// sectionTable holds the text's sections, and reads the directives that choose among them.
type sectionTable struct {
	in      *Reader
	machine *Machine
	symbols *symbolTable

	all               []*section
	byKey             map[sectionKey]*section
	current, previous *section
	// stack holds the current and previous sections at each .pushsection.
	stack [][2]*section
	// stored counts towards maxStoredBytes.
	stored int64
}

func (s *section) add(bytes []byte) { s.Bytes = append(roomy(s.Bytes), bytes...) }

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

func (t *sectionTable) named(name string) *section {
	return t.like(&section{SectionHeader: usualHeader(name)})
}

// like returns the section that s describes, which is s if there is none yet.
func (t *sectionTable) like(s *section) *section {
	key := sectionKey{s.Name, s.group, s.linked, s.Unique}
	if old := t.byKey[key]; old != nil {
		old.Flags |= s.Flags & object.Retained
		return old
	}
	if t.byKey == nil {
		t.byKey = map[sectionKey]*section{}
	}
	s.align, s.gaps, s.where = 1, make([]gap, 1), t.in.place()
	s.Reset(t.machine.Branches, 0)
	t.byKey[key], t.all = s, append(t.all, s)
	return s
}

func (t *sectionTable) enter(s *section) { t.current, t.previous = s, t.current }

func (t *sectionTable) directive(name string) bool {
	switch name {
	case ".text", ".data", ".bss":
		if t.enter(t.named(name)); !t.in.AtEnd() && t.in.Constant() != 0 {
			t.in.Fail("subsections are not supported")
		}
	case ".pushsection":
		t.stack = append(t.stack, [2]*section{t.current, t.previous})
		fallthrough
	case ".section":
		t.enter(t.like(t.describedSection()))
	case ".popsection":
		if len(t.stack) == 0 {
			t.in.Fail("this .popsection has no .pushsection")
		}
		last := len(t.stack) - 1
		t.current, t.previous, t.stack = t.stack[last][0], t.stack[last][1], t.stack[:last]
	case ".previous":
		if t.previous == nil {
			t.in.Fail("there is no previous section")
		}
		t.enter(t.previous)
	case ".ident":
		comment := object.SectionHeader{Name: ".comment", Flags: object.Mergeable | object.Strings, EntrySize: 1}
		s := t.like(&section{SectionHeader: comment})
		s.Bytes = append(append(s.Bytes, t.in.quoted()...), 0)
	default:
		return false
	}
	return true
}

// describedSection reads the arguments of .section.
func (t *sectionTable) describedSection() *section {
	name := t.in.field()
	if name == "" || strings.Contains(name, "\x00") {
		t.in.Fail("expected the name of a section")
	}
	s := &section{SectionHeader: usualHeader(name)}
	if !t.in.Accept(',') {
		return s
	}
	letters := t.in.quoted()
	for _, letter := range letters {
		if bit := strings.IndexRune(gas.SectionLetters, letter); bit >= 0 {
			s.Flags |= 1 << bit
		} else if letter == '?' {
			s.group, s.comdat = t.current.group, t.current.comdat
		} else if letter != 'G' && letter != 'o' {
			t.in.Fail("%q is not a flag of a section", letter)
		}
	}
	if t.in.Accept(',') {
		typeName := t.in.typeName()
		typ, ok := gas.SectionTypeNamed(typeName)
		if s.Type = typ; !ok {
			t.in.Fail("the section type %q is not supported", typeName)
		}
	}
	if s.Flags&object.Mergeable != 0 {
		t.in.Expect(',')
		s.EntrySize = uint32(t.in.between(1, math.MaxInt32, "the size of an entry"))
	}
	if strings.Contains(letters, "o") {
		t.in.Expect(',')
		s.linked = t.symbols.named(t.in.Name())
	}
	if strings.Contains(letters, "G") {
		t.in.Expect(',')
		s.group = t.symbols.named(t.in.Name())
	}
	for t.in.Accept(',') {
		switch word := t.in.Word(); word {
		case "comdat":
			s.comdat = true
		case "unique":
			t.in.Expect(',')
			s.Unique = 1 + int32(t.in.between(0, math.MaxInt32-1, "a section's number"))
		default:
			t.in.Fail("expected comdat or unique")
		}
	}
	return s
}

// store counts bytes that the text asks for without spelling them out.
func (t *sectionTable) store(size int64, where int) {
	if t.stored += size; t.stored > maxStoredBytes {
		failAt(where, "there is more than 256 MB of padding, apart from long runs of zeros")
	}
}
