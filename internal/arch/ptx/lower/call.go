package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// The names of the variables around a call.
const (
	argumentPrefix = "%argument"
	returnedName   = "%returned"
)

// piece is one legal part of an argument or result, at its place in a slot.
type piece struct {
	typ    mc.Type
	offset int64
}

// piecesOf lays out the legal parts of a type. The list lasts until the next call.
func (l *Lowerer) piecesOf(t *ir.Type, slot machine.Slot) []piece {
	l.pieces = l.pieces[:0]
	l.addPieces(t, 0)
	end := int64(0)
	for _, p := range l.pieces {
		size := int64(p.typ.Bytes())
		if p.offset < end || p.offset+size > slot.Size || slot.Scalar == "" && (p.offset|int64(slot.Align))%size != 0 {
			l.refuse("a value of type %s cannot be passed or returned in PTX", t)
		}
		end = p.offset + size
	}
	return l.pieces
}

func (l *Lowerer) addPieces(t *ir.Type, offset int64) {
	switch {
	case t.IsStruct():
		for i, field := range t.Fields() {
			l.addPieces(field, offset+l.layout.FieldOffset(t, i))
		}
	case t.IsArray():
		for i := range t.Len() {
			l.addPieces(t.Elem(), offset+int64(i)*l.layout.AllocSize(t.Elem()))
		}
	default:
		for _, part := range l.options.Legalizer.Parts(t) {
			l.pieces = append(l.pieces, piece{l.machineType(part.Type), offset})
			offset += l.layout.StoreSize(part.Type)
		}
	}
}

func (l *Lowerer) paramAt(name string, p piece) *isel.Memory {
	return &isel.Memory{Address: inSpace(mir.Address{Disp: l.symbol(name, p.offset)}, machine.Param), Type: p.typ}
}

func (l *Lowerer) loadParam(name string, p piece) mir.VReg {
	if p.typ == mc.I1 {
		return l.resize(l.loadParam(name, piece{mc.I8, p.offset}), mc.I8, mc.I1, ir.OpZExt)
	}
	return l.EmitAt(paramLoads[sizeIndex(p.typ)], p.typ, l.paramAt(name, p))
}

func (l *Lowerer) storeParam(name string, p piece, reg mir.VReg) {
	if p.typ == mc.I1 {
		reg, p.typ = l.resize(reg, mc.I1, mc.I8, ir.OpZExt), mc.I8
	}
	l.EmitAt(paramStores[sizeIndex(p.typ)], 0, l.paramAt(name, p), mir.Use(reg))
}

// receive defines a value, or those of its parts that are read, from a slot.
func (l *Lowerer) receive(v *ir.Value, name string, slot machine.Slot) {
	pieces := l.piecesOf(v.Type(), slot)
	if parts := l.options.Legalizer.Parts(v.Type()); len(parts) == 1 && parts[0].Type == v.Type() {
		l.Define(v, l.loadParam(name, pieces[0]))
		return
	}
	for user := range v.Users() {
		if l.Wanted(user.AsValue()) {
			index, _ := user.Operand(1).IntValue()
			l.Define(user.AsValue(), l.loadParam(name, pieces[index]))
		}
	}
}

// defineParts gives registers to the parts of a result of illegal type.
func (l *Lowerer) defineParts(whole *ir.Value, regs ...mir.VReg) {
	for user := range whole.Users() {
		index, _ := user.Operand(1).IntValue()
		l.Define(user.AsValue(), regs[index])
	}
}

// send stores a value, or its parts, in a slot.
func (l *Lowerer) send(v *ir.Value, name string, slot machine.Slot, signed bool) {
	if machine.IsPieces(v) {
		for i, call := 0, v.AsInstruction(); i < call.NumArgs(); i += 2 {
			offset, _ := call.Arg(i).IntValue()
			l.storeParam(name, piece{l.typeOf(call.Arg(i + 1)), offset}, l.Reg(call.Arg(i+1)))
		}
		return
	}
	extension := ir.OpZExt
	if signed {
		extension = ir.OpSExt
	}
	for i, p := range l.piecesOf(v.Type(), slot) {
		part := v
		if legalize.InternalCall(v) == legalize.JoinParts {
			part = v.AsInstruction().Arg(i)
		}
		reg := l.Reg(part)
		if slot.Scalar != "" && p.typ.Bits() < 32 {
			reg, p.typ = l.resize(reg, p.typ, mc.I32, extension), mc.I32
		}
		l.storeParam(name, p, reg)
	}
}

func (l *Lowerer) receiveArguments() {
	for i, arg := range l.Body.Args() {
		switch name := machine.Numbered(machine.ParamPrefix, i); {
		case !l.Wanted(&arg.Value):
		case arg.Attributes().Has(ir.AttrByVal):
			l.Define(&arg.Value, l.Emit(isa.SET_B64, mc.I64, l.symbol(name, 0)))
		default:
			l.receive(&arg.Value, name, l.options.Signature.Param(i))
		}
	}
}

func (l *Lowerer) ret(inst *ir.Instruction) {
	if signature := l.options.Signature; inst.NumOperands() > 0 {
		l.send(inst.Operand(0), machine.ResultName, signature.Result(), signature.Attributes.Return().Has(ir.AttrSExt))
	}
	l.EmitRaw(isa.RET, mir.Terminator|mir.Exit, mir.Operand{})
}

func (l *Lowerer) call(call *ir.Instruction) {
	switch callee := call.Callee().AsFunction(); {
	case call.Callee().AsInlineAsm() != nil:
		l.inlineAsm(call)
	case call.Intrinsic() == ir.NotIntrinsic:
		l.callFunction(call)
	case machine.IsPieces(call.AsValue()):
	case legalize.InternalOf(callee) != legalize.NotInternal:
		l.internal(call, legalize.InternalOf(callee))
	case call.Intrinsic() == ir.IntrinsicVAStart:
		l.startArguments(call)
	case call.Type().IsStruct():
		l.callPaired(call)
	default:
		l.byPattern()
	}
}

func (l *Lowerer) startArguments(call *ir.Instruction) {
	signature := l.options.Signature
	if !signature.Type.IsVariadic() {
		l.refuse("va_start is in a function that is not variadic")
	}
	buffer := l.loadParam(machine.Numbered(machine.ParamPrefix, signature.NumParams()-1), piece{typ: mc.I64})
	how := machine.Access{Space: l.spaceOf(call.Arg(0))}
	l.EmitAt(isa.ST_B64, 0, &isel.Memory{Address: l.address(call.Arg(0)), Type: mc.I64}, how.Operand(), mir.Use(buffer))
}

func (l *Lowerer) callPaired(call *ir.Instruction) {
	var args []isel.Arg
	for i := range call.NumArgs() {
		args = append(args, isel.Shared(call.Arg(i)))
	}
	first, ok := l.Match(l.pairedOp(call.Callee().AsFunction()), l.machineType(call.Type().Member(0)), args...)
	if !ok {
		l.refuse("%s does not take arguments of these types", call.Callee().Name())
	}
	second := l.Func.OperandsOf(l.Last())[1].VReg()
	l.Func.VRegs[second].Type = mc.I1
	l.defineParts(call.AsValue(), first, second)
}

// internal selects one of the legaliser's intrinsics.
func (l *Lowerer) internal(call *ir.Instruction, id legalize.Internal) {
	arg := func(i int) mir.VReg { return l.Reg(call.Arg(i)) }
	switch id {
	case legalize.ReadPart:
		l.Want(call.Arg(0))
	case legalize.JoinParts:
	case legalize.AddPair, legalize.SubPair:
		op := ir.OpAdd
		var low, carry mir.VReg
		if id == legalize.AddPair {
			low = l.apply(op, mc.I64, arg(0), arg(2))
			carry = l.test("icmp.ult", mc.I64, low, arg(0))
		} else {
			op = ir.OpSub
			low, carry = l.apply(op, mc.I64, arg(0), arg(2)), l.test("icmp.ult", mc.I64, arg(0), arg(2))
		}
		high := l.apply(op, mc.I64, l.apply(op, mc.I64, arg(1), arg(3)), l.resize(carry, mc.I1, mc.I64, ir.OpZExt))
		l.defineParts(call.AsValue(), low, high)
	case legalize.UMulWide, legalize.SMulWide:
		op := isa.MUL_HI_U64
		if id == legalize.SMulWide {
			op = isa.MUL_HI_S64
		}
		l.defineParts(call.AsValue(), l.apply(ir.OpMul, mc.I64, arg(0), arg(1)), l.Emit(op, mc.I64, mir.Use(arg(0)), mir.Use(arg(1))))
	default:
		l.byPattern()
	}
}

func (l *Lowerer) declare(text []byte) {
	l.text = text
	l.Emit(isa.DECLARE, 0, l.symbol(string(text), 0))
}

func (l *Lowerer) callFunction(call *ir.Instruction) {
	signature, callee := machine.SignatureOf(l.layout, call), call.CalledFunction()
	switch {
	case call.CallConv() == ir.CallConvPTXKernel || callee != nil && callee.CallConv == ir.CallConvPTXKernel:
		l.refuse("a kernel cannot be called, only launched")
	case call.TailKind() == ir.MustTail:
		l.refuse("musttail is not supported in PTX")
	case len(call.Bundles()) > 0 && call.Bundles()[0].Tag != "convergencectrl":
		l.refuse("the operand bundle %q is not supported in PTX", call.Bundles()[0].Tag)
	case callee != nil:
		if note, forbidden := callee.Attributes.Fn().Lookup("dontcall-error"); forbidden {
			l.refuse(`call to %s marked "dontcall-error": %s`, ir.QuoteName(callee.Name()), note)
		}
	}
	l.Emit(isa.OPEN_SCOPE, 0)
	result, arguments := "", []byte{'('}
	for i := range call.NumArgs() {
		name, slot := machine.Numbered(argumentPrefix, i), signature.Param(i)
		l.declare(slot.Declare(l.text[:0], name))
		_, signed := call.ParamAttr(i, ir.AttrSExt)
		l.send(call.Arg(i), name, slot, signed)
		if i > 0 {
			arguments = append(arguments, ", "...)
		}
		arguments = append(arguments, name...)
	}
	if !call.Type().IsVoid() {
		result = "(" + returnedName + "), "
		l.declare(signature.Result().Declare(l.text[:0], returnedName))
	}
	forms := [2]mc.Opcode{isa.CALL, isa.CALL_CONVERGENT}
	var target mir.Operand
	if callee != nil {
		target = l.global(&callee.Global, 0)
	} else {
		l.declare(signature.AppendTo(append(l.text[:0], "%prototype: .callprototype "...), "_"))
		forms, target = [2]mc.Opcode{isa.CALL_INDIRECT, isa.CALL_INDIRECT_CONVERGENT}, l.Use(call.Callee())
	}
	if call.HasFnAttr(ir.AttrConvergent) {
		forms[0] = forms[1]
	}
	l.Emit(forms[0], 0, l.symbol(result, 0), target, l.symbol(string(arguments)+")", 0))
	if result != "" && l.Wanted(call.AsValue()) {
		l.receive(call.AsValue(), returnedName, signature.Result())
	}
	l.Emit(isa.CLOSE_SCOPE, 0)
}
