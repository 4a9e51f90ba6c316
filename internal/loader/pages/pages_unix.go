//go:build linux || darwin

package pages

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anonymous = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE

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

func mapZeros(at, size uintptr, access Access, flags int) (uintptr, error) {
	start, err := unix.MmapPtr(-1, 0, pointer(at), size, access.protection(), flags)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	avoidHugePages(Bytes(uintptr(start), size))
	return uintptr(start), nil
}

// Protect changes what may be done with pages.
func Protect(start, size uintptr, access Access) error {
	return os.NewSyscallError("mprotect", unix.Mprotect(Bytes(start, size), access.protection()))
}

// Free undoes Reserve.
func Free(start, size uintptr) error {
	return os.NewSyscallError("munmap", unix.MunmapPtr(pointer(start), size))
}
