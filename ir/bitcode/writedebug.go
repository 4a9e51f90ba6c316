package bitcode

import (
	"math"
	"math/big"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/debugschema"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
)

// A debugEncoder lays out the record of a debug node. It is the inverse of nodeLoader.specialized.
type debugEncoder struct {
	nodeRecord
	class *debugschema.Class
}

func debugRecordOf(md *ir.Metadata) nodeRecord {
	class, number := debugschema.Lookup(md.Class())
	e := debugEncoder{nodeRecord{node: md, code: code(number)}, class}
	e.set(0, class.Modern|bit(md.IsDistinct()))
	for _, field := range class.Fields {
		if f := md.Field(field.Key.String()); field.Form&^debugschema.Always == debugschema.Size && f.Node != nil {
			e.operands[0].offset |= class.SizeFlag
		}
	}
	for _, field := range class.Fields {
		e.field(int(field.Operand), field.Key.String(), field.Form&^debugschema.Always)
	}
	switch class.Name {
	case "DIMacroFile":
		const startFile = 3
		e.set(1, e.numberOr("type", startFile))
	case "DIFile":
		if md.Field("source").Name == "" { // an empty one is not the same as none
			e.operands = e.operands[:len(e.operands)-1]
		}
	}
	return e.nodeRecord
}

func (e *debugEncoder) put(at int, operand nodeOperand) {
	for len(e.operands) <= at {
		e.operands = append(e.operands, nodeOperand{})
	}
	e.operands[at] = operand
}

func (e *debugEncoder) set(at int, x uint64) { e.put(at, nodeOperand{offset: x}) }

func (e *debugEncoder) push(numbers ...uint64) {
	for _, x := range numbers {
		e.set(len(e.operands), x)
	}
}

func (e *debugEncoder) numberOr(name string, otherwise uint64) uint64 {
	if f := e.node.Field(name); f.Name != "" {
		return f.Int
	}
	return otherwise
}

func (e *debugEncoder) field(at int, name string, form debugschema.Form) {
	f := e.node.Field(name)
	isNumber := f.Kind == ir.FieldUint || f.Kind == ir.FieldInt
	switch form {
	case debugschema.String:
		if e.set(at, 0); f.Text != "" || f.Name == "source" {
			e.put(at, nullable(ir.NewString(f.Text)))
		}
	case debugschema.Scope:
		e.put(at, nodeOperand{metadata: f.Node})
	case debugschema.Node, debugschema.Bound, debugschema.NodeBound, debugschema.ExpressionBound, debugschema.Size:
		switch {
		case form == debugschema.Size && e.operands[0].offset&e.class.SizeFlag == 0:
			e.set(at, f.Int)
		case isNumber && form == debugschema.ExpressionBound:
			consts, _ := spelling.LookupDebugSymbol("DW_OP_consts")
			e.put(at, nullable(ir.NewSpecialized("DIExpression", ir.Field{Int: consts}, ir.Field{Int: f.Int})))
		case isNumber:
			e.put(at, nullable(ir.NewValueMetadata(ir.ConstInt(ir.I64, int64(f.Int)))))
		default:
			e.put(at, nullable(f.Node))
		}
	case debugschema.Flag:
		e.operands[0].offset |= f.Int << 1
	case debugschema.Operands:
		for _, operand := range f.Node.Operands() {
			e.put(len(e.operands), nullable(operand))
		}
	case debugschema.Expression:
		for _, operation := range e.node.Fields() {
			e.push(operation.Int)
		}
	case debugschema.Enumerator:
		value := wideNumber(f)
		e.set(at, uint64(value.Type().Bits()))
		e.push(appendInt(nil, value)...)
	case debugschema.Scale:
		e.set(at, e.node.Field("factor").Int)
		for _, part := range [...]string{"numerator", "denominator"} {
			value := wideNumber(e.node.Field(part))
			words := appendInt(nil, value)
			e.push(uint64(len(words))<<32 | uint64(value.Type().Bits()))
			e.push(words...)
		}
	default:
		e.set(at, e.number(name, form))
	}
}

// number returns the operand for a field that is one number, with the default that the text form gives it.
func (e *debugEncoder) number(name string, form debugschema.Form) uint64 {
	field := func(name string) uint64 { return e.node.Field(name).Int }
	switch {
	case form == debugschema.Tag:
		return e.numberOr(name, e.class.UsualTag)
	case form == debugschema.UnlessTrue || name == "isDefinition":
		return e.numberOr(name, 1)
	case form == debugschema.Optional:
		return e.numberOr(name, math.MaxUint64)
	case form == debugschema.EnumKind:
		return e.numberOr(name, math.MaxUint32)
	case form == debugschema.FromOne:
		return e.numberOr(name, math.MaxUint64) + 1
	case form == debugschema.Language:
		return e.numberOr(name, 1<<63|field("sourceLanguageName"))
	case form == debugschema.ProgramFlags: // older text gives these one by one
		return e.numberOr(name, field("virtuality")|field("isLocal")<<2|e.numberOr("isDefinition", 1)<<3|field("isOptimized")<<4)
	case form == debugschema.PtrAuth:
		return field("ptrAuthKey") | field("ptrAuthIsAddressDiscriminated")<<4 | field("ptrAuthExtraDiscriminator")<<5 |
			field("ptrAuthIsaPointer")<<21 | field("ptrAuthAuthenticatesNullValues")<<22
	}
	return field(name)
}

// wideNumber returns a field that may be wider than 64 bits as a constant.
func wideNumber(f ir.Field) *ir.Constant {
	if x, ok := new(big.Int).SetString(f.Text, 10); ok {
		return ir.ConstBigInt(ir.IntType(x.BitLen()+1), x).AsConstant()
	}
	return ir.ConstInt(ir.I64, int64(f.Int)).AsConstant()
}
