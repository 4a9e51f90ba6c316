package frozen

import (
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// An Adapter fits the copy of a body into another.
type Adapter interface {
	// Adapt is given each new instruction but the phis, in its place. It returns what stands for it: the instruction itself, or
	// another value after erasing it. It returns nil to abandon the copy, which leaves the body invalid.
	Adapt(*ir.Instruction) *ir.Value
	// Locate returns the debug location for one of the original's. A debug record that gets none is left out.
	Locate(ir.MetadataRef) ir.MetadataRef
}

// Thawer expands frozen bodies. The zero value is ready to use.
type Thawer struct {
	from    *Body
	into    *ir.Body
	adapter Adapter
	// before is where the instructions of a lone block go, if not at its end.
	before *ir.Instruction

	values []*ir.Value
	blocks []*ir.Block
	exits  []exit
	// code and signature are the places of the next ones to read.
	code, signature int
	operands        []*ir.Value
	preds           []*ir.Block
	indices         []int32
	backward        []backwardEntry
	// records waits for the next instruction that survives. Each is where a record starts in code.
	records [][]operand
}

// exit says which edges leave the copy of a block: the number of their one target, or one of these.
type exit int32

const (
	noEdge    exit = -1
	everyEdge exit = -2
)

// backwardEntry is a phi's entry for a block that is copied later.
type backwardEntry struct {
	phi         *ir.Instruction
	value       operand
	pred, block int32
}

// Thaw fills an empty body. Where replacements has a constant, that stands for an argument. The body then
// has that argument only if it has as many as there are replacements.
func (t *Thawer) Thaw(from *Body, into *ir.Body, replacements []*ir.Value) {
	args := into.Args()
	t.operands = t.operands[:0]
	for i := range max(len(args), len(replacements)) {
		if i < len(replacements) && replacements[i] != nil {
			if t.operands = append(t.operands, replacements[i]); len(into.Args()) == len(replacements) {
				args = args[1:]
			}
			continue
		}
		if t.operands = append(t.operands, args[0].AsValue()); from.names != nil {
			ir.Internal(access.Key{}).InitName(args[0].AsValue(), from.names[i])
		}
		args = args[1:]
	}
	t.Splice(from, into.AddBlock(""), nil, t.operands, nil)
}

// Splice copies a body, with values for its arguments. The code of its entry goes at the end of start, or before an instruction
// there if it is the only block. With an adapter, a branch on a constant becomes a jump, and blocks that it cuts off are never made.
// It reports whether the copy is complete.
func (t *Thawer) Splice(from *Body, start *ir.Block, before *ir.Instruction, args []*ir.Value, adapter Adapter) bool {
	t.from, t.into, t.adapter, t.before = from, start.Body(), adapter, before
	t.values = graph.Cleared(t.values, len(args)+len(from.insts))
	copy(t.values, args)
	t.blocks, t.exits = graph.Cleared(t.blocks, from.NumBlocks()), graph.Filled(t.exits, from.NumBlocks(), noEdge)
	t.blocks[0], t.backward, t.records = start, t.backward[:0], t.records[:0]
	last := start
	for place := range int32(from.NumBlocks()) {
		address := from.blocks[place].address
		if address != 0 {
			t.block(place).SetAddress(from.constants[address.index()].AsConstant())
		}
		to := t.blocks[place]
		if to == nil {
			continue
		}
		if from.names != nil && (place > 0 || adapter == nil) {
			t.name(to.AsValue(), len(t.values)+int(place))
		}
		to.MoveAfter(last)
		if last = to; !t.copyBlock(place, len(args)) {
			return false
		}
	}
	for _, entry := range t.backward {
		if t.takeEdge(entry.pred, entry.block, entry.phi.NumIncoming() > 0 && entry.phi.IncomingBlock(entry.phi.NumIncoming()-1) == t.blocks[entry.pred]) {
			entry.phi.AddIncoming(t.value(entry.value), t.blocks[entry.pred])
		}
	}
	return true
}

// Release drops what would keep the last bodies alive.
func (t *Thawer) Release() {
	t.from, t.into = nil, nil
	clear(t.values)
	clear(t.blocks)
	clear(t.operands[:cap(t.operands)])
	clear(t.preds[:cap(t.preds)])
	clear(t.backward)
}

func (t *Thawer) name(v *ir.Value, number int) {
	if name := t.from.names[number]; t.adapter == nil {
		ir.Internal(access.Key{}).InitName(v, name)
	} else {
		v.SetName(name)
	}
}

func (t *Thawer) block(place int32) *ir.Block {
	if t.blocks[place] == nil {
		t.blocks[place] = t.into.NewBlock()
	}
	return t.blocks[place]
}

func (t *Thawer) value(o operand) *ir.Value {
	if o >= 0 {
		return t.values[o]
	} else if o.isBlock() {
		return t.block(o.index()).AsValue()
	}
	return t.from.constants[o.index()]
}

func (t *Thawer) take(n int) []operand {
	t.code += n
	return t.from.code[t.code-n : t.code]
}

func (t *Thawer) copyBlock(place int32, numArgs int) bool {
	start, end := &t.from.blocks[place], &t.from.blocks[place+1]
	t.code, t.signature, t.exits[place] = int(start.code), int(start.signatures), everyEdge
	attachments := t.from.attachments[start.attachments:end.attachments]
	for i := start.insts; i < end.insts; i++ {
		from, number := &t.from.insts[i], numArgs+int(i)
		own := attachments[:from.attachments]
		attachments = attachments[len(own):]
		inst, v := t.make(from, place)
		if inst != nil {
			if t.equip(inst, from, own); start.settled && t.adapter == nil {
				ir.Internal(access.Key{}).Settle(inst)
			}
		} else if from.marks&hasDetail != 0 {
			t.take(1)
		}
		if from.marks&hasRecords != 0 {
			t.queueRecords()
		}
		if inst != nil && from.op != ir.OpPhi && t.adapter != nil {
			if v = t.adapter.Adapt(inst); v == nil {
				return false
			}
		}
		if inst != nil && v == inst.AsValue() {
			if len(t.records) > 0 && from.op != ir.OpPhi && inst.Block() == t.blocks[place] {
				t.addRecords(inst)
			}
			if t.from.names != nil {
				t.name(v, number)
			}
		}
		t.values[number] = v
	}
	return true
}

// make returns the new instruction and its value. A phi with one value gives that, and no instruction.
func (t *Thawer) make(from *instruction, place int32) (*ir.Instruction, *ir.Value) {
	if from.op == ir.OpPhi {
		return t.makePhi(from, place)
	}
	op, code := from.op, t.take(int(from.operands))
	if t.adapter != nil && t.from.reducible && (op == ir.OpSwitch || op == ir.OpBr && len(code) == 3) {
		if i := t.decide(op, code); i > 0 {
			op, code, t.exits[place] = ir.OpBr, code[i:i+1], exit(code[i].index())
		}
	}
	if len(code) > cap(t.operands) {
		t.operands = graph.Sized(t.operands, len(code))
	}
	operands, values := t.operands[:len(code)], t.values
	for i, o := range code {
		if uint(o) < uint(len(values)) { // this is only quicker
			operands[i] = values[o]
		} else {
			operands[i] = t.value(o)
		}
	}
	inst := t.insert(op, from.typ, operands, place)
	return inst, inst.AsValue()
}

func (t *Thawer) insert(op ir.Opcode, typ *ir.Type, operands []*ir.Value, place int32) *ir.Instruction {
	if t.before == nil {
		return ir.Internal(access.Key{}).AppendNew(t.blocks[place], op, typ, operands)
	}
	inst := t.into.NewInstructionOf(op, typ, operands)
	inst.InsertBefore(t.before)
	return inst
}

// decide returns which operand a branch or switch on a constant leads to, or 0.
func (t *Thawer) decide(op ir.Opcode, code []operand) int {
	switch condition := t.value(code[0]); {
	case condition.Kind() != ir.KindInt:
		return 0
	case op == ir.OpBr && condition.IsZero():
		return 2
	case op == ir.OpSwitch:
		for i := 2; i < len(code); i += 2 {
			if ir.SameValue(condition, t.value(code[i])) {
				return i + 1
			}
		}
	}
	return 1
}

// takeEdge reports whether a phi's entry has an edge in the copy. A folded switch has only one to a block that it had several to.
func (t *Thawer) takeEdge(pred, block int32, repeated bool) bool {
	return t.exits[pred] == everyEdge || t.exits[pred] == exit(block) && !repeated
}

func (t *Thawer) makePhi(from *instruction, place int32) (*ir.Instruction, *ir.Value) {
	code := t.take(2 * int(from.operands))
	t.operands, t.preds = t.operands[:0], t.preds[:0]
	pending, same := len(t.backward), t.adapter != nil
	for ; len(code) > 0; code = code[2:] {
		if pred := int32(code[1]); pred >= place {
			t.backward, same = append(t.backward, backwardEntry{nil, code[0], pred, place}), false
		} else if t.takeEdge(pred, place, len(t.preds) > 0 && t.preds[len(t.preds)-1] == t.blocks[pred]) {
			t.operands, t.preds = append(t.operands, t.value(code[0])), append(t.preds, t.blocks[pred])
			same = same && ir.SameValue(t.operands[0], t.operands[len(t.operands)-1])
		}
	}
	if same {
		return nil, t.operands[0]
	}
	phi := t.insert(ir.OpPhi, from.typ, t.operands, place)
	for i, pred := range t.preds {
		phi.SetIncomingBlock(i, pred)
	}
	for i := pending; i < len(t.backward); i++ {
		t.backward[i].phi = phi
	}
	return phi, phi.AsValue()
}

func (t *Thawer) equip(inst *ir.Instruction, from *instruction, attachments []attachment) {
	if from.hasSignature() {
		own := &t.from.signatures[t.signature]
		inst.SetSourceType(own.typ)
		inst.SetAttributes(own.attributes)
		t.signature++
	}
	if from.op != ir.OpGetElementPtr {
		inst.SetPredicate(ir.Predicate(from.sub))
	} else if from.sub != 0 {
		inst.SetSourceType(ir.I8)
	}
	inst.SetPos(from.pos)
	inst.SetFlags(from.flags)
	inst.SetAlign(1 << (from.marks & alignMask) >> 1)
	if hasIndices(from.op) {
		t.indices = t.indices[:0]
		for _, index := range t.take(int(t.take(1)[0])) {
			t.indices = append(t.indices, int32(index))
		}
		inst.SetIndices(t.indices)
	}
	for i := len(attachments) - 1; i >= 0; i-- {
		a := attachments[i]
		if a.kind == ir.AttachDebug && t.adapter != nil {
			a.ref = t.adapter.Locate(a.ref)
		} else if a.kind == ir.AttachProf && inst.NumOperands() != int(from.operands) {
			continue
		}
		inst.SetAttachment(a.kind, a.ref)
	}
	if from.marks&hasDetail == 0 {
		return
	}
	extra := &t.from.details[t.take(1)[0]]
	inst.SetCallConv(extra.convention)
	inst.SetOrdering(extra.ordering)
	inst.SetFailureOrdering(extra.failure)
	inst.SetSyncScope(extra.scope)
	if len(extra.bundles) > 0 {
		inst.SetBundles(extra.bundles)
	}
	for _, a := range extra.named {
		inst.SetMetadata(a.name, a.node)
	}
}

func countOf(form operand) int {
	if form >= listOfNone {
		return int(form - listOfNone)
	}
	return int(form)
}

func (t *Thawer) queueRecords() {
	for t.from.code[t.code] >= 0 {
		t.records = append(t.records, t.from.code[t.code:])
		for range valueOperandsOf(ir.RecordKind(t.take(2)[1])) {
			t.take(countOf(t.take(1)[0]))
		}
	}
	t.take(1)
}

func (t *Thawer) addRecords(inst *ir.Instruction) {
	for _, code := range t.records {
		from, kind := &t.from.records[code[0]], ir.RecordKind(code[1])
		location := from.location
		if t.adapter != nil {
			if location = t.adapter.Locate(location); location == (ir.MetadataRef{}) {
				continue
			}
		}
		r := inst.AddDebugRecord(kind)
		if from.rare != nil {
			for which, ref := range from.rare.others {
				r.SetOperand(ir.RecordOperand(which), ref)
			}
			if from.rare.global != nil {
				r.SetOperand(ir.RecordValue, t.into.NewValueMetadata(from.rare.global).Ref())
			}
		}
		r.SetOperand(ir.RecordVariable, from.variable.Ref())
		r.SetOperand(ir.RecordExpression, from.expression.Ref())
		r.SetOperand(ir.RecordLocation, location)
		code = code[2:]
		for _, which := range valueOperandsOf(kind) {
			form, count := code[0], countOf(code[0])
			if form == oneValue {
				r.SetOperand(which, t.describe(code[1]).Ref())
			} else if form != notValue {
				list := make([]*ir.Metadata, count)
				for i := range list {
					list[i] = t.describe(code[1+i])
				}
				r.SetOperand(which, ir.NewArgList(list...).Ref())
			}
			code = code[1+count:]
		}
	}
	t.records = t.records[:0]
}

// describe wraps a record's value, which need not have been defined yet.
func (t *Thawer) describe(o operand) *ir.Metadata {
	v := t.value(o)
	if v == nil {
		v = ir.Poison(t.from.insts[int(o)-(len(t.values)-len(t.from.insts))].typ)
	}
	return t.into.NewValueMetadata(v)
}
