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
	"github.com/lathe-ir/lathe/internal/loader/foreign"
	"github.com/lathe-ir/lathe/internal/loader/gate"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/ir"
)

// hasC says that the program can use the system's dynamic loader and C library.
const hasC = foreign.Available

func (s *scope) findInLibraries(name string) (uintptr, error) {
	for _, l := range s.libraries {
		c, err := foreign.System(loader.CLibrary)
		if err != nil {
			return 0, err
		}
		// A library also answers for the C library, whose malloc, say, the process may have replaced.
		if address := l.Lookup(name); address != 0 && address != c.Lookup(name) {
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
	own := loader.SystemName(name)
	if own == "" {
		return 0, nil
	}
	address := foreign.Process.Lookup(own)
	for i := 0; address == 0 && i < len(s.system); i++ {
		l, err := foreign.System(s.system[i])
		if err != nil {
			return 0, fmt.Errorf("cannot look for @%s: %w", ir.QuoteName(name), err)
		}
		address = l.Lookup(own)
	}
	if address != 0 {
		s.needsDynamicLoader, s.module.traits = true, s.module.traits|traitsOfImport(name)
	}
	return address, nil
}

// systemMaths returns the address of a function of the system's maths library, or zero.
func systemMaths(name string) uintptr {
	l, err := foreign.System(loader.MathsLibrary)
	if err != nil {
		return 0
	}
	return l.Lookup(name)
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
	handle, err := foreign.Open(m.path, needed != nil)
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %s", s.source.Name, strings.TrimPrefix(err.Error(), m.path+": "))
	}
	// A handle is a struct link_map, which starts with how far the library lies from the addresses in its file.
	m.undo, code.bias = append(m.undo, handle.Close), *gate.At[uintptr](uintptr(handle))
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
		if _, err := foreign.System(name); err != nil {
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
