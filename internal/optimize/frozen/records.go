package frozen

import (
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// record is a debug record. Its kind, and its operands that are values, are in code.
// There are more of these than instructions in C++, so they are kept small.
type record struct {
	variable, expression *ir.Metadata
	location             ir.MetadataRef
	// rare is nil for most.
	rare *rareOperands
}

type rareOperands struct {
	// global is the value, if that is an address in a variable. It is not among the constants, which keep what they name alive.
	global *ir.Value
	// others holds the rest of those that are not values, as #dbg_assign has.
	others recordOperands
}

type recordOperands [ir.RecordLocation + 1]ir.MetadataRef

// These say what a record's value is. A larger number is that of an argument list's values, plus listOfNone.
const (
	notValue operand = iota
	oneValue
	listOfNone
)

var valueOperands = [...]ir.RecordOperand{ir.RecordValue, ir.RecordAddress}

// valueOperandsOf returns the operands of a kind of debug record that may be values.
func valueOperandsOf(kind ir.RecordKind) []ir.RecordOperand {
	switch kind {
	case ir.DebugLabel:
		return nil
	case ir.DebugAssign:
		return valueOperands[:]
	}
	return valueOperands[:1]
}

// MapDescribed replaces each address that only a debug record names. The function is also given the variable that it lies in.
func (b *Body) MapDescribed(image func(address *ir.Value, in *ir.Variable) *ir.Value) {
	for i := range b.records {
		if r := b.records[i].rare; r != nil && r.global != nil {
			r.global = image(r.global, variableOf(r.global))
		}
	}
}

// variableOf returns the variable of the module that a constant points into, or nil.
func variableOf(address *ir.Value) *ir.Variable {
	if v := address.UnderlyingObject().AsVariable(); v != nil && v.Module() != nil {
		return v
	}
	return nil
}

// findCallSites notes the inlined calls that still have code. Most of those in C++ have none, and their records
// would otherwise be copied into every caller above.
func (z *Freezer) findCallSites(body *ir.Body) {
	if !body.HasRecords() {
		return
	}
	table.Empty(&z.callSites)
	internal, m := ir.Internal(access.Key{}), body.Module()
	var last *ir.Metadata
	for inst := range body.Instructions() {
		site := internal.MadeCallSite(m, inst.DebugLocRef())
		if site == nil || site == last {
			continue
		}
		for last = site; site != nil && !z.callSites[site]; site = internal.MadeCallSite(m, site.Ref()) {
			z.callSites[site] = true
		}
	}
}

// addRecord reports whether the record was worth keeping.
func (z *Freezer) addRecord(r *ir.DebugRecord, m *ir.Module) bool {
	if site := ir.Internal(access.Key{}).MadeCallSite(m, r.OperandRef(ir.RecordLocation)); site != nil && !z.callSites[site] {
		return false
	}
	d := &z.draft
	kept := record{variable: r.Operand(ir.RecordVariable), expression: r.Operand(ir.RecordExpression), location: r.OperandRef(ir.RecordLocation)}
	rare := func() *rareOperands {
		if kept.rare == nil {
			kept.rare = &rareOperands{}
		}
		return kept.rare
	}
	if r.Kind == ir.DebugAssign {
		others := &rare().others
		others[ir.RecordAssignID], others[ir.RecordAddressExpression] = r.OperandRef(ir.RecordAssignID), r.OperandRef(ir.RecordAddressExpression)
	}
	d.code = append(d.code, operand(len(d.records)), operand(r.Kind))
	for _, which := range valueOperandsOf(r.Kind) {
		md := r.Operand(which)
		if md == nil || md.IsNode() || md.Kind() == ir.MetadataString {
			rare().others[which], d.code = md.Ref(), append(d.code, notValue)
		} else if v := md.Value(); which == ir.RecordValue && v != nil && !v.IsLocal() && variableOf(v) != nil {
			rare().global, d.code = v, append(d.code, notValue)
		} else {
			z.addDescribed(md)
		}
	}
	d.records = append(d.records, kept)
	return true
}

func (z *Freezer) addDescribed(md *ir.Metadata) {
	d, values := &z.draft, md.Operands()
	if md.Kind() == ir.MetadataValue {
		d.code, values = append(d.code, oneValue), []*ir.Metadata{md}
	} else {
		d.code = append(d.code, listOfNone+operand(len(values)))
	}
	for _, value := range values {
		v := value.Value()
		if v == nil || !v.IsLocal() {
			v = lasting(v)
		}
		d.code = append(d.code, z.operand(v))
	}
}
