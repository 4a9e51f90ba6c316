package isa

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/mc"
)

func TestTablesAreFresh(t *testing.T) {
	description, err := spec.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	files, err := spec.GoSource(description)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is stale: run go generate ./internal/arch/x86/isa", name)
		}
	}
}

func TestMemoryForms(t *testing.T) {
	for _, test := range []struct {
		op      mc.Opcode
		operand int
		want    mc.Opcode
		align   uint8
	}{
		{ADD32rr, 2, ADD32rm, 0},
		{ADD32rr, 0, ADD32mr, 0},
		{ADD32rr, 1, 0, 0},
		{CMP64ri8, 0, CMP64mi8, 0},
		{SHL16rCL, 0, SHL16mCL, 0},
		{MOVZX32rr8, 1, MOVZX32rm8, 0},
		{MOVZX32rr8, 0, 0, 0},
		{MOV64ri32, 0, MOV64mi32, 0},
		{CVTSI642SDrr, 1, CVTSI642SDrm, 0},
		{ADDPSrr, 2, ADDPSrm, 16},
		{VADDPSrr, 2, VADDPSrm, 0},
		{VMOVAPSYrr, 0, VMOVAPSYmr, 32},
		// With memory, each of these means something else.
		{BT32rr, 0, 0, 0},
		{XCHG32rr, 1, 0, 0},
		{MOVSDrr, 2, 0, 0},
		{INSERTPSrri, 2, 0, 0},
	} {
		if got, _ := Set.Desc(test.op).MemoryForm(test.operand); got.Opcode != test.want || got.Align != test.align {
			t.Errorf("operand %d of %s folds to %q, aligned to %d", test.operand, Set.Name(test.op), Set.Name(got.Opcode), got.Align)
		}
	}
}

func TestClassesMapUnitsToRegisters(t *testing.T) {
	if Set.Class(GR32).Reg(0) != EAX || Set.Class(GR8).Reg(0) != AL || Set.Class(GR8).Reg(4) != SPL || Set.Class(VR256).Reg(31) != YMM15 {
		t.Error("a class has the wrong register in a unit")
	}
	if order := Set.AllocationOrder(GR8); len(order) != 15 || Set.Class(GR8).Units.Has(Set.Reg(RSP).Unit) {
		t.Errorf("GR8 allocates %v", order)
	}
	if divide := Set.Implicit(DIV64r); divide.UseUnits != 0b101 || divide.DefUnits != 0b101 || !Set.Desc(DIV64r).Is(mc.WritesFlags) {
		t.Errorf("div touches %+v", divide)
	}
}

func TestProcessorsHaveClangsFeatures(t *testing.T) {
	refusal, _ := exec.CommandContext(t.Context(), testenv.Tool(t, "clang-22"), "--target=x86_64-linux", "-march=none", "-E", "-xc", os.DevNull).CombinedOutput()
	_, list, _ := strings.Cut(string(refusal), "values are: ")
	list, _, _ = strings.Cut(list, "\n")
	for name := range strings.SplitSeq(list, ", ") {
		if _, ok := Set.LookupCPU(name); !ok {
			t.Errorf("there is no processor %q", name)
		}
	}
	for _, name := range []string{"x86-64", "x86-64-v3", "bdver2", "znver5", "diamondrapids"} {
		have, _ := Set.LookupCPU(name)
		module := testenv.Run(t, "clang-22", "--target=x86_64-linux", "-march="+name, "-S", "-emit-llvm", "-o", "-", "testdata/empty.c")
		_, list, _ := strings.Cut(string(module), `"target-features"="`)
		list, _, _ = strings.Cut(list, `"`)
		for feature := range strings.SplitSeq(list, ",") {
			if f, ok := Set.LookupFeature(feature[1:]); !ok || have.Has(f) != (feature[0] == '+') {
				t.Errorf("%s disagrees with clang about %s", name, feature)
			}
		}
	}
}

func TestDisablingAFeatureDisablesWhatNeedsIt(t *testing.T) {
	v3, _ := Set.LookupCPU("x86-64-v3")
	without := Set.Disable(v3, FeatureSSE41)
	if !v3.Has(FeatureFMA) || without.Has(FeatureFMA) || without.Has(FeatureAVX) || !without.Has(FeatureSSSE3) || !without.Has(FeatureBMI2) {
		t.Errorf("without SSE4.1, x86-64-v3 has %x", without)
	}
}
