// Package optimize turns a front end's IR into fast IR.
//
// A module goes through three phases, each in parallel, and each function is expanded only while a worker has it in hand.
//
//  1. Every function is read, cleaned up and frozen. That shows the call graph, and how each global is used.
//  2. The live functions go bottom-up through the graph. Each inlines its callees, is simplified, and leaves a summary.
//  3. What is still live is finished just before it is compiled: its loops, and whatever would hinder inlining.
//
// The result does not depend on the number of workers, nor on debug information. Nothing runs to a fixed point.
package optimize

import (
	"context"
	"slices"
	"time"

	"github.com/lathe-ir/lathe/internal/optimize/cleanup"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/flow"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/internal/optimize/memory"
	"github.com/lathe-ir/lathe/internal/optimize/simplify"
	"github.com/lathe-ir/lathe/internal/optimize/sroa"
	"github.com/lathe-ir/lathe/internal/optimize/vectorize"
	"github.com/lathe-ir/lathe/ir"
)

// Pass is one pass over a function.
type Pass struct {
	// Names are those that opt has for what it does. The first is the one that reports use.
	Names []string
	run   func(*Passes) bool
}

var (
	promote     = Pass{[]string{"mem2reg"}, func(p *Passes) bool { return p.promoter.Run(&p.Function) }}
	split       = Pass{[]string{"sroa"}, func(p *Passes) bool { return p.splitter.Run(&p.Function) }}
	combine     = Pass{[]string{"instcombine", "early-cse", "gvn", "correlated-propagation", "lower-expect"}, (*Passes).walk}
	recombine   = Pass{combine.Names, (*Passes).walkChanges}
	shapeFlow   = Pass{[]string{"simplifycfg", "jump-threading"}, func(p *Passes) bool { return p.flow.Run(&p.Function) }}
	deadCode    = Pass{[]string{"adce", "dce"}, func(p *Passes) bool { return p.dead.Run(&p.Function) }}
	deadStores  = Pass{[]string{"dse"}, func(p *Passes) bool { return p.stores.Run(&p.Function) }}
	copies      = Pass{[]string{"memcpyopt"}, func(p *Passes) bool { return p.copies.Run(&p.Function) }}
	sink        = Pass{[]string{"sink"}, func(p *Passes) bool { return cleanup.Sink(&p.Function) }}
	tailCalls   = Pass{[]string{"tailcallelim"}, func(p *Passes) bool { return p.tail.Run(&p.Function) }}
	assumptions = Pass{[]string{"drop-unnecessary-assumes"}, func(p *Passes) bool { return cleanup.DropAssumptions(&p.Function) }}
)

// FunctionPasses lists the passes that work on one function by itself.
func FunctionPasses() []*Pass {
	return append([]*Pass{&promote, &split, &combine, &shapeFlow, &deadCode, &deadStores, &copies, &sink, &tailCalls, &assumptions}, loopPasses()...)
}

// inliningPass is the name of the one pass that needs the whole module.
const inliningPass = "inline"

// PassNames lists the passes by the names that reports use.
func PassNames() []string {
	names := []string{inliningPass}
	for _, pass := range FunctionPasses() {
		names = append(names, pass.Names[0])
	}
	return names
}

// IsPass reports whether a name is among PassNames. The other steps that an Observer is told of change nothing.
func IsPass(name string) bool { return slices.Contains(PassNames(), name) }

// PassName returns the name by which reports call the pass that has this one.
func PassName(name string) string {
	if pass := FindPass(name); pass != nil {
		return pass.Names[0]
	}
	return name
}

// FindPass returns the function pass that has a name, or nil.
func FindPass(name string) *Pass {
	for _, pass := range FunctionPasses() {
		if slices.Contains(pass.Names, name) {
			return pass
		}
	}
	return nil
}

// Observer is told of each pass that has run on a function. Several goroutines call it at once.
type Observer func(pass string, body *ir.Body, spent time.Duration)

// Passes holds the memory of every pass, for one goroutine. The zero value is ready for Begin.
type Passes struct {
	edit.Function
	// Context and Observe may be nil. Once the context is done, no more passes run.
	Context context.Context
	Observe Observer
	// Current names the pass that is running, for the report of a bug.
	Current string

	// Loops is given the target, if there is one.
	Loops          loop.Passes
	loopVectorizer vectorize.Loops
	lineVectorizer vectorize.Straight

	promoter sroa.Promoter
	splitter sroa.Splitter
	walker   simplify.Walker
	flow     flow.Simplifier
	dead     cleanup.DeadCode
	stores   memory.StoreEliminator
	copies   memory.CopyForwarder
	tail     cleanup.TailCalls
}

// attach gives the passes a program and its options.
func (p *Passes) attach(v *view) {
	p.Program, p.Context, p.Observe, p.Budget = v, v.Context, v.Observe, v.Limit
	p.KeepNames, p.walker.LibraryMaths = v.KeepNames, v.LibraryMaths
}

// detach lets go of the program, so that idle passes do not keep it alive.
func (p *Passes) detach() {
	p.Program, p.Context, p.Observe, p.Budget, p.Loops.Remark = nil, nil, nil, nil, nil
}

// Begin names the function, and looks for what restricts the passes.
func (p *Passes) Begin(body *ir.Body) {
	p.begin(body, false)
	p.flow.Correlates = true
	for inst := range body.Instructions() {
		p.ReturnsTwice = p.ReturnsTwice || inst.ReturnsTwice()
	}
}

func (p *Passes) begin(body *ir.Body, returnsTwice bool) {
	p.Function.Begin(body)
	p.ReturnsTwice = returnsTwice
	p.walker.Final, p.splitter.Chunks, p.flow.TidyOnly, p.flow.Tables, p.flow.Sinks = false, false, false, false, false
	p.flow.Correlates, p.flow.Reshaped, p.flow.KeepsPreheaders, p.walker.Postponed = false, false, false, false
}

func (p *Passes) walk() bool {
	p.flow.Reshaped = false
	return p.walker.Run(&p.Function)
}

// walkChanges is a walk that tidies up after a loop pass, and so leaves the other blocks alone.
func (p *Passes) walkChanges() bool {
	p.walker.OnlyChanged = true
	defer func() { p.walker.OnlyChanged = false }()
	return p.walker.Run(&p.Function)
}

// leftover says where one more walk has work to do.
type leftover uint8

const (
	nowhere leftover = iota
	inChangedBlocks
	anywhere
)

func (p *Passes) leftover() leftover {
	if p.walker.Postponed {
		return anywhere
	} else if p.flow.Reshaped {
		return inChangedBlocks
	}
	return nowhere
}

// Promote runs mem2reg alone, which needs no look at the function first.
func (p *Passes) Promote(body *ir.Body) bool {
	for range body.Allocas() { // optimised code mostly has none
		p.begin(body, false)
		return p.promoter.Run(&p.Function)
	}
	return false
}

// Run runs one pass, and reports whether it changed anything.
func (p *Passes) Run(pass *Pass) bool { return p.observed(pass.Names[0], pass.run) }

func (p *Passes) observed(name string, run func(*Passes) bool) bool {
	if p.Current = name; p.Context != nil && p.Context.Err() != nil {
		return false
	} else if p.Observe == nil {
		return run(p)
	}
	start := time.Now()
	changed := run(p)
	p.Observe(name, p.Body, time.Since(start))
	return changed
}

// cleanUp is the first phase. It leaves a fraction of what a front end wrote.
func (p *Passes) cleanUp(claim func(*ir.Body)) {
	p.flow.Correlates = false
	flow.ShortenPhis(&p.Function)
	p.RemoveUnreachable()
	if p.Run(&split); claim != nil {
		claim(p.Body)
	}
	p.walker.Early = true
	p.runAll(&combine, &shapeFlow)
	p.walker.Early = false
}

// absorb joins the copies of callees to the code around them, and frees the variables that were passed to them.
func (p *Passes) absorb() {
	flow.ShortenPhis(&p.Function)
	p.tidy()
	p.Run(&split)
}

// simplify is the second phase, after any inlining. It reports whether an indirect call has become direct.
func (p *Passes) simplify(inlined bool) (devirtualized bool) {
	p.Run(&combine)
	devirtualized, p.flow.Correlates = p.walker.Devirtualized, true
	p.Run(&shapeFlow)
	p.flow.Correlates = false
	// A large function can wait for the walk of the last phase, since it will seldom be inlined.
	const smallFunction = 400
	if p.runAll(&copies, &split) {
		p.runAll(&combine, &shapeFlow)
	} else if p.flow.Reshaped && inlined && p.Body.NumValues() < smallFunction {
		p.flow.Reshaped = false
		p.runAll(&recombine, &shapeFlow)
	}
	return devirtualized || p.walker.Devirtualized
}

func (p *Passes) tidy() {
	p.flow.TidyOnly = true
	p.Run(&shapeFlow)
	p.flow.TidyOnly = false
}

// conclude ends the second phase.
func (p *Passes) conclude(tables bool) {
	changed := p.runAll(&deadStores, &deadCode)
	p.Run(&tailCalls)
	p.flow.Tables = tables
	if changed || p.flow.Reshaped || p.walker.HasSwitch {
		p.Run(&shapeFlow)
	}
	p.flow.Tables = false
}

// finish is the third phase.
func (p *Passes) finish(left leftover) {
	p.walker.Final, p.splitter.Chunks = true, true
	p.flow.Sinks = true
	if freed := p.Run(&split); p.CFG().Cyclic() {
		p.optimizeLoops(left)
	} else {
		if freed || left != nowhere {
			p.Run(&combine)
		}
		if p.Run(&vectorizeLines) {
			p.Run(&recombine)
		}
	}
	p.Run(&assumptions)
	p.Run(&shapeFlow)
	p.Run(&deadCode)
	p.Run(&sink)
}
