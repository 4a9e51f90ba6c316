package ir_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestUsersMayBeErasedWhileIterating(t *testing.T) {
	body := readModule(t, `define void @f(i32 %x) {
		%a = add i32 %x, %x  %b = mul i32 %x, %x  %c = sub i32 %x, %x  ret void }`).Function("f").Body()
	var met string
	for user := range body.Arg(0).Users() {
		if met += user.Name(); len(met) == 1 {
			body.Lookup("b").AsInstruction().Erase()
		}
		user.AsInstruction().Erase()
	}
	same(t, "users met", met, "ca")
}

func TestDroppableUses(t *testing.T) {
	m := readModule(t, `declare void @llvm.assume(i1)
		define i1 @f(ptr %p, i1 %c) {
		call void @llvm.assume(i1 %c)
		call void @llvm.assume(i1 true) ["nonnull"(ptr %p), "cold"()]
		%v = load i1, ptr %p  ret i1 %v }`)
	body := m.Function("f").Body()
	p, load := body.Arg(0), body.Lookup("v").AsUser()
	same(t, "user", p.SoleUndroppableUser(), load)
	same(t, "use", p.SoleUndroppableUse(), load.OperandUse(0))
	same(t, "two", p.HasNUndroppableUsesOrMore(2), false)
	p.DropDroppableUses(nil)
	body.Arg(1).DropDroppableUsesIn(&body.Entry().First().User)
	wantText(t, m, "assume(i1 true)\n", `"ignore"(ptr poison), "cold"()`, "load i1, ptr %p")
}

func TestHandlesAndPartialReplacement(t *testing.T) {
	body := readModule(t, `define i32 @f(i32 %x) {
		entry: %a = add i32 %x, 1  %b = add i32 %a, 2  br label %exit
		exit: %r = phi i32 [%b, %entry]  %s = add i32 %a, %r  ret i32 %s }`).Function("f").Body()
	a, x, exit := body.Lookup("a"), body.Arg(0), body.Blocks()[1]
	same(t, "translated", body.Lookup("r").TranslatePhi(exit, body.Entry()), body.Lookup("b"))
	same(t, "used in exit", a.IsUsedInBlock(exit), true)
	a.ReplaceUsesOutsideBlock(x, body.Entry())
	same(t, "still used in exit", a.IsUsedInBlock(exit), false)

	var events []string
	md, tracking, released, weak := ir.NewValueMetadata(a), ir.NewTrackingHandle(a), ir.NewTrackingHandle(a), ir.NewWeakHandle(a)
	ir.NewCallbackHandle(a,
		func(_ *ir.Handle, to *ir.Value) { released.Release(); events = append(events, "to "+to.Name()) },
		func(h *ir.Handle) { events = append(events, "erase "+h.Value().Name()) })
	a.ReplaceNonMetadataUsesWith(x)
	same(t, "after replacing", [...]*ir.Value{md.Value(), tracking.Value(), released.Value(), weak.Value()}, [...]*ir.Value{a, x, nil, a})
	same(t, "in metadata", a.IsUsedByMetadata(), true)
	a.AsInstruction().Erase()
	same(t, "after erasing", [...]*ir.Value{md.Value(), weak.Value()}, [...]*ir.Value{ir.Poison(ir.I32), nil})
	same(t, "events", strings.Join(events, ", "), "to x, erase a")
}

func TestChangingAGlobalReachesWhatIsStillUnread(t *testing.T) {
	const source = `@old = global i32 0  @new = global i32 0
		define ptr @f() { ret ptr @old, !note !0 }
		!0 = !{ptr @old, ptr getelementptr (i8, ptr @old, i64 1)}`
	for want, change := range map[string]func(m *ir.Module){
		"@new": func(m *ir.Module) {
			m.Lookup("old").ReplaceAllUsesWith(m.Lookup("new").AsValue())
			m.Lookup("old").Erase()
		},
		"@other": func(m *ir.Module) { m.Lookup("old").SetName("other") },
	} {
		m, err := text.ParseLazy("", []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		change(m)
		wantText(t, m, "ret ptr "+want, "!{ptr "+want+", ptr getelementptr (i8, ptr "+want)
	}
}

func TestWhatIsKnownOfPointers(t *testing.T) {
	m := readModule(t, `@g = global [8 x i32] zeroinitializer, align 16
		@alias = alias i32, getelementptr inbounds (i32, ptr @g, i64 2)
		@weak = weak alias i32, ptr @g
		define void @f(ptr align 8 dereferenceable_or_null(24) %p, ptr byval(i64) %v, i64 %i) {
		%slot = alloca i16, i32 5, align 4
		%field = getelementptr inbounds {i8, i32}, ptr @alias, i64 0, i32 1
		%wild = getelementptr i8, ptr %slot, i64 2
		%indexed = getelementptr inbounds i8, ptr %slot, i64 %i
		%zero = getelementptr i8, ptr @weak, i64 0
		%loaded = load ptr, ptr %p, !align !{i64 32}, !dereferenceable !{i64 7}
		ret void
		dead: %cycle = getelementptr i8, ptr %cycle, i64 0  ret void }`)
	for name, want := range map[string]string{
		"p":       "p+0 of p, align 8, 24 true",
		"v":       "v+0 of v, align 1, 8 false",
		"field":   "g+12 of g, align 4, 20 false",
		"wild":    "slot+2 of slot, align 2, 0 true",
		"indexed": "indexed+0 of slot, align 1, 0 true",
		"slot":    "slot+0 of slot, align 4, 10 false",
		"zero":    "weak+0 of weak, align 1, 0 true",
		"loaded":  "loaded+0 of loaded, align 32, 7 false",
		"cycle":   "cycle+0 of cycle, align 1, 0 true",
	} {
		v := m.Function("f").Body().Lookup(name)
		base, offset := v.StripAndAccumulateConstantOffsets(m.Layout, true)
		bytes, null := v.DereferenceableBytes(m.Layout)
		same(t, name, fmt.Sprintf("%s+%d of %s, align %d, %d %v",
			base.Name(), offset, v.UnderlyingObject().Name(), v.PointerAlignment(m.Layout), bytes, null), want)
	}
}

func TestBuilderExplainsBreaches(t *testing.T) {
	for want, build := range map[string]func(b *ir.Builder, x *ir.Value){
		"%2 = mul i32 %0, %0\n  %3 = add i32 %2, %0": func(b *ir.Builder, x *ir.Value) {
			b.Add(b.Body().NewInstructionOf(ir.OpMul, ir.I32, []*ir.Value{x, x}).AsValue(), x)
		},
		"only to constants": func(b *ir.Builder, x *ir.Value) { b.Add(x, ir.ConstExpr(ir.OpAdd, ir.I32, 0, x, x)) },
		"one type":          func(b *ir.Builder, _ *ir.Value) { b.Add(ir.Zero(ir.I8), ir.Zero(ir.I32)) },
		"returns void":      func(b *ir.Builder, x *ir.Value) { b.Ret(x) },
		"another function": func(b *ir.Builder, _ *ir.Value) {
			b.Neg(ir.NewFunction("g", b.Body().Function().ValueType).NewBody().Arg(0))
		},
	} {
		body := ir.NewModule("").AddFunction("f", ir.FunctionType(ir.Void, ir.I32)).NewBody()
		b := ir.NewBuilder(body.AddBlock(""))
		build(b, body.Arg(0))
		if b.Ret(nil); b.Err() == nil || !strings.Contains(b.Err().Error(), want) || body.Verify() == nil {
			t.Errorf("got %v, want %s", b.Err(), want)
		}
	}
}

func names(blocks []*ir.Block) (list []string) {
	for _, b := range blocks {
		list = append(list, b.Name())
	}
	return list
}

func mustParse(source string) *ir.Module {
	m, err := text.Parse("example.ll", []byte(source))
	if err != nil {
		panic(err)
	}
	return m
}

func ExampleDominatorTree() {
	body := mustParse(`define void @f(i1 %c) {
		entry: br label %outer
		outer: %x = xor i1 %c, true  br label %inner
		inner: br i1 %x, label %inner, label %latch
		latch: br i1 %c, label %outer, label %exit
		exit:  ret void }`).Function("f").Body()
	tree, x := ir.NewDominatorTree(body), body.Lookup("x")
	fmt.Println(names(slices.Collect(tree.Children(body.Entry()))), tree.DominatesUse(x, x.FirstUse()))
	for _, loop := range tree.Loops().All {
		_, exits := loop.Exits()
		fmt.Println(loop.Depth, names(loop.Blocks), "from", loop.Preheader().Name(), "back", names(loop.Latches()), "to", names(exits), loop.IsInvariant(x))
	}
	// Output:
	// [outer] true
	// 1 [outer inner latch] from entry back [latch] to [exit] false
	// 2 [inner] from outer back [inner] to [latch] true
}

func ExampleValue_Uses() {
	body := mustParse(`define i32 @f(i32 %x, i32 %y) { %a = sub i32 %x, %x  ret i32 %a }`).Function("f").Body()
	for use := range body.Arg(0).Uses() {
		if use.Index() == 1 {
			use.Set(body.Arg(1))
		}
	}
	fmt.Println(body.Lookup("a"))
	// Output: %a = sub i32 %x, %y
}

func ExampleNewTrackingHandle() {
	body := mustParse(`define i32 @f(i32 %x) { %a = add i32 %x, 0  ret i32 %a }`).Function("f").Body()
	a := body.Lookup("a")
	h := ir.NewTrackingHandle(a)
	a.ReplaceAllUsesWith(body.Arg(0))
	fmt.Println(h.Value())
	// Output: i32 %x
}

func ExampleInstruction_Fold() {
	b := ir.NewBuilder(ir.NewFunction("f", ir.FunctionType(ir.Void)).NewBody().AddBlock(""))
	fmt.Println(b.SIToFP(b.Mul(b.Int(ir.I8, 16), b.Int(ir.I8, 15)), ir.Double))
	// Output: double -1.600000e+01
}

func ExampleModule_Link() {
	m := mustParse(`declare i32 @one()  define i32 @main() { %r = call i32 @one()  ret i32 %r }`)
	library := mustParse(`define i32 @one() { ret i32 1 }  define i32 @two() { ret i32 2 }`)
	if err := m.Link(library, ir.LinkOptions{OnlyNeeded: true, Internalize: true}); err != nil {
		panic(err)
	}
	for _, f := range m.Functions() {
		fmt.Println(f.Name(), f.Linkage)
	}
	// Output:
	// main external
	// one internal
}
