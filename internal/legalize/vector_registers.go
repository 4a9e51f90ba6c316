package legalize

import (
	"encoding/binary"
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// This file moves lanes between registers. All that it emits has a type that the selector holds, so
// its results can be taken apart again within one rewrite.

// A laneSet is n lanes that lie per to a register, from each register's first lane on.
type laneSet struct {
	regs   []*ir.Value
	per, n int
}

// A laneRef is one lane of a register. With no register, it is poison.
type laneRef struct {
	reg  *ir.Value
	lane int
}

func (s laneSet) elem() *ir.Type { return s.regs[0].Type().Elem() }

func (s laneSet) ref(i int) laneRef {
	if i < 0 || i >= s.n {
		return laneRef{}
	}
	return laneRef{s.regs[i/s.per], i % s.per}
}

func wholeRegisters(regs []*ir.Value, n int) laneSet { return laneSet{regs, regs[0].Type().Len(), n} }

// split returns the pieces of a packed or scattered vector, legal or not.
func (l *Legalizer) split(v *ir.Value) []*ir.Value {
	v = l.resolve(v)
	t := v.Type()
	switch {
	case l.isRegister(t):
		return l.copyOf([]*ir.Value{v})
	case v.IsConstant() || !l.isExtra(t):
		return l.pieces(v)
	}
	if f := l.facts(v); f.splitFor != nil && f.splitFor == l.current && f.splitIn == l.b.Block() {
		return l.state(v).pieces
	}
	types := l.pieceTypes(t)
	pieces := l.values(len(types))
	l.state(v).pieces, l.facts(v).splitFor, l.facts(v).splitIn = pieces, l.current, l.b.Block()
	if l.formOf(t) == scattered && l.selectsVector(byOpcode(ir.OpExtractElement), t.Elem(), t) {
		for i := range pieces {
			pieces[i] = l.b.ExtractElement(v, l.index(i))
		}
		return pieces
	}
	slot := l.slot(t)
	l.b.Store(v, slot)
	for i, piece := range types {
		pieces[i] = l.b.Load(piece, l.b.PtrAdd(slot, int64(i*piece.Bits()/8)))
	}
	return pieces
}

// assemble is the inverse of split.
func (l *Legalizer) assemble(t *ir.Type, pieces []*ir.Value) *ir.Value {
	switch {
	case l.isRegister(t):
		return pieces[0]
	case !l.isExtra(t):
		return l.compose(t, pieces...)
	case l.formOf(t) == scattered && l.selectsVector(byOpcode(ir.OpInsertElement), t, t):
		whole := ir.Poison(t)
		for i, piece := range pieces {
			whole = l.b.InsertElement(whole, piece, l.index(i))
		}
		return whole
	}
	slot := l.slot(t)
	for i, piece := range pieces {
		l.b.Store(piece, l.b.PtrAdd(slot, int64(i*piece.Type().Bits()/8)))
	}
	return l.b.Load(t, slot)
}

func (l *Legalizer) index(i int) *ir.Value { return l.b.Int(ir.I64, int64(i)) }

func (l *Legalizer) lanesIn(v *ir.Value) laneSet { return wholeRegisters(l.split(v), v.Type().Len()) }

// regroup returns the same lanes in whole registers of type t.
func (l *Legalizer) regroup(s laneSet, t *ir.Type) laneSet {
	if s.regs[0].Type() == t && (s.per == t.Len() || s.per >= s.n) {
		return wholeRegisters(s.regs[:(s.n+t.Len()-1)/t.Len()], s.n)
	}
	return l.pick(t, s.n, s.ref)
}

// vectorOf returns the packed vector that has those lanes.
func (l *Legalizer) vectorOf(s laneSet) *ir.Value {
	return l.assemble(ir.VectorType(s.n, s.elem()), l.regroup(s, l.registerOf(s.n, s.elem())).regs)
}

// pick gathers n lanes into registers of type t.
func (l *Legalizer) pick(t *ir.Type, n int, source func(i int) laneRef) laneSet {
	regs := l.values((n + t.Len() - 1) / t.Len())
	for r := range regs {
		var refs [maxLanes]laneRef
		for i := range min(t.Len(), n-r*t.Len()) {
			refs[i] = source(r*t.Len() + i)
		}
		regs[r] = l.gather(t, refs[:t.Len()])
	}
	return wholeRegisters(regs, n)
}

// permute returns one register of type t, lane by lane.
func (l *Legalizer) permute(t *ir.Type, source func(i int) laneRef) *ir.Value {
	return l.pick(t, t.Len(), source).regs[0]
}

// eachRegister computes a vector of type t register by register. The vector operands must have as
// many registers as it.
func (l *Legalizer) eachRegister(t *ir.Type, operands []*ir.Value, compute func([]*ir.Value) *ir.Value) *ir.Value {
	var pieces [4][]*ir.Value
	for i, operand := range operands {
		if operand.Type().IsVector() {
			pieces[i] = l.split(operand)
		}
	}
	results, current := l.values(len(pieces[0])), l.copyOf(operands)
	for r := range results {
		for i := range current {
			if pieces[i] != nil {
				current[i] = pieces[i][r]
			}
		}
		results[r] = compute(current)
	}
	return l.assemble(t, results)
}

// eachPair is eachRegister for two operands.
func (l *Legalizer) eachPair(t *ir.Type, x, y *ir.Value, compute func(x, y *ir.Value) *ir.Value) *ir.Value {
	return l.eachRegister(t, []*ir.Value{x, y}, func(r []*ir.Value) *ir.Value { return compute(r[0], r[1]) })
}

// mapLanes returns the lanes that compute makes of each register.
func (l *Legalizer) mapLanes(s laneSet, compute func(*ir.Value) *ir.Value) laneSet {
	regs := l.values(len(s.regs))
	for i, reg := range s.regs {
		regs[i] = compute(reg)
	}
	return laneSet{regs, s.per, s.n}
}

func halfOf(t *ir.Type) *ir.Type { return ir.VectorType(t.Len()/2, t.Elem()) }

// half returns the low or the high half of a large register.
func (l *Legalizer) half(reg *ir.Value, which int) *ir.Value {
	t := halfOf(reg.Type())
	return l.permute(t, func(i int) laneRef { return laneRef{reg, which*t.Len() + i} })
}

// halvedUnless emits an operation on registers, or on their halves if only those are selected.
func (l *Legalizer) halvedUnless(op operation, t *ir.Type, operands []*ir.Value, emit func(*ir.Type, []*ir.Value) *ir.Value) *ir.Value {
	if t.Bits() <= l.target.Vectors.MinBits || l.selectsVector(op, t, operands[0].Type()) {
		return emit(t, operands)
	}
	results, halves := l.values(2), l.copyOf(operands)
	for which := range results {
		for i, operand := range operands {
			if operand.Type().IsVector() {
				halves[i] = l.half(operand, which)
			}
		}
		results[which] = emit(halfOf(t), halves)
	}
	return l.permute(t, wholeRegisters(results, t.Len()).ref)
}

// packedCall calls an internal intrinsic on registers.
func (l *Legalizer) packedCall(id Internal, t *ir.Type, operands ...*ir.Value) *ir.Value {
	return l.halvedUnless(byInternal(id), t, l.copyOf(operands), func(t *ir.Type, operands []*ir.Value) *ir.Value {
		return l.internal(id, t, operands...)
	})
}

func (l *Legalizer) settle(v *ir.Value) *ir.Value {
	l.state(v).settled = true
	return v
}

// recast returns the bits of a register as another type.
func (l *Legalizer) recast(reg *ir.Value, t *ir.Type) *ir.Value {
	if inst := reg.AsInstruction(); inst != nil && inst.Opcode() == ir.OpBitCast && inst.ID() >= l.firstNew && l.state(reg).settled {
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
	return l.settle(l.b.BitCast(reg, t))
}

// as returns the bits of a register as integers of that width.
func (l *Legalizer) as(reg *ir.Value, width int) *ir.Value {
	return l.recast(reg, lanesOf(reg.Type(), width))
}

// laneBits returns the bits of one lane of a constant, whose elements fit a word. Undefined lanes are zero.
func laneBits(v *ir.Value, i int) uint64 {
	switch c := v.AsConstant(); v.Kind() {
	case ir.KindData:
		var word [8]byte
		size := widthOf(v) / 8
		copy(word[:], c.Data()[i*size:][:size])
		return binary.LittleEndian.Uint64(word[:])
	case ir.KindSplat:
		return scalarBits(c.Operand(0))
	case ir.KindAggregate:
		return scalarBits(c.Operand(i))
	}
	return 0
}

func scalarBits(v *ir.Value) uint64 {
	if v.Kind() == ir.KindInt || v.Kind() == ir.KindFloat {
		return v.AsConstant().Word(0)
	}
	return 0
}

func signedBits(x uint64, width int) int64 { return int64(x<<(wordBits-width)) >> (wordBits - width) }

// splatBits returns the bits in every lane of a constant, or in all that are defined.
func splatBits(v *ir.Value) (x uint64, ok bool) {
	if !v.IsConstant() || widthOf(v) > wordBits {
		return 0, false
	}
	if v.Kind() != ir.KindData && v.Kind() != ir.KindAggregate {
		return laneBits(v, 0), true
	}
	for i := range v.Type().Len() {
		if v.Kind() == ir.KindAggregate && v.AsConstant().Operand(i).Kind() == ir.KindPoison {
			continue
		}
		if ok && laneBits(v, i) != x {
			return 0, false
		}
		x, ok = laneBits(v, i), true
	}
	return x, ok
}

func isAllOnes(v *ir.Value) bool {
	x, ok := splatBits(v)
	return ok && signedBits(x, widthOf(v)) == -1
}

func laneBytes(t *ir.Type, lane func(i int) uint64) []byte {
	size := t.Elem().Bits() / 8
	data := make([]byte, 0, t.Len()*size+8)
	for i := range t.Len() {
		data = binary.LittleEndian.AppendUint64(data, lane(i))[:(i+1)*size]
	}
	return data
}

// constantVector returns the packed constant whose lanes have those bits.
func constantVector(t *ir.Type, lane func(i int) uint64) *ir.Value {
	data := laneBytes(t, lane)
	if !slices.ContainsFunc(data, func(b byte) bool { return b != 0 }) {
		return ir.Zero(t)
	}
	return ir.ConstData(t, data)
}

// vectorConstantPieces takes apart a constant of illegal vector type whose lanes are numbers.
func (l *Legalizer) vectorConstantPieces(c *ir.Constant) []*ir.Value {
	v, n, form := &c.Value, c.Type().Len(), l.formOf(c.Type())
	types := l.pieceTypes(c.Type())
	pieces := l.values(len(types))
	splat, isSplat := splatBits(v)
	for p, t := range types {
		switch {
		case v.IsUndefOrPoison() && c.Type().Elem() != ir.I1:
			pieces[p] = ir.Poison(t)
		case form == scattered:
			pieces[p] = c.Element(p)
		case c.Type().Elem() == ir.I1:
			pieces[p] = l.maskAt(v, t.Elem().Bits())
		case isSplat:
			pieces[p] = constantVector(t, func(int) uint64 { return splat })
		default:
			pieces[p] = constantVector(t, func(i int) uint64 { return laneBits(v, min(p*t.Len()+i, n-1)) })
		}
	}
	return pieces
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

// gather returns a register of type t with those lanes. It changes refs.
func (l *Legalizer) gather(t *ir.Type, refs []laneRef) *ir.Value {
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
	case len(sources) == 2 && l.shuffleHalvesInPlace(t, refs):
		return l.shuffleSources(t, sourcesOf(storage[:0], refs), refs)
	case len(sources) <= 2:
		return l.shuffleSources(t, sources, refs)
	case t.Bits() > l.target.Vectors.MinBits:
		l.alignHalves(t, refs)
	}
	return l.combine(t, refs)
}

// widenedFrom returns the small register that is the defined half of reg, or nil.
func (l *Legalizer) widenedFrom(reg *ir.Value) *ir.Value {
	if reg == nil || reg.AsInstruction() == nil || reg.AsInstruction().Opcode() != ir.OpShuffleVector {
		return nil
	}
	inst := reg.AsInstruction()
	small, mask := inst.Operand(0), inst.Mask()
	if !l.isRegister(small.Type()) || len(mask) != 2*small.Type().Len() {
		return nil
	}
	for i, from := range mask {
		if from >= 0 && (int(from) != i || i >= len(mask)/2) {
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

// shuffleHalvesInPlace reports whether each half of a result mixes two large registers, and reads the same
// half of both. If so it makes the halves where their lanes are, with shuffles that treat both halves alike, and
// leaves refs to move them. The two results of an interleaving then share that work.
func (l *Legalizer) shuffleHalvesInPlace(t *ir.Type, refs []laneRef) bool {
	n := t.Len() / 2
	if t.Bits() <= l.target.Vectors.MinBits {
		return false
	}
	var from [2]int
	for half := range from {
		var storage [maxLanes]*ir.Value
		part := refs[half*n:][:n]
		if len(sourcesOf(storage[:0], part)) != 2 {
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
func (l *Legalizer) alignHalves(t *ir.Type, refs []laneRef) {
	n := t.Len() / 2
	var needed [2][]laneRef
	var storage [2][maxLanes]laneRef
	var slots [maxLanes]int
	needed[0], needed[1] = storage[0][:0], storage[1][:0]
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

// combine gathers from any number of registers, two at a time.
func (l *Legalizer) combine(t *ir.Type, refs []laneRef) *ir.Value {
	var storage [maxLanes]*ir.Value
	sources := sourcesOf(storage[:0], refs)
	if len(sources) <= 2 {
		return l.gather(t, refs)
	}
	if len(sources) == 3 && t.Elem().Bits() <= 16 && l.target.Vectors.ShufflesBytes {
		merged, zero := ir.Zero(lanesOf(t, t.Elem().Bits())), ir.Zero(t)
		for _, source := range sources {
			own := l.permute(t, func(i int) laneRef {
				if refs[i].reg == source {
					return refs[i]
				}
				return laneRef{zero, 0}
			})
			merged = l.or(l.recast(own, merged.Type()), merged)
		}
		return l.recast(merged, t)
	}
	// With an even count, each side is packed tightly, which makes an interleaving a tree of unpackings.
	group := l.target.Vectors.MinBits / t.Elem().Bits()
	for _, side := range [][]*ir.Value{sources[:(len(sources)+1)/2], sources[(len(sources)+1)/2:]} {
		var own [maxLanes]laneRef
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
		part := l.combine(t, own[:len(refs)])
		for i := range refs {
			if places[i] >= 0 {
				refs[i] = laneRef{part, places[i]}
			}
		}
	}
	return l.gather(t, refs)
}

// shuffleSources gathers from one register or two.
func (l *Legalizer) shuffleSources(t *ir.Type, sources []*ir.Value, refs []laneRef) *ir.Value {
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
func (l *Legalizer) lowPart(reg *ir.Value, n int) *ir.Value {
	have := reg.Type().Len()
	if have == n {
		return reg
	}
	var refs [maxLanes]laneRef
	for i := range min(n, have) {
		refs[i] = laneRef{reg, i}
	}
	return l.gather(ir.VectorType(n, reg.Type().Elem()), refs[:n])
}

// A recentShuffle may serve again for a later instruction in its block.
type recentShuffle struct{ shuffle, madeFor *ir.Instruction }

func (l *Legalizer) shuffle(x, y *ir.Value, mask []int32) *ir.Value {
	s := &l.vectors
	for _, recent := range s.shuffles[:min(s.shuffled, len(s.shuffles))] {
		// What an earlier rewrite emitted may still lie ahead of another instruction that it emitted.
		if old := recent.shuffle; old.Block() == l.b.Block() && (recent.madeFor == l.current || l.current.ID() < l.firstNew) &&
			old.Operand(0) == x && ir.SameValue(old.Operand(1), y) && slices.Equal(old.Mask(), mask) {
			return &old.Value
		}
	}
	v := l.settle(l.b.ShuffleVector(x, y, mask))
	if l.current != nil {
		s.shuffles[s.shuffled%len(s.shuffles)] = recentShuffle{v.AsInstruction(), l.current}
		s.shuffled++
	}
	return v
}
