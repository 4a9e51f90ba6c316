package pipeline_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

var golden = testenv.NewGolden()

// compile returns the output for a file, and what was printed after the pass, if one is named.
func compile(t *testing.T, path string, format lathe.Format, printAfter ...string) (output []byte, printed string) {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var out, log bytes.Buffer
	options := lathe.Options{Format: format, Optimize: lathe.OptimizeNever, VerifyAllocation: true, PrintAfter: printAfter, Log: &log}
	if err := lathe.CompileSource(t.Context(), &out, filepath.Base(path), source, options); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), log.String()
}

func inputs(t *testing.T, folder string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join("testdata", folder, "*.ll"))
	if len(paths) == 0 {
		t.Fatalf("testdata/%s has no input", folder)
	}
	return paths
}

// directive matches the lines of assembly that are about the object and not the code.
var directive = regexp.MustCompile(`(?m)^\t\.(file|text|section|globl|type|size|p2align|ident)\b.*\n`)

// TestGolden compares what a pass leaves of each file in its folder with the .golden file beside it.
func TestGolden(t *testing.T) {
	for _, pass := range []string{"legalize", "loop-reduce", "isel", "regalloc", "emit"} {
		for _, path := range inputs(t, pass) {
			t.Run(pass+"/"+filepath.Base(path), func(t *testing.T) {
				var got string
				if pass == "emit" {
					text, _ := compile(t, path, lathe.Assembly)
					got = directive.ReplaceAllString(string(text), "")
				} else {
					_, got = compile(t, path, lathe.Object, pass)
				}
				golden.Check(t, strings.TrimSuffix(path, ".ll")+".golden", got)
			})
		}
	}
}

// counts is the size of a module's code.
type counts struct{ instructions, spills, bytes int }

const countsFormat = "%d instructions, %d spills and reloads, %d bytes\n"

var (
	instruction = regexp.MustCompile(`(?m)^\t[a-z]`)
	spill       = regexp.MustCompile(`\b(spill|reload)\b`)
)

// TestCounts notices a loss of code quality. A gain must be recorded too, so that it cannot be lost later.
func TestCounts(t *testing.T) {
	for _, path := range inputs(t, "counts") {
		text, allocated := compile(t, path, lathe.Assembly, "regalloc")
		object, _ := compile(t, path, lathe.Object)
		file, err := elf.NewFile(bytes.NewReader(object))
		if err != nil {
			t.Fatal(err)
		}
		got := counts{len(instruction.FindAll(text, -1)), len(spill.FindAllString(allocated, -1)), int(file.Section(".text").Size)}
		line := fmt.Sprintf(countsFormat, got.instructions, got.spills, got.bytes)
		recorded := golden.Read(t, strings.TrimSuffix(path, ".ll")+".golden", line)
		var want counts
		if _, err := fmt.Sscanf(recorded, countsFormat, &want.instructions, &want.spills, &want.bytes); err != nil {
			t.Fatal(err)
		}
		strays := func(got, want int) bool { return max(got-want, want-got) > max(1, want/50) }
		if strays(got.instructions, want.instructions) || strays(got.spills, want.spills) || strays(got.bytes, want.bytes) {
			t.Errorf("%s is more than 2%% from its record; if that is meant, run the test with -update\n got: %swant: %s", path, line, recorded)
		}
	}
}
