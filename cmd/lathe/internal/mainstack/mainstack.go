// Package mainstack grows the main goroutine's stack when it is imported. It needs no other package to be initialised, so it
// comes before those that would grow the stack from deep within it.
package mainstack

import "github.com/lathe-ir/lathe/internal/support/stacks"

func init() { stacks.Reserve() }
