package optimize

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
	vectorizeLoops = Pass{[]string{"loop-vectorize"}, func(p *Passes) bool { return p.loopVectorizer.Run(&p.Loops, &p.Function) }}
	vectorizeLines = Pass{[]string{"slp-vectorizer"}, func(p *Passes) bool { return p.lineVectorizer.Run(&p.Function, p.Loops.Target) }}
	unroll         = Pass{[]string{"loop-unroll"}, func(p *Passes) bool { return p.Loops.Unroll(&p.Function) }}
)

func loopPasses() []*Pass {
	return []*Pass{
		&simplifyLoops, &closeLoops, &rotate, &hoist, &unswitch, &inductions, &idioms, &deleteLoops, &unrollFully, &vectorizeLoops, &vectorizeLines, &unroll,
	}
}

// runAll runs some passes, and reports whether any changed anything.
func (p *Passes) runAll(passes ...*Pass) (changed bool) {
	for _, pass := range passes {
		changed = p.Run(pass) || changed
	}
	return changed
}

// optimizeLoops runs the loop passes and the vectorisers, with the scalar passes after those that leave work for them.
func (p *Passes) optimizeLoops() {
	if !p.CFG().Cyclic() {
		p.Run(&vectorizeLines)
		return
	}
	moved := p.runAll(&rotate, &hoist, &unswitch)
	// An unrolled loop may give the loop around it a constant trip count, or free an array from memory.
	const mostRounds = 3
	for round := range mostRounds {
		reshaped := p.runAll(&inductions, &idioms, &deleteLoops)
		unrolled := p.Run(&unrollFully)
		if !reshaped && !unrolled && (round > 0 || !moved) {
			break
		}
		if unrolled {
			p.tidy()
			if p.Run(&combine); !p.Run(&split) {
				p.runAll(&shapeFlow, &deadCode, &hoist)
				continue
			}
		}
		if p.runAll(&combine, &shapeFlow, &deadCode, &hoist); !unrolled {
			break
		}
	}
	vectorized := p.Run(&vectorizeLoops)
	p.Run(&vectorizeLines)
	if p.Run(&unroll) || vectorized {
		p.runAll(&hoist, &combine)
	}
}
