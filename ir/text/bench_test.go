package text_test

import (
	"os"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// benchmarkInput returns the module that LATHE_BENCH_IR names.
func benchmarkInput(b *testing.B) []byte {
	path := os.Getenv("LATHE_BENCH_IR")
	if path == "" {
		b.Skip("set LATHE_BENCH_IR to a large .ll file")
	}
	source, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	return source
}

func BenchmarkSkeleton(b *testing.B) {
	source := benchmarkInput(b)
	for b.Loop() {
		if _, err := text.ParseLazy("input.ll", source); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkStream(b *testing.B) { benchmarkStream(b, func(*ir.Body) error { return nil }) }

func BenchmarkStreamAndCheck(b *testing.B) { benchmarkStream(b, new(ir.Verifier).CheckStructure) }

func benchmarkStream(b *testing.B, check func(*ir.Body) error) {
	m, err := text.ParseLazy("input.ll", benchmarkInput(b))
	if err != nil {
		b.Fatal(err)
	}
	var body ir.Body
	reader, values := m.NewBodyReader(), 0
	for b.Loop() {
		for _, fn := range m.Functions() {
			if fn.IsDeclaration() {
				continue
			}
			if err := reader.Read(fn, &body); err != nil {
				b.Fatal(err)
			}
			if err := check(&body); err != nil {
				b.Fatal(err)
			}
			values += body.NumValues() - len(body.Args())
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(values), "ns/inst")
}
