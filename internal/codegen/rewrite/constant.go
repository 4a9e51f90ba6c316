package rewrite

import "github.com/lathe-ir/lathe/ir"

// constantPieces takes apart a constant that needs no expansion.
func (r *Rewriter) constantPieces(c *ir.Constant) []*ir.Value {
	if c.Type().IsVector() {
		return r.vectors.PiecesOfConstant(c)
	}
	types := r.PieceTypes(c.Type())
	pieces := r.Values(len(types))
	for i, t := range types {
		switch {
		case c.Type().IsAggregate():
			pieces[i] = c.Element(i)
		case c.Kind() == ir.KindInt:
			pieces[i] = r.B.Int(t, int64(c.Word(i)))
		default: // undef or poison
			pieces[i] = ir.Zero(t)
		}
	}
	return pieces
}

// NeedsExpansion reports whether v is a constant that must be computed by instructions.
func (r *Rewriter) NeedsExpansion(v *ir.Value) bool {
	c := v.AsConstant()
	switch v.Kind() {
	case ir.KindAggregate, ir.KindSplat:
		for i := range c.NumOperands() {
			if element := c.Operand(i); r.NeedsExpansion(element) || v.Type().IsVector() && !IsNumber(element) {
				return true
			}
		}
	case ir.KindExpr:
		switch x := c.Operand(0); c.Opcode() {
		case ir.OpIntToPtr:
			return x.Kind() != ir.KindInt || x.Type() != ir.I64
		case ir.OpPtrToInt:
			return v.Type() != ir.I64 || !isAddress(x)
		}
		return !isAddress(v)
	case ir.KindDSOLocalEquivalent, ir.KindNoCFI, ir.KindPtrAuth:
		return true
	}
	return false
}

func IsNumber(v *ir.Value) bool { return v.Kind() >= ir.KindInt && v.Kind() <= ir.KindPoison }

// isAddress reports whether v is a global or block address, plus a constant offset.
func isAddress(v *ir.Value) bool {
	if v.Kind() != ir.KindExpr {
		return v.AsGlobal() != nil || v.Kind() == ir.KindBlockAddress
	}
	c := v.AsConstant()
	if c.Opcode() != ir.OpGetElementPtr {
		return false
	}
	for i := 1; i < c.NumOperands(); i++ {
		if _, ok := c.Operand(i).IntValue(); !ok {
			return false
		}
	}
	return isAddress(c.Operand(0))
}
