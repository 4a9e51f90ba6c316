// Package legalize rewrites a function's IR until a selector can take every type and operation in it.
//
// It needs a verified body that is private to the caller. It leaves no unreachable block (but for
// empty ones whose address is taken), at most one indirectbr, and only these types:
//
//   - i8, i16, i32, i64 and pointers, with all operations
//   - i1, in comparisons' results, and, or, xor, select, phi, br, zext, sext, trunc, loads and stores
//   - float, double and x86_fp80, with arithmetic, and signed conversions to and from i32 and i64
//   - half, bfloat and fp128, for storage
//   - the target's vectors
//
// Signatures stay as they are. An argument or result of any other type is read only by [ReadPart],
// and is made only by [JoinParts]. A constant expression is an address plus a constant offset, the
// ptrtoint of one to i64, or an inttoptr of an integer. Intrinsics and rare operations remain only
// where the [Target] selects them.
//
// The work is one walk over the blocks, each after its dominators. An instruction is rewritten by
// emitting others before it, and the walk resumes at the first of those. So a rewrite takes one
// step, and what it emits need not be legal yet: <4 x i128> becomes four i128, and each of those two
// i64. A value of illegal type stands for its pieces, which its users look up.
package legalize

import (
	"cmp"

	"github.com/lathe-ir/lathe/internal/codegen/linkage"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/codegen/vector"
	"github.com/lathe-ir/lathe/ir"
)

// A function may grow by maxAdded instructions, and by maxAddedEach for each that it had.
const (
	maxAdded     = 1 << 20
	maxAddedEach = 64
)

// maxParts is the most registers that one struct or array may take.
const maxParts = 1 << 16

// A Legalizer holds the memory that is reused from one function to the next.
// The zero value is ready to use, by one goroutine.
type Legalizer struct {
	// Linkage says how globals are reached. Without it, all are taken to be at hand.
	Linkage *linkage.Policy

	shared
	integers
	intIntrinsics
	floats
	builtins
	aggregates
	signatures
	atomics

	module  *ir.Module // the one that the caches are for
	caches  map[*Target]*targetCache
	phis    []*ir.Instruction // those whose entries are rewritten after the walk
	entryOf []int32           // by block ID: the latest phi entry seen for that predecessor
}

func (l *Legalizer) reset(body *ir.Body, target *Target) {
	s := &l.shared
	l.integers, l.intIntrinsics, l.floats, l.builtins, l.aggregates = integers{shared: s}, intIntrinsics{s}, floats{s}, builtins{s}, aggregates{s}
	l.signatures, l.atomics, l.phis = signatures{integers: &l.integers}, atomics{&l.signatures}, l.phis[:0]
	s.Begin(body, cmp.Or(target.Layout, body.Module().Layout), &s.vectors)
	// The caches would otherwise keep alive every module that this Legalizer has seen.
	if module := body.Module(); module != l.module {
		l.module, l.target, l.caches = module, nil, map[*Target]*targetCache{}
	}
	if target != l.target {
		l.target, l.cache = target, l.caches[target]
	}
	if l.cache == nil || l.cache.layout != l.Layout {
		l.cache = &targetCache{selected: map[*ir.Function]bool{}, parts: map[partsKey][]Part{}, layout: l.Layout}
		l.caches[target] = l.cache
	}
	s.vectors.Reset(&s.Rewriter, &target.Vectors, &l.cache.vectors, scalars{l})
}

// scalars is what the vector phase needs of the others.
type scalars struct{ l *Legalizer }

func (s scalars) IsLegal(t *ir.Type) bool                           { return s.l.isLegal(t) }
func (s scalars) ExpandArithmetic(call *ir.Instruction) bool        { return s.l.expandArithmetic(call) }
func (s scalars) Piecewise(inst *ir.Instruction)                    { s.l.piecewise(inst) }
func (s scalars) FromParts(t *ir.Type, parts []*ir.Value) *ir.Value { return s.l.fromParts(t, parts) }

func (s scalars) PartsOf(t *ir.Type) (first *ir.Type, count int) {
	parts := s.l.Parts(t)
	return parts[0].Type, len(parts)
}

// vector rewrites an instruction that has a vector operand or result.
func (l *Legalizer) vector(inst *ir.Instruction) bool {
	if inst.Intrinsic() != ir.IntrinsicOther || vector.IsPartialSum(inst) {
		return l.vectors.Rewrite(inst)
	}
	if !l.selects(inst.Callee().AsFunction()) {
		l.refuseIntrinsic(inst)
	}
	return l.pass(inst)
}

// Run legalises body for the target. An error is an *ir.Error, and leaves the body unusable.
func (l *Legalizer) Run(body *ir.Body, target *Target) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case rewrite.Refusal:
			err = r.Err
		default:
			panic(r)
		}
	}()
	l.reset(body, target)
	l.mergeIndirectBranches()
	l.BeginBlocks()
	l.receiveArguments()
	for block := range l.Blocks {
		l.walk(block.First(), nil)
	}
	l.finishPhis()
	l.RemoveDead()
	return nil
}

// walk legalises from inst up to stop, or to the end of its block.
func (l *Legalizer) walk(inst, stop *ir.Instruction) {
	for inst != stop {
		if inst.ID() >= l.FirstNew {
			l.MayBeDead(inst)
		}
		if isPlainlyLegal(inst) {
			inst = inst.Next()
			continue
		}
		traits := traitsOf(inst)
		if traits&concerns[inst.Opcode()] == 0 && traits&traitIllegal == 0 {
			inst = inst.Next()
			continue
		}
		block, prev := inst.Block(), inst.Prev()
		switch {
		case !l.rewrite(inst, traits):
			inst = inst.Next()
		case prev != nil:
			inst = prev.Next()
		default:
			inst = block.First()
		}
	}
}

// rewrite takes one step towards making inst legal. It reports whether it changed anything.
func (l *Legalizer) rewrite(inst *ir.Instruction, traits trait) bool {
	if l.Peek(&inst.Value).Settled {
		return false
	}
	if traits&traitVector != 0 {
		l.vectors.Prepare()
	}
	l.Current = inst
	op := inst.Opcode()
	if op == ir.OpCall && traits&^(traitAlways|traitBool|traitStorageFloat) == 0 && l.callIsPlain(inst) {
		return false
	}
	if limit := maxAdded + maxAddedEach*l.FirstNew; l.Body.NumValues()-l.FirstNew > limit {
		l.Current = nil
		l.Fail("its wide integers, vectors or aggregates would take more than %d instructions; use loops over memory", limit)
	}
	l.B.SetInsertBefore(inst)
	if traits&traitExotic != 0 {
		l.checkExoticTypes(inst)
	}
	if op == ir.OpPhi {
		return l.phi(inst)
	}
	if traits&traitExpression != 0 && l.expandConstantOperands(inst) {
		return true
	}
	switch {
	case inst.IsCall():
		return l.call(inst, traits)
	case op == ir.OpRet || op == ir.OpResume:
		return l.exit(inst)
	case op == ir.OpLandingPad:
		return l.receiveResult(inst)
	case op.IsPad() || op == ir.OpCatchRet || op == ir.OpCleanupRet:
		l.Fail("%s is for Windows exception handling, which is not supported", op)
	case op == ir.OpBr:
		return l.foldBranch(inst)
	case op == ir.OpVAArg:
		return l.vaArg(inst)
	case op == ir.OpCmpXchg || op == ir.OpAtomicRMW || (op == ir.OpLoad || op == ir.OpStore) && inst.Ordering() != ir.NotAtomic:
		return l.atomic(inst)
	case traits&traitAggregate != 0:
		return l.aggregate(inst)
	case traits&traitVector != 0:
		return l.vector(inst)
	}
	return l.scalar(inst, traits)
}

// scalar rewrites an instruction that has no vector or aggregate in it.
func (l *Legalizer) scalar(inst *ir.Instruction, traits trait) bool {
	switch op := inst.Opcode(); op {
	case ir.OpFPToSI, ir.OpFPToUI:
		return l.floatToInt(inst)
	case ir.OpSIToFP, ir.OpUIToFP:
		return l.intToFloat(inst)
	case ir.OpFNeg, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFCmp, ir.OpFPExt, ir.OpFPTrunc:
		return traits&concerns[op] != 0 && l.float(inst)
	case ir.OpBitCast:
		return l.bitCast(inst)
	case ir.OpAddrSpaceCast:
		if l.target.SelectsOperation(inst) {
			return false
		}
		l.Replace(inst, l.B.IntToPtr(l.B.PtrToInt(inst.Operand(0), ir.I64), inst.Type()))
		return true
	case ir.OpPtrToAddr:
		inst.SetOpcode(ir.OpPtrToInt)
		return true
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		if l.divideByConstant(inst) {
			return true
		}
		traits &^= traitAlways
		if traits&traitBool != 0 {
			traits |= traitOddInt
		}
	}
	if traits&(traitOddInt|concerns[inst.Opcode()]) == 0 {
		return false
	}
	l.integer(inst)
	return true
}
