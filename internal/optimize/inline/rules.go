package inline

import (
	"strings"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// Fit says how the processor features of a callee compare with a caller's.
type Fit uint8

// The ways in which they may.
const (
	Exceeds Fit = iota
	Within
	Same
)

// CompareProcessors works out the Fit of two functions' attributes. One that names no processor has the target's.
type CompareProcessors func(caller, callee *ir.AttributeSet) Fit

// Obstacle says why one call of a function cannot be inlined, or returns "".
func (in *Inliner) Obstacle(call *ir.Instruction, c *Callee) string {
	caller, callee := call.Body().Function(), c.Function
	for i := range max(len(call.Attributes().Params()), len(callee.Attributes.Params())) {
		has := func(kind ir.AttrKind) bool {
			return call.Attributes().Param(i).Has(kind) || callee.Attributes.Param(i).Has(kind)
		}
		switch {
		case has(ir.AttrInAlloca) || has(ir.AttrPreallocated) || has(ir.AttrSwiftError):
			return "it has an inalloca, preallocated or swifterror parameter"
		case has(ir.AttrByVal) && call.Arg(i).Type().AddrSpace() != call.Body().Layout().AllocaAddrSpace():
			return "it has a byval parameter outside the stack's address space"
		}
	}
	switch ours, theirs := in.Header.Personality, c.Personality; {
	case c.Obstacle != "":
		return c.Obstacle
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
	pair := in.compare(c.Attributes)
	if pair.fit == Within && c.passesVectors && pair.conflict == "" {
		return "it passes vectors to a function, and has other features than the caller"
	}
	return pair.conflict
}

// attributePair is what follows from the attributes of a caller and a callee.
type attributePair struct {
	conflict string
	fit      Fit
	// merged is the caller's attributes once it holds the callee's code.
	merged *ir.AttributeSet
}

func (in *Inliner) compare(callee *ir.AttributeSet) attributePair {
	caller := in.Header.Attributes
	if caller == callee {
		return attributePair{fit: Same, merged: caller}
	}
	key := [2]*ir.AttributeSet{caller, callee}
	pair, known := in.pairs[key]
	if !known {
		pair = attributePair{conflictOf(caller, callee), in.Processors(caller, callee), merge(caller, callee)}
		if pair.fit == Exceeds {
			pair.conflict = "it needs processor features that the caller lacks"
		}
		if in.pairs == nil {
			in.pairs = map[[2]*ir.AttributeSet]attributePair{}
		}
		in.pairs[key] = pair
	}
	return pair
}

func conflictOf(caller, callee *ir.AttributeSet) string {
	for _, kind := range [...]ir.AttrKind{
		ir.AttrStrictFP, ir.AttrNullPointerIsValid, ir.AttrSafeStack, ir.AttrShadowCallStack,
		ir.AttrSanitizeAddress, ir.AttrSanitizeThread, ir.AttrSanitizeMemory, ir.AttrSanitizeHWAddress,
	} {
		if caller.Has(kind) != callee.Has(kind) {
			return "only one of it and the caller is " + kind.String()
		}
	}
	for _, key := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		have, _ := caller.Lookup(key)
		if wanted, _ := callee.Lookup(key); wanted != "" && wanted != have && !strings.HasPrefix(wanted, "dynamic") {
			return "it has another " + key
		}
	}
	if analysis.ForbidsBuiltins(callee) && !analysis.ForbidsBuiltins(caller) && !callee.Has(ir.AttrAlwaysInline) {
		return "only the caller may assume a C library"
	}
	return ""
}

// merge gives the caller what the callee's code needs of the function that it is in.
func merge(own, other *ir.AttributeSet) *ir.AttributeSet {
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
		inherited := a.Key == "probe-stack" || a.Key == "no-jump-tables" && a.Value == "true" || strings.HasPrefix(a.Key, "no-builtin")
		if wider || inherited && !has || (a.Kind == ir.AttrNoImplicitFloat || a.Kind == ir.AttrSpeculativeLoadHardening) && !own.Has(a.Kind) {
			own = own.With(a)
		}
	}
	return own
}
