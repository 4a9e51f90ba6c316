package main

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// These say how much of the heap gets huge pages.
	usualHugeHeap, largeHugeHeap = 32 << 20, 64 << 20
	largeInput                   = 3 << 20
)

// useHugePages asks for huge pages for the next part of the heap. Faults on small ones are otherwise a tenth
// of a compile, as many systems give huge pages only on request.
//
// The advice is given for a large slice that is never touched. A collection then frees it for the compile to use.
func useHugePages(inputSize int64) {
	size := usualHugeHeap
	if inputSize >= largeInput {
		size = largeHugeHeap
	}
	// The huge page that the heap has reached is already made of small ones, so its rest is passed over.
	const probeSize = 128 << 10
	next := uintptr(unsafe.Pointer(&make([]byte, probeSize)[0])) + probeSize
	skipped := -next % hugePage
	filler := make([]byte, skipped)
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
	runtime.KeepAlive(filler)
	if runtime.GOMAXPROCS(0) == 1 {
		return
	}
	// Another core can clear the pages that are sure to be needed while this one starts on the input.
	const populateForWriting, leastHeap, mostPopulated = 23, 3 * hugePage, 8 * hugePage
	go func() {
		for offset := int64(hugePage); offset < min(leastHeap+2*inputSize, mostPopulated); offset += hugePage {
			_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, next+skipped+uintptr(offset), hugePage, populateForWriting)
		}
	}()
}

// keepReleasing unmaps the pages of a large mapped file every so often, for as long as the process lasts. A compile
// works through the file, so most never come back, and they do not add to its peak memory.
func keepReleasing(mapped []byte) {
	const worthReleasing, interval = 8 << 20, 5 * time.Millisecond
	if len(mapped) < worthReleasing {
		return
	}
	go func() {
		for range time.Tick(interval) {
			_ = syscall.Madvise(mapped, syscall.MADV_DONTNEED) // it is only advice
		}
	}()
}
