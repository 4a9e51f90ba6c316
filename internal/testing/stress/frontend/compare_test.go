package frontend

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

var (
	firstSeed = flag.Uint64("first", 1, "the first seed")
	seedCount = flag.Uint64("seeds", 3, "how many programs to try")
	testCount = flag.Int("tests", 60, "how many tests each program has")
)

// TestOptimizedProgramsAgreeWithLLC runs each program as llc compiles it, as Lathe does, and as llc compiles what Lathe's
// optimiser makes of it. The last places a fault on one side of the hand-off.
func TestOptimizedProgramsAgreeWithLLC(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are for x86-64 Linux")
	}
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source, folder := program(seed, *testCount), t.ArtifactDir()
			want := run(t, byLLC(t, filepath.Join(folder, "plain"), source))
			m, err := text.Parse("plain.ll", []byte(source))
			if err == nil {
				err = transform.Optimize(m)
			}
			if err != nil {
				t.Fatal(err)
			}
			compare(t, "the optimiser", run(t, byLLC(t, filepath.Join(folder, "optimized"), m.String())), want)

			var objects [2]bytes.Buffer
			for i, jobs := range [...]int{1, 4} {
				if err := lathe.CompileSource(t.Context(), &objects[i], "plain.ll", []byte(source), lathe.Options{Jobs: jobs, VerifyAllocation: true}); err != nil {
					t.Fatal(err)
				}
			}
			if !bytes.Equal(objects[0].Bytes(), objects[1].Bytes()) {
				t.Error("the object depends on the number of workers")
			}
			compare(t, "the whole compiler", run(t, write(t, filepath.Join(folder, "lathe.o"), objects[0].Bytes())), want)
		})
	}
}

func write(t *testing.T, path string, content []byte) string {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func byLLC(t *testing.T, stem, source string) (object string) {
	testenv.Run(t, "llc-22", "-O0", "-relocation-model=pic", "-filetype=obj", write(t, stem+".ll", []byte(source)), "-o", stem+".o")
	return stem + ".o"
}

func run(t *testing.T, object string) []string {
	executable := strings.TrimSuffix(object, ".o")
	testenv.Run(t, "g++", object, "-o", executable)
	return strings.Split(string(testenv.Run(t, executable)), "\n")
}

func compare(t *testing.T, culprit string, got, want []string) {
	if len(want) != *testCount*roundsPerTest+1 || len(got) != len(want) {
		t.Fatalf("llc's program prints %d lines, and %s makes it %d", len(want), culprit, len(got))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("%s makes test%d print %s, not %s", culprit, i/roundsPerTest, got[i], want[i])
		}
	}
}
