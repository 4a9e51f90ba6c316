package bitcode_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/bitcode"
	"github.com/lathe-ir/lathe/ir/text"
)

var samples = []string{
	"../text/testdata/globals.ll", "../text/testdata/instructions.ll", "../text/testdata/debug.ll",
	"testdata/debugclasses.ll", "testdata/early.ll",
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func tempFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func assembleFile(t testing.TB, path string) []byte {
	t.Helper()
	return testenv.Run(t, "llvm-as-22", path, "-o", "-")
}

func assemble(t testing.TB, source string) []byte {
	t.Helper()
	return assembleFile(t, tempFile(t, "in.ll", []byte(source)))
}

func disassemble(t testing.TB, data []byte) string {
	t.Helper()
	return string(testenv.Run(t, "llvm-dis-22", tempFile(t, "in.bc", data), "-o", "-"))
}

func parseAndVerify(data []byte) (*ir.Module, error) {
	m, err := bitcode.Parse("test.bc", data)
	if err != nil {
		return nil, err
	}
	return m, m.Verify()
}

func mustParse(t testing.TB, data []byte) *ir.Module {
	t.Helper()
	m, err := parseAndVerify(data)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func mustParseLazy(t testing.TB, data []byte) *ir.Module {
	t.Helper()
	m, err := bitcode.ParseLazy("test.bc", data)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// noise is what depends on the order of use lists or on a file's name, and a ThinLTO summary.
var noise = regexp.MustCompile(`(?m) +; preds = .*$|^; ModuleID.*\n|^\n?\^\d+ = .*\n`)

func sameText(t testing.TB, got, want string) {
	t.Helper()
	a, b := strings.Split(noise.ReplaceAllString(got, ""), "\n"), strings.Split(noise.ReplaceAllString(want, ""), "\n")
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, a[i], b[i])
		}
	}
	if len(a) != len(b) {
		t.Fatalf("got %d lines, want %d", len(a), len(b))
	}
}

// sameToLLVM checks that LLVM finds in the printed module what it finds in the bitcode.
func sameToLLVM(t *testing.T, data []byte) {
	t.Helper()
	sameText(t, disassemble(t, assemble(t, mustParse(t, data).String())), disassemble(t, data))
}

func TestReadsWhatLLVMWrites(t *testing.T) {
	for _, path := range samples {
		t.Run(filepath.Base(path), func(t *testing.T) { sameToLLVM(t, assembleFile(t, path)) })
	}
	for seed := range 4 {
		t.Run(fmt.Sprint("stress", seed), func(t *testing.T) {
			sameToLLVM(t, assemble(t, string(testenv.Run(t, "llvm-stress-22", "-size=400", fmt.Sprint("-seed=", seed), "-o", "-"))))
		})
	}
}

// Back ends read debug nodes by their fields, so both readers must give the same ones, defaults left out.
func TestDebugNodesHaveTheFieldsOfTheTextForm(t *testing.T) {
	data := assembleFile(t, "testdata/debugclasses.ll")
	fromText, err := text.Parse("test.bc", []byte(disassemble(t, data)))
	if err != nil {
		t.Fatal(err)
	}
	describe := func(node *ir.Metadata) (out string) {
		for _, f := range node.Fields() {
			out += fmt.Sprintf("%s %d %d %q %v\n", f.Name, f.Kind, f.Int, f.Text, f.Node.Kind())
		}
		return out
	}
	want := fromText.NamedNodes("all")
	for i, node := range mustParse(t, data).NamedNodes("all") {
		if node.Class() != "DIGenericSubrange" { // LLVM writes its constant expressions as bare numbers
			sameText(t, describe(node), describe(want[i]))
		}
	}
}

func TestWrapperAndPadding(t *testing.T) {
	bare := assembleFile(t, "testdata/early.ll")
	header := []byte("\xDE\xC0\x17\x0B\x00\x00\x00\x00\x14\x00\x00\x00")
	header = append(binary.LittleEndian.AppendUint32(header, uint32(len(bare))), 7, 0, 0, 1)
	want := mustParse(t, bare).String()
	sameText(t, mustParse(t, slices.Concat(header, bare, []byte("more"))).String(), want)
	sameText(t, mustParse(t, slices.Concat(bare, make([]byte, 40))).String(), want)
	darwin := assemble(t, `target triple = "x86_64-apple-macosx" @x = global i8 1`)
	if !bytes.HasPrefix(darwin, header[:4]) {
		t.Fatal("LLVM wrote no wrapper")
	}
	sameToLLVM(t, darwin)
}

func TestSkeletonAnswersForBodiesThatAreUnread(t *testing.T) {
	m := mustParseLazy(t, assembleFile(t, "testdata/early.ll"))
	f := m.Function("backwards")
	if got := f.Metadata("own").Operand(1).Text(); got != "only here" || len(f.BlockAddresses()) != 1 {
		t.Fatalf("got the attachment %q and %d addresses", got, len(f.BlockAddresses()))
	}
	var body ir.Body
	if err := m.NewBodyReader().Read(f, &body); err != nil {
		t.Fatal(err)
	}
	if blocks := body.Blocks(); blocks[1].Address() != nil || blocks[2].Address() != f.BlockAddresses()[0] {
		t.Error("the address is on the wrong block")
	}
	if store := body.Blocks()[1].First().Next().Next(); store.Metadata("own").Operand(0) != f.Metadata("own") {
		t.Error("one node was made twice")
	}
}

func TestStreamingDoesNotAllocateAndLocationsOutliveTheBody(t *testing.T) {
	var source strings.Builder
	source.WriteString("%s = type { i32, ptr }\ndeclare i32 @g(ptr)\ndefine i32 @f(ptr %p) !dbg !3 {\n")
	for line := range 100 {
		fmt.Fprintf(&source, `getelementptr inbounds %%s, ptr %%p, i64 3, i32 1, !a !0
			#dbg_value(ptr %%p, !4, !DIExpression(), !DILocation(line: 1, scope: !3))
			call noundef i32 @g(ptr nonnull align 8 %%p) nounwind, !dbg !DILocation(line: %d, column: 7, scope: !3)
			`, line+1)
	}
	m := mustParseLazy(t, assemble(t, source.String()+`ret i32 7 }
		!llvm.module.flags = !{!1}
		!llvm.dbg.cu = !{!2}
		!0 = !{}
		!1 = !{i32 2, !"Debug Info Version", i32 3}
		!2 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "f.c", directory: ""))
		!3 = distinct !DISubprogram(name: "f", unit: !2, type: !DISubroutineType(types: !0))
		!4 = !DILocalVariable(name: "p", scope: !3)`))
	var body ir.Body
	reader, f := m.NewBodyReader(), m.Function("f")
	read := func() {
		if err := reader.Read(f, &body); err != nil {
			t.Fatal(err)
		}
	}
	if n := testing.AllocsPerRun(5, read); n > 2 {
		t.Errorf("%v allocations for one body", n)
	}
	if m.Function("g").HasUses() || f.Body() != nil {
		t.Error("streaming wrote to the module")
	}
	ref := body.Entry().Last().Prev().DebugLocRef()
	body.Reset(f)
	want := ir.Location{Line: 100, Column: 7, Scope: f.Metadata("dbg")}
	if got, node := m.Location(ref), m.Resolve(ref); got != want || m.Location(node.Ref()) != want || node != m.Resolve(ref) {
		t.Errorf("got %v and %v, want %v", got, node, want)
	}
}
