package vector

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// shuffler makes one register out of the lanes of any number of others, with shuffles of at most two.
type shuffler struct {
	knowledge
	shuffles [16]recentShuffle    // a ring
	shuffled int                  // how many have been put in the ring
	spare    []*[maxLanes]laneRef // reusable lists of lanes, which would otherwise each be allocated on the heap
}

// sourcesOf appends the registers that refs name, in order of appearance.
func sourcesOf(sources []*ir.Value, refs []laneRef) []*ir.Value {
	for _, ref := range refs {
		if ref.reg != nil && !slices.Contains(sources, ref.reg) {
			sources = append(sources, ref.reg)
		}
	}
	return sources
}

// collect returns a register of type t with those lanes. It changes refs.
func (l *shuffler) collect(t *ir.Type, refs []laneRef) *ir.Value {
	if t.Elem() == ir.I1 {
		return l.collectPredicate(t, refs)
	}
	for i, ref := range refs {
		if small := l.widenedFrom(ref.reg); small != nil && ref.lane < small.Type().Len() {
			refs[i].reg = small
		}
	}
	mergeConstants(t, refs)
	var storage [maxLanes]*ir.Value
	sources := sourcesOf(storage[:0], refs)
	switch {
	case len(sources) == 0:
		return ir.Poison(t)
	case len(sources) == 2 && !l.permutes(t) && l.shuffleHalvesInPlace(t, refs, 2):
		return l.shuffleSources(t, sourcesOf(storage[:0], refs), refs)
	case len(sources) <= 2:
		return l.shuffleSources(t, sources, refs)
	case l.permutes(t):
		return l.combineInPlace(t, sources, refs)
	case len(sources) == 4 && l.shuffleHalvesInPlace(t, refs, 4):
		return l.shuffleSources(t, sourcesOf(storage[:0], refs), refs)
	case t.Bits() > l.segmentBits:
		l.alignHalves(t, refs)
	}
	return l.combine(t, refs)
}

// combineInPlace collects lanes from more than two registers, where any shuffle of two is cheap. Each half of the
// sources puts its lanes in their places. Narrow sources that fill one half of the result are joined at that size.
func (l *shuffler) combineInPlace(t *ir.Type, sources []*ir.Value, refs []laneRef) *ir.Value {
	own := l.borrowRefs()
	defer l.releaseRefs(own)
	if n := t.Len() / 2; t.Bits() > l.segmentBits && !slices.ContainsFunc(sources, func(v *ir.Value) bool { return v.Type().Len() > n }) &&
		!sharesSource(refs[:n], refs[n:]) {
		for _, part := range [...][]laneRef{refs[:n], refs[n:]} {
			half := l.collect(halfOf(t), own[:copy(own[:], part)])
			for i := range part {
				part[i] = laneRef{half, i}
			}
		}
		var storage [maxLanes]*ir.Value
		return l.shuffleSources(t, sourcesOf(storage[:0], refs), refs)
	}
	for _, side := range [...][]*ir.Value{sources[:(len(sources)+1)/2], sources[(len(sources)+1)/2:]} {
		if len(side) == 1 {
			continue
		}
		for i, ref := range refs {
			if own[i] = ref; !slices.Contains(side, ref.reg) {
				own[i] = laneRef{}
			}
		}
		part := l.collect(t, own[:len(refs)])
		for i, ref := range refs {
			if slices.Contains(side, ref.reg) {
				refs[i] = laneRef{part, i}
			}
		}
	}
	return l.collect(t, refs)
}

func sharesSource(x, y []laneRef) bool {
	return slices.ContainsFunc(x, func(a laneRef) bool {
		return a.reg != nil && slices.ContainsFunc(y, func(b laneRef) bool { return a.reg == b.reg })
	})
}

// widenedFrom returns the narrower register that is the defined part of reg, or nil.
func (l *shuffler) widenedFrom(reg *ir.Value) *ir.Value {
	if reg == nil || reg.AsInstruction() == nil || reg.AsInstruction().Opcode() != ir.OpShuffleVector {
		return nil
	}
	inst := reg.AsInstruction()
	small, mask := inst.Operand(0), inst.Mask()
	if !l.isRegister(small.Type()) || len(mask) < 2*small.Type().Len() {
		return nil
	}
	for i, from := range mask {
		if from >= 0 && (int(from) != i || i >= small.Type().Len()) {
			return nil
		}
	}
	return small
}

// mergeConstants makes all the constant lanes come from their own places in one constant.
func mergeConstants(t *ir.Type, refs []laneRef) {
	var known [maxLanes]uint64
	first := -1
	for i, ref := range refs {
		switch {
		case ref.reg == nil || !ref.reg.IsConstant():
		case ref.reg.IsUndefOrPoison() || ref.reg.Kind() == ir.KindAggregate && ref.reg.AsConstant().Operand(ref.lane).IsUndefOrPoison():
			refs[i].reg = nil
		default:
			if known[i] = laneBits(ref.reg, ref.lane); first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return
	}
	isConstant := func(i int) bool { return refs[i].reg != nil && refs[i].reg.IsConstant() }
	merged := constantVector(t, func(i int) uint64 {
		if isConstant(i) {
			return known[i]
		}
		return known[first]
	})
	for i := range refs {
		if isConstant(i) {
			refs[i] = laneRef{merged, i}
		}
	}
}

// shuffleHalvesInPlace reports whether each half of a result mixes count registers of two segments, and reads the same
// half of each. If so it makes the halves where their lanes are, with shuffles that treat both halves alike, and
// leaves refs to move them. The results of an interleaving then share that work.
func (l *shuffler) shuffleHalvesInPlace(t *ir.Type, refs []laneRef, count int) bool {
	n := t.Len() / 2
	if t.Bits() != 2*l.segmentBits {
		return false
	}
	var from [2]int
	for half := range from {
		var storage [maxLanes]*ir.Value
		part := refs[half*n:][:n]
		if len(sourcesOf(storage[:0], part)) != count {
			return false
		}
		from[half] = part[slices.IndexFunc(part, func(ref laneRef) bool { return ref.reg != nil })].lane / n
		if slices.ContainsFunc(part, func(ref laneRef) bool {
			return ref.reg != nil && (ref.reg.Type() != t || ref.reg.IsConstant() || ref.lane/n != from[half])
		}) {
			return false
		}
	}
	if from == [2]int{0, 1} {
		return false
	}
	for half := range from {
		part := refs[half*n:][:n]
		mixed := l.permute(t, func(i int) laneRef { return laneRef{part[i%n].reg, i/n*n + part[i%n].lane%n} })
		for i := range part {
			part[i] = laneRef{mixed, from[half]*n + i}
		}
	}
	return true
}

// alignHalves puts the halves of registers that the two halves of a result need side by side, so
// that no lane crosses the middle afterwards. The shuffles of an interleaved access share this work.
func (l *shuffler) alignHalves(t *ir.Type, refs []laneRef) {
	n := t.Len() / 2
	storage := l.borrowRefs()
	defer l.releaseRefs(storage)
	needed := [2][]laneRef{storage[:0], storage[n:n]}
	var slots [maxLanes]int
	for i, ref := range refs {
		if list, start := &needed[i/n], (laneRef{ref.reg, ref.lane / n * n}); ref.reg != nil {
			if slots[i] = slices.Index(*list, start); slots[i] < 0 {
				slots[i], *list = len(*list), append(*list, start)
			}
		}
	}
	for slot := range max(len(needed[0]), len(needed[1])) {
		pair := l.permute(t, func(i int) laneRef {
			if list := needed[i/n]; slot < len(list) {
				return laneRef{list[slot].reg, list[slot].lane + i%n}
			}
			return laneRef{}
		})
		for i, ref := range refs {
			if ref.reg != nil && slots[i] == slot {
				refs[i] = laneRef{pair, i/n*n + ref.lane%n}
			}
		}
	}
}

// combine collects lanes from any number of registers, two at a time.
func (l *shuffler) combine(t *ir.Type, refs []laneRef) *ir.Value {
	var storage [maxLanes]*ir.Value
	sources := sourcesOf(storage[:0], refs)
	if len(sources) <= 2 {
		return l.collect(t, refs)
	}
	if len(sources) == 3 && t.Elem().Bits() <= 16 && l.target.ShufflesBytes {
		merged, zero := ir.Zero(lanesOf(t, t.Elem().Bits())), ir.Zero(t)
		for _, source := range sources {
			own := l.permute(t, func(i int) laneRef {
				if refs[i].reg == source {
					return refs[i]
				}
				return laneRef{zero, 0}
			})
			merged = l.Or(l.recast(own, merged.Type()), merged)
		}
		return l.recast(merged, t)
	}
	// With an even count, each side is packed tightly, which makes an interleaving a tree of two-register interleavings.
	group := l.segmentBits / t.Elem().Bits()
	own := l.borrowRefs()
	defer l.releaseRefs(own)
	for _, side := range [][]*ir.Value{sources[:(len(sources)+1)/2], sources[(len(sources)+1)/2:]} {
		clear(own[:len(refs)])
		var places [maxLanes]int
		next := 0
		for i, ref := range refs {
			if places[i] = -1; i%group == 0 || len(sources)%2 != 0 {
				next = i
			}
			if slices.Contains(side, ref.reg) {
				own[next], places[i] = ref, next
				next++
			}
		}
		if len(side) == 1 {
			continue
		}
		if len(sources) == 4 {
			completeInterleaving(own[:len(refs)], places[:len(refs)], group)
		}
		part := l.combine(t, own[:len(refs)])
		for i := range refs {
			if places[i] >= 0 {
				refs[i] = laneRef{part, places[i]}
			}
		}
	}
	return l.collect(t, refs)
}

// completeInterleaving looks at lanes of which the first half of each group is filled. If those interleave a quarter of
// a group from each of two registers, it interleaves the whole half that has that quarter, and corrects the places.
// That is one instruction, and the result that needs the other quarter can share it.
func completeInterleaving(lanes []laneRef, places []int, group int) {
	pair, quarter := [2]*ir.Value{lanes[0].reg, lanes[1].reg}, group/4
	start := lanes[0].lane
	if quarter == 0 || start%quarter != 0 || start >= group {
		return
	}
	interleaved := func(start, i int) laneRef { return laneRef{pair[i%2], i/group*group + start + i%group/2} }
	for i, ref := range lanes {
		if filled := i%group < group/2; filled && ref != interleaved(start, i) || !filled && ref.reg != nil {
			return
		}
	}
	skipped := start % (2 * quarter)
	for i := range lanes {
		if lanes[i] = interleaved(start-skipped, i); places[i] >= 0 {
			places[i] += 2 * skipped
		}
	}
}

// shuffleSources collects lanes from one register or two.
func (l *shuffler) shuffleSources(t *ir.Type, sources []*ir.Value, refs []laneRef) *ir.Value {
	var storage [maxLanes]int32
	mask := storage[:len(refs)]
	x, y := sources[0], sources[len(sources)-1]
	width := max(x.Type().Len(), y.Type().Len())
	for i, ref := range refs {
		switch mask[i] = int32(ref.lane); {
		case ref.reg == nil:
			mask[i] = -1
		case ref.reg != x:
			mask[i] += int32(width)
		}
	}
	if x == y {
		if whole := wholeSource(t, x, mask); whole != nil {
			return whole
		}
		return l.shuffle(x, ir.Poison(x.Type()), mask)
	}
	return l.shuffle(l.lowPart(x, width), l.lowPart(y, width), mask)
}

// wholeSource returns a value that already has the lanes that mask takes from x, or nil.
func wholeSource(t *ir.Type, x *ir.Value, mask []int32) *ir.Value {
	holds := func(lane func(int32) int32, offset int) bool {
		for i, m := range mask {
			if m >= 0 && lane(m) >= 0 && int(lane(m)) != offset+i {
				return false
			}
		}
		return true
	}
	if x.Type() == t && holds(func(m int32) int32 { return m }, 0) {
		return x
	}
	if inst := x.AsInstruction(); inst != nil && inst.Opcode() == ir.OpShuffleVector && inst.Operand(0).Type() == t {
		for i := range 2 {
			if holds(func(m int32) int32 { return inst.Mask()[m] }, i*t.Len()) {
				return inst.Operand(i)
			}
		}
	}
	return nil
}

// lowPart returns a vector of n lanes that starts as reg does.
func (l *shuffler) lowPart(reg *ir.Value, n int) *ir.Value {
	have := reg.Type().Len()
	if have == n {
		return reg
	}
	var refs [maxLanes]laneRef
	for i := range min(n, have) {
		refs[i] = laneRef{reg, i}
	}
	return l.collect(ir.VectorType(n, reg.Type().Elem()), refs[:n])
}

// A recentShuffle may serve again for a later instruction in its block.
type recentShuffle struct{ shuffle, madeFor *ir.Instruction }

func (l *shuffler) shuffle(x, y *ir.Value, mask []int32) *ir.Value {
	for _, recent := range l.shuffles[:min(l.shuffled, len(l.shuffles))] {
		// What an earlier rewrite emitted may still lie ahead of another instruction that it emitted.
		if old := recent.shuffle; old.Block() == l.B.Block() && (recent.madeFor == l.Current || l.Current.ID() < l.FirstNew) &&
			old.Operand(0) == x && ir.SameValue(old.Operand(1), y) && slices.Equal(old.Mask(), mask) {
			return &old.Value
		}
	}
	v := l.Settle(l.B.ShuffleVector(x, y, mask))
	if l.Current != nil {
		l.shuffles[l.shuffled%len(l.shuffles)] = recentShuffle{v.AsInstruction(), l.Current}
		l.shuffled++
	}
	return v
}

// borrowRefs returns a list of lanes, which has not been cleared.
func (l *shuffler) borrowRefs() *[maxLanes]laneRef {
	if len(l.spare) == 0 {
		return new([maxLanes]laneRef)
	}
	refs := l.spare[len(l.spare)-1]
	l.spare = l.spare[:len(l.spare)-1]
	return refs
}

func (l *shuffler) releaseRefs(refs *[maxLanes]laneRef) { l.spare = append(l.spare, refs) }

// pick collects n lanes into registers of type t.
func (l *shuffler) pick(t *ir.Type, n int, source func(i int) laneRef) laneSet {
	regs := l.Values((n + t.Len() - 1) / t.Len())
	refs := l.borrowRefs()
	defer l.releaseRefs(refs)
	for r := range regs {
		clear(refs[:t.Len()])
		for i := range min(t.Len(), n-r*t.Len()) {
			refs[i] = source(r*t.Len() + i)
		}
		regs[r] = l.collect(t, refs[:t.Len()])
	}
	return wholeRegisters(regs, n)
}

// permute returns one register of type t, lane by lane.
func (l *shuffler) permute(t *ir.Type, source func(i int) laneRef) *ir.Value {
	return l.pick(t, t.Len(), source).regs[0]
}

// recast returns the bits of a register as another type.
func (l *shuffler) recast(reg *ir.Value, t *ir.Type) *ir.Value {
	if inst := reg.AsInstruction(); inst != nil && inst.Opcode() == ir.OpBitCast && inst.ID() >= l.FirstNew && l.State(reg).Settled {
		reg = inst.Operand(0)
	}
	switch {
	case reg.Type() == t:
		return reg
	case reg.IsUndefOrPoison():
		return ir.Poison(t)
	case reg.IsZero():
		return ir.Zero(t)
	case reg.IsConstant():
		return ir.ConstData(t, laneBytes(reg.Type(), func(i int) uint64 { return laneBits(reg, i) }))
	}
	return l.Settle(l.B.BitCast(reg, t))
}

// as returns the bits of a register as integers of that width.
func (l *shuffler) as(reg *ir.Value, width int) *ir.Value {
	return l.recast(reg, lanesOf(reg.Type(), width))
}
