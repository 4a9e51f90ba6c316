package nests_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/stress/nests"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

var (
	first = flag.Int("first", 0, "the first seed")
	count = flag.Int("functions", 500, "how many functions to try")
)

const batchSize = 500

// A system is what the nests are compiled for, and how they are run there.
type system struct {
	triple, cc string
	emulator   []string
	cpus       []string
	// share divides the number of functions.
	share int
}

// TestNestsAgreeWithLLC runs the same IR as llc -O0 compiles it, and as Lathe optimises it for each processor that can run here.
func TestNestsAgreeWithLLC(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the driver is for x86-64 Linux")
	}
	for name, s := range map[string]system{
		"x86-64":  {"x86_64-pc-linux-gnu", "gcc", nil, []string{"x86-64", "native"}, 1},
		"aarch64": {"aarch64-unknown-linux-gnu", "aarch64-linux-gnu-gcc", []string{"qemu-aarch64"}, []string{"generic", "neoverse-n1"}, 4},
	} {
		t.Run(name, s.compare)
	}
}

func (s system) compare(t *testing.T) {
	end := *first + *count/s.share
	dir := t.TempDir()
	path := func(name string) string { return filepath.Join(dir, name) }
	write := func(name string, data []byte) string {
		if err := os.WriteFile(path(name), data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path(name)
	}
	testenv.Run(t, s.cc, "-O2", "-c", write("driver.c", []byte(nests.Driver)), "-o", path("driver.o"))
	run := func(object string) []string {
		testenv.Run(t, s.cc, "-static", object, path("driver.o"), "-lm", "-o", path("nests"))
		command := append(slices.Clone(s.emulator), path("nests"))
		return strings.Split(string(testenv.Run(t, command[0], command[1:]...)), "\n")
	}
	processor := regexp.MustCompile(`"(target-cpu|target-features|tune-cpu)"="[^"]*"`)
	for seed := *first; seed < end; seed += batchSize {
		functions := min(batchSize, end-seed)
		source := write("nests.c", []byte(nests.Source(seed, functions)))
		raw := testenv.Run(t, "clang-22", slices.Concat(nests.Flags, []string{"--target=" + s.triple, "-fPIC", "-O2", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source, "-o", "-"})...)
		raw = processor.ReplaceAll(raw, nil)
		testenv.Run(t, "llc-22", "-O0", "-global-isel=false", "-relocation-model=pic", "-filetype=obj", write("nests.ll", raw), "-o", path("llc.o"))
		want := run(path("llc.o"))
		t.Logf("seeds from %d", seed)
		for _, cpu := range s.cpus {
			var object, remarks bytes.Buffer
			options := lathe.Options{Target: lathe.Target{CPU: cpu}, Remarks: true, Log: &remarks}
			if cpu == "native" && seed/batchSize%2 == 1 {
				options.Target.Features = "-avx512f"
			}
			if err := lathe.CompileSource(t.Context(), &object, "nests.ll", raw, options); err != nil {
				t.Fatalf("seeds from %d, %s: %v", seed, cpu, err)
			}
			if functions >= 100 && strings.Count(remarks.String(), "loop vectorised") < functions/10 {
				t.Errorf("seeds from %d, %s: hardly any loop was vectorised", seed, cpu)
			}
			for i, got := range run(write("lathe.o", object.Bytes())) {
				if got != want[i] {
					t.Errorf("%s %s: seed and checksum are %s, and with llc %s", cpu, options.Target.Features, got, want[i])
				}
			}
		}
	}
}
