package analysis

// LibraryNames lists the functions of the library's table, in its order.
func LibraryNames() (names []string) {
	for _, entry := range library {
		names = append(names, entry.name)
	}
	return names
}
