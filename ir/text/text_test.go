package text_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// samples are the files in testdata that are in LLVM 22's own form.
var samples = []string{"globals.ll", "instructions.ll", "debug.ll"}

func sample(t testing.TB, name string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func parseAndVerify(source string) (*ir.Module, error) {
	m, err := text.Parse("test.ll", []byte(source))
	if err != nil {
		return nil, err
	}
	return m, m.Verify()
}

func mustParse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := parseAndVerify(source)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustParseLazy(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := text.ParseLazy("test.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var comments = regexp.MustCompile(`(?m) +; preds = .*$|^; ModuleID.*\n`)

// sameText compares two modules, but for comments that depend on the order of use lists.
func sameText(t testing.TB, got, want string) {
	t.Helper()
	a, b := strings.Split(comments.ReplaceAllString(got, ""), "\n"), strings.Split(comments.ReplaceAllString(want, ""), "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, a[i], b[i])
		}
	}
	if len(a) != len(b) {
		t.Fatalf("got %d lines, want %d", len(a), len(b))
	}
}

// canonical returns what llvm-as and llvm-dis make of source.
func canonical(t *testing.T, source string) string {
	path := filepath.Join(t.TempDir(), "in.ll")
	if !strings.Contains(source, "source_filename") {
		source = "source_filename = \"in\"\n" + source
	}
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, "llvm-as-22", path, "-o", path+".bc")
	return string(testenv.Run(t, "llvm-dis-22", path+".bc", "-o", "-"))
}

func roundTrip(t *testing.T, source string) {
	sameText(t, canonical(t, mustParse(t, source).String()), canonical(t, source))
}

func TestPrintedModuleMeansTheSameToLLVM(t *testing.T) {
	for _, name := range samples {
		t.Run(name, func(t *testing.T) { roundTrip(t, sample(t, name)) })
	}
	for seed := range 5 {
		t.Run(fmt.Sprint("stress", seed), func(t *testing.T) {
			roundTrip(t, string(testenv.Run(t, "llvm-stress-22", "-size=400", fmt.Sprint("-seed=", seed), "-o", "-")))
		})
	}
}

func TestReadsWhatClangWrites(t *testing.T) {
	for _, flags := range []string{
		"-O0 -g -fno-discard-value-names", "-O2 -g -march=x86-64-v3", "-O1 -fsanitize=address,undefined", "-O2 -flto=thin",
		"-O1 -ffp-model=strict -fstrict-vtable-pointers", "-O1 -g --target=x86_64-pc-windows-msvc",
	} {
		t.Run(flags, func(t *testing.T) {
			args := append(strings.Fields(flags), "-S", "-emit-llvm", "-o", "-", "testdata/features.cpp")
			source := string(testenv.Run(t, "clang-22", args...))
			m := mustParse(t, source)
			source, _, _ = strings.Cut(source, "\n^0 = ") // a ThinLTO summary is dropped
			sameText(t, canonical(t, m.String()), canonical(t, source))
		})
	}
}

func TestOlderFormsAreUpgraded(t *testing.T) {
	got := mustParse(t, sample(t, "older.ll")).String()
	if *update {
		if err := os.WriteFile("testdata/older.golden", []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	sameText(t, got, sample(t, "older.golden"))
}

func TestPrintedModuleReadsBackTheSame(t *testing.T) {
	for _, name := range samples {
		printed := mustParse(t, sample(t, name)).String()
		sameText(t, mustParse(t, printed).String(), printed)
	}
}

var spacesAndStrings = regexp.MustCompile(`"[^"]*"| `)

// withTabs lays a source out so that no fast path takes it.
func withTabs(source string) string {
	return spacesAndStrings.ReplaceAllStringFunc(source, func(s string) string {
		if s == " " {
			return "\t"
		}
		return s
	})
}

func TestLayoutDoesNotMatter(t *testing.T) {
	lineComment := regexp.MustCompile(`(?m)^;.*$| ; the number.*$`)
	for _, name := range samples {
		source := sample(t, name)
		want := mustParse(t, source).String()
		bare := lineComment.ReplaceAllString(source, "")
		for layout, variant := range map[string]string{
			"CRLF and BOM": "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n"),
			"CR":           strings.ReplaceAll(source, "\n", "\r"),
			"one line":     strings.TrimSpace(strings.ReplaceAll(bare, "\n", "\t")),
			"comments":     strings.ReplaceAll(bare, "\n", " ; } \" { blockaddress(@no, %no) /* =\n"),
			"C comments":   strings.ReplaceAll(bare, "\n", "/* ; } \"\n!7 = ) */"),
			"tabs":         withTabs(bare),
			"broken lines": regexp.MustCompile(`([0-9a-z}]), ([^"])`).ReplaceAllString(bare, "$1\n,\n$2"),
		} {
			t.Run(name+"/"+layout, func(t *testing.T) { sameText(t, mustParse(t, variant).String(), want) })
		}
	}
}

func TestSkeletonKnowsWhichBlocksHaveTheirAddressTaken(t *testing.T) {
	m := mustParseLazy(t, `
		define ptr @g() { ret ptr blockaddress(@f, %b) }
		define void @f(ptr %p) { indirectbr ptr %p, [label %a, label %b]  a: ret void  b: ret void }`)
	f := m.Function("f")
	if len(f.BlockAddresses()) != 1 {
		t.Fatalf("got %d addresses", len(f.BlockAddresses()))
	}
	var body ir.Body
	if err := m.NewBodyReader().Read(f, &body); err != nil {
		t.Fatal(err)
	}
	if blocks := body.Blocks(); blocks[1].Address() != nil || blocks[2].Address() != f.BlockAddresses()[0] {
		t.Error("the address is on the wrong block")
	}
}

func TestStreamingLeavesTheModuleAloneAndDoesNotAllocate(t *testing.T) {
	source := `
		%s = type { i32, ptr }
		declare i32 @g(ptr)
		define i32 @f(ptr %p) {` + strings.Repeat(`
			getelementptr inbounds %s, ptr %p, i64 3, i32 1, !a !0
			call noundef i32 @g(ptr nonnull align 8 %p) nounwind
			load <4 x i32>, ptr %p, align 4`, 100) + `
			br label %exit
		exit:
			ret i32 7
		}
		!0 = !{}`
	m := mustParseLazy(t, source)
	var body ir.Body
	var verifier ir.Verifier
	reader, f := m.NewBodyReader(), m.Function("f")
	read := func() {
		if err := reader.Read(f, &body); err != nil {
			t.Fatal(err)
		}
		if err := verifier.CheckStructure(&body); err != nil {
			t.Fatal(err)
		}
	}
	read()
	if n := testing.AllocsPerRun(5, read); n > 2 {
		t.Errorf("%v allocations for one body", n)
	}
	if m.Function("g").HasUses() || f.Body() != nil {
		t.Error("streaming wrote to the module")
	}
	if err := f.Materialize(); err != nil || !m.Function("g").HasUses() {
		t.Errorf("materialising did not link the uses: %v", err)
	}
}

func TestMetadataIsReadOnDemand(t *testing.T) {
	m := mustParseLazy(t, sample(t, "debug.ll")+"!broken = !{!99}\n!99 = !DIFile(oops)\n")
	subprogram := m.Function("sum").Metadata("dbg")
	intType := subprogram.Field("type").Node.Field("types").Node.Operand(1)
	if got := fmt.Sprint(subprogram.Field("flags").Int, intType.Field("encoding").Int, intType.Field("name").Text); got != "536871232 5int" {
		t.Errorf("got %s", got)
	}
	if err := m.MetadataError(); err != nil {
		t.Errorf("a node that nobody asked for was read: %v", err)
	}
	if m.NamedNodes("broken")[0].Class() != "" || m.MetadataError() == nil {
		t.Error("the broken node was not reported")
	}
}

func TestLocationsAreReadWithoutMakingNodes(t *testing.T) {
	m := mustParseLazy(t, `!0 = distinct !DISubprogram()
		!1 = !DILocation(line: 12, column: 345, scope: !0)
		!2 = distinct !DILocation(line: 0, scope: !0, inlinedAt: !1)
		!3 = !DILocation(scope: !0, column: 2, line: 1234567890)
		!4 = !DILocation(line: 1234567890, scope: !0, isImplicitCode: true)
	`)
	if n := testing.AllocsPerRun(3, func() { m.Location(internal.LazyRef(1)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
	for number, line := range []int{1: 12, 2: 0, 3: 1234567890, 4: 1234567890} {
		got := m.Location(internal.LazyRef(number))
		if want := m.Location(m.Resolve(internal.LazyRef(number)).Ref()); got != want || got.Line != line {
			t.Errorf("!%d: got %v, want %v on line %d", number, got, want, line)
		}
	}
}

func TestUndeclaredIntrinsicsJoinAResidentModule(t *testing.T) {
	m := mustParse(t, `define i8 @f(i8 %a, i16 %b) {
		%x = call i8 @llvm.ctpop(i8 %a)
		%y = call i16 @llvm.ctpop(i16 %b)
		%z = call i8 @llvm.ctpop(i8 %x)
		ret i8 %z }`)
	if functions := m.Functions(); len(functions) != 3 || functions[2].Intrinsic() != ir.IntrinsicCtpop {
		t.Errorf("got\n%s", m)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range append(samples, "older.ll") {
		source := sample(f, name)
		f.Add(source)
		for part := range strings.SplitSeq(source, "\n\n") {
			f.Add(part)
		}
	}
	for _, fault := range faults {
		f.Add(fault.source)
	}
	f.Add(sample(f, "../../../testdata/run/typed_pointers.ll"))
	f.Fuzz(func(t *testing.T, source string) {
		// The compiler's way: each body is read into reused memory, and verified as the reader left it.
		m, streamedErr := text.ParseLazy("test.ll", []byte(source))
		if streamedErr == nil {
			streamedErr = m.Verify()
		}
		m, err := parseAndVerify(source)
		if (err == nil) != (streamedErr == nil) {
			t.Fatalf("resident bodies give the error %v, but streamed ones %v", err, streamedErr)
		}
		if err != nil {
			if _, ok := errors.AsType[*ir.Error](err); !ok || err.Error() == "" {
				t.Fatalf("the error %v has type %T", err, err)
			}
			return
		}
		printed := m.String()
		quick, err := parseAndVerify(printed)
		if err != nil {
			t.Fatalf("the printed module does not read back: %v\n%s", err, printed)
		}
		sameText(t, mustParse(t, withTabs(printed)).String(), quick.String())
	})
}

func ExampleParse() {
	m, err := text.Parse("square.ll", []byte(`
		define i32 @square(i32 %x) {
		  %y = mul i32 %x, %x
		  ret i32 %y
		}`))
	if err != nil {
		panic(err)
	}
	for use := range m.Function("square").Body().Arg(0).Uses() {
		fmt.Println(use.Index(), use.User())
	}
	// Output:
	// 1 %y = mul i32 %x, %x
	// 0 %y = mul i32 %x, %x
}
