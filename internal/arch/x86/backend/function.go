package backend

import (
	"errors"

	"github.com/lathe-ir/lathe/internal/arch/x86/emit"
	"github.com/lathe-ir/lathe/internal/arch/x86/emulate"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/inspect"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/lower"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// backend implements machine.Backend.
type backend struct {
	extension *extension.Extension
	lowerer   *lower.Lowerer
	emitter   emit.Emitter
	recorder  inspect.Recorder
	// described is made for the first function that a sink wants.
	described *routine.Machine
}

// NewBackend implements machine.Target.
func (t Target) NewBackend() machine.Backend {
	return &backend{extension: t.Extension, lowerer: lower.New(t.Extension)}
}

func (b *backend) LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target {
	legal := b.lowerer.LegalTarget(features, layout)
	if layout != Layout.Get() {
		lower.AdaptToWindows(legal)
	}
	return legal
}

func (b *backend) Claim(fn *machine.Function) {
	b.lowerer.Claim(fn.Body, fn.Features, Layout.Get(), fn.Remark)
}

func (b *backend) Select(fn *machine.Function) error {
	return b.lowerer.Run(fn, Layout.Get())
}

func (b *backend) Emit(fn *machine.Function, out *object.Function) error {
	m := fn.Module
	options := stream.OptionsFor(fn, b.extension.Set())
	processor := emit.Processor{Extension: b.extension, AVX: fn.Features.Has(isa.FeatureAVX), AVX2: fn.Features.Has(isa.FeatureAVX2)}
	if m.IntelSyntax && m.Text {
		processor.Dialect = isa.Intel
	}
	if emulator := emulatorOf(m); emulator != nil {
		processor.Emulator = emulator.Replace
	}
	if m.Output.Sink != nil {
		if b.described == nil {
			b.described = inspect.NewMachine(options.Set)
		}
		b.recorder.Reset(b.described, fn.Body, &fn.Code.Pools, b.emitter.Printer())
		options.Listener = &b.recorder
	}
	err := b.emitter.Report(fn, b.emitter.Emit(&fn.Code, &fn.CodeGraph, &options, processor, out))
	if errors.Is(err, emulate.ErrUnsupported) {
		return fn.Body.Function().Errorf("%v", err)
	} else if err != nil {
		return err
	}
	if m.Output.Sink != nil {
		m.Output.Sink.Take(b.recorder.Finish(), fn.Number, m.Functions)
	}
	return nil
}

func (b *backend) SlotAt(value int) (mir.SlotID, bool) { return b.lowerer.Slots.At(value) }

func (b *backend) SlotAddress(slot mir.SlotID) (dwarf.Address, bool) {
	return b.emitter.SlotAddress(slot)
}
