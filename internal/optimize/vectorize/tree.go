package vectorize

// This file grows a tree of bundles from a seed, makes its vector code, and keeps that if it is cheaper. Each vector load
// stands where the last or the first of its scalars does, and all else just before the root. So no computation has to be rescheduled,
// and a scalar that something else still needs can simply stay.

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/ir"
)

const (
	maxTreeDepth = 20
	maxBundles   = 96
	// extractCycles is for taking out any lane but a first float, and constantCycles for fetching a vector of constants.
	extractCycles  = 0.75
	constantCycles = 0.4
)

type bundleKind uint8

const (
	gathered    bundleKind = iota // put together lane by lane
	computed                      // one operation on other bundles
	alternating                   // two operations, of which each lane takes one
	loaded                        // read from neighbouring addresses
	loadedEarly                   // the same, where the first is read, since a store comes between them
	extracted                     // lanes of a vector that exists
	accumulated                   // the phis of a loop
	shuffled                      // lanes of another bundle
)

// A bundle is scalars that become the lanes of one vector.
type bundle struct {
	kind     bundleKind
	scalars  []*ir.Value
	operands [3]int
	vector   *ir.Value
}

func (b *bundle) isLoaded() bool { return b.kind == loaded || b.kind == loadedEarly }

type tree struct {
	bundles []bundle
	lists   []*ir.Value
	group   []*ir.Instruction
	mask    []int32
	// made has the new instructions, each after its operands, and firstMade is the ID of the first.
	made      []*ir.Instruction
	firstMade int
	members   []member
}

// A member is a scalar of the tree that a lane can stand for.
type member struct {
	inst         *ir.Instruction
	bundle, lane int
	dies         bool
}

func (t *tree) reset() { t.bundles, t.lists = t.bundles[:0], t.lists[:0] }

func (t *tree) newList(n int) []*ir.Value {
	t.lists = append(t.lists, make([]*ir.Value, n)...)
	return t.lists[len(t.lists)-n:]
}

func isConstantList(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(x *ir.Value) bool { return !isNumber(x) })
}

func isNumber(x *ir.Value) bool {
	return x.Kind() == ir.KindInt || x.Kind() == ir.KindFloat || x.Kind() == ir.KindNull
}

func isSplat(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(x *ir.Value) bool { return x != values[0] })
}

// grow returns the index of the bundle for some scalars.
func (s *Straight) grow(values []*ir.Value, depth int) int {
	for i := range s.bundles {
		if slices.Equal(s.bundles[i].scalars, values) {
			return i
		}
	}
	index := len(s.bundles)
	if s.bundles = append(s.bundles, bundle{scalars: values}); depth < maxTreeDepth && index < maxBundles && !isSplat(values) {
		kind, operands := s.match(values, depth)
		s.bundles[index].kind, s.bundles[index].operands = kind, operands
	}
	return index
}

// counterpart returns the operation that may share a bundle with op.
func counterpart(op ir.Opcode) ir.Opcode {
	switch op {
	case ir.OpAdd, ir.OpFAdd:
		return op + 1
	case ir.OpSub, ir.OpFSub:
		return op - 1
	}
	return op
}

func (s *Straight) match(values []*ir.Value, depth int) (kind bundleKind, operands [3]int) {
	first := values[0].AsInstruction()
	kind = computed
	for _, x := range values {
		inst := x.AsInstruction()
		switch {
		case inst == nil || inst.Block() != s.block && inst.Opcode() != ir.OpExtractElement || !isLane(inst.Type()):
			return gathered, operands
		case inst.Opcode() != first.Opcode() && inst.Opcode() == counterpart(first.Opcode()):
			kind = alternating
		case inst.Opcode() != first.Opcode() || inst.Predicate() != first.Predicate() && !inst.IsCall() || inst.Intrinsic() != first.Intrinsic() ||
			inst.NumOperands() == 0 || inst.Operand(0).Type() != first.Operand(0).Type():
			return gathered, operands
		}
	}
	op, count := first.Opcode(), first.NumOperands()
	if op == ir.OpExtractElement {
		return s.matchExtracts(values), operands
	}
	if source := s.findShuffled(values, depth); source >= 0 {
		return shuffled, [3]int{source}
	}
	switch {
	case op == ir.OpLoad:
		return s.matchLoads(values, depth)
	case op == ir.OpCall && isLaneWise(first.Intrinsic()) && first.Type() != ir.I1:
		if count--; first.Arg(count-1).Type() == ir.I1 {
			count--
		}
	case !op.IsBinary() && !op.IsCast() && op != ir.OpFNeg && op != ir.OpICmp && op != ir.OpFCmp && op != ir.OpSelect || !isLane(first.Operand(0).Type()):
		return gathered, operands
	}
	var lists [3][]*ir.Value
	for i := range count {
		lists[i] = s.newList(len(values))
		for lane, x := range values {
			lists[i][lane] = x.AsInstruction().Operand(i)
		}
	}
	for lane := 1; lane < len(values); lane++ {
		if inst := values[lane].AsInstruction(); inst.Opcode().IsCommutative() || inst.Intrinsic() == ir.IntrinsicFMulAdd || reductionOfIntrinsic(inst.Intrinsic()) != ir.NotIntrinsic {
			x, y := lists[0], lists[1]
			if s.likeness(x[lane-1], y[lane], 2)+s.likeness(y[lane-1], x[lane], 2) > s.likeness(x[lane-1], x[lane], 2)+s.likeness(y[lane-1], y[lane], 2) {
				x[lane], y[lane] = y[lane], x[lane]
			}
		}
	}
	for i := range count {
		operands[i] = s.grow(lists[i], depth+1)
	}
	return kind, operands
}

// likeness scores how well two values would do as neighbouring lanes.
func (s *Straight) likeness(x, y *ir.Value, depth int) int {
	a, b := x.AsInstruction(), y.AsInstruction()
	switch {
	case x == y:
		return 3
	case a == nil || b == nil || a.Opcode() != b.Opcode():
		if x.IsConstant() && y.IsConstant() {
			return 2
		}
		return 0
	case a.Opcode() == ir.OpLoad:
		if distance, ok := s.distance(a, b); ok && max(distance, -distance) == s.f.Layout.StoreSize(a.Type()) {
			return 4
		}
		return 1
	}
	score := 2
	for i := 0; depth > 0 && i < min(a.NumOperands(), b.NumOperands(), 2); i++ {
		score += s.likeness(a.Operand(i), b.Operand(i), depth-1)
	}
	return score
}

func (s *Straight) matchExtracts(values []*ir.Value) bundleKind {
	source := values[0].AsInstruction().Operand(0)
	for _, x := range values {
		lane, ok := x.AsInstruction().Operand(1).UintValue()
		if !ok || x.AsInstruction().Operand(0) != source || source.Type().Kind() != ir.TypeVector || lane >= uint64(source.Type().Len()) {
			return gathered
		}
	}
	return extracted
}

// findShuffled returns a bundle that has all the values in another order, or once each where they repeat, or -1.
func (s *Straight) findShuffled(values []*ir.Value, depth int) int {
	for i := range s.bundles {
		if b := &s.bundles[i]; b.kind != gathered && !slices.ContainsFunc(values, func(x *ir.Value) bool { return !slices.Contains(b.scalars, x) }) {
			return i
		}
	}
	distinct := s.newList(len(values))[:0]
	for _, x := range values {
		if !slices.Contains(distinct, x) {
			distinct = append(distinct, x)
		}
	}
	if len(distinct) == len(values) {
		return -1
	}
	return s.grow(distinct, depth+1)
}

func (s *Straight) matchLoads(values []*ir.Value, depth int) (kind bundleKind, operands [3]int) {
	first := values[0].AsInstruction()
	size, lowest := s.f.Layout.StoreSize(first.Type()), int64(0)
	var offsets [maxReduced]int64
	for i, x := range values {
		offset, ok := s.distance(first, x.AsInstruction())
		if !ok || !analysis.IsPlainAccess(x.AsInstruction()) || first.Type() == ir.I1 || offset%size != 0 {
			return gathered, operands
		}
		offsets[i], lowest = offset, min(lowest, offset)
	}
	sorted := s.newList(len(values))
	for i, x := range values {
		lane := uint64(offsets[i]-lowest) / uint64(size)
		if lane >= uint64(len(values)) || sorted[lane] != nil {
			return gathered, operands
		}
		sorted[lane] = x
	}
	loads := s.instructionsOf(sorted)
	if earliest, _ := s.ends(loads); s.canMeet(loads, true) {
		kind = loaded
	} else if earliest == loads[0] && s.canMeet(loads, false) {
		kind = loadedEarly
	}
	if kind != gathered && !slices.Equal(sorted, values) {
		return shuffled, [3]int{s.grow(sorted, depth)}
	}
	return kind, operands
}

// instructionsOf returns a list that is valid until the next call.
func (t *tree) instructionsOf(values []*ir.Value) []*ir.Instruction {
	t.group = t.group[:0]
	for _, x := range values {
		t.group = append(t.group, x.AsInstruction())
	}
	return t.group
}

// emitTree makes the tree's loads, and leaves the builder before the root for the rest.
func (s *Straight) emitTree(root *ir.Instruction) {
	s.made, s.firstMade = s.made[:0], s.f.Body.NumValues()
	for i := range s.bundles {
		if b := &s.bundles[i]; b.isLoaded() {
			loads := s.instructionsOf(b.scalars)
			first, last := s.ends(loads)
			if b.kind == loadedEarly {
				last = first
			}
			s.f.B.SetInsertBefore(last)
			b.vector = s.f.B.AlignedLoad(ir.VectorType(len(loads), last.Type()), loads[0].Pointer(), loads[0].Align())
			shareTypeTag(b.vector.AsInstruction(), loads)
			s.adopt(b.vector.AsInstruction(), last)
			s.made = append(s.made, b.vector.AsInstruction())
		}
	}
	s.f.B.SetInsertBefore(root)
}

func (s *Straight) emit(index int) *ir.Value {
	b, build := &s.bundles[index], &s.f.B
	if b.vector != nil {
		return b.vector
	}
	switch b.kind {
	case gathered:
		b.vector = s.gather(b.scalars)
	case extracted:
		source := b.scalars[0].AsInstruction().Operand(0)
		b.vector = s.shuffle(source, ir.Poison(source.Type()), b.scalars, func(_ int, x *ir.Value) int {
			lane, _ := x.AsInstruction().Operand(1).UintValue()
			return int(lane)
		})
	case shuffled:
		source, lanes := s.emit(b.operands[0]), s.bundles[b.operands[0]].scalars
		b.vector = s.shuffle(source, ir.Poison(source.Type()), b.scalars, func(_ int, x *ir.Value) int { return slices.Index(lanes, x) })
	default:
		first, flags := b.scalars[0].AsInstruction(), ^ir.Flags(0)
		for _, x := range b.scalars {
			flags &= x.AsInstruction().Flags()
		}
		var storage [3]*ir.Value
		operands := storage[:0]
		for i, x := range first.Operands() {
			if !first.IsCall() || i < first.NumArgs() && x.Type() != ir.I1 {
				operands = append(operands, s.emit(b.operands[i]))
			} else if i < first.NumArgs() {
				operands = append(operands, build.Int(ir.I1, 0)) // no operand gives poison
			}
		}
		t := ir.VectorType(len(b.scalars), first.Type())
		if b.vector = emitLike(s.f, first, first.Opcode(), flags, t, operands); b.kind == alternating {
			other := emitLike(s.f, first, counterpart(first.Opcode()), flags, t, operands)
			b.vector = s.shuffle(b.vector, other, b.scalars, func(lane int, x *ir.Value) int {
				if x.AsInstruction().Opcode() != first.Opcode() {
					return lane + t.Len()
				}
				return lane
			})
		}
	}
	return b.vector
}

func (s *Straight) shuffle(x, y *ir.Value, scalars []*ir.Value, source func(lane int, scalar *ir.Value) int) *ir.Value {
	s.mask = s.mask[:0]
	same := len(scalars) == x.Type().Len()
	for lane, scalar := range scalars {
		s.mask = append(s.mask, int32(source(lane, scalar)))
		same = same && s.mask[lane] == int32(lane)
	}
	if same {
		return x
	}
	return s.f.B.ShuffleVector(x, y, s.mask)
}

func (s *Straight) gather(scalars []*ir.Value) *ir.Value {
	b, t := &s.f.B, ir.VectorType(len(scalars), scalars[0].Type())
	if isSplat(scalars) && !isNumber(scalars[0]) {
		return b.Splat(t.Len(), scalars[0])
	}
	numbers, vector := s.newList(len(scalars)), ir.Poison(t)
	for i, x := range scalars {
		if numbers[i] = x; !isNumber(x) {
			numbers[i] = ir.Poison(t.Elem())
		}
	}
	if slices.ContainsFunc(scalars, isNumber) {
		if vector = ir.ConstAggregate(t, numbers...); vector.IsZero() {
			return ir.Zero(t)
		}
	}
	for i, x := range scalars {
		if !isNumber(x) {
			vector = b.InsertElement(vector, x, b.Int(ir.I32, int64(i)))
		}
	}
	return vector
}

// settle keeps the new code in place of s.seeds, if it is cheaper, and otherwise erases it. result, if there is one, replaces root.
func (s *Straight) settle(root *ir.Instruction, result *ir.Value) bool {
	loads := len(s.made)
	for inst := root.Prev(); inst != nil && inst.ID() >= s.firstMade+loads; inst = inst.Prev() {
		s.adopt(inst, root)
		s.made = append(s.made, inst)
	}
	slices.Reverse(s.made[loads:])
	if !s.pays(root) || !s.f.Allow() {
		for _, inst := range slices.Backward(s.made) {
			inst.Erase()
		}
		return false
	}
	if result != nil {
		root.ReplaceAllUsesWith(result)
	}
	if root.Opcode() == ir.OpBr {
		s.leaveLoop()
	}
	for _, m := range s.members {
		if m.dies && s.isNeededElsewhere(m.inst) {
			lane := s.f.B.ExtractElement(s.bundles[m.bundle].vector, s.f.B.Int(ir.I32, int64(m.lane)))
			if made := lane.AsInstruction(); made != nil {
				s.adopt(made, root)
			}
			m.inst.ReplaceAllUsesWith(lane)
		}
	}
	for _, seed := range s.seeds {
		seed.Erase()
	}
	for _, m := range s.members {
		if m.dies && m.inst.Block() != nil {
			m.inst.Erase()
		}
	}
	s.changed = true
	return true
}

func (s *Straight) isDying(inst *ir.Instruction) bool {
	return slices.Contains(s.seeds, inst) || slices.ContainsFunc(s.members, func(m member) bool { return m.inst == inst && m.dies })
}

func (s *Straight) isNeededElsewhere(inst *ir.Instruction) bool {
	for use := inst.FirstUse(); use != nil; use = use.Next() {
		if !s.isDying(use.User().AsInstruction()) {
			return true
		}
	}
	return false
}

// shareOf returns the tree's part of the uses of a load, if they are all alike. The others are then likely to become trees too,
// as the rows of a product of matrices do, and the last of those to let the load go.
func (s *Straight) shareOf(load *ir.Instruction) estimate.Cycles {
	const mostUses = 8
	var own, all estimate.Cycles
	first := load.FirstUse().User().AsInstruction()
	for use := load.FirstUse(); use != nil; use = use.Next() {
		user := use.User().AsInstruction()
		if all++; all > mostUses || user.Block() != s.block || user.Opcode() != first.Opcode() {
			return 0
		} else if s.isDying(user) {
			own++
		}
	}
	return own / all
}

// pays finds the scalars that the new code makes needless, and reports whether they cost more than it does.
func (s *Straight) pays(root *ir.Instruction) bool {
	const manyUses = 8
	var saved estimate.Cycles
	for _, seed := range s.seeds {
		saved += s.target.Cost(seed)
	}
	s.members = s.members[:0]
	simple := root.Opcode() == ir.OpStore && len(s.bundles) == 1
	for i, b := range s.bundles {
		if b.kind == gathered && b.vector != nil && b.vector.IsConstant() && !b.vector.IsZero() {
			saved -= constantCycles
		}
		simple = simple && (b.isLoaded() || b.vector.IsConstant())
		for lane, x := range b.scalars {
			if b.kind != gathered && b.kind != shuffled && b.vector != nil && x.AsInstruction().Block() == s.block &&
				!slices.ContainsFunc(s.members, func(m member) bool { return m.inst.AsValue() == x }) {
				s.members = append(s.members, member{inst: x.AsInstruction(), bundle: i, lane: lane})
			}
		}
	}
	slices.SortStableFunc(s.members, func(a, b member) int { return int(s.order[b.inst.ID()] - s.order[a.inst.ID()]) })
	for i := range s.members {
		m, elsewhere := &s.members[i], false
		dies := m.inst.Opcode() == ir.OpPhi || !m.inst.HasNUsesOrMore(manyUses)
		for use := m.inst.FirstUse(); use != nil && dies; use = use.Next() {
			if user := use.User().AsInstruction(); !s.isDying(user) {
				// A load is as cheap as taking a lane out.
				elsewhere = true
				dies = m.inst.Opcode() != ir.OpLoad && (user.Block() != s.block || s.order[user.ID()] > s.order[root.ID()])
			}
		}
		if m.dies = dies; !dies && m.inst.Opcode() == ir.OpPhi {
			return false
		} else if !dies && m.inst.Opcode() == ir.OpLoad {
			saved += s.target.Cost(m.inst) * s.shareOf(m.inst)
		} else if dies {
			if saved += s.target.Cost(m.inst); elsewhere && root.Opcode() != ir.OpBr && (m.lane != 0 || !m.inst.Type().IsFloat()) {
				saved -= extractCycles
			}
		}
	}
	if simple {
		return saved > s.target.Cost(root)*estimate.Cycles(len(s.made))
	}
	price, ok := s.estimator.Price(s.target, nil, s.made, nil)
	return ok && price.Cycles < 0.9*saved
}
