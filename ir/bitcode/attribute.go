package bitcode

import (
	"math"
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/ir/internal/spelling"
	"github.com/lathe-ir/lathe/ir/internal/upgrade"
)

// attributeKinds gives the attribute of each number. The gaps are for those that LLVM has replaced.
var attributeKinds = [...]ir.AttrKind{
	1: ir.AttrAlign, ir.AttrAlwaysInline, ir.AttrByVal, ir.AttrInlineHint, ir.AttrInReg, ir.AttrMinSize, ir.AttrNaked,
	8: ir.AttrNest, ir.AttrNoAlias, ir.AttrNoBuiltin,
	12: ir.AttrNoDuplicate, ir.AttrNoImplicitFloat, ir.AttrNoInline, ir.AttrNonLazyBind, ir.AttrNoRedZone, ir.AttrNoReturn,
	18: ir.AttrNoUnwind, ir.AttrOptSize, ir.AttrReadNone, ir.AttrReadOnly, ir.AttrReturned, ir.AttrReturnsTwice, ir.AttrSExt,
	25: ir.AttrAlignStack, ir.AttrStackProtect, ir.AttrStackProtectReq, ir.AttrStackProtectStrong, ir.AttrSRet,
	30: ir.AttrSanitizeAddress, ir.AttrSanitizeThread, ir.AttrSanitizeMemory, ir.AttrUWTable, ir.AttrZExt, ir.AttrBuiltin,
	36: ir.AttrCold, ir.AttrOptNone, ir.AttrInAlloca, ir.AttrNonNull, ir.AttrJumpTable, ir.AttrDereferenceable,
	42: ir.AttrDereferenceableOrNull, ir.AttrConvergent, ir.AttrSafeStack,
	46: ir.AttrSwiftSelf, ir.AttrSwiftError, ir.AttrNoRecurse,
	51: ir.AttrAllocSize, ir.AttrWriteOnly, ir.AttrSpeculatable, ir.AttrStrictFP, ir.AttrSanitizeHWAddress, ir.AttrNoCfCheck,
	57: ir.AttrOptForFuzzing, ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening, ir.AttrImmArg, ir.AttrWillReturn,
	62: ir.AttrNoFree, ir.AttrNoSync, ir.AttrSanitizeMemTag, ir.AttrPreallocated, ir.AttrNoMerge, ir.AttrNullPointerIsValid,
	68: ir.AttrNoUndef, ir.AttrByRef, ir.AttrMustProgress, ir.AttrNoCallback, ir.AttrHot, ir.AttrNoProfile, ir.AttrVScaleRange,
	75: ir.AttrSwiftAsync, ir.AttrNoSanitizeCoverage, ir.AttrElementType, ir.AttrDisableSanitizerInstrumentation,
	79: ir.AttrNoSanitizeBounds, ir.AttrAllocAlign, ir.AttrAllocPtr, ir.AttrAllocKind, ir.AttrPresplitCoroutine,
	84: ir.AttrFnRetThunkExtern, ir.AttrSkipProfile, ir.AttrMemory, ir.AttrNoFPClass, ir.AttrOptDebug, ir.AttrWritable,
	90: ir.AttrCoroDestroyOnlyWhenComplete, ir.AttrDeadOnUnwind, ir.AttrRange, ir.AttrSanitizeNumericalStability,
	94: ir.AttrInitializes, ir.AttrHybridPatchable, ir.AttrSanitizeRealtime, ir.AttrSanitizeRealtimeBlocking,
	98: ir.AttrCoroElideSafe, ir.AttrNoExt, ir.AttrNoDivergenceSource, ir.AttrSanitizeType, ir.AttrCaptures,
	103: ir.AttrDeadOnReturn, ir.AttrSanitizeAllocToken, ir.AttrNoCreateUndefOrPoison,
}

const (
	oldNoCapture       = 11
	memoryVersionShift = 56 // where the memory attribute says how its classes are numbered
)

// oldMemoryWord returns the keyword of a function attribute that memory has replaced, or "".
func oldMemoryWord(number uint64) string {
	switch number {
	case 20, 21, 52:
		return attributeKinds[number].String()
	case 45:
		return "argmemonly"
	case 49:
		return "inaccessiblememonly"
	case 50:
		return "inaccessiblemem_or_argmemonly"
	}
	return ""
}

// The ways in which an attribute is written.
const (
	attributeAlone       = 0
	attributeInt         = 1
	attributeKey         = 3
	attributeKeyAndValue = 4
	attributeNoType      = 5
	attributeType        = 6
	attributeRange       = 7
	attributeRanges      = 8
)

// A group is the attributes of one place: 0 for the function, 1 for the result, and then the parameters.
type group struct {
	place uint32
	set   *ir.AttributeSet
}

func (s *skeleton) attributeGroup() {
	if s.code != attributeGroup {
		return
	}
	id, place := s.uint(), uint32(s.atMost(math.MaxUint32, "a parameter number"))+1
	var buffer [8]ir.Attribute
	attrs := buffer[:0]
	anything := ir.AccessReadWrite.Everywhere()
	effects := anything
	for s.more() {
		switch form := s.uint(); {
		case form == attributeKey || form == attributeKeyAndValue:
			attrs = s.stringAttribute(attrs, form)
		case form == attributeAlone && place == 0 && s.more() && oldMemoryWord(s.ops[s.taken]) != "":
			effects &= upgrade.MemoryEffects(oldMemoryWord(s.uint()))
		default:
			attrs = append(attrs, s.attribute(form))
		}
	}
	if effects != anything {
		attrs = append(attrs, ir.Attribute{Kind: ir.AttrMemory, Int: uint64(effects)})
	}
	s.groups[id] = group{place, ir.NewAttributeSet(attrs...)}
}

func (s *stream) terminatedText() string {
	n := slices.Index(s.ops[s.taken:], 0)
	if n < 0 {
		panic(shortRecord{s})
	}
	return text(s.take(uint64(n + 1))[:n])
}

func (s *stream) stringAttribute(attrs []ir.Attribute, form uint64) []ir.Attribute {
	a := ir.Attribute{Kind: ir.AttrString, Key: s.terminatedText()}
	if form == attributeKeyAndValue {
		a.Value = s.terminatedText()
	}
	// Of two attributes with one key the later counts, so the weaker ones go first.
	switch a.Key {
	case "no-frame-pointer-elim":
		if a.Key = "frame-pointer"; a.Value != "true" {
			a.Value = "none"
			return slices.Insert(attrs, 0, a)
		}
		a.Value = "all"
	case "no-frame-pointer-elim-non-leaf":
		if slices.ContainsFunc(attrs, func(a ir.Attribute) bool { return a.Key == "frame-pointer" && a.Value == "all" }) {
			return attrs
		}
		a.Key, a.Value = "frame-pointer", "non-leaf"
	case "null-pointer-is-valid":
		if a.Value != "true" {
			return attrs
		}
		a = ir.Attribute{Kind: ir.AttrNullPointerIsValid}
	}
	return append(attrs, a)
}

func (s *stream) attribute(form uint64) (a ir.Attribute) {
	number := s.uint()
	if number == oldNoCapture && form == attributeAlone {
		return ir.Attribute{Kind: ir.AttrCaptures}
	}
	if a.Kind = known(s, attributeKinds[:], number, "attribute"); a.Kind == ir.AttrNone {
		s.failUnknown("attribute", number)
	}
	switch k := a.Kind; {
	case form == attributeAlone && k == ir.AttrUWTable:
		a.Int = spelling.AsyncUnwind
	case form == attributeAlone && k <= ir.AttrSRet, form == attributeNoType && k.TakesType(): // see withPointees
	case form == attributeType && k.TakesType():
		a.Type = s.typ()
	case form == attributeInt && k.TakesInt():
		a.Int = s.attributeArgument(k)
	case form == attributeRange && k == ir.AttrRange:
		a.Bounds = s.appendRange(nil, s.rangeType())
	case form == attributeRanges && k == ir.AttrInitializes:
		n, t := s.uint(), s.rangeType()
		for range n {
			a.Bounds = s.appendRange(a.Bounds, t)
		}
	default:
		s.fail("the attribute '%s' has the wrong kind of argument", k)
	}
	return a
}

func (s *stream) attributeArgument(kind ir.AttrKind) uint64 {
	x := s.uint()
	switch kind {
	case ir.AttrAlign, ir.AttrAlignStack:
		if x == 0 || x&(x-1) != 0 || x > 1<<maxAlignLog {
			s.fail("%d is not an alignment", x)
		}
	case ir.AttrNoFPClass:
		if x == 0 || x > spelling.FloatClasses[0].Bits {
			s.fail("%d is not a set of floating-point classes", x)
		}
	case ir.AttrMemory:
		effects := ir.MemoryEffects(x)
		if x>>memoryVersionShift == 0 { // before LLVM 21, the third class was all other memory
			effects = effects.At(ir.MemoryErrno).Everywhere().
				With(ir.MemoryArg, effects.At(ir.MemoryArg)).With(ir.MemoryInaccessible, effects.At(ir.MemoryInaccessible))
		}
		return uint64(effects & ir.AccessReadWrite.Everywhere())
	}
	return x
}

func (s *stream) rangeType() *ir.Type {
	t := ir.IntType(int(s.atMost(ir.MaxIntBits, "an integer width")))
	s.check(t.Check())
	return t
}

// appendRange takes the two bounds of a range.
func (s *stream) appendRange(bounds []*ir.Value, t *ir.Type) []*ir.Value {
	if t.Bits() <= 64 {
		return append(bounds, ir.ConstInt(t, signed(s.uint())), ir.ConstInt(t, signed(s.uint())))
	}
	lengths := s.uint()
	return append(bounds, wideInt(t, s.take(lengths&math.MaxUint32)), wideInt(t, s.take(lengths>>32)))
}

func (s *skeleton) attributeList() {
	if s.code != attributeList {
		s.failUnknown("kind of attribute list", uint64(s.code))
	}
	var buffer [16]*ir.AttributeSet
	sets := buffer[:2]
	for _, id := range s.ops {
		g, ok := s.groups[id]
		if !ok {
			s.fail("there is no attribute group number %d", id)
		}
		if extra := int64(g.place) + 1 - int64(len(sets)); extra > 0 {
			if s.parameters += uint64(extra); s.parameters > 8*uint64(len(s.file.data)) {
				s.fail("attributes are given for more parameters than the file has room for")
			}
			sets = append(sets, make([]*ir.AttributeSet, extra)...)
		}
		if sets[g.place] != nil {
			s.fail("an attribute list has two groups for one place")
		}
		sets[g.place] = g.set
	}
	s.file.attributes = append(s.file.attributes, ir.NewAttributeList(sets[0], sets[1], sets[2:]...))
}

// attributes takes the number of an attribute list.
func (s *stream) attributes() *ir.AttributeList {
	return pickOptional(s, s.file.attributes, s.optional(), "attribute list")
}

// withPointees gives byval and its like the types that typed pointers used to imply.
func (f *file) withPointees(attrs *ir.AttributeList, signature *typeEntry) *ir.AttributeList {
	for i, set := range attrs.Params() {
		for _, a := range set.All() {
			if a.Kind.TakesType() && a.Type == nil {
				a.Type = f.paramPointee(signature, i)
				attrs = attrs.WithParam(i, attrs.Param(i).With(a))
			}
		}
	}
	return attrs
}

// withElementTypes does the same for the operands that inline assembly reaches through a pointer.
func (f *file) withElementTypes(attrs *ir.AttributeList, signature *typeEntry, asm *ir.InlineAsm) *ir.AttributeList {
	i := 0
	for constraint := range strings.SplitSeq(asm.Constraints, ",") {
		rest, output := strings.CutPrefix(constraint, "=")
		indirect := strings.HasPrefix(rest, "*")
		if t := f.paramPointee(signature, i); indirect && t != nil && !attrs.Param(i).Has(ir.AttrElementType) {
			attrs = attrs.WithParam(i, attrs.Param(i).With(ir.Attribute{Kind: ir.AttrElementType, Type: t}))
		}
		if indirect || !output {
			i++
		}
	}
	return attrs
}
