package isel

// An extension's patterns are matched before the legaliser runs, and each tree that one covers becomes a call
// that names the pattern. Nothing that follows can then take the tree apart or fold it into something else, and
// its inner values may have types that no register holds. The selector later emits the pattern's steps for the call.

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// claimPrefix, with a pattern's index, names the callee. Its arguments are the pattern's variables.
const claimPrefix = "llvm.claimed.by"

// Claimer replaces the trees that a table's patterns cover, in one body after another.
type Claimer struct {
	s       Selector
	tree    match
	b       ir.Builder
	callees map[claim]*ir.Function
	covered []*ir.Instruction
	args    []*ir.Value
	params  []*ir.Type
}

type claim struct {
	pattern   uint32
	signature *ir.Type
	effects   ir.MemoryEffects
}

// NewClaimer returns a Claimer that matches as a Selector for target would.
func NewClaimer(target Target) *Claimer {
	c := &Claimer{callees: map[claim]*ir.Function{}}
	c.s.Init(target)
	c.b.NoFold, c.b.Unchecked = true, true
	return c
}

// Run rewrites body. It takes a tree only if registers hold its result and its leaves.
func (c *Claimer) Run(body *ir.Body, features mc.Features, holds func(*ir.Type) bool) {
	c.s.Features, c.s.regs = features, graph.Cleared(c.s.regs, body.NumValues())
	for _, block := range body.Blocks() {
		for inst := block.Terminator().Prev(); inst != nil; inst = inst.Prev() {
			if !inst.Type().IsVoid() && !holds(inst.Type()) || (inst.Opcode() == ir.OpLoad || inst.Opcode() == ir.OpStore) && !IsSimple(inst) {
				continue
			}
			if index, ok := c.match(inst, holds); ok {
				inst = c.replace(inst, index)
			}
		}
	}
	c.s.Root, c.tree = nil, match{}
}

// match finds the best pattern for root, and leaves the values of its variables in c.args.
func (c *Claimer) match(root *ir.Instruction, holds func(*ir.Type) bool) (index uint32, ok bool) {
	s := &c.s
	var storage [maxOperands]Arg
	s.Root = root
	typ, args := s.rootOperands(&storage)
	span := s.Patterns.Group(s.OpOf(root), typ)
	for index = span.Start; index < span.End; index++ {
		p := &s.Patterns.Patterns[index]
		if p.Suits(&s.Features) && s.matchRoot(&c.tree, p, typ, args, 0) && c.collect(p, holds) {
			return index, true
		}
	}
	return 0, false
}

func (c *Claimer) collect(p *pattern.Pattern, holds func(*ir.Type) bool) bool {
	c.args, c.params = c.args[:0], c.params[:0]
	for _, node := range c.s.Patterns.Nodes[p.Nodes.Start:p.Nodes.End] {
		if !node.Binds() {
			continue
		}
		bound := c.tree.bound[node.Var]
		if node.Kind == pattern.Immediate {
			bound.value = c.b.Int(ir.I64, bound.number)
		}
		if t := bound.value.Type(); !holds(t) || node.Kind == pattern.Address && !t.IsPointer() {
			return false
		}
		c.args, c.params = append(c.args, bound.value), append(c.params, bound.value.Type())
	}
	return true
}

func (c *Claimer) replace(root *ir.Instruction, index uint32) *ir.Instruction {
	c.tree.at, c.covered = c.s.Patterns.Patterns[index].Nodes.Start, c.covered[:0]
	c.listTree(root)
	key := claim{pattern: index, signature: ir.FunctionType(root.Type(), c.params...)}
	for _, inst := range c.covered {
		if key.effects |= inst.MemoryEffects(); inst.IsCall() && inst.MayHaveSideEffects() {
			key.effects |= ir.AccessReadWrite.Everywhere()
		}
	}
	callee := c.callees[key]
	if callee == nil {
		callee = ir.NewFunction(claimPrefix+strconv.Itoa(int(index)), key.signature)
		callee.Attributes = rewrite.AttributesFor(key.effects)
		c.callees[key] = callee
	}
	c.b.SetInsertBefore(root)
	call := c.b.Call(callee, c.args...)
	root.ReplaceAllUsesWith(call)
	for _, inst := range c.covered {
		inst.Erase()
	}
	return call.AsInstruction()
}

// listTree lists the instructions that the operations of the latest match stand for, users first.
func (c *Claimer) listTree(inst *ir.Instruction) {
	node := c.s.Patterns.Nodes[c.tree.at]
	if c.tree.at++; node.Kind != pattern.Operation {
		return
	}
	c.covered = append(c.covered, inst)
	for i := range int(node.Arity) {
		c.listTree(inst.Operand(i).AsInstruction())
	}
}

// ClaimedBy returns the index of the pattern that calls of callee stand for, if a Claimer made it.
func ClaimedBy(callee *ir.Function) (int, bool) {
	if callee == nil || callee.Module() != nil {
		return 0, false
	}
	digits, ok := strings.CutPrefix(callee.Name(), claimPrefix)
	index, err := strconv.Atoi(digits)
	return index, ok && err == nil
}

// SelectClaimed emits a pattern of table for the Root, which is the call that a Claimer left in its place.
func (s *Selector) SelectClaimed(table *pattern.Table, index int) {
	call, p := s.Root, &table.Patterns[index]
	nodes := table.Nodes[p.Nodes.Start:p.Nodes.End]
	var bound [pattern.MaxVariables + 1]Arg
	var accessed mc.Type
	for i, node := range nodes {
		switch {
		case node.Kind == pattern.Operation && table.Name(node.Op) == "load":
			accessed = node.Type
		case node.Kind == pattern.Operation && table.Name(node.Op) == "store":
			accessed = nodes[i+1].Type
		case !node.Binds():
		case node.Kind == pattern.Address:
			bound[node.Var] = Shared(call.Arg(int(node.Var)))
		case node.Kind == pattern.Immediate:
			number, _ := call.Arg(int(node.Var)).IntValue()
			bound[node.Var] = Immediate(number)
		default:
			// A placeholder has no type or class, so this register stands in for it.
			arg := call.Arg(int(node.Var))
			typ := TypeOf(arg.Type())
			reg := s.NewVReg(typ)
			s.Rename(reg, s.Reg(arg))
			bound[node.Var] = Register(reg, typ)
		}
	}
	var storage [4]step
	steps := s.appendSteps(storage[:0], table, p, true)
	if call.Type().IsVoid() {
		s.emitSteps(steps, accessed, accessed, bound[:])
		return
	}
	typ := TypeOf(call.Type())
	s.Result(s.inClass(s.emitSteps(steps, typ, accessed, bound[:]), s.ClassFor(typ)))
}

// inClass returns a register of a class with reg's value.
func (s *Selector) inClass(reg mir.VReg, class mir.Class) mir.VReg {
	info := s.Func.VRegs[reg]
	if info.Class == class {
		return reg
	}
	moved := s.newVReg(info.Type, class, Definition{Op: mir.OpCopy, First: int32(len(s.Func.Operands))})
	s.EmitRaw(mir.OpCopy, 0, mir.Def(moved), mir.Use(reg))
	return moved
}

// completeClaimed is complete for an instruction whose operands may want another class than their types have,
// or only part of one.
func (s *Selector) completeClaimed(form *form, first int32, count int, typ, accessed mc.Type) mir.VReg {
	described, given := s.Set.Operands(form.op), 0
	for _, d := range described[form.results:] {
		if d.Kind == mc.Memory {
			continue
		}
		at := first + int32(form.placeOf(given))
		if input := s.Func.Operands[at]; input.Flags&mir.Undefined != 0 {
			s.Func.VRegs[input.Value].Class = s.ClassOf[d.Class]
		} else if input.Kind == mir.KindUse {
			reg := s.inClass(input.VReg(), s.ClassOf[d.Class])
			s.Func.Operands[at] = mir.Use(reg)
		}
		given++
	}
	result := s.complete(form, first, count, typ, accessed)
	operands := s.Func.OperandsOf(s.Last())
	for _, d := range described {
		if d.Kind == mc.Memory {
			operands = operands[2:]
		} else if part := s.partFor(d, described); part != 0 {
			operands[0].Aux, operands[0].Flags = uint8(part), operands[0].Flags|mir.Narrowed
		}
		operands = operands[1:]
	}
	return result
}

// partFor returns the class to which an operand must be narrowed, or zero. Of a tied pair, the input is.
func (s *Selector) partFor(d mc.OperandDesc, described []mc.OperandDesc) mir.Class {
	switch {
	case d.Kind != mc.Register || d.Tie >= 0 && d.Role == mc.Write:
		return 0
	case d.Tie >= 0 && s.Set.Class(d.Class).Units&^s.Set.Class(described[d.Tie].Class).Units != 0:
		return s.PartOf[described[d.Tie].Class]
	}
	return s.PartOf[d.Class]
}

// DropRoundTrips lets a value stay in a class that is not its type's own, where one claimed instruction feeds
// another. Every block must have been selected.
func (s *Selector) DropRoundTrips() {
	f := s.Func
	used := make([]bool, len(f.VRegs))
	crosses := func(inst *mir.Inst) bool {
		return inst.Op == mir.OpCopy && s.DefinitionOf(f.Operands[inst.First].VReg()).Op == mir.OpCopy
	}
	for i := range f.Insts {
		if inst := &f.Insts[i]; crosses(inst) {
			to, from := f.Operands[inst.First].VReg(), s.DefinitionOf(s.Resolve(f.Operands[inst.First+1].VReg()))
			if from.Op != mir.OpCopy {
				continue
			}
			if origin := f.Operands[from.First+1].VReg(); f.VRegs[origin].Class == f.VRegs[to].Class {
				s.Rename(to, origin)
				*inst = mir.Inst{}
			}
		}
	}
	for i := range f.Insts {
		for _, operand := range f.OperandsOf(&f.Insts[i]) {
			if operand.Kind == mir.KindUse {
				used[s.Resolve(operand.VReg())] = true
			}
		}
	}
	for _, reg := range f.Lists {
		used[s.Resolve(reg)] = true
	}
	for i := range f.Insts {
		if inst := &f.Insts[i]; crosses(inst) && !used[f.Operands[inst.First].Value] {
			*inst = mir.Inst{}
		}
	}
}
