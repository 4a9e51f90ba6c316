package subtarget

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/mc"
)

// probe is a feature that has been looked for.
type probe struct {
	feature mc.Feature
	present bool
}

// probes covers the features whose instructions a compiler chooses, and leaves out those of systems code.
var probes = lazy.Value[[]probe]{Make: func() []probe {
	x := &cpu.X86
	// Package cpu reports the rest not at all, or only beside AVX-512.
	const structuredLeaf, extendedLeaf = 7, 0x80000001
	var b, c, d uint32
	if highest, _, _, _ := cpuid(0); highest >= structuredLeaf {
		_, b, c, d = cpuid(structuredLeaf)
	}
	_, _, extended, _ := cpuid(extendedLeaf)
	bit := func(word uint32, n int) bool { return word>>n&1 != 0 }
	return []probe{
		{isa.FeatureSSE3, x.HasSSE3}, {isa.FeatureSSSE3, x.HasSSSE3}, {isa.FeatureSSE41, x.HasSSE41},
		{isa.FeatureSSE42, x.HasSSE42}, {isa.FeatureCRC32, x.HasSSE42}, {isa.FeaturePOPCNT, x.HasPOPCNT},
		{isa.FeatureCX16, x.HasCX16}, {isa.FeatureLAHFSAHF, x.HasLAHF}, {isa.FeatureLZCNT, x.HasLZCNT},
		{isa.FeatureMOVBE, x.HasMOVBE}, {isa.FeatureBMI, x.HasBMI1}, {isa.FeatureBMI2, x.HasBMI2},
		{isa.FeatureADX, x.HasADX}, {isa.FeatureAES, x.HasAES}, {isa.FeaturePCLMUL, x.HasPCLMULQDQ},
		{isa.FeatureRDRAND, x.HasRDRAND}, {isa.FeatureRDSEED, x.HasRDSEED},
		{isa.FeatureXSAVE, x.HasXSAVE}, {isa.FeatureAVX, x.HasAVX}, {isa.FeatureAVX2, x.HasAVX2},
		{isa.FeatureFMA, x.HasFMA && x.HasAVX}, {isa.FeatureF16C, x.HasF16C && x.HasAVX},
		{isa.FeatureAVXVNNI, x.HasAVXVNNI}, {isa.FeatureAVXIFMA, x.HasAVXIFMA}, {isa.FeatureAVXVNNIINT8, x.HasAVXVNNIInt8},
		{isa.FeatureAVX512, x.HasAVX512F}, {isa.FeatureVLX, x.HasAVX512VL}, {isa.FeatureBWI, x.HasAVX512BW},
		{isa.FeatureDQI, x.HasAVX512DQ}, {isa.FeatureCDI, x.HasAVX512CD}, {isa.FeatureIFMA, x.HasAVX512IFMA},
		{isa.FeatureVBMI, x.HasAVX512VBMI}, {isa.FeatureVBMI2, x.HasAVX512VBMI2}, {isa.FeatureVNNI, x.HasAVX512VNNI},
		{isa.FeatureBITALG, x.HasAVX512BITALG}, {isa.FeatureVPOPCNTDQ, x.HasAVX512VPOPCNTDQ}, {isa.FeatureBF16, x.HasAVX512BF16},
		{isa.FeatureERMSB, x.HasERMS}, {isa.FeatureSHA, bit(b, 29)}, {isa.FeatureGFNI, bit(c, 8)},
		{isa.FeatureVAES, bit(c, 9) && x.HasAVX2}, {isa.FeatureVPCLMULQDQ, bit(c, 10) && x.HasAVX},
		{isa.FeatureFP16, bit(d, 23) && x.HasAVX512BW}, {isa.FeatureSSE4A, bit(extended, 6)}, {isa.FeatureTBM, bit(extended, 21)},
		{isa.FeatureXOP, bit(extended, 11) && x.HasAVX}, {isa.FeatureFMA4, bit(extended, 16) && x.HasAVX},
		{isa.FeatureCLFLUSHOPT, bit(b, 23)}, {isa.FeatureCLWB, bit(b, 24)}, {isa.FeaturePRFCHW, bit(extended, 8)},
	}
}}

// detected holds what Host returns. It is nil until the first use.
var detected atomic.Pointer[mc.Features]

// Host returns the features of the processor that this program runs on. It returns none on another
// architecture.
func Host() mc.Features {
	if features := detected.Load(); features != nil {
		return *features
	}
	var features mc.Features
	if runtime.GOARCH == "amd64" {
		features = fromProbes(probes.Get())
	}
	detected.CompareAndSwap(nil, &features)
	return *detected.Load()
}

// fromProbes returns the features that are present along with all that they imply. A hypervisor, or
// GODEBUG=cpu.avx=off, can hide a feature and leave those that build on it.
func fromProbes(probes []probe) mc.Features {
	features, _ := isa.Set.LookupCPU(baseline)
	for _, p := range probes {
		if p.present {
			features = isa.Set.Enable(features, p.feature)
		}
	}
	for _, p := range probes {
		if !p.present {
			features = isa.Set.Disable(features, p.feature)
		}
	}
	return features
}

// SetHost makes Host return the features until restore is called. It is for tests.
func SetHost(features mc.Features) (restore func()) {
	old := detected.Swap(&features)
	return func() { detected.Store(old) }
}

// HostLacks returns those of the features that this processor is known not to have.
func HostLacks(features mc.Features) (lacking []mc.Feature) {
	host := Host()
	for _, p := range probes.Get() {
		switch p.feature {
		case isa.FeatureERMSB, isa.FeaturePRFCHW: // without these the same instructions only run slower
		case isa.FeatureCLFLUSHOPT, isa.FeatureCLWB: // only an intrinsic asks for these
		default:
			if !host.Has(p.feature) && features.Has(p.feature) {
				lacking = append(lacking, p.feature)
			}
		}
	}
	return lacking
}
