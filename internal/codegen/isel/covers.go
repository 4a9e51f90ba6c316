package isel

import (
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// Covers reports whether a pattern takes an operation with a result and a first operand of those types, whatever its operands are.
func Covers(patterns *pattern.Table, features mc.Features, operation string, result, first *ir.Type) bool {
	for _, p := range patterns.Candidates(patterns.Lookup(operation), TypeOf(result)) {
		nodes := patterns.Nodes[p.Nodes.Start:p.Nodes.End]
		general := p.Suits(&features) && (len(nodes) == 1 || nodes[1].Type == 0 || nodes[1].Type == TypeOf(first))
		for _, node := range nodes[1:] {
			general = general && (node.Kind == pattern.Register || node.Kind == pattern.Address)
		}
		if general {
			return true
		}
	}
	return false
}
