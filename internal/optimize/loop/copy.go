package loop

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// maxGrowth bounds the instructions that one sweep adds to a function by copying, beyond what pragmas ask for.
const maxGrowth = 20000

// measure returns the size of some blocks, and whether they may be copied.
func (p *Passes) measure(blocks []*ir.Block) (size int, copyable bool) {
	for _, block := range blocks {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if size += sizeOf(inst); !p.F.CanDuplicate(inst) {
				return size, false
			}
		}
	}
	return size, true
}

// mayGrow reports whether so many more instructions may be made, and counts them.
func (p *Passes) mayGrow(size int) bool {
	p.grown += size
	return p.grown <= maxGrowth && p.F.Allow()
}

// forgetScopes drops the alias scopes of a copy, since they may be declared afresh in each iteration.
func forgetScopes(twin *ir.Instruction) {
	if twin.HasAttachment(ir.AttachAliasScope) || twin.HasAttachment(ir.AttachNoAlias) {
		twin.SetAttachment(ir.AttachAliasScope, ir.MetadataRef{})
		twin.SetAttachment(ir.AttachNoAlias, ir.MetadataRef{})
	}
}

// copyBlocks copies a closed loop after a block, with its edges to the exits. The cloner then has the images.
func (p *Passes) copyBlocks(l *Loop, after *ir.Block) []*ir.Block {
	copies := p.cloner.Blocks(p.F, l.Blocks, after)
	p.exits = l.AppendExits(p.exits[:0])
	for _, exit := range p.exits {
		p.joinExit(exit.To, exit.From, p.cloner.Block(exit.From))
	}
	return copies
}

// peel puts a copy of one iteration of a closed loop on the edge from entry to the header, and returns the copy
// of the latch, from which the header is now entered. The cloner has the images of the blocks.
func (p *Passes) peel(l *Loop, entry *ir.Block) *ir.Block {
	p.cloner.Reset()
	for phi := range l.Header.Phis() {
		p.cloner.Set(phi.AsValue(), phi.IncomingFor(entry))
	}
	copies := p.copyBlocks(l, l.Header.Prev())
	first, latch := copies[0], p.cloner.Block(l.Latch)
	redirect(latch, first, l.Header)
	redirect(entry, l.Header, first)
	dropHints(latch.Last())
	for phi := range l.Header.Phis() {
		i := 0
		if phi.IncomingBlock(0) == l.Latch {
			i = 1
		}
		phi.SetOperand(i, p.cloner.Value(phi.IncomingValue(1-i)))
		phi.SetIncomingBlock(i, latch)
	}
	declares := false
	for inst := range Instructions(l) {
		declares = declares || inst.Intrinsic() == ir.IntrinsicNoAliasScopeDecl
	}
	for _, block := range copies {
		for inst := range block.Instructions() {
			if declares {
				forgetScopes(inst)
			}
			if p.joinSteps(inst); inst.NumOperands() == 0 || !inst.Operand(0).IsConstant() || inst.Opcode() == ir.OpPhi {
				continue
			}
			if folded := inst.Fold(); folded != nil {
				edit.Replace(inst, folded)
			}
		}
	}
	return latch
}

// settle makes the latest copy of a block that tests for an exit always stay in the loop, or always leave.
func (p *Passes) settle(l *Loop, block *ir.Block, stays bool) {
	edge, _ := l.ExitTest(block)
	if !stays {
		edge = 1 - edge
	}
	twin := p.cloner.Block(block)
	p.F.Jump(twin, twin.Last().Successor(edge))
}

// joinSteps turns (x + 1) + 1 into x + 2, and likewise for pointers. The copies of a counter then do not wait for each other.
func (p *Passes) joinSteps(inst *ir.Instruction) {
	if op := inst.Opcode(); op != ir.OpAdd && op != ir.OpGetElementPtr || inst.NumOperands() != 2 {
		return
	}
	inner := edit.Made(inst.Operand(0), inst.Opcode())
	if inner == nil || inner.NumOperands() != 2 || inner.SourceType() != inst.SourceType() || inner.Operand(1).Type() != inst.Operand(1).Type() {
		return
	}
	t := inst.Operand(1).Type()
	x, xKnown := inner.Operand(1).IntValue()
	y, yKnown := inst.Operand(1).IntValue()
	// The flags still hold if both go one way, and their sum is small.
	if xKnown && yKnown && t.Bits() >= 32 && x < 0 == (y < 0) && uint64(x+1<<24)|uint64(y+1<<24) < 1<<25 {
		inst.SetOperand(0, inner.Operand(0))
		inst.SetOperand(1, p.F.B.Int(t, x+y))
		if inst.SetFlags(inst.Flags() & inner.Flags()); x < 0 {
			inst.SetFlags(inst.Flags() &^ ir.FlagNUW)
		}
	}
}
