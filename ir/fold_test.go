package ir_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
)

func randomConstant(r *rand.Rand, t *ir.Type) *ir.Value {
	switch {
	case t.IsVector():
		return ir.ConstAggregate(t, randomConstant(r, t.Elem()), randomConstant(r, t.Elem()))
	case t.IsFloat() && r.IntN(2) == 0:
		edges := []float64{0, math.Copysign(0, -1), 1, -0.5, 255.5, 1 << 31, -(1 << 63), math.Inf(1), math.NaN()}
		return ir.ConstFloat(t, edges[r.IntN(len(edges))])
	case t.IsInt() && r.IntN(2) == 0:
		return ir.ConstInt(t, r.Int64N(9)-2)
	case t.IsInt() && r.IntN(3) == 0:
		return ir.ConstWords(t, []uint64{1 << min(t.Bits()-1, 63)})
	}
	return ir.ConstWords(t, []uint64{r.Uint64(), r.Uint64()})
}

func randomOperation(r *rand.Rand, b *ir.Builder) *ir.Value {
	ints := []*ir.Type{ir.I1, ir.I8, ir.I16, ir.IntType(33), ir.I64, ir.I128, ir.VectorType(2, ir.I16)}
	types := append(ints, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.VectorType(2, ir.Float))
	for {
		t, to, op := types[r.IntN(len(types))], types[r.IntN(len(types))], ir.OpAdd+ir.Opcode(r.IntN(int(ir.OpAlloca-ir.OpAdd)))
		x, y, float := randomConstant(r, t), randomConstant(r, t), t.Scalar().IsFloat()
		switch choice := r.IntN(12); {
		case choice == 0 && float:
			return b.FCmp(ir.Predicate(r.IntN(16)), x, y)
		case choice == 0:
			return b.ICmp(ir.IntEQ+ir.Predicate(r.IntN(10)), x, y)
		case choice == 1 && t.IsVector():
			return b.ShuffleVector(x, y, []int32{r.Int32N(4), r.Int32N(4), 0})
		case choice == 2 && t.IsInt() && t.Bits()%16 == 0:
			return randomIntrinsic(r, b, x, y)
		case op.IsCast() && ir.IsValidCast(op, t, to) && t != to && (op != ir.OpBitCast || !float || !to.IsFloat()): // LLVM leaves half to bfloat
			return b.Cast(op, x, to)
		case op.IsBinary() && float == (op >= ir.OpFAdd) && (!t.IsVector() && t != ir.I1 || op < ir.OpUDiv || op > ir.OpAShr):
			return b.Binary(op, x, y)
		}
	}
}

func randomIntrinsic(r *rand.Rand, b *ir.Builder, x, y *ir.Value) *ir.Value {
	t, forms := x.Type(), []struct {
		first, last ir.Intrinsic
		result      *ir.Type
		args        []*ir.Value
	}{
		{ir.IntrinsicAbs, ir.IntrinsicCttz, x.Type(), []*ir.Value{x, ir.ConstBool(false)}},
		{ir.IntrinsicCtpop, ir.IntrinsicBswap, x.Type(), []*ir.Value{x}},
		{ir.IntrinsicFshl, ir.IntrinsicFshr, x.Type(), []*ir.Value{x, y, randomConstant(r, x.Type())}},
		{ir.IntrinsicSMax, ir.IntrinsicUSubSat, x.Type(), []*ir.Value{x, y}},
		{ir.IntrinsicSAddWithOverflow, ir.IntrinsicUMulWithOverflow, ir.StructType(x.Type(), ir.I1), []*ir.Value{x, y}},
	}
	f := forms[r.IntN(len(forms))]
	return b.CallIntrinsic(f.first+ir.Intrinsic(r.IntN(int(f.last-f.first)+1)), []*ir.Type{t}, f.result, f.args...)
}

// agree lets any NaN stand for another, as LLVM does.
func agree(x, y *ir.Value) bool {
	if x.Type().IsVector() && x.Kind() != ir.KindPoison {
		return agree(x.AsConstant().Element(0), y.AsConstant().Element(0)) && agree(x.AsConstant().Element(1), y.AsConstant().Element(1))
	}
	a, _ := x.FloatValue()
	b, _ := y.FloatValue()
	return ir.SameValue(x, y) || math.IsNaN(a) && math.IsNaN(b)
}

func TestFoldingAgreesWithLLVM(t *testing.T) { checkFolding(t, 6000, randomOperation) }

func checkFolding(t *testing.T, count int, operation func(*rand.Rand, *ir.Builder) *ir.Value) {
	t.Helper()
	r, m := rand.New(rand.NewPCG(3, 4)), ir.NewModule("")
	body := m.AddFunction("f", ir.FunctionType(ir.Void, ir.Ptr)).NewBody()
	b := ir.NewBuilder(body.AddBlock(""))
	b.NoFold = true
	var operations []*ir.Instruction
	for range count {
		v := operation(r, b)
		b.Store(v, body.Arg(0))
		operations = append(operations, v.AsInstruction())
	}
	b.Ret(nil)
	path := filepath.Join(t.TempDir(), "fold.ll")
	if err := os.WriteFile(path, []byte(m.String()), 0o600); err != nil || b.Err() != nil {
		t.Fatal(err, b.Err())
	}
	store := readModule(t, string(testenv.Run(t, "opt-22", "-S", "-passes=instsimplify", path))).Function("f").Body().Entry().First()
	for _, inst := range operations {
		if got, want := inst.Fold(), store.Operand(0); got == nil || !agree(got, want) {
			t.Errorf("%s gives %v, but LLVM %s", strings.TrimSpace(inst.String()), got, want)
		}
		store = store.Next()
	}
}

func TestFoldingOfWideFloatsAgreesWithLLVM(t *testing.T) {
	number := func(r *rand.Rand, t *ir.Type) *ir.Value {
		if r.IntN(4) == 0 {
			return ir.ConstFloat(t, []float64{0, math.Copysign(0, -1), 1, -1}[r.IntN(4)])
		}
		x := new(big.Float).SetInt(randomConstant(r, ir.I128).AsConstant().BigInt())
		return ir.ConstBigFloat(t, x.SetMantExp(x, -r.IntN(140)))
	}
	checkFolding(t, 2000, func(r *rand.Rand, b *ir.Builder) *ir.Value {
		t := []*ir.Type{ir.X86FP80, ir.FP128}[r.IntN(2)]
		switch x, y, choice := number(r, t), number(r, t), r.IntN(9); choice {
		case 0:
			return b.FCmp(ir.Predicate(r.IntN(16)), x, y)
		case 1:
			return b.FNeg([]*ir.Value{x, ir.ConstFloat(t, math.Inf(1))}[r.IntN(2)])
		case 2:
			return b.Cast(ir.OpFPToSI, x, ir.I64)
		case 3:
			return b.Cast(ir.OpSIToFP, randomConstant(r, ir.I128), t)
		case 4, 5, 6:
			return b.Binary([]ir.Opcode{ir.OpFAdd, ir.OpFSub, ir.OpFMul}[choice-4], x, y)
		default:
			if y.BigFloat().Sign() == 0 {
				y = ir.ConstFloat(t, 3)
			}
			return b.Binary(ir.OpFDiv, x, y)
		}
	})
}
