package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// A trait is a property of an instruction's types or operands that may call for rewriting. Most instructions have
// none that matters for their opcode, and are passed over at once.
type trait uint16

const (
	traitAlways       trait = 1 << iota // every instruction has it
	traitBool                           // the result or an operand is an i1
	traitStorageFloat                   // ... is a half, bfloat or fp128
	traitFloat80                        // ... is an x86_fp80
	traitOddInt                         // ... is an integer of no legal width
	traitVector
	traitAggregate
	traitExotic     // ... has a type that may be refused
	traitExpression // an operand is a constant made of other constants
	traitBoolInput  // the first operand is an i1
	traitKnownInput // ... and a constant
	traitAtomic

	traitIllegal = traitOddInt | traitVector | traitAggregate | traitExotic | traitExpression
)

// concerns gives the traits, other than traitIllegal, for which an operation may need rewriting.
var concerns = [ir.NumOpcodes]trait{
	ir.OpAdd: traitBool, ir.OpSub: traitBool, ir.OpMul: traitBool,
	ir.OpShl: traitBool, ir.OpLShr: traitBool, ir.OpAShr: traitBool,
	ir.OpUDiv: traitAlways, ir.OpSDiv: traitAlways, ir.OpURem: traitAlways, ir.OpSRem: traitAlways,
	ir.OpICmp: traitBoolInput, ir.OpSwitch: traitBool, ir.OpGetElementPtr: traitBool, ir.OpAlloca: traitBool,
	ir.OpPtrToInt: traitBool, ir.OpIntToPtr: traitBool, ir.OpPtrToAddr: traitAlways, ir.OpAddrSpaceCast: traitAlways,
	ir.OpFNeg: traitStorageFloat, ir.OpFAdd: traitStorageFloat, ir.OpFSub: traitStorageFloat,
	ir.OpFMul: traitStorageFloat, ir.OpFDiv: traitStorageFloat, ir.OpFRem: traitAlways, ir.OpFCmp: traitStorageFloat,
	ir.OpFPExt: traitStorageFloat, ir.OpFPTrunc: traitStorageFloat, ir.OpBitCast: traitAlways,
	ir.OpFPToSI: traitAlways, ir.OpFPToUI: traitAlways, ir.OpSIToFP: traitAlways, ir.OpUIToFP: traitAlways,
	ir.OpLoad: traitAtomic, ir.OpStore: traitAtomic, ir.OpAtomicRMW: traitAlways, ir.OpVAArg: traitAlways,
	ir.OpCall: traitAlways, ir.OpInvoke: traitAlways, ir.OpBr: traitKnownInput,
	ir.OpCatchSwitch: traitAlways, ir.OpCatchPad: traitAlways, ir.OpCleanupPad: traitAlways,
}

var kindTraits = [256]trait{
	ir.TypeInt: traitOddInt, ir.TypeHalf: traitStorageFloat, ir.TypeBFloat: traitStorageFloat, ir.TypeFP128: traitStorageFloat,
	ir.TypeX86FP80: traitFloat80, ir.TypeVector: traitVector, ir.TypeArray: traitAggregate, ir.TypeStruct: traitAggregate,
	ir.TypePointer: traitExotic, ir.TypePPCFP128: traitExotic, ir.TypeScalableVector: traitExotic,
	ir.TypeX86AMX: traitExotic, ir.TypeTarget: traitExotic,
}

// notOfWidth takes traitOddInt away from the legal widths. The last entry is for all beyond a word.
var notOfWidth = [rewrite.WordBits + 2]trait{8: traitOddInt, 16: traitOddInt, 32: traitOddInt, 64: traitOddInt}

// typeTraits runs for every operand, so it has no branch to mispredict.
func typeTraits(t *ir.Type) trait {
	traits := kindTraits[t.Kind()] &^ notOfWidth[min(uint(t.Bits()), rewrite.WordBits+1)]
	if t == ir.I1 {
		traits = traitBool
	}
	if t == ir.Ptr {
		traits = 0
	}
	return traits
}

// isPlainlyLegal tells most instructions that need no rewriting, at less cost than their traits.
func isPlainlyLegal(inst *ir.Instruction) bool {
	switch op, internal := inst.Opcode(), ir.Internal(access.Key{}); op {
	case ir.OpICmp:
		return internal.HasSimpleOperands(inst)
	case ir.OpBr:
		return inst.Operand(0).IsLocal()
	default:
		return internal.HasSimpleTypes(inst) && concerns[op]&traitAlways == 0
	}
}

func traitsOf(inst *ir.Instruction) trait {
	traits := traitAlways | typeTraits(inst.Type())
	if inst.Ordering() != ir.NotAtomic {
		traits |= traitAtomic
	}
	if ir.Internal(access.Key{}).HasSimpleOperands(inst) {
		return traits
	}
	for i := range inst.NumOperands() {
		v := inst.Operand(i)
		traits |= typeTraits(v.Type())
		if v.Kind() >= ir.KindAggregate {
			traits |= traitExpression
		}
	}
	if traits&traitBool != 0 && inst.NumOperands() > 0 && inst.Operand(0).Type() == ir.I1 {
		traits |= traitBoolInput
		if inst.Operand(0).Kind() == ir.KindInt {
			traits |= traitKnownInput
		}
	}
	return traits
}

func (l *Legalizer) checkExoticTypes(inst *ir.Instruction) {
	l.CheckType(inst.Type())
	for i := range inst.NumOperands() {
		l.CheckType(inst.Operand(i).Type())
	}
}
