package machine

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Native names the processor that this program runs on.
const Native = "native"

// Processors turns the names of one architecture's processors and features into sets of features.
type Processors struct {
	// Architecture is its name in messages, which follows "an". Baseline is the processor that all others include.
	Architecture, Baseline string
	// Required is a feature without which no code can be made, and RequiredName its name in messages.
	Required     mc.Feature
	RequiredName string
	// ChangeMeaning lists prefixes, with spaces between them. An unknown feature whose name has one may not be
	// ignored. Other unknown features only tune the code, or allow instructions that are never chosen.
	ChangeMeaning string
	// OnlyTune lists likewise the prefixes of the features that the user may ask for, but that have no effect.
	OnlyTune string
	// Host returns the features of the processor that this program runs on.
	Host func() mc.Features
}

// Changes yields each feature of the request, and whether it is turned on.
func (r Request) Changes(yield func(name string, enable bool) bool) {
	for item := range strings.SplitSeq(r.Features, ",") {
		item = strings.TrimSpace(item)
		if item != "" && !yield(strings.TrimLeft(item, "+-"), item[0] != '-') {
			return
		}
	}
}

// Check returns an error for a name in the user's request that the instruction set lacks.
func (p *Processors) Check(set *mc.Set, user Request) error {
	if _, known := set.LookupCPU(user.CPU); !known && user.CPU != "" && user.CPU != Native {
		return fmt.Errorf("%q is not an %s processor", user.CPU, p.Architecture)
	}
	if user.CPU == Native && !p.Host().Has(p.Required) {
		return fmt.Errorf("the native processor is not an %s one", p.Architecture)
	}
	for name, enable := range user.Changes {
		if _, known := set.LookupFeature(name); !known && !hasAnyPrefix(name, p.OnlyTune) && (enable || !hasAnyPrefix(name, p.ChangeMeaning)) {
			return fmt.Errorf("the %s feature %q is unknown or not supported", p.Architecture, name)
		}
	}
	return nil
}

func hasAnyPrefix(feature, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(feature, prefix) {
			return true
		}
	}
	return false
}

// Resolve returns the features of a function, starting from a set that its attributes may reduce. As in llc, its
// own processor wins over the user's, and the user's features win over its own.
func (p *Processors) Resolve(set *mc.Set, own, user Request, start mc.Features) (mc.Features, error) {
	features, _ := set.LookupCPU(p.Baseline)
	cpu := cmp.Or(own.CPU, user.CPU, p.Baseline)
	extra, known := set.LookupCPU(cpu)
	// A processor's name adds nothing to a full list of features, which is what clang writes.
	if !known && own.CPU != "" && !strings.Contains(own.Features, "+"+set.FeatureName(p.Required)) {
		return features, fmt.Errorf("%q is not an %s processor", cpu, p.Architecture)
	}
	features, err := p.apply(set, own, features.Union(extra).Union(start))
	if err != nil {
		return features, err
	}
	if user.CPU == Native {
		features = features.Union(p.Host())
	}
	if features, err = p.apply(set, user, features); err == nil && !features.Has(p.Required) {
		err = fmt.Errorf("code without %s is not supported", p.RequiredName)
	}
	return features, err
}

func (p *Processors) apply(set *mc.Set, r Request, features mc.Features) (mc.Features, error) {
	for name, enable := range r.Changes {
		switch feature, known := set.LookupFeature(name); {
		case known && enable:
			features = set.Enable(features, feature)
		case known:
			features = set.Disable(features, feature)
		case enable && hasAnyPrefix(name, p.ChangeMeaning):
			return features, fmt.Errorf("the feature %q is not supported", name)
		}
	}
	return features, nil
}

// RefuseLacking returns the error for a function that is to run here and needs some features that this processor
// lacks, or nil if there are none.
func RefuseLacking(set *mc.Set, fn *ir.Function, lacking []mc.Feature) error {
	if len(lacking) == 0 {
		return nil
	}
	var names []string
	for _, feature := range lacking {
		names = append(names, set.FeatureName(feature))
	}
	err := fn.Errorf("it needs features that this processor lacks: %s", strings.Join(names, ", "))
	err.Note = "to compile it without them, set the features (-mattr) to -" + strings.Join(names, ",-")
	return err
}
