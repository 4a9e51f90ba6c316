package reader_test

import (
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

func TestStreamedCopiedAndResidentBodiesAgree(t *testing.T) {
	for _, path := range []string{
		"../text/testdata/globals.ll", "../text/testdata/instructions.ll", "../text/testdata/debug.ll",
		"../bitcode/testdata/debugclasses.ll", "../bitcode/testdata/early.ll",
	} {
		t.Run(filepath.Base(path)+"/text", func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compareBodies(t, source)
		})
		t.Run(filepath.Base(path)+"/bitcode", func(t *testing.T) {
			compareBodies(t, testenv.Run(t, "llvm-as-22", path, "-o", "-"))
		})
	}
}

// predecessors are the comments that depend on the order of use lists.
var predecessors = regexp.MustCompile(`(?m) +; preds = .*$`)

// compareBodies has several goroutines at once read each body, from the source and from a resident module.
func compareBodies(t *testing.T, source []byte) {
	resident, err := reader.Parse("test", source)
	if err != nil {
		t.Fatal(err)
	}
	lazy, err := reader.ParseLazy("test", source)
	if err != nil {
		t.Fatal(err)
	}
	var workers sync.WaitGroup
	for _, m := range []*ir.Module{resident, resident, lazy, lazy, lazy} {
		workers.Go(func() {
			var body ir.Body
			bodies := m.NewBodyReader()
			for i, fn := range m.Functions() {
				if fn.IsDeclaration() {
					continue
				}
				if err := bodies.Read(fn, &body); err != nil {
					t.Error(err)
					return
				}
				got, want := body.String(), resident.Functions()[i].Body().String()
				if err := body.Verify(); err != nil || predecessors.ReplaceAllString(got, "") != predecessors.ReplaceAllString(want, "") {
					t.Errorf("%v\ngot %s\nwant %s", err, got, want)
				}
			}
		})
	}
	workers.Wait()
}
