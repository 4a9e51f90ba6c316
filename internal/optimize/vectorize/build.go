package vectorize

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/ir"
)

// build puts the planned loops between the preheader and the old loop, which is closed.
func (v *Loops) build(p *plan) {
	f, b, e, l := v.f, &v.f.B, v.passes.Expander(), v.l
	// resume is the old loop's new preheader. Each way that passes over the vector loops leads there.
	resume := v.newBlock()
	v.emitAtEnd(resume)
	b.Br(l.Header)
	loop.ObscureVariables(l)
	old := l.Preheader.Last()
	old.Erase()
	var skips []*ir.Block
	skipIf := func(condition *ir.Value) {
		next := v.newBlock()
		skips = append(skips, b.Block())
		b.CondBr(condition, resume, next)
		v.emitAtEnd(next)
	}
	v.emitAtEnd(l.Preheader)
	total, whole := v.trips.Emit(f, e)
	if v.needsScalar && (whole != nil || v.readsAhead) {
		total = f.Arithmetic(ir.IntrinsicUSubSat, total, b.Int(ir.I64, 1))
	}
	stages := p.stages[:]
	if stages[1].lanes < 2 {
		stages = stages[:1]
	}
	least := stages[len(stages)-1].lanes
	if stages[len(stages)-1].masked {
		least = 1
	}
	skipIf(b.ICmp(ir.IntULT, total, b.Int(ir.I64, int64(least))))
	l.Preheader.Last().TakeDebugRecords(old)
	if len(v.checks) > 0 {
		skipIf(v.emitChecks(total, stages[0].lanes))
		edit.SetWeights(&f.B, skips[len(skips)-1].Last(), 1, 127)
	}

	// The last of the values is the number of iterations done.
	values := append(v.firstValues(nil), ir.Zero(ir.I64))
	for _, s := range stages {
		v.buildStage(s, total, values, len(stages) > 1)
	}
	done := values[len(values)-1]
	if !v.needsScalar {
		more := v.newBlock()
		b.CondBr(b.ICmp(ir.IntEQ, done, whole), v.leave(whole, values), more)
		v.emitAtEnd(more)
	}
	last := b.Block()
	for phi := range l.Header.Phis() {
		n, first, joined := v.nodeOf(phi.AsValue()), phi.IncomingFor(l.Preheader), f.Phi(phi.Type(), resume)
		for _, from := range skips {
			joined.AddIncoming(first, from)
		}
		if n.role == induction {
			joined.AddIncoming(e.Advance(first, n.affine.Step, done), last)
		} else {
			joined.AddIncoming(values[slices.IndexFunc(v.carried, func(c carry) bool { return c.phi == n })], last)
		}
		phi.AddIncoming(joined.AsValue(), resume)
	}
	edit.RemoveEntry(l.Header, l.Preheader)
	b.Br(resume)
	resume.MoveBefore(l.Header)
	loop.AddHints(l.Latch.Last(), loop.Vectorized, loop.NoRuntimeUnrolling)
}

// buildStage makes one vector loop, from the end of the builder's block on, and updates the values.
func (v *Loops) buildStage(s shape, total *ir.Value, values []*ir.Value, mayBeSkipped bool) {
	b, guard, before := &v.f.B, v.f.B.Block(), slices.Clone(values)
	from, end := before[len(before)-1], total
	if !s.masked {
		end = b.And(total, b.Int(ir.I64, int64(-s.lanes)))
	}
	v.emitLoop(s, from, end, values)
	values[len(values)-1] = end
	v.body.Last().SetAttachment(ir.AttachLoop, v.l.Latch.Last().AttachmentRef(ir.AttachLoop))
	loop.AddHints(v.body.Last(), loop.Vectorized, loop.NoRuntimeUnrolling)
	if !mayBeSkipped {
		v.emitAtEnd(guard)
		b.Br(v.setup)
		v.emitAtEnd(v.finish)
		return
	}
	join := v.newBlock()
	b.Br(join)
	v.emitAtEnd(guard)
	edit.SetWeights(&v.f.B, b.CondBr(b.ICmp(ir.IntEQ, from, end), join, v.setup), 1, 3)
	v.emitAtEnd(join)
	for i := range values[:len(values)-1] {
		phi := b.Phi(values[i].Type())
		phi.AddIncoming(before[i], guard)
		phi.AddIncoming(values[i], v.finish)
		values[i] = phi.AsValue()
	}
}

// leave returns a new block that goes to the latch's exit, with the values that the last iteration had.
func (v *Loops) leave(trips *ir.Value, values []*ir.Value) *ir.Block {
	b, e, from := &v.f.B, v.passes.Expander(), v.f.B.Block()
	stay, _ := v.l.ExitTest(v.l.Latch)
	exit, block := v.l.Latch.Last().Successor(1-stay), v.newBlock()
	v.emitAtEnd(block)
	for phi := range exit.Phis() {
		x := phi.IncomingFor(v.l.Latch)
		if n := v.nodeOf(x); n != nil && n.isAffine {
			x = e.Advance(e.Start(n.affine, x.Type()), n.affine.Step, b.Add(trips, b.Int(ir.I64, -1)))
		} else if n != nil {
			x = values[v.carryOf(x)]
		}
		phi.AddIncoming(x, block)
	}
	b.Br(exit)
	v.emitAtEnd(from)
	return block
}
