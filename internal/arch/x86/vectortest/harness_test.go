package vectortest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// A level is a set of features, as llc and as GNU as spell it.
type level struct{ name, features, march string }

// isAArch64 tells the levels that run under QEMU from those of x86-64.
func (l level) isAArch64() bool { return strings.HasPrefix(l.name, "neon") }

func (l level) triple() string {
	if l.isAArch64() {
		return "aarch64-unknown-linux-gnu"
	}
	return "x86_64-pc-linux-gnu"
}

// tool returns the name of a GNU tool for the level.
func (l level) tool(name string) string {
	if l.isAArch64() {
		return "aarch64-linux-gnu-" + name
	}
	return name
}

var levels = []level{
	{"neon", "+neon", "armv8-a"},
	{"neon-fp16", "+fullfp16,+dotprod", "armv8.2-a+fp16+dotprod"},
	{"sse2", "+sse2", "generic64"},
	{"ssse3", "+ssse3", "generic64+ssse3"},
	{"sse4.2", "+sse4.2,+popcnt", "generic64+sse4.2+popcnt"},
	{"avx", "+avx,+popcnt", "generic64+avx+popcnt"},
	{"avx2", "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+popcnt", "generic64+avx2+fma+f16c+bmi+bmi2+lzcnt+popcnt"},
	{"avx512f", "+avx512f,+popcnt", "generic64+avx512f+fma+f16c+popcnt"},
	{"avx512", "+avx512vl,+avx512bw,+avx512dq,+avx512cd,+popcnt", "generic64+avx512vl+avx512bw+avx512dq+avx512cd+fma+f16c+popcnt"},
	{"vbmi2", "+avx512vl,+avx512dq,+avx512vbmi,+avx512vbmi2,+avx512bitalg,+avx512vpopcntdq,+popcnt",
		"generic64+avx512vl+avx512dq+avx512vbmi+avx512_vbmi2+avx512_bitalg+avx512_vpopcntdq+fma+f16c+popcnt"},
}

// requireHost skips the test unless this machine can run code with those features.
func requireHost(t *testing.T, features string) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the code runs only on x86-64 Linux")
	}
	info, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		t.Fatal(err)
	}
	flags := strings.Fields(string(info))
	inLinux := map[string]string{
		"sse3": "pni", "sse4.2": "sse4_2", "crc32": "sse4_2", "sha": "sha_ni", "pclmul": "pclmulqdq", "bmi": "bmi1", "lzcnt": "abm",
		"rdrnd": "rdrand", "avx512vbmi2": "avx512_vbmi2", "avx512bitalg": "avx512_bitalg", "avx512vpopcntdq": "avx512_vpopcntdq",
		"avx512vnni": "avx512_vnni", "avx512bf16": "avx512_bf16", "avx512fp16": "avx512_fp16", "avxvnni": "avx_vnni",
	}
	for name := range strings.SplitSeq(features, ",") {
		if !slices.Contains(flags, cmp.Or(inLinux[name[1:]], name[1:])) {
			t.Skipf("this processor lacks %s", name[1:])
		}
	}
}

// A shape is a vector type, or with no lanes its element.
type shape struct {
	lanes int
	elem  string
}

var elementSizes = map[string]struct{ bits, fraction int }{
	"half": {16, 10}, "bfloat": {16, 7}, "float": {32, 23}, "double": {64, 52}, "ptr": {64, 0},
}

func (s shape) String() string {
	if s.lanes == 0 {
		return s.elem
	}
	return fmt.Sprintf("<%d x %s>", s.lanes, s.elem)
}

func (s shape) bits() int {
	if bits, err := strconv.Atoi(s.elem[1:]); err == nil {
		return bits
	}
	return elementSizes[s.elem].bits
}

func (s shape) of(elem string) shape   { return shape{s.lanes, elem} }
func (s shape) ofWidth(bits int) shape { return s.of(fmt.Sprint("i", bits)) }
func (s shape) scalar() shape          { return shape{0, s.elem} }
func (s shape) totalBits() int         { return max(1, s.lanes) * s.bits() }
func (s shape) isFloat() bool          { return elementSizes[s.elem].fraction > 0 }

// data spells a struct data of compare.c.
func (s shape) data() string {
	return fmt.Sprintf("i32 %d, i32 %d, i32 %d, i32 %d", (s.totalBits()+7)/8, -s.totalBits()&7, min(8, (s.bits()+7)/8), elementSizes[s.elem].fraction)
}

// A probe is code that makes %r from %a, %b and %c, which were loaded from %pa, %pb and %pc. With no
// result it writes to %out itself. In the code, $T is the inputs' type, $E its element, $M its mask,
// $I its integer twin and $R the result's type.
type probe struct {
	in, out shape
	code    string
	// callee is a function $F that the other compiler's copy of the probe calls, as $G.
	callee string
}

func (p probe) text(number int, own, other string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\ndefine internal void @probe%d(ptr %%pa, ptr %%pb, ptr %%pc, ptr %%out) nounwind {\n", p.callee, number)
	for _, name := range "abc" {
		// The inputs end at the end of a page, so their size gives their alignment.
		size := (p.in.totalBits() + 7) / 8
		fmt.Fprintf(&b, "  %%%c = load $T, ptr %%p%[1]c, align %d\n", name, max(1, size&-size*(number%2)))
	}
	b.WriteString("  " + strings.ReplaceAll(p.code, "; ", "\n  ") + "\n")
	if strings.Contains(p.code, "%r =") && p.out.totalBits()%8 != 0 {
		fmt.Fprintf(&b, "  %%wide = sext $R %%r to %s\n  store %[1]s %%wide, ptr %%out, align 1\n", p.stored())
	} else if strings.Contains(p.code, "%r =") {
		b.WriteString("  store $R %r, ptr %out, align 1\n")
	}
	b.WriteString("  ret void\n}\n")
	return strings.NewReplacer("$T", p.in.String(), "$E", p.in.elem, "$M", p.in.ofWidth(1).String(),
		"$I", p.in.ofWidth(p.in.bits()).String(), "$R", p.out.String(),
		"$F", fmt.Sprint("@", own, number), "$G", fmt.Sprint("@", other, number)).Replace(b.String())
}

// stored returns the type in which the result reaches memory, which leaves no bit unspecified.
func (p probe) stored() shape {
	if p.out.totalBits()%8 != 0 {
		return p.out.ofWidth((p.out.bits() + 7) / 8 * 8)
	}
	return p.out
}

func moduleOf(probes []probe, own, other string) []byte {
	var b bytes.Buffer
	entries := make([]string, len(probes))
	for i, p := range probes {
		b.WriteString(p.text(i, own, other))
		entries[i] = fmt.Sprintf("%%probe {ptr @probe%d, %s, %s}", i, p.in.data(), p.stored().data())
	}
	return slices.Concat([]byte("%probe = type {ptr, i32, i32, i32, i32, i32, i32, i32, i32}\n"),
		declared(b.Bytes()), fmt.Appendf(nil, "@%s_probes = constant [%d x %%probe] [%s]\n@%[1]s_count = constant i32 %[2]d\n",
			own, len(probes), strings.Join(entries, ",\n")))
}

var intrinsicCall = regexp.MustCompile(`call (?:(?:nnan|nsz|reassoc) )*(.*) @(llvm\.[\w.]+)\((.*)\)`)
var argumentType = regexp.MustCompile(`(?:^|, )(<\d+ x \w+>|\w+) `)
var constantLanes = regexp.MustCompile(`> <.*?>`)

// declared gives each intrinsic in the text its own name and a declaration. LLVM renames them as it reads.
func declared(text []byte) []byte {
	var declarations []byte
	names := map[string]string{}
	text = intrinsicCall.ReplaceAllFunc(text, func(call []byte) []byte {
		match := intrinsicCall.FindSubmatch(call)
		var params []string
		for _, param := range argumentType.FindAllSubmatch(constantLanes.ReplaceAll(match[3], []byte("> x")), -1) {
			params = append(params, string(param[1]))
		}
		signature := fmt.Sprintf("%s @%s.v%%d(%s)", match[1], match[2], strings.Join(params, ", "))
		if names[signature] == "" {
			declarations = fmt.Appendf(declarations, "declare "+signature+"\n", len(names))
			names[signature] = fmt.Sprintf("%s.v%d(", match[2], len(names))
		}
		return bytes.Replace(call, append(slices.Clone(match[2]), '('), []byte(names[signature]), 1)
	})
	return append(declarations, text...)
}

func fullSweep() bool { return os.Getenv("LATHE_FULL_SWEEP") != "" }

// compareEverywhere runs about that many of the probes at each level, and different ones at each.
func compareEverywhere(t *testing.T, probes []probe, sample int) {
	for i, level := range levels {
		t.Run(level.name, func(t *testing.T) {
			t.Parallel()
			chosen := slices.Clone(probes)
			if level.isAArch64() {
				chosen = slices.DeleteFunc(chosen, func(p probe) bool {
					// llc stores the wrong bytes of three lanes that it has narrowed from 64 bits or more.
					return strings.Contains(p.code, "win64cc") || p.stored() == shape{3, "i8"} && p.in.bits() >= 64
				})
			} else {
				requireHost(t, level.features)
			}
			if strings.Contains(level.features, "avx512") { // llc crashes on a mask that is passed a lane at a time
				chosen = slices.DeleteFunc(chosen, func(p probe) bool {
					return p.callee != "" && p.in.elem == "i1" && (p.in.lanes&(p.in.lanes-1) != 0 || p.in.lanes > 64 || p.in.lanes == 1 || p.in.lanes == 64 && level.name == "avx512f")
				})
			}
			if !fullSweep() {
				rand.New(rand.NewPCG(1, uint64(i))).Shuffle(len(chosen), func(a, b int) { chosen[a], chosen[b] = chosen[b], chosen[a] })
				chosen = chosen[:min(sample, len(chosen))]
			}
			for batch := range slices.Chunk(chosen, 2000) {
				compare(t, level, batch)
			}
		})
	}
}

func write(t *testing.T, dir, name string, content []byte) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// compile makes an object through GNU as, which refuses any instruction that the level lacks.
func compile(t *testing.T, dir string, source []byte, level level) (string, error) {
	var out bytes.Buffer
	options := lathe.Options{Optimize: lathe.OptimizeNever, Target: lathe.Target{Triple: level.triple(), Features: level.features}, Format: lathe.Assembly, VerifyAllocation: true}
	if err := lathe.CompileSource(t.Context(), &out, "probes.ll", source, options); err != nil {
		return "", err
	}
	args := []string{write(t, dir, "tested.s", out.Bytes()), "-o", os.DevNull}
	if level.march != "" {
		args = append(args, "-march="+level.march)
	}
	testenv.Run(t, level.tool("as"), args...)
	out.Reset()
	options.Format = lathe.Object
	err := lathe.CompileSource(t.Context(), &out, "probes.ll", source, options)
	return write(t, dir, "tested.o", out.Bytes()), err
}

func compare(t *testing.T, level level, probes []probe) {
	dir := t.TempDir()
	tested, err := compile(t, dir, moduleOf(probes, "tested", "reference"), level)
	if err != nil {
		var stack []byte
		if bug := (*lathe.InternalError)(nil); errors.As(err, &bug) {
			stack = bug.Stack
		}
		number := 0
		if match := regexp.MustCompile(`probe(\d+)`).FindStringSubmatch(err.Error()); match != nil {
			number, _ = strconv.Atoi(match[1])
		}
		t.Fatalf("%v\n%s%s", err, probes[number].text(number, "f", "g"), stack)
	}
	reference, program := filepath.Join(dir, "reference.o"), filepath.Join(dir, "compare")
	features := level.features
	if strings.Contains(features, "avx512") && probes[0].callee == "" {
		features = "+avx2,+fma,+f16c" // llc has faults of its own with long masks, and only calls need it to use the same registers
	}
	source := write(t, dir, "reference.ll", moduleOf(probes, "reference", "tested"))
	if level.isAArch64() { // llc truncates vectors of three lanes wrongly there
		testenv.Run(t, "opt-22", "-passes=scalarizer", "-S", source, "-o", source)
	}
	testenv.Run(t, "llc-22", "-O0", "-fast-isel=false", "-global-isel=false", "-mtriple="+level.triple(), "-mattr="+features, "-relocation-model=pic", "-filetype=obj",
		source, "-o", reference)
	link, run := []string{"-O1", "testdata/compare.c", tested, reference, "-lm", "-o", program}, []string{program}
	if level.isAArch64() {
		link, run = append(link, "-static"), []string{"qemu-aarch64", program}
	}
	testenv.Run(t, level.tool("gcc"), link...)
	for line := range strings.Lines(string(testenv.Run(t, run[0], run[1:]...))) {
		first, report, _ := strings.Cut(line, "\t")
		number, _ := strconv.Atoi(first)
		t.Errorf("%s%s", probes[number].text(number, "f", "g"), strings.ReplaceAll(report, "\t", "\n"))
	}
}
