package tdgen

import (
	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

func (b *builder) readFeatures() {
	for _, r := range b.derived("SubtargetFeature") {
		b.featureNames = append(b.featureNames, r.Name())
		if f, ok := b.set.LookupFeature(r.Text("Name")); ok {
			b.features[r.def] = f
			continue
		}
		if len(b.set.Features) == mc.MaxFeatures {
			r.Errorf("is one feature too many: there can be %d", mc.MaxFeatures)
			break
		}
		// A record can only name earlier ones, so what it implies is already complete.
		f := mc.Feature(len(b.set.Features))
		b.features[r.def] = f
		b.set.Features = append(b.set.Features, mc.NamedFeatures{Name: b.internText(r.Text("Name"))})
		b.set.Features[f].Features = b.implied(r.defs("Implies")).With(f)
	}
	for _, r := range b.derived("Processor") {
		if _, ok := b.set.LookupCPU(r.Text("Name")); ok {
			r.Errorf("is a second processor called %q", r.Text("Name"))
		}
		b.set.CPUs = append(b.set.CPUs,
			mc.NamedFeatures{Name: b.internText(r.Text("Name")), Features: b.implied(r.defs("Features"))})
	}
}

// implied returns the features with all that they imply.
func (b *builder) implied(features []*tablegen.Record) (all mc.Features) {
	for _, f := range features {
		all = b.set.Enable(all, b.features[f])
	}
	return all
}

// predicates returns the features that a record's Predicates need and shun.
func (b *builder) predicates(r Record) (needs, shuns mc.Features) {
	for _, def := range r.defs("Predicates") {
		for _, f := range b.read(def).defs("Needs") {
			needs = needs.With(b.features[f])
		}
		for _, f := range b.read(def).defs("Shuns") {
			shuns = shuns.With(b.features[f])
		}
	}
	return needs, shuns
}
