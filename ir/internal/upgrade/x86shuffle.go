package upgrade

import "github.com/lathe-ir/lathe/ir"

// segmentBits is the width within which most x86 shuffles move lanes.
const segmentBits = 128

// x86ShuffleRules are for the intrinsics that LLVM now writes as a shufflevector.
func x86ShuffleRules() []rule {
	return []rule{
		{names: "x86.sse41.{blendps,blendpd,pblendw} x86.avx.blend.{ps,pd}.256 x86.avx2.{pblendw,pblendd.128,pblendd.256}", params: "vvk",
			expand: (*rewriter).blend},
		{names: "x86.sse2.pshuf{,l,h}.{d,w} x86.avx.vpermil.{ps,pd}{,.256}", params: "vk", expand: (*rewriter).permuteSegments},
		{names: "x86.{sse2,avx2}.ps{l,r}l.dq{,.bs} x86.avx512.ps{l,r}l.dq.512", params: "vk", expand: (*rewriter).shiftBytes},
		{names: "x86.avx2.pbroadcast{b,w,d,q}.{128,256} x86.avx2.vbroadcast.{ss.ps,ss.ps.256,sd.pd.256}", params: "v", expand: (*rewriter).broadcast},
		{names: "x86.avx.vextractf128.{ps,pd,si}.256 x86.avx2.vextracti128", params: "vk", expand: func(r *rewriter) *ir.Value {
			n := r.old.Type().Len()
			return r.shuffle(r.args[0], nil, n, func(i int) int { return r.immediate(1)&1*n + i })
		}},
		{names: "x86.avx.vinsertf128.{ps,pd,si}.256 x86.avx2.vinserti128", params: "vvk", expand: (*rewriter).insertSegment},
		{names: "x86.avx.vperm2f128.{ps,pd,si}.256 x86.avx2.vperm2i128", params: "vvk", expand: (*rewriter).pickSegments},
	}
}

// shuffle makes n lanes. Lane i is lane source(i) of x followed by y, which may be nil.
func (r *rewriter) shuffle(x, y *ir.Value, n int, source func(i int) int) *ir.Value {
	if y == nil {
		y = ir.Poison(x.Type())
	}
	mask := make([]int32, min(n, ir.MaxVectorLen))
	for i := range mask {
		mask[i] = int32(source(i))
	}
	return r.ShuffleVector(x, y, mask)
}

func (r *rewriter) broadcast() *ir.Value {
	return r.shuffle(r.args[0], nil, r.old.Type().Len(), func(int) int { return 0 })
}

func (r *rewriter) blend() *ir.Value {
	n := r.args[0].Type().Len()
	return r.shuffle(r.args[0], r.args[1], n, func(i int) int { return i + r.immediate(2)>>(i%8)&1*n })
}

// permuteSegments picks each lane from its own pair, with one bit of the immediate, or from its own four, with two.
func (r *rewriter) permuteSegments() *ir.Value {
	x, control := r.args[0], r.immediate(1)
	return r.shuffle(x, nil, x.Type().Len(), func(i int) int {
		switch {
		case r.has("vpermil.pd"):
			return i&^1 + control>>(i%8)&1
		case r.has("pshufl") && i&4 != 0, r.has("pshufh") && i&4 == 0:
			return i
		}
		return i&^3 + control>>(2*(i&3))&3
	})
}

func (r *rewriter) shiftBytes() *ir.Value {
	const segment = segmentBits / 8
	count, n := r.immediate(1), r.args[0].Type().Bits()/8
	if !r.has(".bs") && !r.has(".512") {
		count /= 8 // these count in bits
	}
	if r.has("psll") {
		count = -count
	}
	bytes := ir.VectorType(n, ir.I8)
	return r.BitCast(r.shuffle(r.BitCast(r.args[0], bytes), ir.Zero(bytes), n, func(i int) int {
		if from := i%segment + count; from < 0 || from >= segment {
			return n + i
		}
		return i + count
	}), r.old.Type())
}

func (r *rewriter) insertSegment() *ir.Value {
	n, part := r.args[0].Type().Len(), r.args[1].Type().Len()
	wide := r.shuffle(r.args[1], nil, n, func(i int) int { return i % part })
	return r.shuffle(r.args[0], wide, n, func(i int) int {
		if i/part == r.immediate(2)&1 {
			return n + i
		}
		return i
	})
}

// pickSegments gives each half of the result one of the four halves of the arguments, or zeros.
func (r *rewriter) pickSegments() *ir.Value {
	t, control := r.args[0].Type(), r.immediate(2)
	source := func(nibble int) *ir.Value {
		if nibble&8 != 0 {
			return ir.Zero(t)
		}
		return r.args[nibble>>1&1]
	}
	half := t.Len() / 2
	return r.shuffle(source(control), source(control>>4), t.Len(), func(i int) int {
		if i < half {
			return control&1*half + i
		}
		return t.Len() + control>>4&1*half + i - half
	})
}
