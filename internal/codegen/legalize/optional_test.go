package legalize_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// optionalGroups lists the vector operations that a target may lack. It has all of a group or none.
var optionalGroups = [][]rewrite.Internal{
	{rewrite.CompareAbove}, {rewrite.CompareFloat}, {rewrite.Blend}, {rewrite.SignBits},
	{rewrite.FloatAnd, rewrite.FloatAndNot, rewrite.FloatOr, rewrite.FloatXor}, {rewrite.Lesser, rewrite.Greater},
	{rewrite.ShlAll, rewrite.LShrAll, rewrite.AShrAll}, {rewrite.RotateLeft}, {rewrite.RotateRight},
	{rewrite.UMulHigh, rewrite.SMulHigh}, {rewrite.UMulHalves}, {rewrite.SMulHalves}, {rewrite.DotPairs}, {rewrite.DotBytes},
	{rewrite.SumDifferences}, {rewrite.Average}, {rewrite.PackSigned, rewrite.PackUnsigned}, {rewrite.LookUpBytes},
	{rewrite.MaskedLoad, rewrite.MaskedStore}, {rewrite.Gather}, {rewrite.SumSProducts}, {rewrite.SumUProducts},
}

// vectorSnippets compute %r from %x and %y, of type $T. $W has lanes twice as wide, $F has floats, and $M is the mask.
var vectorSnippets = []string{
	"%r = mul $T %x, %y", "%r = udiv $T %x, splat ($E 7)", "%r = sdiv $T %x, splat ($E 7)", "%r = shl $T %x, %y",
	"%r = ashr $T %x, splat ($E 3)", "%r = call $T @llvm.ctpop($T %x)", "%r = call $T @llvm.fshl($T %x, $T %x, $T %y)",
	"%r = call $T @llvm.fshr($T %x, $T %x, $T %y)",
	"%m = icmp ugt $T %x, %y\n%r = select $M %m, $T %x, $T %y",
	"%m = icmp slt $T %x, %y\n%b = bitcast $M %m to i16\n%r = call $T @use(i16 %b)",
	"%a = sext $T %x to $W\n%b = sext $T %y to $W\n%p = mul $W %a, %b\n%h = lshr $W %p, splat ($D $N)\n%r = trunc $W %h to $T",
	"%a = zext $T %x to $W\n%b = zext $T %y to $W\n%s = add $W %a, %b\n%t = add $W %s, splat ($D 1)\n%h = lshr $W %t, splat ($D 1)\n%r = trunc $W %h to $T",
	"%a = sext $T %x to $W\n%b = sext $T %y to $W\n%p = mul $W %a, %b\n%s = call $D @llvm.vector.reduce.add($W %p)\n%r = call $T @use($D %s)",
	"%b = icmp eq $T %x, %y\n%c = sext $M %b to <16 x i8>\n%e = sext <16 x i8> %c to <16 x i32>\n%p = mul <16 x i32> %e, %e\n%s = call i32 @llvm.vector.reduce.add(<16 x i32> %p)\n%r = call $T @use(i32 %s)",
	"%b = icmp eq $T %x, %y\n%c = sext $M %b to <16 x i8>\n%e = zext <16 x i8> %c to <16 x i32>\n%p = mul <16 x i32> %e, %e\n%s = call i32 @llvm.vector.reduce.add(<16 x i32> %p)\n%r = call $T @use(i32 %s)",
	"%s = call $E @llvm.vector.reduce.add($T %x)\n%r = call $T @use($E %s)",
	"%a = sitofp $T %x to $F\n%b = fneg $F %a\n%c = call $F @llvm.copysign($F %b, $F %a)\n%m = fcmp olt $F %a, %c\n%s = select $M %m, $F %a, $F %c\n%r = fptoui $F %s to $T",
	"%a = sitofp $T %x to $F\n%b = sitofp $T %y to $F\n%s = call $F @llvm.maxnum($F %a, $F %b)\n%m = fcmp one $F %s, %b\n%r = sext $M %m to $T",
	"%m = icmp eq $T %x, %y\n%r = call $T @llvm.masked.load(ptr %at, $M %m, $T %x)\ncall void @llvm.masked.store($T %y, ptr %at, $M %m)",
	"%m = icmp eq $T %x, %y\n%p = getelementptr $E, ptr %at, $T %y\n%r = call $T @llvm.masked.gather(<16 x ptr> %p, $M %m, $T %x)",
}

func vectorModule(t *testing.T) *ir.Module {
	t.Helper()
	var source strings.Builder
	for _, width := range []int{8, 16, 32, 64} {
		names := strings.NewReplacer("$T", fmt.Sprintf("<16 x i%d>", width), "$W", fmt.Sprintf("<16 x i%d>", 2*width), "$M", "<16 x i1>",
			"$F", "<16 x float>", "$E", fmt.Sprint("i", width), "$D", fmt.Sprint("i", 2*width), "$N", fmt.Sprint(width), "@use", "%at")
		for i, snippet := range vectorSnippets {
			source.WriteString(names.Replace(fmt.Sprintf("define $T @f%d.%d($T %%x, $T %%y, ptr %%at) {\n%s\nret $T %%r\n}\n", width, i, snippet)))
		}
	}
	module, err := text.Parse("vectors.ll", []byte(source.String()))
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// The legaliser must not assume one processor's instructions: whichever of its operations a target lacks, it does without.
func TestVectorsUseOnlyWhatTheTargetHas(t *testing.T) {
	module, random, used := vectorModule(t), rand.New(rand.NewPCG(1, 2)), map[rewrite.Internal]bool{}
	for round := range 40 {
		has := []string{"add", "sub", "and", "or", "xor", rewrite.ByInternal(rewrite.CompareEqual).String(), rewrite.ByInternal(rewrite.CompareGreater).String()}
		for _, group := range optionalGroups {
			if random.IntN(4) < round%4 {
				for _, id := range group {
					has = append(has, rewrite.ByInternal(id).String())
				}
			}
		}
		target := bareTarget()
		target.Vectors = legalize.Vectors{Widths: []int{128}, Selects: func(operation string, _, _ *ir.Type) bool { return slices.Contains(has, operation) }}
		var legalizer legalize.Legalizer
		for _, fn := range module.Functions() {
			if fn.IsDeclaration() {
				continue
			}
			var body ir.Body
			body.CopyFrom(fn.Body())
			if err := legalizer.Run(&body, target); err != nil {
				t.Fatalf("with %v: %v", has, err)
			}
			for inst := range body.Instructions() {
				id := rewrite.InternalCall(inst.AsValue())
				if used[id] = true; id >= rewrite.CompareEqual && !slices.Contains(has, rewrite.ByInternal(id).String()) {
					t.Fatalf("%s uses %s, but the target has only %v", fn.Name(), rewrite.ByInternal(id), has)
				}
			}
		}
	}
	for _, group := range optionalGroups {
		if !used[group[0]] && group[0] != rewrite.DotBytes {
			t.Errorf("no function used %s", rewrite.ByInternal(group[0]))
		}
	}
}
