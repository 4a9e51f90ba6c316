package regalloc

import "github.com/lathe-ir/lathe/internal/mir"

type joins struct {
	// saved holds the state at the start and the end of each block.
	saved []holding
	votes []vote
}

// holding is a value in a unit. A value's own unit comes before its spare copies.
type holding struct {
	value mir.VReg
	unit  mir.Unit
	dirty bool
}

// vote sums up how the edges into a block bring one value or parameter.
type vote struct {
	value mir.VReg
	// weight is that of the edges which bring it in a register. The hottest of them has it in unit.
	weight, hottest float32
	unit            mir.Unit
	atHome, dirty   bool
}

func (a *Allocator) save() mir.Span {
	start := int32(len(a.saved))
	for unit := range mir.Each(a.held) {
		reg := a.holder[unit]
		a.saved = append(a.saved, holding{reg, unit, a.values[reg].dirty})
	}
	for unit := range mir.Each(a.filled &^ a.held) {
		reg := a.holder[unit]
		a.saved = append(a.saved, holding{reg, unit, a.values[reg].dirty})
	}
	return mir.Span{Start: start, End: int32(len(a.saved))}
}

func (a *Allocator) holdings(state mir.Span) []holding { return a.saved[state.Start:state.End] }

func (a *Allocator) restore(state mir.Span) {
	for unit := range mir.Each(a.filled) {
		v := &a.values[a.holder[unit]]
		v.where, v.dirty = 0, false
	}
	a.filled, a.held = 0, 0
	for _, h := range a.holdings(state) {
		a.attach(h.unit, h.value)
		a.values[h.value].dirty = h.dirty
	}
}

// enter sets up the state at the start of a block, and connects the edges that come from before it.
func (a *Allocator) enter(index int32) {
	b := &a.blocks[index]
	preds, params := a.predsOf(b), a.f.List(a.f.Blocks[b.id].Params)
	if len(preds) == 0 {
		return
	}
	if len(preds) == 1 && len(params) == 0 {
		if b.in = a.blocks[preds[0].from].out; preds[0].from != index-1 {
			a.restore(b.in)
		}
		for unit := range mir.Each(a.held) {
			if v := &a.values[a.holder[unit]]; !a.survives(v) {
				a.release(v)
			}
		}
		b.entryUnits = a.filled
		if a.blocks[preds[0].from].frameless && !b.frameless {
			a.goHome(a.held)
		}
		return
	}

	total := a.collectVotes(index, params)
	a.restore(mir.Span{})
	if b.header {
		a.enterLoop(&a.loops[b.loop])
	} else {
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
			a.webs[v.web].latest = v.unit
		}
	}
	b.in, b.entryUnits = a.save(), a.filled
	for _, p := range preds {
		if p.from < index {
			a.restore(a.blocks[p.from].out)
			a.connect(p, b)
		}
	}
	a.restore(b.in)
}

// leave notes the state at the end of a block, and connects the edges that go back from it.
func (a *Allocator) leave(index int32) {
	b, forest := &a.blocks[index], a.graph.Loops()
	b.out = a.save()
	edge, _ := a.graph.SuccEdges(b.id)
	for i, succ := range a.f.Succs(b.id) {
		if to := forest.Index(succ.To); to <= index {
			weight := a.edgeWeight(edge, &a.blocks[to])
			a.connect(pred{index, mir.EdgeID(a.f.Blocks[b.id].Succs.Start) + mir.EdgeID(i), weight}, &a.blocks[to])
		}
		edge++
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
		a.restore(a.blocks[p.from].out)
		for i, arg := range a.f.List(a.f.Edges[p.edge].Args) {
			param, from := &a.values[params[i]], &a.values[a.values[arg].same]
			if param.last == 0 {
				continue
			}
			vote := a.voteOn(params[i])
			vote.dirty = vote.dirty || from.dirty || from.web != param.web
			if from.web != param.web && (from.where == 0 || from.origin != stored) {
				// It has to pass through a register anyway, and any will do.
				vote.weight += p.weight
				vote.atHome = true
			} else if from.where != 0 {
				vote.count(from, p.weight, a.home(param))
			}
		}
		for unit := range mir.Each(a.held) {
			reg := a.holder[unit]
			if v := &a.values[reg]; v.vote != 0 || a.survives(v) {
				vote := a.voteOn(reg)
				vote.dirty = vote.dirty || v.dirty
				vote.count(v, p.weight, a.home(v))
			}
		}
	}
	return total
}

func (a *Allocator) voteOn(reg mir.VReg) *vote {
	v := &a.values[reg]
	if v.vote == 0 {
		a.votes = append(a.votes, vote{value: reg, unit: noUnit})
		v.vote = int32(len(a.votes))
	}
	return &a.votes[v.vote-1]
}

func (vote *vote) count(from *value, weight float32, home mir.Unit) {
	vote.weight += weight
	vote.atHome = vote.atHome || from.where.Has(home)
	if weight > vote.hottest {
		vote.hottest, vote.unit = weight, from.unit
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
		if next := a.nextUse(v); next < a.block.end && !a.refs[v.next].argument && a.points[next-1].calls == a.points[a.at].calls {
			share = imminentShare
		}
		switch {
		case vote.weight < share*total && !a.block.frameless:
			vote.weight = 0
		case (vote.atHome || firstFramed) && (^a.held).Has(home):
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
			spare := class.units &^ (a.held | l.claimed | l.damaged | a.shunned)
			if v.where != 0 || vote.unit == noUnit || spare == 0 || load[class.file] >= class.size {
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
			load[class.file]++
		}
	}
}

// connect gives an edge the moves that turn the current state into the one that its target starts with.
func (a *Allocator) connect(p pred, to *block) {
	f := a.f
	params, args := f.List(f.Blocks[to.id].Params), f.List(f.Edges[p.edge].Args)
	a.edge, a.source = p, 0
	var kept, staysDirty mir.UnitSet
	var unitOf [64]mir.VReg
	for _, h := range a.holdings(to.in) {
		v := &a.values[h.value]
		if v.def == to.entry {
			unitOf[h.unit%64] = h.value
			continue
		}
		if h.dirty {
			staysDirty |= v.where
		}
		kept |= a.addMove(location(h.unit), h.value, h.value)
	}
	for i, param := range params {
		v, arg := &a.values[param], a.values[args[i]].same
		switch from := &a.values[arg]; {
		case v.last == 0:
		case unitOf[v.bornIn%64] == param:
			kept |= a.addMove(location(v.bornIn), param, arg)
		case from.web != v.web:
			a.addMove(inSlot(a.slotOf(param)), param, arg)
		case from.dirty:
			a.addStore(arg)
		}
	}
	for unit := range mir.Each(a.held &^ staysDirty) {
		reg := a.holder[unit]
		if v := &a.values[reg]; v.dirty && v.def != to.entry && a.liveAt(v, to.entry) {
			a.addStore(reg)
		}
	}
	start := int32(len(a.edgeCode))
	a.edgeCode = a.resolve(a.edgeCode, kept)
	f.Edges[p.edge].Moves = mir.Span{Start: start, End: int32(len(a.edgeCode))}
}
