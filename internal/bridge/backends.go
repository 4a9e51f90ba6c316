package bridge

import (
	"runtime"

	arm64 "github.com/lathe-ir/lathe/internal/arch/arm64/backend"
	ptx "github.com/lathe-ir/lathe/internal/arch/ptx/backend"
	x86 "github.com/lathe-ir/lathe/internal/arch/x86/backend"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/ir"
)

// Backends is the code generators that a compile may choose from. It is an argument, and not a global table,
// so that Go's linker can drop those that a program cannot reach.
type Backends struct {
	// Processor returns the target with registers that a triple names, or nil. The extension may be nil.
	Processor func(triple string, x *extension.Extension) machine.Target
	// GPU compiles to PTX. It may be nil.
	GPU func(ptx.Options, *driver.Session, machine.Output, *ir.Module) error
}

// AllBackends returns every code generator.
func AllBackends() Backends { return Backends{anyProcessor, ptx.Options.Compile} }

func anyProcessor(triple string, x *extension.Extension) machine.Target {
	if target := x86Processor(triple, x); target != nil {
		return target
	}
	return arm64Processor(triple)
}

func hostProcessor(triple string, x *extension.Extension) machine.Target {
	switch runtime.GOARCH {
	case "amd64":
		return x86Processor(triple, x)
	case "arm64":
		return arm64Processor(triple)
	}
	return nil
}

func x86Processor(triple string, x *extension.Extension) machine.Target {
	if system, ok := x86.SystemOf(triple); ok {
		return x86.Target{Extension: x, System: system}
	}
	return nil
}

func arm64Processor(triple string) machine.Target {
	if target, ok := arm64.ForTriple(triple); ok {
		return target
	}
	return nil
}
