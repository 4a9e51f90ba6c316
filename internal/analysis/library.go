package analysis

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// LibraryFunction is a function of the C or C++ library whose behaviour is known.
type LibraryFunction uint8

// NotLibrary is any other function.
const NotLibrary LibraryFunction = 0

// Name returns the function's symbol.
func (f LibraryFunction) Name() string { return library[f].name }

// Allocates reports whether the function only returns new memory, so that a call whose result is unused can go.
func (f LibraryFunction) Allocates() bool { return library[f].role == allocates }

// Frees reports whether the function only ends the life of the memory at its first argument.
func (f LibraryFunction) Frees() bool { return library[f].role == frees }

type libraryRole uint8

const (
	allocates libraryRole = iota + 1
	frees
)

type libraryEntry struct {
	name string
	// signature is the result and then the parameters: v for void, p for ptr, i for i32, l for i64, f for float, d for
	// double, x for a wider float, and a dot for more arguments.
	signature string
	Summary
	role libraryRole
}

const (
	readsArguments  = ir.MemoryEffects(ir.AccessRead) << (2 * ir.MemoryArg)
	usesArguments   = ir.MemoryEffects(ir.AccessReadWrite) << (2 * ir.MemoryArg)
	usesHeap        = ir.MemoryEffects(ir.AccessReadWrite) << (2 * ir.MemoryInaccessible)
	setsErrno       = ir.MemoryEffects(ir.AccessWrite) << (2 * ir.MemoryErrno)
	readsEverything = ir.MemoryEffects(ir.AccessRead) * 0x555
	usesEverything  = ir.MemoryEffects(ir.AccessReadWrite) * 0x555
	tameCall        = NoUnwind | WillReturn | NoFree
)

var (
	pure       = Summary{Traits: tameCall}
	maths      = Summary{Memory: setsErrno, Traits: tameCall}
	inspects   = Summary{Memory: readsArguments, NotCaptured: AllParams, Traits: tameCall}
	searches   = Summary{Memory: readsArguments, NotCaptured: AllParams - 1, Traits: tameCall}
	copies     = Summary{Memory: usesArguments, NotCaptured: 2, NotWritten: 2, Traits: tameCall}
	readsState = Summary{Memory: readsEverything, NotCaptured: AllParams, Traits: tameCall}
	parses     = Summary{Memory: usesEverything, NotCaptured: 2, NotWritten: 1, Traits: tameCall}
	allocator  = Summary{Memory: usesHeap | setsErrno, Traits: tameCall | ReturnsFresh}
	// A new-handler may run when operator new fails, and may throw.
	newOperator = Summary{Memory: usesHeap | setsErrno, Traits: ReturnsFresh | ReturnsNonNull}
	releases    = Summary{Memory: usesHeap | usesArguments, NotCaptured: 1, Traits: NoUnwind | WillReturn}
	prints      = Summary{Memory: usesEverything, NotCaptured: 1, NotWritten: 1, Traits: NoFree}
	ends        = Summary{Memory: usesEverything, Traits: NoReturn}
	aborts      = Summary{Memory: usesEverything, Traits: NoReturn | NoUnwind | Cold}
)

// library is sorted by name.
var library = [...]libraryEntry{
	{},
	{"_ZdaPv", "vp", releases, frees}, {"_ZdaPvm", "vpl", releases, frees}, {"_ZdlPv", "vp", releases, frees}, {"_ZdlPvm", "vpl", releases, frees},
	{"_Znam", "pl", newOperator, allocates}, {"_Znwm", "pl", newOperator, allocates},
	{"__assert_fail", "vppip", aborts, 0},
	{"__memcpy_chk", "pppll", Summary{Memory: usesEverything, Traits: NoUnwind}, 0},
	{"__memmove_chk", "pppll", Summary{Memory: usesEverything, Traits: NoUnwind}, 0},
	{"__memset_chk", "ppill", Summary{Memory: usesEverything, Traits: NoUnwind}, 0},
	{"__strcpy_chk", "pppl", Summary{Memory: usesEverything, Traits: NoUnwind}, 0},
	{"abort", "v", aborts, 0}, {"abs", "ii", pure, 0}, {"acos", "dd", maths, 0}, {"acosf", "ff", maths, 0},
	{"aligned_alloc", "pll", allocator, allocates}, {"asin", "dd", maths, 0}, {"asinf", "ff", maths, 0},
	{"atan", "dd", maths, 0}, {"atan2", "ddd", maths, 0}, {"atan2f", "fff", maths, 0}, {"atanf", "ff", maths, 0},
	{"atoi", "ip", readsState, 0}, {"atol", "lp", readsState, 0}, {"bcmp", "ippl", inspects, 0}, {"calloc", "pll", allocator, allocates},
	{"cbrt", "dd", maths, 0}, {"ceil", "dd", pure, 0}, {"ceilf", "ff", pure, 0}, {"copysign", "ddd", pure, 0}, {"copysignf", "fff", pure, 0},
	{"cos", "dd", maths, 0}, {"cosf", "ff", maths, 0}, {"cosh", "dd", maths, 0}, {"exit", "vi", ends, 0},
	{"exp", "dd", maths, 0}, {"exp2", "dd", maths, 0}, {"exp2f", "ff", maths, 0}, {"expf", "ff", maths, 0},
	{"fabs", "dd", pure, 0}, {"fabsf", "ff", pure, 0}, {"floor", "dd", pure, 0}, {"floorf", "ff", pure, 0},
	{"fmax", "ddd", pure, 0}, {"fmaxf", "fff", pure, 0}, {"fmin", "ddd", pure, 0}, {"fminf", "fff", pure, 0},
	{"fmod", "ddd", maths, 0}, {"fmodf", "fff", maths, 0}, {"free", "vp", releases, frees}, {"hypot", "ddd", maths, 0},
	{"isdigit", "ii", pure, 0}, {"labs", "ll", pure, 0}, {"ldexp", "ddi", maths, 0}, {"llabs", "ll", pure, 0},
	{"log", "dd", maths, 0}, {"log10", "dd", maths, 0}, {"log2", "dd", maths, 0}, {"log2f", "ff", maths, 0}, {"logf", "ff", maths, 0},
	{"logl", "xx", maths, 0},
	{"malloc", "pl", allocator, allocates}, {"memchr", "ppil", searches, 0}, {"memcmp", "ippl", inspects, 0},
	{"memcpy", "pppl", copies, 0}, {"memmove", "pppl", copies, 0}, {"memrchr", "ppil", searches, 0}, {"memset", "ppil", copies, 0},
	{"pow", "ddd", maths, 0}, {"powf", "fff", maths, 0}, {"printf", "ip.", prints, 0}, {"puts", "ip", prints, 0},
	{"realloc", "ppl", Summary{Memory: usesHeap | usesArguments | setsErrno, NotCaptured: 1, Traits: NoUnwind | WillReturn | ReturnsFresh}, 0},
	{"round", "dd", pure, 0}, {"roundf", "ff", pure, 0}, {"sin", "dd", maths, 0}, {"sinf", "ff", maths, 0}, {"sinh", "dd", maths, 0},
	{"sqrt", "dd", maths, 0}, {"sqrtf", "ff", maths, 0}, {"stpcpy", "ppp", copies, 0}, {"strcat", "ppp", copies, 0},
	{"strchr", "ppi", searches, 0}, {"strcmp", "ipp", inspects, 0}, {"strcpy", "ppp", copies, 0}, {"strcspn", "lpp", inspects, 0},
	{"strdup", "pp", Summary{Memory: usesHeap | readsArguments | setsErrno, NotCaptured: 1, Traits: tameCall | ReturnsFresh}, 0},
	{"strlen", "lp", inspects, 0}, {"strncmp", "ippl", inspects, 0}, {"strncpy", "pppl", copies, 0}, {"strnlen", "lpl", inspects, 0},
	{"strpbrk", "ppp", searches, 0}, {"strrchr", "ppi", searches, 0}, {"strspn", "lpp", inspects, 0}, {"strstr", "ppp", searches, 0},
	{"strtod", "dpp", parses, 0}, {"strtol", "lppi", parses, 0}, {"strtoul", "lppi", parses, 0},
	{"tan", "dd", maths, 0}, {"tanf", "ff", maths, 0}, {"tanh", "dd", maths, 0}, {"trunc", "dd", pure, 0}, {"truncf", "ff", pure, 0},
}

// libraryFunction recognises a declaration by its name and type. A module's own function of that name may do anything.
func libraryFunction(fn *ir.Function) LibraryFunction {
	if !fn.IsDeclaration() && fn.Linkage != ir.LinkageAvailableExternally || fn.CallConv != ir.CallConvC {
		return NotLibrary
	}
	i, found := slices.BinarySearchFunc(library[:], fn.Name(), func(e libraryEntry, name string) int { return strings.Compare(e.name, name) })
	if !found || i == 0 {
		return NotLibrary
	}
	letter := func(t *ir.Type) byte {
		return "?vpilfdxx"[1+slices.Index([]*ir.Type{ir.Void, ir.Ptr, ir.I32, ir.I64, ir.Float, ir.Double, ir.X86FP80, ir.FP128}, t)]
	}
	signature := append(make([]byte, 0, 8), letter(fn.ValueType.Result()))
	for _, param := range fn.ValueType.Params() {
		signature = append(signature, letter(param))
	}
	if fn.ValueType.IsVariadic() {
		signature = append(signature, '.')
	}
	if string(signature) != library[i].signature {
		return NotLibrary
	}
	return LibraryFunction(i)
}
