package transform

import (
	"slices"
	"strings"

	"github.com/lathe-ir/lathe/ir"
)

// A summary is what inlining needs to know of a callee.
type summary struct {
	function       *ir.Function
	size           int
	frameBytes     int64
	dynamicAllocas bool
	// passesVectors says that it makes a call whose registers depend on the target's features.
	passesVectors bool
	nesting       int    // the longest chain of calls that has been inlined into it
	obstacle      string // why it can never be inlined
}

func isStaticAlloca(inst *ir.Instruction) bool {
	return inst.Opcode() == ir.OpAlloca && inst.Block() == inst.Body().Entry() && inst.Operand(0).Kind() == ir.KindInt && inst.Flags() == 0
}

func summarize(f *ir.Function) *summary {
	s := &summary{function: f}
	if f.Attributes.Has(ir.AttrNaked) || f.Attributes.Has(ir.AttrPresplitCoroutine) || f.Prologue() != nil {
		s.obstacle = "it is naked, is a coroutine or has prologue data"
	}
	for inst := range f.Body().Instructions() {
		if isStaticAlloca(inst) {
			bytes, _ := inst.AllocationSize(f.Body().Layout())
			s.frameBytes = min(s.frameBytes+bytes, ir.MaxTypeSize)
		} else if !inst.IsLifetimeMarker() {
			s.size++
			s.dynamicAllocas = s.dynamicAllocas || inst.Opcode() == ir.OpAlloca
		}
		s.passesVectors = s.passesVectors || passesVectors(inst)
		if obstacle := obstacleIn(inst); obstacle != "" {
			s.obstacle = obstacle
		}
	}
	return s
}

func passesVectors(inst *ir.Instruction) bool {
	if !inst.IsCall() || inst.Intrinsic() != ir.NotIntrinsic || inst.Callee().AsInlineAsm() != nil {
		return false
	}
	for _, operand := range inst.Operands() {
		if holdsWideVector(operand.Type()) {
			return true
		}
	}
	return holdsWideVector(inst.Type())
}

// holdsWideVector counts masks too, which have registers of their own with some features.
func holdsWideVector(t *ir.Type) bool {
	const everywhere = 128 // bits
	switch {
	case t.IsVector():
		return !t.Elem().IsInt() && !t.Elem().IsFloat() || t.Elem() == ir.I1 || t.Len()*t.Elem().Bits() > everywhere
	case t.IsArray():
		return holdsWideVector(t.Elem())
	}
	return t.IsStruct() && slices.ContainsFunc(t.Fields(), holdsWideVector)
}

func obstacleIn(inst *ir.Instruction) string {
	switch op := inst.Opcode(); {
	case op == ir.OpIndirectBr || inst.Block().Address() != nil:
		return "it uses the addresses of its blocks"
	case op.IsPad() && op != ir.OpLandingPad:
		return "it handles exceptions with funclets"
	case !inst.IsCall():
		return ""
	case inst.Callee() == inst.Body().Function().AsValue():
		return "it calls itself"
	case inst.ReturnsTwice():
		return "it calls a function that returns twice"
	case op == ir.OpCall && inst.TailKind() == ir.MustTail:
		return "it makes a musttail call"
	case inst.HasFnAttr(ir.AttrNoDuplicate):
		return "it makes a noduplicate call"
	}
	switch inst.Intrinsic() {
	case ir.IntrinsicVAStart:
		return "it reads variadic arguments"
	case ir.IntrinsicReturnAddress, ir.IntrinsicAddressOfReturnAddress, ir.IntrinsicFrameAddress, ir.IntrinsicSpOnEntry,
		ir.IntrinsicEHDwarfCFA, ir.IntrinsicEHReturn32, ir.IntrinsicEHReturn64, ir.IntrinsicEHUnwindInit, ir.IntrinsicEHSjLjLongjmp:
		return "it depends on its own frame"
	}
	if inst.Callee().Name() == "llvm.localescape" {
		return "it depends on its own frame"
	}
	return ""
}

// obstacleAt says why one call of the function cannot be inlined, or returns "".
func (s *summary) obstacleAt(call *ir.Instruction) string {
	caller, callee := call.Body().Function(), s.function
	for i := range callee.ValueType.Params() {
		for _, kind := range [...]ir.AttrKind{ir.AttrInAlloca, ir.AttrPreallocated, ir.AttrSwiftError} {
			if _, ok := call.ParamAttr(i, kind); ok {
				return "it has an " + kind.String() + " parameter"
			}
		}
		if _, byValue := call.ParamAttr(i, ir.AttrByVal); byValue && call.Arg(i).Type().AddrSpace() != call.Body().Layout().AllocaAddrSpace() {
			return "it has a byval parameter outside the stack's address space"
		}
	}
	switch ours, theirs := caller.Personality(), callee.Personality(); {
	case s.obstacle != "":
		return s.obstacle
	case caller == callee:
		return "it calls itself"
	case call.Opcode() == ir.OpCallBr || call.TailKind() == ir.MustTail || len(call.Bundles()) > 0:
		return "the call is a callbr, is musttail or has operand bundles"
	case call.CallConv() != callee.CallConv:
		return "the call has another calling convention"
	case call.Opcode() == ir.OpInvoke && !call.Successor(1).IsLandingPad():
		return "the call unwinds to a funclet"
	case ours != nil && theirs != nil && !ir.SameValue(ours.StripPointerCasts(), theirs.StripPointerCasts()):
		return "it has another personality"
	case caller.GC != callee.GC:
		return "it has another garbage collector"
	}
	return s.attributeConflict(caller.Attributes.Fn(), callee.Attributes.Fn())
}

func (s *summary) attributeConflict(caller, callee *ir.AttributeSet) string {
	for _, kind := range [...]ir.AttrKind{ir.AttrStrictFP, ir.AttrNullPointerIsValid, ir.AttrSafeStack, ir.AttrShadowCallStack} {
		if caller.Has(kind) != callee.Has(kind) {
			return "only one of it and the caller is " + kind.String()
		}
	}
	value := func(set *ir.AttributeSet, key string) string { text, _ := set.Lookup(key); return text }
	for _, key := range [...]string{"target-cpu", "denormal-fp-math", "denormal-fp-math-f32"} {
		if wanted := value(callee, key); wanted != "" && wanted != value(caller, key) {
			return "it has another " + key
		}
	}
	if have, want := value(caller, "target-features"), value(callee, "target-features"); have != want {
		if s.passesVectors {
			return "it passes vectors to a function, and has other features than the caller"
		}
		features := strings.Split(have, ",")
		for feature := range strings.SplitSeq(want, ",") {
			if strings.HasPrefix(feature, "+") && !slices.Contains(features, feature) {
				return "it needs the feature " + feature[1:]
			}
		}
	}
	return ""
}

// mergeAttributes gives the caller what the callee's code needs of the function that it is in.
func mergeAttributes(caller, callee *ir.Function) {
	own, other := caller.Attributes.Fn(), callee.Attributes.Fn()
	if !other.Has(ir.AttrMustProgress) {
		own = own.Without(ir.AttrMustProgress)
	}
	for _, level := range [...]ir.AttrKind{ir.AttrStackProtectReq, ir.AttrStackProtectStrong, ir.AttrStackProtect} {
		if own.Has(level) {
			break
		} else if other.Has(level) {
			own = own.Without(ir.AttrStackProtectStrong).Without(ir.AttrStackProtect).With(ir.Attribute{Kind: level})
		}
	}
	for _, a := range other.All() {
		have, has := own.Lookup(a.Key)
		// Of two decimal numbers, the longer is the greater.
		wider := a.Key == "min-legal-vector-width" && has && (len(a.Value) > len(have) || len(a.Value) == len(have) && a.Value > have)
		if wider || a.Key == "probe-stack" && !has || (a.Kind == ir.AttrNoImplicitFloat || a.Kind == ir.AttrSpeculativeLoadHardening) && !own.Has(a.Kind) {
			own = own.With(a)
		}
	}
	if own != caller.Attributes.Fn() {
		caller.Attributes = caller.Attributes.WithFn(own)
	}
	if caller.Personality() == nil {
		caller.SetPersonality(callee.Personality())
	}
}
