package ir

// Add makes the instruction add.
func (b *Builder) Add(x, y *Value) *Value { return b.Binary(OpAdd, x, y) }

// Sub makes the instruction sub.
func (b *Builder) Sub(x, y *Value) *Value { return b.Binary(OpSub, x, y) }

// Mul makes the instruction mul.
func (b *Builder) Mul(x, y *Value) *Value { return b.Binary(OpMul, x, y) }

// UDiv makes the instruction udiv.
func (b *Builder) UDiv(x, y *Value) *Value { return b.Binary(OpUDiv, x, y) }

// SDiv makes the instruction sdiv.
func (b *Builder) SDiv(x, y *Value) *Value { return b.Binary(OpSDiv, x, y) }

// URem makes the instruction urem.
func (b *Builder) URem(x, y *Value) *Value { return b.Binary(OpURem, x, y) }

// SRem makes the instruction srem.
func (b *Builder) SRem(x, y *Value) *Value { return b.Binary(OpSRem, x, y) }

// Shl makes the instruction shl.
func (b *Builder) Shl(x, y *Value) *Value { return b.Binary(OpShl, x, y) }

// LShr makes the instruction lshr.
func (b *Builder) LShr(x, y *Value) *Value { return b.Binary(OpLShr, x, y) }

// AShr makes the instruction ashr.
func (b *Builder) AShr(x, y *Value) *Value { return b.Binary(OpAShr, x, y) }

// And makes the instruction and.
func (b *Builder) And(x, y *Value) *Value { return b.Binary(OpAnd, x, y) }

// Or makes the instruction or.
func (b *Builder) Or(x, y *Value) *Value { return b.Binary(OpOr, x, y) }

// Xor makes the instruction xor.
func (b *Builder) Xor(x, y *Value) *Value { return b.Binary(OpXor, x, y) }

// FAdd makes the instruction fadd.
func (b *Builder) FAdd(x, y *Value) *Value { return b.Binary(OpFAdd, x, y) }

// FSub makes the instruction fsub.
func (b *Builder) FSub(x, y *Value) *Value { return b.Binary(OpFSub, x, y) }

// FMul makes the instruction fmul.
func (b *Builder) FMul(x, y *Value) *Value { return b.Binary(OpFMul, x, y) }

// FDiv makes the instruction fdiv.
func (b *Builder) FDiv(x, y *Value) *Value { return b.Binary(OpFDiv, x, y) }

// FRem makes the instruction frem.
func (b *Builder) FRem(x, y *Value) *Value { return b.Binary(OpFRem, x, y) }

// Trunc converts x to t with trunc.
func (b *Builder) Trunc(x *Value, t *Type) *Value { return b.Cast(OpTrunc, x, t) }

// ZExt converts x to t with zext.
func (b *Builder) ZExt(x *Value, t *Type) *Value { return b.Cast(OpZExt, x, t) }

// SExt converts x to t with sext.
func (b *Builder) SExt(x *Value, t *Type) *Value { return b.Cast(OpSExt, x, t) }

// FPTrunc converts x to t with fptrunc.
func (b *Builder) FPTrunc(x *Value, t *Type) *Value { return b.Cast(OpFPTrunc, x, t) }

// FPExt converts x to t with fpext.
func (b *Builder) FPExt(x *Value, t *Type) *Value { return b.Cast(OpFPExt, x, t) }

// FPToUI converts x to t with fptoui.
func (b *Builder) FPToUI(x *Value, t *Type) *Value { return b.Cast(OpFPToUI, x, t) }

// FPToSI converts x to t with fptosi.
func (b *Builder) FPToSI(x *Value, t *Type) *Value { return b.Cast(OpFPToSI, x, t) }

// UIToFP converts x to t with uitofp.
func (b *Builder) UIToFP(x *Value, t *Type) *Value { return b.Cast(OpUIToFP, x, t) }

// SIToFP converts x to t with sitofp.
func (b *Builder) SIToFP(x *Value, t *Type) *Value { return b.Cast(OpSIToFP, x, t) }

// PtrToInt converts x to t with ptrtoint.
func (b *Builder) PtrToInt(x *Value, t *Type) *Value { return b.Cast(OpPtrToInt, x, t) }

// PtrToAddr converts x to t with ptrtoaddr.
func (b *Builder) PtrToAddr(x *Value, t *Type) *Value { return b.Cast(OpPtrToAddr, x, t) }

// IntToPtr converts x to t with inttoptr.
func (b *Builder) IntToPtr(x *Value, t *Type) *Value { return b.Cast(OpIntToPtr, x, t) }

// BitCast converts x to t with bitcast.
func (b *Builder) BitCast(x *Value, t *Type) *Value { return b.Cast(OpBitCast, x, t) }

// AddrSpaceCast converts x to t with addrspacecast.
func (b *Builder) AddrSpaceCast(x *Value, t *Type) *Value { return b.Cast(OpAddrSpaceCast, x, t) }

// Convert converts an integer or floating-point number to any other such type, as a cast in C does. The two flags
// say whether x and the result are signed, if they are integers.
func (b *Builder) Convert(x *Value, signed bool, t *Type, toSigned bool) *Value {
	choose := func(first bool, a, b Opcode) Opcode {
		if first {
			return a
		}
		return b
	}
	switch from, to := typeOf(x).Scalar(), orVoid(t).Scalar(); {
	case from.IsFloat() && to.IsFloat():
		return b.Cast(choose(from.bits < to.bits, OpFPExt, OpFPTrunc), x, t)
	case from.IsFloat():
		return b.Cast(choose(toSigned, OpFPToSI, OpFPToUI), x, t)
	case to.IsFloat():
		return b.Cast(choose(signed, OpSIToFP, OpUIToFP), x, t)
	}
	return b.resize(choose(signed, OpSExt, OpZExt), x, t)
}

// Struct returns a literal struct with the given fields.
func (b *Builder) Struct(fields ...*Value) *Value {
	whole := Poison(StructType(typesOf(fields)...))
	for i, field := range fields {
		whole = b.InsertValue(whole, field, int32(i))
	}
	return whole
}
