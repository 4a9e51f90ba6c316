package optimize

import (
	"context"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/ir"
)

// Options says how to optimise a module.
type Options struct {
	Context context.Context
	// Jobs is the most goroutines to work at once.
	Jobs int
	// OnlyAlwaysInline leaves all else as it is.
	OnlyAlwaysInline bool
	// TrustMarks leaves as they are the functions that LLVM has optimised, though they may be inlined.
	TrustMarks bool
	// ForSize treats every function as optsize. NoTables keeps switches from becoming tables.
	ForSize, NoTables bool
	// LibraryMaths says that the target is known, and makes an intrinsic such as llvm.sin a call of the C library's function.
	LibraryMaths bool
	// KeepNames keeps the names of values and blocks, and states what was inferred as attributes.
	KeepNames bool
	// Limit, if set, is the most rewrites to make. There is then one worker.
	Limit      *int
	Processors inline.CompareProcessors
	// Needed, if set, picks definitions to keep though their linkage would let them go.
	Needed func(*ir.Global) bool
	// Check, if set, may refuse each body as it was read. It is also given the body's calls.
	Check func(*ir.Body, []*ir.Instruction) error
	// Claim, if set, may make opaque calls of some instructions while they are still as they were written.
	Claim   func(*ir.Body)
	Observe Observer
}

// Program is what the optimiser knows of a module. Once it is installed, any goroutine may use it.
type Program struct {
	Options
	module *ir.Module
	nodes  []node // by the index of the global
	// size is the work in the module, in the units of BodySize.
	size int
	// retired passes the memory of a large module's workers on to the last phase.
	retired chan *worker
}

// node is one global.
type node struct {
	global   *ir.Global
	declared analysis.Summary
	// references lists the globals that its initialiser, header and early code name.
	references []reference
	// arguments holds those of its calls of local functions: a constant, or nil for any other value.
	arguments []*ir.Value

	// early and final are a function's code after the first phase and after the second.
	early, final *version
	// constants holds, for each parameter, the constant that every call passes, or nil.
	constants []*ir.Value

	variable analysis.VariableTraits
	// calls counts the live calls of it, and escapes says that it is used in some other way.
	calls   int32
	escapes bool
	live    bool
	// optimized says that the passes may change its code.
	optimized bool
	// exact says that this definition is the one that will run, so that what it does may be relied on.
	exact, interposable bool
	// returnsTwice and mustTail say that its code makes such a call. A musttail call fixes both ends' signatures.
	returnsTwice, mustTail bool

	schedule
}

// version is a function's code at the end of a phase.
type version struct {
	inline.Callee
	summary analysis.Summary
	// result is the constant that it always returns, or nil.
	result   *ir.Value
	leftover leftover
	// deferred says that the second phase has left its passes to the function's one caller. If that did not inline
	// it after all, the last phase runs them.
	deferred bool
	// unused holds the parameters that it never looks at.
	unused analysis.Params
}

// reference is one use of a global.
type reference struct {
	target int32
	// firstArgument indexes node.arguments, for a call of a local function.
	firstArgument int32
	usage         usage
}

// usage is the set of things that a reference does with its global.
type usage uint8

const (
	read usage = 1 << iota
	written
	called
	// passed gives the address to a function that keeps no copy.
	passed
	escaped
)

// Run carries out the first two phases. It only reads m, whose globals must have been verified.
func Run(m *ir.Module, options Options) (*Program, error) {
	p := &Program{Options: options, module: m, nodes: make([]node, len(m.Globals()))}
	if options.Limit != nil {
		p.Jobs = 1
	}
	for i, g := range m.Globals() {
		n := &p.nodes[i]
		n.global = g
		if fn := g.AsFunction(); fn != nil {
			n.declared, n.interposable, p.size = analysis.Declared(fn), g.IsInterposable(), p.size+fn.BodySize()
			sealed := fn.Attributes.Has(ir.AttrNaked) || fn.Attributes.Has(ir.AttrOptNone)
			n.exact = !sealed && !n.interposable && (g.Linkage.IsLocal() || g.Linkage == ir.LinkageExternal)
			n.optimized = !sealed && !p.OnlyAlwaysInline && (!p.TrustMarks || !isMarked(g))
		}
	}
	crew := newCrew(p)
	defer crew.dismiss()
	if err := crew.cleanUpAll(); err != nil {
		return nil, err
	}
	p.markLive(func(n *node, visit func(int32)) {
		for _, r := range n.references {
			visit(r.target)
		}
	})
	p.surveyUses()
	if err := crew.simplifyAll(); err != nil {
		return nil, err
	}
	p.markLive(p.finalReferences)
	return p, nil
}

// BodySizes returns the sum and the greatest of the BodySize of a module's functions.
func BodySizes(m *ir.Module) (total, largest int) {
	for _, g := range m.Globals() {
		if fn := g.AsFunction(); fn != nil {
			total, largest = total+fn.BodySize(), max(largest, fn.BodySize())
		}
	}
	return total, largest
}

// HeapSize returns about how much memory it takes to optimise and compile a module with those BodySizes. Every function is
// kept frozen, and the workers' tables grow to fit the largest.
func HeapSize(total, largest int) int64 {
	const least, frozenBytes, workingBytes = 8 << 20, 4, 36 // for each unit of BodySize
	return least + frozenBytes*int64(total) + workingBytes*int64(largest)
}

func (p *Program) nodeOf(g *ir.Global) *node {
	if i := g.Index(); i >= 0 && i < len(p.nodes) {
		return &p.nodes[i]
	}
	return nil
}

// view is the program as one function sees it. Only the callees that are sure to be finished before it starts show their
// final version, so that the order in which workers run changes nothing.
type view struct {
	*Program
	// self is nil in the first phase, when nothing is finished, and in the last, when all is.
	self     *node
	finished bool
	// awaited holds the functions of self's own component that it, or what it has inlined, has waited for.
	awaited map[*node]bool
}

func (v *view) finalOf(n *node) *version {
	if n != nil && (v.finished || v.self != nil && (n.component < v.self.component && n.live || v.awaited[n])) {
		return n.final
	}
	return nil
}

// Summary implements analysis.Program.
func (v *view) Summary(fn *ir.Function) analysis.Summary {
	n := v.nodeOf(&fn.Global)
	if n == nil {
		return analysis.Declared(fn)
	} else if n.exact {
		if final := v.finalOf(n); final != nil {
			return final.summary
		}
	}
	return n.declared
}

// Result implements analysis.Program.
func (v *view) Result(fn *ir.Function) *ir.Value {
	if n := v.nodeOf(&fn.Global); n != nil && n.exact && !v.finished {
		if final := v.finalOf(n); final != nil {
			return final.result
		}
	}
	return nil
}

// Variable implements analysis.Program.
func (v *view) Variable(variable *ir.Variable) analysis.VariableTraits {
	if n := v.nodeOf(&variable.Global); n != nil {
		return n.variable
	}
	return 0
}

// Callee implements inline.Catalog.
func (v *view) Callee(fn *ir.Function, insist bool) (c *inline.Callee, sole bool) {
	n := v.nodeOf(&fn.Global)
	if n == nil || n.early == nil || n.interposable && !insist {
		return nil, false
	} else if final := v.finalOf(n); final != nil {
		return &final.Callee, n.calls == 1 && !n.escapes && fn.Linkage.IsLocal() && !v.self.isTemplate()
	} else if fn.Attributes.Has(ir.AttrAlwaysInline) {
		return &n.early.Callee, false
	}
	return nil, false
}

// isTemplate reports whether a function is sure to be copied to several places, and its calls with it.
func (n *node) isTemplate() bool {
	return n.calls > 1 && n.global.AsFunction().Attributes.Has(ir.AttrAlwaysInline)
}

// Inlined implements inline.Catalog.
func (v *view) Inlined(c *inline.Callee) {
	if n := v.nodeOf(&c.Function.Global); c != &n.early.Callee || v.finalOf(n) != nil {
		v.await(n)
	}
}

// await notes the functions that a node waits for within self's component.
func (v *view) await(n *node) {
	if n.component != v.self.component {
		return
	}
	for _, r := range n.references {
		if callee := &v.nodes[r.target]; n.waitsWithin(r, callee) {
			if v.awaited == nil {
				v.awaited = map[*node]bool{}
			}
			v.awaited[callee] = true
		}
	}
}
