package subtarget

// cpuid returns the first subleaf of a leaf.
func cpuid(leaf uint32) (a, b, c, d uint32)
