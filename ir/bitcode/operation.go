package bitcode

import "github.com/lathe-ir/lathe/ir"

var (
	castOpcodes = [...]ir.Opcode{
		ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpFPToUI, ir.OpFPToSI, ir.OpUIToFP, ir.OpSIToFP, ir.OpFPTrunc, ir.OpFPExt,
		ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpPtrToAddr,
	}
	integerOpcodes = [...]ir.Opcode{
		ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr,
		ir.OpAnd, ir.OpOr, ir.OpXor,
	}
	// Floats have no unsigned operations, so the type check refuses the two that are here.
	floatOpcodes = [...]ir.Opcode{ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpUDiv, ir.OpFDiv, ir.OpURem, ir.OpFRem}
	unaryOpcodes = [...]ir.Opcode{ir.OpFNeg}

	// fastMathFlags are in the order of their bits. The lowest is from the time when "fast" was one flag.
	fastMathFlags = [...]ir.Flags{
		ir.FlagFast, ir.FlagNNaN, ir.FlagNInf, ir.FlagNSZ, ir.FlagARcp, ir.FlagContract, ir.FlagAFn, ir.FlagReassoc,
	}
)

func (s *stream) castOpcode() ir.Opcode  { return known(s, castOpcodes[:], s.uint(), "cast") }
func (s *stream) unaryOpcode() ir.Opcode { return known(s, unaryOpcodes[:], s.uint(), "operation") }

func (s *stream) binaryOpcode(t *ir.Type) ir.Opcode {
	if t.Scalar().IsFloat() {
		return known(s, floatOpcodes[:], s.uint(), "floating-point operation")
	}
	return known(s, integerOpcodes[:], s.uint(), "operation")
}

func (s *stream) predicate() ir.Predicate {
	return ir.Predicate(s.atMost(uint64(ir.IntSLE), "a predicate"))
}

// flagsOf returns what the bits of a record's flags mean for an operation.
func flagsOf(op ir.Opcode, bits uint64) (flags ir.Flags) {
	if bits == 0 {
		return 0
	}
	switch allowed := op.AllowedFlags(); allowed {
	case ir.FlagNUW | ir.FlagNSW:
		return ir.Flags(bits&1)*ir.FlagNUW | ir.Flags(bits>>1&1)*ir.FlagNSW
	case ir.FlagInBounds | ir.FlagNUSW | ir.FlagNUW:
		return ir.Flags(bits&1)*ir.FlagInBounds | ir.Flags(bits>>1&^bits&1)*ir.FlagNUSW | ir.Flags(bits>>2&1)*ir.FlagNUW
	case ir.FlagFast:
		for i, flag := range fastMathFlags {
			flags |= ir.Flags(bits>>i&1) * flag
		}
		return flags
	default: // it has one flag, or none
		return ir.Flags(bits&1) * allowed
	}
}

// flagBits is the inverse of flagsOf.
func flagBits(op ir.Opcode, flags ir.Flags) (bits uint64) {
	switch op.AllowedFlags() {
	case ir.FlagNUW | ir.FlagNSW:
		return bit(flags.Has(ir.FlagNUW)) | bit(flags.Has(ir.FlagNSW))<<1
	case ir.FlagInBounds | ir.FlagNUSW | ir.FlagNUW:
		return bit(flags.Has(ir.FlagInBounds))*3 | bit(flags.Has(ir.FlagNUSW))<<1 | bit(flags.Has(ir.FlagNUW))<<2
	case ir.FlagFast:
		for i, flag := range fastMathFlags[1:] {
			bits |= bit(flags.Has(flag)) << (i + 1)
		}
		return bits
	}
	return bit(flags != 0)
}

// optionalFlags returns the operand that ends a record if the operation has any flags.
func optionalFlags(op ir.Opcode, flags ir.Flags) []uint64 {
	if flags == 0 {
		return nil
	}
	return []uint64{flagBits(op, flags)}
}

func binaryNumber(op ir.Opcode) uint64 {
	if op >= ir.OpFAdd {
		return numberIn(floatOpcodes[:], op)
	}
	return numberIn(integerOpcodes[:], op)
}
