package legalize_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// An extension's type stays whole where it has an instruction, and falls back to the ordinary registers elsewhere.
func TestExtraVectorType(t *testing.T) {
	const source = `
define i32 @main(i32 %one, ptr %unused) {
  %first = insertelement <64 x i32> poison, i32 %one, i64 0
  %ones = shufflevector <64 x i32> %first, <64 x i32> poison, <64 x i32> zeroinitializer
  %marked = insertelement <64 x i32> %ones, i32 10, i64 61
  %sum = add <64 x i32> %marked, splat (i32 2)
  %less = sub <64 x i32> %sum, %ones
  %square = mul <64 x i32> %less, %less
  %a = extractelement <64 x i32> %square, i64 61
  %b = extractelement <64 x i32> %square, i64 7
  %total = add i32 %a, %b
  %status = sub i32 %total, 125
  ret i32 %status
}`
	module, err := text.Parse("extra.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	wide := ir.VectorType(64, ir.I32)
	target := legalize.Target{Vectors: legalize.Vectors{
		Widths: []int{128}, Extra: []*ir.Type{wide},
		Selects: func(operation string, result, _ *ir.Type) bool {
			return operation == "add" || operation == "sub" && result != wide
		},
	}}
	var body ir.Body
	body.CopyFrom(module.Function("main").Body())
	if err := new(legalize.Legalizer).Run(&body, &target); err != nil {
		t.Fatal(err)
	}
	code := body.String()
	for operation, want := range map[string]int{"add <64 x i32>": 1, "sub <4 x i32>": 16, "mul <": 0, "sub <64": 0} {
		if got := strings.Count(code, "= "+operation); got != want {
			t.Errorf("%q appears %d times, want %d", operation, got, want)
		}
	}
	path := filepath.Join(t.TempDir(), "legal.ll")
	if err := os.WriteFile(path, []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "lli-22", path)
}
