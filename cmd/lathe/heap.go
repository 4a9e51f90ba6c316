package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/lathe-ir/lathe/internal/support/hugepages"
)

// prepareHeap suits the heap to a short process. Most compiles end before it reaches 120 MB, so the first collection waits
// until then, and a large input gets huge pages.
func prepareHeap(args []string) {
	const percent = 3000 // of the runtime's 4 MB
	const largeInput = 96 << 10
	chosen, usual := os.Getenv("GOGC") != "", 0
	if !chosen {
		usual = debug.SetGCPercent(percent)
	}
	if size := inputSize(args); size >= largeInput {
		hugepages.Use(size)
	}
	if !chosen {
		runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}

// inputSize returns the size of the first file that the arguments name, other than as the output.
func inputSize(args []string) int64 {
	for i, arg := range args {
		if i == 0 || args[i-1] == "-o" || arg == "" || arg[0] == '-' {
			continue
		} else if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
