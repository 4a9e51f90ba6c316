package ir

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/support/graph"
)

// A numbering gives a body's unnamed arguments, blocks and results the numbers that they are printed with.
type numbering struct {
	body           *Body
	values, blocks []int32 // by ID; -1 for one that has a name, no result or no place
}

func (n *numbering) reset(body *Body) {
	n.body = body
	n.values = graph.Filled(n.values, body.NumValues(), -1)
	n.blocks = graph.Filled(n.blocks, body.NumBlockIDs(), -1)
	var next int32
	number := func(table []int32, v *Value) {
		if v.Name() == "" && v.typ != Void {
			table[v.id] = next
			next++
		}
	}
	for _, arg := range body.args {
		number(n.values, &arg.Value)
	}
	for block := body.first; block != nil; block = block.next {
		number(n.blocks, &block.Value)
		for inst := block.first; inst != nil; inst = inst.next {
			number(n.values, &inst.Value)
		}
	}
}

// appendName writes the name or number of a local value, with no sigil.
func (n *numbering) appendName(out []byte, v *Value) []byte {
	if v.Name() != "" {
		return appendName(out, v.Name())
	}
	table := n.values
	if v.kind == KindBlock {
		table = n.blocks
	}
	if v.kind == KindPlaceholder || v.body() != n.body || table[v.id] < 0 {
		return append(out, "<badref>"...)
	}
	return strconv.AppendInt(out, int64(table[v.id]), 10)
}

// label returns a local value as an operand is written, for a message.
func (v *Value) label() string {
	var n numbering
	n.reset(v.body())
	return string(n.appendName([]byte{'%'}, v))
}
