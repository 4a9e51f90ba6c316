package hugepages

import (
	"runtime"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// maxHugeHeap is the most of the heap that may get huge pages.
	maxHugeHeap = 31 * hugePage
	// slowFault is many times what clearing a huge page takes. A virtual machine that has given
	// the page back to its host takes longer still, and is better off with small pages.
	slowFault = time.Millisecond
)

var (
	// start is the address of the stretch that is to have huge pages, or zero.
	start atomic.Uintptr
	// hugeHeap is its size. It is set before start.
	hugeHeap int64
	// taken is how many bytes of it have been asked for.
	taken atomic.Int64
	// slow says that a page was slow to come.
	slow atomic.Bool
)

func advise(offset, size int64, advice uintptr) {
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, start.Load()+uintptr(offset), uintptr(size), advice) // it is only advice
}

func addressOf(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }

// Use asks for huge pages for the next part of the heap, and runs the collector. Faults on small pages are otherwise a sixth
// of a compile, as many systems give huge ones only on request.
//
// It allocates a block, gives the advice for that, and frees it for the allocations that follow.
func Use(inputSize int64) {
	// The huge page that the heap has reached is already made of small ones, so its rest is passed over.
	const probeSize = 128 << 10 // a smaller one would come from a cache, and not from the end of the heap
	probe := make([]byte, probeSize)
	rest := make([]byte, -(addressOf(probe)+probeSize)%hugePage)
	// The runtime's records of the block cost faults too, so a small input gets a small one.
	hugeHeap = min(6*hugePage+16*inputSize, maxHugeHeap) &^ (hugePage - 1)
	start.Store((addressOf(make([]byte, hugeHeap+hugePage)) + hugePage - 1) &^ (hugePage - 1))
	advise(0, hugeHeap, unix.MADV_HUGEPAGE)
	// So small a heap is collected sooner by one processor than the others can be woken.
	processors := runtime.GOMAXPROCS(1)
	runtime.GC()
	runtime.GOMAXPROCS(processors)
	go take(hugePage)
	runtime.KeepAlive(probe)
	runtime.KeepAlive(rest)
}

// ExpectInput gets the huge pages that an input is sure to need, on another processor. It is for after the input has been
// mapped, since a mapping must wait for each page that is being cleared.
func ExpectInput(size int64) {
	if start.Load() != 0 {
		go take(min(3*hugePage+size, hugeHeap))
	}
}

// Extend asks for huge pages for that much more of the heap, in the same way as Use. It does not if the process's memory is limited,
// since the whole block would count.
func Extend(size int64) {
	for _, resource := range [...]int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		if limit := new(unix.Rlimit); unix.Getrlimit(resource, limit) != nil || limit.Cur != unix.RLIM_INFINITY {
			return
		}
	}
	var block strings.Builder // make would clear all of a block that starts in memory that has been used
	block.Grow(int(size))
	block.WriteByte(0)
	_ = unix.Madvise(unsafe.Slice(unsafe.StringData(block.String()), size), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}

// take has the system provide huge pages up to an offset, for as long as they come quickly.
func take(end int64) {
	for taken.Load() < end && !slow.Load() {
		offset, began := taken.Add(hugePage)-hugePage, time.Now()
		advise(offset, hugePage, unix.MADV_HUGEPAGE)
		if advise(offset, hugePage, unix.MADV_POPULATE_WRITE); time.Since(began) > slowFault {
			slow.Store(true)
		}
	}
}

// ExpectLongWork is for a compile that will spend little of its time in faults, and so should not risk slow ones. It gets only
// the huge pages that come quickly, up to the size of heap that it expects.
func ExpectLongWork(heapSize int64) {
	if start.Load() != 0 {
		advise(0, hugeHeap, unix.MADV_NOHUGEPAGE)
		go take(min(heapSize, hugeHeap))
	}
}
