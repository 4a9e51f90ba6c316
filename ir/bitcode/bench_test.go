package bitcode_test

import (
	"os"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// benchmarkInput returns the module that LATHE_BENCH_BITCODE names.
func benchmarkInput(b *testing.B) []byte {
	path := os.Getenv("LATHE_BENCH_BITCODE")
	if path == "" {
		b.Skip("set LATHE_BENCH_BITCODE to a large .bc file")
	}
	b.ReportAllocs()
	return readFile(b, path)
}

func BenchmarkSkeleton(b *testing.B) {
	data := benchmarkInput(b)
	for b.Loop() {
		mustParseLazy(b, data)
	}
}

func BenchmarkStream(b *testing.B) {
	m := mustParseLazy(b, benchmarkInput(b))
	var body ir.Body
	reader, instructions := m.NewBodyReader(), 0
	for b.Loop() {
		for _, fn := range m.Functions() {
			if !fn.IsMaterializable() {
				continue
			}
			if err := reader.Read(fn, &body); err != nil {
				b.Fatal(err)
			}
			instructions += body.NumValues() - len(body.Args())
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(instructions), "ns/inst")
}
