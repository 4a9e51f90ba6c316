package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// web is a set of values of one class whose lifetimes do not overlap.
type web struct {
	// first and last are the ends of the list of its ranges, which is in order.
	first, last int32
	// hint is the unit that its fixed operands ask for most, and hintWeight is its margin in a weighted Boyer-Moore
	// majority vote.
	hintWeight float32
	// slot is its spill slot, and bytes is the size that it needs.
	slot  table.Optional[mir.SlotID]
	bytes int32
	// latest is the unit that one of its pieces or values was last given.
	hint, latest mir.Unit
	// planned says that it crosses a block's end or a call.
	planned bool
}

const noUnit mir.Unit = 0xff

// suggest casts a vote for the web's hint.
func (w *web) suggest(unit mir.Unit, weight float32) {
	switch {
	case unit == w.hint:
		w.hintWeight += weight
	case weight > w.hintWeight:
		w.hint, w.hintWeight = unit, weight
	}
}

// tie is a definition and the use that shares its unit, as indexes in Func.Operands.
type tie struct {
	def, use   int32
	commutable bool
}

func (a *line) webOf(reg mir.VReg) *web { return &a.webs[a.values[reg].web] }

// coalescer needs live ranges. It joins into webs the values that are best kept in one place.
type coalescer struct {
	*liveness
	copies []uint64 // the edges that have arguments, as graph.Descending keys
	// absorbed lists the values whose webs have been merged into others.
	absorbed []mir.VReg
}

// buildWebs joins parameters with their arguments, hottest first, and then tied operands.
func (a *coalescer) buildWebs() {
	a.copies = a.copies[:0]
	f := a.f
	a.renewBudget()
	a.absorbed = a.absorbed[:0]
	for i := range a.blocks {
		if b := &a.blocks[i]; f.Blocks[b.id].Params.Len() > 0 {
			for _, p := range a.predsOf(b) {
				a.copies = append(a.copies, graph.Descending(p.weight, int32(p.edge)))
			}
		}
	}
	slices.Sort(a.copies)
	for _, key := range a.copies {
		c := a.preds[a.predOf[int32(key)]]
		args := f.List(f.Edges[c.edge].Args)
		for i, param := range f.List(f.Blocks[f.Edges[c.edge].To].Params) {
			arg := a.values[args[i]].same
			if p := &a.values[param]; p.last != 0 && a.values[arg].origin != arbitrary && !a.join(param, arg) {
				a.ranges[p.ranges.Start].benefit += c.weight
				if v := &a.values[arg]; v.origin < floating {
					a.rangeAt(v, a.blocks[c.from].end-1).benefit += c.weight
					if v.heir == 0 && v.class == p.class && 2*c.weight >= a.blockAt(v.def).weight {
						v.heir = param
					}
				}
			}
		}
	}
	for _, t := range a.ties {
		a.joinTie(t)
	}
	for _, reg := range a.absorbed {
		a.values[reg].web = a.leader(reg)
	}
}

func (a *coalescer) joinTie(t tie) {
	def, use := a.f.Operands[t.def].VReg(), &a.f.Operands[t.use]
	if use.Flags&mir.Undefined != 0 {
		return
	}
	first := a.original(use)
	if !t.commutable || !reads(&a.f.Operands[t.use+1]) {
		a.join(def, first)
		return
	}
	// Coalesce with the operand that is live across blocks, so that an accumulator stays in one unit.
	second := a.original(&a.f.Operands[t.use+1])
	x, y, result := a.leader(first), a.leader(second), a.leader(def)
	if y == result || x != result && a.webs[y].planned && !a.webs[x].planned {
		first, second = second, first
	}
	if !a.join(def, first) {
		a.join(def, second)
	}
}

func (a *coalescer) leader(reg mir.VReg) mir.VReg {
	for values := a.values; values[reg].web != reg; reg = values[reg].web {
		values[reg].web = values[values[reg].web].web
	}
	return reg
}

// join puts two values in one web if it can, and reports whether they are in one.
func (a *coalescer) join(x, y mir.VReg) bool {
	vx, vy := &a.values[x], &a.values[y]
	// After a second return from setjmp, a value may be read although its live range has ended.
	if vx.origin != stored || vy.origin != stored || vx.class != vy.class || a.f.Frame.ReturnsTwice {
		return false
	}
	if x, y = a.leader(x), a.leader(y); x == y {
		return true
	}
	a.needRange(x)
	a.needRange(y)
	if a.ranges[a.webs[y].first].start < a.ranges[a.webs[x].first].start {
		x, y = y, x
	}
	early, late := &a.webs[x], &a.webs[y]
	switch {
	case a.ranges[early.last].end <= a.ranges[late.first].start:
		a.ranges[early.last].next, early.last = late.first, late.last
	case a.budget > 0 && a.disjoint(early.first, late.first):
		a.interleave(early, late)
	default:
		return false
	}
	a.values[y].web, late.first, a.absorbed = x, 0, append(a.absorbed, y)
	early.planned, early.bytes = early.planned || late.planned, max(early.bytes, late.bytes)
	early.suggest(late.hint, late.hintWeight)
	return true
}

// linkCost is the budget that one step along a linked list uses. Looking at one position uses 1.
const linkCost = 8

func (a *coalescer) disjoint(i, j int32) bool {
	ranges, steps := a.ranges, 0
	x, y := &ranges[i], &ranges[j]
	for ; i != 0 && j != 0; steps++ {
		if x.end <= y.start {
			i = x.next
			x = &ranges[i]
		} else if y.end <= x.start {
			j = y.next
			y = &ranges[j]
		} else {
			break
		}
	}
	a.budget -= linkCost * steps
	return i == 0 || j == 0
}

// interleave merges the ranges of late into those of early, which starts first.
func (a *coalescer) interleave(early, late *web) {
	ranges := a.ranges
	for r, j := &ranges[early.first], late.first; j != 0; r = &ranges[r.next] {
		for start := ranges[j].start; r.next != 0 && ranges[r.next].start <= start; {
			r = &ranges[r.next]
		}
		r.next, j = j, r.next
	}
	if a.ranges[late.last].start > a.ranges[early.last].start {
		early.last = late.last
	}
}
