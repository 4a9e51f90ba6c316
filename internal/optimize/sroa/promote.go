package sroa

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/optimize/edit"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/ir"
)

// Promoter is the pass mem2reg. It turns the allocas that are only loaded and stored, always as one type, into SSA values.
// It leaves a function that calls setjmp as it is, and some variables where thousands would each need thousands of phis.
// A variable's #dbg_declare becomes a #dbg_value at each new definition.
//
// One walk notes the blocks that define each variable, and those that read it before they do. Phis are then placed
// for one variable at a time, within its live range. A walk of the dominator tree renames all the variables at once.
type Promoter struct {
	// Vetted says that the function is known not to call setjmp.
	Vetted bool

	f          *edit.Function
	body       *ir.Body
	cfg        *analysis.CFG
	dominators *graph.Dominators[analysis.Node]
	variables  []variable // from 1
	variableOf []int32    // by the ID of an alloca or a new phi
	mentions   []mention  // from 1
	declares   []declare  // from 1
	marks      []blockMarks
	stack      []*ir.Block
	roots      rootHeap
	phis       []*ir.Instruction
	undo       []definition
	steps      int // what is left of the budget for walking live ranges
	frontiers  frontiers
	scopes     []int // by depth in the dominator tree: the length of undo on entry
}

type variable struct {
	alloca  *ir.Instruction
	typ     *ir.Type // nil if it is never loaded or stored
	current *ir.Value
	// These are the heads of lists.
	stores, exposedLoads, declares int32
}

// A mention is a link in a list of blocks.
type mention struct {
	block *ir.Block
	next  int32
}

// A declare is a link in a list of the source variables that live in an alloca.
type declare struct {
	variable, expression, location ir.MetadataRef
	next                           int32
}

type definition struct {
	variable int32
	value    *ir.Value
}

// maxPromotedBytes keeps large aggregates in memory, where a copy is cheaper than a phi of every member.
const maxPromotedBytes = 256

// Run promotes what it can. With nothing to promote, it looks only at the allocas and some of their uses.
func (p *Promoter) Run(f *edit.Function) bool {
	body := f.Body
	p.f = f
	const maxRounds = 4 // promoting a pointer can free the alloca whose address it held
	const baseSteps, stepsPerValue = 1 << 17, 64
	p.steps, p.frontiers.steps = baseSteps+stepsPerValue*body.NumValues(), stepsPerValue*body.NumValues()
	rounds := 0
	for rounds < maxRounds && p.promote(body) {
		rounds++
	}
	return rounds > 0
}

func (p *Promoter) promote(body *ir.Body) bool {
	p.body, p.variables = body, graph.Cleared(p.variables, 1)
	for alloca := range body.Allocas() {
		if t, ok := promotedType(alloca); ok && p.f.Allow() {
			p.variables = append(p.variables, variable{alloca: alloca, typ: t})
		}
	}
	if len(p.variables) == 1 || !p.findMentions() {
		return false
	}
	p.cfg = p.f.CFG()
	p.dominators = p.cfg.Dominators()
	p.phis, p.frontiers.found = p.phis[:0], false
	promoted := false
	for v := int32(1); int(v) < len(p.variables); v++ {
		if p.placePhis(v) {
			promoted = true
		} else {
			p.variableOf[p.variables[v].alloca.ID()] = 0
		}
	}
	p.rename()
	p.finish()
	p.f.Forget()
	return promoted
}

func promotedType(alloca *ir.Instruction) (t *ir.Type, ok bool) {
	for use := range alloca.Uses() {
		inst := use.User().AsInstruction()
		accessed := inst.Type()
		switch op := inst.Opcode(); {
		case inst.Block() == nil:
			return nil, false
		case op == ir.OpStore && use.Index() == 1:
			accessed = inst.Operand(0).Type()
		case op == ir.OpCall && (inst.IsLifetimeMarker() || inst.Intrinsic() == ir.IntrinsicAssume):
			continue
		case op != ir.OpLoad:
			return nil, false
		}
		if inst.IsVolatile() || t != nil && t != accessed {
			return nil, false
		}
		t = accessed
	}
	return t, alloca.Flags() == 0 && (t == nil || !t.IsAggregate() || alloca.Body().Layout().AllocSize(t) <= maxPromotedBytes)
}

// variableAt returns the number of the variable that an alloca or new phi is for, or 0.
func (p *Promoter) variableAt(v *ir.Value) int32 {
	if v == nil || v.Kind() != ir.KindInstruction || v.ID() >= len(p.variableOf) {
		return 0
	}
	return p.variableOf[v.ID()]
}

// accessed returns the number of the variable that inst loads or stores, or 0.
func (p *Promoter) accessed(inst *ir.Instruction) int32 {
	if op := inst.Opcode(); op == ir.OpLoad || op == ir.OpStore {
		return p.variableIn(inst.Pointer())
	}
	return 0
}

// variableIn returns the number of the variable that lives at an address, or 0.
func (p *Promoter) variableIn(address *ir.Value) int32 {
	if address == nil || edit.Made(address, ir.OpAlloca) == nil {
		return 0
	}
	return p.variableAt(address)
}

// findMentions changes nothing. It returns false for a function that longjmp may come back to, with stale registers.
func (p *Promoter) findMentions() bool {
	p.variableOf, p.marks = graph.Cleared(p.variableOf, p.body.NumValues()), graph.Cleared(p.marks, p.body.NumBlockIDs())
	for i := 1; i < len(p.variables); i++ {
		p.variableOf[p.variables[i].alloca.ID()] = int32(i)
		for use := p.variables[i].alloca.FirstUse(); use != nil; use = use.Next() {
			p.marks[use.User().AsInstruction().Block().ID()].used = true
		}
	}
	p.mentions, p.declares = graph.Cleared(p.mentions, 1), graph.Cleared(p.declares, 1)
	for block := p.body.Entry(); block != nil; block = block.Next() {
		if p.Vetted && p.isUntouched(block) {
			continue
		}
		for inst := block.First(); inst != nil; inst = inst.Next() {
			for record := range inst.DebugRecords() {
				if p.isPromotedDeclare(record) {
					p.noteDeclare(record)
				}
			}
			if number := p.accessed(inst); number != 0 {
				p.noteAccess(&p.variables[number], inst)
			} else if !p.Vetted && inst.ReturnsTwice() {
				return false
			}
		}
	}
	return true
}

// isUntouched reports whether nothing in a block's code or debug records can name a variable.
func (p *Promoter) isUntouched(block *ir.Block) bool {
	return !p.marks[block.ID()].used && !p.body.HasRecords()
}

func (p *Promoter) noteAccess(v *variable, inst *ir.Instruction) {
	list, block := &v.exposedLoads, inst.Block()
	if inst.Opcode() == ir.OpStore {
		list = &v.stores
	}
	if p.mentions[v.stores].block != block && p.mentions[*list].block != block {
		p.mentions = append(p.mentions, mention{block, *list})
		*list = int32(len(p.mentions) - 1)
	}
}

func (p *Promoter) isPromotedDeclare(record *ir.DebugRecord) bool {
	return record.Kind == ir.DebugDeclare && p.variableIn(record.Value()) != 0
}

// noteDeclare passes over a source variable that the promoted value does not describe in full.
func (p *Promoter) noteDeclare(record *ir.DebugRecord) {
	v, layout := &p.variables[p.variableAt(record.Value())], p.body.Layout()
	if size, ok := v.alloca.AllocationSize(layout); !ok || v.typ == nil || layout.AllocSize(v.typ) < size {
		return
	}
	steps := record.Operand(ir.RecordExpression).Fields()
	if len(steps) == 0 || steps[0].Text == "DW_OP_LLVM_fragment" || len(steps) == 1 && steps[0].Text == "DW_OP_deref" {
		p.declares = append(p.declares, declare{
			record.OperandRef(ir.RecordVariable), record.OperandRef(ir.RecordExpression), record.OperandRef(ir.RecordLocation), v.declares,
		})
		v.declares = int32(len(p.declares) - 1)
	}
}

func (p *Promoter) rename() {
	p.undo = p.undo[:0]
	for i := 1; i < len(p.variables); i++ {
		if v := &p.variables[i]; v.typ != nil {
			v.current = ir.Undef(v.typ)
		}
	}
	p.scopes = p.scopes[:0]
	for _, node := range p.dominators.Subtree(0) {
		if depth := p.dominators.Depth(node); depth < len(p.scopes) {
			p.unwind(p.scopes[depth])
			p.scopes = p.scopes[:depth]
		}
		p.scopes = append(p.scopes, len(p.undo))
		p.renameBlock(p.cfg.Block(node), true)
	}
	p.unwind(0)
	for block := p.body.Entry(); block != nil; block = block.Next() {
		if !p.cfg.IsReachable(block) {
			p.renameBlock(block, false)
		}
	}
}

func (p *Promoter) unwind(length int) {
	for len(p.undo) > length {
		d := edit.Pop(&p.undo)
		p.variables[d.variable].current = d.value
	}
}

// define gives a variable a new value just before an instruction.
func (p *Promoter) define(number int32, value *ir.Value, before *ir.Instruction) {
	v := &p.variables[number]
	p.undo = append(p.undo, definition{number, v.current})
	v.current = value
	for i := v.declares; i != 0 && before != nil; i = p.declares[i].next {
		d, record := &p.declares[i], before.AddDebugRecord(ir.DebugValue)
		record.SetOperand(ir.RecordValue, p.body.NewValueMetadata(value).Ref())
		record.SetOperand(ir.RecordVariable, d.variable)
		record.SetOperand(ir.RecordExpression, d.expression)
		record.SetOperand(ir.RecordLocation, d.location)
	}
}

func (p *Promoter) renameBlock(block *ir.Block, reachable bool) {
	code := block.FirstNonPhi()
	if code.Opcode().IsPad() {
		code = code.Next()
	}
	untouched, described := p.isUntouched(block), p.body.HasRecords()
	for inst := range block.Instructions() {
		if untouched && inst.Opcode() != ir.OpPhi {
			break
		} else if described {
			inst.DeleteDebugRecords(p.isPromotedDeclare)
		}
		switch number := p.accessed(inst); {
		case inst.Opcode() == ir.OpPhi:
			if number = p.variableAt(inst.AsValue()); number != 0 {
				p.define(number, inst.AsValue(), code)
			}
		case number == 0:
		case inst.Opcode() == ir.OpLoad:
			edit.Replace(inst, p.variables[number].current)
		default:
			if reachable {
				p.define(number, inst.Operand(0), inst)
			}
			inst.Erase()
		}
	}
	for successor := range block.Successors() {
		for phi := successor.First(); phi.Opcode() == ir.OpPhi && p.variableAt(phi.AsValue()) != 0; phi = phi.Next() {
			phi.AddIncoming(p.variables[p.variableOf[phi.ID()]].current, block)
		}
	}
}

func (p *Promoter) finish() {
	for _, phi := range p.phis {
		if same := edit.SoleIncoming(phi); same != nil {
			edit.Replace(phi, same)
		} else if name := p.variables[p.variableOf[phi.ID()]].alloca.Name(); name != "" && p.f.KeepNames {
			phi.SetName(name + ".phi")
		}
	}
	for _, v := range p.variables[1:] {
		if p.variableOf[v.alloca.ID()] == 0 {
			continue
		}
		for v.alloca.HasUses() {
			if use := v.alloca.FirstUse(); !use.Drop() {
				use.User().AsInstruction().Erase() // a lifetime marker
			}
		}
		v.alloca.Erase()
	}
}

// HasVariable reports whether some alloca is loaded or stored, and could be promoted.
func HasVariable(body *ir.Body) bool {
	for alloca := range body.Allocas() {
		if t, ok := promotedType(alloca); ok && t != nil {
			return true
		}
	}
	return false
}
