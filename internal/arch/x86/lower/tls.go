package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// threadWord returns the address of a word in the thread's control block.
func threadWord(offset int32) mir.Address {
	address := mir.Address{Disp: mir.Imm(offset)}
	address.Disp.Aux = uint8(machine.FS)
	return address
}

func (l *operands) threadPointer() mir.VReg {
	l.refuseOnWindows("llvm.thread.pointer")
	return l.loadFrom(threadWord(0), mc.I64)
}

// threadLocalAddress emits the code that finds this thread's copy of a variable.
func (l *operands) threadLocalAddress(global *ir.Global) mir.VReg {
	if l.onWindows() {
		return l.windowsThreadLocal(global)
	}
	ref := func(variant mc.Variant) mir.Ref {
		return mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: variant}
	}
	offsetFrom := func(base mir.VReg, variant mc.Variant) mir.VReg {
		return l.lea(mir.Address{Base: mir.Use(base), Disp: l.Func.NewRef(ref(variant))}, mc.I64)
	}
	switch model := l.Linkage.Access(global).TLS; {
	case model == ir.LocalExec:
		return offsetFrom(l.threadPointer(), mc.TPOFF)
	case model == ir.InitialExec:
		offset := isel.Memory{Address: l.pcRelative(ref(mc.GOTTPOFF)), Type: mc.I64}
		return l.EmitAt(isa.ADD64rm, mc.I64, &offset, mir.Use(l.threadPointer()))
	case l.Function.Module.TLSDescriptors:
		// A descriptor's function should keep every other register, but before 2.40 glibc's may destroy the vector ones.
		offset := l.callForThreadLocal(ref(mc.TLSDESC), l.Func.NewClobbers(l.Allocatable&^machine.GeneralUnits|1<<machine.RAX))
		return l.EmitAt(isa.ADD64rm, mc.I64, &isel.Memory{Address: threadWord(0), Type: mc.I64}, mir.Use(offset))
	case model == ir.LocalDynamic:
		return offsetFrom(l.callForThreadLocal(ref(mc.TLSLD), l.Library.Clobbers()), mc.DTPOFF)
	}
	return l.callForThreadLocal(ref(mc.TLSGD), l.Library.Clobbers())
}

func (l *operands) callForThreadLocal(ref mir.Ref, clobbers mir.Operand) mir.VReg {
	address := l.NewVReg(mc.I64)
	l.Func.Frame.HasCalls = true
	l.EmitRaw(mir.OpTarget, mir.Call, machine.TLSCall.Operand(), l.Func.NewRef(ref),
		clobbers, mir.Def(address).In(machine.RAX).With(mir.Implicit))
	return address
}
