// Package induction makes the addresses and reductions in innermost loops cheap.
//
// An address that is a linear function of a counter gets its unchanging part added up before the loop.
// If the counter's factor is then not one that an addressing mode can scale by, the address becomes a
// pointer that steps by itself. Addresses that differ by a constant, or by whole strides, share that work.
// Each step is taken as late as it can be, and the test that ends the loop needs no counter of its own.
// Where a load or store can step its base, more addresses become pointers, and counters run down to zero.
//
// Where the target asks for it, work is also taken off the chains of dependencies that run from one iteration to the
// next: sums are reassociated, and a select that is likely to be predicted becomes a branch.
//
// It needs legalised IR and its control flow, and leaves both so.
package induction

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/machine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// maxStreams bounds the pointers added to one loop, since each takes a register.
	maxStreams = 6
	// maxLoopBlocks bounds the loops that are looked at.
	maxLoopBlocks = 32
)

// Reducer rewrites one function after another. Its zero value is ready.
type Reducer struct {
	b      ir.Builder
	layout *ir.DataLayout
	graph  *isel.Graph
	loops  *graph.Loops[int32]

	loop                  graph.LoopID
	header, before, latch *ir.Block
	streams               []stream
	multiples             map[term]*ir.Value

	maxWriteback int64
	arrays       []array
	elements     []element

	shortener shortener
}

// stream is a run of addresses, one for each iteration.
type stream struct {
	sum
	// pointer is the address in this iteration or, if index is set, what index is added to.
	pointer *ir.Value
	index   *term
	// skew is how many of the counter's variable factor pointer includes.
	skew int64
}

// Run rewrites body, whose control flow is g.
func (r *Reducer) Run(body *ir.Body, g *isel.Graph, layout *ir.DataLayout, tuning machine.Tuning) {
	maxWriteback := tuning.MaxWriteback
	r.shortener.Reducer = r
	r.layout, r.graph, r.loops, r.maxWriteback = layout, g, g.Loops(), maxWriteback
	r.b.NoFold, r.b.Unchecked = true, true // a folded address might not be a legal constant
	if r.multiples == nil {
		r.multiples = map[term]*ir.Value{}
	}
	blocks := body.Blocks()
	for id := graph.NoLoop + 1; int(id) < len(r.loops.All); id++ {
		if !r.enter(id, blocks) {
			continue
		}
		counts := false
		for phi := range r.header.Phis() {
			counts = counts || r.stepOf(phi) != nil
			r.shortenReduction(phi)
		}
		if counts {
			r.reduceAddresses(blocks)
		}
		r.simplifyExit()
		if tuning.ShortensRecurrences {
			r.shortener.shorten(blocks)
		}
		for phi := range r.header.Phis() {
			r.delayStep(phi)
		}
		if maxWriteback > 0 {
			if counts {
				r.stepPointers(blocks)
			}
			r.countDown()
		}
		clear(r.multiples)
	}
	if r.shortener.makeBranches() {
		isel.FillGraph(g, body)
	}
	r.header, r.before, r.latch, r.streams, r.arrays, r.elements = nil, nil, nil, nil, nil, nil
}

// enter reports whether a loop is innermost, and has one way in and one way round.
func (r *Reducer) enter(id graph.LoopID, blocks []*ir.Block) bool {
	loop := &r.loops.All[id]
	preds := r.graph.Preds(loop.Header)
	if !loop.Innermost || loop.Irreducible || len(preds) != 2 || loop.End-loop.Start > maxLoopBlocks {
		return false
	}
	r.loop, r.header, r.before, r.latch = id, blocks[loop.Header], blocks[preds[0]], blocks[preds[1]]
	if r.loops.Contains(id, preds[0]) {
		r.before, r.latch = r.latch, r.before
	}
	r.streams = r.streams[:0]
	// The result of an invoke is not yet there before the invoke.
	return !r.before.Terminator().IsCall()
}

func (r *Reducer) isInvariant(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst == nil || !r.loops.Contains(r.loop, int32(inst.Block().Index()))
}

// nextOf returns the instruction that moves a phi of the header on by the same amount in each iteration, or nil.
func (r *Reducer) nextOf(phi *ir.Instruction) *ir.Instruction {
	next := phi.IncomingFor(r.latch).AsInstruction()
	if next == nil || next.Opcode() != ir.OpAdd && next.Opcode() != ir.OpSub && next.Opcode() != ir.OpGetElementPtr {
		return nil
	}
	if next.NumOperands() != 2 || next.Operand(0) != phi.AsValue() || !r.isInvariant(next.Operand(1)) {
		return nil
	}
	return next
}

// counter is a phi of integers that each iteration adds a constant to.
type counter struct{ phi, next *ir.Instruction }

func (c counter) step() *ir.Value { return c.next.Operand(1) }

func (c counter) erase() {
	c.next.Erase()
	c.phi.Erase()
}

func (c counter) stride() int64 {
	number, _ := c.step().IntValue()
	return number
}

// counterOf reports whether v is a counter of this loop, before or after its step.
func (r *Reducer) counterOf(v *ir.Value) (counter, bool) {
	phi := v.AsInstruction()
	if phi != nil && phi.Opcode() == ir.OpAdd {
		phi = phi.Operand(0).AsInstruction()
	}
	if phi == nil || phi.Opcode() != ir.OpPhi || phi.Block() != r.header || phi.Type() != ir.I32 && phi.Type() != ir.I64 {
		return counter{}, false
	}
	next := r.nextOf(phi)
	return counter{phi, next}, next != nil && next.Opcode() == ir.OpAdd && next.Operand(1).Kind() == ir.KindInt &&
		(v == phi.AsValue() || v == next.AsValue())
}

// stepOf returns what each iteration adds to inst, if it is a counter as wide as an address.
func (r *Reducer) stepOf(inst *ir.Instruction) *ir.Value {
	if c, ok := r.counterOf(inst.AsValue()); ok && c.phi == inst && inst.Type() == ir.I64 {
		return c.step()
	}
	return nil
}

func (r *Reducer) reduceAddresses(blocks []*ir.Block) {
	for _, index := range r.loops.Blocks(r.loop) {
		if !r.alwaysRuns(blocks[index]) {
			continue
		}
		for inst := range blocks[index].Instructions() {
			if isAddress(inst) {
				r.reduce(inst)
			}
		}
	}
}

func isAddress(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpGetElementPtr && inst.Type() == ir.Ptr && inst.HasUses()
}

func (r *Reducer) reduce(gep *ir.Instruction) {
	var address sum
	if !r.addPointer(&address, gep.AsValue(), 0) || address.cost == 0 || address.counter() == nil {
		return
	}
	skew := address.takeSkew()
	i := slices.IndexFunc(r.streams, func(s stream) bool { return s.differsByConstant(&address) })
	if i < 0 {
		if len(r.streams) == maxStreams {
			return
		}
		i, r.streams = len(r.streams), append(r.streams, r.newStream(address, skew))
	}
	s := &r.streams[i]
	if skew != s.skew {
		distance := term{value: s.counter().by, times: skew - s.skew}
		if !isScale(distance.times) {
			distance = term{value: r.multiple(distance.value, distance.times), times: 1}
		}
		r.b.SetInsertBefore(gep)
		s.pointer, s.skew = r.indexed(s.pointer, &distance), skew
	}
	r.b.SetInsertBefore(gep)
	pointer := s.pointer
	if s.index != nil {
		pointer = r.indexed(pointer, s.index)
	}
	gep.ReplaceAllUsesWith(r.offset(pointer, r.b.Int(ir.I64, address.constant)))
	eraseDead(gep, maxDepth)
}

func (r *Reducer) offset(pointer, bytes *ir.Value) *ir.Value {
	if bytes.IsZero() {
		return pointer
	}
	return r.b.GEP(ir.I8, pointer, bytes)
}

func (r *Reducer) indexed(pointer *ir.Value, index *term) *ir.Value {
	return r.b.GEP(ir.ArrayType(int(index.times), ir.I8), pointer, index.value)
}

// multiple returns value * times, made once before the loop, where it leaves the builder.
func (r *Reducer) multiple(value *ir.Value, times int64) *ir.Value {
	r.b.SetInsertBefore(r.before.Terminator())
	if times == 1 {
		return value
	}
	key := term{value: value, times: times}
	if r.multiples[key] == nil {
		r.multiples[key] = r.b.Mul(value, r.b.Int(ir.I64, times))
	}
	return r.multiples[key]
}

// product emits a term before the loop, with another value in place of its own.
func (r *Reducer) product(t *term, value *ir.Value) *ir.Value {
	times := t.times
	if number, ok := value.IntValue(); ok {
		if times *= number; t.by == nil || times == 0 {
			return r.b.Int(ir.I64, times)
		}
		value = t.by
	} else if t.by != nil {
		value = r.b.Mul(value, t.by)
	}
	return r.multiple(value, times)
}

// invariantPart emits, before the loop, the base of an address plus its terms that do not count.
func (r *Reducer) invariantPart(address *sum) *ir.Value {
	r.b.SetInsertBefore(r.before.Terminator())
	start := address.base
	for i := range address.terms[:address.count] {
		if t := &address.terms[i]; !t.counts {
			start = r.offset(start, r.product(t, t.value))
		}
	}
	return start
}

func (r *Reducer) newStream(address sum, skew int64) stream {
	start, counter := r.invariantPart(&address), address.counter()
	if counter.by == nil && isScale(counter.times) {
		index := *counter
		return stream{sum: address, pointer: start, index: &index}
	}
	if skew != 0 {
		start = r.offset(start, r.multiple(counter.by, skew))
	}
	return stream{sum: address, pointer: r.newPointer(start, counter, r.latch.Terminator()), skew: skew}
}

// newPointer returns a phi that is start plus a counter's term, and takes its step before an instruction.
// The builder must be before the loop.
func (r *Reducer) newPointer(start *ir.Value, counter *term, stepBefore *ir.Instruction) *ir.Value {
	phi := counter.value.AsInstruction()
	start = r.offset(start, r.product(counter, phi.IncomingFor(r.before)))
	step := r.product(counter, r.stepOf(phi))
	r.b.SetInsertBefore(r.header.First())
	pointer := r.b.Phi(ir.Ptr)
	pointer.AddIncoming(start, r.before)
	r.b.SetInsertBefore(stepBefore)
	pointer.AddIncoming(r.offset(pointer.AsValue(), step), r.latch)
	return pointer.AsValue()
}

// eraseDead removes arithmetic that has no use left, so that what remains has true use counts.
func eraseDead(inst *ir.Instruction, depth int) {
	if inst == nil || depth == 0 || inst.Block() == nil || inst.HasUses() || !inst.Opcode().IsBinary() && inst.Opcode() != ir.OpGetElementPtr {
		return
	}
	var storage [4]*ir.Instruction
	operands := storage[:0]
	for i := range inst.NumOperands() {
		operands = append(operands, inst.Operand(i).AsInstruction())
	}
	inst.Erase()
	for _, operand := range operands {
		eraseDead(operand, depth-1)
	}
}
