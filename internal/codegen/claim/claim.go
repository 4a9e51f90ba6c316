// Package claim finds the trees of IR that an extension's patterns cover, in any of their equivalent forms, which are
// called spellings here.
//
// It runs before the legaliser, and turns each tree into a call that names its pattern. Nothing that follows can then take
// the tree apart or fold it into something else, and its inner values may have types that no register holds. The selector
// later emits the pattern's steps for the call. Vectors that fill several of the extension's registers are split.
package claim

import (
	"slices"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Registers says where a function's values can live.
type Registers interface {
	// Holds reports whether a type is legal.
	Holds(*ir.Type) bool
	// Owns reports whether values of a type live in the extension's registers.
	Owns(*ir.Type) bool
}

// Claimer replaces the trees that an extension's patterns cover, in one body after another.
type Claimer struct {
	// Remark, if not nil, is told why a pattern that nearly matched did not.
	Remark func(at *ir.Instruction, message string)

	set        *mc.Set
	patterns   *pattern.Table
	intrinsics []pattern.Intrinsic
	shuffles   []namedShuffle
	rootTypes  []mc.Type
	callees    map[calleeKey]*ir.Function

	features  mc.Features
	registers Registers
	layout    *ir.DataLayout
	b         ir.Builder
	// firstNew is the ID of the first value that the current sweep has made.
	firstNew int
	matcher
	splitter
	best match
	args []*ir.Value
	dead []*ir.Instruction
	// carrying lists the calls that take a value in a type other than its own.
	carrying []*ir.Instruction
	// copies lists the locals in which intrinsics were passed arguments.
	copies []*ir.Value
}

type calleeKey struct {
	pattern   uint32
	signature *ir.Type
	effects   ir.MemoryEffects
}

// New returns a Claimer for an extension's patterns and intrinsics.
func New(set *mc.Set, patterns *pattern.Table, intrinsics []pattern.Intrinsic) *Claimer {
	c := &Claimer{set: set, patterns: patterns, intrinsics: intrinsics, callees: map[calleeKey]*ir.Function{}}
	c.b.Unchecked = true
	c.shuffles = shufflesOf(patterns)
	for _, group := range patterns.Groups {
		if !slices.Contains(c.rootTypes, group.Type) {
			c.rootTypes = append(c.rootTypes, group.Type)
		}
	}
	return c
}

// Run rewrites body.
func (c *Claimer) Run(body *ir.Body, features mc.Features, layout *ir.DataLayout, registers Registers) {
	c.features, c.layout, c.registers = features, layout, registers
	c.carrying, c.copies = c.carrying[:0], c.copies[:0]
	// A pattern for the whole of a wide value comes before those for its parts.
	for c.sweep(body, false); c.split(body); {
		c.sweep(body, false)
	}
	if c.Remark != nil {
		c.sweep(body, true)
	}
	c.joinCarriers()
	c.dropCopies()
	c.root, c.registers = nil, nil
}

// sweep visits users before the values that they use, so that it finds the largest trees.
func (c *Claimer) sweep(body *ir.Body, explaining bool) {
	c.firstNew = body.NumValues()
	for _, block := range body.Blocks() {
		for inst := block.Terminator().Prev(); inst != nil; inst = inst.Prev() {
			switch c.root = inst; {
			case inst.Opcode() == ir.OpPhi || (inst.Opcode() == ir.OpLoad || inst.Opcode() == ir.OpStore) && !isel.IsSimple(inst):
			case explaining:
				c.explainUnclaimed()
			case !slices.Contains(c.rootTypes, keyType(inst)) && c.intrinsicOf(inst) == nil:
			case c.detachStart():
				inst = c.root.Next()
			case c.findBest():
				c.explainLarger()
				inst = c.replace()
			}
		}
	}
}

// keyType returns the type by which an instruction's patterns are indexed.
func keyType(inst *ir.Instruction) mc.Type {
	if inst.Type().IsVoid() && inst.NumOperands() > 0 {
		return typeOf(inst.Operand(0).Type())
	}
	return typeOf(inst.Type())
}

// typeOf returns the type by which patterns know an IR type, or zero.
func typeOf(t *ir.Type) mc.Type {
	if elem := t.Scalar(); elem.IsInt() && (elem.Bits() == 1 || elem.Bits() == 128) {
		return mc.MakeType(mc.KindInt, elem.Bits(), lanesOf(t))
	}
	return isel.TypeOf(t)
}

func lanesOf(t *ir.Type) int {
	if t.IsVector() {
		return t.Len()
	}
	return 1
}

// replace puts a call in the place of the best match, and returns it.
func (c *Claimer) replace() *ir.Instruction {
	root, m := c.root, &c.best
	c.b.SetInsertBefore(root)
	c.args = c.args[:0]
	var storage [pattern.MaxVariables]*ir.Type
	params, carries := storage[:0], false
	effects := c.effectsOf(m)
	for _, inst := range m.covered {
		c.noteCopies(inst)
	}
	for _, node := range c.nodesOf(m.pattern) {
		if !node.Binds() {
			continue
		}
		arg := c.build(m.bound[node.Var])
		if node.Kind == pattern.Immediate {
			number, _ := immediateOf(arg, &node)
			arg = c.b.Int(ir.I64, number)
		} else if carrier := c.carrierOf(arg.Type()); carrier != arg.Type() {
			arg, carries = c.convert(arg, carrier), true
		}
		c.args, params = append(c.args, arg), append(params, arg.Type())
	}
	call := c.b.Call(c.calleeFor(calleeKey{m.pattern, ir.FunctionType(c.carrierOf(m.typ), params...), effects}), c.args...)
	if carries {
		c.carrying = append(c.carrying, call.AsInstruction())
	}
	if !root.Type().IsVoid() {
		root.ReplaceAllUsesWith(c.convert(call, root.Type()))
	}
	c.erase(root)
	return call.AsInstruction()
}

func (c *Claimer) nodesOf(index uint32) []pattern.Node {
	span := c.patterns.Patterns[index].Nodes
	return c.patterns.Nodes[span.Start:span.End]
}

// effectsOf returns what a match does to memory.
func (c *Claimer) effectsOf(m *match) (effects ir.MemoryEffects) {
	for _, inst := range m.covered {
		switch own := c.intrinsicOf(inst); {
		case own != nil && own.Pure:
		case inst.MayHaveSideEffects():
			return ir.AccessReadWrite.Everywhere()
		case inst.MemoryEffects() != 0:
			effects = ir.AccessRead.Everywhere()
		}
	}
	load := c.patterns.Lookup("load") // of an argument that was passed in memory
	if slices.ContainsFunc(c.nodesOf(m.pattern), func(n pattern.Node) bool { return n.Kind == pattern.Operation && n.Op == load }) {
		effects = ir.AccessRead.Everywhere()
	}
	return effects
}

func (c *Claimer) calleeFor(key calleeKey) *ir.Function {
	callee := c.callees[key]
	if callee == nil {
		callee = ir.NewFunction(isel.ClaimPrefix+strconv.Itoa(int(key.pattern)), key.signature)
		callee.Attributes = rewrite.AttributesFor(key.effects)
		cycles, steps := 0, c.patterns.Patterns[key.pattern].Steps
		for _, step := range c.patterns.Steps[steps.Start:steps.End] {
			cycles += max(int(c.set.Desc(step.Opcode).Interval), 1)
		}
		callee.Attributes = ir.NewAttributeList(callee.Attributes.Fn().With(ir.Attribute{Kind: ir.AttrString, Key: cyclesAttribute, Value: strconv.Itoa(cycles)}), nil)
		c.callees[key] = callee
	}
	return callee
}

// erase removes an instruction, and whatever only it needed.
func (c *Claimer) erase(first *ir.Instruction) {
	for c.dead = append(c.dead[:0], first); len(c.dead) > 0; {
		inst := c.dead[len(c.dead)-1]
		c.dead = c.dead[:len(c.dead)-1]
		if inst.Block() == nil || inst.HasUses() || inst != first && !c.isRemovable(inst) {
			continue
		}
		for i := range inst.NumOperands() {
			if operand := inst.Operand(i).AsInstruction(); operand != nil {
				c.dead = append(c.dead, operand)
			}
		}
		inst.Erase()
	}
}

func (c *Claimer) isRemovable(inst *ir.Instruction) bool {
	if own := c.intrinsicOf(inst); own != nil {
		return own.Pure && inst.Opcode() == ir.OpCall
	}
	return inst.Opcode() != ir.OpAlloca && inst.Opcode() != ir.OpPhi && !inst.Opcode().IsTerminator() && (!isel.HasEffects(inst) || isMaskedRead(inst))
}

func isMaskedRead(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpCall && (inst.Intrinsic() == ir.IntrinsicMaskedLoad || inst.Intrinsic() == ir.IntrinsicMaskedGather)
}

// cyclesAttribute gives, on the callee for a pattern, the sum of the intervals of its instructions.
const cyclesAttribute = "cycles"

// Cycles returns how long a claimed call keeps the unit busy. An instruction that does not say takes one cycle.
func Cycles(call *ir.Instruction) (cycles int, claimed bool) {
	if !isClaimed(call) {
		return 0, false
	}
	text, _ := call.Callee().AsFunction().Attributes.Fn().Lookup(cyclesAttribute)
	cycles, err := strconv.Atoi(text)
	return cycles, err == nil
}
