package vectortest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func assemblyOf(t *testing.T, source, features string) (string, error) {
	var out bytes.Buffer
	options := lathe.Options{Optimize: lathe.OptimizeNever, Target: lathe.Target{Features: features}, Format: lathe.Assembly, VerifyAllocation: true}
	err := lathe.CompileSource(t.Context(), &out, "test.ll", declared([]byte(source)), options)
	return out.String(), err
}

const dotOfBytes = `%a0 = shufflevector <16 x i8> %a, <16 x i8> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
%a1 = shufflevector <16 x i8> %a, <16 x i8> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
%b0 = shufflevector <16 x i8> %b, <16 x i8> poison, <8 x i32> <i32 0, i32 2, i32 4, i32 6, i32 8, i32 10, i32 12, i32 14>
%b1 = shufflevector <16 x i8> %b, <16 x i8> poison, <8 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
%x0 = zext <8 x i8> %a0 to <8 x i32>
%x1 = zext <8 x i8> %a1 to <8 x i32>
%y0 = sext <8 x i8> %b0 to <8 x i32>
%y1 = sext <8 x i8> %b1 to <8 x i32>
%p0 = mul <8 x i32> %x0, %y0
%p1 = mul <8 x i32> %y1, %x1
%sum = add <8 x i32> %p0, %p1
%low = call <8 x i32> @llvm.smax(<8 x i32> %sum, <8 x i32> splat (i32 -32768))
%high = call <8 x i32> @llvm.smin(<8 x i32> %low, <8 x i32> splat (i32 32767))
%r = trunc <8 x i32> %high to <8 x i16>`

// TestSelection holds operations to the instructions that they should take, moves of whole registers aside.
func TestSelection(t *testing.T) {
	const sse2, sse4, avx2 = "+sse2", "+sse4.2", "+avx2,+fma"
	const avx512 = "+avx512vl,+avx512bw,+avx512dq"
	floats, words, shorts := shape{4, "float"}, shape{4, "i32"}, shape{8, "i16"}
	octets, wideFloats, wideWords := shape{16, "i8"}, shape{8, "float"}, shape{8, "i32"}
	shuffle := func(s shape, lane func(i int) int) string {
		return "%r = shufflevector $T %a, $T %b, " + s.ofWidth(32).String() + " " + constant(s.ofWidth(32), func(i int) int64 { return int64(lane(i)) })
	}
	extended := func(s shape, ext, code string) string {
		return strings.ReplaceAll("%x = "+ext+" $T %a to $W; %y = "+ext+" $T %b to $W; "+code, "$W", s.ofWidth(32).String())
	}
	for _, c := range []struct {
		features   string
		in, out    shape
		code, want string
	}{
		{sse2, octets, octets, shuffle(octets, func(i int) int { return i/2 + i%2*16 }), "punpcklbw"},
		{sse2, floats, floats, shuffle(floats, func(i int) int { return 2 * i }), "shufps"},
		{sse2, shorts, shorts, shuffle(shorts, func(i int) int { return 7 - i }), "pshuflw pshufhw pshufd"},
		{sse4, shorts, shorts, shuffle(shorts, func(i int) int { return i + i%3%2*8 }), "pblendw"},
		{sse4, octets, octets, shuffle(octets, func(i int) int { return i + 3 }), "palignr"},
		{sse4, octets, octets, shuffle(octets, func(i int) int { return 15 - i }), "pshufb"},
		{avx2, wideWords, wideWords, shuffle(wideWords, func(i int) int { return 7 - i }), "vpermd vzeroupper"},
		{avx2, wideWords, wideWords, shuffle(wideWords, func(i int) int { return i + 7 }), "vperm2i128 vpalignr vzeroupper"},
		{avx2, wideWords, wideWords, shuffle(wideWords, func(i int) int { return (i + 9) % 16 }), "vperm2i128 vpalignr vzeroupper"},
		{avx2, wideFloats, wideFloats, shuffle(wideFloats, func(i int) int { return 2 * i }), "vshufps vpermpd vzeroupper"},
		{avx2, wideFloats, wideFloats, "%x = load float, ptr %p; %v = insertelement $T poison, float %x, i32 0; " +
			spread(wideFloats, "%r", "%v"), "vbroadcastss vzeroupper"},
		{avx2, floats, floats, "%n = fneg $T %a; %r = call $T @llvm.fma($T %n, $T %b, $T %c)", "vfnmadd231ps"},
		{avx2, floats, floats, "%v = call $T @llvm.fma($T %a, $T %b, $T %c); %r = fadd $T %v, %c", "vfmadd213ps vaddps"},
		{sse4, shorts, shape{4, "i16"}, "%x = shufflevector $T %a, $T poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>; " +
			"%y = shufflevector $T %a, $T poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>; %r = add $R %x, %y", "phaddw"},
		{avx2, shape{32, "i8"}, shape{32, "i8"}, "%r = shufflevector $T %a, $T poison, <32 x i32> " +
			constant(shape{32, "i32"}, func(i int) int64 { return int64(i%8*4 + i/8) }), "vpshufb vpermd vzeroupper"},
		{sse2, floats, floats, "%m = fcmp olt $T %a, %b; %r = select $M %m, $T %a, $T %b", "minps"},
		{sse4, words, words, "%m = icmp ne $T %a, %b; %r = select $M %m, $T %b, $T %c", "pcmpeqd blendvps"},
		{sse2, octets, shape{0, "i16"}, "%m = icmp eq $T %a, %b; %r = bitcast $M %m to i16", "pcmpeqb pmovmskb"},
		{avx2, words, words, "%m = icmp sgt $T %a, %b; %r = call $T @llvm.masked.load(ptr %p, $M %m, $T zeroinitializer)", "vpcmpgtd vpmaskmovd"},
		{sse4, words, words, "%x = load <4 x i8>, ptr %p; %r = sext <4 x i8> %x to $T", "pmovsxbd"},
		{sse2, shape{3, "float"}, shape{3, "float"}, "%r = fmul $T %a, %b", "mulps pshufd movss"},
		{sse2, shorts, shorts, "%r = udiv $T %a, splat (i16 10)", "pmulhuw psrlw"},
		{sse2, shorts, shorts, extended(shorts, "sext", "%p2 = mul $W %x, %y; %h = lshr $W %p2, splat (i32 16); %r = trunc $W %h to $T"), "pmulhw"},
		{sse2, octets, octets, extended(octets, "zext", "%s = add $W %x, %y; %t = add $W %s, splat (i32 1); "+
			"%h = lshr $W %t, splat (i32 1); %r = trunc $W %h to $T"), "pavgb"},
		{sse2, shorts, shape{0, "i32"}, extended(shorts, "sext", "%t = mul $W %x, %y; %r = call i32 @llvm.vector.reduce.add($W %t)"),
			"pmaddwd pshufd paddd pshufd paddd movd"},
		{sse2, shape{8, "i8"}, shape{0, "i32"}, extended(shape{8, "i8"}, "zext", "%d = sub $W %x, %y; %t = mul $W %d, %d; "+
			"%r = call i32 @llvm.vector.reduce.add($W %t)"), "xorps punpcklbw punpcklbw psubw pmaddwd pshufd paddd pshufd paddd movd"},
		{sse4, words, shape{0, "i32"}, "%x = load <4 x i8>, ptr %p; %y = zext <4 x i8> %x to $T; %s = add $T %a, %y; " +
			"%r = call i32 @llvm.vector.reduce.add($T %s)", "pmovzxbd paddd pshufd paddd pshufd paddd movd"},
		{sse2, words, words, "%r = shufflevector $T %a, $T <i32 0, i32 poison, i32 poison, i32 poison>, $T <i32 1, i32 2, i32 3, i32 4>", "psrldq"},
		{sse2, octets, shape{0, "i32"}, extended(octets, "zext", "%d = sub $W %x, %y; %t = call $W @llvm.abs($W %d, i1 true); "+
			"%r = call i32 @llvm.vector.reduce.add($W %t)"), "psadbw pshufd paddd pshufd paddd movd"},
		{sse4, octets, shorts, dotOfBytes, "pmaddubsw"},
		{avx512, wideWords, wideWords, "%m = icmp sgt $T %a, %b; %s = add $T %a, %c; %r = select $M %m, $T %s, $T %a", "vpcmpgtd vpaddd vzeroupper"},
		{avx512, words, words, "%x = and $T %a, %b; %r = xor $T %x, %c", "vpternlogd"},
		{avx512, shape{2, "i64"}, shape{2, "i64"}, "%r = mul $T %a, %b", "vpmullq"},
		{sse2, shape{2, "i64"}, shape{2, "i64"}, "%w = bitcast $T %a to <4 x i32>; %h = shufflevector <4 x i32> %w, <4 x i32> zeroinitializer, " +
			"<4 x i32> <i32 1, i32 4, i32 3, i32 4>; %x = bitcast <4 x i32> %h to $T; %y = and $T %b, splat (i64 4294967295); %r = mul $T %x, %y", "psrlq pmuludq"},
		{sse4, shape{2, "i64"}, shape{2, "i64"}, "%x = lshr $T %a, splat (i64 32); %r = mul $T %x, splat (i64 77)", "psrlq pmuludq"},
	} {
		source := strings.NewReplacer("; ", "\n", "$T", c.in.String(), "$M", c.in.ofWidth(1).String(), "$R", c.out.String()).Replace(
			"define void @f($T %a, $T %b, $T %c, ptr %p) nounwind {; " + c.code + "; store $R %r, ptr %p; ret void; }")
		text, err := assemblyOf(t, source, c.features)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, match := range regexp.MustCompile(`(?m)^\t([a-z]\w+)\s(.*)`).FindAllStringSubmatch(text, -1) {
			if !regexp.MustCompile(`^(v?mov(aps|ups|dq.)|ret)`).MatchString(match[1]) && (!strings.HasSuffix(match[2], ", (%rdi)") || match[1] == "movd") {
				got = append(got, match[1])
			}
		}
		if got := strings.Join(got, " "); got != c.want {
			t.Errorf("with %s,\n%s\ntook %q, want %q:\n%s", c.features, source, got, c.want, text)
		}
	}
}

func TestStrictArithmeticLeavesPaddingAlone(t *testing.T) {
	text, err := assemblyOf(t, `
declare <2 x float> @llvm.experimental.constrained.fdiv.v2f32(<2 x float>, <2 x float>, metadata, metadata)
define <2 x float> @f(<2 x float> %a, <2 x float> %b) strictfp {
  %r = call <2 x float>
    @llvm.experimental.constrained.fdiv.v2f32(<2 x float> %a, <2 x float> %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret <2 x float> %r
}`, "+sse2")
	if err != nil || strings.Count(text, "divss") != 2 || strings.Contains(text, "divps") {
		t.Errorf("got %v and\n%s", err, text)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ features, source, want string }{
		{"+avx512f", "declare <4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32>, <4 x i32>, <4 x i32>, i32)\n" +
			"define void @f(<4 x i32> %a) { call\n<4 x i32> @llvm.x86.avx512.pternlog.d.128(<4 x i32> %a, <4 x i32> %a, <4 x i32> %a, i32 1)\n ret void }",
			"llvm.x86.avx512.pternlog.d.128 needs the feature +avx512vl,"},
		{"+sse2", "declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)\n" +
			"define void @f(<16 x i8> %a) { call\n<16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> %a)\n ret void }",
			"llvm.x86.ssse3.pshuf.b.128 needs the feature +ssse3,"},
		{"+avx512f", "declare <4 x i32> @llvm.x86.unheard.of(i32)\ndefine void @f() { call\n<4 x i32> @llvm.x86.unheard.of(i32 1)\n ret void }",
			"the intrinsic llvm.x86.unheard.of is not supported"},
		{"+avx512f", "declare <16 x i32> @llvm.x86.avx512.pternlog.d.512(i32)\ndefine void @f() { call\n<16 x i32> @llvm.x86.avx512.pternlog.d.512(i32 1)\n ret void }",
			"wrong type"},
		{"+avx2", "declare i32 @llvm.x86.avx2.gather.d.d(i32)\ndefine void @f() { call\ni32 @llvm.x86.avx2.gather.d.d(i32 1)\n ret void }", "wrong type"},
		{"+sse2", "define void @f(ptr %p) { %v = load <5000 x i8>, ptr %p\n ret void }", "the limit is 4096 lanes"},
	} {
		if _, err := assemblyOf(t, c.source, c.features); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v, want %q", c.source, err, c.want)
		}
	}
}

func TestAVX512Loops(t *testing.T) {
	requireHost(t, "+avx512vl,+avx512bw,+avx512dq,+avx512cd")
	module := testenv.Run(t, "clang-22", "-O3", "-march=x86-64-v4", "-mprefer-vector-width=512", "-fPIC", "-S", "-emit-llvm", "-o", "-", "testdata/loops.c")
	for _, want := range []string{"<16 x i32>", "llvm.masked.store", "llvm.masked.gather", "llvm.masked.scatter"} {
		if !bytes.Contains(module, []byte(want)) {
			t.Errorf("clang made no %s", want)
		}
	}
	dir := t.TempDir()
	object, err := compile(t, dir, module, level{})
	if err != nil {
		t.Fatal(err)
	}
	tested, reference := filepath.Join(dir, "tested"), filepath.Join(dir, "reference")
	testenv.Run(t, "gcc", object, "-o", tested)
	testenv.Run(t, "gcc", "testdata/loops.c", "-o", reference)
	if !bytes.Equal(testenv.Run(t, tested), testenv.Run(t, reference)) {
		t.Error("the output differs from that of gcc's code")
	}
}

// Each half of this shuffle moves whole dwords, and no byte disagrees with its like in the other half. Yet the dwords do.
func TestHalvesThatAgreeOnlyByBytes(t *testing.T) {
	mask := slices.Repeat([]string{"i32 poison"}, 32)
	for to, from := range map[int]int{1: 1, 4: 44, 8: 8, 12: 12, 16: 16, 26: 50, 28: 28} {
		mask[to] = fmt.Sprint("i32 ", from)
	}
	text, err := assemblyOf(t, "define <32 x i8> @f(<32 x i8> %a, <32 x i8> %b) {\n%r = shufflevector <32 x i8> %a, <32 x i8> %b, <32 x i32> <"+
		strings.Join(mask, ", ")+">\nret <32 x i8> %r }", "+avx2")
	if err != nil || strings.Contains(text, "vshufps") {
		t.Errorf("got %v and\n%s", err, text)
	}
}
