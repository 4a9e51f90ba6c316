package tdgen

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/mc"
)

// RegisterFile is registers that an extension adds, of which any can hold what another does. Its
// classes are the whole of it, or parts.
type RegisterFile struct {
	// Class has all its registers.
	Class mc.ClassID
	Types []mc.Type
	// Load and Store have two operands: any one of its registers, and memory. Move copies
	// one of its registers to another, and is zero if no instruction does.
	Load, Store, Move mc.Opcode
}

// spillAlign is the most alignment that a spill slot has.
const spillAlign = 16

// readFiles groups an extension's classes by the registers that they share, and makes sure that each
// group can be saved and restored.
func (b *builder) readFiles() {
	var builtin [math.MaxUint8 + 1]bool
	for c := range b.base.Classes {
		for _, unit := range b.base.AllocationOrder(mc.ClassID(c)) {
			builtin[b.base.Reg(b.base.Classes[c].Reg(unit)).Unit] = true
		}
	}
	var classes []Record
	for _, r := range b.derived("RegisterClass") {
		c, hasNew, hasBuiltin := b.classes[r.def], false, false
		for _, unit := range b.set.AllocationOrder(c) {
			old := builtin[b.set.Reg(b.set.Class(c).Reg(unit)).Unit]
			hasNew, hasBuiltin = hasNew || !old, hasBuiltin || old
		}
		switch {
		case !hasNew || len(b.set.ClassTypes(c)) == 0:
		case hasBuiltin:
			r.Errorf("has both new registers and built-in ones").Notef("give the new ones a class of their own")
		default:
			classes = append(classes, r)
		}
	}
	for len(classes) > 0 {
		group := classes[:1]
		inside := func(r Record) bool {
			return slices.ContainsFunc(group, func(member Record) bool { return b.set.Overlap(b.classes[r.def], b.classes[member.def]) })
		}
		for range classes { // enough rounds for a chain through all of them
			group = slices.DeleteFunc(slices.Clone(classes), func(r Record) bool { return !inside(r) })
		}
		var units mc.UnitSet
		for _, r := range group {
			units |= b.classOf(r).Units
		}
		b.readFile(group, units)
		classes = slices.DeleteFunc(classes, inside)
	}
}

func (b *builder) classOf(r Record) *mc.Class { return b.set.Class(b.classes[r.def]) }

func (b *builder) readFile(classes []Record, units mc.UnitSet) {
	widest := slices.IndexFunc(classes, func(r Record) bool { return b.classOf(r).Units == units })
	if widest < 0 {
		classes[len(classes)-1].Errorf("cannot be spilled: no class has all the registers of the classes that it overlaps").
			Notef("add a class that has them all, with a load and a store")
		return
	}
	whole := classes[widest]
	file, size := RegisterFile{Class: b.classes[whole.def]}, int(b.classOf(whole).Bytes)
	for _, r := range classes {
		for _, t := range b.set.ClassTypes(b.classes[r.def]) {
			if t.Bytes() != size {
				r.Errorf("holds %s, which has %d bytes, in registers of %d", typeNames(t), t.Bytes(), size).
					Notef("all the types that a new register holds must have one size")
			} else if !slices.Contains(file.Types, t) {
				file.Types = append(file.Types, t)
			}
		}
	}
	t := typeNames(b.set.ClassTypes(file.Class)[0])
	file.Load = b.findTransfer(whole, "load", "(set "+whole.Name()+":$dst, ("+t+" (load addr:$src)))")
	file.Store = b.findTransfer(whole, "store", "(store ("+t+" "+whole.Name()+":$src), addr:$dst)")
	for _, in := range b.added {
		if in.Desc.Is(mc.MoveReg) && in.Desc.NumDefs == 1 && file.Move == 0 && b.reachesAll(in.Opcode, file.Class, 2) {
			file.Move = in.Opcode
		}
	}
	b.files = append(b.files, file)
}

// findTransfer returns the instruction that loads or stores any whole register of a class in a spill slot.
func (b *builder) findTransfer(class Record, verb, example string) mc.Opcode {
	c := b.classOf(class)
	var aligned mc.Opcode
	for _, p := range b.patterns {
		if op := p.Steps[0].Opcode; p.Nodes[0].Name == verb && IsTransfer(p) && p.Type.Bytes() == int(c.Bytes) && b.reachesAll(op, b.classes[class.def], 1) {
			if p.Nodes[0].Min <= spillAlign {
				return op
			}
			aligned = op
		}
	}
	if aligned != 0 {
		class.Errorf("cannot be spilled: %s needs more alignment than a spill slot's %d bytes", b.set.Name(aligned), spillAlign).
			Notef("add a %s that takes any address, with the pattern %s", verb, example)
	} else {
		class.Errorf("cannot be spilled: no instruction %ss its registers", verb).
			Notef("add one with the pattern %s, two operands, and no Defs or Uses", example)
	}
	return 0
}

// IsTransfer reports whether a pattern makes one instruction of a plain load, or of a store of a register.
func IsTransfer(p pattern.Source) bool {
	root, last := p.Nodes[0].Name, len(p.Nodes)-1
	plain := root == "load" && last == 1 || root == "store" && last == 2 && p.Nodes[1].Kind == pattern.Register
	return plain && p.Nodes[last].Kind == pattern.Address && len(p.Steps) == 1
}

// reachesAll reports whether an instruction has just two operands and touches nothing else, and whether
// that many of them can be any register of the class.
func (b *builder) reachesAll(op mc.Opcode, class mc.ClassID, registers int) bool {
	for _, o := range b.set.Operands(op) {
		if o.Kind == mc.Register && o.Tie < 0 && b.set.Class(o.Class).Units == b.set.Class(class).Units && b.set.Overlap(o.Class, class) {
			registers--
		}
	}
	d := b.set.Desc(op)
	return registers == 0 && d.NumOperands() == 2 && d.Implicit == 0
}
