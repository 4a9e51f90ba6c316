package pages

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anonymous = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE

func (a Access) protection() int {
	return [...]int{unix.PROT_NONE, unix.PROT_READ | unix.PROT_WRITE, unix.PROT_READ | unix.PROT_EXEC}[a]
}

func pointer(address uintptr) unsafe.Pointer {
	return unsafe.Pointer(unsafe.SliceData(Bytes(address, 0)))
}

// Reserve returns the start of new pages of zeros, which take no memory until they are touched.
func Reserve(size uintptr, access Access) (uintptr, error) {
	return mapZeros(0, size, access, anonymous)
}

// Replace puts new pages of zeros where others were.
func Replace(start, size uintptr, access Access) error {
	_, err := mapZeros(start, size, access, anonymous|unix.MAP_FIXED)
	return err
}

func mapZeros(at, size uintptr, access Access, flags int) (uintptr, error) {
	start, err := unix.MmapPtr(-1, 0, pointer(at), size, access.protection(), flags)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	// Most of these pages are never touched. A kernel without huge pages refuses the advice.
	_ = unix.Madvise(Bytes(uintptr(start), size), unix.MADV_NOHUGEPAGE)
	return uintptr(start), nil
}

// MapCode puts the start of a file where other pages were, as code.
func MapCode(start, size uintptr, file *os.File) error {
	_, err := unix.MmapPtr(int(file.Fd()), 0, pointer(start), size, Executable.protection(), unix.MAP_PRIVATE|unix.MAP_FIXED)
	return os.NewSyscallError("mmap", err)
}

// Protect changes what may be done with pages.
func Protect(start, size uintptr, access Access) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(Bytes(start, size), access.protection()))
}

// Discard gives back the memory of pages, which then hold zeros.
func Discard(start, size uintptr) error {
	return os.NewSyscallError("madvise", unix.Madvise(Bytes(start, size), unix.MADV_DONTNEED))
}

// Free undoes Reserve.
func Free(start, size uintptr) error {
	return os.NewSyscallError("munmap", unix.MunmapPtr(pointer(start), size))
}
