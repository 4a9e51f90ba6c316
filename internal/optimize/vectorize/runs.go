package vectorize

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// maxPending bounds the accesses that are sorted together, and maxDistance the instructions that one may move past.
	maxPending  = 64
	maxDistance = 256
)

// A reference is a load or a store, with its address as an offset from that of a family of others.
type reference struct {
	inst         *ir.Instruction
	family       int
	offset, size int64
}

// neighbours finds the accesses in a block that lie side by side, and says whether they can be brought together.
type neighbours struct {
	f        *edit.Function
	order    []int32 // by value ID: the place in its block. A new instruction shares that of the next old one.
	pending  []reference
	families []analysis.Address
	// disjoint, if set, says that two pointers are into different memories.
	disjoint func(x, y *ir.Value) bool
}

func (n *neighbours) number(block *ir.Block) {
	n.order = graph.Grown(n.order, max(n.f.Body.NumValues()-len(n.order), 0))
	n.order = n.order[:max(len(n.order), n.f.Body.NumValues())]
	place := int32(0)
	for inst := block.First(); inst != nil; inst = inst.Next() {
		n.order[inst.ID()], place = place, place+1
	}
}

// adopt gives a new instruction the place of another.
func (n *neighbours) adopt(inst, next *ir.Instruction) {
	n.order = append(n.order, make([]int32, max(inst.ID()+1-len(n.order), 0))...)
	n.order[inst.ID()] = n.order[next.ID()]
}

// distance returns how many bytes one access's address lies after another's, if that is constant.
func (n *neighbours) distance(from, to *ir.Instruction) (int64, bool) {
	x, y := analysis.Decompose(n.f.Layout, to.Pointer()), analysis.Decompose(n.f.Layout, from.Pointer())
	return fixedDistance(&x, &y)
}

func fixedDistance(x, y *analysis.Address) (int64, bool) {
	if x.Base != y.Base {
		return 0, false
	}
	difference, ok := x.Minus(y)
	return difference.Offset, ok && len(difference.Terms()) == 0
}

// eachRun visits the runs of two or more loads, or stores, of one size that lie side by side. visit returns how many,
// from the first, it is done with.
func (n *neighbours) eachRun(block *ir.Block, op ir.Opcode, admits func(*ir.Instruction) bool, visit func(run []reference) int) {
	n.pending = n.pending[:0]
	for inst := block.First(); inst != nil; inst = inst.Next() {
		if len(n.pending) == maxPending || inst == block.Last() || inst.IsCall() && len(n.pending) > 0 && !n.f.Continues(inst) {
			n.visitPending(visit)
		}
		if inst.Opcode() == op && analysis.IsPlainAccess(inst) && admits(inst) {
			n.pending = append(n.pending, reference{inst: inst})
		}
	}
}

func (n *neighbours) visitPending(visit func(run []reference) int) {
	rest := n.pending
	if n.pending, n.families = n.pending[:0], n.families[:0]; len(rest) < 2 {
		return
	}
	for i := range rest {
		r := &rest[i]
		address, same := analysis.Decompose(n.f.Layout, r.inst.Pointer()), false
		for r.family = 0; r.family < len(n.families); r.family++ {
			if r.offset, same = fixedDistance(&address, &n.families[r.family]); same {
				break
			}
		}
		if r.size = n.f.Layout.StoreSize(analysis.AccessedType(r.inst)); !same {
			n.families, r.offset = append(n.families, address), 0
		}
	}
	slices.SortStableFunc(rest, func(a, b reference) int { return cmp.Or(a.family-b.family, cmp.Compare(a.offset, b.offset)) })
	for len(rest) > 1 {
		length := 1
		for length < len(rest) && rest[length].family == rest[0].family && rest[length].size == rest[0].size &&
			rest[length].offset == rest[0].offset+int64(length)*rest[0].size {
			length++
		}
		if length > 1 {
			length = visit(rest[:length])
		}
		rest = rest[length:]
	}
}

// ends returns the first and the last of some instructions of the block.
func (n *neighbours) ends(insts []*ir.Instruction) (first, last *ir.Instruction) {
	first, last = insts[0], insts[0]
	for _, inst := range insts {
		if n.order[inst.ID()] < n.order[first.ID()] {
			first = inst
		} else if n.order[inst.ID()] > n.order[last.ID()] {
			last = inst
		}
	}
	return first, last
}

// canMeet reports whether some loads, or some stores, can all be made where the last of them is, or else the first.
func (n *neighbours) canMeet(group []*ir.Instruction, atLast bool) bool {
	first, last := n.ends(group)
	if n.order[last.ID()]-n.order[first.ID()] > maxDistance {
		return false
	}
	stores := first.Opcode() == ir.OpStore
	for other := first; other != last; other = other.Next() {
		if analysis.IsComputation(other.Opcode()) || slices.Contains(group, other) {
			continue
		}
		if (stores || !atLast) && !n.f.Continues(other) {
			return false
		}
		if does := n.f.Access(other); does == ir.AccessNone || !stores && does == ir.AccessRead {
			continue
		}
		for _, inst := range group {
			if before, after := n.order[inst.ID()] < n.order[other.ID()], n.order[inst.ID()] >= n.order[other.ID()]; atLast && !before || !atLast && !after ||
				n.disjoint != nil && analysis.IsPlainAccess(other) && n.disjoint(inst.Pointer(), other.Pointer()) {
				continue
			}
			location := n.f.Locate(inst)
			if does := n.f.Touches(other, &location); does&ir.AccessWrite != 0 || stores && does != ir.AccessNone {
				return false
			}
		}
	}
	return true
}
