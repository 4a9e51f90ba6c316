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
	for i, info := range f.VRegs {
		v, w := &a.values[i], &a.webs[i]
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
			a.values[param].def, a.webs[param].planned = at, true
			a.defs = append(a.defs, param)
		}
		for n := block.Insts.Start; n < block.Insts.End; n++ {
			at++
			p := &a.points[at]
			p.block, p.calls = int32(i), calls
			if inst := &f.Insts[n]; inst.Op >= mir.OpReceive || !a.dissolve(inst, at) {
				a.surveyInst(inst, b, at)
			}
			if p.clobbers != 0 {
				calls++
				p.calls = calls
			}
		}
		for e := block.Succs.Start; e < block.Succs.End; e++ {
			f.Edges[e].Moves = mir.Span{}
			for _, arg := range f.List(f.Edges[e].Args) {
				if reg := a.values[arg].same; a.values[reg].origin < floating {
					a.addRef(reg, ref{at: at, block: int32(i), argument: true})
					a.values[reg].global = true
				}
			}
		}
	}
}

// dissolve removes a pseudo-instruction that needs no code, if it is one.
func (a *Allocator) dissolve(inst *mir.Inst, at position) bool {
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

func (a *Allocator) surveyInst(inst *mir.Inst, b *block, at position) {
	p, operands := &a.points[at], a.f.OperandsOf(inst)
	flags, lateResult := mir.OperandFlags(0), false
	for i := range operands {
		o := &operands[i]
		switch o.Kind {
		case mir.KindUse:
			a.surveyUse(o, b, at)
		case mir.KindDef:
			v := &a.values[o.Value]
			if v.def = at; v.origin < floating {
				a.defs = append(a.defs, o.VReg())
			}
			if v.origin == remade && i == 0 && inst.Op == a.recipe(o.VReg()).Op {
				// The scan runs the recipe when the value is first wanted.
				inst.Op = mir.OpNop
				return
			}
			if o.Flags&mir.Fixed != 0 {
				p.damaged |= 1 << o.Unit
				v.arrives, v.bornIn = at == a.blocks[0].entry+1, o.Unit
				a.webs[o.Value].suggest(o.Unit, b.weight)
			}
			if o.Flags&mir.Tied != 0 {
				a.ties = append(a.ties, tie{inst.First + int32(i), inst.First + int32(o.Aux), inst.Flags&mir.Commutable != 0 && o.Aux == 1})
			}
			lateResult = lateResult || i > 0
		case mir.KindClobbers:
			p.damaged |= a.f.Clobbers[o.Value]
			b.clobbered |= a.f.Clobbers[o.Value]
			p.clobbers = o.Value + 1
			b.usesFrame = b.usesFrame || inst.Flags&(mir.Call|mir.Exit) == mir.Call
		case mir.KindSlot:
			b.usesFrame = b.usesFrame || o.Flags&mir.InAddress != 0
			continue
		default:
			continue
		}
		flags |= o.Flags
		p.shape = usual
	}
	if lateResult || p.clobbers != 0 || flags&(mir.Fixed|mir.Early|mir.Narrowed) != 0 || inst.Flags&mir.Exit != 0 || inst.Op == mir.OpInlineAsm {
		p.shape = constrained
	}
}

func (a *Allocator) surveyUse(o *mir.Operand, b *block, at position) {
	reg := a.original(o)
	v, p := &a.values[reg], &a.points[at]
	if o.Flags&mir.Fixed != 0 {
		p.needed |= 1 << o.Unit
		a.webs[reg].suggest(o.Unit, b.weight)
	}
	if o.Flags&mir.Undefined != 0 {
		return
	}
	if v.origin >= floating {
		a.addLoad(v.class, at-1, at)
		return
	}
	a.addRef(reg, ref{at: at, block: p.block})
	if v.def < b.entry {
		v.global = true
	} else if a.points[v.def].calls != p.calls {
		a.webs[reg].planned = true
	}
}

func (a *Allocator) addRef(reg mir.VReg, r ref) {
	v, index := &a.values[reg], int32(len(a.refs))
	if v.def == 0 {
		a.undefined(reg)
	}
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
	file := a.classes[class].file % maxFiles
	a.points[start].load[file]++
	if p := &a.points[end]; p.block == a.points[start].block {
		p.load[file]--
	}
}

func (a *Allocator) recipe(reg mir.VReg) *mir.Inst { return &a.f.Recipes[a.f.VRegs[reg].Recipe-1] }
