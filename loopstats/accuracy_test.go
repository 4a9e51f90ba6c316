package loopstats_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

var shown = flag.String("show", "", "log the loops of the accuracy benchmarks whose names have this prefix")

// buildTimer links the timer with the kernels as each of four builds compiles them.
func buildTimer(b *testing.B, widest string) string {
	dir, source := b.TempDir(), string(read(b, "testdata/timed/kernels.c"))
	program := filepath.Join(dir, "timer")
	link := []string{"-O2", "-no-pie", "-mno-red-zone", "-I", dir, "-o", program, "testdata/timed/timer.c"}
	var list strings.Builder
	for i, build := range []string{"gcc -O2", "gcc -O3 -march=x86-64-v3", "clang-22 -O2", "clang-22 -O3 -fassociative-math -fno-signed-zeros " + widest} {
		words, object := strings.Fields(build), filepath.Join(dir, fmt.Sprint(i, ".o"))
		for _, kernel := range regexp.MustCompile(`(?m)^KERNEL\((\w+), \w+, (\w)`).FindAllStringSubmatch(source, -1) {
			words = append(words, fmt.Sprintf("-D%s=%[1]s_%d", kernel[1], i))
			fmt.Fprintf(&list, "X(%s_%d, '%s')\n", kernel[1], i, kernel[2])
		}
		testenv.Run(b, words[0], append(words[1:], "-fno-math-errno", "-c", "testdata/timed/kernels.c", "-o", object)...)
		link = append(link, object)
	}
	if err := os.WriteFile(filepath.Join(dir, "list.h"), []byte(list.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	testenv.Run(b, "gcc", link...)
	return program
}

func simpleLoops(b *testing.B, program, cpu string) (*loopstats.Model, []*loopstats.Loop) {
	options := loopstats.Options{Listing: true, Innermost: true, Function: regexp.MustCompile("^(tuned|held)_")}
	options.Compile.Target.CPU = cpu
	report := analyze(b, program, options)
	return report.Model, slices.DeleteFunc(report.Loops, func(l *loopstats.Loop) bool { return !l.SinglePath })
}

// askMCA returns llvm-mca's cycles for an iteration of each loop.
func askMCA(b *testing.B, loops []*loopstats.Loop, arch, cpu string) (cycles []float64) {
	const iterations = 200
	var text strings.Builder
	for _, loop := range loops {
		text.WriteString("# LLVM-MCA-BEGIN\n")
		for _, inst := range loop.Listing {
			text.WriteString(inst.Text + "\n")
		}
		text.WriteString("# LLVM-MCA-END\n")
	}
	path := filepath.Join(b.TempDir(), "loops.s")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	output := testenv.Run(b, "llvm-mca-22", "-mtriple="+arch, "-mcpu="+cpu, "-all-views=false", "-summary-view", fmt.Sprint("-iterations=", iterations), path)
	for _, found := range regexp.MustCompile(`Total Cycles: +(\d+)`).FindAllSubmatch(output, -1) {
		total, _ := strconv.ParseFloat(string(found[1]), 64)
		cycles = append(cycles, total/iterations)
	}
	if len(cycles) != len(loops) {
		b.Fatalf("llvm-mca reports %d of %d loops", len(cycles), len(loops))
	}
	return cycles
}

// reportError reports the mean, in percent, of how far the estimates are from the truth for the loops with a prefix.
func reportError(b *testing.B, name, prefix string, loops []*loopstats.Loop, estimates, truth []float64) {
	var sum, count float64
	for i, loop := range loops {
		if strings.HasPrefix(loop.Function.Name, prefix) {
			sum, count = sum+math.Abs(estimates[i]-truth[i])/truth[i], count+1
		}
	}
	b.ReportMetric(100*sum/count, prefix+"%-"+name)
	b.ReportMetric(count, prefix+"loops")
}

func cyclesOf(b *testing.B, loops []*loopstats.Loop, truth []float64) (cycles []float64) {
	for i, l := range loops {
		if cycles = append(cycles, float64(l.Cycles)); *shown != "" && strings.HasPrefix(l.Function.Name, *shown) {
			fmt.Printf("%s %#x: %.2f against %.2f, %v %s\n", l.Function.Name, l.Address, l.Cycles, truth[i], l.Bounds, l.Ports)
		}
	}
	b.ReportMetric(0, "ns/op")
	return cycles
}

// BenchmarkAccuracy compares the estimates, and llvm-mca's, with the cycles that this machine takes.
func BenchmarkAccuracy(b *testing.B) {
	needsLinuxOnX86(b)
	program := buildTimer(b, "-march=native")
	model, candidates := simpleLoops(b, program, "native")
	var loops []*loopstats.Loop
	var measured []float64
	for line := range strings.Lines(string(testenv.Run(b, program))) {
		var address uint64
		var cycles float64
		if _, err := fmt.Sscan(line, &address, &cycles); err != nil {
			b.Fatal(err)
		}
		if i := slices.IndexFunc(candidates, func(l *loopstats.Loop) bool { return l.Listing[0].Address == address }); i >= 0 {
			loops, measured = append(loops, candidates[i]), append(measured, cycles)
		}
	}
	ours, theirs := cyclesOf(b, loops, measured), askMCA(b, loops, "x86_64", model.CPU)
	for _, prefix := range []string{"tuned", "held"} {
		reportError(b, "lathe", prefix, loops, ours, measured)
		reportError(b, "llvm-mca", prefix, loops, theirs, measured)
	}
}

// BenchmarkAgainstMCA says how far each model is from llvm-mca's, on code for AVX2 or NEON.
func BenchmarkAgainstMCA(b *testing.B) {
	needsLinuxOnX86(b)
	compare := func(arch, program string, cpus ...string) {
		for _, cpu := range cpus {
			b.Run(cpu, func(b *testing.B) {
				_, loops := simpleLoops(b, program, cpu)
				theirs := askMCA(b, loops, arch, cpu)
				reportError(b, "apart", "", loops, cyclesOf(b, loops, theirs), theirs)
			})
		}
	}
	compare("x86_64", buildTimer(b, "-march=x86-64-v3"), "znver3", "znver4", "skylake-avx512", "icelake-server", "sapphirerapids")
	object := filepath.Join(b.TempDir(), "neon.o")
	testenv.Run(b, "clang-22", "--target=aarch64-linux-gnu", "-O2", "-fno-math-errno", "-c", "testdata/timed/kernels.c", "-o", object)
	compare("aarch64", object, "neoverse-n1", "neoverse-v2")
}
