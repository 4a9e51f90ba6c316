package table

import "unsafe"

// Arena hands out pieces of blocks that double in size, up to a limit that bounds the waste.
type Arena[T any] struct{ block []T }

const maxArenaBytes = 64 << 10

// Keep returns a copy of items.
func (a *Arena[T]) Keep(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return append(a.Take(len(items)), items...)
}

// New returns one item, which is zero.
func (a *Arena[T]) New() *T { return &a.Take(1)[:1][0] }

// Take returns an empty list with room for n items.
func (a *Arena[T]) Take(n int) []T {
	if n > cap(a.block)-len(a.block) {
		most := maxArenaBytes / int(unsafe.Sizeof(a.block[0]))
		if n >= most/4 {
			return make([]T, 0, n)
		}
		a.block = make([]T, 0, min(2*cap(a.block)+n, most))
	}
	start := len(a.block)
	a.block = a.block[:start+n]
	return a.block[start : start : start+n]
}
