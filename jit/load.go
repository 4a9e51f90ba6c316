package jit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
)

// library is a handle from the dynamic loader.
type library uintptr

// process searches the program and the libraries that it started with.
const process library = 0

// scope is where a module's imports are looked for.
type scope struct {
	*Options
	libraries []library
	// system names the system's libraries, which are opened only if the search gets to them.
	system []string
}

// load links the unit and has the dynamic loader map it, which gives it thread-local storage, unwinding and
// constructors. After an error, Close undoes what has been done.
func (m *Module) load(ctx context.Context, unit loader.Unit, options *Options) error {
	s := scope{Options: options}
	if err := m.open(&s); err != nil {
		return err
	}
	emulation, err := unit.Emulation(ctx, loader.SharedObject, false)
	if err != nil {
		return err
	}
	files := append([]*object.File{unit.File}, emulation...)
	stubs, err := m.addCallbacks(unit.Module, options.Callbacks)
	if err != nil {
		return err
	}
	if stubs != "" {
		file, err := loader.CompileText(ctx, loader.SharedObject, stubs)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	linker, err := loader.Link(ctx, loader.SharedObject, files...)
	if err != nil {
		return err
	}
	needed, err := s.bind(unit.Module, linker.Imports())
	if err != nil {
		return err
	}
	image, err := linker.Image(needed)
	if err != nil {
		return err
	}
	if options.KeepIn != "" {
		m.path, err = keep(options.KeepIn, image)
	} else {
		m.path, err = m.keepInMemory(image)
	}
	if err != nil {
		return err
	}
	if m.image, err = openLibrary(m.path); err != nil {
		return fmt.Errorf("cannot load %s: %s", unit.Module.Name, strings.TrimPrefix(err.Error(), m.path+": "))
	}
	m.undo = append(m.undo, m.image.close)
	return nil
}

// open makes the modules and libraries of the scope stay for as long as m does.
func (m *Module) open(s *scope) error {
	for _, other := range s.Modules {
		if other == nil {
			return errors.New("one of Options.Modules is nil")
		}
		if err := other.hold(); err != nil {
			return fmt.Errorf("cannot use one of Options.Modules: %w", err)
		}
		m.undo = append(m.undo, func() error { other.release(); return nil })
	}
	for _, name := range s.Libraries {
		l, err := openLibrary(name)
		if err != nil {
			return fmt.Errorf("cannot load a library: %w", err)
		}
		s.libraries, m.undo = append(s.libraries, l), append(m.undo, l.close)
	}
	return nil
}

// bind gives the imports their addresses. The loader would choose each one's oldest version, so it is left
// only the thread-local ones, and bind returns the libraries in which it must look for those.
func (s *scope) bind(m *ir.Module, imports []*link.Import) (needed []string, err error) {
	s.system = loader.SystemLibraries(imports)
	var missing []string
	for _, i := range imports {
		if i.ThreadLocal {
			continue
		}
		address, err := s.find(i.Name)
		if err != nil {
			return nil, err
		}
		if i.Address, i.Bound = uint64(address), true; address == 0 && !i.Weak {
			missing = append(missing, i.Name)
		}
	}
	if missing != nil {
		return nil, unresolved(m, missing)
	}
	if !slices.ContainsFunc(imports, func(i *link.Import) bool { return i.ThreadLocal }) {
		return nil, nil
	}
	for _, other := range s.Modules {
		needed = append(needed, other.path)
	}
	return slices.Concat(needed, s.Libraries, s.system), nil
}

func unresolved(m *ir.Module, names []string) error {
	pos := ir.NoPos
	if g := m.Lookup(names[0]); g != nil {
		pos = g.Pos
	}
	for i, name := range names {
		names[i] = "@" + ir.QuoteName(name)
	}
	err := m.Errorf(pos, "undefined symbol: %s", strings.Join(names, ", "))
	err.Note = "Options.Libraries, Modules, Symbols and Callbacks say where to find symbols"
	return err
}

// find returns the address of a symbol, or zero.
func (s *scope) find(name string) (uintptr, error) {
	if name == dispatcherName {
		return dispatcher(), nil
	}
	if address := s.Symbols[name]; address != nil {
		return uintptr(address), nil
	}
	for _, other := range s.Modules {
		if address := other.lookup(name); address != 0 {
			return address, nil
		}
	}
	c, err := systemLibrary(loader.CLibrary)
	if err != nil {
		return 0, err
	}
	for _, l := range s.libraries {
		// A library also answers for the C library, whose malloc, say, the process may have replaced.
		if address := l.lookup(name); address != 0 && address != c.lookup(name) {
			return address, nil
		}
	}
	address := process.lookup(name)
	for i := 0; address == 0 && i < len(s.system); i++ {
		l, err := systemLibrary(s.system[i])
		if err != nil {
			return 0, fmt.Errorf("cannot look for @%s: %w", ir.QuoteName(name), err)
		}
		address = l.lookup(name)
	}
	return address, nil
}

// systemLibraries holds the few that have been opened, by name. They are never closed.
var systemLibraries sync.Map

func systemLibrary(name string) (library, error) {
	if l, ok := systemLibraries.Load(name); ok {
		return l.(library), nil
	}
	l, err := openLibrary(name)
	if err == nil {
		systemLibraries.Store(name, l)
	}
	return l, err
}

// loads counts the images that have been put in memory.
var loads atomic.Uint64

// keepInMemory returns a path to the image that a debugger can open too.
//
// The loader answers a path that it knows with the earlier image, and may keep one after Close, by when the
// descriptor has been reused. So the path also spells a serial number, in steps that lead nowhere.
func (m *Module) keepInMemory(image []byte) (string, error) {
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return "", fmt.Errorf("cannot load code without /proc, unless Options.KeepIn is set: %w", err)
	}
	file, err := loader.MemoryFile(image)
	if err != nil {
		return "", err
	}
	m.undo = append(m.undo, file.Close)
	path := []byte("/proc/" + self + "/fd/")
	for serial := loads.Add(1); serial != 0; serial >>= 1 {
		path = append(path, [2]string{"/", "./"}[serial&1]...)
	}
	return string(strconv.AppendUint(path, uint64(file.Fd()), 10)), nil
}

// keep writes the image to a new file in dir, and returns its path.
func keep(dir string, image []byte) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "jit-*.so")
	if err != nil {
		return "", err
	}
	_, err = file.Write(image)
	return file.Name(), errors.Join(err, file.Close())
}
