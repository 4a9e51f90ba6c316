package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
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

// move copies source to a location. value is the register that the location then holds: source itself, or the block
// parameter to which source is passed.
type move struct {
	to, from      location
	value, source mir.VReg
}

// pendingMove is a move in a set.
type pendingMove struct {
	move
	// eviction says that it stores a value in its own slot.
	eviction bool
	done     bool
}

// mover turns a set of parallel moves into a sequence.
type mover struct {
	spiller
	// shunned is the units to avoid: the callee-saved ones in a frameless block, and otherwise none.
	shunned mir.UnitSet

	moves  []pendingMove
	places []place // by location; all zero between two sets
	out    *[]mir.Inst
	// edge is the one that is being connected.
	edge pred
	// final is the units that have their last contents, and content names what each unit in use holds.
	final    mir.UnitSet
	content  holders
	lastLoad scratchLoad
}

// scratchLoad records the latest load into a scratch unit, which can be reused while no code has followed it.
type scratchLoad struct {
	unit   mir.Unit
	source mir.VReg
	length int
}

type place struct {
	readers int32
	writer  table.Optional[int32] // in moves
}

// addMove adds a move to the set. Its source is in some units, or none.
func (a *mover) addMove(to location, value, source mir.VReg, where mir.UnitSet) {
	if a.values[source].origin == arbitrary {
		return
	}
	m := move{to: to, from: a.locate(source, where), value: value, source: source}
	if !to.isUnit() && where != 0 {
		m.from = location(lowest(where))
	}
	a.moves = append(a.moves, pendingMove{move: m})
}

// addStore adds a move that puts a value in its own slot.
func (a *mover) addStore(reg mir.VReg, from mir.Unit) {
	a.moves = append(a.moves, pendingMove{move: move{to: inSlot(a.slotOf(reg)), from: location(from), value: reg, source: reg}, eviction: true})
}

func (a *mover) place(l location) *place {
	for int(l) >= len(a.places) {
		a.places = append(a.places, place{})
	}
	return &a.places[l]
}

// resolve appends the code of the set of moves to out, and empties the set. The code may use as scratch
// any unit that is neither kept nor part of a move. content is what the units hold before it.
func (a *mover) resolve(out *[]mir.Inst, kept mir.UnitSet, content *holders) {
	if len(a.moves) == 0 {
		return
	}
	a.out, a.final, a.tempsUsed, a.lastLoad = out, kept, 0, scratchLoad{}
	if a.emitIfIndependent() {
		a.moves = a.moves[:0]
		return
	}
	a.content = *content
	for i := range a.moves {
		m := &a.moves[i]
		a.place(m.to).writer = table.Some(int32(i))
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
}

// emitIfIndependent emits the set if no move overwrites the source of one, and each has a unit at one end.
// That is the usual case. It reports whether it did.
func (a *mover) emitIfIndependent() bool {
	var read, written mir.UnitSet
	var loads, stores bool
	for i := range a.moves {
		m := &a.moves[i]
		if m.from.isUnit() {
			read |= only(m.from.unit())
		} else if loads = loads || m.from != byRecipe; !m.to.isUnit() {
			return false
		}
		if m.to.isUnit() {
			written |= only(m.to.unit())
		} else {
			stores = true
		}
	}
	if read&written != 0 || loads && stores {
		return false
	}
	for i := range a.moves {
		a.emitPending(&a.moves[i])
	}
	return true
}

// unwind emits a move if nothing still needs the location that it overwrites, and then the moves that were waiting
// for it.
func (a *mover) unwind(i int, toUnits bool) {
	for i >= 0 && !a.moves[i].done && a.places[a.moves[i].to].readers == 0 && (toUnits || !a.moves[i].to.isUnit()) {
		if m := &a.moves[i]; !m.to.isUnit() && !m.from.isUnit() {
			a.emitThroughUnit(m.move)
		} else {
			a.emitPending(m)
		}
		i = a.retire(&a.moves[i])
	}
}

// retire marks a move as made. It returns the index of the move that overwrites its source, or -1.
func (a *mover) retire(m *pendingMove) int {
	m.done, a.places[m.to].writer = true, table.Optional[int32]{}
	if m.to.isUnit() {
		a.final |= only(m.to.unit())
		a.content[m.to.unit()] = m.value
	}
	if m.from == byRecipe {
		return -1
	}
	a.places[m.from].readers--
	return int(a.places[m.from].writer.Index())
}

func (a *mover) emitPending(m *pendingMove) {
	if m.eviction {
		a.noteEviction(m.value, a.edge.from, a.edge.weight, ^int32(len(*a.out)))
	}
	a.emit(m.move)
}

func (a *mover) emit(m move) { a.makeMove(graph.Extend(a.out), m) }

func (a *mover) emitThroughUnit(m move) {
	unit := a.scratch(m.value)
	if unit == noUnit {
		unit = a.borrow(m.value)
	}
	load := move{to: location(unit), from: m.from, value: m.value, source: m.source}
	if m.from != byRecipe || a.lastLoad != (scratchLoad{unit, m.source, len(*a.out)}) {
		a.emit(load)
	}
	a.emit(move{to: m.to, from: location(unit), value: m.value, source: m.value})
	a.lastLoad = scratchLoad{unit, m.source, len(*a.out)}
}

// scratch returns a unit that is not in use and could hold a value, or noUnit.
func (a *mover) scratch(reg mir.VReg) mir.Unit {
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
func (a *mover) borrow(reg mir.VReg) mir.Unit {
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
		a.moves = append(a.moves, pendingMove{move: move{to: from, from: temp, value: content, source: content}})
	} else if writer := a.places[from].writer; writer.IsSome() {
		// The move that overwrites the unit is now ready. It is queued again, since the walk may already have passed it.
		a.moves = append(a.moves, a.moves[writer.Index()])
		a.moves[writer.Index()].done, a.places[from].writer = true, table.Some(int32(len(a.moves)-1))
	}
	return unit
}

// breakCycle emits a move that is part of a cycle of moves.
func (a *mover) breakCycle(i int) {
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
		if last = int(a.places[next.from].writer.Index()); last < 0 {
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
			*a.newPair(graph.Extend(a.out), mir.OpSwap) = [...]mir.Operand{at(mir.Def(next.value), next.to), at(mir.Def(carried), next.from)}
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
	a.unwind(int(a.places[m.from].writer.Index()), true)
}

func at(o mir.Operand, l location) mir.Operand {
	o.Unit = l.unit()
	return o
}

// makeMove makes inst the instruction for a move that is to or from a unit.
func (a *rewriter) makeMove(inst *mir.Inst, m move) {
	f := a.f
	if m.from == byRecipe {
		first := len(a.added)
		*inst = *a.recipe(m.source)
		a.added = append(a.added, f.OperandsOf(inst)...)
		a.added[first] = at(mir.Def(m.source), m.to)
		inst.First, inst.Origin = ^int32(first), a.source
		f.Written |= only(m.to.unit())
		return
	}
	operands := a.newPair(inst, mir.OpCopy)
	operands[0], operands[1] = at(mir.Def(m.value), m.to), at(mir.Use(m.source), m.from)
	if !m.to.isUnit() {
		inst.Op, inst.Type = mir.OpSpill, f.VRegs[m.value].Type
		operands[0], operands[1].Value = m.to.operand(), int32(m.value)
		return
	}
	if f.Written |= only(m.to.unit()); !m.from.isUnit() {
		if storedBytes(f.VRegs[m.source].Type) < storedBytes(f.VRegs[m.value].Type) { // its slot holds no more than that
			m.value, operands[0].Value = m.source, int32(m.source)
		}
		inst.Op, inst.Type, operands[1] = mir.OpReload, f.VRegs[m.value].Type, m.from.operand()
	}
}

// newPair makes inst an instruction with two operands, which it returns to be filled in.
func (a *rewriter) newPair(inst *mir.Inst, op mc.Opcode) *[2]mir.Operand {
	first := len(a.added)
	a.added = append(a.added, mir.Operand{}, mir.Operand{})
	inst.Op, inst.Type, inst.NumOperands, inst.Flags, inst.First, inst.Origin = op, 0, 2, 0, ^int32(first), a.source
	return (*[2]mir.Operand)(a.added[first:])
}
