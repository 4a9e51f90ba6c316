// Package abi lowers what a calling convention decides: the stack frame, parameters, calls, returns, tail calls,
// exceptions and the stack protector. It also expands the memory intrinsics, which byval arguments need too.
//
// A target's lowering embeds [Lowerer] and implements [Target], which places arguments and emits the few
// instructions needed here. For each function the target calls Begin, selects the blocks, calls Entry.Emit at the end of
// the entry block, and then Finish.
package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// WordSize is the bytes in a pointer, and the least that an argument takes on the stack.
const WordSize = 8

// Target is what lowering needs from a machine.
type Target interface {
	Conventions
	Values
	Transfers
	isel.AddressMaker
	// Trap emits an instruction that stops the program.
	Trap()
}

// Conventions says where arguments and results go.
type Conventions interface {
	// Convention returns nil for a convention that is not supported.
	Convention(cc ir.CallConv, variadic bool) *Convention
	// PlaceArgument places all the pieces of the next argument, whose type is typ. A byval argument is one
	// piece that comes with its Place, Size and Align, and needs an Offset, or Copied and a new Place. For a scalar
	// it may read only the attributes that are notable.
	PlaceArgument(a *Assigner, pieces []Piece, typ *ir.Type)
	// PlaceResult places all the pieces of a result, and reports whether there were registers for them.
	PlaceResult(cc ir.CallConv, pieces []Piece) bool
}

// Values emits the instructions that move data.
type Values interface {
	// Address returns the best addressing mode for a pointer. Offset must be able to add to it.
	Address(pointer *ir.Value) mir.Address
	// Offset returns the address that lies some bytes after another.
	Offset(address mir.Address, bytes int64) mir.Address
	// Pointer emits one instruction that puts an address in a register. If the address is the start of a slot, that
	// instruction must be all that is emitted, and must be rematerialisable.
	Pointer(address mir.Address) mir.VReg
	// AlignUp rounds a slot's address, or a register, up to a power of two.
	AlignUp(base mir.Operand, align int64) mir.VReg
	// Load and Store move a value of a type that has registers. A load from a slot is one instruction.
	Load(from mir.Address, typ mc.Type) mir.VReg
	Store(to mir.Address, typ mc.Type, value isel.Arg)
	// StoreValue stores a value of any legal type.
	StoreValue(to mir.Address, v *ir.Value)
	// StoreNumber stores the low bits of a number.
	StoreNumber(to mir.Address, typ mc.Type, number int64)

	// Number returns a floating register that holds a number.
	Number(number int64, typ mc.Type) mir.VReg
	// DirectAddress returns a floating register that holds an address, or zero if the address is not at a fixed
	// distance from the code.
	DirectAddress(address isel.ConstantAddress) mir.VReg
	// GOTEntry returns a floating register that is loaded from a global's entry in the GOT.
	GOTEntry(global *ir.Global) mir.VReg
	// Passed is like Selector.Reg for a value that is only moved to a fixed place, and so is not worth hoisting out of
	// a loop.
	Passed(v *ir.Value) mir.VReg
	// Extend widens an integer to at least 32 bits.
	Extend(v *ir.Value, signed bool) mir.VReg
	// LowBit clears all but the lowest bit.
	LowBit(reg mir.VReg) mir.VReg
	// RepeatByte returns an i64 or a vector that has x in every byte.
	RepeatByte(x *ir.Value, typ mc.Type) mir.VReg
	// WidestMove is the most bytes that one load or store of an inline copy should move.
	WidestMove() int64
}

// Transfers chooses the instructions that pass control. Those that return an opcode append its explicit
// operands to the given ones, and emit only what must come before it.
type Transfers interface {
	// DirectCall calls or, with tail, jumps to a symbol.
	DirectCall(operands []mir.Operand, callee mir.Ref, access linkage.Access, tail bool) (mc.Opcode, []mir.Operand)
	// IndirectCall calls through a pointer.
	IndirectCall(operands []mir.Operand, callee *ir.Value) (mc.Opcode, []mir.Operand)
	// IndirectTailCall jumps through a pointer, in a register that neither the epilogue nor an argument needs.
	IndirectTailCall(operands []mir.Operand, callee *ir.Value, a *Assigner) (mc.Opcode, []mir.Operand)
	// Return returns, and takes that many bytes of arguments off the stack.
	Return(operands []mir.Operand, popped int64) (mc.Opcode, []mir.Operand)

	// Branch, Switch and IndirectBranch select those terminators.
	Branch(inst *ir.Instruction)
	Switch(inst *ir.Instruction)
	IndirectBranch(inst *ir.Instruction)
	// Intrinsic selects a call of an intrinsic.
	Intrinsic(call *ir.Instruction)
	// InlineAsm selects a call of inline assembly. For an invoke, it ends with a Call that is a Terminator.
	InlineAsm(call *ir.Instruction)
	// SaveVariadic stores the definitions of the unnamed argument registers in Entry.SaveArea.
	SaveVariadic(defs []mir.Operand)

	// LoadGuard loads the stack protector's value.
	LoadGuard() mir.VReg
	// CheckGuard ends the block with a branch on whether memory still holds that value.
	CheckGuard(kept mir.Address, smashed, intact isel.Exit, probability float32)
}

// SpecialPlaces must also be implemented by a Target that marks pieces Special.
type SpecialPlaces interface {
	// ReceiveSpecial defines one piece of a parameter, which is in memory, or of a result if from is nil.
	ReceiveSpecial(whole *ir.Value, p *Piece, from *mir.Address)
	// ReturnSpecial puts one piece of the result in its place. The last piece comes first.
	ReturnSpecial(part *ir.Value, p *Piece)
}

// Machine holds the facts about a target that are not code.
type Machine struct {
	StackPointer mc.Reg
	// StackAlign is the alignment of the stack pointer at a call.
	StackAlign int64
	// ReturnAddressSize is the bytes that a call pushes.
	ReturnAddressSize int64
	// MaxOffset bounds the stack arguments, and the alignment of anything on the stack.
	MaxOffset int64
	// PairsMoves says that two neighbouring loads, or two stores, can become one instruction.
	PairsMoves bool
	// Exception and Selector are the units in which a landing pad receives the exception and its selector.
	Exception, Selector mir.Unit
	// ExtendsResults says that callers count on zeroext and signext of a result, as they do on macOS for every processor.
	ExtendsResults bool
	// ExtendsBooleans says that an i1 is passed and returned as a byte that is 0 or 1, unless it is signext.
	ExtendsBooleans bool
	// Classes has every allocatable unit, and FramedClasses leaves out the frame pointer.
	Classes, FramedClasses []mir.ClassInfo
}

// Lowerer lowers one function after another, and keeps its memory between them. It hands each job to one of its parts.
type Lowerer struct {
	isel.Selector
	Machine   Machine
	Constants isel.Constants
	function

	Slots   Slots
	Parts   Parts
	Library Library
	Copier  Copier
	Joiner  Joiner
	Entry   Entry
	Exits   Exits

	target     Target
	requests   requestCache
	placer     placer
	transfer   transfer
	protector  protector
	caller     caller
	exceptions exceptions
}

// function is what is known of the function as a whole before any of it is selected.
type function struct {
	Function   *machine.Function
	Signatures legalize.Signatures
	// NoImplicitFloat forbids vector registers for work that the IR does on integers.
	NoImplicitFloat bool

	asked *requests
}

// Init prepares l for a target. It must not be copied afterwards. Each part uses only those that are set up before it.
func (l *Lowerer) Init(selection isel.Target, target Target, m Machine) {
	l.Selector.Init(selection)
	l.target, l.Machine = target, m
	sel, fn, facts := &l.Selector, &l.function, &l.Machine
	special, _ := target.(SpecialPlaces)

	l.requests = requestCache{bySet: map[*ir.AttributeSet]*requests{}}
	l.Joiner = Joiner{sel: sel}
	l.placer = placer{sel: sel, target: target, machine: facts, fn: fn}
	l.transfer = transfer{sel: sel, target: target}
	l.Slots = Slots{sel: sel, target: target, machine: facts}
	l.Parts = Parts{sel: sel, target: target, machine: facts, fn: fn}
	l.Library = Library{sel: sel, target: target, placer: &l.placer, transfer: &l.transfer}
	l.Copier = Copier{sel: sel, target: target, machine: facts, fn: fn, library: &l.Library}
	l.protector = protector{sel: sel, target: target, slots: &l.Slots, library: &l.Library}
	l.Entry = Entry{
		sel: sel, target: target, special: special, fn: fn,
		placer: &l.placer, slots: &l.Slots, parts: &l.Parts, protector: &l.protector, constants: &l.Constants,
	}
	l.caller = caller{
		sel: sel, target: target, special: special, machine: facts, fn: fn,
		placer: &l.placer, transfer: &l.transfer, slots: &l.Slots, parts: &l.Parts, copier: &l.Copier,
	}
	l.Exits = Exits{
		sel: sel, target: target, special: special, machine: facts, fn: fn, placer: &l.placer,
		transfer: &l.transfer, slots: &l.Slots, parts: &l.Parts, protector: &l.protector, entry: &l.Entry, caller: &l.caller,
	}
	l.exceptions = exceptions{
		sel: sel, target: target, machine: facts,
		placer: &l.placer, transfer: &l.transfer, library: &l.Library, protector: &l.protector, caller: &l.caller,
	}
}

// Begin starts to select fn into fn.Code. It and all that follows may panic with a refusal: see isel.Recover.
func (l *Lowerer) Begin(fn *machine.Function, layout *ir.DataLayout) {
	fn.Code.Reset()
	fn.Parameters, fn.Arguments, fn.Calls = fn.Parameters[:0], fn.Arguments[:0], fn.Calls[:0]
	l.Layout, l.Linkage, l.Quick = layout, fn.Module.Policy, fn.HasAttribute(ir.AttrOptNone)
	l.Selector.Begin(fn.Body, fn.BodyGraph, &fn.Code, fn.Features)
	l.Constants.Begin(&l.Selector)
	l.caller.placements.begin(l.Linkage.System, fn.Features)
	header := fn.Body.Function()
	l.function = function{Function: fn, Signatures: fn.Legal.Signatures}
	l.Entry.incoming, l.caller.made, l.Joiner.joinedUpTo = incoming{}, nil, nil
	l.Library.convention = l.target.Convention(ir.CallConvC, false)
	l.Slots.begin()
	l.Func.Classes, l.Root = l.Machine.Classes, l.Body.Entry().First()
	if !l.placer.start(&l.Entry.Parameters, header.CallConv, header.FunctionType()) {
		l.RefuseFunction("the calling convention %s is not supported", header.CallConv)
	}
	l.asked = l.requests.in(header.Attributes.Fn())
	l.NoJumpTables, l.NoImplicitFloat = l.asked.noJumpTables, fn.HasAttribute(ir.AttrNoImplicitFloat)
	l.Entry.assignParameters(header)
	l.Slots.assignAllocas()
	l.Slots.reserveStackGuard()
}

// Finish settles what the frame needs, now that all the code is known, and completes the machine IR.
func (l *Lowerer) Finish() {
	l.PlaceOtherLabels()
	l.settleFrame()
	l.Selector.Finish()
	l.Constants.End()
	l.function = function{}
}

// Terminator selects the Root, which ends its block.
func (l *Lowerer) Terminator() {
	switch inst := l.Root; inst.Opcode() {
	case ir.OpBr:
		l.target.Branch(inst)
	case ir.OpSwitch:
		l.target.Switch(inst)
	case ir.OpIndirectBr:
		l.target.IndirectBranch(inst)
	case ir.OpCallBr:
		l.target.InlineAsm(inst)
	case ir.OpRet:
		l.Exits.ret(inst)
	case ir.OpInvoke:
		l.exceptions.invoke(inst)
	case ir.OpResume:
		l.exceptions.resume(inst)
	case ir.OpUnreachable:
		l.unreachable(inst)
	default:
		l.Refuse("%s is not supported on this target", inst.Opcode())
	}
}

// ScalarConstant returns a register for a constant integer or pointer, which is rematerialised at its uses if one
// instruction makes it.
func (l *Lowerer) ScalarConstant(v *ir.Value, typ mc.Type) mir.VReg {
	if v.Kind() == ir.KindInt {
		number, _ := v.UintValue()
		return l.target.Number(int64(number), typ)
	}
	address := l.Constants.Evaluate(v)
	if address.Plus.Global == nil {
		return l.target.Number(address.Addend, typ)
	}
	if reg := l.target.DirectAddress(address); reg != 0 {
		return reg
	}
	if address.Addend == 0 && !address.Plus.Global.IsThreadLocal() {
		return l.target.GOTEntry(address.Plus.Global)
	}
	return l.Constants.AtEntry(address)
}

// Lowering returns the code for an intrinsic that is the same on every target, or nil.
func Lowering(callee *ir.Function) func(*Lowerer, *ir.Instruction) {
	switch legalize.InternalOf(callee) {
	case legalize.ReadPart:
		// The maker of the whole defines its parts.
		return func(l *Lowerer, call *ir.Instruction) {
			if l.Wanted(call.AsValue()) {
				l.Want(call.Arg(0))
			}
		}
	case legalize.JoinParts:
		return func(*Lowerer, *ir.Instruction) {}
	case legalize.ResultAddress:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.Entry.hiddenResult) }
	}
	switch callee.Intrinsic() {
	case ir.IntrinsicLifetimeStart:
		return func(l *Lowerer, call *ir.Instruction) { l.Slots.markLifetime(call, mir.OpLifetimeStart) }
	case ir.IntrinsicLifetimeEnd:
		return func(l *Lowerer, call *ir.Instruction) { l.Slots.markLifetime(call, mir.OpLifetimeEnd) }
	case ir.IntrinsicEHUnwindInit:
		return func(l *Lowerer, _ *ir.Instruction) {
			l.EmitRaw(mir.OpNop, mir.Call, l.Func.NewClobbers(l.Library.convention.Saved))
		}
	case ir.IntrinsicEHTypeIDFor:
		return func(l *Lowerer, call *ir.Instruction) { l.exceptions.typeID(call) }
	case ir.IntrinsicMemcpy, ir.IntrinsicMemcpyInline:
		return func(l *Lowerer, call *ir.Instruction) { l.Copier.memcpy(call) }
	case ir.IntrinsicMemmove:
		return func(l *Lowerer, call *ir.Instruction) { l.Copier.memmove(call) }
	case ir.IntrinsicMemset, ir.IntrinsicMemsetInline:
		return func(l *Lowerer, call *ir.Instruction) { l.Copier.memset(call) }
	}
	return nil
}
