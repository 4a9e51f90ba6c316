//go:build !linux || !(amd64 || arm64)

package debugger

// Entry is unused where code cannot be loaded.
type Entry struct{}

// Add does nothing.
func Add([]byte) *Entry { return nil }

// Remove does nothing.
func (*Entry) Remove() {}
