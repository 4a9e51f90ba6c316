package lower

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/legalize"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// LegalTarget tells the legaliser what this package selects for a processor with those features.
func (l *Lowerer) LegalTarget(features mc.Features) *legalize.Target {
	return &legalize.Target{
		SelectsIntrinsic: func(callee *ir.Function) bool {
			if result := callee.FunctionType().Result(); result.IsStruct() {
				return result.Len() == 2 && result.Member(1) == ir.I1 && l.pairedOp(callee) != pattern.NoOp
			}
			return callee.Intrinsic() == ir.IntrinsicVAStart || l.HasPattern(callee, features)
		},
		SelectsOperation: func(inst *ir.Instruction) bool {
			op, operand := l.OpOf(inst), l.MachineType(inst.Operand(0).Type())
			switch inst.Opcode() {
			case ir.OpAddrSpaceCast:
				return true
			case ir.OpAtomicRMW:
				if object := inst.Pointer().UnderlyingObject().AsInstruction(); object != nil && object.Opcode() == ir.OpAlloca {
					return false // local memory has only a compare and exchange
				}
				op, operand = l.atomicOp(inst), 0
			}
			return slices.ContainsFunc(l.Patterns.Candidates(op, l.MachineType(inst.Type())), func(p pattern.Pattern) bool {
				return features.HasAll(p.Needs) && l.Patterns.Nodes[p.Nodes.Start+1].Type == operand
			})
		},
	}
}

// pairedOp returns the operation for an intrinsic that gives a value and a predicate.
func (l *Lowerer) pairedOp(callee *ir.Function) pattern.Op {
	return l.Patterns.Lookup(callee.BaseName() + ".pair")
}

func (l *Lowerer) atomicOp(update *ir.Instruction) pattern.Op {
	return l.Patterns.Lookup("ptx.atomic." + update.AtomicOp().String())
}
