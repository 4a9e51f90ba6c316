package backend

import (
	"runtime"

	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
	"golang.org/x/sys/cpu"
)

var processors = machine.Processors{
	Architecture: "AArch64", Baseline: "generic", Required: isa.FeatureNEON, RequiredName: "NEON", Host: Host,
	ChangeMeaning: "reserve- call-saved- harden-sls- strict-align tagged-globals tpidr execute-only fix-cortex",
}

// detected gives the features whose presence in this processor can be told.
func detected(yield func(mc.Feature, bool) bool) {
	has := &cpu.ARM64
	for _, f := range [...]struct {
		feature mc.Feature
		present bool
	}{
		{isa.FeatureNEON, true}, {isa.FeatureCRC, has.HasCRC32}, {isa.FeatureAES, has.HasAES && has.HasPMULL},
		{isa.FeatureSHA2, has.HasSHA1 && has.HasSHA2}, {isa.FeatureSHA3, has.HasSHA3 && has.HasSHA512}, {isa.FeatureSM4, has.HasSM3 && has.HasSM4},
		{isa.FeatureLSE, has.HasATOMICS}, {isa.FeatureRDM, has.HasASIMDRDM}, {isa.FeatureRCPC, has.HasLRCPC}, {isa.FeatureDotProd, has.HasASIMDDP},
		{isa.FeatureFP16, has.HasFPHP && has.HasASIMDHP}, {isa.FeatureFP16FML, has.HasASIMDFHM}, {isa.FeatureI8MM, has.HasI8MM},
		{isa.FeatureComplex, has.HasFCMA}, {isa.FeatureJSConv, has.HasJSCVT},
	} {
		if !yield(f.feature, f.present && runtime.GOARCH == "arm64") {
			return
		}
	}
}

// Host returns the features of the processor that this program runs on: none, unless it is an AArch64 one.
func Host() (features mc.Features) {
	for feature, present := range detected {
		if present {
			features = isa.Set.Enable(features, feature)
		}
	}
	return features
}

// Features implements machine.Target.
func (Target) Features(m *machine.Module, own machine.Request) (mc.Features, error) {
	if m.Output.Image == nil && m.Output.Part == nil {
		return processors.Resolve(&isa.Set, own, m.Processor, mc.Features{})
	}
	var start mc.Features
	if m.Output.Image != nil && own.CPU == "" && m.Processor.CPU == "" {
		start = Host()
	}
	// The helpers are in a static library, which nothing here links.
	features, err := processors.Resolve(&isa.Set, own, m.Processor, start)
	return features.Without(isa.FeatureOutlineAtomics), err
}

// CheckRunnable implements machine.Target.
func (Target) CheckRunnable(fn *ir.Function, features mc.Features) error {
	var lacking []mc.Feature
	for feature, present := range detected {
		if features.Has(feature) && !present && runtime.GOARCH == "arm64" {
			lacking = append(lacking, feature)
		}
	}
	return machine.RefuseLacking(&isa.Set, fn, lacking)
}
