package abi

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Call selects a call instruction.
func (l *Lowerer) Call(call *ir.Instruction) {
	switch {
	case call == l.caller.made:
		// A return that only this call led to may still name its result.
		l.Result(l.NewVReg(mc.I64))
	case call.Intrinsic() != ir.NotIntrinsic:
		l.target.Intrinsic(call)
	case call.Callee().Kind() == ir.KindInlineAsm:
		l.target.InlineAsm(call)
	case call.TailKind() == ir.MustTail:
		l.Refuse("this musttail call cannot be made a tail call")
	default:
		op, operands := l.caller.prepare(call)
		l.caller.receiveResults(call, op, mir.Call|l.caller.tracking(call), operands)
	}
}

// caller passes the arguments of one call after another, and receives the results.
type caller struct {
	sel      *isel.Selector
	target   Target
	special  SpecialPlaces
	machine  *Machine
	fn       *function
	placer   *placer
	transfer *transfer
	slots    *Slots
	parts    *Parts
	copier   *Copier

	// call is the Assigner that placed args, the arguments of the latest call.
	call Assigner
	args []Piece
	// assigned is the memory of args, unless that call is plain.
	assigned []Piece
	// plain is the placement of the latest call that was prepared, or nil.
	plain      *placement
	placements placements
	// made is the latest call that was emitted as part of the terminator after it, and so must not be emitted again.
	made *ir.Instruction
}

// assignArguments puts the places of a call's arguments in c.args.
func (c *caller) assignArguments(call *ir.Instruction) *Assigner {
	a := &c.call
	if !c.placer.start(a, call.CallConv(), call.FunctionType()) {
		c.sel.Refuse("the calling convention %s is not supported", call.CallConv())
	}
	if bundles := call.Bundles(); len(bundles) > 0 {
		c.sel.Refuse("the operand bundle %q is not supported", bundles[0].Tag)
	}
	var declared []*ir.AttributeSet
	if callee := call.CalledFunction(); callee != nil {
		declared = callee.Attributes.Params()
	}
	c.assigned = c.assigned[:0]
	for i := range call.NumArgs() {
		attributes := call.Attributes().Param(i)
		if i < len(declared) && declared[i] != attributes && placesArgument(declared[i]) && !placesArgument(attributes) {
			attributes = declared[i]
		}
		c.placer.assign(a, &c.assigned, i, call.Arg(i).Type(), attributes)
	}
	if c.args = c.assigned; a.StackSize > 0 {
		c.placer.checkArea(a)
	}
	return a
}

func placesArgument(attributes *ir.AttributeSet) bool {
	return attributes.Has(ir.AttrZExt) || attributes.Has(ir.AttrSExt) || attributes.Has(ir.AttrByVal) ||
		attributes.Has(ir.AttrNest) || attributes.Has(ir.AttrSRet)
}

// prepare stores the stack arguments, and returns the call's opcode and all its operands except the results.
func (c *caller) prepare(call *ir.Instruction) (op mc.Opcode, operands []mir.Operand) {
	var a *Assigner
	plain, frame := c.plainPlacement(call), &c.sel.Func.Frame
	if frame.HasCalls = true; plain != nil {
		a, c.args = &plain.assigner, plain.args
	} else {
		a = c.assignArguments(call)
		frame.ReturnsTwice = frame.ReturnsTwice || call.HasFnAttr(ir.AttrReturnsTwice)
	}
	area := c.placer.area(a)
	frame.OutgoingSize = max(frame.OutgoingSize, int32(area))
	if a.StackAlign > c.machine.StackAlign {
		frame.OutgoingAlign = max(frame.OutgoingAlign, uint32(a.StackAlign))
	}
	if plain == nil {
		c.copyArguments(call)
	}
	if a.StackSize > 0 {
		c.storeArguments(call, mir.Reserved(c.machine.StackPointer))
	}
	if global := call.Callee().AsGlobal(); global != nil && !global.IsThreadLocal() {
		op, operands = c.transfer.direct(global, global.Name(), false)
	} else {
		op, operands = c.target.IndirectCall(c.transfer.operands[:0], call.Callee())
	}
	if plain == nil {
		c.reportForbidden(call)
	}
	if c.fn.Function.HasSource {
		c.noteCall(call, false)
	}
	kept := a.Kept
	if plain == nil && savesNothing(call) {
		if kept, frame.CallsClobberAll = 0, true; call.Opcode() == ir.OpInvoke {
			c.sel.Refuse("an invoke of a function that preserves no register is not supported")
		}
	}
	operands = append(c.appendArguments(operands, call, a), c.sel.Func.NewClobbers(c.sel.Allocatable&^kept))
	if a.calleePops() {
		operands = append(operands, mir.Imm(int32(area)).With(mir.Implicit))
	}
	c.plain = plain
	return op, operands
}

// copyArguments makes the copies that are passed by address. That may take a call, so it comes before the stores.
func (c *caller) copyArguments(call *ir.Instruction) {
	for i := range c.args {
		if p := &c.args[i]; p.Copied != 0 {
			p.copy = c.copyArgument(JoinedPart(call.Arg(int(p.Owner)), p.Part), p)
		}
	}
}

// copyArgument returns the address of a temporary copy of an argument.
func (c *caller) copyArgument(v *ir.Value, p *Piece) mir.VReg {
	align := max(c.machine.StackAlign, p.Align, int64(p.Attributes.Int(ir.AttrAlign)))
	if p.Type.IsVector() {
		align = max(align, p.Copied)
	}
	c.slots.checkStackAlign(align)
	copied := c.target.AlignUp(mir.InSlot(c.slots.Temporary(round.Up(p.Copied, align)+align)), align)
	if address := mir.At(mir.Use(copied), 0); p.Attributes.Has(ir.AttrByVal) {
		c.copier.copyBytes(address, c.target.Address(v), p.Copied)
	} else {
		c.target.StoreValue(address, v)
	}
	return copied
}

// storeArguments writes the arguments that go on the stack, which starts at base.
func (c *caller) storeArguments(call *ir.Instruction, base mir.Operand) {
	for i := range c.args {
		if p := &c.args[i]; p.Place != InRegister {
			c.storeArgument(call, p, c.target.Offset(mir.At(base, 0), p.Offset))
		}
	}
}

func (c *caller) storeArgument(call *ir.Instruction, p *Piece, address mir.Address) {
	switch value := JoinedPart(call.Arg(int(p.Owner)), p.Part); {
	case p.Copied != 0:
		c.target.Store(address, mc.I64, isel.Register(p.copy, mc.I64))
	case p.Place == ByValue:
		c.copier.copyBytes(address, c.target.Address(value), p.Size)
	case value.IsUndefOrPoison():
	case isel.IsInteger(p.Type) && p.Packed && p.Size < 4:
		c.target.Store(address, IntegerOfSize(p.Size), isel.Register(c.parts.extended(value, p.Attributes), IntegerOfSize(p.Size)))
	case isel.IsInteger(p.Type) && p.Type.Bits() < 32:
		c.target.Store(address, mc.I32, isel.Register(c.parts.extended(value, p.Attributes), mc.I32))
	default:
		c.target.StoreValue(address, value)
	}
}

// appendArguments appends a use for each argument that goes in a register.
func (c *caller) appendArguments(operands []mir.Operand, call *ir.Instruction, a *Assigner) []mir.Operand {
	for i := range c.args {
		p := &c.args[i]
		switch value := JoinedPart(call.Arg(int(p.Owner)), p.Part); {
		case p.Place != InRegister:
		case p.Copied != 0:
			operands = append(operands, PassIn(p.Unit, p.copy))
		case !value.IsUndefOrPoison() || value.Type() == ir.I1:
			operands = append(operands, PassIn(p.Unit, c.parts.extended(value, p.Attributes)))
			if a.Variadic && a.Positional && slices.Contains(a.VectorUnits, p.Unit) {
				// A variadic callee may look for a float in either register.
				bits := c.sel.Must(c.sel.OpFor(ir.OpBitCast), mc.I64, isel.Register(c.target.Passed(value), mc.F64))
				operands = append(operands, PassIn(a.IntegerUnits[slices.Index(a.VectorUnits, p.Unit)], bits))
			}
		}
	}
	if unit, ok := a.VectorCount.Get(); ok && a.Variadic {
		operands = append(operands, PassIn(unit, c.target.Number(int64(a.Vectors), mc.I32)))
	}
	return operands
}

// receiveResults emits an instruction with those operands, which also defines the results of call.
func (c *caller) receiveResults(call *ir.Instruction, op mc.Opcode, flags mir.InstFlags, operands []mir.Operand) {
	var results []Piece
	if c.plain != nil && c.plain.signature == call.FunctionType() && c.plain.cc == call.CallConv() {
		results = c.plain.results
	} else {
		results = c.placer.assignResults(call.Type(), call.CallConv())
	}
	first := len(operands)
	for i := range results {
		if p := &results[i]; p.Place == InRegister {
			operands = append(operands, mir.Def(c.sel.NewVReg(p.Type)).In(p.Unit).With(mir.Implicit))
		}
	}
	c.transfer.emit(op, flags, operands)
	defs := operands[first:]
	for i := range results {
		if p := &results[i]; p.Special {
			c.special.ReceiveSpecial(call.AsValue(), p, nil)
		} else {
			c.parts.Receive(call.AsValue(), p, defs[0].VReg(), c.parts.isExtendedBoolean(call.AsValue(), call.HasReturnAttr))
			defs = defs[1:]
		}
	}
}

// reportForbidden gives the error or warning that a callee asks for.
func (c *caller) reportForbidden(call *ir.Instruction) {
	const format = "call to %s marked %q: %s"
	attributes := calleeAttributes(call)
	if note, ok := attributes.Lookup(dontCallError); ok {
		c.sel.RefuseAt(call, format, ir.QuoteName(call.Callee().Name()), dontCallError, note)
	} else if note, ok := attributes.Lookup(dontCallWarning); ok {
		c.fn.Function.Warn(call.Errorf(format, ir.QuoteName(call.Callee().Name()), dontCallWarning, note))
	}
}

// tracking returns the flag for an indirect call that is exempt from branch protection, or zero.
func (c *caller) tracking(call *ir.Instruction) mir.InstFlags {
	if c.fn.Function.Module.BranchProtection && call.HasFnAttr(ir.AttrNoCfCheck) && call.Callee().AsGlobal() == nil {
		return mir.Untracked
	}
	return 0
}
