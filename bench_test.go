package lathe_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
)

var benchmarkFiles = flag.String("files", "", "globs, with spaces between them, of the IR files that BenchmarkFiles compiles")

// BenchmarkFiles compiles real modules, for profiling.
func BenchmarkFiles(b *testing.B) {
	for glob := range strings.FieldsSeq(*benchmarkFiles) {
		paths, err := filepath.Glob(glob)
		if err != nil || len(paths) == 0 {
			b.Fatalf("no file matches %s", glob)
		}
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				b.Fatal(err)
			}
			b.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					if err := lathe.CompileSource(b.Context(), io.Discard, path, source, lathe.Options{Jobs: 1}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
