package placing

import (
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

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

// section returns the section with that header, making it if need be. A header with no name gives none.
func (pl *Placer) section(header object.SectionHeader) object.SectionID {
	if header.Name == "" {
		return 0
	}
	name := sectionName{header.Name, header.Group}
	id := pl.sections[name]
	if id == 0 {
		id = pl.file.AddSection(object.Section{SectionHeader: header, Align: 1})
		pl.sections[name] = id
	}
	if pl.file.Sections[id].SectionHeader == header {
		return id
	}
	if id = pl.namesakes[header]; id == 0 {
		id = pl.file.AddSection(object.Section{SectionHeader: header, Align: 1})
		pl.file.Sections[id].Unique = int32(id)
		set(&pl.namesakes, header, id)
	}
	return id
}

// makeTables makes the file, with room for what the module is likely to need.
func (pl *Placer) makeTables() {
	const usual = 16
	symbols, sections, groups := usual, usual, 0
	for _, g := range pl.module.Globals() {
		isCode := g.Kind() == ir.KindFunction
		symbols++
		if g.Comdat != nil {
			groups++
		}
		if !g.IsDeclaration() && (g.Comdat != nil || isCode && pl.FunctionSections || !isCode && pl.DataSections) {
			sections++
			if isCode && g.AsFunction().Personality() != nil {
				sections++ // for its exception table
			}
		}
	}
	// An eighth more leaves room for the functions' constants, tables and labels.
	pl.file = object.NewFile(symbols+sections+symbols/8, sections+sections/8)
	pl.sections, pl.groups = make(map[sectionName]object.SectionID, sections), make(map[object.Group]object.GroupID, groups)
}

// start returns a symbol at the start of a section. No other definition can replace it.
func (pl *Placer) start(section object.SectionID) object.SymbolID {
	for len(pl.starts) <= int(section) {
		pl.starts = append(pl.starts, 0)
	}
	if pl.starts[section] == 0 {
		pl.starts[section] = pl.file.AddSymbol(object.Symbol{Section: section})
	}
	return pl.starts[section]
}

func (pl *Placer) group(group object.Group) object.GroupID {
	id := pl.groups[group]
	if id == 0 {
		id = pl.file.AddGroup(group)
		pl.groups[group] = id
	}
	return id
}

func (pl *Placer) groupOf(g *ir.Global) object.GroupID {
	if g.Comdat == nil {
		return 0
	}
	signature := pl.of(g).symbol
	if pl.file.Symbols[signature].Name != g.Comdat.Name {
		signature = pl.named(g.Comdat.Name)
	}
	return pl.group(object.Group{Signature: signature, Comdat: g.Comdat.Kind != ir.ComdatNoDeduplicate, Pick: picks[g.Comdat.Kind]})
}

var picks = [...]object.Pick{
	ir.ComdatAny: object.PickAny, ir.ComdatNoDeduplicate: object.PickAny, ir.ComdatLargest: object.PickLargest,
	ir.ComdatSameSize: object.PickSameSize, ir.ComdatExactMatch: object.PickIdentical,
}

// sectionAsked returns the section that the format chooses.
func (pl *Placer) sectionAsked(r Request) object.SectionID {
	r.Signature = pl.file.Symbols[pl.file.Groups[r.Group].Signature].Name
	return pl.section(pl.Format.Section(r))
}

// sectionOf returns the section for contents that belong to no one global.
func (pl *Placer) sectionOf(c Contents) object.SectionID {
	return pl.sectionAsked(Request{Contents: c})
}

// sectionFor returns the section of a function or variable.
func (pl *Placer) sectionFor(g *ir.Global, c Contents) object.SectionID {
	entry := pl.of(g)
	r := Request{
		Contents: c, Name: explicitSection(g, c.Kind), Owner: pl.file.Symbols[entry.symbol].Name, Temperature: temperature(g),
		Retained: entry.retained, Excluded: g.Metadata("exclude") != nil, Group: pl.groupOf(g),
	}
	if associated := g.Metadata("associated").Operand(0).Value(); associated != nil {
		if to := associated.AsGlobal(); to != nil && to.Module() == pl.module && linkage.Defines(to) {
			r.Linked = pl.of(to).symbol
		}
	}
	binding := pl.file.Symbols[entry.symbol].Binding
	r.Visible, r.Weak = binding != object.Temporary, binding == object.Weak
	mergeable := c.Kind == Constant || c.Kind == String
	r.Separate = g.Comdat != nil || c.Kind == Code && pl.FunctionSections || c.Kind != Code && pl.DataSections && !mergeable
	return pl.sectionAsked(r)
}

// pragmaSections gives the attribute by which `#pragma clang section` names a section for each kind of variable.
var pragmaSections = [String + 1]string{
	ReadOnly: "rodata-section", Constant: "rodata-section", String: "rodata-section",
	Relocated: "relro-section", Initialised: "data-section", Zeros: "bss-section",
}

func explicitSection(g *ir.Global, kind Kind) string {
	if v := g.AsVariable(); v != nil && g.Section == "" && pragmaSections[kind] != "" {
		name, _ := v.Attributes.Lookup(pragmaSections[kind])
		return name
	}
	return g.Section
}

// temperature returns the word by which linkers gather what is used alike, or "".
func temperature(g *ir.Global) string {
	if fn := g.AsFunction(); fn != nil && fn.Attributes.Has(ir.AttrHot) {
		return "hot"
	} else if fn != nil && fn.Attributes.Has(ir.AttrCold) {
		return "unlikely"
	}
	return g.Metadata("section_prefix").Operand(1).Text()
}
