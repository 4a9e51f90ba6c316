package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/encoding/encode"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/arch/x86/psabi"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/object"
	"github.com/lathe-ir/lathe/internal/objfile/relax"
	"github.com/lathe-ir/lathe/mc"
)

// always is the condition of a plain jump.
const always machine.Cond = 16

// branch emits a jump within the function. The condition may be always.
func (e *Emitter) branch(cond machine.Cond, target mc.LabelID) {
	branch := relax.Branch{Form: psabi.ConditionalForm, Code: uint32(cond)}
	if cond == always {
		branch.Form = psabi.JumpForm
	}
	if !e.AddBranch(branch, target) {
		return
	}
	if cond == always {
		e.inst = e.Set.NewInst(isa.JMP_1, mc.LabelOp(target))
	} else {
		e.inst = e.Set.NewInst(isa.JCC_1, mc.LabelOp(target), mc.ImmOp(int64(cond), mc.I8))
	}
	e.show()
}

// show gives the instruction just built to the listener and the printer.
func (e *Emitter) show() {
	if e.Listener != nil {
		e.Listener.Inst(&e.inst, e.Origin)
	}
	if e.Text {
		e.Out.Code = append(e.spell(append(e.Out.Code, '\t')), '\n')
	}
}

// spell appends the instruction just built. GNU as warns of a data16 prefix on a line of its own.
func (e *Emitter) spell(text []byte) []byte {
	if e.inst.Opcode() == isa.DATA16_PREFIX {
		return append(text, ".byte\t0x66"...)
	}
	return e.printer.Append(text, &e.inst)
}

// flush emits the instruction just built.
func (e *Emitter) flush() {
	if e.isEmulated(&e.inst) {
		e.emulate()
		return
	}
	e.BeginInst()
	if e.Text || e.Listener != nil {
		if e.show(); e.Text {
			return
		}
	}
	start := len(e.Code.Bytes)
	code, fields, err := encode.Append(e.Code.Bytes, &e.inst)
	if e.Code.Bytes = code; err != nil {
		e.Fail("%w", err)
	}
	if fields.Disp.Size != 0 {
		e.addFieldFixup(start, fields.Disp)
	}
	if fields.Imm.Size != 0 {
		e.addFieldFixup(start, fields.Imm)
	}
}

// addFieldFixup notes a symbolic field of the instruction just built, which is at start.
func (e *Emitter) addFieldFixup(start int, field encode.Field) {
	operand := e.inst.Operand(int(field.Operand))
	e.addFixup(e.inst.Opcode(), start, field, &e.Func.Refs[operand.Symbol()-1], operand.Imm(), operand.Kind() == mc.Immediate)
}

// addFixup notes that a field, which is an immediate or a displacement, holds an address plus addend.
func (e *Emitter) addFixup(op mc.Opcode, start int, field encode.Field, ref *mir.Ref, addend int64, immediate bool) {
	fixup := e.NewFixup()
	fixup.Ref, fixup.Offset = *ref, uint32(start)+uint32(field.Offset)
	fixup.Ref.Addend = addend + int64(field.Adjust)
	switch {
	case field.Size == 8:
		fixup.Kind = object.Abs64
	case field.Size != 4:
		e.Fail("%s has no room for an address", e.Set.Name(op))
	case !field.PCRelative && field.Signed:
		fixup.Kind = psabi.Abs32Signed
	case !field.PCRelative:
		fixup.Kind = object.Abs32
	case fixup.Ref.Variant == mc.NoVariant && immediate && fixup.Ref.Kind == mir.RefGlobal && addend == 0:
		// As assemblers do, let the linker send any call or jump through the PLT if it must.
		fixup.Kind, fixup.Ref.Variant = object.Rel32, mc.PLT
	case fixup.Ref.Variant != mc.GOTPCREL || addend != 0 || op != isa.MOV64rm && op != isa.CALL64m && op != isa.JMP64m:
		fixup.Kind = object.Rel32
	case field.HasREX:
		fixup.Kind = psabi.Rel32RelaxableREX
	default:
		fixup.Kind = psabi.Rel32Relaxable
	}
}
