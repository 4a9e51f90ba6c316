package upgrade

import (
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// avx512Rules are for the intrinsics that took a mask, and which LLVM now writes as an operation and a select.
func avx512Rules() []rule {
	var rules []rule
	// add takes the rule for an operation, and appends the two parameters for the lanes that the mask turns off.
	add := func(names, params string, expand func(*rewriter) *ir.Value) {
		rules = append(rules, rule{names: allWidths(names), params: params + "vx", expand: func(r *rewriter) *ir.Value {
			otherwise, mask := r.args[len(params)], r.args[len(params)+1]
			r.args = r.args[:len(params)]
			return r.Select(r.laneMask(mask, otherwise.Type().Len()), expand(r), otherwise)
		}})
	}
	binary := func(op ir.Opcode) func(*rewriter) *ir.Value {
		return func(r *rewriter) *ir.Value { return r.Binary(op, r.args[0], r.args[1]) }
	}
	add("padd.{b,w,d,q}", "vv", binary(ir.OpAdd))
	add("psub.{b,w,d,q}", "vv", binary(ir.OpSub))
	add("pmull.{w,d,q}", "vv", binary(ir.OpMul))
	add("pand.{d,q} pandn.{d,q} por.{d,q} pxor.{d,q} and.{ps,pd} andn.{ps,pd} or.{ps,pd} xor.{ps,pd}", "vv", (*rewriter).logic)
	add("pmaxs.{b,w,d,q}", "vv", calls(ir.IntrinsicSMax))
	add("pmins.{b,w,d,q}", "vv", calls(ir.IntrinsicSMin))
	add("pmaxu.{b,w,d,q}", "vv", calls(ir.IntrinsicUMax))
	add("pminu.{b,w,d,q}", "vv", calls(ir.IntrinsicUMin))
	add("padds.{b,w}", "vv", calls(ir.IntrinsicSAddSat))
	add("psubs.{b,w}", "vv", calls(ir.IntrinsicSSubSat))
	add("paddus.{b,w}", "vv", calls(ir.IntrinsicUAddSat))
	add("psubus.{b,w}", "vv", calls(ir.IntrinsicUSubSat))
	add("pmul{,u}.dq", "vv", (*rewriter).multiplyEven)
	add("pabs.{b,w,d,q}", "v", calls(ir.IntrinsicAbs, ir.Zero(ir.I1)))
	add("lzcnt.{d,q}", "v", calls(ir.IntrinsicCtlz, ir.Zero(ir.I1)))
	add("pmov{s,z}x{b.w,b.d,b.q,w.d,w.q,d.q}", "v", (*rewriter).extend)
	add("broadcast.{ss.ps,sd.pd}", "v", (*rewriter).broadcast)
	add("pshuf.d pshuf{l,h}.w vpermil.{ps,pd}", "vk", (*rewriter).permuteSegments)
	add("pro{l,r}v.{d,q}", "vv", func(r *rewriter) *ir.Value { return r.rotate(r.args[0], r.args[1], r.has("pror")) })
	add("pro{l,r}.{d,q}", "vk", func(r *rewriter) *ir.Value {
		return r.rotate(r.args[0], r.Int(r.old.Type(), int64(r.immediate(1))), r.has("pror"))
	})
	for _, op := range [...]ir.Opcode{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv} {
		add(op.String()[1:]+".{ps,pd}", "vv", binary(op))
	}
	return append(rules,
		rule{names: allWidths("pcmp{eq,gt}.{b,w,d,q}"), params: "vvx", expand: func(r *rewriter) *ir.Value { return r.bitMask(r.equalOrGreater(), r.args[2]) }},
		rule{names: allWidths("{,u}cmp.{b,w,d,q}"), params: "vvkx", expand: (*rewriter).compareLanes},
		rule{names: allWidths("load{,u}.{b,w,d,q,ps,pd}"), params: "pvx", expand: func(r *rewriter) *ir.Value {
			return r.maskedAccess(0, r.Intrinsic(ir.IntrinsicMaskedLoad, r.args[0], r.laneMask(r.args[2], r.args[1].Type().Len()), r.args[1]))
		}},
		rule{names: allWidths("store{,u}.{b,w,d,q,ps,pd}"), params: "pvx", expand: func(r *rewriter) *ir.Value {
			return r.maskedAccess(1, r.Intrinsic(ir.IntrinsicMaskedStore, r.args[1], r.args[0], r.laneMask(r.args[2], r.args[1].Type().Len())))
		}},
	)
}

func allWidths(operations string) string {
	var names strings.Builder
	for operation := range strings.FieldsSeq(operations) {
		names.WriteString("x86.avx512.mask." + operation + ".{128,256,512} ")
	}
	return names.String()
}

// laneMask turns the low n bits of an integer into a vector of i1.
func (r *rewriter) laneMask(mask *ir.Value, n int) *ir.Value {
	lanes := r.BitCast(mask, ir.VectorType(mask.Type().Bits(), ir.I1))
	if mask.Type().Bits() == n {
		return lanes
	}
	return r.shuffle(lanes, nil, n, func(i int) int { return i })
}

// bitMask is the inverse of laneMask, for those lanes that mask has.
func (r *rewriter) bitMask(lanes, mask *ir.Value) *ir.Value {
	return r.And(r.ZExt(r.BitCast(lanes, ir.IntType(lanes.Type().Len())), mask.Type()), mask)
}

func (r *rewriter) logic() *ir.Value {
	t := r.args[0].Type()
	ints := t.WithScalar(ir.IntType(t.Elem().Bits()))
	x, y, op := r.BitCast(r.args[0], ints), r.BitCast(r.args[1], ints), ir.OpAnd
	switch {
	case r.has("andn"):
		x = r.Not(x)
	case r.has("xor"):
		op = ir.OpXor
	case r.has("or."):
		op = ir.OpOr
	}
	return r.BitCast(r.Binary(op, x, y), t)
}

func (r *rewriter) compareLanes() *ir.Value {
	code := r.immediate(2) & 7
	lanes := ir.Zero(r.args[0].Type().WithScalar(ir.I1))
	if code&3 != 3 {
		p := [...]ir.Predicate{ir.IntEQ, ir.IntSLT, ir.IntSLE}[code&3]
		if r.has("ucmp") {
			p = p.Unsigned()
		}
		lanes = r.ICmp(p, r.args[0], r.args[1])
	}
	if code&4 != 0 {
		lanes = r.Not(lanes)
	}
	return r.bitMask(lanes, r.args[3])
}

// maskedAccess gives a masked load or store the alignment that the old name implies.
func (r *rewriter) maskedAccess(pointer int, call *ir.Value) *ir.Value {
	align := r.args[1].Type().Bits() / 8
	if r.has("loadu") || r.has("storeu") {
		align = 1
	}
	call.AsInstruction().AddParamAttr(pointer, ir.IntAttr(ir.AttrAlign, uint64(align)))
	return call
}
