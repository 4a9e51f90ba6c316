package backend

import (
	"errors"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/emit"
	"github.com/lathe-ir/lathe/internal/arch/x86/emulate"
	"github.com/lathe-ir/lathe/internal/arch/x86/extension"
	"github.com/lathe-ir/lathe/internal/arch/x86/inspect"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/lower"
	"github.com/lathe-ir/lathe/internal/arch/x86/subtarget"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/induction"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/regalloc"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
	"github.com/lathe-ir/lathe/mc"
)

// passes is the pipeline. The function has been read and verified.
func passes() []driver.Pass[*worker] {
	return []driver.Pass[*worker]{
		{Name: "configure", Run: (*worker).configure},
		{Name: "mem2reg", Run: (*worker).promoteAllocas, Print: driver.PrintBody[*worker]},
		{Name: "claim", Run: (*worker).claim, Print: driver.PrintBody[*worker]},
		{Name: "legalize", Run: (*worker).legalize, Print: driver.PrintBody[*worker]},
		{Name: "loop-reduce", Run: (*worker).reduceLoops, Print: driver.PrintBody[*worker]},
		{Name: "isel", Run: (*worker).selectInstructions, Print: (*worker).printSelected},
		{Name: "regalloc", Run: (*worker).allocate, Print: (*worker).printAllocated},
		{Name: "emit", Run: (*worker).emit},
		{Name: "debug-info", Run: (*worker).describe},
	}
}

// worker holds each pass's memory, and the function on its way through them.
type worker struct {
	driver.Front
	*compilation
	madeFor    *extension.Extension
	processors map[requests]*processor
	processor  *processor
	// chosen gives the processor for each set of attributes that this compile has met.
	chosen map[*ir.AttributeSet]*processor

	promoter  transform.Promoter
	legalizer legalize.Legalizer
	reducer   induction.Reducer
	lowerer   *lower.Lowerer
	allocator regalloc.Allocator
	emitter   emit.Emitter
	// describer lasts for one compile, and hasSource says that the function has debug information.
	describer *dwarf.Describer
	hasSource bool
	// debuggable says that the function is compiled for a debugger's sake, whether or not it has a source.
	debuggable bool
	anchors    []anchor
	recorder   inspect.Recorder

	machine      mir.Func
	machineGraph mir.Graph
	result       object.Function
	store        object.Store
}

func newWorker(x *extension.Extension) *worker {
	return &worker{processors: map[requests]*processor{}, chosen: map[*ir.AttributeSet]*processor{}, madeFor: x, lowerer: lower.New(x)}
}

// requests is what a function and the user ask of the processor.
type requests struct{ own, user subtarget.Request }

// processor is what follows from them.
type processor struct {
	features mc.Features
	legal    *legalize.Target
}

func (w *worker) configure() error {
	attributes := w.Function.Attributes.Fn()
	if w.processor = w.chosen[attributes]; w.processor == nil {
		if err := w.chooseProcessor(attributes); err != nil {
			return err
		}
		w.chosen[attributes] = w.processor
	}
	if w.local != nil {
		if err := checkRunnable(w.Function, w.processor.features); err != nil {
			return err
		}
	}
	w.findVariables()
	return checkFunction(w.Function)
}

func (w *worker) chooseProcessor(attributes *ir.AttributeSet) error {
	if name := unsupportedAttribute(attributes); name != "" {
		return w.Function.Errorf("the attribute %s is not supported", name)
	}
	key := requests{user: w.Processor}
	key.own.CPU, _ = attributes.Lookup("target-cpu")
	key.own.Features, _ = attributes.Lookup("target-features")
	if w.local != nil {
		key.user = key.user.OnHost(key.own)
	}
	if w.processor = w.processors[key]; w.processor == nil {
		features, err := subtarget.Resolve(w.Extension.Set(), key.own, key.user)
		if err != nil {
			return w.Function.Errorf("%v", err)
		}
		const maxProcessors = 64
		if len(w.processors) == maxProcessors {
			clear(w.processors)
		}
		// The worker outlives the source that the names are cut from.
		key.own = subtarget.Request{CPU: strings.Clone(key.own.CPU), Features: strings.Clone(key.own.Features)}
		w.processor = &processor{features, w.lowerer.LegalTarget(features, Layout())}
		w.processors[key] = w.processor
	}
	return nil
}

func (w *worker) promoteAllocas() error {
	w.anchors = w.anchors[:0]
	if w.debuggable = w.KeepVariables || w.Function.Attributes.Has(ir.AttrOptNone); w.debuggable {
		w.anchorAddresses()
	} else {
		w.promoter.Run(&w.Body)
	}
	return nil
}

func (w *worker) claim() error {
	w.lowerer.Claim(&w.Body, w.processor.features)
	return nil
}

func (w *worker) legalize() error { return w.legalizer.Run(&w.Body, w.processor.legal) }

func (w *worker) reduceLoops() error {
	isel.FillGraph(w.VerifiedGraph(), &w.Body)
	w.reducer.Run(&w.Body, w.VerifiedGraph(), Layout())
	return nil
}

func (w *worker) selectInstructions() error {
	w.machine.Done = w.Context.Done()
	return w.lowerer.Run(&w.Body, w.VerifiedGraph(), &lower.Options{
		Layout: Layout(), Linkage: w.policy, Features: w.processor.features,
		FramePointer: w.FramePointer, Debuggable: w.debuggable, Legalizer: &w.legalizer,
	}, &w.machine)
}

func (w *worker) allocate() error {
	w.machine.FillGraph(&w.machineGraph)
	err := w.allocator.Run(&w.machine, &w.machineGraph, regalloc.Options{Set: w.Extension.Set(), Check: w.VerifyAllocation, Quick: w.Function.Attributes.Has(ir.AttrOptNone)})
	return w.blameInput(err, regalloc.ErrConstraints)
}

func (w *worker) emit() error {
	fn, features := w.Function, w.processor.features
	unwinds := fn.Attributes.Has(ir.AttrUWTable) || !fn.Attributes.Has(ir.AttrNoUnwind) || fn.Personality() != nil
	w.result.Reset(int32(fn.Index()), unwinds || w.hasDebugInfo)
	w.result.ExecutableStack = w.machine.Frame.HoldsCode
	err := w.emitter.Run(&w.machine, &w.machineGraph, &emit.Options{
		Set: w.Extension.Set(), Extension: w.Extension, Emulator: w.emulator,
		AVX: features.Has(isa.FeatureAVX), AVX2: features.Has(isa.FeatureAVX2),
		BranchProtection: w.branchProtection, Text: w.Text, Names: w.names, MarkAsm: w.assembling, Marks: w.hasSource, Listener: w.listener(),
		Debuggable:   w.debuggable,
		OptimizeSize: fn.Attributes.Has(ir.AttrOptSize) || fn.Attributes.Has(ir.AttrMinSize),
	}, &w.result)
	if err != nil {
		return w.blameAsm(w.blameInput(w.blameInput(err, emit.ErrUnsupported), emulate.ErrUnsupported))
	}
	if w.emitter.NeedsAssembler {
		w.needsAssembler.Store(true)
	}
	if w.sink != nil {
		w.sink.Take(w.recorder.Finish(), w.Number, len(w.functions))
	}
	w.store.Keep(&w.functions[w.Number], &w.result)
	return nil
}

func (w *worker) listener() emit.Listener {
	if w.sink == nil {
		return nil
	}
	w.recorder.Reset(w.described, &w.Body, &w.machine.Pools, w.emitter.Printer())
	return &w.recorder
}

// blameInput gives err the function's place if it is of the kind that is the input's fault.
func (w *worker) blameInput(err, kind error) error {
	if errors.Is(err, kind) {
		return w.Function.Errorf("%v", err)
	}
	return err
}

func (w *worker) printSelected() string  { return w.printMachine(false) }
func (w *worker) printAllocated() string { return w.printMachine(true) }

func (w *worker) printMachine(allocated bool) string {
	globalName := func(index int32) string { return w.Function.Module().Globals()[index].Name() }
	return mir.Printer{Set: w.Extension.Set(), Allocated: allocated, GlobalName: globalName}.Sprint(&w.machine)
}
