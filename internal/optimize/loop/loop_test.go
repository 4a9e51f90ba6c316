package loop_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

var golden = testenv.NewGolden()

// TestGolden runs the passes that a file's first line names, and compares the result with the .golden file beside it.
func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ll")
	if len(paths) == 0 {
		t.Fatal("there is no input")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			m, err := text.Parse(filepath.Base(path), source)
			if err != nil {
				t.Fatal(err)
			}
			first, _, _ := strings.Cut(string(source), "\n")
			pipeline, err := transform.ParsePipeline(strings.TrimPrefix(first, "; passes: ") + ",verify")
			if err == nil {
				err = pipeline.Run(m)
			}
			if err != nil {
				t.Fatal(err)
			}
			golden.Check(t, strings.TrimSuffix(path, ".ll")+".golden", m.String())
		})
	}
}
