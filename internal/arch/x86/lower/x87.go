package lower

// An x86_fp80 value lives in a frame slot, its home. Each expression is worked out on the x87 stack,
// which is empty again afterwards, so the allocator knows nothing of those registers. A value that
// reaches a phi or a select also travels as 16 plain bytes in a vector register.

import (
	"math"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// maxX87Depth bounds the nesting of an expression, so that two of them fit the eight registers.
const maxX87Depth = 4

func (l *floatStack) x87At(op mc.Opcode, address mir.Address, typ mc.Type) {
	l.EmitAt(op, 0, &isel.Memory{Address: address, Type: typ})
}

func (l *floatStack) x87Home(v *ir.Value) mir.Address { return mir.StartOf(l.Slots.Home(v, 16)) }

// pushX87 puts a value on the x87 stack, and does the work of making it if nothing else needs it.
func (l *floatStack) pushX87(v *ir.Value, depth int) {
	switch inst := v.AsInstruction(); {
	case v.IsZero() || v.IsUndefOrPoison():
		l.Emit(isa.LD_F0, 0)
	case !v.IsLocal():
		l.pushX87Constant(v)
	case inst == nil || depth == 0 || !l.CanCover(inst) || !l.computeX87(inst, depth-1):
		l.Want(v)
		l.x87At(isa.LD_F80m, l.x87Home(v), mc.F80)
	}
}

// pushX87Constant loads a constant as a double if that is exact, which is several times quicker.
func (l *floatStack) pushX87Constant(v *ir.Value) {
	const droppedBits, bias, maxExponent = 11, 16383, 1022
	fraction, high := v.AsConstant().FloatBits()
	exponent := int(high&0x7fff) - bias
	if fraction>>63 == 0 || fraction&(1<<droppedBits-1) != 0 || exponent < -maxExponent || exponent > maxExponent {
		l.x87At(isa.LD_F80m, l.pcRelative(l.Constants.Pooled(l.bytesOf(v))), mc.F80)
		return
	}
	number := math.Copysign(math.Ldexp(float64(fraction), exponent-63), float64(int16(high)|1))
	l.x87At(isa.LD_F64m, l.pcRelative(l.Constants.Pooled(l.bytesOf(ir.ConstFloat(ir.Double, number)))), mc.F64)
}

// computeX87 puts the result of inst on the x87 stack, if it is an operation of that unit.
func (l *floatStack) computeX87(inst *ir.Instruction, depth int) bool {
	switch opcode, id := inst.Opcode(), inst.Intrinsic(); {
	case opcode == ir.OpLoad:
		l.x87At(isa.LD_F80m, l.address(inst.Pointer()), mc.F80)
	case opcode >= ir.OpFAdd && opcode <= ir.OpFDiv:
		l.pushX87(inst.Operand(0), depth)
		l.pushX87(inst.Operand(1), depth)
		l.Emit([...]mc.Opcode{isa.ADD_FPrST0, isa.SUB_FPrST0, isa.MUL_FPrST0, isa.DIV_FPrST0}[opcode-ir.OpFAdd], 0, mir.Reserved(isa.ST1))
	case opcode == ir.OpFNeg:
		l.x87Unary(isa.CHS_F, inst, depth)
	case id == ir.IntrinsicFabs:
		l.x87Unary(isa.ABS_F, inst, depth)
	case id == ir.IntrinsicSqrt:
		l.x87Unary(isa.SQRT_F, inst, depth)
	case opcode == ir.OpFPExt || opcode == ir.OpSIToFP:
		l.pushConverted(inst.Operand(0))
	default:
		return false
	}
	return true
}

func (l *floatStack) x87Unary(op mc.Opcode, inst *ir.Instruction, depth int) {
	l.pushX87(inst.Operand(0), depth)
	l.Emit(op, 0)
}

// x87Transfer returns the instructions that load and store the top of the stack as another type.
func x87Transfer(typ mc.Type) (load, store mc.Opcode) {
	switch typ {
	case mc.F32:
		return isa.LD_F32m, isa.ST_FP32m
	case mc.F64:
		return isa.LD_F64m, isa.ST_FP64m
	case mc.I32:
		return isa.ILD_F32m, isa.IST_FP32m
	}
	return isa.ILD_F64m, isa.IST_FP64m
}

func (l *floatStack) pushConverted(v *ir.Value) {
	typ := isel.TypeOf(v.Type())
	op, _ := x87Transfer(typ)
	if load := l.Covered(v, ir.OpLoad); load != nil {
		l.x87At(op, l.address(load.Pointer()), typ)
		return
	}
	temporary := mir.At(mir.InSlot(l.Slots.Temporary(wordSize)), 0)
	l.storeTo(temporary, typ, isel.Shared(v))
	l.x87At(op, temporary, typ)
}

// x87Result selects an instruction that gives an x86_fp80.
func (l *floatStack) x87Result(inst *ir.Instruction) {
	if !l.computeX87(inst, maxX87Depth) {
		l.unsupported()
	}
	l.popX87(inst.AsValue())
}

// popX87 takes the top of the stack as the value of v.
func (l *floatStack) popX87(v *ir.Value) {
	home := l.x87Home(v)
	l.x87At(isa.ST_FP80m, home, mc.F80)
	for use := range v.Uses() {
		switch use.User().AsInstruction().Opcode() {
		case ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpBitCast:
			l.Define(v, l.loadFrom(home, mc.F128))
			return
		}
	}
}

// receiveX87 takes the top of the stack as one piece of an argument or result.
func (l *floatStack) receiveX87(whole *ir.Value, p *abi.Piece) {
	if p.Type != mc.F80 { // LLVM returns a third and a fourth float or double on the x87 stack
		_, store := x87Transfer(p.Type)
		temporary := mir.At(mir.InSlot(l.Slots.Temporary(wordSize)), 0)
		l.x87At(store, temporary, p.Type)
		l.Parts.Receive(whole, p, l.loadFrom(temporary, p.Type), false)
		return
	}
	var last *ir.Value
	for holder := range l.Parts.Holders(whole, p) {
		if last != nil {
			l.Emit(isa.LD_Frr, 0, mir.Reserved(isa.ST0))
			l.popX87(last)
		}
		last = holder
	}
	if last == nil {
		l.Emit(isa.ST_FPrr, 0, mir.Reserved(isa.ST0))
	} else {
		l.popX87(last)
	}
}

// storeX87Home fills the home of a value that was made in a vector register, if any code reads it there.
func (l *floatStack) storeX87Home(v *ir.Value, reg mir.VReg) {
	if _, ok := l.Slots.At(v.ID()); ok {
		l.storeTo(l.x87Home(v), mc.F128, isel.Register(reg, mc.F128))
	}
}

func (l *floatStack) storeX87Phis(block *ir.Block) {
	for phi := range isel.Phis(block) {
		if phi.Type() == ir.X86FP80 {
			reg := l.Resolve(l.Reg(phi.AsValue()))
			l.Func.VRegs[reg].Type = mc.F128
			l.storeX87Home(phi.AsValue(), reg)
		}
	}
}

func (l *floatStack) x87Compare(left, right *ir.Value) {
	l.pushX87(right, maxX87Depth)
	l.pushX87(left, maxX87Depth)
	l.Emit(isa.UCOM_FIPr, 0, mir.Reserved(isa.ST1))
	l.Emit(isa.ST_FPrr, 0, mir.Reserved(isa.ST0))
}

// x87Convert selects a conversion from x86_fp80.
func (l *floatStack) x87Convert(inst *ir.Instruction) {
	typ := isel.TypeOf(inst.Type())
	_, op := x87Transfer(typ)
	result := mir.At(mir.InSlot(l.Slots.Temporary(wordSize)), 0)
	l.pushX87(inst.Operand(0), maxX87Depth)
	switch {
	case typ.IsFloat():
		l.x87At(op, result, typ)
	case l.has(isa.FeatureSSE3):
		l.x87At(bySize(typ, isa.ISTT_FP32m, isa.ISTT_FP64m), result, typ)
	default:
		const towardZero = 0xc00
		// A load of a control word stalls behind any recent store to a nearby address.
		words := mir.InSlot(l.Slots.Temporary(4 * wordSize))
		control, changed := mir.At(words, 0), mir.At(words, 2*wordSize)
		l.x87At(isa.FNSTCW16m, control, mc.I16)
		word := l.Emit(isa.OR32ri, mc.I16, mir.Use(l.loadFrom(control, mc.I16)), mir.Imm(towardZero))
		l.storeTo(changed, mc.I16, isel.Register(word, mc.I16))
		l.x87At(isa.FLDCW16m, changed, mc.I16)
		l.x87At(op, result, typ)
		l.x87At(isa.FLDCW16m, control, mc.I16)
	}
	l.Result(l.loadFrom(result, typ))
}

// wipeX87 overwrites the eight registers, which must be empty. With onlyUsed, it spares a function that has no x86_fp80.
func (l *floatStack) wipeX87(onlyUsed bool) {
	if onlyUsed && !l.usesX87() {
		return
	}
	const registers = 8
	for range registers {
		l.Emit(isa.LD_F0, 0)
	}
	for range registers {
		l.Emit(isa.ST_FPrr, 0, mir.Reserved(isa.ST0))
	}
}

func (l *floatStack) usesX87() bool {
	if state := &l.function; !state.soughtX87 {
		state.soughtX87 = true
		for inst := range l.Body.Instructions() {
			state.hasX87 = state.hasX87 || inst.Type() == ir.X86FP80 || inst.NumOperands() > 0 && inst.Operand(0).Type() == ir.X86FP80
		}
	}
	return l.function.hasX87
}
