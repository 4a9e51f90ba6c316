package loopstats_test

import (
	"bytes"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

const kernels = "../internal/testing/corpus/drivers/kernels.c"

func needsLinuxOnX86(t testing.TB) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the system's compilers must make x86-64 ELF files")
	}
}

// step is one executed instruction.
type step struct {
	address        uint64
	loaded, stored int32
}

func trace(t *testing.T, program string) (steps []step) {
	// Without optimisation, Valgrind keeps the loads whose results are not used.
	log := testenv.Run(t, "valgrind", "-q", "--tool=lackey", "--trace-mem=yes", "--vex-iropt-level=0", "--log-fd=1", program)
	for line := range bytes.Lines(log) {
		kind, rest, _ := strings.Cut(strings.TrimSpace(string(line)), " ")
		hex, digits, _ := strings.Cut(strings.TrimSpace(rest), ",")
		size, _ := strconv.Atoi(digits)
		if kind == "I" {
			address, _ := strconv.ParseUint(hex, 16, 64)
			steps = append(steps, step{address: address})
		}
		if kind == "L" || kind == "M" {
			steps[len(steps)-1].loaded += int32(size)
		}
		if kind == "S" || kind == "M" {
			steps[len(steps)-1].stored += int32(size)
		}
	}
	return steps
}

// checkIterations compares each traced way from the header round to the header, and returns how many there were.
func checkIterations(t *testing.T, loop *loopstats.Loop, steps []step) (iterations int) {
	isOwn := map[uint64]bool{} // false for the instructions of deeper loops
	for _, other := range loop.Function.Loops {
		for _, inst := range other.Listing {
			if other == loop || other.Depth > loop.Depth {
				isOwn[inst.Address] = other == loop
			}
		}
	}
	var sum [3]int32
	inside, want := false, [3]int32{loop.Instructions, loop.Loaded.Total, loop.Stored.Total}
	for _, s := range steps {
		if s.address == loop.Address {
			if inside && sum != want {
				t.Errorf("%s at %#x: the trace has %v instructions, bytes loaded and stored, but the report %v", loop.Function.Name, loop.Address, sum, want)
				break
			} else if inside {
				iterations++
			}
			inside, sum = true, [3]int32{}
		}
		if !inside {
			continue
		}
		var own bool
		if own, inside = isOwn[s.address]; own {
			sum = [3]int32{sum[0] + 1, sum[1] + s.loaded, sum[2] + s.stored}
		}
	}
	return iterations
}

func TestBytesAgreeWithAMemoryTrace(t *testing.T) {
	needsLinuxOnX86(t)
	integers := []string{"dot8", "sad", "blend", "gray", "keep_positive", "mix"}
	all := append([]string{"saxpy", "dot", "matmul", "stencil", "quantize", "complex_mul", "lengths", "sparse_dot"}, integers...)
	for _, build := range []string{"gcc -O2", "gcc -O3 -march=x86-64-v3", "clang-22 -O2", "clang-22 -O3 -march=x86-64-v3"} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			if strings.Contains(build, "v3") && !cpu.X86.HasAVX2 {
				t.Skip("this processor lacks AVX2")
			}
			words, dir := strings.Fields(build), t.TempDir()
			object, program := filepath.Join(dir, "kernels.o"), filepath.Join(dir, "kernels")
			// A static main is dropped, along with the copies of kernels that are specialised for it.
			testenv.Run(t, words[0], append(words[1:], "-w", "-Dmain=static unused", "-fno-math-errno", "-fassociative-math",
				"-fno-signed-zeros", "-fno-trapping-math", "-c", kernels, "-o", object)...)
			testenv.Run(t, "gcc", "-no-pie", "testdata/once.c", object, "-o", program)
			report, steps := analyze(t, program, loopstats.Options{Listing: true}), trace(t, program)
			checked := 0
			for _, name := range all {
				compared, single := false, false
				for _, loop := range loopsOf(t, report, name) {
					if single = single || loop.SinglePath; loop.SinglePath && checkIterations(t, loop, steps) > 0 {
						compared, checked = true, checked+1
					}
					if fp := loop.Loaded.FP + loop.Stored.FP + loop.Processed.FP + loop.Flops; fp != 0 && slices.Contains(integers, name) {
						t.Errorf("%s at %#x has floating-point bytes: %+v", name, loop.Address, loop.Figures)
					}
				}
				if single && !compared {
					t.Errorf("no single-path loop of %s went round in the trace", name)
				}
			}
			t.Logf("%d loops agree", checked)
		})
	}
}
