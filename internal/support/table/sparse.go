package table

// Sparse holds items for a few of many ids. It takes four bytes for an id that has no item, and empties
// in constant time. The zero value is empty.
type Sparse[T any] struct {
	// places is by id. An entry counts only if the item at that place names the id too, so none is ever cleared.
	places []int32
	items  []sparseItem[T]
}

type sparseItem[T any] struct {
	item T
	id   int32
}

// Reset empties the table, and keeps its memory.
func (s *Sparse[T]) Reset() { s.items = s.items[:0] }

// Find returns the item of an id, or nil.
func (s *Sparse[T]) Find(id int) *T {
	if uint(id) < uint(len(s.places)) {
		if place := int(s.places[id]); uint(place) < uint(len(s.items)) && int(s.items[place].id) == id {
			return &s.items[place].item
		}
	}
	return nil
}

// At returns the item of an id, which starts as the zero value. Adding an item may move the others.
func (s *Sparse[T]) At(id int) *T {
	if item := s.Find(id); item != nil {
		return item
	}
	if id >= len(s.places) {
		s.places = append(make([]int32, 0, 2*id+64), s.places...)[:2*id+64]
	}
	n := len(s.items)
	if n == cap(s.items) {
		s.items = append(make([]sparseItem[T], 0, 2*n+16), s.items...)
	}
	s.items, s.places[id] = s.items[:n+1], int32(n)
	s.items[n] = sparseItem[T]{id: int32(id)}
	return &s.items[n].item
}
