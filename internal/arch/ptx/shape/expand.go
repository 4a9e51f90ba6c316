package shape

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/libdevice"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
)

// maxInlineTransfer is the most bytes that are copied or filled without a loop.
const maxInlineTransfer = 128

// Expand rewrites what the legaliser would lose or get wrong: reflection, approximate maths, short
// copies, NVVM's own loads and atomics, volatile vectors, variadic calls and byval parameters.
func (s *Shaper) Expand(answers libdevice.Answers) error {
	answers.Fold(s.body)
	s.volatileHalves = s.volatileHalves[:0]
	for _, inst := range s.collect(s.isWholeVolatile) {
		s.expandVolatile(inst)
	}
	for _, inst := range s.collect(needsExpansion) {
		s.b.SetInsertBefore(inst)
		if name := libdevice.FunctionFor(inst); name != "" {
			err := inst.Errorf("this operation needs %s, from NVIDIA's libdevice", name)
			err.Note = "pass --link with the path of libdevice.10.bc"
			return err
		}
		if inst.Opcode() == ir.OpLoad {
			inst.SetOperand(0, s.b.AddrSpaceCast(inst.Pointer(), machine.ReadOnly.Pointer()))
		} else if inst.Opcode() == ir.OpCall {
			s.expandCall(inst)
		}
	}
	for i, arg := range s.body.Args() {
		if arg.Attributes().Has(ir.AttrByVal) && arg.HasUses() {
			s.receiveByValue(&arg.Value, s.signature.Param(i), s.signature.IsGridConstant(i))
		}
	}
	return nil
}

func needsExpansion(inst *ir.Instruction) bool {
	switch inst.Opcode() {
	case ir.OpLoad:
		return machine.SpaceOf(inst.Pointer()) == machine.Global && inst.HasMetadata("invariant.load")
	case ir.OpCall, ir.OpFRem:
		return true
	}
	return false
}

func (s *Shaper) expandCall(call *ir.Instruction) {
	switch id := call.Intrinsic(); id {
	case ir.NotIntrinsic:
		if call.FunctionType().IsVariadic() && call.Callee().AsInlineAsm() == nil {
			s.packVariadic(call)
		}
	case ir.IntrinsicMemcpy, ir.IntrinsicMemcpyInline, ir.IntrinsicMemmove, ir.IntrinsicMemset, ir.IntrinsicMemsetInline:
		s.expandTransfer(call)
	case ir.IntrinsicVACopy:
		s.b.Store(s.b.Load(ir.Ptr, call.Arg(1)), call.Arg(0))
		call.Erase()
	case ir.IntrinsicOther:
		s.expandNVVM(call)
	default:
		if name := libdevice.Approximation(call); name != "" {
			if id != ir.IntrinsicTanh && machine.FlushesSubnormals(s.body.Function()) {
				name = strings.Replace(name, ".approx", ".approx.ftz", 1)
			}
			call.SetCallee(ir.NewFunction(name, call.FunctionType()).AsValue())
		}
	}
}

func argumentAlign(call *ir.Instruction, i int) int {
	attribute, _ := call.ParamAttr(i, ir.AttrAlign)
	return max(int(attribute.Int), 1)
}

// expandTransfer makes words of a short copy or fill. They are joined into vectors later.
func (s *Shaper) expandTransfer(call *ir.Instruction) {
	size, known := call.Arg(2).UintValue()
	if !known || size > maxInlineTransfer || !call.Arg(3).IsZero() {
		return
	}
	target, source := call.Arg(0), call.Arg(1)
	targetAlign := max(argumentAlign(call, 0), target.PointerAlignment(s.layout))
	sourceAlign := targetAlign
	if source.Type().IsPointer() {
		sourceAlign = max(argumentAlign(call, 1), source.PointerAlignment(s.layout))
	}
	pieces := chunks(int64(size), min(targetAlign, sourceAlign, 4))
	s.values = s.values[:0]
	for offset, t := range pieces {
		v := source
		if source.Type().IsPointer() {
			v = s.b.AlignedLoad(t, s.b.PtrAdd(source, offset), alignAt(sourceAlign, offset))
		} else if fill, ok := source.UintValue(); ok {
			v = ir.ConstInt(t, int64(fill*0x01010101))
		} else if t != ir.I8 {
			v = s.b.Mul(s.b.ZExt(source, t), ir.ConstInt(t, 0x01010101))
		}
		s.values = append(s.values, v)
	}
	values := s.values
	for offset := range pieces {
		s.b.AlignedStore(values[0], s.b.PtrAdd(target, offset), alignAt(targetAlign, offset))
		values = values[1:]
	}
	call.Erase()
}

// packVariadic puts a call's further arguments in a buffer, and passes its address in their place.
func (s *Shaper) packVariadic(call *ir.Instruction) {
	fixed := len(call.FunctionType().Params())
	var types []*ir.Type
	var values []*ir.Value
	for call.NumArgs() > fixed {
		v := call.Arg(fixed)
		if byValue, ok := call.ParamAttr(fixed+len(values), ir.AttrByVal); ok {
			v = s.b.Load(byValue.Type, v)
		}
		types, values = append(types, v.Type()), append(values, v)
		call.RemoveOperand(fixed)
	}
	layout := ir.StructType(types...)
	buffer := s.alloca(layout, 8)
	for i, v := range values {
		s.b.Store(v, s.b.StructGEP(layout, buffer, i))
	}
	callee, attributes := call.Callee(), call.Attributes()
	call.SetOperand(fixed, buffer)
	call.AddOperand(callee)
	params := attributes.Params()
	call.SetAttributes(ir.NewAttributeList(attributes.Fn(), attributes.Return(), slices.Clone(params[:min(fixed, len(params))])...))
}

// FetchArgument emits the code for a va_arg, whose list holds a pointer into such a buffer.
func (s *Shaper) FetchArgument(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	align := int64(s.layout.Align(t))
	next := b.Add(b.Load(ir.I64, list), b.Int(ir.I64, align-1))
	at := b.And(next, b.Int(ir.I64, -align))
	b.Store(b.Add(at, b.Int(ir.I64, s.layout.AllocSize(t))), list)
	return b.IntToPtr(at, ir.Ptr)
}

// receiveByValue reads a byval parameter where it is, if it can, and otherwise from local memory.
func (s *Shaper) receiveByValue(arg *ir.Value, slot machine.Slot, gridConstant bool) {
	s.b.SetInsertBefore(s.body.Entry().First())
	space, inPlace := machine.Param, gridConstant || s.isOnlyLoaded(arg)
	if !inPlace && !s.signature.Kernel {
		// To take the address of a function's parameter is to ask ptxas for a local copy.
		space, inPlace = machine.Local, true
	}
	own := s.b.AddrSpaceCast(arg, space.Pointer())
	v := s.b.AddrSpaceCast(own, arg.Type())
	if !inPlace {
		local := s.alloca(ir.ArrayType(int(slot.Size), ir.I8), slot.Align)
		for offset, t := range chunks(slot.Size, min(slot.Align, 4)) {
			align := alignAt(slot.Align, offset)
			s.b.AlignedStore(s.b.AlignedLoad(t, s.b.PtrAdd(own, offset), align), s.b.PtrAdd(local, offset), align)
		}
		v = local
	}
	arg.ReplaceUsesWithIf(v, func(use *ir.Use) bool { return use.User().AsValue() != own })
}

// isOnlyLoaded reports whether ld.param can serve every use of a pointer. Only a kernel can index.
func (s *Shaper) isOnlyLoaded(pointer *ir.Value) bool {
	for pending := []*ir.Value{pointer}; len(pending) > 0; pending = pending[1:] {
		for user := range pending[0].Users() {
			switch inst := user.AsInstruction(); {
			case inst.Opcode() == ir.OpLoad && isel.IsSimple(inst) && s.layout.StoreSize(inst.Type()) <= 32:
			case inst.Opcode() == ir.OpGetElementPtr && inst.Type().IsPointer():
				if _, constant := s.constantOffset(inst); !constant && !s.signature.Kernel {
					return false
				}
				pending = append(pending, inst.AsValue())
			default:
				return false
			}
		}
	}
	return true
}
