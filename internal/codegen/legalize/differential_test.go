package legalize_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/vector"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// bareTarget selects nothing that is optional, so that every generic expansion runs.
func bareTarget() *legalize.Target {
	return &legalize.Target{
		SelectsIntrinsic: func(*ir.Function) bool { return false },
		SelectsOperation: func(*ir.Instruction) bool { return false },
		Library:          true,
		LacksHalves:      true,
		Vectors:          vector.Target{},
	}
}

// TestAgainstLLC runs each probe as llc compiles it, as llc compiles it after the legaliser, and as Lathe compiles it.
func TestAgainstLLC(t *testing.T) {
	requireX86Linux(t)
	suites := map[string]func(*suite){
		"integers": integerProbes, "division": divisionProbes, "intrinsics": integerIntrinsicProbes,
		"floats": floatProbes, "strict": strictProbes, "memory": memoryProbes, "calls": callProbes, "builtins": builtinProbes,
		"selection": selectionProbes,
	}
	driver := filepath.Join(t.TempDir(), "compare.o")
	testenv.Run(t, "gcc", "-O2", "-c", "testdata/compare.c", "-o", driver)
	for name, fill := range suites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSuite()
			fill(s)
			want := compileWithLLC(t, s.module("want", "got"))
			source := s.module("got", "want")
			if name != "strict" && name != "calls" && name != "selection" { // llc would optimise the first, and cannot spell the parts of the second
				t.Run("bare", func(t *testing.T) { s.compare(t, driver, want, compileWithLLC(t, legalizeToText(t, source))) })
			}
			for cpu, flag := range map[string]string{"x86-64": "sse2", "x86-64-v3": "avx2"} {
				t.Run(cpu, func(t *testing.T) {
					if info, _ := os.ReadFile("/proc/cpuinfo"); !bytes.Contains(info, []byte(flag)) {
						t.Skip("this processor has no", flag)
					}
					s.compare(t, driver, want, compileWithLathe(t, source, cpu))
				})
			}
		})
	}
}

// TestPrograms runs the programs in testdata/run, which check themselves.
func TestPrograms(t *testing.T) {
	requireX86Linux(t)
	paths, _ := filepath.Glob("testdata/run/*.ll")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if out, err := linkAndRun(t, compileWithLathe(t, string(source), "x86-64")); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func requireX86Linux(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the code runs only on x86-64 Linux")
	}
}

func compileWithLathe(t *testing.T, source, cpu string) string {
	var object bytes.Buffer
	options := lathe.Options{Optimize: lathe.OptimizeNever, Target: lathe.Target{CPU: cpu}, VerifyAllocation: true}
	if err := lathe.CompileSource(t.Context(), &object, "probes.ll", []byte(source), options); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "probes.o", object.Bytes())
}

func linkAndRun(t *testing.T, objects ...string) ([]byte, error) {
	program := filepath.Join(t.TempDir(), "program")
	testenv.Run(t, "gcc", append(objects, "-o", program, "-lm", "-latomic")...)
	return exec.CommandContext(t.Context(), program).CombinedOutput()
}

func writeFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func compileWithLLC(t *testing.T, source string) string {
	path := writeFile(t, "probes.ll", []byte(source))
	testenv.Run(t, "llc-22", "-O0", "-fast-isel=false", "-relocation-model=pic", "-filetype=obj", path, "-o", path+".o")
	return path + ".o"
}

func (s *suite) compare(t *testing.T, objects ...string) {
	out, err := linkAndRun(t, objects...)
	if err != nil || string(out) != fmt.Sprintf("ran %d\n", len(s.probes)) {
		t.Errorf("the results differ from llc's (%v):\n%s", err, out)
	}
	t.Logf("%d probes", len(s.probes))
}

// legalizeToText legalises a module, checks that it is legal, and spells the internal intrinsics as ordinary IR.
func legalizeToText(t *testing.T, source string) string {
	m, err := text.Parse("probes.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	var l legalize.Legalizer
	target := bareTarget()
	for _, f := range m.Functions() {
		if f.IsDeclaration() {
			continue
		}
		body := new(ir.Body)
		body.CopyFrom(f.Body())
		if err := l.Run(body, target); err != nil {
			t.Fatal(err)
		}
		insts := slices.Collect(body.Instructions())
		for _, inst := range insts {
			checkLegal(t, inst)
		}
		for _, inst := range insts {
			spellInternal(inst)
		}
		f.SetBody(body)
	}
	return m.String()
}

func isLegalScalar(t *ir.Type) bool {
	return !t.IsAggregate() && (!t.IsInt() || slices.Contains([]int{1, 8, 16, 32, 64}, t.Bits()))
}

// checkLegal states the package's promise again, for the bare target.
func checkLegal(t *testing.T, inst *ir.Instruction) {
	op, internal := inst.Opcode(), legalize.InternalCall(&inst.Value)
	legal := isLegalScalar(inst.Type()) || op == ir.OpCall || op == ir.OpCmpXchg
	computes := op.IsBinary() && (op < ir.OpAnd || op > ir.OpXor) || op >= ir.OpFPTrunc && op <= ir.OpIntToPtr ||
		op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpFNeg || op == ir.OpSwitch
	for i := range inst.NumOperands() {
		v := inst.Operand(i)
		legal = legal && (isLegalScalar(v.Type()) || internal == legalize.ReadPart || legalize.InternalCall(v) == legalize.JoinParts)
		legal = legal && (!computes || !slices.Contains([]*ir.Type{ir.I1, ir.Half, ir.BFloat, ir.FP128}, v.Type()))
	}
	legal = legal && !slices.Contains([]ir.Opcode{ir.OpFRem, ir.OpUIToFP, ir.OpFPToUI, ir.OpAtomicRMW}, op)
	if !legal || inst.Intrinsic() != ir.NotIntrinsic && internal == legalize.NotInternal {
		t.Errorf("@%s keeps %s", inst.Body().Function().Name(), inst)
	}
}

// spellInternal handles the parts of an i128, and of a struct of legal types.
func spellInternal(inst *ir.Instruction) {
	var b ir.Builder
	b.SetInsertBefore(inst)
	pair := func(i int) *ir.Value {
		return b.Or(b.ZExt(inst.Arg(i), ir.I128), b.Shl(b.ZExt(inst.Arg(i+1), ir.I128), b.Int(ir.I128, 64)))
	}
	var v *ir.Value
	switch legalize.InternalCall(&inst.Value) {
	case legalize.ReadPart:
		index, _ := inst.Arg(1).IntValue()
		if whole := inst.Arg(0); whole.Type().IsStruct() {
			v = b.ExtractValue(whole, int32(index))
		} else {
			v = b.Trunc(b.LShr(whole, b.Int(ir.I128, 64*index)), ir.I64)
		}
	case legalize.JoinParts:
		v = pair(0)
	case legalize.AddPair:
		v = b.Add(pair(0), pair(2))
	case legalize.SubPair:
		v = b.Sub(pair(0), pair(2))
	case legalize.UMulWide:
		v = b.Mul(b.ZExt(inst.Arg(0), ir.I128), b.ZExt(inst.Arg(1), ir.I128))
	case legalize.SMulWide:
		v = b.Mul(b.SExt(inst.Arg(0), ir.I128), b.SExt(inst.Arg(1), ir.I128))
	default:
		return
	}
	inst.ReplaceAllUsesWith(v)
	inst.Erase()
}
