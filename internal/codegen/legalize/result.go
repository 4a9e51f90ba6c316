package legalize

import "github.com/lathe-ir/lathe/ir"

// Result is all that a selector needs beside the legal body. It holds until the next Run.
type Result struct {
	Signatures Signatures
	// HasVectors says that the body had some vector.
	HasVectors bool
	firstAdded int
}

// Signatures says how the legaliser split the types that it left in signatures.
type Signatures interface {
	// Parts returns the legal pieces of an argument or result.
	Parts(t *ir.Type) []Part
	// OperandParts is Parts for inline assembly.
	OperandParts(t *ir.Type) []Part
	// ReturnsInMemory reports whether a result is returned through a hidden first argument.
	ReturnsInMemory(signature *ir.Type, cc ir.CallConv) bool
}

// Result describes the latest body.
func (l *Legalizer) Result() Result { return Result{&l.signatures, l.vectors.HasVectors(), l.FirstNew} }

// Added reports whether the legaliser added inst.
func (r Result) Added(inst *ir.Instruction) bool { return inst.ID() >= r.firstAdded }
