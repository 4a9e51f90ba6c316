package edit

// A debug record holds until the next one of its variable. So a pass that takes a block off a path must leave something
// in place of the block's records, or a debugger would go on showing the values from before them.

import (
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

func unknown(v *ir.Value) *ir.Value { return ir.Poison(v.Type()) }

// ObscureBefore says, just before an instruction, that the variables which a block sets have no known value.
func ObscureBefore(block *ir.Block, before *ir.Instruction) {
	if block.Body().HasRecords() {
		for inst := range block.Instructions() {
			for r := range inst.DebugRecords() {
				image := unknown
				if r.Kind == ir.DebugDeclare {
					image = (*ir.Value).AsValue
				}
				ir.Internal(access.Key{}).CopyRecord(r, before, image)
			}
		}
	}
}

// PassOnRecords moves the records of an instruction to the start of a block that other paths reach too, so with no known values.
func PassOnRecords(from *ir.Instruction, to *ir.Block) {
	if body := to.Body(); body.HasRecords() {
		for r := range from.DebugRecords() {
			if r.Kind != ir.DebugDeclare && r.Kind != ir.DebugLabel && (r.Value() == nil || !r.Value().IsUndefOrPoison()) {
				r.SetOperand(ir.RecordValue, body.NewValueMetadata(ir.Poison(ir.I64)).Ref())
			}
		}
		to.FirstNonPhi().TakeDebugRecords(from)
	}
}

// Continue puts a copy of the code that follows a block at its end, after the debug records of its terminator.
func Continue(block *ir.Block, twin *ir.Instruction) {
	twin.InsertBefore(block.Last())
	twin.TakeDebugRecords(block.Last())
}

// SplitTerminator moves a block's terminator to a new block, which it returns. The debug records stay, for any other way out that is added.
func SplitTerminator(block *ir.Block) *ir.Block {
	rest := block.SplitBefore(block.Last())
	block.Last().TakeDebugRecords(rest.Last())
	return rest
}

// Records copies those of an instruction to just before another. The copies name the images of their values.
func (c *Cloner) Records(from, before *ir.Instruction) {
	for r := range from.DebugRecords() {
		ir.Internal(access.Key{}).CopyRecord(r, before, c.Value)
	}
}

// Redescribe changes one of the values that a record names.
func (f *Function) Redescribe(r *ir.DebugRecord, index int, v *ir.Value) {
	var storage [MostDescribedValues]*ir.Value
	values := AppendDescribed(storage[:0], r)
	values[index] = v
	setDescribed(r, f.Body, values, r.Value() == nil)
}

// ObscureObject says, just before an instruction, that the variables in the object at an address no longer hold their values there.
func (f *Function) ObscureObject(pointer *ir.Value, before *ir.Instruction) {
	if !f.Body.HasRecords() {
		return
	}
	object := pointer.UnderlyingObject()
	if !object.IsLocal() {
		return
	}
	var storage [4]*ir.DebugRecord
	for _, r := range ir.Internal(access.Key{}).AppendRecords(storage[:0], object) {
		if r.Kind == ir.DebugDeclare && r.Value() == object {
			stale := before.AddDebugRecord(ir.DebugValue)
			// Not the value, even for a moment: that leads back to only one record, which must stay the declaration.
			for _, which := range [...]ir.RecordOperand{ir.RecordVariable, ir.RecordExpression, ir.RecordLocation} {
				stale.SetOperand(which, r.OperandRef(which))
			}
			stale.SetOperand(ir.RecordValue, f.Body.NewValueMetadata(unknown(object)).Ref())
		}
	}
}
