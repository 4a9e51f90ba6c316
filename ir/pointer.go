package ir

import "iter"

// IsInterposable reports whether the linker or loader may put a definition that behaves differently in the global's place.
func (g *Global) IsInterposable() bool {
	switch g.Linkage {
	case LinkageLinkOnce, LinkageWeak, LinkageCommon, LinkageExternWeak:
		return true
	}
	if g.module == nil || g.IsDSOLocal() {
		return false
	}
	semantic, _ := g.module.Flag("SemanticInterposition").IntValue()
	return semantic != 0
}

// IsDiscardable reports whether a definition with this linkage may be left out when nothing in its module uses it.
func (l Linkage) IsDiscardable() bool {
	return l.IsLocal() || l == LinkageLinkOnce || l == LinkageLinkOnceODR || l == LinkageAvailableExternally
}

// Globals iterates over the globals that a constant refers to, or over v alone if it is a global. One may come more than once.
func (v *Value) Globals() iter.Seq[*Global] {
	return func(yield func(*Global) bool) { v.eachGlobal(nil, 0, yield) }
}

func (v *Value) eachGlobal(seen map[*Value]bool, depth int, yield func(*Global) bool) bool {
	if v == nil || v.state&hasUseList == 0 || seen[v] {
		return true
	}
	if g := v.AsGlobal(); g != nil {
		return yield(g)
	}
	if seen != nil {
		seen[v] = true
	} else if depth > 1 { // deep constants that share operands would take exponential time
		seen = map[*Value]bool{}
	}
	for _, operand := range v.AsUser().Operands() {
		if !operand.eachGlobal(seen, depth+1, yield) {
			return false
		}
	}
	return true
}

// operator is what an instruction and a constant expression have in common.
type operator struct {
	*User
	flags  Flags
	source *Type
}

func (v *Value) asOperator() (operator, bool) {
	if inst := v.AsInstruction(); inst != nil {
		return operator{&inst.User, inst.flags, inst.aux}, true
	}
	if c := v.AsConstant(); v.kind == KindExpr {
		return operator{&c.User, c.detail.flags, c.detail.source}, true
	}
	return operator{}, false
}

// constantOffset returns the bytes that a getelementptr adds, if its indices are all constant.
func (gep operator) constantOffset(layout *DataLayout) (offset int64, ok bool) {
	t := gep.source
	for i := 1; i < len(gep.ops); i++ {
		index, ok := gep.Operand(i).IntValue()
		switch {
		case !ok || t.kind == TypeScalableVector:
			return 0, false
		case i == 1:
			offset = index * layout.AllocSize(t)
		default:
			offset += layout.FieldOffset(t, int(index))
			t = t.Member(int(index))
		}
	}
	return int64(signExtend(uint64(offset), int32(layout.IndexBits(gep.typ.AddrSpace())))), true
}

func (gep operator) allIndices(test func(*Value) bool) bool {
	for i := 1; i < len(gep.ops); i++ {
		if !test(gep.Operand(i)) {
			return false
		}
	}
	return true
}

// stripRule says what a walk from a pointer to its base may pass.
type stripRule struct {
	gep                  func(operator) bool
	aliases, otherSpaces bool
}

func (v *Value) strip(rule stripRule) *Value {
	// Unreachable code and invalid aliases can form a cycle. Brent's method finds one.
	var mark *Value
	for steps := 1; v != mark && v.typ.IsPointer(); steps++ {
		if steps&(steps-1) == 0 {
			mark = v
		}
		base := v.stripOne(rule)
		if base == nil {
			break
		}
		v = base
	}
	return v
}

func (v *Value) stripOne(rule stripRule) *Value {
	if alias := v.AsAlias(); alias != nil && rule.aliases && !alias.IsInterposable() {
		return alias.Aliasee()
	}
	o, ok := v.asOperator()
	if !ok {
		return nil
	}
	if call := v.AsInstruction(); call != nil && call.IsCall() {
		for i := range call.NumArgs() {
			if _, returned := call.ParamAttr(i, AttrReturned); returned {
				return call.Arg(i)
			}
		}
	}
	if o.op == OpGetElementPtr && rule.gep(o) || o.op == OpAddrSpaceCast && rule.otherSpaces ||
		o.op == OpBitCast && o.operandType(0).IsPointer() {
		return o.Operand(0)
	}
	return nil
}

func addsNothing(gep operator) bool { return gep.allIndices((*Value).IsZero) }

// StripPointerCasts looks through bitcasts, addrspacecasts, getelementptrs whose indices are all zero,
// and calls that return an argument.
func (v *Value) StripPointerCasts() *Value {
	return v.strip(stripRule{gep: addsNothing, otherSpaces: true})
}

// StripPointerCastsAndAliases is [Value.StripPointerCasts], and looks through aliases that cannot be interposed too.
func (v *Value) StripPointerCastsAndAliases() *Value {
	return v.strip(stripRule{gep: addsNothing, otherSpaces: true, aliases: true})
}

// StripPointerCastsSameRepresentation is [Value.StripPointerCasts] within one address space.
func (v *Value) StripPointerCastsSameRepresentation() *Value {
	return v.strip(stripRule{gep: addsNothing})
}

// StripInBoundsOffsets looks through pointer casts and inbounds getelementptrs.
func (v *Value) StripInBoundsOffsets() *Value {
	return v.strip(stripRule{otherSpaces: true, gep: func(gep operator) bool { return gep.flags.Has(FlagInBounds) }})
}

// StripInBoundsConstantOffsets looks through pointer casts and inbounds getelementptrs whose indices are constant.
func (v *Value) StripInBoundsConstantOffsets() *Value {
	return v.strip(stripRule{otherSpaces: true, gep: func(gep operator) bool {
		return gep.flags.Has(FlagInBounds) && gep.allIndices(func(index *Value) bool { return index.kind == KindInt })
	}})
}

// UnderlyingObject looks through pointer casts, aliases and every getelementptr, to what the pointer is based on.
func (v *Value) UnderlyingObject() *Value {
	return v.strip(stripRule{gep: func(operator) bool { return true }, otherSpaces: true, aliases: true})
}

// StripAndAccumulateConstantOffsets returns a base in the same address space, and the bytes by which v
// lies past it. It looks through casts, aliases, and getelementptrs whose indices are constant.
func (v *Value) StripAndAccumulateConstantOffsets(layout *DataLayout, allowNonInBounds bool) (base *Value, offset int64) {
	base = v.strip(stripRule{aliases: true, gep: func(gep operator) bool {
		step, ok := gep.constantOffset(layout)
		if ok = ok && (allowNonInBounds || gep.flags.Has(FlagInBounds)); ok {
			offset += step
		}
		return ok
	}})
	return base, int64(signExtend(uint64(offset), int32(layout.IndexBits(v.typ.AddrSpace()))))
}

// promised returns what an argument's or result's attribute, or a load's metadata of the same name, says of v.
func (v *Value) promised(kind AttrKind) uint64 {
	switch inst := v.AsInstruction(); {
	case v.kind == KindArgument:
		return v.AsArgument().Attributes().Int(kind)
	case inst == nil:
		return 0
	case inst.IsCall():
		return max(inst.attrs.Return().Int(kind), inst.calleeAttributes().Return().Int(kind))
	default:
		n, _ := inst.Metadata(kind.String()).Operand(0).IntValue()
		return uint64(n)
	}
}

// PointerAlignment returns a power of two that the pointer is known to be a multiple of.
func (v *Value) PointerAlignment(layout *DataLayout) int {
	const largest = 1 << 32
	base, offset := v.StripAndAccumulateConstantOffsets(layout, true)
	align := int64(base.promised(AttrAlign))
	if g := base.AsVariable(); g != nil {
		if align = int64(g.Align); align == 0 && g.ValueType.IsSized() {
			align = int64(layout.Align(g.ValueType))
		}
	} else if o, ok := base.asOperator(); ok && o.op == OpAlloca {
		align = int64(base.AsInstruction().Align())
	} else if ok && o.op == OpIntToPtr && o.Operand(0).kind == KindInt {
		align, offset = largest, offset+int64(o.Operand(0).AsConstant().Word(0))
	} else if base.kind == KindNull {
		align = largest
	}
	known := max(align, 1) | offset
	return int(known & -known)
}

// AllocationSize returns the bytes that an alloca reserves, if that is constant.
func (inst *Instruction) AllocationSize(layout *DataLayout) (int64, bool) {
	count, ok := inst.Operand(0).UintValue()
	size := layout.AllocSize(inst.aux)
	if !ok || inst.aux.kind == TypeScalableVector || size > 0 && count > uint64(MaxTypeSize/size) {
		return 0, false
	}
	return size * int64(count), true
}

// DereferenceableBytes returns how many bytes at the pointer are known to be readable where it is defined,
// and whether that holds only if it is not null.
func (v *Value) DereferenceableBytes(layout *DataLayout) (bytes int64, canBeNull bool) {
	base, offset := v.StripAndAccumulateConstantOffsets(layout, false)
	bytes = int64(base.promised(AttrDereferenceable))
	if g := base.AsVariable(); g != nil && g.ValueType.IsSized() {
		bytes, canBeNull = layout.StoreSize(g.ValueType), g.Linkage == LinkageExternWeak
	} else if inst := base.AsInstruction(); inst != nil && inst.op == OpAlloca {
		bytes, _ = inst.AllocationSize(layout)
	} else if t := base.pointeeInMemory(); t != nil {
		bytes = max(bytes, layout.StoreSize(t))
	} else if bytes == 0 {
		bytes, canBeNull = int64(base.promised(AttrDereferenceableOrNull)), true
	}
	if offset < 0 || offset >= bytes || offset > 0 && canBeNull {
		return 0, true
	}
	return bytes - offset, canBeNull
}

// pointeeInMemory returns the type of what the caller keeps in memory for an argument, or nil.
func (v *Value) pointeeInMemory() *Type {
	if arg := v.AsArgument(); arg != nil {
		for _, a := range arg.Attributes().All() {
			if a.Kind.TakesType() && a.Kind != AttrElementType && a.Type.IsSized() {
				return a.Type
			}
		}
	}
	return nil
}

// CanBeFreed reports whether what the pointer points to might be freed while its function runs.
func (v *Value) CanBeFreed() bool {
	if arg := v.AsArgument(); arg != nil {
		attrs := arg.body.function.Attributes
		return v.pointeeInMemory() == nil && (!attrs.Has(AttrNoFree) || !attrs.Has(AttrNoSync))
	}
	return !v.IsConstant()
}

// IsSwiftError reports whether v is an argument or alloca that is marked swifterror.
func (v *Value) IsSwiftError() bool {
	if arg := v.AsArgument(); arg != nil {
		return arg.Attributes().Has(AttrSwiftError)
	}
	return v.kind == KindInstruction && v.AsInstruction().flags.Has(FlagSwiftError)
}
