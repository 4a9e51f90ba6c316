package analysis

import (
	"github.com/lathe-ir/lathe/internal/support/table"
	"github.com/lathe-ir/lathe/ir"
)

// These stand for the size of an access whose extent is not known.
const (
	// Onward is any number of bytes from the pointer on.
	Onward int64 = 1 << 60
	// Anywhere is any bytes of the pointer's object, before it too.
	Anywhere int64 = -1
)

// Location is the bytes that an access touches.
type Location struct {
	// Root is the pointer with its constant Offset taken off.
	Root         *ir.Value
	Offset, Size int64
	// Object is what the pointer is based on.
	Object *ir.Value
	// Access is the instruction whose metadata describes the location, or nil.
	Access *ir.Instruction
	kind   objectKind
	// tag is looked up when it is first needed.
	tag *typeTag
}

// Whole returns the location widened to all of its object. Compare these when the two accesses may be in
// different iterations of a loop, where one value may stand for two addresses.
func (l Location) Whole() Location {
	l.Size = Anywhere
	return l
}

// IsStale reports whether a rewrite has erased part of the address since the location was made.
func (l *Location) IsStale() bool { return IsErased(l.Root) || IsErased(l.Object) }

// IsLocal reports whether the location is in an alloca.
func (l *Location) IsLocal() bool { return l.kind == local }

// IsArgument reports whether it is reached through the function's arguments and nothing else.
func (l *Location) IsArgument() bool { return l.kind == argument || l.kind == restricted }

// IsIdentified reports whether it is in an object that overlaps no other such object.
func (l *Location) IsIdentified() bool { return l.kind >= global }

// Covers reports whether l is sure to hold every byte of inner.
func (l *Location) Covers(inner *Location) bool {
	return l.Root == inner.Root && l.Size != Onward && inner.Size >= 0 && l.Size >= inner.Size &&
		uint64(inner.Offset-l.Offset) <= uint64(l.Size-inner.Size)
}

// Aliases answers whether accesses in one body may overlap. It takes each value to be the same at both.
// Its caches stay right while rewrites replace values by equal ones. After any other change, call Forget.
type Aliases struct {
	Effects
	// ReturnsTwice says that the body calls setjmp or its like, so any call may see or change any variable.
	ReturnsTwice bool
	// Spans, if set, says whether an instruction may run between the two accesses that are compared. Alias
	// scopes that it declares then do not relate them. Set it for questions that go round a loop.
	Spans func(declaration *ir.Instruction) bool

	body    *ir.Body
	objects table.Sparse[objectEntry] // by ID
	pending []*ir.Value
	types   typeSystem
	scopes  scopeTable
}

// Begin names the body that questions are about.
func (a *Aliases) Begin(body *ir.Body) {
	a.Effects.Begin(body.Function(), body.Layout())
	a.types.begin(body.Module())
	a.body, a.ReturnsTwice, a.Spans = body, false, nil
	a.Forget()
}

// Forget empties the caches.
func (a *Aliases) Forget() {
	a.ForgetObjects()
	a.scopes.known = false
}

// ForgetObjects is enough after a change that copies no declaration of a scope.
func (a *Aliases) ForgetObjects() { a.objects.Reset() }

// Bytes returns the location of size bytes at a pointer.
func (a *Aliases) Bytes(pointer *ir.Value, size int64) Location {
	l := Location{Size: size}
	l.Root, l.Offset = StripOffsets(a.Layout, pointer)
	l.Object, l.kind = a.objectOf(l.Root)
	return l
}

// Locate returns the location of a load, store, atomicrmw or cmpxchg.
func (a *Aliases) Locate(inst *ir.Instruction) (l Location) {
	a.LocateIn(&l, inst)
	return l
}

// LocateIn is Locate in place, which is quicker.
func (a *Aliases) LocateIn(l *Location, inst *ir.Instruction) {
	t := AccessedType(inst)
	if inst.Opcode() == ir.OpCmpXchg {
		t = inst.Operand(1).Type()
	}
	size := a.Layout.StoreSize(t)
	if t.Kind() == ir.TypeScalableVector {
		size = Onward
	}
	l.Size, l.Access, l.tag = size, inst, nil
	l.Root, l.Offset = StripOffsets(a.Layout, inst.Pointer())
	l.Object, l.kind = a.objectOf(l.Root)
}

// IsBlockOperation reports whether inst is a memcpy, memmove or memset that is not volatile. The forms that must be
// inline do not count, since what replaced one might become a call.
func IsBlockOperation(inst *ir.Instruction) bool {
	id := inst.Intrinsic()
	return (id == ir.IntrinsicMemcpy || id == ir.IntrinsicMemmove || id == ir.IntrinsicMemset) && inst.Opcode() == ir.OpCall && inst.Arg(3).IsZero()
}

// IsCopy reports whether inst is a memcpy or memmove that is not volatile.
func IsCopy(inst *ir.Instruction) bool {
	return IsBlockOperation(inst) && inst.Intrinsic() <= ir.IntrinsicMemmove
}

// BlockSize returns the length of a memcpy, memmove or memset, or Onward.
func BlockSize(call *ir.Instruction) int64 {
	if size, ok := call.Arg(2).UintValue(); ok && size < uint64(Onward) {
		return int64(size)
	}
	return Onward
}

// Argument returns the location that a call may reach through argument i.
func (a *Aliases) Argument(call *ir.Instruction, i int) Location {
	size := Anywhere
	if IsBlockOperation(call) {
		size = BlockSize(call)
	}
	return a.Bytes(call.Arg(i), size)
}

// MayOverlap reports whether two locations may share a byte.
func (a *Aliases) MayOverlap(x, y *Location) bool {
	if x.Root == y.Root && x.Size >= 0 && y.Size >= 0 {
		return overlapsAt(x.Offset-y.Offset, x.Size, y.Size)
	}
	if x.Object != y.Object && (a.excludes(x, y) || a.excludes(y, x)) {
		return false
	}
	if x.Object == y.Object && x.Size >= 0 && y.Size >= 0 {
		switch a.compareIndices(x, y) {
		case Never:
			return false
		case Always: // type punning that is plain to see is honoured
			return true
		}
	}
	if x.Access == nil || y.Access == nil {
		return true
	}
	return a.types.mayAlias(a.types.tagOf(x), a.types.tagOf(y)) && !a.scopesSeparate(x.Access, y.Access)
}

// overlapsAt reports whether xSize bytes at a distance past y's start meet y's ySize bytes.
func overlapsAt(distance, xSize, ySize int64) bool { return distance < ySize && distance > -xSize }

// excludes reports whether x's object is one that y, which has another, cannot reach.
func (a *Aliases) excludes(x, y *Location) bool {
	switch {
	case x.kind < global:
		return false
	case y.kind >= global || y.kind == argument && x.kind >= restricted:
		return true
	case y.kind != anyObject && (a.isPrivate(x.Object, x.kind) || a.variableTraits(x)&Unescaped != 0):
		return true
	}
	size, known := a.ObjectSize(x.Object)
	return known && y.Size > size && y.Size != Onward
}

// ObjectSize returns the size of an alloca, or of a variable that the module defines for good.
func (e *Effects) ObjectSize(object *ir.Value) (int64, bool) {
	if inst := object.AsInstruction(); inst != nil && inst.Opcode() == ir.OpAlloca {
		return inst.AllocationSize(e.Layout)
	} else if v := object.AsVariable(); v != nil && !v.IsDeclaration() && !v.IsInterposable() && v.Section == "" {
		return e.Layout.AllocSize(v.ValueType), true
	}
	return 0, false
}

func (a *Aliases) variableTraits(l *Location) VariableTraits {
	if l.kind != global || a.Program == nil {
		return 0
	}
	return a.Program.Variable(l.Object.AsVariable())
}

// compareIndices says whether two places in one object overlap, as in a[i] and a[i+1].
func (a *Aliases) compareIndices(x, y *Location) Truth {
	first, second := Decompose(a.Layout, x.Root), Decompose(a.Layout, y.Root)
	difference, ok := first.Minus(&second)
	if !ok {
		return Maybe
	}
	difference.Offset += x.Offset - y.Offset
	if len(difference.Terms()) == 0 {
		return Certainly(overlapsAt(difference.Offset, x.Size, y.Size))
	}
	var strides int64
	for _, t := range difference.Terms() {
		strides |= t.Stride
	}
	// Whatever the indices, the distance keeps its remainder by the power of two that divides every stride.
	if period := strides & -strides; period > 0 {
		if remainder := difference.Offset & (period - 1); remainder >= y.Size && period-remainder >= x.Size {
			return Never
		}
	}
	if span := difference.span(); span.Min >= y.Size || span.Max <= -x.Size {
		return Never
	}
	return Maybe
}

// IsConstant reports whether nothing writes to the location while the function runs.
func (a *Aliases) IsConstant(l *Location) bool {
	switch l.kind {
	case global:
		return l.Object.AsVariable().Immutable || a.variableTraits(l)&NeverWritten != 0
	case restricted:
		attributes := l.Object.AsArgument().Attributes()
		return attributes.Has(ir.AttrReadOnly) && attributes.Has(ir.AttrNoAlias)
	}
	return l.Access != nil && l.Access.Opcode() == ir.OpLoad && l.Access.HasAttachment(ir.AttachInvariantLoad)
}

// IsPrivate reports whether the location is hidden from other functions and threads, unless they are passed its address.
func (a *Aliases) IsPrivate(l *Location) bool { return a.isPrivate(l.Object, l.kind) }

// DiesOnReturn reports whether nothing can read the location once the function has ended.
func (a *Aliases) DiesOnReturn(l *Location) bool {
	return l.kind == local || l.kind == allocated && a.IsPrivate(l) && !a.entry(l.Object).returned
}

// Touches returns what inst may do to a location. An access that orders others counts as reading and writing all
// that another thread can reach.
func (a *Aliases) Touches(inst *ir.Instruction, l *Location) ir.Access {
	switch inst.Opcode() {
	case ir.OpLoad, ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		var own Location
		a.LocateIn(&own, inst)
		return a.AccessTouches(&own, l)
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		s := a.Call(inst)
		return a.CallTouches(inst, &s, l)
	case ir.OpFence:
		if l.kind == local && a.IsPrivate(l) {
			return ir.AccessNone
		}
	}
	return a.Access(inst)
}

// AccessTouches is Touches for the access that Locate gave the location own.
func (a *Aliases) AccessTouches(own, l *Location) ir.Access {
	inst := own.Access
	switch {
	case inst.Ordering() > ir.Unordered && (l.kind != local || !a.IsPrivate(l)):
		return ir.AccessReadWrite
	case !a.MayOverlap(own, l):
		return ir.AccessNone
	case inst.IsVolatile() || inst.Ordering() > ir.Unordered:
		return ir.AccessReadWrite
	case inst.Opcode() == ir.OpLoad:
		return ir.AccessRead
	}
	return ir.AccessWrite
}

// CallTouches is Touches for a call with that summary.
func (a *Aliases) CallTouches(call *ir.Instruction, s *Summary, l *Location) (access ir.Access) {
	// Other threads of a GPU write through their own copies of a noalias argument, and a barrier shows their work.
	shared := s.Traits.Has(Convergent) && l.kind != local && s.Memory != 0
	if s.Traits.Has(ReturnsTwice) || shared || call.Intrinsic() == ir.IntrinsicStackRestore && l.kind != global {
		return ir.AccessReadWrite
	}
	if other, errno := s.Memory.At(ir.MemoryOther), s.Memory.At(ir.MemoryErrno); other|errno != ir.AccessNone && !a.IsPrivate(l) {
		if access = other; a.mayBeErrno(l) {
			access |= errno
		}
	}
	if s.Memory.At(ir.MemoryArg)&^access != 0 {
		for i := range call.NumArgs() {
			through, t := s.Through(i), call.Arg(i).Type()
			if through&^access == 0 || !t.Scalar().IsPointer() {
				continue
			} else if t.IsVector() {
				access |= through
			} else if own := a.Argument(call, i); a.MayOverlap(&own, l) {
				access |= through
			}
		}
	}
	if access != ir.AccessNone && a.IsConstant(l) {
		access &^= ir.AccessWrite
	}
	return access
}

func (a *Aliases) mayBeErrno(l *Location) bool {
	const errnoSize = 4
	return (l.kind < global || l.kind == global && l.Object.AsGlobal().IsDeclaration()) && (l.Size <= errnoSize || l.Size == Onward || l.Access == nil) &&
		(l.Access == nil || !AccessedType(l.Access).IsFloat())
}
