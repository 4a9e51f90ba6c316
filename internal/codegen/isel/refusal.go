package isel

import "github.com/lathe-ir/lathe/ir"

// refusal carries an error about the input out of any depth of lowering.
type refusal struct{ err error }

// Refuse stops the selection with an error at the Root.
func (s *Selector) Refuse(format string, args ...any) { s.RefuseAt(s.Root, format, args...) }

// RefuseAt stops the selection with an error at an instruction.
func (s *Selector) RefuseAt(inst *ir.Instruction, format string, args ...any) {
	panic(refusal{inst.Errorf(format, args...)})
}

// RefuseFunction stops the selection with an error at the function's header.
func (s *Selector) RefuseFunction(format string, args ...any) {
	panic(refusal{s.Body.Function().Errorf(format, args...)})
}

// Recover turns a refusal into *err. Whoever drives a Selector defers it.
func Recover(err *error) {
	switch caught := recover().(type) {
	case nil:
	case refusal:
		*err = caught.err
	default:
		panic(caught)
	}
}
