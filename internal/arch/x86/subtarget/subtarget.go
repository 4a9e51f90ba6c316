// Package subtarget turns the names of x86-64 processors and features into a set of features.
package subtarget

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

const (
	baseline = "x86-64"
	// Native names the processor that this program runs on.
	Native = "native"
)

// Request is a processor and a list of features, such as "+avx2,-bmi". Either may be empty.
type Request struct {
	CPU, Features string
	// host is set by OnHost.
	host mc.Features
}

// OnHost returns the user's request for a function that is to run on this machine, and whose own request is
// given. If neither names a processor, the function starts with this one's features. Those never cause a
// refusal, and the function may turn them off.
func (r Request) OnHost(own Request) Request {
	if r.CPU == Native || r.CPU == "" && own.CPU == "" {
		r.host = Host()
	}
	return r
}

// Check returns an error for a name in the user's request that the instruction set lacks.
func (r Request) Check(set *mc.Set) error {
	if _, known := set.LookupCPU(r.CPU); !known && r.CPU != "" && r.CPU != Native {
		return fmt.Errorf("%q is not an x86-64 processor", r.CPU)
	}
	if r.CPU == Native && !Host().Has(isa.FeatureSSE2) {
		return errors.New("the native processor is not an x86-64 one")
	}
	for name, enable := range r.changes {
		if _, known := set.LookupFeature(name); !known && !onlyTunes(name) && (enable || !changesMeaning(name)) {
			return fmt.Errorf("the x86-64 feature %q is unknown or not supported", name)
		}
	}
	return nil
}

func (r Request) changes(yield func(name string, enable bool) bool) {
	for item := range strings.SplitSeq(r.Features, ",") {
		item = strings.TrimSpace(item)
		if item != "" && !yield(strings.TrimLeft(item, "+-"), item[0] != '-') {
			return
		}
	}
}

// onlyTunes reports whether a feature of LLVM's says no more than which of the same instructions are quick.
func onlyTunes(feature string) bool {
	return hasAnyPrefix(feature, `allow-light- branch-hint branchfusion false-deps- fast- faster- idivl-to- idivq-to- lea- macrofusion no-bypass-
		pad-short- prefer- sbb-dep- slow- sse-unaligned-mem tuning- use-glm- use-slm- vzeroupper`)
}

func hasAnyPrefix(feature, prefixes string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if strings.HasPrefix(feature, prefix) {
			return true
		}
	}
	return false
}

// changesMeaning tells the features that may not be ignored from those that only tune the code, or
// allow instructions that we never choose.
func changesMeaning(feature string) bool {
	return hasAnyPrefix(feature, "retpoline lvi- seses harden-sls- soft-float reserve- 16bit-mode 32bit-mode tagged-globals")
}

// Resolve returns the features of a function. As in llc, its own processor wins over the user's, and the
// user's features win over its own.
func Resolve(set *mc.Set, own, user Request) (mc.Features, error) {
	features, _ := set.LookupCPU(baseline)
	cpu := cmp.Or(own.CPU, user.CPU, baseline)
	extra, known := set.LookupCPU(cpu)
	// A processor's name adds nothing to a full list of features, which is what clang writes.
	if !known && own.CPU != "" && !strings.Contains(own.Features, "+sse2") {
		return features, fmt.Errorf("%q is not an x86-64 processor", cpu)
	}
	features, err := own.apply(set, features.Union(extra).Union(user.host))
	if err != nil {
		return features, err
	}
	if user.CPU == Native {
		features = features.Union(Host())
	}
	if features, err = user.apply(set, features); err == nil && !features.Has(isa.FeatureSSE2) {
		err = errors.New("code without SSE2 is not supported")
	}
	return features, err
}

func (r Request) apply(set *mc.Set, features mc.Features) (mc.Features, error) {
	for name, enable := range r.changes {
		switch feature, known := set.LookupFeature(name); {
		case known && enable:
			features = set.Enable(features, feature)
		case known:
			features = set.Disable(features, feature)
		case enable && changesMeaning(name):
			return features, fmt.Errorf("the feature %q is not supported", name)
		}
	}
	return features, nil
}
