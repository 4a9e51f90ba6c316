package regalloc

import (
	"github.com/lathe-ir/lathe/internal/mir"
	"github.com/lathe-ir/lathe/mc"
)

// location is a unit, a slot or byRecipe.
type location int32

const (
	byRecipe  location = -1
	firstSlot location = mc.MaxUnits
)

func inSlot(slot mir.SlotID) location { return firstSlot + location(slot) }

func (l location) isUnit() bool         { return uint32(l) < uint32(firstSlot) }
func (l location) unit() mir.Unit       { return mir.Unit(l) % mc.MaxUnits }
func (l location) operand() mir.Operand { return mir.InSlot(mir.SlotID(l - firstSlot)) }

// move gives a location a value, which is source or a parameter that source is the argument of.
type move struct {
	to, from      location
	value, source mir.VReg
	// eviction says that it stores a value in its own slot.
	eviction bool
	done     bool
}

// mover puts in order a set of moves that are meant to happen at once.
type mover struct {
	moves  []move
	places []place // by location; all zero between two sets
	out    []mir.Inst
	// edge is the one that is being connected.
	edge pred
	// final is the units that have their last contents, and content names, on an edge, what each unit in use holds.
	final   mir.UnitSet
	content [mc.MaxUnits]mir.VReg
	// tempsUsed counts the temporary slots that this set has taken.
	tempsUsed int
	lastLoad  scratchLoad
}

// scratchLoad says that a unit still had a value when the code had some length.
type scratchLoad struct {
	unit   mir.Unit
	source mir.VReg
	length int
}

type place struct {
	readers int32
	writer  int32 // one more than an index in moves, or zero
}

// addMove adds a move to the set. Its source is in some units, or none.
func (a *Allocator) addMove(to location, value, source mir.VReg, where mir.UnitSet) {
	if a.values[source].origin == arbitrary {
		return
	}
	m := move{to: to, from: a.locate(source, where), value: value, source: source}
	if !to.isUnit() && where != 0 {
		m.from = location(lowest(where))
	}
	a.moves = append(a.moves, m)
}

// addStore adds a move that puts a value in its own slot.
func (a *Allocator) addStore(reg mir.VReg, from mir.Unit) {
	a.moves = append(a.moves, move{to: inSlot(a.slotOf(reg)), from: location(from), value: reg, source: reg, eviction: true})
}

func (a *Allocator) place(l location) *place {
	for int(l) >= len(a.places) {
		a.places = append(a.places, place{})
	}
	return &a.places[l]
}

// resolve appends the code of the set of moves to out, and empties the set. The code may use as scratch
// any unit that is neither kept nor part of a move.
func (a *Allocator) resolve(out []mir.Inst, kept mir.UnitSet) []mir.Inst {
	if len(a.moves) == 0 {
		return out
	}
	a.out, a.final, a.tempsUsed, a.lastLoad = out, kept, 0, scratchLoad{}
	if m := a.moves[0]; len(a.moves) == 1 && m.to != m.from && (m.to.isUnit() || m.from.isUnit()) {
		a.emit(m)
		a.moves = a.moves[:0]
		return a.out
	}
	for i, m := range a.moves {
		a.place(m.to).writer = int32(i) + 1
		if m.from != byRecipe {
			a.place(m.from).readers++
		}
	}
	// Stores go first and loads last, which leaves the most units free for scratch.
	for i := 0; i < len(a.moves); i++ {
		if !a.moves[i].to.isUnit() {
			a.unwind(i, false)
		}
	}
	for i := 0; i < len(a.moves); i++ {
		if a.moves[i].from.isUnit() {
			a.unwind(i, true)
		}
	}
	for i := 0; i < len(a.moves); i++ {
		if !a.moves[i].done {
			a.unwind(i, true)
		}
	}
	for i := 0; i < len(a.moves); i++ {
		if a.moves[i].done {
			continue
		}
		if a.unwind(i, true); !a.moves[i].done {
			a.breakCycle(i)
		}
	}
	a.moves = a.moves[:0]
	return a.out
}

// unwind makes a move if nothing still needs what it overwrites, and then the moves that waited for it.
func (a *Allocator) unwind(i int, toUnits bool) {
	for i >= 0 && !a.moves[i].done && a.places[a.moves[i].to].readers == 0 && (toUnits || !a.moves[i].to.isUnit()) {
		if m := a.moves[i]; !m.to.isUnit() && !m.from.isUnit() {
			a.emitThroughUnit(m)
		} else {
			a.emit(m)
		}
		i = a.retire(&a.moves[i])
	}
}

// retire marks a move as made. It returns the index of the move that overwrites its source, or -1.
func (a *Allocator) retire(m *move) int {
	m.done, a.places[m.to].writer = true, 0
	if m.to.isUnit() {
		a.final |= only(m.to.unit())
		a.content[m.to.unit()] = m.value
	}
	if m.from == byRecipe {
		return -1
	}
	a.places[m.from].readers--
	return int(a.places[m.from].writer) - 1
}

func (a *Allocator) emit(m move) {
	if m.eviction {
		a.noteEviction(m.value, a.edge.from, a.edge.weight, ^int32(len(a.out)))
	}
	a.out = append(a.out, a.moveInst(m))
}

func (a *Allocator) emitThroughUnit(m move) {
	unit := a.scratch(m.value)
	if unit == noUnit {
		unit = a.borrow(m.value)
	}
	load := move{to: location(unit), from: m.from, value: m.value, source: m.source}
	if m.from != byRecipe || a.lastLoad != (scratchLoad{unit, m.source, len(a.out)}) {
		a.emit(load)
	}
	a.emit(move{to: m.to, from: location(unit), value: m.value, source: m.value})
	a.lastLoad = scratchLoad{unit, m.source, len(a.out)}
}

// scratch returns a unit that is not in use and could hold a value, or noUnit.
func (a *Allocator) scratch(reg mir.VReg) mir.Unit {
	class := &a.classes[a.values[reg].class]
	free := class.units &^ a.final
	for unit := range mir.Each(free) {
		if a.place(location(unit)).readers != 0 {
			free &^= only(unit)
		}
	}
	return class.first(prefer(free, a.paid()))
}

// borrow frees a unit by saving its contents in a temporary slot.
func (a *Allocator) borrow(reg mir.VReg) mir.Unit {
	class := &a.classes[a.values[reg].class]
	unit := class.first(prefer(class.units, a.final))
	from, content := location(unit), a.content[unit%mc.MaxUnits]
	temp := inSlot(a.tempSlot(content))
	a.emit(move{to: temp, from: from, value: content, source: content})
	a.place(temp).readers = a.places[from].readers
	if a.places[from].readers != 0 {
		a.places[from].readers = 0
		for i := range a.moves {
			if m := &a.moves[i]; m.from == from && !m.done {
				m.from = temp
			}
		}
	}
	if a.final.Has(unit) {
		a.final &^= only(unit)
		a.places[temp].readers++
		a.moves = append(a.moves, move{to: from, from: temp, value: content, source: content})
	} else if writer := a.places[from].writer; writer != 0 {
		// The move that overwrites the unit waits for nothing now. It must not be passed over.
		a.moves = append(a.moves, a.moves[writer-1])
		a.moves[writer-1].done, a.places[from].writer = true, int32(len(a.moves))
	}
	return unit
}

// breakCycle makes a move that waits, through others, for itself.
func (a *Allocator) breakCycle(i int) {
	class, last, fromUnit := a.values[a.moves[i].value].class, i, i
	swappable := true
	for {
		next := &a.moves[last]
		swappable = swappable && next.from.isUnit() && a.values[next.value].class == class
		if next.from.isUnit() {
			fromUnit = last
		}
		if next.from == a.moves[i].to {
			break
		}
		if last = int(a.places[next.from].writer) - 1; last < 0 {
			return // a borrowed unit has opened this cycle
		}
	}
	if !swappable {
		i = fromUnit
	}
	m := a.moves[i]
	spare, typ := a.scratch(m.source), a.f.VRegs[m.value].Type
	if swappable && (spare == noUnit || typ.Kind() == mc.KindInt && !typ.IsVector()) {
		for carried := a.moves[last].source; i != last; i = a.retire(&a.moves[i]) {
			next := &a.moves[i]
			a.out = append(a.out, a.newInst(mir.OpSwap, 0, at(mir.Def(next.value), next.to), at(mir.Def(carried), next.from)))
			a.f.Written |= only(next.to.unit()) | only(next.from.unit())
		}
		a.retire(&a.moves[last])
		return
	}
	aside := move{to: location(spare), from: m.from, value: m.source, source: m.source}
	if spare == noUnit {
		aside.to = inSlot(a.tempSlot(m.source))
	}
	if aside.to.isUnit() || aside.from.isUnit() {
		a.emit(aside)
	} else {
		a.emitThroughUnit(aside)
	}
	if aside.to.isUnit() {
		a.content[spare] = m.source
	}
	a.moves[i].from = aside.to
	a.place(aside.to).readers++
	a.places[m.from].readers--
	a.unwind(int(a.places[m.from].writer)-1, true)
}

func at(o mir.Operand, l location) mir.Operand {
	o.Unit = l.unit()
	return o
}

// moveInst returns the instruction for a move that is to or from a unit.
func (a *Allocator) moveInst(m move) mir.Inst {
	f := a.f
	typ := f.VRegs[m.value].Type
	if !m.to.isUnit() {
		return a.newInst(mir.OpSpill, typ, m.to.operand(), at(mir.Use(m.value), m.from))
	}
	f.Written |= only(m.to.unit())
	switch {
	case m.from.isUnit():
		return a.newInst(mir.OpCopy, 0, at(mir.Def(m.value), m.to), at(mir.Use(m.source), m.from))
	case m.from != byRecipe:
		return a.newInst(mir.OpReload, typ, at(mir.Def(m.value), m.to), m.from.operand())
	}
	inst := *a.recipe(m.source)
	first := int32(len(a.added))
	a.added = append(a.added, f.OperandsOf(&inst)...)
	a.added[first] = at(mir.Def(m.source), m.to)
	inst.First, inst.Origin = ^first, a.source
	return inst
}

func (a *Allocator) newInst(op mc.Opcode, typ mc.Type, first, second mir.Operand) mir.Inst {
	a.added = append(a.added, first, second)
	return mir.Inst{Op: op, Type: typ, NumOperands: 2, First: ^int32(len(a.added) - 2), Origin: a.source}
}
