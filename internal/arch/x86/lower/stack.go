package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func (l *Lowerer) alloca(inst *ir.Instruction) {
	count, dynamic := l.Slots.Alloca(inst)
	if !dynamic {
		return
	}
	if stride := l.Layout.AllocSize(inst.SourceType()); stride != 1 {
		count = l.multiplyBy(count, mc.I64, stride)
	}
	size, address := l.roundUp(mir.Use(count), machine.StackAlign), l.NewVReg(mc.I64)
	l.EmitRaw(mir.OpTarget, 0, machine.DynamicAlloca.Operand(), mir.Def(address).With(mir.Early), mir.Use(size), mir.Imm(int32(inst.Align())))
	l.Result(address)
}

func (l *Lowerer) dynamicOffset(call *ir.Instruction) {
	l.PseudoResult(call, machine.DynamicOffset.Operand())
}

func (l *Lowerer) roundUp(base mir.Operand, align int64) mir.VReg {
	raised := isel.Register(l.lea(mir.At(base, int32(align-1)), mc.I64), mc.I64)
	return l.Must(l.OpFor(ir.OpAnd), mc.I64, raised, isel.Immediate(-align))
}

func (l *Lowerer) readRegister(reg mc.Reg) mir.VReg {
	return l.lea(mir.At(mir.Reserved(reg), 0), mc.I64)
}

func (l *Lowerer) restoreStack(saved *ir.Value) {
	l.Func.Frame.Dynamic = true
	l.EmitRaw(isa.MOV64rr, mir.NoFold, mir.Reserved(isa.RSP), l.Use(saved))
}

func (l *Lowerer) returnAddress(depth *ir.Value) mir.VReg {
	if depth.IsZero() {
		return l.loadFrom(mir.At(mir.InSlot(l.Slots.IncomingAt(-wordSize)), 0), mc.I64)
	}
	return l.loadFrom(mir.At(mir.Use(l.FrameAddress(isa.RBP, depth)), wordSize), mc.I64)
}

// setjmp selects llvm.eh.sjlj.setjmp. Control comes back to it with only the frame and stack pointers.
func (l *Lowerer) setjmp(buffer *ir.Value) mir.VReg {
	frame, result := &l.Func.Frame, l.NewVReg(mc.I32)
	frame.ReturnsTwice, frame.FramePointer, frame.HasCalls = true, true, true
	if l.onWindows() { // the front end has stored llvm.frameaddress there, which is not the frame pointer
		l.storeTo(l.address(buffer), mc.I64, isel.Register(l.readRegister(isa.RBP), mc.I64))
	}
	l.EmitRaw(mir.OpTarget, mir.Call, machine.Setjmp.Operand(), l.shadowStack(), abi.PassIn(machine.RDI, l.Reg(buffer)),
		l.Func.NewClobbers(l.Allocatable&^(1<<machine.RBP)), mir.Def(result).In(machine.RAX).With(mir.Implicit))
	return result
}

// shadowStack returns the operand that tells Setjmp and Longjmp whether to keep the shadow stack in step.
func (l *Lowerer) shadowStack() mir.Operand {
	if linkage.FlagSet(l.Body.Module(), "cf-protection-return") {
		return mir.Imm(1)
	}
	return mir.Imm(0)
}

func (l *Lowerer) longjmp(call *ir.Instruction) {
	l.EmitRaw(mir.OpTarget, 0, machine.Longjmp.Operand(), l.shadowStack(), abi.PassIn(machine.RDI, l.Reg(call.Arg(0))))
}

// makeTrampoline selects llvm.init.trampoline. It writes code that passes the static chain in r10, and jumps through r11.
func (l *Lowerer) makeTrampoline(call *ir.Instruction) {
	const loadR11, loadR10, jump, indirectR11 = 0xbb49, 0xba49, 0xff49, 0xe3
	l.refuseOnWindows("llvm.init.trampoline")
	code := l.Use(call.Arg(0))
	l.storeNumber(mir.At(code, 0), mc.I16, loadR11)
	l.storeTo(mir.At(code, 2), mc.I64, isel.Value(call.Arg(1)))
	l.storeNumber(mir.At(code, 10), mc.I16, loadR10)
	l.storeTo(mir.At(code, 12), mc.I64, isel.Value(call.Arg(2)))
	l.storeNumber(mir.At(code, 20), mc.I16, jump)
	l.storeNumber(mir.At(code, 22), mc.I8, indirectR11)
	l.Func.Frame.HoldsCode = true
}
