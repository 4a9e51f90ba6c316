package ir_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

func readModule(t *testing.T, source string) *ir.Module {
	t.Helper()
	m, err := text.Parse("test.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantText(t *testing.T, got fmt.Stringer, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got.String(), part) {
			t.Errorf("%q is not in\n%s", part, got)
		}
	}
}

// matchUseLists checks that the use lists of values hold exactly the operands in body that name them.
func matchUseLists(t *testing.T, body *ir.Body, values []*ir.Value) {
	t.Helper()
	operands := map[*ir.Value]int{}
	for inst := range body.Instructions() {
		for i := range inst.NumOperands() {
			operands[inst.Operand(i)]++
		}
	}
	for _, v := range values {
		for use := range v.Uses() {
			if use.Value() != v || use.User().OperandUse(use.Index()) != use {
				t.Fatalf("a use of %s is not its user's operand", v)
			}
			operands[v]--
		}
		if operands[v] != 0 {
			t.Fatalf("the use list of %s is short by %d", v, operands[v])
		}
	}
}

func TestGrowingAndShrinkingOperandsKeepsUseLists(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	m := ir.NewModule("")
	body := m.AddFunction("f", ir.FunctionType(ir.Void, ir.Ptr)).NewBody()
	block := body.AddBlock("")
	b := ir.NewBuilder(block)
	values := []*ir.Value{body.Arg(0), m.AddVariable("g", ir.Zero(ir.I8)).AsValue()}
	for range 5000 {
		x, y := values[r.IntN(len(values))], values[r.IntN(len(values))]
		switch phi := x.AsInstruction(); {
		case len(values) < 8:
			values = append(values, b.Phi(ir.Ptr).AsValue())
		case r.IntN(20) == 0:
			x.ReplaceAllUsesWith(y)
		case phi == nil:
		case r.IntN(100) == 0:
			x.ReplaceAllUsesWith(body.Arg(0))
			phi.Erase()
			values = slices.DeleteFunc(values, func(v *ir.Value) bool { return v == x })
		case r.IntN(3) == 0 && phi.NumIncoming() > 0:
			phi.RemoveIncoming(r.IntN(phi.NumIncoming()))
		default:
			phi.AddIncoming(y, block)
		}
		matchUseLists(t, body, values)
	}
}

func TestReplacingAGlobalReachesConstantsAndMetadata(t *testing.T) {
	m := readModule(t, `
		@old = global i32 0
		@new = global i32 0
		@table = global [1 x ptr] [ptr getelementptr (i8, ptr @old, i64 1)]
		define i64 @f() { ret i64 ptrtoint (ptr @old to i64), !note !{ptr @old} }`)
	old, replacement := m.Variable("old"), m.Variable("new")
	old.ReplaceAllUsesWith(replacement.AsValue())
	old.Erase()
	wantText(t, m, "(i8, ptr @new, i64 1)", "ptrtoint (ptr @new", "!{ptr @new}")
	if err := m.Verify(); err != nil || replacement.Index() != 0 {
		t.Errorf("index %d, error %v", replacement.Index(), err)
	}
	m.Variable("table").Erase()
	m.Function("f").DeleteBody()
	if replacement.HasUses() {
		t.Error("a dead constant is still in the use list")
	}
}

func TestSplittingABlockUpdatesPhisAndPositions(t *testing.T) {
	body := readModule(t, `define i32 @f(i32 %x) {
		entry: %a = add i32 %x, 1  %b = add i32 %a, 1  br label %exit
		exit: %r = phi i32 [%b, %entry]  ret i32 %r }`).Function("f").Body()
	tail := body.Entry().SplitBefore(body.Lookup("b").AsInstruction())
	tail.SetName("a")
	wantText(t, body, "%a = add i32 %x, 1\n  br label %a1\n", "[ %b, %a1 ]")
	if err := body.Verify(); err != nil || tail.Index() != 1 || body.Blocks()[2].Name() != "exit" {
		t.Errorf("index %d, error %v", tail.Index(), err)
	}
}

func TestDebugRecordsFollowValuesWithoutUsingThem(t *testing.T) {
	f := readModule(t, `define void @f(i32 %x) {
		%a = add i32 %x, 1
		#dbg_value(i32 %a, !{}, !DIExpression(), !{})
		%b = add i32 %x, 2
		#dbg_value(i32 %b, !{}, !DIExpression(), !{})
		ret void }`).Function("f")
	var body ir.Body
	body.CopyFrom(f.Body())
	a, b := body.Lookup("a"), body.Lookup("b")
	if a.HasUses() {
		t.Error("a record counts as a use")
	}
	a.ReplaceAllUsesWith(body.Arg(0))
	a.AsInstruction().Erase()
	b.AsInstruction().Erase()
	wantText(t, &body, "{\n    #dbg_value(i32 %x, !0, !DIExpression(), !1)\n    #dbg_value(i32 poison,")
	wantText(t, f, "#dbg_value(i32 %a,", "#dbg_value(i32 %b,")
}

func TestVerifierExplainsFaultsThatOnlyEditsCanMake(t *testing.T) {
	for want, spoil := range map[string]func(*ir.Builder, *ir.Instruction){
		"must have one type":   func(b *ir.Builder, _ *ir.Instruction) { b.Add(ir.Zero(ir.I8), ir.Zero(ir.I32)) },
		"must be the last":     func(b *ir.Builder, _ *ir.Instruction) { b.Unreachable() },
		"does not end in":      func(b *ir.Builder, _ *ir.Instruction) { b.Body().AddBlock("empty") },
		"has been erased":      func(_ *ir.Builder, add *ir.Instruction) { add.Erase() },
		"has no value":         func(_ *ir.Builder, add *ir.Instruction) { add.DropAllReferences() },
		"cannot be 'exact'":    func(_ *ir.Builder, add *ir.Instruction) { add.SetFlags(ir.FlagExact) },
		"is in another module": func(b *ir.Builder, _ *ir.Instruction) { b.Load(ir.I8, ir.NewVariable("g", ir.I8).AsValue()) },
		"another function": func(b *ir.Builder, add *ir.Instruction) {
			add.SetOperand(0, b.Body().Module().AddFunction("g", ir.FunctionType(ir.Void, ir.I32)).NewBody().Arg(0))
		},
		"instructions do not nest": func(b *ir.Builder, add *ir.Instruction) {
			add.SetOperand(1, ir.ConstExpr(ir.OpAdd, ir.I32, 0, b.Body().Arg(0), ir.Zero(ir.I32)))
		},
	} {
		m := readModule(t, "define i32 @f(i32 %x) { %a = add i32 %x, 1  ret i32 %a }")
		entry := m.Function("f").Body().Entry()
		var b ir.Builder
		b.SetInsertBefore(entry.Last())
		spoil(&b, entry.First())
		if err := m.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s, for\n%s", err, want, m)
		}
	}
}

func ExampleBuilder() {
	m := ir.NewModule("")
	body := m.AddFunction("max", ir.FunctionType(ir.I32, ir.I32, ir.I32)).NewBody()
	x, y := body.Arg(0), body.Arg(1)
	b := ir.NewBuilder(body.AddBlock("entry"))
	b.Ret(b.Select(b.ICmp(ir.IntSGT, x, y), x, y))
	if err := m.Verify(); err != nil {
		panic(err)
	}
	fmt.Print(body)
	// Output:
	// define i32 @max(i32 %0, i32 %1) {
	// entry:
	//   %2 = icmp sgt i32 %0, %1
	//   %3 = select i1 %2, i32 %0, i32 %1
	//   ret i32 %3
	// }
}
