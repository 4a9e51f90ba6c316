package emit

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/arm64/asm/parse"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/asm/assembler"
	shared "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/mc"
)

// inliner is the memory that inline assembly needs. It spells the operands.
type inliner struct {
	f         *mir.Func
	symbol    func(dst []byte, s mc.Symbol) []byte
	parser    parse.Parser
	assembler *assembler.Assembler
	fragment  assembler.Fragment
	text      []byte
}

func (e *Emitter) inlineAsm(operands []mir.Operand) {
	statement := e.BeginStatement(operands)
	saves := statement.ClobbersFramePointer && e.frame.pointer
	if e.inliner.f = e.Func; saves {
		e.put(isa.STRXpre, reg(machine.FP), sp, -machine.StackAlign)
	}
	if statement.Text != "" && e.Text {
		e.inliner.symbol = e.printer.Symbol
		e.PrintStatement(&statement, &e.inliner, "", "")
	}
	if statement.Text != "" && (!e.Text || e.Listener != nil) {
		e.assemble(&statement)
	}
	if statement.Exit != 0 {
		number, done := operands[statement.Exit].Unit, e.NewLabel()
		e.makeNumber(number, 0)
		for label := statement.FirstExit; label < statement.EndExits; label++ {
			e.branch(isa.B, done)
			e.Label(label)
			e.makeNumber(number, int64(label-statement.FirstExit)+1)
		}
		e.Label(done)
	}
	if saves {
		e.put(isa.LDRXpost, reg(machine.FP), sp, machine.StackAlign)
	}
}

func (e *Emitter) assemble(statement *shared.Statement) {
	in := &e.inliner
	if in.assembler == nil {
		in.assembler = in.parser.NewAssembler()
	}
	if in.parser.Listen, in.symbol = nil, shared.AppendFragmentSymbol; e.Listener != nil {
		in.parser.Listen = e.overhear
	}
	if in.text = e.AppendStatement(in.text[:0], statement, in); e.Err != nil {
		return
	}
	switch err := in.assembler.Fragment(string(in.text), &in.fragment); {
	case e.Text:
	case err != nil:
		e.NeedsAssembler = true
	default:
		e.AddFragment(&in.fragment)
	}
}

// overhear shows the Listener an instruction of inline assembly. It cannot follow a branch or a symbol.
func (e *Emitter) overhear(parsed *parse.Parsed) {
	if _, isNumber := parsed.Value.Number(); !isNumber || parsed.Desc().Is(mc.Branch) {
		parsed.Reset(&isa.Set, 0)
	}
	e.Listener.Inst(&parsed.Inst, e.Origin)
}

// AppendAsmOperand implements the shared emitter's OperandPrinter.
func (in *inliner) AppendAsmOperand(dst []byte, operands []mir.Operand, _ *mir.AsmOperand, modifier byte) ([]byte, bool) {
	o := &operands[0]
	switch {
	case o.Flags&mir.InAddress != 0 || o.IsReg() && modifier == 'a':
		return append(append(append(dst, '['), isa.Set.RegName(isa.Set.Class(isa.GPR64).Reg(o.Unit))...), ']'), modifier == 0 || modifier == 'a'
	case o.Kind == mir.KindRef:
		if dst = in.symbol(dst, mc.Symbol(o.Value+1)); in.f.Refs[o.Value].Addend != 0 {
			dst = strconv.AppendInt(append(dst, '+'), in.f.Refs[o.Value].Addend, 10)
		}
		return dst, strings.IndexByte("\x00cla", modifier) >= 0
	case o.Kind == mir.KindReserved || !o.IsReg() && in.f.ImmValue(*o) == 0 && (modifier == 'w' || modifier == 'x'):
		return append(dst, cmp.Or(modifier, 'x'), 'z', 'r'), modifier == 0 || modifier == 'w' || modifier == 'x'
	case !o.IsReg() && modifier == 'n':
		return strconv.AppendInt(dst, -in.f.ImmValue(*o), 10), true
	case !o.IsReg():
		return strconv.AppendInt(dst, in.f.ImmValue(*o), 10), strings.IndexByte("\x00cwx", modifier) >= 0
	}
	letters := "xw"
	if !isGeneral(o.Unit) {
		letters = "vbhsdq"
	}
	letter := cmp.Or(modifier, letters[0])
	return strconv.AppendInt(append(dst, letter), reg(o.Unit), 10), strings.IndexByte(letters, letter) >= 0
}
