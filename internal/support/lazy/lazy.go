// Package lazy holds values that are made when they are first needed.
package lazy

import "sync"

// Value is sync.OnceValue for a package's variable. It needs no code at start-up, so the linker drops it, and all the
// tables that Make reads, from a program that never uses it.
type Value[T any] struct {
	Make func() T

	once  sync.Once
	value T
}

// Get returns what the one call of Make returned.
func (v *Value[T]) Get() T {
	v.once.Do(func() { v.value = v.Make() })
	return v.value
}
