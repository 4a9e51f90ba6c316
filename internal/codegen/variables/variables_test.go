package variables_test

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// seen links a program, and returns the value of each variable that gdb shows at each of its stops.
func seen(t *testing.T, args ...string) map[string]string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, "clang-22", append(args, "-o", program)...)
	values := map[string]string{}
	for line := range strings.Lines(string(testenv.Run(t, "gdb", "-nx", "-batch", "-x", "testdata/stops.py", program))) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), "="); ok && name[0] == '@' {
			values[name] = value
		}
	}
	return values
}

// recipe is a way to compile C with clang and Lathe.
type recipe struct {
	flags  []string
	format lathe.Format
	split  bool
}

var recipes = map[string]recipe{
	"object":        {flags: []string{"-g"}},
	"assembly":      {flags: []string{"-g"}, format: lathe.Assembly},
	"split":         {flags: []string{"-g"}, split: true},
	"version 4":     {flags: []string{"-gdwarf-4"}},
	"raw":           {flags: []string{"-g", "-Xclang", "-disable-llvm-passes"}},
	"raw version 4": {flags: []string{"-gdwarf-4", "-Xclang", "-disable-llvm-passes"}},
}

// check compiles a program, and fails if gdb shows a value other than the one wanted, or too few.
func (r recipe) check(t *testing.T, path string, want map[string]string, leastPercent int) {
	t.Helper()
	source := testenv.Run(t, "clang-22", append(slices.Clip(r.flags), "-O2", "-fwrapv", "-w", "-fno-unroll-loops", "-c", "-emit-llvm", path, "-o", "-")...)
	var out bytes.Buffer
	options := lathe.Options{Format: r.format}
	if r.split {
		file, err := os.Create(filepath.Join(t.TempDir(), "out.dwo"))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		options.SplitDebugName, options.SplitDebug = file.Name(), file
	}
	if err := lathe.CompileSource(t.Context(), &out, path, source, options); err != nil {
		t.Fatal(err)
	}
	object := filepath.Join(t.TempDir(), map[lathe.Format]string{lathe.Object: "out.o", lathe.Assembly: "out.s"}[r.format])
	if err := os.WriteFile(object, out.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	got, wrong := seen(t, "-fno-integrated-as", object), 0
	for _, variable := range slices.Sorted(maps.Keys(got)) {
		if got[variable] != want[variable] {
			if wrong++; wrong <= 5 {
				t.Errorf("%s is %s, want %s", variable, got[variable], want[variable])
			}
		}
	}
	// Some are not yet assigned, and some no longer needed.
	if t.Logf("%d of %d values are shown, and %d wrong", len(got), len(want), wrong); len(want) == 0 || 100*len(got) < leastPercent*len(want) {
		t.Error("that is too few")
	}
}

func needHost(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are for x86-64 Linux")
	}
}

func TestValuesAreThoseOfUnoptimisedCode(t *testing.T) {
	needHost(t)
	want := seen(t, "-O0", "-g", "testdata/stops.c")
	for name, r := range recipes {
		t.Run(name, func(t *testing.T) { r.check(t, "testdata/stops.c", want, 60) })
	}
}

var (
	programs  = flag.Int("programs", 0, "how many random programs to try, in place of the usual few")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
	keep      = flag.String("keep", "", "the folder for their sources")
)

func TestRandomProgramsShowTheirOwnValues(t *testing.T) {
	needHost(t)
	seeds := []uint64{10, 42} // these have a store sunk from two loops, and a record before a loop that is skipped
	if *programs > 0 {
		seeds = nil
	}
	for i := range uint64(*programs) {
		seeds = append(seeds, *firstSeed+i)
	}
	for _, seed := range seeds {
		path := filepath.Join(cmp.Or(*keep, t.TempDir()), fmt.Sprintf("%d.c", seed))
		if err := os.WriteFile(path, randomProgram(seed), 0o666); err != nil {
			t.Fatal(err)
		}
		want := seen(t, "-O0", "-g", "-fwrapv", "-w", path)
		// LLVM's optimiser leaves records that are wrong, so only Lathe's is held to this.
		t.Run(fmt.Sprint(seed), func(t *testing.T) { recipes["raw"].check(t, path, want, 30) })
	}
}
