package vectorize

// This file makes one vector loop. Loads and stores are emitted in order, and all else when it is first needed.

import (
	"encoding/binary"

	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/optimize/loop"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// A shape describes one vector loop.
type shape struct {
	lanes int
	// masked says that it turns off the lanes beyond the last iteration, and gathers that it loads scattered lanes at once.
	masked, gathers bool
}

// emitted is what the loop being made has for a node.
type emitted struct {
	// wide is the whole of an interleaved group of loads.
	vector, wide *ir.Value
	// first is its scalar value in the first lane, and start that in the first iteration of all.
	first, start *ir.Value
	scalars      []*ir.Value
	phi          *ir.Instruction
}

type emitter struct {
	shape
	// setup comes before the loop, which is body, and finish after it.
	setup, body, finish *ir.Block
	// from is the first iteration that the loop runs, and index that in its first lane.
	from, index *ir.Value
	masks       []mask // by place in the loop
	active      *ir.Value
	splats      []splat
	scalarPool  []*ir.Value
	pending     []pendingStep
	shuffle     []int32
	origin      *ir.Instruction // what new instructions take their location from
}

// A mask has the lanes that run a block. It is nil if all do.
type mask struct {
	value *ir.Value
	known bool
}

// A pendingStep is added to an induction's vector once the body has no more use for that.
type pendingStep struct {
	phi  *ir.Instruction
	step *ir.Value
}

type splat struct{ scalar, vector *ir.Value }

// emitLoop makes three blocks, of which the last has no terminator, that run the iterations from one up to another.
// values has the carries at the start, and is changed to those at the end.
func (v *Loops) emitLoop(s shape, from, end *ir.Value, values []*ir.Value) {
	b, test := &v.f.B, v.l.Latch.Last()
	v.shape, v.from, v.active, v.splats, v.scalarPool = s, from, nil, v.splats[:0], v.scalarPool[:0]
	v.masks = graph.Cleared(v.masks, len(v.l.Blocks))
	for i := range v.nodes {
		v.nodes[i].emitted = emitted{}
	}
	v.setup, v.body, v.finish = v.newBlock(), v.newBlock(), v.newBlock()
	v.emitAtEnd(v.setup)
	b.Br(v.body)
	v.at(test)
	index := v.newPhi(from)
	v.index = index.AsValue()
	if s.masked {
		left := b.Trunc(v.f.Arithmetic(ir.IntrinsicUMin, b.Sub(end, v.index), b.Int(ir.I64, int64(s.lanes))), ir.I32)
		v.active = b.ICmp(ir.IntSLT, laneNumbers(s.lanes, ir.I32, 1), b.Splat(s.lanes, left))
	}
	for i := range v.carried {
		if c := &v.carried[i]; c.phi != nil {
			v.inSetup(func() { values[i] = v.startCarry(c, values[i]) })
		}
	}
	for i := range v.accesses {
		if x := &v.accesses[i]; x.position == i {
			v.at(x.inst)
			v.emitAccess(x)
		}
	}
	for i := range v.carried {
		c := &v.carried[i]
		last := v.vector(c.result)
		if c.phi != nil && c.phi.role == reduction && s.masked {
			last = b.Select(v.active, last, c.phi.vector)
		}
		if c.phi != nil {
			c.phi.phi.AddIncoming(last, v.body)
		}
		v.emitAtEnd(v.finish)
		values[i] = v.finishCarry(c, last, values[i])
		v.at(test)
	}
	v.at(test)
	for _, p := range v.pending {
		p.phi.AddIncoming(b.Add(p.phi.AsValue(), p.step), v.body)
	}
	v.pending = v.pending[:0]
	next := b.BinaryFlags(ir.OpAdd, ir.FlagNUW, v.index, b.Int(ir.I64, int64(s.lanes)))
	index.AddIncoming(next, v.body)
	again := ir.IntNE
	if s.masked {
		again = ir.IntULT
	}
	b.CondBr(b.ICmp(again, next, end), v.body, v.finish)
	v.emitAtEnd(v.finish)
}

func (v *Loops) newBlock() *ir.Block {
	block := v.f.Body.NewBlock()
	block.MoveBefore(v.l.Header)
	return block
}

// emitAtEnd sends new instructions to the end of a block, with the location of the loop's test.
func (v *Loops) emitAtEnd(block *ir.Block) {
	v.f.B.SetInsertBefore(v.l.Latch.Last())
	v.f.B.SetInsertAtEnd(block)
}

// at sends new instructions to the end of the body, with the location of one of the old loop's.
func (v *Loops) at(origin *ir.Instruction) {
	v.origin = origin
	v.f.B.SetInsertBefore(origin)
	v.f.B.SetInsertAtEnd(v.body)
}

func (v *Loops) inSetup(emit func()) {
	v.f.B.SetInsertBefore(v.setup.Last())
	emit()
	v.at(v.origin)
}

func (v *Loops) newPhi(start *ir.Value) *ir.Instruction {
	phi := v.f.Phi(start.Type(), v.body)
	phi.AddIncoming(start, v.setup)
	return phi
}

// startCarry makes the phi for a reduction or a recurrence, and returns the scalar that finishCarry needs.
func (v *Loops) startCarry(c *carry, start *ir.Value) *ir.Value {
	b, t := &v.f.B, v.vectorType(start.Type())
	var first *ir.Value
	switch {
	case c.phi.role == recurrence:
		c.phi.phi = v.newPhi(b.InsertElement(ir.Poison(t), start, b.Int(ir.I32, int64(v.lanes-1))))
		return start
	case c.assigned != nil && v.l.Defines(c.assigned):
		first = b.Int(t, -1)
	case c.assigned != nil:
		start = v.f.Freeze(start)
		first = b.Splat(v.lanes, start)
	case c.op == ir.OpFAdd && c.flags.Has(ir.FlagNSZ):
		first = ir.Zero(t)
	case c.op != ir.OpInvalid:
		first = identity(c.op, t)
	default:
		first = b.Splat(v.lanes, start)
	}
	c.phi.phi = v.newPhi(first)
	c.phi.vector = c.phi.phi.AsValue()
	return start
}

func (v *Loops) finishCarry(c *carry, last, start *ir.Value) *ir.Value {
	b := &v.f.B
	switch {
	case c.phi == nil || c.phi.role == recurrence:
		return b.ExtractElement(last, b.Int(ir.I32, int64(v.lanes-1)))
	case c.assigned == nil:
		return reduceLanes(v.f, &c.combiner, last, start)
	case v.l.Defines(c.assigned):
		latest := reduceLanes(v.f, &combiner{reduce: ir.IntrinsicVectorReduceSMax}, last, nil)
		return b.Select(b.ICmp(ir.IntSLT, latest, ir.Zero(latest.Type())), start, latest)
	}
	changed := b.ICmp(ir.IntNE, last, c.phi.phi.IncomingValue(0))
	return b.Select(reduceLanes(v.f, &combiner{reduce: ir.IntrinsicVectorReduceOr}, changed, nil), c.assigned, start)
}

func (v *Loops) vectorType(elem *ir.Type) *ir.Type { return ir.VectorType(v.lanes, elem) }

// laneNumbers returns the constant <0, step, 2*step, ...>.
func laneNumbers(lanes int, elem *ir.Type, step int64) *ir.Value {
	size := elem.Bits() / 8
	data := make([]byte, lanes*size+8)
	for i := range lanes {
		binary.LittleEndian.PutUint64(data[i*size:], uint64(int64(i)*step))
	}
	return ir.ConstData(ir.VectorType(lanes, elem), data[:lanes*size])
}

// vector returns all the lanes of a value, in its own type.
func (v *Loops) vector(x *ir.Value) *ir.Value { return v.resized(x, bitsOf(x.Type())) }

// resized returns all the lanes of a value. Of an integer it gives the low bits that fill lanes of that width.
func (v *Loops) resized(x *ir.Value, width int) *ir.Value {
	n, t := v.nodeOf(x), x.Type()
	if t.IsInt() {
		t = ir.IntType(min(width, t.Bits()))
	}
	if n == nil {
		return v.splat(x, t)
	}
	if n.role == widened && isResize(n.inst) {
		if n.vector == nil || n.vector.Type().Elem() != t {
			n.vector = v.convert(n.inst, v.resized(n.inst.Operand(0), max(t.Bits(), 8)), v.vectorType(t))
		}
		return n.vector
	}
	if n.vector == nil {
		origin := v.origin
		v.at(n.inst)
		n.vector = v.widen(n)
		v.at(origin)
	}
	if t.IsInt() {
		return v.f.B.ZExtOrTrunc(n.vector, v.vectorType(t))
	}
	return n.vector
}

func (v *Loops) splat(x *ir.Value, t *ir.Type) (vector *ir.Value) {
	for _, s := range v.splats {
		if s.scalar == x && s.vector.Type().Elem() == t {
			return s.vector
		}
	}
	v.inSetup(func() {
		if lane := v.f.B.Trunc(x, t); lane.IsConstant() {
			vector = ir.ConstSplat(v.vectorType(t), lane)
		} else {
			vector = v.f.B.Splat(v.lanes, lane)
		}
	})
	v.splats = append(v.splats, splat{x, vector})
	return vector
}

func (v *Loops) widen(n *node) *ir.Value {
	b, inst := &v.f.B, n.inst
	switch op := inst.Opcode(); {
	case n.role == induction || n.isAffine && inst.Type().IsPointer():
		return v.widenAffine(n, n.affine, n.width)
	case n.role == recurrence:
		return b.ShuffleVector(n.phi.AsValue(), v.vector(inst.IncomingFor(v.l.Latch)), v.stride(v.lanes-1, 1, v.lanes))
	case n.role == accessed && n.access.pattern == interleaved:
		return v.takeMember(n.access)
	case n.role == accessed:
		return v.pack(n.scalars)
	case op == ir.OpPhi:
		return v.blend(n)
	}
	return v.operate(n, inst.Flags(), v.lanes, func(i, width int) *ir.Value {
		x := inst.Operand(i)
		// An address is cheaper to form from a scalar, but one operand must be a vector.
		if inst.Opcode() == ir.OpGetElementPtr && v.nodeOf(x) == nil && (i > 0 || !hasFixedIndices(v.l, inst)) {
			return x
		}
		x = v.resized(x, width)
		if op := inst.Opcode(); i == 1 && op >= ir.OpUDiv && op <= ir.OpSRem && !v.f.IsSpeculatable(inst) && v.maskOf(inst.Block()) != nil {
			x = b.Select(v.maskOf(inst.Block()), x, b.Int(x.Type(), 1))
		}
		return x
	})
}

func hasFixedIndices(l *loop.Loop, gep *ir.Instruction) bool {
	for i := 1; i < gep.NumOperands(); i++ {
		if l.Defines(gep.Operand(i)) {
			return false
		}
	}
	return true
}

// operate emits a node's operation on so many lanes, in the node's width. operand gives each input in the width asked for.
func (v *Loops) operate(n *node, flags ir.Flags, lanes int, operand func(i, width int) *ir.Value) *ir.Value {
	inst, op, t := n.inst, n.inst.Opcode(), n.inst.Type()
	var storage [4]*ir.Value
	operands, narrowed := storage[:0], false
	for i := range numInputs(inst) {
		switch x := inst.Operand(i).Type(); {
		case inst.IsCall() && i > 0 && x == ir.I1 && t != ir.I1:
			operands = append(operands, ir.Zero(ir.I1)) // no operand gives poison
		case x.IsInt() && (x == t || op == ir.OpICmp || op == ir.OpSIToFP || op == ir.OpUIToFP):
			operands, narrowed = append(operands, operand(i, n.width)), narrowed || n.width < x.Bits()
		default:
			operands = append(operands, operand(i, bitsOf(x)))
		}
	}
	if t.IsInt() && (narrowed || n.chain != nil) {
		flags &= ir.FlagFast
	}
	if narrowed && op == ir.OpUIToFP {
		op, flags = ir.OpSIToFP, 0
	} else if narrowed && t.IsInt() && t != ir.I1 {
		t = ir.IntType(n.width)
	}
	return emitLike(v.f, inst, op, flags, ir.VectorType(lanes, t), operands)
}

func isResize(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpZExt || inst.Opcode() == ir.OpSExt || inst.Opcode() == ir.OpTrunc
}

// convert gives the lanes of a resize's operand the type that one of its users needs.
func (v *Loops) convert(resize *ir.Instruction, operand *ir.Value, t *ir.Type) *ir.Value {
	if operand.Type().Elem().Bits() > t.Elem().Bits() {
		return v.f.B.Trunc(operand, t)
	}
	return v.f.B.Cast(resize.Opcode(), operand, t)
}

// widenAffine returns the lanes of a value that evolves as x, in a vector that steps by itself if it is an integer.
func (v *Loops) widenAffine(n *node, x evolution.Affine, width int) *ir.Value {
	b, e, t := &v.f.B, v.passes.Expander(), ir.IntType(width)
	var first, steps, step *ir.Value
	v.inSetup(func() {
		if number, ok := x.Step.Number(); ok {
			steps = laneNumbers(v.lanes, t, number)
		} else {
			steps = b.Mul(laneNumbers(v.lanes, t, 1), b.Splat(v.lanes, e.Int(x.Step, t)))
		}
		if x.Base == nil {
			first = b.Add(b.Splat(v.lanes, e.Advance(e.Start(x, t), x.Step, v.from)), steps)
			step = b.Splat(v.lanes, e.Int(e.Add(evolution.Sum{}, x.Step, int64(v.lanes)), t))
		}
	})
	if x.Base != nil {
		return b.GEP(ir.I8, v.firstLane(n, x, ir.Ptr), steps)
	}
	phi := v.newPhi(first)
	v.pending = append(v.pending, pendingStep{phi, step})
	return phi.AsValue()
}

// firstLane returns the scalar value, in the first lane, of something that evolves as x. It is kept in n.
func (v *Loops) firstLane(n *node, x evolution.Affine, t *ir.Type) *ir.Value {
	if n.first == nil {
		e := v.passes.Expander()
		v.inSetup(func() { n.start = e.Start(x, t) })
		if step, steady := x.Step.Number(); steady && step > 0 && step <= 8 && t.IsPointer() {
			n.first = v.f.B.GEP(ir.ArrayType(int(step), ir.I8), n.start, v.index)
		} else {
			n.first = e.Advance(n.start, x.Step, v.index)
		}
	}
	return n.first
}

// lane returns one lane of a value as a scalar.
func (v *Loops) lane(x *ir.Value, i int) *ir.Value {
	b, n := &v.f.B, v.nodeOf(x)
	switch {
	case n == nil:
		return x
	case n.isAffine:
		return v.passes.Expander().Advance(v.firstLane(n, n.affine, x.Type()), n.affine.Step, b.Int(ir.I64, int64(i)))
	case n.scalars == nil:
		n.scalars = v.newScalars()
	}
	if n.scalars[i] != nil {
		return n.scalars[i]
	}
	if !n.laneWise || n.role == accessed {
		n.scalars[i] = b.ExtractElement(v.vector(x), b.Int(ir.I32, int64(i)))
		return n.scalars[i]
	}
	twin := n.inst.Clone()
	if twin.Opcode() == ir.OpTrunc {
		twin.SetFlags(0) // the bits that it cuts off may not have been computed
	}
	for j, operand := range twin.Operands() {
		twin.SetOperand(j, v.lane(operand, i))
	}
	n.scalars[i] = b.Insert(twin).AsValue()
	return n.scalars[i]
}

func (v *Loops) newScalars() []*ir.Value {
	v.scalarPool = append(v.scalarPool, make([]*ir.Value, v.lanes)...)
	return v.scalarPool[len(v.scalarPool)-v.lanes:]
}

func (v *Loops) pack(scalars []*ir.Value) *ir.Value {
	vector := ir.Poison(v.vectorType(scalars[0].Type()))
	for i, x := range scalars {
		vector = v.f.B.InsertElement(vector, x, v.f.B.Int(ir.I32, int64(i)))
	}
	return vector
}

// stride returns the mask of a shuffle that takes count lanes, each step after the last. It is valid until the next call.
func (v *Loops) stride(first, step, count int) []int32 {
	v.shuffle = v.shuffle[:0]
	for i := range count {
		v.shuffle = append(v.shuffle, int32(first+i*step))
	}
	return v.shuffle
}

// emitLike emits an operation on vectors that takes from a scalar one its predicate, its source type or its intrinsic.
func emitLike(f *edit.Function, like *ir.Instruction, op ir.Opcode, flags ir.Flags, t *ir.Type, operands []*ir.Value) *ir.Value {
	if op == ir.OpCall {
		first := f.Body.NumValues()
		result := f.Arithmetic(like.Intrinsic(), operands...)
		if call := result.AsInstruction(); call != nil && call.ID() >= first {
			call.SetFlags(flags)
		}
		return result
	}
	inst := f.Body.NewInstructionOf(op, t, operands)
	inst.SetFlags(flags)
	inst.SetPredicate(like.Predicate())
	inst.SetSourceType(like.SourceType())
	return f.B.Insert(inst).AsValue()
}
