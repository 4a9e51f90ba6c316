package regalloc

import (
	"slices"

	"github.com/lathe-ir/lathe/internal/graph"
	"github.com/lathe-ir/lathe/internal/mir"
)

// origin says how a value that is in no register can be had.
type origin uint8

const (
	stored    origin = iota // from its slot
	remade                  // by its recipe
	floating                // by its recipe, and it has no lifetime
	arbitrary               // any bits will do
)

// value describes a virtual register.
type value struct {
	// where is the units that now hold the value. Of them, only unit is kept from other uses.
	where mir.UnitSet
	// same is the register that this one is a plain copy of, or else itself. Only such originals
	// use the other fields.
	same mir.VReg
	web  mir.VReg
	// heir is a hot parameter that the value is passed to, but that is in another web.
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
	spill  int32 // one more than an index in spiller.spills, or zero
	vote   int32 // one more than an index in joins.votes, or zero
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
	// entersInUnit says that it is a parameter which its block takes in bornIn.
	entersInUnit bool
}

// ref is a use. An edge's arguments are used at their block's last position.
type ref struct {
	at          position
	block, next int32
	argument    bool
}

// original returns the value that a register operand stands for.
func (a *Allocator) original(o *mir.Operand) mir.VReg { return a.values[o.Value].same }

// survey finds each value's definition and uses, and what each instruction asks of the units.
func (a *Allocator) survey() {
	f := a.f
	a.values, a.webs = graph.Sized(a.values, len(f.VRegs)), graph.Sized(a.webs, len(f.VRegs))
	clear(a.values)
	clear(a.webs)
	values, webs := a.values[:len(f.VRegs)], a.webs[:len(f.VRegs)]
	for i, info := range f.VRegs {
		v, w := &values[i], &webs[i]
		v.same, v.web, v.class = mir.VReg(i), mir.VReg(i), info.Class
		w.hint, w.latest = noUnit, noUnit
		switch {
		case info.Recipe == 0:
		case f.Recipes[info.Recipe-1].Op == mir.OpUndefined:
			v.origin = arbitrary
		case info.Floating:
			v.origin = floating
		default:
			v.origin = remade
		}
	}
	a.values[0].origin = arbitrary
	a.refs, a.copies, a.ties = append(a.refs[:0], ref{at: never}), a.copies[:0], a.ties[:0]
	a.refs, a.defs = slices.Grow(a.refs, len(f.Operands)/2), slices.Grow(a.defs[:0], len(f.VRegs))

	calls := int32(0)
	for i := range a.blocks {
		b := &a.blocks[i]
		block, at := &f.Blocks[b.id], b.entry
		a.points[at].block, a.points[at].calls = int32(i), calls
		for _, param := range f.List(block.Params) {
			values[param].def, values[param].until, webs[param].planned = at, at+1, true
			a.defs = append(a.defs, param)
		}
		insts := f.InstsIn(block.Insts)
		points := a.points[at+1:][:len(insts)]
		for n := range insts {
			at++
			p, inst := &points[n], &insts[n]
			p.block, p.calls = int32(i), calls
			if inst.Op == mir.OpJump || inst.Op < mir.OpReceive && a.dissolve(inst) {
				continue
			}
			a.surveyInst(inst, b, p, at)
			if p.clobbers != 0 {
				calls++
				p.calls = calls
			}
		}
		for e := block.Succs.Start; e < block.Succs.End; e++ {
			f.Edges[e].Moves = mir.Span{}
			for _, arg := range f.List(f.Edges[e].Args) {
				if v := &values[values[arg].same]; v.origin < floating {
					a.addRef(v, ref{at: at, block: int32(i), argument: true})
					a.noteGlobal(v)
				}
			}
		}
	}
}

// dissolve removes a pseudo-instruction that needs no code, if it is one.
func (a *Allocator) dissolve(inst *mir.Inst) bool {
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

func (a *Allocator) surveyInst(inst *mir.Inst, b *block, p *point, at position) {
	operands, values := a.f.OperandsOf(inst), a.values
	if inst.Flags&mir.Exit != 0 || inst.Op == mir.OpInlineAsm || len(operands) > maxUsualOperands-foldGrowth {
		p.shape = constrained
	}
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case mir.KindUse:
			reg := values[o.Value].same
			v := &values[reg]
			if o.Flags&(unusual|mir.Undefined) == 0 {
				p.shape |= hasFree
			} else if a.surveyUnusual(o, reg, b, p); o.Flags&mir.Undefined != 0 {
				continue
			}
			if p.uses |= 1 << (uint(i) % maxUsualOperands); v.origin >= floating {
				if !a.quick {
					a.addLoad(v.class, at-1, at)
				}
				continue
			}
			a.addRef(v, ref{at: at, block: p.block})
			if v.until = at; v.def < b.entry {
				a.noteGlobal(v)
			} else if b.clobbered != 0 && a.points[v.def].calls != p.calls {
				a.webs[reg].planned = true
			}
		case mir.KindDef:
			v := &values[o.Value]
			if v.def = at; v.origin < floating {
				a.defs, v.until = append(a.defs, o.VReg()), at+1
			}
			if i > 0 {
				p.shape |= constrained
			} else if v.origin == remade && inst.Op == a.recipe(o.VReg()).Op {
				// The scan runs the recipe when the value is first wanted.
				inst.Op = mir.OpNop
				return
			}
			if o.Flags&unusual == 0 {
				p.shape |= hasFree
			} else {
				a.surveyUnusual(o, o.VReg(), b, p)
			}
			if o.Flags&mir.Tied != 0 && !a.quick {
				a.ties = append(a.ties, tie{inst.First + int32(i), inst.First + int32(o.Aux), inst.Flags&mir.Commutable != 0 && o.Aux == 1})
			}
		case mir.KindClobbers:
			p.marks[damaged] |= a.f.Clobbers[o.Value]
			b.clobbered |= a.f.Clobbers[o.Value]
			p.clobbers, p.shape = o.Value+1, p.shape|constrained
			b.usesFrame = b.usesFrame || inst.Flags&(mir.Call|mir.Exit) == mir.Call
		case mir.KindSlot:
			b.usesFrame = b.usesFrame || o.Flags&mir.InAddress != 0
		}
	}
}

// surveyUnusual notes the constraints of an operand that stands for reg.
func (a *Allocator) surveyUnusual(o *mir.Operand, reg mir.VReg, b *block, p *point) {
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
	if a.webs[reg].suggest(o.Unit, b.weight); o.Kind == mir.KindUse {
		p.marks[needed] |= only(o.Unit)
		return
	}
	v := &a.values[reg]
	p.marks[damaged] |= only(o.Unit)
	v.arrives, v.bornIn = v.def == a.blocks[0].entry+1, o.Unit
}

// noteGlobal records that a value is used outside the block that defines it, or on an edge.
func (a *Allocator) noteGlobal(v *value) {
	if v.global = true; v.def == 0 {
		a.undefined(v.same)
	}
}

func (a *Allocator) addRef(v *value, r ref) {
	index := int32(len(a.refs))
	a.refs = append(a.refs, r)
	if v.last == 0 {
		v.next = index
	} else {
		a.refs[v.last].next = index
	}
	v.last = index
}

// addLoad counts one more value from start up to end. The loads are differences until the plan sums them.
func (a *Allocator) addLoad(class mir.Class, start, end position) {
	first, last, one := &a.points[start], &a.points[end], a.classes[class].one
	if first.load += one; last.block == first.block {
		last.load -= one
	}
}

func (a *Allocator) recipe(reg mir.VReg) *mir.Inst { return &a.f.Recipes[a.f.VRegs[reg].Recipe-1] }
