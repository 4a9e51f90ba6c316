package legalize

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/ir"
)

// This file replaces calls to the C library with instructions, where llc does.

// compareBytes stands for memcmp and bcmp among the intrinsics, which have nothing like them.
const compareBytes = ir.IntrinsicOther

// builtinOf returns the intrinsic that does the work of a declared C function, going by its name.
func builtinOf(callee *ir.Function) ir.Intrinsic {
	if !callee.IsDeclaration() || callee.Module() == nil {
		return ir.NotIntrinsic
	}
	switch callee.Name() {
	case "memcmp", "bcmp":
		return compareBytes
	case "sqrt", "sqrtf", "sqrtl":
		return ir.IntrinsicSqrt
	case "fabs", "fabsf", "fabsl":
		return ir.IntrinsicFabs
	case "copysign", "copysignf", "copysignl":
		return ir.IntrinsicCopySign
	case "fmin", "fminf":
		return ir.IntrinsicMinNum
	case "fmax", "fmaxf":
		return ir.IntrinsicMaxNum
	case "floor", "floorf":
		return ir.IntrinsicFloor
	case "ceil", "ceilf":
		return ir.IntrinsicCeil
	case "trunc", "truncf":
		return ir.IntrinsicTrunc
	case "rint", "rintf":
		return ir.IntrinsicRint
	case "nearbyint", "nearbyintf":
		return ir.IntrinsicNearbyInt
	case "round", "roundf":
		return ir.IntrinsicRound
	case "roundeven", "roundevenf":
		return ir.IntrinsicRoundEven
	}
	return ir.NotIntrinsic
}

// inlineBuiltin reports whether it rewrote the call.
func (l *builtins) inlineBuiltin(call *ir.Instruction) bool {
	callee := call.CalledFunction()
	if callee == nil || call.Opcode() != ir.OpCall || call.TailKind() == ir.MustTail || !l.target.Library {
		return false
	}
	id := builtinOf(callee)
	if id == ir.NotIntrinsic || call.HasFnAttr(ir.AttrNoBuiltin) || call.HasFnAttr(ir.AttrStrictFP) {
		return false
	}
	if id == compareBytes {
		return l.inlineComparison(call)
	}
	t, args := call.Type(), l.args(call)
	// These few need no instruction of their own.
	generic, params := id >= ir.IntrinsicCopySign, []*ir.Type{t, t}
	if !generic {
		generic, params = id == ir.IntrinsicFabs || id == ir.IntrinsicRound, params[:1]
	}
	if t != floatTypeOfName(callee.Name()) || callee.FunctionType() != ir.FunctionType(t, params...) ||
		!generic && !l.wouldSelect(id, t, args...) {
		return false
	}
	v := l.CallIntrinsic(id, t, args...)
	v.AsInstruction().SetFlags(call.Flags())
	if id == ir.IntrinsicSqrt && !accessesNoMemory(call) {
		l.callIfNegative(call, v)
	} else {
		l.Replace(call, v)
	}
	return true
}

func floatTypeOfName(name string) *ir.Type {
	switch last := name[len(name)-1]; {
	case last == 'f':
		return ir.Float
	case last == 'l' && name != "ceil":
		return ir.X86FP80
	}
	return ir.Double
}

func accessesNoMemory(call *ir.Instruction) bool {
	isNone := func(attrs *ir.AttributeSet) bool { return attrs.Has(ir.AttrMemory) && attrs.Int(ir.AttrMemory) == 0 }
	return isNone(call.Attributes().Fn()) || isNone(calleeAttributes(call).Fn())
}

// callIfNegative leaves the call to sqrt only for the arguments on which it sets errno.
func (l *builtins) callIfNegative(call *ir.Instruction, root *ir.Value) {
	fast, x := call.Block(), call.Arg(0)
	negative := l.B.FCmp(ir.FloatOLT, x, ir.Zero(x.Type()))
	rest := l.SplitBefore(call.Next())
	slow := fast.SplitBefore(call)
	fast.Last().Erase()
	l.B.SetInsertAtEnd(fast)
	l.B.CondBr(negative, slow, rest)
	l.B.SetInsertBefore(rest.First())
	phi := l.B.Phi(call.Type())
	call.ReplaceAllUsesWith(&phi.Value)
	phi.AddIncoming(root, fast)
	phi.AddIncoming(&call.Value, slow)
	call.SetAttributes(call.Attributes().WithFn(call.Attributes().Fn().With(ir.Attribute{Kind: ir.AttrCold})))
	l.State(&call.Value).Settled = true
}

// inlineComparison rewrites a memcmp or bcmp of a few bytes as loads.
func (l *builtins) inlineComparison(call *ir.Instruction) bool {
	const most = 32
	if call.FunctionType() != ir.FunctionType(ir.I32, ir.Ptr, ir.Ptr, ir.I64) {
		return false
	}
	size, known := call.Arg(2).IntValue()
	if !known || size < 0 || size > most {
		return false
	}
	ordered := false
	if call.Callee().Name() == "memcmp" {
		for use := range call.Uses() {
			ordered = ordered || !isZeroTest(use.User().AsInstruction())
		}
	}
	chunk := chunkOf(size)
	load := func(arg int, offset int64) *ir.Value { return l.readChunk(chunk, call.Arg(arg), offset) }
	switch step := bytesOf(chunk); {
	case !ordered:
		difference := ir.Zero(chunk)
		for offset := int64(0); offset < size; offset += step {
			at := min(offset, size-step) // the last chunk may overlap
			difference = l.Or(difference, l.Xor(load(0, at), load(1, at)))
		}
		l.replaceByTruth(call, difference)
	case size != step:
		return false
	case size == 1:
		l.Replace(call, l.Sub(l.ZExt(load(0, 0), ir.I32), l.ZExt(load(1, 0), ir.I32)))
	default:
		x, y := l.CallIntrinsic(ir.IntrinsicBswap, chunk, load(0, 0)), l.CallIntrinsic(ir.IntrinsicBswap, chunk, load(1, 0))
		l.Replace(call, l.CallIntrinsic(ir.IntrinsicUCmp, ir.I32, x, y))
	}
	return true
}

// readChunk loads an unaligned integer, or takes it from a string literal.
func (l *builtins) readChunk(t *ir.Type, base *ir.Value, offset int64) *ir.Value {
	if v := base.AsVariable(); v != nil && v.Immutable && v.Linkage.IsLocal() && !v.ExternallyInitialized {
		if text := v.Initializer(); text != nil && text.Kind() == ir.KindData && offset+bytesOf(t) <= int64(len(text.AsConstant().Data())) {
			var word [8]byte
			copy(word[:], text.AsConstant().Data()[offset:])
			return l.B.Int(t, int64(binary.LittleEndian.Uint64(word[:])))
		}
	}
	return l.B.AlignedLoad(t, l.B.PtrAdd(base, offset), 1)
}

// replaceByTruth replaces a call whose result is only compared with zero. Those comparisons then test v.
func (l *builtins) replaceByTruth(inst *ir.Instruction, v *ir.Value) {
	for use := range inst.Uses() {
		if test := use.User().AsInstruction(); isZeroTest(test) {
			test.SetOperand(0, v)
			test.SetOperand(1, ir.Zero(v.Type()))
			test.SetFlags(0)
		}
	}
	l.Replace(inst, l.ZExt(l.CompareWith(ir.IntNE, v, 0), inst.Type()))
}
