package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/arch/arm64/encoding/format"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

func bitLength(number int64) int { return bits.Len64(uint64(number)) }

// lowBits returns the bits of a number that a type has.
func lowBits(number int64, typ mc.Type) int64 { return number & (1<<typ.Bits() - 1) }

// runOf returns the place and length of the ones in a mask, if they are all in a row.
func runOf(mask int64) (at, length int64, ok bool) {
	at, length = log2(mask), int64(bits.OnesCount64(uint64(mask)))
	return at, length, mask != 0 && at+length == int64(bitLength(mask))
}

// bitmask returns a logical immediate with a number's bits. With anyAbove, the bits above a narrow type may be set.
func (l *operands) bitmask(number int64, typ mc.Type, anyAbove bool) (mir.Operand, bool) {
	number = lowBits(number, typ)
	candidates := [...]int64{number, number | -1<<typ.Bits(), number * pick[int64](typ == mc.I8, 0x01010101, 0x10001)}
	for _, mask := range candidates[:pick(anyAbove && typ.Bits() < 32, len(candidates), 1)] {
		if _, ok := format.EncodeBitmask(uint64(mask), int(widthOf(typ))); ok {
			return l.Func.NewImm(pick(typ == mc.I64, mask, int64(int32(mask)))), true
		}
	}
	return mir.Operand{}, false
}

// logic selects an and, or or xor that has a constant, or that moves a bit field or joins conditions.
func (l *scalars) logic(inst *ir.Instruction, typ mc.Type) mir.VReg {
	opcode, x := inst.Opcode(), inst.Operand(0)
	if inst.Type() == ir.I1 && (l.isChain(inst, 0) || isel.NegationOf(inst) != nil && l.isTest(x)) {
		return l.setIf(l.conditionOf(inst, true))
	}
	number, isConstant := isel.ConstantBits(inst.Operand(1))
	switch {
	case !isConstant:
		return l.logicOfRegisters(inst, typ)
	case number == -1 && opcode == ir.OpXor:
		return 0
	case opcode == ir.OpAnd:
		if reg := l.maskField(x, lowBits(number, typ), typ); reg != 0 {
			return reg
		}
	}
	mask, ok := l.bitmask(number, typ, true)
	switch {
	case !ok && opcode == ir.OpAnd && typ == mc.I64 && uint64(number) < 1<<32:
		if mask, ok = l.bitmask(number, mc.I32, false); ok {
			return l.Emit(isa.ANDWri, typ, l.Use(x), mask)
		}
	case !ok && opcode == ir.OpOr && inst.Flags().Has(ir.FlagDisjoint) && uint64(number) < 1<<12:
		return l.addConstant(l.Reg(x), number, typ)
	case !ok:
	case opcode == ir.OpAnd:
		return l.Emit(bySize(typ, isa.ANDWri, isa.ANDXri), typ, l.Use(x), mask)
	case opcode == ir.OpOr:
		return l.Emit(bySize(typ, isa.ORRWri, isa.ORRXri), typ, l.Use(x), mask)
	default:
		return l.Emit(bySize(typ, isa.EORWri, isa.EORXri), typ, l.Use(x), mask)
	}
	return 0
}

// logicOfRegisters selects what the patterns cannot say of an and, or or xor with no constant, or returns zero.
func (l *scalars) logicOfRegisters(inst *ir.Instruction, typ mc.Type) mir.VReg {
	op := pick(inst.Opcode() == ir.OpAnd, bySize(typ, isa.ANDWrror, isa.ANDXrror), bySize(typ, isa.EORWrror, isa.EORXrror))
	if inst.Opcode() == ir.OpOr {
		if joined, ok := l.Joiner.Loads(inst); ok {
			return l.loadJoined(joined, typ)
		}
		if reg := l.insertField(inst, typ); reg != 0 {
			return reg
		}
		op = bySize(typ, isa.ORRWrror, isa.ORRXrror)
	}
	for side := range 2 {
		call := inst.Operand(side).AsInstruction()
		if call == nil || call.Opcode() != ir.OpCall || call.Intrinsic() != ir.IntrinsicFshl && call.Intrinsic() != ir.IntrinsicFshr {
			continue
		}
		if count, ok := call.Arg(2).IntValue(); ok && typ >= mc.I32 && call.Arg(0) == call.Arg(1) && l.CanCover(call) {
			right := pick(call.Intrinsic() == ir.IntrinsicFshl, -count, count) & (widthOf(typ) - 1)
			return l.Emit(op, typ, l.Use(inst.Operand(1-side)), l.Use(call.Arg(0)), imm(right))
		}
	}
	return 0
}

func (l *operands) extract(v *ir.Value, at, length int64, signed bool, typ mc.Type) mir.VReg {
	op := pick(signed, bySize(typ, isa.SBFXW, isa.SBFXX), bySize(typ, isa.UBFXW, isa.UBFXX))
	return l.Emit(op, typ, l.Use(v), imm(at), imm(length))
}

func (l *scalars) deposit(v *ir.Value, at, length int64, signed bool, typ mc.Type) mir.VReg {
	op := pick(signed, bySize(typ, isa.SBFIZW, isa.SBFIZX), bySize(typ, isa.UBFIZW, isa.UBFIZX))
	return l.Emit(op, typ, l.Use(v), imm(at), imm(min(length, widthOf(typ)-at)))
}

// shiftOf returns the operand and the count of a shift by a constant, if the Root may as well use that operand.
func (l *scalars) shiftOf(v *ir.Value, opcode ir.Opcode) (shifted *ir.Value, count int64) {
	inst := v.AsInstruction()
	if count, ok := constantOperand(inst, opcode); ok && uint64(count) < uint64(v.Type().Bits()) && inst.Block() == l.Root.Block() {
		return inst.Operand(0), count
	}
	return nil, 0
}

// maskField selects x & mask as an extension or a bit-field move, or returns zero.
func (l *scalars) maskField(x *ir.Value, mask int64, typ mc.Type) mir.VReg {
	at, length, ok := runOf(mask)
	if !ok {
		return 0
	}
	if shifted, count := l.shiftOf(x, ir.OpShl); shifted != nil && count == at {
		return l.deposit(shifted, at, length, false, typ)
	}
	if at != 0 {
		return 0
	}
	wide := x
	if truncation := l.Covered(x, ir.OpTrunc); truncation != nil {
		wide = truncation.Operand(0)
	}
	size := int64(wide.Type().Bits())
	if shifted, count := l.shiftOf(wide, ir.OpLShr); shifted != nil {
		return l.extract(shifted, count, min(length, size-count), false, isel.TypeOf(wide.Type()))
	}
	if shifted, count := l.shiftOf(wide, ir.OpAShr); shifted != nil && count+length <= size {
		return l.extract(shifted, count, length, false, isel.TypeOf(wide.Type()))
	}
	if length == 8 || length == 16 || length == 32 {
		return l.Emit([...]mc.Opcode{isa.UXTBW, isa.UXTHW, isa.MOVWrr}[length/16], typ, l.Use(x))
	}
	return 0
}

// shift selects a shift by a constant that makes a bit-field move with the instruction before it, or returns zero.
func (l *scalars) shift(inst *ir.Instruction, typ mc.Type) mir.VReg {
	x, size := inst.Operand(0), int64(typ.Bits())
	count, ok := inst.Operand(1).IntValue()
	if !ok || count <= 0 || count >= size {
		return 0
	}
	signed := inst.Opcode() == ir.OpAShr
	if inst.Opcode() == ir.OpShl {
		if source, length, signed := l.lowField(x); source != nil {
			return l.deposit(source, count, length, signed, typ)
		}
	} else if shifted, up := l.shiftOf(x, ir.OpShl); shifted != nil && up <= count {
		return l.extract(shifted, count-up, size-count, signed, typ)
	} else if shifted != nil {
		return l.deposit(shifted, up-count, size-up, signed, typ)
	} else if source, length, extendsSign := l.lowField(x); source != nil && count < length && (signed || !extendsSign) {
		return l.extract(source, count, length-count, extendsSign, typ)
	}
	return 0
}

// lowField returns the value whose lowest bits v is an extension of, and how many, if the Root may do that work.
func (l *scalars) lowField(v *ir.Value) (source *ir.Value, length int64, signed bool) {
	inst := v.AsInstruction()
	if inst == nil {
		return nil, 0, false
	}
	switch opcode := inst.Opcode(); opcode {
	case ir.OpZExt, ir.OpSExt:
		if inst.Block() == l.Root.Block() && (!l.Wanted(v) || !inst.Operand(0).HasOneUse()) {
			return inst.Operand(0), int64(inst.Operand(0).Type().Bits()), opcode == ir.OpSExt
		}
	case ir.OpAnd:
		mask, _ := inst.Operand(1).UintValue()
		if at, length, ok := runOf(int64(mask)); ok && at == 0 && length < int64(v.Type().Bits()) && l.CanCover(inst) {
			return inst.Operand(0), length, false
		}
	}
	return nil, 0, false
}

// insertField selects (x & ^field) | y as a bfi, when y lies within the field. Otherwise it returns zero.
func (l *scalars) insertField(or *ir.Instruction, typ mc.Type) mir.VReg {
	for side := range 2 {
		kept := l.Covered(or.Operand(side), ir.OpAnd)
		mask, isConstant := constantOperand(kept, ir.OpAnd)
		at, length, ok := runOf(lowBits(^mask, typ))
		if !isConstant || !ok {
			continue
		}
		y := or.Operand(1 - side)
		masked := l.Covered(y, ir.OpAnd)
		var source *ir.Value
		if inner, isConstant := constantOperand(masked, ir.OpAnd); isConstant && lowBits(inner, typ) == lowBits(^mask, typ) {
			if source = masked.Operand(0); at != 0 {
				shifted, count := l.shiftOf(source, ir.OpShl)
				source = pick(count == at, shifted, nil)
			}
		} else if shifted, count := l.shiftOf(y, ir.OpShl); shifted != nil && count == at && at+length == int64(typ.Bits()) {
			source = shifted
		} else if shifted != nil && count == at || at == 0 {
			narrow, size, signed := l.lowField(pick(at == 0, y, shifted))
			source = pick(size == length && !signed, narrow, nil)
		}
		if source != nil {
			return l.Emit(bySize(typ, isa.BFIW, isa.BFIX), typ, l.Use(kept.Operand(0)), l.Use(source), imm(at), imm(length))
		}
	}
	return 0
}

// funnelShift selects llvm.fshl or llvm.fshr on 32 or 64 bits.
func (l *scalars) funnelShift(call *ir.Instruction) {
	typ, left := isel.TypeOf(call.Type()), call.Intrinsic() == ir.IntrinsicFshl
	high, low, last := l.Use(call.Arg(0)), l.Use(call.Arg(1)), widthOf(typ)-1
	if count, ok := call.Arg(2).IntValue(); ok {
		if count&last == 0 {
			l.Result(pick(left, high, low).VReg())
		} else {
			l.Result(l.Emit(bySize(typ, isa.EXTRW, isa.EXTRX), typ, high, low, imm(pick(left, -count, count)&last)))
		}
		return
	}
	emit := func(op32, op64 mc.Opcode, inputs ...mir.Operand) mir.Operand {
		return mir.Use(l.Emit(bySize(typ, op32, op64), typ, inputs...))
	}
	count := l.Use(call.Arg(2))
	switch {
	case high == low && left:
		count = emit(isa.NEGWrr, isa.NEGXrr, count)
		fallthrough
	case high == low:
		l.Result(emit(isa.RORWrr, isa.RORXrr, high, count).VReg())
		return
	case left:
		high = emit(isa.LSLWrr, isa.LSLXrr, high, count)
		low = emit(isa.LSRWrr, isa.LSRXrr, emit(isa.LSRWri, isa.LSRXri, low, imm(1)), emit(isa.MVNWrr, isa.MVNXrr, count))
	default:
		high = emit(isa.LSLWrr, isa.LSLXrr, emit(isa.LSLWri, isa.LSLXri, high, imm(1)), emit(isa.MVNWrr, isa.MVNXrr, count))
		low = emit(isa.LSRWrr, isa.LSRXrr, low, count)
	}
	l.Result(emit(isa.ORRWrr, isa.ORRXrr, high, low).VReg())
}
