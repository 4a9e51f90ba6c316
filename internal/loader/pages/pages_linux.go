package pages

import (
	"os"

	"golang.org/x/sys/unix"
)

// avoidHugePages is for pages of which most are never touched. A kernel without huge pages refuses the advice.
func avoidHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) }

// Replace puts new pages of zeros where others were.
func Replace(start, size uintptr, access Access) error {
	_, err := mapZeros(start, size, access, anonymous|unix.MAP_FIXED)
	return err
}

// MapCode puts the start of a file where other pages were, as code.
func MapCode(start, size uintptr, file *os.File) error {
	_, err := unix.MmapPtr(int(file.Fd()), 0, pointer(start), size, Executable.protection(), unix.MAP_PRIVATE|unix.MAP_FIXED)
	return os.NewSyscallError("mmap", err)
}

// Discard gives back the memory of pages, which then hold zeros.
func Discard(start, size uintptr) error {
	return os.NewSyscallError("madvise", unix.Madvise(Bytes(start, size), unix.MADV_DONTNEED))
}
