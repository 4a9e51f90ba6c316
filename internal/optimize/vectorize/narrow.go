package vectorize

import (
	"math/bits"
	"slices"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/analysis/evolution"
	"github.com/lathe-ir/lathe/ir"
)

// bitsOf returns the width of a lane.
func bitsOf(t *ir.Type) int {
	if t.IsPointer() {
		return 64
	}
	return t.Bits()
}

// laneWidth returns the least width of a lane that has so many bits.
func laneWidth(n int) int { return max(8, 1<<bits.Len(uint(n-1))) }

// narrow finds what the vector code needs, and the least width in which each integer can be computed. It works back from
// the stores: the low bits of a sum or a product need only the low bits of the operands, and other operations are narrowed
// where their operands are known to be small. No operand is narrower than its user.
func (v *Loops) narrow() {
	for _, c := range v.carried {
		v.demandAll(c.result)
	}
	for _, block := range v.l.Blocks {
		if v.forks(block) {
			v.demandAll(block.Last().Condition())
		}
	}
	for i := range slices.Backward(v.nodes) {
		n := &v.nodes[i]
		if x := n.access; x != nil {
			if x.stores {
				v.demandAll(n.inst.Operand(0))
			}
			if x.pattern == scattered && !x.isAffine {
				v.demandAll(n.inst.Pointer())
			}
		}
		if n.width = bitsOf(n.inst.Type()); n.demand == 0 {
			continue
		}
		n.laneWise = v.onlyAddresses(n)
		if n.role == induction && n.inst.Type().IsInt() {
			n.width = min(n.width, laneWidth(n.demand))
		} else if n.role == widened {
			v.narrowOperation(n)
		}
	}
}

func (v *Loops) demandAll(x *ir.Value) { v.demand(x, bitsOf(x.Type())) }

func (v *Loops) demand(x *ir.Value, bits int) {
	if n := v.nodeOf(x); n != nil {
		n.demand = max(n.demand, min(bits, bitsOf(x.Type())))
	}
}

// onlyAddresses reports whether a value is only on the way to the addresses of lanes that are accessed one by one.
func (v *Loops) onlyAddresses(n *node) bool {
	if op := n.inst.Opcode(); n.escapes || op != ir.OpGetElementPtr && !op.IsCast() && (op != ir.OpLoad || n.access.conditional || n.access.pattern == interleaved) {
		return false
	}
	for use := n.inst.FirstUse(); use != nil; use = use.Next() {
		user := v.nodeOf(use.User().AsValue())
		if user == nil || !user.laneWise && (user.access == nil || user.access.conditional || user.access.stores && use.Index() == 0) {
			return false
		}
	}
	return true
}

// narrowOperation sets the width in which a node works, and asks for as much of its operands.
func (v *Loops) narrowOperation(n *node) {
	inst, op, id := n.inst, n.inst.Opcode(), n.inst.Intrinsic()
	least, needed := laneWidth(n.demand), 64
	count, shifts := uint64(0), op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr
	if shifts {
		known := analysis.Known(inst.Operand(1))
		count = min(known.UMax, 64)
	}
	switch {
	case op == ir.OpICmp && inst.Operand(0).Type().IsInt():
		n.width = v.leastWidth(inst, 2, 8, inst.Predicate().IsSigned())
		if inst.Predicate().IsEquality() {
			n.width = min(n.width, v.leastWidth(inst, 2, 8, true))
		}
		needed = n.width
	case op == ir.OpSIToFP || op == ir.OpUIToFP:
		// Few targets convert 64-bit or unsigned integers.
		if x := inst.Operand(0); x.Type() == ir.I64 && v.fits(x, 32, true) && (op == ir.OpSIToFP || v.fits(x, 32, false)) {
			needed = 32
		}
		n.width = min(needed, source(inst).Bits())
	case !inst.Type().IsInt() || inst.Type() == ir.I1 || n.chain != nil:
	case op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor || op == ir.OpSelect || op == ir.OpPhi ||
		op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpSExt:
		n.width, needed = min(n.width, least), n.demand
	case shifts:
		least = max(least, laneWidth(int(count)+1))
		if op == ir.OpShl {
			n.width = min(n.width, least)
		} else {
			n.width = min(v.leastWidth(inst, 1, least, op == ir.OpAShr), max(least, laneWidth(n.demand+int(count))))
		}
		needed = n.width
	case op == ir.OpUDiv || op == ir.OpURem || id == ir.IntrinsicUMin || id == ir.IntrinsicUMax:
		n.width = v.leastWidth(inst, 2, least, false)
		needed = n.width
	case id == ir.IntrinsicSMin || id == ir.IntrinsicSMax:
		n.width = v.leastWidth(inst, 2, least, true)
		needed = n.width
	case id == ir.IntrinsicAbs:
		n.width = v.leastWidth(inst, 1, least, true)
		needed = n.width
	}
	for _, x := range inst.Operands() {
		v.demand(x, needed)
	}
}

func source(cast *ir.Instruction) *ir.Type { return cast.Operand(0).Type() }

// leastWidth returns the first width, from least on, that holds the first count operands of inst.
func (v *Loops) leastWidth(inst *ir.Instruction, count, least int, signed bool) int {
	whole := source(inst).Bits()
	for i := range count {
		for least < whole && !v.fits(inst.Operand(i), least, signed) {
			least *= 2
		}
	}
	return min(least, whole)
}

func (v *Loops) fits(x *ir.Value, width int, signed bool) bool {
	known, reading := analysis.Known(x), evolution.Unsigned
	if signed {
		reading = evolution.Signed
	}
	if signed && known.FitsSigned(width) || !signed && known.FitsUnsigned(width) {
		return true
	}
	if n := v.nodeOf(x); n != nil && n.isAffine {
		exact, ok := v.a.Of(x, reading)
		return ok && v.a.Fits(exact, width, reading)
	}
	return false
}
