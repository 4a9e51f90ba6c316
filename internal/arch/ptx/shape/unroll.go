package shape

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/arch/ptx/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/ir"
)

const (
	unrollCount     = 4
	maxUnrolledSize = 32
	loopMetadata    = "llvm.loop"
	unrollDisabled  = "llvm.loop.unroll.disable"
)

// ForbidsUnrolling reports whether a loop's closing branch says that it must stay rolled.
func ForbidsUnrolling(branch *ir.Instruction) bool {
	loop := branch.Metadata(loopMetadata)
	return loop != nil && slices.ContainsFunc(loop.Operands(), func(hint *ir.Metadata) bool {
		if hint == nil || len(hint.Operands()) == 0 || hint.Operand(0) == nil {
			return false
		}
		if hint.Operand(0).Text() == "llvm.loop.unroll.count" && len(hint.Operands()) == 2 && hint.Operand(1) != nil {
			count, _ := hint.Operand(1).IntValue()
			return count == 1
		}
		return hint.Operand(0).Text() == unrollDisabled
	})
}

// stridedLoop is one block that repeats while a compare of counter+step with a fixed bound says so.
type stridedLoop struct {
	block         *ir.Block
	counter, next *ir.Instruction
	test          *ir.Instruction
}

// Unroll lets the loads of several iterations of a grid-stride loop be in flight at once. ptxas does
// that only where it can count the iterations.
//
// A new loop looks ahead with the old one's own test, and runs several bodies if all of them are
// due. Otherwise the old loop finishes the work.
func (s *Shaper) Unroll() {
	if attributes := s.body.Function().Attributes; attributes.Has(ir.AttrOptNone) || attributes.Has(ir.AttrOptSize) {
		return
	}
	var loops []stridedLoop
	for _, block := range s.body.Blocks() {
		if loop, ok := asStridedLoop(block); ok && isWorthUnrolling(block) {
			loops = append(loops, loop)
		}
	}
	s.images = s.images[:0]
	for _, loop := range loops {
		s.unroll(loop)
	}
}

func asStridedLoop(block *ir.Block) (loop stridedLoop, ok bool) {
	branch := block.Terminator()
	if branch.Opcode() != ir.OpBr || !branch.IsConditional() || (branch.Successor(0) == block) == (branch.Successor(1) == block) {
		return loop, false
	}
	inside := func(v *ir.Value, op ir.Opcode) *ir.Instruction {
		if inst := v.AsInstruction(); inst != nil && inst.Block() == block && inst.Opcode() == op {
			return inst
		}
		return nil
	}
	fixed := func(v *ir.Value) bool { return v.AsInstruction() == nil || v.AsInstruction().Block() != block }
	loop = stridedLoop{block: block, test: inside(branch.Condition(), ir.OpICmp)}
	if loop.test == nil || !fixed(loop.test.Operand(1)) || ForbidsUnrolling(branch) {
		return loop, false
	}
	if loop.next = inside(loop.test.Operand(0), ir.OpAdd); loop.next == nil {
		return loop, false
	}
	for i := range 2 {
		step := loop.next.Operand(1 - i)
		if loop.counter = inside(loop.next.Operand(i), ir.OpPhi); loop.counter != nil && fixed(step) && !step.IsConstant() {
			return loop, loop.counter.IncomingFor(block) == loop.next.AsValue()
		}
	}
	return loop, false
}

// isWorthUnrolling reports whether a block is short, loads from global memory, and can be duplicated.
func isWorthUnrolling(block *ir.Block) bool {
	size, loads := 0, false
	for inst := range block.Instructions() {
		if size++; size > maxUnrolledSize || inst.Opcode() == ir.OpAlloca || inst.IsCall() && isel.HasEffects(inst) || isel.TypeOf(inst.Type()) == 0 && !inst.Type().IsVoid() {
			return false
		}
		loads = loads || inst.Opcode() == ir.OpLoad && isel.IsSimple(inst) && machine.SpaceOf(inst.Pointer()).Writable() == machine.Global
	}
	return loads
}

func (s *Shaper) unroll(loop stridedLoop) {
	old, branch := loop.block, loop.block.Terminator()
	head, long := s.body.AddBlock(""), s.body.AddBlock("")
	head.MoveBefore(old)
	long.MoveBefore(old)
	for _, pred := range slices.Collect(old.Predecessors()) {
		if pred != old {
			pred.Terminator().ReplaceUsesOfWith(old.AsValue(), head.AsValue())
		}
	}
	// An earlier loop's images are never asked for, since its values have no uses left outside it.
	s.images = append(s.images, make([]*ir.Value, s.body.NumValues()-len(s.images))...)
	s.b.SetInsertAtEnd(head)
	phis := slices.Collect(old.Phis())
	var entries []*ir.Instruction
	for _, phi := range phis {
		entry := s.b.Phi(phi.Type())
		phi.RemoveIncomingIf(func(v *ir.Value, from *ir.Block) bool {
			if from != old {
				entry.AddIncoming(v, from)
			}
			return from != old
		})
		phi.AddIncoming(entry.AsValue(), head)
		entries, s.images[phi.ID()] = append(entries, entry), entry.AsValue()
	}

	var all *ir.Value
	for range unrollCount - 1 {
		s.images[loop.counter.ID()] = s.duplicate(loop.next)
		again := s.duplicate(loop.test)
		if branch.Successor(0) != old {
			again.AsInstruction().SetPredicate(loop.test.Predicate().Inverse())
		}
		if all != nil {
			again = s.b.And(all, again)
		}
		all = again
	}
	s.b.CondBr(all, long, old)

	s.b.SetInsertAtEnd(long)
	carried := make([]*ir.Value, len(phis))
	for i, entry := range entries {
		carried[i] = entry.AsValue()
	}
	for range unrollCount {
		for i, phi := range phis {
			s.images[phi.ID()] = carried[i]
		}
		for inst := old.FirstNonPhi(); inst != branch; inst = inst.Next() {
			s.duplicate(inst)
		}
		for i, phi := range phis {
			carried[i] = s.image(phi.IncomingFor(old))
		}
	}
	for i, entry := range entries {
		entry.AddIncoming(carried[i], long)
	}
	rolled := ir.NewTuple(ir.NewTuple(ir.NewString(unrollDisabled)))
	branch.SetMetadata(loopMetadata, rolled)
	s.joinExits(old, long)
	s.b.SetInsertAtEnd(long)
	twin := s.duplicate(branch).AsInstruction()
	twin.ReplaceUsesOfWith(old.AsValue(), head.AsValue())
	twin.SetMetadata(loopMetadata, rolled)
}

// joinExits sends a loop's exit through a new block, where its values meet their latest copies from long.
func (s *Shaper) joinExits(old, long *ir.Block) {
	branch, exit := old.Terminator(), s.body.AddBlock("")
	after := branch.Successor(0)
	if after == old {
		after = branch.Successor(1)
	}
	branch.ReplaceUsesOfWith(after.AsValue(), exit.AsValue())
	after.ReplacePhiPredecessor(old, exit)
	s.b.SetInsertAtEnd(exit)
	for inst := range old.Instructions() {
		var both *ir.Instruction
		for use := range inst.Uses() {
			if use.User().AsInstruction().Block() == old {
				continue
			}
			if both == nil {
				both = s.b.Phi(inst.Type())
			}
			use.Set(both.AsValue())
		}
		if both != nil {
			both.AddIncoming(inst.AsValue(), old)
			both.AddIncoming(s.image(inst.AsValue()), long)
		}
	}
	s.b.Br(after)
}

func (s *Shaper) image(v *ir.Value) *ir.Value {
	if v.AsInstruction() != nil && s.images[v.ID()] != nil {
		return s.images[v.ID()]
	}
	return v
}

// duplicate emits a copy of inst that reads the latest copies of its operands.
func (s *Shaper) duplicate(inst *ir.Instruction) *ir.Value {
	twin := inst.Clone()
	twin.DropPoisonGeneratingFlags()
	for i, v := range inst.Operands() {
		twin.SetOperand(i, s.image(v))
	}
	s.images[inst.ID()] = s.b.Insert(twin).AsValue()
	return twin.AsValue()
}
