package vectorize

import "github.com/lathe-ir/lathe/ir"

// maskOf returns the lanes that run a block, or nil for all.
func (v *Loops) maskOf(block *ir.Block) *ir.Value {
	if v.l.AlwaysRuns(block) {
		return v.active
	}
	b, m := &v.f.B, &v.masks[v.l.Place(block)]
	if m.known {
		return m.value
	}
	for _, pred := range v.l.Blocks[:v.l.Place(block)] {
		branch := pred.Last()
		for i := range branch.NumSuccessors() {
			if branch.Successor(i) != block {
				continue
			}
			on := v.maskOf(pred)
			if v.forks(pred) {
				// Unlike and, select is not poisoned by a lane that is off.
				if taken := v.takes(branch, i); on == nil {
					on = taken
				} else {
					on = b.Select(on, taken, ir.Zero(taken.Type()))
				}
			}
			if on == nil {
				on = b.Int(v.vectorType(ir.I1), -1)
			}
			if m.value != nil {
				on = b.Or(m.value, on)
			}
			m.value = on
		}
	}
	m.known = true
	return m.value
}

// takes returns the lanes in which a branch or a switch takes edge i.
func (v *Loops) takes(branch *ir.Instruction, i int) *ir.Value {
	b, condition := &v.f.B, v.vector(branch.Condition())
	switch {
	case branch.Opcode() == ir.OpBr && i == 0:
		return condition
	case branch.Opcode() == ir.OpBr:
		return b.Not(condition)
	case i > 0:
		return b.ICmp(ir.IntEQ, condition, v.vector(branch.CaseValue(i-1)))
	}
	matched := v.takes(branch, 1)
	for j := 2; j < branch.NumSuccessors(); j++ {
		matched = b.Or(matched, v.takes(branch, j))
	}
	return b.Not(matched)
}

// blend returns the lanes of a phi that joins ways through the loop. Going back from the phi to the block that dominates
// it, each fork selects between what its edges lead to.
func (v *Loops) blend(n *node) *ir.Value {
	join := n.inst.Block()
	end := v.l.Place(join)
	var storage [maxLoopBlocks]*ir.Value
	for place := end - 1; ; place-- {
		block := v.l.Blocks[place]
		branch := block.Last()
		for i := branch.NumSuccessors() - 1; i >= 0; i-- {
			edge := i
			if branch.Opcode() == ir.OpSwitch {
				edge = (i + 1) % branch.NumSuccessors() // the default first
			}
			var x *ir.Value
			if to := branch.Successor(edge); to == join {
				x = v.resized(n.inst.IncomingFor(block), n.width)
			} else if v.l.Contains(to) && v.l.Place(to) > place {
				x = storage[v.l.Place(to)]
			}
			if x != nil && storage[place] != nil && x != storage[place] {
				x = v.f.B.Select(v.takes(branch, edge), x, storage[place])
			}
			if x != nil {
				storage[place] = x
			}
		}
		if v.passes.Forest.Dominates(block, join) {
			return storage[place]
		}
	}
}
