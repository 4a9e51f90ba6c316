// Package backend compiles a module to PTX. It holds the table of passes, and writes what surrounds
// the functions: the header, the declarations and the variables.
package backend

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/lathe-ir/lathe/internal/arch/attributes"
	"github.com/lathe-ir/lathe/internal/arch/ptx/emit"
	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/libdevice"
	"github.com/lathe-ir/lathe/internal/arch/ptx/lower"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/arch/ptx/shape"
	"github.com/lathe-ir/lathe/internal/codegen/driver"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	target "github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/optimize"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/internal/support/lazy"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Supports reports whether a triple is for 64-bit PTX under CUDA. OpenCL's driver has other conventions.
func Supports(triple string) bool {
	parts := strings.Split(triple, "-")
	return parts[0] == "nvptx64" && !slices.Contains(parts, "nvcl")
}

// Layout returns the data layout for a module that states none.
var Layout = lazy.Value[*ir.DataLayout]{Make: func() *ir.DataLayout {
	layout, _ := ir.ParseDataLayout("e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64")
	return layout
}}

// Options says how to compile a module. Package lathe describes the fields.
type Options struct {
	CPU, Features string
	Libraries     []*ir.Module
}

// compilation is what the workers of one compile share. They write only to their own entries of functions.
type compilation struct {
	Options
	module    *ir.Module
	layout    *ir.DataLayout
	processor processor
	answers   libdevice.Answers
	// names and annotations are by global.
	names       []string
	annotations map[*ir.Global]annotations
	variables   []variable
	functions   []definition
	// sink is set if the loop analysis wants each function, for the described machine.
	sink      routine.Sink
	described *routine.Machine
}

// definition is the text of a function or variable.
type definition struct {
	text  []byte
	needs mc.Features
	// uses lists the globals that it names.
	uses []int32
}

// Compile writes the PTX for m to the output.
func (options Options) Compile(s *driver.Session, output target.Output, m *ir.Module) error {
	if output.Image != nil {
		return errors.New("code for a GPU cannot be run by the processor")
	}
	c := &compilation{Options: options, module: m, sink: output.Sink}
	if c.sink != nil {
		c.described = emit.NewMachine()
	}
	if err := s.Stage("prepare", c.prepare); err != nil {
		return err
	}
	// A module is compiled for one GPU, whatever its functions name. A table would be read from slow memory.
	optimization := optimize.Options{
		Processors: func(_, _ *ir.AttributeSet) inline.Fit { return inline.Same }, NoTables: true, Check: attributes.PTX.CheckBody,
		Needed: func(g *ir.Global) bool {
			_, annotated := c.annotations[g]
			return annotated || g.Kind() == ir.KindFunction && g.AsFunction().CallConv == ir.CallConvPTXKernel
		},
	}
	err := s.Optimized(c.module, optimization, func(optimized *ir.Module) error {
		c.module, c.annotations = optimized, readAnnotations(optimized)
		return driver.Run(s, driver.Plan[*worker]{
			Module: c.module, Passes: passes(), Data: c.spellVariables,
			Acquire: c.acquire, Release: release,
			Start: func(functions int) { c.functions = make([]definition, functions) },
		})
	})
	if err := cmp.Or(err, c.module.MetadataError()); err != nil || output.Writer == nil {
		return err
	}
	return s.Stage("write", func() error { return c.write(s.Writer(output.Writer)) })
}

// idleWorkers keeps workers' memory from one compile to the next.
var idleWorkers sync.Pool

func (c *compilation) acquire() *worker {
	w, ok := idleWorkers.Get().(*worker)
	if !ok {
		w = &worker{lowerer: lower.New(), targets: map[mc.Features]*legalize.Target{}}
	}
	if w.legal = w.targets[c.processor.selectable]; w.legal == nil {
		w.legal = w.lowerer.LegalTarget(c.processor.selectable)
		w.legal.VAArg, w.targets[c.processor.selectable] = w.shaper.FetchArgument, w.legal
	}
	w.compilation, w.legal.Layout = c, c.layout
	return w
}

func release(w *worker) {
	w.compilation = nil
	idleWorkers.Put(w)
}

func (c *compilation) prepare() (err error) {
	if c.layout = c.module.Layout; c.layout.String() == "" {
		c.layout = Layout.Get()
	}
	if c.processor, err = chooseProcessor(c.module, c.CPU, c.Features); err != nil {
		return err
	}
	c.answers = libdevice.AnswersFor(c.module, c.processor.number)
	if len(c.Libraries) > 0 {
		if c.module, err = c.module.Clone(); err != nil {
			return err
		}
		c.module.Layout = c.layout
		if err = c.module.Verify(); err != nil {
			return err
		}
		if err = libdevice.Link(c.module, c.Libraries, c.answers); err != nil {
			return err
		}
	}
	c.names, c.annotations = legalNames(c.module), readAnnotations(c.module)
	return cmp.Or(c.checkModule(), attributes.PTX.CheckModule(c.module))
}

// passes is the pipeline. The function has been read and verified.
func passes() []driver.Pass[*worker] {
	onBody := func(name string, run func(*worker) error) driver.Pass[*worker] {
		return driver.Pass[*worker]{Name: name, Run: run, Print: driver.PrintBody[*worker]}
	}
	shaping := func(name string, run func(*shape.Shaper)) driver.Pass[*worker] {
		return onBody(name, func(w *worker) error { run(&w.shaper); return nil })
	}
	return []driver.Pass[*worker]{
		{Name: "configure", Run: (*worker).configure},
		shaping("mem2reg", (*shape.Shaper).Promote),
		onBody("expand", func(w *worker) error { return w.shaper.Expand(w.answers) }),
		onBody("legalize", func(w *worker) error { return w.legalizer.Run(&w.Body, w.legal) }),
		onBody("scalarize", func(w *worker) error { return w.shaper.Scalarize() }),
		shaping("align", (*shape.Shaper).AlignAccesses),
		shaping("join-volatile", (*shape.Shaper).JoinVolatile),
		shaping("infer-spaces", (*shape.Shaper).InferSpaces),
		shaping("relax-atomics", (*shape.Shaper).RelaxAtomics),
		shaping("unroll", (*shape.Shaper).Unroll),
		shaping("vectorize", (*shape.Shaper).Vectorize),
		{Name: "isel", Run: (*worker).selectInstructions, Print: (*worker).printSelected},
		{Name: "emit", Run: (*worker).emit},
	}
}

// worker holds each pass's memory, and the function on its way through them.
type worker struct {
	driver.Front
	*compilation
	features mc.Features
	legal    *legalize.Target
	// targets holds the legal of each processor, by which the legaliser keeps its answers.
	targets map[mc.Features]*legalize.Target

	shaper    shape.Shaper
	legalizer legalize.Legalizer
	lowerer   *lower.Lowerer
	emitter   emit.Emitter
	printer   emit.Printer

	bodyGraph    isel.Graph
	machine      mir.Func
	machineGraph mir.Graph
}

func (c *compilation) signature(fn *ir.Function) machine.Signature {
	annotated := c.annotations[&fn.Global]
	s := machine.Signature{Layout: c.layout, Type: fn.FunctionType(), Attributes: fn.Attributes}
	s.Kernel = fn.CallConv == ir.CallConvPTXKernel || annotated.numbers["kernel"] == 1
	for _, number := range annotated.gridConstants.Operands() {
		if n, _ := number.IntValue(); n >= 1 && n <= int64(len(s.Type.Params())) {
			set := s.Attributes.Param(int(n - 1)).With(ir.Attribute{Kind: ir.AttrString, Key: machine.GridConstant})
			s.Attributes = s.Attributes.WithParam(int(n-1), set)
		}
	}
	return s
}

// device is what the optimiser is told. ptxas does its own unrolling, and vectors would only be taken apart again.
var device = estimate.Target{NoLibrary: true}

func (w *worker) configure() error {
	w.Finisher.Target = &device
	if w.features = w.processor.selectable; machine.FlushesSubnormals(w.Function) {
		w.features = w.features.With(isa.FeatureFlush)
	}
	w.shaper.Begin(&w.Body, w.signature(w.Function))
	return cmp.Or(w.checkFunction(w.Function), attributes.PTX.CheckBody(&w.Body, w.VerifiedCalls()))
}

func (w *worker) selectInstructions() error {
	w.machine.Done = w.Context.Done()
	isel.FillGraph(&w.bodyGraph, &w.Body)
	options := lower.Options{Signature: w.signature(w.Function), Features: w.features, Version: w.processor.version, Legalizer: &w.legalizer}
	return w.lowerer.Run(&w.Body, &w.bodyGraph, options, &w.machine)
}

func (w *worker) printSelected() string {
	return mir.Printer{Set: &isa.Set, GlobalName: func(index int32) string { return w.names[index] }}.Sprint(&w.machine)
}

func (w *worker) emit() error {
	w.machine.FillGraph(&w.machineGraph)
	w.printer = emit.Printer{Func: &w.machine, Names: w.names, Text: w.printer.Text[:0]}
	w.emitter.Run(&w.machine, &w.machineGraph, &w.printer)

	const roomForHead = 256
	out := definition{text: make([]byte, 0, len(w.printer.Text)+roomForHead), needs: w.emitter.Needs}
	out.text = w.appendHead(append(out.text, '\n'), w.Function)
	if err := w.addDirectives(&out, w.Function); err != nil {
		return err
	}
	out.text = w.emitter.AppendDeclarations(append(out.text, "\n{\n"...))
	out.text = append(append(out.text, w.printer.Text...), "}\n"...)
	for _, ref := range w.machine.Refs {
		if ref.Kind == mir.RefGlobal {
			out.uses = append(out.uses, ref.Index)
		}
	}
	w.functions[w.Number] = out
	if w.sink != nil {
		w.sink.Take(w.emitter.Record(w.described, &w.Body, w.names), w.Number, len(w.functions))
	}
	return nil
}
