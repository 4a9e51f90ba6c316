package lower

import (
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// inlineAsm emits a statement whose operands are its outputs and then its inputs.
func (l *Lowerer) inlineAsm(call *ir.Instruction) {
	asm := call.Callee().AsInlineAsm()
	types := []*ir.Type{call.Type()}
	if call.Type().IsStruct() {
		types = call.Type().Fields()
	}
	operands := []mir.Operand{mir.Imm(int32(len(l.Func.Asms)))}
	var outputs []mir.VReg
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		letter, isOutput := strings.CutPrefix(constraint, "=")
		switch inputs := len(operands) - 1 - len(outputs); {
		case constraint == "" || constraint[0] == '~':
		case isOutput:
			letter = strings.TrimPrefix(letter, "&")
			l.constrainedType(letter) // an output in memory has no result, so it is refused first
			typ := l.machineType(types[len(outputs)])
			l.checkConstraint(letter, typ)
			outputs = append(outputs, l.NewVReg(typ))
			operands = append(operands, mir.Def(outputs[len(outputs)-1]))
		default:
			operands = append(operands, l.asmInput(letter, call.Arg(inputs), outputs))
		}
	}
	if _, err := machine.ExpandTemplate(nil, asm.Text, len(operands)-1, func(text []byte, _ int) []byte { return text }); err != nil {
		l.refuse("%v", err)
	}
	l.Func.Asms = append(l.Func.Asms, mir.Asm{Text: asm.Text})
	l.EmitRaw(mir.OpInlineAsm, 0, operands...)
	if call.Type().IsStruct() {
		l.defineParts(call.AsValue(), outputs...)
	} else if len(outputs) > 0 {
		l.Result(outputs[0])
	}
}

func (l *Lowerer) asmInput(letter string, v *ir.Value, outputs []mir.VReg) mir.Operand {
	if number, isConstant := v.IntValue(); isConstant && (letter == "n" || letter == "i") {
		return l.Func.NewImm(number)
	}
	typ := l.typeOf(v)
	if tied, err := strconv.Atoi(letter); err == nil && uint(tied) < uint(len(outputs)) {
		if typ.IsVector() || l.Func.VRegs[outputs[tied]].Class != machine.ClassFor(typ) {
			l.refuse("an input of type %s cannot share the register of output %d", v.Type(), tied)
		}
		l.EmitRaw(mir.OpCopy, 0, mir.Def(outputs[tied]), l.Use(v))
		return mir.Use(outputs[tied])
	}
	if want := l.constrainedType(letter); v.Type().IsInt() && typ.Bits() < want.Bits() && want.Kind() == mc.KindInt {
		return mir.Use(l.resize(l.Reg(v), typ, want, ir.OpZExt))
	}
	l.checkConstraint(letter, typ)
	return l.Use(v)
}

func (l *Lowerer) checkConstraint(letter string, typ mc.Type) {
	if typ.IsVector() || machine.ClassFor(l.constrainedType(letter)) != machine.ClassFor(typ) {
		l.refuse("the constraint %q does not suit an operand of type %s", letter, typ)
	}
}

func (l *Lowerer) constrainedType(letter string) mc.Type {
	switch letter {
	case "b":
		return mc.I1
	case "c", "h":
		return mc.I16
	case "r":
		return mc.I32
	case "l", "N":
		return mc.I64
	case "f":
		return mc.F32
	case "d":
		return mc.F64
	}
	l.refuse("the constraint %q is not supported: PTX takes b, c, h, r, l, f, d, and n for a constant", letter)
	return 0
}
