package systems

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

const generated = "../../../examples/gen"

func TestGeneratedCodeBuildsForMacOS(t *testing.T) {
	testenv.GoFor(t, "darwin", "arm64", "build", "-o", filepath.Join(t.TempDir(), "gen"), generated)
}

// TestOnWindows has its parts share one Wine, which is slow to start.
func TestOnWindows(t *testing.T) {
	wine := testenv.StartWine(t)
	t.Run("lathe run", func(t *testing.T) { testRun(t, wine) })
	t.Run("lathe gen", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "gen.exe")
		testenv.GoFor(t, "windows", "amd64", "build", "-o", program, generated)
		if output, err := wine.Command(program).Output(); err != nil || !strings.HasSuffix(string(output), "\n4\n-5 9\n28\n") {
			t.Errorf("it gave %v and %q", err, output)
		}
	})
}

// wideRounding has results that do not fit in a long on Windows.
const wideRounding = `@x = global double -1.0e12
define i32 @main() "target-cpu"="x86-64" {
  %x = load volatile double, ptr @x
  %a = call i64 @llvm.lrint(double %x)
  %b = call i64 @llvm.lround(double %x)
  %sum = add i64 %a, %b
  %wrong = icmp ne i64 %sum, -2000000000000
  %status = zext i1 %wrong to i32
  ret i32 %status
}`

func testRun(t *testing.T, wine *testenv.Wine) {
	command := filepath.Join(t.TempDir(), "lathe.exe")
	testenv.GoFor(t, "windows", "amd64", "build", "-o", command, "../../../cmd/lathe")
	file := func(source string) string { return temporary(t, "program.ll", []byte(source)) }
	program := file(clangIR(t, windowsTriple, "windows_run.cpp", "-O1"))
	const user = "declare i32 @%s() define i32 @main() { %%r = call i32 @%[1]s() ret i32 %%r }"
	for _, test := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{program, "a b"}, 7, "constructed\n2 a b, 3 from 1e+30\nunwound\ncaught\nthread's\nthread 5 6\nhandler\ndestroyed\n"},
		{[]string{"-extra-module", file("define i32 @other() { ret i32 42 }"), file(fmt.Sprintf(user, "other"))}, 42, ""},
		{[]string{"-load", "advapi32.dll", file(`declare i32 @GetSidLengthRequired(i8) define i32 @main() { %r = call i32 @GetSidLengthRequired(i8 2) ret i32 %r }`)}, 16, ""},
		{[]string{file(wideRounding)}, 0, ""},
		{[]string{file(fmt.Sprintf(user, "absent"))}, 1, "undefined symbol: absent"},
		{[]string{file(fmt.Sprintf(user, "roundl"))}, 1, "undefined symbol: roundl"},
		{[]string{file(fmt.Sprintf(user, "__addtf3"))}, 1, "undefined symbol: __addtf3"},
		{[]string{"-keep", "kept", program}, 1, "only on Linux"},
		{[]string{file(`target triple = "x86_64-linux-gnu"`)}, 1, "cannot run on this machine"},
	} {
		run := wine.Command(command, append([]string{"run"}, test.args...)...)
		output, _ := run.CombinedOutput()
		if status := run.ProcessState.ExitCode(); status != test.status || !strings.Contains(strings.ReplaceAll(string(output), "\r", ""), test.want) {
			t.Errorf("with %q the status is %d, and the output:\n%s", test.args, status, output)
		}
	}
}
