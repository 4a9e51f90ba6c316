package cost

import (
	"path"
	"strings"

	"github.com/lathe-ir/lathe/mc"
)

// Rule gives a class to instructions by their mnemonics.
type Rule struct {
	// Mnemonics is patterns for path.Match, separated by spaces.
	Mnemonics               string
	InRegisters, WithMemory Class
}

// ClassOf returns the class of an operation on a type, when its operands are in registers.
func ClassOf(operation mc.Operation, t mc.Type) Class {
	switch {
	case t.IsFloat():
		return floatClass(operation, t)
	case t.IsVector():
		return vectorClass(operation, t)
	}
	return integerClass(operation, t)
}

func byWidth(t mc.Type, upTo32, wider Class) Class {
	if t.Bits() <= 32 {
		return upTo32
	}
	return wider
}

func integerClass(operation mc.Operation, t mc.Type) Class {
	switch operation {
	case mc.OpOther:
		return Microcoded
	case mc.OpNop, mc.OpPrefetch:
		return Free
	case mc.OpControl:
		return Branch
	case mc.OpSelect:
		return IntSelect
	case mc.OpShift:
		return IntShift
	case mc.OpMul, mc.OpFMA:
		return IntMultiply
	case mc.OpDiv:
		return byWidth(t, IntDivide32, IntDivide64)
	case mc.OpConvert:
		return IntToFloat
	case mc.OpArithmetic:
		return BitCount
	}
	return IntALU
}

func vectorClass(operation mc.Operation, t mc.Type) Class {
	switch operation {
	case mc.OpExtend, mc.OpBroadcast:
		return Widen
	case mc.OpSelect:
		return Blend
	case mc.OpShuffle:
		return Shuffle
	case mc.OpGather:
		return GatherLane
	case mc.OpScatter:
		return ScatterLane
	case mc.OpShift:
		return VectorShift
	case mc.OpCompare, mc.OpMinMax:
		return VectorMinMax
	case mc.OpConvert:
		return Convert
	case mc.OpAdd, mc.OpSub:
		return VectorAdd
	case mc.OpMul:
		if t.Bits() <= 16 {
			return VectorMultiply
		}
		return byWidth(t, VectorMultiply32, VectorMultiply64)
	case mc.OpFMA:
		return VectorDotProduct
	case mc.OpDiv, mc.OpSqrt:
		return Microcoded
	case mc.OpArithmetic:
		return VectorSaturate
	}
	return VectorLogic
}

func floatClass(operation mc.Operation, t mc.Type) Class {
	if t.Bits() == 80 {
		switch {
		case operation == mc.OpDiv || operation == mc.OpSqrt:
			return ExtendedDivide
		case operation == mc.OpArithmetic:
			return Microcoded
		case operation <= mc.OpLogic:
			return ExtendedMove
		}
		return ExtendedArithmetic
	}
	switch operation {
	case mc.OpAdd, mc.OpSub:
		return FloatAdd
	case mc.OpMul:
		return FloatMultiply
	case mc.OpFMA:
		return FloatFMA
	case mc.OpDiv:
		return byWidth(t, FloatDivide32, FloatDivide64)
	case mc.OpSqrt:
		return byWidth(t, FloatSqrt32, FloatSqrt64)
	case mc.OpCompare, mc.OpMinMax:
		return FloatMinMax
	case mc.OpArithmetic:
		return FloatRound
	}
	return vectorClass(operation, t)
}

// Bank is a kind of register.
type Bank uint8

// The banks. Floating-point numbers are in the vector bank.
const (
	NoBank Bank = iota
	IntegerBank
	MaskBank
	VectorBank
)

// BankOf returns the bank of a register class.
func BankOf(set *mc.Set, class mc.ClassID) Bank {
	switch types := set.ClassTypes(class); {
	case len(types) == 0:
		return IntegerBank
	case types[0].Kind() == mc.KindPredicate || types[0].Elem() == mc.I1:
		return MaskBank
	case types[0].IsVector() || types[0].IsFloat():
		return VectorBank
	}
	return IntegerBank
}

// Form is how an opcode is costed.
type Form struct {
	Class Class
	// Bank is VectorBank if any of its registers is, and Bits is the width of the widest.
	Bank Bank
	Bits uint16
}

// Classify returns the form of an opcode of any set of the target, extended or not. It is slow, so keep the result.
func (t *Table) Classify(set *mc.Set, op mc.Opcode) Form {
	desc := set.Desc(op)
	var form Form
	var result, source Bank
	hasMemory := false
	for i, operand := range set.Operands(op) {
		hasMemory = hasMemory || operand.Kind == mc.Memory && operand.Role != 0
		if operand.Kind != mc.Register || i == int(desc.Predicate) {
			continue
		}
		bank := BankOf(set, operand.Class)
		if form.Bank, form.Bits = max(form.Bank, bank), max(form.Bits, 8*set.Class(operand.Class).Bytes); i == 0 && desc.NumDefs > 0 {
			result = bank
		} else if operand.Role&mc.Read != 0 {
			source = bank
		}
	}
	if desc.Type.IsFloat() {
		form.Bank = VectorBank
	}
	hasMemory = hasMemory || set.Implicit(op).Loaded+set.Implicit(op).Stored > 0
	if rule := t.ruleFor(mnemonicOf(set, op)); rule == nil {
		form.Class = defaultClass(desc, form.Bank, result, source, hasMemory)
	} else if form.Class = rule.InRegisters; hasMemory {
		form.Class = rule.WithMemory
	}
	return form
}

// mnemonicOf takes the last dialect's, without any operand that is spelled in it.
func mnemonicOf(set *mc.Set, op mc.Opcode) string {
	text := set.Syntax(op, 1)
	if text == "" {
		text = set.Syntax(op, 0)
	}
	var mnemonic []byte
	for i := 0; i < len(text) && text[i] > ' '; i++ {
		if text[i] < mc.OperandMark {
			mnemonic = append(mnemonic, text[i])
		}
	}
	return string(mnemonic)
}

func (t *Table) ruleFor(mnemonic string) *Rule {
	for i := range t.Rules {
		for pattern := range strings.FieldsSeq(t.Rules[i].Mnemonics) {
			if matched, _ := path.Match(pattern, mnemonic); matched { // the generator has checked the pattern
				return &t.Rules[i]
			}
		}
	}
	return nil
}

// defaultClass goes by the operation, and by the banks of the widest register, the result and the last input.
func defaultClass(desc *mc.Desc, widest, result, source Bank, hasMemory bool) Class {
	operation := desc.Operation
	switch {
	case desc.Is(mc.Call | mc.Return):
		return Call
	case operation == mc.OpGather || operation == mc.OpScatter:
		return vectorClass(operation, 0)
	case hasMemory && (operation == mc.OpMove || operation == mc.OpBroadcast || operation == mc.OpExtend && widest != VectorBank):
		return Free // the access does it all
	case widest == VectorBank && result == MaskBank:
		return CompareToMask
	case widest > IntegerBank && desc.Type.Bits() != 80 && (result == IntegerBank || desc.Is(mc.WritesFlags)):
		return leavingVectors(desc)
	case result > IntegerBank && source == IntegerBank:
		return enteringVectors(operation)
	case widest == MaskBank:
		return MaskLogic
	case desc.Is(mc.MoveReg) && widest == VectorBank:
		return VectorCopy
	case desc.Is(mc.MoveReg):
		return IntCopy
	case widest == VectorBank && !desc.Type.IsFloat():
		return vectorClass(operation, desc.Type)
	}
	return ClassOf(operation, desc.Type)
}

func leavingVectors(desc *mc.Desc) Class {
	switch desc.Operation {
	case mc.OpCompare:
		return FloatTest
	case mc.OpConvert:
		return FloatToInt
	case mc.OpShuffle:
		return ExtractLane
	}
	return FromVector
}

func enteringVectors(operation mc.Operation) Class {
	switch operation {
	case mc.OpConvert:
		return IntToFloat
	case mc.OpShuffle:
		return InsertLane
	}
	return ToVector
}
