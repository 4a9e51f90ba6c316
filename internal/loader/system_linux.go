package loader

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/lathe-ir/lathe/internal/builtins"
	"github.com/lathe-ir/lathe/internal/loader/debugger"
	"github.com/lathe-ir/lathe/internal/objfile/link"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/toolchain"
)

// HasDynamicImages says that the system's loader takes the images that Lathe links.
const HasDynamicImages = true

// These are the names of the C library, and of its maths.
const CLibrary, MathsLibrary = toolchain.CLibrary, "libm.so.6"

const (
	cxxLibrary, atomicsLibrary, arithmeticLibrary = "libstdc++.so.6", "libatomic.so.1", "libgcc_s.so.1"
	vectorMathsLibrary, threadsLibrary            = "libmvec.so.1", "libpthread.so.0"
)

// otherLibraries returns those that are always searched after the C library. Before glibc 2.34, threads, dlsym and
// timers had libraries of their own.
func otherLibraries() []string {
	return []string{MathsLibrary, threadsLibrary, "libdl.so.2", "librt.so.1"}
}

// SystemName returns what the system's libraries call a symbol, or "" if theirs would be the wrong one.
func SystemName(name string) string { return name }

// Builtin is builtins.Source for this machine.
func Builtin(name string) string { return builtins.Source(name) }

func adapt(Unit) error { return nil }

func linkHosted(tools toolchain.Toolchain, kind Kind, files []*object.File) (*link.Linker, error) {
	var output link.Output
	if kind == Program {
		output.Entry = toolchain.EntryName
	}
	return tools.Hosted(output, files...)
}

func (*Placed) finish(*link.Linker) {}

// announce tells debuggers of the code, and returns what undoes that.
func (p *Placed) announce(*link.Linker) (withdraw func(), err error) {
	return debugger.Add(p.File).Remove, nil
}

// MemoryFile returns a file that holds the image, lies in no directory and can never be changed.
func MemoryFile(image []byte) (*os.File, error) {
	const name, flags = "lathe", unix.MFD_CLOEXEC | unix.MFD_ALLOW_SEALING
	fd, err := unix.MemfdCreate(name, flags|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // before Linux 6.3 all could be executed
		fd, err = unix.MemfdCreate(name, flags)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a file in memory: %w", err)
	}
	file := os.NewFile(uintptr(fd), name)
	if _, err = file.Write(image); err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_SHRINK|unix.F_SEAL_GROW)
	}
	if err != nil {
		file.Close()
		return nil, fmt.Errorf("cannot fill a file in memory: %w", err)
	}
	return file, nil
}

// Exec makes the process become the program at path. It returns only if it fails.
func Exec(path string, args []string) error {
	err := syscall.Exec(path, args, os.Environ())
	if _, missing := os.Stat(hostMachine().Interpreter); missing != nil {
		return fmt.Errorf("cannot start the program without glibc's dynamic loader: %w", missing)
	}
	return fmt.Errorf("cannot start the program %s: %w", path, err)
}
