package upgrade_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/testing/testenv"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/text"
)

// shorthand matches 4i32 and 2double, which stand for vectors in testdata/old.txt.
var shorthand = regexp.MustCompile(`\b(\d+)(i\d+|float|double)\b`)

func randomConstant(r *rand.Rand, typ string) string {
	if parts := shorthand.FindStringSubmatch(typ); parts != nil {
		n, _ := strconv.Atoi(parts[1])
		lanes := make([]string, n)
		for i := range lanes {
			lanes[i] = parts[2] + " " + randomConstant(r, parts[2])
		}
		return "<" + strings.Join(lanes, ", ") + ">"
	}
	switch typ {
	case "ptr":
		return "%p"
	case "float", "double":
		return fmt.Sprintf("%d.0", 1+r.IntN(1000))
	case "i1":
		return "false"
	}
	bits, _ := strconv.Atoi(strings.TrimPrefix(typ, "i"))
	return fmt.Sprint(int64(r.Uint64()) >> (64 - bits))
}

// callers returns functions that call the intrinsic of one line with random constants. "i32<8" is an argument below 8.
func callers(r *rand.Rand, line string) string {
	words := strings.Fields(line)
	result, name, params := words[0], words[1], words[2:]
	var out strings.Builder
	for n := range 4 {
		var args []string
		for i, param := range words[2:] {
			typ, limit, bounded := strings.Cut(param, "<")
			value := randomConstant(r, typ)
			if bound, _ := strconv.Atoi(limit); bounded {
				value = fmt.Sprint(r.IntN(bound))
			}
			if args = append(args, typ+" "+value); n == 3 {
				params[i] = typ
			}
		}
		call := fmt.Sprintf("call %s @llvm.%s(%s)", result, name, strings.Join(args, ", "))
		if result == "void" {
			fmt.Fprintf(&out, "define void @%s.%d(ptr %%p) {\n %s\n ret void\n}\n", name, n, call)
		} else {
			fmt.Fprintf(&out, "define %s @%s.%d(ptr %%p) {\n %%r = %s\n ret %s %%r\n}\n", result, name, n, call, result)
		}
	}
	fmt.Fprintf(&out, "declare %s @llvm.%s(%s)\n", result, name, strings.Join(params, ", "))
	return shorthand.ReplaceAllString(out.String(), "<$1 x $2>")
}

// optimized returns the module as LLVM simplifies it, with no names in its bodies.
func optimized(t *testing.T, source string) *ir.Module {
	path := filepath.Join(t.TempDir(), "in.ll")
	if err := os.WriteFile(path, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := text.Parse("out.ll", testenv.Run(t, "opt-22", "-S", "-passes=function(instcombine<no-verify-fixpoint>),strip", path))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOldIntrinsicsMeanWhatLLVMMakesOfThem(t *testing.T) {
	list, err := os.ReadFile("testdata/old.txt")
	if err != nil {
		t.Fatal(err)
	}
	r, source := rand.New(rand.NewPCG(1, 2)), ""
	for line := range strings.Lines(string(list)) {
		source += callers(r, line)
	}
	ours, err := text.Parse("old.ll", []byte(source))
	if err == nil {
		err = ours.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
	// LLVM would upgrade whatever we had left, and so hide it.
	for _, f := range ours.Functions() {
		declaration := regexp.MustCompile(`declare.*\)`).FindString(f.String())
		if f.HasUses() && strings.Contains(source, declaration) {
			t.Errorf("@%s is still called", f.Name())
		}
	}
	got := optimized(t, ours.String())
	for _, want := range optimized(t, source).Functions() {
		if got := got.Function(want.Name()); !want.IsDeclaration() && got.String() != want.String() {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}

func TestCallWithTheWrongTypesIsLeftAlone(t *testing.T) {
	const call = "%r = call i32 @llvm.x86.sse41.pmuldq(<4 x i32> %x, <4 x i32> %x)"
	m, err := text.Parse("", []byte("define i32 @f(<4 x i32> %x) {\n"+call+"\nret i32 %r\n}"))
	if err != nil || !strings.Contains(m.String(), "{\n  "+call+"\n  ret i32 %r") {
		t.Errorf("got %v and\n%s", err, m)
	}
}
