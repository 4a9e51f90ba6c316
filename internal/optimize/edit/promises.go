package edit

import (
	"slices"

	"github.com/lathe-ir/lathe/ir"
)

// valuePromises are the kinds of metadata that say something of a result, and accessPromises of the memory.
var (
	valuePromises = [...]ir.AttachmentKind{
		ir.AttachRange, ir.AttachNonNull, ir.AttachNoUndef, ir.AttachAlign, ir.AttachDereferenceable, ir.AttachDereferenceableOrNull,
	}
	accessPromises = [...]ir.AttachmentKind{
		ir.AttachTBAA, ir.AttachTBAAStruct, ir.AttachAliasScope, ir.AttachNoAlias, ir.AttachInvariantLoad, ir.AttachInvariantGroup, ir.AttachAccessGroup, ir.AttachNonTemporal,
	}
)

// DropPromises removes the metadata and attributes that held only where an instruction stood, so that it can be speculated.
// It keeps !tbaa: a load that breaks that rule merely gives a value that nobody uses. So no other load may take
// that value while the tag stays, unless it has the same one.
func DropPromises(inst *ir.Instruction) {
	if op := inst.Opcode(); op == ir.OpCall {
		inst.SetAttributes(ir.NewAttributeList(inst.Attributes().Fn(), nil))
	} else if op != ir.OpLoad {
		return
	}
	DropValuePromises(inst)
	for _, kind := range [...]ir.AttachmentKind{ir.AttachInvariantLoad, ir.AttachAliasScope, ir.AttachNoAlias} {
		inst.SetAttachment(kind, ir.MetadataRef{})
	}
}

// ShareTypeTag removes the !tbaa of a load that will supply another's bytes, unless that has the same.
func ShareTypeTag(kept, other *ir.Instruction) {
	if kept.AttachmentRef(ir.AttachTBAA) != other.AttachmentRef(ir.AttachTBAA) {
		kept.SetAttachment(ir.AttachTBAA, ir.MetadataRef{})
	}
}

// DropValuePromises removes the metadata that says what a load or call gives.
func DropValuePromises(inst *ir.Instruction) {
	for _, kind := range valuePromises {
		inst.SetAttachment(kind, ir.MetadataRef{})
	}
}

// MayGivePoison reports whether a load gives poison, rather than being undefined, if what it reads breaks one of its promises.
func MayGivePoison(load *ir.Instruction) bool {
	return !load.HasAttachment(ir.AttachNoUndef) && slices.ContainsFunc(valuePromises[:], load.HasAttachment)
}

// CopyAccessPromises gives a new load or store what is known of the memory that another, of the same bytes, accesses.
func CopyAccessPromises(to, from *ir.Instruction) {
	for _, kind := range accessPromises {
		to.SetAttachment(kind, from.AttachmentRef(kind))
	}
}

// Merge weakens kept so that it can stand for other too, which does the same. It reports whether kept's result
// may now be a value where it was poison.
func Merge(kept, other *ir.Instruction) (weakened bool) {
	flags, otherFlags := kept.Flags(), other.Flags()
	if flags&^otherFlags != 0 {
		both := flags & otherFlags
		if (flags|otherFlags)&ir.FlagNUSW != 0 && flags&(ir.FlagInBounds|ir.FlagNUSW) != 0 && otherFlags&(ir.FlagInBounds|ir.FlagNUSW) != 0 {
			both |= ir.FlagNUSW
		}
		kept.SetFlags(both)
		weakened = true
	}
	if op := kept.Opcode(); op != ir.OpLoad && op != ir.OpStore && op != ir.OpCall {
		return weakened
	}
	if kept.Attributes().Return() != other.Attributes().Return() && kept.Attributes().Return() != nil {
		kept.SetAttributes(kept.Attributes().WithReturn(withoutFacts(kept.Attributes().Return())))
		weakened = true
	}
	kept.KeepAttachments(func(kind ir.AttachmentKind) bool {
		same := kind == ir.AttachDebug || kept.AttachmentRef(kind) == other.AttachmentRef(kind)
		weakened = weakened || !same && (kind == ir.AttachRange || kind == ir.AttachNonNull)
		return same
	})
	return weakened
}

// withoutFacts leaves the attributes of a parameter or result that decide how it is passed.
func withoutFacts(set *ir.AttributeSet) *ir.AttributeSet {
	for _, kind := range [...]ir.AttrKind{
		ir.AttrNoUndef, ir.AttrNonNull, ir.AttrRange, ir.AttrNoFPClass, ir.AttrDereferenceable, ir.AttrDereferenceableOrNull, ir.AttrAlign,
	} {
		set = set.Without(kind)
	}
	return set
}

// MergeLocations gives an instruction that now stands for two the debug location that is true of both.
func MergeLocations(kept, other *ir.Instruction) {
	// A call that may be inlined must have some location.
	if kept.DebugLocRef() != other.DebugLocRef() && !kept.IsCall() {
		kept.SetAttachment(ir.AttachDebug, ir.MetadataRef{})
	}
}
