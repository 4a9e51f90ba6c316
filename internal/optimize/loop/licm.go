package loop

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

const (
	// maxAccesses bounds the instructions that touch memory which are compared with each other.
	maxAccesses = 128
	// In a loop of more than maxSpeculatedBlocks, most blocks run rarely. Hoisting from them would only use up registers.
	maxSpeculatedBlocks = 24
	// maxProbeSize bounds what is copied to learn whether the first iteration gets to an instruction.
	maxProbeSize = 48
)

// hoister is the state of the walk over one loop.
type hoister struct {
	// accesses are the loop's instructions that touch memory, once listed is set. tooMany says that some are left out.
	accesses        []*ir.Instruction
	listed, tooMany bool
	// continues says that each instruction of the loop is sure to finish.
	continues bool
	// sure says that the first iteration gets as far as the walk has, if it passes the tests in untested.
	sure     bool
	untested []*ir.Instruction
	// straight says that the walk has met no fork within the loop and no side effect, so all so far may be run twice.
	straight  bool
	probeSize int
	// certain has the accesses of invariant addresses that the first iteration is sure to make.
	certain []*ir.Instruction
	outcome Outcome
}

// Hoist is licm, with the trivial part of simple-loop-unswitch. It moves out of each loop what the loop does not
// change, including tests that leave it, and keeps in registers the variables that only the loop touches.
//
// A load or a division moves only if it cannot trap, or if the first iteration is sure to get to it. Where only bounds
// checks and the like stand in the way, the preheader gets a copy of the first iteration's.
func (p *Passes) Hoist(f *edit.Function) bool { return p.Sweep(f, (*Passes).hoist) }

func (p *Passes) hoist(l *Loop) Outcome {
	if l.Latch != nil && HintsOf(l.Latch.Last()).Hoist == Forbidden {
		return Unchanged
	}
	p.hoister = hoister{accesses: p.accesses[:0], untested: p.untested[:0], certain: p.certain[:0], sure: true, straight: true}
	for i, block := range l.Blocks {
		if p.Forest.Of(block) != l {
			p.sure, p.straight = false, false // the inner loop may never end
			continue
		}
		always := l.AlwaysRuns(block)
		p.straight = p.straight && always && (i == 0 || block.SolePredecessor() == l.Blocks[i-1])
		p.sure = p.sure && (p.straight || len(p.untested) == 0)
		if always || len(l.Blocks) <= maxSpeculatedBlocks {
			p.hoistFrom(l, block, always)
		} else {
			p.sure = false
		}
	}
	p.promote(l)
	if l.Innermost {
		p.sink(l)
	}
	return p.outcome
}

func (p *Passes) hoistFrom(l *Loop, block *ir.Block, always bool) {
	last := block.Last()
	var next *ir.Instruction
	for inst := block.FirstNonPhi(); inst != last; inst = next {
		next = inst.Next()
		if !isFixedOffset(inst) && hasInvariantOperands(l, inst) && p.canHoist(l, inst, always) && p.F.Allow() {
			p.moveOut(l, inst)
			continue
		}
		if !p.sure {
			continue
		}
		if always && analysis.IsPlainAccess(inst) && isInvariant(l, inst.Pointer()) && len(p.untested) == 0 {
			p.certain = append(p.certain, inst)
		}
		if p.probeSize++; !analysis.IsComputation(inst.Opcode()) {
			p.straight = p.straight && p.F.IsRemovable(inst) && p.F.CanDuplicate(inst) && !writes(p.F.Access(inst))
			p.sure = p.F.Continues(inst) && (p.straight || len(p.untested) == 0)
		}
	}
	if p.sure {
		p.passBranch(l, last)
	}
}

// passBranch takes the walk past a terminator.
func (p *Passes) passBranch(l *Loop, last *ir.Instruction) {
	stay, tests := l.ExitTest(last.Block())
	switch {
	case tests && p.straight && !l.Defines(last.Condition()) && p.F.Allow() && p.probe(l, last):
		p.F.Jump(last.Block(), last.Successor(stay))
	case tests && p.straight && last.Successor(1-stay).Last().NumSuccessors() == 0:
		p.untested = append(p.untested, last)
	default:
		p.straight = p.straight && last.NumSuccessors() == 1
		p.sure = len(p.untested) == 0 || p.straight
		for successor := range last.Block().Successors() {
			p.sure = p.sure && l.Contains(successor) && !last.IsCall() && (successor != l.Header || l.Latch != nil)
		}
		p.straight = p.straight && p.sure
	}
}

// probe has the preheader make the tests that the walk has passed, as the first iteration would, and then test, if
// that is not nil. It reports whether it could.
func (p *Passes) probe(l *Loop, test *ir.Instruction) bool {
	if test == nil && len(p.untested) == 0 {
		return true
	}
	if !p.straight || p.probeSize > maxProbeSize || p.F.ForSize && len(p.untested) > 0 {
		return false
	}
	if p.outcome != Restructured {
		if !p.Close(l) {
			return false
		}
		p.enterFirstIteration(l)
		p.outcome = Restructured
	}
	if test != nil {
		p.untested = append(p.untested, test)
	}
	for _, test := range p.untested {
		for _, block := range l.Blocks[:l.Place(test.Block())+1] {
			for inst := block.First(); inst != block.Last(); inst = inst.Next() {
				if p.cloner.Value(inst.AsValue()) != inst.AsValue() {
					continue
				} else if inst.Opcode() == ir.OpPhi {
					p.cloner.Set(inst.AsValue(), p.cloner.Value(inst.IncomingValue(0)))
				} else {
					p.copyToPreheader(l, inst, inst.Next())
				}
			}
		}
		p.copyTest(l, test, test, l.Header)
	}
	p.untested = p.untested[:0]
	return true
}

// isInvariant reports whether v is from outside the loop, or is such a pointer plus a constant. That sum is moved only
// when its user is.
func isInvariant(l *Loop, v *ir.Value) bool {
	const longestChain = 4
	for range longestChain {
		if !l.Defines(v) {
			return true
		}
		if !isFixedOffset(v.AsInstruction()) {
			break
		}
		v = v.AsInstruction().Pointer()
	}
	return false
}

func hasInvariantOperands(l *Loop, inst *ir.Instruction) bool {
	for i := range inst.NumOperands() {
		if !isInvariant(l, inst.Operand(i)) {
			return false
		}
	}
	return true
}

func (p *Passes) moveOut(l *Loop, inst *ir.Instruction) {
	for i := range inst.NumOperands() {
		if v := inst.Operand(i); l.Defines(v) {
			p.moveOut(l, v.AsInstruction())
		}
	}
	inst.InsertBefore(l.Preheader.Last())
	if !inst.IsCall() {
		inst.CopyLocation(l.Preheader.Last()) // or a debugger would seem to jump into the loop
	}
	p.cloner.Set(inst.AsValue(), inst.AsValue())
	p.outcome = max(p.outcome, Edited)
}

func (p *Passes) canHoist(l *Loop, inst *ir.Instruction, always bool) bool {
	switch op := inst.Opcode(); {
	case op == ir.OpLoad:
		if !analysis.IsPlainAccess(inst) {
			return false
		}
		if location := p.F.Locate(inst); p.mayWrite(l, &location) {
			// It may yet be promoted, if it is sure to run.
			if always && p.sure && p.isStoredTo(&location) {
				p.probe(l, nil)
			}
			return false
		}
	case op == ir.OpCall:
		// A call that may never return must not pass anything that can be seen.
		if first := always && p.sure && p.straight; !p.isPureCall(l, inst) || !first && !p.F.Continues(inst) {
			return false
		}
	case !analysis.IsComputation(op):
		return false
	}
	if always && p.sure && len(p.untested) == 0 {
		return true
	}
	if p.F.IsSpeculatable(inst) {
		edit.DropPromises(inst)
		return true
	}
	return always && p.sure && p.probe(l, nil)
}

// isPureCall reports whether a call, if it returns, does nothing but give a result, and the same one in each iteration.
func (p *Passes) isPureCall(l *Loop, call *ir.Instruction) bool {
	s := p.F.Call(call)
	if s.Memory.MayWrite() || !s.Traits.Has(analysis.NoUnwind) || s.Traits&(analysis.ReturnsTwice|analysis.NoReturn) != 0 ||
		s.Library.Allocates() || call.Type().IsVoid() || !p.F.CanDuplicate(call) || call.TailKind() == ir.MustTail {
		return false
	}
	if s.Memory&^analysis.MemoryOf(ir.MemoryArg, ir.AccessRead) != 0 {
		return !p.mayWrite(l, nil)
	}
	for i := 0; i < call.NumArgs() && s.Memory != 0; i++ {
		if t := call.Arg(i).Type(); t.IsVector() {
			return false
		} else if t.IsPointer() {
			if location := p.F.Argument(call, i); p.mayWrite(l, &location) {
				return false
			}
		}
	}
	return true
}

func (p *Passes) listAccesses(l *Loop) {
	if p.listed {
		return
	}
	p.listed, p.continues = true, true
	for inst := range Instructions(l) {
		if op := inst.Opcode(); analysis.IsComputation(op) || op == ir.OpPhi || op == ir.OpBr {
			continue
		}
		if p.continues = p.continues && p.F.Continues(inst); p.F.Access(inst) != ir.AccessNone {
			if p.tooMany = len(p.accesses) == maxAccesses; p.tooMany {
				return
			}
			p.accesses = append(p.accesses, inst)
		}
	}
}

// mayWrite reports whether the loop may change a location, or any memory if that is nil.
func (p *Passes) mayWrite(l *Loop, location *analysis.Location) bool {
	if location != nil && p.F.IsConstant(location) {
		return false
	}
	p.listAccesses(l)
	for _, inst := range p.accesses {
		if inst.Opcode() == ir.OpLoad && analysis.IsPlainAccess(inst) {
			continue
		}
		if location == nil && writes(p.F.Access(inst)) || location != nil && writes(p.F.Touches(inst, location)) {
			return true
		}
	}
	return p.tooMany
}

// sink moves the computations that only one exit needs to that exit.
func (p *Passes) sink(l *Loop) {
	for i := len(l.Blocks) - 1; i >= 0; i-- {
		var previous *ir.Instruction
		for inst := l.Blocks[i].Last().Prev(); inst != nil; inst = previous {
			if previous = inst.Prev(); !inst.HasOneUse() || !analysis.IsComputation(inst.Opcode()) {
				continue
			}
			user := inst.FirstUse().User().AsInstruction()
			if exit := user.Block(); !l.Contains(exit) && user.Opcode() != ir.OpPhi && isDedicated(l, exit) && !user.Opcode().IsPad() && p.F.Allow() {
				inst.InsertBefore(user)
				p.outcome = max(p.outcome, Edited)
			}
		}
	}
}

func writes(access ir.Access) bool { return access&ir.AccessWrite != 0 }
