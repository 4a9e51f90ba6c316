package stress

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

var (
	firstSeed = flag.Int("first", 1, "the first seed of each kind of random program")
	seedCount = flag.Int("seeds", 0, "how many random programs of each kind to try, in place of a few")
)

// forSeeds runs a subtest for each seed. Its files are kept if go test is given -artifacts.
func forSeeds(t *testing.T, usual int, test func(t *testing.T, seed int, folder string)) {
	if *seedCount > 0 {
		usual = *seedCount
	}
	for seed := *firstSeed; seed < *firstSeed+usual; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed, t.ArtifactDir())
		})
	}
}

func writeFile(t *testing.T, folder, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func compile(t *testing.T, module []byte, cpu string) []byte {
	t.Helper()
	var object bytes.Buffer
	options := lathe.Options{Target: lathe.Target{CPU: cpu}, VerifyAllocation: true}
	if err := lathe.CompileSource(t.Context(), &object, "random.ll", module, options); err != nil {
		t.Fatalf("for %s: %v", cpu, err)
	}
	return object.Bytes()
}

// linkAndRun returns what a program prints.
func linkAndRun(t *testing.T, object string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the program is for x86-64 Linux")
	}
	program := strings.TrimSuffix(object, ".o")
	testenv.Run(t, "gcc", object, "-o", program, "-lm")
	return string(testenv.Run(t, "timeout", "20", program))
}

// checkOutput runs Lathe's code for the baseline processor and for this one.
func checkOutput(t *testing.T, folder string, module []byte, want string) {
	t.Helper()
	for _, cpu := range []string{"x86-64", "native"} {
		got := linkAndRun(t, writeFile(t, folder, cpu+".o", compile(t, module, cpu)))
		for line := range strings.Lines(want) {
			if !strings.Contains(got, line) {
				t.Errorf("the code for %s does not print %q", cpu, line)
			}
		}
	}
}

func TestCsmithProgramsAgreeWithClang(t *testing.T) {
	forSeeds(t, 2, func(t *testing.T, seed int, folder string) {
		csmith := exec.CommandContext(t.Context(), testenv.Tool(t, "csmith"), "--seed", fmt.Sprint(seed), "--max-funcs", "5")
		csmith.Dir = folder // it leaves a file where it runs
		program, err := csmith.Output()
		if err != nil {
			t.Fatal(err)
		}
		const headers = "/usr/include/csmith"
		if _, err := os.Stat(headers); err != nil {
			testenv.Missing(t, headers, "libcsmith-dev")
		}
		source, reference := writeFile(t, folder, "random.c", program), filepath.Join(folder, "clang")
		testenv.Run(t, "clang-22", "-w", "-I", headers, source, "-o", reference)
		want, err := exec.CommandContext(t.Context(), testenv.Tool(t, "timeout"), "2", reference).Output()
		if err != nil {
			t.Skip("the program does not end")
		}
		for _, level := range []string{"-O0", "-O2"} {
			checkOutput(t, folder, testenv.Run(t, "clang-22", "-w", "-I", headers, level, "-c", "-emit-llvm", source, "-o", "-"), string(want))
		}
	})
}

func TestLLVMStressModulesCompile(t *testing.T) {
	forSeeds(t, 10, func(t *testing.T, seed int, folder string) {
		module := testenv.Run(t, "llvm-stress-22", fmt.Sprint("-seed=", seed), "-size=300")
		writeFile(t, folder, "random.ll", module)
		compile(t, module, "x86-64")
		compile(t, module, "x86-64-v3")
	})
}
