package emit

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	stream "github.com/lathe-ir/lathe/internal/codegen/emit"
	"github.com/lathe-ir/lathe/internal/codegen/layout"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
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

// upperHalves follows where they may be in use.
type upperHalves struct {
	*stream.Stream
	// used says that some value is in a vector register of more than 128 bits, and dirty that one may be now.
	used, dirty bool
	blocks      []upperFacts
	stack       []mir.BlockID
}

// upperFacts says whether the upper halves may be in use at a block's start, and what the block does to them.
type upperFacts struct {
	dirtyIn bool
	out     upperState
}

// enter starts to follow a node's instructions.
func (u *upperHalves) enter(n layout.NodeID) {
	b, isBlock := u.Layout.BlockOf(n)
	u.dirty = u.used && (!isBlock || u.blocks[b].dirtyIn)
}

// analyse finds the facts of each block.
func (u *upperHalves) analyse(s *stream.Stream, hasAVX bool) {
	u.Stream = s
	if u.used = hasAVX && u.hasWideRegisters(); !u.used {
		return
	}
	u.blocks = graph.Cleared(u.blocks, len(u.Func.Blocks))
	dirty := u.stack[:0]
	for _, b := range u.Graph.ReversePostorder() {
		if u.blocks[b].out = u.effect(u.Func.Blocks[b].Insts); u.blocks[b].out == upperDirty {
			dirty = append(dirty, b)
		}
		for _, edge := range u.Func.Succs(b) {
			if u.effect(edge.Moves) == upperDirty {
				dirty = append(dirty, b)
			}
		}
	}
	for len(dirty) > 0 {
		b := dirty[len(dirty)-1]
		dirty = dirty[:len(dirty)-1]
		for _, succ := range u.Graph.Succs(b) {
			facts := &u.blocks[succ]
			if !facts.dirtyIn && facts.out == upperUnchanged {
				dirty = append(dirty, succ)
			}
			facts.dirtyIn = true
		}
	}
	u.stack = dirty
}

func (u *upperHalves) hasWideRegisters() bool {
	for _, reg := range u.Func.VRegs {
		if reg.Class == machine.Vector && reg.Type.Bytes() > xmmBytes {
			return true
		}
	}
	return false
}

func (u *upperHalves) effect(span mir.Span) upperState {
	for i := span.End - 1; i >= span.Start; i-- {
		inst := &u.Func.Insts[i]
		operands := u.Func.OperandsOf(inst)
		if u.hasWideOperand(operands, mir.KindDef) || u.hasWideOperand(operands, mir.KindUse) {
			return upperDirty
		}
		if inst.Flags&mir.Call != 0 && u.mayClear(inst, operands) {
			return upperClean
		}
	}
	return upperUnchanged
}

func (u *upperHalves) hasWideOperand(operands []mir.Operand, kind mir.OperandKind) bool {
	for i := range operands {
		if operand := &operands[i]; operand.Kind == kind && isVector(operand.Unit) && u.TypeOf(operand).Bytes() > xmmBytes {
			return true
		}
	}
	return false
}

// mayClear reports whether nobody needs the upper halves across a call or an exit.
func (u *upperHalves) mayClear(inst *mir.Inst, operands []mir.Operand) bool {
	if inst.Op == mir.OpInlineAsm || u.hasWideOperand(operands, mir.KindUse) {
		return false
	}
	if inst.Flags&mir.Exit != 0 {
		return !u.arePreserved()
	}
	return u.Func.WrittenBy(operands)&machine.VectorUnits == machine.VectorUnits
}

// arePreserved reports whether the function's caller counts on the upper halves. It does under the
// conventions that keep every vector register, and not under Windows's, which keeps xmm6 and above.
func (u *upperHalves) arePreserved() bool { return u.Func.CalleeSaved.Has(machine.XMM0 + 5) }
