package tablegen_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/tablegen"
)

func loadText(opts tablegen.Options, text string) (*tablegen.Records, error) {
	return tablegen.Load(opts, tablegen.Source{Name: "t.td", Text: text})
}

// mistakes are sources that llvm-tblgen refuses too. The error must point just after the "@".
var mistakes = []struct{ source, message string }{
	{`def x : @Missing;`, "unknown class 'Missing'"},
	{`def x { int n = @y; }`, "'y' is not defined"},
	{`def x; def @x;`, "record 'x' is already defined"},
	{`class A { int n; } class @A { int m; }`, "class 'A' is already defined"},
	{`class A; def x : A, @A;`, "x already derives from 'A'"},
	{`def x { int @n = "s"; }`, `'n' has type int, and cannot hold "s" (of type string)`},
	{`def x { bits<2> @b = 4; }`, "'b' has type bits<2>, and cannot hold 4"},
	{`def x { bit @b = 2; }`, "'b' has type bit, and cannot hold 2"},
	{`class A<int n> { bits<2> b = n; } def @x : A<4>;`, "field 'b' of x cannot be resolved"},
	{`def x { let @n = 1; }`, "x has no field 'n'"},
	{`let @n = 1 in def x;`, "x has no field 'n'"},
	{`def x { int n; let @n = n; }`, "field 'n' is set to itself"},
	{`def @x { int a; int b = a; let a = b; }`, "field 'a' of x cannot be resolved"},
	{`def x { int n; let @n{0} = 1; }`, "its bits cannot be set"},
	{`def x { bits<2> b; let @b{0, 0} = 1; }`, "bit 0 of 'b' is set twice"},
	{`def x { bits<2> b = 0; bit c = b@{2}; }`, "has no bit 2"},
	{`class A<int n>; def x : @A;`, "A needs a value for its template argument 'n'"},
	{`class A<int n>; def x : A<1, @2>;`, "too many template arguments: A takes 1"},
	{`class A<int n>; def x : A<@"s">;`, "template argument 'n' of A has type int"},
	{`class A<int n>; def x : A<@m = 1>;`, "A has no template argument 'm'"},
	{`class A<int n>; def x : A<1, @n = 1>;`, "'n' is given twice"},
	{`class A<int n, int m>; def x : A<m = 1, @2>;`, "cannot follow a named one"},
	{`class A<int n, int @n>;`, "already a template argument named 'n'"},
	{`class A; defm x : @A;`, "is a class, not a multiclass"},
	{`multiclass M { def a; } def x : @M;`, "is a multiclass, not a class"},
	{`multiclass M { @class A; }`, "not allowed inside a multiclass"},
	{`foreach i = [1] in @class A;`, "not allowed inside foreach"},
	{`class A; def @x { A a = !cast<A>("y"); }`, "undefined reference to record 'y'"},
	{`class A; def y; def x { A a = @!cast<A>("y"); }`, "cannot cast record 'y' to A"},
	{`class A; def y; def x { list<A> l = [@y]; }`, "expected an element of type A"},
	{`def y; def x { int n = y.@m; }`, "has no field 'm'"},
	{`defvar l = [1, @"s"];`, "expected a value of type int"},
	{`defvar l = @[];`, "the type of this list is unknown"},
	{`defvar l = [1]; def @x { int n = l[1]; }`, "it is left as [1][1]"},
	{`defvar n = 1; defvar @n = 2;`, "named 'n' already exists"},
	{`defvar n = @!div(1, 0);`, "division by zero"},
	{`defvar n = @!logtwo(0);`, "!logtwo of 0 is undefined"},
	{`defvar n = @!shl(1, 64);`, "the count must be from 0 to 63"},
	{`defvar n = !add(1, @"s");`, "!add needs a number here"},
	{`defvar n = !sub(1, 2, @3);`, "too many operands"},
	{`defvar n = @!add(1);`, "too few operands"},
	{`defvar n = !eq(1, @"s");`, "expected a value of type int"},
	{`defvar n = @!cond(false : 1);`, "no condition of !cond is true"},
	{`defvar n = @!head([]<int>);`, "!head of an empty list"},
	{`defvar n = @!range(0, 4, 0);`, "cannot be 0"},
	{`defvar n = @!match("s", "(");`, "invalid regular expression"},
	{`defvar l = !foreach(x, [1], !foreach(@x, [2], x));`, "named 'x' already exists"},
	{`def a; def b; defvar d = @!con((a), (b));`, "!con needs equal operators"},
	{`def a; defvar d = @!getdagarg<int>((a 1), 1);`, "index 1 is out of range"},
	{`def a; defvar d = @!getdagarg<int>((a 1), "k");`, "has no argument named 'k'"},
	{`class A; defset list<A> s = { def @x; }`, "cannot join the defset"},
	{`class A; deftype T = @A;`, "deftype cannot name a class"},
	{`class A { @foreach i = [1] in def x; }`, "expected a type, but found 'foreach'"},
	{`multiclass M<int n> { foreach i = @0...n in def a # i; }`, "for others use !range"},
	{`assert @!eq(1, 2), "one is " # 1;`, "assertion failed: one is 1"},
	{`def x {}@;`, "takes no ';'"},
	{`def x { int @NAME; }`, "'NAME' is reserved"},
	{`def x@`, "but the file ends"},
	{`defvar s = @"open;`, "no closing quote"},
	{`defvar s = "@\q";`, "unknown escape"},
	{`defvar s = @[{ open;`, "no closing '}]'"},
	{`@/* /* */`, "this comment has no end"},
	{`defvar n = @!plus(1, 2);`, "unknown operator '!plus'"},
	{`defvar n = @99999999999999999999;`, "does not fit in 64 bits"},
	{`defvar s = @“x”;`, `unexpected character "“"`},
	{`include @"absent.td"`, `cannot find include file "absent.td"`},
	{`@#ifdef A`, "has no #endif"},
	{`@#endif`, "#endif has no #ifdef"},
	{`#define A @1`, "only a comment may follow #define"},
}

func TestMistakes(t *testing.T) {
	for _, m := range mistakes {
		before, after, _ := strings.Cut(m.source, "@")
		records, err := loadText(tablegen.Options{}, before+after)
		got, ok := errors.AsType[*tablegen.Error](err)
		if !ok || records != nil {
			t.Errorf("%s\nwas accepted", m.source)
			continue
		}
		if _, column := got.Pos.LineColumn(); column != len(before)+1 || !strings.Contains(got.Msg, m.message) {
			t.Errorf("%s\ngot:\n%v\nwant: %s", m.source, err, m.message)
		}
	}
}

func TestLLVMRefusesTheMistakes(t *testing.T) {
	tool := testenv.Tool(t, oracle)
	for _, m := range mistakes {
		cmd := exec.CommandContext(t.Context(), tool)
		cmd.Stdin = strings.NewReader(strings.Replace(m.source, "@", "", 1) + "\n")
		if out, err := cmd.CombinedOutput(); err == nil && !strings.Contains(string(out), "error:") {
			t.Errorf("%s accepts %s", oracle, m.source)
		}
	}
}

func TestErrorsLandOnTheUsersLine(t *testing.T) {
	_, err := loadText(tablegen.Options{}, `class Op<int n> { assert !lt(n, 8), "too big: " # n; }
multiclass Inner<int n> { def a : Op<n>; }
multiclass Outer<int n> { defm i : Inner<n>; }
foreach n = [1, 8] in
	defm X#n : Outer<n>;
def y : Op<9>;
`)
	const want = `t.td:5:13: error: assertion failed: too big: 8
	defm X#n : Outer<n>;
	           ^
t.td:3:36: note: made through this defm
multiclass Outer<int n> { defm i : Inner<n>; }
                                   ^
t.td:2:31: note: made from this def
multiclass Inner<int n> { def a : Op<n>; }
                              ^
t.td:1:26: note: asserted here
class Op<int n> { assert !lt(n, 8), "too big: " # n; }
                         ^
t.td:6:5: error: assertion failed: too big: 9
def y : Op<9>;
    ^
t.td:1:26: note: asserted here
class Op<int n> { assert !lt(n, 8), "too big: " # n; }
                         ^`
	if err == nil || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
}

func TestLimits(t *testing.T) {
	itself := func(string, string) (tablegen.Source, error) {
		return tablegen.Source{Name: "t.td", Text: `include "t.td"`}, nil
	}
	diamonds := "class A0;"
	for i := range 40 {
		diamonds += fmt.Sprintf("class L%d : A%[1]d; class R%[1]d : A%[1]d; class A%d : L%[1]d, R%[1]d;", i, i+1)
	}
	for name, c := range map[string]struct{ source, message string }{
		"include":     {`include "t.td"`, "includes are nested more than 100 deep"},
		"expressions": {"defvar l = " + strings.Repeat("[", 100_000), "nested more than 1000 deep"},
		"statements":  {strings.Repeat("if 1 then ", 100_000), "nested more than 1000 deep"},
		"types":       {"deftype T = " + strings.Repeat("list<", 100_000), "nested more than 1000 deep"},
		"recursion":   {`class A<int n> { int r = A<!add(n, 1)>.r; } def x : A<0>;`, "does a class call itself"},
		"cycle":       {`class A; class B : A; class A : B;`, "cannot gain a parent"},
		"range":       {`foreach i = 0...9223372036854775807 in def;`, "value is too large"},
		"splat":       {`defvar l = !listsplat(0, 1000000000000);`, "value is too large"},
		"bits":        {`def x { bits<1000000000> b; }`, "must be from 0 to 65536"},
		"string":      {`defvar s = !foldl("x", !range(64), s, i, s # s);`, "value is too large"},
		"shared tree": {`def a; defvar d = !foldl((a), !range(64), d, i, (a d, d));`, "value is too large"},
		"deep tree":   {`def a; defvar d = !foldl((a), !range(20000), d, i, (a d));`, "nested more than 10000 deep"},
		"named types": {"deftype T = " + strings.Repeat("list<", 600) + "int" + strings.Repeat(">", 600) + "; deftype U = " + strings.Repeat("list<", 600) + "T" + strings.Repeat(">", 600), "type is nested more than 1000 deep"},
		"diamonds":    {diamonds, "more than 1000 superclasses"},
		"long names":  {`class C; foreach n = [!foldl("x", !range(16), s, i, s # s)] in def n : C; defvar l = !listsplat(!instances<C>(), 100000);`, "value is too large"},
		"wide record": {`def a; defvar d = !foldl((a), !range(22), d, i, (a d, d)); def x { dag a = d; dag b = d; dag c = d; }`, "is too large: the limit is 33554432"},
		"searches":    {`defvar s = !foldl("x", !range(20), s, i, s # s); defvar l = !foreach(i, !range(9999), !eq(s, !if(i, s, s)));`, "more than 10000000 steps"},
		"pattern":     {`defvar s = !foldl("x", !range(18), s, i, s # s); defvar b = !match(s, "(x|xx){1000}y");`, "more than 10000000 steps"},
		"empty loops": {`foreach i = 0...9999 in foreach j = 0...9999 in foreach k = 0...9999 in {}`, "more than 10000000 steps"},
		"records":     {`foreach i = 0...9999 in foreach j = 0...9999 in def;`, "more than 10000000 steps"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := loadText(tablegen.Options{Include: itself, MaxSteps: 10_000_000}, c.source)
			if err == nil || !strings.Contains(err.Error(), c.message) {
				t.Errorf("got %.300v, want %q", err, c.message)
			}
		})
	}
}
