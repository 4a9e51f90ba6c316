package pipeline

import (
	"errors"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/induction"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/regalloc"
	"github.com/lathe-ir/lathe/internal/codegen/stackmap"
	"github.com/lathe-ir/lathe/internal/codegen/variables"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/transform"
	"github.com/lathe-ir/lathe/mc"
)

// passes is the pipeline. The function has been read and verified.
func passes() []driver.Pass[*worker] {
	return []driver.Pass[*worker]{
		{Name: "configure", Run: (*worker).configure},
		{Name: "mem2reg", Run: (*worker).promoteAllocas, Print: driver.PrintBody[*worker]},
		{Name: "stack-maps", Run: (*worker).beginStackMaps},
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
	fn machine.Function

	// backend was made for set.
	backend machine.Backend
	set     *mc.Set
	// processor is the function's. byAttributes lasts for one compile, and byRequests as long as the worker.
	processor    *processor
	byAttributes map[*ir.AttributeSet]*settings
	byRequests   map[requests]*processor

	promoter  transform.Promoter
	estimated estimate.Target
	legalizer legalize.Legalizer
	reducer   induction.Reducer
	allocator regalloc.Allocator
	// describer lasts for one compile.
	describer *dwarf.Describer
	anchors   []anchor
	recorder  stackmap.Recorder
	// tracking says that the tracker follows this function.
	tracker  variables.Tracker
	tracking bool
	ranks    []int32

	result object.Function
	store  object.Store
}

func newWorker(target machine.Target) *worker {
	return &worker{
		backend: target.NewBackend(), set: target.Set(),
		byAttributes: map[*ir.AttributeSet]*settings{}, byRequests: map[requests]*processor{},
	}
}

// settings is what follows from a function's attributes.
type settings struct {
	processor *processor
	additions machine.Additions
	// vectorBits is the function's preferred vector width, or 0 if it states none.
	vectorBits int
}

// requests is all that decides a function's processor.
type requests struct {
	own, user machine.Request
	layout    *ir.DataLayout
	runsHere  bool
}

// processor is a set of features, and what is legal with them.
type processor struct {
	features mc.Features
	legal    *legalize.Target
}

func (w *worker) configure() error {
	attributes := w.Function.Attributes.Fn()
	asked := w.byAttributes[attributes]
	if asked == nil {
		if err := w.chooseProcessor(attributes); err != nil {
			return err
		}
		additions, err := machine.ReadAdditions(attributes)
		if err != nil {
			return w.Function.Errorf("%v", err)
		}
		asked = &settings{w.processor, additions, preferredBits(attributes)}
		w.byAttributes[attributes] = asked
	}
	fn := &w.fn
	w.processor, fn.Additions = asked.processor, &asked.additions
	fn.Module, fn.Number, fn.Features = &w.Module, w.Number, w.processor.features
	fn.Body, fn.BodyGraph = &w.Body, w.VerifiedGraph()
	if w.Output.Image != nil {
		if err := w.target.CheckRunnable(w.Function, fn.Features); err != nil {
			return err
		}
	}
	if w.Optimizes() {
		w.Finisher.Target = w.describeProcessor(asked.vectorBits)
	}
	w.findVariables()
	return checkFunction(w.target, &w.Body, w.VerifiedCalls())
}

func (w *worker) chooseProcessor(attributes *ir.AttributeSet) error {
	key := requests{user: w.Processor, layout: w.target.Layout(), runsHere: w.Output.Image != nil}
	key.own.CPU, _ = attributes.Lookup("target-cpu")
	key.own.Features, _ = attributes.Lookup("target-features")
	key.own.TuneCPU, _ = attributes.Lookup("tune-cpu")
	key.own.PreferredBits, key.own.NeededBits = preferredBits(attributes), neededBits(attributes)
	if w.processor = w.byRequests[key]; w.processor != nil && !key.runsHere {
		return nil
	}
	features, err := w.target.Features(&w.Module, key.own)
	if err != nil {
		return w.Function.Errorf("%v", err)
	}
	if w.processor != nil && w.processor.features == features { // a test may have changed the host's
		return nil
	}
	const maxProcessors = 64
	if len(w.byRequests) == maxProcessors {
		clear(w.byRequests)
	}
	// The worker outlives the source that the names are cut from.
	key.own.CPU, key.own.Features, key.own.TuneCPU = strings.Clone(key.own.CPU), strings.Clone(key.own.Features), strings.Clone(key.own.TuneCPU)
	w.processor = &processor{features, w.backend.LegalTarget(features, key.layout)}
	w.byRequests[key] = w.processor
	return nil
}

func (w *worker) promoteAllocas() error {
	w.anchors = w.anchors[:0]
	if w.fn.Debuggable = w.KeepVariables || w.fn.HasAttribute(ir.AttrOptNone); w.fn.Debuggable {
		w.anchorAddresses()
	} else {
		w.promoter.Run(&w.Body)
	}
	return nil
}

func (w *worker) claim() error {
	if !w.WantsRemarks() {
		w.backend.Claim(&w.fn)
		return nil
	}
	w.CollectRemarks(func(remark func(*ir.Instruction, string)) {
		w.fn.Remark = remark
		w.backend.Claim(&w.fn)
		w.fn.Remark = nil
	})
	return nil
}

func (w *worker) legalize() error {
	w.legalizer.Linkage = &w.Policy
	return w.legalizer.Run(&w.Body, w.processor.legal)
}

func (w *worker) reduceLoops() error {
	if isel.FillGraph(w.fn.BodyGraph, &w.Body); w.fn.HasAttribute(ir.AttrOptNone) {
		return nil
	}
	tuning := w.backend.Tuning(w.fn.Features)
	if w.fn.Debuggable || w.fn.HasAttribute(ir.AttrOptSize) || w.fn.HasAttribute(ir.AttrMinSize) {
		tuning.ShortensRecurrences = false
	}
	w.reducer.Run(&w.Body, w.fn.BodyGraph, w.target.Layout(), tuning)
	return nil
}

func (w *worker) selectInstructions() error {
	w.fn.Code.Done = w.Context.Done()
	w.fn.Legal = w.legalizer.Result()
	return w.backend.Select(&w.fn)
}

func (w *worker) allocate() error {
	fn := &w.fn
	fn.Code.FillGraph(&fn.CodeGraph)
	err := w.allocator.Run(&fn.Code, &fn.CodeGraph, regalloc.Options{Set: w.set, Check: w.VerifyAllocation, Quick: fn.HasAttribute(ir.AttrOptNone)})
	if errors.Is(err, regalloc.ErrConstraints) {
		return w.Function.Errorf("%v", err)
	}
	return err
}

func (w *worker) emit() error {
	fn := &w.fn
	unwinds := fn.HasAttribute(ir.AttrUWTable) || !fn.HasAttribute(ir.AttrNoUnwind) || w.Function.Personality() != nil
	w.result.Reset(int32(w.Function.Index()), unwinds || w.alwaysUnwinds)
	w.result.ExecutableStack = fn.Code.Frame.HoldsCode
	w.beginTracking()
	if err := w.backend.Emit(fn, &w.result); err != nil {
		return err
	}
	w.endTracking()
	if size, limit := fn.Code.Frame.Size, fn.Additions.FrameLimit; size > limit {
		fn.Warn(w.IR.Errorf(ir.NoPos, "the stack frame of @%s takes %d bytes, and its limit is %d", ir.QuoteName(w.Function.Name()), size, limit))
	}
	w.warnings.take(fn)
	w.store.Keep(&w.functions[w.Number], &w.result)
	if w.Output.Observe != nil {
		w.Output.Observe(fn)
	}
	return w.endStackMaps()
}

func (w *worker) printSelected() string  { return w.printMachine(false) }
func (w *worker) printAllocated() string { return w.printMachine(true) }

func (w *worker) printMachine(allocated bool) string {
	globalName := func(index int32) string { return w.IR.Globals()[index].Name() }
	return mir.Printer{Set: w.set, Allocated: allocated, GlobalName: globalName}.Sprint(&w.fn.Code)
}
