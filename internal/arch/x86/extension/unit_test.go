//go:build linux && amd64 && !nopurego

package extension_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/hosts"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/tablegen"
)

// In these programs V is a register of testdata/unit.td, M its mask, D two registers and N their mask.
var spellUnit = func() *strings.Replacer {
	lanes := func(n int, at func(int) int) string {
		list := make([]string, n)
		for i := range list {
			list[i] = fmt.Sprint("i32 ", at(i))
		}
		return "<" + strings.Join(list, ", ") + ">"
	}
	return strings.NewReplacer("REVERSED", lanes(32, func(i int) int { return 31 - i }), "EVENS", lanes(32, func(i int) int { return 2 * i }),
		"V", "<32 x i32>", "M", "<32 x i1>", "D", "<64 x i32>", "N", "<64 x i1>", "F", "<32 x float>", "T", "<256 x float>")
}()

// A kernel has 4096 bytes of random numbers at each of %p and %q, has loaded %a and %b from them, and writes to %out.
const aroundKernel = `
@data = internal global [3072 x i32] zeroinitializer
define i64 @run(i64 %seed) {
entry:
  br label %fill
fill:
  %i = phi i64 [0, %entry], [%i1, %fill]
  %s = phi i64 [%seed, %entry], [%s2, %fill]
  %s1 = mul i64 %s, 6364136223846793005
  %s2 = add i64 %s1, 1442695040888963407
  %high = ashr i64 %s2, 58
  %word = trunc i64 %high to i32
  %at = getelementptr i32, ptr @data, i64 %i
  store i32 %word, ptr %at
  %i1 = add i64 %i, 1
  %full = icmp eq i64 %i1, 3072
  br i1 %full, label %work, label %fill
work:
  call void @kernel(ptr @data, ptr getelementptr (i32, ptr @data, i64 1024), ptr getelementptr (i32, ptr @data, i64 2048), i32 %word)
  br label %sum
sum:
  %j = phi i64 [0, %work], [%j1, %sum]
  %h = phi i64 [0, %work], [%h2, %sum]
  %from = getelementptr i64, ptr @data, i64 %j
  %next = load i64, ptr %from, align 4
  %h1 = mul i64 %h, 1000003
  %h2 = add i64 %h1, %next
  %j1 = add i64 %j, 1
  %all = icmp eq i64 %j1, 1536
  br i1 %all, label %end, label %sum
end:
  ret i64 %h2
}
define void @kernel(ptr %p, ptr %q, ptr %out, i32 %x) noinline {
entry:
  %a = load V, ptr %p, align 4
  %b = load V, ptr %q, align 4
`

const storeResult = "\nstore V %r, ptr %out, align 4"

var kernels = []struct {
	name, body string
	// want lists mnemonics that the code must have. plain is the same work without the extension's intrinsics.
	want, plain string
}{
	{name: "select under a mask", want: "ugt uaddk", body: "%m = icmp sgt V %a, %b\n%s = add V %a, %b\n%r = select M %m, V %s, V %a" + storeResult},
	{name: "select of the identity", want: "ugt uaddk", body: "%m = icmp slt V %a, %b\n%s = select M %m, V %b, V zeroinitializer\n%r = add V %s, %a" + storeResult},
	{name: "arms exchanged", want: "ugt uaddk", body: "%m = icmp sle V %a, %b\n%s = select M %m, V zeroinitializer, V %b\n%r = add V %a, %s" + storeResult},
	{name: "counting", want: "ugt uaddk", body: "%m = icmp sge V %a, splat (i32 3)\n%s = zext M %m to V\n%r = add V %b, %s" + storeResult},
	{name: "least constant", want: "ugt pnot", body: "%m = icmp sge V %a, splat (i32 -2147483648)\nstore M %m, ptr %out"},
	{name: "maximum", want: "ugt ublend", body: "%r = call V @llvm.smax(V %a, V %b)" + storeResult},
	{name: "mask logic", want: "ugt pand pnot ublend", body: "%m = icmp sge V %a, %b\n%n = icmp sgt V %a, zeroinitializer\n" +
		"%o = select M %n, M %m, M zeroinitializer\n%r = select M %o, V %b, V %a" + storeResult},
	{name: "logic that the unit lacks", want: "ugt ublend", body: "%m = icmp sgt V %a, %b\n%n = icmp sgt V %a, zeroinitializer\n" +
		"%o = xor M %n, %m\n%r = select M %o, V %b, V %a" + storeResult},
	{name: "more masks than registers", want: "ugt pmov", body: "%m = icmp sgt V %a, %b\n%n = icmp sgt V %b, %a\n%o = icmp sgt V %a, zeroinitializer\n%k = icmp sgt V %b, zeroinitializer\n" +
		"%c = select M %m, V %b, V %a\n%d = select M %n, V %a, V %c\n%e = select M %o, V %d, V %b\n%f = select M %k, V %e, V %c\n" +
		"%g = select M %m, V %f, V %d\n%r = select M %n, V %g, V %b" + storeResult},
	{name: "mask round a loop", want: "ugt uaddk", body: "br label %loop\nloop:\n%i = phi i32 [0, %entry], [%i1, %loop]\n%m = phi M [splat (i1 true), %entry], [%n, %loop]\n" +
		"%v = phi V [%a, %entry], [%r, %loop]\n%s = add V %v, %b\n%r = select M %m, V %s, V %v\n%n = icmp sgt V %r, %b\n%i1 = add i32 %i, 1\n" +
		"%e = icmp eq i32 %i1, 3\nbr i1 %e, label %done, label %loop\ndone:" + storeResult},
	{name: "masked memory", want: "uloadk ustorek", body: "%m = icmp sgt V %a, %b\n%v = call V @llvm.masked.load(ptr %q, M %m, V poison)\ncall void @llvm.masked.store(V %v, ptr %out, M %m)"},
	{name: "gather and scatter", want: "ugather uscatter", body: "%m = icmp sgt V %a, %b\n%i = sext V %a to <32 x i64>\n%g = getelementptr i32, ptr %q, <32 x i64> %i\n" +
		"%v = call V @llvm.masked.gather(<32 x ptr> %g, M %m, V %b)\n%s = getelementptr [4 x i8], ptr %out, V %b\ncall void @llvm.masked.scatter(V %v, <32 x ptr> %s, M %m)"},
	{name: "splat and sum", want: "usplat uadd usum", body: "%i = insertelement V poison, i32 %x, i64 0\n%s = shufflevector V %i, V poison, V zeroinitializer\n" +
		"%v = add V %s, %a\n%r = call i32 @llvm.vector.reduce.add(V %v)\nstore i32 %r, ptr %out"},
	{name: "shuffles", want: "ureverse uevens", body: "%v = shufflevector V %a, V poison, V REVERSED\n%r = shufflevector V %v, V %b, V EVENS" + storeResult},
	{name: "dot product", want: "udot", body: "%c = load <128 x i8>, ptr %p, align 4\n%d = load <128 x i8>, ptr %q, align 4\n%e = sext <128 x i8> %c to <128 x i32>\n" +
		"%f = sext <128 x i8> %d to <128 x i32>\n%g = mul <128 x i32> %e, %f\n%v = call V @llvm.vector.partial.reduce.add(V %a, <128 x i32> %g)\n" +
		"%r = call i32 @llvm.vector.reduce.add(V %v)\nstore i32 %r, ptr %out"},
	{name: "floats", want: "ufma ufsum", body: "%c = sitofp V %a to F\n%d = sitofp V %b to F\n%e = fmul contract F %c, %d\n%f = fadd contract F %d, %e\n" +
		"%r = call reassoc float @llvm.vector.reduce.fadd(float 2.0, F %f)\nstore float %r, ptr %out"},
	{name: "two registers", want: "ugt uaddk ustorek usplat usum", body: "%i = insertelement D poison, i32 %x, i64 0\n%t = shufflevector D %i, D poison, D zeroinitializer\n" +
		"br label %loop\nloop:\n%n = phi i64 [0, %entry], [%n1, %loop]\n%v = phi D [zeroinitializer, %entry], [%w, %loop]\n" +
		"%at = getelementptr i32, ptr %p, i64 %n\n%c = load D, ptr %at, align 4\n%m = icmp sgt D %c, %t\n%s = select N %m, D %c, D zeroinitializer\n%w = add D %v, %s\n" +
		"call void @llvm.masked.store(D %w, ptr %q, N %m)\n%n1 = add i64 %n, 64\n%e = icmp eq i64 %n1, 256\nbr i1 %e, label %done, label %loop\n" +
		"done:\n%r = call i32 @llvm.vector.reduce.add(D %w)\n%l = extractelement D %w, i32 40\n%z = xor i32 %r, %l\nstore i32 %z, ptr %out"},
	{name: "tile", want: "tmov tadd tless tblend", body: "%c = load <256 x i32>, ptr %p, align 4\n%d = sitofp <256 x i32> %c to T\n%e = fadd T %d, %d\n" +
		"%m = fcmp olt T %d, %e\n%r = select <256 x i1> %m, T %d, T %e\nstore T %r, ptr %out, align 4"},
	{name: "intrinsics", want: "uclamp utick",
		body:  "%t = alloca V\nstore V %a, ptr %t\n%r = call V @unit_clamp(ptr byval(V) %t, i32 5)" + storeResult + "\ncall void @unit_tick(ptr %p)\ncall void @unit_tick(ptr %p)",
		plain: "%r = call V @llvm.smin(V %a, V splat (i32 5))" + storeResult + "\n%n = load i32, ptr %p\n%n2 = add i32 %n, 2\nstore i32 %n2, ptr %p"},
	{name: "intrinsic on memory", want: "uclamp", body: "%r = call V @unit_clamp(ptr byval(V) %q, i32 -3)" + storeResult,
		plain: "%r = call V @llvm.smin(V %b, V splat (i32 -3))" + storeResult},
}

func kernelSource(body string) string {
	return spellUnit.Replace(aroundKernel + body + "\nret void\n}\ndeclare V @unit_clamp(ptr byval(V), i32)\ndeclare void @unit_tick(ptr)")
}

func TestAUnitWithMasksGivesTheSameResultsAsTheHost(t *testing.T) { hosts.Each(t, runKernels) }

func runKernels(t *testing.T) {
	target := extend(t, lathe.Target{}, `include "unit.td"`)
	for _, k := range kernels {
		source := kernelSource(k.body)
		if k.plain == "" {
			k.plain = k.body
		}
		want, _ := load(t, lathe.Target{}, kernelSource(k.plain))(7)
		if got, err := load(t, target, source)(7); err != nil || got != want {
			t.Errorf("%s gives %#x (%v), want %#x", k.name, got, err, want)
		}
		var assembly bytes.Buffer
		if err := lathe.CompileSource(t.Context(), &assembly, "program.ll", []byte(source), lathe.Options{Optimize: lathe.OptimizeNever, Target: target, Format: lathe.Assembly}); err != nil {
			t.Fatal(err)
		}
		for mnemonic := range strings.FieldsSeq(k.want) {
			if !strings.Contains(assembly.String(), "\t"+mnemonic+"\t") {
				t.Errorf("%s has no %s", k.name, mnemonic)
			}
		}
		if regexp.MustCompile(`\{%m0\}`).Match(assembly.Bytes()) {
			t.Errorf("%s has register 0 as a write mask", k.name)
		}
	}
}

func TestACallThatNoPatternSelectsIsRefused(t *testing.T) {
	source := kernelSource("%r = call V @unit_clamp(ptr byval(V) %q, i32 %x)" + storeResult)
	err := lathe.CompileSource(t.Context(), new(bytes.Buffer), "program.ll", []byte(source), lathe.Options{Target: extend(t, lathe.Target{}, `include "unit.td"`)})
	if err == nil || !strings.Contains(err.Error(), "no pattern selects this call of the extension's intrinsic unit_clamp") {
		t.Errorf("got %v", err)
	}
}

func TestMistakesInAUnitAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		`def : Pat<(v32i32 (splat GR32:$a)), (USPLAT $a)>;`:                                                              "did you mean 'splat_vector'?",
		`def : Pat<(i32 (vector_reduce_add (v32i32 U:$a))), (USUM $a)>;`:                                                 "did you mean 'vecreduce_add'?",
		`def : Pat<(v32i32 (vselect (v64i1 (setgt (v32i32 U:$a), U:$b)), (vector_reverse U:$a), U:$b)), (UADD $a, $b)>;`: "can never match: a comparison of v32i32 gives v32i1",
		`def : Pat<(v32i32 (vector_shuffle<[1, 0], 1> (v32i32 U:$a))), (UREVERSE $a)>;`:                                  "can never match: a shuffle that takes 2 lanes",
		`def f : UserIntrinsic<"f", [i32], [i32], [{ ret i32 %b }]>;`:                                                    "f has a meaning that is not valid IR",
	} {
		_, err := lathe.Target{}.Extend(tablegen.Source{Name: "testdata/more.td", Text: `include "unit.td"` + "\n" + text})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAFileMayDefineNamesOfTheVocabularyItself(t *testing.T) {
	extend(t, lathe.Target{}, `class Timing<string s> { string Latency = s; }
		def splat_vector : Timing<"own">;
		def v256f32 : VectorType<f32, 256>;`)
}

func TestRemarksSayWhyAPatternDidNotMatch(t *testing.T) {
	target := extend(t, lathe.Target{}, `include "unit.td"`)
	for body, want := range map[string]string{
		"%m = icmp sgt V %a, %b\n%s = add V %a, %b\nstore V %s, ptr %p\n%r = select M %m, V %s, V %a" + storeResult:  "UADDK not selected: the add has another use",
		"%c = load <16 x i32>, ptr %p\n%r = call i32 @llvm.vector.reduce.add(<16 x i32> %c)\nstore i32 %r, ptr %out": "USUM not selected: it takes V, not <16 x i32>",
		"%r = udiv V %a, %b" + storeResult: "no pattern of the extension matches this udiv",
	} {
		var log strings.Builder
		options := lathe.Options{Optimize: lathe.OptimizeNever, Target: target, Remarks: true, Log: &log}
		if err := lathe.CompileSource(t.Context(), io.Discard, "program.ll", []byte(kernelSource(body)), options); err != nil {
			t.Fatal(err)
		}
		if want = strings.Replace(want, "V,", "<32 x i32>,", 1); !strings.Contains(log.String(), want) {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	}
}

func TestPlainCRunsOnTheTutorialsUnit(t *testing.T) {
	module := testenv.Run(t, "clang-22", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", "../../../../examples/extension/kernels.c")
	target := extend(t, lathe.Target{}, `include "../../../../examples/extension/wide.td"`)
	var assembly strings.Builder
	if err := lathe.CompileSource(t.Context(), &assembly, "kernels.ll", module, lathe.Options{Target: target, Format: lathe.Assembly}); err != nil {
		t.Fatal(err)
	}
	kernels, _, _ := strings.Cut(assembly.String(), "\nmain:")
	for _, want := range []string{"\twgt\t", "{%p1}", "\twmac\t", "\twsum\t"} {
		if !strings.Contains(kernels, want) {
			t.Errorf("no %q in:\n%s", want, kernels)
		}
	}
	for _, loop := range regexp.MustCompile(`(?m)^(\.L\w+):.*\n((?:\t[^j].*\n)*)\tj\w+\t(\S+)`).FindAllStringSubmatch(kernels, -1) {
		if loop[1] == loop[3] && strings.Contains(loop[2], "mm") {
			t.Errorf("a loop uses the host's vectors:\n%s", loop[0])
		}
	}
}

func TestAPatternOfPlainOperationsLoadsEvenIfItCannotMatch(t *testing.T) {
	extend(t, lathe.Target{}, `include "unit.td"
		def : Pat<(v32i32 (vselect (v64i1 (setgt (v32i32 U:$a), U:$b)), U:$a, U:$b)), (UADD $a, $b)>;
		def : Pat<(i32 (select GR8:$c, GR32:$a, GR32:$b)), (ADD32rr $a, $b)>;`)
}
