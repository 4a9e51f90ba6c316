package ir_test

import (
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// newMain returns a builder in the body of i32 @main(i32).
func newMain() (*ir.Module, *ir.Builder, *ir.Value) {
	m := ir.NewModule("")
	body := m.AddFunction("main", ir.FunctionType(ir.I32, ir.I32)).NewBody()
	return m, ir.NewBuilder(body.AddBlock("")), body.Arg(0)
}

func TestMisuseIsAnErrorAndNoPanic(t *testing.T) {
	i0, null := ir.IntType(0), ir.Zero(ir.Ptr)
	for _, c := range []struct {
		want  string
		build func(b *ir.Builder, x *ir.Value)
	}{
		{"operand 0 of add has no value", func(b *ir.Builder, x *ir.Value) { b.Mul(b.Add(nil, x), x) }},
		{"operand 1 of sub has no value", func(b *ir.Builder, _ *ir.Value) { b.Sub(b.Int(ir.I32, 1), nil) }},
		{"has no value", func(b *ir.Builder, _ *ir.Value) { b.Neg(nil); b.Not(nil); b.FNeg(nil); b.Freeze(nil); b.Splat(4, nil) }},
		{"has no value", func(b *ir.Builder, _ *ir.Value) {
			b.ZExtOrTrunc(nil, ir.I8)
			b.ICmp(ir.IntEQ, nil, nil)
			b.Select(nil, nil, nil)
		}},
		{"has no value", func(b *ir.Builder, _ *ir.Value) {
			b.Store(nil, nil)
			b.Load(nil, nil)
			b.GEP(nil, nil, nil)
			b.PtrAdd(nil, 0)
		}},
		{"has no value", func(b *ir.Builder, _ *ir.Value) {
			b.ExtractValue(nil, 0)
			b.InsertElement(nil, nil, nil)
			b.ShuffleVector(nil, nil, nil)
		}},
		{"has no value", func(b *ir.Builder, _ *ir.Value) {
			b.CmpXchg(nil, nil, nil, ir.SeqCst, ir.SeqCst)
			b.Intrinsic(ir.IntrinsicCtpop, nil)
		}},
		{"operand 0 of br has no value", func(b *ir.Builder, _ *ir.Value) { b.Br(nil) }},
		{"has no value", func(b *ir.Builder, x *ir.Value) { b.Switch(x, nil).AddCase(nil, nil); b.CondBr(nil, nil, nil) }},
		{"has no value", func(b *ir.Builder, x *ir.Value) { b.For(x, nil, func(*ir.Value, ir.LoopTargets) {}) }},
		{"the function to call is nil", func(b *ir.Builder, x *ir.Value) { b.Call(b.Body().Module().Function("missing"), x) }},
		{"the function to call is nil", func(b *ir.Builder, _ *ir.Value) { b.Call(b.Body().Module().Declare("main", ir.FunctionType(ir.Void))) }},
		{"no size", func(b *ir.Builder, _ *ir.Value) { b.Alloca(nil) }},
		{"floating-point constant cannot have type i64", func(b *ir.Builder, _ *ir.Value) { b.Store(ir.ConstFloat(ir.I64, 3), null) }},
		{"must have from 1 to", func(b *ir.Builder, _ *ir.Value) { b.Alloca(i0) }},
		{"must have from 1 to", func(b *ir.Builder, x *ir.Value) { b.GEP(ir.StructType(ir.ArrayType(2, i0)), null, x) }},
		{"must have from 1 to", func(b *ir.Builder, _ *ir.Value) { b.Store(ir.Undef(i0), null) }},
		{"constant can refer only", func(b *ir.Builder, _ *ir.Value) { b.Store(ir.ConstAggregate(ir.StructType(ir.I8), nil), null) }},
	} {
		m, b, x := newMain()
		c.build(b, x)
		b.Ret(x)
		for _, err := range []error{b.Err(), m.Verify()} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q, for\n%s", err, c.want, m)
			}
		}
	}
	lost := ir.NewBuilder(nil)
	if lost.Ret(lost.Alloca(ir.I8)); lost.Err() == nil || !strings.Contains(lost.Err().Error(), "no block") {
		t.Errorf("a builder with no block gives %v", lost.Err())
	}
	if (*ir.Module)(nil).Verify() == nil || ir.NewModule("").Link(nil, ir.LinkOptions{}) == nil {
		t.Error("a nil module is accepted")
	}
}

func TestDeclaringTwice(t *testing.T) {
	m, b, x := newMain()
	signature := ir.FunctionType(ir.I32, ir.I32)
	if first := m.Declare("abs", signature); first != m.Declare("abs", signature) {
		t.Error("Declare made two functions")
	}
	b.Ret(b.Call(m.AddFunction("abs", signature), x))
	if err := m.Verify(); err == nil || !strings.Contains(err.Error(), "use Module.Declare") {
		t.Errorf("a call of @abs.1 gives %v", err)
	}
}

func TestAddingAttributes(t *testing.T) {
	f := ir.NewModule("").AddFunction("f", ir.FunctionType(ir.I8, ir.I32, ir.Ptr))
	f.AddAttr(ir.AttrNoUnwind)
	f.AddAttr(ir.StringAttr("a", "b"))
	f.AddReturnAttr(ir.AttrSExt)
	f.AddParamAttr(1, ir.TypeAttr(ir.AttrByVal, ir.I64), ir.IntAttr(ir.AttrAlign, 8))
	for _, want := range []string{"declare signext i8 @f(i32, ptr byval(i64) align 8) #0", `{ nounwind "a"="b" }`} {
		if got := f.Module().String(); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
}

// The sum skips 3, stops at 8, is doubled until it is over 100, and is then negated.
func TestStructuredControlFlow(t *testing.T) {
	m, b, _ := newMain()
	n := func(x int64) *ir.Value { return b.Int(ir.I32, x) }
	ret := b.Ret(n(0))
	b.SetInsertBefore(ret)
	sum := b.Local(ir.I32)
	get := func() *ir.Value { return b.Load(ir.I32, sum) }
	b.Store(n(0), sum)
	b.For(n(0), n(10), func(i *ir.Value, loop ir.LoopTargets) {
		b.If(b.ICmp(ir.IntEQ, i, n(3)), func() { b.Br(loop.Continue) })
		b.IfElse(b.ICmp(ir.IntEQ, i, n(8)), func() { b.Br(loop.Break) }, func() { b.Store(b.Add(get(), i), sum) })
		if local := b.Local(ir.I8).AsInstruction(); local.Prev() != sum.AsInstruction() {
			t.Error("the second variable does not follow the first")
		}
	})
	b.While(func() *ir.Value { return b.ICmp(ir.IntSLE, get(), n(100)) }, func(ir.LoopTargets) { b.Store(b.Shl(get(), n(1)), sum) })
	ret.SetOperand(0, b.Choose(b.ICmp(ir.IntSGT, get(), n(0)), func() *ir.Value { return b.Neg(get()) }, get))
	if err := m.Verify(); err != nil || b.Err() != nil {
		t.Fatal(err, b.Err())
	}
	if got := throughOpt(t, m.String(), "default<O2>").String(); !strings.Contains(got, "ret i32 -200") {
		t.Errorf("the result is not -200:\n%s", got)
	}
}

func TestDebugFieldsAreChecked(t *testing.T) {
	program := ir.NewSpecialized("DISubprogram")
	scope, line := ir.Field{Name: "scope", Node: program}, ir.Field{Name: "line", Kind: ir.FieldUint, Int: 3}
	for want, fields := range map[string][]ir.Field{
		"no field 'Line'; it is spelled 'line'":     {scope, {Name: "Line", Kind: ir.FieldUint}},
		"needs the field 'scope'":                   {line},
		"'line' of a DILocation is given twice":     {line, scope, line},
		"'line' of a DILocation must be a number":   {scope, {Name: "line", Int: 3}},
		"must be a subprogram or lexical block":     {line, {Name: "scope", Node: ir.NewTuple()}},
		"inlinedAt of a DILocation must be a DILoc": {scope, {Name: "inlinedAt", Node: program}},
	} {
		m, b, x := newMain()
		b.SetDebugLoc(ir.NewSpecialized("DILocation", fields...))
		b.Ret(x)
		for _, err := range []error{m.Verify(), m.VerifyGlobals()} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}
