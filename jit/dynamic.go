package jit

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/loader"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/ir"
)

// library is a handle from the system's dynamic loader.
type library uintptr

// process searches the program and the libraries that it started with.
const process library = 0

// lookup returns the address of a symbol, or zero. The name may end in @ and a version. Otherwise it means the
// current one, where the dynamic loader by itself would bind the oldest.
func (l library) lookup(name string) uintptr {
	if plain, version, versioned := strings.Cut(name, "@"); versioned {
		return l.lookupVersion(plain, strings.TrimPrefix(version, "@"))
	}
	return l.lookupCurrent(name)
}

func (s *scope) findInLibraries(name string) (uintptr, error) {
	for _, l := range s.libraries {
		c, err := systemLibrary(loader.CLibrary)
		if err != nil {
			return 0, err
		}
		// A library also answers for the C library, whose malloc, say, the process may have replaced.
		if address := l.lookup(name); address != 0 && address != c.lookup(name) {
			s.needsDynamicLoader, s.module.traits = true, s.module.traits|writesStreams
			return address, nil
		}
	}
	return 0, nil
}

func (s *scope) findInSystem(name string) (uintptr, error) {
	if !hasC {
		return 0, nil
	}
	if name == "_ZNSt8ios_base15sync_with_stdioEb" {
		return streamSupport("lathe.staySynchronized")
	}
	address := process.lookup(name)
	for i := 0; address == 0 && i < len(s.system); i++ {
		l, err := systemLibrary(s.system[i])
		if err != nil {
			return 0, fmt.Errorf("cannot look for @%s: %w", ir.QuoteName(name), err)
		}
		address = l.lookup(name)
	}
	if address != 0 {
		s.needsDynamicLoader, s.module.traits = true, s.module.traits|traitsOfImport(name)
	}
	return address, nil
}

// systemMaths returns the address of a function of the system's maths library, or zero.
func systemMaths(name string) uintptr {
	l, err := systemLibrary(loader.MathsLibrary)
	if err != nil {
		return 0
	}
	return l.lookup(name)
}

// systemLibraries holds the few that have been opened, by name. They are never closed.
var systemLibraries sync.Map

func systemLibrary(name string) (library, error) {
	if l, ok := systemLibraries.Load(name); ok {
		return l.(library), nil
	}
	l, err := openLibrary(name, false)
	if err == nil {
		systemLibraries.Store(name, l)
	}
	return l, err
}

// loadDynamically has the system's loader map the module, which gives it thread-local storage and unwinding.
func (s *scope) loadDynamically(linker *link.Linker, code *image) (*link.Module, error) {
	m := s.module
	needed, err := s.threadLocalSources(linker.Imports())
	if err != nil {
		return nil, err
	}
	linked, err := linker.ForDynamicLoader(needed)
	if err != nil {
		return nil, err
	}
	if s.KeepIn != "" {
		m.path, err = loader.Keep(s.KeepIn, linked.File)
	} else {
		m.path, err = m.keepInMemory(linked.File)
	}
	if err != nil {
		return nil, err
	}
	handle, err := openLibrary(m.path, needed != nil)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %s", s.source.Name, strings.TrimPrefix(err.Error(), m.path+": "))
	}
	m.undo, code.bias = append(m.undo, handle.close), handle.bias()
	code.locator = sync.OnceValue(func() *loader.Locator {
		file, _ := os.ReadFile(m.path) // without it, a fault names no function
		return loader.NewLocator(file)
	})
	return linked, nil
}

// threadLocalSources returns the files in which the dynamic loader must look for thread-local imports, in order.
func (s *scope) threadLocalSources(imports []*link.Import) (needed []string, err error) {
	if !slices.ContainsFunc(imports, func(i *link.Import) bool { return i.ThreadLocal }) {
		return nil, nil
	}
	for _, other := range s.Modules {
		if other.path != "" {
			needed = append(needed, other.path)
		}
	}
	// Loaded along with the module, these too would prefer their own symbols to the program's.
	for _, name := range s.system {
		if _, err := systemLibrary(name); err != nil {
			return nil, err
		}
	}
	return slices.Concat(needed, s.Libraries, s.system), nil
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
		return "", fmt.Errorf("cannot load code that needs a C library without /proc, unless Options.KeepIn is set: %w", err)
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
