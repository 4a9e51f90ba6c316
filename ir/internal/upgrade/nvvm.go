package upgrade

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// nvvmRules are mostly for NVIDIA's libdevice, which is still built with the names of LLVM 3.8, and for Numba.
func nvvmRules() []rule {
	no := ir.Zero(ir.I1)
	count := func(id ir.Intrinsic, others ...*ir.Value) func(*rewriter) *ir.Value {
		return func(r *rewriter) *ir.Value { return r.Trunc(calls(id, others...)(r), r.old.Type()) }
	}
	return []rule{
		{names: "nvvm.abs.{i,ll}", params: "x", expand: calls(ir.IntrinsicAbs, no)},
		{names: "nvvm.brev{32,64}", params: "x", expand: calls(ir.IntrinsicBitReverse)},
		{names: "nvvm.clz.{i,ll}", params: "x", expand: count(ir.IntrinsicCtlz, no)},
		{names: "nvvm.popc.{i,ll}", params: "x", expand: count(ir.IntrinsicCtpop)},
		{names: "nvvm.max.{s,i,ll}", params: "xx", expand: calls(ir.IntrinsicSMax)},
		{names: "nvvm.min.{s,i,ll}", params: "xx", expand: calls(ir.IntrinsicSMin)},
		{names: "nvvm.max.{us,ui,ull}", params: "xx", expand: calls(ir.IntrinsicUMax)},
		{names: "nvvm.min.{us,ui,ull}", params: "xx", expand: calls(ir.IntrinsicUMin)},
		{names: "nvvm.{ex2.approx,fabs}.{f,ftz.f,d}", params: "x", expand: func(r *rewriter) *ir.Value {
			base := r.name[:strings.LastIndexByte(r.name, '.')]
			return r.named(base+".f"+strconv.Itoa(r.old.Type().Bits()), r.old.Type(), r.args...)
		}},
		{names: "nvvm.tanh.approx", params: "x", expand: func(r *rewriter) *ir.Value {
			call := r.intrinsic(ir.IntrinsicTanh, r.args...).AsInstruction()
			call.SetFlags(call.Flags() | ir.FlagAFn)
			return call.AsValue()
		}},
		{names: "nvvm.h2f", params: "x", expand: func(r *rewriter) *ir.Value { return r.FPExt(r.BitCast(r.args[0], ir.Half), r.old.Type()) }},
		{names: "nvvm.bitcast.{f2i,i2f,ll2d,d2ll}", params: "x", expand: converts(ir.OpBitCast)},
		{names: "nvvm.ptr.gen.to.{local,shared,global,constant,param}", params: "p", expand: converts(ir.OpAddrSpaceCast)},
		{names: "nvvm.ptr.{local,shared,global,constant,param}.to.gen", params: "p", expand: converts(ir.OpAddrSpaceCast)},
		{names: "nvvm.rotate.b{32,64} nvvm.rotate.right.b64", params: "xx", expand: func(r *rewriter) *ir.Value {
			return r.rotate(r.args[0], r.ZExtOrTrunc(r.args[1], r.old.Type()), r.has("right"))
		}},
		{names: "nvvm.swap.lo.hi.b64", params: "x", expand: func(r *rewriter) *ir.Value { return r.rotate(r.args[0], r.Int(ir.I64, 32), false) }},
		{names: "nvvm.ldg.global.{i,f,p}", params: "pk", expand: (*rewriter).invariantLoad},
		{names: "nvvm.atomic.load.add", params: "px", expand: updates(ir.AtomicFAdd)},
		{names: "nvvm.atomic.load.inc.32", params: "px", expand: updates(ir.AtomicUIncWrap)},
		{names: "nvvm.atomic.load.dec.32", params: "px", expand: updates(ir.AtomicUDecWrap)},
	}
}

func (r *rewriter) rotate(x, count *ir.Value, right bool) *ir.Value {
	if right {
		return r.intrinsic(ir.IntrinsicFshr, x, x, count)
	}
	return r.intrinsic(ir.IntrinsicFshl, x, x, count)
}

func updates(op ir.AtomicOp) func(*rewriter) *ir.Value {
	return func(r *rewriter) *ir.Value { return r.AtomicRMW(op, r.args[0], r.args[1], ir.SeqCst) }
}

func (r *rewriter) invariantLoad() *ir.Value {
	const globalSpace = 1
	align := r.immediate(1)
	if align == 0 || align&(align-1) != 0 {
		align = 1
	}
	load := r.AlignedLoad(r.old.Type(), r.AddrSpaceCast(r.args[0], ir.PointerType(globalSpace)), align)
	load.AsInstruction().SetAttachment(ir.AttachInvariantLoad, ir.NewTuple().Ref())
	return load
}
