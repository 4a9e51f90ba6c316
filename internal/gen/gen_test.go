package gen_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/gen"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// newPackage returns the folder of a module with these files.
func newPackage(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	files["go.mod"] = "module example.test/kernels\ngo 1.25\n"
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func generate(t *testing.T, options gen.Options, sources ...gen.Source) []gen.File {
	t.Helper()
	options.Prefix = "lathe"
	files, err := gen.Generate(t.Context(), sources, options)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(options.Dir, file.Name), file.Content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return files
}

func goCommand(t *testing.T, dir, platform string, args ...string) {
	t.Helper()
	system, arch, _ := strings.Cut(platform, "/")
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "go"), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s for %s: %v\n%s", args[0], platform, err, output)
	}
}

// build vets and builds the package, and returns a function that runs it, on a processor of QEMU's if one is named.
func build(t *testing.T, dir, arch string, flags ...string) func(cpu string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the programs are run on Linux")
	}
	program := filepath.Join(t.TempDir(), arch)
	goCommand(t, dir, "linux/"+arch, "vet", ".")
	goCommand(t, dir, "linux/"+arch, append(append([]string{"build", "-o", program}, flags...), ".")...)
	return func(cpu string) string {
		t.Helper()
		if cpu == "" && arch == runtime.GOARCH {
			return strings.TrimSpace(string(testenv.Run(t, program)))
		} else if cpu == "" {
			cpu = "max"
		}
		return strings.TrimSpace(string(testenv.Run(t, map[string]string{"amd64": "qemu-x86_64", "arm64": "qemu-aarch64"}[arch], "-cpu", cpu, program)))
	}
}

func kernels(t *testing.T, flags ...string) (dir string, sources []gen.Source) {
	main, err := os.ReadFile("testdata/kernels/main.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []string{"x86_64-linux-gnu", "aarch64-linux-gnu"} {
		args := append([]string{"--target=" + target, "-c", "-emit-llvm", "-o", "-", "testdata/kernels/kernels.c"}, flags...)
		sources = append(sources, gen.Source{Name: target + ".bc", Data: testenv.Run(t, "clang-22", args...)})
	}
	return newPackage(t, map[string]string{"main.go": string(main)}), sources
}

func TestKernels(t *testing.T) {
	for _, flags := range [][]string{{"-O0"}, {"-Os", "-g", "-fPIC"}, {"-O2", "-fno-pic", "-fcommon", "-fno-plt"}} {
		t.Run(strings.Join(flags, ""), func(t *testing.T) {
			dir, sources := kernels(t, flags...)
			first := generate(t, gen.Options{Dir: dir}, sources...)
			if again := generate(t, gen.Options{Dir: dir}, sources...); !reflect.DeepEqual(first, again) {
				t.Error("a second run gives other files")
			}
			for _, arch := range []string{"amd64", "arm64"} {
				if got := build(t, dir, arch)(""); got != arch {
					t.Errorf("on %s it printed %q", arch, got)
				}
			}
		})
	}
}

func TestBestVersionRuns(t *testing.T) {
	dir, sources := kernels(t, "-O2")
	const refusal = `"" main: this processor lacks features that the kernels for `
	for _, test := range []struct {
		cpus, arch string
		// want is by QEMU's name for the processor.
		want map[string]string
	}{
		{"x86-64,x86-64-v4,x86-64-v2,x86-64-v3", "amd64", map[string]string{
			"qemu64": "x86-64", "Nehalem": "x86-64-v2", "max": "x86-64-v3", "max,-xsave": "x86-64-v2", "max,-movbe": "x86-64-v2",
		}},
		{"x86-64-v3", "amd64", map[string]string{"Nehalem": refusal + "x86-64-v3 need", "max": "x86-64-v3"}},
		{"generic,neoverse-n1", "arm64", map[string]string{"cortex-a53": "generic", "neoverse-n1": "neoverse-n1"}},
		{"neoverse-n1", "arm64", map[string]string{"cortex-a53": refusal + "neoverse-n1 need"}},
	} {
		generate(t, gen.Options{Dir: dir, CPUs: strings.Split(test.cpus, ",")}, sources...)
		run := build(t, dir, test.arch)
		for cpu, want := range test.want {
			if got := run(cpu); got != want {
				t.Errorf("with -mcpu=%s on %s it printed %q, want %q", test.cpus, cpu, got, want)
			}
		}
		if got := run(""); got == "" {
			t.Errorf("with -mcpu=%s it printed nothing", test.cpus)
		}
	}
}

func TestPositionIndependentBuild(t *testing.T) {
	dir, sources := kernels(t, "-O2")
	if runtime.GOARCH != "amd64" {
		t.Skip("the program needs its machine's dynamic loader")
	}
	generate(t, gen.Options{Dir: dir}, sources[0])
	if got := build(t, dir, "amd64", "-buildmode=pie")(""); got != "amd64" {
		t.Errorf("it printed %q", got)
	}
}

func TestFrameIsExact(t *testing.T) {
	dir := newPackage(t, map[string]string{"k.go": "//go:build !purego\n\npackage k\nfunc f(x int) int\nfunc other()", "other.s": "TEXT ·other(SB), 0, $0\n\tRET\n"})
	const source = `
		define internal i64 @g(i64 %x) noinline {
		  %a = alloca [1000 x i8]
		  store volatile i64 %x, ptr %a
		  %r = load volatile i64, ptr %a
		  ret i64 %r
		}
		define i64 @f(i64 %x) {
		  %a = alloca [2000 x i8]
		  store volatile i64 %x, ptr %a
		  %r = call i64 @g(i64 %x)
		  %s = call i64 @g(i64 %r)
		  store volatile i64 %s, ptr %a
		  ret i64 %s
		}`
	files := generate(t, gen.Options{Dir: dir, Architectures: []string{"amd64", "arm64"}}, gen.Source{Name: "k.ll", Data: []byte(source)})
	for _, file := range []gen.File{files[0], files[2]} {
		frame := regexp.MustCompile(`TEXT ·f\(SB\), 0, \$(\d+)-16`).FindSubmatch(file.Content)
		if size, _ := strconv.Atoi(string(frame[1])); size < 3000 || size > 3120 {
			t.Errorf("in %s the frame is %d bytes", file.Name, size)
		}
		if !bytes.Contains(file.Content, []byte("//go:build !purego\n")) || !regexp.MustCompile(`\$0x\w+ +// +[0-9a-f]+: ret`).Match(file.Content) {
			t.Errorf("%s lacks the constraint, or the instructions:\n%s", file.Name, file.Content)
		}
	}
}

func TestRefusals(t *testing.T) {
	const plain = "func f()"
	for _, test := range []struct{ declaration, source, want string }{
		{plain, "define void @f() {\n call void @g()\n call void @g()\n ret void }\ndefine void @g() noinline { call void @f() store volatile i8 0, ptr null ret void }", "may call itself (@"},
		{"func f(n int)", "define void @f(i64 %n) { %p = alloca i8, i64 %n store volatile i8 0, ptr %p ret void }", "in @f: it has an alloca of a size that is not constant"},
		{plain, "declare i32 @rand()\ndefine void @f() { call i32 @rand() ret void }", "in @f: it uses @rand, which none of the files defines"},
		{"func f(float64) float64", "define double @f(double %x) { %r = call double @llvm.sin(double %x) ret double %r }", "it uses @sin"},
		{"func f(p uintptr)", "define void @f(ptr %p) { call void %p() ret void }", "it calls through a pointer"},
		{plain, "@t = thread_local global i8 0\ndefine void @f() { store volatile i8 0, ptr @t ret void }", "@t, which is thread-local"},
		{plain, "@v = global i8 0, align 64\ndefine void @f() { store volatile i8 0, ptr @v ret void }", "in @v: it needs an alignment of 64"},
		{plain, "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 1, ptr @f, ptr null}]\ndefine void @f() { ret void }", "Go runs no constructors"},
		{plain, "define void @f() { %a = alloca [300000000 x i8] store volatile i8 0, ptr %a ret void }", "the limit is 256 MB"},
		{plain, "define internal void @f() { ret void }", "k.go:2:6: none of the files for"},
		{"func f(x int32)", "define void @f(i64 %x) { ret void }", "k.go:2:6: f does not fit the function in k.ll: its parameter 1 is i64, not int32"},
		{"func f() (int, bool)", "define i64 @f() { ret i64 0 }", "it returns i64, not (int, bool)"},
		{"func f(x missing)", "define void @f(i64 %x) { ret void }", "undefined: missing"},
		{"func f[T any](x T)", "define void @f(i64 %x) { ret void }", "is generic"},
		{"func f() {}", "define void @f() { ret void }", "declares no function without a body"},
		{plain, `target triple = "nvptx64-nvidia-cuda"`, "there is no Go assembly for the target"},
	} {
		for _, arch := range []string{"amd64", "arm64"} {
			options := gen.Options{Dir: newPackage(t, map[string]string{"k.go": "package k\n" + test.declaration}), Prefix: "lathe", Architectures: []string{arch}}
			if _, err := gen.Generate(t.Context(), []gen.Source{{Name: "k.ll", Data: []byte(test.source)}}, options); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("for %s the error is %v, want one with %q", arch, err, test.want)
			}
		}
	}
}
