package graph

// Sized returns a side table of n unspecified items, in the memory of table if it fits.
func Sized[T any](table []T, n int) []T {
	if n > cap(table) {
		return make([]T, n, n+n/8)
	}
	return table[:n]
}

// Filled returns a side table of n copies of item, in the memory of table if it fits.
func Filled[T any](table []T, n int, item T) []T {
	table = Sized(table, n)
	for i := range table {
		table[i] = item
	}
	return table
}

// Cleared is Filled with zeros, and quicker.
func Cleared[T any](table []T, n int) []T {
	if n > cap(table) {
		return Sized(table, n)
	}
	table = table[:n]
	clear(table)
	return table
}

// Grown returns list with room for n more items. It at least doubles, as append does only for short lists,
// and so leaves less garbage.
func Grown[T any](list []T, n int) []T {
	if n <= cap(list)-len(list) {
		return list
	}
	return append(make([]T, 0, 2*len(list)+n), list...)
}

// Extend adds an item of unspecified content to a list. Filling a large item in its place is quicker than
// appending one, which is built on the stack first.
func Extend[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = append(make([]T, 0, 2*n+4), *list...)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}
