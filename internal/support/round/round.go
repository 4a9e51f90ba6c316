// Package round aligns sizes and offsets.
package round

// integer is the types in which sizes and alignments are kept.
type integer interface {
	~int | ~int64 | ~uint32 | ~uint64
}

// Up returns the least multiple of align that is at least n. align must be a power of two.
func Up[N, A integer](n N, align A) N { return (n + N(align) - 1) &^ (N(align) - 1) }
