package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
)

// isPlain reports whether a piece's place holds its own bits, where a debugger can read them.
func (p *Piece) isPlain() bool { return !p.Special && p.Copied == 0 && p.Place != ByValue }

// noteParameters tells debug information where the parameters arrive.
func (e *Entry) noteParameters() {
	fn := e.fn.Function
	for i := range e.params {
		if p := &e.params[i]; p.isPlain() && (p.Place == InRegister || !e.argumentsChange) {
			for holder := range e.parts.Holders(e.sel.Body.Arg(int(p.Owner)), p) {
				fn.Parameters = append(fn.Parameters, machine.Passed{Value: holder, Type: p.Type, Unit: p.Unit, OnStack: p.Place == OnStack, Offset: p.Offset})
			}
		}
	}
}

// noteCall tells debug information of a call whose arguments are in c.args.
func (c *caller) noteCall(call *ir.Instruction, isTail bool) {
	fn := c.fn.Function
	start := int32(len(fn.Arguments))
	for i := range c.args {
		if p := &c.args[i]; p.isPlain() && p.Place == InRegister {
			fn.Arguments = append(fn.Arguments, machine.Passed{Value: JoinedPart(call.Arg(int(p.Owner)), p.Part), Type: p.Type, Unit: p.Unit})
		}
	}
	fn.Calls = append(fn.Calls, machine.Call{
		Origin: int32(c.sel.Root.ID()) + 1, IsTail: isTail, Callee: call.Callee().AsGlobal(), Arguments: mir.Span{Start: start, End: int32(len(fn.Arguments))},
	})
}
