package lower

import (
	"math/bits"

	"github.com/lathe-ir/lathe/internal/analysis"
	"github.com/lathe-ir/lathe/internal/arch/x86/isa"
	"github.com/lathe-ir/lathe/internal/arch/x86/machine"
	"github.com/lathe-ir/lathe/internal/codegen/isel"
	"github.com/lathe-ir/lathe/internal/codegen/mir"
	"github.com/lathe-ir/lathe/ir"
	"github.com/lathe-ir/lathe/mc"
)

// addressMode is base + index*factor + disp, while it is being put together. Nothing is emitted, and no value is
// marked as used, until it is complete.
type addressMode struct {
	// base may be a static alloca or a constant address.
	base, index *ir.Value
	factor      int64
	disp        int64
}

// reach says which of the instructions that compute an address may be folded into it.
type reach struct {
	depth uint8
	// exclusive says that nothing else needs the value, so that work folded in is not repeated.
	exclusive bool
	// arithmetic says that the address is a sum for lea, which folds only instructions that have no other user.
	arithmetic bool
	// index says that the value is an index, which must leave the base for its pointer.
	index bool
}

const maxAddressDepth = 6

// The address spaces that name a segment.
const (
	addrSpaceGS = 256
	addrSpaceFS = 257
)

// address returns the best addressing mode for a pointer that the Root reads or writes through.
func (l *operands) address(pointer *ir.Value) (address mir.Address) {
	l.findAddress(&address, pointer)
	return address
}

// putAddress makes that mode the function's operands from index at on.
func (l *operands) putAddress(pointer *ir.Value, at int32) {
	var address mir.Address
	l.findAddress(&address, pointer)
	address.CopyTo(l.Func.Operands[at:])
}

// findAddress fills in an empty address.
func (l *operands) findAddress(address *mir.Address, pointer *ir.Value) {
	mode := addressMode{base: pointer}
	if inst := pointer.AsInstruction(); !pointer.IsLocal() || inst != nil && (inst.Opcode() == ir.OpGetElementPtr || inst.Opcode() == ir.OpIntToPtr) {
		mode.base = nil
		l.addTerm(&mode, pointer, 1, reach{exclusive: true})
	}
	l.materialize(address, &mode)
	if pointer.Type() == ir.Ptr {
		return
	}
	switch pointer.Type().AddrSpace() {
	case addrSpaceGS:
		address.Disp.Aux = uint8(machine.GS)
	case addrSpaceFS:
		address.Disp.Aux = uint8(machine.FS)
	}
}

func (l *operands) memory(pointer *ir.Value, typ mc.Type) *isel.Memory {
	return &isel.Memory{Address: l.address(pointer), Type: typ}
}

func isScale(factor int64) bool { return factor == 1 || factor == 2 || factor == 4 || factor == 8 }

func fitsInt32(number int64) bool { return number == int64(int32(number)) }

// maxFoldedOffset leaves room in a displacement for a frame offset or the size of a copy.
const maxFoldedOffset = 1 << 30

func (m *addressMode) addOffset(offset int64) bool {
	sum := m.disp + offset
	if sum < -maxFoldedOffset || sum > maxFoldedOffset {
		return false
	}
	m.disp = sum
	return true
}

// addTerm adds v*factor to the mode, and reports whether there was room.
func (l *operands) addTerm(m *addressMode, v *ir.Value, factor int64, r reach) bool {
	if inst := v.AsInstruction(); inst != nil && r.depth < maxAddressDepth {
		r.exclusive = r.exclusive && inst.HasOneUse() && inst.Block() == l.Root.Block() && !l.Wanted(v)
		if r.exclusive || !r.arithmetic {
			saved := *m
			if l.absorb(m, inst, factor, r) {
				return true
			}
			*m = saved
		}
	} else if v.Kind() == ir.KindInt || v.Kind() == ir.KindNull {
		if number, _ := isel.ConstantBits(v); m.addOffset(number * factor) {
			return true
		}
	}
	switch {
	case factor == 1 && m.base == nil && (v.Type().IsPointer() || r.arithmetic || m.index != nil && v.Type() == ir.I64):
		m.base = v
	case m.index == nil:
		m.index, m.factor = v, factor
	default:
		return false
	}
	return true
}

// absorb adds the operands of inst to the mode in place of its result, if that is worth while.
func (l *operands) absorb(m *addressMode, inst *ir.Instruction, factor int64, r reach) bool {
	r.depth++
	opcode := inst.Opcode()
	switch opcode {
	case ir.OpGetElementPtr:
		return factor == 1 && l.absorbElementPointer(m, inst, r)
	case ir.OpIntToPtr:
		return inst.Operand(0).Type() == ir.I64 && inst.Block() == l.Root.Block() && l.addTerm(m, inst.Operand(0), factor, r)
	case ir.OpAdd, ir.OpOr, ir.OpShl, ir.OpMul:
	default:
		return false
	}
	left := inst.Operand(0)
	if inst.Type() != ir.I64 && !r.arithmetic || opcode == ir.OpOr && !inst.Flags().Has(ir.FlagDisjoint) || l.Prolongs(inst, left) {
		return false
	}
	number, isConstant := inst.Operand(1).IntValue()
	switch {
	case opcode == ir.OpShl:
		return isConstant && uint64(number) <= 3 && isScale(factor<<number) && l.addTerm(m, left, factor<<number, r)
	case opcode == ir.OpMul:
		return isConstant && r.exclusive && !r.arithmetic && l.addTerm(m, left, factor*number, r)
	case isConstant:
		return m.addOffset(number*factor) && l.addTerm(m, left, factor, r)
	}
	return r.exclusive && !r.index && factor == 1 && l.addTerm(m, left, 1, r) && l.addTerm(m, inst.Operand(1), 1, r)
}

func (l *operands) absorbElementPointer(m *addressMode, gep *ir.Instruction, r reach) bool {
	base := gep.Operand(0)
	if l.Prolongs(gep, base) {
		return false
	}
	for index, stride := range analysis.Terms(l.Layout, gep) {
		if index == nil {
			if !m.addOffset(stride) {
				return false
			}
			continue
		}
		if !l.MayRepeatIndexing(gep) {
			return false
		}
		// An index that needs a multiply or an extension is folded only when selecting the instruction itself, so that
		// the work is not repeated.
		cheap := isScale(stride) && index.Type() == ir.I64
		if !cheap && !r.exclusive || !l.addTerm(m, index, stride, reach{depth: r.depth, exclusive: r.exclusive, index: true}) {
			return false
		}
	}
	return l.addTerm(m, base, 1, r)
}

// materialize emits what a finished mode needs, and fills in an empty address.
func (l *operands) materialize(address *mir.Address, m *addressMode) {
	if m.base == nil && m.index != nil && m.factor == 1 && m.index.Type() == ir.I64 {
		m.base, m.index = m.index, nil
	}
	address.Disp = mir.Imm(int32(m.disp))
	if m.index != nil {
		address.Index = l.scaledIndex(m.index, m.factor)
	}
	switch {
	case m.base == nil:
		if address.Index.Aux == 2 {
			// With no base, the displacement would take four bytes.
			address.Base, address.Index.Aux = mir.Use(address.Index.VReg()), 1
		}
	case l.Slots.IsFrameAddress(m.base):
		address.Base = mir.InSlot(l.Slots.Of(m.base))
	case m.base.IsLocal():
		address.Base = l.Use(m.base)
	default:
		l.constantBase(address, m.base)
	}
}

// computedIndex is an index that took instructions to make.
type computedIndex struct {
	value  *ir.Value
	factor int64
	reg    mir.VReg
	block  int32
	marks  mir.Span
}

// scaledIndex returns an index operand for v*factor. A later address that needs the same shares it.
func (l *operands) scaledIndex(v *ir.Value, factor int64) mir.Operand {
	start := l.Mark()
	index := l.computeIndex(v, factor)
	if end := l.Mark(); end != start && v.IsLocal() {
		later := &l.function.indices[v.ID()%len(l.function.indices)]
		if later.value == v && later.factor == factor && later.block == l.BlockIndex() && l.Retract(later.marks) {
			l.Rename(later.reg, index.VReg())
		}
		*later = computedIndex{v, factor, index.VReg(), l.BlockIndex(), mir.Span{Start: start, End: end}}
	}
	return index
}

func (l *operands) computeIndex(v *ir.Value, factor int64) mir.Operand {
	if factor > 8 && factor&(factor-1) == 0 && v.Type() == ir.I64 {
		if field, ok := l.shiftedField(v, int64(bits.TrailingZeros64(uint64(factor)))); ok {
			return scaled(field, 1)
		}
	}
	reg := l.Reg(v)
	if v.Type().IsInt() && v.Type() != ir.I64 {
		reg = l.signExtend(reg, v.Type(), mc.I64)
	}
	shift := min(bits.TrailingZeros64(uint64(factor)), 3)
	if odd := factor >> shift; odd != 1 {
		if odd&1 == 0 {
			shift, odd = 0, factor
		}
		reg = l.multiplyBy(reg, mc.I64, odd)
	}
	return scaled(reg, 1<<shift)
}

func scaled(reg mir.VReg, scale int64) mir.Operand {
	index := mir.Use(reg)
	index.Aux = uint8(scale)
	return index
}

// lea emits an address as a number of that type.
func (l *operands) lea(address mir.Address, typ mc.Type) mir.VReg {
	return l.EmitAt(bySize(typ, isa.LEA64_32r, isa.LEA64r), typ, &isel.Memory{Address: address})
}

// offsetBy returns the address that lies some bytes after another.
func (l *operands) offsetBy(address mir.Address, offset int64) mir.Address {
	if offset != 0 && address.Disp.Kind == mir.KindRef {
		ref := l.Func.Refs[address.Disp.Value]
		ref.Addend += offset
		address.Disp.Value = l.Func.NewRef(ref).Value
	} else {
		address.Disp.Value += int32(offset)
	}
	return address
}

func (l *operands) elementPointer(gep *ir.Instruction) {
	var mode addressMode
	if !l.absorbElementPointer(&mode, gep, reach{depth: 1, exclusive: true}) {
		l.Result(l.sumTerms(gep))
		return
	}
	var sum isel.Memory
	address := &sum.Address
	l.materialize(address, &mode)
	switch {
	case address.Index.Kind != mir.KindNone:
		l.Result(l.EmitAt(isa.LEA64r, mc.I64, &sum))
	case address.Base.Kind != mir.KindUse:
		l.EmitAt(isa.LEA64r, mc.I64, &sum)
		l.Result(l.Float())
	case address.Disp == mir.Imm(0):
		l.Result(address.Base.VReg())
	default:
		l.Result(l.EmitAt(isa.LEA64r, mc.I64, &sum))
	}
}

// sumTerms computes an address that does not fit in one mode, an index at a time.
func (l *operands) sumTerms(gep *ir.Instruction) mir.VReg {
	sum, offset := l.Reg(gep.Operand(0)), int64(0)
	for index, stride := range analysis.Terms(l.Layout, gep) {
		if index == nil {
			offset += stride
		} else {
			sum = l.lea(mir.Address{Base: mir.Use(sum), Index: l.scaledIndex(index, stride), Disp: mir.Imm(0)}, mc.I64)
		}
	}
	return l.addConstant(sum, offset)
}

func (l *operands) addConstant(reg mir.VReg, offset int64) mir.VReg {
	switch {
	case offset == 0:
		return reg
	case fitsInt32(offset):
		return l.lea(mir.At(mir.Use(reg), int32(offset)), mc.I64)
	}
	return l.Emit(isa.ADD64rr, mc.I64, mir.Use(reg), mir.Use(l.integer(offset, mc.I64)))
}
