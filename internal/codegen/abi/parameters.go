package abi

import (
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Entry places the function's parameters before any block is selected, and receives them once all have been.
type Entry struct {
	sel       *isel.Selector
	target    Target
	special   SpecialPlaces
	fn        *function
	placer    *placer
	slots     *Slots
	parts     *Parts
	protector *protector
	constants *isel.Constants

	incoming
	params   []Piece
	operands []mir.Operand
}

// incoming is what an Entry knows of one function, besides the pieces of its parameters.
type incoming struct {
	// Parameters is the Assigner that placed the named parameters. It has the function's convention.
	Parameters Assigner
	// SaveArea is set by the target when it selects va_start.
	SaveArea table.Optional[mir.SlotID]

	// structResult is the sret parameter.
	structResult *ir.Value
	// hiddenResult points to a result that is too large for registers, and arrives in hiddenUnit.
	hiddenResult mir.VReg
	hiddenUnit   mir.Unit
	// forwarded holds the argument registers that a variadic musttail call must pass on unchanged.
	forwarded []mir.Operand
	// argumentsChange says that a tail call writes over the stack arguments.
	argumentsChange bool
}

func (e *Entry) assignParameters(fn *ir.Function) {
	a := &e.Parameters
	if e.fn.Signatures.ReturnsInMemory(fn.FunctionType(), fn.CallConv) {
		e.params = append(e.params[:0], Piece{Type: mc.I64, StructResult: true})
		e.target.PlaceArgument(a, e.params, ir.Ptr)
		e.hiddenResult, e.hiddenUnit = e.sel.NewVReg(mc.I64), e.params[0].Unit
	}
	e.params = e.params[:0]
	for i, arg := range e.sel.Body.Args() {
		attributes := fn.Attributes.Param(i)
		e.placer.assign(a, &e.params, i, arg.Type(), attributes)
		if attributes.Has(ir.AttrSRet) {
			e.structResult = arg.AsValue()
		}
		if attributes.Has(ir.AttrByVal) && e.params[len(e.params)-1].Place == ByValue {
			e.slots.byValue[arg.ID()] = table.Some(e.slots.incoming(&e.params[len(e.params)-1]))
		}
	}
	e.placer.checkArea(a)
}

// Emit emits the start of the entry block. It runs after all other code is selected, so it knows which
// parameters are used.
func (e *Entry) Emit() {
	e.sel.Connect()
	received := append(e.operands[:0], e.forwarded...)
	if e.hiddenResult != 0 {
		received = append(received, mir.Def(e.hiddenResult).In(e.hiddenUnit))
	}
	first := len(received)
	for i := range e.params {
		if p := &e.params[i]; p.Place == InRegister && e.sel.Wanted(e.sel.Body.Arg(int(p.Owner))) {
			received = append(received, mir.Def(e.sel.NewVReg(p.Carried())).In(p.Unit))
		}
	}
	named := len(received)
	if e.SaveArea.IsSome() && e.forwarded == nil {
		received = append(received, e.unnamedRegisters()...)
	}
	e.sel.EmitRaw(mir.OpReceive, 0, received...)
	if e.SaveArea.IsSome() {
		e.target.SaveVariadic(append(e.forwarded, received[named:]...))
	}
	defs := received[first:]
	for i := range e.params {
		p := &e.params[i]
		arg := e.sel.Body.Arg(int(p.Owner))
		if !e.sel.Wanted(arg) {
			continue
		}
		var reg mir.VReg
		if p.Place == InRegister {
			reg, defs = defs[0].VReg(), defs[1:]
		}
		e.receiveParameter(arg, p, reg)
	}
	e.operands = received
	if e.fn.Function.HasSource {
		e.noteParameters()
	}
	e.protector.set()
	e.constants.DefineAtEntry(e.target)
}

// receiveParameter defines one piece of a parameter, which came in reg or else on the stack.
func (e *Entry) receiveParameter(arg *ir.Value, p *Piece, reg mir.VReg) {
	if p.Place == ByValue {
		e.sel.Define(arg, e.slots.Pointer(e.slots.Of(arg)))
		return
	}
	var source mir.Address
	if p.Place == OnStack {
		if source = mir.StartOf(e.slots.incoming(p)); !p.Special || p.Copied != 0 {
			reg = e.target.Load(source, p.Carried())
			if !e.argumentsChange && p.Carried().Bits() >= 32 {
				e.sel.Remakable()
			}
		}
	}
	if p.Copied != 0 && !p.Attributes.Has(ir.AttrByVal) {
		if source = mir.At(mir.Use(reg), 0); !p.Special {
			reg = e.target.Load(source, p.Type)
		}
	}
	if p.Special {
		from := source // only this copy escapes
		e.special.ReceiveSpecial(arg, p, &from)
	} else {
		e.parts.Receive(arg, p, reg, e.parts.isExtendedBoolean(arg, p.Attributes.Has))
	}
}

// unnamedRegisters returns a definition for each argument register that the named parameters leave.
func (e *Entry) unnamedRegisters() (defs []mir.Operand) {
	named := &e.Parameters
	for _, unit := range named.IntegerUnits[min(named.Integers, len(named.IntegerUnits)):] {
		defs = append(defs, mir.Def(e.sel.NewVReg(mc.I64)).In(unit))
	}
	for i := named.Vectors; i < len(named.VectorUnits) && !named.Positional && !e.fn.NoImplicitFloat; i++ {
		defs = append(defs, mir.Def(e.sel.NewVReg(mc.F64.WithLanes(2))).In(named.VectorUnits[i]))
	}
	return defs
}

// forwardVariadicRegisters passes the unnamed argument registers, and their count, on to a musttail call.
func (e *Entry) forwardVariadicRegisters(operands []mir.Operand) []mir.Operand {
	if e.forwarded == nil {
		e.forwarded = e.unnamedRegisters()
		if unit, ok := e.Parameters.VectorCount.Get(); ok {
			e.forwarded = append(e.forwarded, mir.Def(e.sel.NewVReg(mc.I32)).In(unit))
		}
	}
	for _, def := range e.forwarded {
		operands = append(operands, PassIn(def.Unit, def.VReg()))
	}
	return operands
}
