package optimize

import "github.com/lathe-ir/lathe/ir"

var (
	simplifyLoops  = Pass{[]string{"loop-simplify"}, func(p *Passes) bool { return p.Loops.Simplify(&p.Function) }}
	closeLoops     = Pass{[]string{"lcssa"}, func(p *Passes) bool { return p.Loops.CloseAll(&p.Function) }}
	rotate         = Pass{[]string{"loop-rotate"}, func(p *Passes) bool { return p.Loops.Rotate(&p.Function) }}
	hoist          = Pass{[]string{"licm"}, func(p *Passes) bool { return p.Loops.Hoist(&p.Function) }}
	unswitch       = Pass{[]string{"simple-loop-unswitch"}, func(p *Passes) bool { return p.Loops.Unswitch(&p.Function) }}
	inductions     = Pass{[]string{"indvars"}, func(p *Passes) bool { return p.Loops.SimplifyInductions(&p.Function) }}
	idioms         = Pass{[]string{"loop-idiom"}, func(p *Passes) bool { return p.Loops.FindIdioms(&p.Function) }}
	deleteLoops    = Pass{[]string{"loop-deletion"}, func(p *Passes) bool { return p.Loops.Delete(&p.Function) }}
	unrollFully    = Pass{[]string{"loop-unroll-full"}, func(p *Passes) bool { return p.Loops.UnrollFully(&p.Function) }}
	forwardLoads   = Pass{[]string{"loop-load-elim"}, func(p *Passes) bool { return p.Loops.ForwardLoads(&p.Function) }}
	vectorizeLoops = Pass{[]string{"loop-vectorize"}, func(p *Passes) bool { return p.loopVectorizer.Run(&p.Loops, &p.Function) }}
	vectorizeLines = Pass{[]string{"slp-vectorizer"}, func(p *Passes) bool { return p.lineVectorizer.Run(&p.Function, p.Loops.Target) }}
	unroll         = Pass{[]string{"loop-unroll"}, func(p *Passes) bool { return p.Loops.Unroll(&p.Function) }}
)

func loopPasses() []*Pass {
	return []*Pass{
		&simplifyLoops, &closeLoops, &rotate, &hoist, &unswitch, &inductions, &idioms, &deleteLoops, &unrollFully,
		&forwardLoads, &vectorizeLoops, &vectorizeLines, &unroll,
	}
}

// runAll runs some passes, and reports whether any changed anything.
func (p *Passes) runAll(passes ...*Pass) (changed bool) {
	for _, pass := range passes {
		changed = p.Run(pass) || changed
	}
	return changed
}

// optimizeLoops runs the loop passes and the vectorisers, around the last phase's one walk. The blocks that unrolling and
// vectorising change get another.
func (p *Passes) optimizeLoops(left leftover) {
	p.flow.KeepsPreheaders = true
	p.runAll(&rotate, &hoist, &unswitch, &inductions)
	copied := p.Run(&idioms)
	deleted := p.Run(&deleteLoops)
	if copied && deleted {
		p.Run(&split) // an array may now be only copied whole
	}
	unrolled := p.Run(&unrollFully)
	if left == anywhere {
		p.Run(&combine)
	} else {
		p.Run(&recombine)
	}
	// Unrolling may free an array from memory, give another loop a constant trip count, or overwrite a vector lane by lane.
	overwrites := unrolled && storesVectors(p.Body)
	const mostRounds = 2
	for round := 0; unrolled && round < mostRounds; round++ {
		p.tidy()
		freed := p.Run(&split)
		if unrolled = p.Run(&unrollFully); freed || unrolled {
			p.Run(&recombine)
		}
	}
	if overwrites {
		p.Run(&deadStores)
	}
	// A loop's own test may have come first only now that an invariant one is gone.
	p.runAll(&shapeFlow, &deadCode)
	p.Loops.Rotated = false
	if p.runAll(&rotate, &hoist); p.Loops.Rotated {
		p.Run(&inductions)
	}
	// The loop around a deleted one may have become as simple as that was.
	const deepestNest = 6
	for depth := 1; deleted && depth < deepestNest; depth++ {
		p.Run(&idioms)
		if deleted = p.Run(&deleteLoops); deleted {
			p.runAll(&recombine, &shapeFlow, &hoist)
		}
	}
	p.Loops.Searches = false
	if p.Run(&forwardLoads); p.Loops.Searches {
		p.runAll(&recombine, &deadCode) // a search that needs only the best value may now be a reduction
	}
	vectorized := p.Run(&vectorizeLoops)
	if p.runAll(&vectorizeLines, &unroll) || vectorized {
		p.Run(&recombine)
	}
	// A vector loop that was unrolled fully may have left variables for the loop around it to keep in registers.
	if vectorized && p.Run(&hoist) {
		p.Run(&recombine)
	}
	p.flow.KeepsPreheaders = false
}

func storesVectors(body *ir.Body) bool {
	for inst := range body.Instructions() {
		if inst.Opcode() == ir.OpStore && inst.Operand(0).Type().IsVector() {
			return true
		}
	}
	return false
}
