package hugepages

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// hugeHeap is how much of the heap may get huge pages.
	hugeHeap = 32 * hugePage
	// slowFault is many times what clearing a huge page takes. A virtual machine that has given
	// the page back to its host takes longer still, and is better off with small pages.
	slowFault = time.Millisecond
)

var (
	// start is the address of the stretch that is to have huge pages, or zero.
	start atomic.Uintptr
	// cleared is the offset in it of the next page to clear.
	cleared atomic.Int64
	wary    atomic.Bool
)

func advise(address uintptr, size int64, advice uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, address, uintptr(size), advice) // it is only advice
}

func addressOf(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }

// Use asks for huge pages for the next part of the heap, and runs the collector. Faults on small pages are otherwise a sixth
// of a compile, as many systems give huge ones only on request.
//
// It allocates a block, gives the advice for that, and frees it for the allocations that follow.
func Use(inputSize int64) {
	// The huge page that the heap has reached is already made of small ones, so its rest is passed over.
	const probeSize = 64 << 10
	probe := make([]byte, probeSize)
	rest := make([]byte, -(addressOf(probe)+probeSize)%hugePage)
	block := make([]byte, hugeHeap)
	first := addressOf(block) + -addressOf(block)%hugePage
	advise(first, hugeHeap-hugePage, unix.MADV_HUGEPAGE)
	start.Store(first)
	quick := clearNext()
	runtime.KeepAlive(block)
	runtime.GC()
	runtime.KeepAlive(probe)
	runtime.KeepAlive(rest)
	if !quick {
		stop()
	} else if runtime.GOMAXPROCS(0) > 1 { // another core can clear the pages that are sure to be needed
		go clearUpTo(min(3*hugePage+2*inputSize, 8*hugePage))
	}
}

// ExpectLongWork says that the compile will spend little of its time in faults, and so should not risk slow ones. It then gets only
// the huge pages that can be had quickly, up to the size of heap that it expects.
func ExpectLongWork(heapSize int64) {
	if start.Load() != 0 && !wary.Swap(true) {
		go func() {
			clearUpTo(min(heapSize, hugeHeap-hugePage))
			stop()
		}()
	}
}

// clearNext has the system provide the next page, and reports whether that was quick.
func clearNext() bool {
	first, began := start.Load(), time.Now()
	if first != 0 {
		advise(first+uintptr(cleared.Add(hugePage)-hugePage), hugePage, unix.MADV_POPULATE_WRITE)
	}
	return first != 0 && time.Since(began) < slowFault
}

func clearUpTo(end int64) {
	for cleared.Load() < end && start.Load() != 0 {
		if !clearNext() && wary.Load() {
			stop()
		}
	}
}

// stop takes back the advice for the pages that are still untouched.
func stop() {
	if first := start.Swap(0); first != 0 {
		advise(first, hugeHeap-hugePage, unix.MADV_NOHUGEPAGE)
	}
}
