package layout

import (
	"cmp"
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
)

// This file does tail merging. Nodes that end in the same instructions and then go to the same place, or that leave
// the function with the same instructions, can share one copy of them. Each jumps to that copy in place of the jump
// that it had, so a path gains at most one jump. Loops that run often are left alone.

// tail is a node that is being compared with others, from its end.
type tail struct {
	// key is equal for nodes that may share the instruction before at.
	key  uint64
	node NodeID
	// at is the start of the instructions that are known to be shared.
	at int32
}

const (
	maxSharedFrequency = 2
	// maxTailSplits bounds how often a group is split and sorted again where its members' instructions differ.
	maxTailSplits = 6
	// The fewest instructions that are worth sharing, with and without a jump to make up for.
	minSharedExit = 3
	minSharedTail = 2
)

// ShareTails merges the identical endings of nodes. The slots must have their offsets.
func (l *Layout) ShareTails() {
	l.entries = graph.Filled(l.entries, len(l.Nodes), 0)
	for n := range l.Nodes {
		if l.Nodes[n].Straight {
			l.entries[l.Successor(NodeID(n))]++
		}
	}
	tails := l.tails[:0]
	for n := range l.Nodes {
		node := &l.Nodes[n]
		if node.Kind != Code || node.Frequency > maxSharedFrequency && !node.Cold || !node.Straight && node.arcs.Len() > 0 {
			continue
		}
		key := uint64(0)
		if node.Straight {
			out := &l.arcs[node.arcs.Start]
			// An interpreter's handlers each get a copy of the dispatch, and sharing would merge their predictions again.
			if l.entries[out.to] < 2 || len(l.f.Labels) > 0 && l.Nodes[out.to].arcs.Len() > 2 && !node.Cold {
				continue
			}
			if key = uint64(out.to)<<33 | uint64(node.loop)<<1; out.back {
				key |= 1
			}
		}
		tails = append(tails, tail{key, NodeID(n), node.Insts.End})
	}
	l.tails = tails
	before := len(l.Nodes)
	for group := range groups(tails) {
		l.share(group, 0, 0)
	}
	if len(l.Nodes) > before {
		l.bypassEmptied()
	}
}

// groups sorts tails, and yields each run of two or more that have one key.
func groups(tails []tail) func(yield func([]tail) bool) {
	return func(yield func([]tail) bool) {
		slices.SortFunc(tails, func(a, b tail) int {
			if a.key != b.key {
				return cmp.Compare(a.key, b.key)
			}
			return int(a.node - b.node)
		})
		for rest := tails; len(rest) > 1; {
			n := 1
			for n < len(rest) && rest[n].key == rest[0].key {
				n++
			}
			if n > 1 && !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// share merges the tail that a whole group has in common, and then the longer tails that only some members have.
// The last shared instructions are already known to match.
func (l *Layout) share(group []tail, shared, splits int) {
	for l.stepBack(group) {
		shared++
	}
	if l.worthSharing(group, shared) {
		l.moveTails(group)
		shared = 0
	}
	if len(group) == 2 || splits == maxTailSplits {
		return
	}
	for i := range group {
		t := &group[i]
		// A node with nothing more to share gets a key that no other has.
		if t.key = uint64(t.node); l.canStep(t) {
			t.key = l.hash(&l.f.Insts[t.at-1]) | 1<<63
		}
	}
	for part := range groups(group) {
		if len(part) < len(group) {
			l.share(part, shared, splits+1)
		}
	}
}

// canStep moves a tail back past instructions that emit no code, and reports whether it then has one to share.
func (l *Layout) canStep(t *tail) bool {
	for start := l.Nodes[t.node].Insts.Start; t.at > start; t.at-- {
		if inst := &l.f.Insts[t.at-1]; !IsSilent(l.f, inst) {
			return inst.Op != mir.OpInlineAsm
		}
	}
	return false
}

// stepBack takes one more instruction into the tails, if it is the same in all of them.
func (l *Layout) stepBack(group []tail) bool {
	for i := range group {
		if !l.canStep(&group[i]) || i > 0 && !l.equal(&l.f.Insts[group[0].at-1], &l.f.Insts[group[i].at-1]) {
			return false
		}
	}
	for i := range group {
		group[i].at--
	}
	return true
}

func (l *Layout) worthSharing(group []tail, shared int) bool {
	straight, free := l.Nodes[group[0].node].Straight, 0
	if shared == 0 || shared >= minSharedExit || straight && shared >= minSharedTail {
		return shared > 0
	}
	// A shorter tail is worth sharing in cold code, or if it is the whole node, which then needs no jump.
	for i := range group {
		t := &group[i]
		if node := &l.Nodes[t.node]; straight && node.Cold || !l.canStep(t) && t.at == node.Insts.Start {
			free++
		}
	}
	return free >= len(group)-1
}

// moveTails gives the shared instructions a node of their own, and makes the group jump to it.
func (l *Layout) moveTails(group []tail) {
	first := l.Nodes[group[0].node]
	id := NodeID(len(l.Nodes))
	shared := Node{Kind: Code, Insts: mir.Span{Start: group[0].at, End: first.Insts.End}, Cold: true, Shared: true, loop: first.loop}
	for _, t := range group {
		shared.Frequency += l.Nodes[t.node].Frequency
		shared.Cold = shared.Cold && l.Nodes[t.node].Cold
	}
	// The code now stands for several places in the source, and to name one of them would mislead.
	for i := shared.Insts.Start; i < shared.Insts.End; i++ {
		l.f.Insts[i].Origin = 0
	}
	if first.Straight {
		out := l.arcs[first.arcs.Start]
		out.frequency = shared.Frequency
		l.addNode(shared, out)
	} else {
		l.Nodes = append(l.Nodes, shared)
	}
	for _, t := range group {
		node := &l.Nodes[t.node]
		if node.Insts.End = t.at; !node.Straight {
			node.Straight, node.arcs = true, l.addArc(arc{})
		}
		l.arcs[node.arcs.Start] = arc{to: id, frequency: node.Frequency, falls: true}
	}
}

// bypassEmptied drops the nodes that gave all their code to a shared one.
func (l *Layout) bypassEmptied() {
	emptied := false
	for _, t := range l.tails {
		if node := &l.Nodes[t.node]; t.node != 0 && node.Straight && !l.isHeader(t.node) && l.size(node.Insts, 0) == 0 {
			node.Kind, emptied = Absent, true
		}
	}
	if !emptied {
		return
	}
	for n := range l.Nodes {
		arcs := l.arcsOf(NodeID(n))
		for i := range arcs {
			for l.Nodes[arcs[i].to].Kind == Absent {
				arcs[i].to = l.Successor(arcs[i].to)
			}
		}
	}
	for b := range l.skip {
		for l.Nodes[l.skip[b]].Kind == Absent {
			l.skip[b] = l.Successor(l.skip[b])
		}
	}
	for _, t := range l.tails {
		if node := &l.Nodes[t.node]; node.Kind == Absent {
			*node = Node{}
		}
	}
}

// keyOf returns what decides an operand's code. For a reference it is only a hint.
func (l *Layout) keyOf(operand *mir.Operand) (form uint32, value int64) {
	f := l.f
	form, value = uint32(operand.Kind)<<8|uint32(operand.Flags&(mir.InAddress|mir.Undefined)), int64(operand.Value)
	if operand.Flags&mir.InAddress != 0 {
		form |= uint32(operand.Aux) << 16
	}
	switch operand.Kind {
	case mir.KindUse, mir.KindDef:
		return form | uint32(operand.Unit)<<24, int64(f.VRegs[value].Type)
	case mir.KindWideImm:
		return form, f.WideImms[value]
	case mir.KindClobbers:
		return form, int64(f.Clobbers[value])
	case mir.KindSlot:
		return form | uint32(f.Frame.Slots[value].Kind)<<24, f.Frame.Slots[value].Offset
	case mir.KindRef:
		if f.Refs[value].Kind == mir.RefExternal {
			return form, 0
		}
		return form, int64(f.Refs[value].Index)
	}
	return form, value
}

func (l *Layout) hash(inst *mir.Inst) uint64 {
	const multiplier = 0x9e3779b97f4a7c15
	hash := uint64(inst.Op)
	for i := range l.f.OperandsOf(inst) {
		form, value := l.keyOf(&l.f.Operands[int(inst.First)+i])
		hash = (hash*multiplier+uint64(form))*multiplier + uint64(value)
	}
	return hash
}

func (l *Layout) equal(a, b *mir.Inst) bool {
	const hints = mir.Commutable | mir.Commuted | mir.NoFold
	if a.Op != b.Op || a.NumOperands != b.NumOperands || a.Type != b.Type || (a.Flags^b.Flags)&^hints != 0 {
		return false
	}
	these, those := l.f.OperandsOf(a), l.f.OperandsOf(b)
	for i := range these {
		form, value := l.keyOf(&these[i])
		otherForm, otherValue := l.keyOf(&those[i])
		if form != otherForm || value != otherValue || these[i].Kind == mir.KindRef && !l.sameRef(these[i], those[i]) {
			return false
		}
	}
	return true
}

func (l *Layout) sameRef(a, b mir.Operand) bool {
	x, y := l.f.Refs[a.Value], l.f.Refs[b.Value]
	if x.Kind == mir.RefExternal && y.Kind == mir.RefExternal && l.f.Externals[x.Index] == l.f.Externals[y.Index] {
		x.Index = y.Index
	}
	return x == y
}
