package regalloc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// checker proves an allocation correct. It pairs the result's instructions with the input's, tests the input's
// constraints, and executes the result symbolically, to a fixed point, to find what every location is sure to hold.
// It ignores the virtual registers that inserted moves name, and uses only their widths.
type checker struct {
	f     *mir.Func
	input mir.Func
	graph *mir.Graph
	set   *mc.Set
	// symbols gives the meaning of each virtual register.
	symbols []symbol
	facts   facts
}

// symbol stands for the low bytes of a value. A copy has the same symbol as its source.
type symbol struct {
	value     mir.VReg
	bytes     int32
	undefined bool
}

// newChecker remembers the function as it is before allocation.
func newChecker(f *mir.Func, g *mir.Graph, set *mc.Set) *checker {
	c := &checker{f: f, input: *f, graph: g, set: set, symbols: make([]symbol, len(f.VRegs))}
	c.input.Blocks, c.input.Insts, c.input.Operands = slices.Clone(f.Blocks), slices.Clone(f.Insts), slices.Clone(f.Operands)
	for i, info := range f.VRegs {
		undefined := i == 0 || info.Recipe.IsSome() && f.Recipes[info.Recipe.Index()].Op == mir.OpUndefined
		c.symbols[i] = symbol{mir.VReg(i), int32(info.Type.Bytes()), undefined}
	}
	for _, b := range g.ReversePostorder() {
		for _, inst := range f.InstsIn(f.Blocks[b].Insts) {
			if operands := f.OperandsOf(&inst); inst.Op == mir.OpUndefined {
				c.symbols[operands[0].Value].undefined = true
			} else if isPlainCopy(&inst, operands) {
				to, from := &c.symbols[operands[0].Value], c.symbols[operands[1].Value]
				*to = symbol{from.value, min(to.bytes, from.bytes), from.undefined}
			}
		}
	}
	return c
}

// run returns the first fault. What is known at a block's start only ever shrinks, so a fault that is
// seen on the way is real.
func (c *checker) run() error {
	entries := make([]facts, len(c.f.Blocks))
	reached, stale := make([]bool, len(entries)), make([]bool, len(entries))
	reached[0], stale[0] = true, true
	for slices.Contains(stale, true) {
		for _, b := range c.graph.ReversePostorder() {
			if !stale[b] {
				continue
			}
			stale[b], c.facts = false, append(c.facts[:0], entries[b]...)
			if err := c.block(b); err != nil {
				return fmt.Errorf("wrong allocation in b%d: %w", b, err)
			}
			exit := slices.Clone(c.facts)
			for _, edge := range c.f.Succs(b) {
				c.facts = append(c.facts[:0], exit...)
				if err := c.edge(edge); err != nil {
					return fmt.Errorf("wrong allocation from b%d to b%d: %w", b, edge.To, err)
				}
				if reached[edge.To] {
					c.facts = entries[edge.To].meet(c.facts)
				}
				if !reached[edge.To] || !slices.Equal(c.facts, entries[edge.To]) {
					entries[edge.To], reached[edge.To], stale[edge.To] = slices.Clone(c.facts), true, true
				}
			}
		}
	}
	return nil
}

func (c *checker) blame(inst *mir.Inst, err error) error {
	return fmt.Errorf("%s: %w", mir.Printer{Set: c.set, Allocated: true}.SprintInst(c.f, inst), err)
}

// optional reports whether an instruction is of a kind that allocation may add or remove.
func optional(f *mir.Func, inst *mir.Inst) bool {
	operands := f.OperandsOf(inst)
	switch inst.Op {
	case mir.OpNop, mir.OpUndefined, mir.OpSwap, mir.OpSpill, mir.OpReload:
		return true
	}
	if len(operands) > 0 && operands[0].Kind == mir.KindDef {
		if recipe := f.VRegs[operands[0].Value].Recipe; recipe.IsSome() && f.Recipes[recipe.Index()].Op == inst.Op {
			return true
		}
	}
	return isPlainCopy(inst, operands)
}

func (c *checker) block(b mir.BlockID) error {
	wanted := slices.DeleteFunc(slices.Clone(c.input.InstsIn(c.input.Blocks[b].Insts)),
		func(inst mir.Inst) bool { return optional(&c.input, &inst) })
	insts, ended := c.f.InstsIn(c.f.Blocks[b].Insts), false
	for i := range insts {
		inst := &insts[i]
		var err error
		switch {
		case inst.Op == mir.OpReceive && i > 0:
			err = errors.New("code comes before it")
		case optional(c.f, inst) && !ended:
			err = c.inserted(inst)
		case len(wanted) == 0:
			err = errors.New("it is not in the input")
		default:
			err, wanted = c.original(inst, wanted[0]), wanted[1:]
		}
		if err != nil {
			return c.blame(inst, err)
		}
		ended = ended || inst.Flags&mir.Terminator != 0
	}
	if len(wanted) > 0 {
		return errors.New("an instruction is missing")
	}
	return nil
}

func (c *checker) edge(edge mir.Edge) error {
	to := c.f.Blocks[edge.To]
	moves, params := c.f.InstsIn(edge.Moves), c.f.List(to.Params)
	receives := to.Insts.Len() > 0 && c.f.Insts[to.Insts.Start].Op == mir.OpReceive
	if len(moves) > 0 && (receives || len(params) == 0 && len(c.graph.Preds(edge.To)) == 1) {
		return errors.New("this edge can take no moves")
	}
	for i := range moves {
		if !optional(c.f, &moves[i]) {
			return c.blame(&moves[i], errors.New("it is not a move"))
		}
		if err := c.inserted(&moves[i]); err != nil {
			return c.blame(&moves[i], err)
		}
	}
	if len(params) == 0 {
		return nil
	}
	holding := make(map[mir.VReg][]fact)
	for _, known := range c.facts {
		holding[known.value] = append(holding[known.value], known)
	}
	var passed facts
	for i, arg := range c.f.List(edge.Args) {
		from := c.symbols[arg]
		if from.undefined {
			passed = append(passed, fact{anywhere, params[i], whole})
		}
		for _, known := range holding[from.value] {
			if known.bytes >= min(from.bytes, c.symbols[params[i]].bytes) {
				passed = append(passed, fact{known.at, params[i], whole})
			}
		}
	}
	for _, param := range params {
		delete(holding, param)
	}
	c.facts = append(slices.DeleteFunc(c.facts, func(known fact) bool { return holding[known.value] == nil }), passed...)
	slices.SortFunc(c.facts, compareFacts)
	return nil
}

// inserted runs a move or a recipe.
func (c *checker) inserted(inst *mir.Inst) error {
	operands := c.f.OperandsOf(inst)
	var at [2]location
	narrowest, widest := int32(whole), int32(0)
	for i, o := range operands[:min(2, len(operands))] {
		if !o.IsReg() {
			continue
		}
		info := c.f.VRegs[o.Value]
		if !c.f.Classes[info.Class].Units.Has(o.Unit) || o.Kind == mir.KindDef && !c.f.Written.Has(o.Unit) {
			return fmt.Errorf("operand %d is outside its class or the written units", i)
		}
		at[i] = location(o.Unit)
		narrowest, widest = min(narrowest, storedBytes(info.Type)), max(widest, storedBytes(info.Type))
	}
	switch inst.Op {
	case mir.OpSpill, mir.OpReload:
		i := slices.IndexFunc(operands, func(o mir.Operand) bool { return o.Kind == mir.KindSlot })
		if err := c.slot(operands[i], widest, slotAlign(widest)); err != nil {
			return err
		}
		at[i] = inSlot(mir.SlotID(operands[i].Value))
		fallthrough
	case mir.OpCopy:
		c.facts.write(at[0], c.facts.read(at[1], narrowest))
	case mir.OpSwap:
		if c.f.VRegs[operands[0].Value].Class != c.f.VRegs[operands[1].Value].Class {
			return errors.New("the classes differ")
		}
		first, second := c.facts.read(at[0], widest), c.facts.read(at[1], widest)
		c.facts.write(at[0], second)
		c.facts.write(at[1], first)
	case mir.OpNop, mir.OpUndefined:
		return errors.New("it should be gone")
	default:
		if !slices.Equal(operands[1:], c.recipe(operands[0].VReg())[1:]) {
			return errors.New("it is not the recipe")
		}
		c.define(operands[0])
	}
	return nil
}

func (c *checker) recipe(reg mir.VReg) []mir.Operand {
	return c.input.OperandsOf(&c.f.Recipes[c.f.VRegs[reg].Recipe.Index()])
}

func (c *checker) slot(o mir.Operand, bytes, align int32) error {
	if slot := c.f.Frame.Slots[o.Value]; slot.Kind != mir.SpillSlot || slot.Size < int64(bytes) || int32(slot.Align) < align {
		return errors.New("the slot does not suit the access")
	}
	return nil
}

func (c *checker) define(o mir.Operand) {
	c.facts.write(location(o.Unit), facts{{value: o.VReg(), bytes: whole}})
}

// expect tests that a location holds a register's value, or as much of it as is read.
func (c *checker) expect(at location, reg mir.VReg, bytes int32) error {
	if want := c.symbols[reg]; !want.undefined && !c.facts.holds(at, want.value, min(bytes, want.bytes)) {
		return fmt.Errorf("%%%d is not there", reg)
	}
	return nil
}

// original symbolically executes an instruction that was in the input.
func (c *checker) original(inst *mir.Inst, source mir.Inst) error {
	got, want := c.f.OperandsOf(inst), slices.Clone(c.input.OperandsOf(&source))
	if (inst.Flags^source.Flags)&mir.Commuted != 0 {
		if source.Flags&mir.Commutable == 0 {
			return errors.New("it is not commutable")
		}
		want[1], want[2] = want[2], want[1]
	}
	var updated *fact
	if inst.Op != source.Op {
		var err error
		if want, updated, err = c.folded(inst, source, want); err != nil {
			return err
		}
	}
	if len(got) != len(want) {
		return errors.New("its operands have changed")
	}
	var written, clobbered mir.UnitSet
	for i, o := range got {
		if err := c.operand(got, i, want[i]); err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
		switch o.Kind {
		case mir.KindClobbers:
			clobbered |= c.f.Clobbers[o.Value]
		case mir.KindDef:
			if written.Has(o.Unit) {
				return errors.New("two results share a unit")
			}
			written |= only(o.Unit)
		}
	}
	if (written|clobbered)&^c.f.Written != 0 {
		return errors.New("it writes a unit that is not listed as written")
	}
	for unit := range mir.Each(clobbered) {
		c.facts.write(location(unit), nil)
	}
	for _, o := range got {
		if o.Kind == mir.KindDef {
			c.define(o)
		}
	}
	if updated != nil {
		c.facts.write(updated.at, facts{*updated})
	}
	return nil
}

func (c *checker) operand(operands []mir.Operand, i int, want mir.Operand) error {
	o := operands[i]
	if want.IsReg() && want.Flags&mir.Fixed == 0 {
		class := c.f.VRegs[want.Value].Class
		if want.Flags&mir.Narrowed != 0 {
			class = mir.Class(want.Aux)
		}
		if !c.f.Classes[class].Units.Has(o.Unit) {
			return errors.New("it is outside its class")
		}
		want.Unit = o.Unit
	}
	switch {
	case o != want:
		return errors.New("it is not what the input asks for")
	case o.Flags&mir.Tied != 0 && operands[o.Aux].Unit != o.Unit:
		return errors.New("it is not in the unit that it is tied to")
	case o.Flags&mir.Early != 0:
		for j, use := range operands {
			if reads(&use) && use.Unit == o.Unit && (o.Flags&mir.Tied == 0 || j != int(o.Aux)) {
				return errors.New("it is written before a use in its unit is read")
			}
		}
	case reads(&o):
		return c.expect(location(o.Unit), o.VReg(), whole)
	}
	return nil
}

// folded tests the memory operand that an instruction has gained. It returns the operands that the
// instruction should now have, and what it stores.
func (c *checker) folded(inst *mir.Inst, source mir.Inst, want []mir.Operand) ([]mir.Operand, *fact, error) {
	got, forms := c.f.OperandsOf(inst), c.set.Desc(source.Op).Folds
	n := slices.IndexFunc(forms[:], func(form mc.Fold) bool { return form.Opcode == inst.Op })
	if n < 0 || source.Flags&(mir.NoFold|mir.Exit) != 0 || len(got) < int(forms[n].Operand)+3 {
		return nil, nil, errors.New("it is not a memory form of the input's instruction")
	}
	i, bytes, align := int(forms[n].Operand), memoryBytes(c.set, inst.Op), int32(forms[n].Align)
	address, use := got[i:i+3], want[i]
	slot := inSlot(mir.SlotID(address[0].Value))
	var updated *fact
	if def := use; def.Kind == mir.KindDef {
		use, updated = want[def.Aux], &fact{slot, def.VReg(), bytes}
		want = slices.Delete(want, int(def.Aux), int(def.Aux)+1)
	}
	want = slices.Replace(want, i, i+1, address...)
	for j := range want {
		if want[j].Flags&mir.Tied != 0 && int(want[j].Aux) > i {
			want[j].Aux += 2
		}
	}

	reg := c.symbols[use.Value].value
	if recipe := c.f.VRegs[reg].Recipe; recipe.IsSome() && updated == nil && slices.Equal(address, c.recipe(reg)[1:]) {
		if size, aligned := plainLoad(&c.input, c.set, &c.f.Recipes[recipe.Index()]); bytes > size || align > aligned {
			return nil, nil, errors.New("it reads more than the recipe, or needs more alignment")
		}
		return want, nil, nil
	}
	if address[0].Kind != mir.KindSlot || !slices.Equal(address, mir.At(address[0], 0).AppendTo(nil)) {
		return nil, nil, errors.New("its address is not a slot")
	}
	return want, updated, errors.Join(c.slot(address[0], bytes, align), c.expect(slot, use.VReg(), bytes))
}
