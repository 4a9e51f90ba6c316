// Package legalize rewrites a function's IR until a selector can take every type and operation in it.
//
// It needs a verified body that is private to the caller. It leaves no unreachable block (but for
// empty ones whose address is taken), at most one indirectbr, and only these types:
//
//   - i8, i16, i32, i64 and pointers, with all operations
//   - i1, in comparisons' results, and, or, xor, select, phi, br, zext, sext, trunc, loads and stores
//   - float, double and x86_fp80, with arithmetic, and signed conversions to and from i32 and i64
//   - half, bfloat and fp128, for storage
//   - the target's vectors
//
// Signatures stay as they are. An argument or result of any other type is read only by [ReadPart],
// and is made only by [JoinParts]. A constant expression is an address plus a constant offset, the
// ptrtoint of one to i64, or an inttoptr of an integer. Intrinsics and rare operations remain only
// where the [Target] selects them.
//
// The work is one walk over the blocks, each after its dominators. An instruction is rewritten by
// emitting others before it, and the walk resumes at the first of those. So a rewrite takes one
// step, and what it emits need not be legal yet: <4 x i128> becomes four i128, and each of those two
// i64. A value of illegal type stands for its pieces, which its users look up.
package legalize

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// Limits on the values that are taken apart.
const (
	MaxIntBits        = 1 << 14 // the widest integer
	MaxAggregateParts = 1 << 12 // the most scalars in a struct or array that is used as a value
	maxParts          = 1 << 16 // the most registers for one
)

// A function may grow by maxAdded instructions, and by maxAddedEach for each that it had.
const (
	maxAdded     = 1 << 20
	maxAddedEach = 64
)

// A Legalizer holds the memory that is reused from one function to the next.
// The zero value is ready to use, by one goroutine.
type Legalizer struct {
	b       ir.Builder
	body    *ir.Body
	layout  *ir.DataLayout
	target  *Target
	cache   *targetCache
	current *ir.Instruction // where an error is reported

	module   *ir.Module // the one that the caches are for
	caches   map[*Target]*targetCache
	declared map[declaration]*ir.Function
	recent   [32][4]recentCallee

	stateOf       []int32      // by value ID, into states: few values have one
	states        []valueState // the first is that of all the others, and stays zero
	pool          []*ir.Value
	params        []*ir.Type
	firstNew      int         // the ID of the first instruction that the legaliser made
	reached       []bool      // by block ID
	edgesChanged  bool        // a branch has lost an edge, or has moved to another block
	firstNewBlock int         // the ID of the first block that the walk made
	origins       []int32     // by ID from firstNewBlock: the block whose edges it took over
	exitOf        []*ir.Block // by block ID, while updateEntries runs
	successors    []*ir.Block
	queue         []*ir.Block
	phis          []*ir.Instruction // those whose entries are rewritten after the walk
	entryOf       []int32           // by block ID: the latest phi entry seen for that predecessor
	maybeDead     []*ir.Instruction
	resultAddress *ir.Value
	passesExtras  bool // the call being rewritten is not of a function
	vectors       vectorState
	quotient      quotient
}

// A targetCache holds answers that depend on the target.
type targetCache struct {
	selected map[*ir.Function]bool
	pieces   map[*ir.Type][]*ir.Type
	parts    map[partsKey][]Part
	vectors  map[vectorQuestion]bool
	layout   *ir.DataLayout // the one that parts was made for
}

// A refusal unwinds the walk when the input cannot be compiled.
type refusal struct{ err *ir.Error }

// Run legalises body for the target. An error is an *ir.Error, and leaves the body unusable.
func (l *Legalizer) Run(body *ir.Body, target *Target) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case refusal:
			err = r.err
		default:
			panic(r)
		}
	}()
	l.reset(body, target)
	l.mergeIndirectBranches()
	l.firstNewBlock, l.origins = body.NumBlockIDs(), l.origins[:0]
	l.receiveArguments()
	l.reach(body.Entry())
	for i := 0; i < len(l.queue); i++ {
		block := l.queue[i]
		l.walk(block.First(), nil)
		last := block.Last()
		for s := range last.NumSuccessors() {
			l.reach(last.Successor(s))
		}
	}
	l.removeUnreachable()
	l.finishPhis()
	l.removeDead()
	return nil
}

func (l *Legalizer) reset(body *ir.Body, target *Target) {
	l.body, l.layout, l.firstNew = body, cmp.Or(target.Layout, body.Module().Layout), body.NumValues()
	l.current, l.resultAddress, l.quotient, l.edgesChanged = nil, nil, quotient{}, false
	l.states = append(l.states[:0], valueState{})
	l.stateOf, l.pool, l.reached = l.stateOf[:0], l.pool[:0], l.reached[:0]
	l.queue, l.phis, l.maybeDead = l.queue[:0], l.phis[:0], l.maybeDead[:0]
	l.vectors.reset()
	l.passesExtras = false
	l.b.NoFold, l.b.Unchecked = true, true // folding would put back the constants that are being taken apart
	// The caches would otherwise keep alive every module that this Legalizer has seen.
	if module := body.Module(); module != l.module {
		l.module, l.target = module, nil
		clear(l.recent[:])
		l.caches, l.declared = map[*Target]*targetCache{}, map[declaration]*ir.Function{}
	}
	if target != l.target {
		l.target, l.cache = target, l.caches[target]
	}
	if l.cache == nil || l.cache.layout != l.layout {
		l.cache = &targetCache{map[*ir.Function]bool{}, map[*ir.Type][]*ir.Type{}, map[partsKey][]Part{}, map[vectorQuestion]bool{}, l.layout}
		l.caches[target] = l.cache
	}
}

// fail refuses the current instruction.
func (l *Legalizer) fail(format string, args ...any) {
	if l.current == nil {
		panic(refusal{l.body.Function().Errorf(format, args...)})
	}
	panic(refusal{l.current.Errorf(format, args...)})
}

// extended returns s with at least n elements, the new ones zero.
func extended[T any](s []T, n int) []T {
	if n > len(s) {
		if n > cap(s) {
			s = slices.Grow(s, max(n-len(s), len(s)))
		}
		s = append(s, make([]T, n-len(s))...)
	}
	return s
}

// reach queues a block. Any order in which a block follows one of its predecessors has it after its dominators.
func (l *Legalizer) reach(block *ir.Block) {
	l.reached = extended(l.reached, l.body.NumBlockIDs())
	if !l.reached[block.ID()] {
		l.reached[block.ID()] = true
		l.queue = append(l.queue, block)
	}
}

// walk legalises from inst up to stop, or to the end of its block.
func (l *Legalizer) walk(inst, stop *ir.Instruction) {
	for inst != stop {
		if inst.ID() >= l.firstNew {
			l.maybeDead = append(l.maybeDead, inst)
		}
		traits := traitsOf(inst)
		if traits&concerns[inst.Opcode()] == 0 && traits&traitIllegal == 0 {
			inst = inst.Next()
			continue
		}
		block, prev := inst.Block(), inst.Prev()
		switch {
		case !l.rewrite(inst, traits):
			inst = inst.Next()
		case prev != nil:
			inst = prev.Next()
		default:
			inst = block.First()
		}
	}
}

// rewrite takes one step towards making inst legal. It reports whether it changed anything.
func (l *Legalizer) rewrite(inst *ir.Instruction, traits trait) bool {
	if l.peek(&inst.Value).settled {
		return false
	}
	if traits&traitVector != 0 {
		l.meetVector()
	}
	l.current = inst
	op := inst.Opcode()
	if op == ir.OpCall && traits&^(traitAlways|traitBool|traitStorageFloat) == 0 && l.callIsPlain(inst) {
		return false
	}
	if limit := maxAdded + maxAddedEach*l.firstNew; l.body.NumValues()-l.firstNew > limit {
		l.current = nil
		l.fail("its wide integers, vectors or aggregates would take more than %d instructions; use loops over memory", limit)
	}
	l.b.SetInsertBefore(inst)
	if traits&traitExotic != 0 {
		l.checkExoticTypes(inst)
	}
	if op == ir.OpPhi {
		return l.phi(inst)
	}
	if traits&traitExpression != 0 && l.expandConstantOperands(inst) {
		return true
	}
	switch {
	case inst.IsCall():
		return l.call(inst, traits)
	case op == ir.OpRet || op == ir.OpResume:
		return l.exit(inst)
	case op == ir.OpLandingPad:
		return l.receiveResult(inst)
	case op.IsPad() || op == ir.OpCatchRet || op == ir.OpCleanupRet:
		l.fail("%s is for Windows exception handling, which is not supported", op)
	case op == ir.OpBr:
		return l.foldBranch(inst)
	case op == ir.OpVAArg:
		return l.vaArg(inst)
	case op == ir.OpCmpXchg || op == ir.OpAtomicRMW || (op == ir.OpLoad || op == ir.OpStore) && inst.Ordering() != ir.NotAtomic:
		return l.atomic(inst)
	case traits&traitAggregate != 0:
		return l.aggregate(inst)
	case traits&traitVector != 0:
		return l.vector(inst)
	}
	return l.scalar(inst, traits)
}

// removeDead erases what rewriting left unused, so that the selector's use counts are true.
func (l *Legalizer) removeDead() {
	for len(l.maybeDead) > 0 {
		inst := l.maybeDead[len(l.maybeDead)-1]
		l.maybeDead = l.maybeDead[:len(l.maybeDead)-1]
		if inst.Block() != nil && !inst.HasUses() && isPure(inst) {
			l.erase(inst)
		}
	}
}

// isPure reports whether inst does nothing but give its result.
func isPure(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); {
	case op.IsTerminator() || op.IsPad() || op == ir.OpLandingPad || op == ir.OpAlloca:
		return false
	case op == ir.OpCall && (inst.Intrinsic() == ir.NotIntrinsic || inst.HasFnAttr(ir.AttrConvergent)):
		return false
	}
	return !inst.MayHaveSideEffects() && inst.Ordering() == ir.NotAtomic
}
