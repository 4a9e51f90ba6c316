package tdgen_test

import (
	"fmt"
	"go/format"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/tdgen"
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

// textOnly is a target with no encodings. The checks that need one are tested with x86's.
type textOnly struct{}

func (textOnly) Name() string                        { return "Toy" }
func (textOnly) Encode(*mc.Set, *tdgen.Instruction)  {}
func (textOnly) Check(*mc.Set, []*tdgen.Instruction) {}
func (textOnly) Kinship(_, _ *mc.Desc) tdgen.Kinship { return tdgen.Unrelated }

const toy = `
include "Target.td"
def Base : SubtargetFeature<"base">;
def Wide : SubtargetFeature<"wide", [Base]>;
def : Processor<"big", [Wide]>;

foreach i = 0...3 in def R#i : Register<"r"#i>;
def P0 : Register<"p0">;
def Ints : RegisterClass<"Toy", [i32], 32, (sub (sequence "R%u", 3, 0), R1)>;
def Floats : RegisterClass<"Toy", [f64], 64, (add R0)>;
def Guards : RegisterClass<"Toy", [i1], 8, (add P0)>;

def STORE : Instruction, Stores, Moves, Requires<[Predicate<[Wide]>]> {
  let InOperandList = (ins MemoryOperand<32>:$to, Ints:$x, Guards:$guard);
  let AsmString = "${guard}st{.u32|} \\{$to\\}, $$$x{ {a}| b}";
  let PredicateOperand = "guard";
}
def CONVERT : Instruction {
  let OutOperandList = (outs Floats:$dst);
  let InOperandList = (ins Ints:$x);
  let AsmString = "cvt $dst, $x";
  let Pattern = [(set Floats:$dst, (sint_to_fp Ints:$x))];
}
`

func buildToy(t *testing.T) *tdgen.Description {
	records, err := tablegen.Load(tablegen.Options{Include: tdgen.Vocabulary()}, tablegen.Source{Name: "toy.td", Text: toy})
	if err != nil {
		t.Fatal(err)
	}
	d, err := tdgen.Build(records, textOnly{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestATargetWithNoEncodings(t *testing.T) {
	set := buildToy(t).Set
	store, _ := set.Lookup("STORE")
	if got, want := [2]string{set.Syntax(store, 0), set.Syntax(store, 1)}, [2]string{"\x82st.u32 {\x80}, $\x81 {a}", "\x82st {\x80}, $\x81 b"}; got != want {
		t.Errorf("the templates are %q, want %q", got, want)
	}
	operands := set.Operands(store)
	if operands[0].Role != mc.Write || operands[0].Bytes != 4 || operands[2].Type != mc.Pred || !set.Desc(store).Is(mc.MayStore) {
		t.Errorf("the operands are %+v", operands)
	}
	if order := set.AllocationOrder(operands[1].Class); !slices.Equal(order, []mc.Unit{3, 2, 0}) {
		t.Errorf("the allocation order is %v", order)
	}
	base, _ := set.LookupFeature("base")
	if big, _ := set.LookupCPU("big"); !big.Has(base) || !big.HasAll(set.Needs(store)) || set.Needs(store) == (mc.Features{}) {
		t.Errorf("the processor has %v, and STORE needs %v", big, set.Needs(store))
	}
}

func TestAPatternGivesTheOperationAndTypes(t *testing.T) {
	set := buildToy(t).Set
	convert, _ := set.Lookup("CONVERT")
	if d := set.Desc(convert); d.Operation != mc.OpConvert || d.Type != mc.I32 || set.Operands(convert)[0].Type != mc.F64 {
		t.Errorf("CONVERT is %v on %v, giving %v", d.Operation, d.Type, set.Operands(convert)[0].Type)
	}
}

func TestAGuardComesThroughThePredicateAccessor(t *testing.T) {
	set := buildToy(t).Set
	store, _ := set.Lookup("STORE")
	p0, _ := set.LookupReg("p0")
	in := set.NewInst(store, mc.MemOp(mc.Mem{}, mc.I32), mc.RegOp(1, mc.I32), mc.Operand{})
	if _, ok := in.Predicate(); ok || in.Check() != nil {
		t.Errorf("a store with no guard has one, or is refused: %v", in.Check())
	}
	*in.Operand(2) = mc.RegOp(p0, mc.Pred).Negate()
	if guard, ok := in.Predicate(); !ok || guard.Reg() != p0 || !guard.Negated() || guard.Zeroing {
		t.Errorf("the guard is %+v", guard)
	}
}

// Each definition names the one before it twice.
func TestDoublingDefinitionsEndQuickly(t *testing.T) {
	const use = "def : Pat<(D30 Ints:$a), (CONVERT $a)>;"
	const fragment = "def D0 : PatFrag<(ops node:$a), (add node:$a, 1)>;"
	for _, test := range []struct{ first, next, last, want string }{
		{`def D0 : RegisterClass<"Toy", [i32], 32, (add R0)>;`, `def D%d : RegisterClass<"Toy", [i32], 32, (add D%d, D%[2]d)>;`, "", ""},
		{fragment, "def D%d : PatFrag<(ops node:$a), (sub (D%d node:$a), (D%[2]d node:$a))>;", use, "too large"},
		{fragment, "def D%d : PatFrags<(ops node:$a), [(D%d node:$a), (D%[2]d node:$a)]>;", use, "too large"},
	} {
		source := toy + test.first
		for i := range 30 {
			source += fmt.Sprintf(test.next, i+1, i)
		}
		records, err := tablegen.Load(tablegen.Options{Include: tdgen.Vocabulary()}, tablegen.Source{Name: "toy.td", Text: source + test.last})
		if err != nil {
			t.Fatal(err)
		}
		if _, err = tdgen.Build(records, textOnly{}, nil); (err == nil) != (test.want == "") || err != nil && strings.Count(err.Error(), test.want) != 1 {
			t.Errorf("%s gave %.200v, want %q", test.next, err, test.want)
		}
	}
}

func TestGeneratedSourceIsFormatted(t *testing.T) {
	for name, source := range buildToy(t).GoSource("toy") {
		if formatted, err := format.Source(source); err != nil || string(formatted) != string(source) {
			t.Errorf("gofmt would change %s (%v):\n%s", name, err, source)
		}
	}
}

func (textOnly) Allocates(*mc.Class) bool { return true }

func (textOnly) NarrowImmediate(mc.OperandDesc, *pattern.Node) {}
