package backend

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/emit"
	"github.com/lathe-ir/lathe/internal/arch/arm64/inspect"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/lower"
	shared "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// backend implements machine.Backend.
type backend struct {
	lowerer  *lower.Lowerer
	emitter  emit.Emitter
	recorder inspect.Recorder
	// asked is what the attributes of the latest function ask for. Most functions share theirs.
	attributes *ir.AttributeSet
	asked      protection
}

// protection is what a function's attributes ask for against misdirected branches.
type protection struct {
	signing  emit.Signing
	landings bool
}

// NewBackend implements machine.Target.
func (Target) NewBackend() machine.Backend { return &backend{lowerer: lower.New()} }

func (b *backend) LegalTarget(features mc.Features, layout *ir.DataLayout) *legalize.Target {
	legal := b.lowerer.LegalTarget(features, layout)
	if layout == darwinLayout.Get() {
		lower.AdaptToDarwin(legal)
	}
	return legal
}

func (*backend) Claim(fn *machine.Function) {
	if !fn.Debuggable {
		lower.Reshape(fn.Body)
	}
}

func (b *backend) Select(fn *machine.Function) error {
	if fn.Module.Policy.System == linkage.Darwin {
		return b.lowerer.Run(fn, darwinLayout.Get())
	}
	return b.lowerer.Run(fn, layout.Get())
}

func (b *backend) protectionOf(attributes *ir.AttributeSet) protection {
	if attributes != b.attributes {
		b.attributes, b.asked = attributes, protection{}
		switch stated, _ := attributes.Lookup("sign-return-address"); stated {
		case "all":
			b.asked.signing = emit.SignAll
		case "non-leaf":
			b.asked.signing = emit.SignIfSaved
		}
		stated, ok := attributes.Lookup("branch-target-enforcement")
		b.asked.landings = ok && stated != "false"
	}
	return b.asked
}

// baseline is the features that an assembler accepts without being told.
var baseline = mc.Features{1<<isa.FeatureFP | 1<<isa.FeatureNEON | 1<<isa.FeatureV8 | 1<<isa.FeatureOutlineAtomics}

func (b *backend) Emit(fn *machine.Function, out *object.Function) error {
	options := emit.Options{Options: shared.OptionsFor(fn, &isa.Set), Extended: !baseline.HasAll(fn.Features)}
	if !fn.HasAttribute(ir.AttrNaked) {
		asked := b.protectionOf(fn.Body.Function().Attributes.Fn())
		options.BranchProtection = options.BranchProtection || asked.landings
		options.Signing, options.CallLanding = asked.signing, options.BranchProtection
	}
	options.MarkEntry, b.emitter.RecordOnTop = false, fn.Module.Policy.System == linkage.Darwin
	sink := fn.Module.Output.Sink
	if sink != nil {
		b.recorder.Reset(inspect.Machine(), fn.Body, &fn.Code.Pools, b.emitter.Printer())
		options.Listener = &b.recorder
	}
	err := b.emitter.Report(fn, b.emitter.Run(&fn.Code, &fn.CodeGraph, &options, out))
	if err == nil && sink != nil {
		sink.Take(b.recorder.Finish(), fn.Number, fn.Module.Functions)
	}
	return err
}

func (b *backend) SlotAt(value int) (mir.SlotID, bool) { return b.lowerer.Slots.At(value) }

func (b *backend) SlotAddress(slot mir.SlotID) (dwarf.Address, bool) {
	return b.emitter.SlotAddress(slot)
}
