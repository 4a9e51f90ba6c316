package dataflow

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// types holds the evidence for each value's element type.
type types struct {
	// flow has an edge from each value that only moves bits to each source of those bits.
	flow graph.Graph[Value]
	// made is from the nearest arithmetic before a value, and used from the nearest after it.
	made, used []evidence
	// near is from any arithmetic that moves connect it to, such as that on another copy of it.
	near []mc.Type
}

type evidence struct {
	distance int32 // in instructions
	elem     mc.Type
	changes  uint8
}

const (
	// maskDistance makes a mask, such as a comparison's result, weak evidence: its type is not that of the data.
	maskDistance = 1 << 20
	// maxChanges keeps the spreading linear.
	maxChanges = 8
)

func (f *Function) inferTypes() {
	t := &f.types
	t.flow.Reset()
	for v := range Value(len(f.nodes)) {
		t.flow.AddBlock()
		if !f.is(v, moves) {
			continue
		}
		for _, in := range f.inputsOf(v) {
			if in.role == asData {
				t.flow.AddEdge(in.value)
			}
		}
	}
	t.made, t.used = graph.Filled(t.made, len(f.nodes), evidence{}), graph.Filled(t.used, len(f.nodes), evidence{})
	f.spreadUses()
	f.spreadMakers()
	f.spreadToCopies()
}

func (f *Function) spreadUses() {
	t := &f.types
	for v := range Value(len(f.code.Insts)) {
		for _, in := range f.inputsOf(v) {
			if in.want != 0 && !f.is(in.value, computed) {
				f.offer(t.used, in.value, in.want.Elem(), f.distance(in.value, v))
			}
		}
	}
	f.drain(func(v Value) {
		use := t.used[v]
		use.elem = f.acrossShuffle(v, use.elem)
		for _, source := range t.flow.Succs(v) {
			if f.is(source, computed) {
				continue
			}
			f.offer(t.used, source, use.elem, use.distance+f.distance(source, v))
		}
	})
}

func (f *Function) spreadMakers() {
	t := &f.types
	for v := range Value(len(f.code.Insts)) {
		in := &f.code.Insts[v].Inst
		result := in.Desc().Type
		if in.NumOperands() > 0 && in.OperandDesc(0).Role&mc.Write != 0 {
			result = cmp.Or(f.declaredType(in, 0), result)
		}
		switch {
		case in.Desc().Operation == mc.OpScatter: // its result is its mask, but its value stands for what it stores
		case result == 0 && f.code.Typed && in.NumOperands() > 0 && in.Operand(0).Type().Kind() != mc.KindNone:
			f.offer(t.made, v, in.Operand(0).Type().Elem(), maskDistance)
		case result == 0 || f.is(v, idiom) && !f.code.Typed:
		case in.Desc().Operation == mc.OpCompare || f.isNamedVector(in):
			f.offer(t.made, v, result.Elem(), maskDistance)
		default:
			f.offer(t.made, v, result.Elem(), 0)
		}
	}
	f.drain(func(v Value) {
		for _, user := range t.flow.Preds(v) {
			f.offer(t.made, user, f.madeThrough(user, t.made[v].elem), t.made[v].distance+f.distance(v, user))
		}
	})
}

func (f *Function) spreadToCopies() {
	t := &f.types
	t.near = graph.Sized(t.near, len(f.nodes))
	for v := range Value(len(f.nodes)) {
		if t.near[v] = t.used[v].elem; t.near[v] == 0 && t.made[v].distance < maskDistance {
			t.near[v] = t.made[v].elem
		}
		if t.near[v] != 0 && !f.is(v, computed) {
			f.queue = append(f.queue, v)
		}
	}
	f.drain(func(v Value) {
		for _, neighbours := range [...][]Value{t.flow.Preds(v), t.flow.Succs(v)} {
			for _, other := range neighbours {
				if t.near[other] == 0 {
					t.near[other], f.queue = t.near[v], append(f.queue, other)
				}
			}
		}
	})
}

// drain visits the values in the queue, and those that visit adds to it.
func (f *Function) drain(visit func(Value)) {
	for i := 0; i < len(f.queue); i++ {
		visit(f.queue[i])
	}
	f.queue = f.queue[:0]
}

// offer gives v a type, unless it has nearer evidence.
func (f *Function) offer(table []evidence, v Value, elem mc.Type, distance int32) {
	if old := &table[v]; old.elem == 0 || distance < old.distance && old.changes < maxChanges {
		*old, f.queue = evidence{distance, elem, old.changes + 1}, append(f.queue, v)
	}
}

// distance estimates how many instructions lie between a value and its user.
func (f *Function) distance(source, user Value) int32 {
	from, to := f.position(source), f.position(user)
	if !f.isInst(user) {
		_, end := f.Insts(f.nodes[source].block)
		to = max(from, end)
	}
	return 1 + int32(max(to-from, from-to))
}

func (f *Function) position(v Value) Value {
	if !f.isInst(v) {
		v, _ = f.Insts(f.nodes[v].block)
	}
	return v
}

// madeAs returns the element type of what an instruction writes, or zero.
func (f *Function) madeAs(v Value) mc.Type {
	t := &f.types
	if made := t.made[v]; made.elem != 0 && made.distance < maskDistance {
		return made.elem
	}
	return cmp.Or(t.near[v], t.made[v].elem)
}

// AccessType returns the element type of the data that an access reads or writes, or zero.
func (f *Function) AccessType(inst Value, access Access) mc.Type {
	in := &f.code.Insts[inst].Inst
	var t mc.Type
	if access.Operand != implicit {
		t = f.declaredType(in, int(access.Operand))
	}
	switch {
	case f.isNamedVector(in):
		t = f.madeAs(inst)
	case t != 0:
	case in.Desc().Operation == mc.OpControl:
		t = mc.I64
	case f.machine.Traits[in.Opcode()].Selects(int(access.Operand)):
		t = f.machine.Traits[in.Opcode()].Indices
	case access.Store || f.code.Typed:
		t = f.madeAs(inst)
	default:
		t = f.types.near[inst]
	}
	if t.Kind() == mc.KindPredicate || t.Elem() == mc.I1 {
		return mc.I8
	}
	// A narrow integer is often loaded into a wide register, or stored from one.
	bytes := int(access.Bytes)
	if isScattered(in) && access.Operand != implicit {
		bytes /= in.OperandDesc(int(access.Operand)).Type.Lanes()
	}
	if t.Kind() == mc.KindInt && t.Elem().Bytes() > bytes {
		return cmp.Or(mc.MakeType(mc.KindInt, 8*bytes, 1), mc.I8)
	}
	return t.Elem()
}

// OperandType returns the type of a register or memory operand, with its lanes where they are known, or zero.
func (f *Function) OperandType(inst Value, operand int) mc.Type {
	in := &f.code.Insts[inst].Inst
	for _, access := range f.Accesses(inst) {
		if int(access.Operand) == operand {
			return filling(f.AccessType(inst, access), int(access.Bytes))
		}
	}
	if t := f.declaredType(in, operand); t != 0 || in.Operand(operand).Kind() != mc.Register {
		return t
	}
	v := f.valueOf(inst, operand)
	bytes := int(in.Set().Reg(in.Operand(operand).Reg()).Bits) / 8
	accesses := f.Accesses(inst)
	if len(accesses) == 1 && in.Desc().Operation == mc.OpMove {
		return filling(f.AccessType(inst, accesses[0]), int(accesses[0].Bytes))
	}
	return filling(cmp.Or(f.madeAs(v), f.madeAs(inst)), bytes)
}

// filling returns the vector of elem that has the given size.
func filling(elem mc.Type, bytes int) mc.Type {
	if elem == 0 || elem.Kind() == mc.KindPredicate {
		return elem
	}
	return elem.WithLanes(max(1, bytes/elem.Bytes()))
}

// Computes returns the type on which an instruction does arithmetic, or zero if it does none.
func (f *Function) Computes(inst Value) mc.Type {
	in := &f.code.Insts[inst].Inst
	desc := in.Desc()
	if desc.Operation < mc.OpAddress || f.is(inst, idiom) {
		return 0
	}
	t := desc.Type
	if t == 0 && in.NumOperands() > 0 && in.Operand(0).Kind() == mc.Register {
		t = filling(f.madeAs(inst), int(in.Set().Reg(in.Operand(0).Reg()).Bits)/8)
	}
	if t.Kind() == mc.KindPredicate || t.IsFloat() && (desc.Operation == mc.OpLogic || desc.Type == 0) {
		return 0
	}
	return t
}
