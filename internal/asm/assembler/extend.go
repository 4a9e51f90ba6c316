package assembler

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/round"
)

// earlierContent is what the file held before the text: for a module's assembly, the compiled code and data.
type earlierContent struct {
	symbols map[string]object.SymbolID
	// sections holds those that the text can add to, and groups counts the file's groups.
	sections map[string]object.SectionID
	groups   int
	// standIns gives each section in which the text has named a symbol one with no content, for that symbol to be in.
	standIns map[object.SectionID]*section
}

// noContent is what comes before a fragment.
var noContent earlierContent

func indexFile(file *object.File) earlierContent {
	e := earlierContent{groups: len(file.Groups)}
	if len(file.Symbols)+len(file.Sections) == 2 {
		return e
	}
	e.symbols, e.sections, e.standIns = make(map[string]object.SymbolID, len(file.Symbols)), map[string]object.SectionID{}, map[object.SectionID]*section{}
	// Of symbols with one name, the first is in use unless a later one is the definition.
	for id := range file.Symbols {
		if s := &file.Symbols[id]; e.symbols[s.Name] == 0 || s.Defined() {
			e.symbols[s.Name] = object.SymbolID(id)
		}
	}
	for id := range file.Sections {
		if s := &file.Sections[id]; s.Group == 0 && s.Linked == 0 && s.Unique == 0 {
			e.sections[s.Name] = object.SectionID(id)
		}
	}
	return e
}

// adopt makes a symbol that the text has just named stand for the file's symbol of that name, if there is one.
func (t *symbolTable) adopt(s *symbol) {
	if s.id = t.earlier.symbols[s.Name]; s.id == 0 {
		return
	}
	old := &t.file.Symbols[s.id]
	if !old.Defined() { // a declaration, which leaves the text to say whether the symbol is exported
		if s.Visibility, s.Type, s.referenced = old.Visibility, old.Type, true; old.Binding == object.Weak {
			s.Binding, s.bound = object.Weak, true
		}
		return
	}
	if s.Symbol, s.bound, s.size = *old, true, NumberExpr(old.Size); old.Section == 0 {
		return
	}
	if s.section = t.earlier.standIns[old.Section]; s.section == nil {
		s.section = &section{SectionHeader: t.file.Sections[old.Section].SectionHeader, id: old.Section}
		s.section.Reset(t.machine.Branches, 0)
		t.earlier.standIns[old.Section] = s.section
	}
	s.at, s.bias = sectionStart, old.Offset
}

// placeSection gives s its section of the file, which is the end of an earlier one if that is just like it.
func (w *fileWriter) placeSection(s *section) {
	if id := w.earlier.sections[s.Name]; id != 0 && s.group == nil && s.linked == nil && s.Unique == 0 {
		old := &w.file.Sections[id]
		if s.id, s.base = id, old.Size; old.Type != object.Unwind { // in which padding would read as the end
			s.base = round.Up(old.Size, s.align)
		}
		if bare := s.Flags == 0 && s.Type == usualHeader(s.Name).Type; bare || old.Type == s.Type && old.EntrySize == s.EntrySize {
			s.Type, s.EntrySize = old.Type, old.EntrySize
			return
		}
	}
	s.id, s.base = w.file.AddSection(object.Section{}), 0
}

// group returns the file's group like g, which it makes if the file had none.
func (w *fileWriter) group(g object.Group) object.GroupID {
	if id := slices.Index(w.file.Groups[:w.earlier.groups], g); id > 0 {
		return object.GroupID(id)
	}
	return w.file.AddGroup(g)
}

// redirectEarlierRelocs follows the assignments by which the text makes a declared symbol another name for one
// outside the file.
func (w *fileWriter) redirectEarlierRelocs() {
	if w.earlier.symbols == nil {
		return
	}
	meanings := map[object.SymbolID]value{}
	for _, s := range w.symbols.ordered {
		if s.assigned && s.id != 0 && !w.file.Symbols[s.id].Defined() {
			v := w.eval.evaluate(s.value, s.where)
			if meanings[s.id] = v; v.minus != nil {
				failAt(s.where, "no relocation can express %s", s.value)
			}
		}
	}
	for id := 0; id < len(w.file.Sections) && len(meanings) > 0; id++ {
		for i := range w.file.Sections[id].Relocs {
			r := &w.file.Sections[id].Relocs[i]
			if v, ok := meanings[r.Symbol]; ok {
				r.Symbol, r.Addend = w.symbolID(v.plus), r.Addend+v.number
			}
		}
	}
}
