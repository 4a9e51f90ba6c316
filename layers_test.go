package lathe_test

import (
	"bytes"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

const modulePath = "github.com/lathe-ir/lathe"

// layers lists folders from the bottom up. A package is in the layer of the longest entry that is it or holds
// it, and may import only from its own layer and those below.
var layers = [][]string{
	{"internal/support"},
	{"ir", "mc", "tablegen", "internal/cost", "internal/builtins", "internal/arch/x86/cpuid"},
	{"internal/analysis", "internal/codegen/mir", "internal/codegen/pattern", "internal/codegen/linkage", "internal/inspect"},
	{"internal/optimize", "ir/transform", "internal/objfile", "internal/tdgen", "internal/arch/baseline"},
	{"internal/asm", "internal/toolchain", "internal/inspect/fragment"},
	{"internal/codegen"},
	{"internal/arch", "internal/bridge"},
	{"."},
	{"internal/loader", "internal/gen"},
	{"jit", "cuda", "loopstats", "internal/cc"},
	{"cmd", "examples", "internal/testing"},
}

func within(folder, outer string) bool {
	return folder == outer || strings.HasPrefix(folder, outer+"/")
}

// layerOf returns -1 for a folder that no layer has.
func layerOf(folder string) int {
	layer, longest := -1, ""
	for i, entries := range layers {
		for _, entry := range entries {
			if within(folder, entry) && len(entry) > len(longest) {
				layer, longest = i, entry
			}
		}
	}
	return layer
}

// sourceFiles returns the module's Go files but for tests.
func sourceFiles(t *testing.T) (files []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files = append(files, name)
		}
		return err
	})
	if err != nil || len(files) < 100 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

// architectureOf returns the target that a folder belongs to, or "".
func architectureOf(folder string) string {
	for _, name := range []string{"x86", "arm64", "ptx"} {
		if within(folder, "internal/arch/"+name) {
			return name
		}
	}
	return ""
}

func TestImportsPointDown(t *testing.T) {
	for _, name := range sourceFiles(t) {
		from := path.Dir(name)
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
			continue
		}
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), filepath.FromSlash(name), nil, parser.ImportsOnly)).Imports {
			rest, ours := strings.CutPrefix(must(strconv.Unquote(spec.Path.Value)), modulePath)
			if !ours {
				continue
			}
			to := path.Join(".", rest)
			if layerOf(to) > layerOf(from) {
				t.Errorf("%s imports %s, which is in a higher layer", name, to)
			}
			if a, b := architectureOf(from), architectureOf(to); a != "" && b != "" && a != b {
				t.Errorf("%s imports %s, which is another target's", name, to)
			}
		}
	}
}

// generic is the folders whose code, strings included, may name no processor and no object format.
var generic = []string{
	"mc", "internal/support", "internal/analysis", "internal/optimize", "internal/codegen", "internal/asm/assembler",
	"internal/objfile/object", "internal/objfile/placing", "internal/objfile/initialisers", "internal/objfile/unwind",
	"internal/objfile/relax", "internal/objfile/dwarf", "internal/objfile/linetable",
}

var (
	// particular matches a word of a name or string, such as the ELF of "writeELF".
	particular = regexp.MustCompile(`^(?i:x86|x87|amd64|aarch64|arm64|elf|coff|macho|sse\d*|avx\d*|rex|[xyz]mm\d*|r[abcd]x|r[sb]p|neon|ehdr|lbss|ldata|lrodata)$`)
	// gnuWord matches what only the assembler may name, since it reads the syntax of GNU as for any processor, and the
	// writer of DWARF's tables of names, which GNU defined.
	gnuWord  = regexp.MustCompile(`^(?i:gnu|[dq]words?)$`)
	nameWord = regexp.MustCompile(`[A-Z]?[a-z]+\d*|[A-Z]+\d*`)
	// typeName matches the IR's own name for the 80-bit float, which any pass may meet.
	typeName = regexp.MustCompile(`X86FP80|X86AMX|x86_fp80`)
)

func TestGenericPackagesNameNoTarget(t *testing.T) {
	for _, name := range sourceFiles(t) {
		if !slices.ContainsFunc(generic, func(outer string) bool { return within(path.Dir(name), outer) }) {
			continue
		}
		if name == "internal/codegen/linkage/triple.go" { // it reads the words of a triple
			continue
		}
		source := must(os.ReadFile(name))
		file := token.NewFileSet().AddFile(name, -1, len(source))
		var s scanner.Scanner
		s.Init(file, source, nil, 0)
		for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
			words := nameWord.FindAllString(typeName.ReplaceAllString(text, ""), -1)
			isGNU := slices.ContainsFunc(words, gnuWord.MatchString) && !within(name, "internal/asm/assembler") && name != "internal/objfile/dwarf/names.go"
			if kind != token.INT && (isGNU || slices.ContainsFunc(words, particular.MatchString)) {
				t.Errorf("%s: %s belongs to one target or object format", file.Position(pos), text)
			}
		}
	}
}

// A program that only runs code must not grow with each new target.
func TestJITLinksOnlyTheHostsBackEnd(t *testing.T) {
	program := filepath.Join(t.TempDir(), "calc")
	testenv.Run(t, "go", "build", "-o", program, "./examples/calc")
	binary := must(os.ReadFile(program))
	for folder, arch := range map[string]string{"x86": "amd64", "arm64": "arm64", "ptx": ""} {
		// Go keeps the name of every function that it links.
		if linked := bytes.Contains(binary, []byte("internal/arch/"+folder+"/lower.(*Lowerer).")); linked != (arch == runtime.GOARCH) {
			t.Errorf("on %s, it is %t that the back end for %s is linked", runtime.GOARCH, linked, folder)
		}
		if arch != runtime.GOARCH && bytes.Contains(binary, []byte("internal/arch/"+folder+"/costs.Table")) {
			t.Errorf("on %s, the tables for %s are linked", runtime.GOARCH, folder)
		}
	}
}
