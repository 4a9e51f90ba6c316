package emit

// Inline assembly becomes text, with its operands filled in. For an object, that text is then assembled by
// itself and its bytes join the function's. A statement that cannot be, because it reaches for a section, a
// macro or a label outside itself, sets NeedsAssembler: the caller must then assemble the module's whole text.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/x86/asm/syntax"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	asm "github.com/lathe-ir/lathe/internal/asm/assembler"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/mc"
)

// AsmError is a fault in an inline assembly statement.
type AsmError struct {
	// Pos is the statement's ir.Pos.
	Pos     uint32
	Message string
}

func (e *AsmError) Error() string { return e.Message }

const (
	// AsmStart and AsmEnd are the lines around a statement in text. With Options.MarkAsm, its
	// position follows the first.
	AsmStart, AsmEnd = "\t#APP", "\t#NO_APP"
	// refPrefix, with a number, stands for one of the function's references while a statement is assembled.
	refPrefix = "lathe.ref."
	// maxAsmAlign is the most that a gap can pad to.
	maxAsmAlign = 128
)

// inliner is the memory that inline assembly needs.
type inliner struct {
	parser    parse.Parser
	assembler *asm.Assembler
	fragment  asm.Fragment
	printer   syntax.Printer
	text      []byte

	statement *mir.Asm
	operands  []mir.Operand
	// firstExit is the label of the statement's first way out, if it has an Exit.
	firstExit mc.LabelID
	// count is the number of the function's statements so far.
	count int64
}

func (e *Emitter) inlineAsm(operands []mir.Operand) {
	if e.Marks {
		e.mark()
	}
	in := &e.inliner
	in.statement, in.operands, in.firstExit = &e.f.Asms[operands[0].Value], operands, e.labels
	in.count++
	for _, o := range in.statement.Operands {
		if o.Label && in.statement.Exit != 0 {
			e.newLabel()
		}
	}
	endExits := e.labels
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
		e.numberExits(&operands[in.statement.Exit], in.firstExit, endExits)
	}
	if saves {
		e.put(isa.POP64r, pointer(isa.RBP))
		e.put(isa.POP64r, pointer(isa.RBP))
	}
}

// numberExits joins the ways out of a statement, and leaves the flags as they are.
func (e *Emitter) numberExits(number *mir.Operand, first, end mc.LabelID) {
	reg, done := mc.RegOp(e.Set.Class(isa.GR32).Reg(number.Unit), mc.I32), e.newLabel()
	e.put(isa.MOV32ri, reg, mc.ImmOp(0, mc.I32))
	for label := first; label < end; label++ {
		e.branch(always, done)
		if e.label(label); e.BranchProtection {
			e.put(isa.ENDBR64)
		}
		e.put(isa.MOV32ri, reg, mc.ImmOp(int64(label-first)+1, mc.I32))
	}
	e.label(done)
}

func (e *Emitter) printAsm() {
	in, text := &e.inliner, append(e.out.Code, AsmStart...)
	if e.MarkAsm {
		text = strconv.AppendUint(append(text, ' '), uint64(in.statement.Pos), 10)
	}
	switches := [...]string{isa.ATT: "\n\t.att_syntax", isa.Intel: "\n\t.intel_syntax noprefix"}
	if in.statement.Dialect != e.Dialect {
		text = append(text, switches[in.statement.Dialect]...)
	}
	in.printer.Symbol = e.printer.Symbol
	text = e.appendAsm(append(text, "\n\t"...))
	if in.statement.Dialect != e.Dialect || strings.Contains(in.statement.Text, "_syntax") {
		text = append(text, switches[e.Dialect]...)
	}
	e.out.Code, e.silent = append(text, "\n"+AsmEnd+"\n"...), false
}

func appendRefName(dst []byte, s mc.Symbol) []byte {
	return strconv.AppendUint(append(dst, refPrefix...), uint64(s), 10)
}

func (e *Emitter) assembleAsm() {
	in := &e.inliner
	if in.parser.Set != e.Set {
		in.parser = parse.Parser{Set: e.Set, Listen: e.overhear}
		in.assembler = in.parser.NewAssembler()
	}
	in.parser.Dialect, in.printer.Symbol = in.statement.Dialect, appendRefName
	in.text = e.appendAsm(in.text[:0])
	if e.err != nil {
		return
	}
	f := &in.fragment
	if err := in.assembler.Fragment(string(in.text), f); e.Text {
		if err != nil || strings.Contains(in.statement.Text, ".byte") {
			e.tellUnknown()
		}
		return
	} else if err != nil || f.Align > maxAsmAlign {
		e.NeedsAssembler = true
		return
	}
	if f.Align > 1 {
		e.code.AddPadding(uint32(f.Align), uint32(f.Align))
		e.out.Align = max(e.out.Align, uint32(f.Align))
	}
	for _, r := range f.References {
		ref, ok := e.refNamed(r)
		if !ok {
			e.NeedsAssembler = true
			return
		}
		fixup := object.Fixup{Ref: ref, Offset: uint32(len(e.code.Bytes)) + uint32(r.Offset), Kind: r.Kind}
		fixup.Ref.Addend, fixup.Ref.Variant = r.Addend, r.Variant
		*e.newFixup() = fixup
	}
	e.code.Bytes, e.silent = append(e.code.Bytes, f.Code...), e.silent && len(f.Code) == 0
}

// refNamed returns what a statement's reference stands for: an operand, or a symbol that its text names. A section's
// name, or a thread-local variable that the module may not declare, needs the assembler.
func (e *Emitter) refNamed(r asm.Reference) (mir.Ref, bool) {
	if digits, isOperand := strings.CutPrefix(r.Name, refPrefix); isOperand {
		number, err := strconv.Atoi(digits)
		if err != nil || number < 1 || number > len(e.f.Refs) {
			return mir.Ref{}, false
		}
		return e.f.Refs[number-1], true
	}
	if r.Name[0] == '.' || r.Variant != mc.NoVariant && r.Variant != mc.PLT && r.Variant != mc.GOTPCREL {
		return mir.Ref{}, false
	}
	ref := e.f.NewExternal(r.Name, r.Variant)
	e.out.Externals = e.f.Externals
	return ref, true
}

// overhear shows the Listener an instruction of a statement. The statement's own labels, and so its
// jumps, are not part of the stream.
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
	e.Listener.Inst(&e.inst, e.origin)
}

func (e *Emitter) tellUnknown() {
	if e.Listener != nil {
		e.inst.Reset(e.Set, 0)
		e.Listener.Inst(&e.inst, e.origin)
	}
}

func (e *Emitter) failAsm(format string, args ...any) {
	if e.err == nil {
		e.err = &AsmError{e.inliner.statement.Pos, fmt.Sprintf(format, args...)}
	}
}

// appendAsm appends the statement's template with its operands filled in. $( a $| b $) gives each dialect its own text.
func (e *Emitter) appendAsm(dst []byte) []byte {
	in := &e.inliner
	in.printer.Dialect = in.statement.Dialect
	const outside = -1
	for rest, alternative := in.statement.Text, outside; ; {
		plain, after, found := strings.Cut(rest, "$")
		shown := alternative == outside || alternative == int(in.statement.Dialect)
		if shown {
			dst = append(dst, plain...)
		}
		if !found {
			return dst
		}
		var escape string
		switch escape, rest = cutEscape(after); {
		case escape == "(":
			alternative = 0
		case escape == "|" && alternative != outside:
			alternative++
		case escape == ")":
			alternative = outside
		case shown:
			dst = e.appendEscape(dst, escape)
		}
	}
}

// cutEscape splits what follows a $: one character, a number, or whatever is in braces.
func cutEscape(text string) (escape, rest string) {
	if inside, ok := strings.CutPrefix(text, "{"); ok {
		escape, rest, _ = strings.Cut(inside, "}")
		return escape, rest
	}
	n := max(len(text)-len(strings.TrimLeft(text, "0123456789")), min(1, len(text)))
	return text[:n], text[n:]
}

func (e *Emitter) appendEscape(dst []byte, escape string) []byte {
	in := &e.inliner
	switch escape {
	case "$", "|":
		return append(dst, escape...)
	case ":uid":
		// Each pair of a function and a statement has its own number.
		sum := int64(e.out.Index) + in.count
		return strconv.AppendInt(dst, sum*(sum+1)/2+in.count, 10)
	case ":private":
		return append(dst, ".L"...)
	case ":comment":
		return append(dst, '#')
	}
	digits, modifier, _ := strings.Cut(escape, ":")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 0 || number >= len(in.statement.Operands) || in.statement.Operands[number].Position == 0 {
		e.failAsm("this inline assembly has no operand $%s that its text can name", escape)
		return dst
	}
	place, ok := &in.statement.Operands[number], len(modifier) <= 1
	letter := (modifier + "\x00")[0]
	switch operands := in.operands[place.Position:]; {
	case !ok:
	case operands[0].Flags&mir.InAddress != 0:
		dst, ok = e.appendAsmMemory(dst, e.memory(operands, 0, 0), letter)
	case operands[0].IsReg() || operands[0].Kind == mir.KindReserved:
		dst, ok = e.appendAsmRegister(dst, &operands[0], place, letter)
	default:
		dst, ok = e.appendAsmValue(dst, operands[0], place, letter)
	}
	if !ok {
		e.failAsm("the modifier %q does not suit operand %d of this inline assembly", modifier, number)
	}
	return dst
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

func (e *Emitter) appendAsmValue(dst []byte, operand mir.Operand, place *mir.AsmOperand, letter byte) ([]byte, bool) {
	if in := &e.inliner; place.Label && in.statement.Exit != 0 {
		operand = e.f.NewRef(mir.Ref{Kind: mir.RefBlock, Index: int32(in.firstExit) + operand.Value - 1})
	}
	o := e.plainOperand(&operand, &mc.OperandDesc{})
	switch {
	case letter == 'n' && o.Symbol() == 0:
		return e.appendOperand(dst, isa.JMP_4, mc.ImmOp(-o.Imm(), 0)), true
	case letter == 'a' && o.Symbol() != 0:
		return e.appendAsmMemory(dst, e.withSymbol(address(isa.RIP, o.Imm()), &operand), 0)
	case strings.IndexByte("acPpl", letter) >= 0:
		return e.appendOperand(dst, isa.JMP_4, o), true
	}
	return e.appendOperand(dst, isa.MOV64ri, o), strings.IndexByte(sizeLetters, letter) >= 0
}

func (e *Emitter) appendAsmRegister(dst []byte, operand *mir.Operand, place *mir.AsmOperand, letter byte) ([]byte, bool) {
	unit := e.unitOf(operand)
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
