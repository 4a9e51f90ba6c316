package analysis_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/testing/evaluate"
	"github.com/lathe-ir/lathe/ir"
)

const width = 4

// given is the facts of a body's arguments.
type given []analysis.Facts

func (g given) Facts(v *ir.Value) analysis.Facts {
	if v.Kind() == ir.KindArgument {
		return g[v.ID()]
	} else if inst := v.AsInstruction(); inst != nil {
		return analysis.Derive(inst, g)
	}
	return analysis.OfLeaf(v)
}

func randomFacts(r *rand.Rand) analysis.Facts {
	f := analysis.Exactly(r.Uint64(), width)
	for range r.IntN(4) {
		other := analysis.Exactly(f.UMin+r.Uint64N(uint64(2+r.IntN(14))), width)
		f.Union(&other)
	}
	return f
}

// eachPair visits the values that the facts allow.
func (g given) eachPair(visit func(e *evaluate.Evaluator)) {
	for n := range int64(1 << (2 * width)) {
		if x, y := n>>width, n&(1<<width-1); g[0].Allows(uint64(x)) && g[1].Allows(uint64(y)) {
			visit(&evaluate.Evaluator{Args: []evaluate.Value{{Int: x}, {Int: y}}})
		}
	}
}

func newBuilder() (b *ir.Builder, x, y *ir.Value) {
	t := ir.IntType(width)
	body := ir.NewModule("").AddFunction("f", ir.FunctionType(ir.Void, t, t)).NewBody()
	return ir.NewBuilder(body.AddBlock("")), body.Arg(0), body.Arg(1)
}

func TestDerivedFactsHoldOfEveryResult(t *testing.T) {
	b, x, y := newBuilder()
	for op := ir.OpAdd; op <= ir.OpXor; op++ {
		b.Binary(op, x, y)
	}
	b.Trunc(x, ir.IntType(2))
	b.ZExt(x, ir.I8)
	b.SExt(x, ir.I8)
	for _, id := range []ir.Intrinsic{ir.IntrinsicSMin, ir.IntrinsicSMax, ir.IntrinsicUMin, ir.IntrinsicUMax, ir.IntrinsicUSubSat} {
		b.CallIntrinsic(id, []*ir.Type{x.Type()}, x.Type(), x, y)
	}
	for _, id := range []ir.Intrinsic{ir.IntrinsicAbs, ir.IntrinsicCtlz, ir.IntrinsicCttz} {
		b.CallIntrinsic(id, []*ir.Type{x.Type()}, x.Type(), x, ir.ConstBool(false))
		b.CallIntrinsic(id, []*ir.Type{x.Type()}, x.Type(), x, ir.ConstBool(true))
	}
	for p := ir.IntEQ; p <= ir.IntSLE; p++ {
		b.Select(b.ICmp(p, x, y), x, ir.ConstInt(x.Type(), 3))
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		g := given{randomFacts(r), randomFacts(r)}
		for inst := range b.Body().Instructions() {
			if !inst.IsCall() && inst.Opcode() != ir.OpSelect && inst.Opcode() != ir.OpICmp {
				inst.SetFlags(inst.Opcode().AllowedFlags() & ir.Flags(r.Uint32()))
			}
			facts := analysis.Derive(inst, g)
			g.eachPair(func(e *evaluate.Evaluator) {
				if v := e.Value(inst.AsValue()); !v.Poison && !facts.Allows(uint64(v.Int)) {
					t.Fatalf("%v gives %d for %v, but from %+v follows %+v", inst.AsValue(), v.Int, e.Args, g, facts)
				}
			})
		}
	}
}

func TestComparisonsAndWrappingAreJudgedRightly(t *testing.T) {
	b, x, y := newBuilder()
	r := rand.New(rand.NewPCG(3, 4))
	decided := 0
	for range 3000 {
		g, p, q := given{randomFacts(r), randomFacts(r)}, ir.IntEQ+ir.Predicate(r.IntN(10)), ir.IntEQ+ir.Predicate(r.IntN(10))
		op := []ir.Opcode{ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl}[r.IntN(4)]
		first, second := b.ICmp(p, x, y), b.ICmp(q, x, y)
		plain, flagged := b.Binary(op, x, y), b.BinaryFlags(op, analysis.CannotWrap(op, &g[0], &g[1]), x, y)
		truth, narrowed := analysis.Compare(p, &g[0], &g[1]), g[0]
		if narrowed.Assume(p, &g[1]); truth != analysis.Maybe {
			decided++
		}
		g.eachPair(func(e *evaluate.Evaluator) {
			holds, also := e.Value(first).Int == 1, e.Value(second).Int == 1
			switch {
			case truth == analysis.Certainly(!holds), holds && !narrowed.Allows(uint64(e.Args[0].Int)):
				t.Fatalf("%v of %v is %v, but %+v gives %v and %+v", p, e.Args, holds, g, truth, narrowed)
			case holds && analysis.Implies(p, q) == analysis.Certainly(!also):
				t.Fatalf("%v says the wrong thing of %v", p, q)
			case e.Value(plain) != e.Value(flagged):
				t.Fatalf("%v wraps for %v", flagged, e.Args)
			}
		})
	}
	if decided < 500 {
		t.Errorf("only %d comparisons were decided", decided)
	}
}

func TestTheLibraryCanBeSearched(t *testing.T) {
	names := analysis.LibraryNames()
	if !slices.IsSortedFunc(names, strings.Compare) || !slices.Contains(names, "strlen") {
		t.Errorf("the names are out of order: %v", names)
	}
}
