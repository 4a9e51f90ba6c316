package regalloc

import (
	"cmp"
	"math"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
)

// fact says that a location holds the first bytes of a value. A location may hold several values at once: an
// argument, and the parameters that it became.
type fact struct {
	at    location
	value mir.VReg
	bytes int32
}

const (
	// anywhere is the place of a parameter whose argument was undefined.
	anywhere location = math.MaxInt32
	whole             = math.MaxInt32
)

// facts is all that the checker knows at one point. It is sorted with the units, which change most, last.
type facts []fact

func compareFacts(x, y fact) int {
	return cmp.Or(cmp.Compare(y.at, x.at), cmp.Compare(x.value, y.value))
}

func (s facts) find(at location, value mir.VReg) (int, bool) {
	return slices.BinarySearchFunc(s, fact{at: at, value: value}, compareFacts)
}

// about returns the range of the facts about a location.
func (s facts) about(at location) (start, end int) {
	start, _ = s.find(at, 0)
	end, _ = s.find(at, math.MaxInt32)
	return start, end
}

// extent returns how many bytes of a value a location holds.
func (s facts) extent(at location, value mir.VReg) int32 {
	for _, at := range [...]location{anywhere, at} {
		if i, ok := s.find(at, value); ok {
			return s[i].bytes
		}
	}
	return 0
}

func (s facts) holds(at location, value mir.VReg, bytes int32) bool {
	return s.extent(at, value) >= max(bytes, 1)
}

// read returns what a move of some width takes from a location.
func (s facts) read(at location, bytes int32) facts {
	start, end := s.about(at)
	taken := slices.Clone(s[start:end])
	for i := range taken {
		taken[i].bytes = min(taken[i].bytes, bytes)
	}
	return taken
}

func (s *facts) write(at location, contents facts) {
	for i := range contents {
		contents[i].at = at
	}
	start, end := s.about(at)
	*s = slices.Replace(*s, start, end, contents...)
}

// meet returns what is true in both states.
func (s facts) meet(other facts) (both facts) {
	for _, pair := range [...][2]facts{{s, other}, {other, s}} {
		for _, known := range pair[0] {
			if known.bytes = min(known.bytes, pair[1].extent(known.at, known.value)); known.bytes > 0 {
				both = append(both, known)
			}
		}
	}
	slices.SortFunc(both, compareFacts)
	return slices.CompactFunc(both, func(x, y fact) bool { return compareFacts(x, y) == 0 })
}
