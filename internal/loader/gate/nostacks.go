//go:build !linux || !(amd64 || arm64)

package gate

import (
	"context"
	"unsafe"
)

// HasOwnStacks says that [Entry.Call] works. It does not, so nothing below is reached.
const HasOwnStacks = false

func enter(*call, uintptr, uintptr, unsafe.Pointer, unsafe.Pointer) {}
func resume(*call, unsafe.Pointer)                                  {}
func recordSample(context.Context, string)                          {}

// fenceOthers has nothing to do, since canFenceOthers is false.
func fenceOthers() {}
