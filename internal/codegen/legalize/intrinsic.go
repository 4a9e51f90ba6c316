package legalize

import (
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/ir"
)

// callIsPlain reports whether a call on legal scalars can stay as it is.
func (l *Legalizer) callIsPlain(call *ir.Instruction) bool {
	callee := call.Callee().AsFunction()
	if callee == nil {
		return true
	}
	if id := callee.Intrinsic(); id != ir.NotIntrinsic { // the commonest need not wait for the hints to be ruled out
		return id >= ir.IntrinsicMemcpy && id <= ir.IntrinsicLifetimeEnd && l.selects(callee)
	}
	return builtinOf(callee) == ir.NotIntrinsic
}

// call rewrites a call, invoke or callbr.
func (l *Legalizer) call(call *ir.Instruction, traits trait) bool {
	id := call.Intrinsic()
	switch {
	case id == ir.NotIntrinsic:
		return l.inlineBuiltin(call) || l.pass(call)
	case l.dropHint(call):
		return true
	case id.IsConstrained():
		l.constrained(call)
		return true
	case traits&traitVector != 0 || returnsVectors(call.Type()):
		return l.vector(call)
	case l.selects(call.Callee().AsFunction()):
		return !l.isLegal(call.Type()) && l.pass(call)
	case call.Opcode() == ir.OpCall && (l.promoteShortFloats(call) || l.expandArithmetic(call) || l.expandMaths(call) || l.expandMemory(call)):
		return true
	}
	l.refuseIntrinsic(call)
	return false
}

// refuseIntrinsic says whether it is the function or the compiler that lacks what a call needs.
func (l *Legalizer) refuseIntrinsic(call *ir.Instruction) {
	callee := call.Callee().AsFunction()
	if l.target.MissingFeature != nil {
		if feature := l.target.MissingFeature(callee); feature != "" {
			l.Fail("%s needs the feature %s, which this function lacks", callee.Name(), feature)
		}
	}
	if l.target.SelectsIntrinsic(callee) && !l.legalSignature(callee.FunctionType()) {
		l.Fail("%s has a type that this function's registers do not hold", callee.Name())
	}
	l.Fail("the intrinsic %s is not supported on this target", callee.Name())
}

func returnsVectors(t *ir.Type) bool { return t.IsStruct() && t.Len() > 0 && t.Member(0).IsVector() }

// dropHint removes an intrinsic that is only a hint to the optimiser. It reports whether call was one.
func (l *Legalizer) dropHint(call *ir.Instruction) bool {
	var v *ir.Value
	switch t := call.Type(); call.Intrinsic() {
	case ir.IntrinsicAssume, ir.IntrinsicDoNothing, ir.IntrinsicSideEffect, ir.IntrinsicNoAliasScopeDecl,
		ir.IntrinsicDbgLabel, ir.IntrinsicDbgDeclare, ir.IntrinsicDbgValue, ir.IntrinsicDbgAssign, ir.IntrinsicFakeUse,
		ir.IntrinsicVarAnnotation, ir.IntrinsicPseudoProbe, ir.IntrinsicInvariantEnd, ir.IntrinsicVAEnd:
		v = ir.Poison(t)
	case ir.IntrinsicExpect, ir.IntrinsicExpectWithProbability, ir.IntrinsicAnnotation, ir.IntrinsicPtrAnnotation,
		ir.IntrinsicSSACopy, ir.IntrinsicLaunderInvariantGroup, ir.IntrinsicStripInvariantGroup:
		v = call.Arg(0)
	case ir.IntrinsicArithmeticFence: // nothing is fused or regrouped through a freeze
		v = l.B.Freeze(call.Arg(0))
	case ir.IntrinsicInvariantStart:
		v = ir.Zero(t)
	case ir.IntrinsicClearCache, ir.IntrinsicGetDynamicAreaOffset, ir.IntrinsicReadSteadyCounter: // some targets have work to do
		if l.selects(call.Callee().AsFunction()) {
			return false
		} else if v = ir.Poison(t); t.IsInt() {
			v = ir.Zero(t)
		}
	case ir.IntrinsicAllowUBSanCheck, ir.IntrinsicAllowRuntimeCheck:
		v = l.Boolean(true)
	case ir.IntrinsicIsConstant:
		if v = l.Boolean(rewrite.IsNumber(call.Arg(0))); v.IsZero() {
			foldConjunctions(call)
		}
	case ir.IntrinsicObjectSize: // unknown: the least or the greatest size
		v = l.SExt(l.Not(call.Arg(1)), t)
	case ir.IntrinsicTypeTest, ir.IntrinsicPublicTypeTest:
		for use := range call.Uses() {
			if use.User().AsInstruction().Intrinsic() != ir.IntrinsicAssume {
				return false
			}
		}
		v = l.Boolean(true)
	default:
		return false
	}
	if call.Opcode() == ir.OpInvoke {
		l.EdgeRemoved()
		l.B.Br(call.Successor(0))
	}
	l.Replace(call, v)
	return true
}

// foldConjunctions folds to false each "and" that has a call, now known to be false, as an operand, so that its
// branches fold too.
func foldConjunctions(call *ir.Instruction) {
	for use := range call.Uses() {
		user := use.User().AsInstruction()
		if user.Opcode() == ir.OpAnd || user.Opcode() == ir.OpSelect && user.Type() == ir.I1 && use.Index() < 2 && user.Operand(2).IsZero() {
			user.ReplaceAllUsesWith(ir.Zero(ir.I1))
		}
	}
}

// expandArithmetic rewrites an intrinsic that needs neither a library nor a branch, and reports whether
// call was one. It works lane by lane on vectors too.
func (l *Legalizer) expandArithmetic(call *ir.Instruction) bool {
	id, t, args := call.Intrinsic(), call.Type(), l.args(call)
	var v *ir.Value
	switch {
	case id == ir.IntrinsicCtpop && l.testOneBit(call):
		v = ir.Poison(t)
	case id >= ir.IntrinsicCtlz && id <= ir.IntrinsicBitReverse:
		v = l.bitOperation(id, args)
	case id >= ir.IntrinsicAbs && id <= ir.IntrinsicUDivFixSat:
		v = l.integerIntrinsic(id, t, args)
	case id == ir.IntrinsicPtrMask:
		word := t.WithScalar(ir.I64)
		v = l.B.IntToPtr(l.And(l.B.PtrToInt(args[0], word), l.SExt(args[1], word)), t)
	default:
		v = l.floatIntrinsic(id, t, args, call.Flags())
	}
	if v != nil {
		l.Replace(call, v)
	}
	return v != nil
}
