package gate

import "sync"

// addresses are those of the routines in assembly that have C's calling convention.
type addresses struct {
	callGo, enterOnSystemStack, handleSignal, doNothing uintptr
	// Only Windows has these.
	allowResumption, stopThread uintptr //nolint:unused // elsewhere
}

var routines = sync.OnceValue(func() (a addresses) {
	findRoutines(&a)
	return a
})

// CallbackRoutine returns the address of a C function, void(callback, words), that runs a [Callback]. Any
// stack and any thread may call it.
func CallbackRoutine() uintptr { return routines().callGo }

// EmptyRoutine returns the address of a C function that does nothing.
func EmptyRoutine() uintptr { return routines().doNothing }
