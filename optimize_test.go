package lathe_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

// callsHelper has a function f that calls a small one. The marks go on both.
func callsHelper(marks, more string) string {
	return fmt.Sprintf(`define internal i32 @helper(i32 %%x) %s { %%y = add i32 %%x, 1  ret i32 %%y }
		define i32 @f(i32 %%x) %[1]s { %%y = call i32 @helper(i32 %%x)  ret i32 %%y }`, marks) + more
}

func assemblyOf(t *testing.T, source string, options lathe.Options) string {
	t.Helper()
	var out strings.Builder
	options.Format = lathe.Assembly
	if err := lathe.CompileSource(t.Context(), &out, "f.ll", []byte(source), options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestWhatIsOptimized(t *testing.T) {
	const marked, raw = "\n@g = local_unnamed_addr global i32 0", "\ndefine i32 @raw() { %p = alloca i32  store i32 1, ptr %p  %v = load i32, ptr %p  ret i32 %v }"
	const refused = "define internal i64 @unused() { %x = call i64 @llvm.vscale.i64()  ret i64 %x }\n"
	for name, c := range map[string]struct {
		source  string
		options lathe.Options
		inlined bool
	}{
		"a front end's file":           {callsHelper("", ""), lathe.Options{}, true},
		"never":                        {callsHelper("", ""), lathe.Options{Optimize: lathe.OptimizeNever}, false},
		"a marked file":                {callsHelper("", marked), lathe.Options{}, false},
		"always":                       {callsHelper("nosync", marked), lathe.Options{Optimize: lathe.OptimizeAlways}, true},
		"a marked file with a raw one": {callsHelper("", marked+raw), lathe.Options{}, true},
		"and a refusal that is dead":   {refused + callsHelper("", marked+raw), lathe.Options{Jobs: 1}, true},
		"marked functions beside it":   {callsHelper("nosync", raw), lathe.Options{}, false},
		"for a debugger":               {callsHelper("", ""), lathe.Options{KeepVariables: true}, false},
		"alwaysinline for a debugger":  {callsHelper("alwaysinline", ""), lathe.Options{KeepVariables: true}, true},
		"no rewrites":                  {callsHelper("", ""), lathe.Options{RewriteLimit: new(0)}, false},
		"enough rewrites":              {callsHelper("", ""), lathe.Options{RewriteLimit: new(100)}, true},
	} {
		if got := assemblyOf(t, c.source, c.options); strings.Contains(got, "helper") == c.inlined {
			t.Errorf("%s: inlined should be %v in\n%s", name, c.inlined, got)
		}
	}
}

func TestAFaultInADeadFunctionIsReported(t *testing.T) {
	source := callsHelper("", "\ndefine internal i8 @dead() { ret i8 %missing }")
	for i := range 1000 { // beside these it is too small to be taken on trust
		source += fmt.Sprintf("\ndefine i32 @f%d() { ret i32 0 }", i)
	}
	err := lathe.CompileSource(t.Context(), io.Discard, "f.ll", []byte(source), lathe.Options{})
	if err == nil || !strings.Contains(err.Error(), "%missing") {
		t.Errorf("the error is %v", err)
	}
}

func TestOptimizingLeavesTheModuleAsItWas(t *testing.T) {
	m, err := text.Parse("f.ll", []byte(callsHelper("", `
		@labels = global ptr blockaddress(@jumps, %there)
		define internal i32 @unused(i32 %x, i32 %y) noinline { ret i32 %x }
		define i32 @jumps(ptr %p) { indirectbr ptr %p, [label %there]  there: %v = call i32 @unused(i32 1, i32 2)  ret i32 %v }`)))
	if err != nil {
		t.Fatal(err)
	}
	before := m.String()
	var first, second bytes.Buffer
	for _, out := range []io.Writer{&first, &second} {
		if err := lathe.Compile(t.Context(), out, m, lathe.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	if m.String() != before || !bytes.Equal(first.Bytes(), second.Bytes()) || bytes.Contains(first.Bytes(), []byte("helper")) {
		t.Errorf("the module changed, two compiles differ, or nothing was inlined:\n%s", m)
	}
}

func TestOptimizerPassesArePrintedAndTimed(t *testing.T) {
	var log strings.Builder
	assemblyOf(t, callsHelper("", ""), lathe.Options{PrintAfter: []string{"inline", "gvn"}, TimePasses: true, Log: &log})
	for _, want := range []string{"; *** @f after inline ***", "; *** @helper after instcombine ***", "%  simplifycfg\n"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%q is not in\n%s", want, &log)
		}
	}
}

func TestDebugInformationChangesNoCode(t *testing.T) {
	var code [2][]byte
	for i, flag := range []string{"-g0", "-g"} {
		source := testenv.Run(t, "clang++-22", "-O2", flag, "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-", "jit/testdata/features.cpp")
		var object bytes.Buffer
		if err := lathe.CompileSource(t.Context(), &object, "features.ll", source, lathe.Options{}); err != nil {
			t.Fatal(err)
		}
		file, err := elf.NewFile(bytes.NewReader(object.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		for _, section := range file.Sections {
			if data, _ := section.Data(); section.Flags&elf.SHF_EXECINSTR != 0 {
				code[i] = append(code[i], data...)
			}
		}
	}
	if len(code[0]) == 0 || !bytes.Equal(code[0], code[1]) {
		t.Errorf("%d bytes of code become %d others", len(code[0]), len(code[1]))
	}
}

// On a GPU, llvm.sin is an approximation and llvm.acos needs libdevice, so neither stands for a function that is linked later.
func TestMathsOfConstantsStaysACallOnPTX(t *testing.T) {
	const source = `declare float @sinf(float)  declare float @acosf(float)
		define float @f() { %a = call float @sinf(float 3.0)  %b = call float @acosf(float -1.0)  %c = fadd float %a, %b  ret float %c }`
	const gpu = "nvptx64-nvidia-cuda"
	optimized := func(triple string) string {
		m, err := text.Parse("maths.ll", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		m.Triple = triple
		if err := transform.Optimize(m); err != nil {
			t.Fatal(err)
		}
		return m.String()
	}
	for _, source := range []string{source, optimized(gpu), optimized("")} {
		if code := assemblyOf(t, source, lathe.Options{Target: lathe.Target{Triple: gpu}}); strings.Count(code, "call") != 2 {
			t.Errorf("there should be two calls in\n%s", code)
		}
	}
	if code := optimized("x86_64-linux-gnu"); !strings.Contains(code, "@llvm.acos") {
		t.Errorf("a CPU should get the intrinsic in\n%s", code)
	}
}

func TestPTXReadsAliasScopesWithoutTheOptimizer(t *testing.T) {
	const source = `define void @f(ptr %p, ptr %q) {
			%p1 = getelementptr i8, ptr %p, i64 4
			%a = load float, ptr %p, align 8, !alias.scope !0
			store float %a, ptr %q, !noalias !0
			%b = load float, ptr %p1, !alias.scope !0
			store volatile float %b, ptr %q
			ret void
		}
		!0 = !{!1}  !1 = distinct !{!1, !2}  !2 = distinct !{!2}`
	code := assemblyOf(t, source, lathe.Options{Target: lathe.Target{Triple: "nvptx64-nvidia-cuda"}, Optimize: lathe.OptimizeNever})
	if !strings.Contains(code, "ld.v2.") {
		t.Errorf("the loads should be joined in\n%s", code)
	}
}
