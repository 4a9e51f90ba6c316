package backend

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

const oldestProcessor = "sm_75"

// processor is the GPU that a module is for.
type processor struct {
	name string
	// number is 90 for sm_90.
	number int
	// selectable is its features with every version of PTX.
	selectable mc.Features
	// version is the least that it, or the user, asks for: 78 for PTX 7.8.
	version int
}

// chooseProcessor takes the user's processor, or else the newest that a function names.
func chooseProcessor(m *ir.Module, cpu, features string) (processor, error) {
	p := processor{name: cmp.Or(cpu, oldestProcessor)}
	for _, fn := range m.Functions() {
		own, _ := fn.Attributes.Fn().Lookup("target-cpu")
		if cpu == "" && processorNumber(own) > processorNumber(p.name) {
			p.name = own
		}
		// Inline PTX may need the version that the front end assumed.
		wanted, _ := fn.Attributes.Fn().Lookup("target-features")
		for feature := range strings.SplitSeq(wanted, ",") {
			p.version = max(p.version, numberAfter("+ptx", feature))
		}
	}
	var known bool
	if p.selectable, known = isa.Set.LookupCPU(p.name); !known {
		var names []string
		for _, c := range isa.Set.CPUs {
			names = append(names, isa.Set.String(c.Name))
		}
		return p, fmt.Errorf("unknown processor %q: those for PTX are %s", p.name, strings.Join(names, ", "))
	}
	for feature := range strings.SplitSeq(features, ",") {
		if feature != "" && numberAfter("+ptx", feature) == 0 && feature != "+"+p.name {
			return p, fmt.Errorf("unknown feature %q: PTX takes only a version, such as +ptx80", feature)
		}
		p.version = max(p.version, numberAfter("+ptx", feature))
	}
	p.number, p.version = processorNumber(p.name), max(p.version, versionOf(p.selectable))
	for f := range mc.Feature(len(isa.Set.Features)) {
		if numberAfter("ptx", isa.Set.FeatureName(f)) != 0 {
			p.selectable = p.selectable.With(f)
		}
	}
	return p, nil
}

func processorNumber(name string) int { return numberAfter("sm_", strings.TrimRight(name, "af")) }

// numberAfter returns the number that follows a prefix, or zero.
func numberAfter(prefix, text string) (n int) {
	if digits, ok := strings.CutPrefix(text, prefix); ok {
		n, _ = strconv.Atoi(digits)
	}
	return n
}

// versionOf returns the version of PTX that features need.
func versionOf(features mc.Features) (version int) {
	for f := range mc.Feature(len(isa.Set.Features)) {
		if features.Has(f) {
			version = max(version, numberAfter("ptx", isa.Set.FeatureName(f)))
		}
	}
	return version
}
