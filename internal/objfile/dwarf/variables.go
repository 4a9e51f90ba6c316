package dwarf

import (
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// inlining is a variable or a scope, in one inlined copy of its function or in the function itself.
type inlining struct{ node, inlinedAt *ir.Metadata }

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

// findHomes notes the variables that live in memory.
func (d *Describer) findHomes(body *ir.Body) {
	d.homes = d.homes[:0]
	empty(&d.tracked)
	for inst := range body.Instructions() {
		for r := range inst.DebugRecords() {
			if r.Kind == ir.DebugDeclare {
				d.addHome(r, r.Value())
			} else if r.Kind == ir.DebugAssign && startsTracking(r) {
				d.addHome(r, r.Operand(ir.RecordAddress).Value())
				d.tracked[r.Operand(ir.RecordVariable)] = true
			}
		}
	}
	empty(&d.stale)
	if len(d.tracked) > 0 {
		d.findStale(body)
	}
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
	return inlining{r.Operand(ir.RecordVariable), d.module.Location(r.OperandRef(ir.RecordLocation)).InlinedAt}
}

func (d *Describer) addHome(r *ir.DebugRecord, address *ir.Value) {
	h := home{d.variableOf(r), noValue, r.Operand(ir.RecordExpression), r.Kind == ir.DebugAssign}
	if address != nil && (address.Kind() == ir.KindInstruction || address.Kind() == ir.KindArgument) {
		h.value = address.ID()
	}
	d.homes = append(d.homes, h)
}

// findStale notes the tracked variables whose memory may lag behind, since the optimiser has removed a store.
func (d *Describer) findStale(body *ir.Body) {
	empty(&d.stores)
	for inst := range body.Instructions() {
		if id := inst.Metadata(assignmentKind); id != nil {
			d.stores[id] = true
		}
	}
	for inst := range body.Instructions() {
		for r := range inst.DebugRecords() {
			if !d.tracked[r.Operand(ir.RecordVariable)] {
				continue
			}
			address := r.Operand(ir.RecordAddress).Value()
			if address == nil || !address.IsLocal() || !d.stores[r.Operand(ir.RecordAssignID)] {
				d.stale[d.variableOf(r)] = true
			}
		}
	}
}

// variable is one that a scope lists. Its homes are a linked list through Describer.nextHome.
type variable struct {
	*declared
	home table.Optional[int32]
	// ranges is the first of its value ranges.
	ranges table.Optional[int32]
	next   int32
}

// declared is what a Describer remembers of a DILocalVariable.
type declared struct {
	node, scope *ir.Metadata
	entry       *entry
	// order puts the parameters first.
	order uint32
}

func (d *Describer) declaration(node *ir.Metadata) declared {
	return declared{node, plainScope(node.Field("scope").Node), d.entryFor(node), uint32(node.Field("arg").Int) - 1}
}

// listVariables gives each scope that has code its variables.
func (d *Describer) listVariables() {
	d.variables, d.nextHome = append(d.variables[:0], variable{}), d.nextHome[:0]
	empty(&d.variableIndex)
	for i, h := range d.homes {
		index := d.indexOf(h.variable)
		v := &d.variables[index]
		d.nextHome, v.home = append(d.nextHome, v.home), table.Some(int32(i))
	}
	d.listValues()
	for i := range d.scopes {
		s := &d.scopes[i]
		for j := range s.retained {
			v, in := &s.retained[j], int32(i)
			if _, listed := d.variableIndex[inlining{v.node, s.inlinedAt}]; listed {
				continue
			}
			if v.scope != s.node {
				in = d.scopeIndex[inlining{v.scope, s.inlinedAt}]
			}
			d.addVariable(v, in)
		}
	}
}

// indexOf lists a variable, if it is not listed yet. Index zero takes what is no variable.
func (d *Describer) indexOf(variable inlining) int32 {
	index, listed := d.variableIndex[variable]
	if !listed && variable.node.Class() == "DILocalVariable" {
		v := d.declaration(variable.node)
		index = d.addVariable(&v, d.scopeIndex[inlining{v.scope, variable.inlinedAt}])
		d.variableIndex[variable] = index
	}
	return index
}

func (d *Describer) addVariable(v *declared, in int32) int32 {
	s, index := &d.scopes[in], int32(len(d.variables))
	d.variables, s.variables = append(d.variables, variable{declared: v, next: s.variables}), index
	return index
}

// locate adds the location of a variable, if it has one.
func (d *Describer) locate(v *variable, frame Frame) {
	d.pieces = d.pieces[:0]
	for i := v.home; i.IsSome(); i = d.nextHome[i.Index()] {
		h := &d.homes[i.Index()]
		if h.value == noValue || h.tracked && d.stale[h.variable] {
			continue
		}
		p := newPiece(h.expression)
		if p.address, p.inFrame = frame.AddressOf(h.value); p.inFrame {
			d.pieces = append(d.pieces, p)
		} else if p.size == 0 {
			return
		}
	}
	d.location(d.pieces)
}
