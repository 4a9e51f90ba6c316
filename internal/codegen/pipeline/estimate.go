package pipeline

import (
	"cmp"
	"strconv"

	"github.com/lathe-ir/lathe/internal/codegen/claim"
	"github.com/lathe-ir/lathe/internal/codegen/rewrite"
	"github.com/lathe-ir/lathe/internal/cost"
	"github.com/lathe-ir/lathe/internal/optimize/estimate"
	"github.com/lathe-ir/lathe/ir"
)

// preferredBits reads the attribute that clang's -mprefer-vector-width gives.
func preferredBits(attributes *ir.AttributeSet) int {
	text, _ := attributes.Lookup("prefer-vector-width")
	bits, _ := strconv.Atoi(text)
	return max(bits, 0)
}

// neededBits reads the attribute with which clang gives the widest vector in a function's source, or gives -1. All
// that matters is which register holds it, so it is rounded up, and most functions then share one cached processor.
func neededBits(attributes *ir.AttributeSet) int {
	const step = 256
	text, _ := attributes.Lookup("min-legal-vector-width")
	bits, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return -1
	}
	return max(int(bits)+step-1, step) / step * step
}

// describeProcessor tells the optimiser about the processor of the function in hand.
func (w *worker) describeProcessor(preferredBits int) *estimate.Target {
	vectors, tuning := &w.processor.legal.Vectors, w.backend.Tuning(w.processor.features)
	if w.estimated.Lower == nil {
		w.estimated.Lower = w.lowerTrial
	}
	w.estimated = estimate.Target{
		VectorBits:      min(vectors.MaxBits(), max(cmp.Or(preferredBits, tuning.VectorBits), vectors.MinBits())),
		VectorRegisters: tuning.VectorRegisters, Extra: vectors.Extra, Masks: vectors.MaskLanes > 0,
		ShufflesBytes: vectors.ShufflesBytes, UnrolledSize: tuning.UnrolledSize, NoLibrary: !w.processor.legal.Library,
		WidensOperands: vectors.ResizesByHalves,
		Model:          tuning.Model, Lower: w.estimated.Lower, Stated: claim.Cycles, Classify: classifyInternal,
	}
	return &w.estimated
}

// lowerTrial claims and legalises a piece of trial code, so that the optimiser can price it.
func (w *worker) lowerTrial(trial *ir.Body) error {
	body := w.fn.Body
	w.fn.Body = trial
	w.backend.Claim(&w.fn)
	w.fn.Body = body
	return w.legalizer.Run(trial, w.processor.legal)
}

// classifyInternal gives the class of one of the legaliser's own intrinsics, where it is not that of any simple operation.
func classifyInternal(call *ir.Instruction) (cost.Class, bool) {
	switch rewrite.InternalCall(call.AsValue()) {
	case rewrite.Gather, rewrite.GatherIndexed:
		return cost.GatherLane, true
	case rewrite.ScatterIndexed:
		return cost.ScatterLane, true
	case rewrite.MaskedLoad:
		return cost.VectorLoad, true
	case rewrite.MaskedStore:
		return cost.VectorStore, true
	case rewrite.Blend:
		return cost.VariableBlend, true
	case rewrite.FloatAnd, rewrite.FloatAndNot, rewrite.FloatOr, rewrite.FloatXor:
		return cost.VectorLogic, true
	case rewrite.Lesser, rewrite.Greater, rewrite.CompareFloat:
		return cost.FloatMinMax, true
	case rewrite.ShlAll, rewrite.LShrAll, rewrite.AShrAll:
		return cost.VectorShift, true
	case rewrite.UMulHigh, rewrite.SMulHigh, rewrite.UMulHalves, rewrite.SMulHalves, rewrite.DotPairs, rewrite.SumSProducts, rewrite.SumUProducts:
		return cost.VectorMultiply, true
	case rewrite.PackSigned, rewrite.PackUnsigned, rewrite.LookUpBytes:
		return cost.ByteShuffle, true
	case rewrite.SignBits:
		return cost.FromVector, true
	}
	return 0, false
}
