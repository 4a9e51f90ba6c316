package tdgen

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/mc"
	"github.com/lathe-ir/lathe/tablegen"
)

func (b *builder) readRegisters() {
	known := map[string]mc.Reg{}
	spelled := map[string]string{}
	var taken mc.UnitSet
	for i := 1; i < len(b.base.Regs); i++ {
		reg := b.base.Reg(mc.Reg(i))
		known[b.base.String(reg.Name)] = mc.Reg(i)
		spelled[b.base.String(reg.AsmName)] = b.base.String(reg.Name)
		taken |= 1 << reg.Unit
	}
	registers := b.derived("Register")
	for _, r := range registers {
		if unit := r.Int("Unit"); unit >= 0 {
			taken |= 1 << unit
		}
	}
	for _, r := range registers {
		reg, ok := known[r.Name()]
		if !ok {
			if other, ok := spelled[r.Text("AsmName")]; ok {
				r.Errorf("is spelled %q, as %s already is", r.Text("AsmName"), other).Notef("give it a name of its own")
			}
			spelled[r.Text("AsmName")] = r.Name()
			reg = b.addRegister(r, &taken)
		}
		b.regs[r.def] = reg
		if r.Bool("isConditionFlags") {
			b.flagRegs = append(b.flagRegs, reg)
		}
	}
}

// Once the units below mc.MaxUnits are taken, further registers take turns with them. They count down from
// below the built-in mask registers, so as to stay clear of those and of an extension's first registers.
const (
	firstOverflowUnit = 3*mc.MaxUnits + 55
	maxOverflow       = 16
)

func (b *builder) addRegister(r Record, taken *mc.UnitSet) mc.Reg {
	unit := r.Int("Unit")
	if unit < 0 {
		for unit = 0; taken.Has(mc.Unit(unit)); {
			unit++
		}
		if unit == mc.MaxUnits {
			unit = firstOverflowUnit - len(b.overflow)
			if b.overflow = append(b.overflow, mc.Reg(len(b.set.Regs))); len(b.overflow) == maxOverflow+1 {
				r.Errorf("is one register too many: an extension can add %d", mc.MaxUnits/2+maxOverflow).
					Notef("registers that overlap can share a unit, with `let Unit = N`")
			}
		}
		*taken |= 1 << unit
	}
	encoding := r.Int("HWEncoding")
	if encoding < 0 || encoding > math.MaxUint8 || unit > math.MaxUint8 {
		r.Errorf("has encoding %d and unit %d, but both must be from 0 to 255", encoding, unit)
	}
	b.set.Regs = append(b.set.Regs, mc.RegDesc{
		Name: b.internText(r.Name()), AsmName: b.internText(r.Text("AsmName")), Bits: uint16(r.Int("Size")),
		Encoding: uint8(encoding), Unit: mc.Unit(unit), Dwarf: int16(r.Int("DwarfNumber")),
	})
	return mc.Reg(len(b.set.Regs) - 1)
}

func (b *builder) readClasses() {
	known := map[string]mc.ClassID{}
	for c := 1; c < len(b.base.Classes); c++ {
		known[b.base.ClassName(mc.ClassID(c))] = mc.ClassID(c)
	}
	for _, r := range b.derived("RegisterClass") {
		if c, ok := known[r.Name()]; ok {
			b.classes[r.def] = c
		} else if len(b.set.Classes) > math.MaxUint8 {
			r.Errorf("is one register class too many: there can be %d", math.MaxUint8)
		} else {
			b.set.Classes = append(b.set.Classes, b.readClass(r))
			b.classes[r.def] = mc.ClassID(len(b.set.Classes) - 1)
		}
	}
}

func (b *builder) readClass(r Record) mc.Class {
	class := mc.Class{Name: b.internText(r.Name()), Bytes: uint16(r.Int("Size") / 8)}
	var types []mc.Type
	for _, def := range r.defs("RegTypes") {
		t := b.read(def).valueType()
		types = append(types, t)
		class.Bytes = max(class.Bytes, uint16(t.Bytes()))
	}
	if class.Bytes == 0 {
		r.Errorf("has no types, so its registers have no size").Notef("list the types that they hold, as in [v8i32]")
	}
	before := len(b.mistakes)
	members := b.members(r, r.def.Value("MemberList"))
	if len(members) == 0 && len(b.mistakes) == before {
		r.Errorf("has no registers")
	}
	var regs []mc.Reg
	var order []mc.Unit
	for _, def := range members {
		reg := b.regs[def]
		regs = append(regs, reg)
		desc := b.set.Reg(reg)
		if desc.Bits == 0 && int(reg) >= len(b.base.Regs) {
			desc.Bits = class.Bytes * 8
		}
		unit := desc.Unit.Allocated()
		if unit != desc.Unit && !b.read(def).Bool("takesTurns") && !slices.Contains(b.overflow, reg) || class.ByUnit[unit] != 0 {
			continue
		}
		class.ByUnit[unit] = reg
		if b.read(def).Bool("isAllocatable") {
			order = append(order, unit)
			class.Units |= 1 << unit
		}
	}
	class.Members = b.internRegs(regs)
	class.Order = appendList(&b.pools, &b.set.UnitLists, order)
	class.Types = appendList(&b.pools, &b.set.TypeLists, types)
	return class
}

// members evaluates part of a class's member list.
func (b *builder) members(class Record, v *tablegen.Value) []*tablegen.Record {
	switch r := b.recordOf(v); {
	case r.IsA("Register"):
		return []*tablegen.Record{r.def}
	case r.IsA("RegisterClass") && r != class:
		if _, known := b.memberLists[r.def]; !known {
			b.memberLists[r.def] = nil // a class may list itself
			b.memberLists[r.def] = b.members(class, r.def.Value("MemberList"))
		}
		return b.memberLists[r.def]
	}
	dag, _ := v.Dag()
	var list []*tablegen.Record
	switch dag.OperatorName() {
	case "sequence":
		return b.sequence(class, dag)
	case "add", "sub":
		for i, arg := range dag.Args {
			for _, reg := range b.members(class, arg) {
				at := slices.Index(list, reg)
				if removes := i > 0 && dag.OperatorName() == "sub"; removes && at >= 0 {
					list = slices.Delete(list, at, at+1)
				} else if !removes && at < 0 {
					list = append(list, reg)
				}
			}
		}
	default:
		class.Errorf("lists %s among its registers", v).
			Notef(`a member is a register, a class, (add ...), (sub ...) or (sequence "R%%u", first, last)`)
	}
	return list
}

func (b *builder) sequence(class Record, dag tablegen.Dag) (list []*tablegen.Record) {
	args := append(slices.Clone(dag.Args), nil, nil, nil)
	format, isText := args[0].Text()
	first, hasFirst := args[1].Int()
	last, hasLast := args[2].Int()
	if len(dag.Args) != 3 || !isText || !hasFirst || !hasLast || !strings.Contains(format, "%u") {
		class.Errorf("has a malformed sequence").Notef(`write (sequence "R%%u", first, last)`)
		return nil
	}
	step := int64(1)
	if last < first {
		step = -1
	}
	for n := first; n != last+step; n += step {
		name := strings.ReplaceAll(format, "%u", strconv.FormatInt(n, 10))
		reg := b.read(b.records.Def(name))
		if !reg.IsA("Register") {
			class.Errorf("lists %s, which is not a register", name).Notef("define it, or shorten the sequence")
			break
		}
		list = append(list, reg.def)
	}
	return list
}
