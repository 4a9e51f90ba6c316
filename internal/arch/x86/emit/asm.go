package emit

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	asm "github.com/lathe-ir/lathe/internal/asm/assembler"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// inliner is the memory that inline assembly needs.
type inliner struct {
	parser    parse.Parser
	assembler *asm.Assembler
	fragment  asm.Fragment
	printer   syntax.Printer
	text      []byte
	statement stream.Statement
}

func (e *Emitter) inlineAsm(operands []mir.Operand) {
	in := &e.inliner
	in.statement = e.BeginStatement(operands)
	in.printer.Dialect = in.statement.Dialect
	// Two pushes keep the stack aligned. Lowering has made sure that no operand names a slot.
	saves := in.statement.ClobbersFramePointer && e.frame.pointer
	if saves {
		e.put(isa.PUSH64r, pointer(isa.RBP))
		e.put(isa.PUSH64r, pointer(isa.RBP))
	}
	if in.statement.Text != "" && e.Text {
		e.printAsm()
	}
	if in.statement.Text != "" && (!e.Text || e.Listener != nil) {
		e.assembleAsm()
	}
	if in.statement.Exit != 0 {
		e.numberExits(&operands[in.statement.Exit], in.statement.FirstExit, in.statement.EndExits)
	}
	if saves {
		e.put(isa.POP64r, pointer(isa.RBP))
		e.put(isa.POP64r, pointer(isa.RBP))
	}
}

// numberExits gives each label of an asm goto the code that sets its number, and joins them again. It leaves the
// flags as they are.
func (e *Emitter) numberExits(number *mir.Operand, first, end mc.LabelID) {
	reg, done := mc.RegOp(e.Set.Class(isa.GR32).Reg(number.Unit), mc.I32), e.NewLabel()
	e.put(isa.MOV32ri, reg, mc.ImmOp(0, mc.I32))
	for label := first; label < end; label++ {
		e.branch(always, done)
		if e.Label(label); e.BranchProtection {
			e.put(isa.ENDBR64)
		}
		e.put(isa.MOV32ri, reg, mc.ImmOp(int64(label-first)+1, mc.I32))
	}
	e.Label(done)
}

func (e *Emitter) printAsm() {
	in, before, after := &e.inliner, "", ""
	switches := [...]string{isa.ATT: "\n\t.att_syntax", isa.Intel: "\n\t.intel_syntax noprefix"}
	if in.statement.Dialect != e.Dialect {
		before = switches[in.statement.Dialect]
	}
	if before != "" || strings.Contains(in.statement.Text, "_syntax") {
		after = switches[e.Dialect]
	}
	in.printer.Symbol = e.printer.Symbol
	e.PrintStatement(&in.statement, hooks{e}, before, after)
}

func (e *Emitter) assembleAsm() {
	in := &e.inliner
	if in.parser.Set != e.Set {
		in.parser = parse.Parser{Set: e.Set, Listen: e.overhear}
		in.assembler = in.parser.NewAssembler()
	}
	in.parser.Dialect, in.printer.Symbol = in.statement.Dialect, stream.AppendFragmentSymbol
	in.text = e.AppendStatement(in.text[:0], &in.statement, hooks{e})
	if e.Err != nil {
		return
	}
	f := &in.fragment
	if err := in.assembler.Fragment(string(in.text), f); e.Text {
		if err != nil || strings.Contains(in.statement.Text, ".byte") {
			e.tellUnknown()
		}
	} else if err != nil {
		e.NeedsAssembler = true
	} else {
		e.AddFragment(f)
	}
}

// overhear passes to the Listener an instruction of a statement. The statement's own labels, and so its jumps, are
// not part of the stream.
func (e *Emitter) overhear(in *parse.Parsed) {
	e.NeedsAssembler = e.NeedsAssembler || e.isEmulated(&in.Inst)
	if e.Listener == nil || in.Desc().Is(mc.Terminator) {
		e.tellUnknown()
		return
	}
	e.inst = in.Inst
	for i, o := range e.inst.Operands() {
		*e.inst.Operand(i) = o.WithSymbol(0, mc.NoVariant)
	}
	e.Listener.Inst(&e.inst, e.Origin)
}

func (e *Emitter) tellUnknown() {
	if e.Listener != nil {
		e.inst.Reset(e.Set, 0)
		e.Listener.Inst(&e.inst, e.Origin)
	}
}

// AppendAsmOperand implements stream.OperandPrinter.
func (h hooks) AppendAsmOperand(dst []byte, operands []mir.Operand, place *mir.AsmOperand, letter byte) ([]byte, bool) {
	switch e := h.e; {
	case operands[0].Flags&mir.InAddress != 0:
		return e.appendAsmMemory(dst, e.memory(operands, 0, 0), letter)
	case operands[0].IsReg() || operands[0].Kind == mir.KindReserved:
		return e.appendAsmRegister(dst, &operands[0], place, letter)
	default:
		return e.appendAsmValue(dst, operands[0], letter)
	}
}

// appendOperand spells o as the last operand of op would be.
func (e *Emitter) appendOperand(dst []byte, op mc.Opcode, o mc.Operand) []byte {
	last := e.Set.Desc(op).NumOperands() - 1
	e.inst = e.Set.NewInst(op, o, o)
	return e.inliner.printer.AppendOperand(dst, &e.inst, last)
}

// sizeLetters are the modifiers that choose a register's width. Other operands ignore them.
const sizeLetters = "\x00bhwkqxtg"

func (e *Emitter) appendAsmMemory(dst []byte, o mc.Operand, letter byte) ([]byte, bool) {
	m := o.Mem()
	if letter == 'H' {
		m.Disp += wordSize
	} else if letter == 'P' && m.Base == isa.RIP {
		m.Base = 0
	}
	o = mc.MemOp(m, 0).WithSymbol(o.Symbol(), o.Variant())
	return e.appendOperand(dst, isa.LEA64r, o), strings.IndexByte(sizeLetters+"HPa", letter) >= 0
}

func (e *Emitter) appendAsmValue(dst []byte, operand mir.Operand, letter byte) ([]byte, bool) {
	o := e.plainOperand(&operand, &mc.OperandDesc{})
	switch {
	case letter == 'n' && o.Symbol() == 0:
		return e.appendOperand(dst, isa.JMP_4, mc.ImmOp(-o.Imm(), 0)), true
	case letter == 'a' && o.Symbol() != 0:
		return e.appendAsmMemory(dst, e.WithSymbol(address(isa.RIP, o.Imm()), &operand), 0)
	case strings.IndexByte("acPpl", letter) >= 0:
		return e.appendOperand(dst, isa.JMP_4, o), true
	}
	return e.appendOperand(dst, isa.MOV64ri, o), strings.IndexByte(sizeLetters, letter) >= 0
}

func (e *Emitter) appendAsmRegister(dst []byte, operand *mir.Operand, place *mir.AsmOperand, letter byte) ([]byte, bool) {
	unit := e.UnitOf(operand)
	if letter == 'a' {
		dst, _ = e.appendAsmMemory(dst, address(e.reg64(unit), 0), 0)
		return dst, isGeneral(unit)
	}
	var reg mc.Reg
	switch bytes := place.Type.Bytes(); {
	case isGeneral(unit):
		reg = e.generalRegister(unit, bytes, place.HighByte, letter)
	case operand.Kind == mir.KindReserved:
		reg = mc.Reg(operand.Value)
	case e.isMask(unit):
		reg = e.Set.Class(isa.VK64).Reg(unit)
	case !e.isAnyVector(unit):
		reg = e.Set.Class(e.fileOf(unit).Class).Reg(unit)
	case letter == 'g' || letter != 'x' && letter != 't' && bytes > ymmBytes:
		reg = e.Set.Class(isa.VR512).Reg(unit)
	case letter == 't' || letter != 'x' && bytes > xmmBytes:
		reg = e.Set.Class(isa.VR256X).Reg(unit)
	default:
		reg = e.Set.Class(isa.VR128X).Reg(unit)
	}
	if letter == 'V' {
		return append(dst, e.Set.RegName(reg)...), true
	}
	if letter == 'A' && e.inliner.statement.Dialect == isa.ATT {
		dst = append(dst, '*')
	}
	return e.appendOperand(dst, isa.MOV64rr, mc.RegOp(reg, 0)), reg != 0 && strings.IndexByte(sizeLetters+"AP", letter) >= 0
}

func (e *Emitter) generalRegister(unit mir.Unit, bytes int, high bool, letter byte) mc.Reg {
	switch {
	case letter == 'h' || letter == 0 && high:
		if reg := isa.AH + mc.Reg(unit); reg <= isa.BH {
			return reg
		}
		return 0
	case letter == 'V' || letter == 'A':
		bytes = wordSize
	case letter != 0:
		bytes = 1 << (strings.IndexByte("bwkq", letter) + 1) >> 1
	}
	for _, class := range [...]mc.ClassID{isa.GR8, isa.GR16, isa.GR32, isa.GR64} {
		if int(e.Set.Class(class).Bytes) == bytes {
			// Counting from the accumulator finds the stack pointer too, which is never allocated.
			return e.Set.Class(class).Reg(0) + mc.Reg(unit)
		}
	}
	return 0
}
