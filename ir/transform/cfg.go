package transform

import "github.com/lathe-ir/lathe/ir"

// SimplifyCFG folds branches that have one outcome, turns invokes that cannot throw into calls, ends blocks at
// calls that do not return, erases unreachable blocks, joins each block to a predecessor that has no other
// successor, and branches past empty blocks. An unreachable block whose address is taken is left empty.
func SimplifyCFG(body *ir.Body) bool {
	const maxRounds = 8 // one step can make work for another, but seldom for long
	s := flowSimplifier{body: body, builder: ir.Builder{Unchecked: true}}
	rounds := 0
	for ; rounds < maxRounds; rounds++ {
		s.changed = false
		s.eraseUnreachable(s.foldBranches())
		s.repairPhis()
		s.joinBlocks()
		s.bypassEmptyBlocks()
		s.repairPhis()
		if !s.changed {
			break
		}
	}
	return rounds > 0
}

// A flowSimplifier leaves the entries of lost edges in phis until repairPhis takes them all out at once,
// so that a block with many predecessors costs linear time.
type flowSimplifier struct {
	body    *ir.Body
	builder ir.Builder
	changed bool
	order   []*ir.Block // the reachable blocks, each after one of its predecessors
}

// foldBranches walks what stays reachable, and returns that set by block ID.
func (s *flowSimplifier) foldBranches() []bool {
	reached := make([]bool, s.body.NumBlockIDs())
	s.order, reached[s.body.Entry().ID()] = append(s.order[:0], s.body.Entry()), true
	for i := 0; i < len(s.order); i++ {
		block := s.order[i]
		s.foldTerminator(block.Last())
		s.cutAfterNoReturn(block)
		for next := range block.Successors() {
			if !reached[next.ID()] {
				reached[next.ID()], s.order = true, append(s.order, next)
			}
		}
	}
	return reached
}

func (s *flowSimplifier) foldTerminator(last *ir.Instruction) {
	target := soleTarget(last)
	if target == nil {
		return
	}
	if last.Opcode() == ir.OpInvoke {
		last = recast(last, ir.OpCall)
		s.builder.SetInsertAfter(last)
		s.builder.Br(target)
	} else {
		s.builder.SetInsertAfter(last)
		s.builder.Br(target).SetMetadata("llvm.loop", last.Metadata("llvm.loop"))
		last.Erase()
	}
	s.changed = true
}

// soleTarget returns the only block that a terminator, other than a plain br, can go to, or nil.
func soleTarget(last *ir.Instruction) *ir.Block {
	switch op := last.Opcode(); {
	case op == ir.OpInvoke && !last.MayThrow():
		return last.Successor(0)
	case op == ir.OpIndirectBr && last.Operand(0).Kind() == ir.KindBlockAddress:
		for target := range last.Block().Successors() {
			if target.Address() == last.Operand(0).AsConstant() {
				return target
			}
		}
		return nil
	case op != ir.OpSwitch && !last.IsConditional():
		return nil
	case last.Condition().Kind() != ir.KindInt:
		for target := range last.Block().Successors() {
			if target != last.Successor(0) {
				return nil
			}
		}
	case op == ir.OpSwitch:
		for i := range last.NumCases() {
			if ir.SameValue(last.CaseValue(i), last.Condition()) {
				return last.CaseBlock(i)
			}
		}
	case last.Condition().IsZero():
		return last.Successor(1)
	}
	return last.Successor(0)
}

// recast replaces a call with an invoke that has these targets, or an invoke with a call.
func recast(old *ir.Instruction, op ir.Opcode, targets ...*ir.Value) *ir.Instruction {
	var operands []*ir.Value
	for i := range old.NumOperands() - 1 - old.NumSuccessors() {
		operands = append(operands, old.Operand(i))
	}
	inst := old.Body().NewInstructionOf(op, old.Type(), append(append(operands, targets...), old.Callee()))
	inst.SetFunctionType(old.FunctionType())
	inst.SetCallConv(old.CallConv())
	inst.SetAttributes(old.Attributes())
	inst.SetBundles(old.Bundles())
	inst.SetPos(old.Pos())
	inst.CopyMetadata(old)
	inst.SetMetadata("prof", nil) // it counts other things for the two
	inst.InsertAfter(old)
	inst.TakeName(old.AsValue())
	replace(old, inst.AsValue())
	return inst
}

// eraseFrom erases an instruction and the rest of its block, and ends the block with unreachable.
func (s *flowSimplifier) eraseFrom(first *ir.Instruction) {
	s.builder.SetInsertBefore(first)
	end := s.builder.Unreachable()
	for end.Next() != nil {
		inst := end.Block().Last()
		inst.DeleteDebugRecords(func(*ir.DebugRecord) bool { return true })
		replace(inst, ir.Poison(inst.Type()))
	}
	s.changed = true
}

func (s *flowSimplifier) cutAfterNoReturn(block *ir.Block) {
	for inst := range block.Instructions() {
		if inst.Opcode() == ir.OpCall && inst.TailKind() != ir.MustTail && inst.HasFnAttr(ir.AttrNoReturn) {
			if inst.Next().Opcode() != ir.OpUnreachable {
				s.eraseFrom(inst.Next())
			}
			return
		}
	}
}

func (s *flowSimplifier) eraseUnreachable(reached []bool) {
	for _, block := range s.body.Blocks() {
		if !reached[block.ID()] && (block.Address() == nil || block.First().Opcode() != ir.OpUnreachable) {
			s.eraseFrom(block.First())
			if block.Address() == nil {
				block.Erase()
			}
		}
	}
}

// repairPhis removes the entries that no edge has, and then the phis that have one value.
func (s *flowSimplifier) repairPhis() {
	edges := make([]int32, s.body.NumBlockIDs())
	for _, block := range s.order {
		for phi := range block.Phis() {
			for pred := range block.Predecessors() {
				edges[pred.ID()]++
			}
			phi.RemoveIncomingIf(func(_ *ir.Value, from *ir.Block) bool {
				if edges[from.ID()] == 0 {
					return true
				}
				edges[from.ID()]--
				return false
			})
			if same := soleIncoming(phi); same != nil {
				replace(phi, same)
				s.changed = true
			}
		}
	}
}

// jumpTarget returns where a block's unconditional branch goes, or nil.
func jumpTarget(block *ir.Block) *ir.Block {
	if last := block.Last(); last != nil && last.Opcode() == ir.OpBr && !last.IsConditional() {
		return last.Successor(0)
	}
	return nil
}

func (s *flowSimplifier) joinBlocks() {
	joinedTo := make([]*ir.Block, s.body.NumBlockIDs())
	for _, block := range s.order {
		for next := jumpTarget(block); next != nil && next.HasOneUse() && next.Address() == nil; next = jumpTarget(block) {
			jump := block.Last()
			block.TakeInstructions(next) // repairPhis has left it no phis
			jump.Erase()
			next.Erase()
			joinedTo[next.ID()], s.changed = block, true
		}
	}
	for _, block := range s.order {
		for phi := range block.Phis() {
			for i := range phi.NumIncoming() {
				if head := joinedTo[phi.IncomingBlock(i).ID()]; head != nil {
					phi.SetIncomingBlock(i, head)
				}
			}
		}
	}
}

// isBypassable reports whether a block only jumps, and tells neither the debugger nor the optimiser anything.
func isBypassable(block *ir.Block) bool {
	last := block.Last()
	for range last.DebugRecords() {
		return false
	}
	return block.First() == last && jumpTarget(block) != nil && block.Address() == nil && !last.HasMetadata("llvm.loop")
}

// A bypass is an edge from a block that used to lead to the empty block over.
type bypass struct{ from, over *ir.Block }

func (s *flowSimplifier) bypassEmptyBlocks() {
	leadsTo := make([]*ir.Block, s.body.NumBlockIDs()) // the last target that each block was seen to have
	values := make([]*ir.Value, s.body.NumBlockIDs())
	for _, target := range s.order {
		// The last block of a chain of empty ones takes the edges of them all.
		if target.First() == nil || isBypassable(target) {
			continue
		}
		bypasses := s.bypassTo(target, leadsTo)
		for phi := range target.Phis() {
			for i, v := range phi.Operands() {
				values[phi.IncomingBlock(i).ID()] = v
			}
			for _, b := range bypasses {
				values[b.from.ID()] = values[b.over.ID()]
				phi.AddIncoming(values[b.over.ID()], b.from)
			}
		}
	}
}

func (s *flowSimplifier) bypassTo(target *ir.Block, leadsTo []*ir.Block) (bypasses []bypass) {
	var preds []*ir.Block
	for pred := range target.Predecessors() {
		leadsTo[pred.ID()], preds = target, append(preds, pred)
	}
	hasPhis := target.First().Opcode() == ir.OpPhi
	for i := 0; i < len(preds); i++ {
		empty := preds[i]
		if empty == s.body.Entry() || empty.First() == nil || !isBypassable(empty) {
			continue
		}
		first := len(preds)
		for use := range empty.Uses() {
			// A phi cannot have two values for one predecessor.
			if from := use.Block(); canRetarget(from) && (!hasPhis || leadsTo[from.ID()] != target) {
				use.Set(target.AsValue())
				preds, bypasses, s.changed = append(preds, from), append(bypasses, bypass{from, empty}), true
			}
		}
		for _, from := range preds[first:] {
			leadsTo[from.ID()] = target
		}
		if !empty.HasUses() {
			empty.Erase()
		}
	}
	return bypasses
}
