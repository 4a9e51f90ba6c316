package ir

import (
	"slices"
	"strconv"
)

func keywordOf[T ~uint8 | ~uint16](names []string, x T) string {
	if int(x) < len(names) {
		return names[x]
	}
	return strconv.Itoa(int(x))
}

func lookupKeyword[T ~uint8 | ~uint16](names []string, keyword string) (T, bool) {
	if i := slices.Index(names, keyword); i >= 0 && keyword != "" {
		return T(i), true
	}
	return 0, false
}

// Ordering is the memory ordering of an atomic operation.
type Ordering uint8

// The values of [Ordering].
const (
	NotAtomic Ordering = iota
	Unordered
	Monotonic
	Acquire
	Release
	AcqRel
	SeqCst
)

var orderingNames = [...]string{
	Unordered: "unordered", Monotonic: "monotonic", Acquire: "acquire", Release: "release", AcqRel: "acq_rel",
	SeqCst: "seq_cst",
}

// String returns the keyword.
func (o Ordering) String() string { return keywordOf(orderingNames[:], o) }

// LookupOrdering is the inverse of [Ordering.String].
func LookupOrdering(keyword string) (Ordering, bool) {
	return lookupKeyword[Ordering](orderingNames[:], keyword)
}

// AtomicOp is the operation of an atomicrmw.
type AtomicOp uint8

// The values of [AtomicOp].
const (
	AtomicXchg AtomicOp = iota
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicNand
	AtomicOr
	AtomicXor
	AtomicMax
	AtomicMin
	AtomicUMax
	AtomicUMin
	AtomicFAdd
	AtomicFSub
	AtomicFMax
	AtomicFMin
	AtomicUIncWrap
	AtomicUDecWrap
	AtomicUSubCond
	AtomicUSubSat
	AtomicFMaximum
	AtomicFMinimum
)

var atomicOpNames = [...]string{
	AtomicXchg: "xchg", AtomicAdd: "add", AtomicSub: "sub", AtomicAnd: "and", AtomicNand: "nand", AtomicOr: "or",
	AtomicXor: "xor", AtomicMax: "max", AtomicMin: "min", AtomicUMax: "umax", AtomicUMin: "umin",
	AtomicFAdd: "fadd", AtomicFSub: "fsub", AtomicFMax: "fmax", AtomicFMin: "fmin", AtomicUIncWrap: "uinc_wrap",
	AtomicUDecWrap: "udec_wrap", AtomicUSubCond: "usub_cond", AtomicUSubSat: "usub_sat", AtomicFMaximum: "fmaximum",
	AtomicFMinimum: "fminimum",
}

// String returns the keyword.
func (op AtomicOp) String() string { return keywordOf(atomicOpNames[:], op) }

// LookupAtomicOp is the inverse of [AtomicOp.String].
func LookupAtomicOp(keyword string) (AtomicOp, bool) {
	return lookupKeyword[AtomicOp](atomicOpNames[:], keyword)
}

// IsFloat reports whether the operation is on floating-point numbers.
func (op AtomicOp) IsFloat() bool {
	return op >= AtomicFAdd && op <= AtomicFMin || op >= AtomicFMaximum
}

// TailKind is a call's tail marker.
type TailKind uint8

// The values of [TailKind].
const (
	TailNone TailKind = iota
	Tail
	MustTail
	NoTail
)

var tailKindNames = [...]string{
	Tail: "tail", MustTail: "musttail", NoTail: "notail",
}

// String returns the keyword.
func (k TailKind) String() string { return keywordOf(tailKindNames[:], k) }

// LookupTailKind is the inverse of [TailKind.String].
func LookupTailKind(keyword string) (TailKind, bool) {
	return lookupKeyword[TailKind](tailKindNames[:], keyword)
}

// Linkage says how a global's symbol is linked.
type Linkage uint8

// The values of [Linkage].
const (
	LinkageExternal Linkage = iota
	LinkageAvailableExternally
	LinkageLinkOnce
	LinkageLinkOnceODR
	LinkageWeak
	LinkageWeakODR
	LinkageAppending
	LinkageInternal
	LinkagePrivate
	LinkageExternWeak
	LinkageCommon
)

var linkageNames = [...]string{
	LinkageExternal: "external", LinkageAvailableExternally: "available_externally", LinkageLinkOnce: "linkonce",
	LinkageLinkOnceODR: "linkonce_odr", LinkageWeak: "weak", LinkageWeakODR: "weak_odr",
	LinkageAppending: "appending", LinkageInternal: "internal", LinkagePrivate: "private",
	LinkageExternWeak: "extern_weak", LinkageCommon: "common",
}

// String returns the keyword.
func (l Linkage) String() string { return keywordOf(linkageNames[:], l) }

// LookupLinkage is the inverse of [Linkage.String].
func LookupLinkage(keyword string) (Linkage, bool) {
	return lookupKeyword[Linkage](linkageNames[:], keyword)
}

// Visibility says whether other linked images see a symbol.
type Visibility uint8

// The values of [Visibility].
const (
	VisibilityDefault Visibility = iota
	VisibilityHidden
	VisibilityProtected
)

var visibilityNames = [...]string{
	VisibilityDefault: "default", VisibilityHidden: "hidden", VisibilityProtected: "protected",
}

// String returns the keyword.
func (v Visibility) String() string { return keywordOf(visibilityNames[:], v) }

// LookupVisibility is the inverse of [Visibility.String].
func LookupVisibility(keyword string) (Visibility, bool) {
	return lookupKeyword[Visibility](visibilityNames[:], keyword)
}

// DLLStorage is a symbol's Windows storage class.
type DLLStorage uint8

// The values of [DLLStorage].
const (
	DLLNone DLLStorage = iota
	DLLImport
	DLLExport
)

var dllStorageNames = [...]string{
	DLLImport: "dllimport", DLLExport: "dllexport",
}

// String returns the keyword.
func (s DLLStorage) String() string { return keywordOf(dllStorageNames[:], s) }

// LookupDLLStorage is the inverse of [DLLStorage.String].
func LookupDLLStorage(keyword string) (DLLStorage, bool) {
	return lookupKeyword[DLLStorage](dllStorageNames[:], keyword)
}

// TLSModel says whether a variable is thread-local, and how it is reached.
type TLSModel uint8

// The values of [TLSModel].
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

var tlsModelNames = [...]string{
	GeneralDynamic: "generaldynamic", LocalDynamic: "localdynamic", InitialExec: "initialexec",
	LocalExec: "localexec",
}

// String returns the keyword.
func (m TLSModel) String() string { return keywordOf(tlsModelNames[:], m) }

// LookupTLSModel is the inverse of [TLSModel.String].
func LookupTLSModel(keyword string) (TLSModel, bool) {
	return lookupKeyword[TLSModel](tlsModelNames[:], keyword)
}

// UnnamedAddr says whether a global's address matters.
type UnnamedAddr uint8

// The values of [UnnamedAddr].
const (
	AddrSignificant UnnamedAddr = iota
	LocalUnnamedAddr
	GlobalUnnamedAddr
)

var unnamedAddrNames = [...]string{
	LocalUnnamedAddr: "local_unnamed_addr", GlobalUnnamedAddr: "unnamed_addr",
}

// String returns the keyword.
func (u UnnamedAddr) String() string { return keywordOf(unnamedAddrNames[:], u) }

// LookupUnnamedAddr is the inverse of [UnnamedAddr.String].
func LookupUnnamedAddr(keyword string) (UnnamedAddr, bool) {
	return lookupKeyword[UnnamedAddr](unnamedAddrNames[:], keyword)
}

// ComdatKind says how the linker picks among comdats of one name.
type ComdatKind uint8

// The values of [ComdatKind].
const (
	ComdatAny ComdatKind = iota
	ComdatExactMatch
	ComdatLargest
	ComdatNoDeduplicate
	ComdatSameSize
)

var comdatKindNames = [...]string{
	ComdatAny: "any", ComdatExactMatch: "exactmatch", ComdatLargest: "largest",
	ComdatNoDeduplicate: "nodeduplicate", ComdatSameSize: "samesize",
}

// String returns the keyword.
func (k ComdatKind) String() string { return keywordOf(comdatKindNames[:], k) }

// LookupComdatKind is the inverse of [ComdatKind.String].
func LookupComdatKind(keyword string) (ComdatKind, bool) {
	return lookupKeyword[ComdatKind](comdatKindNames[:], keyword)
}

// RecordKind tells the kinds of [DebugRecord] apart.
type RecordKind uint8

// The values of [RecordKind].
const (
	DebugValue RecordKind = iota
	DebugDeclare
	DebugAssign
	DebugLabel
	DebugDeclareValue
)

var recordKindNames = [...]string{
	DebugValue: "dbg_value", DebugDeclare: "dbg_declare", DebugAssign: "dbg_assign", DebugLabel: "dbg_label",
	DebugDeclareValue: "dbg_declare_value",
}

// String returns the keyword.
func (k RecordKind) String() string { return keywordOf(recordKindNames[:], k) }

// LookupRecordKind is the inverse of [RecordKind.String].
func LookupRecordKind(keyword string) (RecordKind, bool) {
	return lookupKeyword[RecordKind](recordKindNames[:], keyword)
}

// CallConv is a calling convention, by LLVM's number.
type CallConv uint16

// The conventions of Lathe's targets.
const (
	CallConvC             CallConv = 0
	CallConvFast          CallConv = 8
	CallConvCold          CallConv = 9
	CallConvGHC           CallConv = 10
	CallConvAnyReg        CallConv = 13
	CallConvPreserveMost  CallConv = 14
	CallConvPreserveAll   CallConv = 15
	CallConvSwift         CallConv = 16
	CallConvCXXFastTLS    CallConv = 17
	CallConvTail          CallConv = 18
	CallConvSwiftTail     CallConv = 20
	CallConvPreserveNone  CallConv = 21
	CallConvX86StdCall    CallConv = 64
	CallConvX86FastCall   CallConv = 65
	CallConvX86ThisCall   CallConv = 70
	CallConvPTXKernel     CallConv = 71
	CallConvPTXDevice     CallConv = 72
	CallConvSysV64        CallConv = 78
	CallConvWin64         CallConv = 79
	CallConvX86VectorCall CallConv = 80
	CallConvX86Interrupt  CallConv = 83
	CallConvX86RegCall    CallConv = 92
)

var callConvNames = [...]string{
	CallConvC: "ccc", CallConvFast: "fastcc", CallConvCold: "coldcc", CallConvGHC: "ghccc",
	CallConvAnyReg: "anyregcc", CallConvPreserveMost: "preserve_mostcc", CallConvPreserveAll: "preserve_allcc",
	CallConvSwift: "swiftcc", CallConvCXXFastTLS: "cxx_fast_tlscc", CallConvTail: "tailcc", 19: "cfguard_checkcc",
	CallConvSwiftTail: "swifttailcc", CallConvPreserveNone: "preserve_nonecc", CallConvX86StdCall: "x86_stdcallcc",
	CallConvX86FastCall: "x86_fastcallcc", 66: "arm_apcscc", 67: "arm_aapcscc", 68: "arm_aapcs_vfpcc",
	69: "msp430_intrcc", CallConvX86ThisCall: "x86_thiscallcc", CallConvPTXKernel: "ptx_kernel",
	CallConvPTXDevice: "ptx_device", 75: "spir_func", 76: "spir_kernel", 77: "intel_ocl_bicc",
	CallConvSysV64: "x86_64_sysvcc", CallConvWin64: "win64cc", CallConvX86VectorCall: "x86_vectorcallcc",
	81: "hhvmcc", 82: "hhvm_ccc", CallConvX86Interrupt: "x86_intrcc", 84: "avr_intrcc", 85: "avr_signalcc",
	87: "amdgpu_vs", 88: "amdgpu_gs", 89: "amdgpu_ps", 90: "amdgpu_cs", 91: "amdgpu_kernel",
	CallConvX86RegCall: "x86_regcallcc", 93: "amdgpu_hs", 95: "amdgpu_ls", 96: "amdgpu_es",
	97: "aarch64_vector_pcs", 98: "aarch64_sve_vector_pcs", 100: "amdgpu_gfx",
	102: "aarch64_sme_preservemost_from_x0", 103: "aarch64_sme_preservemost_from_x2", 104: "amdgpu_cs_chain",
	105: "amdgpu_cs_chain_preserve", 106: "m68k_rtdcc", 107: "graalcc", 110: "riscv_vector_cc",
	111: "aarch64_sme_preservemost_from_x1", 124: "amdgpu_gfx_whole_wave", 125: "cheriot_compartmentcallcc",
	126: "cheriot_compartmentcalleecc", 127: "cheriot_librarycallcc",
}

// String returns the keyword, or "cc" and the number.
func (cc CallConv) String() string {
	if int(cc) < len(callConvNames) && callConvNames[cc] != "" {
		return callConvNames[cc]
	}
	return "cc" + strconv.Itoa(int(cc))
}

// LookupCallConv returns the convention that has the keyword.
func LookupCallConv(keyword string) (CallConv, bool) {
	return lookupKeyword[CallConv](callConvNames[:], keyword)
}
