package toolchain

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/objfile/link"
)

// CLibrary is the name of the C library.
const CLibrary = "libc.so.6"

// systemLibraries are the others that C, C++ and Rust compilers link by default. Before glibc 2.34, threads and
// dlsym had libraries of their own.
var systemLibraries = []string{
	"libm.so.6", "libgcc_s.so.1", "libstdc++.so.6", "libatomic.so.1", "libmvec.so.1", "libpthread.so.0", "libdl.so.2", "librt.so.1",
}

// search finds the libraries that define a linker's imports.
type search struct {
	machine *link.Machine
	folders []string
	// waiting holds the imports that no library has yet defined, in the linker's order.
	waiting []*link.Import
	// needed lists the libraries so far, as the dynamic loader knows them.
	needed []string
}

func newSearch(machine *link.Machine, folders []string, imports []*link.Import) *search {
	own := machine.Multiarch
	folders = slices.Concat(folders, []string{
		"/usr/local/lib/" + own, "/lib/" + own, "/usr/lib/" + own, "/usr/" + own + "/lib",
		"/usr/local/lib64", "/lib64", "/usr/lib64", "/usr/local/lib", "/lib", "/usr/lib",
	})
	return &search{machine: machine, folders: folders, waiting: slices.Clone(imports)}
}

// undefined returns the imports that must be defined, and that no library so far defines.
func (s *search) undefined() (names []string) {
	for _, i := range s.waiting {
		if !i.Weak {
			names = append(names, i.Name)
		}
	}
	return names
}

// useAll takes the libraries that the user named, and then those of the system that define something that is needed.
func (s *search) useAll(names []string) error {
	for _, name := range names {
		if err := s.use(s.candidates(name), true); errors.Is(err, fs.ErrNotExist) {
			return s.notFound(name)
		} else if err != nil {
			return err
		}
	}
	if len(s.undefined()) == 0 {
		return nil
	}
	if err := s.use(s.inFolders(CLibrary), false); errors.Is(err, fs.ErrNotExist) {
		return s.notFound(CLibrary)
	} else if err != nil {
		return err
	}
	for _, name := range slices.Concat(systemLibraries, []string{path.Base(s.machine.Interpreter)}) {
		if len(s.undefined()) == 0 {
			break
		}
		if err := s.use(s.inFolders(name), false); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *search) notFound(name string) error {
	return fmt.Errorf("cannot find a shared library for %s called %q in %s; name its folder with -L",
		s.machine.Multiarch, name, strings.Join(s.folders, ", "))
}

func (s *search) inFolders(file string) (paths []string) {
	for _, folder := range s.folders {
		paths = append(paths, filepath.Join(folder, file))
	}
	return paths
}

// candidates returns the paths that a name may stand for, the best first. A system with no development files has
// only libNAME.so.N, and libNAME.so may be a script for GNU ld.
func (s *search) candidates(name string) (paths []string) {
	file, exact := strings.CutPrefix(name, ":")
	switch {
	case strings.ContainsRune(filepath.ToSlash(file), '/'):
		return []string{file}
	case exact || strings.HasSuffix(file, ".so") || strings.Contains(file, ".so."):
		return s.inFolders(file)
	}
	for _, folder := range s.folders {
		plain := "lib" + name + ".so"
		entries, _ := os.ReadDir(folder) // most of the folders do not exist
		var majors []int
		for _, entry := range entries {
			if suffix, ok := strings.CutPrefix(entry.Name(), plain+"."); ok {
				if major, err := strconv.Atoi(suffix); err == nil {
					majors = append(majors, major)
				}
			}
		}
		if paths = append(paths, filepath.Join(folder, plain)); majors != nil {
			paths = append(paths, filepath.Join(folder, plain+"."+strconv.Itoa(slices.Max(majors))))
		}
	}
	return paths
}

// use takes the first of the paths that is a shared library for the machine. Unless always is set, the image will
// need it only if it defines an import that is not weak.
func (s *search) use(paths []string, always bool) error {
	for _, path := range paths {
		file, err := elf.Open(path)
		if errors.Is(err, fs.ErrPermission) {
			return err
		} else if err != nil {
			continue
		}
		suits := file.Type == elf.ET_DYN && file.Machine == s.machine.Number && file.Class == elf.ELFCLASS64
		if suits {
			err = s.bind(file, path, always)
		}
		if err = cmp.Or(err, file.Close()); err != nil {
			return fmt.Errorf("cannot read the library %s: %w", path, err)
		} else if suits {
			return nil
		}
	}
	return fs.ErrNotExist
}

// bind gives the imports that a library defines their versions there.
func (s *search) bind(file *elf.File, path string, needed bool) error {
	symbols, err := file.DynamicSymbols()
	names, nameErr := file.DynString(elf.DT_SONAME)
	if err = cmp.Or(err, nameErr); err != nil {
		return err
	}
	name := append(names, filepath.Base(path))[0]
	// An import is written name, for the default version, or name@version.
	wanted := make(map[string][]*link.Import, len(s.waiting))
	for _, i := range s.waiting {
		plain, _, _ := strings.Cut(i.Name, "@")
		wanted[plain] = append(wanted[plain], i)
	}
	versions := map[*link.Import]string{}
	for _, symbol := range symbols {
		for _, i := range wanted[symbol.Name] {
			_, version, versioned := strings.Cut(i.Name, "@")
			if symbol.Section != elf.SHN_UNDEF && (versioned && version == symbol.Version || !versioned && !symbol.VersionIndex.IsHidden()) {
				versions[i], needed = symbol.Version, needed || !i.Weak
			}
		}
	}
	if !needed {
		return nil
	}
	s.waiting = slices.DeleteFunc(s.waiting, func(i *link.Import) (found bool) {
		if i.Version, found = versions[i]; found {
			i.Library = name
		}
		return found
	})
	if !slices.Contains(s.needed, name) {
		s.needed = append(s.needed, name)
	}
	return nil
}
