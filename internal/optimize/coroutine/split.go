package coroutine

import (
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// A coroutine is a function that is being split.
//
// Its body first becomes a template for all three parts. Each suspend point turns into a jump along the path that leaves the
// function, and gains a block where a later invocation enters. Nothing leads to those blocks until a part is copied.
type coroutine struct {
	*lowering
	ramp *ir.Function
	// own are the calls of the intrinsics that refer to this coroutine, and transfers its calls that resume another.
	own, transfers []*ir.Instruction
	begin          *ir.Instruction
	promise        *ir.Instruction
	suspends       []suspendPoint
	frame          frame
}

type suspendPoint struct {
	// leave is the jump that ends an invocation, and save the instruction before which the point's number is recorded.
	leave, save *ir.Instruction
	// entry is where the next invocation starts. It has the call of llvm.coro.suspend.
	entry *ir.Block
	final bool
}

// What llvm.coro.suspend returns.
const (
	suspended = -1
	resumed   = 0
	destroyed = 1
)

func (c *coroutine) split() error {
	if err := c.findBegin(); err != nil {
		return err
	}
	if c.begin == nil { // LLVM has split it already, and only these markers are left
		return c.finish(c.ramp.Body(), nil, suspended)
	}
	c.copyArguments()
	if err := c.checkOrder(); err != nil {
		return err
	}
	afterBegin := c.markAfterBegin()
	for _, call := range c.own {
		if operation(call) == "suspend" {
			c.addSuspendPoint(call)
		}
	}
	if err := c.buildFrame(afterBegin); err != nil {
		return err
	}
	resume, destroy := c.declarePart(".resume"), c.declarePart(".destroy")
	for _, part := range [...]struct {
		f    *ir.Function
		mode int64
	}{{resume, resumed}, {destroy, destroyed}} {
		if err := c.copyPart(part.f, part.mode); err != nil {
			return err
		}
	}
	c.Begin(c.ramp.Body())
	c.B.SetInsertAfter(c.begin)
	c.B.Store(resume.AsValue(), c.B.PtrAdd(c.begin.AsValue(), resumeOffset))
	c.B.Store(destroy.AsValue(), c.B.PtrAdd(c.begin.AsValue(), destroyOffset))
	return c.finish(c.ramp.Body(), c.begin.Arg(1), suspended)
}

func (c *coroutine) findBegin() error {
	for _, call := range c.own {
		if operation(call) != "begin" {
			continue
		}
		id := call.Arg(0).AsInstruction()
		switch {
		case id == nil || operation(id) != "id":
			return call.Errorf("llvm.coro.begin needs the result of llvm.coro.id")
		case !id.Arg(3).IsZero():
			continue
		case c.begin != nil:
			return call.Errorf("a coroutine can call llvm.coro.begin only once")
		}
		c.begin, c.promise = call, id.Arg(1).StripPointerCasts().AsInstruction()
		if !id.Arg(1).IsZero() && (c.promise == nil || c.promise.Opcode() != ir.OpAlloca) {
			return id.Errorf("the promise must be an alloca, or null")
		}
		id.SetOperand(1, ir.Zero(ir.Ptr))
	}
	return nil
}

func (c *coroutine) checkOrder() error {
	tree := ir.NewDominatorTree(c.Body)
	follows := func(inst *ir.Instruction) bool {
		return tree.DominatesUse(c.begin.AsValue(), inst.OperandUse(0))
	}
	for _, call := range c.own {
		if name := operation(call); (name == "suspend" || name == "save" || name == "frame") && !follows(call) {
			return call.Errorf("llvm.coro.%s must come after llvm.coro.begin on every path", name)
		}
	}
	return nil
}

// markAfterBegin ends a block after llvm.coro.begin and after each llvm.coro.end, and gives each invoke's result a
// block that only it leads to. It returns a test for the blocks that llvm.coro.begin dominates. That holds for the
// blocks made later too, as they are all parts of suspend points.
func (c *coroutine) markAfterBegin() func(*ir.Block) bool {
	after := c.begin.Block().SplitBefore(c.begin.Next())
	for _, call := range c.own {
		if endsPart(call) {
			call.Block().SplitBefore(call.Next())
		}
	}
	for _, block := range c.Body.Blocks() {
		if last := block.Last(); last.Opcode() == ir.OpInvoke && last.HasUses() {
			c.SplitEdge(block, 0)
		}
	}
	c.EdgesChanged()
	tree := ir.NewDominatorTree(c.Body)
	return func(block *ir.Block) bool { return tree.Dominates(after, block) }
}

// copyArguments copies each byval argument to an alloca, since the caller's copy is gone once the ramp has returned.
func (c *coroutine) copyArguments() {
	for _, arg := range c.Body.Args() {
		if t := arg.Attributes().Type(ir.AttrByVal); t != nil {
			align := max(int(arg.Attributes().Int(ir.AttrAlign)), c.Layout.Align(t))
			copied := c.Alloca(t, align)
			arg.ReplaceAllUsesWith(copied.AsValue())
			c.B.SetInsertAfter(copied)
			c.Copy(ir.IntrinsicMemcpy, copied.AsValue(), align, arg.AsValue(), 1, c.B.Int(ir.I64, c.Layout.AllocSize(t)))
		}
	}
}

func (c *coroutine) addSuspendPoint(call *ir.Instruction) {
	b, from := &c.B, call.Block()
	point := suspendPoint{entry: from.SplitBefore(call), save: call.Arg(0).AsInstruction(), final: !call.Arg(1).IsZero()}
	if point.leave = from.Last(); point.save == nil {
		point.save = point.leave
	}
	call.SetOperand(0, ir.Zero(ir.Token))
	if next := call.Next(); isSwitchedOn(call) {
		// This is the usual form. Going straight to its target keeps the other two out of this invocation.
		target := switchTarget(next, suspended)
		edit.CopyEntry(target, from, point.entry)
		point.leave.SetSuccessor(0, target)
	} else {
		rest := point.entry.SplitBefore(next)
		point.leave.SetSuccessor(0, rest)
		result := c.Phi(ir.I8, rest)
		call.ReplaceAllUsesWith(result.AsValue())
		result.AddIncoming(b.Int(ir.I8, suspended), from)
		result.AddIncoming(call.AsValue(), point.entry)
	}
	c.suspends = append(c.suspends, point)
	c.EdgesChanged()
}

func switchTarget(inst *ir.Instruction, x int64) *ir.Block {
	for i := range inst.NumCases() {
		if value, _ := inst.CaseValue(i).IntValue(); value == x {
			return inst.CaseBlock(i)
		}
	}
	return inst.DefaultBlock()
}

func (c *coroutine) declarePart(suffix string) *ir.Function {
	f := c.module.AddFunction(c.ramp.Name()+suffix, partType())
	attributes := c.ramp.Attributes.Fn()
	// These describe a call of the ramp.
	for _, kind := range [...]ir.AttrKind{ir.AttrPresplitCoroutine, ir.AttrMemory, ir.AttrAllocSize, ir.AttrAllocKind, ir.AttrNoReturn, ir.AttrNoRecurse} {
		attributes = attributes.Without(kind)
	}
	f.Linkage, f.CallConv, f.Attributes, f.GC = ir.LinkageInternal, ir.CallConvFast, ir.NewAttributeList(attributes, nil), c.ramp.GC
	f.SetPersonality(c.ramp.Personality())
	return f
}

// copyPart makes f a copy of the template in which each suspend point's entry gives mode.
func (c *coroutine) copyPart(f *ir.Function, mode int64) error {
	template, body := c.ramp.Body(), f.NewBody()
	mapper := ir.Mapper{CopyNode: ir.Internal(access.Key{}).OwnNodes(c.ramp)}
	for _, arg := range template.Args() {
		mapper.SetValue(arg.AsValue(), ir.Poison(arg.Type()))
	}
	entry := body.AddBlock("")
	mapper.CopyBlocks(template.Blocks(), body, entry)
	if program := mapper.Node(c.ramp.Attachment(ir.AttachDebug)); program != nil {
		program.SetField(ir.Field{Name: "linkageName", Kind: ir.FieldString, Text: f.Name()})
		f.SetMetadata("dbg", program)
	}
	image := func(v *ir.Instruction) *ir.Instruction { return mapper.Value(v.AsValue()).AsInstruction() }
	c.Begin(body)
	c.B = ir.Builder{Unchecked: true} // which forgets the template's location
	b, handle := &c.B, body.Arg(0)
	for alloca := range body.Allocas() {
		if alloca.Operand(0).IsConstant() {
			entry.Append(alloca)
		}
	}
	for _, address := range c.frame.addresses {
		entry.Append(image(address))
	}
	edit.Replace(image(c.begin), handle)
	b.SetInsertAtEnd(body.AddBlock(""))
	nowhere := b.Unreachable().Block()
	b.SetInsertAtEnd(entry)
	dispatch := b.Switch(b.Load(ir.I32, image(c.frame.index).AsValue()), nowhere)
	for i, point := range c.suspends {
		if !point.final || mode == destroyed {
			dispatch.AddCase(b.Int(ir.I32, int64(i)), mapper.Value(point.entry.AsValue()).AsBlock())
		}
	}
	for _, transfer := range c.transfers {
		// Without a tail call, a chain of transfers would take stack without limit.
		image(transfer).SetTailKind(ir.MustTail)
		c.returnAt(image(transfer).Next())
	}
	for _, block := range body.Blocks() {
		if last := block.Last(); last.Opcode() == ir.OpRet {
			c.returnAt(last)
		}
	}
	return c.finish(body, handle, mode)
}

// returnAt makes a part return just before inst. What followed moves to a block that nothing leads to.
func (c *coroutine) returnAt(inst *ir.Instruction) {
	block := inst.Block()
	block.SplitBefore(inst)
	jump := block.Last()
	c.B.SetInsertBefore(jump)
	c.B.Ret(nil)
	jump.Erase()
	c.EdgesChanged()
}

// finish lowers the remaining intrinsics of the ramp, whose mode is suspended, or of a part.
func (c *coroutine) finish(body *ir.Body, handle *ir.Value, mode int64) error {
	inRamp := mode == suspended
	var tokens, branches []*ir.Instruction
	for _, call := range calls(body) {
		var value *ir.Value
		switch name := operation(call); name {
		case "id", "save":
			tokens = append(tokens, call)
			continue
		case "alloc":
			value = ir.ConstBool(true)
		case "begin", "free":
			value = call.Arg(1)
		case "is_in_ramp":
			value = ir.ConstBool(inRamp)
		case "end":
			if value = ir.ConstBool(!inRamp); !inRamp && call.Arg(1).IsZero() {
				c.returnAt(call)
			}
		default:
			if handle == nil {
				return call.Errorf("llvm.coro.%s can only be in a function that calls llvm.coro.begin", name)
			}
			value = c.frameProperty(name, call.Type(), handle, mode)
		}
		for use := range call.Uses() {
			if user := use.User().AsInstruction(); user.Opcode().IsTerminator() {
				branches = append(branches, user)
			}
		}
		edit.Replace(call, value)
	}
	for _, token := range tokens {
		edit.Replace(token, ir.Zero(ir.Token))
	}
	for _, branch := range branches {
		c.foldBranch(branch)
	}
	c.EdgesChanged()
	c.RemoveUnreachable()
	for alloca := range body.Allocas() {
		if !inRamp && !alloca.HasUses() {
			alloca.Erase()
		}
	}
	return nil
}

func (c *coroutine) frameProperty(name string, t *ir.Type, handle *ir.Value, mode int64) *ir.Value {
	switch name {
	case "size":
		return c.B.Int(t, c.frame.size)
	case "align":
		return c.B.Int(t, int64(c.frame.align))
	case "suspend":
		return c.B.Int(t, mode)
	}
	return handle
}

func (c *coroutine) foldBranch(branch *ir.Instruction) {
	if branch.Block() == nil || !branch.IsConditional() && branch.Opcode() != ir.OpSwitch {
		return
	}
	if x, ok := branch.Condition().IntValue(); ok && branch.IsConditional() {
		c.Jump(branch.Block(), branch.Successor(bit(x == 0)))
	} else if ok {
		c.Jump(branch.Block(), switchTarget(branch, x))
	}
}
