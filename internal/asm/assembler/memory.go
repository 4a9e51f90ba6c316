package assembler

// slab hands out zeroed values that are allocated many at a time.
type slab[T any] struct {
	free []T
	size int
}

func (s *slab[T]) next() *T {
	const least, most = 2, 512 // a fragment needs few
	if len(s.free) == 0 {
		s.size = min(max(least, 2*s.size), most)
		s.free = make([]T, s.size)
	}
	v := &s.free[0]
	s.free = s.free[1:]
	return v
}

// roomy doubles a long list that is nearly full. Append would grow it by a quarter, and so copy it five times over.
func roomy[T any](list []T) []T {
	const long, spare = 256, 32
	if cap(list)-len(list) < spare && len(list) > long {
		return append(make([]T, 0, 2*len(list)), list...)
	}
	return list
}
