package placing

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// contents is the kind of thing that a global is, as far as its section depends on that.
type contents struct {
	prefix    string
	typ       object.SectionType
	flags     object.SectionFlags
	entrySize uint32
	// attribute is the one by which `#pragma clang section` names a section for it.
	attribute string
}

const writable = object.Loaded | object.Writable

var (
	code        = contents{prefix: ".text", flags: object.Loaded | object.Executable}
	readOnly    = contents{prefix: ".rodata", flags: object.Loaded, attribute: "rodata-section"}
	relocated   = contents{prefix: ".data.rel.ro", flags: writable, attribute: "relro-section"}
	initialised = contents{prefix: ".data", flags: writable, attribute: "data-section"}
	zeros       = contents{prefix: ".bss", typ: object.Zeros, flags: writable, attribute: "bss-section"}
	threadData  = contents{prefix: ".tdata", flags: writable | object.ThreadLocal}
	threadZeros = contents{prefix: ".tbss", typ: object.Zeros, flags: writable | object.ThreadLocal}
)

// constantContents is for read-only bytes whose address does not matter.
func constantContents(size int64, align uint64) contents {
	c := readOnly
	if (size == 4 || size == 8 || size == 16 || size == 32) && align <= uint64(size) {
		c.prefix, c.flags, c.entrySize = ".rodata.cst"+strconv.Itoa(int(size)), c.flags|object.Mergeable, uint32(size)
	}
	return c
}

func stringContents(characterSize int, align uint64) contents {
	c := readOnly
	c.flags, c.entrySize, c.prefix = c.flags|object.Mergeable|object.Strings, uint32(characterSize), ".rodata.str1.1"
	if characterSize != 1 || align != 1 {
		c.prefix = ".rodata.str" + strconv.Itoa(characterSize) + "." + strconv.FormatUint(align, 10)
	}
	return c
}

// large is for the same contents out of the code's reach.
func (c contents) large() contents {
	c.prefix, c.flags = ".l"+c.prefix[1:], c.flags|object.Large
	return c
}

func (c contents) header() object.SectionHeader {
	return object.SectionHeader{Name: c.prefix, Type: c.typ, Flags: c.flags, EntrySize: c.entrySize}
}

type sectionTable struct {
	// sections holds the first section of each name and group. Later ones need a Unique, and are in namesakes.
	sections  map[sectionName]object.SectionID
	namesakes map[object.SectionHeader]object.SectionID
	groups    map[object.Group]object.GroupID
	// starts gives a symbol at the start of each section that needs one.
	starts []object.SymbolID
}

type sectionName struct {
	name  string
	group object.GroupID
}

// section returns the section with that header, making it if need be.
func (m *Merger) section(header object.SectionHeader) object.SectionID {
	name := sectionName{header.Name, header.Group}
	id := m.sections[name]
	if id == 0 {
		id = m.file.AddSection(object.Section{SectionHeader: header, Align: 1})
		m.sections[name] = id
	}
	if m.file.Sections[id].SectionHeader == header {
		return id
	}
	if id = m.namesakes[header]; id == 0 {
		id = m.file.AddSection(object.Section{SectionHeader: header, Align: 1})
		m.file.Sections[id].Unique = int32(id)
		set(&m.namesakes, header, id)
	}
	return id
}

// makeTables makes the file, with room for what the module is likely to need.
func (m *Merger) makeTables() {
	const usual = 16
	symbols, sections, groups := usual, usual, 0
	for _, g := range m.module.Globals() {
		isCode := g.Kind() == ir.KindFunction
		symbols++
		if g.Comdat != nil {
			groups++
		}
		if !g.IsDeclaration() && (g.Comdat != nil || isCode && m.FunctionSections || !isCode && m.DataSections) {
			sections++
			if isCode && g.AsFunction().Personality() != nil {
				sections++ // for its exception table
			}
		}
	}
	// An eighth more leaves room for the functions' constants, tables and labels.
	m.file = object.NewFile(symbols+sections+symbols/8, sections+sections/8)
	m.sections, m.groups = make(map[sectionName]object.SectionID, sections), make(map[object.Group]object.GroupID, groups)
}

// start returns a symbol at the start of a section. No other definition can replace it.
func (m *Merger) start(section object.SectionID) object.SymbolID {
	for len(m.starts) <= int(section) {
		m.starts = append(m.starts, 0)
	}
	if m.starts[section] == 0 {
		m.starts[section] = m.file.AddSymbol(object.Symbol{Section: section})
	}
	return m.starts[section]
}

func (m *Merger) group(group object.Group) object.GroupID {
	id := m.groups[group]
	if id == 0 {
		id = m.file.AddGroup(group)
		m.groups[group] = id
	}
	return id
}

func (m *Merger) groupOf(g *ir.Global) object.GroupID {
	if g.Comdat == nil {
		return 0
	}
	signature := m.of(g).symbol
	if m.file.Symbols[signature].Name != g.Comdat.Name {
		signature = m.named(g.Comdat.Name)
	}
	return m.group(object.Group{Signature: signature, Comdat: g.Comdat.Kind == ir.ComdatAny})
}

// sectionFor returns the section of a function or variable.
func (m *Merger) sectionFor(g *ir.Global, c contents) object.SectionID {
	header, entry := c.header(), m.of(g)
	if associated := g.Metadata("associated").Operand(0).Value(); associated != nil {
		if to := associated.AsGlobal(); to != nil && to.Module() == m.module && linkage.Defines(to) {
			header.Linked = m.of(to).symbol
		}
	}
	if name := explicitSection(g, c); name != "" {
		nameSection(&header, name)
		if g.Metadata("exclude") != nil {
			header.Flags = object.Excluded
		}
	} else {
		separate := m.DataSections && c.flags&object.Mergeable == 0
		if c == code {
			separate = m.FunctionSections
		}
		if prefix := sectionPrefix(g); prefix != "" {
			header.Name += "." + prefix + "."
		}
		if separate || g.Comdat != nil || entry.retained || header.Linked != 0 {
			header.Name = strings.TrimSuffix(header.Name, ".") + "." + m.file.Symbols[entry.symbol].Name
		}
	}
	if entry.retained {
		header.Flags |= object.Retained
	}
	header.Group = m.groupOf(g)
	return m.section(header)
}

func explicitSection(g *ir.Global, c contents) string {
	if v := g.AsVariable(); v != nil && g.Section == "" && c.attribute != "" {
		name, _ := v.Attributes.Lookup(c.attribute)
		return name
	}
	return g.Section
}

// sectionPrefix returns the word by which linkers gather what is used alike, or "".
func sectionPrefix(g *ir.Global) string {
	if fn := g.AsFunction(); fn != nil && fn.Attributes.Has(ir.AttrHot) {
		return "hot"
	} else if fn != nil && fn.Attributes.Has(ir.AttrCold) {
		return "unlikely"
	}
	return g.Metadata("section_prefix").Operand(1).Text()
}

// nameSection gives h a name that the program chose, and what linkers take that name to mean.
func nameSection(h *object.SectionHeader, name string) {
	// Entries of different sizes may meet in it, so nothing is merged.
	*h = object.SectionHeader{Name: name, Flags: h.Flags &^ (object.Mergeable | object.Strings), Linked: h.Linked}
	is := func(family string) bool { return linkage.InFamily(name, family) }
	switch {
	case is(".lbss"):
		h.Type, h.Flags = zeros.typ, zeros.flags|object.Large
	case is(".bss") || is(".sbss") || is(".gnu.linkonce.b"):
		h.Type, h.Flags = zeros.typ, zeros.flags
	case is(".tbss") || is(".gnu.linkonce.tb"):
		h.Type, h.Flags = threadZeros.typ, threadZeros.flags
	case is(".tdata") || is(".gnu.linkonce.td"):
		h.Flags = threadData.flags
	case is(".init_array"):
		h.Type, h.Flags = object.Constructors, writable
	case is(".fini_array"):
		h.Type, h.Flags = object.Destructors, writable
	case is(".preinit_array"):
		h.Type, h.Flags = object.EarlyConstructors, writable
	case strings.HasPrefix(name, ".note"):
		h.Type = object.Note
	}
}
