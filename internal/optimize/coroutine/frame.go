package coroutine

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/support/round"
	"github.com/lathe-ir/lathe/ir"
)

// A frame is the memory that lasts from one invocation to the next.
type frame struct {
	size  int64
	align int
	// addresses compute the addresses of its slots from the handle, and index is that of the suspend point's number.
	addresses []*ir.Instruction
	index     *ir.Instruction
	slots     []slot
}

type slot struct {
	address *ir.Instruction
	size    int64
	align   int
}

// addSlot returns the address of a new slot. Its offset is filled in once all are known.
func (c *coroutine) addSlot(size int64, align int) *ir.Instruction {
	address := c.addAddress(c.begin.AsValue(), 0)
	c.frame.slots = append(c.frame.slots, slot{address, size, align})
	return address
}

func (c *coroutine) addAddress(base *ir.Value, offset int64) *ir.Instruction {
	after := c.begin
	if n := len(c.frame.addresses); n > 0 {
		after = c.frame.addresses[n-1]
	}
	c.B.SetInsertAfter(after)
	c.B.SetDebugLoc(nil)
	address := c.B.GEPFlags(ir.I8, ir.FlagInBounds, base, c.B.Int(ir.I64, offset)).AsInstruction()
	c.frame.addresses = append(c.frame.addresses, address)
	return address
}

// layOut places the promise, which is the first slot if there is one, and then the others by falling alignment.
func (f *frame) layOut(hasPromise bool) {
	slices.SortStableFunc(f.slots[bit(hasPromise):], func(a, b slot) int { return cmp.Compare(b.align, a.align) })
	f.size, f.align = headerSize, destroyOffset
	for _, s := range f.slots {
		f.size, f.align = round.Up(f.size, s.align), max(f.align, s.align)
		s.address.SetOperand(1, ir.ConstInt(ir.I64, f.size))
		f.size += s.size
	}
	f.size = round.Up(f.size, f.align)
}

// buildFrame moves to the frame whatever lives across a suspend point.
func (c *coroutine) buildFrame(afterBegin func(*ir.Block) bool) error {
	live := c.newLiveness()
	var variables []*variable
	for _, alloca := range slices.Collect(c.Body.Allocas()) {
		v := newVariable(alloca, c.Layout)
		switch {
		case alloca == c.promise:
			variables = slices.Insert(variables, 0, v)
		case !alloca.HasAttachment(ir.AttachCoroOutsideFrame) && live.outlivesInvocation(v):
			variables = append(variables, v)
		}
	}
	for _, v := range variables {
		if err := c.moveVariable(v, live, afterBegin); err != nil {
			return err
		}
	}
	c.frame.index = c.addSlot(4, 4)
	if err := c.spillValues(live, afterBegin); err != nil {
		return err
	}
	c.recordSuspendPoints(afterBegin)
	c.frame.layOut(c.promise != nil)
	return nil
}

const variableSize = "an alloca whose size is not constant cannot live across a suspend point"

// moveVariable gives an alloca a slot. The code before llvm.coro.begin goes on using the stack, and what it leaves is copied.
func (c *coroutine) moveVariable(v *variable, live *liveness, afterBegin func(*ir.Block) bool) error {
	alloca := v.alloca
	size, known := alloca.AllocationSize(c.Layout)
	if !known {
		return alloca.Errorf(variableSize)
	}
	for user := range v.accesses {
		if isMarker(user) {
			user.Erase()
		} else if block := user.Block(); live.resumable[block.ID()] && !afterBegin(block) {
			return user.Errorf("this uses a variable in the coroutine's frame, and can also be reached before llvm.coro.begin")
		}
	}
	isLate := func(use *ir.Use) bool { return afterBegin(use.Block()) }
	address := c.addSlot(size, alloca.Align())
	for _, pointer := range v.derived {
		if afterBegin(pointer.Block()) || !slices.ContainsFunc(slices.Collect(pointer.Uses()), isLate) {
			continue
		}
		base, offset := pointer.StripAndAccumulateConstantOffsets(c.Layout, true)
		if base != alloca.AsValue() || pointer.Type() != ir.Ptr {
			return pointer.Errorf("a pointer into the coroutine's frame that is made before llvm.coro.begin must have a constant offset")
		}
		pointer.ReplaceUsesWithIf(c.addAddress(address.AsValue(), offset).AsValue(), isLate)
	}
	early := alloca.Clone()
	early.InsertBefore(alloca)
	alloca.ReplaceUsesWithIf(early.AsValue(), func(use *ir.Use) bool { return !isLate(use) })
	alloca.ReplaceAllUsesWith(address.AsValue())
	if alloca.Erase(); !early.HasUses() {
		early.Erase()
		return nil
	}
	c.B.SetInsertBefore(c.begin.Block().Last())
	c.Copy(ir.IntrinsicMemcpy, address.AsValue(), early.Align(), early.AsValue(), early.Align(), c.B.Int(ir.I64, size))
	return nil
}

func (c *coroutine) spillValues(live *liveness, afterBegin func(*ir.Block) bool) error {
	var values []*ir.Value
	for _, arg := range c.Body.Args() {
		values = append(values, arg.AsValue())
	}
	inEveryPart := map[*ir.Instruction]bool{c.begin: true}
	for _, address := range c.frame.addresses {
		inEveryPart[address] = true
	}
	for inst := range c.Body.Instructions() {
		isStatic := inst.Opcode() == ir.OpAlloca && inst.Operand(0).IsConstant()
		// The intrinsics become constants, but for the result of a suspend point.
		if name := operation(inst); inst.HasUses() && !inEveryPart[inst] && !isStatic && (name == "" || name == "suspend" || name == "free" || name == "begin") {
			values = append(values, inst.AsValue())
		}
	}
	for _, v := range values {
		entries := live.liveAt(v)
		if len(entries) == 0 {
			continue
		}
		if def := v.AsInstruction(); def != nil && def.Opcode() == ir.OpAlloca {
			return def.Errorf(variableSize) // it would be written after the stack that held it is gone
		} else if def != nil && (!v.Type().IsSized() || def.Opcode() == ir.OpCallBr || def.Intrinsic() == ir.IntrinsicStackSave) {
			return def.Errorf("the result of this %s cannot live across a suspend point", def.Opcode())
		}
		c.spill(v, entries, afterBegin)
	}
	return nil
}

// spill stores a value in the frame where it is defined, and loads it at the entries. Its uses read a new local variable
// that both set, which mem2reg then turns into phis. So the frame is never read on the way out, when it may have been freed.
func (c *coroutine) spill(v *ir.Value, entries []*ir.Block, afterBegin func(*ir.Block) bool) {
	b, t := &c.B, v.Type()
	local, address := c.Alloca(t, c.Layout.Align(t)).AsValue(), c.addSlot(c.Layout.AllocSize(t), c.Layout.Align(t)).AsValue()
	def := v.AsInstruction()
	atEnd := map[*ir.Block]*ir.Value{} // a phi needs one value for all its edges from a block
	for _, use := range slices.Collect(v.Uses()) {
		switch user, block := use.User().AsInstruction(), use.Block(); {
		case def != nil && block == def.Block():
		case user.Opcode() != ir.OpPhi:
			b.SetInsertBefore(user)
			use.Set(b.Load(t, local))
		default:
			if atEnd[block] == nil {
				b.SetInsertBefore(block.Last())
				atEnd[block] = b.Load(t, local)
			}
			use.Set(atEnd[block])
		}
	}
	if def == nil {
		b.SetInsertAfter(local.AsInstruction())
	} else {
		b.SetInsertBefore(firstAfter(def))
	}
	if b.Store(v, local); def == nil || !afterBegin(def.Block()) {
		b.SetInsertBefore(c.begin.Block().Last())
	}
	b.Store(v, address)
	for _, entry := range entries {
		b.SetInsertBefore(entry.First())
		b.Store(b.Load(t, address), local)
	}
}

// firstAfter returns the first instruction before which def's result can be used.
func firstAfter(def *ir.Instruction) *ir.Instruction {
	if def.Opcode() == ir.OpInvoke {
		return def.Successor(0).First()
	}
	next := def.Next()
	for next.Opcode() == ir.OpPhi || next.Opcode() == ir.OpLandingPad {
		next = next.Next()
	}
	return next
}

// recordSuspendPoints stores each one's number, and marks the coroutine done at the final one and when an exception leaves it.
func (c *coroutine) recordSuspendPoints(afterBegin func(*ir.Block) bool) {
	b := &c.B
	record := func(before *ir.Instruction, number int, done bool) {
		if b.SetInsertBefore(before); number >= 0 {
			b.Store(b.Int(ir.I32, int64(number)), c.frame.index.AsValue())
		}
		if done {
			b.Store(ir.Zero(ir.Ptr), c.begin.AsValue())
		}
	}
	for i, point := range c.suspends {
		record(point.save, i, point.final)
	}
	final := slices.IndexFunc(c.suspends, func(point suspendPoint) bool { return point.final })
	for _, call := range c.own {
		if operation(call) == "end" && !endsPart(call) && afterBegin(call.Block()) {
			record(call, final, true)
		}
	}
}
