package tablegen_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// forms are the productions of a grammar of well-typed expressions. A letter after % stands for an
// int, string, list of ints, dag or bits<4>, and %v for a fresh variable. The first three forms of
// each type are leaves: a literal, a template argument and a field.
var forms = map[byte][]string{
	'i': {"5", "i", "I", "-3", "0", "!add(%i, %i, %i)", "!sub(%i, %i)", "!mul(%i, %i)", "!and(%i, %i)", "!or(%i, %i)",
		"!xor(%i, %i)", "!sra(%i, 2)", "!not(%i)", "!size(%l)", "!size(%s)", "!size(%d)", "!find(%s, %s)",
		"!if(%i, %i, %i)", "!if(!lt(%s, %s), %i, %i)", "!cond(!gt(%i, %i) : %i, true : %i)", "!cast<int>(%b)",
		"!foldl(%i, %l, a%v, %v, !add(a%v, %v, %i))", "Twice<%j>.n", "!head(!listconcat(%l, [%i]))"},
	// LLVM never finishes a call whose argument loses an unknown variable by folding, so these are simple.
	'j': {"1", "i", "I", "!add(%j, %j)"},
	's': {`"ab"`, "s", "S", "[{b}]", "NAME", "!strconcat(%s, %s)", `!strconcat("<" # %i, %s)`, "!toupper(%s)",
		"!cast<string>(%i)", `!subst("b", %s, %s)`, "!interleave(%l, %s)", "!if(%i, %s, %s)", "!substr(%s, 0, 2)", "!repr(%d)"},
	'l': {"[1, 2]", "l", "L", "[]<int>", "[%i, %i]", "!listconcat(%l, %l)", "!listsplat(%i, 2)", "!range(%l)",
		"!foreach(%v, %l, !mul(%v, %i))", "!filter(%v, %l, !le(%v, %i))", "!if(%i, %l, %l)", "Twice<n0 = %j>.both",
		"!tail(!listconcat([0], %l))", "!listconcat(%l, [7, 8])[1...0]"},
	'd': {"(op)", "d", "D", "(op %i:$a, %s, %d)", "(op Twice<%j>, %b)", "!con(%d, %d)", "!dag(op, %l, ?)", "!if(%i, %d, %d)"},
	'b': {"0b0110", "b", "B", "{b{0}, B{3...1}}", "0x5a{5...2}", "!if(%i, %b, %b)", "{!eq(%i, %i), b{0...2}}"},
}

type generator struct {
	*rand.Rand
	variables int
}

func (g *generator) expand(typ byte, depth int) string {
	choices := forms[typ]
	if depth == 0 {
		choices = choices[:3]
	}
	g.variables++
	form := strings.ReplaceAll(choices[g.IntN(len(choices))], "%v", fmt.Sprint("v", g.variables))
	parts := strings.Split(form, "%")
	for i, part := range parts[1:] {
		parts[i+1] = g.expand(part[0], depth-1) + part[1:]
	}
	return strings.Join(parts, "")
}

// TestRandomProgramsMatchLLVM compares what is left of each expression in its class, its value in
// records, and the order in which anonymous records are made.
func TestRandomProgramsMatchLLVM(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(1, 2))}
	var text strings.Builder
	text.WriteString(`def op;
class Twice<int n0> { int n = !add(n0, n0); list<int> both = [n0, n]; }
class Base { int I = 2; string S = "cab"; list<int> L = [4, 0]; dag D = (op 1); bits<4> B = 9; }
`)
	for n := range 300 {
		fmt.Fprintf(&text, `class C%[1]d<int i, string s, list<int> l, dag d, bits<4> b = 3> : Base {
  int X = %s;
  string Y = %s;
  list<int> Z = %s;
  dag W = %s;
  bits<4> V = %s;
}
class D%[1]d<int j> : C%[1]d<j, "bb", [j, 1], (op j)> { let S = "s" # j; }
multiclass M%[1]d<int k> { foreach m = [k, 6] in let I = m in def _ # m : D%[1]d<!sub(k, m)>; }
def c%[1]d : C%[1]d<0, "", [], (op), 15> { let L = []; }
defm m%[1]d : M%[1]d<%[1]d000>;
`, n, g.expand('i', 3), g.expand('s', 3), g.expand('l', 3), g.expand('d', 3), g.expand('b', 2))
	}
	file := filepath.Join(t.TempDir(), "random.td")
	if err := os.WriteFile(file, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	expectSameAsOracle(t, file)
}
