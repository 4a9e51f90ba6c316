package subtarget

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/testing/testenv"
)

func TestResolve(t *testing.T) {
	for _, test := range []struct {
		own, user Request
		// want lists features that must be on or off, or starts with ! and is part of an error.
		want string
	}{
		{want: "+sse2,+cmov,-sse3"},
		{user: Request{CPU: "x86-64-v3"}, want: "+avx2,+bmi2,-avx512f"},
		{own: Request{CPU: "x86-64"}, user: Request{CPU: "x86-64-v3"}, want: "-avx"},
		{own: Request{Features: "+avx2"}, want: "+avx2,+sse4.1,-bmi"},
		{own: Request{CPU: "haswell", Features: "+avx2"}, user: Request{Features: "-avx"}, want: "-avx2,-fma,+bmi,+sse4.2"},
		{own: Request{Features: "+fast-gather,-retpoline"}, want: "+sse2"},
		{own: Request{CPU: "futurelake", Features: "+sse2,+avx"}, want: "+avx"},
		{own: Request{CPU: "futurelake"}, want: "!not an x86-64 processor"},
		{own: Request{Features: "+retpoline-indirect-calls"}, want: "!is not supported"},
		{own: Request{Features: "-sse"}, want: "!without SSE2"},
	} {
		features, err := Resolve(&isa.Set, test.own, test.user)
		if message, fails := strings.CutPrefix(test.want, "!"); fails != (err != nil) || fails && !strings.Contains(err.Error(), message) {
			t.Errorf("%v: got the error %v", test, err)
		} else if !fails {
			for name, on := range (Request{Features: test.want}).named().Changes {
				if feature, ok := isa.Set.LookupFeature(name); !ok || features.Has(feature) != on {
					t.Errorf("%v: %s is wrong", test, name)
				}
			}
		}
	}
}

func TestHiddenFeatureHidesThoseThatNeedIt(t *testing.T) {
	features := fromProbes([]probe{{isa.FeatureSSE42, true}, {isa.FeatureAVX, false}, {isa.FeatureAVX2, true}, {isa.FeatureBMI, true}})
	if features.Has(isa.FeatureAVX) || features.Has(isa.FeatureAVX2) || !features.Has(isa.FeatureBMI) || !features.Has(isa.FeatureSSE42) {
		t.Errorf("the features are %x", features)
	}
}

func TestFunctionMayTurnOffTheHostsFeatures(t *testing.T) {
	v3, _ := isa.Set.LookupCPU("x86-64-v3")
	defer SetHost(v3)()
	own := Request{Features: "-avx"}
	features, err := Resolve(&isa.Set, own, Request{}.OnHost(own))
	if err != nil || features.Has(isa.FeatureAVX) || !features.Has(isa.FeatureBMI2) {
		t.Errorf("got the features %x and the error %v", features, err)
	}
}

func TestHostAgreesWithClang(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the host is not x86-64")
	}
	module := string(testenv.Run(t, "clang-22", "-march=native", "-S", "-emit-llvm", "-o", "-", "-xc", "testdata/empty.c"))
	_, list, _ := strings.Cut(module, `"target-features"="`)
	list, _, _ = strings.Cut(list, `"`)
	host, compared := Host(), 0
	for name, want := range (Request{Features: list}).named().Changes {
		feature, _ := isa.Set.LookupFeature(name)
		if slices.ContainsFunc(probes.Get(), func(p probe) bool { return p.feature == feature }) {
			if compared++; host.Has(feature) != want {
				t.Errorf("clang says that %s is %t", name, want)
			}
		}
	}
	if compared < len(probes.Get())-1 { // clang does not look for ERMSB
		t.Errorf("clang names only %d of the %d features", compared, len(probes.Get()))
	}
}
