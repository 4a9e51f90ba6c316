// Package stacks saves a new goroutine from growing its stack in steps.
package stacks

// room is what most compiles need.
type room [24 << 10]byte

// Reserve has the runtime grow the caller's stack now, while it is shallow. To move a deep stack, the runtime reads the
// tables of each function on it, and in a new process those page faults are a twentieth of a small compile.
func Reserve() { callWithRoom(nil) }

// callWithRoom has a frame that can hold the argument.
//
//go:noinline
func callWithRoom(f func(room)) {
	if f != nil {
		f(room{})
	}
}
