//go:build linux && amd64 && !nopurego

package extension_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
)

// operation is a pattern's tree on $a and $b, and the IR that gives %r from %a and %b. In both, T is their type.
type operation struct{ tree, ir string }

// named returns the operations that names, such as "srl=lshr", make of two templates. N stands for the name.
func named(tree, ir, names string) (operations []operation) {
	for name := range strings.FieldsSeq(names) {
		node, opcode, differs := strings.Cut(name, "=")
		if !differs {
			opcode = node
		}
		operations = append(operations, operation{strings.ReplaceAll(tree, "N", node), strings.ReplaceAll(ir, "N", opcode)})
	}
	return operations
}

// Users keep their files, so these names must go on meaning the same.
func TestEachDocumentedOperationIsSelectedAndEmulated(t *testing.T) {
	const unary, binary, ternary = "(N T:$a)", "(N T:$a, T:$b)", "(N T:$a, T:$b, T:$a)"
	const callUnary, callBinary, callTernary = "%r = call T @llvm.N(T %a)", "%r = call T @llvm.N(T %a, T %b)", "%r = call T @llvm.N(T %a, T %b, T %a)"
	const choose = "(vselect (N T:$a, T:$b), T:$a, (sub T:$a, T:$b))"
	integer := [][]operation{
		named(binary, "%r = N T %a, %b", "add sub mul sdiv udiv srem urem and or xor shl srl=lshr sra=ashr"),
		named(binary, callBinary, "smin smax umin umax saddsat=sadd.sat uaddsat=uadd.sat ssubsat=ssub.sat usubsat=usub.sat"),
		named(ternary, callTernary, "fshl fshr"),
		named(binary, "%r = call T @llvm.N(T %a, T %a, T %b)", "rotl=fshl rotr=fshr"),
		named(unary, callUnary, "ctpop bswap bitreverse"),
		named(unary, "%r = call T @llvm.N(T %a, i1 false)", "abs ctlz cttz"),
		named(unary, "%r = xor T %a, splat (i32 -1)", "not vnot"),
		named(unary, "%r = sub T zeroinitializer, %a", "ineg"),
		named("(N (v16i8 (trunc T:$a)))", "%n = trunc T %a to <16 x i8>\n%r = N <16 x i8> %n to T", "sext zext"),
		named("(fp_to_sint (v16f64 (N T:$b)))", "%f = N T %b to <16 x double>\n%r = fptosi <16 x double> %f to T", "sint_to_fp=sitofp uint_to_fp=uitofp"),
		named("(fp_to_uint (v16f32 (N T:$b)))", "%f = N T %b to <16 x float>\n%r = fptoui <16 x float> %f to T", "bitconvert=bitcast"),
		named("(insertelt T:$a, (i32 (extractelt T:$b, 2)), 5)", "%e = extractelement T %b, i32 2\n%r = insertelement T %a, i32 %e, i64 5", "lanes"),
		named("(sext (v16i1 (N T:$a, T:$b)))", "%c = icmp slt T %a, %b\n%r = sext <16 x i1> %c to T", "setlt"),
		named(choose, "%c = icmp N T %a, %b\n%d = sub T %a, %b\n%r = select <16 x i1> %c, T %a, T %d",
			"seteq=eq setne=ne setlt=slt setle=sle setgt=sgt setge=sge setult=ult setule=ule setugt=ugt setuge=uge"),
	}
	float := [][]operation{
		named(binary, "%r = N T %a, %b", "fadd fsub fmul fdiv frem"),
		named(unary, "%r = N T %a", "fneg"),
		named("(N T:$b)", "%r = call T @llvm.N(T %b)", "fsqrt=sqrt"),
		named(unary, callUnary, "fabs ffloor=floor fceil=ceil ftrunc=trunc frint=rint fnearbyint=nearbyint froundeven=roundeven"),
		named(binary, callBinary, "fminnum=minnum fmaxnum=maxnum fcopysign=copysign"),
		named(ternary, callTernary, "fma fmuladd"),
		named("(fpround (v16f64 (N T:$a)))", "%w = fpext T %a to <16 x double>\n%r = fptrunc <16 x double> %w to T", "fpextend"),
		named("(select (N T:$a, T:$b), T:$a, T:$b)", "%c = fcmp N T %a, %b\n%r = select <16 x i1> %c, T %a, T %b",
			"setoeq=oeq setune=une setolt=olt setole=ole setogt=ogt setoge=oge"),
	}
	checkOperations(t, "v16i32", "<16 x i32>", "%a = mul V %start, splat (i32 99991)\n%b = and V LANES, splat (i32 31)", integer)
	checkOperations(t, "v16f32", "<16 x float>", "%whole = sitofp V %start to F\n%a = fmul F %whole, splat (float 0.75)\n%b = uitofp V LANES to F", float)
}

func checkOperations(t *testing.T, valueType, irType, inputs string, groups [][]operation) {
	description := `include "crowded.td"
		let AddedComplexity = 100 in {`
	source, count := support+inputs+"\n%hash0 = add i64 0, 0\n", 0
	for _, group := range groups {
		for _, op := range group {
			var inputs []string
			for _, name := range []string{"$a", "$b"} {
				if strings.Contains(op.tree, name) {
					inputs = append(inputs, name)
				}
			}
			description += fmt.Sprintf("def OP%d : I<%[1]d, MRMSrcReg, (outs Quad:$r), (ins Quad:%s), \"op%[1]d\\t%[3]s, $r\", [(set Quad:$r, (%s %s))]>, TA, XD, %s;\n",
				count, strings.Join(inputs, ", Quad:"), strings.Join(inputs, ", "), valueType, strings.ReplaceAll(op.tree, "T", valueType),
				[]string{"VEX", "VEX_4V"}[len(inputs)-1])
			own := strings.NewReplacer("T", irType, "%a", "%a", "%b", "%b", "%", fmt.Sprintf("%%op%d.", count))
			source += own.Replace(op.ir+"\n%lanes = bitcast T %r to V\n") + fmt.Sprintf("%%hash%d = call i64 @hash(i64 %%hash%d, V %%op%[2]d.lanes)\n", count+1, count)
			count++
		}
	}
	source = spellTypes.Replace(source + fmt.Sprintf("ret i64 %%hash%d\n}", count))
	target := extend(t, lathe.Target{}, description+"}")
	want, _ := load(t, lathe.Target{}, source)(3)
	if got, err := load(t, target, source)(3); err != nil || got != want {
		t.Errorf("on %s the hash is %#x (%v), want %#x", valueType, got, err, want)
	}
	var assembly bytes.Buffer
	if err := lathe.CompileSource(t.Context(), &assembly, "program.ll", []byte(source), lathe.Options{Optimize: lathe.OptimizeNever, Target: target, Format: lathe.Assembly}); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(assembly.String(), "\top"); got < count {
		t.Errorf("on %s only %d of %d operations were selected", valueType, got, count)
	}
}
