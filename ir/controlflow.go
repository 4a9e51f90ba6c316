package ir

import "errors"

// IsTerminated reports whether the insertion point comes after a terminator, such as a ret, so that
// nothing more can go in the block.
func (b *Builder) IsTerminated() bool { return b.before == nil && b.Block().Terminator() != nil }

// A region is some control flow that is being built at the insertion point.
type region struct {
	*Builder
	end    *Block       // where the code that follows it goes
	resume *Instruction // the first of that code, if there is any yet
}

// open leaves the insertion point at the end of its block. Whatever came after it moves to the region's end.
func (b *Builder) open() region {
	from, resume := b.Block(), b.before
	if resume == nil {
		return region{b, from.body.NewBlock(), nil}
	}
	end := from.SplitBefore(resume)
	from.last.Erase()
	b.SetInsertAtEnd(from)
	return region{b, end, resume}
}

// enter places a block after the current one, and moves there.
func (r region) enter(block *Block) {
	block.MoveAfter(r.Block())
	r.SetInsertAtEnd(block)
}

// continueAt ends the current block with a jump, unless it has ended already, and reports whether it did.
func (r region) continueAt(target *Block) bool {
	if r.IsTerminated() {
		return false
	}
	r.Br(target)
	return true
}

func (r region) close() {
	r.enter(r.end)
	r.before = r.resume
}

// If makes the code that then builds run only if condition is true.
//
// As with [Builder.IfElse], [Builder.While] and [Builder.For], that code may end in a terminator of its own, and
// the builder is left in a new block for what follows. That block needs a terminator even if nothing leads to it.
func (b *Builder) If(condition *Value, then func()) {
	r := b.open()
	ifTrue := r.Body().NewBlock()
	r.CondBr(condition, ifTrue, r.end)
	r.enter(ifTrue)
	then()
	r.continueAt(r.end)
	r.close()
}

// IfElse makes one of two pieces of code run.
func (b *Builder) IfElse(condition *Value, then, otherwise func()) {
	b.Choose(condition, func() *Value { then(); return nil }, func() *Value { otherwise(); return nil })
}

// Choose is [Builder.IfElse] with a result, like C's ?: operator. Unlike [Builder.Select], it computes only the value
// that is chosen. An arm that ends in a terminator may return nil. If neither gives a value, the result is nil.
func (b *Builder) Choose(condition *Value, ifTrue, ifFalse func() *Value) *Value {
	r := b.open()
	starts := [2]*Block{r.Body().NewBlock(), r.Body().NewBlock()}
	r.CondBr(condition, starts[0], starts[1])
	var values [2]*Value
	var ends [2]*Block
	for i, arm := range [2]func() *Value{ifTrue, ifFalse} {
		r.enter(starts[i])
		if value := arm(); r.continueAt(r.end) {
			values[i], ends[i] = value, r.Block()
		}
	}
	r.close()
	switch {
	case ends[0] == nil:
		return values[1]
	case ends[1] == nil || values[0] == nil && values[1] == nil:
		return values[0]
	}
	phi := b.emit(OpPhi, typeOf(values[0]))
	phi.AddIncoming(values[0], ends[0])
	phi.AddIncoming(values[1], ends[1])
	return b.checked(phi).AsValue()
}

// LoopTargets are the blocks to which the body of a loop may jump.
type LoopTargets struct{ Break, Continue *Block }

// While makes a loop that runs body for as long as the i1 that condition builds is true. A nil i1 is always true.
func (b *Builder) While(condition func() *Value, body func(LoopTargets)) {
	b.Loop(condition, body, func() {})
}

// Loop is [Builder.While] with a step that runs after the body and after each jump to Continue, as in C's for statement.
func (b *Builder) Loop(condition func() *Value, body func(LoopTargets), step func()) {
	r := b.open()
	header, inside, latch := r.Body().NewBlock(), r.Body().NewBlock(), r.Body().NewBlock()
	r.Br(header)
	r.enter(header)
	if holds := condition(); holds != nil {
		r.CondBr(holds, inside, r.end)
	} else {
		r.Br(inside)
	}
	r.enter(inside)
	body(LoopTargets{Break: r.end, Continue: latch})
	r.continueAt(latch)
	r.enter(latch)
	step()
	r.continueAt(header)
	r.close()
}

// For makes a loop that runs body for each signed integer i from start up to, but not including, end.
func (b *Builder) For(start, end *Value, body func(i *Value, loop LoopTargets)) {
	var counter *Instruction
	preheader := b.Block()
	b.Loop(func() *Value {
		counter = b.Phi(typeOf(start))
		counter.AddIncoming(start, preheader)
		return b.ICmp(IntSLT, &counter.Value, end)
	}, func(loop LoopTargets) { body(&counter.Value, loop) }, func() {
		counter.AddIncoming(b.BinaryFlags(OpAdd, FlagNSW, &counter.Value, b.Int(counter.typ, 1)), b.Block())
	})
}

// Local reserves stack space for a variable of type t, and returns its address. Wherever the insertion point is, the
// alloca goes in the entry block, so it takes no more space in a loop and can be promoted to a register.
func (b *Builder) Local(t *Type) *Value {
	block, before, location := b.block, b.before, b.location
	body := b.Body()
	if body.first == nil {
		b.fail(errors.New("the function has no entry block"))
		return b.Alloca(t)
	}
	b.block, b.before, b.location = body.first, body.first.first, MetadataRef{}
	if n := len(body.allocas); n > 0 && b.lastLocal == body.allocas[n-1] && b.lastLocal.block == body.first {
		b.before = b.lastLocal.next // which keeps the variables in the order of the source
	}
	address := b.Alloca(t)
	b.block, b.before, b.location, b.lastLocal = block, before, location, address.AsInstruction()
	return address
}
