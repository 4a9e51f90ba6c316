package ir

// An AttachmentKind is the number of a kind of metadata attachment, such as !tbaa. The numbers are those of
// LLVM's bitcode. Finding an attachment by its number compares no strings.
type AttachmentKind uint8

// attachmentKinds is a set.
type attachmentKinds uint64

func (s attachmentKinds) has(kind AttachmentKind) bool { return s>>(kind&63)&1 != 0 }

// The kinds that LLVM knows. Any other name is [AttachOther].
const (
	AttachDebug AttachmentKind = iota
	AttachTBAA
	AttachProf
	AttachFPMath
	AttachRange
	AttachTBAAStruct
	AttachInvariantLoad
	AttachAliasScope
	AttachNoAlias
	AttachNonTemporal
	AttachParallelLoopAccess
	AttachNonNull
	AttachDereferenceable
	AttachDereferenceableOrNull
	AttachMakeImplicit
	AttachUnpredictable
	AttachInvariantGroup
	AttachAlign
	AttachLoop
	AttachType
	AttachSectionPrefix
	AttachAbsoluteSymbol
	AttachAssociated
	AttachCallees
	AttachIrreducibleLoop
	AttachAccessGroup
	AttachCallback
	AttachPreserveAccessIndex
	AttachVCallVisibility
	AttachNoUndef
	AttachAnnotation
	AttachNoSanitize
	AttachFuncSanitize
	AttachExclude
	AttachMemProf
	AttachCallSite
	AttachKCFIType
	AttachPCSections
	AttachAssignID
	AttachCoroOutsideFrame
	AttachMMRA
	AttachNoAliasAddrSpace
	AttachCalleeType
	AttachNoFree
	AttachCaptures
	AttachAllocToken
	AttachImplicitRef
	AttachOther
)

var attachmentNames = [AttachOther]string{
	"dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
	"llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
	"unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol",
	"associated", "callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index",
	"vcall_visibility", "noundef", "annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite",
	"kcfi_type", "pcsections", "DIAssignID", "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type",
	"nofree", "captures", "alloc_token", "implicit.ref",
}

// String returns the name without its "!". That of [AttachOther] is empty.
func (k AttachmentKind) String() string {
	if k >= AttachOther {
		return ""
	}
	return attachmentNames[k]
}

// LookupAttachmentKind is the inverse of [AttachmentKind.String].
func LookupAttachmentKind(name string) AttachmentKind {
	for kind := range AttachOther {
		if known := attachmentNames[kind]; len(known) == len(name) && known[0] == name[0] && known == name {
			return kind
		}
	}
	return AttachOther
}
