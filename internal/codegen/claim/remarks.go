package claim

import (
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
)

// explainLarger remarks on a pattern that would have covered more than the best match does.
func (c *Claimer) explainLarger() {
	if c.Remark == nil {
		return
	}
	// The search makes new terms, and the best match keeps its own.
	c.terms, c.spellings = nil, nil
	c.explain(c.best.saving(), false)
}

// explainUnclaimed remarks on a pattern that nearly matches the root, which none does.
func (c *Claimer) explainUnclaimed() {
	if !isClaimed(c.root) && !c.explain(0, false) && !c.explain(0, true) && c.root.NumOperands() > 0 && c.isOwned(c.root) {
		if op := c.root.Opcode(); op != ir.OpLoad && op != ir.OpStore && op != ir.OpBitCast && (op != ir.OpCall || c.root.Intrinsic() != ir.NotIntrinsic) {
			c.Remark(c.root, "no pattern of the extension matches this "+c.nameOf(c.root)+", so the host does it")
		}
	}
}

// explain remarks on the first pattern that has the shape of the root's tree, and would save more than a number of instructions.
func (c *Claimer) explain(saving int, otherTypes bool) bool {
	c.lenient = true
	defer func() { c.lenient = false }()
	for _, root := range c.spellRoot() {
		for _, group := range c.patterns.GroupsOf(c.patterns.Lookup(root.op)) {
			if (group.Type != root.keyType()) != otherTypes {
				continue
			}
			for index := group.Patterns.Start; index < group.Patterns.End; index++ {
				if c.matches(index, root) && c.obstacle != "" && c.saving() > saving {
					last := c.patterns.Steps[c.patterns.Patterns[index].Steps.End-1]
					c.Remark(c.root, c.set.Name(last.Opcode)+" not selected: "+c.obstacle)
					return true
				}
			}
		}
	}
	return false
}

// nameOf returns the operation of an instruction as it is written.
func (c *Claimer) nameOf(inst *ir.Instruction) string {
	switch op := inst.Opcode(); {
	case op == ir.OpICmp || op == ir.OpFCmp:
		return comparisonNames.Get()[inst.Predicate()]
	case c.intrinsicOf(inst) != nil:
		return pattern.CallPrefix + inst.Callee().AsFunction().Name()
	case op == ir.OpCall && inst.Intrinsic() != ir.NotIntrinsic:
		return inst.Callee().AsFunction().BaseName()
	}
	return inst.Opcode().String()
}
