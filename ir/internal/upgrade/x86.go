package upgrade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// x86Rules are for the arithmetic and memory intrinsics that LLVM now writes as plain IR.
func x86Rules() []rule {
	return slices.Concat(x86IntegerRules(), x86FloatRules(), x86MemoryRules(), x86ScalarRules())
}

func x86IntegerRules() []rule {
	return []rule{
		{names: "x86.sse2.pmaxs.w x86.sse41.pmaxs{b,d} x86.avx2.pmaxs.{b,w,d}", params: "vv", expand: calls(ir.IntrinsicSMax)},
		{names: "x86.sse2.pmins.w x86.sse41.pmins{b,d} x86.avx2.pmins.{b,w,d}", params: "vv", expand: calls(ir.IntrinsicSMin)},
		{names: "x86.sse2.pmaxu.b x86.sse41.pmaxu{w,d} x86.avx2.pmaxu.{b,w,d}", params: "vv", expand: calls(ir.IntrinsicUMax)},
		{names: "x86.sse2.pminu.b x86.sse41.pminu{w,d} x86.avx2.pminu.{b,w,d}", params: "vv", expand: calls(ir.IntrinsicUMin)},
		{names: "x86.{sse2,avx2}.padds.{b,w} x86.avx512.padds.{b,w}.512", params: "vv", expand: calls(ir.IntrinsicSAddSat)},
		{names: "x86.{sse2,avx2}.psubs.{b,w} x86.avx512.psubs.{b,w}.512", params: "vv", expand: calls(ir.IntrinsicSSubSat)},
		{names: "x86.{sse2,avx2}.paddus.{b,w}", params: "vv", expand: calls(ir.IntrinsicUAddSat)},
		{names: "x86.{sse2,avx2}.psubus.{b,w}", params: "vv", expand: calls(ir.IntrinsicUSubSat)},
		{names: "x86.ssse3.pabs.{b,w,d}.128 x86.avx2.pabs.{b,w,d}", params: "v", expand: calls(ir.IntrinsicAbs, ir.Zero(ir.I1))},
		{names: "x86.{sse2,avx2}.pcmp{eq,gt}.{b,w,d} x86.avx2.pcmp{eq,gt}.q x86.sse41.pcmpeqq x86.sse42.pcmpgtq", params: "vv",
			expand: func(r *rewriter) *ir.Value { return r.SExt(r.equalOrGreater(), r.old.Type()) }},
		{names: "x86.sse41.pmov{s,z}x{bw,bd,bq,wd,wq,dq} x86.avx2.pmov{s,z}x{bw,bd,bq,wd,wq,dq}", params: "v", expand: (*rewriter).extend},
		{names: "x86.{sse2,avx2}.pmulu.dq x86.sse41.pmuldq x86.avx2.pmul.dq x86.avx512.pmul{,u}.dq.512", params: "vv", expand: (*rewriter).multiplyEven},
		{names: "x86.sse41.ptest{c,z,nzc}", params: "ff", retype: func(old *ir.Type) *ir.Type {
			return ir.FunctionType(old.Result(), ir.VectorType(2, ir.I64), ir.VectorType(2, ir.I64))
		}, expand: func(r *rewriter) *ir.Value {
			return r.callAgain(r.BitCast(r.args[0], ir.VectorType(2, ir.I64)), r.BitCast(r.args[1], ir.VectorType(2, ir.I64)))
		}},
		{names: "x86.sse41.{insertps,dppd,dpps,mpsadbw} x86.avx.dp.ps.256 x86.avx2.mpsadbw", params: "vvw", retype: func(old *ir.Type) *ir.Type {
			return ir.FunctionType(old.Result(), old.Params()[0], old.Params()[1], ir.I8)
		}, expand: func(r *rewriter) *ir.Value {
			return r.callAgain(r.args[0], r.args[1], r.Int(ir.I8, int64(r.immediate(2))))
		}},
	}
}

func (r *rewriter) equalOrGreater() *ir.Value {
	if r.has("pcmpeq") {
		return r.ICmp(ir.IntEQ, r.args[0], r.args[1])
	}
	return r.ICmp(ir.IntSGT, r.args[0], r.args[1])
}

// lowLanes returns as many of the first argument's lanes as the result has.
func (r *rewriter) lowLanes() *ir.Value {
	if x := r.args[0]; x.Type().Len() == r.old.Type().Len() {
		return x
	}
	return r.shuffle(r.args[0], nil, r.old.Type().Len(), func(i int) int { return i })
}

func (r *rewriter) extend() *ir.Value {
	if r.has("pmovsx") {
		return r.SExt(r.lowLanes(), r.old.Type())
	}
	return r.ZExt(r.lowLanes(), r.old.Type())
}

// multiplyEven multiplies the low halves of 64-bit lanes.
func (r *rewriter) multiplyEven() *ir.Value {
	t := r.old.Type()
	low := func(x *ir.Value) *ir.Value {
		if x = r.BitCast(x, t); r.has("pmulu") {
			return r.And(x, r.Int(t, 1<<32-1))
		}
		return r.AShr(r.Shl(x, r.Int(t, 32)), r.Int(t, 32))
	}
	return r.Mul(low(r.args[0]), low(r.args[1]))
}

func x86FloatRules() []rule {
	rules := []rule{
		{names: "x86.sse.sqrt.ps x86.sse2.sqrt.pd x86.avx.sqrt.{ps,pd}.256", params: "v", expand: calls(ir.IntrinsicSqrt)},
		{names: "x86.sse.sqrt.ss x86.sse2.sqrt.sd", params: "v", expand: func(r *rewriter) *ir.Value {
			return r.withFirstLane(r.Intrinsic(ir.IntrinsicSqrt, r.firstLane(0)))
		}},
		{names: "x86.sse.cvtsi{,64}2ss x86.sse2.cvtsi{,64}2sd", params: "vx", expand: func(r *rewriter) *ir.Value {
			return r.withFirstLane(r.SIToFP(r.args[1], r.old.Type().Scalar()))
		}},
		{names: "x86.sse2.cvtss2sd", params: "vv", expand: func(r *rewriter) *ir.Value { return r.withFirstLane(r.FPExt(r.firstLane(1), ir.Double)) }},
		{names: "x86.sse2.cvtdq2{ps,pd} x86.avx.cvtdq2.{ps,pd}.256", params: "v",
			expand: func(r *rewriter) *ir.Value { return r.SIToFP(r.lowLanes(), r.old.Type()) }},
		{names: "x86.sse2.cvtps2pd x86.avx.cvt.ps2.pd.256", params: "v",
			expand: func(r *rewriter) *ir.Value { return r.FPExt(r.lowLanes(), r.old.Type()) }},
		{names: "x86.vcvtph2ps.{128,256}", params: "v", expand: func(r *rewriter) *ir.Value {
			return r.FPExt(r.BitCast(r.lowLanes(), r.old.Type().WithScalar(ir.Half)), r.old.Type())
		}},
		{names: "x86.fma.vf{,n}m{add,sub}.{ps,pd,ps.256,pd.256,ss,sd}", params: "vvv", expand: (*rewriter).multiplyAdd},
		{names: "x86.fma.vfmsubadd.{ps,pd}{,.256}", params: "vvv", expand: func(r *rewriter) *ir.Value {
			return r.named(strings.Replace(r.name, "subadd", "addsub", 1), r.old.Type(), r.args[0], r.args[1], r.FNeg(r.args[2]))
		}},
	}
	for _, op := range [...]ir.Opcode{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv} {
		word := op.String()[1:]
		rules = append(rules, rule{names: "x86.sse." + word + ".ss x86.sse2." + word + ".sd", params: "vv", expand: func(r *rewriter) *ir.Value {
			return r.withFirstLane(r.Binary(op, r.firstLane(0), r.firstLane(1)))
		}})
	}
	return rules
}

func (r *rewriter) firstLane(arg int) *ir.Value {
	return r.ExtractElement(r.args[arg], ir.Zero(ir.I64))
}

func (r *rewriter) withFirstLane(x *ir.Value) *ir.Value {
	return r.InsertElement(r.args[0], x, ir.Zero(ir.I64))
}

func (r *rewriter) multiplyAdd() *ir.Value {
	x, y, z, scalar := r.args[0], r.args[1], r.args[2], r.has(".ss") || r.has(".sd")
	if scalar {
		x, y, z = r.firstLane(0), r.firstLane(1), r.firstLane(2)
	}
	if r.has("vfnm") {
		y = r.FNeg(y)
	}
	if r.has("msub") {
		z = r.FNeg(z)
	}
	if scalar {
		return r.withFirstLane(r.Intrinsic(ir.IntrinsicFMA, x, y, z))
	}
	return r.Intrinsic(ir.IntrinsicFMA, x, y, z)
}

func x86MemoryRules() []rule {
	return []rule{
		{names: "x86.sse.storeu.ps x86.sse2.storeu.{pd,dq} x86.avx.storeu.{ps,pd,dq}.256", params: "pv",
			expand: func(r *rewriter) *ir.Value { return r.AlignedStore(r.args[1], r.args[0], 1).AsValue() }},
		{names: "x86.sse2.storel.dq", params: "pv", expand: func(r *rewriter) *ir.Value {
			return r.AlignedStore(r.ExtractElement(r.BitCast(r.args[1], ir.VectorType(2, ir.I64)), ir.Zero(ir.I64)), r.args[0], 1).AsValue()
		}},
		{names: "x86.sse4a.movnt.{ss,sd}", params: "pv",
			expand: func(r *rewriter) *ir.Value { return nonTemporal(r.AlignedStore(r.firstLane(1), r.args[0], 1)) }},
		{names: "x86.avx.movnt.{ps,pd,dq}.256 x86.avx512.storent.{ps,pd,q}.512", params: "pv", expand: func(r *rewriter) *ir.Value {
			return nonTemporal(r.AlignedStore(r.args[1], r.args[0], r.args[1].Type().Bits()/8))
		}},
		{names: "x86.{sse41,avx2,avx512}.movntdqa", params: "p",
			expand: func(r *rewriter) *ir.Value { return nonTemporal(r.Load(r.old.Type(), r.args[0]).AsInstruction()) }},
		{names: "x86.avx.vbroadcast.ss x86.avx.vbroadcast.{ss,sd}.256 x86.avx512.vbroadcast.{ss,sd}.512", params: "p", expand: func(r *rewriter) *ir.Value {
			return r.Splat(r.old.Type().Len(), r.AlignedLoad(r.old.Type().Scalar(), r.args[0], 1))
		}},
		{names: "x86.avx.vbroadcastf128.{ps,pd}.256 x86.avx2.vbroadcasti128", params: "p", expand: func(r *rewriter) *ir.Value {
			half := max(r.old.Type().Len()/2, 1)
			return r.shuffle(r.AlignedLoad(ir.VectorType(half, r.old.Type().Scalar()), r.args[0], 1), nil, 2*half, func(i int) int { return i % half })
		}},
	}
}

func nonTemporal(access *ir.Instruction) *ir.Value {
	access.SetAttachment(ir.AttachNonTemporal, ir.NewTuple(ir.NewValueMetadata(ir.ConstInt(ir.I32, 1))).Ref())
	return access.AsValue()
}

func x86ScalarRules() []rule {
	return []rule{
		{names: "x86.sse42.crc32.64.8", params: "xx", expand: func(r *rewriter) *ir.Value {
			return r.ZExt(r.named("x86.sse42.crc32.32.8", ir.I32, r.Trunc(r.args[0], ir.I32), r.args[1]), ir.I64)
		}},
		{names: "x86.{addcarry,addcarryx,subborrow}.u{32,64}", params: "xxxp", expand: func(r *rewriter) *ir.Value {
			t, name := r.args[1].Type(), "x86.addcarry."
			if r.has("subborrow") {
				name = "x86.subborrow."
			}
			return r.storeSecond(r.named(name+strconv.Itoa(t.Bits()), ir.StructType(ir.I8, t), r.args[:3]...), r.args[3])
		}},
		{
			names: "x86.rdtscp", params: "p", retype: func(*ir.Type) *ir.Type { return ir.FunctionType(ir.StructType(ir.I64, ir.I32)) },
			expand: func(r *rewriter) *ir.Value { return r.storeSecond(r.callAgain(), r.args[0]) },
		},
	}
}

// storeSecond stores the second member of a pair, and returns the first.
func (r *rewriter) storeSecond(pair, address *ir.Value) *ir.Value {
	r.AlignedStore(r.ExtractValue(pair, 1), address, 1)
	return r.ExtractValue(pair, 0)
}
