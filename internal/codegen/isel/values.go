package isel

import (
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// wanted marks a value that has a use and no register yet. Placeholders are the other negative numbers.
const wanted mir.VReg = -1

func placeholder(id int) mir.VReg { return mir.VReg(-2 - id) }

// Definition says where a virtual register gets its value.
type Definition struct {
	// Op is the instruction's opcode and First its first operand. For a block parameter, Op is
	// mir.OpNop, First is its index, and Block is the IR block's index.
	Op    mc.Opcode
	First int32
	Block int32
}

type vregState struct {
	Definition
	// renamed is the register that its uses read, which is often itself.
	renamed mir.VReg
}

// Reg returns the register that will hold v. It emits no code at the Root.
func (s *Selector) Reg(v *ir.Value) mir.VReg {
	if !v.IsLocal() {
		return s.Constant(v)
	}
	s.Want(v)
	return placeholder(v.ID())
}

// Use returns an operand that reads v from a register.
func (s *Selector) Use(v *ir.Value) mir.Operand { return mir.Use(s.Reg(v)) }

// Want marks an instruction or argument as used, so that it will be selected.
func (s *Selector) Want(v *ir.Value) {
	if reg := &s.regs[v.ID()]; *reg == 0 {
		*reg = wanted
	}
}

// Wanted reports whether the code selected so far uses a local value.
func (s *Selector) Wanted(v *ir.Value) bool { return s.regs[v.ID()] != 0 }

// Define says that reg holds v. It may be another value's register.
func (s *Selector) Define(v *ir.Value, reg mir.VReg) { s.regs[v.ID()] = reg }

// Result says that reg holds the Root's value.
func (s *Selector) Result(reg mir.VReg) { s.regs[s.Root.ID()] = reg }

// NewVReg adds a virtual register for a type.
func (s *Selector) NewVReg(typ mc.Type) mir.VReg {
	return s.newVReg(typ, s.ClassFor(typ), Definition{Op: mir.OpUndefined})
}

func (s *Selector) newVReg(typ mc.Type, class mir.Class, def Definition) mir.VReg {
	reg := s.Func.NewVReg(typ, class)
	s.vregs = append(s.vregs, vregState{def, reg})
	return reg
}

// Rename makes every use of old read reg instead.
func (s *Selector) Rename(old, reg mir.VReg) { s.vregs[old].renamed = reg }

// Resolve returns the register that a use of reg reads. Every block must have been selected.
func (s *Selector) Resolve(reg mir.VReg) mir.VReg {
	if reg < 0 {
		if defined := s.regs[-2-reg]; defined > 0 {
			reg = defined
		}
	}
	if reg > 0 && s.vregs[reg].renamed == reg {
		return reg
	}
	return s.resolveChain(reg)
}

func (s *Selector) resolveChain(reg mir.VReg) mir.VReg {
	final := reg
	for next := *s.link(final); next != final; next = *s.link(final) {
		final = next
	}
	for reg != final {
		link := s.link(reg)
		reg, *link = *link, final
	}
	return final
}

// link returns where the register that stands for reg is kept.
func (s *Selector) link(reg mir.VReg) *mir.VReg {
	if reg > 0 {
		return &s.vregs[reg].renamed
	}
	link := &s.regs[-2-reg]
	if *link == wanted || *link == 0 {
		panic(fmt.Sprintf("value %d is used but was never selected", -2-reg))
	}
	return link
}

// DefinitionOf returns where a resolved register gets its value.
func (s *Selector) DefinitionOf(reg mir.VReg) Definition { return s.vregs[reg].Definition }

// Finish replaces the placeholders, puts the instructions in order, and drops the blocks that no edge reaches any longer.
func (s *Selector) Finish() {
	f := s.Func
	operands, regs, vregs := f.Operands, s.regs, s.vregs
	for i := range operands {
		operand := &operands[i]
		if operand.Kind != mir.KindUse {
			continue
		}
		// Most placeholders lead straight to their registers.
		reg := operand.VReg()
		if reg < 0 {
			reg = regs[-2-reg]
		}
		if reg <= 0 || vregs[reg].renamed != reg {
			reg = s.resolveChain(operand.VReg())
		}
		operand.Value = int32(reg)
	}
	slices.Reverse(f.Insts)
	for i, end := 0, int32(len(f.Insts)); i < len(f.Blocks); i++ {
		span := &f.Blocks[i].Insts
		span.Start, span.End = end-span.End, end-span.Start
	}
	for i, reg := range f.Lists {
		f.Lists[i] = s.Resolve(reg)
	}
	s.dropBypassedBlocks()
	s.Body, s.Root = nil, nil
}

// IsInteger reports whether a type is a scalar integer.
func IsInteger(typ mc.Type) bool { return typ.Kind() == mc.KindInt && !typ.IsVector() }

// Carrier returns the type of the register that carries a value. An 80-bit float, which has no registers
// and lives in a slot, travels as 16 plain bytes.
func Carrier(typ mc.Type) mc.Type {
	if typ == mc.F80 {
		return mc.F128
	}
	return typ
}

// RegisterOf implements mir.Values for the last function.
func (s *Selector) RegisterOf(id int) mir.VReg {
	if id < len(s.regs) && s.regs[id] != 0 && s.regs[id] != wanted {
		return s.Resolve(s.regs[id])
	}
	return 0
}
