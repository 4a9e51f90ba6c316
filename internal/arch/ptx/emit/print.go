package emit

import (
	"strconv"

	"github.com/lathe-ir/lathe/internal/arch/ptx/isa"
	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// Printer is the Listener that spells PTX. It knows instructions only by their descriptors.
type Printer struct {
	Func *mir.Func
	// Names gives the name of each of the module's globals.
	Names []string
	Text  []byte
}

// Label prints a label.
func (p *Printer) Label(label mc.LabelID) { p.Text = append(appendLabel(p.Text, label), ":\n"...) }

// Instruction prints one line.
func (p *Printer) Instruction(inst *mc.Inst, _ int32) {
	text, template := append(p.Text, '\t'), isa.Set.Syntax(inst.Opcode(), 0)
	for i := range len(template) {
		switch operand := int(template[i]) - mc.OperandMark; {
		case operand < 0:
			text = append(text, template[i])
		case operand == int(inst.Desc().Predicate):
			text = appendGuard(text, inst)
		default:
			text = p.appendOperand(text, inst.Operand(operand), inst.OperandDesc(operand).Style)
		}
	}
	p.Text = append(text, '\n')
}

func appendGuard(text []byte, inst *mc.Inst) []byte {
	guard, ok := inst.Predicate()
	if !ok {
		return text
	}
	if text = append(text, '@'); guard.Negated() {
		text = append(text, '!')
	}
	return append(appendRegister(text, &guard.Operand), ' ')
}

func (p *Printer) appendOperand(text []byte, o *mc.Operand, style uint8) []byte {
	switch {
	case o.Kind() == mc.Register:
		return appendRegister(text, o)
	case o.Kind() == mc.Label:
		return appendLabel(text, o.Label())
	case o.Kind() == mc.Memory:
		return append(p.appendAddress(append(text, '['), o), ']')
	case o.Symbol() != 0:
		return p.appendAddress(text, o)
	case style == machine.AccessStyle:
		return machine.AccessOf(o.Imm()).AppendTo(text)
	case o.Type().IsFloat():
		return appendFloat(text, uint64(o.Imm()), o.Type().Bits())
	}
	return strconv.AppendInt(text, o.Imm(), 10)
}

// appendAddress appends a register or a symbol, and an offset.
func (p *Printer) appendAddress(text []byte, o *mc.Operand) []byte {
	if o.Symbol() == 0 {
		text = appendRegister(text, o)
	} else if ref := p.Func.Refs[o.Symbol()-1]; ref.Kind == mir.RefGlobal {
		text = append(text, p.Names[ref.Index]...)
	} else if ref.Kind == mir.RefJumpTable {
		text = appendTableName(text, ref.Index)
	} else {
		text = append(text, p.Func.Externals[ref.Index]...)
	}
	if o.Imm() != 0 {
		text = strconv.AppendInt(append(text, '+'), o.Imm(), 10)
	}
	return text
}

func appendFloat(text []byte, bits uint64, width int) []byte {
	text = append(text, '0', "fd"[width/64])
	for shift := width - 4; shift >= 0; shift -= 4 {
		text = append(text, "0123456789ABCDEF"[bits>>shift&15])
	}
	return text
}

func appendRegister(text []byte, o *mc.Operand) []byte {
	number, _ := o.Number()
	return strconv.AppendUint(append(text, isa.Set.RegName(o.Reg())...), uint64(number), 10)
}

func appendLabel(text []byte, label mc.LabelID) []byte {
	return strconv.AppendUint(append(text, "%L"...), uint64(label), 10)
}

func appendTableName(text []byte, table int32) []byte {
	return strconv.AppendInt(append(text, "%table"...), int64(table), 10)
}

// AppendDeclarations appends those of the registers and local variables of the function just emitted.
func (e *Emitter) AppendDeclarations(text []byte) []byte {
	for i, slot := range e.f.Frame.Slots {
		text = machine.DeclareBytes(append(text, "\t.local "...), machine.Numbered(machine.LocalPrefix, i), slot.Size, int(slot.Align))
		text = append(text, ";\n"...)
	}
	for class, count := range e.Counts {
		if count > 0 {
			text = append(append(text, "\t.reg "...), [...]string{".pred ", ".b16 ", ".b32 ", ".b64 "}[class]...)
			text = append(append(text, isa.Set.RegName(machine.Family(mir.Class(class)))...), '<')
			text = append(strconv.AppendUint(text, uint64(count)+1, 10), ">;\n"...)
		}
	}
	return text
}
