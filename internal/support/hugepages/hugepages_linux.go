package hugepages

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// These say how much of the heap gets huge pages. They are sizes that a goroutine's stack can have.
	usualHugeHeap, largeHugeHeap = 32 << 20, 64 << 20
	largeInput                   = 3 << 20
)

type span struct{ start, size uintptr }

// advised is the part of the heap that is to have huge pages, if any.
var advised atomic.Pointer[span]

func advise(start, size, advice uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, start, size, advice) // it is only advice
}

// Stop takes back the advice of Use, if there was any, for the pages that are still untouched. A compile that optimises
// spends little of its time in faults, and huge pages can cost it a third more in a virtual machine that gives free ones back to its host.
func Stop() {
	if s := advised.Swap(nil); s != nil {
		advise(s.start, s.size, syscall.MADV_NOHUGEPAGE)
	}
}

// Use asks for huge pages for the next part of the heap. Faults on small ones are otherwise a tenth
// of a compile, as many systems give huge pages only on request.
//
// The advice must be for memory that the runtime has mapped but not yet used. A goroutine's stack is the
// one kind of memory that goes back to the heap with no collection, so a goroutine takes a huge stack, gives
// the advice, and ends. If the runtime comes to work otherwise, only the speed is lost.
func Use(inputSize int64) {
	// The huge page that the heap has reached is already made of small ones, so its rest is passed over.
	const probeSize = 128 << 10
	next := uintptr(unsafe.Pointer(&make([]byte, probeSize)[0])) + probeSize
	skipped := -next % hugePage
	runtime.KeepAlive(make([]byte, skipped))
	start, done := next+skipped, make(chan struct{})
	go func() {
		hugeHeap := uintptr(usualHugeHeap)
		if inputSize < largeInput {
			growStack[[usualHugeHeap / 2]byte](nil)
		} else {
			hugeHeap = largeHugeHeap
			growStack[[largeHugeHeap / 2]byte](nil)
		}
		advise(start, hugeHeap, syscall.MADV_HUGEPAGE)
		advised.Store(&span{start, hugeHeap})
		close(done)
	}()
	<-done
	if runtime.GOMAXPROCS(0) == 1 {
		return
	}
	// Another core can clear the pages that are sure to be needed while this one starts on the input.
	const populateForWriting, leastHeap, mostPopulated = 23, 3 * hugePage, 8 * hugePage
	go func() {
		for offset := int64(hugePage); offset < min(leastHeap+2*inputSize, mostPopulated) && advised.Load() != nil; offset += hugePage {
			advise(start+uintptr(offset), hugePage, populateForWriting)
		}
	}()
}

// growStack gets a stack of twice the size of Half, because its frame has room for the argument of never, which is nil.
//
//go:noinline
func growStack[Half [usualHugeHeap / 2]byte | [largeHugeHeap / 2]byte](never func(Half)) {
	if never != nil {
		never(*new(Half))
	}
}
