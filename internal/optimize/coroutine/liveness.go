package coroutine

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/ir"
)

// liveness finds what one invocation needs from an earlier one. Its tables are by block ID.
type liveness struct {
	// resumable marks the blocks that an invocation other than the first can run, and tail those after llvm.coro.end.
	resumable, tail []bool
	entries, leaves []bool // of suspend points
	// A block has been met by the current search if its stamp is the current one.
	stamps []int
	stamp  int
}

func endsPart(inst *ir.Instruction) bool { return operation(inst) == "end" && inst.Arg(1).IsZero() }

// successorsInPart returns where a block leads outside the ramp.
func successorsInPart(block *ir.Block) []*ir.Block {
	if last := block.Last(); last.Prev() != nil && endsPart(last.Prev()) {
		return nil
	} else if last.IsConditional() && last.Condition().AsInstruction() != nil {
		switch operation(last.Condition().AsInstruction()) {
		case "end":
			return []*ir.Block{last.Successor(0)}
		case "is_in_ramp":
			return []*ir.Block{last.Successor(1)}
		}
	}
	return successors(block)
}

func successors(block *ir.Block) []*ir.Block { return slices.Collect(block.Successors()) }

func (c *coroutine) newLiveness() *liveness {
	var entries, tails []*ir.Block
	for _, call := range c.own {
		if endsPart(call) {
			tails = append(tails, call.Next().Successor(0))
		}
	}
	n := c.Body.NumBlockIDs()
	l := &liveness{resumable: make([]bool, n), tail: make([]bool, n), entries: make([]bool, n), leaves: make([]bool, n), stamps: make([]int, n)}
	for _, point := range c.suspends {
		entries, l.entries[point.entry.ID()], l.leaves[point.leave.Block().ID()] = append(entries, point.entry), true, true
	}
	l.search(entries, func(block *ir.Block) []*ir.Block { l.resumable[block.ID()] = true; return successorsInPart(block) })
	l.search(tails, func(block *ir.Block) []*ir.Block { l.tail[block.ID()] = true; return successors(block) })
	return l
}

// search visits each block once, from the given ones on. Visit returns those to go on to.
func (l *liveness) search(from []*ir.Block, visit func(*ir.Block) []*ir.Block) {
	for l.stamp++; len(from) > 0; {
		if block := edit.Pop(&from); l.stamps[block.ID()] != l.stamp {
			l.stamps[block.ID()] = l.stamp
			from = append(from, visit(block)...)
		}
	}
}

// entriesReaching returns the suspend points' entries from which a path leads to the start of one of the
// blocks, and passes through none that defines the value.
func (l *liveness) entriesReaching(blocks []*ir.Block, defines func(*ir.Block) bool) (entries []*ir.Block) {
	l.search(blocks, func(block *ir.Block) []*ir.Block {
		if !l.resumable[block.ID()] {
			return nil
		} else if l.entries[block.ID()] {
			entries = append(entries, block)
		}
		return slices.DeleteFunc(slices.Collect(block.Predecessors()), defines)
	})
	return entries
}

// liveAt returns the entries at which an argument or instruction is live.
func (l *liveness) liveAt(v *ir.Value) []*ir.Block {
	var home *ir.Block
	if inst := v.AsInstruction(); inst != nil {
		home = inst.Block()
	}
	var blocks []*ir.Block
	for use := range v.Uses() {
		if use.Block() != home {
			blocks = append(blocks, use.Block())
		}
	}
	return l.entriesReaching(blocks, func(block *ir.Block) bool { return block == home })
}

// A variable is an alloca, and what is done with its address.
type variable struct {
	alloca *ir.Instruction
	// derived are the other pointers into it.
	derived []*ir.Instruction
	// accesses are all the users of those pointers, and escapes the blocks where one may be kept.
	accesses map[*ir.Instruction]effect
	escapes  []*ir.Block
	starts   []*ir.Block // of its lifetime
}

type effect uint8

const (
	noAccess effect = iota
	writesPart
	overwrites // all of it, or starts its lifetime
	endsLife
	reads
)

func newVariable(alloca *ir.Instruction, layout *ir.DataLayout) *variable {
	v := &variable{alloca: alloca, accesses: map[*ir.Instruction]effect{}}
	size, _ := alloca.AllocationSize(layout)
	for pointers := []*ir.Instruction{alloca}; len(pointers) > 0; {
		pointer := edit.Pop(&pointers)
		for use := range pointer.Uses() {
			user, what := use.User().AsInstruction(), reads
			old, seen := v.accesses[user]
			switch op, id := user.Opcode(), user.Intrinsic(); {
			case op == ir.OpGetElementPtr || op == ir.OpBitCast || op == ir.OpAddrSpaceCast || op == ir.OpPhi || op == ir.OpSelect:
				if what = noAccess; !seen {
					pointers, v.derived = append(pointers, user), append(v.derived, user)
				}
			case id == ir.IntrinsicLifetimeStart:
				what, v.starts = overwrites, append(v.starts, user.Block())
			case id == ir.IntrinsicLifetimeEnd:
				what = endsLife
			case op == ir.OpStore && use.Index() == 1:
				if what = writesPart; pointer == alloca && layout.StoreSize(user.Operand(0).Type()) >= size {
					what = overwrites
				}
			case op != ir.OpLoad && op != ir.OpICmp && !isUncaptured(user, use.Index()):
				v.escapes = append(v.escapes, user.Block())
			}
			v.accesses[user] = max(old, what)
		}
	}
	return v
}

func isUncaptured(user *ir.Instruction, operand int) bool {
	if id := user.Intrinsic(); id == ir.IntrinsicMemcpy || id == ir.IntrinsicMemmove || id == ir.IntrinsicMemset {
		return true
	}
	if !user.IsCall() || operand >= user.NumArgs() {
		return false
	}
	captures, ok := user.ParamAttr(operand, ir.AttrCaptures)
	return ok && captures.Int == 0
}

// outlivesInvocation reports whether the variable's content or address may be needed after a suspend point.
func (l *liveness) outlivesInvocation(v *variable) bool {
	// What the first and the last access of a block do decides whether the content is live before it and after it.
	first, last, inPart, inTail := map[*ir.Block]*ir.Instruction{}, map[*ir.Block]*ir.Instruction{}, false, false
	for user, what := range v.accesses {
		block := user.Block()
		inPart, inTail = inPart || l.resumable[block.ID()], inTail || l.tail[block.ID()]
		if what >= overwrites && (first[block] == nil || user.ComesBefore(first[block])) {
			first[block] = user
		}
		if isMarker(user) && (last[block] == nil || last[block].ComesBefore(user)) {
			last[block] = user
		}
	}
	if inTail && !inPart {
		return false // it holds the ramp's result, which must outlast a frame that has been freed
	}
	var readers []*ir.Block
	for block, user := range first {
		if v.accesses[user] == reads {
			readers = append(readers, block)
		}
	}
	return len(l.entriesReaching(readers, func(block *ir.Block) bool { return first[block] != nil && v.accesses[first[block]] != reads })) > 0 ||
		slices.ContainsFunc(v.derived, func(pointer *ir.Instruction) bool { return len(l.liveAt(pointer.AsValue())) > 0 }) ||
		len(v.escapes) > 0 && l.suspendsWhileAlive(v, last)
}

func isMarker(inst *ir.Instruction) bool {
	return inst.Intrinsic() == ir.IntrinsicLifetimeStart || inst.Intrinsic() == ir.IntrinsicLifetimeEnd
}

// suspendsWhileAlive is for a variable whose address escapes, so that only its lifetime tells when it is needed.
func (l *liveness) suspendsWhileAlive(v *variable, lastMarker map[*ir.Block]*ir.Instruction) (suspends bool) {
	from := v.starts
	if len(from) == 0 {
		from = v.escapes
	}
	l.search(from, func(block *ir.Block) []*ir.Block {
		if marker := lastMarker[block]; suspends || marker != nil && v.accesses[marker] == endsLife {
			return nil
		}
		suspends = l.leaves[block.ID()]
		return successors(block)
	})
	return suspends
}
