package dataflow

import (
	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// Pace says how well a change is known. The later ones say less.
type Pace uint8

// The paces.
const (
	Fixed     Pace = iota // it is a number
	Symbolic              // it is the same in each iteration, but depends on the program's input
	Irregular             // it differs between iterations or paths, or is not understood
)

// Step is a change in a value. Bytes means something only if it is Fixed.
type Step struct {
	Bytes int64
	Pace  Pace
}

func (s Step) plus(other Step, scale int32) Step {
	return Step{s.Bytes + other.Bytes*int64(scale), max(s.Pace, other.Pace)}
}

func (s Step) or(other Step) Step {
	if s.Pace == Fixed && s != other || s.Pace != other.Pace {
		return Step{Pace: Irregular}
	}
	return s
}

// Stream is the same for the accesses of a loop whose addresses differ by constants.
type Stream struct {
	base, index Value
	scale       int32
	symbol      mc.Symbol
	region      int64
}

// strides remembers answers about the current loop.
type strides struct {
	loop  graph.LoopID
	memos []memo // by value
}

type memo struct {
	step, offset         Step
	root                 Value
	stepLoop, offsetLoop graph.LoopID
}

// findLinearForm sets the scales of an instruction's inputs, if its result is a scaled sum of them.
func (f *Function) findLinearForm(in *mc.Inst, n *node) {
	var immediate int64
	var hasImmediate bool
	op := in.Desc().Operation
	for i := range in.NumOperands() {
		switch operand := in.Operand(i); {
		case operand.Symbol() != 0 && operand.Kind() == mc.Immediate:
			return
		case operand.Kind() == mc.Immediate:
			// An immediate as wide as its operation is decoded without its sign.
			if !hasImmediate { // a second is the width of a field
				immediate, hasImmediate = operand.Imm(), true
			}
			if in.OperandDesc(i).Type == mc.I32 {
				immediate = int64(int32(immediate))
			}
		case operand.Kind() == mc.Memory && op == mc.OpAddress:
			immediate = operand.Imm()
		}
	}
	for _, access := range f.accesses[n.accesses.start:] {
		if !access.Stack {
			return
		}
	}
	var last *input
	for i := n.inputs.start; i < n.inputs.end; i++ {
		if f.inputs[i].role == asData {
			last = &f.inputs[i]
		}
	}
	const maxShift, highShift = 30, 12
	switch form := f.machine.Traits[in.Opcode()].Form; {
	case n.flags&idiom != 0:
	case op == mc.OpMove && in.Desc().NumDefs < 2, op == mc.OpExtend && !in.Desc().Type.IsVector(), op == mc.OpAddress, form == routine.Sum:
		n.constant = immediate
	case form == routine.Difference && hasImmediate:
		n.constant = -immediate
	case form == routine.Increment:
		n.constant = 1
	case form == routine.Decrement:
		n.constant = -1
	case form == routine.HighSum:
		n.constant = immediate << highShift
	case form == routine.HighDifference:
		n.constant = -immediate << highShift
	case last == nil:
		return
	case form == routine.ShiftedSum && uint64(immediate) <= maxShift:
		last.scale = 1 << immediate
	case form == routine.ShiftedDifference && uint64(immediate) <= maxShift:
		last.scale = -1 << immediate
	case form == routine.Difference:
		last.scale = -1
	case form == routine.Doubling:
		last.scale = 2
	case form == routine.ShiftLeft && hasImmediate && uint64(immediate) <= maxShift:
		last.scale = 1 << immediate
	case form == routine.Product && hasImmediate:
		last.scale = int32(immediate)
	default:
		return
	}
	n.flags |= linear
}

// Address is where a memory operand points.
type Address struct {
	Stream Stream
	// Offset is its distance from a place that is the same for the whole stream.
	Offset int64
	// Step is how far it moves in an iteration of its loop.
	Step Step
}

// Address returns what is known of a memory operand.
func (f *Function) Address(inst Value, operand int) Address {
	const regionBits = 16 // addresses further apart than this are in different arrays
	f.strides.loop = f.Loops.Of(f.nodes[inst].block)
	memory := f.code.Insts[inst].Operand(operand)
	stream := Stream{base: graph.None, index: graph.None, symbol: memory.Symbol(), region: (memory.Imm() + 1<<(regionBits-1)) >> regionBits}
	var step Step
	distance, after := memory.Imm(), f.machine.Traits[f.code.Insts[inst].Opcode()].Writeback == routine.AfterAccess
	if after {
		distance = 0
	}
	if size := f.code.Insts[inst].Size; size > 0 && memory.Reg() == f.machine.ProgramCounter {
		place, _ := f.code.Source.Place(int32(inst))
		distance += int64(place) + int64(size)
	}
	for _, in := range f.inputsOf(inst) {
		if in.role != asAddress || int(in.operand) != operand {
			continue
		}
		root, offset := f.offset(in.value)
		if offset.Pace != Fixed {
			root = in.value
		} else {
			distance += offset.Bytes * int64(in.scale)
		}
		stream.base, stream.index, stream.scale = stream.index, root, in.scale
		step = step.plus(f.step(in.value), in.scale)
	}
	if step.Pace != Fixed {
		step.Bytes = 0
	}
	return Address{stream, distance, step}
}

// inLoop reports whether the current loop makes a value anew in each iteration.
func (f *Function) inLoop(v Value) bool {
	n := &f.nodes[v]
	return f.Loops.Contains(f.strides.loop, n.block) && (n.flags&steady == 0 || f.Loops.Of(n.block) != f.strides.loop)
}

// step returns how a value changes from one iteration to the next.
func (f *Function) step(v Value) Step {
	if !f.inLoop(v) {
		return Step{}
	}
	m := &f.strides.memos[v]
	if m.stepLoop != f.strides.loop {
		m.stepLoop, m.step = f.strides.loop, Step{Pace: Irregular} // for a value that depends on itself
		if f.depth++; f.depth <= maxDepth {
			m.step = f.findStep(v)
		}
		f.depth--
	}
	return m.step
}

func (f *Function) findStep(v Value) Step {
	if !f.isInst(v) && !f.is(v, linear) {
		return f.phiStep(v)
	}
	var sum Step
	varying := 0
	for _, in := range f.inputsOf(v) {
		if in.role == asAddress && f.is(v, linear) {
			continue
		}
		if step := f.step(in.value); step != (Step{}) {
			sum, varying = sum.plus(step, in.scale), varying+1
		}
	}
	switch {
	case f.is(v, linear) || varying == 0 && !f.is(v, escapes) && !f.code.Insts[v].Desc().Is(mc.SideEffects):
		return sum
	case varying == 1 && f.machine.Traits[f.code.Insts[v].Opcode()].Form >= routine.Product && len(f.Accesses(v)) == 0:
		return Step{Pace: max(Symbolic, sum.Pace)}
	}
	return Step{Pace: Irregular}
}

func (f *Function) phiStep(phi Value) Step {
	if f.nodes[phi].block != f.Loops.All[f.strides.loop].Header {
		if root, offset := f.offset(phi); root != phi && offset.Pace == Fixed {
			return f.step(root)
		}
		return Step{Pace: Irregular}
	}
	step, first := Step{Pace: Irregular}, true
	for _, in := range f.inputsOf(phi) {
		if !f.inLoop(in.value) {
			continue
		}
		root, offset := f.offset(in.value)
		if root != phi {
			return Step{Pace: Irregular}
		} else if first {
			step, first = offset, false
		}
		step = step.or(offset)
	}
	return step
}

// offset returns the earliest value of the same iteration from which v is reached by adding invariants, and their sum.
func (f *Function) offset(v Value) (root Value, offset Step) {
	if !f.inLoop(v) {
		return v, Step{}
	}
	m := &f.strides.memos[v]
	if m.offsetLoop != f.strides.loop {
		m.offsetLoop, m.root, m.offset = f.strides.loop, v, Step{}
		if f.depth++; f.depth <= maxDepth {
			if root, offset := f.findOffset(v); root != graph.None {
				m.root, m.offset = root, offset
			}
		}
		f.depth--
	}
	return m.root, m.offset
}

func (f *Function) findOffset(v Value) (root Value, offset Step) {
	root = graph.None
	if !f.isInst(v) && !f.is(v, linear) && !f.Loops.IsHeader(f.nodes[v].block) {
		for _, in := range f.inputsOf(v) {
			if !f.inLoop(in.value) {
				continue // it comes by a side entry, and not from an iteration
			}
			r, o := f.offset(in.value)
			if root == graph.None {
				root, offset = r, o
			} else if offset = offset.or(o); r != root {
				return graph.None, Step{}
			}
		}
	}
	if !f.is(v, linear) {
		return root, offset
	}
	offset.Bytes = f.nodes[v].constant
	terms := 0
	for _, in := range f.inputsOf(v) {
		if in.role == asData {
			terms++
		}
	}
	for _, in := range f.inputsOf(v) {
		if in.role != asData {
			continue
		}
		switch r, o := f.offset(in.value); {
		case terms > 1 && f.isInvariant(r):
			offset = offset.plus(f.amount(r).plus(o, 1), in.scale)
		case root == graph.None && in.scale == 1:
			root, offset = r, offset.plus(o, 1)
		default:
			return graph.None, Step{}
		}
	}
	return root, offset
}

// isInvariant reports whether v is the same in every iteration. It may be asked while the step of a counter is
// being worked out, so it looks for the header's phis itself, and leaves the memos alone.
func (f *Function) isInvariant(v Value) bool {
	const depth = 4
	return f.invariantWithin(v, depth)
}

func (f *Function) invariantWithin(v Value, depth int) bool {
	if !f.inLoop(v) {
		return true
	}
	if depth == 0 || !f.isInst(v) || f.code.Insts[v].Desc().Is(mc.SideEffects) {
		return false
	}
	for _, in := range f.inputsOf(v) {
		if !f.invariantWithin(in.value, depth-1) {
			return false
		}
	}
	return true
}

// amount returns an invariant as a step.
func (f *Function) amount(v Value) Step {
	if f.is(v, linear) && len(f.inputsOf(v)) == 0 {
		return Step{Bytes: f.nodes[v].constant}
	}
	return Step{Pace: Symbolic}
}
