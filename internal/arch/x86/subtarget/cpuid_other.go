//go:build !amd64

package subtarget

func cpuid(uint32) (a, b, c, d uint32) { return 0, 0, 0, 0 }
