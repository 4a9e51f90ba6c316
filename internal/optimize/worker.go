package optimize

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/frozen"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Bug is a panic in a pass.
type Bug struct {
	Pass   string
	Global *ir.Global
	Cause  error
	Stack  []byte
}

func (b *Bug) Error() string { return b.Pass + ": " + b.Cause.Error() }

// worker is what one goroutine reuses from function to function.
type worker struct {
	Passes
	view     view
	body     ir.Body
	reader   *ir.BodyReader
	verifier ir.Verifier

	freezer   frozen.Freezer
	thawer    frozen.Thawer
	inliner   inline.Inliner
	describer inline.Describer
	scanner   scanner
}

// crew is the workers of one module.
type crew struct {
	*Program
	workers []*worker

	mutex sync.Mutex
	// err is the fault of the first function, in source order, that has one.
	err     error
	culprit int32
}

// idleWorkers keeps the memory of the workers of small modules. One that has seen a large module would keep it alive.
var idleWorkers sync.Pool

const (
	// workerShare is the least work, in the units of BodySize, that pays for starting another worker.
	workerShare = 16 << 10
	smallModule = 128 << 10
)

func newCrew(p *Program) *crew {
	c := &crew{Program: p}
	for range min(max(p.Jobs, 1), 1+p.size/workerShare) {
		w, ok := idleWorkers.Get().(*worker)
		if !ok {
			w = &worker{}
		}
		w.view, w.reader = view{Program: p}, p.module.NewBodyReader()
		w.attach(&w.view)
		w.freezer.KeepNames = p.KeepNames
		w.inliner.Catalog, w.inliner.Processors = &w.view, p.Processors
		c.workers = append(c.workers, w)
	}
	p.retired = make(chan *worker, len(c.workers))
	return c
}

func (c *crew) dismiss() {
	for _, w := range c.workers {
		if c.err == nil && c.size < smallModule && c.Context.Err() == nil {
			w.view, w.reader = view{}, nil
			w.detach()
			w.inliner.Release()
			idleWorkers.Put(w)
		} else {
			c.retired <- w
		}
	}
}

// together runs each worker on its own goroutine.
func (c *crew) together(work func(*worker)) error {
	var others sync.WaitGroup
	for _, w := range c.workers[1:] {
		others.Go(func() { work(w) })
	}
	work(c.workers[0])
	others.Wait()
	return cmp.Or(c.Context.Err(), c.err)
}

// attempt runs a phase on one function, and reports whether all went well.
func (c *crew) attempt(w *worker, index int32, phase func(*worker, *node) error) (ok bool) {
	var err error
	defer func() {
		if value := recover(); value != nil {
			err = &Bug{w.Current, c.nodes[index].global, fmt.Errorf("%v", value), debug.Stack()}
		}
		if ok = err == nil; !ok {
			c.mutex.Lock()
			defer c.mutex.Unlock()
			if c.err == nil || index < c.culprit {
				c.err, c.culprit = err, index
			}
		}
	}()
	if err = c.Context.Err(); err == nil {
		err = phase(w, &c.nodes[index])
	}
	return
}

// cleanUpAll is the first phase.
func (c *crew) cleanUpAll() error {
	d := c.newDemand()
	return c.together(func(w *worker) {
		for i, wanted := d.next(-1); i >= 0; i, wanted = d.next(i) {
			phase := (*worker).cleanUp
			if !wanted {
				phase = (*worker).check
			}
			if !c.attempt(w, i, phase) { // another function may have an earlier fault
				*w = worker{view: w.view, reader: c.module.NewBodyReader()}
			}
			if !wanted {
				i = -1
			}
		}
		w.freezer.Release()
	})
}

// check reads a dead function only for its faults.
func (w *worker) check(n *node) error {
	if fn := n.global.AsFunction(); fn != nil {
		return w.read(fn)
	}
	return nil
}

func (w *worker) cleanUp(n *node) error {
	w.scanner.addHeader(n.global)
	if fn := n.global.AsFunction(); fn != nil {
		if err := w.read(fn); err != nil {
			return err
		}
		w.Begin(&w.body)
		w.ForSize = w.ForSize || w.view.ForSize
		if n.returnsTwice = w.ReturnsTwice; n.optimized {
			w.Passes.cleanUp(w.view.Claim)
		}
		w.observed("summarize", func(*Passes) bool {
			w.scanner.addCode(&w.Passes, n)
			n.early = &version{Callee: inline.Callee{Function: fn, Header: inline.HeaderOf(fn)}, summary: n.declared}
			insisted := fn.Attributes.Has(ir.AttrAlwaysInline)
			if insisted {
				n.early.Callee = w.describer.Describe(&w.Function, n.early.Header)
			}
			n.early.Code = w.freezer.Freeze(&w.body, w.CFG(), insisted)
			return false
		})
	}
	w.scanner.take(n)
	return nil
}

func (w *worker) read(fn *ir.Function) error {
	var start time.Time
	if w.Current = "read"; w.Observe != nil {
		start = time.Now()
	}
	err := w.reader.ReadContext(w.view.Context, fn, &w.body)
	if err == nil {
		err = w.verifier.CheckStructure(&w.body)
	}
	if err == nil && w.view.Check != nil {
		err = w.view.Check(&w.body, ir.Internal(access.Key{}).CallsOf(&w.verifier))
	}
	if err == nil && w.Observe != nil {
		w.Observe(w.Current, &w.body, time.Since(start))
	}
	return err
}

// simplifyAll is the second phase.
func (c *crew) simplifyAll() error {
	a := c.newAgenda()
	return c.together(func(w *worker) {
		for i := a.next(-1); i >= 0; i = a.next(i) {
			if !c.attempt(w, i, (*worker).simplify) {
				a.abandon()
			}
		}
		w.freezer.Release()
	})
}

// defers reports whether a function is so sure to be inlined into its one caller that the passes can wait until then.
// If so, it has described the function.
func (w *worker) defers(n *node, final *version) bool {
	fn := n.global.AsFunction()
	const smallFunction = 200 // a larger one will fit only if it can then go
	if n.calls != 1 || n.recursive || n.interposable || !fn.Linkage.IsDiscardable() || fn.Attributes.Has(ir.AttrNoInline) ||
		n.escapes && w.body.NumValues() > smallFunction || w.maySpeculateByParameter() {
		return false
	}
	final.Callee = w.describer.Describe(&w.Function, w.inliner.Header)
	final.Depth = w.inliner.Depth
	return final.IsSureToFit(!n.escapes)
}

// maySpeculateByParameter reports whether the arm of a small function loads through a parameter that is always readable. The
// arm can then become a select, but only until inlining drops the parameter's attributes.
func (w *worker) maySpeculateByParameter() bool {
	const mostBlocks = 4
	if w.body.NumBlockIDs() > mostBlocks {
		return false
	}
	for _, arg := range w.body.Args() {
		if attributes := arg.Attributes(); !attributes.Has(ir.AttrDereferenceable) || !attributes.Has(ir.AttrReadOnly) {
			continue
		}
		for use := range arg.Uses() {
			if load := edit.Made(use.User().AsValue(), ir.OpLoad); load != nil && load.Block() != w.body.Entry() {
				return true
			}
		}
	}
	return false
}

func (w *worker) simplify(n *node) error {
	fn := n.global.AsFunction()
	w.view.self = n
	clear(w.view.awaited)
	w.view.await(n)
	w.body.Reset(fn)
	w.begin(&w.body, n.returnsTwice)
	w.ForSize = w.ForSize || w.view.ForSize
	if !w.observed("thaw", func(*Passes) bool { w.thawer.Thaw(n.early.Code, &w.body, n.constants); return true }) {
		return w.view.Context.Err()
	}

	optimized := n.optimized
	w.inliner.Begin(&w.Function, n.early.Header)
	w.inliner.OnlyAlways, w.inliner.Recursive = !optimized, n.recursive
	final := &version{summary: n.declared}
	const mostRounds = 4 // each may show which function an indirect call is to
	for round := range mostRounds {
		inlined := w.observed(inliningPass, func(*Passes) bool { return w.inliner.Run(&w.Function) })
		if !optimized || round > 0 && !inlined {
			break
		} else if inlined {
			w.absorb()
		}
		if final.deferred = round == 0 && w.defers(n, final); final.deferred || !w.Passes.simplify(inlined) {
			break
		}
	}
	if optimized && !final.deferred {
		w.dropUnusedArguments()
		w.conclude(!w.view.NoTables)
		final.leftover = w.leftover()
	}
	w.observed("summarize", func(*Passes) bool {
		if n.exact && !w.view.OnlyAlwaysInline {
			w.summarize(final)
		}
		if optimized && n.calls > 0 && !fn.Attributes.Has(ir.AttrNoInline) {
			inline.ScopeParameters(&w.Function)
		}
		if !final.deferred {
			final.Callee = w.describer.Describe(&w.Function, w.inliner.Header)
		}
		final.Code, final.Depth = w.freezer.Freeze(&w.body, w.CFG(), n.calls > 0), w.inliner.Depth
		return false
	})
	if err := w.view.Context.Err(); err != nil { // the steps above may have been left out
		return err
	}
	if n.final = final; !fn.Attributes.Has(ir.AttrAlwaysInline) {
		n.early.Code = nil
	}
	return nil
}
