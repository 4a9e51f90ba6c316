package loopstats_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

// TestEveryKindOfFile finds the same loop through jump tables, relocations, cold parts and a call of abort.
func TestEveryKindOfFile(t *testing.T) {
	needsLinuxOnX86(t)
	const name = "shapes::interpret(unsigned char const*, int, double)"
	for _, build := range []string{
		"gcc -O0 -c", "gcc -O0 -fno-pie -c", "gcc -O2 -g -c -ffunction-sections", "gcc -O2 -g -S", "gcc -O2 -gdwarf-4 -gz -fno-pie -no-pie",
		"gcc -O2 -s", "gcc -O2 -g -shared -fPIC -fno-plt", "gcc -Os -shared -fPIC -fcf-protection",
		"clang-22 -O0 -c", "clang-22 -O2 -g -c -ffunction-sections", "clang-22 -O2 -g -S -emit-llvm", "clang-22 -O2 -c -emit-llvm", "clang-22 -O2 -S -masm=intel",
		"aarch64-linux-gnu-gcc -O1 -g -fno-if-conversion -shared -fPIC", "clang-22 --target=aarch64-linux-gnu -O2 -g -c -ffunction-sections",
	} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words, path := strings.Fields(build), filepath.Join(t.TempDir(), "out")
			testenv.Run(t, words[0], append(words[1:], "-fno-exceptions", "testdata/program.cpp", "-o", path)...)
			report := analyze(t, path, loopstats.Options{Sort: loopstats.ByFlops})
			if len(report.Loops) == 0 || report.Incomplete != nil {
				t.Fatalf("the report is %+v", report)
			}
			loop, stripped := report.Loops[0], slices.Contains(words, "-s")
			if loop.Flops != 3 || loop.Incomplete != nil || slices.Contains(loop.Callees, "abort") {
				t.Errorf("the loop is %+v", loop)
			}
			if !slices.ContainsFunc(report.Loops, func(l *loopstats.Loop) bool { return l.Function == loop.Function && l.Calls == 1 }) {
				t.Error("the cold call is in no loop")
			}
			if got := loop.Function.Name; stripped && !strings.HasPrefix(got, "sub_") || !stripped && got != name {
				t.Errorf("the function is called %s", got)
			}
			if strings.Contains(build, " -g") && (filepath.Base(loop.File) != "program.cpp" || loop.Line != 8) {
				t.Errorf("the loop is at %s:%d", loop.File, loop.Line)
			}
		})
	}
}

func TestSourcePaths(t *testing.T) {
	needsLinuxOnX86(t)
	want, err := filepath.Abs("testdata/program.cpp")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "out")
	for _, build := range [][]string{{"gcc", "-gdwarf-3", "testdata/program.cpp"}, {"gcc", "-gdwarf-5", "testdata/program.cpp"}, {"clang-22", "-g", "-gdwarf64", want}} {
		testenv.Run(t, build[0], append(build[1:], "-O1", "-c", "-o", path)...)
		if loop := analyze(t, path, loopstats.Options{}).Loops[0]; loop.File != want || loop.Line != 8 {
			t.Errorf("%s: the loop is at %s:%d", build, loop.File, loop.Line)
		}
	}
}

func assemble(t testing.TB, source []byte) []byte {
	target, err := lathe.Target{}.MachineCode()
	var object bytes.Buffer
	if err == nil {
		err = target.Assemble(&object, "test.s", source, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return object.Bytes()
}

func TestAssemblyAsEditorsSaveIt(t *testing.T) {
	report, err := loopstats.Analyze(t.Context(), "<stdin>", []byte("\ufeff\t.text\r\nf:\taddsd (%rdi), %xmm0\r\n\tjmp f"), loopstats.Options{})
	if err != nil || loopsOf(t, report, "f")[0].Loaded.FP != 8 {
		t.Error(report, err)
	}
}

func TestRustNames(t *testing.T) {
	for symbol, want := range map[string]string{"_ZN4demo3sum17h0123456789abcdefE": "demo::sum", "_RNvCs1234_4demo3sum": "demo::sum"} {
		report, err := loopstats.Analyze(t.Context(), "a.s", []byte(".globl "+symbol+"\n"+symbol+": jmp "+symbol+"\n"), loopstats.Options{})
		if err != nil || len(report.Functions) != 1 || report.Functions[0].Name != want || report.Functions[0].Symbol != symbol {
			t.Errorf("%s gives %+v, %v", symbol, report, err)
		}
	}
}

// TestCompiledAndDecodedAgree compares the two ways in, which share nothing before the analysis.
func TestCompiledAndDecodedAgree(t *testing.T) {
	needsLinuxOnX86(t)
	source := testenv.Run(t, "clang-22", "-O2", "-march=x86-64-v3", "-ffast-math", "-fPIC", "-S", "-emit-llvm", kernels, "-o", "-")
	var object bytes.Buffer
	if err := lathe.CompileSource(t.Context(), &object, "kernels.ll", source, lathe.Options{}); err != nil {
		t.Fatal(err)
	}
	options := loopstats.Options{Innermost: true, Function: regexp.MustCompile("^[^m]|^mat|^mix")}
	compiled, err := loopstats.Analyze(t.Context(), "kernels.ll", source, options)
	decoded, otherErr := loopstats.Analyze(t.Context(), "kernels.o", object.Bytes(), options)
	if err != nil || otherErr != nil || len(compiled.Loops) < 14 || len(compiled.Loops) != len(decoded.Loops) {
		t.Fatal(compiled, err, decoded, otherErr)
	}
	summary := func(l *loopstats.Loop) [7]int32 {
		return [...]int32{l.Loaded.Total, l.Stored.Total, l.Loaded.FP, l.Stored.FP, l.Processed.FP, l.Processed.Control, l.Flops}
	}
	for i, loop := range compiled.Loops {
		if a, b := summary(loop), summary(decoded.Loops[i]); a != b {
			t.Errorf("%s %s: compiled %v, decoded %v", loop.Function.Name, loop.Label, a, b)
		}
	}
}

func TestSelectionIsTheSameForAnyJobs(t *testing.T) {
	var source strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		source.WriteString("1:\n" + strings.Repeat("addsd (%rdi), %xmm0\n", 1+random.IntN(30)) + "decq %rsi\njne 1b\nret\n")
	}
	object := assemble(t, []byte(source.String()))
	run := func(jobs, top int) *loopstats.Report {
		done := 0.0
		report, err := loopstats.Analyze(t.Context(), "many.o", object, loopstats.Options{
			Compile: lathe.Options{Jobs: jobs}, Sort: loopstats.ByFlops, Top: top, Listing: top > 0, Progress: func(share float64) { done = share },
		})
		if err != nil || report.Matched != 3000 || done < 0.999 {
			t.Fatal(err, done)
		}
		return report
	}
	addresses := func(loops []*loopstats.Loop) (list []uint64) {
		for _, loop := range loops {
			list = append(list, loop.Address)
		}
		return list
	}
	all, best := run(1, 0), run(4, 150)
	if all.Loops[0].Flops != 30 || !reflect.DeepEqual(addresses(all.Loops[:150]), addresses(best.Loops)) {
		t.Error("the best loops differ from the start of all the loops")
	}
	for _, loop := range best.Loops {
		checkListingAddsUp(t, loop)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := loopstats.Analyze(ctx, "many.o", object, loopstats.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled analysis gives %v", err)
	}
}

func TestRefusals(t *testing.T) {
	object := assemble(t, read(t, "testdata/rules/flow.s"))
	arm := slices.Clone(object)
	arm[18] = 243
	for want, data := range map[string][]byte{
		"only x86-64":         arm,
		"ELF file is damaged": object[:len(object)/2],
		"archive is damaged":  []byte("!<arch>\nshort"),
		"thin archive":        []byte("!<thin>\n"),
		"it is not LLVM IR":   []byte("MZ\x90\x00"),
		"input:2:1: error":    []byte(".text\nfrobnicate\n"),
	} {
		if _, err := loopstats.Analyze(t.Context(), "input", data, loopstats.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDamageIsNeverABug(t *testing.T) {
	t.Parallel()
	object, random := assemble(t, read(t, "testdata/rules/flow.s")), rand.New(rand.NewPCG(3, 4))
	for trial := range 120 {
		data := slices.Clone(object)
		for range 1 + trial%40 {
			data[4+random.IntN(len(data)-4)] = byte(random.Uint32())
		}
		survive(t, data)
	}
}
