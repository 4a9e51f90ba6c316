package legalize

import "github.com/lathe-ir/lathe/ir"

// Vectors describes a target's vector registers.
type Vectors struct{}

// legalVector reports whether the selector holds the vector type t as it is.
func (l *Legalizer) legalVector(t *ir.Type) bool { return t.Bits() == 128 && t.Elem().Bits() >= 8 }

// vector rewrites an instruction, or a call to an intrinsic, that has a vector operand or result.
// It reports whether it changed anything.
func (l *Legalizer) vector(inst *ir.Instruction) bool {
	for i := range inst.NumOperands() {
		l.requireLegal(inst.Operand(i).Type())
	}
	l.requireLegal(inst.Type())
	return false
}

func (l *Legalizer) requireLegal(t *ir.Type) {
	if !l.isLegal(t) {
		l.fail("the type %s is not supported on this target", t)
	}
}

// vectorPieceTypes returns the types of the pieces that a phi of an illegal vector type gets.
func (l *Legalizer) vectorPieceTypes(t *ir.Type) []*ir.Type {
	l.requireLegal(t)
	return nil
}

// canonicalVectorPieces returns pieces of v that have those types. It may emit code.
func (l *Legalizer) canonicalVectorPieces(v *ir.Value) []*ir.Value { return l.pieces(v) }

// vectorConstantPieces takes apart a constant of illegal vector type whose lanes are numbers.
func (l *Legalizer) vectorConstantPieces(c *ir.Constant) []*ir.Value {
	l.requireLegal(c.Type())
	return nil
}

// vectorPartTypes returns the legal types in which LLVM passes an illegal vector type.
func (l *Legalizer) vectorPartTypes(t *ir.Type) []*ir.Type { return l.pieceTypes(t) }

// vectorToParts returns values of those types. It may emit code.
func (l *Legalizer) vectorToParts(v *ir.Value) []*ir.Value { return l.canonicalPieces(v) }

// vectorFromParts is the inverse of vectorToParts.
func (l *Legalizer) vectorFromParts(t *ir.Type, parts []*ir.Value) *ir.Value {
	return l.compose(t, parts...)
}
