package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// lowering is the Go code for an intrinsic.
type lowering func(l *Lowerer, call *ir.Instruction)

func (l *Lowerer) intrinsic(call *ir.Instruction) {
	callee := call.Callee().AsFunction()
	if lower := abi.Lowering(callee); lower != nil {
		lower(&l.Lowerer, call)
		return
	}
	switch lower := loweringOf(callee); {
	case lower != nil:
		lower(l, call)
	case !l.ownIntrinsic(call):
		l.byPattern()
	}
}

// loweringOf returns nil for an intrinsic that is left to the patterns, to the vector code or to the legaliser.
func loweringOf(callee *ir.Function) lowering {
	id := callee.Intrinsic()
	if internal := legalize.InternalOf(callee); internal != legalize.NotInternal {
		return internalLowering(internal)
	}
	if params := callee.FunctionType().Params(); len(params) > 0 {
		switch typ := isel.TypeOf(params[0]); {
		case params[0] == ir.I1, typ.IsVector():
			return nil
		case typ.IsFloat():
			return floatLowering(id, typ)
		case params[0].IsInt():
			if lower := integerLowering(id, typ); lower != nil {
				return lower
			}
		}
	}
	if lower := stackLowering(id); lower != nil {
		return lower
	}
	return systemLowering(id)
}

func internalLowering(id legalize.Internal) lowering {
	switch id {
	case legalize.AddPair:
		return func(l *Lowerer, call *ir.Instruction) { l.pairArithmetic(call, false) }
	case legalize.SubPair:
		return func(l *Lowerer, call *ir.Instruction) { l.pairArithmetic(call, true) }
	case legalize.UMulWide:
		return func(l *Lowerer, call *ir.Instruction) { l.wideProduct(call, isa.MUL64r) }
	case legalize.SMulWide:
		return func(l *Lowerer, call *ir.Instruction) { l.wideProduct(call, isa.IMUL64r) }
	case legalize.AtomicLoadPair:
		return (*Lowerer).loadPair
	case legalize.AtomicStorePair:
		return (*Lowerer).storePair
	case legalize.CmpXchgPair:
		return (*Lowerer).compareExchangePair
	}
	return nil
}

func integerLowering(id ir.Intrinsic, typ mc.Type) lowering {
	switch id {
	case ir.IntrinsicSMin:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, machine.Less) }
	case ir.IntrinsicSMax:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, machine.Greater) }
	case ir.IntrinsicUMin:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, machine.Below) }
	case ir.IntrinsicUMax:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, machine.AboveOrEqual) }
	case ir.IntrinsicAbs:
		return (*Lowerer).absolute
	case ir.IntrinsicFshl:
		return func(l *Lowerer, call *ir.Instruction) { l.funnelShift(call, true) }
	case ir.IntrinsicFshr:
		return func(l *Lowerer, call *ir.Instruction) { l.funnelShift(call, false) }
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicUAddWithOverflow, ir.IntrinsicSSubWithOverflow,
		ir.IntrinsicUSubWithOverflow, ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		return (*Lowerer).withOverflow
	case ir.IntrinsicCtlz, ir.IntrinsicCttz:
		if typ.Bits() >= 32 {
			return func(l *Lowerer, call *ir.Instruction) { l.countZeros(call, call.Intrinsic() == ir.IntrinsicCtlz) }
		}
	}
	return nil
}

func floatLowering(id ir.Intrinsic, typ mc.Type) lowering {
	switch {
	case typ == mc.F80 && (id == ir.IntrinsicFabs || id == ir.IntrinsicSqrt):
		return (*Lowerer).x87Result
	case typ != mc.F32 && typ != mc.F64:
	case id == ir.IntrinsicFabs:
		return (*Lowerer).floatAbsolute
	case id == ir.IntrinsicCopySign:
		return (*Lowerer).copySign
	}
	return nil
}

func stackLowering(id ir.Intrinsic) lowering {
	switch id {
	case ir.IntrinsicStackSave, ir.IntrinsicStackAddress:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.readRegister(isa.RSP)) }
	case ir.IntrinsicGetDynamicAreaOffset:
		return (*Lowerer).dynamicOffset
	case ir.IntrinsicReadRegister, ir.IntrinsicReadVolatileRegister:
		return (*Lowerer).readNamedRegister
	case ir.IntrinsicStackRestore:
		return func(l *Lowerer, call *ir.Instruction) { l.restoreStack(call.Arg(0)) }
	case ir.IntrinsicFrameAddress:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.frameAddress(call.Arg(0))) }
	case ir.IntrinsicReturnAddress:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.returnAddress(call.Arg(0))) }
	case ir.IntrinsicAddressOfReturnAddress:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.Slots.Pointer(l.Slots.IncomingAt(-wordSize))) }
	case ir.IntrinsicEHDwarfCFA:
		return func(l *Lowerer, call *ir.Instruction) {
			offset := l.scaledIndex(call.Arg(0), 1)
			l.Result(l.lea(mir.Address{Base: mir.InSlot(l.Slots.IncomingAt(0)), Index: offset, Disp: mir.Imm(0)}, mc.I64))
		}
	case ir.IntrinsicEHSjLjSetjmp:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.setjmp(call.Arg(0))) }
	case ir.IntrinsicEHSjLjLongjmp:
		return (*Lowerer).longjmp
	case ir.IntrinsicInitTrampoline:
		return (*Lowerer).makeTrampoline
	case ir.IntrinsicAdjustTrampoline:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.Reg(call.Arg(0))) }
	case ir.IntrinsicVAStart:
		return func(l *Lowerer, call *ir.Instruction) { l.startList(call.Arg(0)) }
	case ir.IntrinsicVACopy:
		return func(l *Lowerer, call *ir.Instruction) { l.copyList(call.Arg(0), call.Arg(1)) }
	}
	return nil
}

func systemLowering(id ir.Intrinsic) lowering {
	switch id {
	case ir.IntrinsicPrefetch:
		return (*Lowerer).prefetch
	case ir.IntrinsicTrap, ir.IntrinsicUBSanTrap, ir.IntrinsicDebugTrap:
		return (*Lowerer).trap
	case ir.IntrinsicThreadPointer:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.threadPointer()) }
	case ir.IntrinsicThreadLocalAddress:
		return func(l *Lowerer, call *ir.Instruction) {
			global := call.Arg(0).AsGlobal()
			if global == nil || !global.IsThreadLocal() {
				l.Refuse("the argument of llvm.threadlocal.address must be a thread-local global")
			}
			l.Result(l.threadLocalAddress(global))
		}
	case ir.IntrinsicGetRounding, ir.IntrinsicFltRounds:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.roundingMode()) }
	case ir.IntrinsicSetRounding:
		return (*Lowerer).setRoundingMode
	case ir.IntrinsicReadCycleCounter:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.readTimeStamp()) }
	}
	return nil
}

func (l *Lowerer) trap(call *ir.Instruction) {
	switch {
	case l.Library.CallTrapFunction(call):
	case call.Intrinsic() == ir.IntrinsicDebugTrap:
		l.Emit(isa.INT3, 0)
	case call.Intrinsic() == ir.IntrinsicUBSanTrap:
		// Handlers read the kind of check from the displacement of ud1l kind(%eax), %eax.
		kind, _ := call.Arg(0).UintValue()
		l.EmitRaw(isa.UD1Lm, mir.NoFold, mir.At(mir.Reserved(isa.EAX), int32(kind)).AppendTo([]mir.Operand{mir.Reserved(isa.EAX)})...)
	default:
		l.Emit(isa.TRAP, 0)
	}
}

func (l *Lowerer) readTimeStamp() mir.VReg {
	l.Emit(isa.RDTSC, mc.I64)
	return l.joinedResult()
}

// joinedResult returns the number that the instruction just emitted leaves in edx and eax.
func (l *Lowerer) joinedResult() mir.VReg {
	low, high := l.ResultIn(machine.RAX), l.ResultIn(machine.RDX)
	return l.Emit(isa.OR64rr, mc.I64, mir.Use(low), mir.Use(l.Emit(isa.SHL64ri, mc.I64, mir.Use(high), mir.Imm(32))))
}
