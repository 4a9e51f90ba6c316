package isel

// Package claim turns each tree that an extension's pattern covers into a call. This file selects those calls.

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// ClaimPrefix, with a pattern's index, names the callee. Its arguments are the pattern's variables.
const ClaimPrefix = "llvm.claimed.by"

// ClaimedBy returns the index of the pattern that calls of callee stand for, if package claim made it.
func ClaimedBy(callee *ir.Function) (int, bool) {
	if callee == nil || callee.Module() != nil {
		return 0, false
	}
	digits, ok := strings.CutPrefix(callee.Name(), ClaimPrefix)
	index, err := strconv.Atoi(digits)
	return index, ok && err == nil
}

// SelectClaimed emits a pattern of table for the Root, which is the call that package claim left in its place.
func (s *Selector) SelectClaimed(table *pattern.Table, index int) {
	call, p := s.Root, &table.Patterns[index]
	nodes := table.Nodes[p.Nodes.Start:p.Nodes.End]
	var bound [pattern.MaxVariables + 1]Arg
	var accessed mc.Type
	for i, node := range nodes {
		switch {
		case node.Kind == pattern.Operation && pattern.AddressOperand(table.Name(node.Op)) == 0:
			accessed = node.Type
		case node.Kind == pattern.Operation && pattern.IsStore(table.Name(node.Op)):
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
	for i, d := range described {
		if d.Kind == mc.Memory {
			operands = operands[2:]
		} else if part := s.partFor(d, described, i == int(s.Set.Desc(form.op).Predicate)); part != 0 {
			operands[0].Aux, operands[0].Flags = uint8(part), operands[0].Flags|mir.Narrowed
		}
		operands = operands[1:]
	}
	return result
}

// partFor returns the class to which an operand must be narrowed, or zero. In a tied pair, it is the input that is
// narrowed.
func (s *Selector) partFor(d mc.OperandDesc, described []mc.OperandDesc, guards bool) mir.Class {
	switch {
	case d.Kind != mc.Register || d.Tie >= 0 && d.Role == mc.Write:
		return 0
	case guards && s.GuardPartOf[d.Class] != 0:
		return s.GuardPartOf[d.Class]
	case d.Tie >= 0 && s.Set.Class(d.Class).Units&^s.Set.Class(described[d.Tie].Class).Units != 0:
		return s.PartOf[described[d.Tie].Class]
	}
	return s.PartOf[d.Class]
}

// DropRoundTrips removes the copies into a type's usual class and back again, where one claimed instruction feeds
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
