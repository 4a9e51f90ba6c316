package stress

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/ir/text"
	"github.com/lathe-ir/lathe/ir/transform"
)

// oddModules returns the lines of a file in testdata that are not comments. Each is a module.
func oddModules(t testing.TB, name string) []string {
	content, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(content), "\n"), func(line string) bool { return line == "" || line[0] == ';' })
}

func compileOdd(t *testing.T, module string, options lathe.Options) error {
	options.VerifyAllocation = true
	err := lathe.CompileSource(t.Context(), io.Discard, "odd.ll", []byte(module), options)
	if bug, ok := errors.AsType[*lathe.InternalError](err); ok {
		t.Fatalf("%v\n%s\n%s", bug, module, bug.Stack)
	}
	return err
}

// TestOddModules compiles each module, or expects the refusal that its comment gives.
func TestOddModules(t *testing.T) {
	for _, module := range oddModules(t, "odd.txt") {
		_, want, refused := strings.Cut(module, " ; ")
		for _, cpu := range []string{"x86-64", "x86-64-v3"} {
			options := lathe.Options{Target: lathe.Target{CPU: cpu}}
			// The optimiser may erase what the back end would refuse.
			if err := compileOdd(t, module, options); err != nil && !refused {
				t.Errorf("%s\ngives %v when optimised", module, err)
			}
			options.Optimize = lathe.OptimizeNever
			err := compileOdd(t, module, options)
			if refused != (err != nil) || refused && !strings.Contains(strings.Split(err.Error(), "\n")[0], want) {
				t.Errorf("%s\ngives %v", module, err)
			}
			if refused {
				break
			}
		}
	}
}

// kin lists the words that can stand for one another. A local can also become one of the first group.
func kin() (groups [][]string) {
	for line := range strings.Lines(`undef|poison|zeroinitializer|null|true|0|1|-1|2|3|7|8|16|32|63|64|255|-2147483648|4294967296|9223372036854775807|1.0
i1|i7|i8|i16|i32|i64|i65|i80|i128|i256|half|bfloat|float|double|x86_fp80|fp128|ptr|ptr addrspace(257)|{}|{i1, x86_fp80}|[3 x i64]|<1 x i1>|<16 x i1>|<2 x i8>|<3 x i32>|<4 x i64>|<4 x float>|<8 x half>|<2 x ptr>|<2 x i128>
add|sub|mul|and|or|or disjoint|xor|shl|lshr|ashr|udiv|sdiv|sdiv exact|urem|srem|fadd|fsub|fmul|fdiv|frem
trunc|zext|sext|bitcast|ptrtoint|inttoptr|sitofp|uitofp|fptosi|fptoui|fpext|fptrunc
eq|ne|ult|sle|ugt|sge|oeq|uno|une
call|tail call|musttail call|call win64cc|tail call tailcc|call preserve_allcc
define|define win64cc|define tailcc|define preserve_nonecc|define internal
load|load volatile
store|store volatile`) {
		groups = append(groups, strings.Split(strings.TrimSpace(line), "|"))
	}
	return groups
}

// FuzzCompile looks for IR that is a bug in Lathe to compile. Changed bytes seldom parse, so each four
// bytes of edits also put one word, or every such word, in place of its kin.
func FuzzCompile(f *testing.F) {
	for _, module := range oddModules(f, "odd.txt") {
		if !strings.Contains(module, " ; ") {
			f.Add(module, []byte{})
		}
	}
	groups := kin()
	f.Fuzz(func(t *testing.T, module string, edits []byte) {
		options := lathe.Options{Jobs: 1, Format: lathe.Format(len(edits) % 4 / 2), Target: lathe.Target{CPU: []string{"x86-64", "x86-64-v3"}[len(edits)%2]}}
		_ = compileOdd(t, swapWords(module, edits, groups), options) // a refusal is fine
	})
}

var token = regexp.MustCompile(`[-%@\w.]+|[^-%@\w.]+`)

// swapWords makes one change for each four bytes of edits. A local may also become one of those that are named shortly before it.
func swapWords(module string, edits []byte, groups [][]string) string {
	words := token.FindAllString(module, -1)
	for ; len(edits) >= 4 && len(words) > 0; edits = edits[4:] {
		at := (int(edits[0])<<8 | int(edits[1])) % len(words)
		old := words[at]
		group := slices.IndexFunc(groups, func(group []string) bool { return slices.Contains(group, old) })
		if group < 0 && old[0] != '%' {
			continue
		}
		choices := groups[max(group, 0)]
		if group < 0 && edits[3]%2 != 0 {
			choices = slices.DeleteFunc(slices.Clone(words[max(at-100, 0):at+1]), func(word string) bool { return word[0] != '%' })
		}
		for i := range words {
			if i == at || words[i] == old && group > 0 && edits[3]%4 != 0 {
				words[i] = choices[int(edits[2])%len(choices)]
			}
		}
	}
	return strings.Join(words, "")
}

// FuzzOptimize changes the modules that test the optimiser as FuzzCompile does. What is still valid must stay so when it is
// optimised, and must compile with the vectorisers of each processor.
func FuzzOptimize(f *testing.F) {
	for _, pattern := range []string{"../../optimize/testdata/run/*.ll", "../../optimize/loop/testdata/*.ll", "../../../ir/transform/testdata/*.ll"} {
		paths, _ := filepath.Glob(pattern)
		for i, path := range paths {
			module, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), string(module), []byte{})
		}
	}
	groups, targets := kin(), []lathe.Target{{CPU: "x86-64"}, {CPU: "x86-64-v3"}, {CPU: "x86-64-v4"}, {Triple: "aarch64-linux-gnu"}}
	f.Fuzz(func(t *testing.T, target uint8, module string, edits []byte) {
		module = swapWords(module, edits, groups)
		m, err := text.Parse("odd.ll", []byte(module))
		if err != nil || m.Verify() != nil {
			return
		}
		if bug, ok := errors.AsType[*lathe.InternalError](transform.Optimize(m)); ok {
			t.Fatalf("%v\n%s\n%s", bug, module, bug.Stack)
		} else if err := m.Verify(); err != nil {
			t.Fatalf("%v\n%s", err, module)
		}
		_ = compileOdd(t, module, lathe.Options{Jobs: 1, Optimize: lathe.OptimizeAlways, Target: targets[int(target)%len(targets)]}) // a refusal is fine
	})
}
