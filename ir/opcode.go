package ir

import "strings"

// Opcode is the operation of an instruction or constant expression.
type Opcode uint8

// The values of [Opcode].
const (
	OpInvalid Opcode = iota
	OpRet
	OpBr
	OpSwitch
	OpIndirectBr
	OpInvoke
	OpCallBr
	OpResume
	OpCatchSwitch
	OpCatchRet
	OpCleanupRet
	OpUnreachable
	OpFNeg
	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast
	OpAlloca
	OpLoad
	OpStore
	OpGetElementPtr
	OpFence
	OpCmpXchg
	OpAtomicRMW
	OpICmp
	OpFCmp
	OpPhi
	OpSelect
	OpFreeze
	OpCall
	OpVAArg
	OpExtractElement
	OpInsertElement
	OpShuffleVector
	OpExtractValue
	OpInsertValue
	OpLandingPad
	OpCatchPad
	OpCleanupPad
)

var opcodeNames = [...]string{
	OpRet: "ret", OpBr: "br", OpSwitch: "switch", OpIndirectBr: "indirectbr", OpInvoke: "invoke",
	OpCallBr: "callbr", OpResume: "resume", OpCatchSwitch: "catchswitch", OpCatchRet: "catchret",
	OpCleanupRet: "cleanupret", OpUnreachable: "unreachable", OpFNeg: "fneg", OpAdd: "add", OpSub: "sub",
	OpMul: "mul", OpUDiv: "udiv", OpSDiv: "sdiv", OpURem: "urem", OpSRem: "srem", OpShl: "shl", OpLShr: "lshr",
	OpAShr: "ashr", OpAnd: "and", OpOr: "or", OpXor: "xor", OpFAdd: "fadd", OpFSub: "fsub", OpFMul: "fmul",
	OpFDiv: "fdiv", OpFRem: "frem", OpTrunc: "trunc", OpZExt: "zext", OpSExt: "sext", OpFPTrunc: "fptrunc",
	OpFPExt: "fpext", OpFPToUI: "fptoui", OpFPToSI: "fptosi", OpUIToFP: "uitofp", OpSIToFP: "sitofp",
	OpPtrToInt: "ptrtoint", OpPtrToAddr: "ptrtoaddr", OpIntToPtr: "inttoptr", OpBitCast: "bitcast",
	OpAddrSpaceCast: "addrspacecast", OpAlloca: "alloca", OpLoad: "load", OpStore: "store",
	OpGetElementPtr: "getelementptr", OpFence: "fence", OpCmpXchg: "cmpxchg", OpAtomicRMW: "atomicrmw",
	OpICmp: "icmp", OpFCmp: "fcmp", OpPhi: "phi", OpSelect: "select", OpFreeze: "freeze", OpCall: "call",
	OpVAArg: "va_arg", OpExtractElement: "extractelement", OpInsertElement: "insertelement",
	OpShuffleVector: "shufflevector", OpExtractValue: "extractvalue", OpInsertValue: "insertvalue",
	OpLandingPad: "landingpad", OpCatchPad: "catchpad", OpCleanupPad: "cleanuppad",
}

// String returns the keyword.
func (op Opcode) String() string { return keywordOf(opcodeNames[:], op) }

// LookupOpcode is the inverse of [Opcode.String].
func LookupOpcode(keyword string) (Opcode, bool) {
	return lookupKeyword[Opcode](opcodeNames[:], keyword)
}

// NumOpcodes is a bound on opcodes, for tables indexed by them.
const NumOpcodes = int(OpCleanupPad) + 1

// IsTerminator reports whether the operation ends a block.
func (op Opcode) IsTerminator() bool { return op >= OpRet && op <= OpUnreachable }

// IsBinary reports whether the operation takes two operands of its own type.
func (op Opcode) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsCast reports whether the operation is a conversion.
func (op Opcode) IsCast() bool { return op >= OpTrunc && op <= OpAddrSpaceCast }

// IsCommutative reports whether a binary operation's operands can be swapped.
func (op Opcode) IsCommutative() bool {
	return op == OpAdd || op == OpMul || op >= OpAnd && op <= OpFAdd || op == OpFMul
}

// IsPad reports whether the operation starts a block that handles an exception.
func (op Opcode) IsPad() bool { return op >= OpLandingPad || op == OpCatchSwitch }

// Flags are an instruction's optional keywords.
type Flags uint32

// The flags.
const (
	FlagInBounds Flags = 1 << iota // implies nusw, which is then not set as well
	FlagNUSW
	FlagNUW
	FlagNSW
	FlagExact
	FlagDisjoint
	FlagNNeg
	FlagSameSign
	FlagReassoc
	FlagNNaN
	FlagNInf
	FlagNSZ
	FlagARcp
	FlagContract
	FlagAFn
	FlagWeak
	FlagVolatile
	FlagInAlloca
	FlagSwiftError
	FlagCleanup
	FlagUnwindDest // a catchswitch has an unwind target

	// FlagFast is all the fast-math flags.
	FlagFast = FlagReassoc | FlagNNaN | FlagNInf | FlagNSZ | FlagARcp | FlagContract | FlagAFn
)

var flagNames = [...]string{
	"inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "reassoc", "nnan", "ninf", "nsz",
	"arcp", "contract", "afn", "weak", "volatile", "inalloca", "swifterror", "cleanup",
}

// Has reports whether all of want are set.
func (f Flags) Has(want Flags) bool { return f&want == want }

// String returns the keywords, with spaces between them.
func (f Flags) String() string { return strings.TrimPrefix(string(f.appendTo(nil)), " ") }

// appendTo writes each keyword after a space.
func (f Flags) appendTo(out []byte) []byte {
	if f.Has(FlagFast) {
		out, f = append(out, " fast"...), f&^FlagFast
	}
	for i := 0; f>>i != 0 && i < len(flagNames); i++ {
		if f>>i&1 != 0 {
			out = append(append(out, ' '), flagNames[i]...)
		}
	}
	return out
}

// AllowedFlags returns the flags that an operation may have.
func (op Opcode) AllowedFlags() Flags { return allowedFlags[op] }

var allowedFlags = [256]Flags{
	OpAdd: FlagNUW | FlagNSW, OpSub: FlagNUW | FlagNSW, OpMul: FlagNUW | FlagNSW,
	OpShl:   FlagNUW | FlagNSW,
	OpTrunc: FlagNUW | FlagNSW,
	OpUDiv:  FlagExact, OpSDiv: FlagExact, OpLShr: FlagExact, OpAShr: FlagExact,
	OpOr:   FlagDisjoint,
	OpZExt: FlagNNeg, OpUIToFP: FlagNNeg,
	OpICmp:          FlagSameSign,
	OpGetElementPtr: FlagInBounds | FlagNUSW | FlagNUW,
	OpFNeg:          FlagFast, OpFAdd: FlagFast, OpFSub: FlagFast, OpFMul: FlagFast,
	OpFDiv: FlagFast, OpFRem: FlagFast, OpFCmp: FlagFast, OpFPTrunc: FlagFast,
	OpFPExt: FlagFast, OpPhi: FlagFast, OpSelect: FlagFast, OpCall: FlagFast,
	OpLoad: FlagVolatile, OpStore: FlagVolatile, OpAtomicRMW: FlagVolatile,
	OpCmpXchg:     FlagWeak | FlagVolatile,
	OpAlloca:      FlagInAlloca | FlagSwiftError,
	OpLandingPad:  FlagCleanup,
	OpCatchSwitch: FlagUnwindDest,
}

// Predicate is the condition of a comparison. The numbers are LLVM's: the bits of a
// floating-point predicate stand for equal, greater, less and unordered.
type Predicate uint8

// The predicates of fcmp.
const (
	FloatFalse Predicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUNO
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatTrue
)

// The predicates of icmp.
const (
	IntEQ Predicate = 32 + iota
	IntNE
	IntUGT
	IntUGE
	IntULT
	IntULE
	IntSGT
	IntSGE
	IntSLT
	IntSLE
)

var predicateNames = [...]string{
	FloatFalse: "false", FloatOEQ: "oeq", FloatOGT: "ogt", FloatOGE: "oge", FloatOLT: "olt", FloatOLE: "ole",
	FloatONE: "one", FloatORD: "ord", FloatUNO: "uno", FloatUEQ: "ueq", FloatUGT: "ugt", FloatUGE: "uge",
	FloatULT: "ult", FloatULE: "ule", FloatUNE: "une", FloatTrue: "true", IntEQ: "eq", IntNE: "ne", IntUGT: "ugt",
	IntUGE: "uge", IntULT: "ult", IntULE: "ule", IntSGT: "sgt", IntSGE: "sge", IntSLT: "slt", IntSLE: "sle",
}

// String returns the keyword.
func (p Predicate) String() string { return keywordOf(predicateNames[:], p) }

// LookupPredicate returns the predicate of [OpICmp] or [OpFCmp] that has the keyword.
func LookupPredicate(op Opcode, keyword string) (Predicate, bool) {
	if op == OpFCmp {
		return lookupKeyword[Predicate](predicateNames[:FloatTrue+1], keyword)
	}
	p, ok := lookupKeyword[Predicate](predicateNames[IntEQ:], keyword)
	return IntEQ + p, ok
}

// Opcode returns [OpICmp] or [OpFCmp].
func (p Predicate) Opcode() Opcode {
	if p >= IntEQ {
		return OpICmp
	}
	return OpFCmp
}

// IsSigned reports whether p orders integers as signed.
func (p Predicate) IsSigned() bool { return p >= IntSGT }

// IsEquality reports whether p is the integer eq or ne.
func (p Predicate) IsEquality() bool { return p == IntEQ || p == IntNE }

// Unsigned returns the unsigned form of a signed predicate, and any other as it is.
func (p Predicate) Unsigned() Predicate {
	if p.IsSigned() {
		return p - (IntSGT - IntUGT)
	}
	return p
}

// Inverse returns the predicate that holds exactly when p does not.
func (p Predicate) Inverse() Predicate {
	switch {
	case p < IntEQ:
		return p ^ FloatTrue
	case p.IsEquality():
		return p ^ 1
	}
	return IntUGT + ((p - IntUGT) ^ 3)
}

// Swapped returns the predicate that gives the same answer with the operands exchanged.
func (p Predicate) Swapped() Predicate {
	switch {
	case p < IntEQ:
		return p&FloatUEQ | p&FloatOGT<<1 | p&FloatOLT>>1
	case p.IsEquality():
		return p
	}
	return IntUGT + ((p - IntUGT) ^ 2)
}
