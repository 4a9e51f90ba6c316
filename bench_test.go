package lathe_test

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir"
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

// filters builds what a query engine might: functions that each sum the values in a column that pass a test.
func filters(functions int) *ir.Module {
	m := ir.NewModule("filters")
	for i := range functions {
		body := m.AddFunction(fmt.Sprint("filter", i), ir.FunctionType(ir.I64, ir.Ptr, ir.I64)).NewBody()
		entry, test, row, keep, next, done := body.AddBlock(""), body.AddBlock(""), body.AddBlock(""), body.AddBlock(""), body.AddBlock(""), body.AddBlock("")
		b := ir.NewBuilder(entry)
		index, sum := b.Alloca(ir.I64), b.Alloca(ir.I64)
		b.Store(ir.Zero(ir.I64), index)
		b.Store(ir.Zero(ir.I64), sum)
		b.Br(test)

		b.SetInsertAtEnd(test)
		b.CondBr(b.ICmp(ir.IntSLT, b.Load(ir.I64, index), body.Arg(1)), row, done)

		b.SetInsertAtEnd(row)
		value := b.Load(ir.I64, b.GEP(ir.I64, body.Arg(0), b.Load(ir.I64, index)))
		hash := value
		for step := range int64(8) {
			hash = b.Xor(b.Mul(hash, b.Int(ir.I64, 1001+int64(i)+step)), b.LShr(hash, b.Int(ir.I64, 7+step)))
		}
		b.CondBr(b.ICmp(ir.IntULT, hash, b.Int(ir.I64, 1<<40)), keep, next)

		b.SetInsertAtEnd(keep)
		b.Store(b.Add(b.Load(ir.I64, sum), value), sum)
		b.Br(next)

		b.SetInsertAtEnd(next)
		b.Store(b.Add(b.Load(ir.I64, index), b.Int(ir.I64, 1)), index)
		b.Br(test)

		b.SetInsertAtEnd(done)
		b.Ret(b.Load(ir.I64, sum))
	}
	return m
}

// BenchmarkLibrary times each way to call the library, on one small module after another, on those from every
// processor at once, and on a large one. The garbage collector is as any program would have it.
func BenchmarkLibrary(b *testing.B) {
	for _, load := range []struct {
		name      string
		functions int
		parallel  bool
	}{{"small", 1, false}, {"parallel", 1, true}, {"large", 5000, false}} {
		m := filters(load.functions)
		source := []byte(m.String())
		run := func(name string, work func() error) {
			b.Run(load.name+"/"+name, func(b *testing.B) {
				b.ReportAllocs()
				once := func() {
					if err := work(); err != nil {
						b.Error(err)
					}
				}
				if !load.parallel {
					for b.Loop() {
						once()
					}
					return
				}
				b.RunParallel(func(pb *testing.PB) {
					for pb.Next() {
						once()
					}
				})
			})
		}
		compile := func(options lathe.Options) func() error {
			return func() error { return lathe.Compile(b.Context(), io.Discard, m, options) }
		}
		run("builder", func() error { filters(load.functions); return nil })
		run("object", compile(lathe.Options{}))
		run("assembly", compile(lathe.Options{Format: lathe.Assembly}))
		run("ptx", compile(lathe.Options{Target: lathe.Target{Triple: "nvptx64-nvidia-cuda"}}))
		run("source", func() error { return lathe.CompileSource(b.Context(), io.Discard, "a.ll", source, lathe.Options{}) })
	}
}
