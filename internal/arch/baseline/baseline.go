// Package baseline knows what every processor of an architecture has, without loading any description of instructions.
package baseline

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/ir"
)

// processor is a CPU and features, as attributes name them.
type processor struct {
	cpu      string
	features []string
}

func baselineOf(triple string) processor {
	switch arch, _, _ := strings.Cut(triple, "-"); arch {
	case "", "x86_64", "amd64":
		return processor{"x86-64", []string{"+cmov", "+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"}}
	case "aarch64", "arm64":
		return processor{"generic", []string{"+fp-armv8", "+neon", "+v8a", "+outline-atomics"}}
	}
	return processor{}
}

// IsCPU reports whether a triple names a CPU. A module that has none may yet be compiled for a GPU.
func IsCPU(triple string) bool { return triple != "" && baselineOf(triple).cpu != "" }

// Compare compares functions' processors by their names alone. Where those cannot show that a callee fits, it does not.
func Compare(triple string) inline.CompareProcessors {
	base := baselineOf(triple)
	beyond := func(set *ir.AttributeSet) (p processor) {
		if p.cpu, _ = set.Lookup("target-cpu"); p.cpu == base.cpu {
			p.cpu = ""
		}
		list, _ := set.Lookup("target-features")
		p.features = slices.DeleteFunc(strings.Split(list, ","), func(f string) bool { return f == "" || slices.Contains(base.features, f) })
		return p
	}
	return func(caller, callee *ir.AttributeSet) inline.Fit {
		have, want := beyond(caller), beyond(callee)
		lacks := func(from, in []string, sign byte) bool {
			return slices.ContainsFunc(from, func(f string) bool { return f[0] == sign && !slices.Contains(in, f) })
		}
		switch {
		case have.cpu == want.cpu && slices.Equal(have.features, want.features):
			return inline.Same
		case want.cpu != "" && want.cpu != have.cpu || lacks(want.features, have.features, '+') || lacks(have.features, want.features, '-'):
			return inline.Exceeds
		}
		return inline.Within
	}
}
