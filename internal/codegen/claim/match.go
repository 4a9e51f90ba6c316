package claim

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

const (
	// maxSteps bounds the search for one pattern at one root.
	maxSteps = 4096
	// maxLoadDistance bounds how many instructions a load may move down to join its user.
	maxLoadDistance = 48
)

// A match is a pattern, and what its tree stands for.
type match struct {
	pattern uint32
	typ     *ir.Type
	bound   [pattern.MaxVariables + 1]term
	covered []*ir.Instruction
	// built counts the leaves that the IR lacks as yet.
	built int
}

// saving is the number of IR instructions that the match makes dead, not counting the root.
func (m *match) saving() int { return len(m.covered) - m.built }

// matcher is the state of the search at one root.
type matcher struct {
	root *ir.Instruction
	match
	// terms holds the operands of every term, and spellings the alternatives of the nodes that are being tried.
	terms, spellings []term
	// pending holds the terms that the rest of the pattern must match, last first.
	pending []term
	steps   int
	// A lenient search, which is used for remarks, checks only the tree's shape. It records the first other obstacle
	// and goes on.
	lenient  bool
	obstacle string
}

// findBest leaves in c.best the match that saves most. Within one spelling of the root, the table's order decides.
func (c *Claimer) findBest() (found bool) {
	for i, root := range c.spellRoot() {
		span := c.patterns.Group(c.patterns.Lookup(root.op), root.keyType())
		for index := span.Start; index < span.End; index++ {
			if !c.matches(index, root) {
				continue
			}
			// On a built-in type, replacing one ordinary operation by another spelling of it gains nothing.
			worthwhile := i == 0 || c.saving() > 1 || c.root.Opcode() == ir.OpShuffleVector || c.root.IsCall() && root.op != "select" || c.isOwned(c.root)
			if worthwhile && (!found || c.saving() > c.best.saving()) {
				c.best, c.match, found = c.match, c.best, true
			}
			break
		}
	}
	return found
}

func (c *Claimer) isOwned(inst *ir.Instruction) bool {
	return c.registers.Owns(inst.Type()) || c.registers.Owns(inst.Operand(0).Type())
}

func (c *Claimer) spellRoot() []term {
	c.terms, c.spellings = c.terms[:0], c.spellings[:0]
	return c.spell(leaf(c.root.AsValue()))
}

func (c *Claimer) matches(index uint32, root term) bool {
	p := &c.patterns.Patterns[index]
	c.match = match{pattern: index, typ: root.typ, covered: c.covered[:0]}
	c.pending, c.steps, c.obstacle = c.pending[:0], 0, ""
	return (p.Suits(&c.features) || c.passOver("the function's processor lacks a feature that it needs")) &&
		(c.carrierOf(root.typ) != nil || c.passOver("no register holds %v", root.typ)) &&
		c.matchOperation(c.nodesOf(index), root)
}

// passOver reports whether the search goes on past an obstacle.
func (c *Claimer) passOver(format string, args ...any) bool {
	if c.lenient && c.obstacle == "" {
		c.obstacle = fmt.Sprintf(format, args...)
	}
	return c.lenient
}

// matchRest matches nodes against the pending terms. If it fails, it leaves the search as it was.
func (c *Claimer) matchRest(nodes []pattern.Node) bool {
	if len(nodes) == 0 {
		return true
	}
	if c.steps++; c.steps > maxSteps {
		return false
	}
	last, built, obstacle := len(c.pending)-1, c.built, c.obstacle
	t := c.pending[last]
	c.pending = c.pending[:last]
	if nodes[0].Kind != pattern.Operation {
		if c.matchLeaf(&nodes[0], t) && c.matchRest(nodes[1:]) {
			return true
		}
	} else {
		before := len(c.spellings)
		for _, spelling := range c.spell(t) {
			if spelling.op == c.patterns.Name(nodes[0].Op) && c.matchOperation(nodes, spelling) {
				return true
			}
		}
		c.spellings = c.spellings[:before]
	}
	c.pending, c.built, c.obstacle = append(c.pending[:last], t), built, obstacle
	return false
}

func (c *Claimer) matchOperation(nodes []pattern.Node, t term) bool {
	node, pending, covered, obstacle := &nodes[0], len(c.pending), len(c.covered), c.obstacle
	if int(node.Arity) <= len(t.operands) && c.hasType(node, t) && c.isAligned(t, node.Min) && c.cover(t.inst, t.op) && c.cover(t.absorbed, "") {
		for _, operand := range slices.Backward(t.operands[:node.Arity]) {
			c.pending = append(c.pending, operand)
		}
		if c.matchRest(nodes[1:]) {
			return true
		}
	}
	c.pending, c.covered, c.obstacle = c.pending[:pending], c.covered[:covered], obstacle
	return false
}

func (c *Claimer) hasType(node *pattern.Node, t term) bool {
	typ := typeOf(t.typ)
	if node.Type == 0 || node.Type == typ || typ == mc.I1 && node.Type == mc.I8 && node.Kind == pattern.Operation && pattern.IsComparison(t.op) {
		return true
	}
	return c.lenient && typ.IsVector() && node.Type.IsVector() && typ.Elem() == node.Type.Elem() &&
		c.passOver("it takes %v, not %v", pattern.IRType(node.Type), t.typ)
}

func (c *Claimer) isAligned(t term, want int64) bool {
	if want <= 1 {
		return true
	}
	align := 1
	if at := pattern.AddressOperand(t.op); t.inst != nil && !t.inst.IsCall() {
		align = t.inst.Align()
	} else if t.inst != nil && at >= 0 {
		attribute, _ := t.inst.ParamAttr(at, ir.AttrAlign)
		align = int(attribute.Int)
	}
	return int64(align) >= want || c.passOver("the address is not known to be a multiple of %d", want)
}

// cover notes that inst is folded into the root, if it may be.
func (c *Claimer) cover(inst *ir.Instruction, op string) bool {
	if inst == nil || slices.Contains(c.covered, inst) {
		return true
	}
	if inst != c.root {
		if op == pattern.Splat && (!inst.HasOneUse() || inst.Block() != c.root.Block()) {
			return true // it is cheap enough to recompute
		}
		if problem := c.whyApart(inst); problem != "" && (!c.lenient || !c.passOver("the %s %s", c.nameOf(inst), problem)) {
			return false
		}
	}
	c.covered = append(c.covered, inst)
	return true
}

// whyApart returns the reason why an instruction cannot be folded into the root, or "".
func (c *Claimer) whyApart(inst *ir.Instruction) string {
	switch {
	case !inst.HasOneUse():
		return "has another use"
	case inst.Block() != c.root.Block():
		return "is in another block"
	case !c.isRemovable(inst):
		return "must stay where it is"
	case inst.MemoryEffects() != 0 && (c.intrinsicOf(inst) == nil || readsArguments(inst)) && !c.seesSameMemory(inst):
		return "could read something else if it were moved"
	}
	return ""
}

// seesSameMemory reports whether load would read the same bytes in the root's place.
func (c *Claimer) seesSameMemory(load *ir.Instruction) bool {
	inst := c.root.Prev()
	for range maxLoadDistance {
		if inst == load {
			return true
		}
		if inst == nil || isel.HasEffects(inst) && !c.isRemovable(inst) {
			break
		}
		inst = inst.Prev()
	}
	return false
}

func (c *Claimer) matchLeaf(node *pattern.Node, t term) bool {
	if node.Kind == pattern.Same {
		bound := c.bound[node.Var].value
		return bound != nil && t.value != nil && ir.SameValue(bound, t.value)
	}
	c.bound[node.Var] = t
	switch {
	case node.Kind == pattern.Address:
		return t.value != nil && t.typ.IsPointer() && c.registers.Holds(t.typ)
	case !c.hasType(node, t) && (node.Kind != pattern.Immediate || t.typ != ir.I1 || node.Type != mc.I8):
		return false
	case node.Kind == pattern.Immediate:
		if t.value == nil || !t.value.IsConstant() {
			return node.Var != pattern.NoVariable && c.intrinsicOf(c.root) != nil && c.passOver("an argument is not a constant")
		}
		number, ok := immediateOf(t.value, node)
		return ok && (node.Min <= number && number <= node.Max ||
			c.lenient && node.Min != node.Max && c.passOver("the constant %d is not between %d and %d", number, node.Min, node.Max))
	case t.value == nil:
		if !t.isBuildable() {
			return false
		}
		if t.inst == nil || !t.inst.HasOneUse() { // or else it only takes that one's place
			c.built++
		}
	}
	return c.carrierOf(t.typ) != nil || c.passOver("no register holds %v", t.typ)
}

// immediateOf returns the number that a constant is to a node.
func immediateOf(v *ir.Value, node *pattern.Node) (int64, bool) {
	if isUndefined(v) {
		return max(node.Min, min(node.Max, 0)), true
	}
	number, ok := isel.ConstantBits(v)
	if v.Type().Scalar() == ir.I1 && node.Max < 1 {
		number = -number
	}
	return number, ok
}

func isUndefined(v *ir.Value) bool { return v.Kind() == ir.KindUndef || v.Kind() == ir.KindPoison }

func isClaimed(inst *ir.Instruction) bool {
	if inst == nil || inst.Opcode() != ir.OpCall {
		return false
	}
	_, claimed := isel.ClaimedBy(inst.Callee().AsFunction())
	return claimed
}
