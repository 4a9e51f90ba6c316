package lathe

import (
	"cmp"
	"runtime"
	"strings"

	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	ptx "github.com/lathe-ir/lathe/internal/arch/ptx/backend"
	"github.com/lathe-ir/lathe/internal/bridge"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/pipeline"
	"github.com/lathe-ir/lathe/ir"
)

const defaultTriple = "x86_64-unknown-linux-gnu"

// Target says what to compile for, in the words of llc's flags. Its zero value is the module's own
// target, or else x86-64 Linux.
type Target struct {
	// Triple replaces the module's target triple. The name "native" stands for HostTriple.
	Triple string
	// Arch, such as "x86-64", replaces the triple's architecture.
	Arch string
	// CPU, such as "x86-64-v3", is for the functions that have no "target-cpu" attribute. The name
	// "native" gives every function the features of the processor that the compiler runs on.
	// For PTX it is the whole module's GPU, such as "sm_90".
	CPU string
	// Features, such as "+avx2,-bmi", are applied after each function's own "target-features".
	Features string

	// extended is set by Extend.
	extended *extended
}

func (t *Target) triple(m *ir.Module) string {
	triple := cmp.Or(t.Triple, m.Triple, defaultTriple)
	if t.Triple == "native" {
		triple = HostTriple()
	}
	if t.Arch == "" {
		return triple
	}
	_, system, _ := strings.Cut(triple, "-")
	return strings.ReplaceAll(t.Arch, "-", "_") + "-" + system
}

// generator is one target's back end, set up with the options.
type generator struct {
	layout  *ir.DataLayout
	compile func(*driver.Session, machine.Output, *ir.Module) error
}

func (o *Options) generatorFor(backends bridge.Backends, m *ir.Module) (generator, error) {
	triple := o.Target.triple(m)
	if o.Target.extended != nil && (ptx.Supports(triple) || arm64.Supports(triple)) {
		return generator{}, m.Errorf(ir.NoPos, "an extension adds to x86-64, but the target is %q", triple)
	}
	if ptx.Supports(triple) && backends.GPU != nil {
		gpu := ptx.Options{CPU: o.Target.CPU, Features: o.Target.Features, Libraries: o.Link}
		return generator{ptx.Layout.Get(), func(s *driver.Session, output machine.Output, m *ir.Module) error {
			return backends.GPU(gpu, s, output, m)
		}}, nil
	}
	processor := backends.Processor(triple, o.Target.extension())
	if processor == nil {
		err := m.Errorf(ir.NoPos, "the target %q is not supported", triple)
		err.Note = "Lathe compiles for x86-64 Linux and Windows, AArch64 Linux and macOS, and nvptx64-nvidia-cuda"
		return generator{}, err
	}
	if len(o.Link) > 0 {
		return generator{}, m.Errorf(ir.NoPos, "other modules are linked only into PTX, executables and shared libraries")
	}
	options := machine.Options{
		Processor: machine.Request{CPU: o.Target.CPU, Features: o.Target.Features},
		Text:      o.Format == Assembly, Static: o.RelocationModel == Static,
		Medium: o.CodeModel == Medium, KeepVariables: o.KeepVariables,
		FramePointer: machine.FramePointer(o.FramePointer),
		IntelSyntax:  o.IntelSyntax, TLSDescriptors: o.TLSDescriptors,
		FunctionSections: o.FunctionSections, DataSections: o.DataSections, VerifyAllocation: o.VerifyAllocation,
		PoisonStack: o.PoisonStack,
	}
	return generator{processor.Layout(), func(s *driver.Session, output machine.Output, m *ir.Module) error {
		return pipeline.OptimizeAndCompile(s, processor, m, options, output, o.Target.extended != nil)
	}}, nil
}

// HostTriple returns the triple of the system that the compiler runs on, which may be one that it cannot compile for.
// On Windows it is MinGW's, as cgo's is.
func HostTriple() string {
	arch := cmp.Or(map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH], runtime.GOARCH)
	switch runtime.GOOS {
	case "linux":
		return arch + "-unknown-linux-gnu"
	case "windows":
		return arch + "-w64-windows-gnu"
	case "darwin":
		return arch + "-apple-macosx"
	}
	return arch + "-unknown-" + runtime.GOOS
}
