package runtest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

// ordering matches the start of a function, and the instructions and helpers that say how an access is ordered.
var ordering = regexp.MustCompile(`(?m)^f\d+:|\t(ld(a?x|ap?)r|st(l?x|l)r|cas|swp|ld(add|clr|set|eor|[su]m(ax|in)))\w*|dmb\t\w+|__aarch64_\w+`)

func orderings(text []byte) (functions [][]string) {
	for _, word := range ordering.FindAllString(string(text), -1) {
		if last := len(functions) - 1; word[0] == 'f' {
			functions = append(functions, nil)
		} else if !slices.Contains(functions[last], word) {
			functions[last] = append(functions[last], word)
		}
	}
	return functions
}

// An emulator on a strongly ordered host cannot show a missing acquire or release.
func TestAtomicsAreOrderedAsLLCOrdersThem(t *testing.T) {
	var bodies []string
	for _, order := range strings.Fields("monotonic acquire release acq_rel seq_cst") {
		if order != "monotonic" {
			bodies = append(bodies, "fence "+order)
		}
		for _, typ := range strings.Fields("i8 i16 i32 i64") {
			add := func(body string) {
				bodies = append(bodies, strings.NewReplacer("T", typ, "O", order).Replace("%x = load T, ptr %q\n"+body))
			}
			for _, op := range strings.Fields("xchg add sub and or xor max umin") {
				add("%r = atomicrmw " + op + " ptr %p, T %x O\nstore T %r, ptr %q")
			}
			// A load that nothing reads must still acquire.
			add("%r = atomicrmw xchg ptr %p, T %x O")
			add("%r = atomicrmw add ptr %p, T %x O")
			for _, failure := range strings.Fields("monotonic acquire seq_cst") {
				add("%r = cmpxchg ptr %p, T %x, T 1 O " + failure + "\nstore {T, i1} %r, ptr %q")
			}
			if !strings.Contains(order, "rel") {
				add("%r = load atomic T, ptr %p O, align 8\nstore T %r, ptr %q")
			}
			if !strings.Contains(order, "acq") {
				add("store atomic T %x, ptr %p O, align 8")
			}
		}
	}
	var source []byte
	for i, body := range bodies {
		source = fmt.Appendf(source, "define void @f%d(ptr %%p, ptr %%q) nounwind {\n%s\nret void\n}\n", i, body)
	}
	path := filepath.Join(t.TempDir(), "atomics.ll")
	if err := os.WriteFile(path, source, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, features := range []string{"+neon", "+lse,+rcpc", "+outline-atomics"} {
		var text bytes.Buffer
		options := lathe.Options{Target: lathe.Target{Triple: triple, Features: features}, Format: lathe.Assembly, Optimize: lathe.OptimizeNever}
		if err := lathe.CompileSource(t.Context(), &text, path, source, options); err != nil {
			t.Fatal(err)
		}
		got, want := orderings(text.Bytes()), orderings(testenv.Run(t, "llc-22", "-O1", "-mtriple="+triple, "-mattr="+features, path, "-o", "-"))
		for i, body := range bodies {
			if !slices.Equal(got[i], want[i]) {
				t.Errorf("with %s, %q has %q, want %q", features, body, got[i], want[i])
			}
		}
	}
}
