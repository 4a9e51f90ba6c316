package ptxtest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/arch/ptx/emit"
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/spec"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/loopstats"
	"github.com/lathe-ir/lathe/mc"
)

func TestTablesAreFresh(t *testing.T) {
	t.Parallel()
	for name, want := range must(spec.Builtin()).GoSource("isa") {
		if got, _ := os.ReadFile(filepath.Join("..", "isa", name)); !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate in isa", name)
		}
	}
}

// Each instruction on registers alone must assemble, with a guard, for the oldest processor that is said to have it.
func TestEveryInstructionAssembles(t *testing.T) {
	t.Parallel()
	for cpu, version := range map[string]string{"sm_75": "7.3", "sm_80": "7.3", "sm_90": "7.8"} {
		features, _ := isa.Set.LookupCPU(cpu)
		features = features.With(isa.FeaturePTX70).With(isa.FeaturePTX73)
		printer := emit.Printer{Func: new(mir.Func)}
		for op := mc.FirstTargetOpcode; int(op) < len(isa.Set.Descs); op++ {
			described := isa.Set.Operands(op)
			if !features.HasAll(isa.Set.Needs(op)) || isa.Set.Desc(op).Predicate < 0 ||
				slices.ContainsFunc(described, func(o mc.OperandDesc) bool { return o.Kind != mc.Register }) {
				continue
			}
			inst := isa.Set.NewInst(op)
			for i, operand := range described {
				inst.Add(mc.RegOp(isa.Set.Members(operand.Class)[0], operand.Type).WithNumber(uint32(i)))
			}
			printer.Instruction(&inst, 0)
		}
		assemble(t, fmt.Sprintf(".version %s\n.target %s\n.address_size 64\n.entry all() {\n"+
			".reg .pred %%p<8>; .reg .b16 %%rs<8>; .reg .b32 %%r<8>; .reg .b64 %%rd<8>;\n%s}", version, cpu, printer.Text), cpu)
	}
}

func TestEveryProcessorAssembles(t *testing.T) {
	t.Parallel()
	for _, cpu := range isa.Set.CPUs {
		compile(t, triple+"define ptx_kernel void @empty() { ret void }", isa.Set.String(cpu.Name))
	}
}

// Each file says what its PTX must hold (WANT), hold just once (ONCE), or lack (SHUN).
func TestExpectedText(t *testing.T) {
	t.Parallel()
	for _, path := range must(filepath.Glob("testdata/*.ll")) {
		source := string(must(os.ReadFile(path)))
		ptx := compile(t, source, "sm_90")
		for _, check := range regexp.MustCompile(`; (WANT|ONCE|SHUN): (.*)`).FindAllStringSubmatch(source, -1) {
			n := strings.Count(ptx, check[2])
			if !map[string]bool{"WANT": n > 0, "ONCE": n == 1, "SHUN": n == 0}[check[1]] {
				t.Errorf("%s: %s, but it is there %d times:\n%s", path, check[0], n, ptx)
			}
		}
	}
}

// guards notes each guarded instruction, as the accessor that also gives x86's write masks reports it.
type guards struct{ found []string }

func (g *guards) Restart() { g.found = nil }

func (g *guards) Take(code *routine.Code, _, _ int) {
	for _, inst := range code.Insts {
		if guard, ok := inst.Predicate(); ok {
			g.found = append(g.found, fmt.Sprint(inst.Name(), " ", guard.Type(), " negated=", guard.Negated()))
		}
	}
}

func TestGuardsThroughTheCommonAccessor(t *testing.T) {
	got := new(guards)
	input := bridge.Input{Name: "guards.ll", Source: must(os.ReadFile("testdata/guards.ll"))}
	err := bridge.Compile(t.Context(), input, &lathe.Options{Jobs: 1, Optimize: lathe.OptimizeNever}, machine.Output{Sink: got})
	want := []string{"ST_B32 pred negated=false", "CALL pred negated=true", "ST_B8 pred negated=false", "ST_B16 pred negated=true"}
	if err != nil || !slices.Equal(got.found, want) {
		t.Errorf("got %q and %v, want %q", got.found, err, want)
	}
}

func TestLoopStatistics(t *testing.T) {
	const source = triple + `
@tile = internal addrspace(3) global [64 x double] undef
define ptx_kernel void @k(ptr %p, double %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %from = getelementptr float, ptr %p, i32 %i
  %x = load float, ptr %from
  %wide = fpext float %x to double
  %y = call double @llvm.fma.f64(double %wide, double %a, double %a)
  %to = getelementptr double, ptr addrspace(3) @tile, i32 %i
  %keep = fcmp ogt double %y, 0.0
  br i1 %keep, label %store, label %latch
store:
  store double %y, ptr addrspace(3) %to
  br label %latch
latch:
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 64
  br i1 %again, label %loop, label %done
done:
  ret void
}`
	report := must(loopstats.Analyze(t.Context(), "k.ll", []byte(source), loopstats.Options{Listing: true, Compile: lathe.Options{Optimize: lathe.OptimizeNever}}))
	l := report.Loops[0]
	if l.Loaded.BySpace != (loopstats.BySpace{Global: 4}) || l.Stored.BySpace != (loopstats.BySpace{Shared: 8}) || l.Min.Stored.Total != 0 ||
		l.Loaded.ByElement.F32 != 4 || l.FlopsByPrecision.F64 != 2 || len(l.Streams) != 2 || l.Streams[0].Stride != 4 || l.Streams[1].Stride != 8 {
		t.Errorf("got %+v", l)
	}
}

func TestCUDA(t *testing.T) {
	t.Parallel()
	var kernels []kernel
	for _, match := range regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`).FindAllSubmatch(must(os.ReadFile("testdata/language.cu")), -1) {
		kernels = append(kernels, kernel{name: string(match[1])})
	}
	clang := func(level string) string {
		return string(testenv.Run(t, "clang-22", "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "--cuda-feature=+ptx80",
			"-nocudainc", "-nocudalib", level, "-S", "-emit-llvm", "-o", "-", "testdata/language.cu"))
	}
	plain := clang("-O0")
	compareOnGPU(t, kernels, func() string { return compileWithLLC(t, plain) }, compile(t, plain, "sm_90"), compile(t, clang("-O2"), "sm_90"))
}

func TestRefusals(t *testing.T) {
	in := func(code string) string { return "define void @f(ptr %p, float %x) {\n" + code + "\nret void }" }
	for source, want := range map[string]string{
		in("%y = call float @llvm.exp.f32(float %x)"):                                       "needs __nv_expf, from NVIDIA's libdevice",
		in("%y = call i32 @llvm.nvvm.redux.sync.add(i32 1, i32 -1)"):                        "llvm.nvvm.redux.sync.add is not supported",
		in("call void @g()") + `declare void @g() "dontcall-error"="too wide"`:              "too wide",
		in(`fence syncscope("galaxy") acquire`):                                             `the scope "galaxy"`,
		in("%y = load fp128, ptr %p\nstore fp128 %y, ptr %p"):                               "fp128 is not supported",
		in("store i8 0, ptr addrspace(4) null"):                                             "not possible in const memory",
		in("store i8 0, ptr addrspace(9) null"):                                             "address space 9",
		in(`call void asm "mov $3;", "f"(float %x)`):                                        "names the operand $3",
		in(`call void asm "", "l"(float %x)`):                                               "does not suit",
		in(`call i32 asm "", "=r,=*m"(ptr elementtype(i32) %p)`):                            `the constraint "*m"`,
		"define i1 @f() { %c = fcmp olt x86_fp80 poison, undef\nret i1 %c }":                "x86_fp80 is not supported",
		"define ptx_kernel i32 @f() { ret i32 0 }":                                          "must return void",
		"@x = addrspace(3) global i32 1":                                                    "cannot be initialised",
		"@x = thread_local global i32 1":                                                    "thread-local",
		"@x = addrspace(1) global ptr addrspace(1) @x":                                      "leads back",
		"define void @f(<{i8, i32}> %s, ptr %p) { store <{i8, i32}> %s, ptr %p\nret void }": "cannot be passed",
	} {
		_, err := tryCompile(t, triple+source, "sm_75")
		if fault, ok := errors.AsType[*ir.Error](err); !ok || !strings.Contains(fault.Message, want) {
			t.Errorf("%s\ngot %v, want %q", source, err, want)
		}
	}
	if _, err := tryCompile(t, triple, "sm_20"); err == nil || !strings.Contains(err.Error(), "sm_75") {
		t.Errorf("an unknown processor gave %v", err)
	}
}

// shapes returns kernels of about n instructions, in each of which a pass could take quadratic time.
func shapes(n int) map[string]string {
	repeat := func(format string) string {
		var text strings.Builder
		for i := range n / 4 {
			text.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "+", strconv.Itoa(i+1)).Replace(format))
		}
		return text.String()
	}
	kernels := map[string]string{
		"phi": "switch i32 %x, label %end [" + repeat("i32 #, label %b# ") + "]\n" + repeat("b#: %v# = getelementptr i32, ptr %p, i64 #\nbr label %end\n") +
			"end: %r = phi ptr [%p, %entry]" + repeat(", [%v#, %b#]") + "\nstore i32 0, ptr %r",
		"loops": "br label %b0\nb0:" + repeat(`br label %l#
			l#: %i# = phi i32 [0, %b#], [%n#, %l#]  %v# = load i32, ptr %p  store i32 %v#, ptr %p
			%n# = add i32 %i#, %x  %c# = icmp ult i32 %n#, 999  br i1 %c#, label %l#, label %b+
			b+: `),
		"fields": fmt.Sprintf("%%a = alloca [%d x i32]\n", n) +
			repeat("%q# = getelementptr i32, ptr %a, i64 #\nstore i32 %x, ptr %q#\ncall void @take(ptr byval(i32) %q#)\n"),
		"chain": "%q0 = getelementptr i8, ptr %p, i64 0\n" + repeat("%q+ = getelementptr i8, ptr %q#, i64 3\nstore i8 0, ptr %q#\n"),
	}
	for name, code := range kernels {
		kernels[name] = triple + "declare void @take(ptr byval(i32))\ndefine ptx_kernel void @f(ptr %p, i32 %x) {\nentry: " + code + "\nret void }"
	}
	return kernels
}

func TestLongChainKeepsItsOffsets(t *testing.T) {
	t.Parallel()
	offsets := regexp.MustCompile(`st.global.b8 \[%rd\d+\+(\d+)\]`).FindAllStringSubmatch(compile(t, shapes(800)["chain"], "sm_90"), -1)
	for i, match := range offsets {
		if match[1] != strconv.Itoa(3*(i+1)) {
			t.Fatalf("store %d is at %s", i+1, match[1])
		}
	}
	if len(offsets) != 199 {
		t.Errorf("%d stores have an offset", len(offsets))
	}
}

// The time for an instruction should not grow with their number.
func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for name, source := range shapes(n) {
			b.Run(fmt.Sprint(name, n), func(b *testing.B) {
				for b.Loop() {
					if err := lathe.CompileSource(b.Context(), io.Discard, name, []byte(source), lathe.Options{}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/instruction")
			})
		}
	}
}
