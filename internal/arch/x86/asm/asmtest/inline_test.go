package asmtest

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func compile(t *testing.T, module []byte, format lathe.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := lathe.CompileSource(t.Context(), &out, "test.ll", module, lathe.Options{Format: format, VerifyAllocation: true, Optimize: lathe.OptimizeNever}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func runBothFormats(t *testing.T, module []byte) {
	t.Helper()
	linkAndRun(t, save(t, "object.o", compile(t, module, lathe.Object)))
	linkAndRun(t, save(t, "text.s", compile(t, module, lathe.Assembly)))
}

func TestInlineAssemblyRuns(t *testing.T) {
	for _, flags := range []string{"-O0 testdata/statements.c", "-O2 testdata/statements.c", "-O0 testdata/module.c", "-O2 -g testdata/module.c"} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			runBothFormats(t, testenv.Run(t, "clang-22", append(strings.Fields(flags), "-S", "-emit-llvm", "-o-")...))
		})
	}
	runBothFormats(t, must(os.ReadFile("testdata/forms.ll")))
}

func TestDeclarationInModuleAssemblyIsKept(t *testing.T) {
	found := facts(save(t, "forms.o", compile(t, must(os.ReadFile("testdata/forms.ll")), lathe.Object)))
	if got := found["symbol declared_and_never_used"]; !strings.Contains(got, "STB_GLOBAL") {
		t.Errorf("the symbol is %q", got)
	}
}

func TestFaultsInInlineAssemblyAreAtTheirStatement(t *testing.T) {
	for statement, want := range map[string]string{
		`call void asm "nop\0Afrobnicate %eax", ""()`:          `there is no instruction "frobnicate"`,
		`call void asm "jmp 1f", ""()`:                         "the label 1f is not defined",
		`call void asm ".popsection", ""()`:                    "has no .pushsection",
		`call void asm "inc $3", "r"(i32 %x)`:                  "no operand $3",
		`call void asm "inc ${0:h}", "{si}"(i32 %x)`:           `the modifier "h" does not suit`,
		`call void asm "int $0", "i"(i32 %x)`:                  "needs a constant in its range",
		`call void asm "shl $0, %eax", "I"(i32 32)`:            "needs a constant in its range",
		`call void asm "", "r"(<4 x float> zeroinitializer)`:   "cannot hold a value of type <4 x float>",
		`call void asm "", "k"(i32 %x)`:                        `"k" cannot hold`,
		`call void asm "", "{st(1)}"(double 1.0)`:              "must be the top of the stack",
		`call void asm "", "{rsp}"(i64 0)`:                     "a new value in the stack pointer",
		`call i32 asm "", "=r,0"(<4 x float> zeroinitializer)`: "does not suit the output",
	} {
		module := "define void @f(i32 %x) {\n  " + strings.Replace(statement, " asm ", " asm sideeffect ", 1) + "\n  ret void\n}"
		err := lathe.CompileSource(t.Context(), io.Discard, "test.ll", []byte(module), lathe.Options{Optimize: lathe.OptimizeNever})
		if err == nil || !strings.HasPrefix(err.Error(), "test.ll:2:3: error: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", statement, err, want)
		}
	}
}
