package variables

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/objfile/dwarf"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// record is a debug record that gives a variable, or some of its bits, a new value or none.
type record struct {
	dwarf.Binding
	// bits is the span that it is about.
	firstBit, endBit uint64
	// value is nil if the variable has no known value from here on.
	value *ir.Value
	// reg holds the value, unless that is a constant or an address in the frame.
	reg mir.VReg
}

// agrees reports whether two records say the same, given that their values have come to the same register or need none.
func (r *record) agrees(other *record) bool {
	return r.Binding == other.Binding && (r.value == other.value || r.reg != 0 && r.value.Type() == other.value.Type())
}

func (r *record) overlaps(other *record) bool {
	return r.Variable == other.Variable && r.InlinedAt == other.InlinedAt && r.firstBit < other.endBit && other.firstBit < r.endBit
}

// readRecords fills in records and passed, and reports whether any record is about a value.
func (t *Tracker) readRecords() (found bool) {
	body := t.fn.Body
	t.records, t.passed = t.records[:0], graph.Cleared(t.passed, body.NumValues()+1)
	t.spans, t.blockOf = graph.Sized(t.spans, len(body.Blocks())), graph.Sized(t.blockOf, body.NumValues()+1)
	for index, block := range body.Blocks() {
		start := int32(len(t.records))
		for inst := range block.Instructions() {
			for r := range inst.DebugRecords() {
				if next, ok := t.read(r); ok {
					t.records, found = append(t.records, next), found || next.value != nil
				}
			}
			t.passed[inst.ID()+1], t.blockOf[inst.ID()+1] = int32(len(t.records)), int32(index)
		}
		t.spans[index] = mir.Span{Start: start, End: int32(len(t.records))}
	}
	return found
}

// takeRecords returns the records of the IR block that has an origin, the first time that they are asked for.
func (t *Tracker) takeRecords(origin int32) (span mir.Span) {
	if origin != 0 {
		span, t.spans[t.blockOf[origin]] = t.spans[t.blockOf[origin]], mir.Span{}
	}
	return span
}

func (t *Tracker) read(source *ir.DebugRecord) (r record, ok bool) {
	value := source.Value()
	switch {
	case source.Kind == ir.DebugLabel, source.Kind == ir.DebugDeclare && (value == nil || isAlloca(value)):
		return r, false
	case source.Kind == ir.DebugAssign:
		// While its memory exists, a store through a pointer may change it with no record.
		if address := source.Operand(ir.RecordAddress).Value(); address != nil && !address.IsUndefOrPoison() {
			value = nil
		}
	}
	r.Binding = dwarf.Binding{
		Variable: source.Operand(ir.RecordVariable), Expression: source.Operand(ir.RecordExpression), IsAddress: source.Kind == ir.DebugDeclare,
		InlinedAt: t.fn.Module.IR.Location(source.OperandRef(ir.RecordLocation)).InlinedAt,
	}
	r.firstBit, r.endBit = r.Bits()
	switch {
	case value == nil || value.IsUndefOrPoison():
	case value.IsLocal() && !isAlloca(value):
		if r.reg = t.fn.Code.Values.RegisterOf(value.ID()); r.reg != 0 {
			r.value = value
		}
	default:
		r.value = value
	}
	return r, true
}

func isAlloca(v *ir.Value) bool {
	inst := v.AsInstruction()
	return inst != nil && inst.Opcode() == ir.OpAlloca
}

// applyRecords applies those of the block's records that come before end, and reports whether there were any.
func (t *Tracker) applyRecords(b *block, end int32) (found bool) {
	for end = min(end, b.records.End); t.next < end; t.next++ {
		r := &t.records[t.next]
		bindings := slices.DeleteFunc(t.now.bindings, func(old binding) bool { return r.overlaps(&t.records[old.record]) })
		if r.value != nil {
			if len(bindings) == maxBindings {
				bindings = slices.Delete(bindings, 0, 1)
			}
			bindings = append(bindings, binding{t.next, r.reg})
		}
		t.now.bindings, found = bindings, true
	}
	return found
}
