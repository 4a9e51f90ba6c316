package evex

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// A Dealer decides which registers each class has in a function. The upper vector registers, the mask registers and an
// extension's registers are numbered with the same units, and it gives each such unit to one of those files.
type Dealer struct {
	// FileOf gives, for each class, the class of all the registers that it is part of.
	FileOf []mir.Class

	dealt map[dealKey][]mir.ClassInfo
	inUse []bool
	units []mir.UnitSet
	key   []byte
}

type dealKey struct {
	classes *mir.ClassInfo
	units   string
}

// Run gives f its classes. If it gives out the upper vector registers, it restricts the operands that only VEX can
// encode to the lower ones.
func (d *Dealer) Run(f *mir.Func, set *mc.Set, features mc.Features) {
	d.inUse, d.units = graph.Cleared(d.inUse, len(f.Classes)), graph.Cleared(d.units, len(f.Classes))
	vectors := 0
	for i := 1; i < len(f.VRegs); i++ {
		reg := &f.VRegs[i]
		if d.inUse[d.FileOf[reg.Class]] = true; reg.Class == machine.Vector {
			vectors++
		} else if reg.Class == machine.Mask && (reg.Type.Bits() != 1 || reg.Type.Lanes() < leastMaskLanes) {
			reg.Type = mc.I1.WithLanes(max(leastMaskLanes, min(reg.Type.Bits()*reg.Type.Lanes(), 64)))
		}
	}
	crowded := vectors > len(f.Classes[machine.Vector].Order)
	if !crowded && len(f.Classes) == int(machine.FirstExtension) && len(f.Asms) == 0 {
		return
	}
	pinned, canNarrow := d.survey(f)
	d.deal(f.Classes, pinned)
	if named := d.units[machine.Vector]&machine.UpperVectorUnits != 0; named || crowded && canNarrow && HasUpperRegisters(features) && f.CalleeSaved&machine.VectorUnits == 0 {
		free := machine.UpperVectorUnits
		for file := machine.FirstExtension; int(file) < len(d.units); file++ {
			if d.inUse[file] {
				free &^= d.units[file]
			} else {
				d.units[file] &^= free
			}
		}
		d.units[machine.Vector] |= free
		narrow(f, set)
	}
	f.Classes = d.classesFor(f.Classes)
}

// leastMaskLanes is the fewest bits of a mask register that every processor can move.
const leastMaskLanes = 16

// HasUpperRegisters reports whether vectors of every size can live in the upper sixteen registers.
func HasUpperRegisters(features mc.Features) bool {
	return features.Has(isa.FeatureVLX) && features.Has(isa.FeatureBWI) && features.Has(isa.FeatureDQI)
}

// survey gives each file the units that its operands are fixed to, and returns all those units. It also reports
// whether every operand that needs one of the first sixteen vector registers can be restricted to them. The index
// of an address cannot.
func (d *Dealer) survey(f *mir.Func) (pinned mir.UnitSet, canNarrow bool) {
	canNarrow = true
	for i := range f.Insts {
		inst := &f.Insts[i]
		for _, operand := range f.OperandsOf(inst) {
			switch {
			case !operand.IsReg():
			case operand.Flags&mir.Fixed != 0:
				d.units[d.FileOf[f.VRegs[operand.Value].Class]] |= mir.Units(operand.Unit)
				pinned |= mir.Units(operand.Unit)
			case f.VRegs[operand.Value].Class == machine.Vector:
				canNarrow = canNarrow && inst.Op < extensionStart() && (operand.Flags&mir.InAddress == 0 || reachesUpper(inst.Op))
			}
		}
	}
	return pinned, canNarrow
}

// deal gives each unit that several files share to the smallest of those files that the function uses.
func (d *Dealer) deal(classes []mir.ClassInfo, pinned mir.UnitSet) {
	for unit := range mir.Each(^pinned) {
		best := -1
		for file, class := range classes {
			if d.FileOf[file] == mir.Class(file) && class.Units.Has(unit) &&
				(best < 0 || d.inUse[file] && (!d.inUse[best] || len(class.Order) < len(classes[best].Order))) {
				best = file
			}
		}
		if best >= 0 {
			d.units[best] |= mir.Units(unit)
		}
	}
}

// classesFor returns the classes with the units that have been dealt. The allocator knows a list by its address.
func (d *Dealer) classesFor(whole []mir.ClassInfo) []mir.ClassInfo {
	d.key = d.key[:0]
	for _, units := range d.units[machine.Vector:] {
		d.key = binary.LittleEndian.AppendUint64(d.key, uint64(units))
	}
	if classes, known := d.dealt[dealKey{&whole[0], string(d.key)}]; known {
		return classes
	}
	classes := slices.Clone(whole)
	for c := range classes {
		if file := d.FileOf[c]; file != machine.General {
			order := slices.Clone(whole[c].Order)
			if mir.Class(c) == machine.Vector {
				order = slices.AppendSeq(order, mir.Each(machine.UpperVectorUnits))
			}
			order = slices.DeleteFunc(order, func(unit mir.Unit) bool { return !d.units[file].Has(unit) })
			classes[c] = mir.ClassInfo{Order: order, Units: mir.Units(order...)}
		}
	}
	const mostKept = 64
	if d.dealt == nil || len(d.dealt) == mostKept {
		d.dealt = map[dealKey][]mir.ClassInfo{}
	}
	d.dealt[dealKey{&whole[0], string(d.key)}] = classes
	return classes
}

// reachesUpper reports whether an instruction, or the form that stands in for it, can name any vector register.
func reachesUpper(op mc.Opcode) bool {
	return op == isa.V_SET0 || op == isa.V_SETALLONES || format.Encoding(isa.Set.Desc(asEVEX(op)).Encoding).Space() == format.EVEX
}

// narrow restricts to the first sixteen vector registers the operands of inline assembly, and of instructions with
// no EVEX form.
func narrow(f *mir.Func, set *mc.Set) {
	for i := range f.Insts {
		inst := &f.Insts[i]
		if inst.Op != mir.OpInlineAsm && (inst.Op < mc.FirstTargetOpcode || inst.Op >= extensionStart() || reachesUpper(inst.Op) && !needsVEX(set, inst.Op)) {
			continue
		}
		operands := f.OperandsOf(inst)
		for j := range operands {
			if o := &operands[j]; o.IsReg() && f.VRegs[o.Value].Class == machine.Vector && o.Flags&(mir.Fixed|mir.Tied|mir.InAddress) == 0 {
				o.Aux, o.Flags = uint8(machine.WithoutEVEX), o.Flags|mir.Narrowed
			}
		}
	}
}

// needsVEX reports whether the EVEX form of an instruction came with a feature of its own, which a processor may lack.
func needsVEX(set *mc.Set, op mc.Opcode) bool {
	return format.Encoding(set.Desc(op).Encoding).Has(format.ExplicitVEX)
}
