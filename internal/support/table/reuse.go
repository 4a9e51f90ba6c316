package table

import "slices"

// AppendDoubling is append, but doubles the room however long the list is, as fresh memory is most of what growing costs.
func AppendDoubling[T any](list []T, x T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, max(len(list), 16))
	}
	return append(list, x)
}

// Empty makes a map ready for its next use. It drops a large one, which would cost as much to clear for each small use after it.
func Empty[K comparable, V any](m *map[K]V) {
	const large = 64
	if *m == nil || len(*m) > large {
		*m = map[K]V{}
	}
	clear(*m)
}
