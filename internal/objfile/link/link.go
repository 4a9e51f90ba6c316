// Package link joins objects into an ELF image for GNU/Linux: a shared object, or an executable that is
// position-independent or static.
//
// It needs position-independent objects that have been resolved, and only reads them. The symbols that none of them
// defines are imports.
package link

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// Import is a symbol that the objects refer to and do not define.
type Import struct {
	Name              string
	Weak, ThreadLocal bool
	// Address is written into the image if Bound is set. Otherwise the loader looks for Name.
	Address uint64
	Bound   bool
	// Version, if not empty, is the version that the loader is to find in Library.
	Version, Library string
}

// Output says what kind of image to make. Its zero value is a module for Lathe's own loader: a shared object that
// always uses its own definitions, and exports the hidden ones too.
type Output struct {
	// Entry names an executable's first instruction. It is empty for a shared object.
	Entry string
	// Interposable lets the program and earlier libraries replace what a shared object exports, as ELF's rules say.
	Interposable bool
	// Protected has the dynamic loader make the GOT and the constants read-only once it has relocated them.
	Protected bool
}

// Linker builds one image.
type Linker struct {
	*Machine
	Output
	inputs  []input
	globals map[string]*symbol
	imports []*Import
	outputs
	tables
	// These are set if the image sets up its first thread by itself.
	threadBlock, threadPointer place
}

type input struct {
	*object.File
	// These are indexed as the file's sections and symbols are. Symbols leads to own until a reference is resolved.
	places  []place
	own     []symbol
	symbols []*symbol
}

// place is a position in an output section.
type place struct {
	section *section
	offset  int64
}

type symbol struct {
	*object.Symbol
	place
	// atEnd says that the symbol marks the end of its section.
	atEnd    bool
	imported *Import
	// interposable says that it is defined here, and that the dynamic loader may still choose another definition.
	interposable bool
	// slots gives its words of the GOT, and dynamic is its index among the dynamic symbols, or that of the null one.
	slots   [slotKinds]table.Optional[int32]
	stub    table.Optional[int32]
	dynamic int32
}

// New resolves the symbols of the files.
func New(machine *Machine, output Output, files ...*object.File) (*Linker, error) {
	l := &Linker{Machine: machine, Output: output, globals: map[string]*symbol{}}
	for _, file := range files {
		l.inputs = append(l.inputs, input{File: file, places: make([]place, len(file.Sections)), symbols: make([]*symbol, len(file.Symbols))})
	}
	if err := l.gatherSections(); err != nil {
		return nil, err
	}
	for i := range l.inputs {
		if err := l.define(&l.inputs[i]); err != nil {
			return nil, err
		}
	}
	for _, in := range l.inputs {
		l.placeCommons(in)
	}
	for i := range l.inputs {
		l.scan(&l.inputs[i])
	}
	return l, nil
}

// Imports returns what the image needs from outside. The caller may bind any that are not thread-local.
func (l *Linker) Imports() []*Import { return l.imports }

// Defines reports whether some file defines a symbol for the others.
func (l *Linker) Defines(name string) bool {
	return l.globals[name] != nil && l.globals[name].Defined()
}

func (l *Linker) executable() bool { return l.Entry != "" }

func (l *Linker) define(in *input) error {
	in.own = make([]symbol, len(in.Symbols))
	for id := range in.own {
		s := &in.own[id]
		s.Symbol, in.symbols[id] = &in.Symbols[id], s
		if s.place = in.places[s.Section]; s.Defined() {
			s.offset += s.Offset
		}
		if s.section == nil && !s.Absolute && s.Type != object.Common || s.Binding <= object.Local {
			continue
		}
		s.interposable = l.Interposable && s.Visibility == object.Default && !s.Absolute
		switch old := l.globals[s.Name]; {
		case old == nil || s.strength() > old.strength():
			l.globals[s.Name] = s
		case s.Type == object.Common && old.Type == object.Common:
			merged := *old.Symbol
			merged.Size, merged.Offset = max(s.Size, old.Size), max(s.Offset, old.Offset)
			old.Symbol = &merged
		case s.strength() == strong:
			return fmt.Errorf("the symbol %q is defined twice", s.Name)
		}
		// The default version of a symbol also answers to its plain name.
		if plain, _, isDefault := strings.Cut(s.Name, "@@"); isDefault && l.globals[plain] == nil {
			l.globals[plain] = s
		}
	}
	return nil
}

// Of the definitions of one name, the first of the strongest counts.
const weak, common, strong = 0, 1, 2

func (s *symbol) strength() int {
	if s.Type == object.Common {
		return common
	} else if s.Binding == object.Weak {
		return weak
	}
	return strong
}

func (l *Linker) placeCommons(in input) {
	for _, s := range in.symbols {
		if s.Type == object.Common && l.globals[s.Name] == s {
			s.place = l.bss.reserve(s.Size, uint64(s.Offset))
		}
	}
}

// isDynamic reports whether the dynamic loader decides what s stands for.
func (s *symbol) isDynamic() bool { return s.interposable || s.imported != nil && !s.imported.Bound }

// isDiscarded reports whether s is a place in a section that the image leaves out.
func (s *symbol) isDiscarded() bool {
	return s.Section != 0 && s.section == nil && s.Binding <= object.Local
}

// resolve returns the symbol that a reference means, and makes an import of one that nothing defines.
func (l *Linker) resolve(in *input, id object.SymbolID) *symbol {
	s := in.symbols[id]
	if id == 0 || s.imported != nil || s.Defined() && s.Binding <= object.Local || s.section != nil && s.strength() == strong {
		return s
	}
	global := l.globals[s.Name]
	if global == nil {
		global, l.globals[s.Name] = s, s
		if !l.provide(s) {
			s.imported = &Import{Name: s.Name, Weak: true, ThreadLocal: s.Type == object.TLS}
			l.imports = append(l.imports, s.imported)
		}
	}
	if global.imported != nil && s.Binding != object.Weak {
		global.imported.Weak = false
	}
	in.symbols[id] = global
	return global
}

// provide defines s if it is one of the symbols that programs expect of a linker.
func (l *Linker) provide(s *symbol) bool {
	if name, ok := strings.CutPrefix(s.Name, "__start_"); ok {
		s.section = l.named[name]
	} else if name, ok := strings.CutPrefix(s.Name, "__stop_"); ok {
		s.section, s.atEnd = l.named[name], true
	}
	switch s.Name {
	case "__ehdr_start", "__executable_start":
		s.section = l.headers
	case "_GLOBAL_OFFSET_TABLE_":
		s.section = l.got
	case ThreadBlockSymbol:
		s.place, _ = l.mainThread()
	case ThreadPointerSymbol:
		_, s.place = l.mainThread()
	case "_DYNAMIC":
		s.section = l.dynamic
	case "__init_array_start", "__init_array_end", "__fini_array_start", "__fini_array_end", "__preinit_array_start", "__preinit_array_end":
		name, side, _ := strings.Cut(s.Name[len("__"):], "_array_")
		s.section, s.atEnd = l.named["."+name+"_array"], side == "end"
	case "data_start", "__data_start":
		s.section = l.earlyConstructors
	case "etext", "_etext", "__etext":
		s.section, s.atEnd = l.lastSection(codeRank), true
	case "edata", "_edata", "__bss_start":
		s.section, s.atEnd = l.lastSection(dataRank), true
	case "end", "_end":
		s.section, s.atEnd = l.lastSection(zerosRank), true
	}
	return s.section != nil
}

// lastSection returns the section that ends a group. Each group has at least one.
func (l *Linker) lastSection(rank int) (last *section) {
	for _, s := range l.sections {
		if s.rank() == rank {
			last = s
		}
	}
	return last
}

// location returns the address of what s names in the image. For an indirect function that is its resolver.
func (s *symbol) location() int64 {
	switch {
	case s.section == nil: // a number, or zero for an import
		return s.offset
	case s.atEnd:
		return s.section.address + s.section.size
	}
	return s.section.address + s.offset
}
