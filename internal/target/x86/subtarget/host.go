package subtarget

import (
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/lathe-ir/lathe/internal/target/x86/isa"
	"github.com/lathe-ir/lathe/mc"
)

// Host returns the features of the processor that this program runs on, as far as package cpu reports
// them. It returns none on another architecture.
func Host(set *mc.Set) (features mc.Features) {
	if runtime.GOARCH != "amd64" {
		return features
	}
	features, _ = set.LookupCPU(baseline)
	x := &cpu.X86
	for _, f := range [...]struct {
		feature mc.Feature
		present bool
	}{
		{isa.FeatureSSE3, x.HasSSE3}, {isa.FeatureSSSE3, x.HasSSSE3}, {isa.FeatureSSE41, x.HasSSE41},
		{isa.FeatureSSE42, x.HasSSE42}, {isa.FeatureCRC32, x.HasSSE42}, {isa.FeaturePOPCNT, x.HasPOPCNT},
		{isa.FeatureCX16, x.HasCX16}, {isa.FeatureLAHFSAHF, x.HasLAHF}, {isa.FeatureLZCNT, x.HasLZCNT},
		{isa.FeatureMOVBE, x.HasMOVBE}, {isa.FeatureBMI, x.HasBMI1}, {isa.FeatureBMI2, x.HasBMI2},
		{isa.FeatureADX, x.HasADX}, {isa.FeatureAES, x.HasAES}, {isa.FeaturePCLMUL, x.HasPCLMULQDQ},
		{isa.FeatureRDRAND, x.HasRDRAND}, {isa.FeatureRDSEED, x.HasRDSEED}, {isa.FeatureERMSB, x.HasERMS},
		{isa.FeatureXSAVE, x.HasXSAVE}, {isa.FeatureAVX, x.HasAVX}, {isa.FeatureAVX2, x.HasAVX2},
		{isa.FeatureFMA, x.HasFMA && x.HasAVX}, {isa.FeatureF16C, x.HasF16C && x.HasAVX},
		{isa.FeatureAVXVNNI, x.HasAVXVNNI}, {isa.FeatureAVXIFMA, x.HasAVXIFMA}, {isa.FeatureAVXVNNIINT8, x.HasAVXVNNIInt8},
		{isa.FeatureAVX512, x.HasAVX512F}, {isa.FeatureVLX, x.HasAVX512VL}, {isa.FeatureBWI, x.HasAVX512BW},
		{isa.FeatureDQI, x.HasAVX512DQ}, {isa.FeatureCDI, x.HasAVX512CD}, {isa.FeatureIFMA, x.HasAVX512IFMA},
		{isa.FeatureVBMI, x.HasAVX512VBMI}, {isa.FeatureVBMI2, x.HasAVX512VBMI2}, {isa.FeatureVNNI, x.HasAVX512VNNI},
		{isa.FeatureBITALG, x.HasAVX512BITALG}, {isa.FeatureVPOPCNTDQ, x.HasAVX512VPOPCNTDQ}, {isa.FeatureBF16, x.HasAVX512BF16},
		{isa.FeatureGFNI, x.HasAVX512GFNI}, {isa.FeatureVAES, x.HasAVX512VAES}, {isa.FeatureVPCLMULQDQ, x.HasAVX512VPCLMULQDQ},
	} {
		if f.present {
			features = set.Enable(features, f.feature)
		}
	}
	return features
}
