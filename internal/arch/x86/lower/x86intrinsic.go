package lower

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// An intrinsicFamily is a group of llvm.x86 intrinsics that patterns cannot express.
type intrinsicFamily struct {
	prefix  string
	feature mc.Feature
	// lower takes the rest of the name, and reports whether it knows the intrinsic.
	lower func(l *Lowerer, call *ir.Instruction, rest string) bool
}

func intrinsicFamilyOf(name string) (family intrinsicFamily, rest string, ok bool) {
	if name, ok = strings.CutPrefix(name, "llvm.x86."); !ok {
		return family, "", false
	}
	for _, family := range [...]intrinsicFamily{
		{"sse.comi", isa.FeatureSSE1, (*Lowerer).compareFirstLanes},
		{"sse.ucomi", isa.FeatureSSE1, (*Lowerer).compareFirstLanes},
		{"sse2.comi", isa.FeatureSSE2, (*Lowerer).compareFirstLanes},
		{"sse2.ucomi", isa.FeatureSSE2, (*Lowerer).compareFirstLanes},
		{"sse41.ptest", isa.FeatureSSE41, (*Lowerer).testLanes},
		{"avx.ptest", isa.FeatureAVX, (*Lowerer).testLanes},
		{"avx.vtest", isa.FeatureAVX, (*Lowerer).testLanes},
		{"sse42.pcmp", isa.FeatureSSE42, (*Lowerer).compareStrings},
		{"avx.vzero", isa.FeatureAVX, (*Lowerer).zeroVectors},
		{"avx2.gather.", isa.FeatureAVX2, (*Lowerer).gatherIntrinsic},
		{"fma.vfmaddsub.", isa.FeatureFMA, (*Lowerer).alternate},
		{"avx512.ktest", isa.FeatureDQI, (*Lowerer).testMasks},
		{"avx512.vcomi.", isa.FeatureAVX512, (*Lowerer).compareFirstLanesAs},
		{"avx512fp16.vcomi.", isa.FeatureFP16, (*Lowerer).compareFirstLanesAs},
		{"sse2.pause", isa.FeatureSSE2, func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.bare(call, isa.PAUSE) }},
		{"sse.sfence", isa.FeatureSSE1, func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.bare(call, isa.SFENCE) }},
		{"sse2.lfence", isa.FeatureSSE2, func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.bare(call, isa.LFENCE) }},
		{"sse2.mfence", isa.FeatureSSE2, func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.bare(call, isa.MFENCE) }},
		{"mmx.emms", isa.FeatureMMX, func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.bare(call, isa.MMX_EMMS) }},
		{"addcarry.", isa.Feature64Bit, func(l *Lowerer, call *ir.Instruction, _ string) bool {
			return l.withCarry(call, false)
		}},
		{"subborrow.", isa.Feature64Bit, func(l *Lowerer, call *ir.Instruction, _ string) bool {
			return l.withCarry(call, true)
		}},
		{"rdrand.", isa.FeatureRDRAND, func(l *Lowerer, call *ir.Instruction, _ string) bool {
			return l.random(call, isa.RDRAND16rBare, isa.RDRAND32rBare, isa.RDRAND64rBare)
		}},
		{"rdseed.", isa.FeatureRDSEED, func(l *Lowerer, call *ir.Instruction, _ string) bool {
			return l.random(call, isa.RDSEED16rBare, isa.RDSEED32rBare, isa.RDSEED64rBare)
		}},
		{"atomic.", isa.Feature64Bit, (*Lowerer).atomicWithFlags},
		{"rdtsc", isa.Feature64Bit, (*Lowerer).timeStamp},
		{"xgetbv", isa.FeatureXSAVE, (*Lowerer).controlRegister},
	} {
		if rest, ok := strings.CutPrefix(name, family.prefix); ok {
			return family, rest, true
		}
	}
	return family, "", false
}

// selectsOwnIntrinsic reports whether ownIntrinsic takes calls to callee.
func selectsOwnIntrinsic(callee *ir.Function, features mc.Features) bool {
	if id := callee.Intrinsic(); id == ir.IntrinsicFMA || id == ir.IntrinsicFMulAdd {
		return fuses(callee.FunctionType().Result(), features)
	}
	if _, ok := isa.LookupIntrinsic(callee.Name(), features); ok {
		return true
	}
	family, _, ok := intrinsicFamilyOf(callee.Name())
	return ok && features.Has(family.feature)
}

// ownIntrinsic selects a fused multiply-add or an intrinsic of x86 that has no pattern, and reports whether call is one.
func (l *Lowerer) ownIntrinsic(call *ir.Instruction) bool {
	switch id := call.Intrinsic(); {
	case (id == ir.IntrinsicFMA || id == ir.IntrinsicFMulAdd) && fuses(call.Type(), l.Features):
		l.multiplyAdd(l.termOf(call.Arg(0)), l.termOf(call.Arg(1)), l.termOf(call.Arg(2)))
		return true
	case id != ir.IntrinsicOther:
		return false
	}
	switch legalize.InternalCall(&call.Value) {
	case rewrite.CompareFloat:
		l.Result(l.compareLanes(ir.Predicate(laneIndex(call.Arg(2))), call.Arg(0), call.Arg(1)))
		return true
	case rewrite.FloatAnd, rewrite.FloatAndNot, rewrite.FloatOr, rewrite.FloatXor:
		return l.ternaryLogic(call)
	case rewrite.GatherIndexed, rewrite.ScatterIndexed:
		l.indexedInternal(call)
		return true
	case rewrite.Gather:
		l.gather(call.Arg(2), mir.At(mir.Operand{}, 0), call.Arg(0), call.Arg(1), 1)
		return true
	}
	family, rest, ok := intrinsicFamilyOf(call.Callee().Name())
	if intrinsic, hasRoles := isa.LookupIntrinsic(call.Callee().Name(), l.Features); hasRoles {
		family.lower, ok = func(l *Lowerer, call *ir.Instruction, _ string) bool { return l.byRoles(call, intrinsic) }, true
	}
	if ok && !family.lower(l, call, rest) {
		l.Refuse("%s is not an intrinsic, or has the wrong type", call.Callee().Name())
	}
	return ok
}

// takes reports whether a call has that result and those arguments.
func takes(call *ir.Instruction, result *ir.Type, params ...*ir.Type) bool {
	return call.FunctionType() == ir.FunctionType(result, params...)
}

func (l *Lowerer) bare(call *ir.Instruction, op mc.Opcode) bool {
	l.Emit(op, 0)
	return takes(call, ir.Void)
}

// withCarry selects addcarry or subborrow, which take and give the carry in a byte.
func (l *Lowerer) withCarry(call *ir.Instruction, subtract bool) bool {
	if !takes(call, ir.StructType(ir.I8, ir.I32), ir.I8, ir.I32, ir.I32) && !takes(call, ir.StructType(ir.I8, ir.I64), ir.I8, ir.I64, ir.I64) {
		return false
	}
	sum := l.addWithCarry(call.Arg(1), call.Arg(2), subtract, func() {
		carry := call.Arg(0)
		if bit := extendedBit(carry); bit != nil {
			l.restoreCarry(bit)
		} else if maker := makerOf(carry, 0); maker != nil && maker.Opcode() == ir.OpCall && maker.Callee() == call.Callee() {
			l.restoreCarry(carry)
		} else {
			l.Emit(isa.ADD8ri, mc.I8, l.Use(carry), mir.Imm(-1)) // any byte but zero is a carry
		}
	})
	l.DefineParts(l.setIf(machine.Below), sum)
	return true
}

// random selects rdrand or rdseed by one of ops, for 16, 32 and 64 bits.
func (l *Lowerer) random(call *ir.Instruction, ops ...mc.Opcode) bool {
	for i, t := range [...]*ir.Type{ir.I16, ir.I32, ir.I64} {
		if takes(call, ir.StructType(t, ir.I32)) {
			number := l.Emit(ops[i], isel.TypeOf(t))
			l.DefineParts(number, l.wordIf(machine.Below))
			return true
		}
	}
	return false
}

func (l *Lowerer) timeStamp(call *ir.Instruction, rest string) bool {
	if rest == "" {
		l.Result(l.readTimeStamp())
		return takes(call, ir.I64)
	}
	if rest != "p" || !takes(call, ir.StructType(ir.I64, ir.I32)) {
		return false
	}
	l.Emit(isa.RDTSCP, mc.I64)
	processor := l.ResultIn(machine.RCX)
	l.DefineParts(l.joinedResult(), processor)
	return true
}

func (l *Lowerer) controlRegister(call *ir.Instruction, _ string) bool {
	if !takes(call, ir.I64, ir.I32) {
		return false
	}
	l.Emit(isa.XGETBV, mc.I64, l.Use(call.Arg(0)))
	l.Result(l.joinedResult())
	return true
}
