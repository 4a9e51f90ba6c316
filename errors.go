package lathe

import "fmt"

// An InternalError is a bug in Lathe, as opposed to a fault in its input.
type InternalError struct {
	Pass string
	// Function is the function that was being compiled, or "".
	Function string
	// Cause is the panic's value, or the check that failed.
	Cause error
	// Stack is the goroutine's stack at a panic.
	Stack []byte
}

func (e *InternalError) Error() string {
	where := e.Pass
	if e.Function != "" {
		where += " of @" + e.Function
	}
	return fmt.Sprintf("internal error: in %s: %v", where, e.Cause)
}

// Unwrap returns the cause.
func (e *InternalError) Unwrap() error { return e.Cause }
