package transform_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

const everything = "mem2reg,verify,inline,verify,mem2reg,early-cse,verify,instsimplify,verify,simplifycfg,verify,adce,globaldce"

func transformed(t testing.TB, source, passes string) *ir.Module {
	t.Helper()
	m, err := text.Parse("test.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	pipeline, err := transform.ParsePipeline("verify," + passes + ",verify")
	if err == nil {
		err = pipeline.Run(m)
	}
	if err != nil {
		t.Fatalf("%s: %v", passes, err)
	}
	return m
}

// output has llc compile a module, and returns what the program prints. It must exit with 0.
func output(t *testing.T, m *ir.Module) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program+".ll", []byte(m.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	// Invalid debug information is only a warning.
	const compile = `"$0" -O0 -relocation-model=pic -filetype=obj "$1.ll" -o "$1.o" 2>&1 || true`
	if said := testenv.Run(t, "sh", "-c", compile, testenv.Tool(t, "llc-22"), program); len(said) > 0 {
		t.Fatalf("llc says %s of\n%s", said, m)
	}
	testenv.Run(t, "g++", program+".o", "-o", program)
	return string(testenv.Run(t, program))
}

// Each file names its passes, and text that they must leave and must not. One with a main checks itself too.
func TestFiles(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ll")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var m *ir.Module
			for line := range strings.Lines(string(source)) {
				switch kind, text, _ := strings.Cut(strings.TrimSpace(line), ": "); kind {
				case "; passes":
					m = transformed(t, string(source), text)
				case "; want", "; gone":
					if strings.Contains(m.String(), text) != (kind == "; want") {
						t.Errorf("%s does not hold of\n%s", strings.TrimSpace(line), m)
					}
				}
			}
			if all := transformed(t, string(source), everything); m.Function("main") != nil {
				output(t, m)
				output(t, all)
			}
		})
	}
}

// randomFunction has any control flow, irreducible and unreachable included, and returns a hash of its variables.
func randomFunction(r *rand.Rand, name string, blocks, variables int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "define internal i32 @%s(i32 %%seed) {\n%%fuel = alloca i32\nstore i32 0, ptr %%fuel\n", name)
	for v := range variables {
		fmt.Fprintf(&b, "%%v%d = alloca i32\nstore i32 %s, ptr %%v%[1]d\n", v, []string{"%seed", "1", "0"}[r.IntN(3)])
	}
	b.WriteString("br label %b0\n")
	for n := range blocks {
		forward := func() int { return n + 1 + r.IntN(min(4, blocks-n)) }
		if fmt.Fprintf(&b, "b%d:\n", n); r.IntN(4) == 0 {
			fmt.Fprintf(&b, "br label %%b%d\n", forward())
			continue
		}
		fmt.Fprintf(&b, "%%x%d = load i32, ptr %%v%d\n%%y%[1]d = load i32, ptr %%v%[3]d\n", n, r.IntN(variables), r.IntN(variables))
		fmt.Fprintf(&b, "%%z%d = %s i32 %%x%[1]d, %%y%[1]d\n%%c%[1]d = trunc i32 %%x%[1]d to i2\n", n, []string{"add", "sub", "xor", "mul", "or"}[r.IntN(5)])
		fmt.Fprintf(&b, "store i32 %%%c%d, ptr %%v%d\n", "xzz"[r.IntN(3)], n, r.IntN(variables))
		if r.IntN(3) > 0 {
			fmt.Fprintf(&b, "switch i2 %%c%d, label %%b%d [i2 0, label %%b%d i2 1, label %%b%d]\n", n, forward(), forward(), forward())
			continue
		}
		fmt.Fprintf(&b, "%%f%d = load i32, ptr %%fuel\n%%g%[1]d = add i32 %%f%[1]d, 1\nstore i32 %%g%[1]d, ptr %%fuel\n", n)
		fmt.Fprintf(&b, "%%d%d = icmp ult i32 %%g%[1]d, 30\nbr i1 %%d%[1]d, label %%b%d, label %%b%d\n", n, r.IntN(blocks), forward())
	}
	fmt.Fprintf(&b, "b%d:\n%%h0 = add i32 0, 0\n", blocks)
	for v := range variables {
		fmt.Fprintf(&b, "%%l%d = load i32, ptr %%v%[1]d\n%%m%[1]d = mul i32 %%h%[1]d, 31\n%%h%d = add i32 %%m%[1]d, %%l%[1]d\n", v, v+1)
	}
	return b.String() + fmt.Sprintf("ret i32 %%h%d\n}\n", variables)
}

func TestRandomControlFlowKeepsItsMeaning(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	source, calls := `@format = constant [4 x i8] c"%d\0A\00"  declare i32 @printf(ptr, ...)`+"\n", ""
	for n := range 150 {
		source += randomFunction(r, fmt.Sprint("f", n), 1+r.IntN(20), 1+r.IntN(4))
		calls += fmt.Sprintf("%%r%d = call i32 @f%[1]d(i32 %d)\ncall i32 (ptr, ...) @printf(ptr @format, i32 %%r%[1]d)\n", n, r.Int32())
	}
	source += "define i32 @main() {\n" + calls + "ret i32 0 }"
	want := output(t, transformed(t, source, "verify"))
	for _, passes := range []string{"mem2reg", "mem2reg,simplifycfg", "early-cse,simplifycfg", everything} {
		m := transformed(t, source, passes)
		if output(t, m) != want || strings.HasPrefix(passes, "mem2reg") && strings.Contains(m.String(), "alloca") {
			t.Errorf("%s changes the output, or leaves an alloca", passes)
		}
	}
}

func TestPromotingAllocatesNothingOnceWarm(t *testing.T) {
	f := transformed(t, randomFunction(rand.New(rand.NewPCG(1, 2)), "f", 200, 10), "verify").Function("f")
	var body ir.Body
	var promoter transform.Promoter
	copying := testing.AllocsPerRun(5, func() { body.CopyFrom(f.Body()) })
	if n := testing.AllocsPerRun(5, func() { body.CopyFrom(f.Body()); promoter.Run(&body) }); n != copying || strings.Contains(body.String(), "alloca") {
		t.Errorf("%v allocations, of which %v are the copy's, for\n%s", n, copying, &body)
	}
}

func TestRefusalsAreExplained(t *testing.T) {
	for passes, want := range map[string]string{
		"bogus": "the passes are default<O2>,", "loop(dce)": "unknown group", "function(dce": "do not match", "dce),module(dce": "do not match",
	} {
		if _, err := transform.ParsePipeline(passes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", passes, err, want)
		}
	}
	for callee, want := range map[string]string{
		`{ call void @g()  ret void }`:                                     "calls itself",
		`{ call ptr @llvm.returnaddress(i32 0)  ret void }`:                "its own frame",
		`{ call void @f() returns_twice  ret void }`:                       "returns twice",
		`{ indirectbr ptr blockaddress(@g, %b), [label %b]  b: ret void }`: "addresses of its blocks",
		`"target-features"="+avx" { ret void }`:                            "needs processor features",
	} {
		m := transformed(t, "define void @f() { call void @g()  ret void }  define void @g() "+callee, "verify")
		if err := transform.InlineCall(m.Function("f").Body().Entry().First()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// The callee passes its vector in two SSE registers. With the caller's AVX it would use one.
func TestInliningKeepsTheRegistersOfVectors(t *testing.T) {
	m := transformed(t, `declare void @take(<8 x float>)
		define void @g() { call void @take(<8 x float> zeroinitializer)  ret void }
		define void @f() "target-features"="+avx" { call void @g()  ret void }`, "inline")
	if !m.Function("g").HasUses() {
		t.Errorf("it was inlined:\n%s", m)
	}
}

// crowd has so many invokes with one landing pad, and returns to one block. Each is reached in turn, with and without a throw.
func crowd(invokes int) string {
	var code, cases, returned, thrown strings.Builder
	for i := range invokes {
		fmt.Fprintf(&cases, "i32 %d, label %%b%[1]d ", i)
		fmt.Fprintf(&code, "b%d: %%v%[1]d = invoke i32 @g(i32 %[1]d, i1 %%throws) to label %%end unwind label %%pad\n", i)
		fmt.Fprintf(&returned, ", [%%v%d, %%b%[1]d]", i)
		fmt.Fprintf(&thrown, ", [%d, %%b%[1]d]", i)
	}
	return fmt.Sprintf(`@_ZTIi = external constant ptr
		declare i32 @__gxx_personality_v0(...)  declare ptr @__cxa_allocate_exception(i64)  declare void @__cxa_throw(ptr, ptr, ptr)
		define void @throw() noinline { %%e = call ptr @__cxa_allocate_exception(i64 4)  call void @__cxa_throw(ptr %%e, ptr @_ZTIi, ptr null)  unreachable }
		define internal i32 @g(i32 %%x, i1 %%throws) alwaysinline { br i1 %%throws, label %%a, label %%b  a: call void @throw()  br label %%b  b: ret i32 %%x }
		define i32 @f(i32 %%x, i1 %%throws) noinline personality ptr @__gxx_personality_v0 {
		entry: switch i32 %%x, label %%end [%s]
		%s
		end: %%r = phi i32 [-1, %%entry]%s  ret i32 %%r
		pad: %%t = phi i32 %s  %%l = landingpad {ptr, i32} catch ptr null  %%n = sub i32 0, %%t  ret i32 %%n }
		define i32 @main() {
		entry: br label %%loop
		loop: %%i = phi i32 [0, %%entry], [%%next, %%again]  %%next = add i32 %%i, 1
		  %%a = call i32 @f(i32 %%i, i1 false)  %%b = call i32 @f(i32 %%i, i1 true)
		  %%da = sub i32 %%a, %%i  %%db = add i32 %%b, %%i  %%d = or i32 %%da, %%db  %%right = icmp eq i32 %%d, 0
		  br i1 %%right, label %%again, label %%done
		again: %%more = icmp ult i32 %%next, %d  br i1 %%more, label %%loop, label %%done
		done: %%wrong = xor i1 %%right, true  %%status = zext i1 %%wrong to i32  ret i32 %%status }`,
		&cases, &code, &returned, thrown.String()[1:], invokes)
}

func TestInliningBesideLongPhis(t *testing.T) {
	m := transformed(t, crowd(1100), "inline")
	if m.Function("g") != nil || strings.Count(m.String(), "landingpad") < 2 {
		t.Error("a call is left, or the edges were not spread")
	}
	output(t, m)
}

// chain has so many local functions, each called only by the next.
func chain(functions int) string {
	var b strings.Builder
	for i := range functions {
		fmt.Fprintf(&b, "define internal i32 @f%d(i32 %%x) { %%y = call i32 @f%d(i32 %%x)  %%z = mul i32 %%y, %%x  ret i32 %%z }\n", i+1, i)
	}
	return b.String() + fmt.Sprintf("declare i32 @f0(i32)  @last = global ptr @f%d", functions)
}

// The time for a call should not grow with their number.
func BenchmarkInline(b *testing.B) {
	for name, shape := range map[string]func(int) string{"crowd": crowd, "chain": chain} {
		for _, calls := range []int{4000, 40000} {
			b.Run(fmt.Sprint(name, calls), func(b *testing.B) {
				source := shape(calls)
				for b.Loop() {
					transformed(b, source, "inline")
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*calls), "ns/call")
			})
		}
	}
}

// The time for a block should not grow with their number.
func BenchmarkPasses(b *testing.B) {
	for _, blocks := range []int{2000, 32000} {
		m := transformed(b, randomFunction(rand.New(rand.NewPCG(1, 2)), "f", blocks, 8), "verify")
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			var body ir.Body
			for b.Loop() {
				body.CopyFrom(m.Function("f").Body())
				for _, pass := range transform.Passes() {
					if pass.Body != nil {
						pass.Body(&body)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*blocks), "ns/block")
		})
	}
}

func ExampleParsePipeline() {
	m, err := text.Parse("f.ll", []byte(`
		define internal i32 @square(i32 %x) { %r = mul i32 %x, %x  ret i32 %r }
		define i32 @f() {
		  %slot = alloca i32
		  store i32 7, ptr %slot
		  %x = load i32, ptr %slot
		  %r = call i32 @square(i32 %x)
		  ret i32 %r
		}`))
	if err != nil {
		panic(err)
	}
	pipeline, err := transform.ParsePipeline("function(mem2reg),inline")
	if err != nil {
		panic(err)
	}
	if err := pipeline.Run(m); err != nil {
		panic(err)
	}
	fmt.Print(m)
	// Output:
	// ; ModuleID = 'f.ll'
	//
	// define i32 @f() {
	//   ret i32 49
	// }
}
