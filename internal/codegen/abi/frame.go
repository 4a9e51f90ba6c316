package abi

import (
	"math/bits"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// maxFrameDepth bounds how many callers' frames llvm.frameaddress and llvm.returnaddress climb.
const maxFrameDepth = 1 << 16

// FrameAddress follows the chain of saved frame pointers, from the register that holds the function's own.
func (l *Lowerer) FrameAddress(framePointer mc.Reg, depth *ir.Value) mir.VReg {
	levels, _ := depth.UintValue()
	if levels > maxFrameDepth {
		l.Refuse("a frame depth above %d is not supported", maxFrameDepth)
	}
	l.Func.Frame.FramePointer = true
	frame := l.target.Pointer(mir.At(mir.Reserved(framePointer), 0))
	for range levels {
		frame = l.target.Load(mir.At(mir.Use(frame), 0), mc.I64)
	}
	return frame
}

func (l *Lowerer) settleFrame() {
	f, fn := l.Func, l.Body.Function()
	frame, attributes := &f.Frame, fn.Attributes.Fn()
	if attributes.Has(ir.AttrNaked) {
		// A naked function is only its assembly, which saves what it changes and makes its own frame.
		if len(frame.Slots) > 0 || frame.Dynamic || frame.OutgoingSize > 0 {
			l.RefuseFunction("a naked function cannot have anything on the stack")
		}
		*frame = mir.Frame{Slots: frame.Slots}
		return
	}
	policy := l.Function.Module.FramePointer
	if l.asked.statesFramePointer {
		policy = l.asked.framePointer
	}
	frame.Realign = l.asked.realign
	if align := attributes.Int(ir.AttrAlignStack); align != 0 {
		frame.Realign, frame.OutgoingAlign = true, max(frame.OutgoingAlign, uint32(align))
	}
	frame.NoRedZone = attributes.Has(ir.AttrNoRedZone) || l.Entry.Parameters.Positional
	frame.ProbeInterval = l.probeInterval()
	frame.FramePointer = frame.FramePointer || frame.Dynamic || frame.Realign || int64(frame.OutgoingAlign) > l.Machine.StackAlign ||
		policy == machine.FramePointerAll || policy == machine.FramePointerNonLeaf && frame.HasCalls
	if frame.FramePointer || policy == machine.FramePointerNonLeaf {
		f.Classes = l.Machine.FramedClasses
	}
	frame.Wiped, frame.WipesOnlyUsed = l.wipeable(), l.Function.Additions.Wipe.OnlyUsed
	if frame.CallsClobberAll {
		frame.OutgoingSize += WordSize
	}
	// A convention that saves a result register does so even when the address of the result would go there.
	if f.CalleeSaved = l.Entry.Parameters.Saved; l.Entry.Parameters.Convention != l.Library.convention && l.Entry.hiddenResult == 0 {
		for _, p := range l.placer.assignResults(fn.FunctionType().Result(), fn.CallConv) {
			if p.Place == InRegister {
				f.CalleeSaved &^= 1 << p.Unit
			}
		}
	}
}

// PseudoResult gives an instruction the value of a target's pseudo-instruction, whose only operand is what it defines.
func (l *Lowerer) PseudoResult(inst *ir.Instruction, pseudo mir.Operand) {
	result := l.NewVReg(isel.TypeOf(inst.Type()))
	l.EmitRaw(mir.OpTarget, 0, pseudo, mir.Def(result))
	l.Result(result)
}

func (l *Lowerer) probeInterval() int32 {
	const page = 4096
	if !l.asked.probes {
		// The JIT reports an overflow as an error, so no frame may step over the guard page.
		if image := l.Function.Module.Output.Image; image != nil && !image.Executable {
			return page
		}
		return 0
	}
	attributes := l.Body.Function().Attributes.Fn()
	// The stack probe routines of Rust, Zig and macOS do no more than inline probes do, so those can replace them.
	if method, _ := attributes.Lookup("probe-stack"); method != "inline-asm" && method != "__rust_probestack" && method != "__zig_probe_stack" &&
		method != "__chkstk_darwin" {
		l.RefuseFunction("stack probes by a call to %q are not supported", method)
	}
	stated, _ := attributes.Lookup("stack-probe-size")
	if size, err := strconv.ParseUint(stated, 0, 31); err == nil && int64(size) >= l.Machine.StackAlign {
		return min(page, int32(1)<<(bits.Len64(size)-1))
	}
	return page
}
