package tablegen_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/tablegen"
)

func mustLoad(t *testing.T, opts tablegen.Options, text string) *tablegen.Records {
	t.Helper()
	records, err := loadText(opts, text)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func expectNames(t *testing.T, records []*tablegen.Record, want string) {
	t.Helper()
	var names []string
	for _, r := range records {
		names = append(names, r.Name())
	}
	expectEqual(t, strings.Join(names, " "), want)
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLookups(t *testing.T) {
	records := mustLoad(t, tablegen.Options{}, `
		class A; class B : A; class C : A;
		def z : B, C; def a; def : A; defvar v = 3;`)
	expectNames(t, records.Defs(), "z a anonymous_0")
	expectNames(t, records.Classes(), "A B C")
	expectNames(t, records.DerivedFrom("A"), "z anonymous_0")
	expectNames(t, records.DerivedFrom("Absent"), "")
	expectNames(t, records.Class("B").Superclasses(), "A")
	z := records.Def("z")
	expectEqual(t, []bool{z.IsA("A"), z.IsA("Absent"), z.IsAnonymous(), records.Def("A") == nil}, []bool{true, false, false, true})
	expectEqual(t, records.Global("v").String(), "3")
	expectEqual(t, records.Global("absent").Kind(), tablegen.KindUnset)
}

func TestAccessors(t *testing.T) {
	r := mustLoad(t, tablegen.Options{}, `class K; def op : K;
def r {
	bits<4> N = 9; bit B = 1; code S = [{s}]; K R = op; int U;
	list<int> Ns = [1, 2]; list<string> Ss = ["a"]; list<K> Rs = [op];
	dag D = (op:$top 1:$a, $b); list<dag> Ds = [D];
	bits<2> Operand; bits<2> Inst = {Operand{1}, 0};
}`).Def("r")
	expectEqual(t, must(r.Int("N")), 9)
	expectEqual(t, must(r.Bool("B")), true)
	expectEqual(t, must(r.Text("S")), "s")
	expectEqual(t, must(r.Def("R")).Name(), "op")
	expectEqual(t, must(r.Ints("Ns")), []int64{1, 2})
	expectEqual(t, must(r.List("Ns"))[1].String(), "2")
	expectEqual(t, must(r.Texts("Ss")), []string{"a"})
	expectNames(t, must(r.Defs("Rs")), "op")

	dag := must(r.Dag("D"))
	expectEqual(t, append([]string{dag.OperatorName(), dag.Name}, dag.ArgNames...), []string{"op", "top", "a", "b"})
	expectEqual(t, []tablegen.Kind{dag.Args[0].Kind(), dag.Args[1].Kind()}, []tablegen.Kind{tablegen.KindInt, tablegen.KindUnset})
	expectEqual(t, must(r.Dags("Ds"))[0].ArgNames, dag.ArgNames)

	bits, _ := r.Value("Inst").Bits()
	if name, index, ok := bits[1].BitOfField(); name != "Operand" || index != 1 || !ok {
		t.Errorf("the high bit of Inst is %s{%d}, %t", name, index, ok)
	}
	types := map[string]*tablegen.Type{}
	for f := range r.Fields() {
		types[f.Name] = f.Type
	}
	expectEqual(t, []int{len(types), types["N"].Width()}, []int{12, 4})
	expectEqual(t, types["Rs"].Elem().Kind(), tablegen.KindRecord)

	for field, want := range map[string]string{
		"U":      "t.td:2:5: error: field 'U' of r must be a number, but is ?",
		"S":      "t.td:2:5: error: field 'S' of r must be a number, but is [{s}]",
		"Inst":   "t.td:2:5: error: field 'Inst' of r must be a number, but is { Operand{1}, 0 }",
		"Absent": "t.td:2:5: error: r has no field 'Absent'",
	} {
		if _, err := r.Int(field); err == nil || !strings.HasPrefix(err.Error(), want+"\n") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSites(t *testing.T) {
	r := mustLoad(t, tablegen.Options{}, `multiclass M<list<int> l> {
foreach i = l in
def a#i; }
foreach j = [1] in
defm x#j : M<[j]>;`).Def("x1a1")
	var kinds []tablegen.SiteKind
	var places []string
	for _, site := range r.Sites() {
		kinds, places = append(kinds, site.Kind), append(places, site.Pos.String())
	}
	expectEqual(t, kinds, []tablegen.SiteKind{tablegen.SiteDef, tablegen.SiteForeach, tablegen.SiteDefm, tablegen.SiteForeach})
	expectEqual(t, places, []string{"t.td:3:5", "t.td:2:1", "t.td:5:12", "t.td:4:1"})
	expectEqual(t, r.Pos().String(), "t.td:5:12")
}

func TestIncludes(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"ext/a.td":      {Data: []byte(`include "shared.td" include "Library.td" def a;`)},
		"ext/b.td":      {Data: []byte(`include "shared.td" include "searched.td" def b;`)},
		"ext/shared.td": {Data: []byte(`def shared;`)},
		"i/searched.td": {Data: []byte(`include "Library.td" def searched;`)},
		"Base.td":       {Data: []byte(`def impostor;`)},
	}); err != nil {
		t.Fatal(err)
	}
	opts := tablegen.Options{IncludeOnce: true, Include: tablegen.FirstOf(
		tablegen.Dirs("i"),
		tablegen.FS(fstest.MapFS{"Library.td": {Data: []byte(`include "Base.td" def library;`)}}),
		tablegen.FS(fstest.MapFS{"Base.td": {Data: []byte(`def base;`)}}),
	)}
	sources := []tablegen.Source{must(tablegen.ReadFile("./ext/a.td")), must(tablegen.ReadFile(must(filepath.Abs("ext/b.td"))))}
	expectNames(t, must(tablegen.Load(opts, sources...)).Defs(), "shared base library a searched b")

	opts.IncludeOnce = false
	if _, err := tablegen.Load(opts, sources...); err == nil || !strings.Contains(err.Error(), "'shared' is already defined") {
		t.Errorf("a file without guards was included twice, with error %v", err)
	}
}

func TestDefinesAndDump(t *testing.T) {
	var dump strings.Builder
	opts := tablegen.Options{Defines: []string{"ON"}, Dump: &dump}
	records := mustLoad(t, opts, "#ifdef ON\ndef on;\n#endif\n#ifdef OFF\ndef off;\n#endif\ndump \"n=\" # 1;")
	expectNames(t, records.Defs(), "on")
	expectEqual(t, dump.String(), "t.td:7:1: note: n=1\ndump \"n=\" # 1;\n^\n")
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	const clean = "#ifndef A\ndef x {\n  code c = [{a\nb}];\n}\n#endif\n"
	want := mustLoad(t, tablegen.Options{}, clean).Def("x").String()
	for _, text := range []string{"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)} {
		expectEqual(t, mustLoad(t, tablegen.Options{}, text).Def("x").String(), want)
	}
	if _, err := loadText(tablegen.Options{}, "\xff\xfed\x00"); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16 gave %v", err)
	}
	for text, want := range map[string]string{"\x7fELF\x02\x00": "is not text", "def \x1b[2J": "\ndef ?[2J\n"} {
		if _, err := loadText(tablegen.Options{}, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q", text, err)
		}
	}
}

// FuzzLoad checks that any text gives records that print, or an error that does.
func FuzzLoad(f *testing.F) {
	for _, file := range samples(f) {
		f.Add(must(tablegen.ReadFile(file)).Text)
	}
	for _, m := range mistakes {
		f.Add(strings.Replace(m.source, "@", "", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		testenv.LimitAllocation(t, 1<<30)
		records, err := loadText(tablegen.Options{MaxSteps: 200_000, Dump: io.Discard}, text)
		if err == nil {
			err = errors.Join(records.WriteText(io.Discard), records.WriteJSON(io.Discard))
		}
		if err != nil && !strings.Contains(err.Error(), "error: ") {
			t.Errorf("unlabelled error: %v", err)
		}
	})
}
