package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/internal/support/table"
)

// origin says how to recover a value that is in no register.
type origin uint8

const (
	stored    origin = iota // reloaded from its slot
	remade                  // rematerialised by its recipe
	floating                // rematerialised too, and it has no live range
	arbitrary               // any bits will do
)

// value describes a virtual register. It fills one cache line.
type value struct {
	// where is the units that now hold the value. Of them, only unit is reserved for it. The others are spare copies.
	where mir.UnitSet
	// same is the register that this one is a plain copy of, or else itself. Only such originals
	// use the other fields.
	same mir.VReg
	web  mir.VReg
	// heir is a frequently run block parameter that the value is passed to, but could not be coalesced with.
	heir mir.VReg
	def  position
	// The value's uses are a list in line.refs. The scan moves next along it.
	next, last int32
	// current is the last of its ranges that the scan has reached, or else the first.
	ranges  mir.Span
	current int32
	// until is a position before which the scan need not ask the ranges whether the value is live. A
	// value that stays in its block dies there, and gets a range only if something needs one.
	until position
	// born is the index in the code just after the definition, which writes to bornIn.
	born   int32
	vote   table.Optional[int32] // in scanner.votes
	unit   mir.Unit
	bornIn mir.Unit
	class  mir.Class
	origin origin
	// global says that it is live at the end of its block.
	global bool
	// arrives says that it is an argument of the function.
	arrives bool
	// dirty says that it is in a register and not yet in its slot.
	dirty bool
	// entersInUnit says that it is a block parameter, and that it is in the unit bornIn when its block starts.
	entersInUnit bool
}

// ref is a use. An edge's arguments are used at their block's last position.
type ref struct {
	at          position
	block, next int32
	argument    bool
}

// original returns the value that a register operand stands for.
func (a *line) original(o *mir.Operand) mir.VReg { return a.values[o.Value].same }

// survey finds each value's definition and uses, and what each instruction asks of the units.
func (a *line) survey() {
	f := a.f
	a.values, a.webs = graph.Cleared(a.values, len(f.VRegs)), graph.Cleared(a.webs, len(f.VRegs))
	infos := f.VRegs
	values, webs := a.values[:len(infos)], a.webs[:len(infos)]
	for i := range infos {
		v, w := &values[i], &webs[i]
		v.same, v.web, v.class = mir.VReg(i), mir.VReg(i), infos[i].Class
		w.hint, w.latest = noUnit, noUnit
	}
	for i := range f.Recipes {
		switch reg := f.Operands[f.Recipes[i].First].Value; {
		case f.Recipes[i].Op == mir.OpUndefined:
			values[reg].origin = arbitrary
		case infos[reg].Floating:
			values[reg].origin = floating
		default:
			values[reg].origin = remade
		}
	}
	a.values[0].origin, a.early = arbitrary, 0
	a.refs, a.ties = append(a.refs[:0], ref{at: never}), a.ties[:0]
	a.refs, a.defs = slices.Grow(a.refs, len(f.Operands)/3+len(f.Lists)), slices.Grow(a.defs[:0], len(f.VRegs))

	calls := int32(0)
	for i := range a.blocks {
		calls = a.surveyBlock(int32(i), calls)
	}
	if a.early != 0 {
		a.undefined(a.early)
	}
}

// surveyBlock is given the number of calls before the block, and returns the number at its end.
func (a *line) surveyBlock(index, calls int32) int32 {
	f, b := a.f, &a.blocks[index]
	block, at := &f.Blocks[b.id], b.entry
	a.points[at].block, a.points[at].calls = index, calls
	for i := block.Params.Start; i < block.Params.End; i++ {
		param := f.Lists[i]
		a.values[param].def, a.values[param].until, a.webs[param].planned = at, at+1, true
		a.defs = append(a.defs, param)
	}
	insts := f.InstsIn(block.Insts)
	points := a.points[at+1:][:len(insts)]
	for n := range insts {
		at++
		p, inst := &points[n], &insts[n]
		if p.block = index; inst.Op > mir.OpJump || inst.Op != mir.OpJump && !a.dissolve(inst) {
			calls += a.surveyInst(inst, b, p, at)
		}
		p.calls = calls
	}
	edges := f.Edges[block.Succs.Start:block.Succs.End]
	for e := range edges {
		edge := &edges[e]
		edge.Moves = mir.Span{}
		for i := edge.Args.Start; i < edge.Args.End; i++ {
			if v := &a.values[a.values[f.Lists[i]].same]; v.origin < floating {
				a.addRef(v, ref{at: at, block: index, argument: true})
				v.global = true
			}
		}
	}
	return calls
}

// dissolve removes a pseudo-instruction that needs no code, if it is one.
func (a *line) dissolve(inst *mir.Inst) bool {
	operands := a.f.OperandsOf(inst)
	switch {
	case inst.Op == mir.OpUndefined:
		a.values[operands[0].Value].origin = arbitrary
	case isPlainCopy(inst, operands):
		to, from := &a.f.VRegs[operands[0].Value], &a.f.VRegs[operands[1].Value]
		if to.Class != from.Class {
			return false
		}
		if to.Type.Bytes() > from.Type.Bytes() {
			// The result needs a wider slot, so it is a value of its own that takes over the unit.
			operands[0] = operands[0].TiedTo(1)
			return false
		}
		a.values[operands[0].Value].same = a.original(&operands[1])
	case inst.Op != mir.OpNop:
		return false
	}
	inst.Op = mir.OpNop
	return true
}

// isPlainCopy reports whether an instruction copies one virtual register to another, with no constraints.
func isPlainCopy(inst *mir.Inst, operands []mir.Operand) bool {
	return inst.Op == mir.OpCopy && operands[0].Kind == mir.KindDef && operands[1].Kind == mir.KindUse &&
		operands[0].Flags|operands[1].Flags == 0
}

// unusual is the flags of the operands that cannot take just any unit.
const unusual = mir.Fixed | mir.Early | mir.Narrowed

// surveyInst returns one for a call, and otherwise zero.
func (a *line) surveyInst(inst *mir.Inst, b *block, p *point, at position) (calls int32) {
	operands, values := a.f.OperandsOf(inst), a.values
	if inst.Flags&mir.Exit != 0 || inst.Op == mir.OpInlineAsm || len(operands) > maxUsualOperands-foldGrowth {
		p.shape = constrained
	}
	for i := range operands {
		o := &operands[i]
		if kind := o.Kind; kind == mir.KindUse {
			v := &values[values[o.Value].same]
			if o.Flags&(unusual|mir.Undefined) == 0 {
				p.shape |= hasFree
			} else if a.surveyUnusual(o, v, b, p); o.Flags&mir.Undefined != 0 {
				continue
			}
			if p.uses |= 1 << (uint(i) % maxUsualOperands); v.origin < floating {
				a.addRef(v, ref{at: at, block: p.block})
				v.until = at
			} else if !a.quick {
				a.addLoad(v.class, at-1, at)
			}
		} else if 1<<(kind%16)&(1<<mir.KindDef|1<<mir.KindClobbers|1<<mir.KindSlot) == 0 {
			continue
		} else if kind == mir.KindDef {
			v := &values[o.Value]
			if v.def = at; v.origin < floating {
				a.defs, v.until = append(a.defs, o.VReg()), at+1
			}
			if i > 0 {
				p.shape |= constrained
			} else if v.origin == remade && inst.Op == a.recipe(o.VReg()).Op {
				// The scan runs the recipe when the value is first wanted.
				inst.Op = mir.OpNop
				return 0
			}
			if o.Flags&unusual == 0 {
				p.shape |= hasFree
			} else {
				a.surveyUnusual(o, v, b, p)
			}
			if o.Flags&mir.Tied != 0 && !a.quick {
				a.ties = append(a.ties, tie{inst.First + int32(i), inst.First + int32(o.Aux), inst.Flags&mir.Commutable != 0 && o.Aux == 1})
			}
		} else if kind == mir.KindClobbers {
			p.marks[damaged] |= a.f.Clobbers[o.Value]
			b.clobbered |= a.f.Clobbers[o.Value]
			calls, p.shape = 1, p.shape|constrained|clobbers
			b.usesFrame = b.usesFrame || inst.Flags&(mir.Call|mir.Exit) == mir.Call
		} else if o.Flags&mir.InAddress != 0 {
			b.usesFrame = true
		}
	}
	return calls
}

// surveyUnusual notes the constraints of an operand that stands for v.
func (a *line) surveyUnusual(o *mir.Operand, v *value, b *block, p *point) {
	if o.Flags&mir.Undefined != 0 {
		p.shape |= hasUndefined
	}
	if o.Flags&unusual != 0 {
		p.shape |= constrained
	}
	if o.Flags&mir.Fixed == 0 {
		p.shape |= hasFree
		return
	}
	if a.webs[v.same].suggest(o.Unit, b.weight); o.Kind == mir.KindUse {
		p.marks[needed] |= only(o.Unit)
		return
	}
	p.marks[damaged] |= only(o.Unit)
	v.arrives, v.bornIn = v.def == a.blocks[0].entry+1, o.Unit
}

func (a *line) addRef(v *value, r ref) {
	index, first := int32(len(a.refs)), v.next
	a.refs = append(a.refs, r)
	// This links the list with no branch. For a value's first use it writes to ref zero, which is a dummy that is
	// never read.
	if a.refs[v.last].next = index; first == 0 {
		first = index
	}
	v.next, v.last = first, index
	if v.def == 0 {
		a.early = v.same
	}
}

// addLoad adds one to the register pressure from start up to end. Pressures are stored as differences until the
// plan sums them.
func (a *line) addLoad(class mir.Class, start, end position) {
	first, last, one := &a.points[start], &a.points[end], a.classes[class].one
	if first.load += one; last.block == first.block {
		last.load -= one
	}
}

func (a *line) recipe(reg mir.VReg) *mir.Inst { return &a.f.Recipes[a.f.VRegs[reg].Recipe.Index()] }
