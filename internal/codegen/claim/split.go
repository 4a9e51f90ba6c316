package claim

// Instructions that work lane by lane, and pass vectors to one another, form a group. If one of them has a type
// that fills several of the extension's registers, the whole group is done in parts, so that its masks and its
// narrower values keep in step. A load or store becomes several, in order of address; none is volatile or atomic.

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// maxParts bounds the registers that one value is split over.
const maxParts = 16

type splitter struct {
	// seen says by ID whether an instruction has been in a group, and parts holds the parts of the current one's values.
	seen  []bool
	group []*ir.Instruction
	parts map[*ir.Value][]*ir.Value
	wide  []*ir.Instruction
	// whole and lanes are the lengths of the group's vectors and of their parts.
	whole, lanes int
}

// split divides the groups that are too wide, and reports whether there were any.
func (c *Claimer) split(body *ir.Body) (changed bool) {
	c.wide = c.wide[:0]
	for inst := range body.Instructions() {
		if inst.Type().IsVector() && c.partLanes(inst.Type()) > 0 {
			c.wide = append(c.wide, inst)
		}
	}
	if len(c.wide) > 0 {
		c.seen = graph.Cleared(c.seen, body.NumValues())
	}
	for _, seed := range c.wide {
		if seed.Block() != nil && c.findGroup(seed) {
			c.splitGroup()
			changed = true
		}
	}
	return changed
}

// partLanes returns the length of the longest parts of a vector that the extension owns, or zero if it needs no splitting.
func (c *Claimer) partLanes(t *ir.Type) int {
	if !t.IsVector() || t.Elem() == ir.I1 || c.registers.Holds(t) {
		return 0
	}
	for parts := 2; parts <= maxParts && t.Len()%parts == 0; parts *= 2 {
		if c.registers.Owns(ir.VectorType(t.Len()/parts, t.Elem())) {
			return t.Len() / parts
		}
	}
	return 0
}

// findGroup lists the group of an instruction, and reports whether the extension can do any of its parts.
func (c *Claimer) findGroup(seed *ir.Instruction) bool {
	c.group, c.whole, c.lanes = c.group[:0], seed.Type().Len(), 0
	c.join(seed)
	for i := 0; i < len(c.group); i++ {
		inst := c.group[i]
		c.lanes = max(c.lanes, c.partLanes(inst.Type()))
		for n := range inst.NumOperands() {
			if operand := inst.Operand(n); operand.Type().IsVector() {
				c.join(operand.AsInstruction())
			}
		}
		for use := inst.FirstUse(); use != nil && inst.Type().IsVector(); use = use.Next() {
			c.join(use.User().AsInstruction())
		}
	}
	for _, inst := range c.group {
		if op := inst.Opcode(); op != ir.OpLoad && op != ir.OpStore && op != ir.OpPhi && c.isNamed(inst) {
			return c.lanes > 0
		}
	}
	return false
}

// isNamed reports whether any pattern has some spelling of an instruction's operation.
func (c *Claimer) isNamed(inst *ir.Instruction) bool {
	c.root = inst
	for _, t := range c.spellRoot() {
		if c.patterns.Lookup(t.op) != pattern.NoOp {
			return true
		}
	}
	return false
}

func (c *Claimer) join(inst *ir.Instruction) {
	if inst == nil || inst.ID() >= len(c.seen) || c.seen[inst.ID()] || !isLaneWise(inst) || !hasRoomAfter(inst) {
		return
	}
	// What the extension's registers hold whole stays whole.
	if t := inst.Type(); t.IsVector() && (t.Len() != c.whole || c.registers.Owns(t)) {
		return
	}
	for i := range inst.NumOperands() {
		if v := inst.Operand(i); v.Type().IsVector() && (v.Type().Len() != c.whole || !hasRoomAfter(v.AsInstruction())) {
			return
		}
	}
	c.seen[inst.ID()] = true
	c.group = append(c.group, inst)
}

// hasRoomAfter reports whether code can follow a value in its block.
func hasRoomAfter(inst *ir.Instruction) bool {
	return inst == nil || !inst.Opcode().IsTerminator() && inst.Block().Terminator().Opcode() != ir.OpCatchSwitch
}

func isLaneWise(inst *ir.Instruction) bool {
	switch op, id := inst.Opcode(), inst.Intrinsic(); {
	case op == ir.OpLoad:
		return isel.IsSimple(inst) && inst.Type().IsVector() && ir.IsDataElement(inst.Type().Elem())
	case op == ir.OpStore:
		return isel.IsSimple(inst) && inst.Operand(0).Type().IsVector() && ir.IsDataElement(inst.Operand(0).Type().Elem())
	case op == ir.OpCall && id == ir.IntrinsicMaskedLoad:
		return ir.IsDataElement(inst.Type().Elem())
	case op == ir.OpCall && id == ir.IntrinsicMaskedStore:
		return ir.IsDataElement(inst.Arg(0).Type().Elem())
	case op == ir.OpCall:
		return id >= ir.IntrinsicAbs && id <= ir.IntrinsicUShlSat || id >= ir.IntrinsicSqrt && id <= ir.IntrinsicFMulAdd && inst.Type() == inst.Arg(0).Type() ||
			id == ir.IntrinsicMaskedGather || id == ir.IntrinsicMaskedScatter || isReduction(inst)
	case op.IsCast():
		return inst.Type().IsVector() && inst.Operand(0).Type().IsVector()
	default:
		return inst.Type().IsVector() && (op.IsBinary() || op == ir.OpFNeg || op == ir.OpICmp || op == ir.OpFCmp || op == ir.OpSelect ||
			op == ir.OpPhi || op == ir.OpFreeze || op == ir.OpGetElementPtr)
	}
}

// reductionSteps gives the opcode or the intrinsic with which a reduction joins two lanes.
var reductionSteps = [...]struct {
	reduction, intrinsic ir.Intrinsic
	opcode               ir.Opcode
}{
	{reduction: ir.IntrinsicVectorReduceAdd, opcode: ir.OpAdd}, {reduction: ir.IntrinsicVectorReduceMul, opcode: ir.OpMul},
	{reduction: ir.IntrinsicVectorReduceAnd, opcode: ir.OpAnd}, {reduction: ir.IntrinsicVectorReduceOr, opcode: ir.OpOr},
	{reduction: ir.IntrinsicVectorReduceXor, opcode: ir.OpXor},
	{reduction: ir.IntrinsicVectorReduceFAdd, opcode: ir.OpFAdd}, {reduction: ir.IntrinsicVectorReduceFMul, opcode: ir.OpFMul},
	{reduction: ir.IntrinsicVectorReduceSMin, intrinsic: ir.IntrinsicSMin}, {reduction: ir.IntrinsicVectorReduceSMax, intrinsic: ir.IntrinsicSMax},
	{reduction: ir.IntrinsicVectorReduceUMin, intrinsic: ir.IntrinsicUMin}, {reduction: ir.IntrinsicVectorReduceUMax, intrinsic: ir.IntrinsicUMax},
	{reduction: ir.IntrinsicVectorReduceFMin, intrinsic: ir.IntrinsicMinNum}, {reduction: ir.IntrinsicVectorReduceFMax, intrinsic: ir.IntrinsicMaxNum},
}

func stepOf(inst *ir.Instruction) int {
	for i := range reductionSteps {
		if inst.Opcode() == ir.OpCall && reductionSteps[i].reduction == inst.Intrinsic() {
			return i
		}
	}
	return -1
}

func isReduction(inst *ir.Instruction) bool { return stepOf(inst) >= 0 }

func (c *Claimer) partType(t *ir.Type) *ir.Type {
	if !t.IsVector() {
		return t
	}
	return ir.VectorType(c.lanes, t.Elem())
}

func (c *Claimer) splitGroup() {
	if c.parts == nil {
		c.parts = map[*ir.Value][]*ir.Value{}
	}
	defer clear(c.parts)
	// All the parts are made before any gets its operands, since phis make cycles.
	for _, inst := range c.group {
		for n := 0; n < c.whole/c.lanes && !isReduction(inst); n++ {
			c.parts[inst.AsValue()] = append(c.parts[inst.AsValue()], c.newPart(inst, n).AsValue())
		}
	}
	for _, inst := range c.group {
		if isReduction(inst) {
			c.reduceParts(inst)
			continue
		}
		for i := range inst.NumOperands() {
			if operand := inst.Operand(i); operand.Type().IsVector() {
				for n, part := range c.partsOf(operand, inst.Body()) {
					c.parts[inst.AsValue()][n].AsInstruction().SetOperand(i, part)
				}
			}
		}
	}
	for _, inst := range c.group {
		for i := range inst.NumOperands() {
			if t := inst.Operand(i).Type(); t.IsVector() {
				inst.SetOperand(i, ir.Poison(t))
			}
		}
	}
	for _, inst := range c.group {
		c.rejoin(inst)
		inst.Erase()
	}
}

// newPart makes the instruction for one part. Its vector operands are not yet right.
func (c *Claimer) newPart(inst *ir.Instruction, n int) *ir.Instruction {
	c.b.SetInsertBefore(inst)
	address := pattern.AddressOperand(c.nameOf(inst))
	var offset int64
	var pointer *ir.Value
	if address >= 0 {
		data := inst.Type()
		if data.IsVoid() {
			data = inst.Operand(0).Type()
		}
		offset = int64(n * c.partType(data).Bits() / 8)
		pointer = c.b.PtrAdd(inst.Operand(address), offset)
	}
	var part *ir.Instruction
	if inst.Opcode() == ir.OpCall {
		c.args = c.args[:0]
		for i := range inst.NumArgs() {
			arg := inst.Arg(i)
			if arg.Type().IsVector() {
				arg = ir.Poison(c.partType(arg.Type()))
			}
			c.args = append(c.args, arg)
		}
		c.b.NoFold = true
		part = c.b.IntrinsicTo(c.partType(inst.Type()), inst.Intrinsic(), c.args...).AsInstruction()
		c.b.NoFold = false
		part.SetFlags(inst.Flags())
	} else {
		part = inst.Clone()
		part.SetType(c.partType(inst.Type()))
		c.b.Insert(part)
		if offset != 0 {
			part.SetAlign(analysis.AlignAt(inst.Align(), offset))
		}
	}
	if address >= 0 {
		part.SetOperand(address, pointer)
	}
	return part
}

// partsOf returns the parts of a vector. A vector from outside the group is split just after its definition.
func (c *Claimer) partsOf(v *ir.Value, body *ir.Body) []*ir.Value {
	if parts := c.parts[v]; parts != nil {
		return parts
	}
	inst := v.AsInstruction()
	if inst == nil {
		c.placeAfter(body.Entry().First(), true)
	} else {
		c.placeAfter(inst, false)
	}
	parts := make([]*ir.Value, c.whole/c.lanes)
	for n := range parts {
		if scalar := splatted(inst); scalar == nil {
			parts[n] = c.b.ShuffleVector(v, ir.Poison(v.Type()), run(n*c.lanes, c.lanes))
		} else if parts[n] = parts[0]; n == 0 {
			parts[0] = c.b.Splat(c.lanes, scalar)
		}
	}
	c.parts[v] = parts
	return parts
}

// placeAfter moves the builder to the first place for code after an instruction, or at it.
func (c *Claimer) placeAfter(inst *ir.Instruction, inclusive bool) {
	if !inclusive {
		inst = inst.Next()
	}
	for inst.Opcode() == ir.OpPhi || inst.Opcode().IsPad() {
		inst = inst.Next()
	}
	c.b.SetInsertBefore(inst)
}

// run returns the mask of a shuffle that takes consecutive lanes.
func run(first, count int) []int32 {
	mask := make([]int32, count)
	for i := range mask {
		mask[i] = int32(first + i)
	}
	return mask
}

func (c *Claimer) reduceParts(call *ir.Instruction) {
	last, step, flags := call.NumArgs()-1, reductionSteps[stepOf(call)], call.Flags()
	parts := c.partsOf(call.Arg(last), call.Body())
	c.b.SetInsertBefore(call)
	flagged := func(v *ir.Value) *ir.Value {
		if inst := v.AsInstruction(); inst != nil && flags != 0 {
			inst.SetFlags(flags)
		}
		return v
	}
	c.b.NoFold = true
	defer func() { c.b.NoFold = false }()
	if last > 0 && !flags.Has(ir.FlagReassoc) {
		total := call.Arg(0)
		for _, part := range parts {
			total = flagged(c.b.Intrinsic(step.reduction, total, part))
		}
		call.ReplaceAllUsesWith(total)
		return
	}
	total := parts[0]
	for _, part := range parts[1:] {
		if step.intrinsic != ir.NotIntrinsic {
			total = flagged(c.b.Intrinsic(step.intrinsic, total, part))
		} else {
			total = flagged(c.b.Binary(step.opcode, total, part))
		}
	}
	if last > 0 {
		call.ReplaceAllUsesWith(flagged(c.b.Intrinsic(step.reduction, call.Arg(0), total)))
	} else {
		call.ReplaceAllUsesWith(flagged(c.b.Intrinsic(step.reduction, total)))
	}
}

// rejoin gives the users outside the group one part of a value, if that is all they take, or else the whole.
func (c *Claimer) rejoin(inst *ir.Instruction) {
	parts := c.parts[inst.AsValue()]
	c.dead = c.dead[:0]
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if user := use.User().AsInstruction(); user.Opcode() == ir.OpShuffleVector && user.Operand(1) != inst.AsValue() && user.Type().Len() == c.lanes {
			c.dead = append(c.dead, user)
		}
	}
	for _, user := range c.dead {
		first := user.Mask()[0]
		if first >= 0 && int(first) < c.whole && int(first)%c.lanes == 0 && takesLanes(user.Mask(), func(i int32) int32 { return first + i }) {
			user.ReplaceAllUsesWith(parts[int(first)/c.lanes])
			user.Erase()
		}
	}
	if inst.HasUses() {
		c.placeAfter(inst, true)
		inst.ReplaceAllUsesWith(c.concatenate(parts))
	}
}

func (c *Claimer) concatenate(parts []*ir.Value) *ir.Value {
	if len(parts) == 1 {
		return parts[0]
	}
	half := len(parts) / 2
	return c.b.ShuffleVector(c.concatenate(parts[:half]), c.concatenate(parts[half:]), run(0, len(parts)*c.lanes))
}
