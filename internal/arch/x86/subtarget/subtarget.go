// Package subtarget turns the names of x86-64 processors and features into a set of features.
package subtarget

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/mc"
)

const (
	baseline = "x86-64"
	// Native names the processor that this program runs on.
	Native = machine.Native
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

var processors = machine.Processors{
	Architecture: "x86-64", Baseline: baseline, Required: isa.FeatureSSE2, RequiredName: "SSE2", Host: Host,
	ChangeMeaning: "retpoline lvi- seses harden-sls- soft-float reserve- 16bit-mode 32bit-mode tagged-globals",
	OnlyTune: `allow-light- branch-hint branchfusion false-deps- fast- faster- idivl-to- idivq-to- lea- macrofusion no-bypass-
		pad-short- prefer- sbb-dep- slow- sse-unaligned-mem tuning- use-glm- use-slm- vzeroupper`,
}

func (r Request) named() machine.Request { return machine.Request{CPU: r.CPU, Features: r.Features} }

// Check returns an error for a name in the user's request that the instruction set lacks.
func (r Request) Check(set *mc.Set) error { return processors.Check(set, r.named()) }

// Resolve returns the features of a function, given its own request and the user's.
func Resolve(set *mc.Set, own, user Request) (mc.Features, error) {
	return processors.Resolve(set, own.named(), user.named(), user.host)
}
