package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// lowering is the Go code for an intrinsic.
type lowering func(l *Lowerer, call *ir.Instruction)

// ownPrefix starts the names of the architecture's own intrinsics.
const ownPrefix = "llvm.aarch64."

func (l *Lowerer) intrinsic(call *ir.Instruction) {
	callee := call.Callee().AsFunction()
	if lower := abi.Lowering(callee); lower != nil {
		lower(&l.Lowerer, call)
	} else if lower := loweringOf(callee); lower != nil {
		lower(l, call)
	} else if !l.Select() && (!isOwn(callee) || !l.onScalars(call)) {
		l.byPattern()
	}
}

func (l *Lowerer) selectsIntrinsic(callee *ir.Function, features mc.Features) bool {
	// The patterns would take an i1 for the byte that holds it.
	if t := callee.FunctionType(); t.Result() == ir.I1 || len(t.Params()) > 0 && t.Params()[0] == ir.I1 {
		return false
	}
	return abi.Lowering(callee) != nil || loweringOf(callee) != nil || isOwn(callee) || l.HasPattern(callee, features)
}

func isOwn(callee *ir.Function) bool { return strings.HasPrefix(callee.Name(), ownPrefix) }

// loweringOf returns nil for an intrinsic that is left to the patterns or to the legaliser.
func loweringOf(callee *ir.Function) lowering {
	id := callee.Intrinsic()
	if internal := rewrite.InternalOf(callee); internal != rewrite.NotInternal {
		return internalLowering(internal)
	}
	if id == ir.IntrinsicOther {
		if name, ok := strings.CutPrefix(callee.BaseName(), ownPrefix); ok {
			return ownLowering(name)
		}
	}
	if params := callee.FunctionType().Params(); len(params) > 0 {
		if typ := isel.TypeOf(params[0]); id == ir.IntrinsicCopySign && typ.Kind() == mc.KindFloat && typ.Bits() <= 64 {
			return (*Lowerer).copySign
		} else if lower := integerLowering(id); lower != nil {
			return pick(typ == mc.I32 || typ == mc.I64, lower, nil)
		}
	}
	return systemLowering(id)
}

func internalLowering(id rewrite.Internal) lowering {
	switch id {
	case rewrite.AddPair:
		return func(l *Lowerer, call *ir.Instruction) { l.pairArithmetic(call, false) }
	case rewrite.SubPair:
		return func(l *Lowerer, call *ir.Instruction) { l.pairArithmetic(call, true) }
	case rewrite.UMulWide:
		return func(l *Lowerer, call *ir.Instruction) { l.wideProduct(call, isa.UMULH) }
	case rewrite.SMulWide:
		return func(l *Lowerer, call *ir.Instruction) { l.wideProduct(call, isa.SMULH) }
	case rewrite.CmpXchgPair:
		return (*Lowerer).compareExchangePair
	}
	return vectorLowering(id)
}

// integerLowering is for 32 and 64 bits.
func integerLowering(id ir.Intrinsic) lowering {
	switch id {
	case ir.IntrinsicSMin:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, ir.IntSLT) }
	case ir.IntrinsicSMax:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, ir.IntSGT) }
	case ir.IntrinsicUMin:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, ir.IntULT) }
	case ir.IntrinsicUMax:
		return func(l *Lowerer, call *ir.Instruction) { l.extreme(call, ir.IntUGT) }
	case ir.IntrinsicAbs:
		return (*Lowerer).absolute
	case ir.IntrinsicSCmp, ir.IntrinsicUCmp:
		return (*Lowerer).order
	case ir.IntrinsicFshl, ir.IntrinsicFshr:
		return (*Lowerer).funnelShift
	case ir.IntrinsicSAddWithOverflow, ir.IntrinsicUAddWithOverflow, ir.IntrinsicSSubWithOverflow,
		ir.IntrinsicUSubWithOverflow, ir.IntrinsicSMulWithOverflow, ir.IntrinsicUMulWithOverflow:
		return (*Lowerer).withOverflow
	}
	return nil
}

func systemLowering(id ir.Intrinsic) lowering {
	switch id {
	case ir.IntrinsicStackSave, ir.IntrinsicStackAddress:
		return func(l *Lowerer, _ *ir.Instruction) { l.Result(l.pointer(mir.At(mir.Reserved(isa.SP), 0))) }
	case ir.IntrinsicGetDynamicAreaOffset:
		return (*Lowerer).dynamicOffset
	case ir.IntrinsicStackRestore:
		return func(l *Lowerer, call *ir.Instruction) {
			l.Func.Frame.Dynamic = true
			l.Emit(isa.MOVXspr, 0, l.Use(call.Arg(0)))
		}
	case ir.IntrinsicReadRegister, ir.IntrinsicReadVolatileRegister, ir.IntrinsicWriteRegister:
		return (*Lowerer).accessRegister
	case ir.IntrinsicFrameAddress:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.FrameAddress(isa.X29, call.Arg(0))) }
	case ir.IntrinsicReturnAddress:
		return (*Lowerer).returnAddress
	case ir.IntrinsicAddressOfReturnAddress:
		return func(l *Lowerer, _ *ir.Instruction) {
			l.Result(l.addConstant(l.FrameAddress(isa.X29, ir.Zero(ir.I32)), abi.WordSize, mc.I64))
		}
	case ir.IntrinsicEHDwarfCFA:
		return func(l *Lowerer, call *ir.Instruction) {
			l.Result(l.addTerm(l.Slots.Pointer(l.Slots.IncomingAt(0)), call.Arg(0), 1))
		}
	case ir.IntrinsicVAStart:
		return (*Lowerer).startList
	case ir.IntrinsicVACopy:
		return func(l *Lowerer, call *ir.Instruction) {
			l.Copier.Inline(hooks{l}.Address(call.Arg(0)), hooks{l}.Address(call.Arg(1)), pick[int64](l.onDarwin(), abi.WordSize, listSize), false)
		}
	case ir.IntrinsicInitTrampoline:
		return (*Lowerer).makeTrampoline
	case ir.IntrinsicAdjustTrampoline:
		return func(l *Lowerer, call *ir.Instruction) { l.Result(l.Reg(call.Arg(0))) }
	case ir.IntrinsicClearCache:
		return func(l *Lowerer, call *ir.Instruction) {
			l.Library.Call("__clear_cache", l.Reg(call.Arg(0)), l.Reg(call.Arg(1)))
		}
	case ir.IntrinsicPrefetch:
		return (*Lowerer).prefetch
	case ir.IntrinsicTrap, ir.IntrinsicUBSanTrap, ir.IntrinsicDebugTrap:
		return (*Lowerer).trap
	case ir.IntrinsicThreadLocalAddress:
		return func(l *Lowerer, call *ir.Instruction) {
			if global := call.Arg(0).AsGlobal(); global != nil && global.IsThreadLocal() {
				l.Result(l.threadLocalAddress(global))
			} else {
				l.Refuse("llvm.threadlocal.address needs a thread-local global")
			}
		}
	case ir.IntrinsicGetRounding, ir.IntrinsicFltRounds:
		return (*Lowerer).roundingMode
	case ir.IntrinsicSetRounding:
		return (*Lowerer).setRoundingMode
	}
	return nil
}

// ownLowering takes the name of one of the architecture's intrinsics, without its prefix.
func ownLowering(name string) lowering {
	single := func(op mc.Opcode) lowering { return func(l *Lowerer, call *ir.Instruction) { l.exclusive(call, op) } }
	pair := func(op mc.Opcode) lowering {
		return func(l *Lowerer, call *ir.Instruction) { l.exclusivePair(call, op) }
	}
	switch name {
	case "ldxr":
		return single(isa.LDXRB)
	case "ldaxr":
		return single(isa.LDAXRB)
	case "stxr":
		return single(isa.STXRB)
	case "stlxr":
		return single(isa.STLXRB)
	case "ldxp":
		return pair(isa.LDXPX)
	case "ldaxp":
		return pair(isa.LDAXPX)
	case "stxp":
		return pair(isa.STXPX)
	case "stlxp":
		return pair(isa.STLXPX)
	}
	return neonLowering(name)
}

func (l *Lowerer) trap(call *ir.Instruction) {
	switch {
	case l.Library.CallTrapFunction(call):
	case call.Intrinsic() == ir.IntrinsicDebugTrap:
		l.Emit(isa.BRK, 0, imm(0xf000))
	case call.Intrinsic() == ir.IntrinsicUBSanTrap:
		kind, _ := call.Arg(0).UintValue()
		l.Emit(isa.BRK, 0, imm('U'<<8|int64(kind)))
	default:
		l.Emit(isa.BRK, 0, imm(1))
	}
}

// returnAddress strips any signature from the saved address. That takes x30, which the frame has saved.
func (l *Lowerer) returnAddress(call *ir.Instruction) {
	saved := l.loadFrom(mir.At(mir.Use(l.FrameAddress(isa.X29, call.Arg(0))), abi.WordSize), mc.I64)
	l.EmitRaw(isa.MOVXrr, 0, mir.Reserved(isa.X30), mir.Use(saved))
	l.Emit(isa.XPACLRI, 0)
	l.Result(l.pointer(mir.At(mir.Reserved(isa.X30), 0)))
}

// makeTrampoline selects llvm.init.trampoline. Its code loads the static chain and the function from the two words after it.
func (l *Lowerer) makeTrampoline(call *ir.Instruction) {
	if l.onDarwin() {
		l.Refuse("llvm.init.trampoline is not supported on macOS")
	}
	const loadChain, loadFunction, jump, size = 0x5800008f, 0x580000b1, 0xd61f0220, 32
	code := l.Use(call.Arg(0))
	l.storeNumber(mir.At(code, 0), mc.I64, loadFunction<<32|loadChain)
	l.storeNumber(mir.At(code, 8), mc.I64, jump)
	l.storeTo(mir.At(code, 16), mc.I64, l.Use(call.Arg(2)))
	l.storeTo(mir.At(code, 24), mc.I64, l.Use(call.Arg(1)))
	l.Library.Call("__clear_cache", code.VReg(), l.addConstant(code.VReg(), size, mc.I64))
	l.Func.Frame.HoldsCode = true
}
