package regalloc

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/mir"
)

type joins struct {
	// saved holds the state at the start and the end of each block.
	saved []holding
	votes []vote
}

// holding is a value in a unit. A value's own unit comes before its spare copies.
type holding struct {
	value        mir.VReg
	unit         mir.Unit
	dirty, spare bool
}

// vote sums up how the edges into a block bring one value or parameter.
type vote struct {
	value mir.VReg
	// weight is that of the edges which bring it in a register. The hottest of them has it in unit.
	weight, hottest float32
	unit            mir.Unit
	dirty           bool
	// units is where any of them has it.
	units mir.UnitSet
}

// save notes the present state. It also returns the units whose values are dirty.
func (a *Allocator) save() (span mir.Span, dirty mir.UnitSet) {
	if a.filled == 0 {
		return span, 0
	}
	start, count := len(a.saved), bits.OnesCount64(uint64(a.filled))
	if cap(a.saved)-start < count {
		a.saved = slices.Grow(a.saved, count)
	}
	a.saved = a.saved[:start+count]
	state, values, n := a.saved[start:], a.values, 0
	for rest := a.held; rest != 0; rest, n = rest&(rest-1), n+1 {
		unit := lowest(rest)
		v := &values[a.holder[unit]]
		if state[n] = (holding{a.holder[unit], unit, v.dirty, false}); v.dirty {
			dirty |= only(unit)
		}
	}
	for rest := a.filled &^ a.held; rest != 0; rest, n = rest&(rest-1), n+1 {
		state[n] = holding{a.holder[lowest(rest)], lowest(rest), false, true}
	}
	return mir.Span{Start: int32(start), End: int32(start + count)}, dirty
}

func (a *Allocator) holdings(state mir.Span) []holding { return a.saved[state.Start:state.End] }

// find returns the units that hold a value in a saved state, and the first such holding.
func find(state []holding, reg mir.VReg) (where mir.UnitSet, own holding) {
	for i := range state {
		if h := &state[i]; h.value == reg {
			if where == 0 {
				own = *h
			}
			where |= only(h.unit % 64)
		}
	}
	return where, own
}

func (a *Allocator) empty() {
	for unit := range mir.Each(a.filled) {
		v := &a.values[a.holder[unit%64]]
		v.where, v.dirty = 0, false
	}
	a.filled, a.held = 0, 0
}

// resume goes on from a saved state, with what is still of use in it.
func (a *Allocator) resume(state mir.Span) {
	a.empty()
	for _, h := range a.holdings(state) {
		v, bit := &a.values[h.value], only(h.unit%64)
		if !h.spare && a.survives(v) {
			v.unit, v.dirty = h.unit, h.dirty
			a.held |= bit
		} else if !h.spare || v.where == 0 && v.origin < floating {
			continue
		}
		a.holder[h.unit%64] = h.value
		a.filled |= bit
		v.where |= bit
	}
}

// enter sets up the state at the start of a block, and connects the edges that come from before it.
func (a *Allocator) enter(index int32) {
	b := &a.blocks[index]
	if b.preds.Len() == 0 {
		return
	}
	if b.preds.Len() == 1 && a.f.Blocks[b.id].Params.Len() == 0 {
		from := &a.blocks[b.firstPred]
		if b.in = from.out; b.firstPred != index-1 {
			a.resume(b.in)
		} else {
			for unit := range mir.Each(a.held) {
				if v := &a.values[a.holder[unit%64]]; !a.survives(v) {
					a.release(v)
				}
			}
		}
		b.entryUnits = a.filled
		if from.frameless && !b.frameless {
			a.goHome(a.held)
		}
		return
	}

	preds, params := a.predsOf(b), a.f.List(a.f.Blocks[b.id].Params)
	total := a.collectVotes(index, params)
	if a.empty(); b.header {
		a.enterLoop(&a.loops[b.loop])
	} else if len(a.votes) > 0 {
		a.enterJoin(total)
	}
	for _, vote := range a.votes {
		v := &a.values[vote.value]
		v.vote = 0
		if v.where != 0 {
			v.dirty = vote.dirty
		}
	}
	for _, param := range params {
		if v := &a.values[param]; v.where != 0 {
			v.born, v.bornIn, v.dirty = b.body, v.unit, v.dirty || b.header
			a.webs[v.web].latest, v.entersInUnit = v.unit, true
			b.paramUnits |= v.where
		}
	}
	b.in, _ = a.save()
	b.entryUnits = a.filled
	for _, p := range preds {
		if p.from < index {
			a.connect(p, b)
		}
	}
}

// leave notes the state at the end of a block, and connects the edges that go back from it.
func (a *Allocator) leave(index int32) {
	b := &a.blocks[index]
	b.out, b.exitDirty = a.save()
	b.exitUnits = a.filled
	for e := b.succs.Start; e < b.succs.End; e++ {
		if to := a.entered[e]; to <= index {
			a.connect(a.preds[a.predOf[e]], &a.blocks[to])
		}
	}
}

// collectVotes counts what the earlier blocks bring to this one. It returns their edges' weight.
func (a *Allocator) collectVotes(index int32, params []mir.VReg) (total float32) {
	a.votes = a.votes[:0]
	for _, p := range a.predsOf(a.block) {
		if p.from >= index {
			continue
		}
		total += p.weight
		state := a.holdings(a.blocks[p.from].out)
		for i, arg := range a.f.List(a.f.Edges[p.edge].Args) {
			arg = a.values[arg].same
			param, from := &a.values[params[i]], &a.values[arg]
			if param.last == 0 {
				continue
			}
			vote := a.voteOn(param, params[i])
			where, own := find(state, arg)
			vote.dirty = vote.dirty || own.dirty || from.web != param.web
			if from.web != param.web && (where == 0 || from.origin != stored) {
				// It has to pass through a register anyway, and any will do.
				vote.weight += p.weight
				vote.units = ^mir.UnitSet(0)
			} else if where != 0 {
				vote.units |= where
				vote.count(own.unit, p.weight)
			}
		}
		values := a.values
		for i := range state {
			h := &state[i]
			if v := &values[h.value]; v.vote != 0 || a.survives(v) && (!a.coarse || a.reaches(v)) {
				vote := a.voteOn(v, h.value)
				vote.units |= only(h.unit % 64)
				if !h.spare {
					vote.dirty = vote.dirty || h.dirty
					vote.count(h.unit, p.weight)
				}
			}
		}
	}
	return total
}

func (a *Allocator) voteOn(v *value, reg mir.VReg) *vote {
	if v.vote == 0 {
		a.votes = append(a.votes, vote{value: reg, unit: noUnit})
		v.vote = int32(len(a.votes))
	}
	return &a.votes[v.vote-1]
}

func (vote *vote) count(unit mir.Unit, weight float32) {
	vote.weight += weight
	if weight > vote.hottest {
		vote.hottest, vote.unit = weight, unit
	}
}

// The share of the edges' weight that must bring a value in a register for it to stay in one.
const (
	imminentShare = 0.25 // if the block uses it before any call
	housedShare   = 0.5
	homelessShare = 0.85
)

// enterJoin keeps in registers what mostly arrives in them, or is about to be used.
func (a *Allocator) enterJoin(total float32) {
	firstFramed := a.blocks[a.predsOf(a.block)[0].from].frameless && !a.block.frameless
	waiting := false
	for i := range a.votes {
		vote := &a.votes[i]
		v := &a.values[vote.value]
		home, share := a.home(v), float32(homelessShare)
		if home != noUnit {
			share = housedShare
		}
		if vote.weight < share*total && a.imminent(v) {
			share = imminentShare
		}
		switch {
		case vote.weight < share*total && !a.block.frameless:
			vote.weight = 0
		case (vote.units.Has(home) || firstFramed) && (^a.held).Has(home):
			a.attach(home, vote.value)
		default:
			waiting = true
		}
	}
	if !waiting {
		return
	}
	for _, vote := range a.votes {
		if v := &a.values[vote.value]; vote.weight != 0 && v.where == 0 && (^(a.held | a.shunned)).Has(vote.unit) {
			a.attach(vote.unit, vote.value)
		}
	}
	for _, vote := range a.votes {
		v := &a.values[vote.value]
		if free := a.classes[v.class].units &^ a.held; vote.weight != 0 && v.where == 0 && free != 0 {
			a.attach(a.choose(vote.value, free, free, 0), vote.value)
		}
	}
}

// imminent reports whether this block uses a value before it makes a call.
func (a *Allocator) imminent(v *value) bool {
	next := a.nextUse(v)
	return next < a.block.end && !a.refs[v.next].argument && a.points[next-1].calls == a.points[a.at].calls
}

// enterLoop loads the loop's residents. Other values keep a register only if the loop can spare one.
func (a *Allocator) enterLoop(l *loop) {
	for r := l.residents; r != 0; r = a.residents[r].next {
		if resident := a.residents[r]; a.values[resident.value].last != 0 {
			a.attach(resident.unit, resident.value)
		}
	}
	load := l.peak
	for _, mayMove := range [...]bool{false, true} {
		for _, vote := range a.votes {
			v := &a.values[vote.value]
			class := &a.classes[v.class]
			spare := class.units &^ (a.held | l.marks[claimed] | l.marks[damaged] | a.shunned)
			if v.where != 0 || vote.unit == noUnit || spare == 0 || load.of(class.file) >= class.size {
				continue
			}
			unit := vote.unit
			if !spare.Has(unit) {
				if !mayMove || !vote.dirty {
					continue
				}
				unit = class.first(prefer(prefer(spare, only(a.home(v))), a.paid()))
			}
			a.attach(unit, vote.value)
			load += class.one
		}
	}
}
