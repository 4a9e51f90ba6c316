package mc

import "github.com/lathe-ir/lathe/internal/support/pooled"

// Feature names an optional part of an instruction set, such as AVX2.
type Feature uint8

// MaxFeatures is the number of features that an instruction set can have.
const MaxFeatures = 192

// Features is a set of features. The zero value is empty.
type Features [MaxFeatures / 64]uint64

// Has reports whether f is in the set.
func (s Features) Has(f Feature) bool { return s[f/64]>>(f%64)&1 != 0 }

// HasAll reports whether every feature of t is in the set.
func (s Features) HasAll(t Features) bool {
	return t[0]&^s[0]|t[1]&^s[1]|t[2]&^s[2] == 0
}

// HasAny reports whether some feature of t is in the set.
func (s Features) HasAny(t Features) bool {
	return t[0]&s[0]|t[1]&s[1]|t[2]&s[2] != 0
}

// With returns the set with f added. Set.Enable also adds what f implies.
func (s Features) With(f Feature) Features {
	s[f/64] |= 1 << (f % 64)
	return s
}

// Without returns the set with f removed. Set.Disable also removes what implies f.
func (s Features) Without(f Feature) Features {
	s[f/64] &^= 1 << (f % 64)
	return s
}

// Union returns the features that are in either set.
func (s Features) Union(t Features) Features {
	return Features{s[0] | t[0], s[1] | t[1], s[2] | t[2]}
}

// NamedFeatures is a feature with all that it implies, itself included, or a
// processor with all that it has.
type NamedFeatures struct {
	Name     pooled.Span
	Features Features
}

// FeatureName returns f's name as -mattr spells it.
func (s *Set) FeatureName(f Feature) string { return s.String(s.Features[f].Name) }

// LookupFeature finds a feature by the name that -mattr gives it.
func (s *Set) LookupFeature(name string) (Feature, bool) {
	i := s.indexOf(s.Features, name)
	return Feature(max(i, 0)), i >= 0
}

// LookupCPU returns the features of the processor that -mcpu calls name.
func (s *Set) LookupCPU(name string) (Features, bool) {
	i := s.indexOf(s.CPUs, name)
	if i < 0 {
		return Features{}, false
	}
	return s.CPUs[i].Features, true
}

func (s *Set) indexOf(list []NamedFeatures, name string) int {
	for i := range list {
		if s.String(list[i].Name) == name {
			return i
		}
	}
	return -1
}

// Enable returns have with f and every feature that f implies.
func (s *Set) Enable(have Features, f Feature) Features {
	return have.Union(s.Features[f].Features)
}

// Disable returns have without f and without every feature that implies f.
func (s *Set) Disable(have Features, f Feature) Features {
	for i := range s.Features {
		if s.Features[i].Features.Has(f) {
			have = have.Without(Feature(i))
		}
	}
	return have
}
