package lathe_test

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// link runs gcc with one of the linkers, which must have no complaint.
func link(t *testing.T, linker string, args ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the code runs only on x86-64 Linux")
	}
	dir := t.TempDir()
	if err := os.Symlink(testenv.Tool(t, linker), filepath.Join(dir, "ld")); err != nil {
		t.Fatal(err)
	}
	output := filepath.Join(dir, "linked")
	testenv.Run(t, "gcc", append([]string{"-B" + dir, "-Wl,--fatal-warnings,-z,text", "-o", output}, args...)...)
	return output
}

func expectOutput(t *testing.T, program, want string) {
	t.Helper()
	if got, err := exec.CommandContext(t.Context(), program).CombinedOutput(); err != nil || string(got) != want {
		t.Errorf("the program printed %q and ended with %v, want %q", got, err, want)
	}
}

func TestLinking(t *testing.T) {
	static, split := lathe.Options{RelocationModel: lathe.Static}, lathe.Options{FunctionSections: true, DataSections: true}
	for _, test := range []struct {
		name             string
		program, library lathe.Options
		flags            string
		shared           bool
	}{
		{name: "PIE", flags: "-pie"},
		{name: "PIC in a fixed executable", flags: "-no-pie"},
		{name: "static model", program: static, library: static, flags: "-no-pie"},
		{name: "collected sections", program: split, library: split, flags: "-pie -Wl,--gc-sections"},
		{name: "PIE and shared library", flags: "-pie", shared: true},
		{name: "static model and shared library", program: static, library: split, flags: "-no-pie", shared: true},
	} {
		for format, formatName := range []string{lathe.Object: "object", lathe.Assembly: "assembly"} {
			t.Run(test.name+"/"+formatName, func(t *testing.T) {
				test.program.Format, test.library.Format = lathe.Format(format), lathe.Format(format)
				program := compileFile(t, "testdata/link/program.ll", test.program)
				object := compileFile(t, "testdata/link/library.ll", test.library)
				for _, linker := range []string{"ld", "ld.lld-22"} {
					library := object
					if test.shared {
						library = link(t, linker, "-shared", object)
					}
					linked := link(t, linker, append(strings.Fields(test.flags), program, library)...)
					expectOutput(t, linked, "done\n")
					expectPlainStack(t, linked)
				}
			})
		}
	}
}

func expectPlainStack(t *testing.T, program string) {
	t.Helper()
	file := must(elf.Open(program))
	defer file.Close()
	if !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_GNU_STACK && p.Flags&elf.PF_X == 0 }) {
		t.Error("the stack is executable")
	}
}

// TestManySections has more sections than ELF's 16-bit fields can count.
func TestManySections(t *testing.T) {
	const count = 66000
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "@v%d = global i32 %d\n", i, i+1)
	}
	fmt.Fprintf(&source, `$late = comdat any
@late = linkonce_odr global ptr @last, comdat
@last = private global ptr @v%d
@format = private constant [3 x i8] c"%%d\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
  %%last = load ptr, ptr @late
  %%address = load ptr, ptr %%last
  %%value = load i32, ptr %%address
  call i32 (ptr, ...) @printf(ptr @format, i32 %%value)
  ret i32 0
}`, count-1)
	path := filepath.Join(t.TempDir(), "many.ll")
	if err := os.WriteFile(path, []byte(source.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	object := compileFile(t, path, lathe.Options{DataSections: true})
	for _, linker := range []string{"ld", "ld.lld-22"} {
		expectOutput(t, link(t, linker, object), fmt.Sprint(count))
	}
}
