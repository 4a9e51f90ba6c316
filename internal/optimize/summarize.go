package optimize

import (
	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/ir"
)

// summarize infers what the function in hand may do, and adds that to what was declared.
func (w *worker) summarize(v *version) {
	fn := w.body.Function()
	s := analysis.Summary{Traits: analysis.NoUnwind | analysis.WillReturn | analysis.NoFree | analysis.NoReturn}
	returns := returnSurvey{nonNull: fn.ValueType.Result().IsPointer(), fresh: fn.ValueType.Result().IsPointer()}
	recursive := false
	w.Forget()
	for inst := range w.body.Instructions() {
		switch op := inst.Opcode(); {
		case analysis.IsComputation(op) || op == ir.OpPhi || op == ir.OpBr || op == ir.OpAlloca:
		case op == ir.OpRet:
			s.Traits &^= analysis.NoReturn
			returns.add(w, inst)
		case analysis.IsPlainAccess(inst):
			l, access := w.Locate(inst), ir.AccessRead
			if op == ir.OpStore {
				access = ir.AccessWrite
			}
			s.Memory |= w.effectOn(&l, access)
		case inst.IsCall() && inst.CalledFunction() == fn:
			recursive = true
		case inst.IsCall():
			w.addCall(&s, inst)
		default:
			if s.Memory |= inst.MemoryEffects(); inst.IsVolatile() {
				s.Traits &^= analysis.WillReturn
			} else if inst.MayThrow() {
				s.Traits &^= analysis.NoUnwind
			}
		}
	}
	if recursive { // its arguments there may be any pointers
		s.Memory |= analysis.MemoryOf(ir.MemoryOther, s.Memory.At(ir.MemoryArg)) | analysis.MemoryOf(ir.MemoryArg, s.Memory.At(ir.MemoryOther))
	}
	if (recursive || w.CFG().Cyclic()) && (!w.MustProgress || s.Memory.MayWrite()) || s.Traits.Has(analysis.NoReturn) {
		s.Traits &^= analysis.WillReturn
	}
	w.summarizeParameters(&s, v)
	if returns.nonNull {
		s.Traits |= analysis.ReturnsNonNull
	}
	if returns.fresh {
		s.Traits |= analysis.ReturnsFresh
	}
	if !returns.varies && !w.view.self.mustTail {
		v.result = returns.constant
	}
	v.summary.Refine(&s)
}

// effectOn returns what a caller can tell of an access.
func (w *worker) effectOn(l *analysis.Location, access ir.Access) ir.MemoryEffects {
	switch {
	case l.IsLocal() || access == ir.AccessRead && l.Object.Kind() == ir.KindVariable && w.IsConstant(l):
		return 0
	case l.IsArgument():
		return analysis.MemoryOf(ir.MemoryArg, access)
	case l.IsIdentified():
		return analysis.MemoryOf(ir.MemoryOther, access)
	}
	return analysis.MemoryOf(ir.MemoryArg, access) | analysis.MemoryOf(ir.MemoryOther, access) | analysis.MemoryOf(ir.MemoryErrno, access)
}

func (w *worker) addCall(s *analysis.Summary, call *ir.Instruction) {
	if analysis.IsHint(call) {
		return
	}
	own := w.Call(call)
	if call.Opcode() == ir.OpInvoke && catchesAll(call.Successor(1)) { // what it throws comes out only by a resume
		own.Traits |= analysis.NoUnwind
	}
	s.Traits &= own.Traits | analysis.NoReturn | analysis.Convergent
	s.Traits |= own.Traits & analysis.Convergent
	s.Memory |= own.Memory.With(ir.MemoryArg, ir.AccessNone)
	if other := own.Memory.At(ir.MemoryOther); other != ir.AccessNone { // it may reach an argument that has escaped
		s.Memory |= analysis.MemoryOf(ir.MemoryArg, other)
	}
	for i := range call.NumArgs() {
		if access, t := own.Through(i), call.Arg(i).Type(); access != ir.AccessNone && t.IsPointer() {
			l := w.Argument(call, i)
			s.Memory |= w.effectOn(&l, access)
		} else if t.Scalar().IsPointer() {
			s.Memory |= access.Everywhere()
		}
	}
}

// catchesAll reports whether every exception stops at a pad. The unwinder looks past any other for a handler, even one that never resumes.
func catchesAll(pad *ir.Block) bool {
	for _, clause := range pad.FirstNonPhi().Operands() {
		if clause.Kind() == ir.KindNull || clause.Type().IsArray() && clause.Type().Len() == 0 {
			return pad.IsLandingPad()
		}
	}
	return false
}

func (w *worker) summarizeParameters(s *analysis.Summary, v *version) {
	fn := w.body.Function()
	for i, arg := range w.body.Args() {
		if !arg.HasUses() && w.view.self.optimized && isPassedAsItIs(fn, i) && !w.view.self.escapes && !w.view.self.mustTail && !fn.ValueType.IsVariadic() {
			v.unused |= analysis.Param(i)
		}
		// A parameter that became a constant is used under the constant's name.
		if constants := w.view.self.constants; !arg.Type().IsPointer() || constants != nil && constants[i] != nil {
			continue
		}
		if uses := w.Trace(arg.AsValue()); !uses.Escapes {
			if !uses.Returned {
				s.NotCaptured |= analysis.Param(i)
			}
			if !uses.Returned && !uses.Compared {
				s.NotCompared |= analysis.Param(i)
			}
			if uses.Access&ir.AccessRead == 0 {
				s.NotRead |= analysis.Param(i)
			}
			if uses.Access&ir.AccessWrite == 0 {
				s.NotWritten |= analysis.Param(i)
			}
		}
	}
}

// returnSurvey is what all of a function's results have in common.
type returnSurvey struct {
	constant               *ir.Value
	varies, nonNull, fresh bool
}

func (r *returnSurvey) add(w *worker, ret *ir.Instruction) {
	if ret.NumOperands() == 0 {
		return
	}
	v := ret.Operand(0)
	if r.varies = r.varies || !v.IsConstant() || v.IsUndefOrPoison() || r.constant != nil && !ir.SameValue(v, r.constant); !r.varies {
		r.constant = v
	}
	if r.nonNull {
		facts := analysis.Known(v)
		r.nonNull = facts.IsNonZero()
	}
	r.fresh = r.fresh && w.isFresh(v, 2)
}

// isFresh reports whether a pointer is null, or is to new memory that nothing else has the address of.
func (w *worker) isFresh(v *ir.Value, depth int) bool {
	inst := v.AsInstruction()
	switch {
	case inst == nil:
		return v.Kind() == ir.KindNull
	case inst.Opcode() == ir.OpPhi && depth > 0 && inst.NumIncoming() <= 8:
		for _, incoming := range inst.Operands() {
			if !w.isFresh(incoming, depth-1) {
				return false
			}
		}
		return true
	}
	return inst.IsCall() && w.Call(inst).Traits.Has(analysis.ReturnsFresh) && !w.Trace(v).Escapes
}

// dropUnusedArguments passes poison where a callee never looks, so that what computed the argument may be dead.
func (w *worker) dropUnusedArguments() {
	if len(w.view.self.references) == 0 {
		return
	}
	for inst := range w.body.Instructions() {
		if !inst.IsCall() || inst.CalledFunction() == nil {
			continue
		}
		final := w.view.finalOf(w.view.nodeOf(&inst.CalledFunction().Global))
		for i := 0; final != nil && final.unused>>i != 0; i++ {
			if final.unused.Has(i) && w.Allow() {
				inst.SetOperand(i, ir.Poison(inst.Arg(i).Type()))
			}
		}
	}
}
