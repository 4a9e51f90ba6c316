package vectorize

// The vector code makes each access for all lanes before it makes the next. That is wrong only where a later access, in
// some iteration, meets an earlier access in an iteration that follows within the same vector.

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/ir"
)

const (
	maxWidth        = 1024
	maxChecks       = 12
	maxForcedChecks = 128
	// A load that needs parts of two stores has to wait for them, unless they are maxForwarding iterations old.
	maxForwarding = 32
)

type dependences struct {
	// safeWidth is the most iterations that may run at once.
	safeWidth int
	checks    []check
	// readsAhead says that a group of loads needs one more iteration to follow.
	readsAhead bool
	locations  []analysis.Location
}

// A check is made at run time, and relates two families of accesses.
type check struct {
	first, second *access
	// If they move in step, they conflict when second's address less first's, measured in the direction in which they move,
	// lies strictly between low and high plus all but one of a vector's steps. Otherwise their whole ranges are compared.
	inStep    bool
	low, high int64
}

func (v *Loops) findDependences() obstacle {
	v.locations = v.locations[:0]
	for i := range v.accesses {
		v.locations = append(v.locations, v.f.Locate(v.accesses[i].inst).Whole())
	}
	v.readsAhead = false
	grouped := v.formGroups()
	why := v.compareAccesses()
	if why != "" && grouped {
		v.dissolveGroups()
		why = v.compareAccesses()
	}
	v.needsScalar = v.needsScalar || v.readsAhead
	return why
}

func (v *Loops) compareAccesses() obstacle {
	v.safeWidth, v.checks = maxWidth, v.checks[:0]
	for j := range v.accesses {
		for i := range j {
			x, y := &v.accesses[i], &v.accesses[j]
			swapped := y.position < x.position
			if !x.stores && !y.stores || x.position == y.position || !swapped && v.isParallel(x) && v.isParallel(y) ||
				!v.f.MayOverlap(&v.locations[i], &v.locations[j]) {
				continue
			}
			if swapped {
				x, y = y, x
			}
			if why := v.compare(x, y, swapped); why != "" {
				return why
			}
		}
	}
	if len(v.checks) > maxChecks && (v.hints.Vectorize != loop.Forced || len(v.checks) > maxForcedChecks) {
		return "it would take too many tests to show that its arrays do not overlap"
	}
	return ""
}

// isParallel reports whether metadata says that the access depends on no other iteration.
func (v *Loops) isParallel(x *access) bool {
	if v.hints.Parallel == nil {
		return false
	}
	groups := x.inst.Attachment(ir.AttachAccessGroup)
	return groups != nil && slices.ContainsFunc(v.hints.Parallel.Operands(), func(group *ir.Metadata) bool {
		return group == groups || slices.Contains(groups.Operands(), group)
	})
}

// compare relates two accesses in the order of the vector code. swapped says that the scalar code has the other order.
func (v *Loops) compare(x, y *access, swapped bool) obstacle {
	const depends = "an iteration needs what an earlier one has just stored, or overwrites what it reads"
	if !x.isAffine || !y.isAffine {
		return "a store may overlap another access, and one of their addresses depends on the data"
	}
	if x.family == y.family && (!x.steady || x.step == 0) {
		if distance := y.offset() - x.offset(); x.steady && (distance >= x.size || -distance >= y.size) {
			return ""
		}
		return depends
	}
	if !x.steady || !y.steady || x.step != y.step || x.step == 0 {
		if !x.steady && v.mayWrap(x.family) || !y.steady && v.mayWrap(y.family) {
			return "a store may overlap another access, and one of them has both a condition and a stride that is not constant"
		}
		v.addCheck(check{first: x.family, second: y.family})
		return ""
	}
	// x, m iterations after y, meets it when -below < distance - m*step < above.
	step, below, above, least := x.step, y.size, x.size, int64(1)
	distance := (y.offset() - y.family.offset()) - (x.offset() - x.family.offset())
	if step < 0 {
		step, below, above, distance = -step, above, below, -distance
	}
	if swapped {
		least = 0
	}
	if x.family != y.family {
		v.addCheck(check{x.family, y.family, true, least*step - below - distance, above - distance})
		return ""
	}
	m := least
	if distance >= above {
		m = max(m, (distance-above)/step+1)
	}
	if m*step < distance+below {
		v.safeWidth = int(min(int64(v.safeWidth), m))
	}
	if apart := max(distance, -distance); x.stores != y.stores && x.stores == (distance < 0) && apart%step == 0 && apart > 0 &&
		apart/step < maxForwarding && v.hints.Vectorize != loop.Forced {
		v.safeWidth = min(v.safeWidth, 1<<bits.TrailingZeros64(uint64(apart/step)))
	}
	if v.safeWidth < 2 {
		return depends
	}
	return ""
}

// mayWrap reports whether some iterations may make none of a family's accesses. Its address may then go round the end of memory.
func (v *Loops) mayWrap(family *access) bool {
	for i := range v.accesses {
		if x := &v.accesses[i]; x.family == family && !x.conditional {
			return false
		}
	}
	return true
}

func (v *Loops) addCheck(c check) {
	for i := range v.checks {
		old := &v.checks[i]
		if old.first == c.first && old.second == c.second || !c.inStep && old.first == c.second && old.second == c.first {
			old.low, old.high = min(old.low, c.low), max(old.high, c.high)
			return
		}
	}
	v.checks = append(v.checks, c)
}

// emitChecks returns whether any two accesses conflict, in so many iterations run so many at a time.
func (v *Loops) emitChecks(iterations *ir.Value, width int) (conflict *ir.Value) {
	b, e := &v.f.B, v.passes.Expander()
	for _, c := range v.checks {
		var overlaps *ir.Value
		x, y := c.first, c.second
		if c.inStep {
			step := max(x.step, -x.step)
			if x.step < 0 {
				x, y = y, x
			}
			var distance *ir.Value
			if sum := e.Add(y.address.Start, x.address.Start, -1); sum.IsKnown() {
				distance = e.Int(sum.Plus(-c.low-1), ir.I64)
			} else {
				distance = b.Sub(e.Int(y.address.Start.Plus(-c.low-1), ir.I64), e.Int(x.address.Start, ir.I64))
			}
			overlaps = b.ICmp(ir.IntULT, distance, b.Int(ir.I64, c.high+int64(width-1)*step-c.low-1))
		} else {
			xLow, xHigh := v.emitRange(x, iterations)
			yLow, yHigh := v.emitRange(y, iterations)
			overlaps = b.And(b.ICmp(ir.IntULT, xLow, yHigh), b.ICmp(ir.IntULT, yLow, xHigh))
			if v.mayWrap(x) {
				overlaps = b.Or(overlaps, b.ICmp(ir.IntUGT, xLow, xHigh))
			}
			if v.mayWrap(y) {
				overlaps = b.Or(overlaps, b.ICmp(ir.IntUGT, yLow, yHigh))
			}
		}
		// The address of an access that never runs may be poison.
		if len(v.l.Blocks) > 1 {
			overlaps = v.f.Freeze(overlaps)
		}
		if conflict != nil {
			overlaps = b.Or(conflict, overlaps)
		}
		conflict = overlaps
	}
	return conflict
}

// emitRange returns the first byte that a family touches, and the one after the last.
func (v *Loops) emitRange(family *access, iterations *ir.Value) (low, high *ir.Value) {
	b, e := &v.f.B, v.passes.Expander()
	below, above := int64(0), int64(0)
	for i := range v.accesses {
		if x := &v.accesses[i]; x.family == family {
			below, above = min(below, x.offset()-family.offset()), max(above, x.offset()-family.offset()+x.size)
		}
	}
	low = e.Int(family.address.Start, ir.I64)
	high = e.Advance(low, family.address.Step, b.Add(iterations, b.Int(ir.I64, -1)))
	if !family.steady {
		low, high = v.f.Arithmetic(ir.IntrinsicUMin, low, high), v.f.Arithmetic(ir.IntrinsicUMax, low, high)
	} else if family.step < 0 {
		low, high = high, low
	}
	return e.Plus(low, b.Int(ir.I64, below)), e.Plus(high, b.Int(ir.I64, above))
}
