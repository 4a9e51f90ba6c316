package optimize

import (
	"sync"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/internal/optimize/frozen"
	"github.com/lathe-ir/lathe/internal/optimize/inline"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Install puts the results into the module, or into a copy of its skeleton, and returns that. Dead globals become
// declarations that nothing uses, so each keeps its index. Reading a body then gives its code after the second phase.
func (p *Program) Install(inPlace bool) *ir.Module {
	m, mapper := p.module, (*ir.Mapper)(nil)
	if !inPlace {
		m, mapper = ir.Internal(access.Key{}).CloneSkeleton(m)
	}
	image := func(v *ir.Value) *ir.Value {
		if mapper == nil {
			return v
		}
		return mapper.Value(v)
	}
	globals := m.Globals()
	for i := range p.nodes {
		p.nodes[i].early, p.nodes[i].references = nil, nil
		switch n, g := &p.nodes[i], globals[i]; {
		case n.global.IsDeclaration():
		case !n.live:
			discard(g)
			n.final = nil
		case n.final != nil:
			p.installFunction(n, g.AsFunction(), image)
		}
	}
	return m
}

func discard(g *ir.Global) {
	if fn := g.AsFunction(); fn != nil {
		ir.Internal(access.Key{}).SupplyBody(fn, 0, nil)
		fn.DropAllReferences()
		fn.SetMetadata(ir.AttachDebug.String(), nil)
	} else {
		g.AsVariable().SetInitializer(nil)
	}
	g.Linkage, g.Visibility, g.DSOLocal, g.Comdat, g.Section = ir.LinkageExternal, ir.VisibilityDefault, false, nil, ""
}

var idleThawers = sync.Pool{New: func() any { return new(frozen.Thawer) }}

func (p *Program) installFunction(n *node, fn *ir.Function, image func(*ir.Value) *ir.Value) {
	m, final := fn.Module(), n.final
	constants, callsShrunk := final.Code.Constants(), false
	for i, v := range constants {
		if v.Kind() >= ir.KindInt && v.Kind() <= ir.KindData {
			continue
		} else if callee := v.AsFunction(); callee != nil {
			callsShrunk = callsShrunk || p.unusedOf(callee) != 0
		}
		for g := range v.Globals() {
			if table := g.AsVariable(); table != nil && table.Module() == nil {
				table.SetInitializer(image(table.Initializer()))
				m.Add(g)
			}
		}
		constants[i] = image(v)
	}
	final.Code.MapDescribed(func(address *ir.Value, in *ir.Variable) *ir.Value {
		if owner := p.nodeOf(&in.Global); owner == nil || !owner.live {
			return ir.Poison(address.Type())
		}
		return image(address)
	})
	if final.Attributes != fn.Attributes.Fn() {
		fn.Attributes = fn.Attributes.WithFn(final.Attributes)
	}
	if fn.SetPersonality(image(final.Personality)); p.KeepNames && n.exact {
		stateSummary(fn, &final.summary)
	}
	var removed []*ir.Value
	if final.unused != 0 {
		removed = removeParameters(fn, final)
	}
	const bytesPerInstruction = 60
	ir.Internal(access.Key{}).SupplyBody(fn, bytesPerInstruction*final.Code.Len(), func(body *ir.Body) {
		thawer := idleThawers.Get().(*frozen.Thawer)
		thawer.Thaw(final.Code, body, removed)
		if thawer.Release(); callsShrunk {
			p.removeArguments(body)
		}
		idleThawers.Put(thawer)
	})
}

func (p *Program) unusedOf(fn *ir.Function) analysis.Params {
	if n := p.nodeOf(&fn.Global); n != nil && n.final != nil {
		return n.final.unused
	}
	return 0
}

// without returns a list less the items at the unused places.
func without[T any](list []T, unused analysis.Params) (kept []T) {
	for i, item := range list {
		if !unused.Has(i) {
			kept = append(kept, item)
		}
	}
	return kept
}

func shrinkAttributes(list *ir.AttributeList, unused analysis.Params) *ir.AttributeList {
	return ir.NewAttributeList(list.Fn().Without(ir.AttrAllocSize), list.Return(), without(list.Params(), unused)...)
}

// removeParameters changes a function's type, and returns what stands for each parameter that has gone.
func removeParameters(fn *ir.Function, final *version) []*ir.Value {
	params := fn.ValueType.Params()
	removed := make([]*ir.Value, len(params))
	for i, t := range params {
		if final.unused.Has(i) {
			removed[i] = ir.Poison(t)
		}
	}
	fn.ValueType, fn.Attributes = ir.FunctionType(fn.ValueType.Result(), without(params, final.unused)...), shrinkAttributes(fn.Attributes, final.unused)
	pack := func(set analysis.Params) (packed analysis.Params) {
		for i, next := 0, 0; i < len(params); i++ {
			if !final.unused.Has(i) {
				if set.Has(i) {
					packed |= analysis.Param(next)
				}
				next++
			}
		}
		return packed
	}
	s := &final.summary
	s.NotCaptured, s.NotCompared, s.NotRead, s.NotWritten = pack(s.NotCaptured), pack(s.NotCompared), pack(s.NotRead), pack(s.NotWritten)
	return removed
}

// removeArguments brings a body's calls into line with removeParameters.
func (p *Program) removeArguments(body *ir.Body) {
	for inst := range body.Instructions() {
		if !inst.IsCall() || inst.Callee().AsFunction() == nil {
			continue
		}
		callee := inst.Callee().AsFunction()
		if unused := p.unusedOf(callee); unused != 0 {
			for i := inst.NumArgs() - 1; i >= 0; i-- {
				if unused.Has(i) {
					inst.RemoveOperand(i)
				}
			}
			inst.SetFunctionType(callee.ValueType)
			inst.SetAttributes(shrinkAttributes(inst.Attributes(), unused))
		}
	}
}

// stateSummary writes what has been inferred as attributes.
func stateSummary(fn *ir.Function, s *analysis.Summary) {
	set := fn.Attributes.Fn()
	for _, pair := range analysis.TraitAttributes {
		if s.Traits.Has(pair.Trait) && !set.Has(pair.Kind) {
			set = set.With(ir.Attribute{Kind: pair.Kind})
		}
	}
	if s.Memory != set.MemoryEffects() && !fn.Attributes.Param(0).Has(ir.AttrWritable) {
		set = set.With(ir.Attribute{Kind: ir.AttrMemory, Int: uint64(s.Memory)})
	}
	fn.Attributes = fn.Attributes.WithFn(set)
	for i, t := range fn.ValueType.Params() {
		captures := ir.Attribute{Kind: ir.AttrCaptures, Int: 0xff &^ analysis.CapturesProvenance}
		if s.NotCompared.Has(i) {
			captures.Int &^= analysis.CapturesAddress
		}
		if param := fn.Attributes.Param(i); t.IsPointer() && s.NotCaptured.Has(i) && !param.Has(ir.AttrCaptures) {
			fn.Attributes = fn.Attributes.WithParam(i, param.With(captures))
		}
	}
}

// Finisher runs the third phase on one goroutine. The zero value is ready to use.
type Finisher struct {
	// Target is the processor that the function is for. Without one, nothing is vectorised or unrolled in part.
	Target *estimate.Target
	// Remark, if set, is told what became of each loop.
	Remark func(at *ir.Instruction, message string)

	passes *Passes
	view   view
}

// Inherit gives the finisher, and the body that it is to work in, the memory of the earlier phases, if that is worth having.
func (f *Finisher) Inherit(p *Program, body *ir.Body) {
	select {
	case w := <-p.retired:
		f.passes = &w.Passes
		ir.Internal(access.Key{}).TakeMemory(body, &w.body)
		w.view, w.reader, w.inliner = view{}, nil, inline.Inliner{}
	default:
	}
}

// Current names the pass that is running, for the report of a bug.
func (f *Finisher) Current() string {
	if f.passes == nil {
		return ""
	}
	return f.passes.Current
}

// Finish optimises a body of the installed module for the last time.
func (f *Finisher) Finish(body *ir.Body, program *Program) {
	n := program.nodeOf(&body.Function().Global)
	if !n.optimized {
		return
	} else if f.passes == nil {
		f.passes = &Passes{}
	}
	p := f.passes
	f.view = view{Program: program, finished: true}
	p.attach(&f.view)
	p.Loops.Target, p.Loops.Remark = f.Target, f.Remark
	p.begin(body, n.returnsTwice)
	p.ForSize = p.ForSize || program.ForSize
	if body.HasRecords() && program.unusedOf(body.Function()) == 0 {
		for i, arg := range body.Args() {
			if n.final.unused.Has(i) && !arg.HasUses() { // callers may pass anything, which a debugger must not show
				arg.ReplaceAllUsesWith(ir.Poison(arg.Type()))
			}
		}
	}
	left := n.final.leftover
	if n.final.deferred {
		p.simplify(true)
		p.conclude(false)
		left = p.leftover()
	}
	p.finish(left)
	p.detach()
	f.view = view{}
}
