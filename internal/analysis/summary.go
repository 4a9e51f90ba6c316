package analysis

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/support/access"
	"github.com/lathe-ir/lathe/ir"
)

// Traits are promises about a call.
type Traits uint16

// The traits. Each means what the attribute of its name does.
const (
	NoUnwind Traits = 1 << iota
	WillReturn
	NoReturn
	NoFree
	Speculatable
	// ReturnsFresh is noalias on the result.
	ReturnsFresh
	ReturnsNonNull
	Cold
	// Convergent and ReturnsTwice are not promises but warnings.
	Convergent
	ReturnsTwice
)

// Has reports whether all of want are set.
func (t Traits) Has(want Traits) bool { return t&want == want }

// Params is a set of a function's first 32 parameters.
type Params uint32

// AllParams holds each that a set can.
const AllParams = ^Params(0)

// Param returns the set of parameter i alone, which is empty if i is too large.
func Param(i int) Params { return 1 << uint(i) }

// Has reports whether parameter i is in the set.
func (p Params) Has(i int) bool { return p&Param(i) != 0 }

// Summary says what a call may do.
type Summary struct {
	Memory ir.MemoryEffects
	// NotCaptured holds the pointers that cannot be used after the call through anything that it stores or returns.
	// NotRead and NotWritten hold those through which it does not read or write.
	NotCaptured, NotRead, NotWritten Params
	// NotCompared holds those of NotCaptured whose address it does not even look at, but to see if it is null.
	NotCompared Params
	Traits      Traits
	Library     LibraryFunction
}

// MemoryOf returns the effects that allow one kind of access to one class of memory.
func MemoryOf(location ir.MemoryLocation, access ir.Access) ir.MemoryEffects {
	return ir.MemoryEffects(0).With(location, access)
}

// Unknown is the summary of a call of which nothing is known.
func Unknown() Summary { return Summary{Memory: ir.AccessReadWrite.Everywhere()} }

// Refine adds what another summary says of the same call.
func (s *Summary) Refine(other *Summary) {
	s.Memory &= other.Memory
	s.Traits, s.NotCompared = s.Traits|other.Traits, s.NotCompared|other.NotCompared
	s.NotCaptured, s.NotRead, s.NotWritten = s.NotCaptured|other.NotCaptured, s.NotRead|other.NotRead, s.NotWritten|other.NotWritten
}

// TraitAttributes pairs each trait of the function as a whole with its attribute.
var TraitAttributes = [...]struct {
	Trait Traits
	Kind  ir.AttrKind
}{
	{NoUnwind, ir.AttrNoUnwind}, {WillReturn, ir.AttrWillReturn}, {NoReturn, ir.AttrNoReturn}, {NoFree, ir.AttrNoFree},
	{Speculatable, ir.AttrSpeculatable}, {Cold, ir.AttrCold}, {Convergent, ir.AttrConvergent}, {ReturnsTwice, ir.AttrReturnsTwice},
}

// These are bits of captures(...): those that let a copy of the pointer be used, and those that show more of it than whether it is null.
const CapturesProvenance, CapturesAddress = 0xcc, 0x22

func (s *Summary) addAttributes(list *ir.AttributeList) {
	if fn := list.Fn(); fn != nil {
		s.Memory &= fn.MemoryEffects()
		for _, pair := range TraitAttributes {
			if fn.Has(pair.Kind) {
				s.Traits |= pair.Trait
			}
		}
	}
	if list.Return().Has(ir.AttrNoAlias) {
		s.Traits |= ReturnsFresh
	}
	for i, param := range list.Params() {
		if param.Has(ir.AttrByVal) { // the callee gets a copy
			s.NotCaptured, s.NotCompared, s.NotWritten = s.NotCaptured|Param(i), s.NotCompared|Param(i), s.NotWritten|Param(i)
			continue
		}
		if param.Has(ir.AttrCaptures) && param.Int(ir.AttrCaptures)&CapturesProvenance == 0 {
			if s.NotCaptured |= Param(i); param.Int(ir.AttrCaptures)&CapturesAddress == 0 {
				s.NotCompared |= Param(i)
			}
		}
		if param.Has(ir.AttrReadOnly) || param.Has(ir.AttrReadNone) {
			s.NotWritten |= Param(i)
		}
		if param.Has(ir.AttrWriteOnly) || param.Has(ir.AttrReadNone) {
			s.NotRead |= Param(i)
		}
	}
}

// Declared returns what a function's attributes say of it, and its name if it is one of the C library's.
func Declared(fn *ir.Function) Summary {
	s := Unknown()
	s.Library = libraryFunction(fn)
	s.addAttributes(fn.Attributes)
	return s
}

// VariableTraits is what a whole module shows of one of its variables.
type VariableTraits uint8

// The traits of variables.
const (
	// NeverWritten says that it keeps its initial value.
	NeverWritten VariableTraits = 1 << iota
	// NeverRead says that stores to it can go.
	NeverRead
	// Unescaped says that it is reached only through its own name.
	Unescaped
)

// Program is what is known beyond one function.
type Program interface {
	// Summary returns at least what Declared does.
	Summary(*ir.Function) Summary
	// Result returns the constant that a function always returns, or nil.
	Result(*ir.Function) *ir.Value
	Variable(*ir.Variable) VariableTraits
}

// Effects answers what the instructions of one body may do.
type Effects struct {
	Layout *ir.DataLayout
	// Program may be nil.
	Program Program
	// NoBuiltins says that the function must not assume that it has a C library.
	NoBuiltins bool
	// Sanitized says that a load which the program did not make might be reported.
	Sanitized  bool
	attributes *ir.AttributeSet
	// recent holds the summaries of the latest direct calls in the body, by a hash of the callee.
	recent [64]recentCall
	// epoch tells the entries of this body from older ones.
	epoch uint32
}

type recentCall struct {
	callee     *ir.Function
	attributes *ir.AttributeList
	epoch      uint32
	summary    Summary
}

// Begin names the function that questions are about.
func (e *Effects) Begin(fn *ir.Function, layout *ir.DataLayout) {
	e.Layout = layout
	e.ForgetCalls()
	if set := fn.Attributes.Fn(); set != e.attributes {
		e.attributes, e.NoBuiltins = set, ForbidsBuiltins(set)
		e.Sanitized = set.Has(ir.AttrSanitizeAddress) || set.Has(ir.AttrSanitizeThread) || set.Has(ir.AttrSanitizeHWAddress) || set.Has(ir.AttrSanitizeMemory)
	}
}

// ForbidsBuiltins reports whether a function's attributes take away any of the C library.
func ForbidsBuiltins(set *ir.AttributeSet) bool {
	all := set.All()
	for i := range all {
		if strings.HasPrefix(all[i].Key, "no-builtin") {
			return true
		}
	}
	return false
}

// ForgetCalls says that the program may now know more of some callees.
func (e *Effects) ForgetCalls() { e.epoch++ }

// Call returns what a call, invoke or callbr may do.
func (e *Effects) Call(call *ir.Instruction) Summary {
	callee := call.CalledFunction()
	if callee != nil && callee.Intrinsic() != ir.NotIntrinsic {
		return intrinsicSummary(call, callee)
	} else if callee == nil || len(call.Bundles()) > 0 {
		return e.summarize(call, callee)
	}
	r := &e.recent[uint(callee.ID())%uint(len(e.recent))]
	if r.callee != callee || r.attributes != call.Attributes() || r.epoch != e.epoch {
		*r = recentCall{callee, call.Attributes(), e.epoch, e.summarize(call, callee)}
	}
	return r.summary
}

func (e *Effects) summarize(call *ir.Instruction, callee *ir.Function) Summary {
	s := Unknown()
	switch {
	case callee == nil:
	case e.Program != nil:
		s = e.Program.Summary(callee)
	default:
		s = Declared(callee)
	}
	own := call.Attributes()
	if s.Library != NotLibrary {
		if e.NoBuiltins || call.HasFnAttr(ir.AttrNoBuiltin) && !own.Has(ir.AttrBuiltin) || own.Has(ir.AttrStrictFP) {
			s.Library = NotLibrary
		} else {
			s.Refine(&library[s.Library].Summary)
			s.NotCompared |= library[s.Library].NotCaptured
		}
	}
	if own != nil {
		s.addAttributes(own)
	}
	if asm := call.Callee().AsInlineAsm(); asm != nil || len(call.Bundles()) > 0 {
		return opaqueSummary(call, asm, s.Traits)
	}
	for i := range max(len(own.Params()), len(attributesOf(callee).Params())) {
		if own.Param(i).Has(ir.AttrByVal) || attributesOf(callee).Param(i).Has(ir.AttrByVal) {
			s.Memory |= MemoryOf(ir.MemoryArg, ir.AccessRead)
			s.NotRead &^= Param(i)
		}
	}
	return s
}

func attributesOf(fn *ir.Function) *ir.AttributeList {
	if fn == nil {
		return nil
	}
	return fn.Attributes
}

// opaqueSummary is for inline assembly and for calls with operand bundles.
func opaqueSummary(call *ir.Instruction, asm *ir.InlineAsm, traits Traits) Summary {
	s := Summary{Memory: call.MemoryEffects(), Traits: traits &^ (WillReturn | Speculatable)}
	if asm != nil && !asm.Unwind {
		s.Traits |= NoUnwind
	}
	if asm != nil && !asm.SideEffect && s.Memory == 0 && call.Opcode() == ir.OpCall {
		s.Traits |= WillReturn
	}
	return s
}

func intrinsicSummary(call *ir.Instruction, callee *ir.Function) Summary {
	const tame = NoUnwind | WillReturn | NoFree
	hidden := MemoryOf(ir.MemoryInaccessible, ir.AccessReadWrite)
	onArguments := func(access ir.Access, notRead, notWritten Params) Summary {
		return Summary{Memory: MemoryOf(ir.MemoryArg, access), NotCaptured: AllParams, NotCompared: AllParams, NotRead: notRead, NotWritten: notWritten, Traits: tame}
	}
	switch id := callee.Intrinsic(); id {
	case ir.IntrinsicMemcpy, ir.IntrinsicMemcpyInline, ir.IntrinsicMemmove, ir.IntrinsicMemset, ir.IntrinsicMemsetInline:
		s := onArguments(ir.AccessReadWrite, Param(0), Param(1))
		if !call.Arg(3).IsZero() { // volatile
			s.Memory, s.NotCaptured, s.Traits = s.Memory|hidden, 0, NoUnwind|NoFree
		}
		return s
	case ir.IntrinsicLifetimeStart, ir.IntrinsicLifetimeEnd:
		return onArguments(ir.AccessWrite, AllParams, 0)
	case ir.IntrinsicMaskedLoad, ir.IntrinsicMaskedExpandLoad:
		return onArguments(ir.AccessRead, 0, AllParams)
	case ir.IntrinsicMaskedStore, ir.IntrinsicMaskedCompressStore:
		return onArguments(ir.AccessWrite, AllParams, 0)
	case ir.IntrinsicMaskedGather:
		return Summary{Memory: ir.AccessRead.Everywhere(), Traits: tame}
	case ir.IntrinsicMaskedScatter:
		return Summary{Memory: ir.AccessWrite.Everywhere(), Traits: tame}
	case ir.IntrinsicAssume, ir.IntrinsicNoAliasScopeDecl, ir.IntrinsicSideEffect, ir.IntrinsicPrefetch, ir.IntrinsicPseudoProbe:
		return Summary{Memory: hidden, NotCaptured: AllParams, Traits: tame}
	case ir.IntrinsicExpect, ir.IntrinsicExpectWithProbability, ir.IntrinsicPtrMask, ir.IntrinsicThreadLocalAddress, ir.IntrinsicDoNothing:
		return Summary{Traits: tame | Speculatable}
	case ir.IntrinsicIsConstant, ir.IntrinsicObjectSize:
		return Summary{NotCaptured: AllParams, Traits: tame}
	case ir.IntrinsicTrap, ir.IntrinsicUBSanTrap:
		// A debugger or a signal handler may look at memory afterwards.
		return Summary{Memory: ir.AccessRead.Everywhere() | hidden, Traits: NoUnwind | NoReturn | NoFree | Cold}
	default:
		if ir.Internal(access.Key{}).IsArithmetic(id) && len(call.Bundles()) == 0 {
			if id >= ir.IntrinsicSDivFix && id <= ir.IntrinsicUDivFixSat {
				return Summary{Traits: tame}
			}
			return Summary{Traits: tame | Speculatable}
		}
	}
	s := Declared(callee)
	s.addAttributes(call.Attributes())
	if s.Memory = call.MemoryEffects(); !call.MayThrow() {
		s.Traits |= NoUnwind
	}
	if call.ReturnsTwice() {
		s.Traits |= ReturnsTwice
	}
	// These depend on where in the code they stand, which no attribute says.
	if id := callee.Intrinsic(); id >= ir.IntrinsicStackSave && id <= ir.IntrinsicEHTypeIDFor || id == ir.IntrinsicStackRestore {
		s.Memory |= hidden
		s.Traits &^= Speculatable
	}
	return s
}
