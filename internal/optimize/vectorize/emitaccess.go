package vectorize

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// addressOf returns the address that an affine access has in the first lane, plus some bytes.
func (v *Loops) addressOf(x *access, bytes int64) *ir.Value {
	return v.f.B.PtrAdd(v.firstLane(x.family.node, x.family.address, ir.Ptr), x.offset()-x.family.offset()+bytes)
}

func (v *Loops) emitAccess(x *access) {
	var on *ir.Value
	if x.conditional {
		on = v.maskOf(x.inst.Block())
	} else {
		on = v.active
	}
	b, t := &v.f.B, analysis.AccessedType(x.inst)
	switch {
	case x.pattern == uniform && !x.conditional && !x.stores:
		v.emitUniformLoad(x)
	case x.pattern == uniform && on == nil:
		v.store(x, v.lane(x.inst.Operand(0), v.lanes-1), v.addressOf(x, 0), nil)
	case x.pattern == interleaved:
		v.emitGroup(x.lowest, on)
	case x.pattern == consecutive && (!x.laneWise || v.gathers || v.masked):
		address := v.addressOf(x, min(x.step, 0)*int64(v.lanes-1))
		if on = v.ordered(x, on); x.stores {
			v.store(x, v.ordered(x, v.vector(x.inst.Operand(0))), address, on)
		} else {
			x.vector = v.ordered(x, v.load(x, v.vectorType(t), address, on))
		}
	case on != nil || v.gathers && !x.stores:
		var addresses *ir.Value
		if x.isAffine {
			addresses = b.PtrAdd(v.widenAffine(x.family.node, x.family.address, 64), x.offset()-x.family.offset())
		} else {
			addresses = v.vector(x.inst.Pointer())
		}
		if on == nil {
			on = b.Int(v.vectorType(ir.I1), -1)
		}
		if x.stores {
			v.store(x, v.vector(x.inst.Operand(0)), addresses, on)
		} else {
			x.vector = v.load(x, v.vectorType(t), addresses, on)
		}
	default:
		v.emitLaneByLane(x)
	}
}

// emitUniformLoad makes, before the loop, a load that every iteration makes from one address. No store of the loop touches it,
// or the dependences and their checks would have ruled the loop out. A parallel loop has no checks, and keeps the load.
func (v *Loops) emitUniformLoad(x *access) {
	load := func(address *ir.Value) { x.vector = v.f.B.Splat(v.lanes, v.load(x, x.inst.Type(), address, nil)) }
	if v.hints.Parallel != nil {
		load(v.addressOf(x, 0))
		return
	}
	v.inSetup(func() { load(v.passes.Expander().Start(x.address, ir.Ptr)) })
}

func (v *Loops) emitLaneByLane(x *access) {
	x.scalars = v.newScalars()
	for i := range v.lanes {
		var address *ir.Value
		if x.isAffine {
			address = v.passes.Expander().Advance(v.addressOf(x, 0), x.address.Step, v.f.B.Int(ir.I64, int64(i)))
		} else {
			address = v.lane(x.inst.Pointer(), i)
		}
		if x.stores {
			v.store(x, v.lane(x.inst.Operand(0), i), address, nil)
		} else {
			x.scalars[i] = v.load(x, x.inst.Type(), address, nil)
		}
	}
}

// ordered reverses the lanes of a vector, which may be nil, if an access goes down through memory.
func (v *Loops) ordered(x *access, vector *ir.Value) *ir.Value {
	if x.step > 0 || vector == nil {
		return vector
	}
	return v.f.B.ShuffleVector(vector, ir.Poison(vector.Type()), v.stride(v.lanes-1, -1, v.lanes))
}

func (v *Loops) load(x *access, t *ir.Type, address, on *ir.Value) *ir.Value {
	if on == nil {
		return v.describe(x, v.f.B.AlignedLoad(t, address, alignOf(x)).AsInstruction())
	}
	id := ir.IntrinsicMaskedLoad
	if address.Type().IsVector() {
		id = ir.IntrinsicMaskedGather
	}
	return alignArgument(v.f.Intrinsic(id, []*ir.Type{t, address.Type()}, t, address, on, ir.Poison(t)), 0, alignOf(x))
}

func (v *Loops) store(x *access, value, address, on *ir.Value) {
	if on == nil {
		v.describe(x, v.f.B.AlignedStore(value, address, alignOf(x)))
		return
	}
	id := ir.IntrinsicMaskedStore
	if address.Type().IsVector() {
		id = ir.IntrinsicMaskedScatter
	}
	alignArgument(v.f.Intrinsic(id, []*ir.Type{value.Type(), address.Type()}, ir.Void, value, address, on), 1, alignOf(x))
}

// alignOf returns an alignment that the address has in every iteration, whether or not that one makes the access.
func alignOf(x *access) int { return min(x.inst.Align(), int(x.size)) }

func (v *Loops) describe(x *access, inst *ir.Instruction) *ir.Value {
	if x.pattern != interleaved {
		inst.SetAttachment(ir.AttachTBAA, x.inst.AttachmentRef(ir.AttachTBAA))
	}
	return inst.AsValue()
}

func alignArgument(call *ir.Value, i, align int) *ir.Value {
	var params [2]*ir.AttributeSet
	params[i] = ir.NewAttributeSet(ir.Attribute{Kind: ir.AttrAlign, Int: uint64(align)})
	call.AsInstruction().SetAttributes(ir.NewAttributeList(nil, nil, params[:i+1]...))
	return call
}
