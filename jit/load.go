package jit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/loader/foreign"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// load links the unit, puts it in memory and starts it. After an error, Close undoes what has been done.
func (m *Module) load(ctx context.Context, unit loader.Unit, options *Options) error {
	s := scope{Options: options, module: m, source: unit.Module}
	if err := s.open(); err != nil {
		return err
	}
	linker, err := m.link(ctx, unit, options.Callbacks)
	if err != nil {
		return err
	}
	if err := s.bind(linker); err != nil {
		return err
	}
	if m.traits.has(writesStreams) && hasC && !options.isSupport {
		if m.flush, err = streamSupport("lathe.flush"); err != nil {
			return err
		}
	}
	var linked *link.Module
	code := &image{isSupport: options.isSupport}
	if s.needsDynamicLoader && loader.HasDynamicImages && !options.isSupport { // Lathe's own modules need no unwinding
		linked, err = s.loadDynamically(linker, code)
	} else {
		linked, err = m.place(linker, options.KeepIn, code)
	}
	if err != nil {
		return err
	}
	code.Range = gate.Range{Start: code.bias + uintptr(linked.Code.Start), Size: uintptr(linked.Code.Size), SmallFrames: options.isSupport}
	m.code.add(code)
	for name, e := range m.exports {
		if address, defined := linker.Address(name); !defined {
			delete(m.exports, name)
		} else {
			e.address = code.bias + uintptr(address)
		}
	}
	return m.start(ctx, linked, code.bias)
}

// link joins the unit with the stubs of its callbacks, and whatever else is compiled for it.
func (m *Module) link(ctx context.Context, unit loader.Unit, callbacks map[string]any) (*link.Linker, error) {
	emulation, err := unit.Emulation(ctx, loader.SharedObject, false)
	if err != nil {
		return nil, err
	}
	files := append([]*object.File{unit.File}, emulation...)
	stubs, err := m.addCallbacks(unit.Module, callbacks)
	if err != nil {
		return nil, err
	}
	if stubs != "" {
		file, err := loader.CompileText(ctx, loader.SharedObject, stubs)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return loader.Link(ctx, loader.SharedObject, files...)
}

// place loads the module with Lathe's own loader.
func (m *Module) place(linker *link.Linker, keepIn string, code *image) (*link.Module, error) {
	placed, err := loader.Place(linker, keepIn)
	if err != nil {
		return nil, err
	}
	m.undo = append(m.undo, placed.Free)
	code.locator = sync.OnceValue(func() *loader.Locator { return loader.NewLocator(placed.File) })
	return placed.Module, nil
}

// scope is where a module's imports are looked for.
type scope struct {
	*Options
	module    *Module
	source    *ir.Module
	libraries []foreign.Library
	// system names the system's libraries, which are opened only if the search gets to them.
	system []string
	// needsDynamicLoader says that the module uses a library, or thread-local storage.
	needsDynamicLoader bool
}

// open makes the modules and libraries of the scope stay for as long as the module does.
func (s *scope) open() error {
	m := s.module
	for _, other := range s.Modules {
		if other == nil {
			return errors.New("one of Options.Modules is nil")
		}
		if !other.lifetime.Hold() {
			return fmt.Errorf("cannot use one of Options.Modules: %w", ErrClosed)
		}
		m.undo = append(m.undo, func() error { other.lifetime.Release(); return nil })
		m.code.add(other.code.images...)
	}
	for _, name := range s.Libraries {
		l, err := foreign.Open(name, false)
		if err != nil {
			return fmt.Errorf("cannot load the library %s: %w", name, err)
		}
		s.libraries, m.undo = append(s.libraries, l), append(m.undo, l.Close)
	}
	return nil
}

// bind gives the imports their addresses, but for the thread-local ones, which only the dynamic loader can.
func (s *scope) bind(linker *link.Linker) error {
	if s.needsDynamicLoader = linker.NeedsDynamicLoader(); s.needsDynamicLoader && !hasC {
		return s.refuseThreadLocal()
	}
	s.system = loader.SystemLibraries(linker.Imports())
	var supplied []*link.Import
	var missing []string
	for _, i := range linker.Imports() {
		address, err := s.findGiven(i)
		if address == 0 && err == nil && !i.ThreadLocal {
			if s.isThreadLocal(i) { // only another module has descriptors
				missing = append(missing, i.Name)
				continue
			}
			if isSupplied(i.Name) {
				supplied = append(supplied, i)
				continue
			}
			if address, err = s.findInSystem(i.Name); address == 0 && !i.Weak {
				missing = append(missing, i.Name)
			}
		}
		if err != nil {
			return err
		}
		i.Address, i.Bound = uint64(address), !i.ThreadLocal
	}
	if missing != nil {
		return s.unresolved(missing)
	}
	for _, i := range supplied {
		address, err := s.module.supply(i.Name)
		if err != nil {
			return err
		}
		i.Address, i.Bound = uint64(address), true
	}
	if s.needsDynamicLoader {
		s.module.traits |= opaque
	}
	return nil
}

// isThreadLocal differs from the import's own flag where such a variable is reached through a descriptor.
func (s *scope) isThreadLocal(i *link.Import) bool {
	g := s.source.Lookup(i.Name)
	return i.ThreadLocal || g != nil && g.IsThreadLocal()
}

// findGiven returns the address of a symbol that the options give, or zero.
func (s *scope) findGiven(i *link.Import) (uintptr, error) {
	g, threadLocal := s.source.Lookup(i.Name), s.isThreadLocal(i)
	if address := s.Symbols[i.Name]; address != nil {
		if threadLocal {
			return 0, s.errorAt(i.Name, "@%s is thread-local, so Options.Symbols cannot give it")
		}
		if g == nil || g.AsVariable() == nil {
			s.module.traits |= opaque | writesStreams
		}
		return uintptr(address), nil
	}
	for _, other := range s.Modules {
		if e := other.exports[i.Name]; e != nil {
			if e.threadLocal != threadLocal {
				return 0, s.errorAt(i.Name, "@%s is thread-local in only one of this module and the one that defines it")
			}
			s.module.traits |= other.traits
			return e.address, nil
		}
	}
	if threadLocal {
		return 0, nil
	}
	return s.findInLibraries(i.Name)
}

func (s *scope) errorAt(name, format string) *ir.Error {
	return s.source.Errorf(s.placeOf(name), format, ir.QuoteName(name))
}

func (s *scope) placeOf(name string) ir.Pos {
	if g := s.source.Lookup(name); g != nil {
		return g.Pos
	}
	return ir.NoPos
}

const staticNote = "this program was built without purego, so it has no C library"

func (s *scope) unresolved(names []string) error {
	pos := s.placeOf(names[0])
	for i, name := range names {
		names[i] = "@" + ir.QuoteName(name)
	}
	err := s.source.Errorf(pos, "undefined symbol: %s", strings.Join(names, ", "))
	if err.Note = "Options.Libraries, Modules, Symbols and Callbacks say where to find symbols"; !hasC {
		err.Note = staticNote + "; Options.Modules, Symbols and Callbacks can give symbols"
	}
	return err
}

func (s *scope) refuseThreadLocal() error {
	err := s.source.Errorf(ir.NoPos, "the module needs thread-local storage, which only a C library has")
	for _, g := range s.source.Globals() {
		if g.IsThreadLocal() {
			err = s.errorAt(g.Name(), "@%s is thread-local, which needs a C library")
			break
		}
	}
	err.Note = staticNote
	return err
}
