package spec_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/decode"
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/sample"
	"github.com/lathe-ir/lathe/internal/arch/x86/spec"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// extend loads lanes.td, and then text as the file mine.td.
func extend(text string) (*tdgen.Description, error) {
	return spec.Extend(&isa.Set, tablegen.Dirs("testdata"),
		tablegen.Source{Name: "first.td", Text: `include "lanes.td"`}, tablegen.Source{Name: "mine.td", Text: text})
}

func mustExtend(t *testing.T, text string) *tdgen.Description {
	t.Helper()
	d, err := extend(text)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// errorLines returns the first line of each mistake.
func errorLines(err error) []string {
	return slices.DeleteFunc(strings.Split(fmt.Sprint(err), "\n"), func(line string) bool { return !strings.Contains(line, ": error: ") })
}

func TestMistakesAreExplainedAtTheirLine(t *testing.T) {
	data, err := os.ReadFile("testdata/mistakes.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, paragraph := range strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:] {
		parts := strings.Split(paragraph, "\n= ")
		_, err := extend(parts[0])
		place := fmt.Sprintf("mine.td:%d:", strings.Count(parts[0], "\n")+1)
		lines := errorLines(err)
		explained := len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, place) })
		if !explained || slices.ContainsFunc(parts[1:], func(part string) bool { return !strings.Contains(err.Error(), part) }) {
			t.Errorf("for\n%s\ngot\n%v", paragraph, err)
		}
	}
}

func TestAllMistakesAreReportedTogether(t *testing.T) {
	_, err := extend(`def A : LanesOp<0xD3, MRMSrcReg, Lanes>;
		def B : LanesOp<0xD2, MRMSrcReg, Lanes>, EVEX_4V;
		def : Pat<(v32i32 (or Lanes:$a, Lanes:$b)), (A $a)>;`)
	if lines := errorLines(err); len(lines) != 3 {
		t.Errorf("got %d mistakes, want 3:\n%v", len(lines), err)
	}
}

func TestExtensionIsLayeredOverTheBuiltInSet(t *testing.T) {
	before := fmt.Sprint(isa.Set)
	set := mustExtend(t, "").Set
	if fmt.Sprint(isa.Set) != before || set.Name(isa.ADD32rr) != "ADD32rr" || set.RegName(isa.RAX) != "rax" {
		t.Error("extending changed the built-in tables or their numbers")
	}
	l1, _ := set.LookupReg("l1")
	add, _ := set.Lookup("LADDrr")
	if reg := set.Reg(l1); reg.Unit != 33 || reg.Bits != 1024 || set.Class(set.Operands(add)[0].Class).Reg(33) != l1 {
		t.Errorf("l1 is %+v", reg)
	}
	if d := set.Desc(add); d.Operation != mc.OpAdd || d.Type.String() != "32 x i32" {
		t.Errorf("its pattern makes LADDrr %v on %v", d.Operation, d.Type)
	}
	fold, _ := set.Desc(add).MemoryForm(2)
	in := set.NewInst(fold.Opcode, mc.RegOp(l1, 0), mc.RegOp(l1+1, 0), mc.MemOp(mc.Mem{Base: isa.RDI, Disp: 256}, 0))
	code, _, err := encode.Append(nil, &in)
	got := fmt.Sprintf("%s = % x, aligned to %d", (&syntax.Printer{}).Append(nil, &in), code, fold.Align)
	if want := "lop\t256(%rdi), %l2, %l1 = 62 f3 6c 08 d2 4f 02, aligned to 128"; err != nil || got != want {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func randomDefinition(r *rand.Rand) string {
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	register := func() string { return pick("Lanes", "Lanes", "GR32", "GR8", "VR128", "VR256X", "VK8") }
	form := pick("MRMSrcReg", "MRMDestReg", "MRMSrcMem", "MRMDestMem", "MRM3r", "MRM5m", "AddRegFrm", "MRMSrcReg4VOp3", "MRM_D0")
	class, prefix := pick("I", "I", "Ii8", "Ii32"), pick("OB", "VEX", "VEX_4V", "EVEX", "EVEX_4V", "EVEX_4V, EVEX_K", "VEX, VEX_L")
	// Most choices fit one another, and now and then one does not.
	often := func(condition bool) bool { return condition != (r.IntN(12) == 0) }
	var inputs, names []string
	input := func(wanted bool, class, name string) {
		if often(wanted) {
			inputs, names = append(inputs, class+":$"+name), append(names, "$"+name)
		}
	}
	hasTwo := strings.Contains(form, "Src") || strings.Contains(form, "Dest")
	inMemory := strings.HasSuffix(form, "m") && form != "AddRegFrm"
	input(strings.HasSuffix(prefix, "_K"), "VK8WM", "mask")
	input(form != "MRM_D0" && (hasTwo || !inMemory), register(), "a")
	input(strings.Contains(prefix, "4V"), register(), "b")
	input(hasTwo && !inMemory, register(), "c")
	input(inMemory, pick("lanesmem", "i32mem", "f80mem"), "m")
	input(class != "I", pick("u8imm", "i32imm", "i64i32imm"), "n")
	return fmt.Sprintf(`def R : %s<%d, %s, (outs), (ins %s), "r\t%s">, %s, %s, %s;`, class, r.IntN(256), form,
		strings.Join(inputs, ", "), strings.Join(names, ", "), prefix, pick("TB", "T8", "TA"), pick("PS", "PD", "XS", "XD", "REX_W"))
}

func TestRandomDefinitionsAreRefusedOrSurviveEncoding(t *testing.T) {
	r, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 150 {
		text := randomDefinition(r)
		d, err := extend(text)
		if err != nil {
			if lines := errorLines(err); len(lines) == 0 || !strings.HasPrefix(lines[0], "mine.td:1:") {
				t.Errorf("%s\nis refused with %v", text, err)
			}
			continue
		}
		accepted++
		op, _ := d.Set.Lookup("R")
		decoder := decode.New(d.Set)
		for range 20 {
			var got mc.Inst
			want := sample.Instance(d.Set, op, r)
			code, _, err := encode.Append(nil, &want)
			if err != nil && strings.Contains(err.Error(), "longer than 15 bytes") {
				continue
			} else if err == nil {
				_, err = decoder.Decode(code, &got)
			}
			if err != nil || got.Opcode() != op || !slices.Equal(got.Operands(), want.Operands()) {
				t.Fatalf("%s\n%s is % x, which does not decode to it: %v", text, (&syntax.Printer{}).Append(nil, &want), code, err)
			}
		}
	}
	if accepted < 20 {
		t.Errorf("only %d definitions were accepted", accepted)
	}
}

func BenchmarkExtend(b *testing.B) {
	for b.Loop() {
		if _, err := extend(""); err != nil {
			b.Fatal(err)
		}
	}
}
