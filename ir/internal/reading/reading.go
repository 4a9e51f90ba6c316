// Package reading holds what the text and bitcode readers both do: leaving off at the first fault,
// and taking apart what neither form spells as the IR holds it.
package reading

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/ir"
)

// MaxAttachments is the most pieces of metadata that a reader attaches to one instruction. They are kept in a list.
const MaxAttachments = 1000

// A Fault is the value of a panic that bad input causes.
type Fault interface{ Explain() *ir.Error }

type explained struct{ err *ir.Error }

func (e explained) Explain() *ir.Error { return e.err }

// Fail unwinds to the nearest [Catch].
func Fail(err *ir.Error) { panic(explained{err}) }

// Catch, when it is deferred, stores the error of a [Fault]. Any other panic is a bug, and goes on.
func Catch(err *error) {
	if r := recover(); r != nil {
		fault, ok := r.(Fault)
		if !ok {
			panic(r)
		}
		*err = fault.Explain()
	}
}

// InFunction makes an error from [Catch], which may be nil, name the function that it is in.
func InFunction(fn *ir.Function, err error) error {
	if located, ok := errors.AsType[*ir.Error](err); ok && fn.Name() != "" {
		located.Message = fmt.Sprintf("in @%s: %s", ir.QuoteName(fn.Name()), located.Message)
	}
	return err
}

// Pop cuts a stack down to base, and returns what was above it. That is valid until the next push.
func Pop[T any](stack *[]T, base int) []T {
	top := (*stack)[base:]
	*stack = (*stack)[:base]
	return top
}

// AppendMask appends the lanes that a shufflevector's mask operand picks, with -1 for poison.
func AppendMask(mask []int32, v *ir.Value) ([]int32, error) {
	const complaint = "the mask of a shufflevector must be a constant vector of i32"
	c := v.AsConstant()
	if c == nil || c.Kind() == ir.KindExpr || !v.Type().IsVector() || v.Type().Elem() != ir.I32 {
		return nil, errors.New(complaint)
	}
	for i := range v.Type().Len() {
		var lane int64
		var ok bool
		if c.Kind() == ir.KindData { // Element would allocate
			lane, ok = int64(int32(binary.LittleEndian.Uint32(c.Data()[4*i:]))), true
		} else if c.Element(i).IsUndefOrPoison() {
			mask = append(mask, -1)
			continue
		} else {
			lane, ok = c.Element(i).IntValue()
		}
		if !ok || lane < 0 {
			return nil, errors.New(complaint + " that are not negative")
		}
		mask = append(mask, int32(lane))
	}
	return mask, nil
}
