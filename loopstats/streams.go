package loopstats

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/inspect/dataflow"
	"github.com/lathe-ir/lathe/mc"
)

const (
	untyped = "untyped"
	mixed   = "mixed"
)

// streams gathers the streams of one loop.
type streams struct {
	indexes map[dataflow.Stream]int
	// elems is the element type of each, or zero if it has no single one.
	elems []mc.Type
}

func typeName(t mc.Type) string {
	if t == 0 {
		return untyped
	}
	return t.String()
}

func (c *counter) findStreams(loop *Loop) {
	s := &c.streams
	if s.elems = s.elems[:0]; s.indexes == nil {
		s.indexes = map[dataflow.Stream]int{}
	}
	clear(s.indexes)
	for v := range c.ownInsts {
		for _, access := range c.flow.Accesses(v) {
			if !access.Stack && access.Operand >= 0 {
				c.addToStream(loop, v, access)
			}
		}
	}
	loop.Elements = elementsOf(loop.Streams, s.elems)
}

func (c *counter) addToStream(loop *Loop, v dataflow.Value, access dataflow.Access) {
	s, elem := &c.streams, c.flow.AccessType(v, access)
	address := c.flow.Address(v, int(access.Operand))
	key, step := address.Stream, address.Step
	index, ok := s.indexes[key]
	if !ok {
		index, s.elems = len(loop.Streams), append(s.elems, elem)
		s.indexes[key] = index
		loop.Streams = append(loop.Streams, Stream{
			Operand: c.code.Source.OperandText(int32(v), int(access.Operand)), Type: typeName(elem),
			Pattern: patternOf(step), Stride: step.Bytes,
		})
	}
	stream := &loop.Streams[index]
	if elem != s.elems[index] {
		stream.Type, s.elems[index] = mixed, 0
	}
	if access.Store {
		stream.Stored += int32(access.Bytes)
	} else {
		stream.Loaded += int32(access.Bytes)
	}
}

func patternOf(step dataflow.Step) Pattern {
	switch {
	case step.Pace == dataflow.Irregular:
		return Unknown
	case step.Pace == dataflow.Symbolic:
		return Variable
	case step.Bytes == 0:
		return Invariant
	}
	return Strided
}

// elementsOf returns the fewest elements that any strided stream both passes and touches. A stream that packs
// several values into an element, such as pixels, has more than the others. Stores are the surer guide. If none is
// strided, the loads count only if as many elements are stored, since they may be a table of factors, as in an FFT.
func elementsOf(streams []Stream, elems []mc.Type) int {
	var inLoads, inStores, storedElsewhere int
	for i, s := range streams {
		if (s.Pattern == Variable || s.Pattern == Unknown) && s.Stored > 0 {
			storedElsewhere += max(1, int(s.Stored)/cmp.Or(elems[i], mc.I64).Bytes())
		}
		if s.Pattern != Strided || elems[i] == 0 {
			continue
		}
		fewest := &inLoads
		if s.Stored > 0 {
			fewest = &inStores
		}
		bytes := min(max(s.Stride, -s.Stride), int64(max(s.Loaded, s.Stored)))
		if n := int(bytes) / elems[i].Bytes(); n > 0 && (*fewest == 0 || n < *fewest) {
			*fewest = n
		}
	}
	if inLoads > 1 && storedElsewhere > 0 && storedElsewhere != inLoads {
		return inStores
	}
	return cmp.Or(inStores, inLoads)
}
