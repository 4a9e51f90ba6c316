package ptxtest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/cuda"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/reader"
)

const (
	triple = "target triple = \"nvptx64-nvidia-cuda\"\n"
	// Each thread of a test kernel has four cells of input and one of output.
	threads, cellSize, inputCells = 512, 16, 4
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func tryCompile(t testing.TB, source, cpu string, libraries ...*ir.Module) (string, error) {
	var out strings.Builder
	options := lathe.Options{Target: lathe.Target{CPU: cpu}, Link: libraries, Optimize: lathe.OptimizeNever}
	err := lathe.CompileSource(t.Context(), &out, "test.ll", []byte(source), options)
	return out.String(), err
}

func temporary(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func assemble(t testing.TB, ptx, cpu string) {
	t.Helper()
	testenv.Run(t, "ptxas", "-O0", "-arch="+cpu, "-o", os.DevNull, temporary(t, "test.ptx", ptx))
}

// compile returns PTX that ptxas has accepted.
func compile(t testing.TB, source, cpu string, libraries ...*ir.Module) string {
	t.Helper()
	ptx, err := tryCompile(t, source, cpu, libraries...)
	if err != nil {
		t.Fatal(err)
	}
	assemble(t, ptx, cpu)
	return ptx
}

func compileWithLLC(t testing.TB, source string) string {
	return string(testenv.Run(t, "llc-22", "-mcpu=sm_90", "-mattr=+ptx80", "-o", "-", temporary(t, "test.ll", source)))
}

// libdeviceFile returns the content of the library that comes with ptxas.
func libdeviceFile(t testing.TB) []byte {
	ptxas := must(filepath.EvalSymlinks(testenv.Tool(t, "ptxas")))
	content, err := os.ReadFile(filepath.Join(ptxas, "..", "..", "nvvm", "libdevice", "libdevice.10.bc"))
	if err != nil {
		testenv.Missing(t, "libdevice", "conda-forge's cuda-nvcc-tools")
	}
	return content
}

func libdevice(t testing.TB) *ir.Module {
	return must(reader.ParseLazy("libdevice.10.bc", libdeviceFile(t)))
}

// kernel is one to run: void(ptr in, ptr out).
type kernel struct {
	name string
	// input is the type that its inputs should suit, and output the type of its results.
	input, output string
}

func openGPU(t *testing.T) *cuda.Context {
	gpu, err := cuda.Open(0)
	if errors.Is(err, cuda.ErrUnavailable) {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = gpu.Close() })
	if must(gpu, err).Device().Major < 9 {
		t.Skip("the comparison needs sm_90 or later")
	}
	return gpu
}

// compareOnGPU runs the kernels of each of Lathe's modules, which must leave what those of the reference do.
func compareOnGPU(t *testing.T, kernels []kernel, reference func() string, ours ...string) {
	t.Run("GPU", func(t *testing.T) {
		gpu := openGPU(t)
		want := must(gpu.Load([]byte(reference())))
		for i, ptx := range ours {
			got := must(gpu.Load([]byte(ptx)))
			for _, k := range kernels {
				in := inputs(k.input)
				x, y := launch(t, gpu, got, k, in), launch(t, gpu, want, k, in)
				for at := 0; at < len(x); at += cellSize {
					if a, b := x[at:at+cellSize], y[at:at+cellSize]; !bytes.Equal(a, b) && (!isNaN(a, k.output) || !isNaN(b, k.output)) {
						t.Errorf("%s of module %d, thread %d: given %x, got %x, want %x", k.name, i, at/cellSize, in[at*inputCells:][:cellSize*inputCells], a, b)
						break
					}
				}
			}
		}
	})
}

func launch(t *testing.T, gpu *cuda.Context, m *cuda.Module, k kernel, input []byte) []byte {
	in, out := must(cuda.Upload(gpu, input)), must(cuda.NewBuffer[byte](gpu, threads*cellSize))
	shape := cuda.Shape{Grid: cuda.Dim{X: 1}, Block: cuda.Dim{X: threads}, SharedBytes: threads * 4}
	err := must(m.Kernel(k.name)).Launch(shape, in, out)
	result, late := out.Download()
	if err := errors.Join(err, late, in.Close(), out.Close()); err != nil {
		t.Fatalf("%s: %v", k.name, err)
	}
	return result
}

func isNaN(cell []byte, typ string) bool {
	word := binary.LittleEndian.Uint64(cell)
	switch typ {
	case "half":
		return word&0x7fff > 0x7c00
	case "bfloat":
		return word&0x7fff > 0x7f80
	case "float":
		return word&0x7fffffff > 0x7f800000
	}
	return typ == "double" && math.IsNaN(math.Float64frombits(word))
}

// inputs returns cells that mix edge values with random ones.
func inputs(typ string) (cells []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	edges := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 2.5, -1.5, math.Inf(1), math.Inf(-1), math.NaN(), 1e-40, 1e-310, 1e30}
	for range threads * inputCells {
		x := (random.Float64() - 0.4) * math.Pow(10, float64(random.IntN(9)-3))
		words := []uint64{random.Uint64(), random.Uint64()}
		if random.IntN(4) == 0 {
			x, words[0] = edges[random.IntN(len(edges))], uint64(random.IntN(5)-2)<<(8*random.IntN(8))-uint64(random.IntN(2))
			words[1] = uint64(random.IntN(2) - 1)
		}
		switch typ {
		case "float":
			words[0] = uint64(math.Float32bits(float32(x)))
		case "double":
			words[0] = math.Float64bits(x)
		}
		cells = slices.Concat(cells, must(binary.Append(nil, binary.LittleEndian, words)))
	}
	return cells
}

func linkWithLLVM(t testing.TB, source, library string) string {
	linked := testenv.Run(t, "llvm-link-22", "-S", "--only-needed", "--suppress-warnings", temporary(t, "test.ll", source), library)
	_, afterName, _ := strings.Cut(string(linked), "\ntarget")
	return "target" + afterName
}
