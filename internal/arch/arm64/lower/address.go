package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/arm64/isa"
	"github.com/lathe-ir/lathe/internal/arch/arm64/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

const (
	// maxFoldedOffset leaves room in a displacement for a frame offset or the size of a copy.
	maxFoldedOffset = 1 << 30
	// maxAddressDepth bounds how many instructions an address takes in.
	maxAddressDepth = 6
	// anySize is the size of an access that takes only a base and a displacement.
	anySize = -1
)

// term is index*stride, where the index may first be extended from 32 bits.
type term struct {
	index  *ir.Value
	stride int64
	// mode is Indexed, IndexedUXTW or IndexedSXTW.
	mode isa.Mode
}

// isNear reports whether the Root should use inst's operand in place of inst, when that costs no instruction.
func (l *operands) isNear(inst *ir.Instruction) bool {
	return inst.Block() == l.Root.Block() || l.Loops.Of(int32(inst.Block().Index())) == l.Loops.Of(l.BlockIndex()) && !l.Wanted(inst.AsValue())
}

// termOf takes in the shift and the extension of an index, if the stride then still passes a test.
func (l *operands) termOf(index *ir.Value, stride int64, fits func(stride int64) bool) term {
	if inst := index.AsInstruction(); inst != nil && index.Type() == ir.I64 && l.isNear(inst) {
		if number, ok := constantOperand(inst, ir.OpShl); ok && uint64(number) < 32 && fits(stride<<number) {
			index, stride = inst.Operand(0), stride<<number
		} else if number, ok := constantOperand(inst, ir.OpMul); ok && l.CanCover(inst) && fits(stride*number) {
			index, stride = inst.Operand(0), stride*number
		}
	}
	if index.Type() == ir.I32 {
		return term{index, stride, isa.IndexedSXTW}
	}
	if narrow, signed := l.extendedWord(index); narrow != nil {
		return term{narrow, stride, pick(signed, isa.IndexedSXTW, isa.IndexedUXTW)}
	}
	return term{index, stride, isa.Indexed}
}

// extendedWord returns the value whose low 32 bits v extends, if the Root may as well use that.
func (l *operands) extendedWord(v *ir.Value) (narrow *ir.Value, signed bool) {
	inst := v.AsInstruction()
	if inst == nil || v.Type() != ir.I64 || !l.isNear(inst) {
		return nil, false
	}
	switch opcode := inst.Opcode(); opcode {
	case ir.OpSExt, ir.OpZExt:
		if source := inst.Operand(0); source.Type() == ir.I32 && (!l.Wanted(v) || !source.HasOneUse()) {
			return source, opcode == ir.OpSExt
		}
	case ir.OpAnd:
		if mask, _ := inst.Operand(1).IntValue(); mask == 1<<32-1 {
			return inst.Operand(0), false
		}
	}
	return nil, false
}

// constantOperand returns the second operand of an instruction with that opcode, if it is a number.
func constantOperand(inst *ir.Instruction, opcode ir.Opcode) (int64, bool) {
	if inst == nil || inst.Opcode() != opcode {
		return 0, false
	}
	return inst.Operand(1).IntValue()
}

// splitElementPointer returns the constant offset of a getelementptr, how many variable indices it has, and the last.
func (l *operands) splitElementPointer(gep *ir.Instruction) (offset int64, variables int, last term) {
	for index, stride := range analysis.Terms(l.Layout, gep) {
		if index == nil {
			offset += stride
		} else {
			variables, last = variables+1, term{index: index, stride: stride}
		}
	}
	return offset, variables, last
}

// address returns the best addressing mode for an access of 1<<logSize bytes, or of anySize.
func (l *operands) address(pointer *ir.Value, logSize int) (mir.Address, isa.Mode) {
	disp, exclusive := int64(0), true
	for range maxAddressDepth {
		gep := pointer.AsInstruction()
		if gep == nil || gep.Opcode() != ir.OpGetElementPtr {
			break
		}
		offset, variables, last := l.splitElementPointer(gep)
		base, sum := gep.Operand(0), disp+offset
		exclusive = exclusive && l.CanCover(gep)
		if max(sum, -sum) > maxFoldedOffset || offset != int64(int32(offset)) || l.Prolongs(gep, base) {
			break
		}
		if variables == 0 {
			reaches := machine.FitsUnscaled(sum) || machine.FitsScaled(sum, max(logSize, 0))
			if !reaches && !exclusive && base.IsLocal() && !l.Slots.IsFrameAddress(base) {
				break
			}
			pointer, disp = base, sum
			continue
		}
		// A sum that is made anyway is the better base, since the access may then become half of a pair.
		if variables == 1 && sum == 0 && logSize != anySize && !l.Wanted(pointer) && l.MayRepeatIndexing(gep) {
			fits := func(stride int64) bool { return stride == 1 || stride == 1<<logSize }
			if t := l.termOf(last.index, last.stride, fits); fits(t.stride) && (t.index.Type() == ir.I64 || t.index.Type() == ir.I32) {
				index := l.Use(t.index)
				index.Aux = pick(t.stride > 1, uint8(t.stride), 0)
				return mir.Address{Base: l.Use(base), Index: index, Disp: mir.Imm(0)}, t.mode
			}
		}
		if exclusive && offset != 0 {
			return mir.At(mir.Use(l.addVariables(gep)), int32(sum)), isa.Scaled
		}
		break
	}
	return l.displaced(pointer, disp, logSize), isa.Scaled
}

func (l *operands) displaced(base *ir.Value, disp int64, logSize int) mir.Address {
	switch {
	case l.Slots.IsFrameAddress(base):
		return mir.At(mir.InSlot(l.Slots.Of(base)), int32(disp))
	case base.IsLocal():
		return mir.At(l.Use(base), int32(disp))
	}
	whole := l.Constants.Evaluate(base)
	global := whole.Plus.Global
	if whole.Addend += disp; global == nil || whole.Plus.Label.IsSome() || max(whole.Addend, -whole.Addend) > maxFoldedOffset {
		return mir.At(l.Use(base), int32(disp))
	}
	// The linker drops the low bits of the address, so they must be known to be zero.
	if size := int64(1) << max(logSize, 0); logSize != anySize && whole.Addend%size == 0 && max(int64(global.Align), 1) >= size {
		if ref, ok := l.directRef(whole); ok {
			page := ref
			if 0 <= ref.Addend && ref.Addend < min(int64(global.Align), 1<<12) {
				page.Addend = 0
			}
			return mir.Address{Base: mir.Use(l.Hoist(l.pageOf(page))), Disp: l.Func.NewRef(ref)}
		}
	}
	return mir.At(l.Use(global.AsValue()), int32(whole.Addend))
}

// pointer emits one instruction that puts an address with no index in a register.
func (l *operands) pointer(address mir.Address) mir.VReg {
	return l.EmitAt(isa.MakeAddress, mc.I64, &isel.Memory{Address: address})
}

func (l *operands) elementPointer(gep *ir.Instruction) mir.VReg {
	offset, variables, _ := l.splitElementPointer(gep)
	base := gep.Operand(0)
	if variables > 0 {
		return l.addConstant(l.addVariables(gep), offset, mc.I64)
	}
	for range maxAddressDepth {
		inner := base.AsInstruction()
		if inner == nil || inner.Opcode() != ir.OpGetElementPtr || !l.CanCover(inner) && !l.Slots.IsFrameAddress(inner.Operand(0)) {
			break
		}
		more, variables, _ := l.splitElementPointer(inner)
		if variables > 0 {
			break
		}
		base, offset = inner.Operand(0), offset+more
	}
	if l.Slots.IsFrameAddress(base) && offset == int64(int32(offset)) {
		l.pointer(mir.At(mir.InSlot(l.Slots.Of(base)), int32(offset)))
		return l.Float()
	}
	return l.addConstant(l.Reg(base), offset, mc.I64)
}

// addVariables returns the base of a getelementptr plus all but its constant indices.
func (l *operands) addVariables(gep *ir.Instruction) mir.VReg {
	sum := l.Reg(gep.Operand(0))
	for index, stride := range analysis.Terms(l.Layout, gep) {
		if index != nil && stride != 0 {
			sum = l.addTerm(sum, index, stride)
		}
	}
	return sum
}

func isPowerOfTwo(number int64) bool { return number > 0 && number&(number-1) == 0 }

func log2(number int64) int64 { return int64(bits.TrailingZeros64(uint64(number))) }

// addTerm returns sum + index*stride.
func (l *operands) addTerm(sum mir.VReg, index *ir.Value, stride int64) mir.VReg {
	const maxExtendShift = 4
	if negation := l.Covered(index, ir.OpSub); negation != nil && index.Type() == ir.I64 && negation.Operand(0).IsZero() {
		index, stride = negation.Operand(1), -stride
	}
	if size := max(stride, -stride); size == 1 && index.Type() == ir.I64 && l.Root.Opcode() == ir.OpGetElementPtr && l.Root.Operand(l.Root.NumOperands()-1) == index {
		return l.Must(l.OpFor(pick(stride > 0, ir.OpAdd, ir.OpSub)), mc.I64, isel.Register(sum, mc.I64), isel.Value(index))
	}
	t := l.termOf(index, stride, func(int64) bool { return true })
	size, adds := max(t.stride, -t.stride), t.stride > 0
	signed, shift := t.mode == isa.IndexedSXTW, log2(size)
	switch {
	case t.mode == isa.Indexed || t.index.Type() == ir.I64 && shift > maxExtendShift && isPowerOfTwo(size):
		if t.mode != isa.Indexed {
			return l.addShifted(sum, l.Emit(isa.MOVWrr, mc.I64, l.Use(t.index)), t.stride)
		}
		if byteIndex := l.Covered(t.index, ir.OpZExt); byteIndex != nil && isPowerOfTwo(t.stride) && shift <= maxExtendShift {
			if source := byteIndex.Operand(0); source.Type() == ir.I8 || source.Type() == ir.I16 {
				return l.Emit(pick(source.Type() == ir.I8, isa.ADDXruxtb, isa.ADDXruxth), mc.I64, mir.Use(sum), l.Use(source), imm(shift))
			}
		}
		return l.addShifted(sum, l.extend(t.index, true, mc.I64, false), t.stride)
	case isPowerOfTwo(size) && shift <= maxExtendShift:
		op := pick(adds, pick(signed, isa.ADDXrsxtw, isa.ADDXruxtw), pick(signed, isa.SUBXrsxtw, isa.SUBXruxtw))
		return l.Emit(op, mc.I64, mir.Use(sum), l.Use(t.index), imm(shift))
	case uint64(size) < 1<<31:
		op := pick(adds, pick(signed, isa.SMADDLX, isa.UMADDLX), pick(signed, isa.SMSUBLX, isa.UMSUBLX))
		return l.Emit(op, mc.I64, l.Use(t.index), l.number(size, mc.I32), mir.Use(sum))
	}
	return l.addShifted(sum, l.Emit(pick(signed, isa.SXTWX, isa.MOVWrr), mc.I64, l.Use(t.index)), t.stride)
}

// addShifted returns sum + index*stride, on 64 bits.
func (l *operands) addShifted(sum, index mir.VReg, stride int64) mir.VReg {
	if size := max(stride, -stride); isPowerOfTwo(size) {
		return l.Emit(pick(stride > 0, isa.ADDXrlsl, isa.SUBXrlsl), mc.I64, mir.Use(sum), mir.Use(index), imm(log2(size)))
	}
	return l.Emit(isa.MADDX, mc.I64, mir.Use(index), l.number(stride, mc.I64), mir.Use(sum))
}
