package inlineasm

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/abi"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// partsOf returns the type of the registers that hold a value of type t, and how many it takes.
func (s *Statement) partsOf(t *ir.Type) (mc.Type, int) {
	const maxBytes = 1 << 12
	if t == nil || !t.IsSized() || s.l.Layout.AllocSize(t) > maxBytes {
		return 0, 0
	}
	parts := s.l.Signatures.OperandParts(t)
	if len(parts) == 0 {
		return 0, 0
	}
	return isel.TypeOf(parts[0].Type), len(parts)
}

func (s *Statement) addMemory(address mir.Address) {
	if s.ClobbersFramePointer && address.Base.Kind == mir.KindSlot || s.machine.PlainAddresses {
		address = mir.At(mir.Use(s.values.Pointer(address)), 0)
	}
	s.Add(mir.AsmOperand{}, address.AppendTo(nil)...)
}

// NewTemporary adds a slot for a value of that type.
func (s *Statement) NewTemporary(typ mc.Type) mir.SlotID {
	return s.l.Slots.Temporary(int64(max(abi.WordSize, isel.Carrier(typ).Bytes())))
}

// Stored puts a register's value in a new temporary.
func (s *Statement) Stored(reg mir.VReg, typ mc.Type) mir.Address {
	temporary := mir.StartOf(s.NewTemporary(typ))
	s.values.Store(temporary, isel.Carrier(typ), isel.Register(reg, isel.Carrier(typ)))
	return temporary
}

// reinterpreted returns a register of another type with the same low bits.
func (s *Statement) reinterpreted(reg mir.VReg, from, to mc.Type) mir.VReg {
	if isel.IsInteger(from) == isel.IsInteger(to) {
		return reg
	}
	if moved := s.target.Reinterpret(reg, from, to); moved != 0 {
		return moved
	}
	return s.values.Load(s.Stored(reg, from), to)
}

// Define returns an operand that defines one part of an output.
func (s *Statement) Define(c *Constraint, out *Output, part int, typ mc.Type) mir.Operand {
	if out.Regs[part] = s.l.NewVReg(typ); c.Early {
		return mir.Def(out.Regs[part]).With(mir.Early)
	}
	return mir.Def(out.Regs[part])
}

func (s *Statement) output(number int) {
	c, out, t := &s.Constraints[number], &s.Outputs[number], s.call.Type()
	switch {
	case c.Indirect:
		t = c.Element
	case t.IsStruct():
		t = t.Fields()[s.resultsBefore(number)]
	}
	typ, parts := s.partsOf(t)
	*out = Output{Register: s.registerFor(c.Codes, typ, parts), Type: typ, number: number, pointer: c.Value, part: s.parts}
	r, allowsMemory := &out.Register, c.Codes.Allows(s.machine.MemoryLetters)
	isTied := slices.ContainsFunc(s.Constraints, func(input Constraint) bool {
		output, ok := input.Codes.tie()
		return ok && output == number
	})
	if !c.Indirect {
		s.parts += parts
	} else if r.Kind == None || allowsMemory && !isTied || int64(typ.Bytes()*parts) > s.l.Layout.AllocSize(t) {
		if r.Kind = None; !allowsMemory {
			s.Refuse(c, t)
		}
		s.addMemory(s.values.Address(c.Value))
		return
	}
	switch r.Kind {
	case None:
		if !allowsMemory || parts != 1 {
			s.Refuse(c, t)
		}
		out.Temporary = table.Some(s.NewTemporary(typ))
		s.addMemory(mir.StartOf(out.Temporary.Index()))
	case Allocated:
		s.Add(mir.AsmOperand{Type: typ}, r.Constrain(s.l.Set, s.Define(c, out, 0, r.Type)))
	default:
		s.target.SpecialOutput(s, c, out)
	}
}

// resultsBefore counts the fields of the call's result that come before a constraint's.
func (s *Statement) resultsBefore(number int) (count int) {
	for _, c := range s.Constraints[:number] {
		if !c.Indirect {
			count++
		}
	}
	return count
}

// Value returns a register that holds a part of an input.
func (s *Statement) Value(c *Constraint, typ mc.Type, part int32) mir.VReg {
	switch v := abi.JoinedPart(c.Value, part); {
	case c.Indirect:
		return s.values.Load(s.values.Offset(s.values.Address(c.Value), int64(part)*abi.WordSize), isel.Carrier(typ))
	case isel.Carrier(typ) != typ && v.IsLocal():
		s.l.Want(v)
		return s.values.Load(mir.StartOf(s.l.Slots.Home(v, int64(isel.Carrier(typ).Bytes()))), isel.Carrier(typ))
	default:
		return s.l.Reg(v)
	}
}

func (s *Statement) input(c *Constraint) {
	t, allowsMemory := c.Value.Type(), c.Codes.Allows(s.machine.MemoryLetters)
	if c.Indirect {
		if t = c.Element; allowsMemory {
			s.addMemory(s.values.Address(c.Value))
			return
		}
	} else if immediate, ok := s.immediate(c.Codes, abi.JoinedPart(c.Value, 0)); ok && (!t.IsInt() || t.Bits() <= 64) {
		s.Add(mir.AsmOperand{Type: isel.TypeOf(t)}, immediate)
		return
	}
	if output, ok := c.Codes.tie(); ok {
		s.tiedInput(c, output, t)
		return
	}
	typ, parts := s.partsOf(t)
	switch r := s.registerFor(c.Codes, typ, parts); {
	case r.Kind != None:
		s.inputIn(c, r, typ, nil)
		// An early output that names the same register is the other half of one operand.
		for i := range s.Outputs {
			out := &s.Outputs[i]
			if r.Fixed != 0 && out.Register.Fixed == r.Fixed && s.Constraints[i].Early && s.Args[len(s.Args)-1].IsReg() {
				s.Tie(out, 1)
			}
		}
	case allowsMemory && parts == 1:
		s.addMemory(s.Stored(s.Value(c, typ, 0), typ))
	case c.Codes.Allows("p") && t.IsPointer():
		s.addMemory(s.values.Address(c.Value))
	default:
		s.Refuse(c, t)
	}
}

func (s *Statement) inputIn(c *Constraint, r Register, typ mc.Type, tied *Output) {
	if r.Kind != Allocated {
		s.target.SpecialInput(s, c, r, typ, tied)
		return
	}
	s.Add(mir.AsmOperand{Type: typ}, r.Constrain(s.l.Set, mir.Use(s.reinterpreted(s.Value(c, typ, 0), typ, r.Type))))
	if tied != nil {
		s.Tie(tied, 1)
	}
}

// Tie makes an output share the registers of the latest input.
func (s *Statement) Tie(out *Output, count int) {
	for i := range count {
		def := &s.Args[s.Operands[out.number].Position+i]
		def.Flags &^= mir.Narrowed // which the input now says
		*def = def.TiedTo(len(s.Args) - count + i)
	}
}

func (s *Statement) tiedInput(c *Constraint, output int, t *ir.Type) {
	typ, parts := s.partsOf(t)
	if output >= len(s.Operands) || !s.Constraints[output].Output {
		s.l.Refuse("the inline assembly constraint %q is not the number of an output", c.Codes)
	}
	out, carrier := &s.Outputs[output], isel.Carrier(typ)
	if out.Register.Kind == None && parts == 1 && carrier == isel.Carrier(out.Type) {
		at := s.Args[s.Operands[output].Position:]
		address := mir.Address{Base: at[0], Index: at[1], Disp: at[2]}
		s.values.Store(address, carrier, isel.Register(s.Value(c, typ, 0), carrier))
		s.addMemory(address)
		return
	}
	r := s.registerFor(s.Constraints[output].Codes, typ, parts)
	if r.Kind == None || r.Kind != out.Register.Kind || r.Class != out.Register.Class {
		s.l.Refuse("the inline assembly input %q of type %s does not suit the output that it is tied to", c.Codes, t)
	}
	r.Fixed = out.Register.Fixed
	s.inputIn(c, r, typ, out)
}

// deliverOutputs puts each output where it belongs.
func (s *Statement) deliverOutputs() {
	for i := range s.Outputs {
		out := &s.Outputs[i]
		if slot, ok := out.Temporary.Get(); ok {
			out.Regs[0] = s.values.Load(mir.StartOf(slot), isel.Carrier(out.Type))
		} else if out.Register.Kind == Allocated {
			out.Regs[0] = s.reinterpreted(out.Regs[0], out.Register.Type, out.Type)
		}
		for part, reg := range out.Regs {
			if reg != 0 {
				s.deliver(out, part, reg)
			}
		}
	}
}

func (s *Statement) deliver(out *Output, part int, reg mir.VReg) {
	carrier := isel.Carrier(out.Type)
	if out.pointer != nil {
		s.values.Store(s.values.Offset(s.values.Address(out.pointer), int64(part)*abi.WordSize), carrier, isel.Register(reg, carrier))
		return
	}
	p := abi.Piece{Part: int32(out.part + part), Type: out.Type}
	if s.l.Parts.Receive(s.call.AsValue(), &p, reg, false); carrier == out.Type {
		return
	}
	for holder := range s.l.Parts.Holders(s.call.AsValue(), &p) {
		if home, ok := s.l.Slots.At(holder.ID()); ok {
			s.values.Store(mir.StartOf(home), carrier, isel.Register(reg, carrier))
		}
	}
}
