package memory

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// CopyForwarder is the pass memcpyopt. It makes a copy read from where its source was copied from, and lets a
// value be built where it is wanted rather than in a temporary.
type CopyForwarder struct {
	f      *edit.Function
	copies []*ir.Instruction
	// pointers and users are those of the alloca that was traced last.
	pointers []*ir.Value
	users    []*ir.Instruction
	markers  []*ir.Instruction
}

// farthest bounds the instructions that are looked at before or after a copy.
const farthest = 96

// Run forwards copies.
func (c *CopyForwarder) Run(f *edit.Function) (changed bool) {
	c.f, c.copies = f, c.copies[:0]
	for inst := range f.Body.Instructions() {
		if inst.Opcode() == ir.OpCall && analysis.IsCopy(inst) {
			c.copies = append(c.copies, inst)
		}
	}
	if f.ReturnsTwice {
		return false
	}
	f.Forget()
	for _, inst := range c.copies {
		if inst.Block() == nil || inst.Arg(0).Type() != inst.Arg(1).Type() || !f.Allow() {
			continue
		}
		to, from := f.Argument(inst, 0), f.Argument(inst, 1)
		if c.useConstant(inst, &to, &from) || c.shareAlloca(inst, &to, &from) || c.forward(inst, &to, &from) {
			changed = true
			f.ForgetObjects()
		} else {
			f.Refund()
		}
	}
	return changed
}

// touches is Touches, but passes over what cannot matter quickly. The start of an alloca's life counts as a write.
func (c *CopyForwarder) touches(inst *ir.Instruction, l *analysis.Location) ir.Access {
	if op := inst.Opcode(); analysis.IsComputation(op) || op == ir.OpPhi {
		return ir.AccessNone
	} else if op == ir.OpAlloca && inst.AsValue() == l.Object {
		return ir.AccessWrite
	}
	return c.f.Touches(inst, l)
}

func (c *CopyForwarder) forward(inst *ir.Instruction, to, from *analysis.Location) bool {
	f, writer := c.f, inst.Prev()
	for n := 0; writer != nil && c.touches(writer, from)&ir.AccessWrite == 0; writer, n = writer.Prev(), n+1 {
		if n == farthest {
			return false
		}
	}
	switch {
	case writer == nil:
		return false
	case writer.Opcode() == ir.OpAlloca && writer.AsValue() == from.Object || writer.Intrinsic() == ir.IntrinsicLifetimeStart && writer.Arg(0) == from.Object:
		f.Erase(inst) // the source is undefined
		return true
	case !analysis.IsBlockOperation(writer):
		return writer.Opcode() == ir.OpCall && writer.Intrinsic() == ir.NotIntrinsic && c.buildInPlace(writer, inst, to, from)
	}
	written := f.Argument(writer, 0)
	if !written.Covers(from) && (writer.Arg(0) != inst.Arg(1) || writer.Arg(2) != inst.Arg(2)) {
		return false
	}
	f.B.SetInsertBefore(inst)
	if !analysis.IsCopy(writer) {
		f.Fill(inst.Arg(0), edit.ArgumentAlign(inst, 0), writer.Arg(1), inst.Arg(2))
		f.Erase(inst)
		return true
	}
	offset, original := from.Offset-written.Offset, f.Argument(writer, 1)
	original.Offset, original.Size = original.Offset+offset, from.Size
	if writer.Intrinsic() == ir.IntrinsicMemmove && f.MayOverlap(&written, &original) || writer.Arg(1).Type() != inst.Arg(1).Type() {
		return false
	} else if !c.outlast(writer, inst, &original) {
		return c.buildInPlace(writer, inst, to, from)
	}
	if original.Root != to.Root || original.Offset != to.Offset {
		id := ir.IntrinsicMemcpy
		if f.MayOverlap(to, &original) && !f.IsConstant(&original) {
			id = ir.IntrinsicMemmove
		}
		f.Copy(id, inst.Arg(0), edit.ArgumentAlign(inst, 0), f.Offset(writer.Arg(1), offset), analysis.AlignAt(edit.ArgumentAlign(writer, 1), offset), inst.Arg(2))
	}
	f.Erase(inst)
	return true
}

// outlast reports whether a location keeps its contents from one instruction to a later one in the block. If only the end
// of its alloca's life comes between them, that is moved past the later.
func (c *CopyForwarder) outlast(first, last *ir.Instruction, l *analysis.Location) bool {
	var end *ir.Instruction
	for inst := first.Next(); inst != last; inst = inst.Next() {
		if end == nil && inst.Intrinsic() == ir.IntrinsicLifetimeEnd && inst.Arg(0) == l.Object {
			end = inst
		} else if c.touches(inst, l)&ir.AccessWrite != 0 {
			return false
		}
	}
	if end != nil {
		end.InsertAfter(last)
	}
	return true
}

// wholeAlloca returns the static alloca that a location is all of, or nil.
func (c *CopyForwarder) wholeAlloca(l *analysis.Location) *ir.Instruction {
	if alloca := edit.Made(l.Root, ir.OpAlloca); alloca != nil && l.Offset == 0 && analysis.IsStaticAlloca(alloca) {
		if size, _ := alloca.AllocationSize(c.f.Layout); size == l.Size {
			return alloca
		}
	}
	return nil
}

// trace lists the lifetime markers of an alloca, and the other instructions that use its address. It fails if the
// address is kept, compared or merged with another.
func (c *CopyForwarder) trace(alloca *ir.Instruction) bool {
	const mostUsers = 64
	if uses := c.f.Trace(alloca.AsValue()); uses.Escapes || uses.Compared {
		return false
	}
	c.pointers, c.users, c.markers = append(c.pointers[:0], alloca.AsValue()), c.users[:0], c.markers[:0]
	for len(c.pointers) > 0 {
		for use := range edit.Pop(&c.pointers).Uses() {
			switch user := use.User().AsInstruction(); {
			case len(c.users)+len(c.markers)+len(c.pointers) > mostUsers || user.IsVolatile():
				return false
			case user.IsLifetimeMarker():
				c.markers = append(c.markers, user)
			case user.Opcode() == ir.OpGetElementPtr:
				c.pointers = append(c.pointers, user.AsValue())
			case user.Opcode() == ir.OpLoad || user.Opcode() == ir.OpStore && use.Index() == 1 || user.IsCall():
				c.users = append(c.users, user)
			default:
				return false
			}
		}
	}
	return true
}

func eraseAll(insts []*ir.Instruction) {
	for _, inst := range insts {
		inst.Erase()
	}
}

// useConstant replaces a variable that is filled from a constant, and then only read, by the constant. If that is less aligned,
// only loads and the C library may read it, since another function may count on the alignment.
func (c *CopyForwarder) useConstant(inst *ir.Instruction, to, from *analysis.Location) bool {
	f, alloca := c.f, c.wholeAlloca(to)
	if alloca == nil || from.Root.AsVariable() == nil || !f.IsConstant(from) || !inst.Arg(1).IsConstant() || !c.trace(alloca) {
		return false
	}
	whole, source := to.Whole(), inst.Arg(1)
	align := max(source.PointerAlignment(f.Layout), 1)
	for _, user := range c.users {
		if user != inst && (f.Touches(user, &whole)&ir.AccessWrite != 0 || align < alloca.Align() && !c.toleratesMisalignment(user)) {
			return false
		}
	}
	for _, user := range c.users {
		if user.Opcode() == ir.OpLoad && align < alloca.Align() {
			user.SetAlign(min(user.Align(), align))
		}
	}
	eraseAll(c.markers)
	inst.Erase()
	edit.Replace(alloca, source)
	return true
}

func (c *CopyForwarder) toleratesMisalignment(user *ir.Instruction) bool {
	if !user.IsCall() {
		return analysis.IsPlainAccess(user)
	}
	return c.f.Call(user).Library != analysis.NotLibrary &&
		!slices.ContainsFunc(user.Attributes().Params(), func(set *ir.AttributeSet) bool { return set.Int(ir.AttrAlign) > 1 })
}

// buildInPlace has a call write its result straight to where the copy would put it.
func (c *CopyForwarder) buildInPlace(call, inst *ir.Instruction, to, from *analysis.Location) bool {
	f, temporary := c.f, c.wholeAlloca(from)
	if temporary == nil || !c.trace(temporary) || len(c.users) != 2 {
		return false
	}
	// Unless the temporary starts anew, it may carry what the call left there in an earlier iteration.
	if cfg := f.CFG(); cfg.Cyclic() && cfg.LoopOf(call.Block()) != 0 && !slices.ContainsFunc(c.markers, func(marker *ir.Instruction) bool {
		return marker.Block() == call.Block() && (marker.ComesBefore(call) || inst.ComesBefore(marker))
	}) {
		return false
	}
	for _, operand := range call.Operands() {
		if operand != temporary.AsValue() && operand.Type().IsPointer() && operand.UnderlyingObject() == temporary.AsValue() {
			return false
		}
	}
	// If the call or what follows it throws, the caller must not see the target half written.
	unseen := to.IsLocal()
	if arg := to.Root.AsArgument(); arg != nil {
		unseen = arg.Attributes().Has(ir.AttrDeadOnUnwind) && arg.Attributes().Has(ir.AttrWritable)
	}
	var start *ir.Instruction
	for between := call; between != inst; between = between.Next() {
		if start == nil && between.Intrinsic() == ir.IntrinsicLifetimeStart && between.Arg(0) == to.Object {
			start = between
		} else if c.touches(between, to) != ir.AccessNone || between != call && c.touches(between, from) != ir.AccessNone || !f.Continues(between) && !unseen {
			return false
		}
	}
	root := to.Root.AsInstruction()
	if !unseen && !analysis.IsBlockOperation(call) || root != nil && root.Block() == call.Block() && !root.ComesBefore(call) {
		return false
	}
	if !c.align(to, inst, temporary.Align()) {
		return false
	}
	if start != nil {
		start.InsertBefore(call)
	}
	f.B.SetInsertBefore(call)
	call.ReplaceUsesOfWith(temporary.AsValue(), f.B.PtrAdd(to.Root, to.Offset))
	call.SetTailKind(ir.TailNone)
	call.KeepAttachments(func(kind ir.AttachmentKind) bool { return kind == ir.AttachDebug })
	f.Erase(inst)
	return true
}

// align makes sure that the target of a copy has an alignment, if it can.
func (c *CopyForwarder) align(to *analysis.Location, inst *ir.Instruction, align int) bool {
	if alloca := edit.Made(to.Root, ir.OpAlloca); alloca != nil && to.Offset%int64(align) == 0 {
		alloca.SetAlign(max(alloca.Align(), align))
		return true
	}
	return max(edit.ArgumentAlign(inst, 0), inst.Arg(0).PointerAlignment(c.f.Layout)) >= align
}

// shareAlloca gives two variables one place, where the first is finished with once it has been copied to the second.
func (c *CopyForwarder) shareAlloca(inst *ir.Instruction, to, from *analysis.Location) bool {
	f, target, source := c.f, c.wholeAlloca(to), c.wholeAlloca(from)
	if target == nil || source == nil || target == source || !c.trace(target) {
		return false
	}
	cfg, block := f.CFG(), inst.Block()
	for _, user := range c.users {
		if user != inst && !comesBefore(cfg, inst, user) {
			return false
		}
	}
	if !c.trace(source) {
		return false
	}
	// In a loop, the source must die before the copy is made again.
	inLoop := cfg.Cyclic() && cfg.LoopOf(block) != 0
	ended := !inLoop
	for _, marker := range c.markers {
		ended = ended || marker.Intrinsic() == ir.IntrinsicLifetimeEnd && marker.Block() == block && inst.ComesBefore(marker)
	}
	for _, user := range c.users {
		earlier := user.Block() != block && !inLoop && cfg.IsReachable(user.Block()) && cfg.Loops().Index(cfg.Node(user.Block())) < cfg.Loops().Index(cfg.Node(block))
		if user != inst && !earlier && !comesBefore(cfg, user, inst) {
			return false
		}
	}
	if !ended {
		return false
	}
	for _, alloca := range [...]*ir.Instruction{source, target} {
		c.trace(alloca)
		eraseAll(c.markers)
		for _, user := range c.users { // the two may have been told apart by their types or scopes
			user.KeepAttachments(func(kind ir.AttachmentKind) bool {
				return kind != ir.AttachTBAA && kind != ir.AttachTBAAStruct && kind != ir.AttachNoAlias && kind != ir.AttachAliasScope
			})
		}
	}
	source.SetAlign(max(source.Align(), target.Align()))
	source.InsertBefore(f.Body.Entry().First())
	f.ObscureObject(source.AsValue(), inst)
	inst.Erase()
	edit.Replace(target, source.AsValue())
	return true
}

// comesBefore reports whether first dominates second.
func comesBefore(cfg *analysis.CFG, first, second *ir.Instruction) bool {
	if first.Block() == second.Block() {
		return first.ComesBefore(second)
	}
	return cfg.Dominates(first.Block(), second.Block())
}
