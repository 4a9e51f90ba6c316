package random

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"syscall"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
)

var (
	firstSeed = flag.Int("first", 1, "the first seed")
	seedCount = flag.Int("seeds", 4, "how many programs to try")
	testCount = flag.Int("tests", 15, "how many tests each program has")
)

// rounds is how many inputs each test is given.
const rounds = 8

// processors returns those for a seed whose code this machine runs. The last is between two levels.
func processors(seed int) []string {
	return slices.DeleteFunc([]string{"x86-64", "x86-64-v2", "x86-64-v3", [...]string{"sandybridge", "core2"}[seed/4%2]}, func(cpu string) bool {
		features, _ := isa.Set.LookupCPU(cpu)
		return len(subtarget.HostLacks(features)) > 0
	})
}

// A system is what programs are made for, and how they are built and run.
type system struct {
	triple, conventions string
	// noVariadics is for where llc's va_arg instruction does not follow the ABI.
	noVariadics bool
	floats      []*ir.Type
	processors  func(seed int) []string
	// cc compiles the driver.
	cc       string
	llcFlags []string
	// withDriver returns how to make programs that have it.
	withDriver func(t *testing.T, driver string) linker
}

// A linker makes a program at path, and returns a command that runs it.
type linker func(t testing.TB, path string, objects ...string) *exec.Cmd

// onLinux links with the command cc. The emulator may be empty.
func onLinux(emulator string, cc ...string) func(*testing.T, string) linker {
	return func(_ *testing.T, driver string) linker {
		return func(t testing.TB, path string, objects ...string) *exec.Cmd {
			testenv.Run(t, cc[0], slices.Concat(cc[1:], objects, []string{driver, "-lm", "-latomic", "-o", path})...)
			if emulator != "" {
				return exec.CommandContext(t.Context(), testenv.Tool(t, emulator), path)
			}
			return exec.CommandContext(t.Context(), path)
		}
	}
}

// A trial builds and runs one program in several ways.
type trial struct {
	*testing.T
	program
	*system
	link   linker
	folder string
	input  []byte
}

func TestProgramsAgreeWithLLC(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are for x86-64 Linux")
	}
	compareSeeds(t, amd64())
}

func amd64() *system {
	return &system{
		triple: "x86_64-unknown-linux-gnu", conventions: "fastcc tailcc win64cc coldcc preserve_mostcc preserve_allcc preserve_nonecc",
		floats: floatTypes(), processors: processors, cc: "gcc", llcFlags: []string{"-x86-use-vzeroupper=false"}, withDriver: onLinux("", "gcc"),
	}
}

func TestAArch64ProgramsAgreeWithLLC(t *testing.T) { compareSeeds(t, arm64()) }

func TestMacOSProgramsAgreeWithLLC(t *testing.T) {
	s := arm64()
	s.triple, s.noVariadics = "arm64-apple-macosx13.0.0", false
	s.withDriver = func(t *testing.T, driver string) linker { return testenv.NewMacOS(t, driver).Command }
	compareSeeds(t, s)
}

func arm64() *system {
	const cc = "aarch64-linux-gnu-gcc"
	return &system{
		// llc refuses coldcc, and its own calls with tailcc crash.
		triple: "aarch64-unknown-linux-gnu", conventions: "fastcc preserve_mostcc",
		floats:     slices.DeleteFunc(floatTypes(), func(t *ir.Type) bool { return t == ir.X86FP80 || t == ir.BFloat }), // llc rounds vectors of bfloat wrongly
		processors: func(seed int) []string { return []string{"generic", "neoverse-n1", "apple-m2"}[seed%3:][:1] },
		cc:         cc, noVariadics: true, llcFlags: []string{"-global-isel=false"}, withDriver: onLinux("qemu-aarch64", cc, "-static"),
	}
}

func compareSeeds(t *testing.T, s *system) {
	driver := filepath.Join(t.TempDir(), "driver.o")
	testenv.Run(t, s.cc, "-O1", "-c", fmt.Sprint("-DROUNDS=", rounds), fmt.Sprint("-DINPUT_SIZE=", inputSize), "testdata/driver.c", "-o", driver)
	link := s.withDriver(t, driver)
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			tr := &trial{T: t, program: newProgram(s, uint64(seed), *testCount), system: s, folder: t.ArtifactDir(), link: link}
			for r := rand.New(rand.NewPCG(uint64(seed), 0)); len(tr.input) < rounds*inputSize; {
				tr.input = append(tr.input, randomInput(r)...)
			}
			tr.write("input", tr.input)
			cpus := s.processors(seed)
			tr.compareAll(cpus, cpus[seed%len(cpus)])
		})
	}
}

// compareAll runs Lathe's code for each processor. For llc's processor, it also runs each module with llc's other.
func (t *trial) compareAll(cpus []string, llcCPU string) {
	theirs := t.byLLC(llcCPU)
	want := t.run("llc", theirs[:]...)
	reported := map[*test]bool{}
	check := func(name string, objects ...string) {
		got, at := t.run(name, objects...), 0
		for _, test := range t.program {
			for round := range rounds {
				end := at + 1 + test.size
				if difference := test.difference(got[at:end], want[at:end]); difference != "" && !reported[test] {
					reported[test] = true
					t.Errorf("%s, against llc's %s: %s on input %d: %s", name, llcCPU, test.name, round, difference)
				}
				at = end
			}
		}
	}
	for _, cpu := range cpus {
		for _, optnone := range []bool{false, true} {
			name := cpu
			if optnone {
				name += "-optnone"
			}
			ours := [2]string{t.byLathe(0, name, cpu, optnone), t.byLathe(1, name, cpu, optnone)}
			check(name, ours[:]...)
			if cpu == llcCPU {
				check(name+"-calling-llc", ours[0], theirs[1])
				check(name+"-called-by-llc", theirs[0], ours[1])
			}
		}
	}
}

func (t *trial) write(name string, content []byte) string {
	path := filepath.Join(t.folder, name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// byLLC returns llc's objects. It first drops from the program the few tests on which llc crashes or hangs.
func (t *trial) byLLC(cpu string) (objects [2]string) {
	seconds := fmt.Sprint(2 + len(t.program)/8)
	for module := 0; module < len(objects); module++ {
		objects[module] = filepath.Join(t.folder, fmt.Sprint("llc", module, ".o"))
		// A guaranteed tail call of llc's may overwrite its own arguments.
		text := bytes.ReplaceAll(t.module(module, false), []byte("tail call tailcc"), []byte("call tailcc"))
		t.write(fmt.Sprint(module, ".ll"), t.module(module, false))
		args := append([]string{
			"-c", `ulimit -c 0; ulimit -St $0; exec "$@"`, seconds, testenv.Tool(t, "llc-22"), "-O0", "-fast-isel=false", "-disable-symbolication",
			"-mtriple=" + t.triple, "-mcpu=" + cpu, "-relocation-model=pic", "-filetype=obj", t.write("for-llc.ll", text), "-o", objects[module],
		}, t.llcFlags...)
		report, err := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"), args...).CombinedOutput()
		if err == nil {
			continue
		}
		culprit := regexp.MustCompile(`on function '(@\w+)`).FindSubmatch(report)
		if culprit == nil || len(t.program) <= *testCount/2 {
			t.Fatalf("llc: %v\n%s", err, report)
		}
		reason, _, _ := bytes.Cut(report, []byte("\n"))
		t.Logf("llc fails on %s: %v: %.90s", culprit[1], err, reason)
		t.write(fmt.Sprintf("dropped-%s.ll", culprit[1][1:]), t.module(module, false))
		t.program, module = slices.DeleteFunc(t.program, func(test *test) bool { return test.name == string(culprit[1]) }), -1
	}
	return objects
}

func (t *trial) byLathe(module int, name, cpu string, optnone bool) string {
	var object bytes.Buffer
	options := lathe.Options{Target: lathe.Target{Triple: t.triple, CPU: cpu}, VerifyAllocation: true, Jobs: 1}
	if err := lathe.CompileSource(t.Context(), &object, fmt.Sprint(module, ".ll"), t.module(module, optnone), options); err != nil {
		t.Fatalf("for %s: %v", name, err)
	}
	return t.write(fmt.Sprint(name, ".", module, ".o"), object.Bytes())
}

func (t *trial) run(name string, objects ...string) []byte {
	program := t.link(t, filepath.Join(t.folder, name), objects...)
	program.Stdin = bytes.NewReader(t.input)
	var complaints bytes.Buffer
	program.Stderr = &complaints
	output, err := program.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, &complaints)
	}
	return output
}

// difference describes the first place that differs between two outcomes, each a signal and the memory.
func (t *test) difference(got, want []byte) string {
	if signal := syscall.Signal(want[0]); got[0] != want[0] || signal != 0 && signal != syscall.SIGILL && signal != syscall.SIGTRAP {
		return fmt.Sprintf("got signal %d, want %d", got[0], want[0])
	}
	if bytes.Equal(got, want) {
		return ""
	}
	inputs := len(inputPlaces())
	for _, p := range slices.Concat(t.places[inputs:], t.places[:inputs]) { // a note says more than a region
		for i, size := 0, sizeOf(p.element); i < p.count; i++ {
			at := 1 + p.offset + i*size
			if x, y := spelling(p.element, got[at:at+size]), spelling(p.element, want[at:at+size]); x != y {
				return fmt.Sprintf("element %d of %.60s is %s, want %s", i, p.source, x, y)
			}
		}
	}
	return ""
}

// spelling gives the bits of an element, the same for all NaNs.
func spelling(t *ir.Type, raw []byte) string {
	raw = slices.Clone(raw[:width(t)/8])
	slices.Reverse(raw)
	bits := new(big.Int).SetBytes(raw)
	if t.IsFloat() {
		low, high := ir.ConstFloat(t, math.Inf(1)).AsConstant().FloatBits()
		infinity := ir.ConstWords(ir.I128, []uint64{low, high}).AsConstant().BigUint()
		if new(big.Int).SetBit(bits, t.Bits()-1, 0).Cmp(infinity) > 0 {
			return "NaN"
		}
	}
	return fmt.Sprintf("%#x", bits)
}
