package frozen

import (
	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// record is a debug record. Its operands that are values are in code.
type record struct {
	kind                           ir.RecordKind
	variable, expression, location ir.MetadataRef
	// global is its value, if that is an address in a variable. It is not among the constants, which keep what they name alive.
	global *ir.Value
	// whole is nil unless it has other operands that are not values, as #dbg_assign has.
	whole *recordOperands
}

type recordOperands [ir.RecordLocation + 1]ir.MetadataRef

func (r *record) operands() (operands recordOperands) {
	if r.whole != nil {
		return *r.whole
	}
	operands[ir.RecordVariable], operands[ir.RecordExpression], operands[ir.RecordLocation] = r.variable, r.expression, r.location
	return operands
}

// These say what a record's value is. A larger number is that of an argument list's values, plus listOfNone.
const (
	notValue operand = iota
	oneValue
	listOfNone
)

// valueOperands are those of a debug record that may be values.
var valueOperands = [...]ir.RecordOperand{ir.RecordValue, ir.RecordAddress}

// MapDescribed replaces each address that only a debug record names. The function is also given the variable that it lies in.
func (b *Body) MapDescribed(image func(address *ir.Value, in *ir.Variable) *ir.Value) {
	for i := range b.records {
		if r := &b.records[i]; r.global != nil {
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
	if z.callSites = nil; !body.HasRecords() {
		return
	}
	internal, m := ir.Internal(access.Key{}), body.Module()
	var last *ir.Metadata
	for inst := range body.Instructions() {
		site := internal.MadeCallSite(m, inst.DebugLocRef())
		if site == nil || site == last {
			continue
		} else if last = site; z.callSites == nil {
			z.callSites = map[*ir.Metadata]bool{}
		}
		for ; site != nil && !z.callSites[site]; site = internal.MadeCallSite(m, site.Ref()) {
			z.callSites[site] = true
		}
	}
}

// addRecord reports whether the record was worth keeping.
func (z *Freezer) addRecord(r *ir.DebugRecord, m *ir.Module) bool {
	if site := ir.Internal(access.Key{}).MadeCallSite(m, r.OperandRef(ir.RecordLocation)); site != nil && !z.callSites[site] {
		return false
	}
	var operands recordOperands
	for _, which := range r.Kind.Operands() {
		operands[which] = r.OperandRef(which)
	}
	d := &z.draft
	kept := record{kind: r.Kind, variable: operands[ir.RecordVariable], expression: operands[ir.RecordExpression], location: operands[ir.RecordLocation]}
	d.code = append(d.code, operand(len(d.records)))
	for _, which := range valueOperands {
		md := r.Operand(which)
		if md == nil || md.IsNode() || md.Kind() == ir.MetadataString {
			d.code = append(d.code, notValue)
			continue
		}
		operands[which] = ir.MetadataRef{}
		if v := md.Value(); which == ir.RecordValue && v != nil && !v.IsLocal() && variableOf(v) != nil {
			kept.global, d.code = v, append(d.code, notValue)
		} else {
			z.addDescribed(md)
		}
	}
	if operands != kept.operands() {
		kept.whole = new(operands)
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
