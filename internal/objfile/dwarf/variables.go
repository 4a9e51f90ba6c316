package dwarf

import (
	"github.com/lathe-ir/lathe/internal/support/di"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// home is an alloca or argument that holds a variable, or a part of it, for as long as that is in scope.
type home struct {
	variable   inlining
	value      int
	expression *ir.Metadata
	// tracked says that it comes from #dbg_assign, which promises less than #dbg_declare.
	tracked bool
}

const (
	assignmentKind = "DIAssignID"
	noValue        = -1
)

// readBody notes each instruction's location, and the variables that live in memory.
func (d *Describer) readBody(body *ir.Body) {
	d.locations, d.homes = graph.Cleared(d.locations, body.NumValues()+1), d.homes[:0]
	d.housed.clear()
	assigns := false
	for inst := range body.Instructions() {
		d.locations[inst.ID()+1] = inst.DebugLocRef()
		for r := range inst.DebugRecords() {
			if r.Kind == ir.DebugDeclare {
				d.addHome(r, r.Value())
			} else if r.Kind == ir.DebugAssign && startsTracking(r) {
				d.addHome(r, r.Operand(ir.RecordAddress).Value())
				assigns = true
			}
		}
	}
	if d.stores.clear(); assigns {
		for inst := range body.Instructions() {
			if id := inst.Metadata(assignmentKind); id != nil {
				d.stores.set(inlining{node: id}, true)
			}
		}
	}
	if d.stale.clear(); len(d.homes) > 0 {
		d.findStale(body)
	}
}

// findStale notes the variables whose memory may lag behind, as the optimiser has removed a store.
func (d *Describer) findStale(body *ir.Body) {
	for inst := range body.Instructions() {
		for r := range inst.DebugRecords() {
			if r.Kind != ir.DebugDeclare && d.housed.get(inlining{node: r.Operand(ir.RecordVariable)}) && !d.isStored(r) {
				d.stale.set(d.variableOf(r), true)
			}
		}
	}
}

// isStored reports whether a record is a #dbg_assign whose store is still made.
func (d *Describer) isStored(r *ir.DebugRecord) bool {
	if r.Kind != ir.DebugAssign {
		return false
	}
	address := r.Operand(ir.RecordAddress).Value()
	return address != nil && address.IsLocal() && d.stores.get(inlining{node: r.Operand(ir.RecordAssignID)})
}

// startsTracking reports whether a #dbg_assign is the one that is linked to the alloca itself, and so declares the variable.
func startsTracking(r *ir.DebugRecord) bool {
	address := r.Operand(ir.RecordAddress).Value()
	if address == nil || address.Kind() != ir.KindInstruction {
		return false
	}
	alloca := address.AsInstruction()
	return alloca.Opcode() == ir.OpAlloca && alloca.Metadata(assignmentKind) == r.Operand(ir.RecordAssignID) &&
		len(r.Operand(ir.RecordAddressExpression).Fields()) == 0
}

func (d *Describer) variableOf(r *ir.DebugRecord) inlining {
	return inlining{r.Operand(ir.RecordVariable), internal.InlinedAt(d.module, r.OperandRef(ir.RecordLocation))}
}

func (d *Describer) addHome(r *ir.DebugRecord, address *ir.Value) {
	h := home{d.variableOf(r), noValue, r.Operand(ir.RecordExpression), r.Kind == ir.DebugAssign}
	if address != nil && (address.Kind() == ir.KindInstruction || address.Kind() == ir.KindArgument) {
		h.value = address.ID()
	}
	d.homes = append(d.homes, h)
	d.housed.set(inlining{node: h.variable.node}, true)
}

// Variable numbers a variable of the function, or of one inlined copy of another. Zero is none.
type Variable int32

// variable is one that a scope lists. Its homes are a linked list through Describer.nextHome.
type variable struct {
	*declared
	home table.Optional[int32]
	// first and last are the ends of the list of its runs.
	first, last int32
	scope, next int32
	// inFrame says that its homes give its location.
	inFrame bool
	// assigned says that its homes are those of #dbg_assign.
	assigned bool
}

// declared is what a Describer remembers of a DILocalVariable.
type declared struct {
	node, scope *ir.Metadata
	entry       *entry
	// order puts the parameters first.
	order uint32
	// retained says that its subprogram lists it.
	retained bool
}

// declaration returns nil for a node of another class.
func (d *Describer) declaration(node *ir.Metadata) *declared {
	if classOf(node) != di.ClassLocalVariable {
		return nil
	}
	v := d.declarations.get(node)
	if v == nil {
		record := fieldsOf(node)
		v = d.keptDeclarations.New()
		v.node, v.scope, v.order = node, plainScope(record.Node(di.Scope)), uint32(record.Int(di.Arg))-1
		d.declarations.set(node, v)
	}
	return v
}

// listHomes starts the list of variables with those that may be in the frame.
func (d *Describer) listHomes() {
	d.variables, d.nextHome = append(d.variables[:0], variable{}), d.nextHome[:0]
	d.variableIndex.clear()
	for i, h := range d.homes {
		index := d.indexOf(h.variable)
		v := &d.variables[index]
		d.nextHome, v.home = append(d.nextHome, v.home), table.Some(int32(i))
	}
	leaves := len(d.homes) > 0 && d.frame.MakesTailCall()
	for i := range d.variables {
		if v := &d.variables[i]; len(d.homePieces(v)) > 0 {
			h := &d.homes[v.home.Index()]
			v.inFrame, v.assigned = !d.stale.get(h.variable) && !leaves, h.tracked
		}
	}
}

// listRetained adds the variables that have left no trace in the code to those of their scopes that have code.
func (d *Describer) listRetained() {
	for i := range d.scopes {
		s := &d.scopes[i]
		for _, v := range s.retained {
			if d.variableIndex.get(inlining{v.node, s.inlinedAt}) != 0 {
				continue
			} else if v.scope == s.node {
				d.addVariable(v, int32(i))
			} else {
				d.addVariable(v, d.scopeIndex.get(inlining{v.scope, s.inlinedAt}))
			}
		}
	}
}

// VariableOf returns the variable of a record, or zero if it needs no values: its scope has no code, or it stays in the frame.
func (d *Describer) VariableOf(r *ir.DebugRecord) Variable {
	if index := d.indexOf(d.variableOf(r)); !d.variables[index].inFrame {
		return index
	}
	return 0
}

// NumVariables returns a bound on those that VariableOf has returned.
func (d *Describer) NumVariables() int { return len(d.variables) }

// indexOf lists a variable, if it is not listed yet and its scope has code.
func (d *Describer) indexOf(variable inlining) Variable {
	index := d.variableIndex.get(variable)
	if index != 0 {
		return index
	}
	if v := d.declaration(variable.node); v != nil {
		if index = d.addVariable(v, d.scopeIndex.get(inlining{v.scope, variable.inlinedAt})); index != 0 {
			d.variableIndex.set(variable, index)
		}
	}
	return index
}

func (d *Describer) addVariable(v *declared, in int32) Variable {
	if in == 0 {
		return 0
	} else if v.entry == nil {
		v.entry = d.entryFor(v.node)
	}
	s, index := &d.scopes[in], int32(len(d.variables))
	d.variables, s.variables = append(d.variables, variable{declared: v, scope: in, next: s.variables}), index
	return Variable(index)
}

// homePieces returns the parts of a variable that are in the frame.
func (d *Describer) homePieces(v *variable) []piece {
	d.pieces = d.pieces[:0]
	for i := v.home; i.IsSome(); i = d.nextHome[i.Index()] {
		h := &d.homes[i.Index()]
		if h.value == noValue {
			continue
		}
		p := newPiece(h.expression)
		if p.address, p.inFrame = d.frame.AddressOf(h.value); p.inFrame {
			d.pieces = append(d.pieces, p)
		} else if p.size == 0 {
			return nil
		}
	}
	return d.pieces
}

// Effect is what a record does to the location of its variable.
type Effect uint8

// The effects.
const (
	SetsValue   Effect = iota // as its value and expression say
	SetsAddress               // the variable, or a part, is in memory at the record's address
	Obscures                  // none of the variable can be trusted
	NoEffect
)

// EffectOf tells how to read a record of a variable. While a variable has memory, a store through a pointer may change
// it with no record, so it is shown there or not at all.
func (d *Describer) EffectOf(v Variable, r *ir.DebugRecord) Effect {
	if r.Kind != ir.DebugAssign && !d.variables[v].assigned {
		return SetsValue
	}
	switch address := r.Operand(ir.RecordAddress).Value(); {
	case !d.variables[v].assigned && (address == nil || address.IsUndefOrPoison()):
		return SetsValue
	case !d.isStored(r):
		return Obscures
	case startsTracking(r) || len(r.Operand(ir.RecordExpression).Fields())+len(r.Operand(ir.RecordAddressExpression).Fields()) == 0:
		return SetsAddress
	}
	return NoEffect
}
