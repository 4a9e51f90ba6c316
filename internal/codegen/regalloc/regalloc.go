// Package regalloc gives each virtual register a machine register or a stack slot.
//
// It needs SSA form and edge probabilities. It leaves a unit in every register operand, and the moves that stand
// for block parameters on the edges. It never changes the graph.
//
// The work is a plan, which sees the whole function but promises nothing, and then a scan, which sees one
// instruction at a time and is correct whatever the plan says.
//
// The blocks are laid in a line, with each loop's blocks together (line.go), and a value's lifetime is a list of
// ranges of that line, made on demand if it stays in its block (survey.go, live.go). Values that a block parameter
// or a tied operand connects join in a web, if their lifetimes do not overlap (webs.go). A web has one spill slot,
// so the copies between its values cost nothing, in a register or in memory.
//
// The plan (plan.go, assign.go, occupancy.go) takes the webs that cross blocks or calls, most valuable first, and
// gives each a home: a unit that no earlier web occupies in its ranges. There is no interference graph and no
// backtracking. A web does not occupy the loops that it only passes through. A call or a stretch of high register
// pressure does not deny it a home, but counts against it by frequency. A web that finds no home for its whole life
// goes back in the queue, as a piece for each loop that uses it. On early exits, homes are not callee-saved, so
// that the prologue can come later (wrap.go).
//
// The scan (scan.go, constraints.go, fold.go) follows what each unit holds. It puts values in their homes, fits
// short-lived ones in between, and keeps homeless ones in whatever is free. When nothing is, it evicts by next use
// (choose.go). A block with one predecessor goes on from that block's state (state.go). A join keeps what its edges
// agree on, and otherwise what the hot ones bring, and a loop starts with the plan's state (joins.go). The edges
// then get the moves that make up the difference (edges.go, moves.go). So a cold path pays for its own calls and
// pressure. Last, each evicted value's stores stay where it was evicted, or give way to one store that runs less
// often (spills.go).
//
// Each phase is a type that embeds what it builds on, and so cannot reach a later one: line, liveness, coalescer
// and planner; then rewriter, spiller, mover, registers and scanner.
//
// The checker (check.go, facts.go) relies on none of these analyses. It compares the result with the input.
package regalloc

import (
	"errors"
	"fmt"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// ErrConstraints says that an instruction asks for registers that it cannot have all at once, as
// inline assembly may. Any other error from Run is a bug in the compiler.
var ErrConstraints = errors.New("the operands need more registers than their constraints allow")

// Options are the settings of one run.
type Options struct {
	// Set describes the function's opcodes.
	Set *mc.Set
	// Check verifies the input, and proves the result correct before returning it.
	Check bool
	// Quick skips frequencies, coalescing and the plan. It suits code that keeps its variables in memory.
	Quick bool
}

// Allocator holds the memory that allocation needs, to use it again for the next function. The zero
// Allocator is ready.
type Allocator struct {
	scanner
	coalescer coalescer
	planner   planner
}

// The budget for a pass is a base and a share for each instruction.
const baseBudget, budgetPerInst = 1 << 20, 400

func (a *line) renewBudget() { a.budget = baseBudget + budgetPerInst*len(a.f.Insts) }

// Run allocates f, whose control flow is g. After an error f is of no use.
func (a *Allocator) Run(f *mir.Func, g *mir.Graph, options Options) error {
	var proof *checker
	if options.Check {
		if err := mir.Verify(f, g, options.Set); err != nil {
			return err
		}
		proof = newChecker(f, g, options.Set)
	}
	a.f, a.graph, a.set, a.quick, a.err = f, g, options.Set, options.Quick, nil
	a.describeClasses()
	a.layOut()
	if a.survey(); a.err != nil {
		return a.err
	}
	f.Checkpoint()
	a.findFrameless()
	if a.findLifetimes(); a.err != nil {
		return a.err
	}
	a.coalescer.liveness, a.planner.liveness, a.planner.plan = &a.liveness, &a.liveness, &a.plan
	if a.planner.reset(); !a.quick {
		a.reviewFrameless()
		a.coalescer.buildWebs()
		a.planner.run()
	}
	f.Checkpoint()
	if a.scan(); a.err != nil {
		return a.err
	}
	f.Checkpoint()
	a.placeStores()
	a.assemble()
	if proof != nil {
		return proof.run()
	}
	return nil
}

func (a *line) undefined(reg mir.VReg) {
	a.err = fmt.Errorf("%%%d is used where its definition does not reach", reg)
}
