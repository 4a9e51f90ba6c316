// Package heap lets the command suit Go's heap to a short process. Until [Own] is called it does nothing, so the library leaves
// its host's heap alone.
package heap

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/lathe-ir/lathe/internal/support/hugepages"
	"github.com/lathe-ir/lathe/internal/support/stacks"
)

const (
	// Most compiles end before the heap reaches firstCollection.
	firstCollection = 120 << 20
	// leastGoal is the heap size of which the runtime takes its percentage, while less than that is live.
	leastGoal = 4 << 20
)

var (
	// mayGrow says that the heap is the command's, and has not been made ready for a large function.
	mayGrow atomic.Bool
	// usual is the collector's own percentage, and resume puts it back.
	usual  int
	resume runtime.Cleanup
)

// Own delays the first collection, and gets huge pages for a large input.
func Own(inputSize int64) {
	const largeInput = 96 << 10
	usual = setPercent(100 * firstCollection / leastGoal)
	if inputSize >= largeInput {
		hugepages.Use(inputSize)
		stacks.Reserve() // the collection has shrunk the stack
	}
	resumeLater()
	mayGrow.Store(true)
}

// ExpectFunction makes ready for a function of a size, in bytes of text. Nearly all that a large one allocates stays in
// use until its end, so collections would take a third of the time and free little, and page faults would take another third.
func ExpectFunction(size int) {
	const large, bytesPerByte, most = 1 << 20, 400, min(2<<30, math.MaxInt/8)
	if size < large || !mayGrow.CompareAndSwap(true, false) {
		return
	}
	expected := min(bytesPerByte*int64(size), most) // few need a quarter of that, and the rest is never touched
	resume.Stop()
	setPercent(-1)
	hugepages.Extend(expected)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	setPercent(max(int(100*expected/max(int64(stats.HeapAlloc), leastGoal)), usual))
	resumeLater()
}

// setPercent is debug.SetGCPercent, unless the user has chosen.
func setPercent(percent int) (old int) {
	if os.Getenv("GOGC") != "" {
		return 0
	}
	return debug.SetGCPercent(percent)
}

// resumeLater has the collector go back to its usual pace after the next collection.
func resumeLater() {
	resume = runtime.AddCleanup(new([32]byte), func(percent int) { setPercent(percent) }, usual)
}
