package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/vector"
	"github.com/lathe-ir/lathe/ir"
)

// A Target says what a selector accepts beyond what every selector must. It is immutable, and a
// [Legalizer] caches its answers by its address, so make one for each set of CPU features.
type Target struct {
	// SelectsIntrinsic reports whether the selector takes calls to an intrinsic whose arguments
	// have legal types. It is asked once for each callee.
	SelectsIntrinsic func(callee *ir.Function) bool

	// MissingFeature, if set, names the features with which the selector would take calls to an intrinsic that it
	// does not, or returns "" if there are none.
	MissingFeature func(callee *ir.Function) string

	// SelectsOperation reports whether the selector takes one of the rare instructions, on legal
	// types: frem; arithmetic, comparison and conversion on half, bfloat and fp128; uitofp and
	// fptoui on i32 and i64; atomicrmw; addrspacecast; va_arg.
	SelectsOperation func(inst *ir.Instruction) bool

	// FitsReturn reports whether a result with these parts is returned without a hidden pointer.
	// Nil means that all are.
	FitsReturn func(cc ir.CallConv, parts []Part) bool

	// VAArg, if set, emits the code for a va_arg instruction, and returns the argument's address,
	// or nil if it cannot fetch that type. The code must not branch.
	VAArg func(b *ir.Builder, list *ir.Value, t *ir.Type) *ir.Value

	// Layout, if set, is used in place of the module's data layout.
	Layout *ir.DataLayout

	// PairCmpXchg says that the selector takes [CmpXchgPair].
	PairCmpXchg bool

	// PairAccess says that the selector takes [AtomicLoadPair] and [AtomicStorePair].
	PairAccess bool

	// Library says that code may call the C library and the compiler's run-time library.
	Library bool

	// LibraryName, if set, returns what the system calls one of their functions.
	LibraryName func(usual string) string
	// LacksSinCos says that the C library has no sincos, which is not standard.
	LacksSinCos bool
	// LacksFloatExponents says that the C library has ldexp and frexp for double but not for float.
	LacksFloatExponents bool
	// LacksPowi says that the run-time library may have nothing to raise a float or a double to an integer power.
	LacksPowi bool
	// NarrowLong says that C's long has only 32 bits.
	NarrowLong bool
	// LacksHalves says that the run-time library cannot be trusted to convert a half.
	LacksHalves bool

	// WideValuesByAddress says that those libraries take an i128 as they take a vector, and return it as one, and that
	// they return an x86_fp80 in memory. They differ on an fp128, so a call that gives one is refused.
	WideValuesByAddress bool

	// Vectors describes the vector registers.
	Vectors Vectors
}

// Vectors describes the vector registers of a target.
type Vectors = vector.Target
