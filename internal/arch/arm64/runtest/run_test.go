package runtest

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

const triple, sysroot = "aarch64-unknown-linux-gnu", "/usr/aarch64-linux-gnu"

// run compiles IR, links it, and returns what it prints. Text goes through GNU as.
func run(t *testing.T, source []byte, options lathe.Options, linkFlags ...string) string {
	t.Helper()
	var code bytes.Buffer
	options.Target.Triple, options.Optimize, options.VerifyAllocation = triple, lathe.OptimizeNever, true
	if err := lathe.CompileSource(t.Context(), &code, "test.ll", source, options); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), map[bool]string{false: "test.o", true: "test.s"}[options.Format == lathe.Assembly])
	if err := os.WriteFile(path, code.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return linkAndRun(t, path, linkFlags...)
}

func linkAndRun(t *testing.T, path string, flags ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, "aarch64-linux-gnu-g++", append(flags, path, "-o", program)...)
	return string(testenv.Run(t, "qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", sysroot, program))
}

func clang(t *testing.T, file, flags string, more ...string) []byte {
	t.Helper()
	return testenv.Run(t, "clang-22", append(strings.Fields(flags), append(more, "--target="+triple, filepath.Join("testdata", file))...)...)
}

func TestProgramsPrintWhatClangsDo(t *testing.T) {
	const protected = "-O2 -mbranch-protection=standard -fstack-clash-protection -fstack-protector-all"
	for file, ways := range map[string][]string{
		"calls.c":    {"-O0", "-O2", protected},
		"frames.c":   {"-O0", "-O2 -fomit-frame-pointer", protected},
		"atomics.c":  {"-O2 -mno-outline-atomics", "-O2 -moutline-atomics", "-O2 -march=armv8.3-a"},
		"threads.c":  {"-O2 -fPIC", "-O2 -fPIC -ftls-model=initial-exec", "-O2 -fno-pic"},
		"assembly.c": {"-O0", "-O2"},
		"idioms.c":   {"-O2", "-O1 -fomit-frame-pointer"},
		"vectors.c":  {"-O2", "-O2 -g -mcpu=neoverse-n1", "-O2 -mllvm -force-vector-width=16"},
		"throws.cpp": {"-O0 -g", protected},
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			reference := filepath.Join(t.TempDir(), "reference.o")
			clang(t, file, "-O1 -c -o", reference)
			want := linkAndRun(t, reference)
			for i, flags := range ways {
				options, link := lathe.Options{}, "-pie"
				if i == 1 {
					options.Format = lathe.Assembly
				}
				if strings.Contains(flags, "-fno-pic") {
					options.RelocationModel, link = lathe.Static, "-no-pie"
				}
				if got := run(t, clang(t, file, flags, "-S", "-emit-llvm", "-o", "-"), options, link); got != want || want == "" {
					t.Errorf("with %s it prints\n%s\nbut should print\n%s", flags, got, want)
				}
			}
		})
	}
}

func TestHandWrittenIR(t *testing.T) {
	source, err := os.ReadFile("testdata/conventions.ll")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := run(t, source, lathe.Options{}), "1000045 78 4 5\n"; got != want {
		t.Errorf("it prints %q, want %q", got, want)
	}
}

// The signature is checked against the stack pointer on entry, which is here further away than one add reaches.
func TestSignedTailCallWithManyArguments(t *testing.T) {
	const padding = 600
	run(t, []byte(`
define tailcc i32 @last(`+strings.Repeat("i64, ", padding)+`i32 %n) { ret i32 %n }
define tailcc i32 @first(i32 %n) "sign-return-address"="all" {
  %r = musttail call tailcc i32 @last(`+strings.Repeat("i64 1, ", padding)+`i32 %n)
  ret i32 %r
}
define i32 @main() {
  %r = call tailcc i32 @first(i32 7)
  %wrong = sub i32 %r, 7
  ret i32 %wrong
}`), lathe.Options{})
}

// TestSelfCheckingPrograms runs programs whose main returns zero.
func TestSelfCheckingPrograms(t *testing.T) {
	paths, _ := filepath.Glob("testdata/checks/*.ll")
	if len(paths) == 0 {
		t.Fatal("there is no input")
	}
	for _, path := range append(paths, "../../../testing/stress/testdata/run/dynamic_area_offset.ll", "../../../../testdata/run/sibling_call_moved_args.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			run(t, source, lathe.Options{})
		})
	}
}

func TestBranchesReachOverLongCode(t *testing.T) {
	for _, bytes := range []int{1 << 15, 1 << 20} {
		run(t, fmt.Appendf(nil, `define i32 @main(i32 %%n) {
			%%bit = and i32 %%n, 2
			%%isSet = icmp ne i32 %%bit, 0
			br i1 %%isSet, label %%wrong, label %%second, !prof !0
		second:
			%%isLarge = icmp sgt i32 %%n, 5
			br i1 %%isLarge, label %%wrong, label %%long, !prof !0
		long:
			call void asm sideeffect ".fill %d, 4, 0xd503201f", ""()
			ret i32 0
		wrong:
			ret i32 1
		}
		!0 = !{!"branch_weights", i32 1, i32 1000}`, bytes/4), lathe.Options{})
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct{ source, features, want string }{
		{source: "define <vscale x 4 x i32> @f(<vscale x 4 x i32> %x) { ret <vscale x 4 x i32> %x }", want: "vscale"},
		{source: "define x86_fp80 @f(x86_fp80 %x) { ret x86_fp80 %x }", want: "x86_fp80"},
		{source: "define preserve_allcc void @f() { ret void }", want: "convention"},
		{source: "define preserve_nonecc void @f(i8 %x) { ret void }", want: "preserve_nonecc"},
		{source: `define void @f() "sign-return-address"="all" "sign-return-address-key"="b_key" { ret void }`, want: "key"},
		{source: `define void @f() { call void asm "ldr x0, =1", ""() ret void }`, want: "test.ll:1"},
		{features: "-neon", want: "NEON"},
		{features: "+strict-align", want: "strict-align"},
	} {
		options := lathe.Options{Target: lathe.Target{Triple: triple, Features: test.features}}
		err := lathe.CompileSource(t.Context(), io.Discard, "test.ll", []byte(cmp.Or(test.source, "define void @f() { ret void }")), options)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s%s: got %v, want an error about %s", test.source, test.features, err, test.want)
		}
	}
}
