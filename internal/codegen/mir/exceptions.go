package mir

import (
	"bytes"
	"encoding/binary"
)

// Exceptions says what a function does when an exception passes through one of its calls.
//
// An invoke is a Call that is the first Terminator of its block. The block's first edge is the normal
// way on, and its second leads to a landing pad, which has no other predecessor.
type Exceptions struct {
	Invokes []Invoke
	Handlers
	// records lists those in Actions, so that pads with the same last clauses can share them.
	records []actionRecord
	// selectors gives the type id of each of Types.
	selectors map[int32]Selector
}

// Handlers is the part of a function's exception table that does not depend on its code.
type Handlers struct {
	// Personality is the index of the global that reads the table.
	Personality int32
	// Types holds the index of each type's global, or AnyType. Type id n is Types[n-1].
	Types []int32
	// Actions and Filters are the tables of those names in the Itanium C++ ABI, encoded.
	Actions, Filters []byte
}

// AnyType is the type that a catch-all clause names.
const AnyType = -1

// Invoke gives the action of a call, by the edge to its landing pad.
type Invoke struct {
	Unwind EdgeID
	Action Action
}

// Action is a list of a landing pad's clauses, numbered as a call-site table has it: by its first byte in
// Handlers.Actions, counting from 1. Zero is the empty list, whose pad only cleans up.
type Action int32

// Selector is the number that a landing pad receives when a clause matches: a type id for a catch, a
// negative number for a filter, and zero for a cleanup.
type Selector int32

type actionRecord struct {
	selector   Selector
	self, next Action
}

// These bound the searches for an equal list of clauses and for an equal filter.
const recentActions, recentFilterBytes = 64, 1024

func (x *Exceptions) empty() {
	for _, typ := range x.Types {
		delete(x.selectors, typ)
	}
	x.Invokes, x.records = x.Invokes[:0], x.records[:0]
	x.Personality, x.Types, x.Actions, x.Filters = 0, x.Types[:0], x.Actions[:0], x.Filters[:0]
}

// Catch returns the selector for a type, which is a global's index or AnyType.
func (x *Exceptions) Catch(typ int32) Selector {
	if x.selectors == nil {
		x.selectors = map[int32]Selector{}
	}
	if x.selectors[typ] == 0 {
		x.Types = append(x.Types, typ)
		x.selectors[typ] = Selector(len(x.Types))
	}
	return x.selectors[typ]
}

// Filter returns the selector that matches any exception but those of the given types.
func (x *Exceptions) Filter(types []int32) Selector {
	start := len(x.Filters)
	for _, typ := range types {
		x.Filters = binary.AppendUvarint(x.Filters, uint64(x.Catch(typ)))
	}
	x.Filters = append(x.Filters, 0)
	// An earlier list serves if it ends in this one, and the match is not in the middle of a number.
	from := max(0, start-recentFilterBytes)
	if old := from + bytes.Index(x.Filters[from:start], x.Filters[start:]); old >= from && (old == 0 || x.Filters[old-1] < 0x80) {
		x.Filters, start = x.Filters[:start], old
	}
	return Selector(-1 - start)
}

// Prepend returns the action that tries one clause and then those of next.
func (x *Exceptions) Prepend(selector Selector, next Action) Action {
	for _, old := range x.records[max(0, len(x.records)-recentActions):] {
		if old.selector == selector && old.next == next {
			return old.self
		}
	}
	self := Action(len(x.Actions) + 1)
	x.Actions = appendSigned(x.Actions, int32(selector))
	distance := int32(0)
	if next != 0 {
		distance = int32(next) - 1 - int32(len(x.Actions))
	}
	x.Actions = appendSigned(x.Actions, distance)
	x.records = append(x.records, actionRecord{selector, self, next})
	return self
}

// appendSigned appends a number in DWARF's SLEB128, which is not the zig-zag form of encoding/binary.
func appendSigned(dst []byte, n int32) []byte {
	for ; n < -64 || n >= 64; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}
