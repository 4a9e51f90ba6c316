package edit

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// Cloner copies code within one body, and remembers the image of each value and block. What has no image stands for itself.
type Cloner struct {
	values, blocks table.Sparse[*ir.Value] // by ID
	copies         []*ir.Block
}

// Reset forgets the images.
func (c *Cloner) Reset() {
	c.values.Reset()
	c.blocks.Reset()
}

func (c *Cloner) tableOf(v *ir.Value) *table.Sparse[*ir.Value] {
	if v.Kind() == ir.KindBlock {
		return &c.blocks
	}
	return &c.values
}

// Set gives an instruction, argument or block its image.
func (c *Cloner) Set(from, to *ir.Value) { *c.tableOf(from).At(from.ID()) = to }

// Value returns the image of v.
func (c *Cloner) Value(v *ir.Value) *ir.Value {
	if v.IsLocal() {
		if image := c.tableOf(v).Find(v.ID()); image != nil && *image != nil {
			return *image
		}
	}
	return v
}

// Block returns the image of a block.
func (c *Cloner) Block(block *ir.Block) *ir.Block { return c.Value(block.AsValue()).AsBlock() }

// Instruction returns a copy, in no block, whose operands and debug records name the images of the original's.
// The copy becomes the original's image.
func (c *Cloner) Instruction(inst *ir.Instruction) *ir.Instruction {
	twin := ir.Internal(access.Key{}).CloneWith(inst, inst.Body(), c.Value)
	c.Set(inst.AsValue(), twin.AsValue())
	return twin
}

// Blocks copies blocks that are in reverse postorder, and places the copies after a block. An instruction that
// already has an image, such as a header's phi, is not copied. Phis outside the copies get no new entries.
// The result is valid until the next call.
func (c *Cloner) Blocks(f *Function, blocks []*ir.Block, after *ir.Block) []*ir.Block {
	c.copies = c.copies[:0]
	for _, block := range blocks {
		twin := f.Body.NewBlock()
		twin.MoveAfter(after)
		c.Set(block.AsValue(), twin.AsValue())
		c.copies, after = append(c.copies, twin), twin
	}
	firstCopy := f.Body.NumValues()
	for i, block := range blocks {
		for inst := block.First(); inst != nil; inst = inst.Next() {
			if *c.values.At(inst.ID()) == nil {
				c.copies[i].Append(c.Instruction(inst))
			}
		}
	}
	for _, block := range blocks { // a phi's entry may come from further on
		for phi := range block.Phis() {
			if twin := Made(c.Value(phi.AsValue()), ir.OpPhi); twin != nil && twin.ID() >= firstCopy {
				for i, v := range phi.Operands() {
					twin.SetOperand(i, c.Value(v))
				}
			}
		}
	}
	f.EdgesChanged()
	return c.copies
}

// CanDuplicate reports whether a copy of inst may be put on another path.
func (f *Function) CanDuplicate(inst *ir.Instruction) bool {
	switch op := inst.Opcode(); {
	case op == ir.OpIndirectBr || op == ir.OpCallBr || op == ir.OpAlloca || inst.Type() == ir.Token:
		return false
	case inst.IsCall():
		// Assembly may define a label.
		return f.Call(inst).Traits&(analysis.Convergent|analysis.ReturnsTwice) == 0 && !inst.HasFnAttr(ir.AttrNoDuplicate) &&
			(inst.Callee().AsInlineAsm() == nil || !inst.Callee().AsInlineAsm().SideEffect || inst.Callee().AsInlineAsm().Text == "")
	}
	return true
}
