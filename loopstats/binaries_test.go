package loopstats_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/loopstats"
)

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSeparateDebugFiles(t *testing.T) {
	needsLinuxOnX86(t)
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	testenv.Run(t, "gcc", "-O1", "-g", "-shared", "-fPIC", "-fvisibility=hidden", "-Wl,--build-id=0xabcdef01", "testdata/arms.c", "-o", at("whole"))
	testenv.Run(t, "objcopy", "--only-keep-debug", "--compress-debug-sections", at("whole"), at("arms.debug"))
	testenv.Run(t, "objcopy", "--strip-all", at("whole"), at("by-id"))
	testenv.Run(t, "objcopy", "--strip-all", "--add-gnu-debuglink="+at("arms.debug"), at("whole"), at("by-link"))
	debug := string(read(t, at("arms.debug")))
	write(t, at("root/.build-id/ab/cdef01.debug"), debug)
	check := func(name, root string, found bool) {
		t.Helper()
		loop := analyze(t, at(name), loopstats.Options{DebugDirectories: []string{at(root)}}).Loops[0]
		if (loop.Function.Name == "one_if_else" && loop.Line == 6) != found {
			t.Errorf("%s under %s: the loop is in %s at line %d", name, root, loop.Function.Name, loop.Line)
		}
	}
	check("by-id", "root", true)
	check("by-id", "empty", false)
	check("by-link", "empty", true)
	write(t, at("arms.debug"), debug+"another build")
	check("by-link", "empty", false)
}

func TestStrippedGo(t *testing.T) {
	for _, mode := range []string{"exe", "pie"} {
		report := analyze(t, buildGo(t, goProgram, "-buildmode="+mode, "-ldflags=-s -w"), loopstats.Options{Function: regexp.MustCompile(`^main\.`)})
		if len(report.Loops) != 1 || report.Loops[0].Function.Name != "main.gather" || report.Loops[0].Line != 5 || filepath.Base(report.Loops[0].File) != "main.go" {
			t.Errorf("%s: the loops are %+v", mode, report.Loops)
		}
	}
}

func TestInlinedLoopIsAtTheUsersLine(t *testing.T) {
	needsLinuxOnX86(t)
	dir := t.TempDir()
	source := write(t, filepath.Join(dir, "user.cpp"), `#include <numeric>
static inline double sum(const double *a, long n) {
	return std::accumulate(a, a + n, 0.0);
}
double mean(const double *a, long n) { return sum(a, n) / n; }
`)
	for _, build := range []string{"gcc -g -c", "gcc -gdwarf-4 -shared", "clang-22 -g -c -ffunction-sections", "clang-22 -g -S -emit-llvm"} {
		words, path := strings.Fields(build), filepath.Join(dir, "out")
		testenv.Run(t, words[0], append(words[1:], "-O1", source, "-o", path)...)
		if loop := analyze(t, path, loopstats.Options{}).Loops[0]; loop.File != source || loop.Line != 3 || !strings.Contains(loop.InlinedFile, "numeric") {
			t.Errorf("%s: the loop is at %s:%d, from %s", build, loop.File, loop.Line, loop.InlinedFile)
		}
	}
}

func TestAddressPicksTheInnermostLoop(t *testing.T) {
	const source = "f: movl $9, %ecx\n1: decl %ecx\njne 1b\ndecl %edx\njne f\nret"
	for address, depths := range map[string]string{"0": "1", "0x4": "1", "5": "2", "0X8": "2", "b": "1", "d": ""} {
		report, err := loopstats.Analyze(t.Context(), "a.s", []byte(source), loopstats.Options{Address: address})
		got := ""
		for _, loop := range report.Loops {
			got += fmt.Sprint(loop.Depth)
		}
		if err != nil || got != depths {
			t.Errorf("%s picks loops of depths %q, want %q: %v", address, got, depths, err)
		}
	}
}

func hottest(t *testing.T, path string, profile []byte) *loopstats.Loop {
	t.Helper()
	parsed, err := loopstats.ParseProfile(profile)
	if err != nil {
		t.Fatal(err)
	}
	return analyze(t, path, loopstats.Options{Profile: parsed, Sort: loopstats.BySamples, Top: 1}).Loops[0]
}

func TestPerfScript(t *testing.T) {
	needsLinuxOnX86(t)
	dir := t.TempDir()
	path := filepath.Join(dir, "libdemo.so")
	testenv.Run(t, "gcc", "-shared", "-nostdlib", "-o", path, write(t, filepath.Join(dir, "demo.s"), `
.globl cold, _ZN4demo3hotEi
.type cold, @function; .type _ZN4demo3hotEi, @function
cold: decl %edi; jne cold; ret
.size cold, .-cold
_ZN4demo3hotEi: decl %edi; jne _ZN4demo3hotEi; ret
.size _ZN4demo3hotEi, .-_ZN4demo3hotEi
`))
	cold := analyze(t, path, loopstats.Options{}).Loops[0].Address
	// In each, three quarters of the weight is in the second loop.
	for name, script := range map[string]string{
		"plain":   "  my prog  7 [001] 1.5:  300 cpu-clock:ppp:  7f00HOT demo::hot+0x2 (/opt/libdemo.so)\n  my prog 7 [001] 1.6:  100 cycles:u:  7f00HOT other+0x2 (/opt/libc.so)\n",
		"chains":  "p 7 1.5: 3 cycles:P: \n\t HOT demo::hot+0x2 (/opt/libdemo.so)\n\t COLD cold+0x0 (/opt/libdemo.so)\n\np 7 1.6: 1 cycles:P: \n\t COLD cold+0x0 (/opt/libdemo.so)\n\n",
		"renamed": "\ufeffp 7 1.5: 3 cycles:  7f00HOT [unknown] (/opt/old.so)\r\np 7 1.6: 1 cycles:  7f00COLD cold+0x0 (/opt/old.so)\r\n",
		"mapped": "p 7 1.4: PERF_RECORD_MMAP2 7/7: [0x7f000000(0x9000) @ 0 fe:00 9 1]: r-xp /opt/libdemo.so\n" +
			"p 7 1.5: 3 cycles:  7f00HOT [unknown] (/opt/libdemo.so)\np 7 1.6: 1 cycles:  ffffffff81000000 idle+0x0 ([kernel.kallsyms])\n",
		"fields": "7f00HOT _ZN4demo3hotEi+0x2\n7f00HOT _ZN4demo3hotEi+0x2\n7f00HOT _ZN4demo3hotEi+0x2\n7f00COLD cold+0x0\n",
	} {
		script = strings.NewReplacer("HOT", fmt.Sprintf("%04x", cold+7), "COLD", fmt.Sprintf("%04x", cold)).Replace(script)
		if loop := hottest(t, path, []byte(script)); loop.Function.Name != "demo::hot(int)" || math.Abs(float64(loop.SampleShare)-0.75) > 1e-6 {
			t.Errorf("%s: %s has %v of the samples", name, loop.Function.Name, loop.SampleShare)
		}
	}
	for want, data := range map[string]string{"perf script": "PERFILE2....", "no samples": "hello\n", "EOF": "\x1f\x8b\x08"} {
		if _, err := loopstats.ParseProfile([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGoProfile(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("it runs a program for x86-64 Linux")
	}
	path := buildGo(t, `package main

import ("os"; "runtime/pprof")

func main() {
	pprof.StartCPUProfile(os.Stdout)
	x := uint64(len(os.Args))
	for i := uint64(0); i < 1e8; i++ { x = x*x + i }
	pprof.StopCPUProfile()
	if x == 0 { println() }
}
`, "-buildmode=pie")
	if loop := hottest(t, path, testenv.Run(t, path)); loop.Function.Name != "main.main" || loop.Line != 8 || loop.SampleShare < 0.5 {
		t.Errorf("the hottest loop is %s:%d, with %v", loop.Function.Name, loop.Line, loop.SampleShare)
	}
}

func TestCompareIsForEachElement(t *testing.T) {
	const scalar, vector = "1: addss (%rdi), %xmm0\naddq $4, %rdi\ndecq %rcx\njne 1b\n", "1: addps (%rdi), %xmm0\naddq $16, %rdi\ndecq %rcx\njne 1b\n"
	const fill = "1: movl %eax, (%rsi)\nincl %eax\naddq $4, %rsi\ndecq %rdx\njne 1b\n"
	report := func(source string) *loopstats.Report {
		r, err := loopstats.Analyze(t.Context(), "a.s", []byte(source), loopstats.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	var got []string
	for _, p := range loopstats.Compare(report("f: "+scalar+fill+"ret\ngone: jmp gone"), report("f.isra.0: "+fill+scalar+vector+"ret")).Pairs {
		got = append(got, fmt.Sprint(p.Function, " ", p.Old != nil, " ", p.New != nil, " ", p.Speedup))
	}
	if want := "f.isra.0 true true 1; f.isra.0 false true 0; f.isra.0 true true 4; gone true false 0"; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
