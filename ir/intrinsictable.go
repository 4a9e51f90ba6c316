package ir

// The target-independent intrinsics.
const (
	NotIntrinsic   Intrinsic = iota
	IntrinsicOther           // any other llvm.* name, such as a target's own
	IntrinsicMemcpy
	IntrinsicMemcpyInline
	IntrinsicMemmove
	IntrinsicMemset
	IntrinsicMemsetInline
	IntrinsicMemsetPattern
	IntrinsicLifetimeStart
	IntrinsicLifetimeEnd
	IntrinsicVAStart
	IntrinsicVAEnd
	IntrinsicStackRestore
	IntrinsicEHSjLjLongjmp
	IntrinsicEHSjLjFunctionContext
	IntrinsicVACopy
	IntrinsicClearCache
	IntrinsicStackProtector
	IntrinsicInvariantStart
	IntrinsicInvariantEnd
	IntrinsicLaunderInvariantGroup
	IntrinsicStripInvariantGroup
	IntrinsicThreadLocalAddress
	IntrinsicPtrMask
	IntrinsicStackSave
	IntrinsicStackGuard
	IntrinsicStackAddress
	IntrinsicAddressOfReturnAddress
	IntrinsicSpOnEntry
	IntrinsicThreadPointer
	IntrinsicEHSjLjLSDA
	IntrinsicReturnAddress
	IntrinsicFrameAddress
	IntrinsicEHDwarfCFA
	IntrinsicEHTypeIDFor
	IntrinsicEHSjLjSetjmp
	IntrinsicEHReturn32
	IntrinsicEHReturn64
	IntrinsicTrap
	IntrinsicDebugTrap
	IntrinsicDoNothing
	IntrinsicSideEffect
	IntrinsicEHUnwindInit
	IntrinsicEHSjLjSetupDispatch
	IntrinsicResetFPEnv
	IntrinsicResetFPMode
	IntrinsicUBSanTrap
	IntrinsicAssume
	IntrinsicExpect
	IntrinsicExpectWithProbability
	IntrinsicIsConstant
	IntrinsicObjectSize
	IntrinsicPrefetch
	IntrinsicNoAliasScopeDecl
	IntrinsicDbgLabel
	IntrinsicDbgDeclare
	IntrinsicDbgValue
	IntrinsicDbgAssign
	IntrinsicFakeUse
	IntrinsicVarAnnotation
	IntrinsicPseudoProbe
	IntrinsicAnnotation
	IntrinsicPtrAnnotation
	IntrinsicSSACopy
	IntrinsicArithmeticFence
	IntrinsicAllowUBSanCheck
	IntrinsicAllowRuntimeCheck
	IntrinsicTypeTest
	IntrinsicPublicTypeTest
	IntrinsicLoadRelative
	IntrinsicReadCycleCounter
	IntrinsicReadSteadyCounter
	IntrinsicReadRegister
	IntrinsicReadVolatileRegister
	IntrinsicWriteRegister
	IntrinsicGetDynamicAreaOffset
	IntrinsicVScale
	IntrinsicGetFPEnv
	IntrinsicGetFPMode
	IntrinsicSetFPEnv
	IntrinsicSetFPMode
	IntrinsicGetRounding
	IntrinsicFltRounds
	IntrinsicSetRounding
	IntrinsicInitTrampoline
	IntrinsicAdjustTrampoline
	IntrinsicAbs
	IntrinsicCtlz
	IntrinsicCttz
	IntrinsicCtpop
	IntrinsicBswap
	IntrinsicBitReverse
	IntrinsicFshl
	IntrinsicFshr
	IntrinsicSMax
	IntrinsicSMin
	IntrinsicUMax
	IntrinsicUMin
	IntrinsicSAddSat
	IntrinsicUAddSat
	IntrinsicSSubSat
	IntrinsicUSubSat
	IntrinsicSShlSat
	IntrinsicUShlSat
	IntrinsicClmul
	IntrinsicSCmp
	IntrinsicUCmp
	IntrinsicSAddWithOverflow
	IntrinsicUAddWithOverflow
	IntrinsicSSubWithOverflow
	IntrinsicUSubWithOverflow
	IntrinsicSMulWithOverflow
	IntrinsicUMulWithOverflow
	IntrinsicSMulFix
	IntrinsicSMulFixSat
	IntrinsicUMulFix
	IntrinsicUMulFixSat
	IntrinsicSDivFix
	IntrinsicSDivFixSat
	IntrinsicUDivFix
	IntrinsicUDivFixSat
	IntrinsicSqrt
	IntrinsicFabs
	IntrinsicFloor
	IntrinsicCeil
	IntrinsicTrunc
	IntrinsicRint
	IntrinsicNearbyInt
	IntrinsicRound
	IntrinsicRoundEven
	IntrinsicCanonicalize
	IntrinsicSin
	IntrinsicCos
	IntrinsicTan
	IntrinsicAsin
	IntrinsicAcos
	IntrinsicAtan
	IntrinsicSinh
	IntrinsicCosh
	IntrinsicTanh
	IntrinsicExp
	IntrinsicExp2
	IntrinsicExp10
	IntrinsicLog
	IntrinsicLog2
	IntrinsicLog10
	IntrinsicCopySign
	IntrinsicMinNum
	IntrinsicMaxNum
	IntrinsicMinimum
	IntrinsicMaximum
	IntrinsicMinimumNum
	IntrinsicMaximumNum
	IntrinsicPow
	IntrinsicAtan2
	IntrinsicFMA
	IntrinsicFMulAdd
	IntrinsicPowi
	IntrinsicLdexp
	IntrinsicFrexp
	IntrinsicSinCos
	IntrinsicSinCosPi
	IntrinsicModf
	IntrinsicLRound
	IntrinsicLLRound
	IntrinsicLRint
	IntrinsicLLRint
	IntrinsicFPToSISat
	IntrinsicFPToUISat
	IntrinsicIsFPClass
	IntrinsicFPTruncRound
	IntrinsicConvertToFP16
	IntrinsicConvertFromFP16
	IntrinsicVectorReduceAdd
	IntrinsicVectorReduceMul
	IntrinsicVectorReduceAnd
	IntrinsicVectorReduceOr
	IntrinsicVectorReduceXor
	IntrinsicVectorReduceSMax
	IntrinsicVectorReduceSMin
	IntrinsicVectorReduceUMax
	IntrinsicVectorReduceUMin
	IntrinsicVectorReduceFAdd
	IntrinsicVectorReduceFMul
	IntrinsicVectorReduceFMax
	IntrinsicVectorReduceFMin
	IntrinsicVectorReduceFMaximum
	IntrinsicVectorReduceFMinimum
	IntrinsicVectorReverse
	IntrinsicVectorInsert
	IntrinsicVectorExtract
	IntrinsicVectorSpliceLeft
	IntrinsicVectorSpliceRight
	IntrinsicVectorSplice
	IntrinsicVectorInterleave2
	IntrinsicVectorDeinterleave2
	IntrinsicStepVector
	IntrinsicVectorCompress
	IntrinsicCttzElts
	IntrinsicGetActiveLaneMask
	IntrinsicVectorExtractLastActive
	IntrinsicMaskedLoad
	IntrinsicMaskedExpandLoad
	IntrinsicMaskedStore
	IntrinsicMaskedCompressStore
	IntrinsicMaskedGather
	IntrinsicMaskedScatter
	IntrinsicConstrainedFAdd
	IntrinsicConstrainedFSub
	IntrinsicConstrainedFMul
	IntrinsicConstrainedFDiv
	IntrinsicConstrainedFRem
	IntrinsicConstrainedPow
	IntrinsicConstrainedAtan2
	IntrinsicConstrainedFMA
	IntrinsicConstrainedFMulAdd
	IntrinsicConstrainedFPToSI
	IntrinsicConstrainedFPToUI
	IntrinsicConstrainedLRound
	IntrinsicConstrainedLLRound
	IntrinsicConstrainedSIToFP
	IntrinsicConstrainedUIToFP
	IntrinsicConstrainedFPTrunc
	IntrinsicConstrainedFPExt
	IntrinsicConstrainedFCmp
	IntrinsicConstrainedFCmpS
	IntrinsicConstrainedSqrt
	IntrinsicConstrainedSin
	IntrinsicConstrainedCos
	IntrinsicConstrainedTan
	IntrinsicConstrainedAsin
	IntrinsicConstrainedAcos
	IntrinsicConstrainedAtan
	IntrinsicConstrainedSinh
	IntrinsicConstrainedCosh
	IntrinsicConstrainedTanh
	IntrinsicConstrainedExp
	IntrinsicConstrainedExp2
	IntrinsicConstrainedLog
	IntrinsicConstrainedLog2
	IntrinsicConstrainedLog10
	IntrinsicConstrainedRint
	IntrinsicConstrainedNearbyInt
	IntrinsicConstrainedPowi
	IntrinsicConstrainedLdexp
	IntrinsicConstrainedLRint
	IntrinsicConstrainedLLRint
	IntrinsicConstrainedMaxNum
	IntrinsicConstrainedMinNum
	IntrinsicConstrainedMaximum
	IntrinsicConstrainedMinimum
	IntrinsicConstrainedCeil
	IntrinsicConstrainedFloor
	IntrinsicConstrainedRound
	IntrinsicConstrainedRoundEven
	IntrinsicConstrainedTrunc
)

// intrinsics gives each name without "llvm.", and its signature in the notation of matchesSignature.
var intrinsics = [...]struct{ name, signature string }{
	IntrinsicMemcpy:                  {"memcpy", "v:ppn#b"},
	IntrinsicMemcpyInline:            {"memcpy.inline", "v:ppn#b"},
	IntrinsicMemmove:                 {"memmove", "v:ppn#b"},
	IntrinsicMemset:                  {"memset", "v:pcn#b"},
	IntrinsicMemsetInline:            {"memset.inline", "v:pcn#b"},
	IntrinsicMemsetPattern:           {"experimental.memset.pattern", "v:p?n#b"},
	IntrinsicLifetimeStart:           {"lifetime.start", "v:p"},
	IntrinsicLifetimeEnd:             {"lifetime.end", "v:p"},
	IntrinsicVAStart:                 {"va_start", "v:p"},
	IntrinsicVAEnd:                   {"va_end", "v:p"},
	IntrinsicStackRestore:            {"stackrestore", "v:p"},
	IntrinsicEHSjLjLongjmp:           {"eh.sjlj.longjmp", "v:p"},
	IntrinsicEHSjLjFunctionContext:   {"eh.sjlj.functioncontext", "v:p"},
	IntrinsicVACopy:                  {"va_copy", "v:pp"},
	IntrinsicClearCache:              {"clear_cache", "v:pp"},
	IntrinsicStackProtector:          {"stackprotector", "v:pp"},
	IntrinsicInvariantStart:          {"invariant.start", "p:#lp"},
	IntrinsicInvariantEnd:            {"invariant.end", "v:p#lp"},
	IntrinsicLaunderInvariantGroup:   {"launder.invariant.group", "P:P"},
	IntrinsicStripInvariantGroup:     {"strip.invariant.group", "P:P"},
	IntrinsicThreadLocalAddress:      {"threadlocal.address", "P:P"},
	IntrinsicPtrMask:                 {"ptrmask", "P:PJ"},
	IntrinsicStackSave:               {"stacksave", "p:"},
	IntrinsicStackGuard:              {"stackguard", "p:"},
	IntrinsicStackAddress:            {"stackaddress", "p:"},
	IntrinsicAddressOfReturnAddress:  {"addressofreturnaddress", "p:"},
	IntrinsicSpOnEntry:               {"sponentry", "p:"},
	IntrinsicThreadPointer:           {"thread.pointer", "p:"},
	IntrinsicEHSjLjLSDA:              {"eh.sjlj.lsda", "p:"},
	IntrinsicReturnAddress:           {"returnaddress", "p:#w"},
	IntrinsicFrameAddress:            {"frameaddress", "p:#w"},
	IntrinsicEHDwarfCFA:              {"eh.dwarf.cfa", "p:w"},
	IntrinsicEHTypeIDFor:             {"eh.typeid.for", "w:p"},
	IntrinsicEHSjLjSetjmp:            {"eh.sjlj.setjmp", "w:p"},
	IntrinsicEHReturn32:              {"eh.return.i32", "v:wp"},
	IntrinsicEHReturn64:              {"eh.return.i64", "v:lp"},
	IntrinsicTrap:                    {"trap", "v:"},
	IntrinsicDebugTrap:               {"debugtrap", "v:"},
	IntrinsicDoNothing:               {"donothing", "v:"},
	IntrinsicSideEffect:              {"sideeffect", "v:"},
	IntrinsicEHUnwindInit:            {"eh.unwind.init", "v:"},
	IntrinsicEHSjLjSetupDispatch:     {"eh.sjlj.setup.dispatch", "v:"},
	IntrinsicResetFPEnv:              {"reset.fpenv", "v:"},
	IntrinsicResetFPMode:             {"reset.fpmode", "v:"},
	IntrinsicUBSanTrap:               {"ubsantrap", "v:#c"},
	IntrinsicAssume:                  {"assume", "v:b"},
	IntrinsicExpect:                  {"expect", "I:II"},
	IntrinsicExpectWithProbability:   {"expect.with.probability", "I:II#?"},
	IntrinsicIsConstant:              {"is.constant", "b:?"},
	IntrinsicObjectSize:              {"objectsize", "n:p#b#b#b"},
	IntrinsicPrefetch:                {"prefetch", "v:p#w#w#w"},
	IntrinsicNoAliasScopeDecl:        {"experimental.noalias.scope.decl", "v:m"},
	IntrinsicDbgLabel:                {"dbg.label", "v:m"},
	IntrinsicDbgDeclare:              {"dbg.declare", "v:mmm"},
	IntrinsicDbgValue:                {"dbg.value", "v:mmm"},
	IntrinsicDbgAssign:               {"dbg.assign", "v:mmmmmm"},
	IntrinsicFakeUse:                 {"fake.use", "v:."},
	IntrinsicVarAnnotation:           {"var.annotation", "v:."},
	IntrinsicPseudoProbe:             {"pseudoprobe", "v:."},
	IntrinsicAnnotation:              {"annotation", "T:T."},
	IntrinsicPtrAnnotation:           {"ptr.annotation", "T:T."},
	IntrinsicSSACopy:                 {"ssa.copy", "T:T"},
	IntrinsicArithmeticFence:         {"arithmetic.fence", "F:F"},
	IntrinsicAllowUBSanCheck:         {"allow.ubsan.check", "b:#c"},
	IntrinsicAllowRuntimeCheck:       {"allow.runtime.check", "b:m"},
	IntrinsicTypeTest:                {"type.test", "b:pm"},
	IntrinsicPublicTypeTest:          {"public.type.test", "b:pm"},
	IntrinsicLoadRelative:            {"load.relative", "p:pn"},
	IntrinsicReadCycleCounter:        {"readcyclecounter", "l:"},
	IntrinsicReadSteadyCounter:       {"readsteadycounter", "l:"},
	IntrinsicReadRegister:            {"read_register", "n:m"},
	IntrinsicReadVolatileRegister:    {"read_volatile_register", "n:m"},
	IntrinsicWriteRegister:           {"write_register", "v:mn"},
	IntrinsicGetDynamicAreaOffset:    {"get.dynamic.area.offset", "n:"},
	IntrinsicVScale:                  {"vscale", "n:"},
	IntrinsicGetFPEnv:                {"get.fpenv", "n:"},
	IntrinsicGetFPMode:               {"get.fpmode", "n:"},
	IntrinsicSetFPEnv:                {"set.fpenv", "v:n"},
	IntrinsicSetFPMode:               {"set.fpmode", "v:n"},
	IntrinsicGetRounding:             {"get.rounding", "w:"},
	IntrinsicFltRounds:               {"flt.rounds", "w:"},
	IntrinsicSetRounding:             {"set.rounding", "v:w"},
	IntrinsicInitTrampoline:          {"init.trampoline", "v:ppp"},
	IntrinsicAdjustTrampoline:        {"adjust.trampoline", "p:p"},
	IntrinsicAbs:                     {"abs", "I:I#b"},
	IntrinsicCtlz:                    {"ctlz", "I:I#b"},
	IntrinsicCttz:                    {"cttz", "I:I#b"},
	IntrinsicCtpop:                   {"ctpop", "I:I"},
	IntrinsicBswap:                   {"bswap", "I:I"},
	IntrinsicBitReverse:              {"bitreverse", "I:I"},
	IntrinsicFshl:                    {"fshl", "I:III"},
	IntrinsicFshr:                    {"fshr", "I:III"},
	IntrinsicSMax:                    {"smax", "I:II"},
	IntrinsicSMin:                    {"smin", "I:II"},
	IntrinsicUMax:                    {"umax", "I:II"},
	IntrinsicUMin:                    {"umin", "I:II"},
	IntrinsicSAddSat:                 {"sadd.sat", "I:II"},
	IntrinsicUAddSat:                 {"uadd.sat", "I:II"},
	IntrinsicSSubSat:                 {"ssub.sat", "I:II"},
	IntrinsicUSubSat:                 {"usub.sat", "I:II"},
	IntrinsicSShlSat:                 {"sshl.sat", "I:II"},
	IntrinsicUShlSat:                 {"ushl.sat", "I:II"},
	IntrinsicClmul:                   {"clmul", "I:II"},
	IntrinsicSCmp:                    {"scmp", "J:II"},
	IntrinsicUCmp:                    {"ucmp", "J:II"},
	IntrinsicSAddWithOverflow:        {"sadd.with.overflow", "O:II"},
	IntrinsicUAddWithOverflow:        {"uadd.with.overflow", "O:II"},
	IntrinsicSSubWithOverflow:        {"ssub.with.overflow", "O:II"},
	IntrinsicUSubWithOverflow:        {"usub.with.overflow", "O:II"},
	IntrinsicSMulWithOverflow:        {"smul.with.overflow", "O:II"},
	IntrinsicUMulWithOverflow:        {"umul.with.overflow", "O:II"},
	IntrinsicSMulFix:                 {"smul.fix", "I:II#w"},
	IntrinsicSMulFixSat:              {"smul.fix.sat", "I:II#w"},
	IntrinsicUMulFix:                 {"umul.fix", "I:II#w"},
	IntrinsicUMulFixSat:              {"umul.fix.sat", "I:II#w"},
	IntrinsicSDivFix:                 {"sdiv.fix", "I:II#w"},
	IntrinsicSDivFixSat:              {"sdiv.fix.sat", "I:II#w"},
	IntrinsicUDivFix:                 {"udiv.fix", "I:II#w"},
	IntrinsicUDivFixSat:              {"udiv.fix.sat", "I:II#w"},
	IntrinsicSqrt:                    {"sqrt", "F:F"},
	IntrinsicFabs:                    {"fabs", "F:F"},
	IntrinsicFloor:                   {"floor", "F:F"},
	IntrinsicCeil:                    {"ceil", "F:F"},
	IntrinsicTrunc:                   {"trunc", "F:F"},
	IntrinsicRint:                    {"rint", "F:F"},
	IntrinsicNearbyInt:               {"nearbyint", "F:F"},
	IntrinsicRound:                   {"round", "F:F"},
	IntrinsicRoundEven:               {"roundeven", "F:F"},
	IntrinsicCanonicalize:            {"canonicalize", "F:F"},
	IntrinsicSin:                     {"sin", "F:F"},
	IntrinsicCos:                     {"cos", "F:F"},
	IntrinsicTan:                     {"tan", "F:F"},
	IntrinsicAsin:                    {"asin", "F:F"},
	IntrinsicAcos:                    {"acos", "F:F"},
	IntrinsicAtan:                    {"atan", "F:F"},
	IntrinsicSinh:                    {"sinh", "F:F"},
	IntrinsicCosh:                    {"cosh", "F:F"},
	IntrinsicTanh:                    {"tanh", "F:F"},
	IntrinsicExp:                     {"exp", "F:F"},
	IntrinsicExp2:                    {"exp2", "F:F"},
	IntrinsicExp10:                   {"exp10", "F:F"},
	IntrinsicLog:                     {"log", "F:F"},
	IntrinsicLog2:                    {"log2", "F:F"},
	IntrinsicLog10:                   {"log10", "F:F"},
	IntrinsicCopySign:                {"copysign", "F:FF"},
	IntrinsicMinNum:                  {"minnum", "F:FF"},
	IntrinsicMaxNum:                  {"maxnum", "F:FF"},
	IntrinsicMinimum:                 {"minimum", "F:FF"},
	IntrinsicMaximum:                 {"maximum", "F:FF"},
	IntrinsicMinimumNum:              {"minimumnum", "F:FF"},
	IntrinsicMaximumNum:              {"maximumnum", "F:FF"},
	IntrinsicPow:                     {"pow", "F:FF"},
	IntrinsicAtan2:                   {"atan2", "F:FF"},
	IntrinsicFMA:                     {"fma", "F:FFF"},
	IntrinsicFMulAdd:                 {"fmuladd", "F:FFF"},
	IntrinsicPowi:                    {"powi", "F:Fn"},
	IntrinsicLdexp:                   {"ldexp", "F:FJ"},
	IntrinsicFrexp:                   {"frexp", "R:F"},
	IntrinsicSinCos:                  {"sincos", "D:F"},
	IntrinsicSinCosPi:                {"sincospi", "D:F"},
	IntrinsicModf:                    {"modf", "D:F"},
	IntrinsicLRound:                  {"lround", "J:F"},
	IntrinsicLLRound:                 {"llround", "J:F"},
	IntrinsicLRint:                   {"lrint", "J:F"},
	IntrinsicLLRint:                  {"llrint", "J:F"},
	IntrinsicFPToSISat:               {"fptosi.sat", "J:F"},
	IntrinsicFPToUISat:               {"fptoui.sat", "J:F"},
	IntrinsicIsFPClass:               {"is.fpclass", "B:F#w"},
	IntrinsicFPTruncRound:            {"fptrunc.round", "G:Fm"},
	IntrinsicConvertToFP16:           {"convert.to.fp16", "s:F"},
	IntrinsicConvertFromFP16:         {"convert.from.fp16", "F:s"},
	IntrinsicVectorReduceAdd:         {"vector.reduce.add", "E:I"},
	IntrinsicVectorReduceMul:         {"vector.reduce.mul", "E:I"},
	IntrinsicVectorReduceAnd:         {"vector.reduce.and", "E:I"},
	IntrinsicVectorReduceOr:          {"vector.reduce.or", "E:I"},
	IntrinsicVectorReduceXor:         {"vector.reduce.xor", "E:I"},
	IntrinsicVectorReduceSMax:        {"vector.reduce.smax", "E:I"},
	IntrinsicVectorReduceSMin:        {"vector.reduce.smin", "E:I"},
	IntrinsicVectorReduceUMax:        {"vector.reduce.umax", "E:I"},
	IntrinsicVectorReduceUMin:        {"vector.reduce.umin", "E:I"},
	IntrinsicVectorReduceFAdd:        {"vector.reduce.fadd", "E:EF"},
	IntrinsicVectorReduceFMul:        {"vector.reduce.fmul", "E:EF"},
	IntrinsicVectorReduceFMax:        {"vector.reduce.fmax", "E:F"},
	IntrinsicVectorReduceFMin:        {"vector.reduce.fmin", "E:F"},
	IntrinsicVectorReduceFMaximum:    {"vector.reduce.fmaximum", "E:F"},
	IntrinsicVectorReduceFMinimum:    {"vector.reduce.fminimum", "E:F"},
	IntrinsicVectorReverse:           {"vector.reverse", "V:V"},
	IntrinsicVectorInsert:            {"vector.insert", "V:VX#l"},
	IntrinsicVectorExtract:           {"vector.extract", "X:V#l"},
	IntrinsicVectorSpliceLeft:        {"vector.splice.left", "V:VVw"},
	IntrinsicVectorSpliceRight:       {"vector.splice.right", "V:VVw"},
	IntrinsicVectorSplice:            {"vector.splice", "V:VV#w"},
	IntrinsicVectorInterleave2:       {"vector.interleave2", "X:VV"},
	IntrinsicVectorDeinterleave2:     {"vector.deinterleave2", "?:V"},
	IntrinsicStepVector:              {"stepvector", "V:"},
	IntrinsicVectorCompress:          {"experimental.vector.compress", "V:VBV"},
	IntrinsicCttzElts:                {"experimental.cttz.elts", "n:V#b"},
	IntrinsicGetActiveLaneMask:       {"get.active.lane.mask", "V:nn"},
	IntrinsicVectorExtractLastActive: {"experimental.vector.extract.last.active", "E:VBE"},
	IntrinsicMaskedLoad:              {"masked.load", "V:pBV"},
	IntrinsicMaskedExpandLoad:        {"masked.expandload", "V:pBV"},
	IntrinsicMaskedStore:             {"masked.store", "v:VpB"},
	IntrinsicMaskedCompressStore:     {"masked.compressstore", "v:VpB"},
	IntrinsicMaskedGather:            {"masked.gather", "V:QBV"},
	IntrinsicMaskedScatter:           {"masked.scatter", "v:VQB"},
	IntrinsicConstrainedFAdd:         {"experimental.constrained.fadd", "F:FFmm"},
	IntrinsicConstrainedFSub:         {"experimental.constrained.fsub", "F:FFmm"},
	IntrinsicConstrainedFMul:         {"experimental.constrained.fmul", "F:FFmm"},
	IntrinsicConstrainedFDiv:         {"experimental.constrained.fdiv", "F:FFmm"},
	IntrinsicConstrainedFRem:         {"experimental.constrained.frem", "F:FFmm"},
	IntrinsicConstrainedPow:          {"experimental.constrained.pow", "F:FFmm"},
	IntrinsicConstrainedAtan2:        {"experimental.constrained.atan2", "F:FFmm"},
	IntrinsicConstrainedFMA:          {"experimental.constrained.fma", "F:FFFmm"},
	IntrinsicConstrainedFMulAdd:      {"experimental.constrained.fmuladd", "F:FFFmm"},
	IntrinsicConstrainedFPToSI:       {"experimental.constrained.fptosi", "J:Fm"},
	IntrinsicConstrainedFPToUI:       {"experimental.constrained.fptoui", "J:Fm"},
	IntrinsicConstrainedLRound:       {"experimental.constrained.lround", "J:Fm"},
	IntrinsicConstrainedLLRound:      {"experimental.constrained.llround", "J:Fm"},
	IntrinsicConstrainedSIToFP:       {"experimental.constrained.sitofp", "G:Imm"},
	IntrinsicConstrainedUIToFP:       {"experimental.constrained.uitofp", "G:Imm"},
	IntrinsicConstrainedFPTrunc:      {"experimental.constrained.fptrunc", "G:Fmm"},
	IntrinsicConstrainedFPExt:        {"experimental.constrained.fpext", "G:Fm"},
	IntrinsicConstrainedFCmp:         {"experimental.constrained.fcmp", "B:FFmm"},
	IntrinsicConstrainedFCmpS:        {"experimental.constrained.fcmps", "B:FFmm"},
	IntrinsicConstrainedSqrt:         {"experimental.constrained.sqrt", "F:Fmm"},
	IntrinsicConstrainedSin:          {"experimental.constrained.sin", "F:Fmm"},
	IntrinsicConstrainedCos:          {"experimental.constrained.cos", "F:Fmm"},
	IntrinsicConstrainedTan:          {"experimental.constrained.tan", "F:Fmm"},
	IntrinsicConstrainedAsin:         {"experimental.constrained.asin", "F:Fmm"},
	IntrinsicConstrainedAcos:         {"experimental.constrained.acos", "F:Fmm"},
	IntrinsicConstrainedAtan:         {"experimental.constrained.atan", "F:Fmm"},
	IntrinsicConstrainedSinh:         {"experimental.constrained.sinh", "F:Fmm"},
	IntrinsicConstrainedCosh:         {"experimental.constrained.cosh", "F:Fmm"},
	IntrinsicConstrainedTanh:         {"experimental.constrained.tanh", "F:Fmm"},
	IntrinsicConstrainedExp:          {"experimental.constrained.exp", "F:Fmm"},
	IntrinsicConstrainedExp2:         {"experimental.constrained.exp2", "F:Fmm"},
	IntrinsicConstrainedLog:          {"experimental.constrained.log", "F:Fmm"},
	IntrinsicConstrainedLog2:         {"experimental.constrained.log2", "F:Fmm"},
	IntrinsicConstrainedLog10:        {"experimental.constrained.log10", "F:Fmm"},
	IntrinsicConstrainedRint:         {"experimental.constrained.rint", "F:Fmm"},
	IntrinsicConstrainedNearbyInt:    {"experimental.constrained.nearbyint", "F:Fmm"},
	IntrinsicConstrainedPowi:         {"experimental.constrained.powi", "F:Fnmm"},
	IntrinsicConstrainedLdexp:        {"experimental.constrained.ldexp", "F:FJmm"},
	IntrinsicConstrainedLRint:        {"experimental.constrained.lrint", "J:Fmm"},
	IntrinsicConstrainedLLRint:       {"experimental.constrained.llrint", "J:Fmm"},
	IntrinsicConstrainedMaxNum:       {"experimental.constrained.maxnum", "F:FFm"},
	IntrinsicConstrainedMinNum:       {"experimental.constrained.minnum", "F:FFm"},
	IntrinsicConstrainedMaximum:      {"experimental.constrained.maximum", "F:FFm"},
	IntrinsicConstrainedMinimum:      {"experimental.constrained.minimum", "F:FFm"},
	IntrinsicConstrainedCeil:         {"experimental.constrained.ceil", "F:Fm"},
	IntrinsicConstrainedFloor:        {"experimental.constrained.floor", "F:Fm"},
	IntrinsicConstrainedRound:        {"experimental.constrained.round", "F:Fm"},
	IntrinsicConstrainedRoundEven:    {"experimental.constrained.roundeven", "F:Fm"},
	IntrinsicConstrainedTrunc:        {"experimental.constrained.trunc", "F:Fm"},
}
