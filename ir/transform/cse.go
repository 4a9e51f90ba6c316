package transform

import (
	"hash/maphash"

	"github.com/lathe-ir/lathe/ir"
)

// RemoveCommonSubexpressions replaces each instruction that repeats one that dominates it. A load, or a call
// that only reads, is replaced if nothing may have written memory since the last such access; a load also
// takes the value of the last store, if that was to the same address.
func RemoveCommonSubexpressions(body *ir.Body) bool {
	c := commoner{dominators: ir.NewDominatorTree(body), seen: map[uint64][]*ir.Instruction{}, seed: maphash.MakeSeed()}
	// An epoch is a stretch of code in which memory does not change. It is named by the write that starts it.
	epochs := make([]*ir.Value, body.NumBlockIDs())
	changed := false
	for block := range c.dominators.Subtree(body.Entry()) {
		epoch := block.AsValue()
		if pred := block.SolePredecessor(); pred != nil {
			epoch = epochs[pred.ID()]
		}
		for inst := range block.Instructions() {
			if effects := inst.MemoryEffects(); effects.MayWrite() {
				epoch = inst.AsValue()
			} else if earlier := c.find(inst, effects, epoch); earlier != nil {
				replace(inst, earlier)
				changed = true
			}
		}
		epochs[block.ID()] = epoch
	}
	return changed
}

type commoner struct {
	dominators *ir.DominatorTree
	seen       map[uint64][]*ir.Instruction // by hash
	epochOf    map[*ir.Instruction]*ir.Value
	seed       maphash.Seed
}

func isRepeatable(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); op {
	case ir.OpAlloca, ir.OpPhi:
		return false
	case ir.OpCall:
		// A coroutine may go on in another thread, where even a call that reads no memory has another answer.
		return inst.Type() != ir.Void && inst.Type() != ir.Token && inst.TailKind() != ir.MustTail && !inst.HasFnAttr(ir.AttrConvergent) &&
			!inst.HasReturnAttr(ir.AttrNoAlias) && !inst.Body().Function().Attributes.Has(ir.AttrPresplitCoroutine)
	default:
		return !op.IsTerminator() && !op.IsPad()
	}
}

// find returns an earlier value that inst equals, or else notes inst and returns nil.
func (c *commoner) find(inst *ir.Instruction, effects ir.MemoryEffects, epoch *ir.Value) *ir.Value {
	if !isRepeatable(inst) {
		return nil
	}
	if store := epoch.AsInstruction(); store != nil && forwards(store, inst) {
		return store.Operand(0)
	}
	if !effects.MayRead() {
		epoch = nil
	}
	hash := c.hash(inst) + maphash.Comparable(c.seed, epoch)
	candidates := c.seen[hash]
	// The walk has left for good any block that does not dominate this one.
	for len(candidates) > 0 && !c.dominators.Dominates(candidates[len(candidates)-1].Block(), inst.Block()) {
		pop(&candidates)
	}
	const tries = 8 // which keeps the time linear when instructions differ only in what is not hashed
	for _, earlier := range candidates[max(0, len(candidates)-tries):] {
		if c.epochOf[earlier] == epoch && computesSame(earlier, inst) {
			keepSharedFacts(earlier, inst)
			return earlier.AsValue()
		}
	}
	c.seen[hash] = append(candidates, inst)
	if epoch != nil {
		if c.epochOf == nil {
			c.epochOf = map[*ir.Instruction]*ir.Value{}
		}
		c.epochOf[inst] = epoch
	}
	return nil
}

func forwards(store, load *ir.Instruction) bool {
	return store.Opcode() == ir.OpStore && load.Opcode() == ir.OpLoad && !store.IsVolatile() && load.Ordering() == ir.NotAtomic &&
		store.Operand(0).Type() == load.Type() && ir.SameValue(store.Pointer(), load.Pointer())
}

// hash does not depend on the order of the operands.
func (c *commoner) hash(inst *ir.Instruction) uint64 {
	hash := uint64(inst.Opcode()) + maphash.Comparable(c.seed, inst.Type())
	for _, operand := range inst.Operands() {
		hash += c.hashValue(operand, 2)
	}
	if inst.Opcode() == ir.OpExtractValue {
		hash += uint64(inst.Indices()[0]) << 8
	}
	return hash
}

// hashValue hashes constants by their content, since equal ones need not be the same object.
func (c *commoner) hashValue(v *ir.Value, depth int) (hash uint64) {
	switch constant := v.AsConstant(); {
	case constant == nil:
		return maphash.Comparable(c.seed, v)
	case v.Kind() == ir.KindInt || v.Kind() == ir.KindFloat:
		return maphash.Comparable(c.seed, constant.Word(0))
	case v.Kind() == ir.KindExpr && depth > 0:
		for _, operand := range constant.Operands() {
			hash = 31*hash + c.hashValue(operand, depth-1)
		}
	}
	return hash
}

func computesSame(a, b *ir.Instruction) bool {
	same := a.IsSameOperationAs(b)
	for i, operand := range a.Operands() {
		same = same && ir.SameValue(operand, b.Operand(i))
	}
	switch op := a.Opcode(); {
	case same || op != b.Opcode():
		return same
	case op.IsCommutative(), (op == ir.OpICmp || op == ir.OpFCmp) && a.Predicate() == b.Predicate().Swapped():
		return ir.SameValue(a.Operand(0), b.Operand(1)) && ir.SameValue(a.Operand(1), b.Operand(0))
	}
	return false
}

// keepSharedFacts takes from an instruction the promises that its repeat does not make too.
func keepSharedFacts(kept, repeat *ir.Instruction) {
	kept.SetFlags(kept.Flags() & repeat.Flags())
	for kind, node := range kept.AllMetadata() {
		if kind != "dbg" && repeat.Metadata(kind) != node {
			kept.SetMetadata(kind, nil)
		}
	}
}
