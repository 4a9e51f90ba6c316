package main

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keepReleasing unmaps the pages of a large mapped file every so often, for as long as the process lasts. A compile
// works through the file, so most never come back, and they do not add to its peak memory.
func keepReleasing(mapped []byte) {
	const worthReleasing, interval = 8 << 20, 5 * time.Millisecond
	if len(mapped) < worthReleasing {
		return
	}
	go func() {
		for range time.Tick(interval) {
			release(mapped)
		}
	}()
}

// release unmaps the pages of a mapped file. They come back if they are read again.
func release(mapped []byte) {
	// The call is raw, as one that the runtime knew of would set its monitor polling, and that interrupts the workers.
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(&mapped[0])), uintptr(len(mapped)), unix.MADV_DONTNEED)
}

// exchange swaps two files in one step, and reports whether it could. A rename over an old file would do, but ext4 then
// starts to write the new one to the disk, which slows a small compile.
func exchange(a, b string) bool {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE) == nil
}
