package vectorize

import (
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// maxFactor bounds the stride, in elements, of an interleaved group.
const maxFactor = 8

// A pattern says how the addresses of neighbouring iterations lie.
type pattern uint8

const (
	scattered   pattern = iota // anyhow
	uniform                    // all are the same
	consecutive                // side by side, upward or downward
	interleaved                // side by side with the other members of a group
)

// An access is a load or a store of the loop.
type access struct {
	*node
	address  evolution.Affine
	isAffine bool
	// steady says that the address moves by step bytes in each iteration.
	steady     bool
	step, size int64
	stores     bool
	pattern    pattern
	// conditional says that it must not happen in the lanes that would not have run it.
	conditional bool
	// family is the first access whose address differs from this one's only by a constant.
	family *access
	// position is the index of the access at which it is emitted: its own, or that of its group's first load or last store.
	position int
	// lowest is the member of its group with the lowest address.
	lowest *access
}

func (x *access) offset() int64 { return x.address.Start.Constant }

// factor returns the number of elements from one iteration's access to the next one's.
func (x *access) factor() int { return int(max(x.step, -x.step) / x.size) }

func (v *Loops) classifyAccesses() obstacle {
	v.accesses, v.unitStrides = graph.Grown(v.accesses[:0], maxAccesses), v.unitStrides[:0]
	for i := range v.nodes {
		n := &v.nodes[i]
		if op := n.inst.Opcode(); op != ir.OpLoad && op != ir.OpStore {
			continue
		}
		if len(v.accesses) == maxAccesses {
			return "it has too many loads and stores"
		}
		x := graph.Extend(&v.accesses)
		*x = access{node: n, stores: n.inst.Opcode() == ir.OpStore, size: v.f.Layout.StoreSize(analysis.AccessedType(n.inst)), family: x}
		n.role, n.access, x.position = accessed, x, len(v.accesses)-1
		if x.address, x.isAffine = v.a.Of(n.inst.Pointer(), evolution.Wrapping); !x.isAffine {
			continue
		}
		v.guessUnitStride(x)
		x.step, x.steady = x.address.Step.Number()
		// Larger numbers could overflow in the tests for dependences.
		if x.steady = x.steady && max(x.step, -x.step) < math.MaxInt32 && x.step != math.MinInt64; x.steady && x.step == 0 {
			x.pattern = uniform
		} else if x.steady && max(x.step, -x.step) == x.size {
			x.pattern = consecutive
		}
		for j := range v.accesses {
			other := &v.accesses[j]
			if distance := x.offset() - other.offset(); other.isAffine && other.address.Base == x.address.Base && uint64(distance+math.MaxInt32) < 2*math.MaxInt32 &&
				other.address.Start.SameTerms(x.address.Start) && other.address.Step.Equal(x.address.Step) && other.family == other {
				x.family = other
				break
			}
		}
	}
	for i := range v.accesses {
		x := &v.accesses[i]
		x.conditional = !v.l.AlwaysRuns(x.inst.Block()) && (x.stores || !v.isReadable(x))
	}
	return ""
}

// guessUnitStride takes a[i*stride] to be a[i], and has the vector loops run only if that is so. Routines that take
// a stride are mostly given 1, but not if it is also the trip count, as for the column of a matrix.
func (v *Loops) guessUnitStride(x *access) {
	step := x.address.Step
	if len(step.Terms) != 1 || step.Constant != 0 || v.f.ForSize || v.trips.Latch == nil {
		return
	}
	stride := step.Terms[0]
	if stride.Times != x.size || stride.By.Value != nil || !stride.Value.Type().IsInt() || stride.Value.Type() == ir.I1 ||
		slices.ContainsFunc(v.trips.Latch.Distance.Terms, func(t evolution.Term) bool { return t.Value == stride.Value }) {
		return
	}
	if x.address.Step = evolution.Number(x.size); !slices.Contains(v.unitStrides, stride.Value) {
		v.unitStrides, v.trips.Counts = append(v.unitStrides, stride.Value), append(v.trips.Counts, v.a.While(stride.Atom, 1))
	}
}

// isReadable reports whether a load would be safe in every iteration.
func (v *Loops) isReadable(x *access) bool {
	if !x.isAffine {
		return false
	}
	for i := range v.accesses {
		if other := &v.accesses[i]; other.family == x.family && other.offset() == x.offset() && other.size >= x.size &&
			other.inst.Align() >= x.inst.Align() && v.l.AlwaysRuns(other.inst.Block()) {
			return true
		}
	}
	base, _ := v.a.Of(x.address.Base, evolution.Wrapping)
	low, high, ok := v.a.Range(evolution.Affine{Start: v.a.Add(x.address.Start, base.Start, -1), Step: x.address.Step})
	align := x.inst.Align()
	return ok && low >= 0 && high < math.MaxInt32 && x.steady && len(x.address.Start.Terms) == 1 && (low|x.step)%int64(align) == 0 &&
		v.f.IsDereferenceable(x.address.Base, high+x.size, align)
}

// formGroups joins the strided accesses that lie within one stride of each other. Stores must leave no gap.
func (v *Loops) formGroups() (found bool) {
	joins := func(x, lowest *access) bool {
		distance := x.offset() - lowest.offset()
		return x.family == lowest.family && x.pattern == scattered && !x.conditional && x.stores == lowest.stores &&
			analysis.AccessedType(x.inst) == analysis.AccessedType(lowest.inst) && distance%x.size == 0 && distance < max(x.step, -x.step)
	}
	for i := 0; i < len(v.accesses); i++ {
		lowest := &v.accesses[i]
		if lowest.pattern != scattered || !lowest.steady || lowest.conditional || lowest.step%lowest.size != 0 || lowest.factor() > maxFactor {
			continue
		}
		first := lowest
		for j := range v.accesses {
			if x := &v.accesses[j]; x.family == first.family && x.offset() < lowest.offset() && joins(first, x) && joins(x, x) {
				lowest = x
			}
		}
		var members [maxFactor]*access
		count, position := 0, -1
		for j := range v.accesses {
			if x := &v.accesses[j]; x.offset() >= lowest.offset() && joins(x, lowest) && members[(x.offset()-lowest.offset())/x.size] == nil {
				if members[(x.offset()-lowest.offset())/x.size], count = x, count+1; position < 0 || x.stores {
					position = j
				}
			}
		}
		// A load with a gap at its end reads into the next iteration's stride. Going downward, the first has no such cover.
		endsInGap := members[lowest.factor()-1] == nil
		if lowest.stores && count < lowest.factor() || endsInGap && lowest.step < 0 || 4*count < lowest.factor() {
			continue
		}
		for _, x := range members {
			if x != nil {
				x.pattern, x.position, x.lowest = interleaved, position, lowest
			}
		}
		found, v.readsAhead = true, v.readsAhead || endsInGap
	}
	return found
}

func (v *Loops) dissolveGroups() {
	v.readsAhead = false
	for i := range v.accesses {
		if x := &v.accesses[i]; x.pattern == interleaved {
			x.pattern, x.position, x.lowest = scattered, i, nil
		}
	}
}
