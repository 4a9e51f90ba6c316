package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/internal/support/graph"
	"github.com/lathe-ir/lathe/mc"
)

// combiner joins selected instructions that came from different roots: neighbouring accesses into pairs, and
// compares with the instructions that could set the same flags. It needs finished machine IR in SSA form.
type combiner struct {
	f *mir.Func
	// only holds, by block, its one predecessor, or none or several.
	only []mir.BlockID
	// hasVectors says that the function may have shuffles. Only then are there definitions, by virtual register.
	hasVectors  bool
	definitions []definition
	kin         map[mc.Opcode]kin
	// losesHalves says that the function makes calls, and may use the registers of which those keep only half.
	losesHalves bool
	stretch     int32
}

const (
	none, several mir.BlockID = -1, -2
	// window is how far apart two instructions may be and still be joined.
	window = 16
)

func (c *combiner) run(f *mir.Func) {
	c.f, c.only = f, graph.Filled(c.only, len(f.Blocks), none)
	for i := range f.Edges {
		edge := &f.Edges[i]
		c.only[edge.To] = pick(c.only[edge.To] == none, edge.From, several)
	}
	if c.hasVectors {
		c.takeLanes()
	}
	for b := range f.Blocks {
		insts := f.InstsIn(f.Blocks[b].Insts)
		for i := range insts {
			switch op := insts[i].Op; {
			case isa.LDRXui <= op && op <= isa.LDRSWXui:
				if machine.PairOf(op) != 0 {
					c.pair(insts[i:min(len(insts), i+window)])
				}
			case isPlainCompare(op):
				if c.isRepeated(mir.BlockID(b), insts[:i], &insts[i]) || c.joinSetter(insts, i) || c.joinZeroTest(insts, i) {
					insts[i] = mir.Inst{}
				}
			}
		}
	}
}

// access is a load or store at a constant offset from a register or a slot.
type access struct {
	base         mir.Operand
	offset, size int32
	loads        bool
}

// accessOf describes an instruction in the Scaled or PairOffset mode that may be moved.
func (c *combiner) accessOf(inst *mir.Inst) (_ access, ok bool) {
	if inst.Flags&mir.NoFold != 0 || !machine.IsScaled(inst.Op) && !machine.IsPair(inst.Op) {
		return access{}, false
	}
	operands := c.f.OperandsOf(inst)
	address := operands[len(operands)-3:]
	return access{address[0], address[2].Value, 1 << machine.LogSizeOf(inst.Op), operands[0].Kind == mir.KindDef}, address[2].Kind == mir.KindImm
}

// isApartFrom reports whether two accesses cannot touch the same byte. Slots may come to share memory.
func (a access) isApartFrom(b access) bool {
	return a.base == b.base && (a.offset+a.size <= b.offset || b.offset+b.size <= a.offset)
}

// pair joins the first of insts with a later access of the next bytes. A load moves up to the first, past no store
// that may overlap it. A store moves down to the second, past no access that may. Neither passes a call, or the
// start or end of a slot's lifetime.
func (c *combiner) pair(insts []mir.Inst) {
	first, ok := c.accessOf(&insts[0])
	if !ok || first.loads && c.f.VRegs[c.f.OperandsOf(&insts[0])[0].Value].Recipe.IsSome() {
		return
	}
	above, below := first, first
	above.offset, below.offset = first.offset+first.size, first.offset-first.size
	mayAbove, mayBelow := true, true
	for i := 1; i < len(insts) && (mayAbove || mayBelow); i++ {
		inst := &insts[i]
		if inst.Op < mc.FirstTargetOpcode && inst.Op != mir.OpNop || inst.Flags&(mir.Call|mir.Terminator|mir.NoFold) != 0 {
			return
		}
		desc := isa.Set.Desc(inst.Op)
		if !desc.Is(mc.MayLoad | mc.MayStore | mc.SideEffects) {
			continue
		}
		other, known := c.accessOf(inst)
		if known && inst.Op == insts[0].Op && (other == above && mayAbove || other == below && mayBelow) && c.join(&insts[0], inst, other == above) {
			return
		}
		switch {
		case first.loads && !desc.Is(mc.MayStore|mc.SideEffects):
		case first.loads:
			mayAbove, mayBelow = mayAbove && known && other.isApartFrom(above), mayBelow && known && other.isApartFrom(below)
		case !known || !other.isApartFrom(first):
			return
		}
	}
}

// join makes one instruction of two accesses, and reports whether its offset fits.
func (c *combiner) join(first, second *mir.Inst, firstIsLow bool) bool {
	low, high := c.f.OperandsOf(first), c.f.OperandsOf(second)
	loads := low[0].Kind == mir.KindDef
	if loads && c.f.VRegs[high[0].Value].Recipe.IsSome() {
		return false
	}
	if !firstIsLow {
		low, high = high, low
	}
	if !machine.FitsPair(int64(low[3].Value), machine.LogSizeOf(first.Op)) {
		return false
	}
	made := c.f.NewInst(machine.PairOf(first.Op), low[0], high[0], low[1], low[2], low[3])
	kept := pick(loads, first, second)
	made.Type, made.Origin = kept.Type, kept.Origin
	*first, *second = mir.Inst{}, mir.Inst{}
	*kept = made
	return true
}
