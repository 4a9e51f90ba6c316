package induction

// This file is for targets whose loads and stores can step their base register, and whose indexed
// addresses have no displacement. There a pointer for each array is often free, and an index is not:
//
//	ldr q0, [base + i*4]; i += 4; if i != n   =>   ldr q0, [p], #16; left -= 4; if left != 0
//
// The pointers wrap as the addresses did and carry no flags, so the rewrite assumes nothing of memory or poison.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// maxAddresses bounds the addresses in a loop that is given pointers.
const maxAddresses = 96

// An array is the addresses that differ only by a constant from its sum, which is the lowest that is used.
type array struct {
	sum
	// home is the block of all its users, or the latch if they are in several.
	home *ir.Block
	// needsAdd says that each iteration has to add the index to the base, since no addressing mode can.
	needsAdd bool
	// hasAccess says that home has a load or store that could take a step, and escapes that the exit uses an address.
	hasAccess, escapes bool
	pointer            *ir.Value
}

// An element is an address in an array.
type element struct {
	gep      *ir.Instruction
	array    int
	constant int64
}

// stepPointers gives arrays pointers of their own wherever that shortens the loop.
func (r *Reducer) stepPointers(blocks []*ir.Block) {
	if !r.findArrays(blocks) {
		return
	}
	for _, e := range r.elements {
		r.noteUses(e)
	}
	for i := range r.arrays {
		if a := &r.arrays[i]; a.home != nil && (r.pointerCost(a) < a.indexCost() || r.freesCounter(a.counter().value)) {
			start := r.offset(r.invariantPart(&a.sum), r.b.Int(ir.I64, a.constant))
			a.pointer = r.newPointer(start, a.counter(), startOfTest(a.home))
		}
	}
	for _, e := range r.elements {
		if a := &r.arrays[e.array]; a.pointer != nil {
			r.b.SetInsertBefore(e.gep)
			e.gep.ReplaceAllUsesWith(r.offset(a.pointer, r.b.Int(ir.I64, e.constant-a.constant)))
		}
	}
	for _, e := range r.elements {
		eraseDead(e.gep, maxDepth)
	}
	for _, a := range r.arrays {
		// An earlier array may have had the same counter.
		if phi := a.counter().value; phi.AsInstruction().Block() != nil && phi.HasOneUse() {
			if c, _ := r.counterOf(phi); c.next.HasOneUse() {
				c.erase()
			}
		}
	}
}

// findArrays lists the addresses that move by a constant, and reports whether there are some but not too many.
func (r *Reducer) findArrays(blocks []*ir.Block) bool {
	r.arrays, r.elements = r.arrays[:0], r.elements[:0]
	for _, index := range r.loops.Blocks(r.loop) {
		for inst := range blocks[index].Instructions() {
			var address sum
			if !isAddress(inst) || !r.addPointer(&address, inst.AsValue(), 0) || address.counter() == nil || address.counter().by != nil {
				continue
			}
			i := slices.IndexFunc(r.arrays, func(a array) bool { return a.differsByConstant(&address) })
			if i < 0 {
				i, r.arrays = len(r.arrays), append(r.arrays, array{sum: address})
			}
			if r.elements = append(r.elements, element{inst, i, address.constant}); len(r.elements) > maxAddresses || len(r.arrays) > 2*maxStreams {
				return false
			}
		}
	}
	return len(r.arrays) > 0
}

func (r *Reducer) isElement(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpGetElementPtr && slices.ContainsFunc(r.elements, func(e element) bool { return e.gep == inst })
}

// noteUses tells an array how one of its elements is used, other than to make another.
func (r *Reducer) noteUses(e element) {
	a := &r.arrays[e.array]
	for use := range e.gep.Uses() {
		user := use.User().AsInstruction()
		if r.isElement(user) {
			continue
		}
		block, always := user.Block(), r.alwaysRuns(user.Block())
		if a.home == nil {
			a.home, a.constant = r.latch, e.constant
			if always {
				a.home = block
			}
		} else if block != a.home && a.home != r.latch {
			a.home, a.hasAccess = r.latch, false
		}
		isAccess := user.Opcode() == ir.OpLoad || user.Opcode() == ir.OpStore && use.Index() == 1
		times := a.counter().times
		indexes := isAccess && e.constant == a.constant && (times == 1 || times == r.layout.StoreSize(analysis.AccessedType(user)))
		a.needsAdd = a.needsAdd || always && (!indexes || e.constant != 0)
		// The target's own intrinsics are its loads and stores of structures.
		a.hasAccess = a.hasAccess || block == a.home && (isAccess || user.Intrinsic() == ir.IntrinsicOther)
		a.escapes = a.escapes || user.Opcode() == ir.OpPhi || r.isInvariant(user.AsValue())
		a.constant = min(a.constant, e.constant)
	}
}

// alwaysRuns reports whether a block is on every way round the loop.
func (r *Reducer) alwaysRuns(block *ir.Block) bool {
	index := int32(block.Index())
	return r.loops.Contains(r.loop, index) && r.graph.Dominators().Dominates(index, int32(r.latch.Index()))
}

// indexCost and pointerCost return the instructions that each iteration spends on an array, one way and the other.
func (a *array) indexCost() int {
	if a.needsAdd {
		return 1
	}
	return 0
}

func (r *Reducer) pointerCost(a *array) int {
	c, _ := r.counterOf(a.counter().value)
	switch step := c.stride() * a.counter().times; {
	case a.escapes: // the old pointer is copied as well
		return 2
	case a.hasAccess && -r.maxWriteback <= step && step < r.maxWriteback:
		return 0
	}
	return 1
}

// freesCounter reports whether pointers for all the arrays of a counter would leave it only the exit test, or nothing.
// Either saves an instruction, so they must cost no more than the best choice for each would.
func (r *Reducer) freesCounter(phi *ir.Value) bool {
	for i := range r.arrays {
		if a := &r.arrays[i]; a.home != nil && a.counter().value == phi && r.pointerCost(a) > a.indexCost() {
			return false
		}
	}
	c, _ := r.counterOf(phi)
	test, tested := r.countedExit()
	if tested != c {
		test = nil
	}
	budget := 2 * maxAddresses
	var onlyIndexes func(inst *ir.Instruction) bool
	onlyIndexes = func(inst *ir.Instruction) bool {
		for use := range inst.Uses() {
			user := use.User().AsInstruction()
			if budget--; budget < 0 || user != c.phi && user != test && !r.isElement(user) && (!user.Opcode().IsBinary() || !onlyIndexes(user)) {
				return false
			}
		}
		return true
	}
	return onlyIndexes(c.phi)
}

// countedExit returns the latch's test, if the number of steps before it ends the loop can be worked out beforehand.
func (r *Reducer) countedExit() (*ir.Instruction, counter) {
	test, c := r.exitTest()
	if test == nil || test.Operand(0) != c.next.AsValue() {
		return nil, counter{}
	}
	predicate := test.Predicate()
	if r.latch.Terminator().Successor(0) != r.header {
		predicate = predicate.Inverse()
	}
	// Only the first step could wrap, since each later one starts below the limit.
	if predicate.IsEquality() || c.stride() == 1 &&
		(predicate == ir.IntULT && c.next.Flags().Has(ir.FlagNUW) || predicate == ir.IntSLT && c.next.Flags().Has(ir.FlagNSW)) {
		return test, c
	}
	return nil, counter{}
}

// countDown replaces a counter that serves only the exit test with its distance from the limit. A branch can
// compare that with zero by itself.
func (r *Reducer) countDown() {
	test, c := r.countedExit()
	if test == nil || !c.phi.HasOneUse() || c.next.NumUses() != 2 || test.Operand(1).IsZero() {
		return
	}
	typ, start, limit, predicate := c.phi.Type(), c.phi.IncomingFor(r.before), test.Operand(1), test.Predicate()
	r.b.SetInsertBefore(r.before.Terminator())
	distance := limit
	if !start.IsZero() {
		distance = r.minus(limit, start)
	}
	if !predicate.IsEquality() {
		// The loop runs once even if it starts at or past its limit.
		above := ir.IntUGT
		if predicate.IsSigned() {
			above = ir.IntSGT
		}
		distance = r.folded(r.b.Select(r.folded(r.b.ICmp(above, limit, start)), distance, r.b.Int(typ, 1)))
		if predicate = ir.IntNE; r.latch.Terminator().Successor(0) != r.header {
			predicate = ir.IntEQ
		}
	}
	r.b.SetInsertBefore(r.header.First())
	left := r.b.Phi(typ)
	r.b.SetInsertBefore(r.latch.Terminator())
	next := r.b.Add(left.AsValue(), r.b.Int(typ, -c.stride()))
	left.AddIncoming(distance, r.before)
	left.AddIncoming(next, r.latch)
	test.ReplaceAllUsesWith(r.b.ICmp(predicate, next, ir.Zero(typ)))
	test.Erase()
	c.erase()
}
