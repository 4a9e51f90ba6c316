package ir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// verifyWithLLVM fails on a warning too, which is how opt refuses debug information.
func verifyWithLLVM(t *testing.T, m *ir.Module) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.ll")
	if err := os.WriteFile(path, []byte(m.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if said := testenv.Run(t, "sh", "-c", `"$0" -disable-output "$1" 2>&1 || true`, testenv.Tool(t, "opt-22"), path); len(said) > 0 || m.Verify() != nil {
		t.Errorf("opt says %s, and Verify %v, of\n%s", said, m.Verify(), m)
	}
}

func TestClonesAreEqualAndIndependent(t *testing.T) {
	for _, name := range []string{"debug.ll", "globals.ll", "instructions.ll"} {
		source, err := os.ReadFile(filepath.Join("text", "testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		m, err := text.ParseLazy(name, source)
		if err != nil {
			t.Fatal(err)
		}
		before := m.String()
		twin, err := m.Clone()
		if err != nil {
			t.Fatal(err)
		}
		same(t, "the clone of "+name, twin.String(), strings.Replace(readModule(t, string(source)).String(), "test.ll", name, 1))
		for _, f := range twin.Functions() {
			if !f.IsDeclaration() {
				if _, err := f.Clone(f.Name() + ".copy"); err != nil {
					t.Fatal(err)
				}
			}
		}
		verifyWithLLVM(t, twin)
		for _, g := range twin.Globals() {
			g.Erase()
		}
		same(t, "the original "+name, m.String(), before)
	}
}

func TestLinkResolvesSymbols(t *testing.T) {
	const flag = "!llvm.module.flags = !{!0} !0 = "
	for _, c := range []struct{ into, source, want, gone string }{
		{"@x = weak global i32 1 @p = global ptr @x", "@x = global i32 2", "@p = global ptr @x\n@x = global i32 2", "weak"},
		{"@x = global i32 1", "@x = weak hidden global i32 2", "@x = hidden global i32 1", "i32 2"},
		{"@x = common global i8 0, align 16", "@x = common global i64 0", "common global i64 0, align 16", "i8"},
		{"@x = internal global i32 1", "@x = global i32 2", "@x.1 = internal global i32 1\n@x = global i32 2", "weak"},
		{"@x = global i32 1", "@x = private global i32 2 @y = private global i8 0 @p = global ptr @x", "@p = global ptr @x.1", "@y"},
		{"@a = appending global [1 x i8] [i8 1]", "@a = appending global [1 x i8] [i8 2]", "[2 x i8] [i8 1, i8 2]", "@a.1"},
		{"$x = comdat any @x = global i32 1, comdat", "$x = comdat any @x = global i32 2, comdat @y = global i8 0, comdat($x)", "i32 1", "@y"},
		{"$x = comdat largest @x = global i8 1, comdat", "$x = comdat largest @x = global i32 2, comdat", "i32 2, comdat", "i8"},
		{"@p = global ptr @x @x = external global i8", "$x = comdat any @x = linkonce_odr global i8 1, comdat @y = linkonce_odr global i8 2, comdat($x)", "@y =", "external"},
		{flag + `!{i32 7, !"PIC Level", i32 1}`, flag + `!{i32 7, !"PIC Level", i32 2}`, `Level", i32 2`, "i32 1"},
		{"", "@t = global ptr blockaddress(@f, %b) define internal void @f() { br label %b b: ret void }", "blockaddress(@f, %b)", "badref"},
		{"@x = global i32 1", "@x = global i32 2", "error: in @x: the symbol is already defined", "i32 1"},
		{flag + `!{i32 1, !"wchar_size", i32 4}`, flag + `!{i32 1, !"wchar_size", i32 2}`, `flag "wchar_size" is i32 2`, "!0"},
		{`target triple = "x86_64-linux"`, `target triple = "nvptx64-nvidia-cuda"`, "cannot link a module for nvptx64", "target"},
	} {
		m, source := readModule(t, c.into+` source_filename = "m"`), readModule(t, c.source)
		before, sourceBefore := m.String(), source.String()
		var got string
		if err := m.Link(source, ir.LinkOptions{}); err != nil {
			got = err.Error()
			same(t, "after a conflict", m.String(), before)
		} else {
			got = m.String()
			verifyWithLLVM(t, m)
		}
		same(t, "the source", source.String(), sourceBefore)
		if !strings.Contains(got, c.want) || strings.Contains(got, c.gone) {
			t.Errorf("linking %s into %s gives\n%s", c.source, c.into, got)
		}
	}
}
