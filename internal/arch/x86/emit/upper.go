package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
)

// Legacy SSE code runs slowly while the upper halves of the vector registers are in use, so a function
// that uses them runs vzeroupper before it hands control to another.

// upperState says what a block leaves in the upper halves.
type upperState uint8

const (
	upperUnchanged upperState = iota
	upperClean
	upperDirty
)

// findUpperStates sets upperIn for each block.
func (e *Emitter) findUpperStates() {
	if e.usesUpper = e.AVX && e.hasWideRegisters(); !e.usesUpper {
		return
	}
	dirty := e.stack[:0]
	for _, b := range e.Graph.ReversePostorder() {
		if e.blocks[b].upperOut = e.upperEffect(e.Func.Blocks[b].Insts); e.blocks[b].upperOut == upperDirty {
			dirty = append(dirty, b)
		}
		for _, edge := range e.Func.Succs(b) {
			if e.upperEffect(edge.Moves) == upperDirty {
				dirty = append(dirty, b)
			}
		}
	}
	for len(dirty) > 0 {
		b := dirty[len(dirty)-1]
		dirty = dirty[:len(dirty)-1]
		for _, succ := range e.Graph.Succs(b) {
			facts := &e.blocks[succ]
			if !facts.upperIn && facts.upperOut == upperUnchanged {
				dirty = append(dirty, succ)
			}
			facts.upperIn = true
		}
	}
	e.stack = dirty
}

func (e *Emitter) hasWideRegisters() bool {
	for _, reg := range e.Func.VRegs {
		if reg.Class == machine.Vector && reg.Type.Bytes() > xmmBytes {
			return true
		}
	}
	return false
}

func (e *Emitter) upperEffect(span mir.Span) upperState {
	for i := span.End - 1; i >= span.Start; i-- {
		inst := &e.Func.Insts[i]
		operands := e.Func.OperandsOf(inst)
		if e.hasWideOperand(operands, mir.KindDef) || e.hasWideOperand(operands, mir.KindUse) {
			return upperDirty
		}
		if inst.Flags&mir.Call != 0 && e.clearsUpper(inst, operands) {
			return upperClean
		}
	}
	return upperUnchanged
}

func (e *Emitter) hasWideOperand(operands []mir.Operand, kind mir.OperandKind) bool {
	for i := range operands {
		if operand := &operands[i]; operand.Kind == kind && isVector(operand.Unit) && e.TypeOf(operand).Bytes() > xmmBytes {
			return true
		}
	}
	return false
}

// clearsUpper reports whether nobody needs the upper halves across a call or an exit.
func (e *Emitter) clearsUpper(inst *mir.Inst, operands []mir.Operand) bool {
	if inst.Op == mir.OpInlineAsm || e.hasWideOperand(operands, mir.KindUse) {
		return false
	}
	if inst.Flags&mir.Exit != 0 {
		return !e.preservesUpper()
	}
	return e.Func.WrittenBy(operands)&machine.VectorUnits == machine.VectorUnits
}

// preservesUpper reports whether the function's caller counts on the upper halves. It does under the
// conventions that keep every vector register, and not under Windows's, which keeps xmm6 and above.
func (e *Emitter) preservesUpper() bool { return e.Func.CalleeSaved.Has(machine.XMM0 + 5) }
