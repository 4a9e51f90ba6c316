package main

import (
	"syscall"
	"time"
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
			_ = syscall.Madvise(mapped, syscall.MADV_DONTNEED) // it is only advice
		}
	}()
}
