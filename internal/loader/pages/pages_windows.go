package pages

import (
	"os"

	"golang.org/x/sys/windows"
)

func (a Access) protection() uint32 {
	return [...]uint32{windows.PAGE_NOACCESS, windows.PAGE_READWRITE, windows.PAGE_EXECUTE_READ}[a]
}

// Reserve returns the start of new pages of zeros.
func Reserve(size uintptr, access Access) (uintptr, error) {
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, access.protection())
	return start, os.NewSyscallError("VirtualAlloc", err)
}

// Protect changes what may be done with pages.
func Protect(start, size uintptr, access Access) error {
	return os.NewSyscallError("VirtualProtect", windows.VirtualProtect(start, size, access.protection(), new(uint32)))
}

// Free undoes Reserve.
func Free(start, _ uintptr) error {
	return os.NewSyscallError("VirtualFree", windows.VirtualFree(start, 0, windows.MEM_RELEASE))
}
