package regalloc

import (
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// vote sums up where the edges into a block have one value or parameter: in which register, or in memory.
type vote struct {
	value mir.VReg
	// weight is the total frequency of the edges that have it in a register. The hottest of them has it in unit.
	weight, hottest float32
	unit            mir.Unit
	dirty           bool
	// units is where any of them has it.
	units mir.UnitSet
}

// enter sets up the state at the start of a block, and connects the edges that come from before it.
func (a *scanner) enter(index int32) {
	b := a.block
	if b.preds.Len() == 0 {
		return
	}
	if b.preds.Len() == 1 && a.f.Blocks[b.id].Params.Len() == 0 {
		from := &a.blocks[b.firstPred]
		if b.in = from.out; b.firstPred != index-1 {
			a.resume(&from.out)
		} else {
			a.releaseDead()
		}
		b.entryUnits = a.filled
		if from.frameless && !b.frameless {
			a.goHome(a.held)
		}
		return
	}

	preds, params := a.predsOf(b), a.f.List(a.f.Blocks[b.id].Params)
	firstFramed := a.blocks[preds[0].from].frameless && !b.frameless
	var agreed mir.UnitSet
	if b.header || firstFramed || a.coarse {
		a.empty()
	} else {
		agreed = a.keepAgreed(preds, index)
	}
	kept := a.held
	if total := a.collectVotes(index, params, agreed); b.header {
		a.enterLoop(&a.loops[b.loop])
	} else if len(a.votes) > 0 {
		a.enterJoin(total, firstFramed)
	}
	for i := range a.votes {
		v := &a.values[a.votes[i].value]
		v.vote.Clear()
		v.dirty = v.where != 0 && a.votes[i].dirty
	}
	for _, param := range params {
		if v := &a.values[param]; v.where != 0 {
			v.born, v.bornIn, v.dirty = b.body, v.unit, v.dirty || b.header
			a.webs[v.web].latest, v.entersInUnit = v.unit, true
			b.paramUnits |= v.where
		}
	}
	a.save(&b.in)
	b.entryUnits = a.filled
	for _, p := range preds {
		if p.from < index {
			a.connect(p, b, kept, agreed)
		}
	}
}

func (a *scanner) releaseDead() {
	for unit := range mir.Each(a.held) {
		if v := &a.values[a.holder[unit%64]]; !a.survives(v) {
			a.release(v)
		}
	}
}

// keepAgreed starts a join block that has no back edge. It returns the units that hold the same value on every
// incoming edge, and keeps there those values that are still live. Because of the plan's homes, that covers most
// values, which then need no votes.
func (a *scanner) keepAgreed(preds []pred, index int32) mir.UnitSet {
	common := a.blocks[preds[0].from].out
	first, follows := a.holdersIn(&common), preds[0].from == index-1
	for _, p := range preds[1:] {
		out := &a.blocks[p.from].out
		common.held, common.dirty = alike(first, a.holdersIn(out), common.held&out.held), common.dirty|out.dirty
		follows = follows || p.from == index-1
	}
	common.held &^= a.shunned
	if common.filled = common.held; !follows {
		a.resume(&common)
		return common.held
	}
	for unit := range mir.Each(a.filled &^ common.held) {
		v := &a.values[a.holder[unit%64]]
		v.where &= common.held
		v.dirty = v.dirty && v.where != 0
	}
	a.filled, a.held = common.held, common.held
	for unit := range mir.Each(common.held & common.dirty &^ a.blocks[index-1].out.dirty) {
		a.values[a.holder[unit%64]].dirty = true
	}
	a.releaseDead()
	return common.held
}

// leave notes the state at the end of a block, and connects the edges that go back from it.
func (a *scanner) leave(index int32) {
	b := a.block
	if b.succs.Len() > 0 {
		a.save(&b.out)
	}
	if b.loop == graph.NoLoop {
		return
	}
	for e := b.succs.Start; e < b.succs.End; e++ {
		if to := a.entered[e]; to <= index {
			a.connect(a.preds[a.predOf[e]], &a.blocks[to], 0, 0)
		}
	}
}

// collectVotes counts where the predecessors that were already scanned have each value, ignoring the agreed units. It
// returns the total weight of their edges.
func (a *scanner) collectVotes(index int32, params []mir.VReg, agreed mir.UnitSet) (total float32) {
	a.votes = a.votes[:0]
	for _, p := range a.predsOf(a.block) {
		if p.from >= index {
			continue
		}
		total += p.weight
		out := &a.blocks[p.from].out
		if len(params) > 0 {
			a.voteOnParams(p, out, params)
		}
		in := a.holdersIn(out)
		for rest := out.filled &^ agreed; rest != 0; rest &= rest - 1 {
			unit, bit := lowest(rest), rest&-rest
			v := &a.values[in[unit]]
			if v.vote.IsNone() && (v.where != 0 || !a.survives(v) || a.coarse && !a.reaches(v)) {
				continue
			}
			vote := a.voteOn(v, in[unit])
			if vote.units |= bit; out.held&bit != 0 {
				vote.dirty = vote.dirty || out.dirty&bit != 0
				vote.count(unit, p.weight)
			}
		}
	}
	return total
}

func (a *scanner) voteOnParams(p pred, out *state, params []mir.VReg) {
	for i, arg := range a.f.List(a.f.Edges[p.edge].Args) {
		arg = a.values[arg].same
		param, from := &a.values[params[i]], &a.values[arg]
		if param.last == 0 {
			continue
		}
		vote, where := a.voteOn(param, params[i]), mir.UnitSet(0)
		if from.origin == stored {
			where = a.find(out, arg)
		}
		vote.dirty = vote.dirty || out.dirty&where != 0 || from.web != param.web
		if where != 0 {
			vote.units |= where
			vote.count(out.own(where), p.weight)
		} else if from.web != param.web {
			// A move from memory to memory needs a register anyway, and any will do.
			vote.weight += p.weight
			vote.units = ^mir.UnitSet(0)
		}
	}
}

func (a *scanner) voteOn(v *value, reg mir.VReg) *vote {
	if v.vote.IsNone() {
		fresh := graph.Extend(&a.votes)
		*fresh = vote{}
		fresh.value, fresh.unit = reg, noUnit
		v.vote = table.Some(int32(len(a.votes) - 1))
	}
	return &a.votes[v.vote.Index()]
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

// enterJoin keeps in registers what mostly arrives in them, or is about to be used. In the first framed
// block, values go to their homes.
func (a *scanner) enterJoin(total float32, firstFramed bool) {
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
func (a *scanner) imminent(v *value) bool {
	next := a.nextUse(v)
	return next < a.block.end && !a.refs[v.next].argument && a.points[next-1].calls == a.points[a.at].calls
}

// enterLoop loads the loop's residents. Other values keep a register only if the loop can spare one.
func (a *scanner) enterLoop(l *loop) {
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
			spare := class.units &^ (a.held | l.marks[occupied] | l.marks[damaged] | a.shunned)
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

// reaches reports whether a value's definition dominates the scan's block. A live range covers other blocks only if
// it was made coarse to save memory.
func (a *scanner) reaches(v *value) bool {
	return a.graph.Dominators().Dominates(a.blockAt(v.def).id, a.block.id)
}

// liveAt reports whether a value is needed just after a position.
func (a *scanner) liveAt(v *value, at position) bool {
	if at == a.at {
		return a.survives(v)
	}
	r := a.rangeAt(v, at)
	return r.start <= at && at < r.end
}
