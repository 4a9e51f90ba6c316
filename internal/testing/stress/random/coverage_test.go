package random

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/ir"
)

// TestEveryIntrinsicIsTried fails for an intrinsic that is not generated, not called by a program that
// checks itself, and not among the refusals that stress.TestOddModules expects.
func TestEveryIntrinsicIsTried(t *testing.T) {
	read := func(path string) string {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	tried, name := map[ir.Intrinsic]bool{}, regexp.MustCompile(`llvm\.[\w.]+`)
	collect := func(text string) {
		for _, callee := range name.FindAllString(text, -1) {
			tried[ir.LookupIntrinsic(callee)] = true
		}
	}
	programs, _ := filepath.Glob("../../../*/*/testdata/run/*.ll")
	for _, path := range append(programs, "../../../../cmd/lathe/testdata/trampoline.txtar") {
		collect(read(path))
	}
	for line := range strings.Lines(read("../testdata/odd.txt")) {
		if _, message, _ := strings.Cut(line, " ; "); strings.HasSuffix(message, " is not supported\n") {
			collect(message)
		}
	}
	for id, other := range map[ir.Intrinsic]struct{ path, text string }{
		ir.IntrinsicVectorSplice: {"vectortest/operations_test.go", "vector.splice"},
		ir.IntrinsicEHTypeIDFor:  {"emit/testdata/catcher.cpp", "catch ("},
	} {
		tried[id] = strings.Contains(read("../../../arch/x86/"+other.path), other.text)
	}
	for id, generated := ir.IntrinsicOther+1, 0; int(id) < ir.NumIntrinsics; id++ {
		for ; !tried[id] && generated < 5000; generated++ {
			test := newTest(amd64(), 1, generated)
			collect(test.sources[0].String() + test.sources[1].String())
		}
		if !tried[id] {
			t.Errorf("no test tries %s", id)
		}
	}
}
