// Package link joins objects into an x86-64 ELF image that the system's dynamic loader can load: a shared
// object or a position-independent executable.
//
// It needs position-independent objects that have been resolved, and only reads them. A symbol that one of
// them defines is always bound to that definition. The others are imports.
package link

import (
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/object"
)

// Import is a symbol that the objects refer to and do not define.
type Import struct {
	Name              string
	Weak, ThreadLocal bool
	// Address is written into the image if Bound is set. Otherwise the loader looks for Name.
	Address uint64
	Bound   bool
}

// Linker builds one image.
type Linker struct {
	// entry names where an executable starts. It is empty for a shared object.
	entry   string
	inputs  []input
	globals map[string]*symbol
	imports []*Import
	outputs
	tables
}

type input struct {
	*object.File
	// places and symbols are indexed as the file's sections and symbols are.
	places  []place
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
	// These count from 1, so that zero is none.
	slots         [slotKinds]int32
	stub, dynamic int32
}

// New resolves the symbols of the files. Entry names an executable's first instruction, or is empty for a
// shared object.
func New(entry string, files ...*object.File) (*Linker, error) {
	l := &Linker{entry: entry, globals: map[string]*symbol{}}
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
	for i := range l.inputs {
		l.scan(&l.inputs[i])
	}
	return l, nil
}

// Imports returns what the image needs from outside. The caller may bind any that are not thread-local.
func (l *Linker) Imports() []*Import { return l.imports }

func (l *Linker) executable() bool { return l.entry != "" }

func (l *Linker) define(in *input) error {
	symbols := make([]symbol, len(in.Symbols))
	for id := range symbols {
		s := &symbols[id]
		s.Symbol, in.symbols[id] = &in.Symbols[id], s
		if s.Type == object.Common {
			s.place = l.bss.reserve(s.Size, uint64(s.Offset))
		} else if s.place = in.places[s.Section]; s.Defined() {
			s.offset += s.Offset
		}
		if s.section == nil && !s.Absolute || s.Binding <= object.Local {
			continue
		}
		switch old := l.globals[s.Name]; {
		case old == nil || old.Binding == object.Weak && s.Binding == object.Global:
			l.globals[s.Name] = s
		case s.Binding == object.Global:
			return fmt.Errorf("the symbol %q is defined twice", s.Name)
		}
		// The default version of a symbol also answers to its plain name.
		if plain, _, isDefault := strings.Cut(s.Name, "@@"); isDefault && l.globals[plain] == nil {
			l.globals[plain] = s
		}
	}
	return nil
}

// resolve returns the symbol that a reference means, and makes an import of one that nothing defines.
func (l *Linker) resolve(in *input, id object.SymbolID) *symbol {
	s := in.symbols[id]
	if id == 0 || s.imported != nil || (s.section != nil || s.Absolute) && s.Binding != object.Weak {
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
