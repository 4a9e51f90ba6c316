package lower

import (
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/pattern"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// A term is an operand of a fused multiply-add, with any negation taken off.
type term struct {
	value   *ir.Value
	negated int // 0 or 1
	// exclusive says that nothing but the Root needs the value, so that its register is free afterwards.
	exclusive bool
}

func (l *vectors) termOf(v *ir.Value) term {
	t := term{value: v, exclusive: l.endsAtRoot(v)}
	if inst := v.AsInstruction(); inst != nil && inst.Opcode() == ir.OpFNeg {
		t = term{inst.Operand(0), 1, t.exclusive && l.endsAtRoot(inst.Operand(0))}
	}
	return t
}

// endsAtRoot reports whether v has one use, and is made again before the Root runs again.
func (l *vectors) endsAtRoot(v *ir.Value) bool {
	loop := l.Loops.Of(l.BlockIndex())
	if inst := v.AsInstruction(); inst != nil {
		return v.HasOneUse() && l.Loops.Of(int32(inst.Block().Index())) == loop
	}
	return v.HasOneUse() && l.Loops.Of(0) == loop
}

func (l *vectors) isFoldedLoad(t term) bool {
	load := t.value.AsInstruction()
	return t.exclusive && load != nil && load.Opcode() == ir.OpLoad && l.CanCover(load)
}

// fuses reports whether one instruction multiplies and adds values of that type.
func fuses(t *ir.Type, features mc.Features) bool {
	return features.Has(isa.FeatureFMA) && (t.Scalar() == ir.Float || t.Scalar() == ir.Double) || t.Scalar() == ir.Half && hasHalves(features)
}

// hasHalves reports whether there is arithmetic on halves in registers of every size.
func hasHalves(features mc.Features) bool {
	return features.Has(isa.FeatureFP16) && features.Has(isa.FeatureVLX)
}

// fuse selects x*y + z by one of ops: the first overwrites a factor, and the second the addend.
// An addend that is not needed again is overwritten, which keeps an accumulator in its register.
func (l *vectors) fuse(ops [2]pattern.Op, x, y, z term) {
	if l.isFoldedLoad(x) && !l.isFoldedLoad(y) || !x.exclusive && y.exclusive && !l.isFoldedLoad(y) {
		x, y = y, x
	}
	op := ops[1]
	if x.exclusive && (!z.exclusive || l.isFoldedLoad(z) && !l.isFoldedLoad(y)) || l.isFoldedLoad(z) && !l.isFoldedLoad(y) && y.exclusive {
		op = ops[0]
	}
	l.Result(l.Must(op, isel.TypeOf(l.Root.Type()), argument(x.value, x.exclusive), argument(y.value, y.exclusive), argument(z.value, z.exclusive)))
}

func (l *vectors) multiplyAdd(x, y, z term) {
	l.fuse(l.packed.fused[x.negated^y.negated][z.negated], x, y, z)
}

// contract fuses an fadd or fsub with a multiplication, and reports whether their flags let it.
func (l *vectors) contract(inst *ir.Instruction) bool {
	op := inst.Opcode()
	if op != ir.OpFAdd && op != ir.OpFSub || !inst.Flags().Has(ir.FlagContract) || !fuses(inst.Type(), l.Features) {
		return false
	}
	for side := range 2 {
		product := l.Covered(inst.Operand(side), ir.OpFMul)
		if product == nil || !product.Flags().Has(ir.FlagContract) {
			continue
		}
		x, y, z := l.termOf(product.Operand(0)), l.termOf(product.Operand(1)), l.termOf(inst.Operand(1-side))
		if op == ir.OpFSub && side == 0 {
			z.negated ^= 1
		} else if op == ir.OpFSub {
			x.negated ^= 1
		}
		l.multiplyAdd(x, y, z)
		return true
	}
	return false
}
