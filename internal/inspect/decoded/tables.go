package decoded

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/inspect/routine"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// tables finds where indirect jumps lead. It works out a jump's operand from the nearest definitions before
// it, until that is a table's entry plus a constant. It then reads entries up to the bound that the code
// checks or, failing that, for as long as they lead to instructions of the function.
type tables struct {
	flow graph.Graph[int32] // on instructions
	// seen holds, by instruction, the number of the last search to visit it.
	seen     []int32
	searches int32
	queue    []int32
	// budget bounds the searches of one function.
	budget int
	// mentioned is the addresses that the code names, in order. A table ends before the next.
	mentioned []uint64
	known     map[tableKey]routine.Span
}

// Term is Constant, plus an entry of a Table if its Width is not zero, plus anything unknown.
type Term struct {
	Constant, Table uint64
	// An entry has Width bytes, and is shifted left by Shift.
	Width, Shift uint64
	Unsigned     bool
	// Load is the instruction that reads the entry.
	Load int32
}

type tableKey struct{ constant, table, entries uint64 }

// Plus returns the sum of two terms, of which at most one should have a table.
func (t Term) Plus(other Term) Term {
	if other.Width != 0 {
		t, other = other, t
	}
	t.Constant += other.Constant
	return t
}

// entry returns the value of the entry at an address, which is in the image.
func (t Term) entry(r *Reader, address uint64) uint64 {
	var word [8]byte
	if t.Width == uint64(len(word)) {
		pointer, _ := r.Pointer(address)
		return pointer
	}
	copy(word[:t.Width], r.Bytes(address))
	value, unused := binary.LittleEndian.Uint64(word[:]), 64-8*t.Width
	if !t.Unsigned {
		value = uint64(int64(value<<unused) >> unused)
	}
	return value << t.Shift
}

func (r *Reader) resolveTables() {
	var jumps []int32
	for i := range r.code.Insts {
		if in := &r.code.Insts[i].Inst; in.Desc().Is(mc.IndirectBranch) && !r.isRelative(routine.TargetOf(in)) {
			jumps = append(jumps, int32(i))
		}
	}
	if jumps == nil {
		return
	}
	const stepsPerInst, freeSteps = 256, 1 << 20
	t := &r.tables
	t.seen, t.searches, t.known = graph.Filled(t.seen, len(r.code.Insts), 0), 0, map[tableKey]routine.Span{}
	t.budget = freeSteps + stepsPerInst*len(r.code.Insts)
	r.findMentions()
	// One table's cases may hold the next one's jump.
	for before := 0; len(jumps) != before && t.budget > 0; {
		before = len(jumps)
		r.fillFlow()
		jumps = slices.DeleteFunc(jumps, r.resolve)
	}
	labels := r.takenLabels()
	for _, jump := range jumps {
		if inst := &r.code.Insts[jump]; !r.followsEpilogue(jump) {
			inst.Jumps, inst.Doubt = labels, routine.UnresolvedJump
		}
	}
}

// takenLabels returns the instructions, other than the first, whose addresses the code names.
func (r *Reader) takenLabels() routine.Span {
	var labels []int32
	for _, address := range r.tables.mentioned {
		if inst, ok := r.instAt(address); ok && inst > 0 && r.extents[inst].start == address {
			labels = append(labels, inst)
		}
	}
	return r.code.AddTargets(slices.Compact(labels)...)
}

func (r *Reader) findMentions() {
	t := &r.tables
	t.mentioned = t.mentioned[:0]
	for i := range r.code.Insts {
		for _, o := range r.code.Insts[i].Operands() {
			if r.isRelative(&o) {
				t.mentioned = append(t.mentioned, r.extents[i].end+uint64(o.Imm()))
			} else if o.Kind() == mc.Memory && o.Reg() == 0 {
				t.mentioned = append(t.mentioned, uint64(o.Imm()))
			}
		}
	}
	slices.Sort(t.mentioned)
}

func (r *Reader) fillFlow() {
	g := &r.tables.flow
	g.Reset()
	linked := map[routine.Span]bool{} // one jump through each table is enough to search back along
	for i := range r.code.Insts {
		inst := &r.code.Insts[i]
		if g.AddBlock(); !inst.Stops {
			g.AddEdge(int32(i + 1))
		}
		if inst.Jumps.Len() > 1 {
			if linked[inst.Jumps] {
				continue
			}
			linked[inst.Jumps] = true
		}
		for _, target := range r.code.JumpsOf(inst) {
			g.AddEdge(target)
		}
	}
	r.tables.budget -= len(r.code.Insts)
}

// followsEpilogue reports whether a jump comes after the frame has been taken down, which makes it a tail call.
func (r *Reader) followsEpilogue(jump int32) bool {
	for i := jump - 1; i >= 0 && !r.code.Insts[i].Desc().Is(mc.Terminator|mc.Call); i-- {
		if r.isa.TakesFrameDown(r.Inst(i)) {
			return true
		}
	}
	return false
}

func (r *Reader) resolve(jump int32) bool {
	inst := &r.code.Insts[jump]
	t := r.isa.Evaluate(r, jump)
	if t.Width == 0 {
		return false
	}
	entries, checked := r.isa.Bound(r, t.Load)
	if next, _ := slices.BinarySearch(r.tables.mentioned, t.Table+1); !checked && next < len(r.tables.mentioned) {
		entries = min(entries, (r.tables.mentioned[next]-t.Table)/t.Width)
	}
	if name, offset := r.Symbol(t.Table); name == "" && r.IsWritable(t.Table) || offset != 0 && !checked {
		return false
	}
	key := tableKey{t.Constant, t.Table, entries}
	span, ok := r.tables.known[key]
	if !ok {
		span = r.code.AddTargets(r.readTable(t, entries, checked)...)
		r.tables.known[key] = span
	}
	inst.Jumps = span
	return span.Len() > 0
}

// readTable returns the instructions that a table leads to, each once. Entries that lead out of the function are
// cases that cannot happen, or that never come back.
func (r *Reader) readTable(t Term, entries uint64, checked bool) (targets []int32) {
	data := r.Bytes(t.Table)
	for i := range min(entries, uint64(len(data))/t.Width) {
		address := t.entry(r, t.Table+i*t.Width) + t.Constant
		r.tables.budget--
		if target, ok := r.instAt(address); ok && r.extents[target].start == address {
			targets = append(targets, target)
		} else if !checked && !r.mayBeCase(address, t.Width) {
			break
		} else if ok || r.tables.budget < 0 {
			return nil
		} else {
			r.joinColdPart(address)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// mayBeCase reports whether an address outside the function's instructions could still be from one of its tables:
// the end of its code, or a cold part.
func (r *Reader) mayBeCase(address, width uint64) bool {
	index, inCode := r.FunctionAt(address)
	if address == r.parts[0].End || !inCode {
		return address == r.parts[0].End
	}
	// An absolute entry cannot lead into code by accident, as one of the next relative table can.
	_, own := r.instAt(address)
	other := r.Functions[index]
	return !own && (width == 8 || address == other.Start || strings.Contains(other.Symbol, ".cold"))
}

// Search returns the nearest instruction that may run before from and that matches.
func (r *Reader) Search(from int32, matches func(*mc.Inst) bool) (int32, bool) {
	t := &r.tables
	t.searches++
	t.queue = append(t.queue[:0], from)
	for i := 0; i < len(t.queue) && t.budget > 0; i++ {
		for _, pred := range t.flow.Preds(t.queue[i]) {
			if t.budget--; t.seen[pred] == t.searches {
				continue
			} else if matches(&r.code.Insts[pred].Inst) {
				return pred, true
			}
			t.seen[pred], t.queue = t.searches, append(t.queue, pred)
		}
	}
	return 0, false
}

// Writes reports whether an instruction writes any part of a register.
func Writes(in *mc.Inst, reg mc.Reg) bool {
	set := in.Set()
	unit := set.Reg(reg).Unit
	for i := range int(in.Desc().NumDefs) {
		if set.Reg(in.Operand(i).Reg()).Unit == unit {
			return true
		}
	}
	return set.Implicit(in.Opcode()).DefUnits.Has(unit)
}

// SolePredecessor returns the one instruction that may run before another. It passes over padding that nothing reaches.
func (r *Reader) SolePredecessor(at int32) (sole int32, ok bool) {
	preds := r.tables.flow.Preds(at)
	if len(preds) == 2 && preds[0]+1 == at && r.code.Insts[preds[0]].Desc().Operation == mc.OpNop {
		preds = preds[1:]
	} else if len(preds) == 2 && preds[1]+1 == at && r.code.Insts[preds[1]].Desc().Operation == mc.OpNop {
		preds = preds[:1]
	}
	if len(preds) != 1 {
		return 0, false
	}
	return preds[0], true
}
