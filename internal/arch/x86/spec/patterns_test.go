package spec_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// spell writes a pattern's nodes in prefix order, then its steps.
func spell(set *mc.Set, p pattern.Source) string {
	var words []string
	for _, n := range p.Nodes {
		word := [...]string{pattern.Operation: n.Name, pattern.Register: "reg", pattern.Address: "addr", pattern.Immediate: "imm", pattern.Same: "same"}[n.Kind]
		if n.Kind != pattern.Operation && n.Var != pattern.NoVariable {
			word += fmt.Sprint(n.Var)
		}
		if n.Kind == pattern.Immediate && n.Max != math.MaxInt64 {
			word += fmt.Sprintf("[%d,%d]", n.Min, n.Max)
		} else if n.Kind == pattern.Operation && n.Min != 0 {
			word += fmt.Sprintf("@%d", n.Min)
		}
		if n.Type != p.Type && n.Type != 0 {
			word += ":" + n.Type.String()
		}
		words = append(words, word)
	}
	for _, step := range p.Steps {
		words = append(words, "->", set.Name(step.Opcode))
		for _, arg := range step.Args {
			words = append(words, fmt.Sprint([...]string{"$", "#", "step", "undef"}[arg.Kind], arg.Value))
		}
	}
	return p.Type.String() + ": " + strings.Join(words, " ")
}

func TestPatterns(t *testing.T) {
	inherited := len(mustExtend(t, "").Patterns)
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"a swap that matches nothing new is dropped", `(add GR32:$a, GR32:$b), (ADD32rr $a, $b)`,
			[]string{"i32: add reg0 reg1 -> ADD32rr $0 $1"}},
		{"an immediate is narrowed to what fits", `(add GR64:$a, imm:$n), (ADD64ri8 $a, $n)`,
			[]string{"i64: add reg0 imm1[-128,127] -> ADD64ri8 $0 $1", "i64: add imm0[-128,127] reg1 -> ADD64ri8 $1 $0"}},
		{"a repeated name is the same value", `(store (sub (load addr:$p), GR32:$x), addr:$p), (ADD32mr $p, $x)`,
			[]string{"i32: store sub load addr0:i64 reg1 same0:i64 -> ADD32mr $0 $1"}},
		{"fragments are expanded", `(rotl GR32:$a, imm:$n), (ROL32ri $a, $n)`,
			[]string{"i32: llvm.fshl reg0 same0 imm1[0,255] -> ROL32ri $0 $1"}},
		{"results nest, and fill implicit inputs", `(shl (ineg GR32:$a), GR32:$n), (SHL32rCL (ROL32ri $a, 3), $n)`,
			[]string{"i32: shl sub imm[0,0] reg0 reg1 -> ROL32ri $0 #3 -> SHL32rCL step0 $1"}},
		{"a load needs its instruction's alignment", `(v4f32 (load addr:$p)), (MOVAPSrm $p)`,
			[]string{"4 x f32: load@16 addr0:i64 -> MOVAPSrm $0"}},
		{"an input may be undefined", `(fsqrt FR64:$a), (VSQRTSDr (IMPLICIT_DEF), $a)`,
			[]string{"f64: llvm.sqrt reg0 -> VSQRTSDr undef0 $0"}},
		{"null_frag drops the pattern", `(null_frag GR32:$a, GR32:$b), (ADD32rr $a, $b)`, nil},
	} {
		d := mustExtend(t, "def : Pat<"+test.text+">;")
		var got []string
		for _, p := range d.Patterns[inherited:] {
			got = append(got, spell(d.Set, p))
			if want := d.Set.Name(p.Steps[0].Opcode) == "VSQRTSDr"; p.Needs.Has(isa.FeatureAVX) != want {
				t.Errorf("%s: needing AVX should be %v", test.name, want)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s:\ngot  %q\nwant %q", test.name, got, test.want)
		}
	}
}

func TestAnInstructionsOwnPatternIsCommuted(t *testing.T) {
	d := mustExtend(t, "")
	var got []string
	for _, p := range d.Patterns {
		got = append(got, spell(d.Set, p))
	}
	want := []string{
		"32 x i32: load addr0:i64 -> LLOAD $0",
		"32 x i32: store reg0 addr1:i64 -> LSTORE $1 $0",
		"32 x i32: add reg0 reg1 -> LADDrr $0 $1",
		"32 x i32: add reg0 load@128 addr1:i64 -> LADDrm $0 $1",
		"32 x i32: add load@128 addr0:i64 reg1 -> LADDrm $1 $0",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
