package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// windowsVectors are the registers whose low 128 bits Microsoft's convention preserves.
var windowsVectors = windows.Saved & machine.VectorUnits

var (
	// nativeWindows is the C convention on Windows. Its callers count on windowsVectors: see finishForWindows.
	nativeWindows = func() abi.Convention {
		c := windows
		c.Kept, c.SiblingCalls = c.Saved, true
		return c
	}()
	// foreignSystemV is x86_64_sysvcc on Windows, where no call between it and the C convention can be a jump.
	foreignSystemV = likeSystemV(abi.Convention{Saved: systemVSaved})
)

func (l *operands) onWindows() bool { return l.Linkage.System.IsWindows() }

// Convention implements abi.Conventions for the function's system.
func (h hooks) Convention(cc ir.CallConv, variadic bool) *abi.Convention {
	switch {
	case !h.l.onWindows():
		return h.conventions.Convention(cc, variadic)
	case cc == ir.CallConvC || cc == ir.CallConvFast || cc == ir.CallConvWin64:
		return &nativeWindows
	case cc == ir.CallConvSysV64:
		return &foreignSystemV
	}
	return nil
}

// AdaptToWindows changes what LegalTarget has returned to suit that system.
func AdaptToWindows(t *legalize.Target) {
	fits := t.FitsReturn
	t.FitsReturn = func(cc ir.CallConv, parts []legalize.Part) bool {
		return fits(cc, parts) && !slices.ContainsFunc(parts, func(p legalize.Part) bool { return p.Type == ir.X86FP80 })
	}
	t.VAArg, t.WideValuesByAddress, t.LacksSinCos, t.NarrowLong = fetchWindowsArgument, true, true, true
	t.LacksFloatExponents, t.LacksPowi = true, true // Microsoft's headers define ldexpf and frexpf inline
	t.LacksHalves = true                            // libgcc passes a half in an integer register, and compiler-rt in a vector register
}

// fetchWindowsArgument is fetchArgument for a list that is one pointer, into arguments of a word each.
func fetchWindowsArgument(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value {
	if b.Block().Body().Function().CallConv == ir.CallConvSysV64 {
		return fetchArgument(b, list, t)
	}
	word := b.Load(ir.Ptr, list)
	b.Store(b.GEP(ir.I8, word, b.Int(ir.I64, wordSize)), list)
	switch {
	case t.IsPointer() || !t.IsVector() && t.IsSized() && !t.IsAggregate() && t.Bits() <= 8*wordSize:
		return word
	case t == ir.X86FP80 || t == ir.FP128:
		return b.Load(ir.Ptr, word)
	}
	return nil
}

// checkX87Result refuses an x86_fp80 that would be returned where no C compiler for Windows looks for it.
func (l *Lowerer) checkX87Result(p *abi.Piece, cc ir.CallConv) {
	if l.onWindows() && p.Type == mc.F80 && (cc == ir.CallConvC || cc == ir.CallConvWin64) {
		l.Refuse("on Windows an x86_fp80 must be returned through an sret parameter")
	}
}

func (l *operands) refuseOnWindows(what string) {
	if l.onWindows() {
		l.Refuse("%s is not supported on Windows", what)
	}
}

func (l *operands) loadExternal(name string, variant mc.Variant, typ mc.Type) mir.VReg {
	return l.loadFrom(l.pcRelative(l.Func.NewExternal(name, variant)), typ)
}

// windowsThreadLocal finds the image's block in the thread's array of them, by the index that the loader gave it.
func (l *operands) windowsThreadLocal(global *ir.Global) mir.VReg {
	if l.Linkage.Whole {
		return l.describedThreadLocal(global)
	}
	const arrayOffset = 0x58 // in the thread's environment block
	array := mir.Address{Disp: mir.Imm(arrayOffset)}
	array.Disp.Aux = uint8(machine.GS)
	index := l.Must(l.OpFor(ir.OpZExt), mc.I64, isel.Register(l.loadExternal("_tls_index", mc.NoVariant, mc.I32), mc.I32))
	entry := l.Must(l.OpFor(ir.OpAdd), mc.I64, isel.Register(l.loadFrom(array, mc.I64), mc.I64), isel.Register(l.multiplyBy(index, mc.I64, wordSize), mc.I64))
	offset := l.Func.NewRef(mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: mc.SECREL32})
	return l.lea(mir.Address{Base: mir.Use(l.loadFrom(mir.At(mir.Use(entry), 0), mc.I64)), Disp: offset}, mc.I64)
}

// describedThreadLocal calls the function that starts a variable's descriptor. See package inmemory.
func (l *operands) describedThreadLocal(global *ir.Global) mir.VReg {
	const homeSize = 4 * wordSize
	descriptor := l.loadFrom(l.pcRelative(mir.Ref{Kind: mir.RefGlobal, Index: int32(global.Index()), Variant: mc.GOTPCREL}), mc.I64)
	finder, address, frame := l.loadFrom(mir.At(mir.Use(descriptor), 0), mc.I64), l.NewVReg(mc.I64), &l.Func.Frame
	frame.HasCalls, frame.OutgoingSize = true, max(frame.OutgoingSize, homeSize)
	l.EmitRaw(isa.CALL64r, mir.Call, mir.Use(finder), abi.PassIn(machine.RCX, descriptor),
		l.Library.Clobbers(), mir.Def(address).In(machine.RAX).With(mir.Implicit))
	return address
}

// windowsGuard loads the stack protector's value, which MinGW may have in a DLL.
func (l *Lowerer) windowsGuard() mir.VReg {
	if l.Linkage.System == linkage.MSVC {
		return l.loadExternal("__security_cookie", mc.NoVariant, mc.I64)
	}
	return l.loadFrom(mir.At(mir.Use(l.loadExternal("__stack_chk_guard", mc.GOTPCREL, mc.I64)), 0), mc.I64)
}

// frameAddress selects llvm.frameaddress. On Windows a function's own is the address by which the unwinder knows
// its frame, which longjmp needs.
func (l *Lowerer) frameAddress(depth *ir.Value) mir.VReg {
	frame := &l.Func.Frame
	if !l.onWindows() || !depth.IsZero() {
		return l.FrameAddress(isa.RBP, depth)
	}
	if frame.FramePointer = true; frame.Establisher.IsNone() {
		frame.Establisher = table.Some(l.Slots.IncomingAt(0))
	}
	return l.lea(mir.StartOf(frame.Establisher.Index()), mc.I64)
}

// finishForWindows adds to the frame what the system asks of every function.
func (l *Lowerer) finishForWindows(f *mir.Func, attributes *ir.AttributeList) {
	const page = 4096
	if attributes.Has(ir.AttrNaked) {
		return
	}
	f.Frame.NoRedZone, f.Frame.DescribedByTable = true, true
	if _, unprobed := attributes.Fn().Lookup("no-stack-arg-probe"); !unprobed {
		if f.Frame.ProbeInterval, f.Frame.ProbeRoutine = page, "___chkstk_ms"; l.Linkage.System == linkage.MSVC {
			f.Frame.ProbeRoutine = "__chkstk"
		}
	}
	// The allocator keeps a register whole or not at all, so wider values must do without those that a callee saves.
	if slices.ContainsFunc(f.VRegs, func(r mir.VRegInfo) bool { return r.Type.Bytes() > savedVectorSize }) {
		for i := range f.Clobbers {
			f.Clobbers[i] |= windowsVectors
		}
	}
}
