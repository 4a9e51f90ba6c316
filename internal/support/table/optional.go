// Package table has the building blocks of side tables: slices that are indexed by the id of a value,
// block or register, and reused from one function to the next.
package table

// Index is a type that numbers the items of a table.
type Index interface {
	~int | ~int32 | ~uint32 | ~uint16 | ~int16 | ~uint8
}

// Optional is an index or none, in the space of an index. The zero value is none, so clearing a table
// empties it. Optionals can be compared with ==.
type Optional[I Index] struct{ successor I }

// Some returns the Optional that holds index, which must not be negative or the largest of its type.
func Some[I Index](index I) Optional[I] { return Optional[I]{index + 1} }

// Get returns the index, and whether there is one.
func (o Optional[I]) Get() (I, bool) { return o.successor - 1, o.successor != 0 }

// IsSome reports whether there is an index.
func (o Optional[I]) IsSome() bool { return o.successor != 0 }

// IsNone reports whether there is no index.
func (o Optional[I]) IsNone() bool { return o.successor == 0 }

// Index returns the index. None gives -1, or the largest value of an unsigned type, so that indexing
// a table with it fails.
func (o Optional[I]) Index() I { return o.successor - 1 }

// Clear makes o none.
func (o *Optional[I]) Clear() { o.successor = 0 }
