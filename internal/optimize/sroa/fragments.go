package sroa

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// declaration is a #dbg_declare of a whole variable.
type declaration struct{ variable, location ir.MetadataRef }

const fragmentOperation = "DW_OP_LLVM_fragment"

// describePieces declares each piece as a fragment of the source variables that lived in the alloca.
func (s *Splitter) describePieces() {
	if !s.alloca.IsUsedByMetadata() {
		return
	}
	if s.declares == nil {
		s.findDeclarations()
	}
	for _, d := range s.declares[s.alloca.AsValue()] {
		for _, p := range s.pieces {
			if !p.used {
				continue
			}
			expression := ir.NewSpecialized("DIExpression")
			if p.size() < s.size {
				expression = ir.NewSpecialized("DIExpression", ir.Field{Kind: ir.FieldSymbol, Text: fragmentOperation, Int: 0x1000},
					ir.Field{Kind: ir.FieldUint, Int: uint64(8 * p.start)}, ir.Field{Kind: ir.FieldUint, Int: uint64(8 * p.size())})
			}
			r := s.alloca.Next().AddDebugRecord(ir.DebugDeclare)
			r.SetOperand(ir.RecordValue, s.f.Body.NewValueMetadata(p.alloca.AsValue()).Ref())
			r.SetOperand(ir.RecordVariable, d.variable)
			r.SetOperand(ir.RecordExpression, expression.Ref())
			r.SetOperand(ir.RecordLocation, d.location)
		}
	}
}

func (s *Splitter) findDeclarations() {
	s.declares = map[*ir.Value][]declaration{}
	for inst := range s.f.Body.Instructions() {
		for r := range inst.DebugRecords() {
			if r.Kind != ir.DebugDeclare || r.Value() == nil {
				continue
			}
			d, steps := declaration{variable: r.OperandRef(ir.RecordVariable), location: r.OperandRef(ir.RecordLocation)}, r.Operand(ir.RecordExpression).Fields()
			if len(steps) == 0 && !slices.Contains(s.declares[r.Value()], d) {
				s.declares[r.Value()] = append(s.declares[r.Value()], d)
			}
		}
	}
}
