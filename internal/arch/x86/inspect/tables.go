package inspect

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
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

// term is constant, plus an entry of a table if its width is not zero, plus anything unknown.
type term struct {
	constant, table uint64
	width           uint64
	load            int32 // the instruction that reads the entry
}

type tableKey struct{ constant, table, entries uint64 }

func (t term) plus(other term) term {
	if other.width != 0 {
		t, other = other, t
	}
	t.constant += other.constant
	return t
}

func (r *Reader) resolveTables() {
	var jumps []int32
	for i := range r.code.Insts {
		if in := &r.code.Insts[i].Inst; in.Desc().Is(mc.IndirectBranch) && targetOf(in).Reg() != isa.RIP {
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
			if o.Kind() == mc.Memory && o.Reg() == isa.RIP {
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
		switch in := &r.code.Insts[i]; in.Opcode() {
		case isa.POP64r, isa.LEAVE64:
			return true
		case isa.ADD64ri8, isa.ADD64ri32:
			if in.Operand(0).Reg() == isa.RSP {
				return true
			}
		}
	}
	return false
}

func (r *Reader) resolve(jump int32) bool {
	const maxDepth = 8
	inst := &r.code.Insts[jump]
	t := r.evaluate(jump, 0, maxDepth)
	if t.width == 0 {
		return false
	}
	entries, checked := r.bound(t.load)
	if next, _ := slices.BinarySearch(r.tables.mentioned, t.table+1); !checked && next < len(r.tables.mentioned) {
		entries = min(entries, (r.tables.mentioned[next]-t.table)/t.width)
	}
	if name, offset := r.Symbol(t.table); name == "" && r.IsWritable(t.table) || offset != 0 && !checked {
		return false
	}
	key := tableKey{t.constant, t.table, entries}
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
func (r *Reader) readTable(t term, entries uint64, checked bool) (targets []int32) {
	data := r.Bytes(t.table)
	for i := range min(entries, uint64(len(data))/t.width) {
		address := uint64(int32(binary.LittleEndian.Uint32(data[i*t.width:])))
		if t.width == 8 {
			address, _ = r.Pointer(t.table + i*t.width)
		}
		address += t.constant
		r.tables.budget--
		if target, ok := r.instAt(address); ok && r.extents[target].start == address {
			targets = append(targets, target)
		} else if !checked && !r.mayBeCase(address, t.width) {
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

// evaluate works out a register or memory operand of an instruction.
func (r *Reader) evaluate(at int32, operand, depth int) term {
	in := &r.code.Insts[at].Inst
	o := in.Operand(operand)
	switch {
	case o.Kind() == mc.Immediate:
		return term{constant: uint64(o.Imm())}
	case o.Kind() == mc.Register:
		return r.evaluateRegister(at, o.Reg(), depth)
	case (o.Reg() == isa.RSP || o.Reg() == isa.RBP) && o.Index() == 0:
		// A table's address is often spilled.
		store, ok := r.search(at, func(in *mc.Inst) bool { return in.Opcode() == isa.MOV64mr && in.Operand(0).Mem() == o.Mem() })
		if ok && depth > 0 {
			return r.evaluate(store, 1, depth-1)
		}
	}
	address, width := r.evaluateAddress(at, o, depth), uint64(in.OperandDesc(operand).Bytes)
	if address.width != 0 || width != 4 && width != 8 {
		return term{}
	} else if r.Bytes(address.constant) == nil || o.Reg() == isa.RIP {
		pointer, _ := r.Pointer(address.constant) // a slot of the GOT
		return term{constant: pointer}
	}
	return term{table: address.constant, width: width, load: at}
}

func (r *Reader) evaluateAddress(at int32, o *mc.Operand, depth int) term {
	sum := term{constant: uint64(o.Imm())}
	if o.Reg() == isa.RIP {
		sum.constant += r.extents[at].end
	} else if o.Reg() != 0 {
		sum = sum.plus(r.evaluateRegister(at, o.Reg(), depth))
	}
	if o.Index() != 0 && o.Scale() <= 1 {
		sum = sum.plus(r.evaluateRegister(at, o.Index(), depth))
	}
	return sum
}

func (r *Reader) evaluateRegister(at int32, reg mc.Reg, depth int) term {
	if depth--; depth < 0 {
		return term{}
	}
	def, ok := r.search(at, func(in *mc.Inst) bool { return writes(in, reg) })
	if !ok {
		return term{}
	}
	switch in := &r.code.Insts[def].Inst; in.Opcode() {
	case isa.LEA64r:
		return r.evaluateAddress(def, in.Operand(1), depth)
	case isa.MOV64rr, isa.MOV64rr_REV, isa.MOV64rm, isa.MOV32rm, isa.MOVSX64rr32, isa.MOVSX64rm32, isa.MOV32ri, isa.MOV64ri, isa.MOV64ri32:
		return r.evaluate(def, 1, depth)
	case isa.CDQE:
		return r.evaluateRegister(def, reg, depth)
	case isa.ADD64i32:
		return r.evaluateRegister(def, reg, depth).plus(r.evaluate(def, 0, depth))
	case isa.ADD64rr, isa.ADD64rr_REV, isa.ADD64rm, isa.ADD64ri32:
		return r.evaluate(def, 1, depth).plus(r.evaluate(def, 2, depth))
	}
	return term{}
}

// search returns the nearest instruction that may run before from and that matches.
func (r *Reader) search(from int32, matches func(*mc.Inst) bool) (int32, bool) {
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

func writes(in *mc.Inst, reg mc.Reg) bool {
	set := in.Set()
	unit := set.Reg(reg).Unit
	for i := range int(in.Desc().NumDefs) {
		if set.Reg(in.Operand(i).Reg()).Unit == unit {
			return true
		}
	}
	return set.Implicit(in.Opcode()).DefUnits.Has(unit)
}

// bound returns how many entries the instruction load may read, going by a comparison or a mask of its index.
func (r *Reader) bound(load int32) (entries uint64, checked bool) {
	const maxSteps = 32
	var index mc.Operand
	for _, o := range r.code.Insts[load].Operands() {
		if o.Kind() == mc.Memory && o.Scale() > 1 {
			index = mc.RegOp(o.Index(), 0)
		}
	}
	// within is what the latest branch on the way has made sure of.
	within := machine.Overflow
	for at, step := load, 0; index.Kind() != mc.NoOperand && step < maxSteps; step++ {
		pred, ok := r.solePredecessor(at)
		if !ok {
			break
		}
		in := &r.code.Insts[pred].Inst
		subject, limit, hasLimit := immediateForm(in)
		switch op := in.Desc().Operation; {
		case in.Opcode() == isa.JCC_1 || in.Opcode() == isa.JCC_4:
			if within = machine.Cond(in.Operand(1).Imm()); pred+1 == at {
				within = within.Not()
			}
		case op == mc.OpCompare && hasLimit && samePlace(in.Set(), &subject, &index) && (within == machine.Below || within == machine.BelowOrEqual):
			if within == machine.BelowOrEqual {
				limit++
			}
			return limit, true
		case index.Kind() == mc.Register && writes(in, index.Reg()):
			if op != mc.OpMove && op != mc.OpExtend || in.NumOperands() != 2 {
				if op == mc.OpLogic && hasLimit && in.Name()[0] == 'A' {
					return limit + 1, false // a compiler may leave out the last entries of a masked index
				}
				return math.MaxUint32, false
			}
			index = *in.Operand(1)
		case in.Desc().Is(mc.WritesFlags):
			within = machine.Overflow
		}
		at = pred
	}
	return math.MaxUint32, false
}

// solePredecessor passes over padding that nothing reaches.
func (r *Reader) solePredecessor(at int32) (sole int32, ok bool) {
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

// immediateForm splits an instruction whose last operand is a number into that and its other input.
func immediateForm(in *mc.Inst) (subject mc.Operand, value uint64, ok bool) {
	last := in.NumOperands() - 1
	if last < 0 || in.Operand(last).Kind() != mc.Immediate {
		return subject, 0, false
	}
	if subject = mc.RegOp(isa.RAX, 0); last > 0 {
		subject = *in.Operand(last - 1)
	}
	value = uint64(in.Operand(last).Imm())
	if in.Desc().Type == mc.I8 {
		value &= math.MaxUint8
	}
	return subject, min(value, math.MaxUint32-1), true
}

func samePlace(set *mc.Set, a, b *mc.Operand) bool {
	if a.Kind() == mc.Register && b.Kind() == mc.Register {
		return set.Reg(a.Reg()).Unit == set.Reg(b.Reg()).Unit
	}
	return a.Kind() == mc.Memory && b.Kind() == mc.Memory && a.Mem() == b.Mem()
}
