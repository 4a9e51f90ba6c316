package loopstats_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

func openBLAS(t testing.TB) string {
	paths, _ := filepath.Glob("/usr/lib/x86_64-linux-gnu/openblas-*/libopenblas.so.0")
	if paths == nil {
		testenv.Missing(t, "OpenBLAS", "libopenblas0-pthread")
	}
	return paths[0]
}

func TestOpenBLASKernels(t *testing.T) {
	options := loopstats.Options{Function: regexp.MustCompile("^([ds]gemm_kernel|daxpy_k)_HASWELL$"), Innermost: true, Sort: loopstats.ByFlops}
	report := analyze(t, openBLAS(t), options)
	for _, loop := range report.Loops {
		want := loopstats.ByElement{F64: loop.Flops}
		if loop.Function.Name[0] == 's' {
			want = loopstats.ByElement{F32: loop.Flops}
		}
		if loop.FlopsByPrecision != want || loop.Incomplete != nil {
			t.Errorf("%s at %#x has the flops %+v", loop.Function.Name, loop.Address, loop.FlopsByPrecision)
		}
	}
	// Each holds its tile of the product in twelve ymm registers, and an iteration updates them all several times.
	for name, tile := range map[string]int32{"dgemm_kernel_HASWELL": 4 * 12, "sgemm_kernel_HASWELL": 16 * 6} {
		if best := loopsOf(t, report, name)[0]; best.Flops == 0 || best.Flops%(2*tile) != 0 || best.FMAShare != 1 || best.VectorBits != 256 {
			t.Errorf("the best loop of %s has %+v", name, best.Figures)
		}
	}
	// An element of y += a*x takes two loads, a store and two flops.
	for _, loop := range loopsOf(t, report, "daxpy_k_HASWELL") {
		if n := loop.Stored.FP / 8; n == 0 || loop.Loaded.FP != 16*n || loop.Flops != 2*n {
			t.Errorf("daxpy at %#x has %+v", loop.Address, loop.Figures)
		}
	}
}

func BenchmarkOpenBLAS(b *testing.B) {
	path := openBLAS(b)
	for b.Loop() {
		analyze(b, path, loopstats.Options{})
	}
}
