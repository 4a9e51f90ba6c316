package ir

// AttrKind names an attribute. Those with no argument come first, then those with a type, an integer and bounds.
type AttrKind uint8

// The values of [AttrKind].
const (
	AttrNone AttrKind = iota
	AttrAllocAlign
	AttrAllocPtr
	AttrAlwaysInline
	AttrBuiltin
	AttrCold
	AttrConvergent
	AttrCoroDestroyOnlyWhenComplete
	AttrCoroElideSafe
	AttrDeadOnReturn
	AttrDeadOnUnwind
	AttrDisableSanitizerInstrumentation
	AttrFnRetThunkExtern
	AttrHot
	AttrHybridPatchable
	AttrImmArg
	AttrInReg
	AttrInlineHint
	AttrJumpTable
	AttrMinSize
	AttrMustProgress
	AttrNaked
	AttrNest
	AttrNoAlias
	AttrNoBuiltin
	AttrNoCallback
	AttrNoCfCheck
	AttrNoCreateUndefOrPoison
	AttrNoDivergenceSource
	AttrNoDuplicate
	AttrNoExt
	AttrNoFree
	AttrNoImplicitFloat
	AttrNoInline
	AttrNoMerge
	AttrNoProfile
	AttrNoRecurse
	AttrNoRedZone
	AttrNoReturn
	AttrNoSanitizeBounds
	AttrNoSanitizeCoverage
	AttrNoSync
	AttrNoUndef
	AttrNoUnwind
	AttrNonLazyBind
	AttrNonNull
	AttrNullPointerIsValid
	AttrOptForFuzzing
	AttrOptDebug
	AttrOptSize
	AttrOptNone
	AttrPresplitCoroutine
	AttrReadNone
	AttrReadOnly
	AttrReturned
	AttrReturnsTwice
	AttrSExt
	AttrSafeStack
	AttrSanitizeAddress
	AttrSanitizeAllocToken
	AttrSanitizeHWAddress
	AttrSanitizeMemTag
	AttrSanitizeMemory
	AttrSanitizeNumericalStability
	AttrSanitizeRealtime
	AttrSanitizeRealtimeBlocking
	AttrSanitizeThread
	AttrSanitizeType
	AttrShadowCallStack
	AttrSkipProfile
	AttrSpeculatable
	AttrSpeculativeLoadHardening
	AttrStackProtect
	AttrStackProtectReq
	AttrStackProtectStrong
	AttrStrictFP
	AttrSwiftAsync
	AttrSwiftError
	AttrSwiftSelf
	AttrWillReturn
	AttrWritable
	AttrWriteOnly
	AttrZExt
	AttrByRef
	AttrByVal
	AttrElementType
	AttrInAlloca
	AttrPreallocated
	AttrSRet
	AttrAlign
	AttrAllocKind
	AttrAllocSize
	AttrCaptures
	AttrDereferenceable
	AttrDereferenceableOrNull
	AttrMemory
	AttrNoFPClass
	AttrAlignStack
	AttrUWTable
	AttrVScaleRange
	AttrRange
	AttrInitializes
	AttrString
)

var attrKindNames = [...]string{
	AttrAllocAlign: "allocalign", AttrAllocPtr: "allocptr", AttrAlwaysInline: "alwaysinline",
	AttrBuiltin: "builtin", AttrCold: "cold", AttrConvergent: "convergent",
	AttrCoroDestroyOnlyWhenComplete: "coro_only_destroy_when_complete", AttrCoroElideSafe: "coro_elide_safe",
	AttrDeadOnReturn: "dead_on_return", AttrDeadOnUnwind: "dead_on_unwind",
	AttrDisableSanitizerInstrumentation: "disable_sanitizer_instrumentation",
	AttrFnRetThunkExtern:                "fn_ret_thunk_extern", AttrHot: "hot", AttrHybridPatchable: "hybrid_patchable",
	AttrImmArg: "immarg", AttrInReg: "inreg", AttrInlineHint: "inlinehint", AttrJumpTable: "jumptable",
	AttrMinSize: "minsize", AttrMustProgress: "mustprogress", AttrNaked: "naked", AttrNest: "nest",
	AttrNoAlias: "noalias", AttrNoBuiltin: "nobuiltin", AttrNoCallback: "nocallback", AttrNoCfCheck: "nocf_check",
	AttrNoCreateUndefOrPoison: "nocreateundeforpoison", AttrNoDivergenceSource: "nodivergencesource",
	AttrNoDuplicate: "noduplicate", AttrNoExt: "noext", AttrNoFree: "nofree",
	AttrNoImplicitFloat: "noimplicitfloat", AttrNoInline: "noinline", AttrNoMerge: "nomerge",
	AttrNoProfile: "noprofile", AttrNoRecurse: "norecurse", AttrNoRedZone: "noredzone", AttrNoReturn: "noreturn",
	AttrNoSanitizeBounds: "nosanitize_bounds", AttrNoSanitizeCoverage: "nosanitize_coverage", AttrNoSync: "nosync",
	AttrNoUndef: "noundef", AttrNoUnwind: "nounwind", AttrNonLazyBind: "nonlazybind", AttrNonNull: "nonnull",
	AttrNullPointerIsValid: "null_pointer_is_valid", AttrOptForFuzzing: "optforfuzzing", AttrOptDebug: "optdebug",
	AttrOptSize: "optsize", AttrOptNone: "optnone", AttrPresplitCoroutine: "presplitcoroutine",
	AttrReadNone: "readnone", AttrReadOnly: "readonly", AttrReturned: "returned", AttrReturnsTwice: "returns_twice",
	AttrSExt: "signext", AttrSafeStack: "safestack", AttrSanitizeAddress: "sanitize_address",
	AttrSanitizeAllocToken: "sanitize_alloc_token", AttrSanitizeHWAddress: "sanitize_hwaddress",
	AttrSanitizeMemTag: "sanitize_memtag", AttrSanitizeMemory: "sanitize_memory",
	AttrSanitizeNumericalStability: "sanitize_numerical_stability", AttrSanitizeRealtime: "sanitize_realtime",
	AttrSanitizeRealtimeBlocking: "sanitize_realtime_blocking", AttrSanitizeThread: "sanitize_thread",
	AttrSanitizeType: "sanitize_type", AttrShadowCallStack: "shadowcallstack", AttrSkipProfile: "skipprofile",
	AttrSpeculatable: "speculatable", AttrSpeculativeLoadHardening: "speculative_load_hardening",
	AttrStackProtect: "ssp", AttrStackProtectReq: "sspreq", AttrStackProtectStrong: "sspstrong",
	AttrStrictFP: "strictfp", AttrSwiftAsync: "swiftasync", AttrSwiftError: "swifterror",
	AttrSwiftSelf: "swiftself", AttrWillReturn: "willreturn", AttrWritable: "writable", AttrWriteOnly: "writeonly",
	AttrZExt: "zeroext", AttrByRef: "byref", AttrByVal: "byval", AttrElementType: "elementtype",
	AttrInAlloca: "inalloca", AttrPreallocated: "preallocated", AttrSRet: "sret", AttrAlign: "align",
	AttrAllocKind: "allockind", AttrAllocSize: "allocsize", AttrCaptures: "captures",
	AttrDereferenceable: "dereferenceable", AttrDereferenceableOrNull: "dereferenceable_or_null",
	AttrMemory: "memory", AttrNoFPClass: "nofpclass", AttrAlignStack: "alignstack", AttrUWTable: "uwtable",
	AttrVScaleRange: "vscale_range", AttrRange: "range", AttrInitializes: "initializes", AttrString: "",
}

// String returns the keyword.
func (k AttrKind) String() string { return keywordOf(attrKindNames[:], k) }

// LookupAttrKind is the inverse of [AttrKind.String].
func LookupAttrKind(keyword string) (AttrKind, bool) {
	return lookupKeyword[AttrKind](attrKindNames[:], keyword)
}

// TakesType reports whether the attribute's argument is a type.
func (k AttrKind) TakesType() bool { return k >= AttrByRef && k <= AttrSRet }

// TakesInt reports whether the attribute's argument is held in [Attribute.Int].
func (k AttrKind) TakesInt() bool { return k >= AttrAlign && k <= AttrVScaleRange }

// attrPlaces is a set of the places where an attribute may stand.
type attrPlaces uint8

const (
	onFunction attrPlaces = 1 << iota
	onParam
	onResult
)

func (k AttrKind) places() attrPlaces {
	switch k {
	case AttrAllocAlign, AttrAllocPtr, AttrDeadOnReturn, AttrDeadOnUnwind, AttrImmArg, AttrNest, AttrReadNone,
		AttrReadOnly, AttrReturned, AttrSwiftAsync, AttrSwiftError, AttrSwiftSelf, AttrWritable, AttrWriteOnly,
		AttrByRef, AttrByVal, AttrElementType, AttrInAlloca, AttrSRet, AttrCaptures, AttrInitializes:
		return onParam
	case AttrInReg, AttrNoAlias, AttrNoExt, AttrNoUndef, AttrNonNull, AttrSExt, AttrZExt, AttrAlign, AttrDereferenceable,
		AttrDereferenceableOrNull, AttrNoFPClass, AttrRange:
		return onParam | onResult
	case AttrNoFree, AttrPreallocated:
		return onFunction | onParam
	case AttrAlignStack, AttrString:
		return onFunction | onParam | onResult
	}
	return onFunction
}
