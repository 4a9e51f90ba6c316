package loader

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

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

// ExecImage is Exec for a program in memory.
func ExecImage(image []byte, args []string) error {
	file, err := MemoryFile(image)
	if err != nil {
		return err
	}
	defer file.Close()
	return Exec("/proc/self/fd/"+strconv.Itoa(int(file.Fd())), args)
}
