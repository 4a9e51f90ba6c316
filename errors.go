package lathe

import (
	"context"
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/ir"
)

// classify marks an error about m as unsupported if m is valid IR. That is decided here, once, so that no pass can
// get it wrong, and it costs nothing unless the compile has failed.
func classify(ctx context.Context, m *ir.Module, err error) error {
	if refusal, ok := errors.AsType[*ir.Error](err); ok && ctx.Err() == nil && m.Verify() == nil {
		refusal.Unsupported = true
	}
	return err
}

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
